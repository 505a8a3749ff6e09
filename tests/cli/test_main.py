import json
import os
import signal
import subprocess
import sys

import pytest

import gatesim
from gatesim.cli.main import cli
from tests.support import ROOT, default_signals, needs_posix, run

GATESIM = [sys.executable, "-m", "gatesim"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": ROOT}


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_every_help_has_an_example(name):
    assert f"  gatesim {name}" in run(name, "--help").stdout


def test_version():
    assert run("--version").stdout == f"gatesim {gatesim.__version__}\n"


def test_trace_gives_each_sum_exactly():
    result = run("trace", "-e", "0.1*a + 0.7*b >= 0.8", "a=1", "b=1", "--format", "json")
    trace = json.loads(result.stdout)
    (gate,) = trace["gates"]
    assert (gate["weights"], gate["sum"], gate["threshold"]) == ([0.1, 0.7], 0.8, 0.8)
    assert trace["outputs"] == {"y": 1}


def test_trace_names_the_missing_inputs():
    result = run("trace", "adder4", "a=3")
    assert result.exit_code == 2
    assert "no value for b, cin" in result.stderr


def test_info_and_list():
    info = json.loads(run("info", "adder4", "--param", "n=8", "--format", "json").stdout)
    sizes = [info[key] for key in ("perceptrons", "depth", "fan_in", "largest_weight")]
    assert sizes == [16, 9, 4, 2]
    listed = {entry["name"] for entry in json.loads(run("list", "--format", "json").stdout)}
    assert listed == {path.stem for path in (ROOT / "circuits").glob("*.yaml")}


def test_a_small_job_loads_no_compiler():
    script = (
        "import sys; from gatesim.cli.main import cli;"
        "cli(['table', 'xor'], standalone_mode=False);"
        "print({'llvmlite', 'numba', 'matplotlib', 'rich'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], **PIPES).stdout.split()[-1] == b"set()"


ENDLESS = [*GATESIM, "table", "adder4", "--random", "1e12", "--force"]


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(ENDLESS, **PIPES) as process:
        process.stdout.read(1 << 16)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_closed_pipe_as_windows_reports_it():
    script = (
        "import errno, gatesim.cli.main as m, gatesim.cli.info as i\n"
        "def closed(*_): raise OSError(errno.EINVAL, 'Invalid argument')\n"
        "i.write_result = closed; m.main()"
    )
    result = subprocess.run([sys.executable, "-c", script, "info", "xor"], **PIPES)
    assert (result.stderr, result.returncode) == (b"", 141)


def test_click_may_not_expand_an_expression_on_windows():
    script = (
        "import types, os, click.core, gatesim.cli.main as m;"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'});"
        "click.core._expand_args = lambda words: ['--version']; m.main()"
    )
    result = subprocess.run([sys.executable, "-c", script, "table", "-e", "~a & b"], **PIPES)
    assert b"0 1 | 1" in result.stdout


@needs_posix
def test_an_interrupt_is_quiet():
    with subprocess.Popen(ENDLESS, preexec_fn=default_signals, **PIPES) as process:
        process.stdout.read(1 << 16)
        process.send_signal(signal.SIGINT)
        process.stdout.read()
        assert (process.stderr.read(), process.wait()) == (b"", 130)


ON_IMPORT = """
import runpy, signal, sys, time
def ctrl_c(): signal.raise_signal(signal.SIGINT)
def as_import_error():
    try: ctrl_c()
    except KeyboardInterrupt: pass
    raise ImportError("numpy.core.multiarray failed to import")
def in_a_destructor():
    type("Lost", (), dict(__del__=lambda self: ctrl_c()))()
    for _ in range(1000): time.sleep(0.01)
def throw(error): raise error
class Finder:
    def find_spec(name, *_):
        if name == {module!r}: {action}
sys.meta_path.insert(0, Finder)
runpy.run_module("gatesim", run_name="__main__")
"""


def on_import(module, action, *words):
    script = ON_IMPORT.format(module=module, action=action)
    signals = default_signals if os.name == "posix" else None
    return subprocess.run([sys.executable, "-c", script, *words], preexec_fn=signals, **PIPES)


@pytest.mark.parametrize(
    ("module", "action", "words"),
    [
        ("gatesim.cli.main", "ctrl_c()", "table xor"),
        ("click", "ctrl_c()", "table xor"),
        ("gatesim.cli.train", "ctrl_c()", "--help"),
        ("yaml", "ctrl_c()", "table xor"),
        ("yaml", "as_import_error()", "table xor"),
        ("yaml", "in_a_destructor()", "table xor"),
    ],
)
def test_an_interrupt_while_modules_load_is_quiet(module, action, words):
    result = on_import(module, action, *words.split())
    assert (result.stdout, result.stderr, result.returncode) == (b"", b"", 130)


def test_no_other_module_loads_before_an_interrupt_is_quiet():
    script = "import sys; old = {*sys.modules}; import gatesim.cli; print(*{*sys.modules} - old)"
    result = subprocess.run([sys.executable, "-S", "-c", script], **PIPES)
    assert sorted(result.stdout.split()) == [b"gatesim", b"gatesim.cli"]


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        ("EOFError()", 70, b"gatesim failed"),
        ("KeyError()", 70, b"gatesim failed"),
        ("MemoryError()", 2, b"not enough memory"),
        ("OSError(13, 'Permission denied', 'lib.so')", 2, b"cannot use 'lib.so'"),
    ],
)
def test_no_fault_passes_for_a_verdict(error, status, words):
    result = on_import("yaml", f"throw({error})", "check", "xor")
    assert result.returncode == status and words in result.stderr
    assert b"Aborted" not in result.stderr and (b"Traceback" in result.stderr) == (status == 70)


needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


@needs_full_device
@pytest.mark.parametrize("words", ["table xor", "table multiplier4 --all", "check xor", "--help"])
def test_a_full_disk_is_named(words):
    with open("/dev/full", "wb") as full:
        result = subprocess.run([*GATESIM, *words.split()], **PIPES | {"stdout": full})
    assert result.returncode == 2 and result.stderr.count(b"\n") == 2
    assert b"cannot write the result to standard output: No space left" in result.stderr


@needs_full_device
@pytest.mark.parametrize(
    ("words", "status"), [("table -e a+b", 0), ("table nothing", 2), ("table --nothing", 2)]
)
def test_notes_that_cannot_be_shown_leave_the_status(words, status):
    with open("/dev/full", "wb") as full:
        result = subprocess.run([*GATESIM, *words.split()], **PIPES | {"stderr": full})
    assert result.returncode == status


def test_completion_knows_the_bundled_names():
    asking = {"_GATESIM_COMPLETE": "bash_complete", "COMP_WORDS": "gatesim table ful"}
    result = subprocess.run(GATESIM, env=os.environ | asking | {"COMP_CWORD": "2"}, **PIPES)
    assert b"plain,full_adder" in result.stdout
