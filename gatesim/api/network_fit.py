"""What `train` returns for a network, and the way from its arguments to that."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gatesim.api.saving import check_destination
from gatesim.api.trained import Trained
from gatesim.learn.network.choices import Choices, read_choices
from gatesim.learn.network.netlists import filled, layered
from gatesim.learn.network.posing import in_port_order, pose
from gatesim.learn.network.problem import Problem
from gatesim.learn.network.step_search import Found, search, with_steps
from gatesim.learn.network.textbook_run import Descent
from gatesim.loading.resolver import Target, as_netlist, load_netlist, params_of
from gatesim.loading.targets import as_target
from gatesim.model.netlist import Netlist
from gatesim.perceptron import BINARY, BIPOLAR, Perceptron
from gatesim.render.markup import Block
from gatesim.render.network.run_report import descent_blocks, descent_record
from gatesim.render.network.search_report import found_blocks, found_record
from gatesim.render.training.rows_covered import outcome, provenance
from gatesim.support.deadline import Progress
from gatesim.support.errors import ExpressionSource, GatesimError, counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def fit_network(
    spec: object,
    reading: Mapping[str, Any],
    params: Mapping[str, int],
    given: Mapping[str, Any],
    progress: Progress,
) -> NetworkFit:
    """`reading` has the arguments of `train` that choose columns, and `given` the rest."""
    choices, wiring = read_choices(given), None
    if given["circuit"] is not None:
        # A param goes to whichever of the two declares it.
        circuit, own = given["circuit"], _declared(given["circuit"], params)
        is_file = isinstance(circuit, str | os.PathLike)
        wiring = load_netlist(circuit, own) if is_file else as_netlist(circuit)
        params = {name: params[name] for name in params.keys() - own} | _declared(spec, params)
    is_textbook = choices.epochs is not None
    target = as_target(
        spec, params=params, progress=progress, real_targets=is_textbook, circuit=wiring, **reading
    )
    problem = _posed(target, wiring, choices)
    descent = Descent(problem, choices) if is_textbook else None
    problem = descent.problem if descent else with_steps(problem)
    if given["destination"] is not None:
        check_destination(given["destination"], problem.wiring)
    if not descent:
        return NetworkFit(search(problem, choices.seed or 0, choices.effort, progress))
    descent.run(progress)
    return NetworkFit(descent)


def _declared(spec: object, params: Mapping[str, int]) -> dict[str, int]:
    spec = spec.text if isinstance(spec, ExpressionSource) else spec
    names = params_of(str(spec)) if params and isinstance(spec, str | os.PathLike) else ()
    return {name: value for name, value in params.items() if name in names}


def _posed(target: Target, wiring: Netlist | None, choices: Choices) -> Problem:
    samples = target.samples
    if choices.bipolar and (wiring or not samples.levels):
        advice = "leave it out" + ", and write levels: [-1, 1] in the circuit" * bool(wiring)
        raise GatesimError("--bipolar is for --hidden, on inputs of 0 and 1", help=advice)
    if wiring:
        samples = in_port_order(samples, wiring)
    levels = BIPOLAR if choices.bipolar else samples.levels or BINARY
    return pose(wiring or layered(target.name, samples, choices.hidden, levels), samples)


class NetworkFit(Trained):
    """A trained network. If rows stay wrong, it is the best that was tried.

    `wrong_rows` are those on which any output is wrong, as positions in the target's table, from 0.
    `possible` says whether some weights get every row right, and is None if that is not known.
    Only backpropagation has `epochs` and a `loss`, which is the mean of a row.
    """

    def __init__(self, result: Found | Descent) -> None:
        self._result, top = result, result.problem.wiring.netlist
        self.inputs, self.outputs = top.inputs, top.outputs
        self.wrong_rows: list[int] = result.wrong.tolist()
        self.errors, self.possible = len(result.wrong), result.possible
        self.interrupted = result.interrupted
        self._run = run = result if isinstance(result, Descent) else None
        self.loss: float | None = run.loss if run else None
        self.epochs: int | None = run.kept if run else None
        self.diverged = bool(run and run.diverged)

    @property
    def gates(self) -> Mapping[str, Perceptron]:
        """The learned gates, by name."""
        wiring, learned = self._result.wiring, self._result.problem.learned
        return {wiring.names[node]: wiring.perceptron(node) for node in sorted(learned)}

    @property
    def learned(self) -> bool:
        return not (self.errors or self.diverged)

    @property
    def objection_to_saving(self) -> str:
        if self._run:
            return "a network that diverged is not saved" * self.diverged
        return "a network with wrong rows is not saved" * (not self.learned)

    @cached_property
    def netlist(self) -> Netlist:
        problem, run = self._result.problem, self._run
        how = f"by {counted(run.kept, 'epoch')} of backpropagation" if run else "as step gates"
        wrong = self.errors if len(problem.labelled_rows) else None
        return filled(self._result.wiring, problem.learned, provenance(how, wrong))

    def predict(self, points: Any) -> NDArray[np.uint8]:
        """Each output as 0 or 1, for each row of `points` or for one point. One output is flat."""
        wiring, values = self._result.wiring, np.asarray(self.circuit.evaluate(points))
        bits = [wiring.is_on(node, values[..., at]) for at, node in enumerate(wiring.outputs)]
        return np.asarray(np.stack(bits, axis=-1) if len(bits) > 1 else bits[0], np.uint8)[()]

    def to_dict(self, steps: bool = False, *, all: bool = False) -> dict[str, Any]:
        if isinstance(self._result, Descent):
            return descent_record(self._result, steps or all, all)
        return found_record(self._result, steps or all)

    def _blocks(self, steps: bool, every_row: bool) -> Iterable[Block]:
        if isinstance(self._result, Descent):
            return descent_blocks(self._result, steps, every_row)
        return found_blocks(self._result, steps)

    def figure(self) -> Figure:
        from gatesim.render.plots.network_training import network_figure

        return network_figure(self._result)

    def __repr__(self) -> str:
        problem = self._result.problem
        result = outcome(self.errors) if len(problem.labelled_rows) else f"loss {self.loss:.6g}"
        return f"<NetworkFit of {counted(len(problem.learned), 'gate')}, {result}>"
