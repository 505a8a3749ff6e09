# A perceptron can pick out any one row: weigh the wires that should be on by +1, those that
# should be off by -1, and ask for all of the first kind. The rows below are y[3] down to y[0].
name: decoder
description: Turns on the one output whose number is a
inputs: a[2]
outputs: y[4]
gates:
  y:
    inputs: [a]
    weights: [[1, 1], [1, -1], [-1, 1], [-1, -1]]
    threshold: [2, 1, 1, 0]
expect:
  - for k in 0..3:
      - y[k] == (a == k)
