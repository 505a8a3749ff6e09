inputs: [x]
outputs: [y]
gates:
  before: DELAY(x)
  y: x - before >= 1
