"""Checking files that nobody has vouched for, so that none can cheat or hold up the rest."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from gatesim.grading.findings import Findings, Result, examine
from gatesim.grading.rules import Rules
from gatesim.grading.specification import Specification
from gatesim.loading import forms
from gatesim.loading.resolver import load_netlist, params_of
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Instance, Netlist
from gatesim.model.wiring import Wiring
from gatesim.prove.pairing import port_counts
from gatesim.support.access import UseRefused
from gatesim.support.deadline import Deadline, Progress, alarm, ignore_progress
from gatesim.support.errors import GatesimError, at_line, note
from gatesim.support.files import PathLike

MOST_CONNECTIONS_IN_A_CLASS = 1_000_000
NO_PROOF = "no proof within the time limit"

_GRACE_SECONDS = 0.3  # the prover stops by itself at the deadline, and knows more than an alarm
_MOST_GATES_OVER_THE_LIMIT = 20_000


class Unchecked(BaseException):
    """A verdict that was reached without checking the circuit's function."""

    def __init__(self, verdict: Result, reason: str, gates: int | None = None) -> None:
        self.verdict, self.reason, self.gates = verdict, reason, gates


def in_time(deadline: Deadline, otherwise: Unchecked) -> AbstractContextManager[None]:
    return alarm(deadline.remaining + _GRACE_SECONDS, otherwise)


@contextmanager
def admitted(
    load: Callable[..., Netlist], rules: Rules, deadline: Deadline, is_in_a_class: bool
) -> Iterator[tuple[Wiring, list[str]]]:
    """The circuit that `load` gives, which may have blanks, and the rules that it breaks.

    Raises `Unchecked` if it is huge, or if loading or the body takes too long.
    """
    slow = Unchecked(Result.UNDECIDED, "it did not load within the time limit")
    with in_time(deadline, slow):
        netlist, broken = _loaded_under(rules, load)
        slow.gates, slow.reason = netlist.size.gates, NO_PROOF
        _refuse_huge(netlist, rules, is_in_a_class)
        wiring = flatten(netlist, keep_blanks=True)
        broken += rules.broken_by(wiring)
        if broken:
            slow.verdict, slow.reason = Result.FAILS, "; ".join(broken)
        yield wiring, broken


def _loaded_under(rules: Rules, load: Callable[..., Netlist]) -> tuple[Netlist, list[str]]:
    """The netlist, and how it breaks the rule to build from scratch."""
    try:
        return load(from_scratch=rules.from_scratch), []
    except GatesimError as error:
        if not rules.from_scratch or isinstance(error, UseRefused):
            raise
        # If it loads without the rule, then the rule is all that was wrong.
        line = error.location.line if error.location else 0
        return load(from_scratch=False), [error.message + at_line(line)]


def _refuse_huge(netlist: Netlist, rules: Rules, is_in_a_class: bool) -> None:
    size = netlist.size
    broken = rules.broken_by_count(size.gates)
    if broken and size.gates > _MOST_GATES_OVER_THE_LIMIT:
        raise Unchecked(Result.FAILS, broken[0], size.gates)
    if is_in_a_class and size.connections > MOST_CONNECTIONS_IN_A_CLASS:
        limit = f"{MOST_CONNECTIONS_IN_A_CLASS:,} connections"
        raise Unchecked(Result.ERROR, f"it has more than {limit}; check it on its own", size.gates)


