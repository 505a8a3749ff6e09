"""`Assignment`: hand out a homework and mark it. `Gradebook` holds the marks."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from gatesim.api.checking import SECONDS_FOR_EACH
from gatesim.grading.assignment import RESERVED_ON_WINDOWS, Homework, read_assignment
from gatesim.grading.findings import Result
from gatesim.grading.problem import Problem, examine_answer
from gatesim.grading.students import Student, find_answers, find_students, near_misses
from gatesim.grading.target import target_of
from gatesim.loading import forms
from gatesim.render import homework as text
from gatesim.render.homework import FORMATS, Mark, StudentMarks, as_points, require_one_student
from gatesim.support.access import UseRefused
from gatesim.support.deadline import Deadline, Progress, ignore_progress
from gatesim.support.errors import GatesimError, at_line, held_notes, listed, note, printable
from gatesim.support.files import (
    PathLike,
    count_as_input,
    refuse_an_input,
    sparing_inputs,
    write_file,
)
from gatesim.support.numbers import Number

__all__ = ["FORMATS", "Assignment", "Gradebook", "require_one_student"]

_LONGEST_NAME_IN_BYTES = 200


class Gradebook(list[StudentMarks]):
    """A row for each student, with the fields of `gatesim grade --format json`."""

    def __init__(self, title: str) -> None:
        self._title = title

    @property
    def status(self) -> int:
        """The exit status of `gatesim grade`: 3 if the teacher has a cell to fill."""
        return 3 if any(each.total is None for each in self) else 0

    def report(self, format: str = "text") -> str:
        """As "text", "csv", "json" or, for one student, "gradescope"."""
        return text.gradebook_text(self, format)

    def save_feedback(self, folder: PathLike) -> list[Path]:
        """Write `STUDENT.txt` for each student."""
        files: dict[str, str] = {}
        taken: set[str] = set()
        for each in self:
            stem = _as_file_name(each.student)
            names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            name = next(name for name in names if name.casefold() not in taken)
            taken.add(name.casefold())
            files[f"{name}.txt"] = text.feedback_file(self._title, each)
        return _write_all(folder, files)

    def __repr__(self) -> str:
        return self.report()


class Assignment:
    """A homework of one or more problems, as its file describes it."""

    def __init__(self, homework: Homework) -> None:
        self._homework = homework
        self.title = homework.title
        self.problems = [problem.name for problem in homework.problems]

    @staticmethod
    def load(path: PathLike) -> Assignment:
        """Read the file and every specification that it names."""
        return Assignment(read_assignment(path))

    def handout(self, folder: PathLike) -> list[Path]:
        """Write what students get, and return the files."""
        from gatesim.api.workbench import handout_page

        files = {}
        for problem in self._homework.problems:
            target = target_of(problem.goal, problem.ports)
            files[f"{problem.name}.yaml"] = text.handout_text(self.title, problem, target)
            if page := handout_page(self.title, problem, target):
                files[f"{problem.name}.html"] = page
        with sparing_inputs():
            for file in (*self._homework.secrets, *self._homework.starts):
                count_as_input(file)
            return _write_all(folder, files)

    def grade(
        self,
        students: PathLike | Iterable[PathLike],
        *,
        timeout: float | None = None,
        progress: Progress = ignore_progress,
    ) -> Gradebook:
        """Mark a folder for each student, or a file if there is one problem.

        `timeout` is in seconds for each answer, and is 10 by default.
        """
        paths = [students] if isinstance(students, str | os.PathLike) else list(students)
        if not paths:
            raise GatesimError("no student was given", help="give a folder for each student")
        found, rows = find_students(paths, self._homework), Gradebook(self.title)
        for student in found:
            progress(len(rows), len(found))
            marks = {
                problem.name: self._mark(student, problem, timeout or SECONDS_FOR_EACH)
                for problem in self._homework.problems
            }
            points = [mark.points for mark in marks.values()]
            total = None if None in points else as_points(sum(filter(None, points)))
            rows.append(StudentMarks(printable(student.name), total, marks))
        return rows

    def _mark(self, student: Student, problem: Problem, seconds: float) -> Mark:
        files, is_unchanged = find_answers(student, problem, is_alone=len(self.problems) == 1)
        names = [file.relative_to(student.folder).as_posix() for file in files]
        points: Number | None
        if len(files) == 1:
            points, verdict, feedback = self._judged(files[0], names[0], student, problem, seconds)
        elif files:
            points, verdict = None, Result.UNDECIDED
            feedback = printable(f"Your teacher will choose between the files {listed(names)}.")
        else:
            points, verdict, feedback = 0, "missing", self._missing(student, problem, is_unchanged)
        for folder in (student.folder, os.path.realpath(student.folder), forms.FOLDER):
            feedback = feedback.replace(printable(os.path.join(folder, "")), "")
        earned = None if points is None else as_points(points)
        return Mark(earned, as_points(problem.max_points), str(verdict), feedback)

    def _missing(self, student: Student, problem: Problem, is_unchanged: bool) -> str:
        """The teacher is told too if the work may be in a file that does not count."""
        lines = ["The handout came back unchanged." if is_unchanged else "No answer was found."]
        files = near_misses(student, problem, self._homework)
        names = listed(
            file.relative_to(student.folder).as_posix()
            for file in files
            if not (is_unchanged and file.suffix == ".html")  # the handout's own page
        )
        if names or not is_unchanged:
            lines.append(f"An answer is a circuit file such as {problem.name}.yaml.")
        if names:
            lines.append(f"So this was passed over: {names}.")
            note(f"{problem.name} of {student.name} is missing, and this was passed over: {names}")
        return text.as_text([lines])

    def _judged(
        self, file: Path, name: str, student: Student, problem: Problem, seconds: float
    ) -> tuple[Number | None, str, str]:
        """The points, the verdict and the feedback, whatever goes wrong with the file."""
        secrets, level = self._homework.secrets, self._homework.feedback
        try:
            with held_notes() as notes:
                found = examine_answer(problem, file, student.confine, secrets, Deadline(seconds))
            return found.points, found.verdict, text.feedback_on(found, name, level, notes)
        except UseRefused as error:
            # The error would name that file, which is the teacher's or a classmate's.
            line = at_line(error.location.line if error.location else 0)
            lines = [f"{name} has an error: it reads a file that is not your own{line}."]
        except GatesimError as error:
            lines = f"{name} has an error: {error}".split("\n")
        except Exception as error:
            cause = f"gatesim failed on it, with {type(error).__name__}"
            return None, Result.UNDECIDED, printable(f"Your teacher will mark {name}: {cause}.")
        return 0, Result.ERROR, text.as_text([lines])


def _as_file_name(student: str) -> str:
    name = re.sub(r'[<>:"/\\|?*]|^\.', "_", student)
    name = name.encode()[:_LONGEST_NAME_IN_BYTES].decode(errors="ignore")
    return f"_{name}" if RESERVED_ON_WINDOWS.fullmatch(name) else name


def _write_all(folder: PathLike, files: Mapping[str, str]) -> list[Path]:
    paths = [Path(folder, name) for name in files]
    for path in paths:
        refuse_an_input(path)
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        message = f"cannot make the folder '{os.fspath(folder)}': {error.strerror}"
        raise GatesimError(message, help="choose a place that you can write to") from None
    for path, content in zip(paths, files.values(), strict=True):
        write_file(path, content)
    return paths
