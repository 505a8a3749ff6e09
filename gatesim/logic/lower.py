"""Lowering: the one place where a perceptron becomes Boolean operations."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate

from gatesim.logic.graph import FALSE, TRUE, Logic
from gatesim.logic.truth import set_bits
from gatesim.model.wiring import Wiring
from gatesim.perceptron import IntegerRule
from gatesim.support.deadline import NEVER, Deadline

_Terms = list[tuple[int, int]]  # positive weights with their literals, heaviest first
Recipe = Callable[[Logic, Sequence[int]], int]

_GATES_PER_LOOK = 256  # at the clock


class Lowered:
    """A circuit as logic. `literals` has a literal for each of the wiring's nodes.

    It gets a graph of its own, unless it is built in `logic` on the literals `inputs`.
    `recipes` may choose other logic for a rule than `recipe_of` does.
    """

    def __init__(
        self,
        wiring: Wiring,
        logic: Logic | None = None,
        inputs: Sequence[int] | None = None,
        recipes: Callable[[IntegerRule], Recipe] | None = None,
        deadline: Deadline = NEVER,
    ) -> None:
        wiring.require_bits("Boolean logic")
        self.wiring = wiring
        self.logic = Logic(wiring.input_count) if logic is None else logic
        self.literals = literals = list(self.logic.inputs if inputs is None else inputs)
        known: dict[int, Recipe] = {}
        for perceptron, fan_in in zip(wiring.perceptrons, wiring.fan_ins, strict=True):
            recipe = known.get(id(perceptron))
            if recipe is None:
                recipe = known[id(perceptron)] = (recipes or recipe_of)(perceptron.rule)
            if not len(literals) % _GATES_PER_LOOK:
                deadline.check()
            literals.append(recipe(self.logic, [literals[node] for node in fan_in]))

    @property
    def outputs(self) -> list[int]:
        """Each output as its gates give it, whether it matters or not."""
        return [self.literals[node] for node in self.wiring.outputs]

    @property
    def dont_cares(self) -> list[int]:
        """For each output, the literal that is 1 where it does not matter."""
        return [FALSE if node is None else self.literals[node] for node in self.wiring.dont_cares]

    @property
    def cared_outputs(self) -> list[int]:
        """Each output as a user sees it: 0 where it does not matter."""
        return list(map(self.cared, self.wiring.outputs, self.wiring.dont_cares))

    def cared(self, node: int, dont_care: int | None) -> int:
        """A node's literal, forced to 0 where the node `dont_care` is 1."""
        literal = self.literals[node]
        return self.logic.and_(literal, TRUE if dont_care is None else self.literals[dont_care] ^ 1)

    def wire(self, name: str) -> int:
        """A wire of the top circuit. An output gives 0 where it does not matter."""
        return self.cared(self.wiring.node(name), self.wiring.dont_care(name))


def lower_rule(rule: IntegerRule, logic: Logic, inputs: Sequence[int]) -> int:
    """Build one perceptron in `logic`, and return its literal."""
    return recipe_of(rule)(logic, inputs)


@lru_cache(maxsize=256)
def rule_logic(rule: IntegerRule) -> tuple[Logic, int]:
    """One perceptron in a graph of its own, which is shared, and the literal of its output."""
    logic = Logic(len(rule.weights))
    return logic, _build(logic, rule)


@lru_cache(maxsize=4096)
def recipe_of(rule: IntegerRule) -> Recipe:
    template, output = rule_logic(rule)
    root, flip = divmod(output, 2)
    cone = template.cone([output])
    # Most gates of most netlists are a wire or one AND, which need no copying loop.
    if root and not cone:
        return lambda logic, inputs: inputs[root - 1] ^ flip
    if len(cone) == 1 and not template.is_xor[root]:
        (i, flip_i), (j, flip_j) = (divmod(x[root] - 2, 2) for x in (template.left, template.right))
        return lambda logic, inputs: logic.and_(inputs[i] ^ flip_i, inputs[j] ^ flip_j) ^ flip
    return lambda logic, inputs: template.copy_nodes(logic, inputs, cone)[root] ^ flip


def _build(logic: Logic, rule: IntegerRule) -> int:
    # A negative weight is a positive one on the inverted wire, with a higher threshold.
    threshold = rule.need
    terms = [
        (min(abs(weight), threshold), literal ^ (weight < 0))
        for weight, literal in zip(rule.weights, logic.inputs, strict=True)
        if weight
    ]
    terms.sort(key=lambda term: -term[0])
    total = sum(weight for weight, _ in terms)
    if threshold <= 0:
        return TRUE
    if threshold > total:
        return FALSE
    if terms[-1][0] >= threshold:
        return logic.any_of(literal for _, literal in terms)
    if total - terms[-1][0] < threshold:
        return logic.all_of(literal for _, literal in terms)
    # A BDD node costs two operations, and a bit into the adder tree about five.
    budget = 8 + 5 * sum(weight.bit_count() for weight, _ in terms) // 2
    root = _interval_bdd(logic, terms, threshold, budget)
    return _adder_tree(logic, terms, threshold) if root is None else root


def _interval_bdd(logic: Logic, terms: _Terms, threshold: int, budget: int) -> int | None:
    """The BDD of a threshold, or None if it takes more than `budget` nodes.

    A node says whether the wires from some level on reach what is still needed. It serves a
    whole interval of needs, so each level remembers its nodes as (least, most, literal).
    """
    rest = [*accumulate((weight for weight, _ in reversed(terms)), initial=0)][::-1]
    beyond = 2 * rest[0] + 1
    levels = [[(-beyond, 0, TRUE), (total + 1, beyond, FALSE)] for total in rest]

    def known(level: int, need: int) -> tuple[int, int, int] | None:
        nodes = levels[level]
        node = nodes[bisect_right(nodes, need, key=lambda node: node[0]) - 1]
        return node if need <= node[1] else None

    pending = [(0, threshold)]
    while pending:
        level, need = pending[-1]
        weight, wire = terms[level]
        off, on = known(level + 1, need), known(level + 1, need - weight)
        if off is None or on is None:
            pending.append((level + 1, need if off is None else need - weight))
            continue
        budget -= 1
        if budget < 0:
            return None
        # Turning a wire on never hurts, so `off` implies `on`.
        literal = off[2] if off[2] == on[2] else logic.or_(off[2], logic.and_(wire, on[2]))
        insort(levels[level], (max(off[0], on[0] + weight), min(off[1], on[1] + weight), literal))
        pending.pop()
    return literal


def _adder_tree(logic: Logic, terms: _Terms, threshold: int) -> int:
    """Add the weights' bits column by column, comparing with the threshold on the way up."""
    columns: list[deque[int]] = [deque() for _ in range(sum(w for w, _ in terms).bit_length() + 1)]
    for weight, literal in terms:
        for position in set_bits(weight):
            columns[position].append(literal)
    reached = TRUE
    for position, column in enumerate(columns[:-1]):
        while len(column) > 1:
            a, b = column.popleft(), column.popleft()
            c = column.popleft() if column else FALSE
            differ = logic.xor(a, b)
            column.append(logic.xor(differ, c))
            columns[position + 1].append(logic.or_(logic.and_(a, b), logic.and_(differ, c)))
        combine = logic.and_ if threshold >> position & 1 else logic.or_
        reached = combine(column[0] if column else FALSE, reached)
    return reached
