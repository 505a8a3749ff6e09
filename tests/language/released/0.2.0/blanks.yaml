name: blanks
levels: [-1, 1]
inputs: [a, b]
outputs: [y]
gates:
  h1: {inputs: [a, b]}
  h2: {inputs: [a, b], activation: tanh}
  given: a + b > 0
  y: {inputs: [h1, h2, given]}
