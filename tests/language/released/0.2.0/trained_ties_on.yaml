name: AND
description: Trained by the perceptron method; right on every row of its target.
levels: [-1, 1]
inputs: [x1, x2]
outputs: [y]
named_ports: false
gates:
  y: x1 + x2 >= 1
