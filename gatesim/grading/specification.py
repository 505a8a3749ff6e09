"""What circuits must equal. Some of it may depend on the circuit: widths, or a table's columns."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from gatesim.loading import forms
from gatesim.loading.resolver import (
    SCORES_AS_CLASSES,
    Inputs,
    Outputs,
    Params,
    as_netlist,
    is_expression_text,
    is_table,
    load_expression,
    params_of,
    table_name,
)
from gatesim.model.buses import group_buses, positions_by_name
from gatesim.model.flatten import flatten, outside_of
from gatesim.model.netlist import DONT_CARE, Netlist, renamed
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BIPOLAR
from gatesim.prove.coverage import Coverage, asks_nothing, coverage_of
from gatesim.prove.equivalence import Equality
from gatesim.prove.examples import Examples
from gatesim.prove.miter import Goal
from gatesim.prove.pairing import is_expression, match_ports, port_counts
from gatesim.prove.question import Question
from gatesim.prove.sequential.recording import Recording
from gatesim.simulate.rows import GivenRows
from gatesim.support.errors import (
    Doubt,
    GatesimError,
    amended_command,
    counted,
    held_notes,
    listed,
    note,
    suggest,
)

if TYPE_CHECKING:
    from gatesim.formats.csv.samples import Samples

MOST_INPUTS_IN_FULL = 12  # of a table that is shown to people

_MOST_READINGS = 4
_WIDEST_TO_LOWER = 16
_FEW_VECTORS = 32


def specification_of(
    given: Any,
    inputs: Inputs = None,
    outputs: Outputs = None,
    params: Params = None,
    *,
    by_position: bool = False,
    is_shared: bool = False,
) -> Specification:
    """From anything that the resolver takes. One that `is_shared` is held to several circuits."""
    if is_table(given):
        return TableSpecification(given, inputs, outputs, by_position)
    declared = params_of(os.fspath(given), params) if params else ()
    taken = {name: value for name, value in (params or {}).items() if name in declared}
    if isinstance(given, str) and not is_shared and is_expression_text(given, inputs):
        return ExpressionSpecification(given, inputs, outputs, taken, by_position)
    written = wiring_of(given, inputs, outputs, taken)
    name = label_of(given, written.netlist.name)
    return CircuitSpecification(name, written, outputs, taken, by_position, is_shared)


def wiring_of(given: object, *options: Any) -> Wiring:
    wiring = getattr(given, "wiring", None)
    return wiring if isinstance(wiring, Wiring) else flatten(as_netlist(given, *options))


def label_of(given: object, otherwise: str) -> str:
    return given if isinstance(given, str) else otherwise


def output_places(logic: Netlist, names: Iterable[str]) -> list[int] | None:
    """The positions of the outputs or buses of these names, in any letter case, if it has all."""
    ports = logic.outputs[logic.ports]
    known = {f"{bus}[{len(at)}]": at for bus, at in group_buses(ports)} | positions_by_name(*ports)
    known = {name.casefold(): at for name, at in known.items()} | known
    found = [known.get(name) or known.get(name.casefold()) for name in names]
    return sorted({at for each in found for at in each or ()}) if all(found) else None


def with_outputs(wiring: Wiring, places: Sequence[int]) -> Wiring:
    """The same gates and delays, with only the outputs at these places."""
    top = wiring.netlist
    kept = (*(top.outputs[at] for at in places), *(cut.next for cut in top.cuts))
    if kept == top.outputs:
        return wiring
    dont_cares = {wire: dont_care for wire, dont_care in top.dont_cares.items() if wire in kept}
    return flatten(replace(top, outputs=kept, dont_cares=dont_cares), keep_blanks=True)


class Specification(ABC):
    """It asks only for `outputs`, if those are given.

    `params` are those that it has taken. `other_files` are what its own `file` reads.
    """

    file: str | None = None
    other_files: Sequence[str] = ()

    def __init__(self, name: str, outputs: Outputs, params: Params, by_position: bool) -> None:
        self.name, self.params, self._by_position = name, params or {}, by_position
        self.title = name  # for a verdict, which must say if it covers only some outputs
        names = outputs.split(",") if isinstance(outputs, str) else outputs or ()
        self._outputs = [name.strip() for name in names if name.strip()]
        self._readings: dict[object, Wiring] = {}

    def for_circuit(self, circuit: Netlist) -> Wiring:
        """It is read once for each set of ports."""
        circuit = outside_of(circuit)
        if (ports := _ports_of(circuit)) not in self._readings:
            self._readings[ports] = self._read(circuit)
        return self._readings[ports]

    def question(self, wiring: Wiring) -> Question:
        subject = self._subject(wiring)
        return Question(subject, self._goal(subject))

    def _subject(self, wiring: Wiring) -> Wiring:
        """The part of a circuit that it speaks of."""
        top = wiring.netlist
        if not (places := output_places(top, self._outputs)):
            return self._as_classifier(wiring) if top.ending else wiring
        subject = with_outputs(wiring, places)
        if others := [wire for wire in top.outputs if wire not in subject.netlist.outputs]:
            note(f"--outputs leaves out {listed((name for name, _ in group_buses(others)), 6)}")
        return subject

    def _as_classifier(self, wiring: Wiring) -> Wiring:
        """A column of classes makes classes of bare scores. One output is the second of two."""
        top = wiring.netlist
        classifier = top.as_classes() if top.ending == "scores" and top.as_classes else top
        count, is_column = self._outputs_asked(classifier)
        if classifier is not top and is_column:
            note(f"'{self.name}' has a column of classes, so {SCORES_AS_CLASSES}")
            top, wiring = classifier, flatten(classifier)
        if count != 1 or len(top.outputs) != 2:
            return wiring
        if top.ending == "scores":
            message = f"the ports do not match: the network has two scores, and '{self.name}' a bit"
            raise GatesimError(message, help="if they are those of classes, add --param classes=1")
        note(f"compared the second of the two classes, {top.outputs[1]}")
        return with_outputs(wiring, [1])

    def _outputs_asked(self, circuit: Netlist) -> tuple[int, bool]:
        """How many it has for this circuit, and whether they are one column of a table."""
        return port_counts(self.for_circuit(circuit).netlist)[1], False

    def _asked(self, written: Wiring) -> Wiring:
        """The chosen outputs of a circuit. An expression's own has no name, so any will do."""
        top, names = written.netlist, self._outputs
        offered = [name for name, _ in group_buses(top.outputs[top.ports])]
        if places := output_places(top, names):
            if len(places) < port_counts(top)[1]:
                noun = "outputs" if names[1:] else "output"
                self.title = f"the {noun} {listed(names)} of {self.name}"
            written = with_outputs(written, places)
        elif names and not (is_expression(top) and len(names) == len(offered) == 1):
            wrong = next(name for name in names if not output_places(top, [name]))
            advice = suggest(wrong, offered, f"its outputs are {listed(offered)}")
            raise GatesimError(f"'{self.name}' has no output '{wrong}'", help=advice)
        return _demanding(written)

    def _goal(self, wiring: Wiring) -> Goal:
        wanted = self.for_circuit(wiring.netlist)
        return Equality(wanted, *match_ports(wiring.netlist, wanted.netlist, self._by_position))

    def goal_for_ports(self, ports: Wiring) -> Goal:
        """One goal for every circuit with these ports, whatever its gates and delays."""
        return self._goal(ports)

    def port_counts(self, wiring: Wiring) -> tuple[int, int]:
        """How many inputs and outputs it asks of a circuit."""
        return port_counts(self.for_circuit(wiring.netlist).netlist)

    @abstractmethod
    def _read(self, circuit: Netlist) -> Wiring: ...

    def coverage(self, wanted: Wiring) -> Coverage | None:
        """The rows that matter in what `for_circuit` gave, unless all do."""
        return coverage_of(wanted)

    def conclude(self, note_gaps: bool = False) -> None:
        """Once all circuits have been examined. A row that was forgotten would pass everyone."""
        wanted = next(iter(self._readings.values()), None)
        coverage = self.coverage(wanted) if wanted and note_gaps else None
        if wanted and coverage and coverage.complete_rows is not None:
            rows = 1 << wanted.input_count
            gaps = f"{rows - coverage.complete_rows:,} of {counted(rows, 'row')}"
            note(f"the specification has don't-cares or gaps on {gaps}")


