"""What a call means: finding a circuit by name, and making it once for each setting of params."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from gatesim.language.constants import Numbers, is_constant, whole
from gatesim.language.definition import Assignment, Definition, Training, steps
from gatesim.language.syntax import BOOLEAN_GATES, Call, Snippet, operator_of, walk
from gatesim.model.netlist import Netlist, Size
from gatesim.model.stock import STOCK_GATES
from gatesim.perceptron import Activation, Perceptron
from gatesim.support.errors import GatesimError, listed, suggest
from gatesim.support.limits import MAX_NESTING

MAX_VARIANTS = 5_000
_BY_HAND = "set the weights yourself, or write an inequality such as a + b >= 2"
_READY_MADE = {*BOOLEAN_GATES, "==", "!="}


class BuiltIn(NamedTuple):
    """What a call can name with no definition: a stock gate, or one of those below."""

    name: str


ONES, TABLE, DELAY = map(BuiltIn, ("ones", "TABLE", "DELAY"))
ROW_LISTS = MINTERMS, MAXTERMS, FREE_TERMS = BuiltIn("Σm"), BuiltIn("ΠM"), BuiltIn("Σd")
_IN_ANY_CASE = {b.name.upper(): b for b in (*map(BuiltIn, STOCK_GATES), ONES, TABLE, DELAY)}
_LIST_HEADINGS = {
    **dict.fromkeys(("m", "Σ", "Σm"), MINTERMS),
    **dict.fromkeys(("M", "Π", "ΠM"), MAXTERMS),
    **dict.fromkeys(("d", "D", "dc", "Σd", "ΣD", "Πd", "ΠD"), FREE_TERMS),
}
MUX = _IN_ANY_CASE["MUX"]
BUILT_IN_NAMES = [each.name for each in (*_IN_ANY_CASE.values(), *ROW_LISTS)]

Callee = Definition | Netlist | BuiltIn
"""A circuit of a YAML file, one of another format, or something built in."""


def built_in(name: str) -> BuiltIn | None:
    heading = name.replace(" ", "").replace("∑", "Σ").replace("∏", "Π")
    return _IN_ANY_CASE.get(name.upper()) or _LIST_HEADINGS.get(heading)


class Surroundings(Protocol):
    """What the language needs of the stages above it. The loader provides it."""

    def bundled_names(self) -> list[str]: ...

    def bundled(self, name: str) -> Definition: ...

    def train(self, training: Training, inputs: Sequence[str], scope: Definition) -> Perceptron: ...


class Catalogue:
    def __init__(
        self,
        surroundings: Surroundings,
        measure: Callable[[Definition, Numbers, Catalogue], Size],
        elaborate: Callable[[Definition, Numbers, Catalogue], Netlist],
    ) -> None:
        self.surroundings = surroundings
        self.weight_bits = 0  # in all the gates made so far
        self._measure = measure
        self._elaborate = elaborate
        self._costs: dict[tuple[Definition, tuple[int, ...]], Size] = {}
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
        if found := built_in(name):
            return found
        bundled = self.surroundings.bundled_names()
        if name in bundled:
            return self.surroundings.bundled(name)
        own = [known for s in scope.scopes() for known in (*s.circuits, *s.used)]
        otherwise = "define it under circuits:, or bring its file in with use:"
        advice = suggest(name, [*bundled, *BUILT_IN_NAMES, *own], otherwise)
        if name.lower() in ("step", "heaviside", "h", "sign", "sgn", "threshold"):
            advice = "every gate is a step already: write its inequality, as in a + b - 1.5 > 0"
        elif name.lower() in list(Activation):
            advice = f"write it like {{weights: {{a: 1}}, bias: 0, activation: {name.lower()}}}"
        raise snippet.error(call, f"unknown gate or circuit '{name}'", advice)

    def called(
        self, callee: Definition | Netlist, call: Call, numbers: Numbers, snippet: Snippet
    ) -> Netlist:
        """The netlist that a call makes a copy of."""
        if isinstance(callee, Netlist):
            return callee
        return self.netlist(callee, self.params(callee, call, numbers, snippet))

    def params(self, callee: Definition, call: Call, numbers: Numbers, snippet: Snippet) -> Numbers:
        """The params that a call sets, provided that it may be made."""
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
        for key, value, _ in callee.settings(call):
            if not key.indices:
                if key.name in params:
                    snippet.fail(key, f"'{key.name}' is given twice", "give it one value")
                params[key.name] = whole(value, numbers, snippet)
        return params

    def cost(self, definition: Definition, params: Numbers) -> Size:
        numbers = {**definition.params, **params}
        key = definition, tuple(numbers.values())
        if key not in self._costs:
            self._variants += bool(params)
            with self._inside(definition):
                self._costs[key] = self._measure(definition, numbers, self)
        return self._costs[key]

    def netlist(self, definition: Definition, params: Numbers) -> Netlist:
        numbers = {**definition.params, **params}
        key = definition, tuple(numbers.values())
        if key not in self._made:
            self.cost(definition, params)
            with self._inside(definition):
                self._make_callees(definition, numbers)
                self._made[key] = self._elaborate(definition, numbers, self)
        return self._made[key]

    def check_uncalled(self, scope: Definition) -> None:
        """A mistake is one even in a definition that nothing calls yet."""
        made = {definition for definition, _ in self._made}
        for definition in scope.local_definitions():
            if definition not in made:
                self.netlist(definition, {})

    @contextmanager
    def _inside(self, definition: Definition) -> Iterator[None]:
        if definition.outputs is None:
            advice = "add inputs, outputs and gates, or bring this file into another with use:"
            where = definition.source.at(definition.line)
            raise GatesimError(f"'{definition.name}' has no outputs", where, advice)
        self._open.append(definition)
        try:
            yield
        finally:
            self._open.pop()

    def _make_callees(self, scope: Definition, params: Numbers) -> None:
        """Made from here, and not from deep in an expression, they need little of the stack."""
        for _, snippet, calls in scope.expressions:
            for call in calls:
                callee = self.find(scope, call, snippet)
                if isinstance(callee, Definition) and all(
                    is_constant(setting.value, params) for setting in callee.settings(call)
                ):
                    self.called(callee, call, params, snippet)


def check_from_scratch(
    top: Definition | Netlist, catalogue: Catalogue, is_own: Callable[[Definition | Netlist], bool]
) -> None:
    """The rule of `--from-scratch`: every perceptron is the author's own work.

    It covers a circuit and all that its gates call. `expect` makes no gates, so it is free.
    """
    if not is_own(top):
        kind = "Boolean netlist" if isinstance(top, Netlist) else "bundled circuit"
        raise GatesimError(f"the {kind} '{top.name}' is not allowed from scratch", help=_BY_HAND)
    pending, seen = [top] if isinstance(top, Definition) else [], {top}
    while pending:
        scope = pending.pop()
        for step in steps(scope.gates):
            units = step.driver if isinstance(step, Assignment) else step
            if isinstance(units, list) and isinstance(unit := units[0], Training):
                raise GatesimError("train: is not allowed from scratch", unit.place, _BY_HAND)
        for root, snippet, calls in scope.expressions:
            for term in walk(root):
                if (symbol := operator_of(term)) in _READY_MADE:
                    message = f"the operator '{symbol}' is not allowed from scratch"
                    snippet.fail(term, message, _BY_HAND)
            for call in calls:
                callee = catalogue.find(scope, call, snippet)
                if callee in (ONES, DELAY):
                    continue
                if isinstance(callee, BuiltIn) or not is_own(callee):
                    message = f"the ready-made '{call.name}' is not allowed from scratch"
                    snippet.fail(call, message, _BY_HAND)
                if isinstance(callee, Definition) and callee not in seen:
                    seen.add(callee)
                    pending.append(callee)
