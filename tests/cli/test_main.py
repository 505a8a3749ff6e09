import json
import os
import signal
import subprocess
import sys

import pytest

import gatesim
from gatesim.cli.main import cli
from tests.support import ROOT, run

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


def test_a_small_job_loads_nothing_heavy():
    script = (
        "import sys; from gatesim.cli.main import cli;"
        "cli(['table', 'xor'], standalone_mode=False);"
        "print({'numpy', 'llvmlite', 'numba', 'networkx', 'rich'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], **PIPES).stdout.endswith(b"set()\n")


@pytest.mark.parametrize(("ending", "status"), [("closed pipe", 141), ("interrupt", 130)])
def test_ending_early_is_quiet(ending, status):
    command = [*GATESIM, "table", "adder4", "--random", "1e12", "--force"]
    # A shell starts background jobs with interrupts ignored, and children inherit that.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **PIPES
    ) as process:
        process.stdout.read(1 << 16)
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", status)


def test_completion_knows_the_bundled_names():
    asking = {"_GATESIM_COMPLETE": "bash_complete", "COMP_WORDS": "gatesim table ful"}
    result = subprocess.run(GATESIM, env=os.environ | asking | {"COMP_CWORD": "2"}, **PIPES)
    assert b"plain,full_adder" in result.stdout
