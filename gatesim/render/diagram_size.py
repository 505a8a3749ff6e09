"""Whether Graphviz can lay out a view in a few seconds, and what to draw instead if it cannot."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, takewhile

from gatesim.render.diagram_view import Link, Selection, View, Viewer

# Graphviz sets shapes in columns, and cuts each wire into one piece per column that it crosses.
# Its time follows the number of pieces, and the pairs of them that could cross.
MOST_PIECES = 12_000
_MOST_PAIRS = 10_000_000
_MOST_GATES_BACK = 6

Fits = Callable[[View], bool]


def column_widths(view: View) -> list[int]:
    """How many wires run from each column of the layout to the next."""
    columns = _columns(view)
    changes = [0] * (max(columns.values(), default=0) + 2)
    outputs = {shape.id for shape in view.shapes if shape.role == "output"}
    for link in view.links:
        end = len(changes) - 2 if link.head.shape in outputs else columns[link.head.shape]
        start, end = sorted((columns[link.tail.shape], end))
        changes[start] += 1
        changes[end] -= 1
    return list(accumulate(changes))


def _columns(view: View) -> dict[str, int]:
    """Each shape's column, by a search that survives the loops which closed boxes can make."""
    into: dict[str, list[Link]] = defaultdict(list)
    for link in view.links:
        into[link.head.shape].append(link)
    columns: dict[str, int] = {}
    stack = [(shape.id, False) for shape in reversed(view.shapes)]
    while stack:
        shape, ready = stack.pop()
        if ready:
            after = (columns[link.tail.shape] + 1 + view.has_tag(link) for link in into[shape])
            columns[shape] = max(after, default=0)
        elif shape not in columns:
            columns[shape] = 0
            stack += [(shape, True), *((link.tail.shape, False) for link in into[shape])]
    return columns


def lays_out_quickly(view: View) -> bool:
    widths = column_widths(view)
    return sum(widths) <= MOST_PIECES and sum(width * width for width in widths) <= _MOST_PAIRS


def smaller_selections(viewer: Viewer, refused: Selection, fits: Fits) -> Iterator[Selection]:
    """Choices near a refused one, each of which has been tried and fits."""

    def works(selection: Selection) -> bool:
        view = viewer.view(selection, MOST_PIECES)
        return view is not None and fits(view)

    def last_that_works(selections: Iterable[Selection]) -> list[Selection]:
        return list(takewhile(works, selections))[-1:]

    netlist = viewer.wiring.netlist
    if refused.cone is None:
        depths = range(netlist.size.nesting)
        yield from last_that_works(refused._replace(depth=depth) for depth in depths)
    if refused.weights:
        yield from last_that_works([refused._replace(weights=False)])
    for wire in netlist.outputs[:1] if refused.cone is None else [refused.cone]:
        cone = Selection(None, wire, refused.weights)
        nearby = (cone._replace(depth=back) for back in range(1, _MOST_GATES_BACK + 1))
        yield from last_that_works([cone]) or last_that_works(nearby)
