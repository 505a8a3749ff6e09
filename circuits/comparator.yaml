# In a sum, a bus is a number: its wires weigh 1, 2, 4, 8 and so on. So one perceptron compares
# two numbers of any width, at the price of weights that double with each bit. Try --param n=16.
name: comparator
description: Compares two n-bit numbers with three perceptrons
params: {n: 4}
inputs: a[n], b[n]
outputs: [lt, eq, gt]
gates:
  lt: a < b
  gt: a > b
  eq: NOR(lt, gt)
expect:
  - lt == (a + 1 <= b)
  - eq == NOR(a ^ b)
  - lt + eq + gt == 1
