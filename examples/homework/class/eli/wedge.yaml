name: wedge
ties: on
inputs: [x1, x2]
real: [x1, x2]
outputs: [inside]
gates:
