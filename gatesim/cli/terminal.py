"""Where a command's words go: results to standard output or a file, the rest to standard error."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

import click

from gatesim.model.files import replacing
from gatesim.model.progress import Progress, ignore_progress

_QUIET_SECONDS = 0.7


def note(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def result_stream(path: str | None) -> Iterator[BinaryIO]:
    """The file of `-o`, replaced only on success, or else standard output."""
    if path is None or path == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
    else:
        with replacing(path) as file:
            yield file


def write_result(text: str, path: str | None = None) -> None:
    with result_stream(path) as stream:
        stream.write(text.removesuffix("\n").encode() + b"\n")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal, once the work has proved to be long."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    started = time.monotonic()
    update: Progress | None = None
    with ExitStack() as stack:

        def report(done: float, total: float) -> None:
            nonlocal update
            if update is None and time.monotonic() - started > _QUIET_SECONDS:
                update = stack.enter_context(_rich_bar(label))
            if update:
                update(done, total)

        yield report


@contextmanager
def _rich_bar(label: str) -> Iterator[Progress]:
    import rich.console
    import rich.markup
    import rich.progress

    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(rich.markup.escape(label), total=1)
        yield lambda done, total: bar.update(task, completed=done / total if total else 1)
