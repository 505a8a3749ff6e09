"""YAML as a tree of texts with their positions.

It is built from the parser's events, so nothing is converted: `on` stays a name, `0110` stays a
bit string, and a tag or a repeated key can be refused. A syntax error is traced to the slip behind
it, which is often on an earlier line.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple, NoReturn

import yaml

from gatesim.language.syntax import Snippet
from gatesim.support.errors import GatesimError, Location, Source, counted, listed, suggest
from gatesim.support.limits import MAX_NESTING, MAX_WIRES

LOOP_KEY = re.compile(r"for\s", re.IGNORECASE)

# PyYAML has no C parser where it was built without libyaml.
_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

_TOO_DEEP = f"this file nests more than {MAX_NESTING} levels deep"
# Text pasted from a web page or a slide has spaces that YAML takes for letters.
_PASTED_SPACES = str.maketrans({"\xa0": " ", "\u3000": "  ", "\u200b": "", "\u2060": ""})
_SPACED = re.compile(r"^\t*+ ++\t*+[^\s#]", re.MULTILINE)
_TABS = re.compile(r"^\t+", re.MULTILINE)
_TABS_BEFORE_NOTHING = re.compile(r"^\t++(?=[ \t]*+(?:#|$))", re.MULTILINE)
_TAB_AFTER_DASH = re.compile(r"^( *-)\t+", re.MULTILINE)

_KEYED = re.compile(r":(\s|$)")
_COMMENT = re.compile(r"(^|\s)#.*")
_ON_ANY_LINE = (
    (r"^ *```", "remove the ``` lines: they belong to Markdown"),
    (r"(^|[:,\[{]|- )\s*!(?!=)", "YAML reads '!' as the start of a tag; for NOT, write ~a"),
    (
        r"[{\[].*\w\[",
        'YAML forbids a[0] inside {...} and [...]: quote it as "a[0]", or put each entry on a '
        "line of its own; ports can be one line, as in inputs: a[4], b[4]",
    ),
)
_BY_PROBLEM = {
    "block sequence entries": "YAML reads '- ' as a list: leave out the space, as in -1.5 or -a",
    "expected ','": "put a comma between the entries",
    "mapping values": "give each key a line of its own, and put text that holds ': ' in quotes",
    "end of stream": "close the quotes",
}


class Items(NamedTuple):
    items: list[Node]
    source: Source
    line: int
    column: int


class Pairs(NamedTuple):
    keys: list[Snippet]
    values: list[Node]
    source: Source
    line: int
    column: int


Node = Snippet | Items | Pairs


def place(node: Node) -> Location:
    length = len(node.text) if isinstance(node, Snippet) else 1
    return Location(node.source, node.line, node.column, length)


def refuse(node: Node, message: str, help: str = "") -> NoReturn:
    raise GatesimError(message, place(node), help)


def is_empty(node: Node) -> bool:
    return isinstance(node, Snippet) and not node.text


def scalar(node: Node, what: str, example: str) -> Snippet:
    if not isinstance(node, Snippet):
        found = "a list" if isinstance(node, Items) else "a map"
        refuse(node, f"expected {what}, not {found}", f"write it like {example}")
    return node


def items(node: Node) -> list[Node]:
    """A list's entries. Anything else stands for a list of one, and nothing for an empty list."""
    if isinstance(node, Items):
        return node.items
    return [] if is_empty(node) else [node]


def pairs(node: Node, example: str) -> list[tuple[Snippet, Node]]:
    if isinstance(node, Pairs):
        return list(zip(node.keys, node.values, strict=True))
    if not is_empty(node):
        found = "a list" if isinstance(node, Items) else f"'{node.text[:40]}'"
        detail = "no '-' before them" if isinstance(node, Items) else "a space after the colon"
        advice = f"write lines like '{example}', with {detail}"
        refuse(node, f"expected keys with values, not {found}", advice)
    return []


def fields(
    node: Node, known: Sequence[str], example: str, hints: Mapping[str, str]
) -> dict[str, Node]:
    """A map whose keys, in any letter case, must be among `known`.

    `hints` has advice on other keys that people try, and under "" on all the rest.
    """
    found: dict[str, Node] = {}
    for key, value in pairs(node, example):
        name = key.text.lower()
        if name not in known:
            otherwise = f"{hints['']}; the keys here are {listed(known, 20)}"
            advice = hints.get(name) or suggest(name, known, otherwise)
            refuse(key, f"unknown key '{key.text}'", advice)
        if name in found:
            refuse(key, f"the key '{key.text}' is repeated", "keep one of them")
        found[name] = value
    return found


def read_document(source: Source) -> Node:
    if not source.text.isascii():
        source = Source(source.name, source.text.translate(_PASTED_SPACES))
    source = _without_tabs(source)
    try:
        return _build(source, _Parser(source.text).get_event)
    except yaml.MarkedYAMLError as error:
        _refuse_syntax(source, error)
    except yaml.reader.ReaderError as error:
        line = source.text.count("\n", 0, max(0, source.text.find(chr(error.character)))) + 1
        message = f"this file holds the control character U+{error.character:04X}"
        raise GatesimError(message, source.at(line), "delete it") from None


