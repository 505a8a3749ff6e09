"""What is written on each symbol and tag, as Graphviz labels that stay text and fit their shapes.

The page's script rewrites the lines of size 10, and knows a gate's value from its rule by weight.
"""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from math import ceil, hypot
from operator import mul
from typing import Any, NamedTuple

from gatesim.model.buses import bus_value
from gatesim.model.wiring import Scope
from gatesim.render.diagram.bundling import range_name
from gatesim.render.diagram.view import Link, Role, Symbol, View, delay_at, enclosing, sources
from gatesim.render.text import shortened, shown
from gatesim.render.trace import short_rule, value_text
from gatesim.support.errors import counted, printable
from gatesim.support.numbers import Number, as_doubles

# Blue and vermilion, which colour-blind readers can also tell apart.
COLORS = {
    "ink": "#1F2933",
    "plain": "#52606D",
    "positive": "#0072B2",
    "negative": "#C44E00",
    "idle": "#939EAA",
    "lit": "#FFD95A",
    "below": "#7B3FA0",
    "shaded": "#DCC8F0",
    "input": "#EEF2F6",
    "gate": "#FFF8E6",
    "output": "#E3F5E9",
    "delay": "#DDEBF7",
    "border": "#BCC5CE",
}
FONT = "Helvetica,Arial,sans-serif"

_LINE_LENGTH = 26
_LONGEST_TEXT = 4 * _LINE_LENGTH
_LINE_HEIGHT = 1.2


_WEIGHTS_ON_A_LINE = 8
_LONGEST_VALUE = 26


class Line(NamedTuple):
    text: str
    size: float
    bold: bool = False
    color: str = ""


