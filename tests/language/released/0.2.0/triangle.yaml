name: triangle
description: Whether a point of the plane lies inside a triangle
inputs: [x1, x2]
real: [x1, x2]
outputs: [inside]
gates:
  right: x1 - 0.5 > 0
  above: x2 - 0.5 > 0
  below: -x1 - x2 + 4 > 0
  inside: AND(right, above, below)
expect:
  - inside == ((x1 > 0.5) and (x2 > 0.5) and (x1 + x2 < 4))
