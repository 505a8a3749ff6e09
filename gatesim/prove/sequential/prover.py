"""The prover for step gates on bits, with delays."""

from __future__ import annotations

from collections.abc import Iterator

from gatesim.prove.outcome import Method, Outcome
from gatesim.prove.question import Question
from gatesim.prove.sequential.knowledge import Knowledge
from gatesim.prove.sequential.machine import Machine, machine_of
from gatesim.prove.sequential.networks import holds_by_shared_delays
from gatesim.prove.sequential.race import settle
from gatesim.prove.sequential.replay import confirm_states, refutation
from gatesim.prove.sequential.starts import start_caveats
from gatesim.prove.sequential.tidying import tidied
from gatesim.support.deadline import Deadline, Progress
from gatesim.support.errors import counted

_TOO_LARGE = "no proof was found, and the search has reached its limit of size"


def prove_over_time(question: Question, deadline: Deadline, progress: Progress) -> Outcome:
    machine = machine_of(question, deadline)
    if holds_by_shared_delays(question, machine, deadline):
        known = Knowledge(machine, is_proved=True, method=Method.INDUCTION)
    else:
        known = settle(machine, deadline, progress)
    if known.wrong is not None:
        return _refutation(question, machine, known, deadline)
    caveats = list(start_caveats(question, machine, None, deadline if known.is_proved else None))
    if known.is_proved:
        gaps = any(circuit.netlist.dont_cares for circuit in question.circuits[1:])
        covered = "every tick of every input sequence" + ", apart from its don't-cares" * gaps
        return Outcome(True, method=known.method, covered=covered, caveats=caveats)
    covered = f"the first {counted(known.right_ticks, 'tick')} of every input sequence"
    return Outcome(None, covered=covered, caveats=caveats, obstacle=_TOO_LARGE * known.is_spent)


def _refutation(
    question: Question, machine: Machine, known: Knowledge, deadline: Deadline
) -> Outcome:
    assert known.wrong is not None
    ticks = tidied(known.machine, known.wrong)
    rows = [[int(port in on) for port in machine.ports] for on in ticks]
    states = [list(machine.start)]
    for row in rows[:-1]:
        states.append(machine.step(row, states[-1], 1)[1])
    confirm_states(question, rows, states)
    outcome = refutation(question, rows, states, known.method)
    caveats = [*_length_caveats(known), *start_caveats(question, machine, rows, deadline)]
    return outcome._replace(caveats=caveats, is_shortest=known.is_settled)


def _length_caveats(known: Knowledge) -> Iterator[str]:
    if not known.is_settled:
        covered = counted(known.right_ticks, "tick")
        yield f"a shorter sequence may fail too: the search covered only the first {covered}"
