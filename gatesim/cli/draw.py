"""`gatesim draw`: a circuit as a picture, or on the workbench."""

from __future__ import annotations

from typing import Any

import click

from gatesim.cli import options
from gatesim.cli.terminal import write_result
from gatesim.support.errors import GatesimError
from gatesim.support.files import checked_suffix


@click.command("draw")
@click.argument(
    "words", nargs=-1, metavar="CIRCUIT [a=1 b=0]", shell_complete=options.complete_circuit
)
@options.expression_option
@options.param_option
@options.output_option
@click.option(
    "--depth",
    type=click.IntRange(min=0),
    metavar="N",
    help="Open N levels of sub-circuits and draw the rest as boxes. "
    "With --cone, an N above 0 draws N gates back from the wire instead.",
)
@click.option("--cone", metavar="WIRE", help="Draw only what this wire or bus depends on.")
@click.option("--no-weights", is_flag=True, help="Leave the weights off the wires.")
@options.activation_option
@click.option("--states", is_flag=True, help="Draw the states that the delays can reach instead.")
@options.start_option
@click.option(
    "--against",
    metavar="SPEC",
    shell_complete=options.complete_circuit,
    help="Give the workbench a target: a circuit, expression, bit string, stock gate or table.",
)
@click.option("--inputs", metavar="N|NAMES", help="The inputs of SPEC, as in 'a[2], b[2]'.")
@click.option("--outputs", metavar="NAMES", help="The outputs or columns of SPEC to ask for.")
@click.option("--by-position", is_flag=True, help="Pair ports in order, not by name.")
@click.option("--bipolar", is_flag=True, help="With no CIRCUIT, let wires carry -1 and +1.")
@options.rule_options
def command(
    words: tuple[str, ...],
    expression: str | None,
    params: dict[str, int],
    output: str | None,
    states: bool,
    start: dict[str, object],
    no_weights: bool,
    rules: dict[str, Any],
    **choices: Any,
) -> None:
    """Draw a circuit, or make a workbench: a page on which to build and train one.

    The file's extension picks the format: .svg, .png, .pdf, .dot or .html. Without -o, DOT goes
    to standard output. Give the inputs values to see the wires that are on and each gate's sum.
    With --against and no CIRCUIT, the workbench starts from the ports alone.

    \b
    Examples:
      gatesim draw xor -o xor.svg
      gatesim draw xor a=1 b=0 -o xor.png
      gatesim draw adder4 --depth 0 -o adder.pdf
      gatesim draw xor -o xor.html
      gatesim draw --against 'a ^ b' --max-gates 3 -o problem.html
      gatesim draw counter --states -o states.svg
    """
    from gatesim.api.drawing import SUFFIXES, draw

    for word in words[1:]:
        if "." in word and "=" not in word:
            raise GatesimError(f"'{word}' is not NAME=VALUE", help=f"to write it, say -o {word}")
    path = None if output == "-" else output
    if path is not None:
        checked_suffix(path, SUFFIXES, "diagram")
    if start and not states:
        raise GatesimError("--start has no effect without --states", help="add --states")
    choices |= {
        name: rule for name, rule in rules.items() if rule is not None and rule is not False
    }
    if states:
        for name, value in (choices | {"no_weights": no_weights}).items():
            if value is not None and value is not False:
                message = f"--{name.replace('_', '-')} is for diagrams of gates"
                raise GatesimError(message, help="leave it out, or leave out --states")
        machine, held = options.open_with_values(words, expression, params)
        dot = machine.draw_states(path, set=held, start=start)
    else:
        circuit: object
        if choices["against"] is not None and expression is None:
            circuit = words[0] if words and "=" not in words[0] else None
            values = options.parse_assignments(words[1:] if circuit else words)
        else:
            circuit, values = options.open_with_values(words, expression, params)
        dot = draw(circuit, path, values or None, weights=not no_weights, params=params, **choices)
    if dot is not None:
        write_result(dot)
