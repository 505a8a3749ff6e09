"""The options of `gatesim table` as keyword arguments, and the job that they ask for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypedDict

from gatesim.api.given import given_rows
from gatesim.model.ports import assigned_bits
from gatesim.model.wiring import Wiring
from gatesim.support.errors import GatesimError

if TYPE_CHECKING:
    from gatesim.simulate.job import TableJob

_FEWER_ROWS = (
    "take fewer rows with --set NAME=VALUE, --rows A:B or --random N, or add --force"
    " (in Python: set=, rows=, random=, force=True)"
)


class TableOptions(TypedDict, total=False):
    all: bool
    sums: bool
    activation: str | None
    set: Mapping[str, object] | None
    rows: range | slice | tuple[int | None, int | None] | None
    random: int | None
    seed: int
    vectors: Any  # a table's path, a data frame or an array
    force: bool


def table_job(wiring: Wiring, options: TableOptions, counting: bool = False) -> TableJob:
    from gatesim.simulate.job import TableJob  # the engines load only when something runs

    if unknown := options.keys() - TableOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
    held, vectors = options.get("set") or {}, options.get("vectors")
    if vectors is not None and options.get("random") is not None:
        raise GatesimError("both --vectors and --random were given", help="choose one of them")
    if counting and options.get("sums"):
        raise GatesimError("sums cannot be counted", help="leave out --sums or --count")
    job = TableJob(
        wiring.activated(options.get("activation")),
        inner=options.get("all", False),
        sums=options.get("sums", False),
        held=held,
        window=_window(options.get("rows")),
        random=whole_number(options.get("random"), "random"),
        seed=whole_number(options.get("seed"), "seed") or 0,
        vectors=None if vectors is None else _vectors(wiring, held, vectors),
    )
    if not options.get("force"):
        job.check_size(counting, _FEWER_ROWS if counting else f"use --count, {_FEWER_ROWS}")
    return job


def _vectors(wiring: Wiring, held: Mapping[str, object], vectors: Any) -> Any:
    top = wiring.netlist
    fixed = assigned_bits(top, held)
    free = tuple(wire for at, wire in enumerate(top.inputs) if at not in fixed)
    if isinstance(vectors, str | os.PathLike):
        from gatesim.formats.csv.ports import read_vectors

        return read_vectors(vectors, free, real=top.real)
    array = given_rows(replace(top, inputs=free), vectors)
    return array[None] if array.ndim == 1 else array


def _window(rows: object) -> tuple[int | None, int | None]:
    if isinstance(rows, range | slice) and rows.step in (None, 1):
        rows = rows.start, rows.stop
    match (None, None) if rows is None else rows:
        case (start, stop) if not isinstance(rows, range):
            return whole_number(start, "rows"), whole_number(stop, "rows")
    raise GatesimError(f"{rows!r} is not a range of rows", help="write it like range(16, 32)")


def whole_number(number: object, name: str) -> int | None:
    """Python's own integer, since numpy's would overflow."""
    if isinstance(number, Integral) or (isinstance(number, float) and number.is_integer()):
        return int(number)
    if number is not None:
        raise GatesimError(f"{name} must be a whole number, not {number!r}")
    return None
