"""Perceptrons for a function that is given as cubes or as a truth table."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from gatesim.logic.recognition import rule_of_cover, rule_of_table
from gatesim.logic.truth import all_ones, cover_table, halves, input_tables, prime_cover
from gatesim.model.draft import Draft
from gatesim.model.netlist import Size
from gatesim.model.stock import cube_perceptron, stock_kind
from gatesim.perceptron import IntegerRule, Perceptron
from gatesim.support.errors import counted

Literal = tuple[str, int]
"""A wire, and the value that it must have."""

_MOST_KEPT_CUBES = 2048
_KARNAUGH_WIDTH = 6
_MOST_BRANCHES = 5000
_ONES_FIRST = str.maketrans("10-", "abc")
_ON_ROWS = str.maketrans("-xX", "000")
_FREE_ROWS = str.maketrans("01-xX", "00111")


def add_table(draft: Draft, output: str, inputs: Sequence[str], bits: str, line: int = 0) -> str:
    """Drive `output` from a bit string in row order. It is 0 on its don't-cares, `-` or `x`."""
    if len(bits) != 1 << len(inputs) or bits.strip("01-xX"):
        needs = counted(1 << len(inputs), "bit")
        message = f"a table of {counted(len(inputs), 'input')} needs {needs} of 0, 1 or -"
        draft.fail(message, line, bits[:100], "give one for each row, such as 0110")
    covers, backwards = Covers(draft), bits[::-1]
    covers.add_function(output, inputs, int(backwards.translate(_ON_ROWS), 2), line)
    if free := int(backwards.translate(_FREE_ROWS), 2):
        dont_care = covers.add_function(draft.fresh("dont_care"), inputs, free, line)
        draft.dont_care(output, dont_care, line)
    return output


def short_cover(
    table: int, width: int, free: int = 0, most_cubes: int = 1 << 20
) -> list[str] | None:
    """A sum of products for people to read, or None if it is too long. `free` has the don't-cares.

    Over a Karnaugh map's few inputs it looks for the fewest cubes, and then the fewest literals.
    """
    cubes = prime_cover(table, width, most_cubes, free)
    if cubes is None:
        return None
    # With don't-cares, an input that this cover does without may yet give a shorter one.
    is_used = [width <= _KARNAUGH_WIDTH or any(c[at] != "-" for c in cubes) for at in range(width)]
    if len(cubes) > 1 and sum(is_used) <= _KARNAUGH_WIDTH:
        cubes = _fewest_primes(table & ~free, _primes(table | free, is_used), cubes)
    return sorted(cubes, key=lambda cube: cube.translate(_ONES_FIRST))


def _primes(allowed: int, is_used: Sequence[bool]) -> dict[str, int]:
    """Every prime implicant over the inputs in use, with its table."""
    width = len(is_used)
    tables = {"": all_ones(width)}
    for column, used in zip(input_tables(width), is_used, strict=True):
        factors = {"-": -1, "0": ~column, "1": column} if used else {"-": -1}
        tables = {c + sign: t & rows for c, t in tables.items() for sign, rows in factors.items()}
    implicants = {cube: table for cube, table in tables.items() if not table & ~allowed}

    def can_grow(cube: str) -> bool:
        wider = (f"{cube[:at]}-{cube[at + 1 :]}" for at in range(width) if cube[at] != "-")
        return any(each in implicants for each in wider)

    return {cube: table for cube, table in implicants.items() if not can_grow(cube)}


def _fewest_primes(needed: int, primes: dict[str, int], best: list[str]) -> list[str]:
    """Quine and McCluskey's covering step, by a branch and bound that gives up after a while."""

    def cost(cubes: list[str]) -> tuple[int, int]:
        return len(cubes), sum(len(cube) - cube.count("-") for cube in cubes)

    once = twice = thrice = 0  # the rows that at least so many primes hold
    for table in primes.values():
        once, twice, thrice = once | table, twice | once & table, thrice | twice & table
    pending: list[tuple[int, list[str]]] = [(needed, [])]
    for _ in range(_MOST_BRANCHES):
        if not pending:
            break
        rest, chosen = pending.pop()
        if not rest:
            best = min(best, chosen, key=cost)
        elif len(chosen) < len(best):
            rows = rest & ~twice or rest & ~thrice or rest  # those with the fewest choices
            options = [cube for cube, table in primes.items() if table & rows & -rows]
            options.sort(key=lambda cube: (primes[cube] & rest).bit_count())
            pending += [(rest & ~primes[cube], [*chosen, cube]) for cube in options]
    return best


