name: sequence_detector
description: Fires on the tick that completes the input sequence 1, 0, 1
inputs: [x]
outputs: [found]
gates:
  seen_10_next: -x + seen_1 >= 1
  found: x + seen_10 >= 2
  seen_1_next: x
  seen_1: DELAY(seen_1_next)
  seen_10: DELAY(seen_10_next)
