"""A table that is relabelled, reordered, trimmed and damaged never gives another function."""

import random

import pytest

from gatesim.formats.csv.ports import read_cases, read_vectors
from gatesim.formats.csv.samples import read_samples
from gatesim.model.draft import Draft
from gatesim.perceptron import Perceptron
from gatesim.support.errors import Doubt, GatesimError, Source
from tests.support import all_rows

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")

SPELLINGS = ["0 1", "0 1", "F T", "N Y", "F V", "f w", "no yes", "-1 1", "0.0 1.0", "FALSE TRUE"]
WORDS = ["O", "o", "l", "I", "", "q", "tru", '"']
NEAR_MISSES = ["9h", "1O", "0 1", "0;1", "#N/A", "###", "nan", "1..0"]
# Two of a group would make a good table again: of reals, or with its cells moved along.
NOT_TOGETHER = [("7", "11"), ("", "0 1", "0;1")]
TITLES = [["Lab 3"], ["Exported on", "2024"], ["Question 1 of 3"], ["# checked twice by Ann B."]]
SEPARATORS = [",", ";", "\t", " ", " | ", ", "]


class Table:
    def __init__(self, rng):
        self.rng, self.width = rng, rng.randint(2, 3)
        self.names = [*rng.choice(["abc", "pqr", "xyz", "ABC"])[: self.width]]
        self.words = rng.choice(SPELLINGS).split()
        self.names.append(
            rng.choice([name for name in ("f", "out", "Q") if name not in self.words])
        )
        bits = [0, 1, *rng.choices((0, 1), k=2**self.width - 2)]
        self.rows = [(*row, y) for row, y in zip(all_rows(self.width), bits, strict=True)]
        if rng.random() < 0.7:
            rng.shuffle(self.rows)
        if self.width == 3 and rng.random() < 0.3:
            del self.rows[rng.randint(5, 7) :]
        self.separator = rng.choice(SEPARATORS)
        self.has_header = rng.random() < 0.7

    def text(self, damages, may_reorder):
        rng, order = self.rng, list(range(self.width + 1))
        if may_reorder and self.has_header:
            rng.shuffle(order)
        first = {tuple(row[at] for at in order[:-1]) for row in self.rows}
        self.is_full_when_moved = order[-1] < self.width and len(first) == 2**self.width
        header = [self.names[at] for at in order]
        rows = [[self.words[row[at]] for at in order] for row in self.rows]
        self._damage(rows, damages)
        if label := rng.choice([None, None, "{}", "m{}"]):
            rows = [[label.format(number), *row] for number, row in enumerate(rows, 1)]
            header.insert(0, rng.choice(["example", "k"]))
        above = rng.choice([[], [], [rng.choice(TITLES)]]) if self.has_header else []
        if self.has_header:
            units = [rng.choice(["bit", "(V)"])] * len(header)
            above += rng.choice([[header], [header], [header, units]])
            if len(above) == 1 and rng.random() < 0.2:
                header[0] = f"# {header[0]}"
        lines = [self.separator.join(row) for row in [*above, *rows]]
        if rng.random() < 0.3:
            lines.insert(rng.randint(1, len(lines)), rng.choice(["", "-----", "# a remark"]))
        if rng.random() < 0.2:
            lines[-1] += " # the last"
        return "\n".join(lines) + "\n"

    def _damage(self, rows, count):
        """The first row keeps a value or a near miss, or it would be a good header."""
        rng, spared = self.rng, self.rng.randint(0, self.width)
        kinds = [*WORDS, *NEAR_MISSES, "7", "11"]
        for _ in range(count):
            row, at = rng.choice([rows[0], rng.choice(rows)]), rng.randint(0, self.width)
            row[at] = cell = rng.choice(["9h", "nan"] if row is rows[0] and at == spared else kinds)
            for group in NOT_TOGETHER:
                kinds = [kind for kind in kinds if cell not in group or kind not in group]

    def circuit(self):
        draft = Draft("any")
        wires = [draft.input(name) for name in self.names[:-1]]
        draft.output(draft.gate(self.names[-1], wires, Perceptron([1] * self.width, 0)))
        return draft.finish()


def rows_of(samples):
    assert samples.levels is not None
    pairs = zip(samples.points.tolist(), samples.labels.tolist(), strict=True)
    return [(*point, *labels) for point, labels in pairs]


READERS = {
    "train": lambda source, table: rows_of(read_samples(source)),
    "table": lambda source, table: rows_of(read_samples(source, only_bits=True)),
    "check": lambda source, table: rows_of(read_cases(source, table.circuit())),
    "vectors": lambda source, table: list(map(tuple, read_vectors(source, table.names).tolist())),
}


def misreading(seed, command):
    """The text of a table that is read as another, or that is refused although it is sound."""
    rng = random.Random(seed)
    table, damages = Table(rng), rng.randint(0, 4)
    text = table.text(damages, may_reorder=command in ("check", "vectors"))
    try:
        return None if READERS[command](Source("t.csv", text), table) == table.rows else text
    except GatesimError as error:
        # Moved columns may make a full set of rows of their own, with an input after it.
        is_moved = isinstance(error, Doubt) and command == "check" and table.is_full_when_moved
        return None if damages or is_moved else text
    except AssertionError:
        return text


@pytest.mark.parametrize("command", READERS)
def test_a_table_gives_its_function_or_an_error(command):
    for seed in range(500):
        assert misreading(seed, command) is None


def measurements(rng):
    """A table of reals and two classes, with the points and the bits that it stands for."""
    width, separator = rng.randint(1, 4), rng.choice(",;\t ")
    classes = rng.choice(["0 1", "no yes", "birch pine", "1 2", "-1 1", "B M", "F M"]).split()
    labels = rng.sample([0, 0, 1, 1, *rng.choices((0, 1), k=8)], 12)
    points = [[rng.randrange(-99, 9999, 2) / 100 for _ in range(width)] for _ in labels]
    mark = "." if separator == "," else rng.choice(".,")
    rows = [[str(x).replace(".", mark) for x in point] for point in points]
    rows = [[*row, classes[label]] for row, label in zip(rows, labels, strict=True)]
    names = rng.choice(["x y z t", "l w h v", "high low open close", "min max hours years"])
    header = [*names.split()[:width], "class"]
    above = rng.choice([[], [header], [["Flowers"], header], [header, ["cm"] * width + ["-"]]])
    return above, rows, separator, (points, labels)


def test_measurements_give_their_points_or_an_error():
    for seed in range(400):
        rng = random.Random(seed)
        above, rows, separator, wanted = measurements(rng)
        for _ in range(damages := rng.randint(0, 3)):
            row = rng.choice([rows[0], rng.choice(rows)])
            row[rng.randrange(len(row) - 1)] = rng.choice(
                ["O.5", "9h", "nan", "#N/A", "?", "-", ""]
            )
        text = "".join(separator.join(row) + "\n" for row in [*above, *rows])
        try:
            samples = read_samples(Source("t.csv", text))
        except GatesimError:
            assert damages, text
        else:
            assert (samples.points.tolist(), samples.labels.ravel().tolist()) == wanted, text
