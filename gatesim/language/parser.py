"""The one grammar of expressions, parsed by precedence climbing."""

from __future__ import annotations

from functools import lru_cache
from typing import NoReturn
from unicodedata import normalize

from gatesim.language.syntax import (
    BINDING,
    FAMILY,
    KEYWORDS,
    NOT_ASSOCIATIVE,
    RIVALS,
    TEXTBOOK_SIGNS,
    Call,
    Chain,
    Expression,
    Family,
    Keyword,
    Literal,
    Prefix,
    Quoted,
    Ref,
    Snippet,
    Term,
    operator_of,
)
from gatesim.support.errors import GatesimError
from gatesim.support.limits import MAX_DIGITS, MAX_NESTING
from gatesim.support.numbers import Number, parse_number

_END = " "  # no token is a space
_BINDING_OR_END = BINDING | dict.fromkeys((")", "]", ",", _END), -1)
_MEANT = {"=": "==", "=<": "<=", "<>": "!=", ":": ".."}
_ADVICE = {
    **dict.fromkeys("!'\N{RIGHT SINGLE QUOTATION MARK}", "NOT stands first: write a'b as ~a & b"),
    "<<": "multiply by a power of two, as in 2**3 * a",
    "`": "close the backticks",
    ".": "for AND, write a & b; a name with odd characters goes in backticks, as in `a.b`",
    ",": "write a decimal with a point, as in 0.5; a call takes round brackets: AND(a, b)",
    ";": "leave it out, and give each gate a line of its own",
    **dict.fromkeys("“”\N{LEFT SINGLE QUOTATION MARK}", "leave out the curly quotes"),
    "#": "put a space before the # of a comment",
}


def parse_expression(snippet: Snippet) -> Expression:
    parser = _Parser(snippet)
    root = parser.expression()
    parser.expect(_END)
    return Expression(root, snippet, parser.calls)


def parse_range(snippet: Snippet) -> tuple[Ref, Term, Term]:
    """The variable and the two ends of `for i in 0..n-1`."""
    parser = _Parser(snippet)
    tokens = parser.tokens
    if len(tokens) < 7 or not tokens[1].isidentifier() or tokens[2].lower() != "in":
        snippet.fail(0, "this is not a loop", "write it like for i in 0..n-1, both ends included")
    if ".." not in tokens:
        snippet.fail(3, "a loop needs a range", "write it like for i in 0..n-1, both ends included")
    parser.at = 3
    first = parser.enclosed()
    parser.expect("..")
    last = parser.enclosed()
    parser.expect(_END)
    return Ref(tokens[1], (), 1, 1), first, last


