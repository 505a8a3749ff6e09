"""A run of backpropagation: its units, its start, its epochs, and how it ends."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from gatesim.learn.network.backpropagation import Batch, Network, Step
from gatesim.learn.network.compiled_epoch import CompiledNetwork
from gatesim.learn.network.matrices import Layout
from gatesim.learn.network.problem import SQUASHING, Problem
from gatesim.learn.network.sat_search import Impossibility, plain_impossibility
from gatesim.learn.settings import Loss, NetworkSettings, Settings
from gatesim.learn.task import epochs_to_next_record
from gatesim.model.netlist import DONT_CARE
from gatesim.model.wiring import Wiring
from gatesim.perceptron import Activation, Perceptron
from gatesim.support.arrays import Array, Rows
from gatesim.support.deadline import Progress
from gatesim.support.errors import GatesimError
from gatesim.support.numbers import as_doubles

DIVERGED = 1e100
_CELLS_PER_PASS = 1 << 15
# Compiled code takes about this many plain updates to load, and loses to BLAS on large layers.
_LEAST_UPDATES_TO_COMPILE, _MOST_CELLS_TO_COMPILE = 12_000, 4_000
_LEAST_ROWS_TO_COMPILE = 50_000


class Update(NamedTuple):
    epoch: int
    first_row: int
    batch: Batch
    step: Step
    before: Array
    after: Array


class BackpropRun:
    """After `run`, `history` has (epochs done, mean loss in the next).

    `kept` is the number of epochs behind the network. That is the one of least loss if the run
    diverged or was interrupted.
    """

    def __init__(self, problem: Problem, settings: Settings, options: NetworkSettings) -> None:
        self.problem = problem = _with_smooth_units(problem, options)
        self.seed, self._limit = settings.seed or 0, settings.epochs or 0
        self.rate = as_doubles(settings.rate)
        self.batch_size = min(options.batch or problem.count, problem.count)
        self.layout = layout = Layout(problem)
        aims = np.array([problem.targets(at) for at in layout.trained])
        self.rows = Batch(
            np.asfortranarray(layout.inputs()), np.nan_to_num(aims), 1.0 - np.isnan(aims)
        )
        self.start = _start(layout, settings)
        rates = layout.is_free * self.rate
        if settings.fixed_bias:
            rates[[unit.cells[-1] for unit in layout.units]] = 0
        loss = _loss(layout, self.rows, options.loss)
        self.network = Network(layout, self.start.copy(), rates, loss)
        self.history: list[tuple[int, float]] = []
        self.epochs = self.kept = 0
        self.diverged = self.interrupted = False

    def run(self, progress: Progress) -> None:
        network, parameters = self.network, self.network.parameters
        engine = CompiledNetwork(network) if self._is_worth_compiling else network
        best, next_record = (np.inf, 0, self.start), 0
        try:
            with np.errstate(all="ignore"):
                while self.epochs < self._limit and not self.diverged:
                    before = parameters.copy()
                    loss = engine.epoch(self.rows, self.batch_size) / self.problem.count
                    if loss < best[0]:
                        best = loss, self.epochs, before
                    if self.epochs >= next_record and loss < DIVERGED:
                        self.history.append((self.epochs, loss))
                        next_record += epochs_to_next_record(self.epochs)
                    self.diverged = not (loss < DIVERGED and abs(parameters).max() < DIVERGED)
                    self.epochs += 1
                    progress(self.epochs, self._limit)
        except KeyboardInterrupt:
            self.interrupted = True
        self.kept = self.epochs
        if not (self.interrupted or self.diverged):
            self.loss, self.columns = self.measure(parameters)
            self.diverged = not self.loss < DIVERGED
        if self.interrupted or self.diverged:
            _, self.kept, parameters[:] = best
            self.loss, self.columns = self.measure(parameters)

    @property
    def _is_worth_compiling(self) -> bool:
        """It goes by the job alone, since the two ways may differ in the last digits."""
        updates = self._limit * -(-self.problem.count // self.batch_size)
        cells = self._limit * self.problem.count * len(self.layout.places)
        is_long = updates + cells / 8_000 > _LEAST_UPDATES_TO_COMPILE
        return (
            is_long or self.problem.count >= _LEAST_ROWS_TO_COMPILE
        ) and self.layout.size <= _MOST_CELLS_TO_COMPILE

    def measure(self, parameters: Array) -> tuple[float, dict[int, Array]]:
        """The mean loss with these parameters, and the column of each output."""
        network = replace(self.network, parameters=parameters)
        layout, count = self.layout, self.problem.count
        outputs, total = np.empty((len(layout.outputs), count)), 0.0
        size = max(256, _CELLS_PER_PASS // len(layout.places))
        with np.errstate(all="ignore"):
            for start in range(0, count, size):
                batch = self.rows.part(start, size)
                sums, values = network.forward(batch.inputs)
                total += network.total_loss(sums, values, batch)
                outputs[:, start : start + size] = values[layout.outputs]
        nodes = [self.problem.wiring.outputs[at] for at in layout.trained]
        return total / count, self.problem.given | dict(zip(nodes, outputs, strict=True))

    @cached_property
    def first_loss(self) -> float:
        return self.measure(self.start)[0]

    @cached_property
    def wrong(self) -> Rows:
        return self.problem.wrong_rows(self.columns)

    @cached_property
    def impossibility(self) -> Impossibility | None:
        """Descent cannot show that no weights exist, but the rows themselves may."""
        return plain_impossibility(self.problem) if len(self.wrong) else None

    @property
    def possible(self) -> bool | None:
        if self.impossibility:
            return False
        return (len(self.problem.labelled_rows) > 0 and not len(self.wrong)) or None

    @cached_property
    def wiring(self) -> Wiring:
        """The network as it stands."""
        parameters, gates = self.network.parameters, {}
        for unit in self.layout.learned:
            *weights, bias = parameters[unit.cells].tolist()
            old = self.problem.wiring.perceptron(unit.node)
            gates[unit.node] = Perceptron(
                weights, bias, levels=old.levels, activation=old.activation
            )
        return self.problem.with_gates(gates)

    @property
    def is_stationary(self) -> bool:
        """Whether no weight has moved."""
        return self.kept > 0 and np.array_equal(self.start, self.network.parameters)

    @property
    def twins(self) -> list[int]:
        """Two hidden units that descent has not parted, as when they start with equal numbers."""
        seen: dict[object, int] = {}
        for node in sorted(self.problem.learned.difference(self.wiring.outputs)):
            key = tuple(self.wiring.fan_in(node)), self.wiring.perceptron(node)
            if seen.setdefault(key, node) != node:
                return [seen[key], node]
        return []

    def replay(self) -> Iterator[Update]:
        """Each update again from the start, for as long as its numbers are finite."""
        network = replace(self.network, parameters=self.start.copy())
        for epoch in range(1, self.epochs + 1):
            for start in range(0, self.problem.count, self.batch_size):
                batch, before = self.rows.part(start, self.batch_size), network.parameters.copy()
                with np.errstate(all="ignore"):
                    step = network.learn(batch)
                if not np.isfinite(step.loss + network.parameters.sum()):
                    return
                yield Update(epoch, start, batch, step, before, network.parameters.copy())


def _with_smooth_units(problem: Problem, options: NetworkSettings) -> Problem:
    wiring, gates = problem.wiring, {}
    for node in problem.active:
        gate = wiring.perceptron(node)
        if node in problem.learned:
            kind = options.activation or (gate.activation if gate.is_smooth else Activation.SIGMOID)
            is_open = options.hidden or (options.activation and options.loss is Loss.LOG)
            if is_open and node in wiring.outputs:
                kind = _output_unit(problem, kind, options.loss)
            gates[node] = gate.with_activation(kind)
        elif not gate.is_smooth:
            raise GatesimError(
                f"gate '{wiring.names[node]}' is a step, which passes no gradient to the blanks",
                wiring.locate(node),
                "give it a smooth activation, make it blank, or leave out --rate and --epochs",
            )
    return replace(problem, wiring=problem.with_gates(gates))


def _output_unit(problem: Problem, hidden: Activation, loss: Loss | None) -> Activation:
    """The hidden units' kind if it can reach the targets, else a sigmoid for bits, else linear."""
    real = _real_targets(problem)
    if hidden in SQUASHING and ((SQUASHING[hidden] <= real) & (real <= 1)).all():
        return hidden
    wants_probability = loss is Loss.LOG or (loss is None and not len(real))
    return Activation.SIGMOID if wants_probability else Activation.LINEAR


