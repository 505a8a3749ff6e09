# The classic XOR of four NANDs. Every gate has the same weights; only the wiring differs.
name: xor_nand
description: Exclusive OR from four NAND gates
inputs: [a, b]
outputs: [y]
gates:
  not_both: NAND(a, b)
  not_only_a: NAND(a, not_both)
  not_only_b: NAND(b, not_both)
  y: NAND(not_only_a, not_only_b)
expect:
  - y == a ^ b
