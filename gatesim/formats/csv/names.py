"""The names of columns: as headers spell them, and as users ask for them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from gatesim.model.buses import AscendingBit, declared_ports, group_buses, split_bit
from gatesim.support.errors import GatesimError, Location, listed, suggest

Names = str | Sequence[str] | None

PRIMES = "'\u2019\u2032"
LABEL = re.compile(r"(?i)y|label|target|class|out|output|result")
_BUS_RANGE = re.compile(r"(.+)\[([0-9]{1,4})(?:\.\.|:)([0-9]{1,4})\]")
_NEXT_STATE = re.compile(rf"(.+?)([+⁺*{PRIMES}]|_next_*|\(t\+1\))(\[[0-9]+\])?")


def column_names(cells: list[str]) -> list[str]:
    # A quote mark keeps a spreadsheet from running a name as a formula; numpy adds the `#`.
    names = [re.sub(r"^'(?=['\s]*[=+\-@])", "", name.strip()) for name in cells]
    names[0] = re.sub(r"^# *(?=\w)", "", names[0])
    for at, name in enumerate(names):
        if bus := _BUS_RANGE.fullmatch(name):
            # Logisim writes `N[1..0]` above the first of a bus's columns only, and
            # gatesim writes `a[0..2],a[1],a[2]` for an ascending bus.
            left, right = int(bus[2]), int(bus[3])
            step, wire = (1, AscendingBit) if left < right else (-1, str)
            wires = [wire(f"{bus[1]}[{bit}]") for bit in range(left, right + step, step)]
            is_spread = names[at + 1 : at + len(wires)] in ([""] * (len(wires) - 1), wires[1:])
            names[at : at + (len(wires) if is_spread else 1)] = wires if is_spread else [bus[1]]
    return names


def header_cells(wires: Sequence[str]) -> list[str]:
    """An ascending bus has `a[0..3]` over its first column, since no bit's name would say so."""
    cells = list(wires)
    for _, positions in group_buses(wires) if AscendingBit in map(type, wires) else ():
        run = slice(positions[0], positions[0] + len(positions))
        if isinstance(wires[run.start], AscendingBit) and positions == [*range(run.stop)[run]]:
            cells[run.start] = declared_ports(wires[run])
    return cells


def next_state_names(names: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """For each name such as `Q+`, the place of an earlier `Q` or `Q(t)`, its own, and its mark."""
    places: dict[str, int] = {}
    for at, name in enumerate(names):
        key = _folded(name)
        if (later := _NEXT_STATE.fullmatch(key)) and (now := later[1] + (later[3] or "")) in places:
            yield places[now], at, later[2]
        places.setdefault(key, at)


def loosened(name: str) -> str:
    """What `A0` shares with `a[0]`, and `Q+` with `q_next`."""
    later = _NEXT_STATE.fullmatch(key := _folded(name))
    return re.sub(r"[_\[\]]", "", f"{later[1]}next{later[3] or ''}" if later else key)


def _folded(name: str) -> str:
    return re.sub(r"\s|\(t\)", "", name.casefold())


def names_run_on(names: Sequence[str], width: int) -> bool:
    """Whether names such as `a,b,c,y` or `x1,x2,x3,y` suggest more than `width` inputs."""
    inputs = names[:-1]
    is_series = "".join(inputs).lower() in ascii_lowercase or len(set(map(family, inputs))) == 1
    has_label = bool(LABEL.fullmatch(names[-1]) or (is_series and names[-1] in ("f", "F", "t")))
    return has_label and len(inputs) > width > 0 and (is_series or width == 1 or "bias" in inputs)


def family(name: str) -> str:
    """What `y1` shares with `y2`, and `s[0]` with `s[1]`. Bare numbers share nothing."""
    bit = split_bit(name)
    return f"{bit[0]}[" if bit else name.rstrip("0123456789") or name


def split_names(names: str | Sequence[str]) -> list[str]:
    words = names.split(",") if isinstance(names, str) else map(str, names)
    return [word.strip() for word in words if word.strip()]


def find_names(
    names: Sequence[str], wanted: str | Sequence[str], noun: str, place: Location | None = None
) -> list[int]:
    """The positions that `wanted` stands for. A bus is named `a` or, with its width, `a[4]`."""
    known = dict(group_buses(names)[::-1])
    known |= {f"{name}[{len(group)}]": group for name, group in known.items() if name not in names}
    known |= {name: [at] for at, name in reversed(list(enumerate(names)))}
    folded = {name.casefold(): group for name, group in known.items()}
    positions = []
    words = [wanted] if isinstance(wanted, str) and wanted in known else split_names(wanted)
    for name in words or [""]:
        group = known.get(name) or folded.get(name.casefold())
        if group is None:
            advice = suggest(name, known, f"the {noun}s are {listed(sorted(names))}")
            raise GatesimError(f"there is no {noun} '{name}'", place, advice)
        positions += group
    return list(dict.fromkeys(positions))
