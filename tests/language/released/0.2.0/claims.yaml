name: claims
levels: [-1, 1]
inputs: a[2], b[2], p, q
outputs: s[2], y, f
circuits:
  full_adder:
    levels: [0, 1]
    inputs: [a, b, cin]
    outputs: [sum, cout]
    gates:
      cout: a + b + cin >= 2
      sum: a + b + cin - 2*cout >= 1
    expect:
      - sum + 2*cout == a + b + cin
  adder4:
    description: Ripple-carry adder of two n-bit numbers
    levels: [0, 1]
    inputs: a[2], b[2], cin
    outputs: s[2], cout
    gates:
      c[0]: cin
      s[0], c[1]: full_adder(a[0], b[0], c[0])
      s[1], c[2]: full_adder(a[1], b[1], c[1])
      cout: c[2]
    expect:
      - s + 2**2 * cout == a + b + cin
gates:
  s_1: 0
  s, c: adder4(a, b, s_1)
  y: XOR(p, q)
  term_1: -a[1] - a[0] - b[1] - b[0] + q - 4 > 0
  term_2: AND(a, b, p, q)
  f: OR(term_1, term_2)
  dont_care_1: -a[1] - a[0] - b[1] - b[0] + p - q - 5 > 0
dont_care:
  f: dont_care_1
expect:
  - s == (a + b) % 4
  - y == -p*q
  - (a[0] nand b[0]) <-> ~(a[0] & b[0])
  - (a[1] nand b[1]) <-> ~(a[1] & b[1])
