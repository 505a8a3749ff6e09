"""The file that sets a homework. Each mistake in it is an error at its line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from gatesim.formats.registry import YAML_SUFFIXES, suffix_of
from gatesim.grading.problem import Problem, Share, declared_wires
from gatesim.grading.rules import RuleKeywords, Rules
from gatesim.grading.specification import Specification, output_places, specification_of
from gatesim.grading.submissions import circuits_in
from gatesim.grading.target import bare_ports
from gatesim.language import yaml_tree
from gatesim.language.definition import read_conventions
from gatesim.language.syntax import Snippet, spelled
from gatesim.language.wires import read_names, read_ports, real_wires
from gatesim.language.writer import write_yaml
from gatesim.language.yaml_tree import Node, Pairs, refuse
from gatesim.loading import forms
from gatesim.loading.forms import Form, form_of
from gatesim.loading.machines import Machine
from gatesim.loading.resolver import as_netlist, load_netlist
from gatesim.model.buses import descending_names, group_buses
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY, Conventions
from gatesim.prove.equivalence import Equality
from gatesim.prove.miter import Goal
from gatesim.support.access import UseRefused
from gatesim.support.errors import (
    Doubt,
    ExpressionSource,
    GatesimError,
    held_notes,
    listed,
    note,
    suggest,
)
from gatesim.support.files import PathLike, read_source
from gatesim.support.limits import MAX_DRAWN_MOVES, MAX_DRAWN_STATES
from gatesim.support.numbers import Number, parse_number, simplest

KEYS = ("title", "ties", "levels", "feedback", "problems")
PROBLEM_KEYS = (
    *("text", "inputs", "real", "outputs", "against", "params", "by_position", "points"),
    *("rules", "if_rule_broken", "start"),
)
RULE_KEYS = tuple(RuleKeywords.__annotations__)
RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)

_HINTS = {
    "": "a problem goes under problems:, indented",
    **dict.fromkeys(("gates", "inputs", "outputs"), "is this a circuit? Give the assignment first"),
    "name": "write title",
}
_PROBLEM_HINTS = {
    "": "if it is another problem, indent it less",
    **dict.fromkeys(RULE_KEYS, "it goes under rules:, as in rules: {max_gates: 3}"),
    **dict.fromkeys(KEYS, "it goes at the top of the file, and holds for every problem"),
}
_RULE_HINTS = {"": "a list goes in brackets, as in only: [AND, OR]"}
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Feedback(StrEnum):
    """How much a student is told."""

    VERDICT = "verdict"
    ROWS = "rows"
    REPAIRS = "repairs"


@dataclass(frozen=True)
class Homework:
    title: str
    feedback: Feedback
    problems: list[Problem]
    secrets: list[Path]  # the assignment's file, the specifications and all that they read
    starts: list[Path]  # the starting circuits and all that they read


def read_assignment(path: PathLike) -> Homework:
    top = yaml_tree.read_document(read_source(path))
    found = yaml_tree.fields(top, KEYS, "title: Homework 3", _HINTS)
    conventions, folder = read_conventions(found), Path(path).parent
    level = _text(found, "feedback").lower() or Feedback.ROWS
    if level not in list(Feedback):
        advice = suggest(level, Feedback, f"choose one of {listed(Feedback)}")
        refuse(found["feedback"], f"there is no level of feedback '{level}'", advice)
    entries = yaml_tree.pairs(found["problems"], "xor:") if "problems" in found else []
    if not entries:
        advice = "under problems:, give each its name, and below that its against:"
        refuse(found.get("problems", top), "this assignment has no problems", advice)
    readers: list[_ProblemReader] = []
    for key, body in entries:
        _check_name(key, [reader.name.text for reader in readers])
        readers.append(_ProblemReader(key, body, folder, conventions))
    problems = [reader.problem() for reader in readers]
    specifications = [problem.specification for problem in problems]
    solutions = [Path(path), *(Path(each.file) for each in specifications if each.file)]
    starts = [
        file
        for reader, problem in zip(readers, problems, strict=True)
        for file in reader.add_start(problem, solutions)
    ]
    secrets = [*solutions, *(Path(file) for each in specifications for file in each.other_files)]
    title = _text(found, "title") or Path(path).stem
    return Homework(title, Feedback(level), problems, secrets, starts)


def _check_name(key: Snippet, earlier: list[str]) -> None:
    """It names a file on every system, and a column of the gradebook."""
    name = key.text
    if not re.fullmatch(r"\w([\w .+-]{0,98}[\w+-])?", name) or RESERVED_ON_WINDOWS.fullmatch(name):
        refuse(key, f"'{name[:40]}' cannot name a file", "use letters, digits, _ and -")
    if name.lower() in ("student", "total"):
        refuse(key, f"the gradebook already has a column '{name}'", "rename this problem")
    if name.casefold() in map(str.casefold, earlier):
        advice = "answers are found in any letter case, so rename one of them"
        refuse(key, f"'{name}' differs from an earlier problem only by letter case", advice)


class _ProblemReader:
    def __init__(self, name: Snippet, body: Node, folder: Path, conventions: Conventions) -> None:
        self.name, self._folder, self._conventions = name, folder, conventions
        self._found = yaml_tree.fields(body, PROBLEM_KEYS, "against: a ^ b", _PROBLEM_HINTS)

    def problem(self) -> Problem:
        found = self._found
        if not (text := _text(found, "against").strip()):
            advice = "add a line such as against: a ^ b, or name a circuit or a table"
            refuse(found.get("against", self.name), f"'{self.name.text}' has no against", advice)
        entries = yaml_tree.pairs(found["params"], "n: 8") if "params" in found else []
        params = {key.text: _whole(value, key.text) for key, value in entries}
        inputs, outputs = self._declared("inputs", params), self._declared("outputs", params)
        with self._at("against"):
            against, circuit = self._against(text, inputs, outputs, params)
        ports = self._ports(inputs, outputs, circuit, params)
        with self._at("against"):
            specification, goal = self._goal(against, ports, params)
        return Problem(
            self.name.text,
            _text(found, "text").strip(),
            ports,
            specification,
            goal,
            self._shares(ports.netlist),
            self._rules(),
            self._if_rule_broken(),
            _bundled_answers(circuit, goal),
            text.upper()
            if text in forms.bundled_names() and form_of(text) is Form.STOCK_GATE
            else "",
        )

    def _declared(self, key: str, params: Mapping[str, int]) -> list[str] | None:
        if key not in self._found:
            return None
        node = self._found[key]
        if isinstance(node, Snippet) and node.text.isdecimal():
            refuse(node, f"{key} are given by name, not by number", "name them, as in [x1, x2]")
        wires = declared_wires(read_ports(node), params)
        if len(set(wires)) < len(wires) or not (wires or key == "inputs"):
            refuse(node, f"these {key} repeat a name, or have none", "name each once")
        return wires

    def _against(
        self,
        text: str,
        inputs: list[str] | None,
        outputs: list[str] | None,
        params: Mapping[str, int],
    ) -> tuple[object, Netlist | None]:
        """What to hand the resolver, and the circuit if it is one."""
        form, has_ports = form_of(text, inputs or ()), inputs is not None and outputs
        given = self._folder / text if form in (Form.FILE, Form.TABLE) else text
        # With no ports of its own, `xor` can only be the bundled circuit, and not the stock gate.
        if form in (Form.FILE, Form.NAME) or (text in forms.bundled_names() and not has_ports):
            circuit = load_netlist(given, params)
            return circuit, circuit
        if form is Form.TABLE and inputs is not None and (machine := _machine(given, inputs)):
            return machine, None
        return given, None

    def _ports(
        self,
        inputs: list[str] | None,
        outputs: list[str] | None,
        circuit: Netlist | None,
        params: Mapping[str, int],
    ) -> Wiring:
        real: set[str] = set()
        if circuit:
            names = descending_names([*circuit.inputs, *circuit.outputs])
            inputs = [names.get(w, w) for w in circuit.inputs] if inputs is None else inputs
            outputs = outputs or [names.get(wire, wire) for wire in circuit.outputs]
            folded = set(map(str.casefold, circuit.real.intersection(circuit.inputs)))
            real = {wire for wire in inputs if wire.casefold() in folded}
        if inputs is None or outputs is None:
            key, example = ("inputs", "[a, b]") if inputs is None else ("outputs", "[y]")
            advice = f"add {key}: {example}; only a circuit in against: brings its own ports"
            refuse(self.name, f"'{self.name.text}' has no {key}", advice)
        if not circuit and (both := set(inputs).intersection(outputs)):
            message = f"'{min(both)}' is both an input and an output"
            refuse(self._found["outputs"], message, "rename one of them")
        if "real" in self._found:
            real = real_wires(read_names(self._found["real"]), inputs, params)
        return bare_ports(self.name.text, inputs, outputs, real, self._conventions)

    def _goal(
        self, against: object, ports: Wiring, params: Mapping[str, int]
    ) -> tuple[Specification, Goal]:
        """The outputs choose among those of the specification or, failing that, stand for all."""
        top, by_position = ports.netlist, _flag(self._found.get("by_position"), "by_position")
        words = [
            spelled(top.inputs[at[0]]) if name in top.inputs else f"{spelled(name)}[{len(at)}]"
            for name, at in group_buses(top.inputs)
        ]
        inputs = ", ".join(words) if isinstance(against, str) else None
        taken = params if isinstance(against, str) else None

        def read(outputs: list[str] | None) -> tuple[Specification, Goal]:
            found = specification_of(against, inputs, outputs, taken, by_position=by_position)
            return found, found.goal_for_ports(ports)

        try:
            specification, goal = read([name for name, _ in group_buses(top.outputs)])
        except GatesimError as first:
            try:
                specification, goal = read(None)
            except GatesimError:
                first.message = first.message.replace("the circuit", "the problem")
                raise first from None
        specification.conclude(note_gaps=True)
        return specification, goal

    def _shares(self, ports: Netlist) -> list[Share]:
        node, everything = self._found.get("points"), range(len(ports.outputs))
        if not isinstance(node, Pairs):
            return [Share("", tuple(everything), 1 if node is None else _amount(node, "points"))]
        shares, left = [], set(everything)
        for key, value in zip(node.keys, node.values, strict=True):
            if not (places := output_places(ports, [key.text])):
                names = [name for name, _ in group_buses(ports.outputs)]
                advice = suggest(key.text, names, f"the outputs are {listed(names)}")
                refuse(key, f"there is no output '{key.text}'", advice)
            if not left.issuperset(places):
                refuse(key, f"'{key.text}' already has its points", "give each output points once")
            left.difference_update(places)
            shares.append(Share(key.text, tuple(places), _amount(value, "points")))
        if left:
            names = [ports.outputs[at] for at in sorted(left)]
            refuse(node, f"{listed(names)} has no points", "give it 0 if it earns nothing")
        return shares

    def _rules(self) -> Rules:
        node, given = self._found.get("rules"), dict[str, Any]()
        found = yaml_tree.fields(node, RULE_KEYS, "max_gates: 3", _RULE_HINTS) if node else {}
        for key, value in found.items():
            if key in ("layered", "from_scratch"):
                given[key] = _flag(value, key)
            elif key in ("layers", "only"):
                given[key] = ",".join(entry.text for entry in read_names(value))
            else:
                given[key] = (_amount if key == "max_weight" else _whole)(value, key)
            with _placed(value):
                Rules.given(**given)
        return Rules.given(**given)

    def _if_rule_broken(self) -> Number:
        node = self._found.get("if_rule_broken")
        if isinstance(node, Snippet) and node.text.endswith("%"):
            share = Fraction(_amount(node._replace(text=node.text[:-1]), "if_rule_broken"), 100)
        else:
            share = Fraction(0 if node is None else _amount(node, "if_rule_broken"))
        if node is not None and share > 1:
            advice = "it is the share of its points that an answer keeps, such as 0.5"
            refuse(node, "if_rule_broken must be from 0 to 1", advice)
        return simplest(share)

    def add_start(self, problem: Problem, solutions: list[Path]) -> list[Path]:
        """Give a problem the file that students fill in, and return the files that this read."""
        if not (name := _text(self._found, "start")):
            problem.start_text = write_yaml(problem.ports.netlist).partition("\ngates:")[0]
            problem.start_text += "\ngates:\n"
            return []
        path = self._folder / name
        with self._at("start"):
            try:
                if path.exists() and any(map(path.samefile, solutions)):
                    raise UseRefused("")
                load = partial(load_netlist, path, forbidden=solutions)
                start, places = problem.fitted(load, may_lack_outputs=True)
            except UseRefused:
                advice = "students get this file, so it must stand apart from every against:"
                raise GatesimError("this start would give an answer away", help=advice) from None
            flatten(start, keep_blanks=True)  # it finds loops
        driven = dict(zip(places, start.outputs, strict=True))
        outputs = [driven.get(at, wire) for at, wire in enumerate(problem.ports.netlist.outputs)]
        problem.start, problem.start_outputs = start, outputs
        problem.start_text = _with_its_keys(start) or write_yaml(
            replace(start, outputs=tuple(outputs)), self._conventions
        )
        return [path, *map(Path, start.files)]

    @contextmanager
    def _at(self, key: str) -> Iterator[None]:
        """Errors point at this key's value, and notes name the problem."""
        with _placed(self._found[key]), held_notes() as notes:
            yield
        for text in notes:
            note(f"in {self.name.text}, {text}")


