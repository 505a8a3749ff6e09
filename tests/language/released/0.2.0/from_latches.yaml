name: m
inputs: [d]
outputs: [q]
gates:
  q: DELAY(n)
  term_1: d - q - 0.5 > 0
  term_2: -d + q - 0.5 > 0
  n: OR(term_1, term_2)
