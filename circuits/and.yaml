# A perceptron fires when its weighted sum plus its bias is above 0.
# One input gives 1 - 1.5, which is too little; both give 2 - 1.5.
name: and
description: Fires when both inputs are on
inputs: [a, b]
outputs: [y]
gates:
  y:
    weights: {a: 1, b: 1}
    bias: -1.5
expect:
  - y == a & b
