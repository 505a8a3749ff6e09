"""From a wiring to a view of it that Graphviz can lay out in a few seconds.

The gates and their wires come from the wiring's graph. Its scopes add what the graph has
flattened away: the frames of sub-circuits, their ports, and the other names of wires.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import takewhile

import networkx as nx

from gatesim.model.buses import group_buses
from gatesim.model.netlist import Alias, Cut, Gate, Instance, Netlist, Part
from gatesim.model.wiring import Scope, Wiring
from gatesim.render.diagram.bundling import bundled
from gatesim.render.diagram.view import (
    End,
    Link,
    Role,
    Selection,
    Symbol,
    View,
    column_widths,
    enclosing,
    sources,
    stated,
    upstream,
)
from gatesim.support.errors import GatesimError, counted

Place = tuple[Scope, str]
"""A wire, by its name in one scope."""


# Graphviz sets symbols in columns, and cuts each wire into one piece per column that it crosses.
# Its time follows the pieces, the pairs of them that could cross, and the pairs of clusters.
_MOST_PIECES = 6_000
_MOST_PAIRS = 8_000_000
_MOST_BUS_WIRES = 60_000  # in a view with closed boxes, before its buses are bundled
_MOST_CLUSTERS = 250
_MOST_GATES_BACK = 6

Fits = Callable[[View], bool]


class Viewer:
    """Makes views of one wiring, each in time that follows the size of the view.

    Where gates are `editable`, as on the page, each has a symbol of its own.
    """

    def __init__(self, wiring: Wiring, editable: bool = False) -> None:
        self.wiring, self.editable = wiring, editable
        self.drivers = cache(_drivers)
        self.children = cache(_children)

    def view(self, selection: Selection, most_wires: float = float("inf")) -> View | None:
        """The view, or None as soon as it is seen to have more wires than that."""
        view = _Walk(self, selection).run(most_wires)
        if view is None:
            return None
        is_outline = selection.open_levels is not None and not self.editable
        return _with_feedback_marked(bundled(view, stack=is_outline))

    def ends(self, cone: str) -> list[tuple[str, Place]]:
        """The name and place of each wire that `cone` means: one, or a bus."""
        wiring, top = self.wiring, self.wiring.scopes[0]
        bits = [wire for wire in top.netlist.wires if wire.startswith(f"{cone}[")]
        wires = [bits[at] for at in dict(group_buses(bits)).get(cone, ())]
        if cone in top.netlist.wires:
            wires = [cone]
        elif not wires and (gate := wiring.find(cone) - wiring.input_count) >= 0:
            return [(cone, (wiring.gate_scopes[gate], wiring.gates[gate].output))]
        elif not wires:
            return [(cone, self._written_at(top, top.netlist.inputs[gate]))]
        return [(wire, self._written_at(top, wire)) for wire in wires]

    def _written_at(self, scope: Scope, wire: str) -> Place:
        """Cutting lifts a sub-circuit's delay up to the top, but it is drawn where it was."""
        if any(cut.inherited and wire in (cut.present, cut.next) for cut in scope.netlist.cuts):
            for child in scope.children:
                assert child.instance
                outer = (*child.instance.inputs, *child.instance.outputs)
                if wire in outer:
                    inner = (*child.netlist.inputs, *child.netlist.outputs)
                    return self._written_at(child, inner[outer.index(wire)])
        return scope, wire


def _drivers(netlist: Netlist) -> dict[str, Part | Cut]:
    return {**netlist.drivers, **{cut.present: cut for cut in netlist.cuts}}


def _children(scope: Scope) -> dict[int, Scope]:
    return {id(child.instance): child for child in scope.children}


