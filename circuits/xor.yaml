# No one straight line parts (0,1) and (1,0) from (0,0) and (1,1), so no one perceptron is XOR.
# Two perceptrons draw a line each, and a third fires between the lines.
name: xor
description: Exclusive OR from three perceptrons in two layers
inputs: [a, b]
outputs: [y]
gates:
  either: OR(a, b)
  not_both:
    weights: {a: -1, b: -1}
    bias: 1.5
  y:
    inputs: [either, not_both]
    weights: [1, 1]
    bias: -1.5
expect:
  - y == a ^ b
