# Long multiplication. Row i adds a * b[i] to the running total, whose lowest bit is then final
# and whose other bits move down one place. Try another width with --param n=8.
name: multiplier4
description: Array multiplier of two n-bit numbers
params: {n: 4}
inputs: a[n], b[n]
outputs: p[2*n]
circuits:
  cell:                               # a full adder, one of whose inputs is a product
    inputs: [a, b, total, cin]
    outputs: [sum, cout]
    gates:
      product: AND(a, b)
      cout: product + total + cin >= 2
      sum: product + total + cin - 2*cout >= 1
    expect:
      - sum + 2*cout == a*b + total + cin
gates:
  zero: 0
  for j in 1..n:
    t[0][j]: zero                     # t[i] is the total after i rows
  for i in 0..n-1:
    c[i][0]: zero
    for j in 0..n-1:
      t[i+1][j], c[i][j+1]: cell(a[j], b[i], t[i][j+1], c[i][j])
    t[i+1][n]: c[i][n]
    p[i]: t[i+1][0]
  for j in 1..n:
    p[n-1+j]: t[n][j]
expect:
  - p == a * b
