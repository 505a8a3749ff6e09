"""The graph evaluator: it propagates a truth table through the wiring, one gate after another.

It runs every circuit, in exact arithmetic wherever the gates are steps. The compiled engines of
`simulate/` are faster ways to the same answers, and their tests hold them to this file.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gatesim.model.wiring import Wiring
from gatesim.support.numbers import too_large_for_doubles

if TYPE_CHECKING:
    import networkx as nx


def propagate(graph: nx.DiGraph[str], inputs: Mapping[str, Any]) -> dict[str, Any]:
    """The column of numbers on every wire, given that on each input. One row needs no column.

    Columns are numpy arrays of Python's own numbers, which neither overflow nor round.
    """
    import networkx as nx
    import numpy as np

    levels = np.array(graph.graph["levels"], dtype=object)
    columns = dict(inputs)
    for wire in nx.topological_sort(graph):
        if wire not in inputs:
            gate = graph.nodes[wire]["perceptron"]
            output = gate.output(columns[source] for source in graph.predecessors(wire))
            columns[wire] = output if gate.is_smooth else levels.take(output)
    return columns


def node_values(wiring: Wiring, inputs: Sequence[Any]) -> list[Any]:
    """The value of every node, given each input's: a bit as 0 or 1, or a real wire's number.

    A value is one number, or a column as in `propagate`. A constant gate's stays one number.
    """
    off, on = wiring.netlist.levels
    real, names = wiring.real, wiring.names
    given = {
        names[node]: value if node in real else off + (on - off) * value
        for node, value in enumerate(inputs)
    }
    try:
        numbers = propagate(wiring.graph, given)
    except OverflowError:  # a huge exact number met a smooth unit's double
        raise too_large_for_doubles() from None
    return [
        numbers[name] if node in real else (numbers[name] - off) // (on - off)
        for node, name in enumerate(names)
    ]


def output_values(wiring: Wiring, values: Sequence[Any]) -> list[Any]:
    """Each output's value on one row, or None where it does not matter, given every node's."""
    return [
        None if free is not None and wiring.is_on(free, values[free]) else values[node]
        for node, free in zip(wiring.outputs, wiring.dont_cares, strict=True)
    ]


def output_bits(wiring: Wiring, values: Sequence[Any]) -> list[int | None]:
    """`output_values` where bits are needed: a real output is on above its midpoint."""
    outputs = zip(wiring.outputs, output_values(wiring, values), strict=True)
    return [None if value is None else int(wiring.is_on(node, value)) for node, value in outputs]
