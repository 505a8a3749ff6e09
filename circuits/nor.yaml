# OR with every sign flipped: the bias fires the gate, and either input is enough to stop it.
name: nor
description: Fires when both inputs are off
inputs: [a, b]
outputs: [y]
gates:
  y:
    weights: {a: -1, b: -1}
    bias: 0.5
expect:
  - y == ~(a | b)
