"""Reading large tables, beside pandas, which only cuts them into cells."""

import warnings
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Bench
from gatesim.formats.csv.samples import read_samples

_WIDTH, _POINTS = 18, 100_000


def measure(bench: Bench) -> None:
    rng = np.random.default_rng(0)
    rows = np.arange(1 << _WIDTH)[:, None] >> np.arange(_WIDTH)[::-1] & 1
    bits = np.hstack([rows, rng.integers(0, 2, (len(rows), 2))]).astype(str)
    dont_cares = bits[rng.permutation(len(bits))]
    dont_cares[::10, -2] = "-"
    points = rng.normal(size=(_POINTS, 10)).round(4).astype(str)
    kinds = rng.choice(["pine", "oak", "birch"], (_POINTS, 1))
    tables = {
        f"a truth table of {_WIDTH} inputs": bits,
        "the same, shuffled and with don't-cares": dont_cares,
        f"{_POINTS:,} points with class words": np.hstack([points, kinds]),
    }
    path = bench.scratch / "table.csv"
    for job, cells in tables.items():
        names = [f"c{at}" for at in range(cells.shape[1] - 1)] + ["last"]
        path.write_text("\n".join(map(",".join, [names, *cells.tolist()])))
        with warnings.catch_warnings(action="ignore"):
            ours, samples = bench.time(partial(read_samples, path))
            theirs, _ = bench.time(partial(pd.read_csv, path))
        assert len(samples.points) == len(cells)
        bench.compare(f"reading {job}", ours, "pandas", theirs)
