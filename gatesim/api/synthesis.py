"""`synthesize`: any function from the fewest perceptrons, or in the fewest levels."""

from __future__ import annotations

from fractions import Fraction
from numbers import Real

from gatesim.api.circuit import Circuit
from gatesim.loading.resolver import Params, as_netlist
from gatesim.model.netlist import Netlist
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError
from gatesim.support.numbers import parse_share
from gatesim.synthesis import pipeline
from gatesim.synthesis.limits import DEFAULT_FAN_IN, DEFAULT_WEIGHT, Goal, Limits, checked_limit
from gatesim.synthesis.pipeline import TABLE_SECONDS
from gatesim.synthesis.report import NoCircuitError, Report
from gatesim.synthesis.smallest_weights import with_smallest_weights, with_tolerant_weights
from gatesim.synthesis.textbook import textbook_circuit

__all__ = [
    "DEFAULT_FAN_IN",
    "DEFAULT_WEIGHT",
    "TABLE_SECONDS",
    "NoCircuitError",
    "SynthesizedCircuit",
    "specification",
    "synthesize",
]


class SynthesizedCircuit(Circuit):
    """A circuit that was proved equal to its specification, with the `report` of the search."""

    def __init__(self, netlist: Netlist, report: Report) -> None:
        super().__init__(netlist)
        self.report = report

    def __reduce__(self) -> tuple[type[Circuit], tuple[Netlist, Report]]:  # type: ignore[override]
        return SynthesizedCircuit, (self.netlist, self.report)


def specification(spec: object, inputs: str | None, outputs: str | None, params: Params) -> Circuit:
    """What `synthesize` would start from, with its files read."""
    return Circuit(as_netlist(spec, inputs, outputs, params))


def synthesize(
    spec: object,
    *,
    inputs: int | str | None = None,
    outputs: str | None = None,
    max_fan_in: int | None = None,
    max_weight: int | None = None,
    max_depth: int | None = None,
    layered: bool = False,
    minimize: str = "gates",
    tolerance: float | Fraction | str | None = None,
    weights_only: bool = False,
    textbook: str | None = None,
    timeout: float | None = None,
    effort: float = 1,
    progress: Progress = ignore_progress,
) -> SynthesizedCircuit:
    """The best circuit found for a bit string, expression, table, path or circuit.

    The largest fan-in is 16 and the largest weight 255 unless given, or unless `weights_only` or
    `textbook`. That is "rows" or "terms", for a hidden gate for each of those and an OR.
    With a `tolerance`, such as 0.05 or "5%", every gate stands that error in its numbers.
    At `timeout` seconds, or on KeyboardInterrupt, it returns the best proved circuit so far.

    >>> xor = synthesize("0110")
    >>> xor.report.gates, xor.report.minimal
    (2, True)
    """
    goal = Goal.named(minimize)
    fan_in, weight = checked_limit("fan-in", max_fan_in, 2), checked_limit("weight", max_weight, 1)
    depth = checked_limit("depth", max_depth, 1)
    _check_work(timeout, effort)
    error = None if tolerance is None else parse_share(tolerance, "--tolerance")
    if textbook and error is not None:
        raise GatesimError(
            "--textbook fixes the gates and their numbers, which --tolerance would change",
            help="leave out one of the two",
        )
    if weights_only and (textbook or layered or goal is Goal.DEPTH):
        other = "--textbook" if textbook else "--layered" if layered else "--minimize depth"
        raise GatesimError(
            f"--weights-only keeps the wiring, which {other} would change",
            help="leave out one of the two",
        )
    source = spec if isinstance(spec, Circuit) else Circuit(as_netlist(spec, inputs, outputs))
    wiring = source.wiring
    wiring.require_bits("synth", "give it a circuit of step gates on bits, or a truth table")
    if weights_only:
        if error is None:
            netlist, report = with_smallest_weights(source.netlist, timeout, progress)
        else:
            netlist, report = with_tolerant_weights(source.netlist, error, weight, timeout)
        _check_fit(report, fan_in, weight, depth, "--weights-only")
        return SynthesizedCircuit(netlist, report)
    if textbook is not None:
        netlist, report = textbook_circuit(wiring, textbook, timeout, progress)
        _check_fit(report, fan_in, weight, depth, "--textbook")
        return SynthesizedCircuit(netlist, report)
    limits = Limits(fan_in or DEFAULT_FAN_IN, weight or DEFAULT_WEIGHT, bool(layered), depth, error)
    return SynthesizedCircuit(*pipeline.synthesize(wiring, limits, goal, timeout, effort, progress))


def _check_work(timeout: object, effort: object) -> None:
    if timeout is not None and not (isinstance(timeout, Real) and float(timeout) >= 0):
        raise GatesimError(f"the timeout cannot be {timeout!r}", help="give seconds, or inf")
    if not (isinstance(effort, Real) and (effort == 0 or 0.1 <= float(effort) <= 1e6)):
        raise GatesimError(f"the effort cannot be {effort!r}", help="give 0, or 0.1 to 1000000")


def _check_fit(
    report: Report, fan_in: int | None, weight: int | None, depth: int | None, option: str
) -> None:
    """A limit that was given still holds for a wiring that `option` fixes."""
    for name, found, most in (
        ("fan-in", report.fan_in, fan_in),
        ("depth", report.depth, depth),
        ("weight", report.largest_weight, weight),
    ):
        if most is not None and found > most:
            raise NoCircuitError(
                f"with this wiring, the least {name} found is {found:,}, which is above {most:,}",
                help=f"raise --max-{name}, or leave out {option}",
            )
