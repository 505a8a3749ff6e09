# op chooses what to do: 0 is a + b, 1 is a - b, 2 is a & b, and 3 is a | b.
# Subtracting is adding ~b and a carry of 1. One perceptron is AND or OR as op[0] moves its bias.
name: alu
description: A 4-bit unit that adds, subtracts, ANDs and ORs
inputs: op[2], a[4], b[4]
outputs: y[4], zero
gates:
  for i in 0..3:
    addend[i]: xor_two(b[i], op[0])
    logic[i]: a[i] + b[i] + op[0] >= 2
    y[i]: MUX(op[1], sum[i], logic[i])
  sum, carry: adder4(a, addend, op[0])
  zero: NOR(y)
expect:
  - (op != 0) or (y + 16*carry == a + b)
  - (op != 1) or (y + 16*carry == a - b + 16)
  - (op != 2) or (y == a & b)
  - (op != 3) or (y == a | b)
  - zero == (y == 0)