def _without_tabs(source: Source) -> Source:
    """YAML forbids tabs as indentation, but in a file that has no other they are clear enough."""
    if "\t" not in source.text:
        return source
    tabs = _TABS_BEFORE_NOTHING if _SPACED.search(source.text) else _TABS
    # Two spaces each, so that a line below `- key:` comes out inside that entry.
    text = tabs.sub(lambda run: "  " * len(run[0]), source.text)
    return Source(source.name, _TAB_AFTER_DASH.sub(r"\1 ", text))


def _build(source: Source, next_event: Callable[[], Any]) -> Node:
    children: list[Node] = []
    parents: list[tuple[Any, list[Node], int]] = []
    anchors: dict[str, tuple[Node, int]] = {}
    size = copied = 0  # in nodes, with aliases expanded; a long text counts as many
    while (event := next_event()) is not None:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            if event.tag is not None:
                _refuse_tag(source, event)
            mark = event.start_mark
            node: Node = Snippet(event.value, source, mark.line + 1, mark.column + 1)
            size += 1 + len(event.value) // 8
            if event.anchor is not None:
                anchors[event.anchor] = node, 1 + len(event.value) // 8
            children.append(node)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if event.tag is not None:
                _refuse_tag(source, event)
            if len(parents) >= MAX_NESTING:
                raise GatesimError(_TOO_DEEP, _span(source, event), "that is gatesim's limit")
            parents.append((event, children, size))
            children = []
            size += 1
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            start, siblings, size_before = parents.pop()
            node = _collection(source, start, children)
            if start.anchor is not None:
                anchors[start.anchor] = node, size - size_before
            children = siblings
            children.append(node)
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                advice = "in YAML, *name repeats a value that an earlier &name marks"
                raise GatesimError(f"unknown alias '*{event.anchor}'", _span(source, event), advice)
            node, repeated = anchors[event.anchor]
            size += repeated
            copied += repeated
            if copied > MAX_WIRES:
                message = f"the aliases in this file repeat more than {MAX_WIRES:,} values"
                raise GatesimError(message, _span(source, event), "that is gatesim's limit")
            children.append(node)
    return _only_document(source, [node for node in children if not is_empty(node)])


def _only_document(source: Source, documents: list[Node]) -> Node:
    if not documents:
        advice = "a circuit needs inputs, outputs and gates"
        raise GatesimError("the file is empty but for comments", Location(source), advice)
    if len(documents) > 1:
        advice = "remove the '---' line; further circuits go under circuits:"
        refuse(documents[1], "the file holds a second YAML document", advice)
    return documents[0]


def _collection(source: Source, start: Any, children: list[Node]) -> Node:
    line, column = start.start_mark.line + 1, start.start_mark.column + 1
    if type(start) is yaml.SequenceStartEvent:
        return Items(children, source, line, column)
    seen: dict[str, Snippet] = {}
    keys = []
    for key in children[::2]:
        if type(key) is not Snippet:
            refuse(key, "a key must be text", "for several wires, write a, b: without [ ]")
        if seen.setdefault(key.text, key) is not key and not LOOP_KEY.match(key.text):
            advice = f"it is also on line {seen[key.text].line}; remove or rename one of them"
            refuse(key, f"the key '{key.text}' is repeated", advice)
        keys.append(key)
    values = children[1::2]
    if start.flow_style:
        for key, value in zip(keys, values, strict=True):
            if type(value) is Snippet and not value.text:
                _refuse_lone_key(key, values)
    return Pairs(keys, values, source, line, column)


def _refuse_lone_key(key: Snippet, values: list[Node]) -> None:
    """Explain the ways in which YAML splits a {...} where people do not expect it to."""
    if ":" in key.text:
        advice = f"put a space after the colon: {key.text.replace(':', ': ', 1)}"
    elif any(isinstance(v, Snippet) and v.text.count("(") > v.text.count(")") for v in values):
        advice = 'inside {...} a comma ends the value: quote it, as in {y: "AND(a, b)"}'
    elif "=" in key.text:
        advice = f"write a colon for the =, as in {re.sub(' *= *', ': ', key.text, count=1)}"
    elif key.text.isdigit():
        advice = "inside {...} a comma ends the value: write decimals with a point, as in 1.5"
    else:
        return
    refuse(key, f"YAML reads '{key.text}' as a key with no value", advice)


def _span(source: Source, event: Any) -> Location:
    return Location(source, event.start_mark.line + 1, event.start_mark.column + 1)


def _refuse_tag(source: Source, event: Any) -> NoReturn:
    message = "YAML reads '!' as the start of a tag, and circuit files have no tags"
    raise GatesimError(message, _span(source, event), "for NOT, write ~a")


