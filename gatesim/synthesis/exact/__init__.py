"""Exact synthesis from a truth table: searches for circuits, and proofs that none is smaller."""
