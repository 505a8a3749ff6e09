# Count the inputs that are on. The carry fires at two or more. Take two away when it does,
# and what is left is the sum. With AND, OR and XOR this takes five gates.
name: full_adder
description: Adds three bits with two perceptrons
inputs: [a, b, cin]
outputs: [sum, cout]
gates:
  cout: a + b + cin >= 2
  sum: a + b + cin - 2*cout >= 1
expect:
  - sum + 2*cout == a + b + cin