class _Parser:
    __slots__ = ("at", "calls", "depth", "met", "snippet", "tokens")

    def __init__(self, snippet: Snippet) -> None:
        self.snippet = snippet
        self.tokens = snippet.tokens()
        if not snippet.text.isascii() or "=>" in snippet.text:
            self.tokens = [TEXTBOOK_SIGNS.get(text, text) for text in self.tokens]
        self.tokens.append(_END)
        self.at = 0
        self.depth = 0
        self.calls: list[Call] = []
        self.met: dict[Family, str] = {}  # an operator of each family within the current brackets

    def expression(self, weakest: int = 1) -> Term:
        left = self._operand()
        tokens = self.tokens
        while (binding := _BINDING_OR_END.get(tokens[self.at]) or self._unwritten()) >= weakest:
            left = chain = Chain([], [left], self.at)
            while (_BINDING_OR_END.get(tokens[self.at]) or self._unwritten()) == binding:
                is_written = tokens[self.at] in BINDING
                chain.operators.append(self._operator() if is_written else self._meet("*"))
                chain.operands.append(self.expression(binding + 1))
            if len(chain.operators) > 1 or chain.operators[0] == "=>":
                self._check_grouping(chain)
        return left

    def _unwritten(self) -> int:
        """The binding of the `*` that `2a`, `2(a + b)` and `(-1)a` leave out, or else 0."""
        tokens, at = self.tokens, self.at
        token = tokens[at]
        if not (token[0].isalpha() or token[0] in "(`") or not ends_a_factor(tokens[at - 1]):
            return 0
        first = at - 1
        if tokens[first] == ")":
            first -= 1
            while _is_number(tokens[first]) or tokens[first] in ("+", "-", "/"):
                first -= 1
            if tokens[first] != "(" or _is_callee(tokens[first - 1]):
                return 0
        if token.lower() in KEYWORDS:
            return 0
        before = tokens[first - 1]
        is_fraction = before == "/" and _is_number(tokens[first - 2])
        if before in ("/", "//", "%", "**") and not is_fraction:
            advice = f"say which comes first, as in (a {before} 2)*n or a {before} (2*n)"
            self.snippet.fail(at, f"brackets are needed where '{before}' meets a product", advice)
        return BINDING["*"]

    def _check_grouping(self, chain: Chain) -> None:
        """Refuse what people read in different ways."""
        operators, snippet = chain.operators, self.snippet
        if "=>" in operators and any(map(_is_quantity, chain.operands)):
            arrows = [(at, at, ">=") for at, token in enumerate(self.tokens) if token == "=>"]
            advice = f"to compare, write {snippet.edited(arrows[:1])[:200]}; 'implies' is also ->"
            snippet.fail(chain, "'=>' means 'implies', and stands beside a number", advice)
        if FAMILY[operators[0]] is Family.COMPARISON:
            advice = "join them with brackets, as in (a < b) & (b < c)"
            snippet.fail(chain, "comparisons do not chain", advice)
        if 0 < operators.count("<->") < len(operators):
            advice = "say which comes first, as in (a -> b) <-> c or a -> (b <-> c)"
            snippet.fail(chain, "brackets are needed where '->' meets '<->'", advice)
        for word in NOT_ASSOCIATIVE.intersection(operators):
            advice = f"say which is meant, as in (a {word} b) {word} c or {word.upper()}(a, b, c)"
            snippet.fail(chain, f"brackets are needed in a chain with '{word}'", advice)

    def enclosed(self) -> Term:
        """An expression that brackets or commas set apart from the operators around it."""
        outer, self.met = self.met, {}
        self._descend()
        term = self.expression()
        self.depth -= 1
        self.met = outer
        return term

    def expect(self, token: str) -> None:
        if self.tokens[self.at] != token:
            self._refuse(f"'{token}'" if token != _END else "an operator")
        self.at += 1

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            message = f"this expression nests more than {MAX_NESTING} levels deep"
            self.snippet.fail(self.at, message, "that is gatesim's limit; name some inner wires")

    def _operator(self) -> str:
        operator = self._meet(self.tokens[self.at].lower())
        self.at += 1
        return operator

    def _meet(self, operator: str) -> str:
        """Check an operator against the others within the current brackets."""
        family, met = FAMILY.get(operator), self.met
        if family is Family.ARROW:
            met.clear()  # each side has operators of its own
        elif family and met.get(family) != operator:
            if operator in NOT_ASSOCIATIVE and met.get(family) in NOT_ASSOCIATIVE:
                self._refuse_meeting(met[family], operator)
            for rival in RIVALS[family]:
                if rival in met:
                    self._refuse_meeting(met[rival], operator)
            if family is Family.COMPARISON:
                met.clear()  # and so has each side of this
            met[family] = operator
        return operator

    def _operand(self) -> Term:
        at = self.at
        token = self.tokens[at]
        term: Term
        if token in ("~", "!", "-", "+", "not") or (
            token in ("NOT", "Not") and self._name_follows()
        ):
            return Prefix(self._operator(), self._nested_operand(), at)
        if token[0] in "_∑∏" or (token[0].isalnum() and not token[0].isdecimal()):
            self.at += 1
            term = self._call("not", at) if token == "not(" else self._named(token, at)
        elif token == "(":
            self.at += 1
            term = self.enclosed()
            self.expect(")")
        elif _is_number(token):
            term = Literal(self._number(token), at)
        elif token[0] == "`" and len(token) > 1:
            self.at += 1
            term = self._named(token[1:-1].replace("``", "`"), at)
        elif token[0] in "\"'" and len(token) > 1:
            self.at += 1
            term = Quoted(token[1:-1], at)
        else:
            self._refuse("a wire, a number or '('")
        if self.tokens[self.at] == "**":
            return Chain([self._operator()], [term, self._nested_operand()], at)
        return term

    def _name_follows(self) -> bool:
        following = self.tokens[self.at + 1]
        is_operator = following in BINDING and following.lower() in KEYWORDS
        return not is_operator and (following[0].isalnum() or following[0] in "_`")

    def _nested_operand(self) -> Term:
        self._descend()
        term = self._operand()
        self.depth -= 1
        return term

    def _number(self, token: str) -> Number:
        self.at += 1
        try:
            return parse_literal(token)
        except GatesimError as error:
            self.snippet.fail(self.at - 1, error.message, error.help)

    def _named(self, name: str, at: int) -> Term:
        tokens = self.tokens
        if tokens[self.at] == "(":
            self.at += 1
            return self._call(name, at)
        if tokens[at] in KEYWORDS:
            advice = f"put an operand on each side; a wire of that name goes in backticks: `{name}`"
            self.snippet.fail(at, f"'{name}' is an operator", advice)
        indices: tuple[Term, ...] = ()
        while tokens[self.at] == "[":
            self.at += 1
            indices += (self.enclosed(),)
            if tokens[self.at] == "..":
                self.at += 1
                low = self.enclosed()
                self.expect("]")
                return Ref(name, indices, at, self.at - 1, low)
            self.expect("]")
        return Ref(name, indices, at, self.at - 1)

    def _call(self, name: str, at: int) -> Call:
        call, tokens = Call(name, [], [], at), self.tokens
        while tokens[self.at] != ")":
            term = self.enclosed()
            if tokens[self.at] == "=" and isinstance(term, Ref):
                self.at += 1
                call.keywords.append(Keyword(term, self.enclosed(), self.at - 1))
            elif call.keywords:
                advice = "put the arguments that have names last"
                self.snippet.fail(term, "an argument by position follows one by name", advice)
            else:
                call.arguments.append(term)
            if tokens[self.at] != ",":
                break
            self.at += 1
        self.expect(")")
        self.calls.append(call)
        return call

    def _refuse_meeting(self, first: str, second: str) -> NoReturn:
        if second == "//":
            advice = "a comment starts with #; to divide, add brackets, as in (a & b) // 2"
        elif Family.LOGICAL in (FAMILY[first], FAMILY[second]):
            advice = "say which comes first, as in y == (a or b), or as in (a > b) and (b > c)"
        else:
            advice = "say which comes first, as in (a & b) + c; a power is written 2**4"
        self.snippet.fail(self.at, f"brackets are needed where '{first}' meets '{second}'", advice)

    def _refuse(self, wanted: str) -> NoReturn:
        token = self.tokens[self.at]
        found = "the end of the expression" if token == _END else f"'{token[:40]}'"
        advice = _ADVICE.get(token[0] if token[0] == "'" else token.upper())
        if token in _MEANT and (token != ":" or wanted == "']'"):
            advice = f"write {self.snippet.edited([(self.at, self.at, _MEANT[token])])[:200]}"
            if token == "=":
                advice = f"to compare, {advice}"
            if token == "=" and self.at == 1 and self.tokens[2] != _END:
                rest = self.snippet.edited([(0, 1, "")]).strip()[:200]
                advice += f"; for the right side alone, write {rest}"
            if token == "=" and self.tokens[self.at - 1] in ("<", ">", "!", "="):
                advice = f"leave no space inside {self.tokens[self.at - 1]}="
        if (plain := normalize("NFKC", token)) != token and plain.isascii():
            advice = f"type {plain} in place of {token}"
        if "if" in self.tokens and "else" in self.tokens:
            advice = "give only the condition on which the gate fires, as in a + b >= 2"
        if token == _END:
            advice = "close the bracket" if wanted in ("')'", "']'") else "finish the expression"
            if f"{self.snippet.text}," in self.snippet.source.line(self.snippet.line):
                advice = "inside YAML's [...] a comma ends the text, so put it in quotes"
        if not advice and self.at and (token[0].isalnum() or token == "("):
            advice = "put an operator or a comma; a name with odd characters goes in backticks"
        advice = advice or "an expression looks like a & ~b, AND(a, b) or 2*a + b >= 2"
        self.snippet.fail(self.at, f"expected {wanted}, but found {found}", advice)


