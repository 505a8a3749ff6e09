"""`gatesim run`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from gatesim.api.running import WAVE_SUFFIXES
from gatesim.cli import options
from gatesim.cli.terminal import note, progress_bar, result_stream, shows_rows
from gatesim.support.errors import GatesimError


@click.command()
@click.argument(
    "words", nargs=-1, metavar="CIRCUIT [a=1,1,0 b=1]", shell_complete=options.complete_circuit
)
@options.expression_option
@options.param_option
@options.format_option("text", "csv", "json", "markdown", "latex", default=None)
@click.option("--ticks", metavar="N", callback=options.amount, help="Run for N ticks.")
@click.option("--vectors", metavar="FILE", type=click.Path(), help="A tick for each row of a CSV.")
@click.option("--random", metavar="N", callback=options.amount, help="N ticks of random inputs.")
@options.seed_option
@options.start_option
@click.option("--all", is_flag=True, help="Show the delays and inner wires too.")
@click.option("--numbers", is_flag=True, help="Show buses as numbers.")
@click.option("--count", is_flag=True, help="Count the ticks on which each output is 1.")
@options.output_option
def command(
    words: tuple[str, ...],
    expression: str | None,
    params: dict[str, int],
    style: str | None,
    vectors: str | None,
    seed: int | None,
    numbers: bool,
    count: bool,
    output: str | None,
    **choices: Any,
) -> None:
    """Run a circuit with delays, tick by tick.

    Give an input a value for each tick, or one value to hold. With no length given, the run ends
    when the state repeats. -o also takes .vcd, and .svg, .png or .pdf for a timing diagram.

    \b
    Examples:
      gatesim run serial_adder a=1,1,0 b=1,0,0
      gatesim run counter enable=1 --numbers
      gatesim run sequence_detector --random 20 --all -o timing.svg
    """
    choices.update(seed=options.checked_seed(seed, choices["random"]))
    circuit, values = options.open_with_values(words, expression, params, sequences=True)
    run = circuit.timeline(vectors, set=values, **choices)
    if output is not None and Path(output).suffix.lower() in WAVE_SUFFIXES:
        if count or style:
            option = "--count" if count else "--format"
            advice = f"leave out {option}, or write to a file such as ticks.txt"
            raise GatesimError(f"{option} is for tables, and '{output}' is none", help=advice)
        with progress_bar("Running") as progress:
            run.save(output, numbers=numbers, progress=progress)
    else:
        style = style or options.style_of(output, pictures=WAVE_SUFFIXES)
        with (
            result_stream(output) as stream,
            progress_bar("Running", wanted=count or not shows_rows(stream, output)) as progress,
        ):
            run.write(stream, style, numbers=numbers, count=count, progress=progress)
    if ending := run.ending:
        (click.echo if style == "text" and output is None else note)(ending)
