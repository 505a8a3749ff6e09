"""A view as DOT: how each symbol and link looks, arranged so that Graphviz lays it out readably.

Nothing is told by colour alone. Nodes have generated ids, so a name is never DOT syntax. A weight
is a small node on its wire, called a tag, because an edge's own label floats away or covers other
wires.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

from graphviz import Digraph

from gatesim.model.wiring import Scope
from gatesim.perceptron import BINARY
from gatesim.render.diagram.lettering import (
    COLORS,
    FONT,
    Line,
    Wording,
    diameter,
    label,
    lines,
    markup,
    table,
)
from gatesim.render.diagram.view import Link, Pins, Role, Symbol, View, column_widths, enclosing
from gatesim.render.text import shortened

Attributes = dict[str, str]

NODE_DEFAULTS = {
    "fontname": FONT,
    "fontcolor": COLORS["ink"],
    "color": COLORS["ink"],
    "shape": "box",
    "style": "rounded,filled",
    "fillcolor": "white",
    "penwidth": "0.9",
    "width": "0.28",
    "height": "0.2",
    "margin": "0.05,0.02",
}
EDGE_DEFAULTS = {"arrowsize": "0.6", "penwidth": "1.4"}

_CLUSTER_FILLS = ("#EBEFF4", "#F6F8FA")
_SMALLEST_CIRCLE, _LARGEST_CIRCLE = 54, 104  # points across
_LONGEST_WEIGHTS = 200  # characters on a line
FILLS = {role: COLORS.get(role.name.lower(), "#FFFFFF") for role in Role}


_RANKS = {Role.INPUT: "source", Role.PORT: "same", Role.OUTPUT: "sink"}
_PLAIN_NAMES = (Role.PORT, Role.NAME)
_LONGEST_ORDERED_COLUMN = 8
_MOST_LOOSE_TAGS = 7  # in one scope; more are gathered in front of their gates
_MOST_PIECES_TO_POLISH = 2_500
_MOST_LINKS_TO_MEASURE = 6_000  # gatesim itself lays out no more
_HUGE_PICTURE_GAP = 5.0


class Look:
    """The look of one view, lit up by the value on every node if there are `values`."""

    def __init__(self, view: View, values: Sequence[Any] | None) -> None:
        self.view, self.wiring, self.values = view, view.wiring, values
        self.wording = Wording(view, values)
        self.texts = {key: self.wording.symbol(symbol) for key, symbol in view.symbols.items()}
        gates = (key for key, symbol in view.symbols.items() if symbol.role is Role.GATE)
        self.diameters = {key: diameter(self.texts[key]) for key in gates}
        fitting = [size for size in self.diameters.values() if size <= _LARGEST_CIRCLE]
        self.circle = f"{max([_SMALLEST_CIRCLE, *fitting]) / 72:.2f}"

    def legend(self, any_row: bool = False) -> list[str]:
        """What a reader must be told about the marks that this picture uses, or may come to."""
        symbols, is_lit = self.view.symbols.values(), self.values is not None
        is_bipolar = any(symbol.scope.netlist.levels != BINARY for symbol in symbols)
        has_reals = bool(self.wiring.real)
        strengths = (self._strength(link.nodes, link.head.symbol) or 0 for link in self.view.links)
        has_violet = (
            is_lit and (is_bipolar or has_reals) and (any_row or min(strengths, default=0) < 0)
        )
        notes = {
            "Wires carry −1 or +1.": self.wiring.netlist.levels != BINARY and not has_reals,
            "A double outline marks a real number.": has_reals,
            "Thick wires are on.": is_lit and not has_reals,
            "Thicker wires carry more.": is_lit and has_reals,
            "Violet wires with hollow arrows are below 0.": has_violet,
            "Σ is the weighted sum of a gate's inputs.": is_lit and bool(self.diameters),
            "A dashed box is a wire from further back.": any(s.role is Role.STUB for s in symbols),
        }
        return [note for note, applies in notes.items() if applies]

    def caption(self) -> Attributes:
        notes = self.legend()
        pairs = (" ".join(notes[at : at + 2]) for at in range(0, len(notes), 2))
        content = [Line(text, 10, color=COLORS["plain"]) for text in (" ", *pairs)]
        return {"label": label(content)} if notes else {}

    def cluster(self, scope: Scope) -> Attributes:
        return {
            "label": label(lines(scope.name, 11, color=COLORS["plain"])),
            "labeljust": "l",
            "style": "rounded,filled",
            "color": COLORS["border"],
            "fillcolor": _CLUSTER_FILLS[len(enclosing(scope)) % 2],
        }

    def symbol(self, symbol: Symbol) -> Attributes:
        content, role = self.texts[symbol.id], symbol.role
        stacked = {"shape": "box3d", "style": "filled"} if symbol.copies > 1 else {}
        if role is Role.BOX:
            return _closed_box(content, *symbol.pins) | stacked
        look = {"label": label(content)}
        if role in (Role.PORT, Role.NAME):
            return look | {"shape": "plaintext", "style": "", "width": "0.1"}
        look |= self._outline(symbol)
        if role is Role.DELAY:
            return look | {"style": "filled,diagonals", "margin": "0.16,0.08"}
        if role is Role.STUB:
            look["style"] = "rounded,filled,dashed"
        if role is not Role.GATE:
            return look | {"width": "0.5", "height": "0.34", "margin": "0.09,0.04"}
        if stacked or self.diameters[symbol.id] > _LARGEST_CIRCLE:
            return look | {"margin": "0.12,0.1"} | stacked
        return look | {"shape": "circle", "fixedsize": "shape", "width": self.circle}

    def kind(self, link: Link) -> Hashable:
        """All that a link's wire and tag depend on."""
        strength = self._strength(link.nodes, link.head.symbol)
        is_real = link.nodes[0] in self.wiring.real
        return link.weights, len(link.nodes), is_real, link.tap, link.dont_care, strength

    def tag(self, link: Link) -> Attributes:
        strength = self._strength(link.nodes, link.head.symbol)
        color = COLORS["idle"] if strength == 0 else _sign_color(link)
        notes, weights = self.wording.tag(link)
        ink = COLORS["plain"] if strength == 0 else color
        if len(link.weights) == 1 and weights:
            notes += lines(weights[0], 10, bool(strength), ink)
        else:
            notes += [Line(shortened(text, _LONGEST_WEIGHTS), 10, color=ink) for text in weights]
        room = {"margin": "0.09,0.03"} if len(notes) > 1 else {}
        return {"label": label(notes), "color": color} | room

    def wire(self, link: Link) -> Attributes:
        look = {"color": _sign_color(link)}
        strength = self._strength(link.nodes, link.head.symbol)
        if len(link.nodes) > 1:
            look |= {"color": "{0}:invis:{0}".format(look["color"]), "arrowsize": "0.9"}
        elif strength == 0:
            look = {"color": COLORS["idle"], "penwidth": "1"}
        elif strength is not None:
            look["penwidth"] = f"{1 + 1.6 * strength if strength > 0 else 1 - strength:.2g}"
            if strength < 0:
                look |= {"color": COLORS["below"], "arrowhead": "empty"}
        if link.dont_care or (link.weights and not any(link.weights)):
            look["style"] = "dotted"
        elif link.weights and max(link.weights) < 0:
            look["style"] = "dashed"
        return look

    def _outline(self, symbol: Symbol) -> Attributes:
        look = {"penwidth": "1.3", "fillcolor": FILLS[symbol.role]}
        strength = self._strength(symbol.nodes, symbol.id)
        if strength and not self.wording.is_dont_care(symbol):
            target = COLORS["lit" if strength > 0 else "shaded"]
            look["fillcolor"] = _mixed(look["fillcolor"], target, abs(strength))
            look["penwidth"] = "2.6" if strength == 1 else "1.3"
        if symbol.nodes[0] in self.wiring.real:
            look |= {"peripheries": "2", "penwidth": "1"}
        return look

    def _strength(self, nodes: tuple[int, ...], reader: str) -> float | None:
        """The number on one wire as a symbol sees it, kept within −1 and 1."""
        if self.values is None or len(nodes) > 1:
            return None
        value = self.values[nodes[0]]
        if nodes[0] in self.wiring.real:
            return float(max(-1, min(1, value)))
        return float(self.view.symbols[reader].home.netlist.levels[value])


