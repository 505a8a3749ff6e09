inputs: [a, b]
outputs: [y]
gates:
  either: {weights: {a: 1, b: 1}, bias: -0.5}
  not_both: {weights: {a: -1, b: -1}, bias: 2}
  y: {weights: {either: 1, not_both: 1}, bias: -1.5}
