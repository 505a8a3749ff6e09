"""Mapping a netlist of any size to few perceptrons."""
