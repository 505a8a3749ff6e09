"""What synthesis tells of its result."""

from __future__ import annotations

from typing import Literal, NamedTuple

from gatesim.model.wiring import Wiring
from gatesim.support.errors import GatesimError, counted
from gatesim.support.numbers import Number, share_text
from gatesim.synthesis.limits import Limits

Stop = Literal["timeout", "interrupt"]


class NoCircuitError(GatesimError):
    """No circuit was found within the limits. `proved` says that there is none."""

    proved = False


class Report(NamedTuple):
    """The measures of a circuit that was proved equal to its specification.

    No circuit within `limits` has fewer gates than `lower_bound`. There are no limits where only
    the weights were changed.
    """

    gates: int
    depth: int
    fan_in: int
    largest_weight: int
    lower_bound: int
    limits: Limits | None
    stopped_by: Stop | None = None  # what cut the search short
    connections: int = 0
    total_weight: int = 0
    shallowest: bool = False  # whether it is proved that no circuit has fewer levels
    delays: int = 0  # with any, each claim is about the logic between them
    tolerance: Number | None = None  # that every gate was asked to have, and is proved to

    @classmethod
    def of(cls, wiring: Wiring, stopped_by: Stop | None) -> Report:
        """The measures that `info` gives, with no claim about other circuits."""
        sizes = len(wiring.gates), wiring.depth, wiring.largest_fan_in, int(wiring.largest_weight)
        wires = wiring.connections, int(wiring.total_weight)
        return cls(*sizes, 0, None, stopped_by, *wires, delays=len(wiring.netlist.cuts))

    @property
    def minimal(self) -> bool:
        return self.gates == self.lower_bound

    def as_dict(self) -> dict[str, object]:
        share = {"tolerance": None if self.tolerance is None else float(self.tolerance)}
        limits = self.limits and self.limits._asdict() | share
        return {**self._asdict(), **share, "limits": limits, "minimal": self.minimal}

    def __str__(self) -> str:
        lines = [
            f"{counted(self.gates, 'gate')}, depth {self.depth}, fan-in {self.fan_in}, "
            f"largest weight {self.largest_weight:,}",
            f"{counted(self.connections, 'connection')}, total weight {self.total_weight:,}",
            "proved equal to the specification",
        ]
        if self.tolerance is not None:
            lines.append(f"proved that every gate tolerates {share_text(self.tolerance)}")
        if self.delays:
            lines.append(f"{counted(self.delays, 'delay')} kept, with the same next values")
        if self.shallowest:
            lines.append("proved as shallow as the limits allow")
        if self.limits and self.minimal:
            lines.append(f"proved minimal among {self.limits}")
        elif self.limits and 2 * self.lower_bound >= self.gates:  # a lower one says nothing
            lines.append(f"lower bound: {counted(self.lower_bound, 'gate')}, for {self.limits}")
        if self.stopped_by == "timeout":
            lines.append("time ran out, so a longer --timeout may do better")
        elif self.stopped_by:
            lines.append("interrupted, so this is the best circuit so far")
        return "\n".join(lines)
