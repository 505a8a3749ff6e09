"""Reading users' files, and writing them so that a failure loses nothing."""

from __future__ import annotations

import codecs
import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import webencodings

from gatesim.support.errors import GatesimError, Location, Source, suggest
from gatesim.support.limits import MAX_FILE_BYTES

PathLike = str | os.PathLike[str]

_DESCRIPTOR = re.compile(r"/(?:dev|proc/[^/]+)/fd/([0-9]+)")

_read_by_commands: list[list[os.stat_result]] = []


@contextmanager
def sparing_inputs() -> Iterator[None]:
    """Within this, no file that has been read can be written, under any of its names."""
    _read_by_commands.append([])
    try:
        yield
    finally:
        _read_by_commands.pop()


def count_as_input(path: PathLike) -> None:
    """Spare a file that the command was given, even if it never gets to read it."""
    with suppress(OSError, ValueError):
        for read in _read_by_commands:
            read.append(os.stat(path))


def refuse_an_input(path: PathLike) -> None:
    """Every write checks this. Long work calls it beforehand too, so as not to be wasted."""
    # A write goes to the real path, which may exist though `missing/../a.v` does not.
    if (
        _read_by_commands
        and "\0" not in str(path)
        and os.path.isfile(real := os.path.realpath(path))
    ):
        status = os.stat(real)
        if any(os.path.samestat(status, read) for read in _read_by_commands[-1]):
            message = f"the result would replace '{os.fspath(path)}', which this command reads"
            raise GatesimError(message, help="write the result under another name")


def read_bytes(path: PathLike) -> bytes:
    with _reading(os.fspath(path)) as file:
        # A device or a pipe has no size, so the read itself is bounded too.
        too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
        data = b"" if too_large else file.read(MAX_FILE_BYTES + 1)
    if too_large or len(data) > MAX_FILE_BYTES:
        message = f"'{os.fspath(path)}' is larger than {MAX_FILE_BYTES >> 20:,} MiB"
        raise GatesimError(message, help="that is gatesim's limit")
    return data


def read_blocks(path: PathLike, size: int) -> Iterator[bytes]:
    """A text file of any length, in blocks of whole lines. UTF-16 comes as one block."""
    with _reading(os.fspath(path)) as file:
        block = file.read(size)
        is_wide = block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        yield block + (file.read if is_wide else file.readline)(MAX_FILE_BYTES)
        while block := file.read(size):
            yield block + file.readline(MAX_FILE_BYTES)


@contextmanager
def _reading(name: str) -> Iterator[BinaryIO]:
    try:
        with open(name, "rb") as file:
            for read in _read_by_commands:
                read.append(os.fstat(file.fileno()))
            yield file
    except FileNotFoundError:
        wanted = Path(name)
        nearby = {file.stem: file.name for file in wanted.parent.glob("*") if file != wanted}
        advice = suggest(
            wanted.stem, nearby, "check the file's name and folder", nearby.__getitem__
        )
        raise GatesimError(f"there is no file '{name}'", help=advice) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise GatesimError(f"cannot read '{name}': {cause}", help="name a readable file") from None


def read_source(path: PathLike, errors: str = "strict") -> Source:
    """A text file, with every kind of line end as `\\n`. An empty file is an error."""
    return decode_source(os.fspath(path), read_bytes(path), errors)


def decode_source(name: str, data: bytes, errors: str = "strict") -> Source:
    try:
        text: str = webencodings.decode(data, "utf-8", errors=errors)[0]
    except UnicodeDecodeError as error:
        place = Location(Source(name), data.count(b"\n", 0, error.start) + 1)
        raise GatesimError("this file is not UTF-8 text", place, "save it as UTF-8") from None
    source = Source(name, text.replace("\r\n", "\n").replace("\r", "\n"))
    if "\0" in text:
        place = Location(Source(name), text.count("\n", 0, text.index("\0")) + 1)
        raise GatesimError("this file holds a NUL byte", place, "save it as UTF-8 text")
    if not text or text.isspace():
        raise GatesimError("the file is empty", Location(source), "check that it was saved")
    return source


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file to write. It takes the place of `path` only if the block ends without error."""
    refuse_an_input(path)
    try:
        if (descriptor := _open_descriptor(path)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                yield stream
        elif os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as device:
                yield device
        else:
            yield from _through_scratch_file(path)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GatesimError(
            f"cannot write '{os.fspath(path)}': {error.strerror or error}",
            help="choose a file in a folder that exists and that you can write to",
        ) from None


def _open_descriptor(path: PathLike) -> int | None:
    """The stream behind `/dev/stdout` or the like. The shell chose whether it appends."""
    if numbered := _DESCRIPTOR.fullmatch(os.fspath(path)):
        return int(numbered[1])
    for descriptor in (1, 2):
        with suppress(OSError, ValueError):
            if os.path.isfile(path) and os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def _through_scratch_file(path: PathLike) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".gatesim-{os.urandom(6).hex()}.tmp")
    try:
        with open(scratch, "xb") as file:
            if target.exists():
                # Renaming over a read-only file would succeed, so try opening it first.
                os.close(os.open(target, os.O_WRONLY))
                scratch.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
        refuse_an_input(path)  # it may have been read meanwhile
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def checked_suffix(path: PathLike, suffixes: Sequence[str], noun: str) -> str:
    """The extension of a file to write, which says what kind of `noun` it is to hold."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        advice = f"end its name with {', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise GatesimError(f"cannot tell what kind of {noun} '{os.fspath(path)}' is", help=advice)
    return suffix


def write_file(path: PathLike, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