def _refuse_syntax(source: Source, error: yaml.MarkedYAMLError) -> NoReturn:
    marks = error.problem_mark, error.context_mark
    places = [Location(source, mark.line + 1, mark.column + 1) for mark in marks if mark]
    where = next((at for at in places if source.line(at.line).strip()), places[0])
    if "nesting depth" in str(error.problem):  # libyaml reads ahead, and may find it first
        raise GatesimError(_TOO_DEEP, where, "that is gatesim's limit") from None
    raise _syntax_error(str(error.problem), where, places[-1] if marks[1] else None) from None


def _syntax_error(problem: str, where: Location, opened: Location | None) -> GatesimError:
    """`where` is the place at which YAML gave up, and `opened` the start of what it was reading."""
    message = f"this is not valid YAML: {problem}"
    source, line = where.source, _code(where.source, where.line)
    if re.match(r" *\t", line) and (spaced := _SPACED.search(source.text)):
        other = source.text.count("\n", 0, spaced.start()) + 1
        advice = f"line {other} has spaces, so indent with spaces, not tabs; or use only tabs"
        return GatesimError("this file is indented with both tabs and spaces", where, advice)
    for pattern, advice in _ON_ANY_LINE:
        if re.search(pattern, line):
            return GatesimError(message, where, advice)
    if opened and "expected ','" in problem and _is_unclosed(_code(source, opened.line)):
        return GatesimError("this bracket is not closed", opened, "close it, or add a comma")
    if opened and "expected ':'" in problem:
        return _missing_colon(source, opened.line)
    if "mapping values" in problem:
        if re.match(r"\s*\w+(:| +)[{\[]", line):
            return _missing_colon(source, where.line)
        # YAML takes lines with no colon for one long text, and stops at the next colon.
        above = list(_lines_above(source, where.line))
        run = list(takewhile(lambda number: not _KEYED.search(_code(source, number)), above))
        before = "".join(_code(source, number) for number in above[len(run) :][:1])
        if run and (not before or before.endswith(":")):
            return _missing_colon(source, run[-1])
    starts_line = where.column == _indent(source, where.line) + 1 and "expected" in problem
    if (starts_line or "mapping values" in problem) and (error := _misaligned(source, where.line)):
        return error
    advice = next((advice for words, advice in _BY_PROBLEM.items() if words in problem), "")
    if not advice and re.search(r"(^\s*|[:,\[{-]\s+)[`@%*&|>\[{\"']", line):
        advice = "put text that starts with a symbol in quotes"
    return GatesimError(message, where, advice or "check the indentation and the colons here")


def _missing_colon(source: Source, number: int) -> GatesimError:
    line = _code(source, number)
    if re.match(r"[^{\[]*:", line):
        advice = "put a space after the colon"
    elif "\N{FULLWIDTH COLON}" in line:
        advice = "type : and a space in place of \N{FULLWIDTH COLON}"
    elif re.match(r"[^<>!=]*=(?!=)", line):
        advice = "write a colon for the =, as in y: AND(a, b)"
    else:
        advice = "put a colon after the key; a claim starts with '- ', and a comment with #"
    where = Location(source, number, _indent(source, number) + 1, len(line.strip()))
    return GatesimError("this line is not of the form key: value", where, advice)


def _misaligned(source: Source, number: int) -> GatesimError | None:
    """The error for a line that lines up with none of the blocks that are open above it."""
    blocks: dict[int, int] = {}  # indent: its nearest line
    for above in _lines_above(source, number):
        if not _KEYED.search(_code(source, above)) and _code(source, above).lstrip()[0] != "-":
            continue  # the rest of a long text
        if not blocks and _code(source, above).endswith(":"):
            return None
        if not blocks or _indent(source, above) < min(blocks):
            blocks[_indent(source, above)] = above
    indent = _indent(source, number)
    if not blocks or indent in blocks:
        return None
    nearest = sorted(blocks, key=lambda depth: abs(depth - indent))[: 1 + (indent < max(blocks))]
    choices = " or ".join(f"line {blocks[depth]} ({counted(depth, 'space')})" for depth in nearest)
    message = f"this line is indented by {counted(indent, 'space')}, which fits no line above it"
    return GatesimError(message, Location(source, number, indent + 1), f"line it up with {choices}")


def _is_unclosed(line: str) -> bool:
    return line.count("[") + line.count("{") > line.count("]") + line.count("}")


def _code(source: Source, number: int) -> str:
    return _COMMENT.sub("", source.line(number)[:1000]).rstrip()


def _indent(source: Source, number: int) -> int:
    line = _code(source, number)
    return len(line) - len(line.lstrip())


def _lines_above(source: Source, number: int) -> Iterator[int]:
    """The nearby lines that hold something, nearest first."""
    nearby = range(number - 1, max(0, number - 1000), -1)
    return (above for above in nearby if _code(source, above) not in ("", "---"))
