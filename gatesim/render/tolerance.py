"""The reports of `gatesim tolerance`, and its plot. Each text is a list of paragraphs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from gatesim.model.wiring import Wiring
from gatesim.prove.gate_tolerance import Bounds
from gatesim.prove.tolerance import Counterexample, Flips, GateTolerance
from gatesim.render.text import aligned, shortened, shown
from gatesim.render.trace import level_text, ports_text
from gatesim.support.errors import counted, listed, printable
from gatesim.support.numbers import Number, json_number, nearest_double, share_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_GATES, _MOST_CHANGES, _WIDEST_ROW = 30, 10, 44


class Yields(NamedTuple):
    sigmas: list[float]
    shares: list[float]
    intervals: list[tuple[float, float]]
    trials: int
    random_rows: int | None  # None for every row


def tolerance_text(
    wiring: Wiring,
    gates: Sequence[GateTolerance],
    bounds: Bounds[Flips],
    broken: Counterexample | None,
) -> list[str]:
    name = printable(wiring.netlist.name)
    parts = [f"{name} has a tolerance of {_bounds_text(bounds)}, proved on every row."]
    if not bounds.are_tight:
        parts = [
            f"{name} has a tolerance of {_bounds_text(bounds)}. "
            "Both bounds are proved, and a longer --timeout may narrow them."
        ]
    if gates and bounds.low >= gates[0].bounds.high < bounds.high:
        parts[0] += "\nIts weakest gate has less, but its weak rows never change an output."
    if broken:
        parts += _counterexample_text(wiring, broken, bounds.high)
    if gates:
        heading = ["gate", "tolerance", "weakest row", "threshold", "best threshold", "with it"]
        lines = aligned([heading, *(_gate_cells(wiring, gate) for gate in gates[:_MOST_GATES])])
        if len(gates) > _MOST_GATES:
            lines.append(f"… and {len(gates) - _MOST_GATES:,} more, which --format json lists")
        parts.append("\n".join(["Each gate alone, weakest first:", *map("  ".__add__, lines)]))
    return parts


def verdict_text(
    wiring: Wiring, error: Number, holds: bool | None, broken: Counterexample | None
) -> list[str]:
    name, amount = printable(wiring.netlist.name), share_text(error)
    if broken:
        return [f"{name} does not tolerate {amount}.", *_counterexample_text(wiring, broken, error)]
    if holds:
        return [f"{name} tolerates {amount}: proved on every row, for all errors up to that size."]
    return [f"It is undecided whether {name} tolerates {amount}. A longer --timeout may settle it."]


def yield_text(wiring: Wiring, yields: Yields) -> list[str]:
    rows = [
        [_percent(sigma), _percent(share), f"{low:.2%} to {high:.2%}"]
        for sigma, share, (low, high) in zip(*yields[:3], strict=True)
    ]
    copies = f"{counted(yields.trials, 'copy', 'copies')} of {printable(wiring.netlist.name)}"
    lines = [f"The share of {copies} that are right on {_rows_tried(yields)}:"]
    lines += map("  ".__add__, aligned([["sigma", "yield", "95% interval"], *rows]))
    if yields.random_rows:
        lines.append("A copy may be wrong on a row that was not tried, so the yield may be lower.")
    return ["\n".join(lines)]


def scope_text(wiring: Wiring) -> list[str]:
    if not wiring.netlist.cuts:
        return []
    return ["This covers the logic between the delays, in every state, reachable or not."]


def gate_fields(wiring: Wiring, gate: GateTolerance) -> dict[str, Any]:
    node, bounds, best = gate
    wires = [wiring.names[source] for source in wiring.fan_in(node)]
    has_best = best is not None and best.threshold is not None
    return {
        "name": wiring.names[node],
        "tolerance": float(bounds.high) if bounds.are_tight else None,
        "bounds": [float(bounds.low), float(bounds.high)],
        "row": bounds.witness and dict(zip(wires, bounds.witness, strict=True)),
        "threshold": json_number(wiring.perceptron(node).boundary),
        "best_threshold": json_number(best.threshold or 0) if best and has_best else None,
        "best_tolerance": best and round(float(best.tolerance), 10),
    }


def counterexample_fields(broken: Counterexample) -> dict[str, Any]:
    wiring, changed = broken.wiring, {}
    for node in broken.changed:
        gate, wires = wiring.perceptron(node), (wiring.names[k] for k in wiring.fan_in(node))
        changed[wiring.names[node]] = {
            "weights": dict(zip(wires, map(json_number, gate.weights), strict=True)),
            "threshold": json_number(gate.boundary),
            "output": broken.values[node],
        }
    return {
        "row": dict(zip(wiring.netlist.inputs, broken.values, strict=False)),
        "changed": changed,
        "outputs": {name: {"expected": bit, "got": 1 - bit} for name, bit in broken.wrong.items()},
    }


def yield_figure(curves: Mapping[str, Yields]) -> Figure:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    from gatesim.render.plots.theme import label, styled

    with styled():
        figure = Figure((6.4, 4), layout="constrained")
        axes = figure.add_subplot()
        for name, yields in curves.items():
            sigmas, shares, intervals = zip(*sorted(zip(*yields[:3], strict=True)), strict=True)
            (line,) = axes.plot(sigmas, shares, marker="o", markersize=3.5, clip_on=False)
            lows, highs = zip(*intervals, strict=True)
            axes.fill_between(sigmas, lows, highs, color=line.get_color(), alpha=0.2, linewidth=0)
            line.set_label(f" {label(name)}")  # a leading underscore would hide it
        title = f"Yield on {_rows_tried(yields)}, with its 95% interval"
        axes.set(title=title, xlabel="σ of each number's error", ylabel="copies that are right")
        axes.set(xlim=(0, None), ylim=(0, 1))
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.25)
        axes.legend()
    return figure


def _counterexample_text(wiring: Wiring, broken: Counterexample, error: Number) -> list[str]:
    top, values = wiring.netlist, broken.values
    row = ports_text(top.inputs, values, top.levels)
    lines = [f"On the row {row}, errors of {_percent(error)} can do this:"]
    for node in broken.changed[:_MOST_CHANGES]:
        old, new = wiring.perceptron(node), broken.wiring.perceptron(node)
        numbers = [
            *zip(
                (wiring.names[k] for k in wiring.fan_in(node)),
                old.weights,
                new.weights,
                strict=True,
            ),
            ("threshold", old.boundary, new.boundary),
        ]
        changes = [f"{name} {_short(a)} → {_short(b)}" for name, a, b in numbers if a != b]
        total = new.total(wiring.summands(node, values)) - (new.bias or 0)
        place = "above" if total > new.boundary else "below"
        result = f"is {place} the threshold, so it gives"
        if total == new.boundary:
            result = "lies on the threshold, so it may give"
        lines.append(f"  gate {wiring.names[node]}: {listed(changes) or 'no number need change'}")
        lines.append(
            f"    its sum, {_short(total)}, {result} {level_text(values[node], top.levels)}"
        )
    if len(broken.changed) > _MOST_CHANGES:
        lines.append(f"  … and {len(broken.changed) - _MOST_CHANGES:,} more gates")
    for name, bit in list(broken.wrong.items())[:_MOST_CHANGES]:
        expected, got = (level_text(each, top.levels) for each in (bit, 1 - bit))
        lines.append(f"  output {name}: expected {expected}, got {got}")
    return ["\n".join(map(printable, lines))]


def _gate_cells(wiring: Wiring, gate: GateTolerance) -> list[str]:
    node, bounds, best = gate
    perceptron, wires = wiring.perceptron(node), (wiring.names[k] for k in wiring.fan_in(node))
    bits = (level_text(bit, perceptron.levels) for bit in bounds.witness or ())
    row = " ".join(f"{wire}={bit}" for wire, bit in zip(wires, bits, strict=False))
    cells = [wiring.names[node], _bounds_text(bounds), shortened(row, _WIDEST_ROW)]
    cells.append(_short(perceptron.boundary))
    if best is None:
        return [*cells, "undecided"]
    if best.tolerance == 1:
        return [*cells, "none: it is constant"]
    if best.threshold is None:
        return [*cells, "towards 0", f"up to {_percent(best.tolerance)}"]
    return [*cells, shown(best.threshold), _percent(best.tolerance)]


def _rows_tried(yields: Yields) -> str:
    return counted(yields.random_rows, "random row") if yields.random_rows else "every row"


def _bounds_text(bounds: Bounds[Any]) -> str:
    if not bounds.are_tight:
        return f"{_percent(bounds.low)} to {_percent(bounds.high)}"
    return "under 0.0000001%" if bounds.high and not bounds.low else _percent(bounds.high)


def _percent(share: Number | float) -> str:
    """To four digits."""
    return f"{Decimal(f'{float(100 * share):.4g}'):f}%"


def _short(number: Number) -> str:
    text = shown(number)
    return text if len(text) <= 12 and "/" not in text else shown(nearest_double(number))
