"""Structural Verilog: tokens, expressions, modules, and the way from those to perceptrons."""
