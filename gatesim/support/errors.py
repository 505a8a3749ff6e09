"""Errors that are the user's to fix: a cause, a place and advice, kept apart."""

from __future__ import annotations

import os
import re
import shlex
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from itertools import islice
from typing import NamedTuple, NoReturn

_EXCERPT_WIDTH = 100
_MOST_CANDIDATES = 50_000
LONGEST_COMMAND = 8000  # Windows' cmd takes 8,191 characters

_IS_WINDOWS = os.name == "nt"

COMMAND: ContextVar[Sequence[str]] = ContextVar("COMMAND", default=())
"""The words after `gatesim` of the command that is running. A call from Python has none."""


class Source:
    """A text that errors can point into. `name` is a path, or a label such as `-e`."""

    def __init__(self, name: str, text: str = "") -> None:
        self.name = name
        self.text = text

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def at(self, line: int, word: str = "") -> Location:
        """Point at a line, and at the first whole `word` on it if there is one."""
        found = word and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", self.line(line))
        if found:
            return Location(self, line, found.start() + 1, len(word))
        return Location(self, line)

    def fail(self, message: str, line: int, word: str = "", help: str = "") -> NoReturn:
        raise GatesimError(message, self.at(line, word), help)


class ExpressionSource(Source):
    """An expression that stands alone, as after `-e`. It names its inputs but not its outputs."""

    def __init__(self, text: str) -> None:
        super().__init__("-e", text)


class Location(NamedTuple):
    """A span of a source. Lines and columns count from 1; 0 means unknown."""

    source: Source
    line: int = 0
    column: int = 0
    length: int = 1

    def __str__(self) -> str:
        return ":".join([self.source.name, *(str(n) for n in (self.line, self.column) if n)])

    def excerpt(self) -> list[str]:
        text = self.source.line(self.line).replace("\t", " ").rstrip()
        if not text:
            return []
        skipped = max(0, self.column - _EXCERPT_WIDTH // 2) if len(text) > _EXCERPT_WIDTH else 0
        shown = text[skipped : skipped + _EXCERPT_WIDTH]
        lines = [f" {self.line} | {shown}"]
        if self.column:
            indent = self.column - 1 - skipped
            carets = "^" * max(1, min(self.length, len(shown) - indent))
            lines.append(f" {' ' * len(str(self.line))} | {' ' * indent}{carets}")
        return lines


class GatesimError(ValueError):
    """Bad input. The command line prints it and exits with status 2."""

    def __init__(self, message: str, location: Location | None = None, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.location = location
        self.help = help

    def __str__(self) -> str:
        lines = [self.message]
        if self.location:
            lines += [f"  --> {self.location}", *self.location.excerpt()]
        if self.help:
            lines.append(f"help: {self.help}")
        return "\n".join(printable(line) for line in "\n".join(lines).split("\n"))


class Doubt(GatesimError):  # noqa: N818
    """A file can be read in several ways. `readings` says how to ask for each, by its purpose."""

    def __init__(
        self, message: str, location: Location | None, readings: Mapping[str, str]
    ) -> None:
        lines = (f"{purpose}: {command}" for purpose, command in readings.items())
        super().__init__(message, location, "\n      ".join(lines))


class GatesimWarning(UserWarning):
    """Something the user should know about a result. The command line prints it as a note."""


@contextmanager
def concerning(subject: str) -> Iterator[None]:
    """Start the message of any error in the block with what it is about."""
    try:
        yield
    except GatesimError as error:
        raise GatesimError(f"{subject}: {error.message}", help=error.help) from None


def note(message: str) -> None:
    """Tell the user something about a result."""
    warnings.warn(printable(message), GatesimWarning, stacklevel=3)


@contextmanager
def held_notes() -> Iterator[list[str]]:
    """Hold back the notes that are given inside. On leaving, the list has each of them once."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GatesimWarning)
        try:
            yield notes
        finally:
            notes += dict.fromkeys(str(w.message) for w in caught if w.category is GatesimWarning)


def printable(text: str) -> str:
    """Replace control characters, so that text from a file cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else "\ufffd" for c in text)


def suggest(
    word: str, candidates: Iterable[str], otherwise: str = "", spell: Callable[[str], str] = str
) -> str:
    """Advice that names the candidate nearest to a misspelt word."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in islice(candidates, _MOST_CANDIDATES)}
    nearest = get_close_matches(word.casefold()[:200], by_folded, n=1)
    return f"did you mean '{spell(by_folded[nearest[0]])}'?" if nearest else otherwise


def at_line(line: int) -> str:
    return f" (line {line})" if line else ""


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 gate`, `1,024 gates`; counts of rows too long to read become `2^129 rows`."""
    power = number.bit_length() - 1
    if power < 64:
        amount = f"{number:,}"
    else:
        amount = f"2^{power}" if number == 1 << power else f"over 2^{power}"
    return f"{amount} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 12) -> str:
    """Join names with commas, leaving out the end of a long list."""
    items = list(names)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def command_line(words: Iterable[str]) -> str:
    """A command to paste. On Windows it has double quotes, which cmd and PowerShell both take."""
    if not _IS_WINDOWS:
        return shlex.join(words)
    return " ".join(w if re.fullmatch(r"[\w=,.:/\\+-]+", w) else f'"{w}"' for w in words)


def amended_command(options: Mapping[str, str]) -> str:
    """The running command with these options in place of its own. Python gets their keywords."""
    if not COMMAND.get():
        return ", ".join(f"{name}={value!r}" for name, value in options.items())
    flags = {f"--{name}": value for name, value in options.items()}
    kept, words = ["gatesim"], iter(COMMAND.get())
    for word in words:
        if word in flags:
            next(words, None)
        elif word.partition("=")[0] not in flags:
            kept.append(word)
    end = kept.index("--") if "--" in kept else len(kept)
    kept[end:end] = [word for pair in flags.items() for word in pair]
    return command_line(kept)
