"""From a circuit to ever smaller networks of perceptrons."""

from __future__ import annotations

from collections.abc import Iterator

from gatesim.logic.graph import FALSE, Logic
from gatesim.logic.lower import lower
from gatesim.model.netlist import Netlist
from gatesim.model.progress import Progress, ignore_progress
from gatesim.model.wiring import Wiring
from gatesim.synthesis.mapping.network import Limits, Network


def map_netlist(
    wiring: Wiring, max_fan_in: int, max_weight: int, progress: Progress = ignore_progress
) -> Iterator[Netlist]:
    """Ever smaller flat netlists with the same ports and function, within the limits."""
    logic = Logic(wiring.input_count)
    lowered = lower(wiring, logic, logic.inputs)
    network = Network(wiring.input_count, Limits(max_fan_in, max_weight))
    literals = [FALSE, *network.inputs]
    for node in range(logic.first_gate, len(logic)):
        a, b = (literals[read >> 1] ^ read & 1 for read in (logic.left[node], logic.right[node]))
        made = network.all_of([a, b])
        if logic.is_xor[node]:
            made = network.all_of([made ^ 1, network.all_of([a ^ 1, b ^ 1]) ^ 1])
        literals.append(made)
    network.outputs = [literals[lowered[node] >> 1] ^ lowered[node] & 1 for node in wiring.outputs]
    progress(1, 1)
    yield network.tidied().netlist(wiring.netlist)