@dataclass(frozen=True)
class Submissions:
    """The `files` that were handed in, what they are held to, and how they may be loaded."""

    specification: Specification | None
    rules: Rules
    files: Sequence[Path]
    params: Mapping[str, int]
    trusted: bool

    def examine(
        self, file: str | Netlist, deadline: Deadline, progress: Progress = ignore_progress
    ) -> Findings:
        load, specification = partial(self._load, file), self.specification
        with admitted(load, self.rules, deadline, len(self.files) > 1) as (wiring, broken):
            wiring.refuse_blanks()
            if specification and isinstance(file, str) and not self.trusted:
                self._refuse_borrowed(file, wiring, specification)
            return examine(wiring, specification, self.rules, broken, deadline, progress)

    def params_for(self, file: str | Netlist) -> Mapping[str, int]:
        """A param that the specification has taken is no error in a file that lacks it."""
        if not (self.specification and self.specification.params and isinstance(file, str)):
            return self.params
        spare = set(self.specification.params).difference(params_of(file, self.params))
        return {name: value for name, value in self.params.items() if name not in spare}

    def _load(self, file: str | Netlist, from_scratch: bool) -> Netlist:
        if not isinstance(file, str):
            return file
        load = partial(load_netlist, file, self.params_for(file), rivals=self.files)
        if not self.trusted:
            solution = self.specification and self.specification.file
            forbidden = [Path(solution)] if solution else []
            load = partial(load, confine=Path(file).parent, forbidden=forbidden)
        try:
            return load(from_scratch=from_scratch)
        except UseRefused as error:
            error.help += "; for files of your own, pass --trusted"
            raise

    @cached_property
    def _answers(self) -> set[tuple[int, int] | None]:
        """The files that hold answers: the solution, those that it reads, and the submissions."""
        assert self.specification
        solutions = filter(None, [self.specification.file, *self.specification.other_files])
        # A link that was handed in does not make an answer of what it points to.
        return {*map(_identity, solutions), *(_identity(f, follow=False) for f in self.files)}

    def _refuse_borrowed(self, file: str, wiring: Wiring, specification: Specification) -> None:
        """Files that hold answers may lend a circuit parts, but none that does the whole job."""
        solution, answer = specification.file, specification.port_counts(wiring)
        if solution and is_link_to(file, solution):
            raise GatesimError(f"'{file}' is a link to the solution", help="hand in a circuit")
        if solution and _identity(file) == _identity(solution):
            return
        for name, parts in _circuits_by_file(wiring.netlist).items():
            if _identity(name) in self._answers - {_identity(file, follow=False), None}:
                lender = f"'{Path(name).name}'"
                if any(port_counts(part) == answer for part in parts):
                    advice = "if files are meant to share it, check them with --trusted"
                    raise GatesimError(f"it takes its answer from {lender}", help=advice)
                note(f"it uses parts of {lender}")
        if lender := _sole_lender(wiring):
            note(f"all of its gates come from {lender}")


def _circuits_by_file(top: Netlist) -> Mapping[str, list[Netlist]]:
    """Each file that was read, with its circuits that are built in or that gates learned from."""
    files: dict[str, list[Netlist]] = {os.path.realpath(name): [] for name in top.files}
    for circuit in circuits_in(top):
        if circuit.source and not forms.is_bundled(circuit):
            files.setdefault(os.path.realpath(circuit.source.name), []).append(circuit)
    return files


def circuits_in(top: Netlist) -> Iterator[Netlist]:
    """A circuit, those that are built into it, and those that its gates learned from."""
    circuits, seen = [top, *top.trained_on], set()
    for circuit in circuits:
        if circuit not in seen:
            seen.add(circuit)
            circuits += [p.definition for p in circuit.other_parts if isinstance(p, Instance)]
            yield circuit


def _sole_lender(wiring: Wiring) -> str:
    """The other file or the bundled circuit that a circuit only wraps, if there is one."""
    top = wiring.netlist
    for part in (scope.netlist for scope in wiring.scopes[1:]):
        is_foreign = part.source is not top.source and not part.stock
        if part.source and is_foreign and 0 < part.size.gates == top.size.gates:
            if forms.is_bundled(part):
                return "" if forms.is_bundled(top) else f"the bundled circuit '{part.name}'"
            return f"'{Path(part.source.name).name}'"
    return ""


def _identity(file: PathLike, follow: bool = True) -> tuple[int, int] | None:
    """What is the same under all of a file's names: hard links, and other letter cases."""
    try:
        status = os.stat(file, follow_symlinks=follow)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def is_link_to(file: PathLike, solution: PathLike) -> bool:
    """Whether a file is the solution under another name. Its author may check it under its own."""
    folder, name = os.path.split(file)
    is_same = os.path.isfile(file) and os.path.samefile(file, solution)
    return is_same and os.path.join(os.path.realpath(folder), name) != os.path.realpath(solution)
