"""Cutting a clocked circuit at its delays, and joining it again.

Once cut, a delay's present value is one more input and its next value one more output. What is
left has no loop, so the evaluator, the engines, the prover and the mapper know nothing of time.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gatesim.model.buses import suffixed, used_names
from gatesim.model.netlist import Alias, CopyNames, Cut, Delay, Instance, Netlist, Part
from gatesim.support.errors import note


def cut_delays(netlist: Netlist, done: dict[Netlist, Netlist] | None = None) -> Netlist:
    """The logic between the delays, with its sub-circuits cut likewise. `cuts` lists them."""
    done = {} if done is None else done
    if netlist.is_clocked and netlist not in done:
        done[netlist] = _cut(netlist, done)
    return done.get(netlist, netlist)


def restore_delays(logic: Netlist, cuts: Sequence[Cut]) -> Netlist:
    """A clocked circuit from logic whose last inputs and outputs stand for these cuts."""
    if not cuts:
        return logic
    ends = zip(logic.inputs[-len(cuts) :], logic.outputs[-len(cuts) :], cuts, strict=True)
    delays = (Delay(now, later, cut.start, 0, cut.start_known) for now, later, cut in ends)
    inputs, outputs = logic.inputs[: -len(cuts)], logic.outputs[: -len(cuts)]
    return replace(logic, inputs=inputs, outputs=outputs, parts=(*logic.parts, *delays), cuts=())


def outside_of(logic: Netlist) -> Netlist:
    """What a cut netlist shows to the outside: its ports, and none of its delays."""
    ports = logic.ports
    return replace(logic, inputs=logic.inputs[ports], outputs=logic.outputs[ports], cuts=())


def note_unknown_starts(netlist: Netlist, title: str) -> None:
    """For a format in which every delay has a start."""
    if not all(cut.start_known for cut in cut_delays(netlist).cuts):
        note(f"{title} cannot leave a delay's start unknown, so those delays start at 0")


def _cut(netlist: Netlist, done: dict[Netlist, Netlist]) -> Netlist:
    taken = used_names(netlist.wires)
    copy_names, real = CopyNames(), set(netlist.real)
    parts: list[Part] = []
    cuts: list[Cut] = []
    for part in netlist.parts:
        if isinstance(part, Delay):
            later = suffixed(part.output, "_next", taken)
            cuts.append(Cut(part.output, later, part.start, part.start_known, part.line))
            if part.output in real:
                real.add(later)
            part = Alias(later, part.input, part.line)
        elif isinstance(part, Instance):
            copy, inner = copy_names.of(part), cut_delays(part.definition, done)
            inputs, outputs = list(part.inputs), list(part.outputs)
            for cut in inner.cuts:
                now, later = (suffixed(f"{copy}.{w}", "", taken) for w in (cut.present, cut.next))
                cuts.append(Cut(now, later, cut.start, cut.start_known, part.line, inherited=True))
                if cut.present in inner.real:
                    real.update((now, later))
                inputs.append(now)
                outputs.append(later)
            part = Instance(inner, tuple(inputs), tuple(outputs), part.line)
        parts.append(part)
    return replace(
        netlist,
        inputs=(*netlist.inputs, *(cut.present for cut in cuts)),
        outputs=(*netlist.outputs, *(cut.next for cut in cuts)),
        parts=tuple(parts),
        real=frozenset(real),
        cuts=tuple(cuts),
    )
