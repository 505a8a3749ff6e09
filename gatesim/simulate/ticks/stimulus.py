"""What a run's inputs do: each is held, follows a sequence, is random or comes from a table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatesim.model.buses import used_names
from gatesim.model.flatten import outside_of
from gatesim.model.netlist import Netlist
from gatesim.model.ports import advice_on_values, assigned_bits, assigned_row
from gatesim.simulate.rows import GivenRows, RandomRows, Rows
from gatesim.support.errors import GatesimError, counted

Vectors = Callable[[Sequence[str]], Iterable[NDArray[Any]]]
"""Blocks of rows with a value for each of the named inputs."""


class Stimulus:
    """The inputs of a cut netlist on each tick. Iterating gives rows for those that are not `held`.

    `length` is None where nothing sets it, and where a long table has yet to be read.
    """

    def __init__(
        self,
        top: Netlist,
        values: Mapping[str, Any],
        *,
        ticks: int | None = None,
        random: int | None = None,
        seed: int = 0,
        vectors: Vectors | None = None,
    ) -> None:
        self._ports = ports = input_ports(top, values)
        self._ticks = ticks
        sequences = {name: list(value) for name, value in values.items() if np.ndim(value)}
        self.held = _held(ports, {n: v for n, v in values.items() if n not in sequences})
        self._free = [at for at in range(len(ports.inputs)) if at not in self.held]
        self._real = [
            place for place, at in enumerate(self._free) if ports.inputs[at] in ports.real
        ]
        self.is_endless = not sequences and (ticks, random, vectors) == (None, None, None)
        self.length = _common_length(sequences, random)
        # Only the names are checked here: none twice and, unless something fills in, none missing.
        is_filled = random is not None or vectors is not None
        (assigned_bits if is_filled else assigned_row)(ports, dict.fromkeys(values, 0))
        self._source: Callable[[], Iterable[Rows]]
        if vectors is not None:
            self._source = self._read(vectors, sequences)
        else:
            self._source = self._made(sequences, seed)
        if ticks is not None:
            self._require(ticks, ticks if self.length is None else self.length)
            self.length = ticks

    def __iter__(self) -> Iterator[Rows]:
        done = 0
        for rows in self._source():
            if self.length is not None:
                rows.stop = min(rows.stop, self.length - done)
            yield rows
            done += rows.count
            if done == self.length:
                return
        self._require(self._ticks or 0, done)

    def _read(
        self, vectors: Vectors, sequences: Mapping[str, list[Any]]
    ) -> Callable[[], Iterable[Rows]]:
        if sequences:
            message = f"'{min(sequences)}' is a sequence, but a table gives the ticks"
            raise GatesimError(message, help="make it a column of the table, or give it one value")
        names = [self._ports.inputs[at] for at in self._free]
        blocks = iter(vectors(names))
        first = list(islice(blocks, 2))
        if len(first) < 2:
            self.length = sum(map(len, first))
            return lambda: map(self._given, first)
        unread = [chain(first, blocks)]  # a pipe can be read only once
        return lambda: map(self._given, unread.pop() if unread else vectors(names))

    def _made(self, sequences: Mapping[str, list[Any]], seed: int) -> Callable[[], Iterable[Rows]]:
        ports, free = self._ports, self._free
        sequenced = assigned_bits(ports, dict.fromkeys(sequences, 0))
        for place in self._real:
            if free[place] not in sequenced:
                name = ports.inputs[free[place]]
                advice = f"hold it, as in {name}=0.5, or give a sequence, as in {name}=0.5,1,2"
                raise GatesimError(
                    f"'{name}' is a real input, and only bits are random", help=advice
                )

        def drawn() -> RandomRows:
            return RandomRows(len(free), self.length or 0, seed, 0, free)

        if not sequences:
            return lambda: [drawn()]
        array = drawn().cells(0, self.length or 0).astype(object if self._real else np.uint8)
        places = {at: place for place, at in enumerate(free)}
        for name, sequence in sequences.items():
            for tick, value in enumerate(sequence):
                try:
                    for at, bit in assigned_bits(ports, {name: value}).items():
                        array[tick, places[at]] = bit
                except GatesimError as error:
                    raise GatesimError(
                        f"at tick {tick}, {error.message}", help=error.help
                    ) from None
        return lambda: [self._given(array)]

    def _given(self, array: NDArray[Any]) -> Rows:
        return GivenRows(array, self._ports.levels, real=self._real)

    @staticmethod
    def _require(ticks: int, given: int) -> None:
        if ticks > given:
            raise GatesimError(
                f"the run is to last {counted(ticks, 'tick')}, but the inputs end after {given:,}",
                help="give the inputs more values, or leave out --ticks",
            )


def input_ports(top: Netlist, names: Iterable[str] = ()) -> Netlist:
    """A cut netlist without the inputs that stand for delays, which `names` must not set."""
    delays = used_names(cut.present for cut in top.cuts) - used_names(top.inputs[top.ports])
    for name in delays.intersection(names):
        advice = f"set its first value with --start {name}=VALUE (in Python: start=)"
        raise GatesimError(f"'{name}' is a delay, not an input", help=advice)
    return outside_of(top)


def _held(ports: Netlist, values: Mapping[str, object]) -> dict[int, Any]:
    try:
        return assigned_bits(ports, values)
    except GatesimError as error:
        if error.help in ("", advice_on_values(ports, values.items())):  # a value is at fault
            advice = "for a sequence, put commas between the values, as in 1,1,0"
            error.help = f"{advice}; {error.help}" if error.help else advice
        raise


def _common_length(sequences: Mapping[str, list[Any]], random: int | None) -> int | None:
    lengths = {len(values): f"'{name}' has" for name, values in [*sequences.items()][::-1]}
    if random is not None:
        lengths.setdefault(random, "--random draws")
    if len(lengths) > 1:
        found = ", but ".join(f"{who} {counted(n, 'value')}" for n, who in sorted(lengths.items()))
        advice = "give each input one value for every tick, or a single value to hold"
        raise GatesimError(f"the sequences differ in length: {found}", help=advice)
    return next(iter(lengths), None)
