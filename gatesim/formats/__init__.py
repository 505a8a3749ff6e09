"""The file formats of logic tools: a module for each, found through `registry`."""