class Shape(NamedTuple):
    """One perceptron over some of a function's inputs."""

    reads: tuple[bool, ...] | None  # None if it reads them all
    perceptron: Perceptron
    kind: str

    def add(self, draft: Draft, output: str, inputs: Sequence[str], line: int = 0) -> str:
        if self.reads is not None:
            inputs = tuple(compress(inputs, self.reads))
        return draft.gate(output, inputs, self.perceptron, self.kind, line)


@lru_cache(maxsize=4096)
def cube_shape(cube: str, inverted: bool = False) -> Shape:
    perceptron = cube_perceptron(tuple(map(int, cube.replace("-", ""))), inverted)
    return _shape(tuple(character != "-" for character in cube), perceptron)


@lru_cache(maxsize=4096)
def cover_shape(cubes: tuple[str, ...], width: int, inverted: bool = False) -> Shape | None:
    """The perceptron for a cover, if it is recognised as a threshold function."""
    if len(cubes) == 1:
        return cube_shape(cubes[0], inverted)
    return _rule_shape(rule_of_cover(cubes, width), inverted)


@lru_cache(maxsize=256)
def table_shape(table: int, width: int) -> Shape | None:
    """The perceptron for a table, if there is one."""
    return _rule_shape(rule_of_table(table, width), False)


def _rule_shape(rule: IntegerRule | None, inverted: bool) -> Shape | None:
    if rule is None:
        return None
    sign = -1 if inverted else 1
    weights = [sign * weight for weight in rule.weights if weight]
    perceptron = Perceptron(weights, sign * (Fraction(1, 2) - rule.threshold))
    return _shape(tuple(map(bool, rule.weights)), perceptron)


def _shape(reads: tuple[bool, ...], perceptron: Perceptron) -> Shape:
    return Shape(None if all(reads) else reads, perceptron, stock_kind(perceptron.rule))