def _sign_color(link: Link) -> str:
    if link.weights and min(link.weights) > 0:
        return COLORS["positive"]
    return COLORS["negative" if link.weights and max(link.weights) < 0 else "plain"]


def _mixed(start: str, end: str, share: float) -> str:
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex().upper()


def _closed_box(content: Sequence[Line], inputs: Pins, outputs: Pins) -> Attributes:
    """A sub-circuit's name between a column of its inputs and a column of its outputs."""
    title = "<BR/>".join(markup([line]) for line in content)
    cells = [
        _pin_column(inputs, "i", "LEFT"),
        f'<TD CELLPADDING="6">{title}</TD>',
        _pin_column(outputs, "o", "RIGHT"),
    ]
    return {
        "label": f"<{table([''.join(cells)])}>",
        "margin": "0,0.08",
        "fillcolor": _CLUSTER_FILLS[1],
    }


def _pin_column(pins: Pins, prefix: str, align: str) -> str:
    rows = [
        f'<TD PORT="{prefix}{pin}" ALIGN="{align}">{markup(lines(name, 10))}</TD>'
        for pin, name in pins
    ]
    return f"<TD>{table(rows, padding=4) if rows else ''}</TD>"


def dot_source(look: Look, **attributes: str) -> str:
    """DOT for a view, with these `attributes` on the whole graph."""
    return str(_Writer(look).write(attributes).source)


