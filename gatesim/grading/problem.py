"""One problem of an assignment, and marking an answer: it is fitted to the ports, and proved."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gatesim.grading.findings import Findings, Result
from gatesim.grading.rules import Rules
from gatesim.grading.specification import Specification, with_outputs
from gatesim.grading.submissions import Unchecked, admitted, circuits_in, is_link_to
from gatesim.grading.target import goal_for_outputs
from gatesim.language.definition import Assignment as Statement
from gatesim.language.definition import Definition, steps
from gatesim.language.syntax import Snippet
from gatesim.language.wires import Port, port_widths, port_wires
from gatesim.loading.resolver import load_netlist
from gatesim.model.buses import group_buses
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.prove.examples import Examples
from gatesim.prove.miter import Goal
from gatesim.prove.pairing import comparable_names, described_ports
from gatesim.prove.provers import decide
from gatesim.prove.question import Question
from gatesim.support.access import UseRefused
from gatesim.support.deadline import Deadline
from gatesim.support.errors import GatesimError, listed, note
from gatesim.support.numbers import Number

Fitted = tuple[Netlist, tuple[int, ...]]
"""A circuit with its own names in the problem's order, and which of those outputs it has."""


class Share(NamedTuple):
    """Outputs that earn their `points` together."""

    name: str
    places: tuple[int, ...]
    points: Number


@dataclass(eq=False)
class Problem:
    name: str
    text: str
    ports: Wiring
    specification: Specification
    goal: Goal  # for circuits with exactly those ports, in that order
    shares: Sequence[Share]
    rules: Rules
    if_rule_broken: Number
    bundled: Collection[str]  # the sources of the bundled circuits that are the specification
    stock: str  # the stock gate that a call of its name gives instead, as with `xor`
    start: Netlist | None = None
    start_outputs: Sequence[str] = ()  # its name for each output, even one that it leaves undriven
    start_text: str = ""  # the file to fill in, without the comments that pose the problem
    _goals: dict[tuple[int, ...], Goal] = field(default_factory=dict)

    @property
    def max_points(self) -> Number:
        return sum(share.points for share in self.shares)

    def goal_for(self, places: tuple[int, ...]) -> Goal:
        if places not in self._goals:
            self._goals[places] = goal_for_outputs(self.goal, places)
        return self._goals[places]

    def fitted(self, load: Callable[..., Netlist], may_lack_outputs: bool) -> Fitted:
        """`load` is `load_netlist`, given its file. The problem alone says what is real."""
        ports, declared = self.ports.netlist, list[str]()

        def amend(circuit: Definition) -> None:
            if self._calls_its_stock_gate(circuit):
                raise _borrowed()
            inputs = declared_wires(circuit.inputs, circuit.params)
            pairs = zip(_pair(inputs, ports.inputs), ports.inputs, strict=True)
            real = (inputs[at] for at, port in pairs if at is not None and port in ports.real)
            circuit.real = [Snippet(wire, circuit.source, circuit.line) for wire in real]
            circuit.claims = []
            declared[:] = declared_wires(circuit.outputs or [], circuit.params)
            if may_lack_outputs and circuit.outputs:
                circuit.outputs = _driven_outputs(circuit)

        netlist = load(defaults=ports.conventions, amend=amend)
        sources = (circuit.source for circuit in circuits_in(netlist))
        if self.bundled and any(source and source.name in self.bundled for source in sources):
            raise _borrowed()
        return self._in_order(netlist, declared or netlist.outputs, may_lack_outputs)

    def _in_order(self, netlist: Netlist, declared: Sequence[str], may_lack: bool) -> Fitted:
        ports = self.ports.netlist
        ins = _pair(netlist.inputs, ports.inputs, netlist.named_ports)
        outs = _pair(declared, ports.outputs, netlist.named_ports)
        lacks_outputs = None in outs and not (may_lack and any(at is not None for at in outs))
        if None in ins or len(ins) < len(netlist.inputs) or lacks_outputs:
            has = described_ports(netlist.inputs, declared)
            needs = described_ports(ports.inputs, ports.outputs)
            message = f"the ports do not match: it has {has}, and the problem has {needs}"
            raise GatesimError(message, help="keep the inputs and outputs of the handout")
        inputs = tuple(netlist.inputs[at] for at in ins if at is not None)
        paired = {to: declared[at] for to, at in enumerate(outs) if at is not None}
        outputs = {to: wire for to, wire in paired.items() if wire in netlist.outputs}
        pairs = [*zip(inputs, ports.inputs, strict=True)]
        real = {wire for wire, port in pairs if port in ports.real}
        pairs += [(wire, ports.outputs[to]) for to, wire in paired.items()]
        moved = [
            f"{ours} for {port}"
            for ours, port in pairs
            if ours.lower() not in (port.lower(), _without_brackets(port).lower())
        ]
        if moved:
            note(f"ports of other names were paired by position: {listed(moved)}")
        if others := [wire for wire in declared if wire not in paired.values()]:
            note(f"the problem does not ask for the output {listed(others)}")
        kept = replace(
            netlist,
            inputs=inputs,
            outputs=tuple(outputs.values()),
            real=netlist.real.difference(inputs).union(real),
            dont_cares={w: free for w, free in netlist.dont_cares.items() if w in outputs.values()},
        )
        return kept, tuple(outputs)

    def _calls_its_stock_gate(self, top: Definition) -> bool:
        """Once it is made, `xor(a, b)` cannot be told from `a ^ b`."""
        return any(
            call.name.upper() == self.stock
            and len(call.arguments) == self.ports.input_count
            and not any(call.name in s.circuits or call.name in s.used for s in circuit.scopes())
            for circuit in (top, *top.local_definitions())
            for expression in circuit.expressions
            for call in expression.calls
        )


