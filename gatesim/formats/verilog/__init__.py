"""Verilog. slang parses, elaborates and types it, and gatesim turns the result into gates."""
