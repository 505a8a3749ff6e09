import csv
import io
import json
import random
from fractions import Fraction

import numpy as np
import pytest

from gatesim.model.ports import Columns
from gatesim.perceptron import BINARY, BIPOLAR
from gatesim.render.table.chunks import TableFormat, counts_text
from gatesim.render.table.layout import LAYOUTS


def whole(table, cells):
    return b"".join(table.framed([table.block(np.array(cells, np.uint8))])).decode()


@pytest.mark.parametrize("style", LAYOUTS)
@pytest.mark.parametrize("seed", range(24))
def test_a_block_reads_as_its_rows_do_one_by_one(style, seed):
    rng = random.Random(seed)

    def ports(prefix):
        wires = [f"{prefix}{'w' * rng.randrange(3)}{k}" for k in range(rng.randrange(4))]
        wires += [f"{prefix}[{k}]" for k in range(rng.choice([0, 1, 2, 9, 33, 64, 70]))]
        return rng.sample(wires, len(wires)) if rng.random() < 0.3 else wires

    sections = ports("a"), ports("名"), ports("y")
    table = TableFormat(style, Columns(*sections, rng.choice([BINARY, BIPOLAR])), numbers=seed % 2)
    width = sum(map(len, sections))
    rows = [
        [0] * width,
        [1] * width,
        *([rng.getrandbits(1) for _ in range(width)] for _ in "12345"),
    ]
    if seed % 3 == 0 and width:
        rows[2][-1] = rows[3][0] = 2
    block = table.block(np.array(rows, np.uint8).reshape(len(rows), width))
    texts = (
        [table.field_text([row[at] for at in field]) for field in table.fields] for row in rows
    )
    assert bytes(block).decode() == "".join(map(table.layout.line, texts))


@pytest.mark.parametrize("style", ["text", "csv", "json"])
@pytest.mark.parametrize("kind", [float, object])
def test_real_cells_stand_among_bits_and_may_outgrow_their_column(style, kind):
    columns = Columns(["a"], ["sum"], ["y"], BINARY, frozenset([1]))
    rows = [[0, 2, 1], [1, Fraction(-1, 100_000), 2], [1, 2, 0]]
    text = bytes(TableFormat(style, columns).block(np.array(rows, kind))).decode()
    assert (
        text
        == {
            "text": "0 |   2 | 1\n1 | -0.00001 | -\n1 |   2 | 0\n",
            "csv": "0,2,1\n1,-0.00001,-\n1,2,0\n",
            "json": ",\n  [0,2,1],\n  [1,-1e-05,null],\n  [1,2,0]",
        }[style]
    )


def test_only_tables_for_people_show_the_levels():
    def shown(style):
        return whole(TableFormat(style, Columns(["a"], [], ["y"], BIPOLAR)), [[0, 1], [1, 2]])

    assert shown("text") == " a |  y\n---+---\n-1 | +1\n+1 |  -\n"
    assert shown("csv") == "a,y\n0,1\n1,-\n"
    assert json.loads(shown("json")) == {
        "inputs": ["a"],
        "outputs": ["y"],
        "rows": [[0, 1], [1, None]],
    }


@pytest.mark.parametrize(
    ("style", "name", "written"),
    [
        ("csv", "=1+1", "'=1+1"),
        ("csv", 'a,"b"', '"a,""b"""'),
        ("markdown", "a|*b*<i>", r"a\|\*b\*\<i\>"),
        ("latex", r"\input{x}_%", r"\textbackslash{}input\{x\}\_\%"),
        ("html", "<b>&", "&lt;b&gt;&amp;"),
        ("text", "a\x1b[2J", "a\ufffd[2J"),
    ],
)
def test_names_stay_text(style, name, written):
    assert written in whole(TableFormat(style, Columns([name], [], ["y"])), [[0, 1]])
    if style != "html":
        assert written in counts_text([name], [1], 2, style)


def test_counts_are_exact_at_any_size():
    ones, rows = 3 << 200, 1 << 202
    lines = list(csv.reader(io.StringIO(counts_text(["y"], [ones], rows, "csv"))))
    assert lines == [["output", "ones", "rows"], ["y", str(ones), str(rows)]]
    entries = json.loads(counts_text(["y"], [ones], rows, "json"))
    assert entries == [{"output": "y", "ones": ones, "rows": rows}]
