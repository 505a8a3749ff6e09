inputs: [x]
outputs: [y]
gates:
  y: x & ~DELAY(x)
