"""Verilog files as slang's syntax trees, and slang's diagnostics as gatesim's errors."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NoReturn

import pyslang
from pyslang import parsing, syntax

from gatesim.formats.reading import read_text
from gatesim.support.access import Access, real_path
from gatesim.support.errors import GatesimError, Location, Source

Node = Any
"""A symbol, a statement or an expression of slang's. Its stubs do not follow the subclasses."""

LIMIT = "that is gatesim's limit"
COMMENT = r"//[^\n]*+|/\*(?s:.*?)\*/"

_MOST_ADDED = 1_000_000  # characters, by macros and by including a file again
_LONGEST_CHAIN = 20_000  # slang's time grows with the square of this
_DEEPEST = 10_000
_TRANSLATE = r"(?=/[/*][ \t]*+(?:synthesis|synopsys)[ \t]++translate_{})(?:{})".format
_MARKED = re.compile(
    rf"({_TRANSLATE('off', COMMENT)}(?s:.*?)(?:{_TRANSLATE('on', COMMENT)}|\Z)"
    rf'|\bspecify\b(?s:.*?)\bendspecify\b)|{COMMENT}|"(?:[^"\\\n]|\\(?s:.))*+"|\\\S++'
    r'|`include[ \t]*+"([^"\n]*+)"|(`include\b)'
)
_MACRO = re.compile(r"`define[ \t]++(\w++)(?:\(([^)]*+)\))?((?:\\\n|.)*+)")
_LAST_COMMA = re.compile(r"(\)\s*+),(?=(?:\s|//[^\n]{0,999}+\n|/\*[^*]*+\*/)*+\))")
_TOKEN = re.compile(
    rf'((?:\s|{COMMENT}|`define(?:\\\n|.)*+)++)|("(?:[^"\\\n]|\\.)*+"|\\\S++|[\w$\'.]++)'
    r"|~[&|^]|\^~|&&|\|\||\+\+|--|!=|."
)
_LONG_NUMBER = re.compile(
    rf"""{COMMENT}|"(?:[^"\\\n]|\\.)*+"|\\\S++|(?:#|'[sS]?[a-zA-Z])\s*+\w++"""
    r"|(?<![\w$.])([0-9][0-9_]{9,4000}+)(?![\w.]|\s*')"
)
_UNARY = {"!", "~", "+", "-", "&", "|", "^", "~&", "~|", "~^", "^~"}

