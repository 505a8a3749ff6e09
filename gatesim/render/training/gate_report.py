"""The report of trained gates, as text and as JSON: each gate, its check, any proof and advice."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gatesim.learn.dataset import MAX_TABLE_INPUTS
from gatesim.learn.lesson import MARGIN, PERCEPTRON, Lesson
from gatesim.learn.separability import Proof, conflicting_rows
from gatesim.learn.task import MAX_RECORDED_STEPS, Ending
from gatesim.model.netlist import DONT_CARE
from gatesim.perceptron import BIPOLAR
from gatesim.render.markup import Block, Table, Title
from gatesim.render.text import shown
from gatesim.render.training.methods import ACCOUNTS, Account, brief, combination, inequalities
from gatesim.render.training.phrases import (
    MOST_ROWS_LISTED,
    MOST_ROWS_SHOWN,
    inequality,
    nearest_json,
    verdict,
    weights_record,
)
from gatesim.support.errors import printable
from gatesim.support.numbers import Number, exact, format_number

_MOST_INPUTS_IN_RULE = 8
_MOST_CELLS_IN_PROOF = 1000


def fit_blocks(
    lessons: Sequence[Lesson], is_sampled: bool, steps: bool, every_row: bool
) -> Iterator[Block]:
    accounts = [ACCOUNTS[lesson.method.name](lesson) for lesson in lessons]
    if steps:
        yield from _table_as_read(accounts[0], lessons)
    for account in accounts:
        if len(lessons) > 1:
            yield Title(account.output)
        # The reason for stopping ends the steps. Without them it follows the gate.
        if steps:
            yield from account.steps(every_row)
            yield from _course(account)
        yield from _gate(account)
        if not steps:
            yield from _course(account)
        yield "\n".join(_verdict(account, is_sampled))
    if len(lessons) > 1:
        yield f"Learned {sum(lesson.is_right for lesson in lessons)} of {len(lessons)} outputs."


def _table_as_read(first: Account, lessons: Sequence[Lesson]) -> Iterator[Block]:
    samples, levels = first.lesson.samples, first.data.levels
    rows = [[*first.row_heads(), *(lesson.output for lesson in lessons)]]
    for row, point in enumerate(samples.points[:MAX_RECORDED_STEPS].tolist()):
        line = [str(samples.lines[row])] if samples.source else []
        values = (first.input_text(levels[x] if levels else exact(x)) for x in point)
        labels = (lesson.labels[row] for lesson in lessons)
        rows.append(
            [*line, *values, *("-" if y == DONT_CARE else first.bit_text(y) for y in labels)]
        )
    yield "The table, as read:"
    yield Table(rows, len(samples.points) - len(rows[1:]))


def _course(account: Account) -> Iterator[str]:
    seed = account.lesson.seed
    drawn = "" if seed is None else f"The starting weights were drawn with seed {seed}. "
    if sentences := drawn + account.why_it_stopped():
        yield sentences


def _gate(account: Account) -> Iterator[Block]:
    lesson, support = account.lesson, account.lesson.result.support
    if lesson.proof:
        yield from _proof(account, lesson.proof)
    if lesson.is_stand_in:
        name = lesson.method.name
        yield f"So the {name} method has no answer. The perceptron rule's best try is:"
    elif lesson.ending is Ending.INTERRUPTED and account.history:
        yield f"The best weights after any of {account.epochs} so far:"
    else:
        yield account.outcome()
    yield _weights(account)
    yield _rule(account)
    if lesson.data.count <= MOST_ROWS_SHOWN:
        yield _rows(account, range(lesson.data.count))
    elif len(lesson.wrong):
        yield _rows(account, lesson.wrong.tolist())
    elif lesson.result.margin and support is not None:
        yield "These rows touch the margin:"
        yield _rows(account, support.tolist())


def _proof(account: Account, proof: Proof) -> list[Block]:
    data, output = account.data, account.output
    refusal = f"No single perceptron can get every row of {output} right."
    if len(proof.rows) == 2:
        pair = [[*account.row_cells(row), account.bit_text(data.labels[row])] for row in proof.rows]
        reason = "These two have the same inputs but different outputs:"
        return [f"{refusal}\n{reason}", Table([[*account.row_heads(), output], *pair])]
    if len(proof.rows) * data.width > _MOST_CELLS_IN_PROOF:
        return [
            f"{refusal}\nThe inequalities of {len(proof.rows)} rows add up to a contradiction. "
            "They are too long to print; --format json lists the rows."
        ]
    is_weighted = max(proof.times) > 1
    head = ["", *account.row_heads(), output, "needs", "times" if is_weighted else ""]
    lines = inequalities(account, proof.rows, "> 0", "≤ 0")
    numbers: tuple[list[str], list[str]] = ([], [])
    totals: list[Number] = [0] * (data.width + 1)
    for k, (row, times) in enumerate(zip(proof.rows, proof.times, strict=True)):
        lines[k] = [f"({k + 1})", *lines[k], f"× {brief(times)}" if is_weighted else ""]
        multiple = f"{brief(times)}·({k + 1})" if is_weighted else f"({k + 1})"
        numbers[int(data.labels[row])].append(multiple)
        if data.labels[row]:
            totals = [t + times * x for t, x in zip(totals, [*data.point(row), 1], strict=True)]
    total = combination(account, totals)
    sums = [
        [" + ".join(numbers[1]), "gives", f"{total} > 0"],
        [" + ".join(numbers[0]), "gives", f"{total} ≤ 0"],
    ]
    first = "Multiply each as shown. Add" if is_weighted else "Add"
    return [
        f"{refusal}\nProof: each of these rows needs something of the weights.",
        Table([head, *lines]),
        f"{first} up the rows that must fire, and then those that must not:",
        Table(sums, has_head=False),
        "The same sum cannot be both, so the target is not linearly separable.",
    ]


def _weights(account: Account) -> Table:
    lines, threshold = [], account.lesson.gate.threshold
    for name, weight in zip(account.weight_names, account.lesson.weights, strict=True):
        text = account.number(weight)
        lines.append([name, text if text[0] == "−" else f" {text}", account.remark_on(weight)])
    if threshold is not None:
        lines[-1][-1] = f"(a threshold of {shown(threshold)})"
    return Table(lines, has_head=False)


def _rule(account: Account) -> str:
    lesson = account.lesson
    gate, inputs = lesson.gate, [printable(name) for name in lesson.samples.inputs]
    if len(inputs) <= _MOST_INPUTS_IN_RULE:
        rule = inequality(gate, lesson.weights, inputs, account.number)
    else:
        rule = "w·x + bias > 0" if gate.threshold is None else f"w·x ≥ {shown(gate.threshold)}"
    levels = ", for inputs of −1 and +1" if gate.levels == BIPOLAR else ""
    return f"{account.output} = 1 when {rule}{levels}"


def _rows(account: Account, rows: Sequence[int]) -> Table:
    """The gate at work on some rows."""
    lesson, support = account.lesson, account.lesson.result.support
    chosen = list(rows[:MOST_ROWS_LISTED])
    are_wrong = np.isin(chosen, lesson.wrong)
    are_touching = np.isin(chosen, () if support is None else support)
    lines = [[*account.row_heads(), "sum", *account.beside_the_sum(0), "output", "target"]]
    for row, is_wrong, touches in zip(chosen, are_wrong, are_touching, strict=True):
        total, target = lesson.data.total(lesson.weights, row), lesson.data.labels[row]
        sums = account.number(total), *account.beside_the_sum(total).values()
        bits = account.bit_text(target ^ is_wrong), account.bit_text(target)
        remark = "wrong" if is_wrong else "touches the margin" if touches else ""
        lines.append([*account.row_cells(row), *sums, *bits, remark])
    return Table(lines, len(rows) - len(chosen))


def _verdict(account: Account, is_sampled: bool) -> Iterator[str]:
    lesson = account.lesson
    unseen = lesson.data.unseen if is_sampled else None
    yield verdict(
        lesson.samples, [lesson.output], lesson.data.count, len(lesson.wrong), unseen, lesson.levels
    )
    if len(lesson.wrong):
        yield from _advice(account)


def _advice(account: Account) -> Iterator[str]:
    lesson, data = account.lesson, account.data
    if lesson.proof and len(lesson.proof.rows) > 2:
        if not data.levels or data.width > MAX_TABLE_INPUTS:
            way = "--hidden trains a network of them"
        else:
            way = "'gatesim synth' builds such a circuit"
        # No circuit fits rows that contradict each other, and a truth table has none.
        if (data.unseen == 0 and data.count == 1 << data.width) or not conflicting_rows(data):
            yield f"It takes more than one perceptron: {way}."
    if not lesson.is_separable:
        return
    yield "The target is linearly separable, so some perceptron gets every row right."
    bias = lesson.weights[-1]
    if lesson.is_possible and lesson.ending is not Ending.STUCK:
        if lesson.ending is not Ending.INTERRUPTED:
            yield account.advice()
        return
    if not (lesson.is_possible and bias):
        side = "above" if lesson.task.allows_bias(positive=True) else "below"
        cure = f"start it {side} 0 with --init"
    elif lesson.method is PERCEPTRON or account.overshoots:
        cure = "lower --rate"
    else:
        cure = "start it further from 0 with --init"
    if lesson.is_possible:
        trouble = "With the bias fixed, more epochs change nothing"
    else:
        trouble = f"But none does with the bias fixed at {shown(bias)}"
    yield f"{trouble}: {cure}, or leave out --fixed-bias."


def gate_record(lesson: Lesson, steps: bool, every_row: bool) -> dict[str, Any]:
    result, gate, last = lesson.result, lesson.gate, lesson.last_epoch
    *weights, bias = map(format_number, lesson.weights)
    record = {
        "method": lesson.method.name,
        "inputs": list(lesson.samples.inputs),
        "output": lesson.output,
        **weights_record(lesson.weights),
        "exact": {"weights": weights, "bias": bias},
        "rows": lesson.data.count,
        "errors": len(lesson.wrong),
        "wrong_rows": lesson.positions(lesson.wrong),
        "separable": lesson.is_separable,
        "possible": lesson.is_possible,
        "seed": lesson.seed,
        "stopped": lesson.ending.value,
    }
    optional = {
        "threshold": None if gate.threshold is None else nearest_json(gate.threshold),
        "levels": lesson.data.levels and list(lesson.data.levels),
        "unseen": lesson.data.unseen and nearest_json(lesson.data.unseen),
        "updates": last.updates,
        "epochs": lesson.epochs,
        "loss": last.loss,
        "support": None if result.support is None else lesson.positions(result.support),
        "minimal": result.is_least,
        "proof": lesson.proof and _proof_rows(lesson, *lesson.proof),
    }
    record |= {key: value for key, value in optional.items() if value is not None}
    if lesson.method is MARGIN:
        record["margin"] = result.margin
    if steps and lesson.method.takes_steps:
        record["steps"] = ACCOUNTS[lesson.method.name](lesson).step_records(every_row)
    return record


def _proof_rows(lesson: Lesson, rows: Sequence[int], times: Sequence[int]) -> list[dict[str, Any]]:
    return [
        {
            "row": position,
            "inputs": list(map(nearest_json, lesson.data.point(row))),
            "output": int(lesson.data.labels[row]),
            "times": nearest_json(multiplier),
        }
        for row, position, multiplier in zip(rows, lesson.positions(rows), times, strict=True)
    ]
