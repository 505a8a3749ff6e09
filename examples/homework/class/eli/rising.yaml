inputs: [x]
outputs: [y]
gates:
  y: x
