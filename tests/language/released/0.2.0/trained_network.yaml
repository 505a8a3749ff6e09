name: XOR
description: Trained by 2,000 epochs of backpropagation; right on every row of its target.
inputs: [x1, x2]
outputs: [y]
named_ports: false
gates:
  h1:
    inputs: [x1, x2]
    weights: [7.468365275843032, 7.472252906593411]
    bias: -3.423651030890414
    activation: sigmoid
  h2:
    inputs: [x1, x2]
    weights: [5.662914461705649, 5.663645635271306]
    bias: -8.661041058375895
    activation: sigmoid
  y:
    inputs: [h1, h2]
    weights: [12.992932080172617, -13.785979078620459]
    bias: -6.089626520849711
    activation: sigmoid
