"""Holding circuits to specifications and rules: why one is wrong, and what it earns."""
