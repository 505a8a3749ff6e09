inputs: [a, b]
outputs: [sum, carry]
gates:
  carry: a + b >= 2
  sum: a + b - 2*carry >= 1
