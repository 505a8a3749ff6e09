"""The one way to a proof: the kind of circuit chooses the prover, and the evaluator has a veto."""

from __future__ import annotations

from collections.abc import Callable

from gatesim.model.wiring import Wiring
from gatesim.prove.bits import prove_on_bits
from gatesim.prove.equivalence import Equality
from gatesim.prove.examples import Examples, run_examples
from gatesim.prove.outcome import Outcome
from gatesim.prove.question import Question
from gatesim.prove.sequential.recording import Recording, run_recording
from gatesim.support.deadline import Deadline, OutOfTime, Progress, ignore_progress

Prover = Callable[[Question, Deadline, Progress], Outcome]
"""It may raise `OutOfTime` in place of answering."""


def prover_for(question: Question) -> Prover:
    if isinstance(question.goal, Recording):
        return run_recording
    if question.is_clocked and question.has_reals:
        from gatesim.prove.sequential.real_wires import try_sequences

        return try_sequences
    if question.is_clocked:
        from gatesim.prove.sequential.prover import prove_over_time

        return prove_over_time
    if isinstance(question.goal, Examples):
        return run_examples
    if question.has_reals:
        from gatesim.prove.reals.prover import prove_on_reals

        return prove_on_reals
    return prove_on_bits


def decide(
    question: Question,
    deadline: Deadline,
    progress: Progress = ignore_progress,
    prover: Prover | None = None,
) -> Outcome:
    """Prove the goal, or find a counterexample that the graph evaluator confirms."""
    try:
        outcome = (prover or prover_for(question))(question, deadline, progress)
    except OutOfTime:
        return Outcome(None)
    if outcome.row is not None and not question.at(outcome).is_wrong_on(outcome.row):
        raise AssertionError(f"the evaluator does not confirm the counterexample {outcome.row}")
    return outcome


def find_difference(
    wiring: Wiring,
    specification: Wiring,
    *,
    timeout: float | None = None,
    progress: Progress = ignore_progress,
) -> Outcome:
    """Compare two circuits on bits, port by port, with each delay as an input and an output."""
    goal = Equality(specification, range(wiring.input_count), range(len(wiring.outputs)))
    return decide(Question(wiring, goal), Deadline(timeout), progress, prove_on_bits)
