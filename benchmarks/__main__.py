"""Run the benchmarks: `python -m benchmarks`, or `python -m benchmarks simulation checking`."""

import os
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Bench


def main() -> int:
    # These pin OpenBLAS to older instructions, which would slow the peers.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    missed = []
    for area in sys.argv[1:] or [file.stem for file in files]:
        module = import_module(f"benchmarks.{area}")
        if hasattr(module, "measure"):
            title = area.replace("_", " ").capitalize()
            print(f"\n### {title}\n\n| Job | Result | Target |\n|---|---|---|")
            with TemporaryDirectory() as scratch:
                bench = Bench(Path(scratch))
                module.measure(bench)
                missed += bench.missed
    return 1 if missed else 0


sys.exit(main())