def _borrowed() -> GatesimError:
    message = "it calls a bundled circuit that is the answer to this problem"
    return GatesimError(message, help="build it from gates of your own")


def declared_wires(ports: Sequence[Port], params: Mapping[str, int]) -> list[str]:
    widths = zip(ports, port_widths(ports, params), strict=True)
    return [wire for port, width in widths for wire in port_wires(port.name, width)]


def _driven_outputs(circuit: Definition) -> list[Port]:
    """A student who solves half of a problem leaves the other outputs of the handout in place."""
    lines = (step for step in steps(circuit.gates) if isinstance(step, Statement))
    names = {ref.name for line in lines for ref, _ in line.targets}
    names.update(port.name for port in circuit.inputs)
    return [p for p in circuit.outputs or () if names & {p.name, p.name.partition("[")[0]}]


def _without_brackets(wire: str) -> str:
    """A student who writes `a0, a1` for the bus `a` means `a[0], a[1]`."""
    return wire.replace("[", "").replace("]", "")


def _pair(given: Sequence[str], ports: Sequence[str], by_name: bool = True) -> list[int | None]:
    """Each port's place among the `given` wires: by name, and the rest in order if they fit."""
    given, ports = comparable_names(given, ports)
    for bus, at in group_buses(ports):
        bits = {_without_brackets(ports[k]): ports[k] for k in at}
        if bus not in ports and bits.keys() <= set(given).difference(ports):
            given = [bits.get(name, name) for name in given]
    known = {name: at for at, name in enumerate(given) if by_name}
    places = [known.get(name) for name in ports]
    rest = sorted(set(range(len(given))).difference(places))
    if len(rest) != places.count(None):
        return places
    return [rest.pop(0) if at is None else at for at in places]


@dataclass
class Examined:
    """What an answer was found to be. It is filled in step by step, since time may run out."""

    problem: Problem
    right: dict[Share, bool | None]  # a share that it lacks is absent
    broken_rules: list[str] = field(default_factory=list)
    findings: Findings | None = None  # on all the outputs that it has
    obstacle: str = ""  # why it has no findings

    @property
    def points(self) -> Number | None:
        """None if they depend on something undecided."""
        kept = self.problem.if_rule_broken if self.broken_rules else 1
        if any(right is None and kept * share.points for share, right in self.right.items()):
            return None
        return kept * sum(share.points for share, right in self.right.items() if right)

    @property
    def verdict(self) -> Result:
        if self.points is None:
            return Result.UNDECIDED
        is_right = all(self.right.get(share) for share in self.problem.shares)
        return Result.of(is_right and not self.broken_rules)


def examine_answer(
    problem: Problem, file: Path, confine: Path, secrets: Sequence[Path], deadline: Deadline
) -> Examined:
    """A broken answer raises its error."""
    if any(is_link_to(file, secret) for secret in secrets):
        raise UseRefused("it is a link to the solution")
    found, places = Examined(problem, dict.fromkeys(problem.shares)), list[int]()

    def fitted(from_scratch: bool) -> Netlist:
        load = partial(load_netlist, file, confine=confine, forbidden=secrets)
        netlist, places[:] = problem.fitted(
            partial(load, from_scratch=from_scratch), may_lack_outputs=len(problem.shares) > 1
        )
        return netlist

    try:
        with admitted(fitted, problem.rules, deadline, is_in_a_class=True) as (wiring, broken):
            found.broken_rules = broken
            _decide_shares(found, wiring, places, deadline)
    except Unchecked as early:
        if early.verdict is Result.FAILS:
            found.broken_rules = found.broken_rules or [early.reason]
        else:
            found.obstacle = early.reason
    return found


def _decide_shares(found: Examined, wiring: Wiring, places: list[int], deadline: Deadline) -> None:
    problem, top = found.problem, wiring.netlist
    if top.cuts and isinstance(problem.goal, Examples):
        advice = "the outputs must follow from the inputs alone"
        raise GatesimError("it has a delay, and this problem has no ticks", help=advice)
    finished = [at for k, at in enumerate(places) if not _rests_on_a_blank(wiring, k)]
    shares = [share for share in problem.shares if set(finished).issuperset(share.places)]
    if not shares:
        wiring.refuse_blanks()
        raise GatesimError("no output that earns points has a driver", help="give each its gate")
    found.right = dict.fromkeys(shares)

    def question(asked: tuple[int, ...]) -> Question:
        subject = with_outputs(wiring, list(map(places.index, asked)))
        return Question(subject, problem.goal_for(asked))

    whole = question(tuple(sorted(at for share in shares for at in share.places)))
    outcome = decide(whole, deadline)
    for share in shares:
        is_settled = outcome.holds or len(shares) == 1
        found.right[share] = (
            outcome if is_settled else decide(question(share.places), deadline)
        ).holds
    found.findings = Findings(
        whole, whole, outcome, problem.specification, problem.rules, [], deadline.remaining
    )


def _rests_on_a_blank(wiring: Wiring, output: int) -> bool:
    if not any(gate.blank for gate in wiring.gates):
        return False
    delays = wiring.outputs[wiring.netlist.ports.stop or len(wiring.outputs) :]
    cone = (node - wiring.input_count for node in wiring.cone([wiring.outputs[output], *delays]))
    return any(wiring.gates[k].blank for k in cone if k >= 0)
