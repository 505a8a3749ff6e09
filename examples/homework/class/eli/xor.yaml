inputs: [a, b]
outputs: [y]
gates:
  na: a <= 0
  p: na + b >= 2
  q: a - b >= 1
  y: p + q >= 1
