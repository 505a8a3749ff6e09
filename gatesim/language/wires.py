"""Wires by name: the lists that declare them, the buses that they form, and the ports of a call."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple, NoReturn

from gatesim.language import yaml_tree
from gatesim.language.constants import Numbers, full_name, sliced_wires, whole
from gatesim.language.parser import parse_expression
from gatesim.language.syntax import Chain, Literal, Ref, Snippet, Term, spelled, truth_value
from gatesim.language.yaml_tree import Node, Pairs
from gatesim.model.buses import bus_wires, group_buses, positions_by_name, split_bit
from gatesim.model.stock import STOCK_GATES
from gatesim.perceptron import Activation
from gatesim.support.errors import GatesimError, Location, Source, listed, suggest
from gatesim.support.limits import MAX_WIRES

_PIECE = re.compile(r"(?:`(?:[^`]++|``)*+`|[^,])+")
_INDEXED = re.compile(r"[^\W\d]\w*\[.*\]", re.DOTALL)
_HINTS = {"": "list the names in square brackets, as in [a, b]"}

Bus = tuple[str, ...]
"""Wires, high bit first."""

Signal = str | Bus


class Name(NamedTuple):
    ref: Ref
    snippet: Snippet


class Port(NamedTuple):
    name: str
    width: Term | None  # None for a single wire
    snippet: Snippet


def literal_name(snippet: Snippet) -> Name:
    return Name(Ref(snippet.text, (), 0, 0), snippet)


def read_name(snippet: Snippet) -> Name:
    """`c[i+1]` and names in backticks are parsed. Any other text is a name as it stands."""
    if not snippet.text.startswith("`") and not _INDEXED.fullmatch(snippet.text):
        return literal_name(snippet)
    root = parse_expression(snippet).root
    if not isinstance(root, Ref):
        snippet.fail(root, "expected a name", "put commas between names")
    return Name(root, snippet)


def split_names(line: Snippet) -> Iterator[Name]:
    for piece in _PIECE.finditer(line.text):
        if text := piece[0].strip():
            yield read_name(Snippet(text, line.source, line.line, line.column + piece.start()))


def read_names(node: Node) -> list[Snippet]:
    """The entries of a list, or of one line with commas."""
    if isinstance(node, Snippet):
        return [name.snippet for name in split_names(node)]
    return list(map(_entry, yaml_tree.items(node)))


def _entry(node: Node) -> Snippet:
    """A name, perhaps written as `{wire: "a[4]"}`."""
    if isinstance(node, Pairs):
        node = yaml_tree.fields(node, ["wire"], 'wire: "a[4]"', _HINTS).get("wire", node)
    return yaml_tree.scalar(node, "a name", "a")


def read_ports(node: Node) -> list[Port]:
    """The ports of a list, or of a line such as `a[n], b[n], cin`."""
    if not isinstance(node, Snippet):
        return list(map(_listed_port, yaml_tree.items(node)))
    ports = []
    for ref, snippet in split_names(node):
        width = ref.indices[0] if ref.indices else None
        if len(ref.indices) > 1 or (ref.low and ref.low != Literal(0, ref.low.at)):
            snippet.fail(ref, "a bus has one width", "write it like a[4], which is a[3..0]")
        if width and ref.low:
            width = Chain(["+"], [width, Literal(1, ref.low.at)], ref.low.at)
        ports.append(Port(ref.name, width, snippet))
    return ports


def _listed_port(node: Node) -> Port:
    """An entry of a list is a bus if it looks like `a[n]`, and otherwise a name."""
    entry = _entry(node)
    if yaml_tree.is_empty(node):
        yaml_tree.refuse(node, "this port has no name", "name it, or remove the entry")
    if entry is node and _INDEXED.fullmatch(entry.text) and not re.search(r",|\.\.", entry.text):
        with suppress(GatesimError):
            return read_ports(entry)[0]
    return Port(entry.text, None, entry)


def port_widths(ports: Sequence[Port], numbers: Numbers) -> list[int | None]:
    """Each bus's width, or None for a wire. Too many wires are refused before any is made."""
    widths: list[int | None] = []
    total = 0
    for name, term, snippet in ports:
        width = None if term is None else whole(term, numbers, snippet)
        if width is not None and width < 1:
            advice = f'here {name}[4] declares 4 wires; a single one is {{wire: "{name}[0]"}}'
            snippet.fail(0, f"the bus '{name}' has no wires", advice)
        total += width or 1
        if total > MAX_WIRES:
            message = f"these ports have more than {MAX_WIRES:,} wires"
            snippet.fail(0, message, "that is gatesim's limit; make the buses narrower")
        widths.append(width)
    return widths


