"""Circuits that need little search: prime covers, threshold identification, and folded sums.

Threshold identification asks a linear program whether an output is one gate over the inputs and
the gates so far.

Parities, counters and adders depend on one weighted sum of the inputs. Such an output is a line
of ones and zeros, indexed by the sum. A gate that fires from some point on, and is then subtracted
from the sum, folds the top of the line back over the rest. Once the line has only one change of
value left, a last gate gives the output. This widens the classic constructions for symmetric
functions to any weights, which a beam search finds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise, product
from typing import NamedTuple

from gatesim.learn.exact import separate, smallest_rule
from gatesim.learn.separability import Proof
from gatesim.logic.graph import FALSE, literal_of, value_of
from gatesim.logic.truth import prime_cover, set_bits
from gatesim.simulate.packing import Cells, packed_columns, unpack
from gatesim.synthesis.exact.table import Table, Target
from gatesim.synthesis.limits import Budget, Limits
from gatesim.synthesis.network import Gate, Network

_BRANCHES = 40


class Fitter:
    def __init__(self, table: Table, limits: Limits, budget: Budget) -> None:
        self.table, self.limits, self.budget = table, limits, budget

    def is_separable(self, target: Target, columns: Sequence[int]) -> bool:
        """Whether a gate of any weights and fan-in will do. Either answer is exact."""
        return not isinstance(separate(*self._rows(target, columns, 1)), Proof)

    def smallest(self, target: Target, columns: Sequence[int], nodes: Sequence[int]) -> Gate | None:
        """A gate over some of `nodes` with small weights, if one is found within the limits."""
        rule = smallest_rule(
            *self._rows(target, [columns[node] for node in nodes], 10),
            max_weight=self.limits.max_weight,
            nodes=_BRANCHES,
        )
        gate = rule and Gate.at((node - 1 for node in nodes), *rule)
        return gate if gate and self.limits.allow(gate.weights) else None

    def _rows(self, target: Target, columns: Sequence[int], solves: int) -> tuple[Cells, Cells]:
        count = self.table.row_count
        self.budget.spend(solves * 4e-4 * (1 + len(columns)) + 2e-8 * count * len(columns))
        cells = unpack(packed_columns([target.cared, target.on, *columns], count))
        cared = cells[cells[:, 0] == 1]
        return cared[:, 2:], cared[:, 1]

    def lighter(self, network: Network) -> Iterator[Network]:
        """Refit each gate, heaviest first, to just the rows on which some output sees it."""
        table = self.table
        for node, gate in sorted(network.numbered(), key=lambda pair: -pair[1].largest_weight):
            if gate.largest_weight > 1:
                columns = network.columns(table.inputs, table.ones)
                found = self.smallest(self._observed(network, columns, node), columns, gate.reads)
                gates = [found if found and k == node else old for k, old in network.numbered()]
                refitted = Network(table.width, self.limits, gates)
                refitted.outputs = network.outputs
                if refitted.rank() < network.rank():
                    network = refitted
                    yield table.network(gates, self.limits)

    def _observed(self, network: Network, columns: Sequence[int], node: int) -> Target:
        table, flipped = self.table, [*columns[:node], columns[node] ^ self.table.ones]
        for gate in network.gates[node - table.width :]:
            flipped.append(gate.column(flipped, table.ones))
        self.budget.spend(len(network.gates) * (2e-3 + 4e-8 * table.row_count))
        seen = 0
        for target, literal in zip(table.targets, network.outputs, strict=True):
            seen |= target.cared & (value_of(literal, columns) ^ value_of(literal, flipped))
        return Target(seen & columns[node], seen & ~columns[node])


_MOST_CHANGES = 40
_FOLD_BEAM = 6


class Line(NamedTuple):
    """A target as a function of a sum: bit k of `values` is where the sum is `low + k`."""

    weights: dict[int, int]  # by position among the inputs and then the gates
    low: int
    values: Target

    def changes(self) -> list[int]:
        """The positions at which the value differs from the last one that matters."""
        on = self.values.on
        cared = list(set_bits(self.values.cared))
        return [b for a, b in pairwise(cared) if (on >> a ^ on >> b) & 1]

    def reaches(self, position: int) -> Gate:
        return Gate.at(self.weights, self.weights.values(), self.low + position)

    def folded(self, position: int, distance: int, node: int) -> Line | None:
        """Subtract `distance` times `node`, which fires from `position`, unless values clash."""
        room, kept = max(0, distance - position), (1 << position) - 1
        bottom = Target(*((column & kept) << room for column in self.values))
        top = Target(*((column & ~kept) << room >> distance for column in self.values))
        if not top.agrees(bottom):
            return None
        return Line({**self.weights, node: -distance}, self.low - room, _overlaid(top, bottom))


def _overlaid(first: Target, second: Target) -> Target:
    return Target(first.on | second.on, first.off | second.off)


class _Partial(NamedTuple):
    """Weights for some inputs, and for each of their sums the target over the other inputs."""

    changes: int
    weights: dict[int, int]
    rests: dict[int, Target]


def find_line(table: Table, target: Target, max_weight: int, budget: Budget) -> Line | None:
    """A sum that settles the target, with few changes of value along it: a beam search.

    An input may take a weight if all the rows that then share a sum still agree.
    """
    support = table.support(target)
    for position in set(range(table.width)) - set(support):
        target = table.cofactor(target, position, 0)
    price = 1e-6 + table.row_count * 1e-10
    breadth = 6 if table.width <= 12 else 2
    beam = [_Partial(0, {}, {0: target})]
    for _ in support:
        options: dict[object, _Partial] = {}
        for partial in beam:
            for position in support:
                if position not in partial.weights:
                    for option in _extensions(table, partial, position, max_weight):
                        # Inputs that can be swapped give the same options over again.
                        sizes = tuple(sorted(option.weights.values()))
                        options.setdefault((option.changes, sizes), option)
                    budget.spend(30 * len(partial.rests) * price)
        # Past this, the line could not end with few enough changes to be worth folding.
        beam = [
            option
            for option in options.values()
            if option.changes <= _MOST_CHANGES << len(support) - len(option.weights) >> 1
        ]
        beam = sorted(beam, key=lambda option: (option.changes, len(option.rests)))[:breadth]
    if not beam:
        return None
    _, weights, rests = beam[0]
    low = min(rests)
    on, off = (sum(rest[k] << total - low for total, rest in rests.items()) for k in (0, 1))
    return Line({n: w for n, w in sorted(weights.items()) if w}, low, Target(on, off))


def _extensions(
    table: Table, partial: _Partial, position: int, max_weight: int
) -> Iterator[_Partial]:
    """For each sign, the few smallest weights that an input may take."""
    lows, highs = (
        {total: table.cofactor(rest, position, bit) for total, rest in partial.rests.items()}
        for bit in (0, 1)
    )
    span = min(max_weight, max(lows) - min(lows) + 1)
    for weights in range(span + 1), range(-1, -span - 1 if partial.weights else -1, -1):
        wanted = 3
        for weight in weights:
            if not all(
                total + weight not in lows or high.agrees(lows[total + weight])
                for total, high in highs.items()
            ):
                continue
            rests = dict(lows)
            for total, high in highs.items():
                low = lows.get(total + weight)
                rests[total + weight] = _overlaid(high, low) if low else high
            yield _Partial(_count_changes(rests), {**partial.weights, position: weight}, rests)
            wanted -= 1
            if not wanted:
                break


def _count_changes(rests: dict[int, Target]) -> int:
    changes = last_on = last_off = 0
    for total in sorted(rests):
        on, off = rests[total]
        changes += (on & last_off | off & last_on).bit_count()
        last_on, last_off = on | last_on & ~off, off | last_off & ~on
    return changes


def fold(line: Line, first: int, budget: Budget, max_depth: int | None) -> list[Gate]:
    """Gates, to be placed from position `first`, the last of which is the line or its inverse."""
    best = _sawtooth(line, first)
    beam: list[tuple[Line, list[Gate]]] = [(line, [])]
    while beam and len(beam[0][1]) + 2 < min(len(best), max_depth or len(best)):
        node = first + len(beam[0][1])
        options = {
            folded.values: (folded, [*gates, gate])
            for line, gates in reversed(beam)
            for gate, folded in _folds(line, node)
        }
        budget.spend(len(options) * line.values.cared.bit_length() * 1e-6)
        beam = sorted(options.values(), key=lambda option: _awkwardness(option[0]))[:_FOLD_BEAM]
        best = min([best, *([*gates, *_sawtooth(rest, node + 1)] for rest, gates in beam)], key=len)
    return best


def _awkwardness(line: Line) -> tuple[int, int]:
    return len(line.changes()), max(map(abs, line.weights.values()))


def _folds(line: Line, node: int) -> Iterator[tuple[Gate, Line]]:
    """The folds that lay one change of value on another."""
    changes = line.changes()
    distances = sorted({b - a for a, b in combinations(changes, 2)}, reverse=True)
    for position, distance in product(changes, distances):
        if folded := line.folded(position, distance, node):
            yield line.reaches(position), folded


def _sawtooth(line: Line, first: int) -> list[Gate]:
    """Two levels: a gate for every second change moves the next change back onto the first."""
    changes = line.changes()
    if not changes:
        return [Gate((), (), 0)]
    rises = [*changes[::2], line.values.cared.bit_length()]
    gates = [line.reaches(position) for position in changes[1::2]]
    steps = {first + k: rises[k] - rises[k + 1] for k in range(len(gates))}
    return [*gates, line._replace(weights={**line.weights, **steps}).reaches(changes[0])]


_MOST_CUBES = 300


class _Builder:
    """A growing network in which no two gates have the same column."""

    def __init__(self, table: Table, limits: Limits) -> None:
        self.table, self.layered = table, limits.layered
        self.network = Network(table.width, limits)
        self.columns = [0, *table.inputs]
        # A second layer cannot read an input, even where a hidden gate only copies one.
        inputs = zip(table.inputs, self.network.inputs, strict=True)
        self._literals = {} if self.layered else dict(inputs)

    def add(self, gate: Gate) -> int:
        """The literal of a gate, which may be one that was there already."""
        column = gate.column(self.columns, self.table.ones)
        if column in self._literals:
            return self._literals[column]
        if column ^ self.table.ones in self._literals:
            return self._literals[column ^ self.table.ones] ^ 1
        literal = self.network.append(gate)
        if not self.layered or all(node <= self.table.width for node in gate.reads):
            self._literals[column] = literal
        self.columns.append(column)
        return literal

    def weigh(self, literals: Sequence[int], weights: Sequence[int], threshold: int) -> int:
        return self.add(Gate.of(zip(literals, weights, strict=True), threshold))

    def any_of(self, literals: Sequence[int], max_fan_in: int) -> int:
        queue = list(literals)
        while len(queue) > max_fan_in:
            queue = [*queue[max_fan_in:], self.weigh(queue[:max_fan_in], [1] * max_fan_in, 1)]
        return self.weigh(queue, [1] * len(queue), 1)

    def unserved(self) -> list[Target]:
        return [t for t in self.table.targets if t.literal_among(self.columns) is None]

    def finish(self) -> Network | None:
        network = self.table.network(self.network.gates, self.network.limits)
        return network if network.keeps(network.limits) else None


def from_covers(table: Table, limits: Limits) -> Network | None:
    """An OR of ANDs for each output or its inverse."""
    builder, room = _Builder(table, limits), _MOST_CUBES
    for target in table.targets:
        covers = (prime_cover(column, table.width, room) for column in target)
        cubes = min((cover for cover in covers if cover is not None), key=len, default=None)
        if cubes is None:
            return None
        room -= len(cubes)
        terms = []
        for cube in cubes:
            misses = [literal_of(k, int(bit)) for k, bit in enumerate(cube, 1) if bit != "-"]
            terms.append(builder.any_of(misses, limits.max_fan_in) ^ 1)
        builder.any_of(terms, limits.max_fan_in)
    return builder.finish()


def from_sums(fitter: Fitter) -> Iterator[Network]:
    """Make each output one gate over the inputs and the gates so far, for as long as that works.

    When it does not, fold the line of one output and go on. The widest sum often yields the
    other outputs too, and the simplest line costs least, so both are tried.
    """

    @cache
    def line_of(target: Target) -> Line | None:
        return find_line(fitter.table, target, fitter.limits.max_weight, fitter.budget)

    def simplest(line: Line) -> tuple[int, int]:
        return len(line.changes()), -len(line.weights)

    for preference in (lambda line: simplest(line)[::-1]), simplest:
        if network := _from_lines(fitter, line_of, preference):
            yield network
        if line_of.cache_info().currsize < 2:
            return


def _from_lines(
    fitter: Fitter,
    line_of: Callable[[Target], Line | None],
    preference: Callable[[Line], tuple[int, int]],
) -> Network | None:
    table, limits, budget = fitter.table, fitter.limits, fitter.budget
    builder = _Builder(table, limits)
    while waiting := builder.unserved():
        if _add_single_gates(builder, fitter, waiting):
            continue
        line = min(filter(None, map(line_of, waiting)), key=preference, default=None)
        if line is None:
            return None
        if limits.layered:
            steps = [builder.add(line.reaches(position)) for position in line.changes()]
            builder.weigh(steps, [(-1) ** k for k in range(len(steps))], 1)
        else:
            literals = [FALSE, *builder.network.inputs]
            for gate in fold(line, table.width, budget, limits.max_depth):
                literals.append(builder.add(gate.reading(literals)))
    return builder.finish()


def _add_single_gates(builder: _Builder, fitter: Fitter, waiting: Sequence[Target]) -> bool:
    """One round, in which no output reads another of the round: that keeps the depth low."""
    columns = list(builder.columns)
    levels, limits = builder.network.levels(), fitter.limits
    choices = [[n for n in range(1, len(columns)) if not limits.excess(levels[n] + 1)]]
    if builder.layered:
        choices = [[n for n in choices[0] if levels[n] == wanted] for wanted in (0, 1)]
    added = False
    for target in waiting:
        for nodes in choices:
            if (
                nodes
                and fitter.is_separable(target, [columns[node] for node in nodes])
                and (gate := fitter.smallest(target, columns, nodes))
            ):
                builder.add(gate)
                added = True
                break
    return added
