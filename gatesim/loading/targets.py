"""What can be trained on, all turned into one table of examples."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from gatesim.formats.csv.names import find_names
from gatesim.formats.csv.ports import read_examples
from gatesim.formats.csv.samples import Samples, samples_from_arrays
from gatesim.learn.dataset import MAX_TABLE_INPUTS, all_points
from gatesim.loading.forms import Form, form_of
from gatesim.loading.resolver import (
    Inputs,
    Outputs,
    Params,
    Target,
    is_table,
    load_expression,
    resolve,
    table_name,
)
from gatesim.loading.trained_gates import require_rows
from gatesim.model.flatten import flatten
from gatesim.model.netlist import DONT_CARE, Netlist, default_inputs
from gatesim.perceptron import BINARY
from gatesim.simulate.job import TableJob
from gatesim.support.arrays import Array
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import ExpressionSource, GatesimError

Preview = Callable[[Target, int], object]
"""Sees a stand-in row of a large truth table, and its number of rows, before they are made."""

_LEAST_INPUTS_TO_PREVIEW = 16
_BITS = re.compile(r"[01\-]{2,}")
_CELL_OF_CHARACTER = bytes.maketrans(b"01-", bytes([0, 1, DONT_CARE]))


def as_target(
    target: Any,
    inputs: Inputs = None,
    outputs: Outputs = None,
    params: Params = None,
    progress: Progress = ignore_progress,
    positive: object = None,
    real_targets: bool = False,
    circuit: Netlist | None = None,
    preview: Preview | None = None,
) -> Target:
    """`positive` is the class that is 1. With `real_targets`, numbers are not taken for classes.

    The ports of a `circuit` that is to be trained choose a table's columns, and give an
    expression its widths.
    """
    reading: dict[str, Any] = {"positive": positive, "real_targets": real_targets}
    is_pair = isinstance(target, tuple | list) and len(target) == 2 and not _is_column(target)
    if is_pair:
        return Target("data", _from_arrays(target[0], target[1], inputs, outputs, reading))
    if positive is not None and not is_table(target):
        raise GatesimError("only a table has class labels", help="leave out --positive")
    if _is_column(target):
        target = "".join("-" if bit is None else str(int(bit)) for bit in target)
    is_plain = inputs is None and outputs is None and not params
    if is_plain and isinstance(target, str) and _is_bit_string(target):
        return _bit_string(target)
    if isinstance(target, np.ndarray | tuple | list):
        raise GatesimError("these rows have no labels", help="call train(points, labels)")
    if circuit and is_table(target):
        examples = read_examples(target, circuit, inputs, outputs, **reading)
        return Target(table_name(target), examples.expanded())
    if isinstance(target, ExpressionSource):
        target = load_expression(target.text, inputs, params, circuit)
    elif circuit and isinstance(target, str) and form_of(target.strip()) is Form.EXPRESSION:
        target = load_expression(target.strip(), inputs, params, circuit)
    found = resolve(target, inputs, outputs, params, **reading)
    if isinstance(found, Netlist):
        return _every_row(found, outputs, progress, preview)
    samples = _chosen(found.samples, outputs) if not is_table(target) else found.samples
    return Target(found.name, samples.expanded())


def _is_column(target: object) -> bool:
    """A flat list such as `[0, 0, 0, 1]` is a bit string."""
    if not isinstance(target, list | tuple | np.ndarray) or getattr(target, "ndim", 1) != 1:
        return False
    return len(target) > 1 and all(b is None or (np.isscalar(b) and b in (0, 1)) for b in target)


def _is_bit_string(text: str) -> bool:
    return len(text).bit_count() == 1 and bool(_BITS.fullmatch(text))


@lru_cache
def _unnamed(width: int) -> tuple[str, ...]:
    return tuple(default_inputs(width))


def _bit_string(bits: str) -> Target:
    """Straight to its rows: building a circuit first would cost more than training does."""
    width = len(bits).bit_length() - 1
    labels = np.frombuffer(bits.encode().translate(_CELL_OF_CHARACTER), np.uint8)[:, None]
    lines = np.arange(len(bits))
    samples = Samples(
        _unnamed(width), ("y",), all_points(width), labels, BINARY, lines, None, False
    )
    return Target(bits if width <= 5 else "table", samples, False)


def _from_arrays(
    points: Any, labels: Any, inputs: Inputs, outputs: Outputs, reading: dict[str, Any]
) -> Samples:
    def names(given: Inputs, own: Any) -> list[str] | None:
        if isinstance(given, str):
            from gatesim.language.wires import parse_ports

            return parse_ports(given)
        chosen = own if given is None or isinstance(given, int) else given
        is_named = chosen is not None and all(isinstance(name, str) for name in chosen)
        return list(chosen) if is_named else None

    own_outputs = getattr(labels, "columns", [getattr(labels, "name", None)])
    ins, outs = names(inputs, getattr(points, "columns", None)), names(outputs, own_outputs)
    return samples_from_arrays(points, labels, ins, outs, are_confirmed=bool(outputs), **reading)


def _every_row(
    netlist: Netlist, outputs: Outputs, progress: Progress, preview: Preview | None
) -> Target:
    width = len(netlist.inputs)
    require_rows(netlist)
    if not width:
        raise GatesimError(f"'{netlist.name}' has no inputs", help="there is nothing to weigh")
    # An expression's output has no name of its own, so `outputs` names it instead of choosing.
    is_renamed = (
        outputs and isinstance(netlist.source, ExpressionSource) and len(netlist.outputs) == 1
    )
    kept = [0] if is_renamed else _output_positions(netlist.outputs, outputs)
    names = tuple(netlist.outputs[at] for at in kept)
    if outputs and is_renamed:
        names = (outputs if isinstance(outputs, str) else outputs[0],)

    def table(points: Array, labels: Array) -> Target:
        lines = np.arange(len(points))
        samples = Samples(
            netlist.inputs, names, points, labels, netlist.levels, lines, None, netlist.named_ports
        )
        return Target(netlist.name, samples, False)

    if preview and _LEAST_INPUTS_TO_PREVIEW <= width <= MAX_TABLE_INPUTS:
        preview(
            table(np.zeros((1, width), np.uint8), np.zeros((1, len(kept)), np.uint8)), 1 << width
        )
    points, job = all_points(width), TableJob(flatten(netlist))
    labels = np.empty((len(points), len(kept)), np.uint8)

    def store(start: int, cells: Any) -> None:
        for column, at in zip(labels[start : start + len(cells)].T, kept, strict=True):
            node, values = job.wiring.outputs[at], cells[:, width + at]
            column[:] = job.wiring.is_on(node, values) if node in job.wiring.real else values

    for _ in job.blocks(store, progress, by_graph=False):
        pass
    return table(points, labels)


def _chosen(samples: Samples, outputs: Outputs) -> Samples:
    kept = _output_positions(samples.outputs, outputs)
    names = tuple(samples.outputs[at] for at in kept)
    return replace(samples, outputs=names, labels=samples.labels[:, kept])


def _output_positions(names: Sequence[str], wanted: Outputs) -> list[int]:
    return list(range(len(names))) if wanted is None else find_names(names, wanted, "output")
