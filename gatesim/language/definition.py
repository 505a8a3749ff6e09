"""A circuit as its file states it, before params are set, and the names that it can call.

Each statement under `gates` and `expect` is parsed once, however often a loop repeats it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from gatesim.language import yaml_tree
from gatesim.language.constants import Numbers, whole
from gatesim.language.parser import parse_expression, parse_range
from gatesim.language.syntax import IDENTIFIER, Call, Expression, Keyword, Ref, Snippet, Term
from gatesim.language.wires import Name, Port, literal_name, read_names, read_ports, split_names
from gatesim.language.yaml_tree import LOOP_KEY, Items, Node, Pairs, place, refuse
from gatesim.model.netlist import Netlist
from gatesim.perceptron import BINARY, USUAL, Activation, Conventions, Levels, checked_levels
from gatesim.support.errors import GatesimError, Location, Source, counted
from gatesim.support.numbers import Number, format_number, parse_number

Amount = Number | Expression
"""A weight, bias or threshold. It is an expression if it is more than a plain number."""

_GATE_KEYS = ("inputs", "weights", "bias", "threshold", "activation", "train")
_BLANK_KEYS = {"inputs", "activation"}
_GATE_HINTS = {
    "": "if it is another gate, indent it less",
    "w": "write weights",
    **dict.fromkeys(("ties", "levels"), "it goes at the top of the file, lined up with gates:"),
    **dict.fromkeys(("b", "w0"), "write bias, or put a wire's weight under weights:"),
    **dict.fromkeys(("t", "theta", "θ"), "write threshold, which means w·x >= threshold"),
    **dict.fromkeys(("type", "kind", "gate", "op"), "a stock gate is one line: y: AND(a, b)"),
}
FORMAT = 1
KEYS = (
    *("format", "name", "description", "params", "levels", "ties", "activation", "inputs"),
    *("real", "outputs", "named_ports", "use", "circuits", "gates", "dont_care", "expect"),
)
# Other programs save YAML's `on` as `true`.
_TIES = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_HINTS = {
    "": "if it is a gate or a part of one, indent it under gates:",
    **dict.fromkeys(("weights", "bias", "threshold"), "it goes under a gate's name, in gates:"),
}


class HandSet(NamedTuple):
    """One hand-set perceptron."""

    inputs: list[Snippet]
    weights: list[Amount]
    boundary: Amount
    is_threshold: bool
    activation: Activation
    place: Location


class Blank(NamedTuple):
    """Gates whose numbers `gatesim train` is to learn: one for each wire before the colon."""

    inputs: list[Snippet]
    activation: Activation


class Training(NamedTuple):
    inputs: list[Snippet]
    target: Snippet
    settings: dict[str, str]
    place: Location


Units = list[HandSet | Blank | Training]
"""Perceptrons that are given by keys, not by an expression."""


class Assignment(NamedTuple):
    targets: list[Name]
    driver: Expression | Units


class Loop(NamedTuple):
    variable: Ref
    first: Term
    last: Term
    snippet: Snippet
    body: list[Statement]

    def values(self, numbers: Numbers) -> range:
        first = whole(self.first, numbers, self.snippet)
        last = whole(self.last, numbers, self.snippet)
        if last < first:
            ends = f"{format_number(first)[:40]}..{format_number(last)[:40]}"
            advice = "put the lower end first; gates may stand in any order"
            self.snippet.fail(3, f"the range {ends} runs backward", advice)
        if self.variable.name in numbers:
            message = f"'{self.variable.name}' is already a param or a loop's variable"
            self.snippet.fail(self.variable, message, "give this loop's variable another name")
        return range(first, last + 1)


Step = Assignment | Expression  # a line of `gates`, or a claim of `expect`
Statement = Step | Loop


def unrolled(statements: Sequence[Statement], numbers: Numbers) -> Iterator[tuple[Step, Numbers]]:
    for statement in statements:
        if isinstance(statement, Loop):
            for value in statement.values(numbers):
                yield from unrolled(statement.body, {**numbers, statement.variable.name: value})
        else:
            yield statement, numbers


def steps(statements: Sequence[Statement]) -> Iterator[Step]:
    """Each step as it is written: once, even in a loop."""
    for statement in statements:
        if isinstance(statement, Loop):
            yield from steps(statement.body)
        else:
            yield statement


def read_expression(node: Node) -> Expression:
    return parse_expression(yaml_tree.scalar(node, "an expression", "a & b"))


def read_activation(node: Node | None, default: Activation) -> Activation:
    if node is None:
        return default
    name = yaml_tree.scalar(node, "an activation", "activation: sigmoid")
    try:
        return Activation.named(name.text)
    except GatesimError as error:
        refuse(name, error.message, error.help)


def read_gates(node: Node, activation: Activation) -> list[Statement]:
    statements: list[Statement] = []
    entries = yaml_tree.pairs(node, "y: AND(a, b)")
    for position, (key, value) in enumerate(entries, 1):
        if key.text.isidentifier():
            targets = [literal_name(key)]
        elif LOOP_KEY.match(key.text):
            statements.append(_loop(key, read_gates(value, activation)))
            continue
        else:
            targets = list(split_names(key))
        if isinstance(value, Snippet) and value.text and targets:
            statements.append(Assignment(targets, read_expression(value)))
            continue
        if position < len(entries) and entries[position][0].text in _GATE_KEYS:
            _check_indentation(key, value, entries[position][0])
        if not (isinstance(value, Pairs) and targets):
            advice = "write an expression such as y: AND(a, b), or weights and a bias below it"
            if key.text == "expect":
                advice = "if these are claims, line expect: up with gates:"
            refuse(key, f"'{key.text}' has no driver", advice)
        statements.append(Assignment(targets, _read_units(key, value, activation)))
    return statements


def _check_indentation(gate: Snippet, body: Node, following: Snippet) -> None:
    """A wire may be called `bias`, but after an unfinished gate it is that gate's own key."""
    keys = {key.text.lower() for key in body.keys} if isinstance(body, Pairs) else set()
    is_blank = "inputs" in keys and keys <= _BLANK_KEYS and body.line == gate.line
    is_set = "weights" in keys and not keys.isdisjoint({"bias", "threshold"})
    if not (is_blank or is_set or "train" in keys):
        message = f"'{following.text}' stands beside gate '{gate.text}', not inside it"
        refuse(following, message, f"indent it further than {gate.text}:")