class CircuitSpecification(Specification):
    def __init__(
        self,
        name: str,
        written: Wiring,
        outputs: Outputs,
        params: Params,
        by_position: bool,
        is_shared: bool,
    ) -> None:
        super().__init__(name, outputs, params, by_position)
        self._written, self._is_shared, top = self._asked(written), is_shared, written.netlist
        source = top.source.name if top.source and not forms.is_bundled(top) else ""
        self.file, self.other_files = source if os.path.isfile(source) else None, top.files

    def _read(self, circuit: Netlist) -> Wiring:
        """A parsed expression such as `a >= b` takes a circuit's reals, and a lone one's widths."""
        written = self._written.netlist
        if not is_expression(written):
            return self._written
        circuit = _as_spelled_in(written.description, circuit)
        names = {name for name, _ in group_buses(circuit.inputs)}
        is_by_bus = names == set(written.inputs) != set(circuit.inputs)
        takes_widths = is_by_bus and not self._is_shared
        takes_reals = not circuit.real.isdisjoint(set(circuit.inputs) & set(written.inputs))
        if not (takes_widths or takes_reals):
            return self._written
        inputs = None if takes_widths else written.inputs
        read = load_expression(written.description, inputs, self.params, circuit)
        return self._asked(flatten(read))


class ExpressionSpecification(Specification):
    """Text that is read with a lone circuit at hand, which gives its widths and its variables.

    Among several circuits none may choose those, or it would choose what is asked of it.
    """

    def __init__(
        self, text: str, inputs: Inputs, outputs: Outputs, params: Params, by_position: bool
    ) -> None:
        super().__init__(text, outputs, params, by_position)
        self._inputs = inputs

    def _read(self, circuit: Netlist) -> Wiring:
        circuit = _as_spelled_in(self.name, circuit)
        written = load_expression(self.name.strip(), self._inputs, self.params, circuit)
        return self._asked(flatten(written))


