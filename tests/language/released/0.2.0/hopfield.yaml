name: hopfield
description: A Hopfield net that recalls one of two stored patterns
levels: [-1, 1]
inputs: []
outputs: state[8]
gates:
  state[7]: DELAY(update[7], start=1)
  state[6]: DELAY(update[6])
  state[5]: DELAY(update[5], start=1)
  state[4]: DELAY(update[4], start=1)
  state[3]: DELAY(update[3])
  state[2]: DELAY(update[2])
  state[1]: DELAY(update[1])
  state[0]: DELAY(update[0])
  update[7]: 0*state[7] + 2*state[6] + 0*state[5] + 0*state[4] + 0*state[3] + 0*state[2] - 2*state[1] - 2*state[0] > 0
  update[6]: 2*state[7] + 0*state[6] + 0*state[5] + 0*state[4] + 0*state[3] + 0*state[2] - 2*state[1] - 2*state[0] > 0
  update[5]: 0*state[7] + 0*state[6] + 0*state[5] + 2*state[4] - 2*state[3] - 2*state[2] + 0*state[1] + 0*state[0] > 0
  update[4]: 0*state[7] + 0*state[6] + 2*state[5] + 0*state[4] - 2*state[3] - 2*state[2] + 0*state[1] + 0*state[0] > 0
  update[3]: 0*state[7] + 0*state[6] - 2*state[5] - 2*state[4] + 0*state[3] + 2*state[2] + 0*state[1] + 0*state[0] > 0
  update[2]: 0*state[7] + 0*state[6] - 2*state[5] - 2*state[4] + 2*state[3] + 0*state[2] + 0*state[1] + 0*state[0] > 0
  update[1]: -2*state[7] - 2*state[6] + 0*state[5] + 0*state[4] + 0*state[3] + 0*state[2] + 0*state[1] + 2*state[0] > 0
  update[0]: -2*state[7] - 2*state[6] + 0*state[5] + 0*state[4] + 0*state[3] + 0*state[2] + 2*state[1] + 0*state[0] > 0
expect:
  - update == 0b11110000