# Errors that other tools allow, and warnings after which slang gives up on the statement.
_MISJUDGED = (
    *("InstanceNameRequired", "InvalidTimeScalePrecision", "InvalidTimeScaleSpecifier"),
    *("DirectiveInsideDesignElement", "RangeSelectReversed", "UnknownSystemName"),
)
_MENDED = {"ExpectedExpression", "SignedIntegerOverflow"}  # by `_with_brackets` and `_sized`
_ENDS = "each statement ends with ';', and each begin, case and module needs its end"
_BLOCKS = (
    "'if' and '=' belong inside 'always', and gates and modules outside it; several statements "
    f"need 'begin ... end' round them; {_ENDS}"
)
_ARRAY = "a range after a name makes an array, used one entry at a time; a vector's goes before it"
_LESSONS = {  # for common mistakes: the cause, unless slang's will do, and the advice
    "AssignToNet": (
        "'{word}' is a wire, so a block cannot assign to it",
        "add reg where it is declared, as in 'output reg {word}' or 'reg {word};'; "
        "an input cannot be assigned at all",
    ),
    "UndeclaredIdentifier": ("'{word}' is not declared", "declare it, as in 'wire {word};'"),
    "TypoIdentifier": ("'{word}' is not declared", "did you mean '{1}'?"),
    "ExpectedToken": ("", _ENDS),
    **dict.fromkeys(("ExpectedMember", "ExpectedStatement", "ExpectedDeclarator"), ("", _BLOCKS)),
    **dict.fromkeys(("NotAllowedInModule", "NotAllowedInCU", "ExpectedCaseItem"), ("", _BLOCKS)),
    "ExpectedIdentifier": ("", "a name starts with a letter, and is no keyword such as 'output'"),
    "ExpressionNotAssignable": ("this cannot be driven", "name a wire, or a {{list}} of them"),
    "ConstEvalNonConstVariable": (
        "'{word}' is no constant, as it must be here",
        "a part that moves is written v[i +: 4], and an 'if' on wires belongs inside 'always'",
    ),
    "RangeSelectReversed": ("", "give the two indices in the order of the declaration"),
    "AutoFromStaticInit": ("", "declare it 'automatic', or assign to it on a line of its own"),
    "UTF8Char": (
        "this character is not ASCII",
        "retype it; slides and web pages curl their quotes",
    ),
    "PortDeclDimensionsMismatch": ("", "give both declarations the same range"),
    "MissingPortIODeclaration": ("port '{0}' has no direction", "declare it an input or an output"),
    "UnusedPortDecl": ("'{0}' is not a port", "list it in the brackets after the module's name"),
    "UnknownDirective": ("", "define it with `define, or `include the file that does"),
    "InfinitelyRecursiveHierarchy": ("this module uses itself", "it cannot hold its own copy"),
    "DefinitionUsedAsValue": (
        "a block cannot hold a module",
        "move it outside, and read its outputs here",
    ),
    "NotAGenvar": ("", "a loop outside 'always' needs a genvar, and one inside it an integer"),
    "ExpectedContinuousAssignment": ("", "write 'assign y = ...'; <= belongs inside 'always'"),
    "PortDoesNotExist": ("", "spell it as the module's own list does, in the same letter case"),
    "BadBinaryDigit": ("", "after 'b come only 0 and 1; a decimal number is written as in 2'd2"),
    **dict.fromkeys(("BadAssignment", "NoImplicitConversion"), ("", _ARRAY)),
}
_SLIPS = {  # what a line that does not parse may hold, and the advice for that
    r"[\w)\]}]\s*~[&|]": "~& and ~| take one operand; for two, write ~(a & b) or ~(a | b)",
    r"\b(?:elseif|elsif|elif)\b": "write 'else if', as two words",
    r"[=<>]\s*\d*'[bdh]\w+\?": "'?' counts as a digit of the number; put a space before it",
    r"\d`[bdh]": "a number takes an apostrophe, as in 1'b0",
    r"\b[A-Za-z_]\w*'[bdh]": "a number's size must be digits; leave it out, or write {N{1'b0}}",
    r"{\s*\d+\s*{[^{}]*}\s*,": "a repetition needs braces of its own, as in {{4{a}}, b}",
    r"^\s*(?:Module|Input|Output|Assign|Always|Begin|If|Case) [^<=]": "keywords are lower case",
}
_is_limit = re.compile("Max|Exceed|TooLarge|TooDeep").search


def code_of(diagnostic: Node) -> str:
    return repr(diagnostic.code).removeprefix("DiagCode(").removesuffix(")")


def errors_among(diagnostics: Node) -> list[Node]:
    errors = (each for each in diagnostics if each.isError() != (code_of(each) in _MISJUDGED))
    return sorted(errors, key=lambda each: each.location)


def modules_in(tree: Node) -> list[Node]:
    return [each for each in tree.root.members if each.kind is syntax.SyntaxKind.ModuleDeclaration]


def has_ports(module: Node) -> bool:
    return len(module.header.ports or ()) > len("()")


