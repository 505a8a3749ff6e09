"""An expression as it is typed after `-e` or given to `parse`, perhaps under a heading.

What is no expression may be textbook algebra, and is rewritten: `AB + A'C` as `A & B | ~A & C`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn

from gatesim.language.catalogue import ROW_LISTS, Catalogue, built_in
from gatesim.language.compiler import listed_rows
from gatesim.language.constants import Numbers
from gatesim.language.definition import Definition
from gatesim.language.parser import parse_expression
from gatesim.language.standalone import Ports, expression_netlist, names_read, unnamed_inputs
from gatesim.language.syntax import IDENTIFIER, TEXTBOOK_SIGNS, Call, Snippet, spelled
from gatesim.language.wires import parse_ports
from gatesim.model.buses import positions_by_name, split_bit
from gatesim.model.netlist import Netlist
from gatesim.support.errors import (
    COMMAND,
    Doubt,
    ExpressionSource,
    GatesimError,
    Location,
    command_line,
    counted,
    listed,
    note,
    suggest,
)

_HEADING = re.compile(r"\s*([^\W\d]\w*)\s*(?:\(([^()]+)\)\s*)?=(?![=<>])\s*")
_PRIMES = "'\N{RIGHT SINGLE QUOTATION MARK}\N{PRIME}\N{COMBINING OVERLINE}\N{COMBINING MACRON}"
_DOTS = ".·⋅•∙"
_NEGATIONS = ("~", "!", "¬")
_INFIX = {sign: sign for sign in ("&", "|", "^", "->", "<->")} | {"+": "|", "||": "|"}
_INFIX |= dict.fromkeys([*_DOTS, "*", "&&"], "&")
_INFIX |= {sign: _INFIX[plain] for sign, plain in TEXTBOOK_SIGNS.items() if plain in _INFIX}
_SIGNS = {*_INFIX, *_PRIMES, *_NEGATIONS, *"()01"}
_TOKEN = re.compile(r"[^\W\d]\w*|[0-9]+(?:\.[0-9]+)?|&&|\|\||<?->|\S")
_LETTER = re.compile(r"[^\W\d_₀-₉](?:_?[0-9]+|[₀-₉]+)?")
_LETTERS = re.compile(r"([^\W\d_₀-₉]+)(_?[0-9₀-₉])?")
_WORDS_IN_ORDER = ("en", "in", "ain", "bin", "cin", "din", "clr")
_WORD = re.compile("[a-z]{3}")
_ROW_LIST = re.compile(r"\b(\w+) *\( *[0-9]+ *\)")


def typed_netlist(
    text: str, inputs: Ports, params: Numbers, catalogue: Catalogue, circuit: Netlist | None
) -> Netlist:
    """`circuit` is the one at hand, whose inputs stand in where `inputs` leaves them open."""
    reader = _Reader(params, catalogue, circuit)
    snippet = Snippet(text, ExpressionSource(text))
    if (heading := _HEADING.match(text)) and _is_definition(heading, catalogue):
        named = parse_ports(heading[2], params) if heading[2] else None
        if named and isinstance(inputs, Sequence) and list(inputs) != named:
            snippet.fail(0, "this heading and the declared inputs differ", "keep one of them")
        reader.output, inputs = heading[1], named or inputs
        snippet = Snippet(text[heading.end() :], snippet.source, 1, heading.end() + 1)
    try:
        netlist = reader.as_expression(snippet, inputs)
    except GatesimError:
        at_hand = inputs if isinstance(inputs, Sequence) else circuit.inputs if circuit else ()
        buses = {bit[0] for bit in map(split_bit, at_hand) if bit}
        snippet = snippet._replace(text=with_bars_apart(snippet.text, at_hand))
        if not is_algebra(snippet.text, {*buses, *params, *reader.real}):
            raise
        netlist = reader.as_algebra(snippet, inputs)
    return replace(netlist, description=text.strip())


def _is_definition(heading: re.Match[str], catalogue: Catalogue) -> bool:
    """Whether `f(a, b) =` or `f =` names a function, and is no slip for `==`."""
    name, body = heading[1], heading.string[heading.end() :]
    if heading[2]:
        is_bundled = name in catalogue.surroundings.bundled_names()
        return not is_bundled and built_in(name) in (None, *ROW_LISTS)
    start, bracket, _ = body.partition("(")
    return is_algebra(body) or bool(bracket and built_in(start) in ROW_LISTS)


@dataclass
class _Reader:
    params: Numbers
    catalogue: Catalogue
    circuit: Netlist | None
    output: str = "y"

    @property
    def real(self) -> frozenset[str]:
        return self.circuit.real.intersection(self.circuit.inputs) if self.circuit else frozenset()

    def as_expression(self, snippet: Snippet, inputs: Ports) -> Netlist:
        if isinstance(inputs, Sequence):
            return self._made(snippet, inputs)
        expression = parse_expression(snippet)
        at_hand = self.circuit.inputs if self.circuit and inputs is None else ()
        read = names_read(expression, self.params, at_hand)
        lists = [call for call in expression.calls if built_in(call.name) in ROW_LISTS]
        if at_hand and (lists or _is_all_by_bus(read, at_hand)):
            return self._made(snippet, at_hand)
        if lists:
            return self._with_rows(snippet, lists, inputs, read)
        unnamed = unnamed_inputs(inputs or 0)
        return self._made(snippet, unnamed if set(unnamed).issuperset(read) else read)

    def as_algebra(self, snippet: Snippet, inputs: Ports) -> Netlist:
        text = ""
        if isinstance(inputs, Sequence):
            text = in_variables(snippet, inputs)
        elif inputs is None and self.circuit:
            with suppress(GatesimError):  # other names may yet be paired with them by position
                text = in_variables(snippet, self.circuit.inputs)
                inputs = self.circuit.inputs
        text = text or in_letters(snippet)
        netlist = self.as_expression(Snippet(text, ExpressionSource(text)), inputs)
        note(f"reading {snippet.text.strip()} as {text}")
        return netlist

    def _with_rows(
        self, snippet: Snippet, lists: list[Call], count: int | None, read: list[str]
    ) -> Netlist:
        """A list of rows does not say what the inputs are."""
        rows = [row for call in lists for row, _ in listed_rows(call, self.params, snippet)]
        if not set(unnamed_inputs(count or 0)).issuperset(read):
            advice = "start with a heading that names them in order, such as f(a, b, c) ="
            snippet.fail(lists[0], "a list of rows needs to know the inputs", advice)
        names = unnamed_inputs(max([1, *rows]).bit_length() if count is None else count)
        netlist = replace(self._made(snippet, names), named_ports=False)
        if count is None:
            fewest = f"{counted(len(names), 'input')}, the fewest that have these rows"
            note(f"taking {fewest}; a heading names them, as in f(a, b, c) = m(1, 3)")
        return netlist

    def _made(self, snippet: Snippet, inputs: Sequence[str]) -> Netlist:
        scope = Definition("expression", snippet.source)
        return expression_netlist(
            snippet, inputs, self.params, self.catalogue, scope, self.output, self.real
        )


def _is_all_by_bus(names: list[str], inputs: Sequence[str]) -> bool:
    """Whether names cover all the inputs, and some of them by the name of their bus."""
    known = positions_by_name(*inputs)
    covered = {at for name in names for at in known.get(name, [-1])}
    return covered == set(range(len(inputs))) and set(inputs) != set(names)


def is_algebra(text: str, not_variables: Collection[str] = ()) -> bool:
    """Whether text has a prime, a dot or a +, and no bus, call or number but 0 and 1."""
    if not any(sign in text for sign in f"{_PRIMES}{_DOTS}+"):
        return False
    if any(built_in(name) in ROW_LISTS for name in _ROW_LIST.findall(text)):
        return False
    names = [token for token in _TOKEN.findall(text) if token not in _SIGNS]
    is_gate = (built_in(name) not in (None, *ROW_LISTS) for name in names)
    is_plain = all(IDENTIFIER.fullmatch(name) and name not in not_variables for name in names)
    return is_plain and not any(is_gate)


def with_bars_apart(text: str, known: Collection[str]) -> str:
    """`Ā` is one character, and means `A'` unless a known name holds it."""
    apart = {c: unicodedata.normalize("NFD", c) for c in set(text).difference(*known)}
    return "".join(apart[c] if apart.get(c, c)[1:] == "\N{COMBINING MACRON}" else c for c in text)


def in_variables(snippet: Snippet, known: Sequence[str]) -> str:
    """The expression, with each run of letters read as a product of these variables."""
    as_written, folded = {name: name for name in known}, {name.lower(): name for name in known}
    products = {}
    for run in _runs(snippet):
        ways = _spellings(run[0], as_written)
        if not ways and len(folded) == len(known):
            ways = _spellings(run[0].lower(), folded)
        if not ways:
            advice = suggest(run[0], known, f"the inputs are {listed(known)}")
            _refuse(snippet, run, f"'{run[0]}' is not an input, or a product of inputs", advice)
        if len(ways) > 1:
            before = snippet.source.text[: snippet.column - 1] + snippet.text[: run.start()]
            after = snippet.text[run.end() :]
            texts = {" and ".join(way): before + ".".join(way) + after for way in ways}
            raise _doubt(snippet, run, "can be read in two ways", texts)
        products[run[0]] = ways[0]
    return _rewritten(snippet, products)


def in_letters(snippet: Snippet) -> str:
    """The expression, with each letter, and any digits after it, read as a variable."""
    runs = list(_runs(snippet))
    products = {run[0]: _LETTER.findall(run[0]) for run in runs}
    odd = {name: [name] for name, letters in products.items() if "".join(letters) != name}
    has_primes = any(prime in snippet.text for prime in _PRIMES)
    words = {name: [name] for name in products if name in odd or _may_be_word(name, has_primes)}
    if not words:
        return _rewritten(snippet, products)
    only_letters = {name: [name] for name in products if name.isalpha()}
    readings = {
        "names": products | words | only_letters,
        f"{listed(words, 3)} as written, and other runs as letters": products | words,
        "single letters": products | odd,
    }
    run = next(run for run in runs if run[0] in words)
    texts = {purpose: _rewritten(snippet, reading) for purpose, reading in readings.items()}
    if heading := _HEADING.match(snippet.source.text):  # `f =` heads only algebra
        texts = {purpose: f"{heading[1]}({_variables(t)}) = {t}" for purpose, t in texts.items()}
    doubt = _doubt(snippet, run, "could be one name, or a product of letters", texts)
    doubt.help += "\n      or start with a heading that names the inputs, such as f(a, cin) ="
    raise doubt


def _variables(text: str) -> str:
    return ", ".join(names_read(parse_expression(Snippet(text, ExpressionSource(text))), {}, ()))


def _may_be_word(run: str, has_primes: bool) -> bool:
    """A product, as textbooks write it, has its letters in one case and in alphabetical order."""
    for letters, index in _LETTERS.findall(run):
        if len(letters) > 1 and (index or not (letters.islower() or letters.isupper())):
            return True
        if len(letters) > 2 and list(letters) != sorted(letters):
            return True
    return run.lower() in _WORDS_IN_ORDER or (not has_primes and bool(_WORD.search(run)))


def _doubt(snippet: Snippet, run: re.Match[str], problem: str, texts: dict[str, str]) -> Doubt:
    """Offer each distinct reading, as the running command where the text is one of its words."""
    typed, words = snippet.source.text.strip(), COMMAND.get()
    readings: dict[str, str] = {}
    for purpose, text in texts.items():
        amended = [_with_text(word, typed, text) for word in words]
        is_given = amended != list(words)
        offer = command_line(["gatesim", *amended]) if is_given else f"write {text}"
        if offer not in readings.values():
            readings[f"for {purpose}"] = offer
    return Doubt(f"'{run[0]}' {problem}", _place(snippet, run), readings)


def _with_text(word: str, old: str, new: str) -> str:
    option, _, value = word.partition("=")
    if option.startswith("--") and value.strip() == old:
        return f"{option}={new}"
    return new if word.strip() == old else word


def _runs(snippet: Snippet) -> Iterator[re.Match[str]]:
    """The runs of letters, but for the constants `true` and `false`."""
    tokens = _TOKEN.finditer(snippet.text)
    return (t for t in tokens if t[0] not in _SIGNS and t[0].lower() not in ("true", "false"))


def _spellings(run: str, variables: dict[str, str]) -> list[list[str]]:
    """Up to two ways to make a run from variables. One that is the whole run is the only way."""
    if run in variables:
        return [[variables[run]]]
    lengths = sorted({len(name) for name in variables if name})
    ways: list[list[list[str]]] = [[[]]]  # for each length, the ways to make that much of the run
    for end in range(1, len(run) + 1):
        pieces = (run[end - length : end] for length in lengths if length <= end)
        known = (piece for piece in pieces if piece in variables)
        ways.append([[*way, variables[p]] for p in known for way in ways[end - len(p)]][:2])
    return ways[-1]


def _rewritten(snippet: Snippet, products: dict[str, list[str]]) -> str:
    pieces: list[str] = []
    brackets: list[int] = []  # where each open one is among the pieces
    operand: int | None = None  # where the operand that has just ended starts
    for token in _TOKEN.finditer(snippet.text):
        sign = token[0]
        if sign in _INFIX or sign in _PRIMES or sign == ")":
            if operand is None or (sign == ")" and not brackets):
                _refuse(snippet, token, f"'{sign}' is out of place", "write it like AB + A'(B + C)")
            if sign in _PRIMES:
                pieces[operand] = f"~{pieces[operand]}"
            else:
                pieces.append(f" {_INFIX[sign]} " if sign in _INFIX else sign)
                operand = brackets.pop() if sign == ")" else None
            continue
        for factor in map(spelled, products[sign]) if sign in products else [sign]:
            if operand is not None:
                pieces.append(" & ")
            if factor == "(":
                brackets.append(len(pieces))
            operand = None if factor in ("(", *_NEGATIONS) else len(pieces)
            pieces.append("~" if factor in _NEGATIONS else factor)
    if operand is None or brackets:
        end = Location(snippet.source, snippet.line, snippet.column + len(snippet.text.rstrip()))
        advice = "close the bracket" if operand is not None else "finish the expression"
        raise GatesimError("this expression ends too soon", end, advice)
    return "".join(pieces)


def _refuse(snippet: Snippet, token: re.Match[str], message: str, help: str) -> NoReturn:
    raise GatesimError(message, _place(snippet, token), help)


def _place(snippet: Snippet, token: re.Match[str]) -> Location:
    return Location(snippet.source, snippet.line, snippet.column + token.start(), len(token[0]))
