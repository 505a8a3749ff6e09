"""Deciding what holds on every row: by a full sweep or a proof, or else with a counterexample."""
