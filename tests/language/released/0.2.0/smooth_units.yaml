name: smooth_units
inputs: [a, b]
outputs: [s, t, r, l, y]
gates:
  s:
    inputs: [a, b]
    weights: [2, -1]
    bias: 0.5
    activation: sigmoid
  t:
    inputs: [a, s]
    weights: [1, 1]
    bias: -1
    activation: tanh
  r:
    inputs: [a, b]
    weights: [1, 1]
    bias: -1
    activation: relu
  l:
    inputs: [a, b]
    weights: [1, -3]
    bias: 0.25
    activation: relu
  m:
    inputs: [r, a, b]
    weights: [-2, 1, 1]
    bias: 0
    activation: linear
  y: m - 0.5 > 0
expect:
  - y == a ^ b
