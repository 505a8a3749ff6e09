name: zero_for_off
levels: [-1, 1]
inputs: [a]
outputs: [y]
gates:
  y_1: NOT(a)
  y: AND(a, y_1)
expect:
  - AND(y, y) == 0
