# The weights of AND with a higher bias: now one input is enough, since 1 - 0.5 > 0.
name: or
description: Fires when either input is on
inputs: [a, b]
outputs: [y]
gates:
  y:
    weights: {a: 1, b: 1}
    bias: -0.5
expect:
  - y == a | b