def read_claims(node: Node) -> list[Statement]:
    is_one_text = isinstance(node, Snippet) and node.text.startswith("-")
    if is_one_text and node.source.line(node.line).lstrip().startswith("-"):
        advice = "start each claim with '- ', as in - y == a ^ b"
        refuse(node, "YAML reads this '-' as a minus sign, since no space follows", advice)
    statements: list[Statement] = []
    for item in yaml_tree.items(node):
        if not isinstance(item, Pairs):
            if isinstance(item, Snippet) and re.fullmatch("[01]{2,}", item.text):
                advice = f'name the output and the inputs: y == TABLE("{item.text[:40]}", a, b)'
                refuse(item, "a bit string is not a claim", advice)
            statements.append(read_expression(item))
            continue
        for key, body in zip(item.keys, item.values, strict=True):
            if not LOOP_KEY.match(key.text):
                refuse(key, "expected a claim or a loop", "write it like - y == a ^ b")
            statements.append(_loop(key, read_claims(body)))
    return statements


def _loop(header: Snippet, body: list[Statement]) -> Loop:
    loop = Loop(*parse_range(header), header, body)
    if not body:
        header.fail(0, "this loop is empty", "indent its lines further than the for")
    return loop


def _read_units(key: Snippet, node: Pairs, default: Activation) -> Units:
    found = yaml_tree.fields(node, _GATE_KEYS, "bias: -1.5", _GATE_HINTS)
    inputs = read_names(found["inputs"]) if "inputs" in found else None
    if "train" in found:
        if inputs is None:
            refuse(key, f"gate '{key.text}' has no inputs", "add inputs: [a, b]")
        if len(found) > 2:
            advice = "give it inputs and train only; starting weights go in train: {init: [...]}"
            refuse(key, f"the trained gate '{key.text}' has the wrong keys", advice)
        return [_read_training(inputs, found["train"])]
    activation = read_activation(found.get("activation"), default)
    if inputs is not None and found.keys() <= _BLANK_KEYS:
        return [Blank(inputs, activation)]
    if "weights" not in found:
        refuse(key, f"gate '{key.text}' has no weights", "add weights: {a: 1, b: 1}")
    is_threshold = "threshold" in found
    if is_threshold == ("bias" in found):
        for inner in found["weights"].keys if isinstance(found["weights"], Pairs) else ():
            if not is_threshold and inner.text in ("bias", "threshold"):
                advice = "give it a line of its own, lined up with weights:"
                refuse(inner, f"'{inner.text}' stands among the weights", advice)
        problem = "both a bias and" if is_threshold else "neither a bias nor"
        advice = "give one: bias means w·x + bias > 0, and threshold means w·x >= threshold"
        refuse(key, f"gate '{key.text}' has {problem} a threshold", advice)
    weights, boundary = found["weights"], found["threshold" if is_threshold else "bias"]
    is_layer = isinstance(weights, Items) and any(type(w) is not Snippet for w in weights.items)
    rows = yaml_tree.items(weights) if is_layer else [weights]
    boundaries = boundary.items if isinstance(boundary, Items) else [boundary] * len(rows)
    if len(boundaries) != len(rows):
        amounts = f"{counted(len(boundaries), 'value')} for {counted(len(rows), 'row')}"
        refuse(boundary, f"there are {amounts} of weights", "give one value for each gate")
    return [
        HandSet(*_read_row(inputs, row), _read_amount(value), is_threshold, activation, place(row))
        for row, value in zip(rows, boundaries, strict=True)
    ]


