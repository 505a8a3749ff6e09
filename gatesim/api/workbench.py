"""Problems for the workbench: a target for `draw --against`, and the pages of a handout."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gatesim.grading.rules import Rules
from gatesim.grading.specification import specification_of
from gatesim.grading.target import Target, bare_ports, target_of
from gatesim.loading.resolver import Inputs, Outputs, resolve
from gatesim.model.buses import descending_names
from gatesim.model.flatten import flatten, outside_of
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.perceptron import BINARY, BIPOLAR, Conventions
from gatesim.render.diagram.view import Selection
from gatesim.render.page.document import page_html
from gatesim.render.page.payload import Exercise
from gatesim.support.errors import GatesimError, GatesimWarning, note

if TYPE_CHECKING:
    from gatesim.grading.problem import Problem


@dataclass(frozen=True)
class Against:
    """A SPEC of `check`, with the options that describe it."""

    given: object
    inputs: Inputs
    outputs: Outputs
    params: Mapping[str, int]
    by_position: bool

    def ports(self, bipolar: bool) -> Wiring:
        with warnings.catch_warnings():  # it is read again as the target, with the same notes
            warnings.simplefilter("ignore", GatesimWarning)
            found = resolve(self.given, self.inputs, self.outputs, self.params)
        if isinstance(found, Netlist):
            asked = specification_of(found, None, self.outputs).for_circuit(found)
            top = outside_of(asked.netlist)
            names = descending_names([*top.inputs, *top.outputs])
            inputs, outputs = ([names.get(w, w) for w in ws] for ws in (top.inputs, top.outputs))
            conventions, real = top.conventions, top.real
        else:
            table = found.samples
            inputs, outputs = list(table.inputs), list(table.outputs)
            conventions = Conventions(levels=table.levels or BINARY)
            real = frozenset(() if table.levels else inputs)
        if bipolar:
            conventions = conventions._replace(levels=BIPOLAR)
        return bare_ports("circuit", inputs, outputs, real, conventions)

    def exercise(self, wiring: Wiring, rules: Rules, is_bare: bool) -> Exercise:
        """The page names the target by its text, or by its file's name without the folder."""
        top, label = wiring.netlist, "the table"
        if isinstance(self.given, str | os.PathLike):
            text = os.fspath(self.given)
            label = os.path.basename(text) if os.path.isfile(text) else text
        exercise = Exercise(self._target(wiring), rules, text=f"Make it match {label}.")
        if not is_bare:
            return exercise
        return replace(
            exercise,
            unwired=set(top.outputs).difference(top.inputs),
            title="Workbench",
            text=f"Build a circuit that matches {label}.",
            file_name="circuit.yaml",
        )

    def _target(self, wiring: Wiring) -> Target:
        if not wiring.netlist.cuts:
            specification = specification_of(
                self.given, self.inputs, self.outputs, self.params, by_position=self.by_position
            )
            target = target_of(specification.goal_for_ports(wiring), wiring)
            specification.conclude()
            if not target.firsts:
                return target
        raise GatesimError(
            "a page's target is a table, which cannot say what happens over time",
            help="leave out --against, and test a circuit with delays with gatesim check",
        )


def handout_page(title: str, problem: Problem, target: Target) -> str | None:
    """It is made from the ports, the start and the labelled rows, so it holds no answer."""
    ports = problem.ports.netlist
    start = problem.start or replace(ports, parts=(), outputs=())
    if target.firsts or start.is_clocked:
        return None
    outputs = tuple(problem.start_outputs or ports.outputs)
    unwired = [wire for wire in outputs if wire not in start.wires]
    parts = (*start.parts, *bare_ports("", (), unwired).netlist.parts)
    begun = replace(start, name=problem.name, outputs=outputs, parts=parts)
    exercise = Exercise(
        target,
        problem.rules,
        unwired,
        title=f"{title}: {problem.name}" if title else problem.name,
        text=problem.text,
        file_name=f"{problem.name}.yaml",
        defaults=ports.conventions,
    )
    try:
        return page_html(flatten(begun, keep_blanks=True), Selection(), exercise)
    except GatesimError as error:
        note(f"the problem '{problem.name}' gets no page: {error.message}")
        return None