class Covers:
    """Adds functions to a draft. Those added through one `Covers` share their inner gates."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._terms: dict[tuple[str, ...], dict[str, Literal]] = {}
        self._choices: dict[tuple[str, ...], dict[tuple[int, int], Literal]] = {}

    def add_cover(
        self,
        output: str,
        inputs: Sequence[str],
        cubes: Sequence[str],
        inverted: bool = False,
        line: int = 0,
    ) -> str:
        """An OR of cubes of `01-`, or its inverse: one perceptron if that will do."""
        if len(cubes) > max(_MOST_KEPT_CUBES, 1 << len(inputs) >> 5):
            # So many cubes are a truth table in all but name.
            table = cover_table(cubes, len(inputs)) ^ all_ones(len(inputs)) * inverted
            return self.add_function(output, inputs, table, line)
        if shape := cover_shape(tuple(cubes), len(inputs), inverted):
            return shape.add(self.draft, output, inputs, line)
        return self._add_terms(output, inputs, cubes, inverted, line)

    def add_function(self, output: str, inputs: Sequence[str], table: int, line: int = 0) -> str:
        """Drive `output` from a table with a bit per row, in the smallest of three ways."""
        width = len(inputs)
        if shape := table_shape(table, width):
            return shape.add(self.draft, output, inputs, line)
        known = self._choices.setdefault(tuple(inputs), {})
        choices = _new_choices(table, width, known)
        self.draft.check_size(Size(len(choices)), line)
        # A choice costs about five connections. Cubes read better, so they win where it is close.
        best: tuple[list[str], bool] | None = None
        budget = 64 + 5 * len(choices)
        for inverted in (False, True):
            target = table ^ all_ones(width) if inverted else table
            cubes = prime_cover(target, width, 2 * budget // width)
            if cubes and (cost := sum(width + 1 - cube.count("-") for cube in cubes)) < budget:
                best, budget = (cubes, inverted), cost
        if best:
            return self._add_terms(output, inputs, *best, line)
        for level, part in choices:
            known[level, part] = self._add_choice(inputs[-level], level, part, known, line)
        return self._add_or(output, [_find(known, width, table)], False, line)

    def _add_terms(
        self, output: str, inputs: Sequence[str], cubes: Sequence[str], inverted: bool, line: int
    ) -> str:
        terms = self._terms.setdefault(tuple(inputs), {})
        for cube in cubes:
            if cube in terms:
                continue
            if len(needs := cube.replace("-", "")) == 1:
                terms[cube] = inputs[cube.index(needs)], int(needs)
            else:
                wire = self.draft.fresh("term")
                terms[cube] = cube_shape(cube).add(self.draft, wire, inputs, line), 1
        return self._add_or(output, [terms[cube] for cube in dict.fromkeys(cubes)], inverted, line)

    def _add_or(self, output: str, literals: Sequence[Literal], inverted: bool, line: int) -> str:
        all_false = "".join(["0" if value else "1" for _, value in literals])
        wires = [wire for wire, _ in literals]
        return cube_shape(all_false, not inverted).add(self.draft, output, wires, line)

    def _add_choice(
        self, select: str, level: int, table: int, known: dict[tuple[int, int], Literal], line: int
    ) -> Literal:
        """A table as a choice between its halves, which are already built. Its first row is 0."""
        low, high = halves(table, level)
        everything = all_ones(level - 1)
        if not low:
            if high == everything:
                return select, 1
            return self._add_sum([(1, (select, 1)), (1, _find(known, level - 1, high))], 2, line)
        off = _find(known, level - 1, low)
        if high in (0, everything):
            return self._add_sum([(1, (select, int(high != 0))), (1, off)], 1 if high else 2, line)
        on = _find(known, level - 1, high)
        if not low & ~high:
            return self._add_sum([(1, (select, 1)), (1, on), (2, off)], 2, line)
        if not high & ~low:
            return self._add_sum([(1, (select, 0)), (1, off), (2, on)], 2, line)
        chosen = self._add_sum([(1, (select, 1)), (1, on)], 2, line)
        return self._add_sum([(1, (select, 0)), (1, off), (2, chosen)], 2, line)

    def _add_sum(self, terms: Sequence[tuple[int, Literal]], threshold: int, line: int) -> Literal:
        weights = tuple([weight if value else -weight for weight, (_, value) in terms])
        wires = [wire for _, (wire, _) in terms]
        gate = _sum_perceptron(weights, threshold)
        return self.draft.gate(self.draft.fresh("part"), wires, gate, line=line), 1


@lru_cache(maxsize=64)
def _sum_perceptron(weights: tuple[int, ...], threshold: int) -> Perceptron:
    return Perceptron(weights, Fraction(1, 2) - threshold - sum(w for w in weights if w < 0))


def _canonical(level: int, table: int) -> tuple[int, int, int]:
    """A table without leading inputs that it ignores, inverted if need be to start with 0."""
    while level and (pair := halves(table, level))[0] == pair[1]:
        level, table = level - 1, pair[0]
    return (level, table ^ all_ones(level), 1) if table & 1 else (level, table, 0)


def _find(known: dict[tuple[int, int], Literal], level: int, table: int) -> Literal:
    level, table, inverted = _canonical(level, table)
    wire, value = known[level, table]
    return wire, value ^ inverted


def _new_choices(
    table: int, width: int, known: dict[tuple[int, int], Literal]
) -> list[tuple[int, int]]:
    """The distinct halves, quarters and so on of a table that are not built yet, smallest first."""
    found: set[tuple[int, int]] = set()
    pending = [(width, table)]
    while pending:
        part = level, table = _canonical(*pending.pop())[:2]
        if table and part not in found and part not in known:
            found.add(part)
            pending += [(level - 1, half) for half in halves(table, level)]
    return sorted(found)
