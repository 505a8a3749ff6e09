inputs: [a, b]
outputs: [y]
gates:
	p: a - b >= 1
	q: b - a >= 1
	y: p + q >= 1
