"""What a circuit is. Nothing here imports from the rest of gatesim."""
