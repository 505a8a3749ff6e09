"""No command replaces a file that it reads, or leaves half of one behind."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support import ROOT, default_signals, needs_posix, run

FILES = {
    "d.csv": "a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n0,0,0\n",
    "part.yaml": "inputs: [a, b]\noutputs: [y]\ngates:\n  y: a & b  # mine\n",
    "top.yaml": "use: [part.yaml]\ninputs: [a, b]\noutputs: [y]\ngates:\n  y: part(a, b)\n",
    "learnt.yaml": "inputs: [a, b]\noutputs: [y]\n"
    "gates:\n  y: {inputs: [a, b], train: {target: d.csv}}\n",
}
GATESIM = [sys.executable, "-m", "gatesim"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


def assert_refused(command, folder):
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    result = run(*command.split())
    assert result.exit_code == 2
    assert "which this command reads" in result.stderr
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    "command",
    [
        "train d.csv -o d.csv",
        "train top.yaml -o part.yaml",
        "synth part.yaml -o part.yaml",
        "synth top.yaml -o ./part.yaml",
        "convert d.csv d.csv",
        "convert top.yaml part.yaml",
        "convert learnt.yaml d.csv",
        "check and --against top.yaml --format text -o part.yaml",
        "check top.yaml learnt.yaml --against and -o d.csv",
        "table and --vectors d.csv -o d.csv",
        "table learnt.yaml -o d.csv",
        "info top.yaml -o part.yaml",
        "trace top.yaml a=1 b=0 -o part.yaml",
    ],
)
def test_what_is_read_is_not_replaced(command, tmp_path):
    assert_refused(command, tmp_path)


@needs_posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_under_another_name(link, tmp_path):
    link("part.yaml", "other.svg")
    assert_refused("draw top.yaml -o other.svg", tmp_path)


def test_a_file_that_an_earlier_command_read_can_be_replaced():
    assert run("table", "part.yaml").exit_code == 0
    assert run("convert", "or", "part.yaml").exit_code == 0


@needs_posix
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_appends_where_the_shell_says_so(name, tmp_path):
    log = tmp_path / "log"
    log.write_text("before\n")
    with log.open("ab") as stream:
        command = [*GATESIM, "table", "not", "--format", "csv", "-o", name]
        subprocess.run(command, stdout=stream, cwd=ROOT, check=True)
    assert log.read_text() == "before\na,y\n0,1\n1,0\n"


@needs_posix
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_a_signal_leaves_no_scratch_file(name, tmp_path):
    options = ["--random", "1e14", "--force", "--count", "-o", tmp_path / "d.csv"]
    command = [*GATESIM, "table", "multiplier4", *options]
    with subprocess.Popen(command, cwd=ROOT, preexec_fn=default_signals) as process:
        while process.poll() is None and not any(tmp_path.glob(".gatesim-*")):
            time.sleep(0.01)
        process.send_signal(getattr(signal, name))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == FILES
