"""The time limit that long work checks as it goes."""

from __future__ import annotations

import math
import time


class OutOfTime(Exception):  # noqa: N818 (running out of time is a verdict, not an error)
    """Raised by `Deadline.check`."""


class Deadline:
    """A moment some seconds from now. With None it never comes."""

    def __init__(self, seconds: float | None = None) -> None:
        self._end = time.monotonic() + (math.inf if seconds is None else seconds)

    @property
    def remaining(self) -> float:
        return self._end - time.monotonic()

    def sooner(self, seconds: float) -> Deadline:
        """This deadline, or `seconds` from now if that comes first."""
        return Deadline(min(seconds, self.remaining))

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise OutOfTime


NEVER = Deadline()
