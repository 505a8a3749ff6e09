"""Circuits as Boolean operations, shared by the simulator, the prover and the exporters."""
