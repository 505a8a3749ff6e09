"""Who the students are, and which of each one's files answers a problem."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gatesim.formats.registry import circuit_stem, is_circuit_file, suffix_of
from gatesim.grading.assignment import Homework
from gatesim.grading.problem import Problem
from gatesim.support.errors import GatesimError
from gatesim.support.files import PathLike, count_as_input, read_source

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
