"""Whether a circuit gives the labels of some points. Running each of them is the proof."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gatesim.evaluate import output_bits
from gatesim.model.netlist import DONT_CARE
from gatesim.model.wiring import Wiring
from gatesim.prove.outcome import Method, Outcome, floating_point, read_as_bits
from gatesim.prove.question import Question
from gatesim.simulate.rows import GivenRows
from gatesim.simulate.simulator import Simulator, output_probes
from gatesim.support.deadline import Deadline, Progress
from gatesim.support.errors import counted
from gatesim.support.numbers import Number, exact

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Examples:
    """The goal of giving `labels` on `points`, which are in the order of the circuit's ports.

    A point may be given twice, even with other labels. `lines` says where each is written.
    """

    points: NDArray[Any]
    labels: NDArray[Any]
    lines: NDArray[Any]
    unit: str  # what those count: "line" in a file, or "row" in a data frame

    def circuits(self, wiring: Wiring) -> list[Wiring]:
        return []

    def row(self, at: int) -> list[Number]:
        return list(map(exact, self.points[at]))

    def rows(self, wiring: Wiring, span: range) -> GivenRows:
        real = [node for node in sorted(wiring.real) if node < self.points.shape[1]]
        return GivenRows(self.points[span.start : span.stop], real=real)

    def asked(self, at: int) -> dict[int, int]:
        """The labels of one of the points that matter, by the output's position."""
        return {to: int(bit) for to, bit in enumerate(self.labels[at]) if bit != DONT_CARE}

    def is_met(self, wiring: Wiring, values: Sequence[Any]) -> bool:
        actual = output_bits(wiring, values)
        return all(bit == (actual[at] or 0) for at, bit in self.wanted(wiring, values).items())

    def wanted(self, wiring: Wiring, values: Sequence[Any]) -> dict[int, int]:
        """What is `asked` at this point. If it is given twice, what the circuit misses."""
        import numpy as np

        point = np.array(values[: wiring.input_count], self.points.dtype)
        # Beside a fraction such as 1/3, a float still stands for its decimal.
        points = np.frompyfunc(exact, 1, 1)(self.points) if point.dtype == object else self.points
        places = np.flatnonzero((points == point).all(axis=1))
        bits = np.array([bit or 0 for bit in output_bits(wiring, values)])
        return self.asked(places[differing(self.labels[places], bits).argmax()])


def run_examples(question: Question, deadline: Deadline, progress: Progress) -> Outcome:
    import numpy as np

    wiring, goal = question.wiring, question.goal
    assert isinstance(goal, Examples)
    simulator = Simulator(wiring, output_probes(wiring))

    def missed(start: int, cells: NDArray[Any]) -> NDArray[Any]:
        labels = goal.labels[start : start + len(cells)]
        return start + np.flatnonzero(differing(labels, simulator.as_bits(cells)))

    rows = goal.rows(wiring, range(len(goal.points)))
    wrong: list[int] = []
    for end, found in simulator.blocks(rows, missed):
        wrong += found.tolist()
        if end < rows.count:
            deadline.check()
        progress(end, rows.count)
    # Matrix products round in another order than the evaluator, which has the last word.
    while wrong and not question.is_wrong_on(goal.row(wrong[0])):
        del wrong[0]
    noun = "point" if wiring.real else "row"
    return Outcome(
        not wrong,
        goal.row(wrong[0]) if wrong else None,
        Method.POINTS,
        covered=f"the {counted(rows.count, noun)} that the table gives",
        caveats=[*read_as_bits([wiring]), *floating_point(wiring.perceptrons)],
        rows_wrong=len(wrong),
        wrong_points=wrong,
    )


def differing(labels: NDArray[Any], bits: NDArray[Any]) -> NDArray[Any]:
    differ: NDArray[Any] = ((labels != bits) & (labels != DONT_CARE)).any(axis=1)
    return differ
