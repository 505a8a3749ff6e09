"""The report of a trained network, as text and as JSON, with backpropagation's worked steps."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from math import isfinite
from typing import Any

import numpy as np

from gatesim.learn.network.backpropagation_run import DIVERGED, BackpropRun, Update
from gatesim.learn.network.problem import Problem
from gatesim.learn.network.sat_search import Impossibility, Reason
from gatesim.learn.network.step_search import SearchResult
from gatesim.learn.settings import Loss
from gatesim.model.netlist import DONT_CARE
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BIPOLAR, Activation
from gatesim.render.markup import Block, Table, Title
from gatesim.render.text import shown
from gatesim.render.training.phrases import (
    MOST_ROWS_LISTED,
    MOST_ROWS_SHOWN,
    digits,
    verdict,
    weighted_sum,
)
from gatesim.support.arrays import Array, Rows
from gatesim.support.errors import counted
from gatesim.support.numbers import exact, json_number

_MOST_COLUMNS = 16
_MOST_NUMBERS = 400
_LINES, _LINES_WITH_ALL = 2_000, 200_000
_SLOPES = {
    Activation.SIGMOID: "value·(1 − value)",
    Activation.TANH: "1 − value²",
    Activation.RELU: "1 if the sum is above 0, and else 0",
    Activation.LINEAR: "1",
}


def found_blocks(found: SearchResult, steps: bool) -> Iterator[Block]:
    problem, wrong = found.problem, found.wrong
    if steps:
        yield "The search kept each network that got fewer rows wrong than any before it:"
        counts = ([f"{done:,}", f"{errors:,}"] for done, errors in found.history)
        yield Table([["steps of descent", "wrong rows"], *counts])
        if _suits_both_methods(problem):
            yield "For steps that can be followed by hand, give --rate and --epochs."
    if found.impossibility:
        yield from _proof(found, found.impossibility)
    gates = counted(len(problem.learned), "step gate")
    if found.wiring is problem.wiring:
        yield "The circuit is right as it is, so its numbers stay:"
    else:
        yield f"The best {gates} that the search saw:" if len(wrong) else f"Found {gates}:"
    yield from _result_blocks(found)
    yield "\n".join([_verdict(found), *_search_advice(found)])


def _suits_both_methods(problem: Problem) -> bool:
    """A gate that keeps its numbers behind a blank is a step or smooth, and rules one out."""
    has_real_targets = any(
        not np.isnan(problem.targets(at)[labels == DONT_CARE]).all()
        for at, labels in enumerate(problem.labels.T)
    )
    return problem.learned.issuperset(problem.active) and not has_real_targets


def _claim(result: SearchResult | BackpropRun) -> str:
    wiring = "wiring of step gates" if isinstance(result, SearchResult) else "wiring"
    return f"no weights exist that make this {wiring} right on every row"


def _proof(result: SearchResult | BackpropRun, proof: Impossibility) -> Iterator[Block]:
    output = "" if proof.output is None else result.wiring.names[proof.output]
    match proof.reason:
        case Reason.FIXED_OUTPUT:
            why = f"No blank has any effect on {output}, which is wrong on this row:"
        case Reason.SAME_INPUTS:
            why = f"These two rows differ in {output}, but in no input that {output} depends on:"
        case Reason.EXHAUSTED:
            rows = f"these {len(proof.rows):,} rows" if len(proof.rows) > 1 else "this row"
            why = (
                f"Whatever the gates give on {rows}, an output is wrong or a gate is no perceptron:"
            )
    yield f"Proved impossible: {_claim(result)}.\n{why}"
    yield _row_table(result.problem, proof.rows)


def _search_advice(found: SearchResult) -> Iterator[str]:
    if found.interrupted:
        yield "Interrupted: this is the best so far."
    elif found.impossibility and found.impossibility.reason is Reason.EXHAUSTED:
        yield "It takes more gates or more connections."
    elif len(found.wrong) and not found.impossibility:
        yield "None found: weights that get every row right may still exist."
        longer = f"--effort {max(10, 10 * found.effort):g}"
        yield f"Try more gates, another --seed, or a longer search such as {longer}."


def found_record(found: SearchResult, steps: bool) -> dict[str, Any]:
    endings = {True: "every row right", False: "proved impossible", None: "none found"}
    record = _record(found, "search", endings[found.possible])
    if steps:
        record["steps"] = [{"step": done, "errors": errors} for done, errors in found.history]
    return record


def descent_blocks(run: BackpropRun, steps: bool, every: bool) -> Iterator[Block]:
    if steps:
        yield from _update_blocks(run, every)
        yield Title("Result")
    yield "\n".join(_how(run))
    yield from _result_blocks(run)
    if len(run.problem.labelled_rows):
        yield _verdict(run)
    if run.impossibility:
        yield from _proof(run, run.impossibility)
    if advice := _descent_advice(run):
        yield advice


def _how(run: BackpropRun) -> Iterator[str]:
    size, kept = run.batch_size, counted(run.kept, "epoch")
    batches = f", in batches of {size:,}" if size < run.problem.count else ""
    rate = f"at rate {digits(run.rate)}{batches}"
    if run.diverged:
        yield f"Backpropagation {rate} diverged in epoch {run.epochs:,}: its numbers ran away."
    elif run.interrupted:
        yield f"Backpropagation {rate} was interrupted after {counted(run.epochs, 'epoch')}."
    else:
        yield f"Backpropagation ran for {kept} {rate}."
        losses = f"{digits(run.first_loss)} to {digits(run.loss)}"
        yield f"The {run.network.loss} loss went from {losses}:"
        return
    loss = f", with a {run.network.loss} loss of {digits(run.loss)}" if isfinite(run.loss) else ""
    yield f"The best so far came after {kept}{loss}:"


def _descent_advice(run: BackpropRun) -> str:
    if not run.first_loss < DIVERGED:
        return "The loss is too large from the start: scale the rows or the given numbers down."
    if run.diverged or run.loss > run.first_loss:
        cure = "Lower --rate."
        if not run.problem.samples.levels:
            cure = "Lower --rate, or scale the inputs and targets down."
        return cure if run.diverged else f"The loss rose, so it may be diverging. {cure}"
    if not len(run.wrong) or run.interrupted or run.impossibility:
        return ""
    problem, names = run.problem, run.wiring.names
    for output in problem.outputs_past_one_plane():
        return (
            f"No training can help: this wiring makes {names[output]} a single linear boundary,\n"
            "and its rows are not linearly separable. "
            "It takes more hidden units that are not linear."
        )
    lines = [_cure(run)]
    if _suits_both_methods(problem):
        lines.append(
            "Without --rate, --epochs and the other options of backpropagation,\n"
            "gatesim searches for step gates that get every row right."
        )
    return "\n".join(lines)


def _cure(run: BackpropRun) -> str:
    """For wrong rows. The seed draws only the numbers of blanks."""
    has_blanks = any(gate.blank for gate in run.problem.wiring.gates)
    start = "another --seed" if has_blanks else "other numbers in the circuit to start from"
    if not run.epochs:
        return "Raise --epochs."
    if run.is_stationary:
        return f"No weight has moved, so more epochs would change nothing. Try {start}."
    if twins := run.twins:
        pair = " and ".join(run.wiring.names[node] for node in twins)
        return f"{pair} have the same numbers, so they act as one unit. Try {start}."
    return f"Try more --epochs, another --rate or {start}."


def descent_record(run: BackpropRun, steps: bool, every: bool) -> dict[str, Any]:
    record = _record(run, "backpropagation", "diverged" if run.diverged else "out of epochs")
    record |= {
        "epochs": run.kept,
        "loss_function": run.network.loss.value,
        "first_loss": run.first_loss if isfinite(run.first_loss) else None,
        "loss": run.loss if isfinite(run.loss) else None,
    }
    return record | ({"steps": _update_records(run, every)} if steps else {})


def _result_blocks(result: SearchResult | BackpropRun) -> Iterator[Block]:
    """The learned gates, and what they make of the rows."""
    problem = result.problem
    yield from _gate_blocks(problem, result.wiring)
    rows = range(problem.count) if problem.count <= MOST_ROWS_SHOWN else result.wrong
    if len(rows):
        yield _row_table(problem, rows, result.columns, result.wrong)


def _gate_blocks(problem: Problem, wiring: Wiring) -> Iterator[Block]:
    nodes = sorted(problem.learned)
    numbers = sum(len(wiring.fan_in(node)) + 1 for node in nodes)
    if numbers > _MOST_NUMBERS:
        yield f"The {numbers:,} numbers are too many to print. -o and --format json give them."
        return
    yield Table([[wiring.names[node], _rule(wiring, node)] for node in nodes], has_head=False)
    if problem.levels == BIPOLAR:
        yield "A bit is −1 when it is off, and +1 when it is on."


def _rule(wiring: Wiring, node: int) -> str:
    gate = wiring.perceptron(node)
    texts = map(digits if gate.is_smooth else shown, (*gate.weights, -gate.boundary))
    total = weighted_sum(texts, [*(wiring.names[source] for source in wiring.fan_in(node)), ""])
    if gate.is_smooth:
        return f"= {gate.activation}({total})"
    return f"fires when {total} {'>' if gate.threshold is None else '≥'} 0"


def _row_table(
    problem: Problem,
    rows: Sequence[int] | Rows,
    columns: Mapping[int, Array] | None = None,
    wrong: Sequence[int] | Rows = (),
) -> Table:
    """Some rows with their targets and, given the `columns`, what the gates make of them."""
    wiring, samples, listed = problem.wiring, problem.samples, np.asarray(rows[:MOST_ROWS_LISTED])
    place = ("line", samples.lines[listed]) if samples.source else ("row", listed)
    has_inputs = wiring.input_count <= _MOST_COLUMNS
    table = [[place[0], *map(str, place[1])]] if samples.source or not has_inputs else []
    for node in range(wiring.input_count if has_inputs else 0):
        values = problem.points[listed, node].tolist()
        table.append([wiring.names[node], *(shown(exact(value)) for value in values)])
    if columns:
        hidden = [node for node in problem.active if node in columns and node not in wiring.outputs]
        named = [(wiring.names[node], node) for node in hidden if len(hidden) <= _MOST_COLUMNS]
        for name, node in [*named, *zip(samples.outputs, wiring.outputs, strict=True)]:
            table.append([name, *map(digits, columns[node][listed].tolist())])
    for at, name in enumerate(samples.outputs):
        head = "target" if len(samples.outputs) == 1 else f"target {name}"
        targets = problem.targets(at)[listed]
        table.append([head, *("-" if np.isnan(number) else digits(number) for number in targets)])
    table.append(["", *("wrong" if is_wrong else "" for is_wrong in np.isin(listed, wrong))])
    return Table(list(zip(*table, strict=True)), len(rows) - len(listed))


def _verdict(result: SearchResult | BackpropRun) -> str:
    problem, samples = result.problem, result.problem.samples
    rows, wrong = len(problem.labelled_rows), len(result.wrong)
    text = verdict(samples, samples.outputs, rows, wrong, problem.unseen or None, problem.levels)
    return text if problem.wiring.is_exact else f"{text} This rests on floating point."


def _record(result: SearchResult | BackpropRun, method: str, stopped: str) -> dict[str, Any]:
    """The keys of JSON that both kinds of training have."""
    problem, wiring, wrong, gates = result.problem, result.wiring, result.wrong, []
    for node in sorted(problem.learned):
        gate = wiring.perceptron(node)
        number = float if gate.is_smooth else json_number
        entry = {
            "name": wiring.names[node],
            "inputs": [wiring.names[source] for source in wiring.fan_in(node)],
            "weights": [number(weight) for weight in gate.weights],
            "bias": number(-gate.boundary),
            "activation": gate.activation.value,
        }
        gates.append(
            entry | ({} if gate.threshold is None else {"threshold": number(gate.threshold)})
        )
    record: dict[str, Any] = {
        "method": method,
        "inputs": list(wiring.netlist.inputs),
        "outputs": list(wiring.netlist.outputs),
        "levels": list(problem.levels),
        "gates": gates,
        "rows": len(problem.labelled_rows) or problem.count,
        "errors": len(wrong),
        "wrong_rows": wrong.tolist(),
        "possible": result.possible,
        "stopped": "interrupted" if result.interrupted else stopped,
        "seed": result.seed,
    }
    if result.impossibility:
        record |= {"reason": _claim(result), "proof_rows": list(result.impossibility.rows)}
    return record


def _shown_updates(run: BackpropRun, lines: int) -> Iterator[Update]:
    each = run.batch_size * len(run.layout.units) + run.layout.size
    return islice(run.replay(), max(1, lines // each))


def _update_blocks(run: BackpropRun, every: bool) -> Iterator[Block]:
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


def _update_records(run: BackpropRun, every: bool) -> list[dict[str, Any]]:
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