def _as_spelled_in(text: str, circuit: Netlist) -> Netlist:
    """A circuit's inputs alone, in the letter case that an expression gives them."""
    words = set(re.findall(r"\w+", text))
    buses = {wire: wire.partition("[")[0] for wire in circuit.inputs}
    unknown = {word.casefold(): word for word in sorted(words.difference(buses.values()))}
    names = {
        wire: type(wire)(unknown[bus.casefold()] + wire[len(bus) :])
        for wire, bus in buses.items()
        if bus not in words and bus.casefold() in unknown
    }
    is_clear = len(set(names.values())) == len(names)
    return renamed(replace(circuit, parts=()), names) if is_clear else circuit


class TableSpecification(Specification):
    """A file or a data frame. A circuit's ports choose its columns."""

    def __init__(self, table: Any, inputs: Inputs, outputs: Outputs, by_position: bool) -> None:
        from gatesim.formats.csv.lines import read_table

        self._stem = table_name(table)
        super().__init__(label_of(table, self._stem), outputs, None, by_position)
        self.file = None if hasattr(table, "iloc") else os.fspath(table)
        self._table = table if self.file is None else read_table(table)
        self._columns = inputs, outputs
        self._cases: dict[object, Samples] = {}
        self._row_counts: dict[Wiring, int | None] = {}
        self._notes: dict[str, None] = {}
        self._errors: list[GatesimError] = []
        self._splits: dict[frozenset[str], Mapping[str, str]] = {}  # in use, by their inputs

    def question(self, wiring: Wiring) -> Question:
        """What comes of each circuit is kept for `conclude`."""
        try:
            question = super().question(wiring)
        except GatesimError as error:
            self._errors.append(error)
            raise
        if choice := self._cases_for(outside_of(question.wiring.netlist)).choice:
            self._splits.setdefault(frozenset(choice["inputs"].split(",")), choice)
        return question

    def _cases_for(self, circuit: Netlist) -> Samples:
        from gatesim.formats.csv.ports import read_cases

        if (ports := _ports_of(circuit)) not in self._cases:
            with held_notes() as notes:
                self._cases[ports] = read_cases(
                    self._table, circuit, *self._columns, by_position=self._by_position
                )
            self._notes |= dict.fromkeys(notes)
        return self._cases[ports]

    def _subject(self, wiring: Wiring) -> Wiring:
        """A clocked circuit's table is a run if it counts ticks, and else must be a state table."""
        from gatesim.formats.csv.ports import require_state_table

        top = wiring.netlist
        if top.cuts and self._first_ticks(top) is None:
            require_state_table(self._table, top)
            wiring = flatten(replace(top, cuts=()))
        return super()._subject(wiring)

    def _outputs_asked(self, circuit: Netlist) -> tuple[int, bool]:
        cases = self._cases_for(circuit)
        return len(cases.outputs), len(cases.outputs) == 1 or len(cases.classes) == 1

    def _first_ticks(self, circuit: Netlist) -> list[int] | None:
        from gatesim.formats.csv.ports import first_ticks

        return first_ticks(self._table, circuit)

    def _goal(self, wiring: Wiring) -> Goal:
        if not wiring.netlist.cuts:
            try:
                return self._goal_by_rows(wiring)
            except GatesimError:
                # A run may give one row two answers. Then a circuit with no delay is just wrong.
                if self._first_ticks(wiring.netlist) is None:
                    raise
        return self._run(wiring)

    def goal_for_ports(self, ports: Wiring) -> Goal:
        """A wide table is taken as its own few rows, which a handout can list."""
        if self._first_ticks(ports.netlist) is not None:
            return self._run(ports)
        return self._goal_by_rows(ports, few=0)

    def _run(self, wiring: Wiring) -> Goal:
        ports = outside_of(wiring.netlist)
        cases = self._cases_for(ports)
        if cases.levels and (cases.points == DONT_CARE).any():
            advice = "a run needs a value for each input on each tick"
            raise GatesimError(f"'{self.name}' leaves an input open", help=advice)
        ticks = _examples(cases, ports, self._by_position, keep_all=True)
        return cast(Goal, Recording(ticks, self._first_ticks(wiring.netlist) or [0]))

    def _goal_by_rows(self, wiring: Wiring, few: int = _FEW_VECTORS) -> Goal:
        """Logic takes no real wire, and a classifier or many test vectors slowly. Those are run."""
        cases = self._cases_for(wiring.netlist)
        is_classifier = cases.classes and wiring.largest_fan_in > _WIDEST_TO_LOWER
        is_long = wiring.input_count > MOST_INPUTS_IN_FULL and len(cases.points) > few
        if wiring.real or is_classifier or (is_long and _are_vectors(cases)):
            # It lacks only what lowering needs.
            return cast(Goal, _examples(cases, wiring.netlist, self._by_position))
        return super()._goal(wiring)

    def port_counts(self, wiring: Wiring) -> tuple[int, int]:
        """A table that does not fit the circuit's ports is an error."""
        return port_counts(wiring.netlist)

    def _read(self, circuit: Netlist) -> Wiring:
        from gatesim.formats.csv.circuit import netlist_from_samples

        cases = self._cases_for(circuit)
        wanted = _demanding(flatten(netlist_from_samples(cases, self._stem)))
        self._row_counts[wanted] = _rows_given(cases)
        return wanted

    def coverage(self, wanted: Wiring) -> Coverage | None:
        found = coverage_of(wanted, self._row_counts.get(wanted))
        return found and found._replace(is_table=True)

    def conclude(self, note_gaps: bool = False) -> None:
        """The notes are given once. A table that fits nobody is at fault.

        Only its author knows which columns are answers, so a doubt about them stops every verdict.
        """
        if doubts := [error for error in self._errors if isinstance(error, Doubt)]:
            raise doubts[0]
        if len(self._splits) > 1:
            splits = [self._splits[inputs] for inputs in sorted(self._splits, key=len)]
            readings = {
                f"for {choice['outputs']} from {choice['inputs']}": amended_command(choice)
                for choice in splits[:_MOST_READINGS]
            }
            message = f"the circuits differ on which columns of '{self.name}' are its inputs"
            raise Doubt(message, None, readings)
        for text in self._notes:
            note(text)
        if self._errors and not (self._readings or self._splits):
            raise self._errors[0]
        super().conclude(note_gaps)