def link_id(link: Link) -> str:
    """The id of a link's last stretch. Its tag adds `_tag`, and the stretch before that `_in`."""
    inlet = link.head.pin or (link.positions[0] if link.positions else 0)
    name = f"{link.head.symbol}_{inlet + link.dont_care}"
    return f"{name}_{link.strand}" if link.strand else name


def _spelled(look: Attributes) -> str:
    """Far faster than `Digraph`'s own quoting: only a label holds users' text."""
    return " ".join(
        [f"{k}={text}" if k == "label" else f'{k}="{text}"' for k, text in look.items()]
    )


def _add(graph: Digraph, subject: str, attributes: str) -> None:
    """Add a node or an edge. Of two values for one attribute, the later counts."""
    graph.body.append(f"\t{subject} [{attributes}]\n")


class _Writer:
    def __init__(self, look: Look) -> None:
        self.view = view = look.view
        self.look, self.symbols = look, view.symbols
        self.top = Digraph(node_attr=NODE_DEFAULTS | {"id": r"\N"}, edge_attr=EDGE_DEFAULTS)
        self.graphs = {view.wiring.scopes[0]: self.top}
        self.is_polished = (
            len(view.links) <= _MOST_PIECES_TO_POLISH
            and sum(column_widths(view, ports_at_edges=True)) <= _MOST_PIECES_TO_POLISH
        )
        self.link_looks: dict[Hashable, tuple[str, str]] = {}
        self.tagged: dict[str, list[Link]] = defaultdict(list)
        for link in filter(view.has_tag, view.links):
            self.tagged[link.head.symbol].append(link)
        tags: Counter[Scope] = Counter()
        for key, links in self.tagged.items():
            tags[self.symbols[key].scope] += len(links)
        self.crowded = {scope for scope, count in tags.items() if count > _MOST_LOOSE_TAGS}

    def write(self, attributes: Attributes) -> Digraph:
        self.top.attr(**self._settings())
        columns: dict[tuple[Scope, Role], list[str]] = defaultdict(list)
        for symbol in self.symbols.values():
            self._add_symbol(symbol.id)
            if symbol.role is Role.PORT or (self.is_polished and symbol.role in _RANKS):
                columns[symbol.scope, symbol.role].append(symbol.id)
        for (scope, role), symbol_ids in columns.items():
            self._add_column(scope, role, symbol_ids)
        for scope in sorted(self.graphs, key=lambda scope: -scope.first_slot):
            if scope.parent:
                self.graphs[scope.parent].subgraph(self.graphs[scope])
        for link in self.view.links:
            self._add_edges(link)
        # These come last, or every cluster would inherit them.
        self.top.attr(**self.look.caption() | attributes)
        return self.top

    def _settings(self) -> Attributes:
        # In inches. Wires can be followed only if a tall picture's columns stand well apart.
        gap = _HUGE_PICTURE_GAP
        if len(self.view.links) <= _MOST_LINKS_TO_MEASURE:
            widths = column_widths(self.view, ports_at_edges=self.is_polished)
            height, least = 0.45 * max(widths), 0.44 if self.tagged else 0.7
            gap = max(least, min(height / 3.5, 1.7 * height / len(widths) - 0.5))
        settings = {"rankdir": "LR", "newrank": "true", "ranksep": f"{gap:.2f}", "nodesep": "0.22"}
        if not self.is_polished:
            # Straightening the last few wires can take ten times as long as all the rest.
            settings |= {"nslimit": "2", "mclimit": "0.3"}
        return settings | {"pad": "0.2", "fontname": FONT, "outputorder": "edgesfirst"}

    def _graph(self, scope: Scope) -> Digraph:
        if scope not in self.graphs:
            assert scope.parent
            self._graph(scope.parent)
            name = f"cluster{scope.first_slot}"
            self.graphs[scope] = Digraph(name, graph_attr=self.look.cluster(scope))
        return self.graphs[scope]

    def _add_symbol(self, symbol_id: str) -> None:
        symbol, tagged = self.symbols[symbol_id], self.tagged.get(symbol_id, [])
        graph = home = self._graph(symbol.home)
        if self.is_polished and symbol.role is Role.GATE and symbol.scope in self.crowded:
            unseen = {"style": "invis", "label": "", "margin": "2"}
            graph = Digraph(f"cluster_{symbol_id}", graph_attr=unseen)
        _add(graph, symbol_id, _spelled(self.look.symbol(symbol)))
        if symbol.role is Role.PORT and symbol.scope.parent:
            graph = home = self._graph(symbol.scope.parent)  # its tags speak of the wires outside
        for link in tagged:
            _add(graph, f"{link_id(link)}_tag", self._link_looks(link)[1])
        if graph is not home:
            home.subgraph(graph)

    def _add_column(self, scope: Scope, role: Role, symbol_ids: list[str]) -> None:
        """Line up ports. A few on a flat circuit keep their order; others go where wires lead."""
        column = Digraph(graph_attr={"rank": _RANKS[role]})
        for symbol_id in symbol_ids:
            column.node(symbol_id)
        if len(self.view.wiring.scopes) == 1 and len(symbol_ids) <= _LONGEST_ORDERED_COLUMN:
            leaving = sum(link.tail.symbol in symbol_ids for link in self.view.links)
            spacing = str(max(1, leaving // len(symbol_ids)))
            for above, below in pairwise(symbol_ids):
                column.edge(above, below, style="invis", minlen=spacing)
        self._graph(scope).subgraph(column)

    def _link_looks(self, link: Link) -> tuple[str, str]:
        """The attributes of a link's wire and of its tag, which few links do not share."""
        kind = self.look.kind(link)
        if kind not in self.link_looks:
            self.link_looks[kind] = _spelled(self.look.wire(link)), _spelled(self.look.tag(link))
        return self.link_looks[kind]

    def _add_edges(self, link: Link) -> None:
        """An edge's `weight` here is Graphviz's: how hard it tries to keep the edge short."""
        name, look = link_id(link), self._link_looks(link)[0]
        source, target = self.symbols[link.tail.symbol], self.symbols[link.head.symbol]
        tail, head = (
            _anchor(source, link.tail.pin, "o", "e"),
            _anchor(target, link.head.pin, "i", "w"),
        )
        if link.is_feedback:
            self._add_feedback(link, look, tail)
            return
        if source.scope is target.scope and source.scope.parent:
            look += " weight=3"
        if target.dont_care is not None and not link.dont_care:
            look += " minlen=2"
        if self.view.has_tag(link):
            # A wire that must leave and arrive level bends, which is too much in a crowd.
            start = tail if link.tail.pin is not None else source.id
            end = f"{name}_tag" if target.scope in self.crowded else f"{name}_tag:w"
            _add(self.top, f"{start} -> {end}", f"{look} id={name}_in arrowhead=none")
            tail, look = f"{name}_tag:e", f"{look} weight=4"
        if target.role in _PLAIN_NAMES:
            look += " arrowhead=none"
        _add(self.top, f"{tail} -> {head}", f"{look} id={name}")

    def _add_feedback(self, link: Link, look: str, end: str) -> None:
        """Written backwards, so that a delay stands before the gates that read it."""
        name, delay = link_id(link), self.symbols[link.head.symbol]
        start = delay.id if delay.scope.parent else f"{delay.id}:s"  # a frame leaves no room below
        look = f"{look.replace('arrowhead', 'arrowtail')} dir=back weight=0"
        if self.view.has_tag(link):
            _add(self.top, f"{start} -> {name}_tag:w", f"{look} id={name}")
            start, name, look = f"{name}_tag:e", f"{name}_in", f"{look} dir=none"
        _add(self.top, f"{start} -> {end}", f"{look} id={name}")
        if self.is_polished and (last := next(reversed(self.symbols.values()))).role is Role.OUTPUT:
            # Nothing else may say that the loop's gates stand before the outputs.
            self.top.edge(link.tail.symbol, last.id, style="invis", weight="0")


def _anchor(symbol: Symbol, pin: int | None, pins: str, side: str) -> str:
    if pin is not None:
        return f"{symbol.id}:{pins}{pin}:{side}"
    return symbol.id if symbol.role is Role.GATE else f"{symbol.id}:{side}"
