"""Between cells, a byte per value with rows first, and packed columns, a bit per value.

Both ways transpose only packed bytes, an eighth of the data: transposing is what costs.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.uint8]
"""Shape (rows, columns)."""

Packed = NDArray[np.uint8]
"""Shape (columns, bytes). Bit `k` of byte `j` is row `8 * j + k`."""

_LOW_BITS = np.uint64(0x0101010101010101)


def _whole_rows(cells: Cells) -> NDArray[np.void]:
    """A view with one item per row, which numpy copies far faster than its bytes one by one."""
    return cells.view(f"V{cells.shape[1]}")[:, 0]


def pack(cells: Cells, row_count: int = 0) -> Packed:
    """Pack into whole words, padded with rows of 0 to at least `row_count`."""
    byte_count = -(-max(len(cells), row_count) // 64) * 8
    gathered = np.zeros((byte_count, cells.shape[1]), np.uint8)
    if cells.size:
        rows = _whole_rows(np.ascontiguousarray(cells))
        plane = np.zeros_like(gathered)
        words, plane_words = gathered.reshape(-1).view(np.uint64), plane.reshape(-1).view(np.uint64)
        # From the high bit down, no plane is shorter than the one before, so nothing stale is left.
        for bit in reversed(range(8)):
            _whole_rows(plane)[: len(rows[bit::8])] = rows[bit::8]
            words += words
            words |= plane_words
    return np.ascontiguousarray(gathered.T)


def unpack(packed: Packed) -> Cells:
    """The cells of columns that hold whole words."""
    column_count, byte_count = packed.shape
    cells = np.empty((8 * byte_count, column_count), np.uint8)
    if cells.size:
        words = packed.T.copy().reshape(-1).view(np.uint64)
        plane = np.empty((byte_count, column_count), np.uint8)
        for bit in range(8):
            np.bitwise_and(words, _LOW_BITS, out=plane.reshape(-1).view(np.uint64))
            _whole_rows(cells)[bit::8] = _whole_rows(plane)
            words >>= np.uint64(1)
    return cells


def packed_columns(columns: Sequence[int], row_count: int) -> Packed:
    byte_count = -(-row_count // 64) * 8
    joined = b"".join([column.to_bytes(byte_count, "little") for column in columns])
    return np.frombuffer(joined, np.uint8).reshape(len(columns), byte_count)


def aligned_words(count: int) -> NDArray[np.uint64]:
    """Zeros that start on a cache line, so that no vector straddles two."""
    words = np.zeros(count + 8, np.uint64)
    return words[-words.ctypes.data % 64 // 8 :][:count]
