"""Long work: the time limit that it checks as it goes, and how it reports its progress."""

from __future__ import annotations

import _thread
import math
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TypeVar

_Item = TypeVar("_Item")
_RETRY_SECONDS = 0.05
_LONGEST_SECONDS = 1e6


class OutOfTime(Exception):  # noqa: N818 (running out of time is a verdict, not an error)
    """Raised by `Deadline.check`."""


class Deadline:
    """A moment some seconds from now. With None it never comes."""

    def __init__(self, seconds: float | None = None) -> None:
        self._end = time.monotonic() + (math.inf if seconds is None else seconds)
        self._end_of_work = math.inf

    @property
    def remaining(self) -> float:
        return self._end - time.monotonic()

    @property
    def soonest(self) -> float:
        """The seconds that are left if the processor works on this alone."""
        return min(self.remaining, self._end_of_work - time.process_time())

    def or_after_work(self, seconds: float) -> Deadline:
        """This deadline, or sooner once the processor has worked that long, however busy it is."""
        sooner = Deadline(self.remaining)
        sooner._end_of_work = min(self._end_of_work, time.process_time() + seconds)
        return sooner

    def check(self) -> None:
        # The processor's clock is slow to read, and most deadlines have no use for it.
        is_spent = self._end_of_work < math.inf and time.process_time() >= self._end_of_work
        if is_spent or time.monotonic() >= self._end:
            raise OutOfTime

    def watching(self, items: Iterable[_Item], every: int = 1) -> Iterator[_Item]:
        """The items, with a check before the first and then `every` so many."""
        for count, item in enumerate(items):
            if not count % every:
                self.check()
            yield item


NEVER = Deadline()


Progress = Callable[[float, float], None]
"""Called now and then with the work done and the total."""


def ignore_progress(done: float, total: float) -> None:
    """The listener for callers that show nothing."""


@contextmanager
def alarm(seconds: float, interruption: BaseException) -> Iterator[None]:
    """Stop code that watches no deadline itself, such as the loading of a hostile file.

    It raises `interruption` in the block, wherever that has got to. Only the main thread can.
    """
    if seconds > _LONGEST_SECONDS or threading.current_thread() is not threading.main_thread():
        yield
        return
    is_armed = True

    def ring(number: int, frame: FrameType | None) -> None:
        nonlocal is_armed
        if is_armed and not any(map(_is_delicate, _stack(frame))):
            is_armed = False
            raise interruption

    has_timer = hasattr(signal, "setitimer")
    number = signal.SIGALRM if has_timer else signal.SIGABRT
    previous = signal.signal(number, ring)
    try:
        with (_by_timer if has_timer else _by_thread)(max(seconds, _RETRY_SECONDS)):
            try:
                yield
            finally:
                is_armed = False
    finally:
        signal.signal(number, signal.SIG_DFL if previous is None else previous)


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _is_delicate(frame: FrameType) -> bool:
    """Half an import spoils a module for good, half a solver or a lock fails when it is freed."""
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    is_fragile = package in ("importlib", "_frozen_importlib", "pysat", "llvmlite", "threading")
    return is_fragile or frame.f_code.co_name == "__del__"


@contextmanager
def _by_timer(seconds: float) -> Iterator[None]:
    """A real signal also ends a read that blocks, and long arithmetic."""
    previous = signal.setitimer(signal.ITIMER_REAL, seconds, _RETRY_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *previous)


@contextmanager
def _by_thread(seconds: float) -> Iterator[None]:
    """Windows has no timer, so a thread has the main one run a signal's handler."""
    finished = threading.Event()

    def watch() -> None:
        pause = seconds
        while not finished.wait(pause):
            _thread.interrupt_main(signal.SIGABRT)
            pause = _RETRY_SECONDS

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
