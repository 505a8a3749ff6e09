"""Lets `python -m gatesim` stand for the `gatesim` command."""

from gatesim.cli.main import main

if __name__ == "__main__":
    main()
