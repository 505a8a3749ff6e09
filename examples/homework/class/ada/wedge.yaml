inputs: [x1, x2]
real: [x1, x2]
outputs: [inside]
gates:
  right: x1 >= 1
  above: x2 >= 0
  below: x1 + x2 <= 4
  inside: right + above + below >= 3
