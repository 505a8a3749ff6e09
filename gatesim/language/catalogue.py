"""What a call means: finding a circuit by name, and making it once for each setting of params."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from gatesim.language.constants import Numbers, is_constant, whole
from gatesim.language.definition import Definition
from gatesim.language.statements import Training
from gatesim.language.syntax import Call, Expression, Snippet
from gatesim.model.errors import GatesimError, listed, suggest
from gatesim.model.limits import MAX_NESTING
from gatesim.model.netlist import Netlist
from gatesim.model.perceptron import Perceptron
from gatesim.model.stock import STOCK_GATES

BUILT_IN = (*STOCK_GATES, "TABLE", "ONES")
MAX_VARIANTS = 5_000

Callee = Definition | Netlist | str
"""A circuit of a YAML file, one of another format, or one of `BUILT_IN`."""


class Surroundings(Protocol):
    """What the language needs of the stages above it. The loader provides it."""

    def bundled_names(self) -> list[str]: ...

    def bundled(self, name: str) -> Definition: ...

    def train(self, training: Training, inputs: Sequence[str], scope: Definition) -> Perceptron: ...


class Catalogue:
    def __init__(
        self,
        surroundings: Surroundings,
        elaborate: Callable[[Definition, Numbers, Catalogue], Netlist],
    ) -> None:
        self.surroundings = surroundings
        self._elaborate = elaborate
        self._found: dict[tuple[Definition, str], Callee] = {}
        self._made: dict[tuple[Definition, tuple[int, ...]], Netlist] = {}
        self._variants = 0
        self._open: list[Definition] = []

    def find(self, scope: Definition, call: Call, snippet: Snippet) -> Callee:
        """Look in `circuits`, then `use`, then the stock gates, then the bundled library."""
        key = scope, call.name
        if key not in self._found:
            self._found[key] = self._search(scope, call, snippet)
        return self._found[key]

    def _search(self, scope: Definition, call: Call, snippet: Snippet) -> Callee:
        name = call.name
        for around in scope.scopes():
            if name in around.circuits:
                return around.circuits[name]
            if len(around.used.get(name, ())) > 1:
                files = listed(c.source.name for c in around.used[name] if c.source)
                snippet.fail(call, f"'{name}' is defined in each of {files}", "rename one of them")
            if name in around.used:
                return around.used[name][0]
        if name.upper() in BUILT_IN:
            return name.upper()
        bundled = self.surroundings.bundled_names()
        if name in bundled:
            return self.surroundings.bundled(name)
        own = [known for s in scope.scopes() for known in (*s.circuits, *s.used)]
        otherwise = "define it under circuits:, or bring its file in with use:"
        advice = suggest(name, [*bundled, *STOCK_GATES, "TABLE", "ones", *own], otherwise)
        raise snippet.error(call, f"unknown gate or circuit '{name}'", advice)

    def called(
        self, callee: Definition | Netlist, call: Call, numbers: Numbers, snippet: Snippet
    ) -> Netlist:
        """The netlist that a call makes a copy of."""
        if isinstance(callee, Netlist):
            return callee
        if callee in self._open:
            path = [around.name for around in self._open[self._open.index(callee) :]]
            message = f"'{callee.name}' uses itself: {' -> '.join(path)} -> {callee.name}"
            snippet.fail(call, message, "a circuit cannot hold a copy of itself")
        if len(self._open) > MAX_NESTING:
            message = f"there are more than {MAX_NESTING} levels of sub-circuits"
            snippet.fail(call, message, "that is gatesim's limit")
        if self._variants > MAX_VARIANTS:
            message = f"sub-circuits are made with more than {MAX_VARIANTS:,} settings of params"
            snippet.fail(call, message, "that is gatesim's limit")
        params: dict[str, int] = {}
        for key, value, _ in call.keywords:
            if key.name in callee.params and not key.indices:
                if key.name in params:
                    snippet.fail(key, f"'{key.name}' is given twice", "give it one value")
                params[key.name] = whole(value, numbers, snippet)
        return self.netlist(callee, params)

    def netlist(self, definition: Definition, params: Numbers) -> Netlist:
        numbers = {**definition.params, **params}
        key = definition, tuple(numbers.values())
        if key not in self._made:
            if definition.outputs is None:
                advice = "add inputs, outputs and gates, or bring this file into another with use:"
                where = definition.source.at(definition.line)
                raise GatesimError(f"'{definition.name}' has no outputs", where, advice)
            self._variants += bool(params)
            self._open.append(definition)
            try:
                self._make_callees(definition, definition.expressions, numbers)
                self._made[key] = self._elaborate(definition, numbers, self)
            finally:
                self._open.pop()
        return self._made[key]

    def fixed(
        self, scope: Definition, call: Call, params: Numbers, snippet: Snippet
    ) -> Netlist | None:
        """The netlist of a call, unless it is built in or a loop's variable sets its params."""
        callee = self.find(scope, call, snippet)
        if isinstance(callee, str):
            return None
        if isinstance(callee, Definition):
            settings = (value for key, value, _ in call.keywords if key.name in callee.params)
            if not all(is_constant(value, params) for value in settings):
                return None
        return self.called(callee, call, params, snippet)

    def _make_callees(
        self, scope: Definition, expressions: Iterable[Expression], params: Numbers
    ) -> None:
        """Made from here, and not from deep in an expression, they need little of the stack."""
        for expression in expressions:
            for call in expression.calls:
                self.fixed(scope, call, params, expression.snippet)
