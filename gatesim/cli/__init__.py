"""The commands. Each module parses its arguments, calls the library and prints."""

import sys

TYPE_CHECKING = False  # as in `gatesim/__init__.py`, nothing may load before the hook below
if TYPE_CHECKING:
    from types import TracebackType

INTERRUPTED = 130


def _end_quietly(
    kind: type[BaseException], error: BaseException, trace: "TracebackType | None"
) -> None:
    if issubclass(kind, KeyboardInterrupt):
        sys.exit(INTERRUPTED)
    _show_traceback(kind, error, trace)


# Ctrl-C may come while `main` and what it imports are loading, before they can catch it.
_show_traceback, sys.excepthook = sys.excepthook, _end_quietly
