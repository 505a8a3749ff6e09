"""The `gatesim` command: finds the sub-command and turns failures into exit statuses."""

from __future__ import annotations

import errno
import gc
import io
import os
import signal
import sys
import warnings
from functools import partial
from importlib import import_module
from typing import Any

import click

from gatesim import __version__
from gatesim.cli.terminal import note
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
    "synth",
    "convert",
    "info",
    "list",
)
_BAD_INPUT, _INTERRUPTED, _CLOSED_PIPE = 2, 130, 141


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

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with sparing_inputs(), warnings.catch_warnings():
                warnings.simplefilter("default", GatesimWarning)
                warnings.showwarning = lambda message, *_: note(f"note: {message}")
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()
        except GatesimError as error:
            note(f"error: {error}")
            ctx.exit(_BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except OSError as error:
            # Python flushes standard output on exit, which would fail all over again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            # Windows reports a closed pipe as EINVAL.
            if error.errno in (errno.EPIPE, errno.EINVAL) or isinstance(error, BrokenPipeError):
                ctx.exit(_CLOSED_PIPE)
            note(f"error: {error}")
            ctx.exit(_BAD_INPUT)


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


def main() -> None:
    # Netlists are millions of small objects that stay alive, and scanning them finds nothing.
    gc.set_threshold(200_000, 50, 100)
    # gatesim has its own threads, and numpy's would spin beside them after they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _unwind_on_signals()
    sys.stdout = sys.stdout or io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        # On Windows click would take the `~` and `*` of an expression for parts of a path.
        cli(prog_name="gatesim", windows_expand_args=False)
    finally:
        gc.freeze()