class _Walk:
    """Follows wires backwards from the outputs, making a symbol for each that it meets."""

    def __init__(self, viewer: Viewer, selection: Selection) -> None:
        self.viewer, self.wiring, self.selection = viewer, viewer.wiring, selection
        self.top = self.wiring.scopes[0]
        self.symbols: dict[str, Symbol] = {}
        self.links: list[Link] = []
        self.tails: dict[int, End] = {}  # slot: where links that carry it start
        self.unlinked: list[tuple[Symbol, Part | Cut | None]] = []
        top = self.top.netlist
        self.ends = [(wire, (self.top, wire)) for wire in top.outputs[top.ports]]
        if selection.cone is not None:
            self.ends = viewer.ends(selection.cone)
        self.held_open = {outer for _, (scope, _) in self.ends for outer in enclosing(scope)}
        names = (*(name for name, _ in self.ends), *(cut.next for cut in top.cuts))
        self.outputs = {top: set(names)}

    def run(self, most_wires: float) -> View | None:
        if self.selection.cone is None:
            for place in self._every_wire():
                self._tail(*place)
                if len(self.symbols) > most_wires:
                    return None
        if sum(len(self.wiring.fan_in(gate)) for gate in self._gates) > most_wires:
            return None
        for number, (name, place) in enumerate(self.ends):
            self._add_output(f"o{number}", name, *place)
        while self.unlinked:
            self.links += self._links_into(*self.unlinked.pop())
            if len(self.links) > most_wires:
                return None
        symbols = {symbol.id: symbol for symbol in sorted(self.symbols.values(), key=self._order)}
        order = {key: at for at, key in enumerate(symbols)}
        self.links.sort(key=lambda link: order[link.head.symbol])
        return View(self.wiring, self._graph, self.selection, symbols, self.links)

    def _order(self, symbol: Symbol) -> tuple[bool, int]:
        if symbol.role is Role.OUTPUT:
            return True, 0
        if symbol.role is Role.BOX:
            inputs = symbol.scope.netlist.inputs
            return False, max((self.wiring.node(wire, symbol.scope) for wire in inputs), default=0)
        return False, symbol.nodes[0]

    def _every_wire(self) -> Iterator[Place]:
        """Also those that no output needs: a picture should show that they are idle."""
        scopes = [self.top]
        for scope in scopes:
            lifted = {w for c in scope.netlist.cuts if c.inherited for w in (c.present, c.next)}
            yield from ((scope, wire) for wire in scope.netlist.wires if wire not in lifted)
            scopes += filter(self._is_open, scope.children)

    def _is_open(self, scope: Scope) -> bool:
        levels = self.selection.open_levels
        return levels is None or scope in self.held_open or len(enclosing(scope)) <= levels

    @cached_property
    def _gates(self) -> list[int]:
        """The gates on show. A constant is drawn even just past the edge of a cone."""
        wiring, first = self.wiring, self.wiring.input_count
        nodes: Iterable[int] = range(first, first + len(wiring.gates))
        if self.selection.cone is not None:
            past = upstream(wiring, self._cone, most_steps=1) - self._cone
            constants = {node for node in past if not sources(wiring, node)}
            nodes = sorted(node for node in self._cone | constants if node >= first)
        is_open = cache(self._is_open)
        return [node for node in nodes if is_open(wiring.gate_scopes[node - first])]

    @cached_property
    def _graph(self) -> nx.DiGraph[str]:
        return self.wiring.subgraph(self._gates)

    @cached_property
    def _cone(self) -> set[int]:
        """The nodes that the cone depends on, or only those few enough gates back from it."""
        wiring = self.wiring
        ends = [wiring.node(wire, scope) for _, (scope, wire) in self.ends]
        conditions = (self._condition(*place) for _, place in self.ends)
        ends += [wiring.node(wire) for wire in conditions if wire is not None]
        return upstream(wiring, ends, most_steps=(self.selection.gates_back or 0) - 1)

    def _condition(self, scope: Scope, wire: str) -> str | None:
        """The wire that makes an output a don't-care."""
        return self.top.netlist.dont_cares.get(wire) if scope is self.top else None

    def _add_output(self, key: str, name: str, scope: Scope, wire: str) -> None:
        condition = self._condition(scope, wire)
        dont_care = None if condition is None else self.wiring.node(condition)
        link = self._link(scope, wire, End(key))
        self.symbols[key] = Symbol(key, Role.OUTPUT, name, self.top, link.nodes, dont_care)
        self.links.append(link)
        if condition is not None:
            self.links.append(self._link(scope, condition, End(key))._replace(dont_care=True))

    def _link(self, scope: Scope, wire: str, head: End) -> Link:
        return Link(self._tail(scope, wire), head, (self.wiring.node(wire, scope),))

    def _tail(self, scope: Scope, wire: str) -> End:
        """Where a wire starts. An output's name is drawn further on, so it is passed over here."""
        passed = []
        while (slot := scope.slot(wire)) not in self.tails:
            found = self._symbol_or_source(scope, wire, slot)
            if isinstance(found, End):
                self.tails[slot] = found
            else:
                passed.append(slot)
                scope, wire = found
        for other in passed:
            self.tails[other] = self.tails[slot]
        return self.tails[slot]

    def _symbol_or_source(self, scope: Scope, wire: str, slot: int) -> End | Place:
        part, node = self.viewer.drivers(scope.netlist).get(wire), self.wiring.slot_nodes[slot]
        match part:
            case None:
                role = Role.INPUT if scope is self.top else Role.PORT
            case _ if self._is_too_far(node):
                role = Role.STUB
            case Gate():
                role = Role.GATE if part.inputs else Role.CONSTANT
            case Cut():
                role = Role.DELAY
            case Alias() | Instance() if self._is_output(scope, wire):
                return self._source(scope, wire, part)
            case _:
                role = Role.NAME
        key = f"n{slot}"
        symbol = self.symbols[key] = Symbol(key, role, wire, scope, (node,))
        if role not in (Role.INPUT, Role.STUB, Role.CONSTANT):
            self.unlinked.append((symbol, part))
        return End(key)

    def _is_too_far(self, node: int) -> bool:
        if not self.selection.gates_back:
            return False
        return node not in self._cone and bool(sources(self.wiring, node))

    def _is_output(self, scope: Scope, wire: str) -> bool:
        if scope.netlist not in self.outputs:
            self.outputs[scope.netlist] = set(scope.netlist.outputs)
        return wire in self.outputs[scope.netlist]

    def _source(self, scope: Scope, wire: str, part: Alias | Instance) -> End | Place:
        """The wire of which this is another name, or the pin of a closed box."""
        if isinstance(part, Alias):
            return scope, part.input
        child = self.viewer.children(scope)[id(part)]
        pin = scope.slot(wire) - scope.slot(part.outputs[0])
        if self._is_open(child):
            return child, part.definition.outputs[pin]
        key = f"b{child.first_slot}"
        if key not in self.symbols:
            sides = child.netlist.inputs, child.netlist.outputs
            inputs, outputs = (tuple(enumerate(side[child.netlist.ports])) for side in sides)
            self.symbols[key] = Symbol(key, Role.BOX, child.name, child, pins=(inputs, outputs))
            self.unlinked.append((self.symbols[key], part))
        return End(key, pin)

    def _links_into(self, symbol: Symbol, part: Part | Cut | None) -> Iterable[Link]:
        scope, head = symbol.scope, End(symbol.id)
        if isinstance(part, Gate):
            return self._weighted_links(symbol, part)
        if isinstance(part, Cut):
            return [self._link(scope, part.next, head)]
        if isinstance(part, Alias | Instance) and symbol.role is Role.NAME:
            source = self._source(scope, symbol.name, part)
            tail = source if isinstance(source, End) else self._tail(*source)
            return [Link(tail, head, symbol.nodes)]
        assert scope.parent and scope.instance
        wires = scope.instance.inputs
        if symbol.role is Role.PORT:
            return [self._link(scope.parent, wires[scope.netlist.wires[symbol.name]], head)]
        is_whole = self.selection.cone is None
        return [
            self._link(scope.parent, wires[pin], End(symbol.id, pin))
            for pin, _ in symbol.pins[0]
            if is_whole or self.wiring.node(wires[pin], scope.parent) in self._cone
        ]

    def _weighted_links(self, symbol: Symbol, written: Gate) -> Iterator[Link]:
        """One link for each edge into the gate, from the first of the names that it reads."""
        wiring, names, scope = self.wiring, self.wiring.names, symbol.scope
        name, head = names[symbol.nodes[0]], End(symbol.id)
        nodes = [(wiring.node(wire, scope), wire) for wire in reversed(written.inputs)]
        read = {names[node]: (node, wire) for node, wire in nodes}
        is_blank = wiring.gates[symbol.nodes[0] - wiring.input_count].blank
        weights = () if is_blank else stated(self._graph, name).weights
        for position, source in enumerate(self._graph.predecessors(name)):
            (node, wire), weight = read[source], weights[position : position + 1]
            yield Link(self._tail(scope, wire), head, (node,), weight, (position,))


