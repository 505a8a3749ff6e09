"""Columns that only number or label the rows, and so are no inputs."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from gatesim.formats.csv import cells
from gatesim.formats.csv.sheet import Column, apart
from gatesim.support.errors import command_line

_COUNTER = re.compile(
    r"(?i)#|no\.?|nr\.?|(\w+[ _])?(id|idx|index|row|tick|example|sample|case)|unnamed: 0"
)
_NUMBER_WITH_UNIT = re.compile(r"\W?[0-9.,]+\W?[^\d)]{0,3}")


def without_row_labels(
    used: list[Column], outs: Sequence[Column], may_ask: bool = False
) -> list[Column]:
    """Only with `may_ask` is it an error if the column could also be real data."""
    inputs = apart(used, outs)
    for column in inputs if len(inputs) > 1 else ():
        if column is inputs[0] or _COUNTER.fullmatch(column.name):
            others = apart(inputs, [column])
            verdict = _labels_rows(column, others, (outs or others)[-1])
            if verdict is None and may_ask:
                column.sheet.fail(
                    f"column '{column.title}' could number the rows, or be an input",
                    f"to leave it out: {_command(others, outs)}\n"
                    f"      to learn from it: {_command(inputs, outs)}",
                )
            if verdict or (verdict is None and column.is_distinct):
                return apart(used, [column])
    return used


def row_numbers(bits: Sequence[Column]) -> cells.Grid:
    """Each row's place in the truth table of these columns."""
    numbers = np.zeros(len(bits[0].values), np.int64)
    for column in bits:
        numbers += numbers + (column.values == 1)
    return numbers


def _labels_rows(column: Column, inputs: Sequence[Column], output: Column) -> bool | None:
    """None if it cannot be told."""
    values, count = column.values, len(column.values)
    is_unnamed = bool(column.sheet.header) and not column.name
    is_counter = is_unnamed or bool(_COUNTER.fullmatch(column.name))
    if column.is_bits:
        return is_unnamed and values.tolist() in ([0], [0, 1])
    if not cells.are_numbers(values).all():
        if not all(text.isdecimal() for text in column.texts):
            # An input with mistakes in it has numbers with units, or the next input's bits.
            bits = set(inputs[0].texts) if inputs[0].is_bits else set()
            is_input = any(
                text in bits or _NUMBER_WITH_UNIT.fullmatch(text) for text in column.texts
            )
            are_labels = is_counter or not is_input
            return column.is_words and are_labels and column.is_distinct and count + is_counter > 1
        values = np.array(column.texts, float)  # 01, 02, 03
    if (values[:64] % 1).any() or (values % 1).any() or values.min() < 0:
        return False
    is_run = count > 1 and column.is_distinct and values.max() == values.min() + (count - 1)
    if is_counter:
        return column.is_distinct or None
    if not all(other.is_bits for other in inputs):
        return None if is_run and count > 2 + (values[0] > values.min()) else False
    # If the bits do not settle the output, then this column may be what does.
    numbers = row_numbers(inputs)
    labels = output.texts if output.is_words else output.values
    kinds = np.unique(labels, return_inverse=True)[1]
    is_settled = len(np.unique(numbers)) == len(np.unique(numbers * (kinds.max() + 1) + kinds))
    if (is_run and is_settled) or (values == numbers).all():
        return True
    is_spare = count > 3 and len(np.unique(numbers)) == count and len(np.unique(values)) > count / 2
    return None if is_run or is_spare else False


def _command(inputs: Sequence[Column], outs: Sequence[Column]) -> str:
    sheet = inputs[0].sheet
    chosen = ",".join(column.name for column in inputs) if sheet.header else len(inputs)
    if sheet.source is None:
        return f"inputs={chosen!r}"
    outputs = ["--outputs", ",".join(column.name for column in outs)] if sheet.header else []
    return command_line(["gatesim", "train", sheet.source.name, "--inputs", str(chosen), *outputs])
