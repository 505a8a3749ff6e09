# A positive bias fires the gate by itself, and a negative weight lets the input stop it.
name: not
description: Fires when its input is off
inputs: [a]
outputs: [y]
gates:
  y:
    weights: {a: -1}
    bias: 0.5
expect:
  - y == ~a
