"""Deciding what holds on every row, with a proof or a counterexample."""
