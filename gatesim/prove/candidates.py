"""Which nodes may be equal: those that no simulated row has yet told apart."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from gatesim.logic.graph import Logic

_SIGNATURE_BITS = 1 << 28  # over all nodes together
_REFINING_ROWS = 256


class Candidates:
    """Sorts the inputs and `nodes` into classes by simulation, up to inversion.

    `leaders` gives each node the first of its class, unless that is itself. If a simulated row
    makes one of the literals `faults` 1, it is kept as `witness`.
    """

    def __init__(self, logic: Logic, nodes: Iterable[int], faults: Sequence[int] = ()) -> None:
        self._logic = logic
        self._faults = faults
        self._random = Random(0)
        self.witness: list[int] | None = None
        rows = max(16, min(256, _SIGNATURE_BITS // 16 // len(logic)))
        ones = (1 << 16 * rows) - 1
        values = self._simulate([self._mixed_column(rows) for _ in logic.inputs], ones)
        self._phases = [value & 1 for value in values]
        self.leaders = dict.fromkeys([*range(1, logic.first_gate), *nodes], 0)
        self._split(values, ones, 0)

    def partner(self, node: int) -> int:
        """The earlier literal that a node among `leaders` has agreed with so far."""
        leader = self.leaders[node]
        return 2 * leader + (self._phases[node] ^ self._phases[leader])

    def refine(self, assignment: Mapping[int, int], first_node: int) -> None:
        """Split the classes from `first_node` on by a row and by its nearest neighbours.

        `assignment` gives some inputs their bits, by position, and the rest are random.
        """
        ones = (1 << _REFINING_ROWS) - 1
        random_bits = self._random.getrandbits
        columns = [
            ones * assignment[at] if at in assignment else random_bits(_REFINING_ROWS)
            for at in range(self._logic.input_count)
        ]
        flips = self._random.choices(list(assignment), k=_REFINING_ROWS - 8) if assignment else []
        for row, position in enumerate(flips, 8):
            columns[position] ^= 1 << row
        self._split(self._simulate(columns, ones), ones, first_node)

    def _mixed_column(self, rows: int) -> int:
        """Half the rows are even. The rest lean to 0 or to 1, which wakes wide ANDs and ORs."""
        random_bits = self._random.getrandbits
        column, sparse = random_bits(8 * rows), random_bits(2 * rows)
        for _ in range(4):
            sparse &= random_bits(2 * rows)
            column = column << 2 * rows | sparse ^ ((1 << rows) - 1)
        return column

    def _simulate(self, columns: list[int], ones: int) -> list[int]:
        values = self._logic.simulate(columns, ones)
        for fault in self._faults:
            if wrong := values[fault >> 1] ^ ones * (fault & 1):
                row = wrong.bit_length() - 1
                self.witness = [column >> row & 1 for column in columns]
                break
        return values

    def _split(self, values: list[int], ones: int, first_node: int) -> None:
        phases = self._phases
        leaders: dict[int, int] = {}
        new_classes: dict[tuple[int, int], int] = {}
        for node, leader in self.leaders.items():
            if node < first_node:
                continue
            value = values[node] ^ ones if phases[node] else values[node]
            if value != (values[leader] ^ ones if phases[leader] else values[leader]):
                leader = new_classes.setdefault((leader, value), node)
            if leader != node:
                leaders[node] = leader
        self.leaders = leaders
