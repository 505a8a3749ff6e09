"""`gatesim check`: prove circuits right, or say why they are wrong."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import click

import gatesim
from gatesim.api.answers import FORMATS, Answers
from gatesim.api.checking import (
    SECONDS_FOR_EACH,
    SECONDS_FOR_ONE,
    CheckOptions,
    Grades,
    RuleKeywords,
    Rules,
    check_files,
    load_in_time,
    time_to_load,
)
from gatesim.cli import options
from gatesim.cli.terminal import progress_bar, write_result
from gatesim.support.deadline import Progress
from gatesim.support.errors import GatesimError, note
from gatesim.support.files import count_as_input, refuse_an_input


@dataclass(frozen=True)
class _Near:
    points: str
    distance: int
    count: bool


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
@click.option("--outputs", metavar="NAMES", help="The outputs or columns of SPEC to check.")
@click.option("--by-position", is_flag=True, help="Pair ports in order, not by name.")
@options.rule_options
@click.option("--trusted", is_flag=True, help="Let the circuits use: any file, SPEC's too.")
@click.option(
    "--near",
    metavar="FILE",
    type=click.Path(),
    help="Prove that no output changes near each point of this table.",
)
@click.option("--distance", type=click.IntRange(0), metavar="K", help="Near means K flips.")
@click.option("--count", is_flag=True, help="Count the near points that have other outputs.")
@options.timeout_option(
    callback=options.seconds,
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
    near: str | None,
    distance: int | None,
    count: bool,
    rules: RuleKeywords,
    **others: Any,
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
    circuits = options.expanded(circuits)
    given = CheckOptions(rules=Rules.given(**rules), **others)
    _refuse_misuse(circuits, expression, given)
    nearby = _near_options(near, distance, count, {**rules, **others})
    if sequence and (len(circuits) > 1 or nearby or sequence == output):
        advice = "check one circuit, without --near, and give --sequence a file of its own"
        raise GatesimError("--sequence saves the counterexample of one circuit", help=advice)
    for path in filter(None, (output, sequence)):
        for file in circuits:
            count_as_input(file)
        refuse_an_input(path)
    style = style or options.style_of(output, FORMATS)
    explain = expression is not None or (len(circuits) == 1 and style != "csv")
    with progress_bar("proving" if explain else "checking") as progress:
        if nearby:
            answers = _check_near(circuits, expression, nearby, given, explain, progress)
        elif expression is not None:
            answers = _check_expression(expression, given, progress)
        else:
            answers = check_files(circuits, given, explain, progress)
    if sequence and isinstance(answers, Grades) and (table := answers.sequence_table()):
        write_result(table, sequence)
    elif sequence:
        note(f"there is no counterexample over time, so '{sequence}' is not written")
    write_result(answers.report(style), output)
    ctx.exit(answers.status)


def _check_expression(expression: str, given: CheckOptions, progress: Progress) -> Grades:
    loaded = _load_in_time([], expression, given, explain=True)
    if isinstance(loaded, Grades):
        return loaded
    return check_files([loaded.netlist], given, explain=True, progress=progress)


def _check_near(
    circuits: Sequence[str],
    expression: str | None,
    near: _Near,
    given: CheckOptions,
    explain: bool,
    progress: Progress,
) -> Answers[Any]:
    if len(circuits) > 1:
        raise GatesimError("--near takes one circuit", help="check each on its own")
    loaded = _load_in_time(circuits, expression, given, explain)
    if isinstance(loaded, Grades):
        return loaded
    return gatesim.check(
        loaded,
        near=near.points,
        distance=near.distance,
        count=near.count,
        timeout=given.timeout or SECONDS_FOR_EACH,
        progress=progress,
    )


def _load_in_time(
    circuits: Sequence[str], expression: str | None, given: CheckOptions, explain: bool
) -> gatesim.Circuit | Grades:
    if expression is None:
        name, load = circuits[0], partial(gatesim.load, circuits[0], **given.params)
    else:
        name, load = expression, partial(gatesim.parse, expression, given.inputs, **given.params)
    return load_in_time(load, time_to_load(given.timeout), [name], "it", explain)


def _refuse_misuse(circuits: Sequence[str], expression: str | None, given: CheckOptions) -> None:
    if bool(circuits) == (expression is not None):
        options.open_circuit(circuits[0] if circuits else None, expression, {})
    if expression is not None and given.rules.from_scratch:
        raise GatesimError("--from-scratch is a rule for files", help="put the circuit in a file")
    describes = given.by_position or given.outputs or (given.inputs and circuits)
    if describes and given.against is None:
        raise GatesimError(
            "--inputs, --outputs and --by-position describe a specification, but none was given",
            help="name it with --against SPEC",
        )


def _near_options(
    points: str | None, distance: int | None, count: bool, others: Mapping[str, object]
) -> _Near | None:
    if points is None and distance is None and not count:
        return None
    if points is None or distance is None:
        message = "a check near points needs both --near and --distance"
        raise GatesimError(message, help="write it like --near points.csv --distance 2")
    used = {name for name, value in others.items() if value is not None and value is not False}
    if unwanted := used - {"params", "timeout", "inputs", "trusted"}:
        message = f"--near cannot go with --{min(unwanted).replace('_', '-')}"
        raise GatesimError(message, help="run the two checks separately")
    return _Near(points, distance, count)
