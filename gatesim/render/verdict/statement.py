"""A verdict in words: what was proved and how, or else what is wrong and what to do about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gatesim.grading.findings import Findings, Result
from gatesim.model.buses import group_buses
from gatesim.prove.expectations import Expectations
from gatesim.prove.outcome import Method
from gatesim.render.verdict.failure import (
    advice_paragraphs,
    claim_text,
    convention_words,
    failure_paragraphs,
    run_lines,
    trace_commands,
    wrong_points_lines,
)
from gatesim.support.errors import at_line, counted, listed, printable

_PROOFS = {
    Method.EXHAUSTIVE: "a full sweep",
    Method.SAT: "merging equal wires and SAT",
    Method.BDD: "a binary decision diagram",
    Method.LINEAR: "SAT and exact linear programs",
    Method.POINTS: "running each one",
    Method.STATES: "a search of all reachable states",
    Method.INDUCTION: "induction over equal delays and wires",
    Method.RUN: "running them",
}

_MOST_NOTES = 5
_MOST_CLAIMS = 10


def verdict_text(name: str, findings: Findings, circuit_words: Sequence[str] = ()) -> str:
    """`circuit_words` name the circuit on a command line, if it can be named there."""
    sentence, reasons = headline(findings.against, findings), findings.broken_rules
    if findings.outcome.holds is False or not reasons:
        reasons, sentence = [sentence, *reasons], ""
    first = f"{name} {predicate(Result.of(findings.holds))}: {reasons[0]}."
    paragraphs = [[first, *(f"Also, {reason}." for reason in reasons[1:])]]
    if sentence:
        paragraphs[0].append(f"Apart from that, {sentence}.")
    if findings.outcome.holds and findings.against is None:
        claims = dict.fromkeys(e.text for e in findings.whole.wiring.netlist.expectations)
        paragraphs[0] += [f"  {claim_text(text)}" for text in list(claims)[:_MOST_CLAIMS]]
        if len(claims) > _MOST_CLAIMS:
            paragraphs[0].append(f"  and {len(claims) - _MOST_CLAIMS:,} more")
    if findings.outcome.obstacle:
        paragraphs[0].append(f"It is right on {findings.outcome.covered}, which proves nothing.")
    elif findings.outcome.holds is None:
        covered = findings.outcome.covered
        found = (
            f"It is right on {covered}{assumed_start(findings)}"
            if covered
            else "No wrong row was found"
        )
        paragraphs[0].append(f"{found}, which proves nothing. Try a longer timeout.")
    paragraphs.append(wrong_points_lines(findings, has_table=True))
    paragraphs += explanation(findings, circuit_words)
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs if lines)


def explanation(findings: Findings, circuit_words: Sequence[str] = ()) -> Iterator[list[str]]:
    """The paragraphs that follow a verdict. Some may be empty."""
    diagnosis, tick = findings.diagnosis, findings.tick
    if diagnosis:
        yield from failure_paragraphs(findings, diagnosis)
        yield from advice_paragraphs(findings, diagnosis.repair)
    if diagnosis and circuit_words and findings.decided is findings.whole:
        if tick is not None:
            yield run_lines(findings, circuit_words)
        yield trace_commands(diagnosis.whole, circuit_words, tick)
    has_repair = diagnosis and diagnosis.repair
    yield [f"note: {note}" for note in notes(findings, may_advise=not has_repair)]


def predicate(result: Result) -> str:
    return "is undecided" if result is Result.UNDECIDED else result


def headline(against: str | None, findings: Findings) -> str:
    wiring, outcome = findings.whole.wiring, findings.outcome
    rows = counted(1 << wiring.input_count, "row")
    if outcome.holds is None:
        return outcome.obstacle or "time ran out"
    if findings.decided is not findings.whole:
        return f"its sub-circuit {findings.decided.wiring.netlist.name} breaks its own expect"
    if not outcome.holds:
        wrong = "breaks its expect" if against is None else f"differs from {against}"
        if findings.tick is not None:
            return f"it {wrong} at tick {findings.tick:,}{assumed_start(findings)}"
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
    return f"it {right} on {covered}{assumed_start(findings)}, proved by {_PROOFS[outcome.method]}"


def assumed_start(findings: Findings) -> str:
    """` from q=0`, to follow a verdict that rests on a start which a file leaves unknown."""
    starts = [f"{name}=0" for name in _assumed_delays(findings)]
    return f" from {listed(starts, 4)}" if starts else ""


def _assumed_delays(findings: Findings) -> list[str]:
    wires = list(dict.fromkeys(cut.present for cut in findings.outcome.assumed))
    return [name for name, _ in group_buses(wires)]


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


def notes(findings: Findings, may_advise: bool = True) -> list[str]:
    """A gate that never changes suggests a convention, once, unless there is proved advice."""
    stuck, top = findings.stuck_gates, findings.whole.wiring.netlist
    lines = list(findings.outcome.caveats)
    if delays := listed(_assumed_delays(findings), 4):
        lines.append(f"the start of {delays} is unknown, and this verdict takes it to be 0")
    may_guess = may_advise and any(gate.convention for gate in stuck) and not findings.convention
    for gate in stuck[:_MOST_NOTES]:
        behaviour = "always fires" if gate.value else "never fires"
        lines.append(f"gate {gate.name}{at_line(gate.gate.line)} can never change: it {behaviour}")
        if may_guess and gate.convention:
            elsewhere, advice = convention_words(gate.convention, findings.whole.wiring)
            lines[-1] += f". It could if {elsewhere}; if your course has it so, {advice}"
            may_guess = False
    if len(stuck) > _MOST_NOTES:
        lines.append(f"{counted(len(stuck) - _MOST_NOTES, 'more gate')} can never change either")
    if top.dont_cares and not isinstance(findings.whole.goal, Expectations):
        lines.append(f"its own don't-care on {listed(top.dont_cares, 4)} gives {top.levels[0]}")
    return lines
