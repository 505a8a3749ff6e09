"""`Circuit.tolerance`: how inexact a circuit's numbers may be."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from gatesim.api.answers import Answer
from gatesim.model.wiring import Wiring
from gatesim.prove.gate_tolerance import Bounds
from gatesim.prove.tolerance import (
    Counterexample,
    Flips,
    GateTolerance,
    circuit_tolerance,
    counterexample,
    flips_at,
    gate_tolerances,
)
from gatesim.render import tolerance as render
from gatesim.render.tolerance import Yields
from gatesim.support.deadline import Deadline, OutOfTime, Progress
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike, checked_suffix, refuse_an_input, write_file
from gatesim.support.numbers import Number, parse_share

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Share = float | Fraction | str
"""A fraction of 1, or a text such as "5%"."""

SECONDS, TRIALS, RANDOM_ROWS = 60.0, 1000, 10_000
_UNASKED_SECONDS = 2.0  # for the tolerance itself, beside a proof at one value or a yield
_MOST_TABLE_INPUTS = 16
_MOST_TRIALS, _MOST_ROW_BITS = 10**7, 10**9
_PLOTTED_SIGMAS = [Fraction(percent, 100) for percent in range(1, 21)]
_PICTURES = (".png", ".svg", ".pdf")


class Tolerance(Answer):
    """What `gatesim tolerance` finds. It is true if what was asked is proved.

    `yields` has a share for each of `sigmas`, and `intervals` their 95% intervals.
    """

    def __init__(
        self,
        wiring: Wiring,
        at: Share | None,
        sigma: Share | Iterable[Share] | None,
        trials: int | None,
        random: int | None,
        seed: int | None,
        plot: PathLike | None,
        timeout: float | None,
        progress: Progress,
    ) -> None:
        wiring.require_bits("tolerance", "it is defined only for step gates on bits")
        if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
            advice = "give more than 0 seconds, or inf for no limit"
            raise GatesimError(f"the timeout cannot be {timeout!r}", help=advice)
        if plot is not None:
            checked_suffix(plot, _PICTURES, "plot")
            refuse_an_input(plot)
        self._wiring, self._at = wiring, None if at is None else parse_share(at, "--at")
        sigmas = _PLOTTED_SIGMAS if sigma is None and plot is not None else _sigmas(sigma)
        self._yields = _yields(wiring, sigmas, trials, random, seed, progress)
        self.sigmas, self.yields, self.intervals = self._yields[:3]
        self._is_plain = at is None and not sigmas
        self._seconds = timeout or (SECONDS if self._is_plain else _UNASKED_SECONDS)
        self._holds: bool | None = None
        self._broken: Counterexample | None = None
        if self._at is not None:
            with suppress(OutOfTime):
                flips = flips_at(wiring, self._at, Deadline(timeout or SECONDS))
                self._broken = flips and counterexample(wiring, flips, self._at)
                self._holds = flips is None
        elif not self._is_plain:
            self._holds = True
        else:
            bounds = self._measured[1]
            self._holds = bounds.are_tight or None
            self._broken = bounds.witness and counterexample(wiring, bounds.witness, bounds.high)
        if plot is not None:
            self.plot(plot)

    @property
    def holds(self) -> bool | None:
        return self._holds

    @property
    def tolerance(self) -> float | None:
        """As a fraction of 1, or None if time ran out and only `bounds` are proved."""
        return self.bounds[1] if self._measured[1].are_tight else None

    @property
    def bounds(self) -> tuple[float, float]:
        low, high, _ = self._measured[1]
        return float(low), float(high)

    @property
    def gates(self) -> list[dict[str, Any]]:
        """Weakest first: `name`, `tolerance`, `row`, `threshold`, and the `best_` of both."""
        return [render.gate_fields(self._wiring, gate) for gate in self._measured[0]]

    @property
    def counterexample(self) -> dict[str, Any] | None:
        """A `row`, the `changed` gates' numbers, and the `outputs` that are then wrong."""
        return self._broken and render.counterexample_fields(self._broken)

    @property
    def explanation(self) -> str:
        wiring, parts = self._wiring, []
        if self._is_plain:
            parts += render.tolerance_text(wiring, *self._measured, self._broken)
        if self._at is not None:
            parts += render.verdict_text(wiring, self._at, self._holds, self._broken)
        if self.sigmas:
            parts += render.yield_text(wiring, self._yields)
        return "\n\n".join(parts + render.scope_text(wiring))

    def report(self, format: str = "text") -> str:
        """As "text" or "json"."""
        if format == "text":
            return self.explanation
        if format != "json":
            raise GatesimError(f"there is no format {format!r}", help="choose text or json")
        fields: dict[str, object] = {"circuit": self._wiring.netlist.name}
        fields |= {"tolerance": self.tolerance, "bounds": self.bounds}
        if self._at is not None:
            fields |= {"at": float(self._at), "holds": self._holds}
        fields |= {"counterexample": self.counterexample, "gates": self.gates}
        fields |= {"sigma": self.sigmas, "yield": self.yields, "intervals": self.intervals}
        if self.sigmas:
            fields |= {"trials": self._yields.trials, "random_rows": self._yields.random_rows}
        return json.dumps(fields, indent=2)

    def plot(
        self,
        path: PathLike | None = None,
        label: str | None = None,
        beside: Mapping[str, Tolerance] | None = None,
    ) -> Figure | None:
        """Draw the yield against sigma, and others' `beside` it. Without a path, return it."""
        from gatesim.render.plots.theme import figure_bytes

        curves = {label or self._wiring.netlist.name: self, **(beside or {})}
        if not all(curve.sigmas for curve in curves.values()):
            raise GatesimError("there is no yield to plot", help="give sigma, such as '2%,5%'")
        figure = render.yield_figure({name: curve._yields for name, curve in curves.items()})
        if path is None:
            return figure
        write_file(path, figure_bytes(figure, checked_suffix(path, _PICTURES, "plot")[1:]))
        return None

    @cached_property
    def _measured(self) -> tuple[list[GateTolerance], Bounds[Flips]]:
        deadline = Deadline(self._seconds)
        gates = gate_tolerances(self._wiring, Deadline(self._seconds * 2 / 3))
        return gates, circuit_tolerance(self._wiring, gates, deadline)