def lines(text: str, size: float, bold: bool = False, color: str = "") -> list[Line]:
    """Long text is wrapped, and very long text loses its middle."""
    if 0 < len(text) <= _LINE_LENGTH:
        return [Line(printable(text), size, bold, color)]
    text = printable(shortened(text, _LONGEST_TEXT, _LONGEST_TEXT // 2)) or " "
    starts = range(0, len(text), _LINE_LENGTH)
    return [Line(text[start : start + _LINE_LENGTH], size, bold, color) for start in starts]


def label(content: Sequence[Line]) -> str:
    return f"<{markup(content)}>"


def markup(content: Sequence[Line]) -> str:
    """Several lines go in a table, because Graphviz sets lines split by `<BR/>` too close."""
    if len(content) == 1:
        return _line_markup(content[0])
    return table([f"<TD>{_line_markup(line)}</TD>" for line in content])


def table(rows: Iterable[str], padding: int = 0) -> str:
    body = "</TR><TR>".join(rows)
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="{padding}"><TR>{body}</TR></TABLE>'


@lru_cache(maxsize=1024)
def _line_markup(line: Line) -> str:
    # Graphviz expands escapes such as \N even in an HTML label.
    text = html.escape(line.text, quote=False).replace("\\", "\\\\")
    color = f' COLOR="{line.color}"' if line.color else ""
    return f'<FONT POINT-SIZE="{line.size}"{color}>{f"<B>{text}</B>" if line.bold else text}</FONT>'


def diameter(content: Sequence[Line]) -> float:
    """The size in points of a circle around these lines.

    Graphviz would fit a circle around their bounding box, which is far larger.
    """
    top = sum(line.size for line in content) * _LINE_HEIGHT / 2
    widest = 0.0
    for line in content:
        bottom = top - line.size * _LINE_HEIGHT
        widest = max(widest, hypot(_width(line), 2 * max(abs(top), abs(bottom)) - line.size / 2))
        top = bottom
    return widest + 8


@lru_cache(maxsize=1024)
def _width(line: Line) -> float:
    return sum(map(_ems, line.text)) * line.size * (1.08 if line.bold else 1)


@cache
def _ems(character: str) -> float:
    """About how wide a character is in Helvetica, erring on the wide side."""
    if character in " .,:/[]()iljtf":
        return 0.33
    if character in "mwMW@%" or not (character.isascii() or character in "Σ−≥"):
        return 1.05
    return 0.75 if character.isupper() else 0.6


def weight_texts(weights: Sequence[Number]) -> list[str]:
    """The weights of a bus go high bit first, unless a pattern says it all."""
    texts = [f"+{shown(weight)}" if weight > 0 else shown(weight) for weight in weights]
    if len(texts) > 1 and len(set(texts)) == 1:
        return [f"{texts[0]} each"]
    if len(texts) > _WEIGHTS_ON_A_LINE and all(a == 2 * b for a, b in pairwise(weights)):
        return [f"{texts[0]}, …, {texts[-2]}, {texts[-1]}"]
    step = ceil(len(texts) / ceil(len(texts) / _WEIGHTS_ON_A_LINE))
    return [", ".join(texts[start : start + step]) for start in range(0, len(texts), step)]


def small_print(text: str) -> list[Line]:
    return lines(text, 9, color=COLORS["plain"]) if text else []


class Wording:
    """The text of one view, with the value on every node if there are `values`."""

    def __init__(self, view: View, values: Sequence[Any] | None) -> None:
        self.view, self.wiring, self.values = view, view.wiring, values
        self._rules: dict[int, list[Line]] = {}  # by id, since a large netlist repeats a few gates

    def symbol(self, symbol: Symbol) -> list[Line]:
        match symbol.role:
            case Role.GATE:
                return self._gate(symbol)
            case Role.DELAY:
                return self._delay(symbol)
            case Role.BOX:
                return self._box(symbol)
            case Role.CONSTANT:
                value = self._value(symbol, [self.view.perceptron(symbol.nodes[0])()])
                return [*lines(self._name(symbol), 12, bold=True), Line(f"always {value}", 10)]
            case Role.PORT | Role.NAME if len(symbol.nodes) == 1:
                return lines(symbol.name, 10, color=COLORS["plain"])
            case Role.PORT | Role.NAME:
                return self._with_value(symbol, lines(symbol.name, 10, color=COLORS["plain"]))
            case Role.INPUT | Role.OUTPUT | Role.STUB:
                return self._with_value(symbol, lines(symbol.name, 12))

    def tag(self, link: Link) -> tuple[list[Line], list[str]]:
        """The small print of a link's tag, and the lines of its weights."""
        kind = "wires" if link.nodes[0] in self.wiring.real else "bits"
        width = f"{len(link.nodes)} {kind}" if len(link.nodes) > 1 else ""
        notes = filter(None, (link.tap, width, "don't care" if link.dont_care else ""))
        has_weights = link.weights and self.view.selection.weights
        return small_print(", ".join(notes)), weight_texts(link.weights) if has_weights else []

    def is_dont_care(self, symbol: Symbol) -> bool:
        dont_care = symbol.dont_care
        if self.values is None or dont_care is None:
            return False
        return bool(self.wiring.is_on(dont_care, self.values[dont_care]))

    def _value(self, symbol: Symbol, values: Sequence[Any]) -> str:
        """A real number, a bit at its level, or the number that a bus spells."""
        if self.is_dont_care(symbol):
            return "–"
        real, levels = self.wiring.real, symbol.scope.netlist.levels
        if len(values) > 1 and real.isdisjoint(symbol.nodes):
            return shown(bus_value(values))
        pairs = zip(values, symbol.nodes, strict=True)
        return ", ".join(value_text(v, node in real, levels) for v, node in pairs).replace("-", "−")

    def _present(self, symbol: Symbol) -> str:
        assert self.values is not None
        return self._value(symbol, [self.values[node] for node in symbol.nodes])

    def _with_value(self, symbol: Symbol, name: list[Line]) -> list[Line]:
        if self.values is None:
            return name
        last, value = name[-1], shortened(self._present(symbol), _LONGEST_VALUE, tail=12)
        return [*name[:-1], last._replace(text=f"{last.text} = {value}")]

    def _name(self, symbol: Symbol) -> str:
        """A gate's name in the graph, and so in `trace`, less what the frames around it say."""
        names = [self.wiring.names[node] for node in symbol.nodes]
        for frame in reversed(enclosing(symbol.scope)):
            names = [name.removeprefix(f"{frame.name}.") for name in names]
        return names[0] if len(names) == 1 else range_name(names)

    def _gate(self, symbol: Symbol) -> list[Line]:
        node, name = symbol.nodes[0], self._name(symbol)
        gate = self.view.perceptron(node)
        written = self.wiring.gates[node - self.wiring.input_count]
        kind = "" if gate.is_smooth else written.kind
        own_name = "" if symbol.name == name else symbol.name
        content = small_print(_copies(symbol, ": ".join(filter(None, (own_name, kind)))))
        content += lines(name, 12, bold=True)
        if written.blank:
            content += small_print("to be learned")
        elif self.view.selection.weights or not kind:
            if id(gate) not in self._rules:
                self._rules[id(gate)] = lines(short_rule(gate), 10)
            content += self._rules[id(gate)]
        if self.values is None:
            return content
        texts = [f"→ {self._present(symbol)}"]
        if symbol.copies == 1:
            total = sum(map(mul, gate.weights, self.wiring.summands(node, self.values)))
            texts.insert(0, f"Σ = {shown(as_doubles(total) if gate.is_smooth else total)}")
        is_long = not self.wiring.real.isdisjoint((node, *self.wiring.fan_in(node)))
        for text in texts if is_long else [" ".join(texts)]:
            content += lines(text, 10, bold=True)
        return content

    def _delay(self, symbol: Symbol) -> list[Line]:
        delays = list(filter(None, (delay_at(self.wiring, node) for node in symbol.nodes)))
        start = self._value(symbol, [delay.start for delay in delays])
        content = [*small_print("DELAY"), *lines(symbol.name, 12, bold=True)]
        content += small_print(f"starts at {start}")
        if self.values is None:
            return content
        later = [self._next_value(node, self.values) for node in symbol.nodes]
        now = f"now {self._present(symbol)}, next {self._value(symbol, later)}"
        return content + lines(now, 10, bold=True)

    def _next_value(self, delay: int, values: Sequence[Any]) -> Any:
        """A delay that holds a bit may read a smooth unit, under `--activation`."""
        wiring, [source] = self.wiring, sources(self.wiring, delay)
        return values[source] if delay in wiring.real else int(wiring.is_on(source, values[source]))

    def _box(self, symbol: Symbol) -> list[Line]:
        title = lines(symbol.name, 12, bold=True)
        return title + small_print(_copies(symbol, _contents(symbol.scope)))


def _copies(symbol: Symbol, text: str) -> str:
    if symbol.copies == 1:
        return text
    return f"{symbol.copies} × {text}" if text else f"{symbol.copies} gates"


def _contents(scope: Scope) -> str:
    gates, delays = counted(scope.netlist.size.gates, "gate"), len(scope.netlist.cuts)
    return f"{gates}, {counted(delays, 'delay')}" if delays else gates
