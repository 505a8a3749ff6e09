"""Finding the fewest perceptrons for a function or a netlist."""
