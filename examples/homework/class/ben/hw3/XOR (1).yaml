inputs: [A, B]
outputs: [out]
gates:
  out: A ^ B
