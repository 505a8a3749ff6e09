"""`gatesim check`: prove circuits right, or say why they are wrong."""

from __future__ import annotations

import glob
import math
import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

import gatesim
from gatesim.api.answers import FORMATS
from gatesim.api.grading import SECONDS_FOR_EACH, SECONDS_FOR_ONE, load_in_time, time_to_load
from gatesim.cli import options
from gatesim.cli.terminal import progress_bar, write_result
from gatesim.support.errors import GatesimError, note
from gatesim.support.files import count_as_input, refuse_an_input
from gatesim.support.numbers import Number, parse_number

_NEAR = {"near", "distance", "count"}


def _weight_limit(ctx: click.Context, param: click.Parameter, text: str | None) -> Number | None:
    limit = None if text is None else parse_number(text)
    if limit is not None and limit < 0:
        raise click.BadParameter("it limits the size of a weight, so it cannot be negative")
    return limit


def _seconds(ctx: click.Context, param: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and (seconds <= 0 or math.isnan(seconds)):
        raise click.BadParameter("give more than 0 seconds, or inf for no limit")
    return seconds


@click.command("check")
@click.argument("circuits", nargs=-1, metavar="CIRCUIT...", shell_complete=options.complete_circuit)
@options.expression_option
@click.option(
    "--against",
    metavar="SPEC",
    shell_complete=options.complete_circuit,
    help="Prove equality with a circuit, expression, bit string, stock gate or CSV table.",
)
@click.option("--inputs", metavar="N|NAMES", help="The inputs of SPEC, as in 'a[4], b[4]'.")
@click.option("--outputs", metavar="NAMES", help="The output columns of a CSV table.")
@click.option("--by-position", is_flag=True, help="Pair ports in order, not by name.")
@click.option("--max-gates", type=click.IntRange(0), metavar="N", help="Allow N perceptrons.")
@click.option("--max-depth", type=click.IntRange(0), metavar="N", help="Allow N on any path.")
@click.option("--max-weight", metavar="W", callback=_weight_limit, help="Allow weights of ±W.")
@click.option("--layered", is_flag=True, help="Each gate may read only the layer before it.")
@click.option("--layers", metavar="N,N,...", help="Layered, with these gates in each layer.")
@click.option("--only", metavar="KINDS", help="Allow only these kinds of gate, such as NAND.")
@click.option(
    "--from-scratch",
    is_flag=True,
    help="Forbid stock gates, Boolean operators, == and !=, TABLE, train: and bundled circuits.",
)
@click.option("--trusted", is_flag=True, help="Let the circuits use: any file, SPEC's too.")
@click.option(
    "--near",
    metavar="FILE",
    type=click.Path(),
    help="Prove that no output changes near each point of this table.",
)
@click.option("--distance", type=click.IntRange(0), metavar="K", help="Near means K flips.")
@click.option("--count", is_flag=True, help="Count the near points that have other outputs.")
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    callback=_seconds,
    help=f"For each circuit or point.  [default: {SECONDS_FOR_EACH:g};"
    f" {SECONDS_FOR_ONE:g} for a lone circuit]",
)
@click.option(
    "--sequence",
    metavar="FILE",
    type=click.Path(),
    help="Save a counterexample over time as a table for run --vectors.",
)
@options.format_option(*FORMATS, default=None)
@options.param_option
@options.output_option
@click.pass_context
def command(
    ctx: click.Context,
    /,
    circuits: Sequence[str],
    expression: str | None,
    style: str | None,
    output: str | None,
    sequence: str | None,
    **settings: Any,
) -> None:
    """Prove each expect of a circuit, or that it equals SPEC.

    One circuit gets a full explanation, and several get a line each.

    \b
    Examples:
      gatesim check adder4 --param n=64
      gatesim check mine.yaml --against 'a ^ b'
      gatesim check submissions/*.yaml --against spec.yaml --max-gates 3 --format csv
      gatesim check network.onnx --near points.csv --distance 2 --count

    Exit status: 0 all hold, 1 one fails, 2 bad input, 3 undecided within the time limit.
    """
    circuits = [file for word in circuits for file in _expanded(word)]
    _refuse_misuse(circuits, expression, settings)
    if sequence and (len(circuits) > 1 or settings["near"] or sequence == output):
        advice = "check one circuit, without --near, and give --sequence a file of its own"
        raise GatesimError("--sequence saves the counterexample of one circuit", help=advice)
    for path in filter(None, (output, sequence)):
        for file in circuits:
            count_as_input(file)
        refuse_an_input(path)
    style = style or options.style_of(output, FORMATS)
    explain = expression is not None or (len(circuits) == 1 and style != "csv")
    with progress_bar("proving" if explain else "checking") as progress:
        answers = _answers(circuits, expression, explain, progress=progress, **settings)
    if sequence and (table := answers.sequence_table()):
        write_result(table, sequence)
    elif sequence:
        note(f"there is no counterexample over time, so '{sequence}' is not written")
    write_result(answers.report(style), output)
    ctx.exit(answers.status)


def _answers(
    circuits: Sequence[str], expression: str | None, explain: bool, **settings: Any
) -> Any:
    near = {name: settings.pop(name) for name in _NEAR}
    if expression is None and near["near"] is None:
        return gatesim.grade(circuits, explain=explain, **settings)
    params, timeout = settings["params"], settings["timeout"]
    if expression is None:
        name, load = circuits[0], partial(gatesim.load, circuits[0], **params)
    else:
        name, load = expression, partial(gatesim.parse, expression, settings["inputs"], **params)
    circuit = load_in_time(load, time_to_load(timeout), [name], "it", explain)
    if not isinstance(circuit, gatesim.Circuit):
        return circuit
    if near["near"] is None:
        return gatesim.grade([circuit], explain=explain, **settings)
    timeout = timeout or SECONDS_FOR_EACH
    return gatesim.check(circuit, timeout=timeout, progress=settings["progress"], **near)


def _expanded(word: str) -> list[str]:
    """The files that a wildcard stands for. On Windows the shell leaves that to the program."""
    return [word] if os.path.lexists(word) else sorted(glob.glob(word)) or [word]


def _refuse_misuse(circuits: Sequence[str], expression: str | None, given: dict[str, Any]) -> None:
    if bool(circuits) == (expression is not None):
        options.open_circuit(circuits[0] if circuits else None, expression, {})
    if expression is not None and given["from_scratch"]:
        raise GatesimError("--from-scratch is a rule for files", help="put the circuit in a file")
    describes = given["by_position"] or given["outputs"] or (given["inputs"] and circuits)
    if describes and given["against"] is None:
        raise GatesimError(
            "--inputs, --outputs and --by-position describe a specification, but none was given",
            help="name it with --against SPEC",
        )
    used = {name for name, value in given.items() if value is not None and value is not False}
    if used & _NEAR and not used >= {"near", "distance"}:
        message = "a check near points needs both --near and --distance"
        raise GatesimError(message, help="write it like --near points.csv --distance 2")
    if used & _NEAR and (others := used - _NEAR - {"params", "timeout", "inputs", "trusted"}):
        message = f"--near cannot go with --{min(others).replace('_', '-')}"
        raise GatesimError(message, help="run the two checks separately")
    if used & _NEAR and len(circuits) > 1:
        raise GatesimError("--near takes one circuit", help="check each on its own")
