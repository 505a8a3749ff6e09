"""The `gatesim` command: finds the sub-command and turns failures into exit statuses."""

from __future__ import annotations

import errno
import gc
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from types import FrameType
from typing import Any, NoReturn

import click
from click.exceptions import Exit

from gatesim import __version__
from gatesim.cli import INTERRUPTED
from gatesim.cli.terminal import discard, note
from gatesim.support.errors import COMMAND, GatesimError, GatesimWarning, suggest
from gatesim.support.files import sparing_inputs

_COMMANDS = (
    "table",
    "trace",
    "run",
    "draw",
    "plot",
    "train",
    "check",
    "handout",
    "grade",
    "synth",
    "tolerance",
    "convert",
    "info",
    "list",
)
_BAD_INPUT, _OWN_FAULT, _CLOSED_PIPE = 2, 70, 141


class _Commands(click.Group):
    """Imports only the command that runs, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"gatesim.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            advice = suggest(args[0], _COMMANDS, f"the commands are {', '.join(_COMMANDS)}")
            raise GatesimError(f"there is no command '{args[0]}'", help=advice)
        ctx.call_on_close(partial(COMMAND.reset, COMMAND.set(tuple(args))))
        return super().resolve_command(ctx, args)

    def make_context(self, *args: Any, **settings: Any) -> click.Context:
        with _as_exit_status():  # `--help` and `--version` do their work here
            return super().make_context(*args, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        with _as_exit_status(), sparing_inputs(), warnings.catch_warnings():
            warnings.simplefilter("default", GatesimWarning)
            warnings.showwarning = lambda message, *_: note(f"note: {message}")
            return super().invoke(ctx)


@contextmanager
def _as_exit_status() -> Iterator[None]:
    """click would end each of these with status 1, which here means a proved no."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        raise Exit(INTERRUPTED) from None
    except GatesimError as error:
        _fail(error)
    except MemoryError:
        _fail(GatesimError("there is not enough memory for this", help="try a smaller job"))
    except OSError as error:
        discard(sys.stdout)
        # Windows reports a closed pipe as EINVAL.
        if error.errno in (errno.EPIPE, errno.EINVAL) and not error.filename:
            raise Exit(_CLOSED_PIPE) from None
        _fail(_explained(error))
    except EOFError as error:
        raise RuntimeError("something was read past its end") from error


def _fail(error: GatesimError) -> NoReturn:
    note(f"error: {error}")
    raise Exit(_BAD_INPUT)


def _explained(error: OSError) -> GatesimError:
    """The user's own files have their errors already, so this is about the output or the system."""
    cause = error.strerror or error
    if error.filename:
        return GatesimError(f"cannot use '{error.filename}': {cause}", help="check that file")
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF):
        advice = "it is incomplete; send it to a place that has room, as with -o FILE"
        return GatesimError(f"cannot write the result to standard output: {cause}", help=advice)
    return GatesimError(f"the operating system refused a request: {cause}")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gatesim", message="%(prog)s %(version)s")
def cli() -> None:
    """Simulate circuits whose every gate is a perceptron.

    \b
    Examples:
      gatesim table xor
      gatesim trace xor a=1 b=0
      gatesim draw adder4 -o adder.svg
      gatesim train AND --steps

    Exit status: 0 yes, 1 no, 2 bad input, 3 undecided within the time limit.
    """


def _unwind_on_signals() -> None:
    """Unwinding removes a half-written output file. What `nohup` ignores stays ignored."""
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))


def _watch_for_ctrl_c() -> threading.Event:
    """A library that is loading may turn a KeyboardInterrupt into another error, or lose it."""
    pressed, show = threading.Event(), sys.unraisablehook

    def interrupt(number: int, frame: FrameType | None) -> None:
        pressed.set()
        raise KeyboardInterrupt

    def try_again(lost: sys.UnraisableHookArgs) -> None:
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
        else:
            show(lost)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = try_again
    return pressed


def main() -> None:
    # Netlists are millions of small objects that stay alive, and scanning them finds nothing.
    gc.set_threshold(200_000, 50, 100)
    # gatesim has its own threads, and numpy's would spin beside them after they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _unwind_on_signals()
    ctrl_c = _watch_for_ctrl_c()
    sys.stdout = sys.stdout or io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        # On Windows click would take the `~` and `*` of an expression for parts of a path.
        cli(prog_name="gatesim", windows_expand_args=False)
    except OSError:  # from showing a mistake in the options, on a full disk
        discard(sys.stderr)
        sys.exit(_BAD_INPUT)
    except Exception as error:
        if ctrl_c.is_set():
            sys.exit(INTERRUPTED)
        sys.excepthook(type(error), error, error.__traceback__)
        note("error: gatesim failed, which says nothing about your circuit; please report this")
        sys.exit(_OWN_FAULT)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would show a traceback as it closes
        if "pyslang" not in sys.modules:  # which reports each object that is not freed
            gc.freeze()