def _read_row(inputs: list[Snippet] | None, row: Node) -> tuple[list[Snippet], list[Amount]]:
    if isinstance(row, Pairs):
        wires = row.keys
        if inputs is not None and {wire.text for wire in inputs} != {w.text for w in wires}:
            advice = "a map of weights names its own wires, so leave inputs out"
            refuse(row, "these weights and the gate's inputs name different wires", advice)
        return wires, [_read_amount(value) for value in row.values]
    if isinstance(row, Snippet) and ":" in row.text:
        advice = "put a space after each colon, as in a: 1"
        refuse(row, "YAML reads these weights as one text", advice)
    if inputs is None:
        advice = "add inputs: [a, b], or write weights: {a: 1, b: 1}"
        refuse(row, "these weights do not say which wires they are for", advice)
    return inputs, [_read_amount(value) for value in yaml_tree.items(row)]


_plain_number = lru_cache(maxsize=4096)(parse_number)


def _read_amount(node: Node) -> Amount:
    text = yaml_tree.scalar(node, "a number", "-1.5")
    try:
        return _plain_number(text.text)
    except GatesimError as error:
        try:
            return read_expression(text)
        except GatesimError:
            advice = error.help
            if re.fullmatch(r"[-+−.,;/\d ]+[,; ][-+−.\d]+", text.text):
                advice = "a decimal takes a point, as in 1.5, and a list is written [1, -2]"
            refuse(text, error.message, advice)


def _read_training(inputs: list[Snippet], node: Node) -> Training:
    example = "train: {target: AND}"
    if not isinstance(node, Pairs):
        found: dict[str, Node] = {"target": node}
    else:
        found = {key.text.lower(): value for key, value in yaml_tree.pairs(node, example)}
    if "target" not in found or yaml_tree.is_empty(found["target"]):
        refuse(node, "train has no target", f"write it like {example}")
    target = found.pop("target")
    snippet = Snippet(_joined(target), node.source, target.line, target.column)
    settings = {key: _joined(value) for key, value in found.items()}
    return Training(inputs, snippet, settings, place(node))


def _joined(node: Node) -> str:
    values = (yaml_tree.scalar(entry, "a value", "1") for entry in yaml_tree.items(node))
    return ",".join(value.text for value in values)


@dataclass(eq=False, repr=False)
class Definition:
    name: str
    source: Source
    line: int = 0
    parent: Definition | None = None
    description: str = ""
    levels: Levels = BINARY
    ties: bool | None = None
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


def read_definition(source: Source, name: str, defaults: Conventions = USUAL) -> Definition:
    """The circuit in a YAML file. `name` and `defaults` hold unless the file says otherwise."""
    return _read(yaml_tree.read_document(source), name, None, defaults)


def _read(node: Node, name: str, parent: Definition | None, defaults: Conventions) -> Definition:
    _check_format(node)
    found = yaml_tree.fields(node, KEYS, "inputs: [a, b]", _HINTS)
    nothing = Snippet("", node.source, node.line, node.column)

    def text(key: str) -> str:
        return yaml_tree.scalar(found.get(key, nothing), "text", f"{key}: xor").text

    made = Definition(text("name") or name, node.source, node.line, parent, text("description"))
    made.ties, made.levels = conventions = read_conventions(found, defaults)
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
        made.circuits[key.text] = _read(value, key.text, made, conventions)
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


def read_conventions(found: Mapping[str, Node], defaults: Conventions = USUAL) -> Conventions:
    """`ties` and `levels`, from among the keys of a file."""
    return Conventions(
        _read_ties(found["ties"]) if "ties" in found else defaults.ties,
        _read_levels(found["levels"]) if "levels" in found else defaults.levels,
    )


def _read_ties(node: Node) -> bool:
    word = yaml_tree.scalar(node, "on or off", "ties: on").text.lower()
    if word not in _TIES:
        advice = "with on, a gate fires when its sum equals its limit; with off, it does not"
        refuse(node, "ties must be on or off", advice)
    return _TIES[word]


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
