"""Checking files that nobody has vouched for, so that none can cheat or hold up the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from gatesim.grading.assignment import Assignment
from gatesim.grading.borrowing import Lenders
from gatesim.grading.findings import Findings, Result
from gatesim.loading.forms import UseRefused
from gatesim.loading.resolver import load_netlist, params_of
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist
from gatesim.prove.pairing import port_counts
from gatesim.support.deadline import Deadline, Progress, alarm, ignore_progress
from gatesim.support.errors import GatesimError, at_line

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


@dataclass(frozen=True)
class Submissions:
    """The `files` that were handed in for an assignment, and how they may be loaded."""

    assignment: Assignment
    files: Sequence[str]
    params: Mapping[str, int]
    from_scratch: bool
    trusted: bool
    _input_counts: dict[str, int] = field(default_factory=dict)  # of the files that were examined

    def examine(
        self, file: str | Netlist, deadline: Deadline, progress: Progress = ignore_progress
    ) -> Findings:
        """Raises `Unchecked` if the circuit is too slow to load, or far over the limit on gates."""
        slow = Unchecked(Result.UNDECIDED, "it did not load within the time limit")
        with in_time(deadline, slow):
            netlist, broken = self._load(file) if isinstance(file, str) else (file, [])
            slow.gates, slow.reason = netlist.size.gates, NO_PROOF
            self._refuse_huge(netlist)
            wiring, specification = flatten(netlist), self.assignment.specification
            if specification and isinstance(file, str) and not self.trusted:
                answer = specification.port_counts(wiring)
                self._lenders.refuse_borrowed(file, wiring, answer)
            broken += self.assignment.rules.broken_by(wiring)
            if broken:
                slow.verdict, slow.reason = Result.FAILS, "; ".join(broken)
            findings = self.assignment.examine(wiring, broken, deadline, progress)
        if specification and isinstance(file, str) and not self.trusted:
            self._input_counts[file] = port_counts(findings.whole.wiring.netlist)[0]
        return findings

    def answer_readers(self) -> dict[str, GatesimError]:
        """Ports choose a table's columns, so a file could take an answer as one more input.

        Only the table's author knows which columns are answers, but the rest of the class tells.
        """
        files = Counter(self._input_counts.values())
        usual = max(sorted(files), key=files.__getitem__, default=0)
        message = f"it takes more of the table's columns as inputs than the usual {usual}"
        error = GatesimError(message, help="say which columns are answers with --outputs")
        return {file: error for file, count in self._input_counts.items() if count > usual}

    def params_for(self, file: str) -> Mapping[str, int]:
        """A param that the specification has taken is no error in a file that lacks it."""
        specification = self.assignment.specification
        spare = set(specification.params if specification else ())
        if spare:
            spare.difference_update(params_of(file))
        return {name: value for name, value in self.params.items() if name not in spare}

    def _load(self, file: str) -> tuple[Netlist, list[str]]:
        """The netlist, and how it breaks the rule to build from scratch."""
        load = partial(load_netlist, file, self.params_for(file))
        if not self.trusted:
            specification = self.assignment.specification
            solution = [Path(specification.file)] if specification and specification.file else []
            load = partial(load, confine=Path(file).parent, forbidden=solution)
        try:
            return load(from_scratch=self.from_scratch), []
        except UseRefused as error:
            error.help += "; for files of your own, pass --trusted"
            raise
        except GatesimError as error:
            if not self.from_scratch:
                raise
            # If it loads without the rule, then the rule is all that was wrong.
            line = error.location.line if error.location else 0
            return load(), [error.message + at_line(line)]

    def _refuse_huge(self, netlist: Netlist) -> None:
        size = netlist.size
        broken = self.assignment.rules.broken_by_count(size.gates)
        if broken and size.gates > _MOST_GATES_OVER_THE_LIMIT:
            raise Unchecked(Result.FAILS, broken[0], size.gates)
        if len(self.files) > 1 and size.connections > MOST_CONNECTIONS_IN_A_CLASS:
            limit = f"{MOST_CONNECTIONS_IN_A_CLASS:,} connections"
            reason = f"it has more than {limit}; check it on its own"
            raise Unchecked(Result.ERROR, reason, size.gates)

    @cached_property
    def _lenders(self) -> Lenders:
        specification = self.assignment.specification
        assert specification
        return Lenders(specification.file, specification.other_files, self.files)
