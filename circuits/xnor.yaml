# The inputs are equal when both are on or both are off. The hidden layer has a gate for each
# case, written as one matrix with a row of weights for each gate.
name: xnor
description: Fires when its two inputs are equal
inputs: [a, b]
outputs: [y]
gates:
  both, neither:
    inputs: [a, b]
    weights: [[1, 1], [-1, -1]]
    bias: [-1.5, 0.5]
  y: OR(both, neither)
expect:
  - y == (a == b)
