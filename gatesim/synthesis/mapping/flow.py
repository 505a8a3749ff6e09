"""From a circuit to ever smaller networks of perceptrons."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from math import ceil

from gatesim.model.netlist import Netlist
from gatesim.model.progress import Progress, ignore_progress
from gatesim.model.wiring import Wiring
from gatesim.synthesis.mapping.merging import merged
from gatesim.synthesis.mapping.network import Limits, Network
from gatesim.synthesis.mapping.region import MOST_READS, MOST_WEIGHT
from gatesim.synthesis.mapping.search import Search, Style
from gatesim.synthesis.mapping.starts import Specification, as_written, rebuilt, with_counters

_Rounds = Generator[Network, None, Network]
"""Yields the network after each round, and returns the best of them."""

_SECOND = 500_000_000  # about as much work as one thread does in a second
_ROUND_WORK = _SECOND * 3 // 4
_ROUND_WORK_PER_GATE = 400_000
_FIRST_WORK_PER_GATE = 60_000
_FAR_SMALLER = 0.6  # than its own logic: such a source is made of real threshold gates
_HOPELESS = 1.3  # a start this much worse than the best gets no trial
_TRIAL_SHARE = 0.3
_POLISH_SHARE = 0.05
_NARROWEST = 3
_LEVEL_COST = 0.3
_HOT = 1.0
_COLD = 0.1
_READ_COST = 0.2  # narrow gates leave room to merge, and it matters less as the end nears


def map_netlist(
    wiring: Wiring,
    max_fan_in: int,
    max_weight: int,
    progress: Progress = ignore_progress,
    effort: float = 1,
) -> Iterator[Netlist]:
    """Ever smaller flat netlists with the same ports and function, within the limits."""
    best, limits = None, Limits(max_fan_in, max_weight)
    for network in _networks(wiring, limits, progress, effort):
        if max_fan_in > MOST_READS:
            network = merged(network, limits)
        score = network.score()
        if best is None or score < best:
            best = score
            yield network.netlist(wiring.netlist)


def _networks(
    wiring: Wiring, limits: Limits, progress: Progress, effort: float
) -> Iterator[Network]:
    written = as_written(wiring, limits)
    yield written
    if len(written.gates) <= 1:
        return
    specification = Specification(wiring)
    searched = Limits(min(limits.fan_in, MOST_READS), min(limits.weight, MOST_WEIGHT))
    starts = _starts(wiring, specification, searched, progress)
    yield from starts

    search = Search(specification, progress)
    greedy = Style(searched.fan_in, _COLD, _READ_COST / 4)
    search.total = sum(_FIRST_WORK_PER_GATE * len(start.gates) for start in starts)
    search.total += _work_for(min(len(start.gates) for start in starts) // 2, effort)
    first = []
    for start in starts:
        work = _FIRST_WORK_PER_GATE * len(start.gates)
        first.append((yield from _rounds(search, start, [greedy], work)))
    fewest = min(len(network.gates) for network in first)
    work = _work_for(fewest, effort)
    search.total = search.done + work

    hopeful = [k for k, network in enumerate(first) if len(network.gates) <= _HOPELESS * fewest + 2]
    trial_work = int(_TRIAL_SHARE * work / len(hopeful))
    tried = list(first)
    for k in hopeful:
        styles = _widening(searched.fan_in, _round_count(trial_work, fewest))
        tried.append((yield from _rounds(search, starts[k], styles, trial_work)))
    best = min(tried, key=Network.score)
    if not _has_only_outputs(best):
        main_work = int((1 - _TRIAL_SHARE - _POLISH_SHARE) * work)
        styles = _cooling(searched.fan_in, _round_count(main_work, fewest))
        best = yield from _rounds(search, best, styles, main_work)
    polish_work = int(_POLISH_SHARE * work)
    styles = [Style(searched.fan_in, _COLD / 4, _READ_COST / 10, _LEVEL_COST)] * _round_count(
        polish_work, fewest
    )
    yield from _rounds(search, best, styles, polish_work)


def _has_only_outputs(network: Network) -> bool:
    driving = {literal >> 1 for literal in network.outputs}
    return driving.issuperset(range(network.first_gate, network.first_gate + len(network.gates)))


def _starts(
    wiring: Wiring, specification: Specification, limits: Limits, progress: Progress
) -> list[Network]:
    starts = list(rebuilt(specification, limits, progress))
    smallest = min(starts, key=Network.score)
    if specification.has_tables:
        starts.append(with_counters(smallest, specification))
    written = as_written(wiring, limits)
    if len(written.gates) < _FAR_SMALLER * len(smallest.gates):
        starts.append(written)
    return list({len(start.gates): start for start in reversed(starts)}.values())


def _work_for(gates: int, effort: float) -> int:
    """Small networks have few ways to go, and large ones must still finish."""
    seconds = min(0.005 * gates**2, max(20, 0.04 * gates), max(80, 0.0008 * gates))
    return int(effort * seconds * _SECOND)


def _round_count(work: int, gates: int) -> int:
    return max(
        4 if gates < 5000 else 1, ceil(work / max(_ROUND_WORK, _ROUND_WORK_PER_GATE * gates))
    )


def _widening(fan_in: int, count: int) -> list[Style]:
    """Narrow gates first: a window then holds more logic, and finds more of it redundant."""
    count *= 2
    shares = (min(1, k / (0.6 * count)) for k in range(count))
    fan_ins = (int(_NARROWEST + (fan_in - _NARROWEST) * share**2) for share in shares)
    return [Style(min(width, fan_in), _HOT / 2, _READ_COST) for width in fan_ins]


def _cooling(fan_in: int, count: int) -> list[Style]:
    shares = (k / count for k in range(1, count + 1))
    return [
        Style(fan_in, _HOT + (_COLD - _HOT) * share, _READ_COST * (1 - 0.85 * share))
        for share in shares
    ]


def _rounds(search: Search, network: Network, styles: Sequence[Style], work: int) -> _Rounds:
    best = network
    for style in styles:
        network = search.round(network, style, work // len(styles))
        best = min(best, network, key=Network.score)
        yield network
    return best
