"""Training one perceptron: a file for each method, and the proof that none will do."""
