"""Files that releases saved, each beside the table that it gave. Those at the top are 0.1.0's.

`NAME.in.csv` holds the points or the ticks for a circuit that needs some.
"""

from fractions import Fraction
from pathlib import Path

import pytest

import gatesim
from gatesim.language.writer import write_yaml
from tests.support import run

RELEASED = Path(__file__).parent / "released"
SAVED = sorted(
    path.with_suffix(".yaml") for path in RELEASED.rglob("*.csv") if not path.suffixes[1:]
)
ROUNDED = ("smooth_units", "trained_network")  # whose last digits depend on the platform


def numbers(table):
    return [float(Fraction(cell)) for row in table.split()[1:] for cell in row.split(",")]


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_it_gives_its_table_and_does_so_once_saved_again(path, tmp_path):
    again, points = tmp_path / "again.yaml", path.with_suffix(".in.csv")
    assert run("convert", path, again).exit_code == 0
    command = "run" if path.stem == "delays" else "table"
    options = ["--vectors", points] if points.exists() else []
    expected = path.with_suffix(".csv").read_text(encoding="utf-8")
    for file in (path, again):
        table = run(command, file, *options, "--format", "csv").stdout
        if path.stem in ROUNDED:
            assert numbers(table) == pytest.approx(numbers(expected))
        else:
            assert table == expected


@pytest.mark.parametrize(
    "path", sorted((RELEASED / "0.2.0").glob("*.yaml")), ids=lambda path: path.stem
)
def test_nothing_in_it_is_lost(path):
    assert write_yaml(gatesim.load(path).netlist) == path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "name",
    [
        *["new_keywords", "sub_circuits", "dont_cares"],
        *["0.2.0/claims", "0.2.0/hopfield", "0.2.0/smooth_units", "0.2.0/triangle"],
    ],
)
def test_its_claims_still_hold(name):
    assert run("check", RELEASED / f"{name}.yaml").exit_code == 0


def test_its_blanks_are_still_blank():
    summary = gatesim.load(RELEASED / "0.2.0" / "blanks.yaml").info()
    assert "blank gates     h1, h2, y" in summary and "1 × tanh" in summary
