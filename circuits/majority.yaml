# A vote is what a perceptron does best: one gate, where AND and OR need four.
# A threshold means "fire when the sum is at least this".
name: majority
description: Fires when at least two of three inputs are on
inputs: [a, b, c]
outputs: [y]
gates:
  y:
    weights: {a: 1, b: 1, c: 1}
    threshold: 2
expect:
  - y == a & b | a & c | b & c
