"""`gatesim grade`: mark a class's answers to an assignment."""

from __future__ import annotations

from collections.abc import Sequence

import click

from gatesim.api.assignment import FORMATS, Assignment, require_one_student
from gatesim.api.checking import SECONDS_FOR_EACH
from gatesim.cli import options
from gatesim.cli.terminal import progress_bar, write_result
from gatesim.support.errors import note
from gatesim.support.files import refuse_an_input


@click.command("grade")
@click.argument("assignment", type=click.Path())
@click.argument("students", nargs=-1, required=True, metavar="STUDENT...", type=click.Path())
@click.option("--feedback", metavar="FOLDER", type=click.Path(), help="Write STUDENT.txt here.")
@options.timeout_option(
    callback=options.seconds, help=f"For each answer.  [default: {SECONDS_FOR_EACH:g}]"
)
@options.format_option(*FORMATS, default=None)
@options.output_option
@click.pass_context
def command(
    ctx: click.Context,
    /,
    assignment: str,
    students: Sequence[str],
    feedback: str | None,
    timeout: float | None,
    style: str | None,
    output: str | None,
) -> None:
    """Mark the answers to an assignment, and write the gradebook.

    Each STUDENT is a folder or, if there is one problem, a file.

    \b
    Examples:
      gatesim grade hw3.yaml class/* -o marks.csv --feedback feedback
      gatesim grade hw3.yaml submission --format gradescope -o results.json

    Exit status: 0 every cell is filled, 2 bad input, 3 a cell is left for the teacher.
    """
    style = style or options.style_of(output, FORMATS)
    homework, students = Assignment.load(assignment), options.expanded(students)
    if style == "gradescope":
        require_one_student(len(students))
    if output:
        refuse_an_input(output)
    with progress_bar("marking") as progress:
        gradebook = homework.grade(students, timeout=timeout, progress=progress)
    write_result(gradebook.report(style), output)
    if feedback:
        gradebook.save_feedback(feedback)
    for row in gradebook:
        for name, mark in row.problems.items():
            if mark.points is None:
                gist = " ".join(mark.feedback.partition("\n\n")[0].split())
                note(f"{name} of {row.student} is left for you, and its feedback says: {gist}")
    ctx.exit(gradebook.status)
