"""A view as DOT: the look of every shape and link."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import graphviz

from gatesim.model.errors import counted
from gatesim.model.perceptron import BINARY
from gatesim.model.wiring import Scope
from gatesim.render.diagram_labels import (
    Line,
    diameter,
    label,
    level_label,
    lines,
    markup,
    rule_label,
    signed,
    table,
)
from gatesim.render.diagram_view import End, Link, Shape, View
from gatesim.render.text import shown

# Blue and vermilion are from Okabe and Ito's palette, which suits colour-blind readers.
COLORS = {
    "ink": "#1F2933",
    "plain": "#52606D",
    "positive": "#0072B2",
    "negative": "#C44E00",
    "idle": "#939EAA",
    "lit": "#FFD95A",
    "input": "#EEF2F6",
    "gate": "#FFF8E6",
    "output": "#E3F5E9",
    "border": "#BCC5CE",
}
_CLUSTER_FILLS = ("#F6F8FA", "#EBEFF4")
_FONT = "Helvetica,Arial,sans-serif"
_SMALLEST_CIRCLE, _LARGEST_CIRCLE = 54, 104  # points across


def dot_source(view: View, values: Sequence[int] | None = None, **attributes: str) -> str:
    """DOT for a view, lit up by the bit on every node if `values` is given."""
    source: str = _Writer(view, values).write(attributes).source
    return source


def link_id(link: Link) -> str:
    """The id of a link's last stretch. Its tag adds `_tag`, and the stretch before that `_in`."""
    return f"{link.head.shape}_{link.head.pin or link.position or int(link.dont_care)}"


