name: mixed_reals
description: "A real bus, a bit and a real output: x[1] passes through"
levels: [-1, 1]
inputs: x[2], e, x1
real: [x, e]
outputs: [y, through, z]
circuits:
  over:
    levels: [0, 1]
    inputs: [u, k]
    real: [u]
    outputs: [y]
    gates:
      y: u - 1/3*k - 0.1 > 0
gates:
  y_1: over(x[0], x1)
  y_2: 0.1*x[1] + 0.7*e >= 0.8
  y: AND(y_1, y_2)
  z:
    inputs: [e, e, x1]
    weights: [0.1234567890123, 0.000000000001, -1]
    bias: 0
  through: x[1]
expect:
  - y -> (x[0] > 1e-3)
  - (x1 == 0x1) | ~x1
