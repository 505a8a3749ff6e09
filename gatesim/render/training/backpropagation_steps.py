"""`--steps` for backpropagation: the forward values, the deltas and the change of each weight."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from gatesim.learn.network.backpropagation_run import BackpropRun, Update
from gatesim.learn.settings import Loss
from gatesim.perceptron import Activation
from gatesim.render.markup import Block, Table, Title
from gatesim.render.training.phrases import digits
from gatesim.support.arrays import Array
from gatesim.support.errors import counted

_LINES, _LINES_WITH_ALL = 2_000, 200_000
_SLOPES = {
    Activation.SIGMOID: "value·(1 − value)",
    Activation.TANH: "1 − value²",
    Activation.RELU: "1 if the sum is above 0, and else 0",
    Activation.LINEAR: "1",
}


def _shown_updates(run: BackpropRun, lines: int) -> Iterator[Update]:
    each = run.batch_size * len(run.layout.units) + run.layout.size
    return islice(run.replay(), max(1, lines // each))


def update_blocks(run: BackpropRun, every: bool) -> Iterator[Block]:
    lines = _LINES_WITH_ALL if every else _LINES
    yield "\n".join(_rules(run))
    count = 0
    for update in _shown_updates(run, lines):
        count += 1
        rows = update.batch.inputs.shape[1]
        first, last = update.first_row + 1, update.first_row + rows
        yield Title(
            f"Epoch {update.epoch}, " + (f"rows {first} to {last}" if rows > 1 else f"row {first}")
        )
        yield _unit_table(run, update, lines)
        yield f"{'Mean E' if rows > 1 else 'E'} = {digits(update.step.loss / rows)}"
        yield _weight_table(run, update, lines)
    rest = run.epochs * -(-run.problem.count // run.batch_size) - count
    if rest and not run.diverged:
        yield f"… and {counted(rest, 'more update')}." + ("" if every else " --all shows more.")


def _rules(run: BackpropRun) -> Iterator[str]:
    if run.network.loss is Loss.SQUARED:
        yield "On a row, E = Σ ½·(value − target)², over the outputs."
        yield "A unit's δ is ∂E/∂sum. At an output, δ = (value − target)·slope."
    else:
        yield "On a row, E = −Σ (t·ln(p) + (1 − t)·ln(1 − p)), over the outputs."
        scaled = ", taken from −1…1 to 0…1 for tanh" if run.network.stretch.max() > 1 else ""
        yield f"There p is the value and t the target{scaled}."
        yield "A unit's δ is ∂E/∂sum. At an output, δ = value − target."
    yield "At a hidden unit, δ = slope·Σ w·δ, over the units that read it."
    for kind in dict.fromkeys(layer.activation for layer in run.layout.layers):
        yield f"The slope of a {kind} unit is {_SLOPES[kind]}."
    mean = ", as a mean over the batch" if run.batch_size > 1 else ""
    yield f"∂E/∂w = δ·input{mean}. Each weight changes by −{digits(run.rate)}·∂E/∂w."


def _unit_table(run: BackpropRun, update: Update, lines: int) -> Table:
    layout, step, batch = run.layout, update.step, update.batch
    names, rows = run.problem.wiring.names, range(batch.inputs.shape[1])
    outputs = {place: at for at, place in enumerate(layout.outputs.tolist())}
    table = [["row", "unit", "sum", "value", "target", "δ"]]
    for row, unit in islice(product(rows, layout.units), lines):
        at = outputs.get(unit.place)
        target = digits(batch.targets[at, row]) if at is not None and batch.cared[at, row] else ""
        total, value, delta = (
            digits(a[unit.place, row]) for a in (step.sums, step.values, step.deltas)
        )
        table.append(
            [str(update.first_row + row + 1), names[unit.node], total, value, target, delta]
        )
    return Table(table, len(rows) * len(layout.units) + 1 - len(table))


def _weight_table(run: BackpropRun, update: Update, lines: int) -> Table:
    wiring, rates = run.problem.wiring, run.network.rates
    cells = (
        (f"{source}{wiring.names[unit.node]}", cell)
        for unit in run.layout.learned
        for source, cell in zip(
            [*(f"{wiring.names[n]} → " for n in wiring.fan_in(unit.node)), "bias of "],
            unit.cells,
            strict=True,
        )
        if rates[cell]
    )
    table = [["weight", "before", "∂E/∂w", "change", "after"]]
    for name, cell in islice(cells, lines):
        slope = update.step.gradient[cell]
        numbers = update.before[cell], slope, -rates[cell] * slope, update.after[cell]
        table.append([name, *map(digits, numbers)])
    return Table(table, int((rates != 0).sum()) + 1 - len(table))


def update_records(run: BackpropRun, every: bool) -> list[dict[str, Any]]:
    layout, names = run.layout, run.problem.wiring.names

    def by_unit(array: Array) -> dict[str, list[float]]:
        return {names[unit.node]: array[unit.place].tolist() for unit in layout.units}

    def by_gate(vector: Array) -> dict[str, dict[str, Any]]:
        numbers = {names[unit.node]: vector[unit.cells].tolist() for unit in layout.learned}
        return {name: {"weights": row[:-1], "bias": row[-1]} for name, row in numbers.items()}

    return [
        {
            "epoch": update.epoch,
            "rows": [update.first_row + row for row in range(update.batch.inputs.shape[1])],
            "loss": update.step.loss / update.batch.inputs.shape[1],
            "sums": by_unit(update.step.sums),
            "values": by_unit(update.step.values),
            "deltas": by_unit(update.step.deltas),
            "gradient": by_gate(update.step.gradient),
            "after": by_gate(update.after),
        }
        for update in _shown_updates(run, _LINES_WITH_ALL if every else _LINES)
    ]