def port_wires(name: str, width: int | None) -> list[str]:
    return [name] if width is None else bus_wires(name, width)


def real_wires(entries: Sequence[Snippet], inputs: Sequence[str], numbers: Numbers) -> set[str]:
    """The inputs that `real` lists. A bus goes by its name, or as it was declared."""
    buses = [(name, at) for name, at in group_buses(inputs) if name != inputs[at[0]]]
    known = {f"{name}[{len(at)}]": at for name, at in buses} | positions_by_name(*inputs)
    real: set[str] = set()
    for entry in entries:
        ref = (literal_name(entry) if entry.text in known else read_name(entry)).ref
        names = sliced_wires(ref, numbers, entry) if ref.low else [full_name(ref, numbers, entry)]
        for name in names:
            if name not in known:
                advice = suggest(name, known, f"the inputs are {listed(inputs) or 'none'}")
                entry.fail(0, f"real lists inputs, and '{name}' is not one", advice)
            real.update(inputs[at] for at in known[name])
    return real


def parse_ports(text: str, numbers: Numbers | None = None) -> list[str]:
    """The wires that a line of ports declares.

    >>> parse_ports("a[2], cin")
    ['a[1]', 'a[0]', 'cin']
    """
    ports = read_ports(Snippet(text, Source("<ports>", text)))
    widths = port_widths(ports, numbers or {})
    return [w for port, n in zip(ports, widths, strict=True) for w in port_wires(port.name, n)]


def bits_of(signal: Signal) -> Bus:
    return (signal,) if isinstance(signal, str) else signal


