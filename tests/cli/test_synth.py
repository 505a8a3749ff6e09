import json
import os
import re
import subprocess
import sys

import pytest

import gatesim
from gatesim.synthesis.exact.plan import TableSearch
from tests.support import CORPUS, needs_shared, needs_tool, run


def test_yaml_goes_to_standard_output_and_the_report_to_standard_error():
    result = run("synth", "full_adder")
    assert result.stdout.endswith("  cout: a + b + cin >= 2\n  sum: a + b + cin - 2*cout >= 1\n")
    assert result.stderr.startswith("2 gates, depth 2, fan-in 4, largest weight 2\n7 connections")
    assert "proved minimal" in result.stderr


@pytest.mark.parametrize("suffix", [".yaml", ".th", ".blif"])
def test_the_file_loads_as_the_same_function(tmp_path, suffix):
    path = tmp_path / f"mux{suffix}"
    result = run("synth", "-e", "a & s | b & ~s", "-o", path)
    assert (result.exit_code, result.stdout) == (0, "")
    assert gatesim.equivalent(gatesim.load(path), "a & s | b & ~s")


def test_json_report():
    report = json.loads(run("synth", "0110", "--layered", "--format", "json").stdout)
    assert (report["gates"], report["minimal"], report["limits"]["layered"]) == (3, True, True)
    assert "gates:" in report["circuit"]


def test_no_circuit_leaves_the_file_alone(tmp_path):
    path = tmp_path / "kept.yaml"
    path.write_text("before")
    result = run("synth", "XOR", "--inputs", 3, "--layered", "--max-fan-in", 2, "-o", path)
    assert (result.exit_code, path.read_text()) == (1, "before")


@pytest.mark.parametrize("spec", ["NOT", "BUF", "0000", "XOR", "full_adder"])
def test_every_command_gives_the_same_figures(tmp_path, spec):
    path = tmp_path / "result.yaml"
    report = json.loads(run("synth", spec, "-o", path, "--format", "json").stdout)
    info = json.loads(run("info", path, "--format", "json").stdout)
    assert report["gates"] == info["perceptrons"] == {"BUF": 0, "NOT": 1, "0000": 1}.get(spec, 2)
    for key in "depth", "fan_in", "largest_weight", "connections", "total_weight":
        assert report[key] == info[key]
    assert run("check", path, "--against", spec, "--max-gates", report["gates"]).exit_code == 0


@pytest.mark.parametrize(
    ("spec", "status"), [(["XOR"], 1), (["adder4", "--param", "n=12", "--effort", 0], 3)]
)
def test_a_depth_that_is_not_met_writes_nothing(tmp_path, spec, status):
    result = run("synth", *spec, "--max-depth", 1, "-o", tmp_path / "result.yaml")
    assert (result.exit_code, list(tmp_path.iterdir())) == (status, [])
    assert "--max-depth" in result.stderr


def test_ctrl_c_spares_an_existing_file_and_writes_beside_it(tmp_path, monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(TableSearch, "finish", interrupt)
    path = tmp_path / "out.yaml"
    assert run("synth", "AND", "-o", path).exit_code == 0
    before = path.read_text()
    for name in "out.interrupted.yaml", "out.interrupted-2.yaml":
        result = run("synth", "XOR", "-o", path)
        assert (result.exit_code, path.read_text()) == (130, before)
        assert name in result.stderr and gatesim.equivalent(gatesim.load(tmp_path / name), "XOR")


def test_the_source_is_not_replaced(tmp_path):
    gatesim.load("xor").save(path := tmp_path / "xor.yaml")
    before = path.read_text()
    assert (run("synth", path, "-o", path).exit_code, path.read_text()) == (2, before)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["011"],
        ["0110", "-e", "a"],
        ["0110", "--max-fan-in", "1"],
        ["0110", "-o", "picture.svg"],
        ["0110", "-o", "no/such/folder.yaml"],
    ],
)
def test_bad_usage_is_explained(arguments):
    result = run("synth", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: ")


def in_a_new_process(code, hash_seed=0):
    environment = {**os.environ, "PYTHONHASHSEED": str(hash_seed)}
    command = [
        sys.executable,
        "-c",
        f"import gatesim, sys\nfrom gatesim.cli.main import cli\n{code}",
    ]
    return subprocess.run(command, env=environment, capture_output=True, check=True).stdout


def test_a_small_function_loads_no_heavy_library():
    code = "cli(['synth', '0110100110010110'], standalone_mode=False); print(*sys.modules)"
    assert not {b"numpy", b"numba", b"highspy", b"networkx"} & set(in_a_new_process(code).split())


def test_mapping_works_without_aigverse():
    code = """sys.modules['aigverse'] = None
source = gatesim.load('adder4', n=30)
circuit = gatesim.synthesize(source, effort=0.1)
print(circuit(a=7, b=9, cin=0)['s'], circuit.gate_count < source.gate_count)"""
    assert in_a_new_process(code).strip() == b"16 True"


def test_every_process_gives_the_same_circuit():
    code = "cli(['synth', '01101011100101101110001011010100'])"
    assert in_a_new_process(code, 1) == in_a_new_process(code, 2)


@needs_shared
@needs_tool("yosys-abc")
@pytest.mark.parametrize("name", ["rd53", "rd84", "9sym", "con1"])
def test_abc_confirms_the_result(tmp_path, name):
    source, result = CORPUS / "mcnc" / f"{name}.pla", tmp_path / "result.blif"
    assert run("synth", source, "--effort", 0.2, "-o", result).exit_code == 0
    command = ["yosys-abc", "-q", f"cec -n {source} {result}"]
    assert (
        "Networks are equivalent" in subprocess.run(command, capture_output=True, text=True).stdout
    )


def test_a_search_that_the_clock_ended_says_so():
    limits = "--layered", "--max-fan-in", 6, "--timeout", 0
    result = run("synth", "XOR", "--inputs", 8, *limits)
    assert result.exit_code == 3
    assert "time ran out" in result.stderr
    assert result.stderr.endswith("raise --timeout or --max-fan-in, or leave out --layered\n")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("XOR --max-depth 1", "--max-depth"),
        ("XOR --max-depth 1 --layered", "--max-depth"),
        ("AND --inputs 5 --max-fan-in 4 --max-depth 1", "--max-depth or --max-fan-in"),
        ("00000111 --max-weight 1 --max-depth 1", "--max-depth or --max-weight"),
        ("AND --inputs 9 --max-fan-in 2 --max-depth 3", "--max-depth or --max-fan-in"),
        (
            "XOR --inputs 3 --layered --max-fan-in 2 --max-depth 2",
            "--max-fan-in, or leave out --layered",
        ),
    ],
)
def test_advice_names_only_options_that_help(arguments, advice):
    words = arguments.split()
    result = run("synth", *words)
    assert (result.exit_code, result.stderr.splitlines()[-1]) == (1, f"help: raise {advice}")
    for option in re.findall(r"--max-[a-z-]+", advice):
        assert run("synth", *words, option, 9).exit_code == 0


def test_a_description_stays_only_with_the_wiring():
    assert "NAND" not in run("synth", "xor_nand").stdout
    assert "from four NAND gates" in run("synth", "xor_nand", "--weights-only").stdout
