"""`gatesim info`."""

import click

from gatesim.cli import options
from gatesim.cli.terminal import write_result


@click.command()
@options.circuit_argument
@options.expression_option
@options.param_option
@click.option("--formulas", is_flag=True, help="Say which function each gate computes instead.")
@options.format_option("text", "json")
@options.output_option
def command(
    circuit: str | None,
    expression: str | None,
    params: dict[str, int],
    formulas: bool,
    style: str,
    output: str | None,
) -> None:
    """Show a circuit's ports and size.

    The size is its perceptrons, depth, largest fan-in and weight, connections and total weight.

    \b
    Examples:
      gatesim info adder4 --param n=8
      gatesim info xor --formulas
    """
    opened = options.open_circuit(circuit, expression, params)
    write_result(opened.info(style, formulas=formulas), output)
