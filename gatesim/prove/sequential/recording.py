"""Whether a circuit does what a table of ticks shows, such as one that `run` wrote."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, cast

from gatesim.model.netlist import DONT_CARE
from gatesim.model.wiring import Wiring
from gatesim.prove.examples import Examples, differing
from gatesim.prove.miter import Goal
from gatesim.prove.outcome import Method, Outcome, floating_point, read_as_bits, unknown_starts
from gatesim.prove.question import Question
from gatesim.prove.sequential.counterexample import confirm_states, first_state, refutation
from gatesim.simulate.simulator import Probe, output_probes
from gatesim.support.deadline import Deadline, Progress
from gatesim.support.errors import counted


@dataclass(frozen=True, eq=False)
class Recording:
    """The goal of giving the labels of `ticks`, in runs that begin at the rows `firsts`."""

    ticks: Examples
    firsts: Sequence[int]
    counts_ticks = True

    def circuits(self, wiring: Wiring) -> list[Wiring]:
        return []

    def readings(self, wiring: Wiring, values: Sequence[Any]) -> list[list[Any]]:
        return []

    def holding(self, wiring: Wiring, held: Sequence[Sequence[Any]]) -> Recording:
        return self


def run_recording(question: Question, deadline: Deadline, progress: Progress) -> Outcome:
    wiring, goal = question.wiring, question.goal
    assert isinstance(goal, Recording)
    total = len(goal.ticks.points)
    runs = [range(first, stop) for first, stop in pairwise([*goal.firsts, total])]
    wrong: range | None = None
    for run in runs:
        progress(run.start, total)
        wrong = (
            _until_wrong(question, goal, run[: len(wrong) - 1] if wrong else run, deadline) or wrong
        )
    caveats = [*read_as_bits([wiring]), *floating_point(wiring.perceptrons)]
    assumed = unknown_starts(question.cuts)
    if wrong is None:
        covered = f"the {counted(total, 'tick')} that the table gives"
        return Outcome(True, method=Method.RUN, covered=covered, caveats=caveats, assumed=assumed)
    place = f"the wrong tick is in {goal.ticks.unit} {goal.ticks.lines[wrong[-1]]} of the table"
    return _refutation(question, goal, wrong)._replace(caveats=[place, *caveats], assumed=assumed)


def _until_wrong(
    question: Question, goal: Recording, run: range, deadline: Deadline
) -> range | None:
    """A run up to its first wrong tick, if it has one."""
    import numpy as np

    from gatesim.simulate.ticks.clock import Clock

    wiring, done = question.wiring, run.start
    clock = Clock(wiring, output_probes(wiring)[wiring.netlist.ports], {}, first_state(question))
    for bits in deadline.watching(clock.bits(goal.ticks.rows(wiring, run))):
        labels = goal.ticks.labels[done : done + len(bits)]
        if len(wrong := np.flatnonzero(differing(labels, bits))):
            return range(run.start, done + int(wrong[0]) + 1)
        done += len(bits)
    return None


def _refutation(question: Question, goal: Recording, run: range) -> Outcome:
    import numpy as np

    from gatesim.simulate.ticks.clock import Clock

    wiring, ticks, last = question.wiring, goal.ticks, slice(run.stop - 1, run.stop)
    delays = [Probe(wiring.node(cut.present)) for cut in question.cuts]
    rows = list(map(ticks.row, run))
    blocks = Clock(wiring, delays, {}, first_state(question)).blocks(ticks.rows(wiring, run))
    states = [state for cells in blocks for state in cells.tolist()]
    if wiring.is_exact:
        confirm_states(question, rows, states)
    found = refutation(question, rows, states, Method.RUN)
    labels = np.pad(ticks.labels[last], ((0, 0), (0, len(delays))), constant_values=DONT_CARE)
    point = np.array([found.row], object)
    asked = replace(ticks, points=point, labels=labels, lines=ticks.lines[last])
    return found._replace(goal=cast(Goal, asked))
