"""`gatesim plot`: a circuit of two inputs, drawn on their plane."""

from __future__ import annotations

import click

from gatesim.cli import options
from gatesim.support.errors import GatesimError


@click.command("plot")
@options.circuit_argument
@options.expression_option
@options.param_option
@click.option("--set", "held", multiple=True, metavar="NAME=VALUE", help="Hold an input or bus.")
@click.option("--points", metavar="FILE", type=click.Path(), help="Mark this CSV file's points.")
@options.activation_option
@click.option(
    "--range", "ranges", multiple=True, metavar="NAME=A:B", help="The view along an axis."
)
@click.option("--show", multiple=True, metavar="PANELS", help="The panels: plane, hidden or both.")
@click.option("--title", metavar="TEXT", help="The title.  [default: the circuit's name]")
@click.option(
    "-o", "--output", metavar="FILE", type=click.Path(), required=True, help="A .png, .svg or .pdf."
)
def command(
    circuit: str | None,
    expression: str | None,
    params: dict[str, int],
    held: tuple[str, ...],
    points: str | None,
    activation: str | None,
    ranges: tuple[str, ...],
    show: tuple[str, ...],
    title: str | None,
    output: str,
) -> None:
    """Draw a circuit on the plane of two inputs.

    It shows the line of each first-layer gate, the regions where each output is on, and the rows
    or points, with the wrong ones ringed. With two hidden gates it shows their plane too.

    \b
    Examples:
      gatesim plot xor -o xor.png
      gatesim plot xor --show hidden --title 'One line is enough' -o slide.png
      gatesim plot full_adder --set cin=1 -o adder.svg
      gatesim plot exam.yaml --points exam.csv -o exam.pdf
      gatesim plot triangle --activation sigmoid --range x1=-2:6 -o soft.png
    """
    options.open_circuit(circuit, expression, params).plot(
        output,
        set=options.parse_assignments(held),
        points=points,
        activation=activation,
        range=dict(_range(piece) for word in ranges for piece in word.split(",")),
        show=show or None,
        title=title,
    )


def _range(word: str) -> tuple[str, list[str]]:
    name, _, ends = word.rpartition("=")
    if not name:
        raise GatesimError(f"'{word}' is not NAME=A:B", help="write it like --range x1=0:5")
    return name.strip(), ends.split(":")
