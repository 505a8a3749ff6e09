"""Draws the bits of a bus as one wire wherever they travel together.

A `_Bus` is a row of ends that could be drawn as one: symbols or pins that share a bus's name, or
like gates that each work on one bit. It is merged if its bits go on side by side. Any
other wire to or from it then says which bits it taps.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from networkx.utils import UnionFind

from gatesim.model.buses import declared_ports, group_buses
from gatesim.render.diagram.view import End, Link, Pins, Role, Symbol, View

_NARROWEST_INTO_A_GATE = 3  # two weights are easier to read on two wires
_TAPS_FOR_A_WIRE = 2  # how many labelled taps are worth one wire less
_MOST_STACKS_IN_A_ROW = 50

Row = tuple[End, ...]


def bundled(view: View, stack: bool) -> View:
    """With `stack`, like gates or boxes that each work on one bit of a bus become one symbol."""
    bundler = _Bundler(view)
    if not bundler.heads and not bundler.tails:
        return view
    if stack:
        bundler.find_stacks()
    return bundler.merged_view()


def range_name(names: Sequence[str]) -> str:
    """`a[3..0]` for the bits of a bus, and otherwise the first name and the last."""
    if len(group_buses(names)) == 1:
        return declared_ports(names)
    return " … ".join(dict.fromkeys([names[0], names[-1]]))


@dataclass(eq=False)
class _Bus:
    ends: Row  # high bit first
    names: list[str]
    is_merged: bool = False

    @cached_property
    def places(self) -> dict[End, int]:
        return {end: place for place, end in enumerate(self.ends)}


class _Bundler:
    def __init__(self, view: View) -> None:
        self.view = view
        self.heads: dict[End, _Bus] = {}
        self.tails: dict[End, _Bus] = {}
        self.stacks: dict[str, tuple[str, ...]] = {}  # a stacked symbol: all those in its stack
        self._is_bitwise: dict[Row, bool] = {}
        alike: dict[Hashable, list[Symbol]] = defaultdict(list)
        for symbol in view.symbols.values():
            if symbol.role is Role.BOX:
                for pins, known in zip(symbol.pins, (self.heads, self.tails), strict=True):
                    ends = [End(symbol.id, pin) for pin, _ in pins]
                    known |= _named_buses(ends, [name for _, name in pins])
            elif symbol.name.endswith("]") and symbol.role not in (Role.GATE, Role.CONSTANT):
                alike[symbol.scope, symbol.role, symbol.dont_care].append(symbol)
        for symbols in alike.values():
            buses = _named_buses([End(s.id) for s in symbols], [s.name for s in symbols])
            self.heads |= buses
            self.tails |= buses

    @cached_property
    def _feeds(self) -> dict[str, dict[int, End]]:
        """For each symbol, the tail of the link on each of its pins or weights."""
        feeds: dict[str, dict[int, End]] = defaultdict(dict)
        for link in self.view.links:
            if not link.dont_care:
                feeds[link.head.symbol][link.head.pin or sum(link.positions)] = link.tail
        return feeds

    def find_stacks(self) -> None:
        """Look back from each bus, and at each row of gates that is named as one."""
        for bus in dict.fromkeys(self.heads.values()):
            tails = [self._feeds[end.symbol].get(end.pin or 0) for end in bus.ends]
            if all(tails):
                self._travels_together(tuple(filter(None, tails)))
        gates: dict[Hashable, list[Symbol]] = defaultdict(list)
        for symbol in self.view.symbols.values():
            if symbol.role is Role.GATE:
                gates[symbol.scope].append(symbol)
        for row in gates.values():
            buses = _named_buses([End(gate.id) for gate in row], [gate.name for gate in row])
            for bus in dict.fromkeys(buses.values()):
                self._travels_together(bus.ends)

    def _travels_together(self, tails: Row, depth: int = 0) -> bool:
        """Whether these ends are one wire, a whole bus, or a stack that reads only such ends."""
        if len(set(tails)) == 1 or (tails[0] in self.tails and self.tails[tails[0]].ends == tails):
            return True
        if tails not in self._is_bitwise and depth < _MOST_STACKS_IN_A_ROW:
            self._is_bitwise[tails] = False
            keys = tuple(end.symbol for end in tails)
            if self._are_alike(tails) and all(
                self._travels_together(tuple(self._feeds[key][at] for key in keys), depth + 1)
                for at in self._feeds[keys[0]]
            ):
                self._is_bitwise[tails] = self._add_stack(keys)
        return self._is_bitwise.get(tails, False)

    def _are_alike(self, tails: Row) -> bool:
        kinds: set[Hashable] = set()
        for key, pin in tails:
            symbol = self.view.symbols[key]
            if symbol.role is Role.GATE:
                kinds.add((symbol.scope, self.view.perceptron(symbol.nodes[0])))
            elif symbol.role is Role.BOX and not any(
                End(key, at) in known
                for pins, known in zip(symbol.pins, (self.heads, self.tails), strict=True)
                for at, _ in pins
            ):
                kinds.add((symbol.home, symbol.scope.netlist, pin, frozenset(self._feeds[key])))
            else:
                return False
        return len(kinds) == 1 and len(set(tails)) == len(tails)

    def _add_stack(self, keys: tuple[str, ...]) -> bool:
        if any(key in self.stacks for key in keys):
            return False
        self.stacks |= dict.fromkeys(keys, keys)
        symbols = [self.view.symbols[key] for key in keys]
        for side, known in enumerate((self.heads, self.tails)):
            pins: list[int | None] = [at for at, _ in symbols[0].pins[side]]
            for pin in pins or [None]:
                bus = _Bus(tuple(End(key, pin) for key in keys), [s.name for s in symbols], True)
                known |= dict.fromkeys(bus.ends, bus)
        return True

    def merged_view(self) -> View:
        routes: dict[Hashable, list[Link]] = defaultdict(list)
        for link in self.view.links:
            tail, head = self.tails.get(link.tail, link.tail), self.heads.get(link.head, link.head)
            weight = link.positions if link.head.symbol in self.stacks else ()
            routes[tail, head, weight, link.dont_care].append(link)
        runs = [run for route in routes.values() for run in self._runs(route)]
        self._choose_merges(runs)
        links = [link for run in runs for link in self._as_links(run)]
        symbols = filter(None, map(self._merged_symbol, self.view.symbols.values()))
        return replace(self.view, symbols={symbol.id: symbol for symbol in symbols}, links=links)

    def _runs(self, route: list[Link]) -> Iterator[list[Link]]:
        """Split the links between two buses into runs of next bits, or of one wire repeated."""
        tail, head = self.tails.get(route[0].tail), self.heads.get(route[0].head)

        def places(link: Link) -> tuple[int, int]:
            return head.places[link.head] if head else 0, tail.places[link.tail] if tail else 0

        run: list[Link] = []
        allowed = steps = {(1, 0), (1, 1)} if head else {(0, 1)}
        for link in sorted(route, key=places):
            if run:
                now, before = places(link), places(run[-1])
                allowed = allowed & {(now[0] - before[0], now[1] - before[1])}
                if not allowed:
                    yield run
                    run, allowed = [], steps
            run.append(link)
        yield run

    def _choose_merges(self, runs: list[list[Link]]) -> None:
        """Buses that runs join are merged together, unless that mostly makes taps.

        Stacks and the pins of boxes are always worth it, since they make a block diagram.
        """
        joined: UnionFind[_Bus] = UnionFind()
        gains: Counter[_Bus | None] = Counter()
        for run in runs:
            tail, head = self.tails.get(run[0].tail), self.heads.get(run[0].head)
            if tail is None or run[0].tail == run[-1].tail:
                gains.subtract([tail, head])
            elif head or len(run) == len(tail.ends) >= _NARROWEST_INTO_A_GATE:
                joined.union(tail, head or tail)
                gains[tail] += _TAPS_FOR_A_WIRE * (len(run) - 1)
        for buses in joined.to_sets():
            is_block = any(bus.is_merged or bus.ends[0].pin is not None for bus in buses)
            if is_block or sum(gains[bus] for bus in buses) > 0:
                for bus in buses:
                    bus.is_merged = True

    def _as_links(self, run: list[Link]) -> list[Link]:
        """One link for the run, unless it leads to or from bits that are drawn apart."""
        first = run[0]
        tail, head = self.tails.get(first.tail), self.heads.get(first.head)
        is_one_wire = first.tail == run[-1].tail
        needed = head if is_one_wire else tail
        if len(run) > 1 and not (needed and needed.is_merged):
            return [link for single in run for link in self._as_links([single])]
        start, taken = _tapped(tail, [link.tail for link in run])
        end, given = _tapped(head, [link.head for link in run])
        weighted = run[:1] if head else run
        merged = first._replace(
            tail=start,
            head=end,
            nodes=first.nodes if is_one_wire else tuple(link.nodes[0] for link in run),
            weights=tuple(weight for link in weighted for weight in link.weights),
            positions=tuple(position for link in weighted for position in link.positions),
            tap=f"{taken} → {given}".strip() if given else taken,
            strand=head.places[first.head] if head and head.is_merged else 0,
        )
        return [merged]

    def _merged_symbol(self, symbol: Symbol) -> Symbol | None:
        """The first symbol of a merged bus stands for it all."""
        keys = self.stacks.get(symbol.id, (symbol.id,))
        if symbol.role is Role.BOX and len(keys) == 1:
            inputs, outputs = symbol.pins
            pins = _pins(symbol.id, inputs, self.heads), _pins(symbol.id, outputs, self.tails)
            return symbol._replace(pins=pins)
        if (bus := self.tails.get(End(symbol.id))) and bus.is_merged:
            keys = tuple(end.symbol for end in bus.ends)
        if symbol.id != keys[0]:
            return None
        if len(keys) == 1:
            return symbol
        members = tuple(self.view.symbols[key] for key in keys)
        return symbol._replace(
            name=range_name([member.name for member in members]),
            nodes=tuple(node for member in members for node in member.nodes),
            members=members,
        )


def _named_buses(ends: Sequence[End], names: Sequence[str]) -> dict[End, _Bus]:
    groups = (positions for _, positions in group_buses(names) if len(positions) > 1)
    buses = (_Bus(tuple(ends[at] for at in bits), [names[at] for at in bits]) for bits in groups)
    return {end: bus for bus in buses for end in bus.ends}


def _tapped(bus: _Bus | None, ends: list[End]) -> tuple[End, str]:
    """Where a link meets these ends, and their name if they are only a part of a merged bus."""
    if bus is None or not bus.is_merged:
        return ends[0], ""
    names = [bus.names[bus.places[end]] for end in dict.fromkeys(ends)]
    return bus.ends[0], "" if len(names) == len(bus.ends) else range_name(names)


def _pins(box: str, pins: Pins, buses: dict[End, _Bus]) -> Pins:
    merged = []
    for pin, name in pins:
        bus = buses.get(End(box, pin))
        if bus is None or not bus.is_merged:
            merged.append((pin, name))
        elif bus.ends[0].pin == pin:
            merged.append((pin, range_name(bus.names)))
    return tuple(merged)
