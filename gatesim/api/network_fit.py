"""What `train` returns for a network, and the way from its arguments to that."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gatesim.api.fit import Request, Trained
from gatesim.api.saving import check_destination
from gatesim.learn.network.backpropagation_run import BackpropRun
from gatesim.learn.network.problem import Problem, filled, in_port_order, layered, pose
from gatesim.learn.network.step_search import SearchResult, search, with_steps
from gatesim.learn.settings import NetworkSettings, Settings
from gatesim.loading.resolver import Target, as_netlist, load_netlist, params_of
from gatesim.model.netlist import Netlist
from gatesim.perceptron import BINARY, BIPOLAR, Perceptron
from gatesim.render.markup import Block
from gatesim.render.training.network_report import (
    descent_blocks,
    descent_record,
    found_blocks,
    found_record,
)
from gatesim.render.training.phrases import outcome, provenance
from gatesim.support.arrays import Points
from gatesim.support.errors import ExpressionSource, GatesimError, counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _load_wiring(circuit: object, request: Request) -> tuple[Netlist, Request]:
    """The circuit to train, and what is left to ask. A param goes to whichever declares it."""
    params, own = request.params, _declared(circuit, request.params)
    wiring = (
        load_netlist(circuit, own)
        if isinstance(circuit, str | os.PathLike)
        else as_netlist(circuit)
    )
    rest = {name: params[name] for name in params.keys() - own} | _declared(request.target, params)
    return wiring, request._replace(params=rest)


def fit_network(
    request: Request, circuit: object, settings: Settings, options: NetworkSettings
) -> NetworkFit:
    wiring = None
    if circuit is not None:
        wiring, request = _load_wiring(circuit, request)
    is_textbook = settings.epochs is not None

    def prepare(target: Target, rows: int) -> Problem | BackpropRun:
        problem = _posed(target, wiring, options.hidden, settings.bipolar)
        if is_textbook:
            problem.check_values(min(options.batch or rows, rows), "give --batch {} or less")
        else:
            problem.check_values(rows, "train on a table of at most {} of the rows")
        run = BackpropRun(problem, settings, options) if is_textbook else None
        problem = run.problem if run else with_steps(problem)
        if request.destination is not None:
            check_destination(request.destination, problem.wiring)
        if request.show is not None:
            from gatesim.render.plots.training import network_panels

            network_panels(request.show, problem.wiring, is_textbook)
        return run or problem

    job = request.prepared(prepare, is_textbook, wiring)
    if isinstance(job, Problem):
        return NetworkFit(search(job, settings.seed or 0, options.effort or 1, request.progress))
    job.run(request.progress)
    return NetworkFit(job)


def _declared(spec: object, params: Mapping[str, int]) -> dict[str, int]:
    spec = spec.text if isinstance(spec, ExpressionSource) else spec
    names = params_of(str(spec), params) if params and isinstance(spec, str | os.PathLike) else ()
    return {name: value for name, value in params.items() if name in names}


def _posed(target: Target, wiring: Netlist | None, hidden: Sequence[int], bipolar: bool) -> Problem:
    samples = target.samples
    if bipolar and (wiring or not samples.levels):
        advice = "write levels: [-1, 1] in the circuit instead" if wiring else "leave it out"
        raise GatesimError("--bipolar is for --hidden, on inputs of 0 and 1", help=advice)
    if wiring:
        samples = in_port_order(samples, wiring)
    levels = BIPOLAR if bipolar else samples.levels or BINARY
    return pose(wiring or layered(target.name, samples, hidden, levels), samples)


class NetworkFit(Trained):
    """A trained network. If rows stay wrong, it is the best that was tried.

    `wrong_rows` are those on which any output is wrong, as positions in the target's table, from 0.
    `possible` says whether some weights get every row right, and is None if that is not known.
    Only backpropagation has `epochs` and a `loss`, which is the mean of a row.
    """

    def __init__(self, result: SearchResult | BackpropRun) -> None:
        self._result, top = result, result.problem.wiring.netlist
        self.inputs, self.outputs = top.inputs, top.outputs
        self.wrong_rows: list[int] = result.wrong.tolist()
        self.errors, self.possible = len(result.wrong), result.possible
        self.interrupted = result.interrupted
        self._run = run = result if isinstance(result, BackpropRun) else None
        # None after a search. `Any` spares a caller who gave a rate from testing for that.
        self.loss: float | Any = run.loss if run else None
        self.epochs: int | Any = run.kept if run else None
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
            return "a network that diverged is not saved" if self.diverged else ""
        return "" if self.learned else "a network with wrong rows is not saved"

    @cached_property
    def netlist(self) -> Netlist:
        problem, run = self._result.problem, self._run
        how = f"by {counted(run.kept, 'epoch')} of backpropagation" if run else "as step gates"
        wrong = self.errors if len(problem.labelled_rows) else None
        return filled(self._result.wiring, problem.learned, provenance(how, wrong))

    def predict(self, points: Points) -> NDArray[np.uint8]:
        """Each output as 0 or 1, for each row of `points` or for one point. One output is flat."""
        wiring, values = (
            self._result.wiring,
            np.asarray(self.circuit.evaluate(cast(ArrayLike, points))),
        )
        bits = [wiring.is_on(node, values[..., at]) for at, node in enumerate(wiring.outputs)]
        return np.asarray(np.stack(bits, axis=-1) if len(bits) > 1 else bits[0], np.uint8)[()]

    def to_dict(self, steps: bool = False, *, all: bool = False) -> dict[str, Any]:
        if isinstance(self._result, BackpropRun):
            return descent_record(self._result, steps or all, all)
        return found_record(self._result, steps or all)

    def _blocks(self, steps: bool, every_row: bool) -> Iterable[Block]:
        if isinstance(self._result, BackpropRun):
            return descent_blocks(self._result, steps, every_row)
        return found_blocks(self._result, steps)

    def _figure(self, show: str | Sequence[str] | None, title: str | None) -> Figure:
        from gatesim.render.plots.training import network_figure

        return network_figure(self._result, show, title)

    def __repr__(self) -> str:
        problem = self._result.problem
        result = outcome(self.errors) if len(problem.labelled_rows) else f"loss {self.loss:.6g}"
        return f"<NetworkFit of {counted(len(problem.learned), 'gate')}, {result}>"