def _real_targets(problem: Problem) -> Array:
    targets = problem.samples.targets
    real = np.zeros(0) if targets is None else targets[problem.labels == DONT_CARE]
    return np.asarray(real[~np.isnan(real)])


def _loss(layout: Layout, rows: Batch, asked: Loss | None) -> Loss:
    """Unless one is asked for, the log loss for bits wherever it is defined.

    For a target between off and on it never reaches 0, so it would hide how good a fit is.
    """
    wiring, targets = layout.problem.wiring, _real_targets(layout.problem)
    for at, aims in zip(layout.trained, rows.targets, strict=True):
        node = wiring.outputs[at]
        kind = wiring.perceptron(node).activation
        if kind not in SQUASHING:
            fault = f"sigmoid or tanh outputs, and '{wiring.names[node]}' is {kind}"
        elif aims.min() < SQUASHING[kind] or aims.max() > 1:
            fault = f"the targets of '{wiring.names[node]}' to be from {SQUASHING[kind]} to 1"
        else:
            continue
        if asked is Loss.LOG:
            message = f"the log loss needs {fault}"
            raise GatesimError(message, wiring.locate(node), "use --loss squared")
        return Loss.SQUARED
    return asked or (Loss.SQUARED if len(targets) else Loss.LOG)


def _start(layout: Layout, settings: Settings) -> Array:
    """The wiring's numbers, with short random ones for the blanks: smaller for more inputs."""
    wiring = layout.problem.wiring
    parameters = layout.parameters(wiring)
    draw = Random(settings.seed or 0).random
    for unit in layout.learned:
        if wiring.gates[unit.node - wiring.input_count].blank:
            reach = min(1.0, (6 / len(unit.cells)) ** 0.5)
            places = 2 if reach > 0.3 else 4
            parameters[unit.cells] = [round(reach * (2 * draw() - 1), places) for _ in unit.cells]
            if settings.fixed_bias:
                parameters[unit.cells[-1]] = 0
    return parameters + 0.0