class Sources:
    """Includes are pasted in here, under the rules of `access`, so slang opens no file itself."""

    def __init__(self, access: Access) -> None:
        self.access = access
        self.manager = pyslang.SourceManager()
        self.trees: list[Node] = []
        self.files: dict[str, str] = {}  # the others that were read, by their real paths
        # For each tree's text: the line where each piece starts, and its place in its own file.
        self._pieces: dict[Node, tuple[list[int], list[tuple[str, Source, int]]]] = {}
        self._unread: dict[str, GatesimError] = {}  # includes, which `ifdef may yet leave out
        self._added = 0

    def open(self, name: str, beside: Location) -> Source:
        """A file that another one names."""
        path = Path(beside.source.name).parent / name.replace("\\", "/")
        try:
            self.access.check(path, name)
            source = read_text(path)
        except GatesimError as error:
            error.location = error.location or beside
            raise
        self._added += 100 + len(source.text) if real_path(path) in self.files else 0
        if self._added > _MOST_ADDED:
            raise GatesimError(f"'{name}' is included too often", beside, LIMIT)
        self.files[real_path(path)] = str(path)
        return source

    def parse(self, source: Source, mends: bool = False) -> None:
        pieces = [*self._with_includes(source)]
        text = "\n".join(piece for piece, _, _ in pieces).replace("\N{NO-BREAK SPACE}", " ")
        text = _LAST_COMMA.sub(r"\1 ", text)  # other tools allow one after the last connection
        text = _LONG_NUMBER.sub(_sized, _with_brackets(text)) if mends else text
        if "`define" in text and _Macros(text).growth("")[0] > _MOST_ADDED:
            source.fail(f"its macros add more than {_MOST_ADDED:,} characters", 0, help=LIMIT)
        buffer = self.manager.assignText(text)
        starts = accumulate((piece.count("\n") + 1 for piece, _, _ in pieces[:-1]), initial=1)
        self._pieces[buffer.id] = [*starts], pieces
        failures = []
        # Older files have wires named `bit` or `do`, and newer ones use `logic` under any name.
        for version in (pyslang.LanguageVersion.Default, pyslang.LanguageVersion.v1364_2005):
            preprocessor, parser = parsing.PreprocessorOptions(), parsing.ParserOptions()
            preprocessor.languageVersion, preprocessor.predefines = version, ["SYNTHESIS"]
            preprocessor.maxIncludeDepth, parser.maxRecursionDepth = 0, _DEEPEST
            options = pyslang.Bag([preprocessor, parser])
            tree = syntax.SyntaxTree.fromBuffer(buffer, self.manager, options)
            if tree.getIncludeDirectives():
                source.fail("a macro names a file to include", 0, help='write `include "a.vh"')
            if not (mends or _MENDED.isdisjoint(map(code_of, tree.diagnostics))):
                self.parse(source, mends=True)
                return
            errors = errors_among(tree.diagnostics)
            if any(map(has_ports, modules := modules_in(tree))):
                errors = self.outside((each for each in modules if not has_ports(each)), errors)
            if not errors:
                _check_chains(source, str(tree.root) if "`define" in text else text)
                if re.search(r"]\s*\[", text):
                    tree.root.visit(
                        lookup_table={syntax.SyntaxKind.InstanceName: self._check_array}
                    )
                self.trees.append(tree)
                return
            failures.append(errors)
        first = min(failures, key=len)[0]
        line = re.sub(COMMENT, "", (place := self.place(first)).source.line(place.line))
        self.report(first, *(advice for slip, advice in _SLIPS.items() if re.search(slip, line)))

    def outside(self, modules: Iterable[Node], errors: list[Node]) -> list[Node]:
        for span in (each.sourceRange for each in (modules if errors else ())):
            errors = [each for each in errors if not span.start <= self._start(each) <= span.end]
        return errors

    def _check_array(self, instance: Node) -> None:
        if len(instance.dimensions) > 1:  # slang would make them all at once, however many
            self.fail("an array of instances takes one range", instance, "use 'generate' loops")

    def _with_includes(self, source: Source, *outer: str) -> Iterator[tuple[str, Source, int]]:
        """Pieces of text, each with its file and first line. What only simulators read is blank."""

        def marked(match: re.Match[str]) -> str:
            if match[1] or not match.lastindex:
                return re.sub(".", " ", match[0]) if match[1] else match[0]
            return f"\0{match[2] or ''}\0"

        is_plain = not any(word in source.text for word in ("`include", "specify", "translate_off"))
        text, line = source.text if is_plain else _MARKED.sub(marked, source.text), 1
        outer += (real_path(Path(source.name)),)
        for at, piece in enumerate(text.split("\0")):
            if at % 2 == 0:
                yield piece, source, line
                line += piece.count("\n")
                continue
            place = source.at(line, "`include")
            try:
                if not piece:
                    raise GatesimError("`include needs a name in quotes", place, "write it out")
                included = self.open(piece, place)
                if real_path(Path(included.name)) in outer:
                    raise GatesimError(f"'{piece}' includes itself", place, "leave this line out")
                yield from self._with_includes(included, *outer)
            except GatesimError as error:
                self._unread[macro := f"`gatesim_unread_{len(self._unread)}"] = error
                yield macro, source, line

    def line_of(self, node: Node) -> Location:
        start = self._start(node)
        starts, pieces = self._pieces.get(start.buffer) or next(iter(self._pieces.values()))
        line = self.manager.getLineNumber(start)
        at = max(0, bisect_right(starts, line) - 1)
        return Location(pieces[at][1], pieces[at][2] + line - starts[at])

    def place(self, node: Node) -> Location:
        source, line, _, _ = self.line_of(node)
        column = self.manager.getColumnNumber(self._start(node))  # in bytes
        before = source.line(line).encode()[: column - 1].decode(errors="ignore")
        word = re.split(r"[^\w$`']", source.line(line)[len(before) :])[0]
        return Location(source, line, len(before) + 1, len(word))

    def _start(self, node: Node) -> Node:
        start = node.location if hasattr(node, "location") else node.sourceRange.start
        return self.manager.getFullyExpandedLoc(start)

    def fail(self, message: str, node: Node, advice: str) -> NoReturn:
        raise GatesimError(message, self.place(node), advice)

    def report(self, diagnostic: Node, *guesses: str) -> NoReturn:
        code, (source, line, column, _) = code_of(diagnostic), self.place(diagnostic)
        if code == "UnknownDirective" and diagnostic.args[0] in self._unread:
            raise self._unread[diagnostic.args[0]]
        word = "".join(re.findall(r"[\w$]+", source.line(line)[column - 1 :])[:1])
        lesson = _LESSONS.get(
            code,
            (
                "",
                LIMIT if _is_limit(code) else "correct this line, or the end of the one before it",
            ),
        )
        cause, advice = (text.format(*diagnostic.args, word=word) for text in lesson)
        cause = cause or pyslang.DiagnosticEngine(self.manager).formatMessage(diagnostic)
        self.fail(cause[:300], diagnostic, "; ".join(guesses) or advice)


