"""The workbench, a page on which to build, edit and train a circuit."""