class _Writer:
    def __init__(self, view: View, values: Sequence[int] | None) -> None:
        self.view, self.wiring, self.values = view, view.wiring, values
        self.shapes = {shape.id: shape for shape in view.shapes}
        self.graphs: dict[Scope, graphviz.Digraph] = {}
        self.gate_lines = {s.id: self._gate_lines(s) for s in view.shapes if s.role == "gate"}
        self.diameters = {key: diameter(content) for key, content in self.gate_lines.items()}
        fitting = [size for size in self.diameters.values() if size <= _LARGEST_CIRCLE]
        self.circle = max([_SMALLEST_CIRCLE, *fitting])

    def write(self, attributes: dict[str, str]) -> graphviz.Digraph:
        top = self.graphs[self.wiring.scopes[0]] = graphviz.Digraph()
        top.attr(rankdir="LR", newrank="true", nodesep="0.22", ranksep="0.44", pad="0.2")
        top.attr(bgcolor="white", fontname=_FONT, outputorder="edgesfirst", **attributes)
        top.attr("node", id=r"\N", fontname=_FONT, fontcolor=COLORS["ink"], color=COLORS["ink"])
        top.attr("node", shape="box", style="rounded,filled", fillcolor="white", penwidth="0.9")
        top.attr("node", width="0.28", height="0.2", margin="0.05,0.02")
        top.attr("edge", arrowsize="0.6", penwidth="1.4")
        columns: dict[str, list[str]] = defaultdict(list)
        for shape in self.view.shapes:
            self._graph(self._home(shape)).node(shape.id, **self._look(shape))
            columns[shape.role].append(shape.id)
        for link in filter(self.view.has_tag, self.view.links):
            self._add_tag(link)
        for scope in sorted(self.graphs, key=lambda scope: -scope.first_slot):
            if scope.parent:
                self.graphs[scope.parent].subgraph(self.graphs[scope])
        for role, rank in (("input", "source"), ("output", "sink")):
            with top.subgraph(graph_attr={"rank": rank}) as column:
                for shape_id in columns[role]:
                    column.node(shape_id)
        for link in self.view.links:
            self._add_edges(top, link)
        if caption := self._caption():
            top.attr(label=label([Line(text, 10, color=COLORS["plain"]) for text in caption]))
        return top

    @staticmethod
    def _home(shape: Shape) -> Scope:
        return shape.scope.parent or shape.scope if shape.role == "box" else shape.scope

    def _graph(self, scope: Scope) -> graphviz.Digraph:
        if scope not in self.graphs:
            assert scope.parent
            outer_fill = self._graph(scope.parent).graph_attr.get("fillcolor")
            look = {
                "label": label(lines(scope.name, 11, color=COLORS["plain"])),
                "labeljust": "l",
                "style": "rounded,filled",
                "color": COLORS["border"],
                "fillcolor": _CLUSTER_FILLS[outer_fill == _CLUSTER_FILLS[0]],
            }
            self.graphs[scope] = graphviz.Digraph(f"cluster{scope.first_slot}", graph_attr=look)
        return self.graphs[scope]

    def _caption(self) -> list[str]:
        caption = []
        if self.wiring.netlist.levels != BINARY:
            caption.append("Wires carry −1 or +1.")
        if self.values is not None:
            caption.append("Thick wires are on. Σ is the weighted sum of a gate's inputs.")
        if any(shape.role == "cut" for shape in self.view.shapes):
            caption.append("A dashed box is a wire from further back.")
        return [" ", *caption] if caption else []

    def _is_on(self, node: int) -> bool:
        return self.values is not None and bool(self.values[node])

    def _is_excused(self, shape: Shape) -> bool:
        return shape.excuse is not None and self._is_on(shape.excuse)

    def _look(self, shape: Shape) -> dict[str, str]:
        if shape.role == "box":
            return self._box_look(shape.scope)
        if shape.role in ("port", "name"):
            content = lines(shape.name, 10, color=COLORS["plain"])
            return {"label": label(content), "shape": "plaintext", "style": "", "width": "0.1"}
        look = {"penwidth": "1.3", "fillcolor": COLORS.get(shape.role, "white")}
        if self._is_on(shape.node) and not self._is_excused(shape):
            look = {"penwidth": "2.6", "fillcolor": COLORS["lit"]}
        if shape.role != "gate":
            look |= {"width": "0.5", "height": "0.34", "margin": "0.09,0.04"}
            if shape.role == "cut":
                look["style"] = "rounded,filled,dashed"
            return look | {"label": label(self._terminal_lines(shape))}
        look["label"] = label(self.gate_lines[shape.id])
        if self.diameters[shape.id] > _LARGEST_CIRCLE:
            return look | {"margin": "0.12,0.1"}
        return look | {"shape": "circle", "fixedsize": "shape", "width": f"{self.circle / 72:.2f}"}

    def _terminal_lines(self, shape: Shape) -> list[Line]:
        *start, last = lines(shape.name, 12)
        levels = shape.scope.netlist.levels
        if shape.role == "constant":
            value = level_label(
                self.wiring.perceptrons[shape.node - self.wiring.input_count](), levels
            )
            return [*lines(shape.name, 12, bold=True), Line(f"always {value}", 10)]
        if self.values is None:
            return [*start, last]
        level = level_label(None if self._is_excused(shape) else self.values[shape.node], levels)
        return [*start, last._replace(text=f"{last.text} = {level}")]

    def _gate_lines(self, shape: Shape) -> list[Line]:
        index = shape.node - self.wiring.input_count
        perceptron, kind = self.wiring.perceptrons[index], self.wiring.gates[index].kind
        content = lines(kind, 9, color=COLORS["plain"]) if kind else []
        content += lines(shape.name, 12, bold=True)
        if self.view.selection.weights or not kind:
            content += lines(rule_label(perceptron), 10)
        if self.values is not None:
            total = perceptron.weighted_sum(self.values[n] for n in self.wiring.fan_ins[index])
            result = level_label(self.values[shape.node], perceptron.levels)
            content += lines(f"Σ = {shown(total)} → {result}", 10, bold=True)
        return content

    def _box_look(self, scope: Scope) -> dict[str, str]:
        """A closed sub-circuit: its name between a column of inputs and a column of outputs."""
        netlist = scope.netlist
        gates = Line(counted(netlist.size.gates, "gate"), 9, color=COLORS["plain"])
        title = markup([*lines(scope.name, 12, bold=True), gates])
        cells = [
            _pin_column(netlist.inputs, "i", "LEFT"),
            f'<TD CELLPADDING="6">{title}</TD>',
            _pin_column(netlist.outputs, "o", "RIGHT"),
        ]
        content = f"<{table([''.join(cells)])}>"
        return {"label": content, "margin": "0,0.08", "fillcolor": _CLUSTER_FILLS[0]}

    def _color(self, link: Link) -> str:
        if self.values is not None and not self._is_on(link.node):
            return COLORS["idle"]
        if not link.weight:
            return COLORS["plain"]
        return COLORS["positive" if link.weight > 0 else "negative"]

    def _add_tag(self, link: Link) -> None:
        """A small node on the wire, since an edge's own label floats away or covers wires."""
        text = "don't care" if link.weight is None else signed(link.weight)
        color = self._color(link)
        ink = COLORS["plain"] if color == COLORS["idle"] else color
        content = lines(text, 10, self._is_on(link.node), ink)
        home = self._graph(self.shapes[link.head.shape].scope)
        home.node(f"{link_id(link)}_tag", label(content), color=color)

    def _add_edges(self, graph: graphviz.Digraph, link: Link) -> None:
        name, role = link_id(link), self.shapes[link.head.shape].role
        look = {"color": self._color(link)}
        if self.values is not None:
            look["penwidth"] = "2.6" if self._is_on(link.node) else "1"
        if link.dont_care or link.weight == 0:
            look["style"] = "dotted"
        elif link.weight is not None and link.weight < 0:
            look["style"] = "dashed"
        tail, head = self._anchor(link.tail, "o", "e"), self._anchor(link.head, "i", "w")
        if self.view.has_tag(link):
            graph.edge(tail, f"{name}_tag:w", id=f"{name}_in", arrowhead="none", **look)
            tail, look["weight"] = f"{name}_tag:e", "2"
        if role in ("port", "name"):
            look["arrowhead"] = "none"
        graph.edge(tail, head, id=name, **look)

    def _anchor(self, end: End, pins: str, side: str) -> str:
        if end.pin is not None:
            return f"{end.shape}:{pins}{end.pin}:{side}"
        return end.shape if self.shapes[end.shape].role == "gate" else f"{end.shape}:{side}"


def _pin_column(names: Sequence[str], prefix: str, align: str) -> str:
    rows = [
        f'<TD PORT="{prefix}{pin}" ALIGN="{align}">{markup(lines(name, 10))}</TD>'
        for pin, name in enumerate(names)
    ]
    return f"<TD>{table(rows, padding=4) if rows else ''}</TD>"