def _with_feedback_marked(view: View) -> View:
    """Loops are closed at the wires into delays, but a row of delays still reads left to right."""
    delays = {key for key, symbol in view.symbols.items() if symbol.role is Role.DELAY}
    if not delays:
        return view
    drawn = nx.DiGraph((link.tail.symbol, link.head.symbol) for link in view.links)
    loops = {
        key: at for at, loop in enumerate(nx.strongly_connected_components(drawn)) for key in loop
    }

    def closes_loop(tail: str, head: str) -> bool:
        return head in delays and tail not in delays and loops[tail] == loops[head]

    links = [
        link._replace(is_feedback=True) if closes_loop(link.tail.symbol, link.head.symbol) else link
        for link in view.links
    ]
    return replace(view, links=links)


def lays_out_quickly(view: View) -> bool:
    widths = column_widths(view)
    pairs = sum(width * width for width in widths)
    clusters = len({symbol.home for symbol in view.symbols.values()})
    return sum(widths) / _MOST_PIECES + pairs / _MOST_PAIRS + (clusters / _MOST_CLUSTERS) ** 2 <= 1


def drawable_view(
    viewer: Viewer,
    selection: Selection,
    fits: Fits = lays_out_quickly,
    problem: str = "too large to lay out",
) -> View:
    """The view, or an error that lists options that would fit."""
    if view := _fitting_view(viewer, selection, fits):
        return view
    wiring = viewer.wiring
    choices = [f"\n  {choice}" for choice in _smaller_selections(viewer, selection, fits)]
    advice = f"these options would fit:{''.join(choices)}\n" if choices else ""
    inputs = wiring.input_count - len(wiring.netlist.cuts)
    size = f"{counted(len(wiring.gates), 'gate')} and {counted(inputs, 'input')}"
    drawn = f", even with {selection}" if selection != Selection() else ""
    raise GatesimError(
        f"'{wiring.netlist.name}' ({size}) is {problem}{drawn}",
        help=f"{advice}--cone takes any wire and --depth any number; a .dot file has no limit",
    )