class Wires:
    """Every wire of one circuit. All are known before any gate is made, so order is free."""

    def __init__(self) -> None:
        self.signals: dict[str, Signal] = {}
        self.inferred: dict[str, Bus] = {}  # buses that no port declares, driven as a whole
        self._bits: dict[str, list[tuple[int, str]]] | None = None

    def add(self, wires: Sequence[str]) -> None:
        self.signals.update(zip(wires, wires, strict=True))

    def add_bus(self, name: str, bus: Bus) -> None:
        self.add(bus)
        self.inferred[name] = bus
        self._bits = None

    def find(self, name: str) -> Signal | None:
        """A wire, or else the bus of that name if its indices have no gap."""
        if name not in self.signals:
            bits = sorted(self._bits_by_bus().get(name, ()), reverse=True)
            if not bits or bits[0][0] - bits[-1][0] >= len(bits):
                return None
            self.signals[name] = tuple(wire for _, wire in bits)
        return self.signals[name]

    def width(self, name: str) -> int:
        return len(bits_of(self.find(name) or name))

    def _bits_by_bus(self) -> dict[str, list[tuple[int, str]]]:
        if self._bits is None:
            self._bits = {}
            for name, signal in self.signals.items():
                if name == signal and (bit := split_bit(name)):
                    self._bits.setdefault(bit[0], []).append((bit[1], name))
        return self._bits

    def is_truth(self, ref: Ref, snippet: Snippet) -> bool:
        """Whether this is the constant `true` or `false`. A wire or a bus of that name wins."""
        return truth_value(ref, snippet) is not None and self.find(ref.name) is None

    def read(self, ref: Ref, numbers: Numbers, snippet: Snippet) -> Signal:
        if ref.low:
            names = sliced_wires(ref, numbers, snippet)
            for name in filterfalse(self.signals.__contains__, names):
                self._refuse(name, numbers, snippet.locate(ref.at, ref.last))
            return tuple(wire for name in names for wire in bits_of(self.signals[name]))
        name = full_name(ref, numbers, snippet) if ref.indices else ref.name
        signal = self.signals.get(name) or self.find(name)
        if signal is None:
            self._refuse(name, numbers, snippet.locate(ref.at, ref.last))
        return signal

    def read_entry(self, entry: Snippet, numbers: Numbers) -> Signal:
        """An entry of a gate's `inputs` or a key of its `weights`: any name, or `a[i]`."""
        signal = self.signals.get(entry.text)
        if signal is not None:
            return signal
        ref, snippet = _read_name(entry)
        return self.read(ref, numbers, snippet)

    def _refuse(self, name: str, numbers: Numbers, where: Location) -> NoReturn:
        buses = self._bits_by_bus()
        bit = split_bit(name)
        if name in buses:
            indices = sorted(index for index, _ in buses[name])
            gap = next(k for k, index in enumerate(indices, indices[0]) if index != k)
            advice = f"drive {name}[{gap}], or name the wires one by one"
            raise GatesimError(f"the bus '{name}' has a gap", where, advice)
        if bit and bit[0] in buses:
            indices = sorted(index for index, _ in buses[bit[0]])
            if indices[-1] - indices[0] < len(indices):
                advice = f"'{bit[0]}' runs from {bit[0]}[{indices[0]}] to {bit[0]}[{indices[-1]}]"
            else:
                advice = f"'{bit[0]}' has the indices {listed(map(str, indices))}"
        else:
            advice = _advice_on_unknown(name, [*numbers, *buses, *self.signals])
        raise GatesimError(f"unknown wire '{name}'", where, advice)


def _advice_on_unknown(name: str, known: list[str]) -> str:
    if name.upper() in STOCK_GATES and name.upper() not in map(str.upper, known):
        return f"give the gate its inputs, as in {name}(a, b)"
    if name.lower() in ("1", "+1", "-1", "true"):
        return "the weight of a constant input is the gate's bias: write it as bias: -1.5"
    if name[1:] in known and name[0] in "~!¬-":
        return f"only names go here: add a gate such as not_{name[1:]}: ~{name[1:]}, and use that"
    if 1 < len(name) < 10 and set(name).issubset(known):
        return f"if it is a product, write {' & '.join(name)}"
    if name.lower() in list(Activation):
        return "if this is a gate's activation, indent it under that gate"
    as_word = re.compile(rf"(?<![\w\[]){re.escape(name)}(?![\w\[])")
    if whole := next(filter(as_word.search, known), None):
        return (
            f"'{whole[:40]}' is one name. If you meant a list, write it like [a, b]; "
            f"if not, put the name in backticks: {spelled(whole[:40])}"
        )
    return suggest(name, known, "make it an input, or drive it with a gate")


_read_name = lru_cache(maxsize=256)(read_name)


def port_groups(ports: Bus) -> list[tuple[str, list[int]]]:
    return _groups(*ports)


@lru_cache(maxsize=256, typed=True)
def _groups(*ports: str) -> list[tuple[str, list[int]]]:
    return group_buses(ports)


def connect(ports: Bus, signals: Sequence[Bus], wired: dict[int, str]) -> None:
    """Put signals on the free ports in order.

    A bus that meets a bus as wide goes high bit to high bit, however the ports are listed.
    """
    by_start = {min(positions): positions for _, positions in port_groups(ports)}
    free = (position for position in range(len(ports)) if position not in wired)
    for signal in signals:
        for bit, wire in enumerate(signal):
            position = next(free)
            if bit == 0 and len(signal) > 1:
                group = by_start.get(position, ())
                if len(group) == len(signal) and wired.keys().isdisjoint(group):
                    wired.update(zip(group, signal, strict=True))
                    break
            wired[position] = wire
