"""A state diagram as DOT, in the notation of textbooks.

An output that depends on the state alone stands in the state, as in a Moore machine. The others
follow a slash on the arrows, as in a Mealy machine.
"""

from __future__ import annotations

from cmath import rect, tau
from collections.abc import Collection, Iterable, Sequence
from textwrap import fill
from typing import Any

import networkx as nx
from graphviz import Digraph

from gatesim.model.buses import declared_ports, group_buses
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY
from gatesim.render.diagram.lettering import COLORS, FONT, Line, diameter, label, lines
from gatesim.render.text import shortened, shown
from gatesim.simulate.ticks.states import Move, State
from gatesim.support.errors import printable

_EITHER = "x"
_LINE_LENGTH, _MOST_PATTERNS = 12, 8
_LARGEST_CIRCLE = 110  # points across
_SMALLEST_RING, _RING_GAP = 5, 60
# Loops point out of a ring: up, right, down and left.
_LOOP_PORTS = [
    {"tailport": tail, "headport": head}
    for tail, head in (("nw", "ne"), ("ne", "se"), ("s", "s"), ("sw", "nw"))
]


class StateDiagram:
    def __init__(self, wiring: Wiring, graph: nx.DiGraph[State], held: Iterable[str] = ()) -> None:
        self._graph, self._held = graph, list(held)
        self._inputs, self._delays = graph.graph["inputs"], graph.graph["delays"]
        self._outputs = graph.graph["outputs"]
        self._real = {w for w in (*self._delays, *self._outputs) if wiring.node(w) in wiring.real}
        self._symbols = "01" if wiring.netlist.levels == BINARY else "−+"
        rows = {state: [move.outputs for move in self._moves_from(state)] for state in graph}
        self._first_outputs = {state: outputs[0] for state, outputs in rows.items()}
        places = [at for at in _by_bus(self._outputs) if self._outputs[at] not in self._delays]
        self._mealy = [
            at for at in places if any(len({o[at] for o in row}) > 1 for row in rows.values())
        ]
        self._moore = [at for at in places if at not in self._mealy]

    def __call__(self, **attributes: str) -> str:
        graph, font = self._graph, {"fontname": FONT, "fontcolor": COLORS["ink"]}
        layout = {"rankdir": "LR", "nodesep": "0.35", "ranksep": "0.45", "pad": "0.2"}
        turns = self._ring()
        layout |= {"layout": "neato"} if turns else {}
        dot = Digraph(
            graph_attr={**layout, **font, "label": label(self._key()), **attributes},
            node_attr={**font, "color": COLORS["ink"], "fillcolor": COLORS["delay"]},
            edge_attr={**font, "color": COLORS["plain"], "arrowsize": "0.8", "penwidth": "1.3"},
        )
        ids = {state: f"state{at}" for at, state in enumerate(graph)}
        texts = {state: self._state_text(state) for state in graph}
        size = max(40, *map(diameter, texts.values()))
        shape = {"shape": "circle", "fixedsize": "true", "width": f"{size / 72:.2f}"}
        dot.attr("node", style="filled", **(shape if size <= _LARGEST_CIRCLE else {"shape": "box"}))
        for state, text in texts.items():
            is_start = state == graph.graph["start"]
            marks = {"penwidth": "2.6", "fillcolor": COLORS["lit"]} if is_start else {}
            if turns:
                place = rect(len(graph) * (size + _RING_GAP) / 72 / tau, turns[state] * tau)
                marks["pos"] = f"{place.imag:.3f},{place.real:.3f}!"
            dot.node(ids[state], label(text), **marks)
        for tail, head in graph.edges:
            text = [line for move in graph[tail][head]["moves"] for line in self._move_text(move)]
            look, words = {}, label(text) if text else ""
            if turns and tail == head:
                look = _LOOP_PORTS[round(4 * turns[tail]) % 4]
            elif turns:  # a plain label would lie on its arrow
                look, words = {"taillabel": words, "labelangle": "-28", "labeldistance": "3"}, ""
            dot.edge(ids[tail], ids[head], words, **look)
        source: str = dot.source
        return source

    def _moves_from(self, state: State) -> list[Move]:
        return [move for edge in self._graph[state].values() for move in edge["moves"]]

    def _ring(self) -> dict[State, float]:
        """How far around a circle each state stands, if they follow in turn as in a counter."""
        graph = self._graph
        onward = {len(graph[state]) - graph.has_edge(state, state) for state in graph}
        if len(graph) < _SMALLEST_RING or onward != {1} or not nx.is_strongly_connected(graph):
            return {}
        return {state: at / len(graph) for at, state in enumerate(graph)}

    def _values_text(
        self, wires: Sequence[str], values: Sequence[Any], places: Iterable[int]
    ) -> str:
        words = [
            shown(values[at]) if wires[at] in self._real else self._symbols[int(values[at])]
            for at in places
        ]
        return (" " if self._real or self._symbols != "01" else "").join(words)

    def _state_text(self, state: State) -> list[Line]:
        text = lines(self._values_text(self._delays, state, _by_bus(self._delays)), 14, bold=True)
        if self._moore:
            outputs = self._values_text(self._outputs, self._first_outputs[state], self._moore)
            text += lines(f"/ {outputs}", 12, color=COLORS["negative"])
        return text

    def _move_text(self, move: Move) -> list[Line]:
        if not self._inputs:
            return []
        spelling = str.maketrans("01-", self._symbols + _EITHER)
        order = _by_bus(self._inputs)
        words = sorted(
            "".join(bits[at] for at in order).translate(spelling) for bits in move.inputs
        )
        if len(words) > _MOST_PATTERNS:
            words[_MOST_PATTERNS - 1 :] = [
                f"{len(words) - _MOST_PATTERNS + 1:,}\N{NO-BREAK SPACE}more"
            ]
        text = fill(", ".join(words), _LINE_LENGTH, break_long_words=False)
        if self._mealy:
            text += f" / {self._values_text(self._outputs, move.outputs, self._mealy)}"
        return [Line(f" {line} ", 12) for line in text.splitlines()]

    def _key(self) -> list[Line]:
        def names(wires: Sequence[str], outputs: Collection[int]) -> str:
            after = declared_ports([self._outputs[at] for at in outputs])
            return f"{declared_ports(wires)} / {after}" if outputs else declared_ports(wires)

        notes = [f"in a state: {names(self._delays, self._moore)}"]
        if self._inputs:
            notes.append(f"on an arrow: {names(self._inputs, self._mealy)}")
        if self._held:
            notes.append(f"held: {', '.join(self._held)}")
        moves = (move for state in self._graph for move in self._moves_from(state))
        either = any("-" in pattern for move in moves for pattern in move.inputs)
        notes.append("the start has a thick ring" + f"; {_EITHER} is either value" * either)
        title = Line(printable(shortened(self._graph.name, 80)), 13, bold=True)
        notes = [printable(shortened(note, 120)) for note in notes]
        return [Line(" ", 8), title, *(Line(note, 11, color=COLORS["plain"]) for note in notes)]


def _by_bus(wires: Sequence[str]) -> list[int]:
    """The places of wires as the key lists them: a bus together, and its high bit first."""
    return [at for _, places in group_buses(wires) for at in places]