def _sigmas(given: object) -> list[Number]:
    if isinstance(given, str):
        given = given.split(",")
    words = given if isinstance(given, Iterable) else [] if given is None else [given]
    return [parse_share(word, "--sigma") for word in words]


def _yields(
    wiring: Wiring,
    sigmas: Iterable[Number],
    trials: int | None,
    random: int | None,
    seed: int | None,
    progress: Progress,
) -> Yields:
    shares, width = list(map(float, sigmas)), wiring.input_count
    for option, value, least, most in (
        ("--trials", trials, 1, _MOST_TRIALS),
        ("--random", random, 1, _MOST_ROW_BITS // max(width, 16)),
        ("--seed", seed, 0, 2**64),
    ):
        if value is not None and not shares:
            raise GatesimError(f"{option} has no effect without --sigma", help="add --sigma 5%")
        if value is not None and not (isinstance(value, Integral) and least <= value <= most):
            advice = f"give a whole number from {least} to {most:,}"
            raise GatesimError(f"{option} cannot be {value!r}", help=advice)
    if not shares:
        return Yields([], [], [], 0, None)
    from gatesim.simulate.monte_carlo import right_copies, trial_rows, wilson_interval

    trials, seed = trials or TRIALS, seed or 0
    random = random or (RANDOM_ROWS if width > _MOST_TABLE_INPUTS else None)
    counts = right_copies(wiring, trial_rows(width, random, seed), shares, trials, seed, progress)
    intervals = [wilson_interval(count, trials) for count in counts]
    return Yields(shares, [count / trials for count in counts], intervals, trials, random)
