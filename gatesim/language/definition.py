"""A circuit as its file states it, before params are set, and the names that it can call."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from gatesim.language import yaml_tree
from gatesim.language.constants import whole
from gatesim.language.statements import (
    Assignment,
    Statement,
    read_activation,
    read_claims,
    read_expression,
    read_gates,
    steps,
)
from gatesim.language.syntax import IDENTIFIER, Call, Expression, Keyword, Snippet
from gatesim.language.wires import Port, read_names, read_ports
from gatesim.language.yaml_tree import Node, refuse
from gatesim.model.netlist import Netlist
from gatesim.perceptron import BINARY, Activation, Levels, checked_levels
from gatesim.support.errors import GatesimError, Source
from gatesim.support.numbers import parse_number

FORMAT = 1
KEYS = (
    *("format", "name", "description", "params", "levels", "activation", "inputs", "real"),
    *("outputs", "named_ports", "use", "circuits", "gates", "dont_care", "expect"),
)
_HINTS = {
    "": "if it is a gate or a part of one, indent it under gates:",
    **dict.fromkeys(("weights", "bias", "threshold"), "it goes under a gate's name, in gates:"),
}


@dataclass(eq=False, repr=False)
class Definition:
    name: str
    source: Source
    line: int = 0
    parent: Definition | None = None
    description: str = ""
    levels: Levels = BINARY
    activation: Activation = Activation.STEP  # of the gates that state none
    named_ports: bool = True
    params: dict[str, int] = field(default_factory=dict)
    inputs: list[Port] = field(default_factory=list)
    real: list[Snippet] = field(default_factory=list)
    outputs: list[Port] | None = None  # None in a file that only holds `circuits`
    gates: list[Statement] = field(default_factory=list)
    dont_cares: list[tuple[Snippet, Expression]] = field(default_factory=list)
    claims: list[Statement] = field(default_factory=list)
    circuits: dict[str, Definition] = field(default_factory=dict)
    uses: list[Snippet] = field(default_factory=list)
    used: dict[str, list[Definition | Netlist]] = field(default_factory=dict)  # the loader fills it

    def scopes(self) -> Iterator[Definition]:
        """This definition, and those around it."""
        scope: Definition | None = self
        while scope:
            yield scope
            scope = scope.parent

    def local_definitions(self) -> Iterator[Definition]:
        """Those under its `circuits`, at any depth."""
        for inner in self.circuits.values():
            yield inner
            yield from inner.local_definitions()

    def settings(self, call: Call) -> list[Keyword]:
        """The arguments of a call that name its params."""
        return [keyword for keyword in call.keywords if keyword.key.name in self.params]

    def forget_gates(self) -> None:
        """Free the parsed gates once they are made. The claims keep this definition alive."""
        self.gates.clear()
        self.expressions.clear()

    @cached_property
    def expressions(self) -> list[Expression]:
        """The expressions that make its gates."""
        drivers = (step.driver for step in steps(self.gates) if isinstance(step, Assignment))
        conditions = [condition for _, condition in self.dont_cares]
        return [driver for driver in drivers if isinstance(driver, Expression)] + conditions


def read_definition(source: Source, name: str) -> Definition:
    """The circuit in a YAML file. It is called `name` unless the file says otherwise."""
    return _read(yaml_tree.read_document(source), name, None)


def _read(node: Node, name: str, parent: Definition | None) -> Definition:
    _check_format(node)
    found = yaml_tree.fields(node, KEYS, "inputs: [a, b]", _HINTS)
    nothing = Snippet("", node.source, node.line, node.column)

    def text(key: str) -> str:
        return yaml_tree.scalar(found.get(key, nothing), "text", f"{key}: xor").text

    made = Definition(text("name") or name, node.source, node.line, parent, text("description"))
    made.levels = parent.levels if parent else BINARY
    if "levels" in found:
        made.levels = _read_levels(found["levels"])
    inherited = parent.activation if parent else Activation.STEP
    made.activation = read_activation(found.get("activation"), inherited)
    if text("named_ports").lower() not in ("", "true", "false"):
        refuse(found["named_ports"], "named_ports must be true or false")
    made.named_ports = text("named_ports").lower() != "false"
    made.params = _read_params(found.get("params", nothing))
    if parent or not found.keys().isdisjoint({"inputs", "real", "outputs", "gates", "expect"}):
        for side, example in (("inputs", "[a, b]"), ("outputs", "[y]")):
            if side not in found:
                advice = f"add a line like {side}: {example}"
                refuse(nothing, f"'{made.name}' has no {side}", advice)
        if isinstance(count := found["inputs"], Snippet) and count.text.isdecimal():
            advice = "name them, as in [x1, x2], or declare a bus, as in x[2]"
            refuse(count, "inputs are given by name, not by number", advice)
        made.inputs = read_ports(found["inputs"])
        made.real = read_names(found.get("real", nothing))
        made.outputs = read_ports(found["outputs"])
    made.uses = [
        yaml_tree.scalar(entry, "a file's name", "use: [other.yaml]")
        for entry in yaml_tree.items(found.get("use", nothing))
    ]
    for key, value in yaml_tree.pairs(found.get("circuits", nothing), "half_adder:"):
        made.circuits[key.text] = _read(value, key.text, made)
    made.gates = read_gates(found.get("gates", nothing), made.activation)
    made.dont_cares = [
        (key, read_expression(value))
        for key, value in yaml_tree.pairs(found.get("dont_care", nothing), "y: a & b")
    ]
    made.claims = read_claims(found.get("expect", nothing))
    return made


def _check_format(node: Node) -> None:
    """This comes before all else, since a later format may have keys that are unknown today."""
    for key, value in yaml_tree.pairs(node, "inputs: [a, b]"):
        if key.text.lower() == "format":
            version = yaml_tree.scalar(value, "a number", f"format: {FORMAT}").text
            if version != str(FORMAT):
                is_later = version.isdecimal() and version.strip("0")
                advice = "upgrade gatesim to read it" if is_later else f"write format: {FORMAT}"
                message = f"this file is in format '{version}', but gatesim reads format {FORMAT}"
                refuse(value, message, advice)


def _read_levels(node: Node) -> Levels:
    try:
        entries = yaml_tree.items(node)
        return checked_levels([isinstance(e, Snippet) and parse_number(e.text) for e in entries])
    except GatesimError:
        advice = "they are the numbers that stand for off and on in this circuit's weights"
        refuse(node, "levels must be [0, 1] or [-1, 1]", advice)


def _read_params(node: Node) -> dict[str, int]:
    params = {}
    for key, value in yaml_tree.pairs(node, "n: 4"):
        if not IDENTIFIER.fullmatch(key.text):
            refuse(key, f"'{key.text}' cannot name a param", "use letters, digits and _")
        default = read_expression(value)
        params[key.text] = whole(default.root, {}, default.snippet)
    return params
