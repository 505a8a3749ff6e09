inputs: [a, b]
outputs: [carry, sum]
gates:
  sum: a ^ b
  carry: a + b >= 1
