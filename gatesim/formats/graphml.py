"""Writing GraphML: the wiring graph, for Gephi, Cytoscape, yEd and networkx."""

from __future__ import annotations

import io
import json

import networkx as nx

from gatesim.formats.legal_names import CONTROL
from gatesim.formats.writing import Dialect, Module
from gatesim.model.netlist import Netlist
from gatesim.support.numbers import Number, format_number, nearest_double

_DIALECT = Dialect("GraphML", rf"[{CONTROL}\ufffe\uffff]", input_may_be_output=True)


def graphml_text(netlist: Netlist) -> bytes:
    module = Module(netlist, _DIALECT)
    wiring, wires, delays = module.wiring, module.wires, module.delays
    outputs = zip(module.outputs, wiring.outputs, strict=False)
    dont_cares = zip(module.outputs, wiring.dont_cares, strict=False)
    graph: nx.DiGraph[str] = nx.DiGraph(
        name=_DIALECT.names().new(netlist.name),
        levels=json.dumps(netlist.levels),
        inputs=json.dumps(module.inputs),
        outputs=json.dumps({name: wires[node] for name, node in outputs}),
        dont_cares=json.dumps({name: wires[node] for name, node in dont_cares if node is not None}),
        delays=json.dumps({delay.output: delay.input for delay in delays}),
    )
    graph.add_nodes_from(module.inputs, kind="input")
    for delay in delays:
        start = _both_ways("start", delay.start)
        graph.add_node(delay.output, kind="delay", start_known=delay.start_known, **start)
    legal = dict(zip(wiring.names, wires, strict=True))
    for name, notes in wiring.graph.nodes.items():
        kept = {key: value for key, value in notes.items() if key in ("real", "activation")}
        for key in {"bias", "threshold"}.intersection(notes):
            kept |= {"kind": "gate", **_both_ways(key, notes[key])}
        graph.add_node(legal[name], **kept)
    for (source, target), notes in wiring.graph.edges.items():
        graph.add_edge(legal[source], legal[target], **_both_ways("weight", notes["weight"]))
    graph.add_edges_from((delay.input, delay.output, {"delayed": True}) for delay in delays)
    data = io.BytesIO()
    nx.write_graphml(graph, data, named_key_ids=True)
    return data.getvalue()


def _both_ways(key: str, number: Number) -> dict[str, float | str]:
    """GraphML's numbers are doubles, so the exact value goes beside the nearest as text."""
    return {key: nearest_double(number), f"exact_{key}": format_number(number)}
