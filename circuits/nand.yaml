# AND with every sign flipped. Any circuit can be made of NANDs, and so of perceptrons.
name: nand
description: Fires unless both inputs are on
inputs: [a, b]
outputs: [y]
gates:
  y:
    weights: {a: -1, b: -1}
    bias: 1.5
expect:
  - y == ~(a & b)
