"""What a diagram shows: the symbols and links for a circuit, or for a part of one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate
from shlex import quote
from typing import NamedTuple

import networkx as nx

from gatesim.model.netlist import Cut
from gatesim.model.wiring import Scope, Wiring
from gatesim.perceptron import Perceptron
from gatesim.support.errors import GatesimError
from gatesim.support.numbers import Number


class Role(Enum):
    INPUT = auto()
    OUTPUT = auto()
    GATE = auto()
    CONSTANT = auto()
    DELAY = auto()
    BOX = auto()  # a closed sub-circuit
    PORT = auto()  # an open sub-circuit's input
    NAME = auto()  # another name for a wire
    STUB = auto()  # a wire whose driver is left out

    __hash__ = object.__hash__  # Enum's own is slow, and a large netlist has many symbols


Pins = tuple[tuple[int, str], ...]
"""One side of a box: the number and the name of each pin."""


class Symbol(NamedTuple):
    """Something drawn inside `scope`. It stands for one node of the wiring, or a bus of them.

    A box is `scope` itself, and has pins in place of nodes.
    """

    id: str
    role: Role
    name: str
    scope: Scope
    nodes: tuple[int, ...] = ()
    dont_care: int | None = None  # the node that is on where this output does not matter
    members: tuple[Symbol, ...] = ()  # what it is drawn in place of, one for each bit of a bus
    pins: tuple[Pins, Pins] = ((), ())

    @property
    def copies(self) -> int:
        """How many like gates or boxes are stacked here."""
        return len(self.members) if self.members and self.role in (Role.GATE, Role.BOX) else 1

    @property
    def home(self) -> Scope:
        """The scope whose frame is around it."""
        return (self.role is Role.BOX and self.scope.parent) or self.scope


class End(NamedTuple):
    """Where a link meets a symbol. On a box, `pin` counts its inputs or its outputs."""

    symbol: str
    pin: int | None = None


class Link(NamedTuple):
    """A wire or a bus that carries `nodes`. Into a gate, it has the `weights` at `positions`."""

    tail: End
    head: End
    nodes: tuple[int, ...]
    weights: tuple[Number, ...] = ()
    positions: tuple[int, ...] = ()
    dont_care: bool = False
    tap: str = ""  # which bits it takes from a bus, or gives to one
    strand: int = 0  # the place in a bus at its head where it begins
    is_feedback: bool = False  # it closes a loop, at a delay


@dataclass(frozen=True)
class Selection:
    """The user's choice of what to draw.

    Sub-circuits more than `depth` levels down are closed. With a `cone`, though, a depth
    above 0 counts gates back from that wire, which also cuts down a circuit that is flat.
    """

    depth: int | None = None
    cone: str | None = None
    weights: bool = True

    def __post_init__(self) -> None:
        if self.depth is not None and self.depth < 0:
            advice = "give a depth of 0 or more"
            raise GatesimError(f"the depth cannot be {self.depth}", help=advice)

    @property
    def gates_back(self) -> int | None:
        return self.depth or None if self.cone is not None else None

    @property
    def open_levels(self) -> int | None:
        return None if self.gates_back else self.depth

    def __str__(self) -> str:
        cone = [] if self.cone is None else ["--cone", quote(self.cone)]
        depth = [] if self.depth is None else ["--depth", str(self.depth)]
        weights = [] if self.weights else ["--no-weights"]
        return " ".join([*cone, *depth, *weights])


@dataclass(frozen=True)
class View:
    """The symbols by id, roughly in the order of evaluation, and the links in that of their heads.

    `graph` is the part of the wiring's graph that holds the gates on show.
    """

    wiring: Wiring
    graph: nx.DiGraph[str]
    selection: Selection
    symbols: dict[str, Symbol]
    links: list[Link]

    def perceptron(self, node: int) -> Perceptron:
        return stated(self.graph, self.wiring.names[node])

    def has_tag(self, link: Link) -> bool:
        """Whether a small box sits on this link, with its weight, its width or the like."""
        if (link.weights and self.selection.weights) or link.dont_care or link.tap:
            return True
        return len(link.nodes) > 1 and self.symbols[link.head.symbol].role is not Role.NAME


def stated(graph: nx.DiGraph[str], name: str) -> Perceptron:
    """A gate with its numbers as they were written, which are those that `trace` shows."""
    notes = graph.nodes[name]
    gate: Perceptron = notes.get("stated") or notes["perceptron"]
    return gate


def delay_at(wiring: Wiring, node: int) -> Cut | None:
    """The delay whose present value a node is, if it is one."""
    cuts, back = wiring.netlist.cuts, wiring.input_count - node
    return cuts[-back] if 0 < back <= len(cuts) else None


def sources(wiring: Wiring, node: int) -> tuple[int, ...]:
    """The nodes that a gate or a delay reads."""
    if node >= wiring.input_count:
        return wiring.fan_in(node)
    delay = delay_at(wiring, node)
    return (wiring.node(delay.next),) if delay else ()


def upstream(
    wiring: Wiring, nodes: Iterable[int], most_steps: int = -1, stops: Set[int] = frozenset()
) -> set[int]:
    """These nodes and those that they depend on, through delays too but not through `stops`."""
    found = front = set(nodes)
    while front and most_steps:
        front = {source for node in front - stops for source in sources(wiring, node)} - found
        found |= front
        most_steps -= 1
    return found


def enclosing(scope: Scope) -> list[Scope]:
    """This scope and those around it, short of the top."""
    scopes = []
    while scope.parent:
        scopes.append(scope)
        scope = scope.parent
    return scopes


def column_widths(view: View, ports_at_edges: bool = False) -> list[int]:
    """How many wires run from each column of the layout to the next.

    Inputs and outputs stand next to their gates, or else in the first and the last column.
    """
    columns = _earliest_columns(view)
    last = max(columns.values(), default=0)
    if ports_at_edges:
        columns |= {
            symbol.id: last for symbol in view.symbols.values() if symbol.role is Role.OUTPUT
        }
    else:
        _move_up_to_readers(view, columns)
    changes = [0] * (last + 1)
    for link in view.links:
        start, end = sorted((columns[link.tail.symbol], columns[link.head.symbol]))
        changes[start] += 1
        changes[end] -= 1
    return list(accumulate(changes))


def _earliest_columns(view: View) -> dict[str, int]:
    """Each symbol's column, after those it reads. The search survives loops through boxes."""
    into: dict[str, list[Link]] = defaultdict(list)
    for link in view.links:
        if not link.is_feedback:
            into[link.head.symbol].append(link)
    columns: dict[str, int] = {}
    seen = set()
    stack = [(key, False) for key in reversed(view.symbols)]
    while stack:
        symbol, ready = stack.pop()
        if ready:
            after = (
                columns.get(link.tail.symbol, 0) + 1 + view.has_tag(link) for link in into[symbol]
            )
            columns[symbol] = max(after, default=0)
        elif symbol not in seen:
            seen.add(symbol)
            stack += [(symbol, True), *((link.tail.symbol, False) for link in into[symbol])]
    return columns


def _move_up_to_readers(view: View, columns: dict[str, int]) -> None:
    """As Graphviz does with a symbol whose move shortens at least as many wires as it lengthens."""
    out_of: dict[str, list[Link]] = defaultdict(list)
    for link in view.links:
        out_of[link.tail.symbol].append(link)
    reads = Counter(link.head.symbol for link in view.links)
    for symbol in reversed(columns):
        if len(links := out_of[symbol]) >= max(1, reads[symbol]):
            latest = min(columns[link.head.symbol] - 1 - view.has_tag(link) for link in links)
            columns[symbol] = max(columns[symbol], latest)
