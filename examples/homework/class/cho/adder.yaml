inputs: [a, b]
outputs: [sum, carry]
gates:
  sum, carry: half_adder(a, b)
