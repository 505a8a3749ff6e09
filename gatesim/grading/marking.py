"""Finding each student's answers among their files, and marking one."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from gatesim.formats.registry import circuit_stem, is_circuit_file, suffix_of
from gatesim.grading.assignment import Homework
from gatesim.grading.findings import Findings, Result
from gatesim.grading.problem import Fitted, Problem, Share
from gatesim.grading.specification import with_outputs
from gatesim.grading.submissions import (
    NO_PROOF,
    Unchecked,
    in_time,
    is_link_to,
    loaded_under,
    refuse_huge,
)
from gatesim.loading.resolver import load_netlist
from gatesim.model.flatten import flatten
from gatesim.model.wiring import Wiring
from gatesim.prove.coverage import coverage_of
from gatesim.prove.equivalence import Equality
from gatesim.prove.examples import Examples
from gatesim.prove.provers import decide
from gatesim.prove.question import Question
from gatesim.support.access import UseRefused
from gatesim.support.deadline import Deadline
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike, count_as_input, read_source
from gatesim.support.numbers import Number

_COPY_NUMBER = re.compile(r" ?\([0-9]+\)(?=\.|$)")  # as a browser adds to a second download
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
_LONGEST_HANDOUT = 1 << 22


class Student(NamedTuple):
    name: str
    folder: Path  # absolute, like the files
    files: list[Path]
    confine: Path  # what those may read: the folder, or nothing if others have files there too


def find_students(paths: Sequence[PathLike], homework: Homework) -> list[Student]:
    given = list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    for word in (os.fspath(path) for path in paths):
        if not os.path.lexists(word):
            advice = "give a folder for each student, as in class/*"
            raise GatesimError(f"there is no file or folder '{word}'", help=advice)
        if len(homework.problems) > 1 and not os.path.isdir(word):
            advice = "with several problems each student needs one; class/*/ names only folders"
            raise GatesimError(f"'{word}' is not a folder", help=advice)
    others = [*given, *(Path(os.path.abspath(secret)) for secret in homework.secrets)]
    holders = Counter(folder for path in others for folder in path.parents)
    students = []
    for path, name in zip(given, _names(given, homework.problems[0].name), strict=True):
        if path.is_dir():
            students.append(Student(name, path, list(_files_in(path)), path))
            continue
        confine = path.parent if holders[path.parent] == 1 else path.with_name(f"{path.name}.alone")
        students.append(Student(name, path.parent, [path], confine))
    for file in (file for student in students for file in student.files if _stem(file.name)):
        count_as_input(file)
    return students


def _names(paths: Sequence[Path], problem: str) -> list[str]:
    """Each path's last part, or as much as tells it from the others. `ada/xor.yaml` is Ada's."""
    stems = [path.name if path.is_dir() else _stem(path.name) or path.name for path in paths]
    neighbours, choices = Counter(path.parent for path in paths), []
    is_same = len(paths) > 1 and len(set(stems)) == 1
    for path, stem in zip(paths, stems, strict=True):
        is_general = path.is_file() and (is_same or _folded(stem) == _folded(problem))
        own = path.parent if is_general and neighbours[path.parent] == 1 else path
        tails = ("/".join(own.parts[-count:]) for count in range(1, len(own.parts) + 1))
        choices.append([stem, *tails] if own is path else list(tails))
    counts = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if counts[name] == 1), names[-1]) for names in choices]


def _files_in(folder: Path) -> Iterator[Path]:
    """Hidden files and folders hold what editors and archivers leave behind."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.is_file())


@lru_cache(maxsize=256)
def _stem(name: str) -> str:
    """A circuit file's name without its extensions, or nothing for another kind of file."""
    name = _COPY_NUMBER.sub("", name)
    if not is_circuit_file(name) or suffix_of(name) == ".truth":  # which is a table
        return ""
    return _stem(circuit_stem(name)) or circuit_stem(name).strip()


def _folded(name: str) -> str:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


def find_answers(student: Student, problem: Problem, is_alone: bool) -> tuple[list[Path], bool]:
    """The files that answer a problem, and whether its handout came back unchanged."""
    named = [file for file in student.files if _folded(_stem(file.name)) == _folded(problem.name)]
    answers = [file for file in named if not _is_handout(file, problem)]
    if is_alone and not answers:
        named = [file for file in student.files if _stem(file.name)]
        answers = [file for file in named if not _is_handout(file, problem)]
    return answers, len(answers) < len(named)


