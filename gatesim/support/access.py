"""Which other files a circuit's file may read: through `use:`, an include, or a missing module."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gatesim.support.errors import GatesimError
from gatesim.support.limits import MAX_FILE_BYTES


class UseRefused(GatesimError):  # noqa: N818
    """A circuit that is not trusted names a file that it may not use."""


class Access(NamedTuple):
    """Nothing outside the folder `confine`, and no `forbidden` file. `rivals` are not searched."""

    confine: Path | None = None
    forbidden: Collection[Path] = ()
    rivals: Collection[Path] = ()

    def check(self, path: Path, as_written: str) -> None:
        """Refuse a file before it is opened, so that no error can show its text."""
        real = Path(real_path(path))
        if self.confine and not real.is_relative_to(real_path(self.confine)):
            message = f"'{as_written}' is outside this circuit's folder"
            raise UseRefused(message, help="use only files in the same folder, or below it")
        if _is_among(real, self.forbidden):
            message = f"'{as_written}' may not be used by this circuit"
            raise UseRefused(message, help="define what you need in the circuit's own file")
        if os.path.exists(real) and not real.is_file():
            raise GatesimError(f"'{as_written}' is not a file", help="name a circuit file")

    def neighbours(self, path: Path, suffixes: Collection[str]) -> Iterator[tuple[Path, str]]:
        """The files beside one that may be searched, each with as much of its text as is ASCII.

        A search does not count as reading them, so `-o` may replace those that are not taken.
        """
        for other in sorted(path.parent.glob("*")):
            if other.suffix.lower() in suffixes and not _is_among(other, [path, *self.rivals]):
                with suppress(GatesimError, OSError):
                    self.check(other, other.name)
                    data = other.read_bytes() if other.stat().st_size <= MAX_FILE_BYTES else b""
                    yield other, data.replace(b"\0", b"").decode("ascii", "replace")


ANYWHERE = Access()


def real_path(path: Path) -> str:
    try:
        return os.path.realpath(path)
    except ValueError:
        raise GatesimError(f"'{path}' is not a file's name", help="check it") from None


def _is_among(path: Path, others: Collection[Path]) -> bool:
    return os.path.exists(path) and any(os.path.exists(o) and path.samefile(o) for o in others)
