"""Many rows of a table at once: one line is laid out, repeated, and its cells filled in."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatesim.model.netlist import DONT_CARE
from gatesim.render.table.layout import Layout
from gatesim.simulate.packing import Cells

# Where cells differ in length and the format does not pad them, this fills the rest for a while.
_FILLER = "\0"

_Text = NDArray[np.uint8]


class Stencil:
    """Where each field goes in a line.

    `words` stand for 0, 1 and, if blocks may hold one, a don't-care. `field_text` spells one field.
    The columns in `number_lengths` are real, and come as text.
    """

    def __init__(
        self,
        layout: Layout,
        fields: Sequence[Sequence[int]],
        words: Sequence[str],
        field_text: Callable[[Sequence[int]], str],
        number_lengths: Mapping[int, int],
    ) -> None:
        self._words, self._field_text = words, field_text
        self._pad = " " if any(layout.widths) else _FILLER
        word_length = max(map(len, words))
        lengths = [
            number_lengths.get(field[0]) or max(word_length, len(field_text([1] * len(field))))
            for field in fields
        ]
        self._template = layout.line([_FILLER * length for length in lengths]).encode()
        pieces = zip(layout.gaps, layout.widths, lengths, strict=False)
        ends = list(accumulate(len(gap) + max(width, length) for gap, width, length in pieces))
        places = [
            (field, slice(end - length, end))
            for field, end, length in zip(fields, ends, lengths, strict=True)
        ]
        self._buses = [(field, place) for field, place in places if len(field) > 1]
        singles = {field[0]: place for field, place in places if len(field) == 1}
        self._numbers = {at: singles.pop(at) for at in number_lengths}
        self._runs = list(_runs([(at, place.stop) for at, place in singles.items()]))
        self._letters = self._padded(words, word_length).T
        is_uneven = self._pad == _FILLER and bool(self._buses or word_length > 1)
        self._ragged = is_uneven or bool(self._numbers)

    def fill(self, cells: Cells, numbers: Mapping[int, _Text]) -> bytes | memoryview:
        text = np.empty((len(cells), len(self._template)), np.uint8)
        text.view(f"V{len(self._template)}")[:] = np.void(self._template)
        for columns, end, step in self._runs:
            values = cells[:, columns.start : columns.stop]
            for place, letters in enumerate(self._letters, end - len(self._letters)):
                target = text[:, place::step][:, : len(columns)]
                if letters.tobytes() == b"01":
                    np.add(values, ord("0"), out=target)
                else:
                    target[:] = letters[values]
        for field, places in self._buses:
            self._fill_bus(cells[:, field], text[:, places])
        for at, places in self._numbers.items():
            text[:, places] = numbers[at]
        return without_filler(text) if self._ragged else text.ravel().data

    def _fill_bus(self, bits: Cells, target: _Text) -> None:
        length = target.shape[1]
        if bits.shape[1] > 64:
            target[:] = self._padded([self._field_text(row) for row in bits.tolist()], length)
            return
        _write_numbers(bits, target, ord(self._pad))
        if len(self._words) > DONT_CARE:
            target[(bits == DONT_CARE).any(axis=1)] = self._padded(self._words[DONT_CARE:], length)

    def _padded(self, texts: Sequence[str], length: int) -> _Text:
        joined = "".join(text.rjust(length, self._pad) for text in texts)
        return np.frombuffer(joined.encode(), np.uint8).reshape(len(texts), length)


def number_texts(column: NDArray[Any], text: Callable[[Any], str], width: int = 0) -> _Text:
    """A row of bytes for each number, at least `width` long. A double is spelled only once."""
    which: NDArray[Any] | slice = slice(None)
    if column.dtype != object:
        column, which = np.unique(column, return_inverse=True)
    texts = list(map(text, column.tolist()))
    spelled = np.array([each.rjust(width) for each in texts] if width else texts, "S")
    return spelled[which].view(np.uint8).reshape(-1, spelled.itemsize)


def without_filler(text: _Text) -> bytes:
    return text.tobytes().translate(None, _FILLER.encode())


def _runs(singles: Sequence[tuple[int, int]]) -> Iterator[tuple[range, int, int]]:
    """Neighbouring one-wire fields that are evenly spaced: their columns, first end and step."""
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
