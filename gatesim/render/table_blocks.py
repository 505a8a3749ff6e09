"""Many rows of a table at once: one line is laid out, repeated, and its cells filled in."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gatesim.render.layout import Layout
from gatesim.simulate.packing import Cells
from gatesim.simulate.table import DONT_CARE

# Where cells differ in length and the format does not pad them, this fills the rest for a while.
_FILLER = "\0"

_Text = NDArray[np.uint8]


def block_text(
    cells: Cells,
    layout: Layout,
    fields: Sequence[Sequence[int]],
    words: Sequence[str],
    field_text: Callable[[Sequence[int]], str],
) -> bytes | memoryview:
    """`words` stand for 0, 1 and a don't-care, and `field_text` spells one field on one row."""
    excused = cells.max(initial=0) == DONT_CARE
    word_length = max(map(len, words if excused else words[:DONT_CARE]))
    lengths = [
        word_length if len(field) == 1 else max(word_length, len(field_text([1] * len(field))))
        for field in fields
    ]
    template = layout.line([_FILLER * length for length in lengths]).encode()
    text = np.empty((len(cells), len(template)), np.uint8)
    text.view(f"V{len(template)}")[:] = np.void(template)
    pieces = zip(layout.gaps, layout.widths, lengths, strict=False)
    ends = np.cumsum([len(gap) + max(width, length) for gap, width, length in pieces])
    pad = " " if any(layout.widths) else _FILLER
    digits_only = word_length == 1 and not excused
    spelled = np.array(
        [list(word.rjust(word_length, pad)[-word_length:].encode()) for word in words]
    )
    for columns, end, step in _runs(fields, ends.tolist()):
        for letter in range(word_length):
            target = text[:, end - word_length + letter :: step][:, : len(columns)]
            values = cells[:, columns.start : columns.stop]
            if digits_only:
                np.add(values, ord("0"), out=target)
            else:
                target[:] = spelled[:, letter].astype(np.uint8)[values]
    for field, end, length in zip(fields, ends, lengths, strict=True):
        if len(field) > 1:
            bits, target = cells[:, field], text[:, end - length : end]
            if len(field) <= 64:
                _write_numbers(bits, target, ord(pad))
                dont_care = words[DONT_CARE].rjust(length, pad)[-length:].encode()
                if excused:
                    target[(bits == DONT_CARE).any(axis=1)] = list(dont_care)
            else:
                joined = "".join(field_text(row).rjust(length, pad) for row in bits.tolist())
                target[:] = np.frombuffer(joined.encode(), np.uint8).reshape(target.shape)
    if pad == _FILLER and (excused or max(lengths, default=0) > word_length):
        return text.tobytes().replace(_FILLER.encode(), b"")
    return text.reshape(-1).data


def _runs(fields: Sequence[Sequence[int]], ends: Sequence[int]) -> Iterator[tuple[range, int, int]]:
    """Neighbouring one-wire fields that are evenly spaced: their columns, first end and step."""
    singles = [(field[0], end) for field, end in zip(fields, ends, strict=True) if len(field) == 1]
    first = 0
    while first < len(singles):
        column, end = singles[first]
        step = singles[first + 1][1] - end if first + 1 < len(singles) else 1
        count = 1
        while singles[first + count : first + count + 1] == [(column + count, end + count * step)]:
            count += 1
        yield range(column, column + count), end, step
        first += count


def _write_numbers(bits: Cells, target: _Text, pad: int) -> None:
    values: NDArray[np.unsignedinteger] = np.zeros(len(bits), "u4" if bits.shape[1] <= 32 else "u8")
    for column in np.ascontiguousarray(bits.T):
        values += values
        values += column
    for place in reversed(range(target.shape[1])):
        rest = values // 10
        digits = (values - 10 * rest).astype(np.uint8) + ord("0")
        is_last = place == target.shape[1] - 1
        target[:, place] = digits if is_last else np.where(values > 0, digits, pad)
        values = rest
