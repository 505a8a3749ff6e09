inputs: [a, b]
outputs: [y]
gates:
  both: {weights: {a: 1, b: 1}, bias: -2}      # a tie fires in this course
  y: {weights: {a: 1, b: 1, both: -2}, bias: -1}
