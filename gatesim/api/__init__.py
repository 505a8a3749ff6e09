"""The Python face of gatesim. The package exports its names."""