@contextmanager
def _placed(node: Node) -> Iterator[None]:
    try:
        yield
    except GatesimError as error:
        inner, advice = error.location, error.help.replace("--by-position", "by_position: true")
        is_in_a_file = inner and not isinstance(inner.source, ExpressionSource)
        if isinstance(error, Doubt):
            advice = "give the table a header that has the problem's inputs and outputs"
        refuse(node, f"{inner}: {error.message}" if is_in_a_file else error.message, advice)


def _machine(table: object, inputs: list[str]) -> Wiring | None:
    """A table of next states, unless the states are inputs. Answers need not code them alike."""
    try:
        with held_notes():
            rows = as_netlist(table)
    except GatesimError:
        return None
    if set(map(str.casefold, rows.next_states)) <= set(map(str.casefold, inputs)):
        return None
    from gatesim.simulate.ticks.states import state_graph

    machine = Machine(rows)
    machine.to_draw(lambda each: state_graph(each, {}, {}, MAX_DRAWN_STATES, MAX_DRAWN_MOVES))
    outputs = [wire for wire in rows.outputs if wire not in rows.next_states.values()]
    return machine.showing([*rows.next_states, *outputs])


def _with_its_keys(start: Netlist) -> str:
    """The teacher's own text and comments, if adding lines makes it stand alone."""
    source = start.source
    if start.files or not source or suffix_of(source.name) not in YAML_SUFFIXES:
        return ""
    top = yaml_tree.read_document(source)
    assert isinstance(top, Pairs)
    keys = {key.text.lower() for key in top.keys}
    has_reals = not start.real.isdisjoint(start.inputs)
    if top.keys[0].column > 1 or has_reals != ("real" in keys):
        return ""
    lines = []
    if start.ties is not None and "ties" not in keys:
        lines.append(f"ties: {'on' if start.ties else 'off'}")
    if start.levels != BINARY and "levels" not in keys:
        lines.append(f"levels: {list(start.levels)}")
    first = top.keys[0].line - 1
    return "\n".join([*source.lines[:first], *lines, *source.lines[first:]]).rstrip() + "\n"