def _fitting_view(viewer: Viewer, selection: Selection, fits: Fits) -> View | None:
    has_boxes = selection.open_levels is not None and len(viewer.wiring.scopes) > 1
    view = viewer.view(selection, _MOST_BUS_WIRES if has_boxes else _MOST_PIECES)
    return view if view and fits(view) else None


def _smaller_selections(viewer: Viewer, refused: Selection, fits: Fits) -> Iterator[Selection]:
    """Choices near a refused one, each of which has been tried and fits."""

    def last_that_works(selections: Iterable[Selection]) -> list[Selection]:
        return list(takewhile(lambda each: _fitting_view(viewer, each, fits), selections))[-1:]

    if refused.cone is None:
        depths = range(viewer.wiring.netlist.size.nesting)
        yield from last_that_works(replace(refused, depth=depth) for depth in depths)
    if refused.weights:
        yield from last_that_works([replace(refused, weights=False)])
    if (wire := refused.cone or _deepest_output(viewer.wiring)) is not None:
        cone = Selection(None, wire, refused.weights)
        nearby = (replace(cone, depth=back) for back in range(1, _MOST_GATES_BACK + 1))
        yield from last_that_works([cone]) or last_that_works(nearby)


def _deepest_output(wiring: Wiring) -> str | None:
    outputs = wiring.netlist.outputs[wiring.netlist.ports]
    return max(outputs, key=lambda wire: wiring.depths[wiring.node(wire)], default=None)
