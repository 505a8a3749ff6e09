name: delays
inputs: [x, v]
real: [v]
outputs: q[3], c[2], was
circuits:
  counter:
    description: Counts the earlier ticks on which enable was on, in n bits
    inputs: [enable]
    outputs: count[2]
    gates:
      count[1]: DELAY(sum[1])
      count[0]: DELAY(sum[0])
      carry[0]: enable
      carry[1]: count[0] + carry[0] >= 2
      sum[0]: count[0] + carry[0] - 2*carry[1] >= 1
      carry[2]: count[1] + carry[1] >= 2
      sum[1]: count[1] + carry[1] - 2*carry[2] >= 1
    expect:
      - count + 2**2 * DELAY(carry[2]) == DELAY(count) + DELAY(enable)
gates:
  q[0]: DELAY(x, start=1)
  q[2]: DELAY(q[1], start=1)
  q[1]: DELAY(q[0])
  c: counter(x)
  was: DELAY(v, start=-1/3)
expect:
  - DELAY(DELAY(x)) -> q[1]
