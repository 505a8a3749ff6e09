"""The operators, the tree of an expression, and the way from a place in it back to the file.

A node's `at` is the number of a token. Positions in the text are worked out only when needed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from itertools import accumulate
from typing import NamedTuple, NoReturn

from gatesim.support.errors import GatesimError, Location, Source
from gatesim.support.numbers import Number


class Family(IntEnum):
    ARROW = auto()
    COMPARISON = auto()
    LOGICAL = auto()  # on single wires
    BITWISE = auto()
    ARITHMETIC = auto()


IMPLIES = "IMPLIES"
KEYWORDS = frozenset({"not", "and", "xor", "or"})  # the other words may be names too
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
NOT_ASSOCIATIVE = frozenset({"nand", "nor"})

BITWISE_GATES = {"~": "NOT", "&": "AND", "^": "XOR", "|": "OR"}
_LOGICAL_GATES = {word: word.upper() for word in (*KEYWORDS, "nand", "nor", "xnor")}
_LOGICAL_GATES |= {"&&": "AND", "||": "OR"}
_ARROW_GATES = {"->": IMPLIES, "=>": IMPLIES, "<->": "XNOR"}
BOOLEAN_GATES = BITWISE_GATES | _LOGICAL_GATES | _ARROW_GATES | {"!": "NOT"}

_WEAKEST_FIRST = (
    _ARROW_GATES,
    COMPARISONS,
    ("|", "||", "or", "nor"),
    ("^", "xor", "xnor"),
    ("&", "&&", "and", "nand"),
    ("+", "-"),
    ("*", "/", "//", "%"),
)
BINDING = {
    spelling: binding
    for binding, operators in enumerate(_WEAKEST_FIRST, 1)
    for operator in operators
    for spelling in (operator, operator.upper(), operator.title())
}

FAMILY = {
    **dict.fromkeys(_ARROW_GATES, Family.ARROW),
    **dict.fromkeys(COMPARISONS, Family.COMPARISON),
    **dict.fromkeys(_LOGICAL_GATES, Family.LOGICAL),
    **dict.fromkeys("&^|", Family.BITWISE),
    **dict.fromkeys(["+", "-", "*", "/", "//", "%", "**"], Family.ARITHMETIC),
}
RIVALS = {
    Family.COMPARISON: (Family.LOGICAL,),
    Family.LOGICAL: (Family.BITWISE, Family.ARITHMETIC, Family.COMPARISON),
    Family.BITWISE: (Family.LOGICAL, Family.ARITHMETIC),
    Family.ARITHMETIC: (Family.LOGICAL, Family.BITWISE),
}
"""The families that may not meet without brackets. `~` and `!` may meet any."""

TEXTBOOK_SIGNS = {
    **dict(zip("−–·⋅×¬∧⊕⊻\N{LOGICAL OR}", "--***~&^^|", strict=True)),
    **dict.fromkeys("∙•\N{ASTERISK OPERATOR}", "*"),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("≤⩽≦", "<="),
    "≠": "!=",
    **dict.fromkeys([*"→⟶⇒⟹", "==>"], "->"),
    **dict.fromkeys([*"↔⟷⇔⟺", "<=>"], "<->"),
}


IDENTIFIER = re.compile(r"[^\W\d]\w*")
TOKEN = re.compile(
    r"""not\(                       # a call, where `not (` is the operator
    | [Σ∑Π∏]\ ?[mMdD](?=\ *\()      # the heading of a list of rows
    | [^\W\d]\w*
    | 0[bBoO][0-9_]\w* | 0[xX][0-9a-fA-F_]\w*
    | (?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?
    | `(?:[^`]++|``)*+` | "[^"]*" | '[^']*'
    | <[-=]> | -> | ==> | [=!<>]= | \*\* | // | \.\. | && | \|\| | => | =< | <> | << | >>
    | \S""",
    re.VERBOSE,
)


class Literal(NamedTuple):
    value: Number
    at: int


class Quoted(NamedTuple):
    text: str
    at: int


class Ref(NamedTuple):
    """A wire, bus, param or loop variable: `a`, `c[i+1]`. A slice `a[3..0]` has a `low` end."""

    name: str
    indices: tuple[Term, ...]
    at: int
    last: int
    low: Term | None = None


class Keyword(NamedTuple):
    """An argument given by name: `cin=c[i]`, `n=8`."""

    key: Ref
    value: Term
    last: int


class Call(NamedTuple):
    name: str
    arguments: list[Term]
    keywords: list[Keyword]
    at: int


class Prefix(NamedTuple):
    operator: str
    operand: Term
    at: int


class Chain(NamedTuple):
    """Operands joined by operators that bind alike. A long sum is one node, not a deep tree."""

    operators: list[str]
    operands: list[Term]
    at: int


Term = Literal | Quoted | Ref | Call | Prefix | Chain


class Snippet(NamedTuple):
    """Some text of a source, and where it starts."""

    text: str
    source: Source
    line: int = 1
    column: int = 1

    def spans(self) -> list[tuple[int, int]]:
        return [token.span() for token in TOKEN.finditer(self.text)]

    def tokens(self) -> list[str]:
        return TOKEN.findall(self.text)

    def extent(self, term: Term) -> tuple[int, int]:
        """The first and last tokens of a term, without any brackets around the whole."""
        tokens, parts = self.tokens(), list(walk(term))
        first = min(part.at for part in parts)
        last = max(part.last if isinstance(part, Ref) else part.at for part in parts)
        last += any(isinstance(p, Call) and p.at == last and tokens[last] != "not(" for p in parts)
        depths = [*accumulate((t in ("(", "not(")) - (t == ")") for t in tokens), 0]
        outside = min(depths[first - 1], *depths[first : last + 1])
        while depths[first - 1] > outside:
            first -= 1
        while depths[last] > outside:
            last += 1
        return first, last

    def locate(self, first: int, last: int) -> Location:
        spans = self.spans()
        if first >= len(spans):
            return Location(self.source, self.line, self.column + len(self.text.rstrip()))
        start, end = spans[first][0], spans[last][1]
        offset = self.source.line(self.line).find(self.text, self.column - 1)
        if offset >= 0:
            return Location(self.source, self.line, offset + start + 1, end - start)
        # The text is folded over several lines or holds escapes, so look for the word itself.
        for line in range(self.line, self.line + len(spans) + 1):
            found = self.source.at(line, self.text[start:end])
            if found.column:
                return found
        return Location(self.source, self.line, self.column)

    def error(self, where: Term | int, message: str, help: str = "") -> GatesimError:
        first = where if isinstance(where, int) else where.at
        last = where.last if isinstance(where, Ref) else first
        return GatesimError(message, self.locate(first, last), help)

    def fail(self, where: Term | int, message: str, help: str = "") -> NoReturn:
        raise self.error(where, message, help)

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> str:
        """The text with runs of tokens, (first, last, new text), replaced."""
        spans, pieces, done = self.spans(), [], 0
        for first, last, text in sorted(edits):
            if spans[first][0] >= done:
                pieces += [self.text[done : spans[first][0]], text]
                done = spans[last][1]
        return "".join([*pieces, self.text[done:]])


class Expression(NamedTuple):
    root: Term
    snippet: Snippet
    calls: list[Call]  # each after those in its arguments


def children(term: Term) -> list[Term]:
    """A term's operands or arguments. Indices are not among them."""
    if isinstance(term, Chain):
        return term.operands
    if isinstance(term, Call):
        return [*term.arguments, *(keyword.value for keyword in term.keywords)]
    return [term.operand] if isinstance(term, Prefix) else []


def walk(root: Term) -> Iterator[Term]:
    pending = [root]
    while pending:
        term = pending.pop()
        yield term
        pending += reversed(children(term))


def operator_of(term: Term) -> str:
    """The first operator at the top of a term, or "" if it has none."""
    if isinstance(term, Chain):
        return term.operators[0]
    return term.operator if isinstance(term, Prefix) else ""


def truth_value(term: Term, snippet: Snippet) -> int | None:
    """1 for `true` and 0 for `false`, which hold only where no wire has that name."""
    if not isinstance(term, Ref) or term.indices or term.name.lower() not in ("true", "false"):
        return None
    return int(term.name.lower() == "true") if f"`{term.name}`" not in snippet.text else None


_PLAIN_NAME = re.compile(r"([^\W\d]\w*)(?:\[(?:0|[1-9][0-9]{0,8})\])*")


def spelled(name: str) -> str:
    """A name as an expression must write it: in backticks if it is a keyword or is odd."""
    plain = _PLAIN_NAME.fullmatch(name)
    return name if plain and plain[1].lower() not in KEYWORDS else in_backticks(name)


def in_backticks(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