def near_misses(student: Student, problem: Problem, homework: Homework) -> list[Path]:
    """Files that may hold a missing answer, such as `xor_final.yaml`, `xor.txt` or an archive."""
    taken = {_folded(each.name) for each in homework.problems}
    return [
        file
        for file in student.files
        if _folded(_stem(file.name)) not in taken
        and (_folded(problem.name) in _folded(file.name) or suffix_of(file.name) in _ARCHIVES)
        and not _is_handout(file, problem)
    ]


def _is_handout(file: Path, problem: Problem) -> bool:
    """Comments and spaces are no work, and the teacher may have reworded the text since."""

    def content(text: str) -> list[str]:
        return re.sub(r"(?:^|\s)#.*", "", text).split()

    with suppress(GatesimError, OSError):
        if file.is_file() and file.stat().st_size < _LONGEST_HANDOUT:
            return content(read_source(file).text) == content(problem.start_text)
    return False


@dataclass
class Examined:
    """What an answer was found to be. It is filled in step by step, since time may run out."""

    problem: Problem
    broken_rules: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    right: dict[Share, bool | None] = field(default_factory=dict)  # a share that it lacks is absent
    findings: Findings | None = None  # on all the outputs that it has
    obstacle: str = ""  # why it has no findings

    @property
    def points(self) -> Number | None:
        """None if they depend on something undecided."""
        kept = self.problem.if_rule_broken if self.broken_rules else 1
        if any(right is None and kept * share.points for share, right in self.right.items()):
            return None
        return kept * sum(share.points for share, right in self.right.items() if right)

    @property
    def verdict(self) -> Result:
        if self.points is None:
            return Result.UNDECIDED
        is_right = all(self.right.get(share) for share in self.problem.shares)
        return Result.of(is_right and not self.broken_rules)


def examine(
    file: Path, student: Student, problem: Problem, homework: Homework, deadline: Deadline
) -> Examined:
    """A broken answer raises its error."""
    if any(is_link_to(str(file), secret) for secret in homework.secrets):
        raise UseRefused("it is a link to the solution")
    found = Examined(problem, right=dict.fromkeys(problem.shares))
    slow = Unchecked(Result.UNDECIDED, "it did not load within the time limit")
    load = partial(load_netlist, file, confine=student.confine, forbidden=homework.secrets)

    def fitted(from_scratch: bool) -> Fitted:
        return problem.fitted(partial(load, from_scratch=from_scratch), len(problem.shares) > 1)

    try:
        with in_time(deadline, slow):
            (netlist, places, found.remarks), found.broken_rules = loaded_under(
                problem.rules, fitted
            )
            slow.reason = NO_PROOF
            refuse_huge(netlist, problem.rules, is_in_a_class=True)
            wiring = flatten(netlist, keep_blanks=True)
            found.broken_rules += problem.rules.broken_by(wiring)
            _decide_shares(found, wiring, places, deadline)
    except Unchecked as early:
        if early.verdict is Result.FAILS:
            found.broken_rules.append(early.reason)
        else:
            found.obstacle = early.reason
    return found


def _decide_shares(
    found: Examined, wiring: Wiring, places: tuple[int, ...], deadline: Deadline
) -> None:
    problem, top = found.problem, wiring.netlist
    if top.cuts and isinstance(problem.goal, Examples):
        advice = "the outputs must follow from the inputs alone"
        raise GatesimError("it has a delay, and this problem has no ticks", help=advice)
    finished = [at for k, at in enumerate(places) if not _rests_on_a_blank(wiring, k)]
    shares = [share for share in problem.shares if set(finished).issuperset(share.places)]
    if not shares:
        wiring.refuse_blanks()
        raise GatesimError("no output that earns points has a driver", help="give each its gate")
    found.right = dict.fromkeys(shares)

    def question(asked: tuple[int, ...]) -> Question:
        subject = with_outputs(wiring, list(map(places.index, asked)))
        return Question(subject, problem.goal_for(asked))

    whole = question(tuple(sorted(at for share in shares for at in share.places)))
    outcome = decide(whole, deadline)
    for share in shares:
        is_settled = outcome.holds or len(shares) == 1
        found.right[share] = (
            outcome if is_settled else decide(question(share.places), deadline)
        ).holds
    found.findings = Findings(whole, whole, outcome, problem.rules, [], deadline.remaining)
    if isinstance(goal := whole.goal, Equality):
        found.findings = replace(found.findings, coverage=partial(coverage_of, goal.specification))


def _rests_on_a_blank(wiring: Wiring, output: int) -> bool:
    if not any(gate.blank for gate in wiring.gates):
        return False
    delays = wiring.outputs[wiring.netlist.ports.stop or len(wiring.outputs) :]
    cone = (node - wiring.input_count for node in wiring.cone([wiring.outputs[output], *delays]))
    return any(wiring.gates[k].blank for k in cone if k >= 0)
