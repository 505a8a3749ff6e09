# Two perceptrons are enough for XOR if the inputs may skip the hidden layer.
# The output is an OR, and the hidden gate vetoes it when both inputs are on.
name: xor_two
description: Exclusive OR from two perceptrons
inputs: [a, b]
outputs: [y]
gates:
  both: a + b >= 2
  y: a + b - 2*both >= 1
expect:
  - y == a ^ b
