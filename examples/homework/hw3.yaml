title: Homework 3
ties: on                           # in this course, a sum that equals its limit fires
feedback: rows
problems:
  xor:
    text: Build XOR from at most three perceptrons.
    inputs: [a, b]
    outputs: [y]
    against: a ^ b
    points: 4
    rules: {max_gates: 3, from_scratch: true}
    if_rule_broken: 0.5
  adder:
    text: Add two bits.
    against: half_adder
    points: {sum: 3, carry: 1}
  wedge:
    text: Fire on the points with x1 >= 1, x2 >= 0 and x1 + x2 <= 4.
    inputs: [x1, x2]
    real: [x1, x2]
    outputs: [inside]
    against: (x1 >= 1) and (x2 >= 0) and (x1 + x2 <= 4)
    points: 4
    rules: {from_scratch: true}
  rising:
    text: Fire on each tick on which x is on, and was not on the tick before.
    inputs: [x]
    outputs: [y]
    against: x & ~DELAY(x)
    points: 3
