# Add column by column, as on paper: each full adder hands its carry to the next.
# Try another width with --param n=8.
name: adder4
description: Ripple-carry adder of two n-bit numbers
params: {n: 4}
inputs: a[n], b[n], cin
outputs: s[n], cout
circuits:
  full_adder:
    inputs: [a, b, cin]
    outputs: [sum, cout]
    gates:
      cout: a + b + cin >= 2
      sum: a + b + cin - 2*cout >= 1
    expect:
      - sum + 2*cout == a + b + cin
gates:
  c[0]: cin
  for i in 0..n-1:
    s[i], c[i+1]: full_adder(a[i], b[i], c[i])
  cout: c[n]
expect:
  - s + 2**n * cout == a + b + cin
