import os
import subprocess
import sys

import pytest

from gatesim.support.jit import compiled
from tests.support import ROOT, needs_posix

SCRIPT = """
import sys
from gatesim.support.jit import compiled

def double(x):
    return 2 * x

fast = compiled(double)
print("numba" in sys.modules, fast(21))
"""


def square(x):
    return x * x


def sum_of_squares(count):
    total = 0
    for x in range(count):
        total += square(x)
    return total


def test_compiles_a_function_with_the_helpers_that_it_calls():
    assert compiled(sum_of_squares)(100) == sum_of_squares(100) == 328350
    assert compiled(sum_of_squares, lean=True)(100) == 328350


def test_loads_on_first_call_and_works_with_nowhere_to_cache():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.stdout == "False 42\n"


def run_cached(tmp_path, prelude=""):
    """Whether the function came from the cache. It must give its answer, and say nothing else."""
    script = tmp_path / "twice.py"
    if not script.exists():
        script.write_text(SCRIPT)
    code = f"{prelude}\nimport twice"
    path = os.pathsep.join(map(str, (tmp_path, ROOT)))
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DEBUG_CACHE": "1"}
    settings = os.environ | settings | {"PYTHONPATH": path}
    done = subprocess.run([sys.executable, "-c", code], env=settings, capture_output=True)
    assert (done.stdout.split()[-1], done.stderr, done.returncode) == (b"42", b"", 0)
    return b"data loaded" in done.stdout


@pytest.mark.parametrize(("pattern", "content"), [("*.nbi", b""), ("*.nbc", b"\x80\x04junk")])
def test_a_damaged_cache_is_made_afresh(tmp_path, pattern, content):
    run_cached(tmp_path)
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(content)
    assert [run_cached(tmp_path), run_cached(tmp_path)] == [False, True]


def test_a_cache_that_can_be_neither_read_nor_replaced(tmp_path):
    run_cached(tmp_path)
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert not run_cached(tmp_path)


@needs_posix
def test_a_cache_on_a_full_disk(tmp_path):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert not run_cached(tmp_path, no_room)


def untypable(x):
    return x.no_such_attribute


def test_a_mistake_in_the_function_is_still_raised():
    with pytest.raises(Exception, match="no_such_attribute"):
        compiled(untypable)(1)
