"""`Circuit`: a netlist with everything that users do to one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO, Unpack, overload

from gatesim.api.given import given_row, given_rows
from gatesim.api.running import Run, RunOptions
from gatesim.api.saving import save_netlist
from gatesim.api.table_options import TableOptions, table_job
from gatesim.evaluate import node_values
from gatesim.loading.forms import bundled_names
from gatesim.loading.resolver import load_expression, load_netlist
from gatesim.model.buses import bus_value, declared_ports, number_ports
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist
from gatesim.model.wiring import Wiring
from gatesim.render.summary import listing_json, listing_text, summary_json, summary_text
from gatesim.render.trace import trace_json, trace_text
from gatesim.support.deadline import Progress, ignore_progress
from gatesim.support.errors import GatesimError, counted
from gatesim.support.files import PathLike
from gatesim.support.limits import MAX_MOVES, MAX_STATES
from gatesim.support.numbers import as_doubles

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike, NDArray

    from gatesim.api.drawing import DrawOptions
    from gatesim.api.plotting import PlotOptions
    from gatesim.api.tolerance import Share, Tolerance
    from gatesim.api.truth_table import TruthTable
    from gatesim.render.formulas import Formula
    from gatesim.simulate.simulator import Simulator
    from gatesim.support.arrays import Points

__all__ = ["Circuit", "bundled_names", "library_listing", "load", "parse"]


def load(name_or_path: PathLike, /, **params: int | str) -> Circuit:
    """A bundled circuit such as `"xor"`, or a file in any format that gatesim reads.

    Whole numbers set its params, and `top="name"` chooses the top module of a Verilog file.
    """
    return Circuit(load_netlist(name_or_path, params))


def parse(expression: str, /, inputs: str | None = None, **params: int) -> Circuit:
    """The circuit of an expression. `inputs` declares buses or an order, as in `"a[8], b[8]"`."""
    return Circuit(load_expression(expression, inputs, params))


def library_listing(format: str = "text") -> str:
    """The bundled circuits, as `text` or `json`."""
    netlists = {name: load_netlist(name) for name in bundled_names()}
    return (listing_json if format == "json" else listing_text)(netlists)


class Outputs(dict[str, Any]):
    """Outputs by name, with each bus as one number. Its wires can be looked up too."""

    wires: Mapping[str, Any]

    def __missing__(self, wire: str) -> Any:
        return self.wires[wire]


class Circuit:
    """A circuit of perceptrons. It never changes.

    >>> xor = load("xor")
    >>> xor(a=1, b=0)
    {'y': 1}
    """

    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist
        self.wiring_with_blanks = flatten(netlist, keep_blanks=True)

    @cached_property
    def wiring(self) -> Wiring:
        """What runs, which a circuit with blank gates cannot."""
        self.wiring_with_blanks.refuse_blanks()
        return self.wiring_with_blanks

    @property
    def name(self) -> str:
        return self.netlist.name

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.netlist.inputs

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.netlist.outputs

    @property
    def delays(self) -> tuple[str, ...]:
        """On one row, each is one more input, and its next value one more output."""
        return tuple(cut.present for cut in self.wiring_with_blanks.netlist.cuts)

    @property
    def gate_count(self) -> int:
        return len(self.wiring_with_blanks.gates)

    @property
    def depth(self) -> int:
        return self.wiring_with_blanks.depth

    @cached_property
    def graph(self) -> nx.DiGraph[str]:
        """The flat wiring, with a `weight` on each edge. To use a changed one, see `from_graph`."""
        # A graph of the user's own, so that changing it cannot change the circuit.
        return self.wiring_with_blanks.subgraph()

    def info(self, format: str = "text", *, formulas: bool = False) -> str:
        """The ports and the size, or the `formulas`, as `text` or `json`."""
        wiring = self.wiring_with_blanks
        if format == "json":
            return summary_json(wiring, self.formulas() if formulas else None)
        return "\n".join(map(str, self.formulas())) if formulas else summary_text(wiring)

    def formulas(self) -> list[Formula]:
        """What each gate computes from its wires, and then each deeper output from the inputs."""
        from gatesim.render.formulas import formulas

        return formulas(self.wiring_with_blanks)

    def __call__(self, /, *values: Any, **named: Any) -> Outputs:
        """The outputs on one row. Give inputs or buses by name, in order, or as one row."""
        top = self.wiring.netlist
        found = self._simulator.row(given_row(top, values, named))
        found = [float(value) if isinstance(value, float) else value for value in found]
        outputs = Outputs(
            (name, bus_value([found[at] for at in bus]) if bus[1:] else found[bus[0]])
            for name, bus in self._output_groups
        )
        outputs.wires = dict(zip(top.outputs, found, strict=True))
        return outputs

    def trace(self, /, *values: Any, **named: Any) -> str:
        """One row explained, gate by gate. It takes what a call takes."""
        return self.explain(given_row(self.wiring.netlist, values, named))

    def explain(self, row: Any, format: str = "text", activation: str | None = None) -> str:
        """`trace` with the command's options. The row is a mapping or a list."""
        wiring = self.wiring.activated(activation)
        values = node_values(wiring, given_row(wiring.netlist, (row,), {}))
        return (trace_json if format == "json" else trace_text)(wiring, values)

    def evaluate(self, rows: ArrayLike) -> NDArray[Any]:
        """An array of shape (rows, inputs) gives one of (rows, outputs); one row gives one row."""
        import numpy as np

        from gatesim.simulate.rows import GivenRows

        wiring = self.wiring
        array = given_rows(wiring.netlist, rows)
        points = array[None] if array.ndim == 1 else array
        are_bits = not wiring.real_outputs
        results = np.empty((len(points), len(wiring.outputs)), np.uint8 if are_bits else float)

        def store(start: int, cells: NDArray[Any]) -> None:
            results[start : start + len(cells)] = cells if are_bits else as_doubles(cells)

        real = [node for node in wiring.real if node < wiring.input_count]
        for _ in self._simulator.blocks(GivenRows(points, self.netlist.levels, real=real), store):
            pass
        return results[0] if array.ndim == 1 else results

    def table(self, **options: Unpack[TableOptions]) -> TruthTable:
        """The truth table. The arguments mean what the options of `gatesim table` do."""
        from gatesim.api.truth_table import TruthTable

        return TruthTable.of_job(table_job(self.wiring, options))

    def count(self, **options: Unpack[TableOptions]) -> dict[str, int]:
        """On how many of the rows of `table` each output is on, without holding them in memory."""
        job = table_job(self.wiring, options, counting=True)
        return dict(zip(job.columns.results, job.count(), strict=True))

    def write_table(
        self,
        stream: BinaryIO,
        format: str = "text",
        *,
        numbers: bool = False,
        count: bool = False,
        progress: Progress = ignore_progress,
        **options: Unpack[TableOptions],
    ) -> None:
        """What `gatesim table` prints, a block of rows at a time."""
        from gatesim.render.table.chunks import counts_text, table_chunks

        job = table_job(self.wiring, options, counting=count)
        if count:
            names = job.columns.results
            stream.write(counts_text(names, job.count(progress), job.rows.count, format).encode())
        else:
            stream.writelines(table_chunks(job, format, numbers, progress))

    def run(self, rows: Any = None, **options: Unpack[RunOptions]) -> NDArray[Any]:
        """Inputs of shape (ticks, inputs) give outputs of shape (ticks, outputs).

        `rows` may also be a table's path, a DataFrame, or a sequence for each input by name.
        The other arguments mean what the options of `gatesim run` do.
        """
        return self.timeline(rows, **options).outputs()

    def timeline(self, rows: Any = None, **options: Unpack[RunOptions]) -> Run:
        """The same run, to print, count, draw or save."""
        return Run(self.wiring, rows, options)

    def states(
        self, *, set: Mapping[str, object] | None = None, start: Mapping[str, object] | None = None
    ) -> nx.DiGraph[tuple[Any, ...]]:
        """The states that can be reached, each a tuple of the `delays`, while `set` holds inputs.

        Each edge has `moves`: patterns of `inputs` that take it, with the `outputs` that they give.
        """
        from gatesim.simulate.ticks.states import state_graph

        return state_graph(self.wiring, set or {}, start or {}, MAX_STATES, MAX_MOVES)

    def draw_states(
        self,
        path: PathLike | None = None,
        *,
        set: Mapping[str, object] | None = None,
        start: Mapping[str, object] | None = None,
    ) -> str | None:
        """Write a diagram of `states`. Without a path, return its DOT."""
        from gatesim.api.drawing import draw_states

        return draw_states(self.wiring, path, set or {}, start or {})

    @overload
    def draw(
        self,
        path: None = None,
        values: Mapping[str, object] | None = None,
        **options: Unpack[DrawOptions],
    ) -> str: ...
    @overload
    def draw(
        self,
        path: PathLike,
        values: Mapping[str, object] | None = None,
        **options: Unpack[DrawOptions],
    ) -> None: ...
    def draw(
        self,
        path: PathLike | None = None,
        values: Mapping[str, object] | None = None,
        **options: Unpack[DrawOptions],
    ) -> str | None:
        """Write a diagram, lit up by `values` if given. Without a path, return its DOT.

        A path that ends in `.html` gets the workbench, where `against` and the rules set a problem.
        """
        from gatesim.api.drawing import draw

        return draw(self, path, values, **options)

    @overload
    def plot(self, path: PathLike, **options: Unpack[PlotOptions]) -> None: ...
    @overload
    def plot(self, path: None = None, **options: Unpack[PlotOptions]) -> Figure: ...
    def plot(
        self,
        path: PathLike | None = None,
        *,
        set: Mapping[str, object] | None = None,
        points: PathLike | Points | None = None,
        labels: Points | None = None,
        activation: str | None = None,
        range: Mapping[str, Sequence[object]] | None = None,
        show: str | Sequence[str] | None = None,
        title: str | None = None,
    ) -> Figure | None:
        """Write a picture of the plane of two inputs. Without a path, return its figure.

        `points` is a table's path, a DataFrame or an array, and `labels` what each should give.
        """
        from gatesim.api.plotting import plot

        wiring = self.wiring.activated(activation)
        return plot(wiring, path, set or {}, points, labels, range or {}, show, title)

    def tolerance(
        self,
        *,
        at: Share | None = None,
        sigma: Share | Iterable[Share] | None = None,
        trials: int | None = None,
        random: int | None = None,
        seed: int | None = None,
        plot: PathLike | None = None,
        timeout: float | None = None,
        progress: Progress = ignore_progress,
    ) -> Tolerance:
        """How inexact its numbers may be, as `gatesim tolerance` says. Give 5% as 0.05 or "5%"."""
        from gatesim.api.tolerance import Tolerance

        return Tolerance(self.wiring, at, sigma, trials, random, seed, plot, timeout, progress)

    def save(self, path: PathLike) -> None:
        """Write the circuit in the format that the extension names."""
        save_netlist(self.netlist, path)

    def __repr__(self) -> str:
        ports = f"{declared_ports(self.inputs)} -> {declared_ports(self.outputs)}"
        return f"<Circuit {self.name}: {ports}; {counted(self.gate_count, 'perceptron')}>"

    def _repr_svg_(self) -> str | None:
        from gatesim.api.drawing import diagram

        try:
            return str(diagram(self.wiring_with_blanks, ".svg"))
        except GatesimError:
            return None  # too large to draw, so the notebook shows the plain text

    def __reduce__(self) -> tuple[type[Circuit], tuple[Netlist]]:
        """Compiled code cannot be pickled, and the rest follows from the netlist."""
        return Circuit, (self.netlist,)

    @cached_property
    def _simulator(self) -> Simulator:
        from gatesim.simulate.simulator import Simulator, output_probes

        return Simulator(self.wiring, output_probes(self.wiring))

    @cached_property
    def _output_groups(self) -> list[tuple[str, list[int]]]:
        return number_ports(self.wiring.netlist.outputs, self.wiring.real_outputs)
