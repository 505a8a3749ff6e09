"""`gatesim handout`: write what students get for an assignment."""

from __future__ import annotations

import click

from gatesim.api.assignment import Assignment
from gatesim.cli.terminal import write_result
from gatesim.support.errors import printable


@click.command("handout")
@click.argument("assignment", type=click.Path())
@click.option(
    "-o", "--output", required=True, metavar="FOLDER", type=click.Path(), help="Write them here."
)
def command(assignment: str, output: str) -> None:
    """Write the files that students get for an assignment.

    Each problem gets a circuit file to fill in, and a page on which to build it. They hold the
    text, the rules and the function, and no gate of the specification.

    \b
    Example:
      gatesim handout hw3.yaml -o hw3
    """
    files = Assignment.load(assignment).handout(output)
    write_result("\n".join(printable(str(file)) for file in files))
