"""The states that a circuit can reach, and the moves between them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from gatesim.logic.truth import prime_cover
from gatesim.model.ports import assigned_bits
from gatesim.model.wiring import Wiring
from gatesim.simulate.rows import AllRows, GivenRows
from gatesim.simulate.simulator import Simulator, output_probes
from gatesim.simulate.ticks.job import start_state
from gatesim.simulate.ticks.stimulus import input_ports
from gatesim.support.errors import GatesimError, counted
from gatesim.support.limits import MAX_STATE_INPUTS, MAX_STATE_ROWS

State = tuple[Any, ...]
"""The value of each delay."""

_HOLD = "hold some inputs, as in {}=0, or follow one path with 'gatesim run'"


class Move(NamedTuple):
    """The rows of inputs on which a state leads to another with the same outputs."""

    inputs: tuple[str, ...]  # patterns with 0, 1 or - for each input that is not held
    outputs: tuple[Any, ...]


def state_graph(
    wiring: Wiring,
    values: Mapping[str, object],
    start: Mapping[str, object],
    most_states: int,
    most_moves: int,
) -> nx.DiGraph[State]:
    """A node for each state, in the order of discovery. An edge has a list of `moves`."""
    top = wiring.netlist
    if not top.cuts:
        advice = "'gatesim table' shows all that it does"
        raise GatesimError(f"'{top.name}' has no delays, and so no states", help=advice)
    ports = input_ports(top, values)
    held = assigned_bits(ports, values)
    inputs = _free_inputs(wiring, [w for at, w in enumerate(ports.inputs) if at not in held])
    states, delays = [tuple(start_state(wiring, start))], [cut.present for cut in top.cuts]
    graph: nx.DiGraph[State] = nx.DiGraph(name=top.name, levels=top.levels, start=states[0])
    graph.graph.update(delays=delays, inputs=inputs, outputs=list(top.outputs[top.ports]))
    graph.add_node(states[0])
    step = _Step(wiring, held, len(inputs))
    most_states, move_count = min(most_states, MAX_STATE_ROWS >> len(inputs)), 0
    advice = _HOLD.format(inputs[0]) if inputs else "follow its one path with 'gatesim run'"
    for state in states:
        outcomes = step.outcomes(state)
        if (move_count := move_count + len(outcomes)) > most_moves:
            raise _too_large(top.name, counted(most_moves, "move"), advice)
        for outcome, rows in outcomes.items():
            outputs, following = outcome[: -len(state)], outcome[-len(state) :]
            if following not in graph:
                states.append(following)
            graph.add_edge(state, following)
            move = Move(_patterns(rows, len(inputs)), outputs)
            graph.edges[state, following].setdefault("moves", []).append(move)
        if len(states) > most_states:
            raise _too_large(top.name, counted(most_states, "state"), advice)
    return graph


class _Step:
    """One tick from a state, on every row of the free inputs."""

    def __init__(self, wiring: Wiring, held: Mapping[int, Any], width: int) -> None:
        cuts = wiring.netlist.cuts
        self._simulator = Simulator(wiring, output_probes(wiring), held)
        self._real = [
            at for at, cut in enumerate(cuts, width) if cut.present in wiring.netlist.real
        ]
        self._rows = np.empty((1 << width, width + len(cuts)), object if self._real else np.uint8)
        self._rows[:, :width] = AllRows(width).cells(0, 1 << width)

    def outcomes(self, state: State) -> dict[tuple[Any, ...], list[int]]:
        """The outputs followed by the next state, each with the rows that give it."""
        self._rows[:, -len(state) :] = state
        found: dict[tuple[Any, ...], list[int]] = {}
        rows = GivenRows(self._rows, real=self._real)
        for end, cells in self._simulator.blocks(rows, lambda _, cells: cells.tolist()):
            for number, outcome in enumerate(cells, end - len(cells)):
                found.setdefault(tuple(outcome), []).append(number)
        return found


def _free_inputs(wiring: Wiring, inputs: list[str]) -> list[str]:
    for wire in inputs:
        if wire in wiring.netlist.real:
            message = f"'{wire}' is a real input, so its values cannot all be tried"
            raise GatesimError(message, help=f"hold it, as in {wire}=0.5")
    if len(inputs) > MAX_STATE_INPUTS:
        amount = counted(MAX_STATE_INPUTS, "input")
        raise _too_large(wiring.netlist.name, amount, _HOLD.format(inputs[0]))
    return inputs


def _too_large(name: str, amount: str, advice: str) -> GatesimError:
    message = f"the state diagram of '{name}' is too large: it has more than {amount}"
    return GatesimError(message, help=advice)


def _patterns(rows: Sequence[int], width: int) -> tuple[str, ...]:
    if len(rows) == 1:
        return (format(rows[0], f"0{width}b")[:width],)
    cubes = prime_cover(sum(1 << row for row in rows), width, len(rows))
    assert cubes is not None
    return tuple(sorted(cubes))
