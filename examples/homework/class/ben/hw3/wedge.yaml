inputs: [x1, x2]
outputs: [inside]
gates:
  right: {weights: {x1: 2}, bias: -2}
  above: {weights: {x2: 1}, bias: 0}
  below: {weights: {x1: -1, x2: -1}, bias: 4}
  inside: {weights: {right: 1, above: 1, below: 1}, bias: -2.5}
