inputs: [x]
outputs: [y]
gates:
  y: x - DELAY(x, start=1) >= 1