def _is_number(token: str) -> bool:
    return token[0] in "0123456789" or (token[0] == "." and token[1:2].isdigit())


def _is_callee(token: str) -> bool:
    return token.isidentifier() and token not in BINDING


def ends_a_factor(token: str) -> bool:
    """Whether a name may follow this token with no `*` between."""
    return token == ")" or _is_number(token)


def _is_quantity(term: Term) -> bool:
    """Whether a term is a number or a sum by its looks."""
    is_count = isinstance(term, Call) and term.name.lower() == "ones"
    return (
        is_count or isinstance(term, Literal) or FAMILY.get(operator_of(term)) is Family.ARITHMETIC
    )


@lru_cache(maxsize=1024)
def parse_literal(token: str) -> Number:
    if token[:2].lower() in ("0b", "0x") and len(token) < MAX_DIGITS:
        try:
            return int(token, 0)
        except ValueError:
            advice = f"write it like 0b0011 or 0xFF; for a product, write 0*{token[1:40]}"
            raise GatesimError(f"'{token[:40]}' is not a number", help=advice) from None
    if token[0] == "0" and token[1:].isdigit():
        advice = f"write 0b{token} for binary, or leave out the leading zeros for decimal"
        raise GatesimError(f"'{token}' could be binary or decimal", help=advice)
    return parse_number(token)
