"""Running work that recurses deeply, in Python or in a library's compiled code."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

_Result = TypeVar("_Result")

_STACK_BYTES = 192 << 20  # Windows allows less than 256 MiB
_MOST_FRAMES = 100_000


def with_deep_stack(work: Callable[[], _Result], stop: Callable[[], None]) -> _Result:
    """Only a new thread can choose its stack. If the wait is interrupted, `stop` ends the work."""
    results: list[_Result] = []
    errors: list[BaseException] = []

    def attempt() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            working.release()

    working = threading.Lock()
    working.acquire()
    thread = threading.Thread(target=copy_context().run, args=[attempt], daemon=True)
    usual_stack, usual_frames = threading.stack_size(_STACK_BYTES), sys.getrecursionlimit()
    sys.setrecursionlimit(_MOST_FRAMES)
    try:
        thread.start()
        # An alarm does not ring inside `join`, and Windows cannot interrupt an endless wait.
        while not working.acquire(timeout=0.1):
            pass
    finally:
        if thread.is_alive():
            if not (results or errors):
                stop()
            thread.join()
        threading.stack_size(usual_stack)
        sys.setrecursionlimit(usual_frames)
    if errors:
        raise errors[0]
    return results[0]
