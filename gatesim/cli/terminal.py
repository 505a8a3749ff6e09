"""Where a command's words go: results to standard output or a file, the rest to standard error."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, TextIO

import click

from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.files import replacing

_QUIET_SECONDS = 0.7
_REDRAW_SECONDS = 0.1


def note(message: str) -> None:
    """A note that cannot be shown must not change the result, or the exit status."""
    try:
        click.echo(message, err=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Python flushes its streams on exit, and one that has failed would fail all over again."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def result_stream(path: str | None) -> Iterator[BinaryIO]:
    """The file of `-o`, replaced only on success, or else standard output."""
    if path is None or path == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
    else:
        with replacing(path) as file:
            yield file


def beside(path: str) -> str:
    """Where an interrupted command writes: the path if no file has it, else one nearby."""
    wanted = Path(path)
    if not wanted.is_file():
        return path
    marks = chain(["interrupted"], (f"interrupted-{number}" for number in count(2)))
    names = (wanted.with_name(f"{wanted.stem}.{mark}{wanted.suffix}") for mark in marks)
    return str(next(name for name in names if not name.exists()))


def write_result(text: str, path: str | None = None) -> None:
    with result_stream(path) as stream:
        stream.write(text.removesuffix("\n").encode() + b"\n")


def shows_rows(stream: BinaryIO, path: str | None) -> bool:
    """Rows that scroll by, here or in a pager, are progress enough, and a bar would garble them."""
    return stream.isatty() or (path is None and not stream.seekable())


@contextmanager
def progress_bar(label: str, wanted: bool = True) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal, once the work has proved to be long."""
    if not (wanted and sys.stderr.isatty()):
        yield ignore_progress
        return
    # A thread draws it, so that it also shows while work that cannot report is under way.
    finished = threading.Event()
    fraction: list[float | None] = [None]

    def report(done: float, total: float) -> None:
        fraction[0] = done / total if total else 1

    def draw() -> None:
        if finished.wait(_QUIET_SECONDS):
            return
        import rich.console
        import rich.markup
        import rich.progress

        console = rich.console.Console(stderr=True)
        with rich.progress.Progress(
            console=console, transient=True, redirect_stdout=False, auto_refresh=False
        ) as bar:
            task = bar.add_task(rich.markup.escape(label), total=None)
            while not finished.wait(_REDRAW_SECONDS):
                total = None if fraction[0] is None else 1
                bar.update(task, completed=fraction[0], total=total, refresh=True)

    drawing = threading.Thread(target=draw)
    drawing.start()
    try:
        yield report
    finally:
        finished.set()
        drawing.join()
