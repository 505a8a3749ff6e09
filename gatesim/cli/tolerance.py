"""`gatesim tolerance`: how inexact a circuit's weights may be."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import click

from gatesim.api.tolerance import RANDOM_ROWS, SECONDS, TRIALS
from gatesim.cli import options
from gatesim.cli.terminal import progress_bar, write_result
from gatesim.support.files import refuse_an_input

_STATUSES = {True: 0, False: 1, None: 3}


@click.command("tolerance")
@options.circuit_argument
@options.expression_option
@click.option("--at", metavar="T", help="Prove that it tolerates this error, such as 5%.")
@click.option("--sigma", metavar="S,S,...", help="Give the yield at these normal errors.")
@click.option(
    "--trials", metavar="N", callback=options.amount, help=f"Copies to try.  [default: {TRIALS}]"
)
@click.option(
    "--random",
    metavar="N",
    callback=options.amount,
    help=f"Try each on N random rows.  [default: every row; past 16 inputs, {RANDOM_ROWS}]",
)
@click.option("--seed", type=int, help="The seed for the copies and rows.  [default: 0]")
@click.option("--plot", metavar="FILE", type=click.Path(), help="Draw the yield: .png, .svg, .pdf.")
@options.timeout_option(help=f"For the proof.  [default: {SECONDS:g}]")
@options.format_option("text", "json", default=None)
@options.param_option
@options.output_option
@click.pass_context
def command(
    ctx: click.Context,
    /,
    circuit: str | None,
    expression: str | None,
    style: str | None,
    params: Mapping[str, int],
    output: str | None,
    **settings: Any,
) -> None:
    """Prove how far each weight and threshold may be off, with no output changing.

    It names the weakest gates, their weakest rows, and the thresholds that would be better.

    \b
    Examples:
      gatesim tolerance xor
      gatesim tolerance adder.yaml --at 5%
      gatesim tolerance adder.yaml --sigma 2%,5%,10% --plot yield.png

    Exit status: 0 proved, 1 --at fails, 2 bad input, 3 undecided within the time limit.
    """
    loaded = options.open_circuit(circuit, expression, params)
    style = style or options.style_of(output, ("text", "json"))
    if output:
        refuse_an_input(output)
    with progress_bar("working") as progress:
        answer = loaded.tolerance(progress=progress, **settings)
        report = answer.report(style)
    write_result(report, output)
    ctx.exit(_STATUSES[answer.holds])
