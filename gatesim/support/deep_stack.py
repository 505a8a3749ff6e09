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


def with_deep_stack(work: Callable[[], _Result]) -> _Result:
    """Only a new thread can choose its stack. If the wait is interrupted, the work goes on."""
    results: list[_Result] = []
    errors: list[BaseException] = []

    def attempt() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=copy_context().run, args=[attempt], daemon=True)
    usual_stack, usual_frames = threading.stack_size(_STACK_BYTES), sys.getrecursionlimit()
    sys.setrecursionlimit(_MOST_FRAMES)
    try:
        thread.start()
        while thread.is_alive():
            thread.join(0.1)  # Windows cannot interrupt an endless wait
    finally:
        threading.stack_size(usual_stack)
        sys.setrecursionlimit(usual_frames)
    if errors:
        raise errors[0]
    return results[0]
