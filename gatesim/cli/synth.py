"""`gatesim synth`: the fewest perceptrons for a function or a netlist."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import click

from gatesim.api import synthesis
from gatesim.api.circuit import parse
from gatesim.api.saving import check_destination, yaml_text
from gatesim.cli import options
from gatesim.cli.terminal import beside, note, progress_bar, write_result

_IMPOSSIBLE, _UNDECIDED, _INTERRUPTED = 1, 3, 130


@click.command("synth", context_settings={"show_default": True})
@click.argument("spec", required=False, shell_complete=options.complete_circuit)
@options.expression_option
@click.option("--inputs", metavar="N|NAMES", help="The inputs of SPEC, as in 'a[4], b[4]'.")
@click.option("--outputs", metavar="NAMES", help="The output columns of a CSV table.")
@click.option(
    "--max-fan-in",
    type=int,
    metavar="N",
    help=f"Wires into one gate.  [default: {synthesis.DEFAULT_FAN_IN}]",
)
@click.option(
    "--max-weight",
    type=int,
    metavar="W",
    help=f"Allow weights of ±W.  [default: {synthesis.DEFAULT_WEIGHT}]",
)
@click.option("--max-depth", type=int, metavar="D", help="Gates on the longest path.")
@click.option("--layered", is_flag=True, help="Allow only a hidden layer and an output layer.")
@click.option(
    "--minimize",
    type=click.Choice(["gates", "depth"], case_sensitive=False),
    default="gates",
    help="Which of the two comes first.",
)
@click.option("--tolerance", metavar="T", help="Every gate must stand this error, such as 5%.")
@click.option("--weights-only", is_flag=True, help="Keep the wiring, and only shrink the weights.")
@click.option(
    "--textbook",
    type=click.Choice(["rows", "terms"], case_sensitive=False),
    help="Build a hidden gate for each row that is on, or each term of a formula, and an OR.",
)
@options.timeout_option(
    help="Then keep the best circuit so far.  "
    f"[default: {synthesis.TABLE_SECONDS:g} for searching a table, none for mapping a netlist]"
)
@click.option(
    "--effort", default=1.0, metavar="X", help="Search X times as long; 0 maps only once."
)
@options.format_option("text", "json")
@options.param_option
@options.output_option
@click.pass_context
def command(
    ctx: click.Context,
    /,
    spec: str | None,
    expression: str | None,
    inputs: str | None,
    outputs: str | None,
    style: str,
    params: Mapping[str, int],
    output: str | None,
    **settings: Any,
) -> None:
    """Build SPEC from the fewest perceptrons, and prove the result.

    SPEC is a bit string, a stock gate, a circuit, a CSV table or an expression. The circuit goes
    to -o, in the format of its extension, or as YAML to standard output. The report goes to
    standard error. Ctrl-C keeps the best circuit so far.

    \b
    Examples:
      gatesim synth 0110
      gatesim synth XOR --inputs 3 --layered
      gatesim synth majority --textbook rows
      gatesim synth c432.bench --max-fan-in 6 -o c432.yaml
      gatesim synth c432.bench --minimize depth
    """
    if (spec is None) == (expression is None):
        options.open_circuit(spec, expression, params)
    path = None if output == "-" else output
    if expression is None:
        source = synthesis.specification(spec, inputs, outputs, params)
    else:
        source = parse(expression, inputs, **params)
    if path is not None:
        check_destination(path)
    try:
        with progress_bar("synthesising") as progress:
            circuit = synthesis.synthesize(source, progress=progress, **settings)
    except synthesis.NoCircuitError as error:
        note(str(error))
        ctx.exit(_IMPOSSIBLE if error.proved else _UNDECIDED)
    report = circuit.report
    saved = path and (beside(path) if report.stopped_by == "interrupt" else path)
    if saved:
        circuit.save(saved)
    if style == "json":
        result = {"file": saved} if saved else {"circuit": yaml_text(circuit.netlist)}
        write_result(json.dumps(report.as_dict() | result, indent=2))
    else:
        if not saved:
            write_result(yaml_text(circuit.netlist))
        note(str(report))
    if saved != path:
        note(f"'{path}' is as it was, and the circuit is in '{saved}'")
        ctx.exit(_INTERRUPTED)