def _sized(match: re.Match[str]) -> str:
    """slang cuts a plain number to 32 bits, where Icarus and Yosys give it as many as it needs."""
    width = int((match[1] or "0").replace("_", "")).bit_length() + 1
    return f"{width}'sd{match[0]}" if width > 32 else match[0]


def _with_brackets(text: str) -> str:
    """Put brackets between unary operators in a row, as the standard's grammar demands."""
    tokens, unclosed = [], [0]  # how many of ours, within each open bracket of the text
    is_unary = is_operand = False
    for match in _TOKEN.finditer(text):
        token, space, word = match[0], match[1], match[2]
        if token == "`" and unclosed[-1] and not is_operand:
            return text  # brackets round a macro could change its meaning
        if not space:
            if is_operand and token not in "([{" and token[0] not in ".'":
                tokens.append(")" * unclosed[-1])
                unclosed[-1] = 0
            if is_unary and token in _UNARY:
                tokens.append("(")
                unclosed[-1] += 1
            if token in "([{":
                unclosed.append(0)
            elif token in ")]}" and len(unclosed) > 1:
                unclosed.pop()
            is_unary = token in _UNARY and (token in "!~" or not is_operand)
            is_operand = bool(word) or token in ")]}"
        tokens.append(token)
    return "".join(tokens)


def _check_chains(source: Source, text: str) -> None:
    for statement in (each for each in text.split(";") if len(each) > 2 * _LONGEST_CHAIN):
        parts = re.split(r"(\([^()]*\))", statement)
        for row in (*"".join(parts[::2]).split(","), *",".join(parts[1::2]).split(",")):
            counts = [*map(row.count, "+-*/%&|^<>=[")] if len(row) > _LONGEST_CHAIN else [0]
            if max(counts) > _LONGEST_CHAIN or sum(counts) > 3 * _LONGEST_CHAIN:
                line = source.text.count("\n", 0, max(0, source.text.find(statement[-80:]))) + 1
                message = f"this expression has more than {_LONGEST_CHAIN:,} operators in a row"
                source.fail(message, line, help=f"{LIMIT}; put groups of them in brackets")


class _Macros:
    """slang sets no limit to what macros expand to, and twenty lines can ask for gigabytes."""

    def __init__(self, text: str) -> None:
        text = re.sub(COMMENT, " ", text)
        self._bodies = {"": ("", _MACRO.sub("", text))}
        for name, formals, body in _MACRO.findall(text):
            self._bodies[name] = formals, self._bodies.get(name, ("", ""))[1] + body
        self._known: dict[str, tuple[int, int]] = {}

    def growth(self, name: str) -> tuple[int, int]:
        """The characters that the macros in a body add, and how often it repeats an argument."""
        if name not in self._known:
            self._known[name] = 0, 1
            formals, body = self._bodies[name]
            copies = dict.fromkeys(re.findall(r"\w+", formals), 0)
            added, factors, repeats = 0, [1], 1
            for token in re.findall(r"`?\w+|[()]", body):
                if token in "()":
                    factors = (
                        [*factors, factors[-1] * repeats] if token == "(" else factors[:-1] or [1]
                    )
                elif token in copies:
                    copies[token] += factors[-1]
                is_macro = token[0] == "`" and token[1:] in self._bodies
                inner, repeats = self.growth(token[1:]) if is_macro else (0, 1)
                added += factors[-1] * (inner + len(self._bodies[token[1:]][1])) if is_macro else 0
            self._known[name] = added, max([1, *copies.values()])
        return self._known[name]
