import pytest

from gatesim.loading.resolver import load_netlist
from tests.formats.helpers import CASES
from tests.support import oracle_table, run


@pytest.mark.parametrize("name", ["xor.yaml", "xor.V", "xor.aig", "xor.csv"])
def test_convert_is_silent_and_keeps_the_table(name, tmp_path):
    result = run("convert", "xor", tmp_path / name)
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "")
    assert oracle_table(load_netlist(tmp_path / name)) == [[0], [1], [1], [0]]


def test_an_expression_and_params(tmp_path):
    assert run("convert", "-e", "a & ~b", tmp_path / "e.th").exit_code == 0
    assert oracle_table(load_netlist(tmp_path / "e.th")) == [[0], [0], [1], [0]]
    assert run("convert", "adder4", tmp_path / "a.blif", "--param", "n=6").exit_code == 0
    assert len(load_netlist(tmp_path / "a.blif").inputs) == 13


def test_a_tables_outputs_can_be_chosen(tmp_path):
    (tmp_path / "t.csv").write_text("s,a,b,c\n0,0,0,0\n0,1,1,1\n")
    result = run("convert", tmp_path / "t.csv", tmp_path / "t.pla", "--outputs", "s,c")
    netlist = load_netlist(tmp_path / "t.pla")
    assert (result.stderr, netlist.inputs, netlist.outputs) == ("", ("a", "b"), ("s", "c"))


def test_dropped_dont_cares_are_noted_on_standard_error(tmp_path):
    result = run("convert", CASES / "pla_type_fr.pla", tmp_path / "c.aig")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "don't-cares" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["xor"], "one circuit and one file"),
        (["xor", "out.v", "-e", "a"], "one circuit and one file"),
        (["xor", "out.v", "--outputs", "y"], "columns of a table"),
        (["xor", "out.docx"], ".csv"),
        (["xor", "out.svg"], "gatesim draw"),
        (["xor", "no/such/folder.v"], "cannot write"),
        ([CASES / "refused" / "bench_cycle.bench", "out.v"], "loop"),
        ([CASES / "refused" / "bench_cycle.bench", "out.yaml"], "loop"),
    ],
)
def test_bad_input_writes_nothing(arguments, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("convert", *arguments)
    assert result.exit_code == 2
    assert words in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (("table", "xor"), ".tex"),
        (("run", "counter", "enable=1,1"), ".vcd"),
        (("check", "xor", "--against", "XOR"), ".json"),
    ],
)
def test_an_unknown_extension_is_an_error_unless_format_chooses(tmp_path, words, offered):
    path = tmp_path / "out.xyz"
    result = run(*words, "-o", path)
    assert (result.exit_code, path.exists()) == (2, False)
    assert all(word in result.stderr for word in (".csv", ".txt", offered, "--format"))
    assert run(*words, "-o", path, "--format", "csv").exit_code == 0
    assert "," in path.read_text()
    assert run(*words, "-o", tmp_path / "no_extension").exit_code == 0
