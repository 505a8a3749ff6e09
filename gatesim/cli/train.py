"""`gatesim train`."""

from __future__ import annotations

import json
from contextlib import ExitStack
from difflib import get_close_matches
from typing import Any

import click

from gatesim.api.fit import plot_format
from gatesim.api.saving import check_writable
from gatesim.api.training import METHOD_NAMES, TIES, train
from gatesim.cli import options
from gatesim.cli.terminal import beside, note, progress_bar, write_result
from gatesim.support.errors import ExpressionSource, GatesimError
from gatesim.support.files import replacing


# A bit string may start with a don't-care, which must not be taken for an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("target", nargs=-1, metavar="[TARGET]", shell_complete=options.complete_circuit)
@options.expression_option
@options.param_option
@click.option("--inputs", metavar="N|NAMES", help="How many inputs, their names, or their columns.")
@click.option("--outputs", metavar="NAMES", help="The outputs or columns to learn.")
@click.option(
    "--positive", metavar="LABEL", help="The class that is 1.  [default: the last, sorted]"
)
@click.option(
    "--method",
    type=click.Choice(METHOD_NAMES, case_sensitive=False),
    default="perceptron",
    show_default=True,
    help="How one gate learns. margin finds the widest margin, and exact the smallest integers.",
)
@click.option("--rate", metavar="R", help="The learning rate.  [default: set by the method]")
@click.option("--epochs", metavar="N", help="Stop after N passes.  [default: go on until done]")
@click.option("--init", metavar="W1,W2,BIAS", help="The starting weights.  [default: all 0]")
@click.option("--seed", metavar="N", help="Start from random weights, drawn with this seed.")
@click.option(
    "--ties",
    type=click.Choice(TIES, case_sensitive=False),
    default=TIES[0],
    show_default=True,
    help="Take a sum of exactly 0 as wrong, as output 0 or as output 1.",
)
@click.option("--fixed-bias", is_flag=True, help="Leave the bias at its starting value.")
@click.option("--bipolar", is_flag=True, help="Use inputs of -1 and +1.")
@click.option("--hidden", metavar="N,N", help="Learn a network with hidden layers of these widths.")
@click.option(
    "--circuit",
    metavar="FILE",
    shell_complete=options.complete_circuit,
    help="Learn this circuit's blank gates, or else all of its gates.",
)
@click.option("--effort", metavar="X", help="Search X times as long for a network of step gates.")
@click.option("--activation", metavar="F", help="Backpropagation: sigmoid, tanh, relu or linear.")
@click.option("--loss", metavar="log|squared", help="The loss of backpropagation.")
@click.option("--batch", metavar="N", help="Backpropagation's rows per update.  [default: all]")
@click.option("--steps", is_flag=True, help="Show the table, the start and every step.")
@click.option("--all", "every_row", is_flag=True, help="Show the steps with every row visited.")
@click.option("--plot", metavar="FILE", type=click.Path(), help="Draw a .png, .svg, .pdf or .gif.")
@click.option(
    "--show",
    "panels",
    multiple=True,
    metavar="PANELS",
    help="The plot's panels: plane, bars, curve, sums, updates, weights or hidden.",
)
@click.option("--title", metavar="TEXT", help="The plot's title.")
@options.format_option("text", "json", "markdown", "latex")
@click.option("-o", "--output", metavar="FILE", type=click.Path(), help="Save the trained circuit.")
@click.option("--force", is_flag=True, help="Save it even if some rows are wrong.")
def command(
    target: tuple[str, ...],
    expression: str | None,
    steps: bool,
    every_row: bool,
    plot: str | None,
    panels: tuple[str, ...],
    style: str,
    output: str | None,
    force: bool,
    **choices: Any,
) -> None:
    """Learn a perceptron or a network, or prove that none can do the job.

    TARGET is a bit string such as 0001 or 01-1, a stock gate such as AND, a circuit or a CSV
    table. Each output gets a gate of its own. The exit status is 1 if any row stays wrong.

    With --hidden or --circuit it searches for a network of step gates. Add both --rate and
    --epochs for the textbook's backpropagation.

    \b
    Examples:
      gatesim train AND --steps
      gatesim train AND --plot and.png --show updates
      gatesim train XOR
      gatesim train XOR --hidden 2 -o xor.yaml
      gatesim train 0010 --method sigmoid --rate 1.2 --epochs 50 --plot fit.png
      gatesim train -e 'a >= b' --inputs 'a[4], b[4]' --method exact -o gate.yaml
    """
    is_network = choices["hidden"] is not None or choices["circuit"] is not None
    kind = None if plot is None else plot_format(plot, is_network)
    if plot:
        check_writable(plot)
    elif panels or choices["title"] is not None:
        raise GatesimError("--show and --title are for a plot", help="add --plot plot.png")
    choices["show"] = panels or None
    with progress_bar("Training") as progress:
        fit = train(_target(target, expression), destination=output, progress=progress, **choices)
        if style == "json":
            report = json.dumps(fit.to_dict(steps, all=every_row))
        else:
            report = fit.report(steps, all=every_row, format=style)
    if fit.interrupted:
        plot, output = plot and beside(plot), output and beside(output)
    objection = "" if force else fit.objection_to_saving
    with ExitStack() as files:
        if plot and kind:
            files.enter_context(replacing(plot)).write(fit.picture(kind))
        if output is not None and not objection:
            fit.save(output)
    write_result(report)
    if output is not None and objection:
        note(f"note: {objection}; --force saves it all the same")
    if fit.interrupted:
        for path in filter(None, (plot, not objection and output)):
            note(f"note: the best so far is in '{path}'")
        raise KeyboardInterrupt
    if not fit.learned:
        raise SystemExit(1)


def _target(words: tuple[str, ...], expression: str | None) -> str | ExpressionSource:
    context = click.get_current_context()
    for word in words:
        if word.startswith("-") and word.strip("-01xX"):
            known = [name for option in context.command.params for name in option.opts]
            raise click.NoSuchOption(word, possibilities=get_close_matches(word, known))
    if len(words) + (expression is not None) != 1:
        raise GatesimError(
            "more than one target was given" if words else "no target was given",
            help="give one of a bit string, a stock gate, a circuit, a CSV table, or -e 'a & b'",
        )
    return words[0] if expression is None else ExpressionSource(expression)
