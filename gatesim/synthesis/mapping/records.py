"""Fixed blocks of memory with named fields, which compiled code passes as one pointer."""

from __future__ import annotations

from typing import TypeVar, cast, get_args, get_type_hints

import numpy as np

_Record = TypeVar("_Record")


def allocate(layout: type[_Record]) -> _Record:
    """A record of zeros with the fields that a class declares.

    A field is an `int`, a `float`, or an array such as `Annotated[Any, int, rows, columns]`.
    """
    fields = []
    for name, hint in get_type_hints(layout, include_extras=True).items():
        _, kind, *shape = get_args(hint) or (None, hint)
        fields.append((name, kind, tuple(shape)))
    return cast(_Record, np.zeros(1, np.dtype(fields)).view(np.recarray)[0])
