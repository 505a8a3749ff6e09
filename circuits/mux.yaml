# Turning s on can raise the output or lower it, which no single weight can do.
# So one gate passes b when s is on, and its weight of 2 outvotes the -s that blocks a.
name: mux
description: Passes a when s is 0, and b when s is 1
inputs: [s, a, b]
outputs: [y]
gates:
  chose_b: s + b >= 2
  y: a - s + 2*chose_b >= 1
expect:
  - y == ~s & a | s & b