def _ports_of(circuit: Netlist) -> object:
    """All that a specification's reading can depend on."""
    directions = tuple(map(type, circuit.inputs + circuit.outputs))  # of their buses
    reals = circuit.real.intersection(circuit.inputs)
    return circuit.inputs, circuit.outputs, circuit.named_ports, directions, reals, circuit.levels


def _demanding(specification: Wiring) -> Wiring:
    if asks_nothing(specification):
        raise _nothing_asked()
    return specification


def _nothing_asked() -> GatesimError:
    return GatesimError(
        "there is nothing to check: no output of the specification matters on any row",
        help="fill in its outputs: a don't-care, or a row that is left out, allows anything",
    )


def _examples(
    cases: Samples, circuit: Netlist, by_position: bool, keep_all: bool = False
) -> Examples:
    """The rows on which an output matters, or all, in the order of the circuit's ports."""
    import numpy as np

    cases = cases.expanded()
    ports = Netlist("", cases.inputs, cases.outputs, (), named_ports=cases.named_ports)
    inputs, outputs = map(
        np.argsort, match_ports(replace(circuit, real=ports.real), ports, by_position)
    )
    asked = (cases.labels != DONT_CARE).any(axis=1)
    if not asked.any():
        raise _nothing_asked()
    asked |= keep_all
    points = cases.points[asked][:, inputs]
    is_real = np.array([wire in circuit.real for wire in circuit.inputs], bool)
    if cases.levels is None:
        points[:, ~is_real] = GivenRows(points[:, ~is_real], BIPOLAR).cells(0, len(points))
    elif is_real.any():
        points = np.where(is_real, np.take(cases.levels, points), points)
    unit = "line" if cases.source else "row"
    return Examples(points, cases.labels[asked][:, outputs], cases.lines[asked], unit)


def _rows_given(cases: Samples) -> int | None:
    """The different rows on which an output matters, unless a line stands for several."""
    points = cases.points[(cases.labels != DONT_CARE).any(axis=1)]
    return None if (points == DONT_CARE).any() else len(set(map(bytes, points)))


def _are_vectors(cases: Samples) -> bool:
    """Whether each line is one row, and lines that give the same row agree."""
    if cases.levels is None:
        return True
    rows = list(map(bytes, cases.points))
    answers = set(zip(rows, map(bytes, cases.labels), strict=True))
    return cases.points.max(initial=0) < DONT_CARE and len(answers) == len(set(rows))
