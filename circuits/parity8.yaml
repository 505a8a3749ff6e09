# Parity is the last bit of the count of ones. Find the count's bits from the top, as in long
# division, taking each away from what is left. A tree of XORs would need 21 perceptrons.
name: parity8
description: Fires when an odd number of eight inputs are on, with four perceptrons
inputs: x[8]
outputs: [y]
gates:
  eight: ones(x) >= 8
  four: ones(x) - 8*eight >= 4
  two: ones(x) - 8*eight - 4*four >= 2
  y: ones(x) - 8*eight - 4*four - 2*two >= 1
expect:
  - y == XOR(x)
