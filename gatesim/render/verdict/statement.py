"""A verdict in words: what was proved and how, or else what is wrong and what to do about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gatesim.diagnose.conventions import Convention, StuckGate
from gatesim.grading.findings import Findings, Result
from gatesim.prove.expectations import Expectations
from gatesim.prove.outcome import Method
from gatesim.render.verdict.failure import (
    claim_text,
    failure_paragraphs,
    run_lines,
    ticks_lines,
    trace_commands,
    wrong_points_lines,
)
from gatesim.support.errors import at_line, counted, listed, printable
from gatesim.support.numbers import format_number

_PROOFS = {
    Method.SWEEP: "a full sweep",
    Method.SAT: "merging equal wires and SAT",
    Method.LINEAR: "SAT and exact linear programs",
    Method.POINTS: "running each one",
    Method.STATES: "a search of all reachable states",
    Method.INDUCTION: "induction over equal delays and wires",
    Method.RUN: "running them",
}

_MOST_NOTES = 5
_MOST_CLAIMS = 10


def verdict_text(
    name: str, against: str | None, findings: Findings, circuit_words: Sequence[str] = ()
) -> str:
    """`circuit_words` name the circuit on a command line, if it can be named there."""
    headline, reasons = _headline(against, findings), findings.broken_rules
    if findings.outcome.holds is False or not reasons:
        reasons, headline = [headline, *reasons], ""
    first = f"{name} {predicate(Result.of(findings.holds))}: {reasons[0]}."
    paragraphs = [[first, *(f"Also, {reason}." for reason in reasons[1:])]]
    if headline:
        paragraphs[0].append(f"Apart from that, {headline}.")
    if findings.outcome.holds and against is None:
        claims = dict.fromkeys(e.text for e in findings.whole.wiring.netlist.expectations)
        paragraphs[0] += [f"  {claim_text(text)}" for text in list(claims)[:_MOST_CLAIMS]]
        if len(claims) > _MOST_CLAIMS:
            paragraphs[0].append(f"  and {len(claims) - _MOST_CLAIMS:,} more")
    if findings.outcome.obstacle:
        paragraphs[0].append(f"It is right on {findings.outcome.covered}, which proves nothing.")
    elif findings.outcome.holds is None:
        covered = findings.outcome.covered
        found = f"It is right on {covered}" if covered else "No wrong row was found"
        paragraphs[0].append(f"{found}, which proves nothing. Try a longer timeout.")
    paragraphs += [wrong_points_lines(findings), *_failure(findings, circuit_words)]
    paragraphs.append([f"note: {note}" for note in notes(findings)])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs if lines)


def _failure(findings: Findings, circuit_words: Sequence[str]) -> Iterator[list[str]]:
    diagnosis, tick = findings.diagnosis, findings.tick
    if diagnosis is None:
        return
    if tick is not None:
        yield ticks_lines(findings, diagnosis.whole)
    row_before = findings.outcome.lead_in[-1] if tick else None
    yield from failure_paragraphs(diagnosis, findings.convention, tick, row_before)
    if circuit_words and findings.decided is findings.whole:
        if tick is not None:
            yield run_lines(findings, circuit_words)
        yield trace_commands(diagnosis.whole, circuit_words, tick)


def predicate(result: Result) -> str:
    return "is undecided" if result is Result.UNDECIDED else result


def _headline(against: str | None, findings: Findings) -> str:
    wiring, outcome = findings.whole.wiring, findings.outcome
    rows = counted(1 << wiring.input_count, "row")
    if outcome.holds is None:
        return outcome.obstacle or "time ran out"
    if findings.decided is not findings.whole:
        return f"its sub-circuit {findings.decided.wiring.netlist.name} breaks its own expect"
    if not outcome.holds:
        wrong = "breaks its expect" if against is None else f"differs from {against}"
        if findings.tick is not None:
            return f"it {wrong} at tick {findings.tick:,}"
        if outcome.wrong_points:
            return f"it {wrong} on {findings.rows_wrong:,} of {outcome.covered}"
        if outcome.covered:
            return f"it {wrong}"
        count = "at least one" if findings.rows_wrong is None else f"{findings.rows_wrong:,}"
        return f"it {wrong} on {count} of {rows}"
    if against is None and not wiring.netlist.expectations:
        return ""
    right = "keeps its expect" if against is None else f"equals {against}"
    covered = outcome.covered or rows_covered(findings) or f"all {rows}"
    return f"it {right} on {covered}, proved by {_PROOFS[outcome.method]}"


def rows_covered(findings: Findings) -> str:
    """`the 4 rows that the table gives, of 512`, or nothing if every output always matters."""
    coverage, total = findings.coverage(), 1 << findings.whole.wiring.input_count
    if coverage is None:
        return ""
    exception = ", apart from its don't-cares" if coverage.is_partial else ""
    if coverage.rows == total:
        complete = coverage.complete_rows
        where = "" if complete is None else f" on {total - complete:,} of them"
        return f"all {counted(total, 'row')}{exception}{where}"
    rows = "rows" if coverage.rows is None else counted(coverage.rows, "row")
    whose = "the table gives" if coverage.is_table else "the specification cares about"
    return f"the {rows} that {whose}, of {counted(total, 'row').removesuffix(' rows')}{exception}"


def notes(findings: Findings) -> list[str]:
    stuck = findings.stuck_gates
    # A guess at the convention is made once, and never against one that is proved to fit.
    guesses = {findings.convention} if findings.convention else set(Convention)
    lines = list(findings.outcome.caveats)
    for gate in stuck[:_MOST_NOTES]:
        lines.append(_stuck_note(gate, gate.convention if gate.convention in guesses else None))
        if gate.convention is Convention.LEVELS:
            guesses.discard(gate.convention)
    if len(stuck) > _MOST_NOTES:
        lines.append(f"{counted(len(stuck) - _MOST_NOTES, 'more gate')} can never change either")
    excused = findings.whole.wiring.netlist.dont_cares
    if excused and not isinstance(findings.whole.goal, Expectations):
        lines.append(f"its own don't-care on {listed(excused, 4)} gives 0")
    return lines


def _stuck_note(stuck: StuckGate, guess: Convention | None) -> str:
    behaviour = "always fires" if stuck.value else "never fires"
    note = f"gate {stuck.name}{at_line(stuck.gate.line)} can never change: it {behaviour}"
    if guess is Convention.TIES:
        threshold = format_number(stuck.gate.perceptron.boundary)
        return (
            f"{note}. Its sum only reaches 0, and a tie does not fire here. If it does in your"
            f" course, write 'threshold: {threshold}' in place of the bias"
        )
    if guess is Convention.LEVELS:
        return f"{note}. If wires carry −1 and +1 in your course, add 'levels: [-1, 1]'"
    return note
