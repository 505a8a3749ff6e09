# The carry is an AND. The sum is an XOR, which costs one more gate because it reuses the carry.
name: half_adder
description: Adds two bits with two perceptrons
inputs: [a, b]
outputs: [sum, carry]
gates:
  carry: a + b >= 2
  sum: a + b - 2*carry >= 1
expect:
  - sum + 2*carry == a + b