def _bundled_answers(circuit: Netlist | None, goal: Goal) -> set[str]:
    """The specification if it is bundled, and any bundled circuit that it only wraps."""
    if not isinstance(goal, Equality):
        return set()
    top = circuit or goal.specification.netlist
    return {
        part.source.name
        for part in circuits_in(top)
        if part.source and part.size.gates == top.size.gates and forms.is_bundled(part)
    }


def _text(found: Mapping[str, Node], key: str) -> str:
    return yaml_tree.scalar(found[key], "text", f'{key}: "..."').text if key in found else ""


def _flag(node: Node | None, key: str) -> bool:
    if node is None:
        return False
    if (word := yaml_tree.scalar(node, "true or false", f"{key}: true").text.lower()) not in _FLAGS:
        refuse(node, f"{key} must be true or false", f"write {key}: true")
    return _FLAGS[word]


def _amount(node: Node, key: str) -> Number:
    text = yaml_tree.scalar(node, "a number", f"{key}: 1").text
    with _placed(node):
        number = parse_number(text.strip())
    if not 0 <= number <= 10**9:
        refuse(node, f"{key} must be from 0 to 1,000,000,000", f"write it like {key}: 1")
    return number


def _whole(node: Node, key: str) -> int:
    if not isinstance(number := _amount(node, key), int):
        refuse(node, f"{key} must be a whole number", f"write it like {key}: 3")
    return number
