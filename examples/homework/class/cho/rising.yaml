inputs: [x]
outputs: [y]
gates:
  was_off: DELAY(~x, start=1)
  y: x & was_off
