# One perceptron cannot learn XOR, but it can learn each of XOR's three parts.
# They are trained as this file loads. To keep the weights: gatesim convert xor_trained mine.yaml
name: xor_trained
description: Exclusive OR from three trained perceptrons
inputs: [a, b]
outputs: [y]
gates:
  either:
    inputs: [a, b]
    train: {target: OR, method: perceptron}
  not_both:
    inputs: [a, b]
    train: {target: NAND, method: perceptron}
  y:
    inputs: [either, not_both]
    train: {target: AND, method: perceptron}
expect:
  - y == a ^ b
