import gc

import pytest

from gatesim.api.saving import save_netlist
from gatesim.loading.forms import bundled_path
from gatesim.loading.resolver import as_netlist, load_netlist, params_of
from gatesim.support.access import UseRefused
from gatesim.support.errors import GatesimError
from tests.language.support import bits, write

AB = "inputs: [a, b]\noutputs: [y]\n"


@pytest.mark.parametrize(
    ("text", "inputs", "ports", "expected"),
    [
        ("0001", None, "x1 x2", "0001"),
        ("1x-0", "p, q", "p q", "1--0"),
        ("xor", None, "x1 x2", "0110"),
        ("AND", "3", "x1 x2 x3", "00000001"),
        ("Nor", "a[2]", "a[1] a[0]", "1000"),
        ("not", None, "x1", "10"),
        ("maj", None, "x1 x2 x3", "00010111"),
        ("half_adder", None, "a b", "0110 0001"),
        ("b > a", None, "a b", "0100"),
        ("x2", 2, "x1 x2", "0101"),
        ("1/3*a + 0.5*b > 0.4", None, "a b", "0101"),
        ("carry", "sum, carry", "sum carry", "0101"),
    ],
)
def test_specs(text, inputs, ports, expected):
    netlist = as_netlist(text, inputs)
    assert (" ".join(netlist.inputs), bits(netlist)) == (ports, expected)


def test_made_up_ports_match_by_position():
    named = [as_netlist(text).named_ports for text in ("0110", "xor", "xor_two", "a ^ b")]
    assert named == [False, False, True, True]


def test_a_spec_may_be_a_file(tmp_path):
    table = write(tmp_path, "y,a,b\n0,0,0\n1,0,1\n0,1,0\n0,1,1\n", "a & b (1).csv")
    assert bits(as_netlist(str(table), outputs="y")) == "0100"
    assert bits(as_netlist(str(write(tmp_path, AB + "gates: {y: a}")))) == "0011"


@pytest.mark.parametrize(
    ("text", "inputs", "said"),
    [
        ("011", None, "2, 4, 8"),
        ("0x6F", None, "0x"),
        ("0110", 3, "for 2 inputs, not 3"),
        ("MUX", 2, "takes 3 inputs"),
        ("XOR", 10**9, "limit"),
        ("addr4", None, "did you mean 'adder4'"),
        ("absent (1).yaml", None, "there is no file"),
    ],
)
def test_bad_specs(text, inputs, said):
    with pytest.raises(GatesimError) as caught:
        as_netlist(text, inputs)
    assert said in str(caught.value)


def test_params_are_checked():
    with pytest.raises(GatesimError, match="its params are n"):
        load_netlist("adder4", {"width": 8})
    with pytest.raises(GatesimError, match="whole number"):
        load_netlist("adder4", {"n": 2.5})
    assert gc.isenabled()
    assert [set(params_of(text)) for text in ("adder4", "0110", "a[i] > k")] == [
        {"n"},
        set(),
        {"i", "k"},
    ]


@pytest.mark.parametrize("suffix", [".yaml", ".YML", ".th", ".csv"])
def test_saving_goes_by_extension(tmp_path, suffix):
    save_netlist(load_netlist("mux"), tmp_path / f"m{suffix}")
    assert bits(as_netlist(str(tmp_path / f"m{suffix}"), outputs="y")) == "00110101"


def test_a_loop_is_not_saved(tmp_path):
    netlist = load_netlist(write(tmp_path, AB + "gates: {y: ~y}"))
    with pytest.raises(GatesimError, match="loop"):
        save_netlist(netlist, tmp_path / "saved.yaml")
    assert not (tmp_path / "saved.yaml").exists()


@pytest.fixture
def classroom(tmp_path):
    """A folder of submissions, and two files whose errors would show a secret."""
    folder = tmp_path / "class"
    folder.mkdir()
    for secret in (
        write(tmp_path, "SECRET: 1", "out.yaml"),
        write(folder, "SECRET: 1", "key.yaml"),
    ):
        (folder / f"link_{secret.name}").symlink_to(secret)
    (folder / "hard.yaml").hardlink_to(folder / "key.yaml")
    (folder / "up").symlink_to(tmp_path)
    write(folder, "use: [key.yaml]", "relay.yaml")
    return folder


@pytest.mark.parametrize(
    "form",
    [
        "use: ['{}']\ngates: {{y: a}}",
        "gates: {{y: a}}\ncircuits: {{f: {{inputs: a, outputs: a, use: ['{}']}}}}",
        "gates: {{y: {{inputs: [a, b], train: '{}'}}}}",
    ],
)
@pytest.mark.parametrize(
    "name",
    [
        "../out.yaml",
        "../absent.yaml",
        "up/out.yaml",
        "link_out.yaml",
        "ABSOLUTE",
        "key.yaml",
        "../class/key.yaml",
        "link_key.yaml",
        "hard.yaml",
        "relay.yaml",
    ],
)
def test_a_submission_cannot_reach_what_it_may_not_use(classroom, form, name):
    name = name.replace("ABSOLUTE", str(classroom.parent / "out.yaml"))
    path = write(classroom, AB + form.format(name))
    with pytest.raises(UseRefused) as caught:
        load_netlist(path, confine=classroom, forbidden=[classroom / "key.yaml"])
    assert "SECRET" not in str(caught.value)


@pytest.mark.parametrize("name", ["link_out.yaml", "link_key.yaml"])
def test_a_submission_cannot_be_a_link_to_it_either(classroom, name):
    with pytest.raises(UseRefused):
        load_netlist(classroom / name, confine=classroom, forbidden=[classroom / "key.yaml"])


def test_a_submission_may_use_its_own_files_and_the_library(classroom):
    write(classroom, AB + "gates:\n  y: xor_two(a, b)", "part.yaml")
    path = write(classroom, AB + "use: [part.yaml]\ngates:\n  y: part(a, b)")
    assert bits(load_netlist(path, confine=classroom)) == "0110"


@pytest.mark.parametrize(
    "gate",
    [
        "AND(a, b)",
        "a & b",
        "(not a) + b > 1",
        "a != b",
        'TABLE("0001", a, b)',
        "{inputs: [a, b], train: AND}",
        "majority(a, b, b)",
        "xor_two(a, b)",
        "cheat(a, b)",
        "part(a, b)",
    ],
)
def test_from_scratch_forbids_what_is_ready_made(tmp_path, gate):
    write(tmp_path, AB + "gates: {y: a | b}", "cheat.yaml")
    write(tmp_path, "INPUT(p)\nINPUT(q)\nOUTPUT(r)\nr = NOR(p, q)\n", "part.bench")
    uses = f"use: [cheat.yaml, part.bench, '{bundled_path('xor_two')}']\n"
    path = write(tmp_path, f"{AB}{uses}gates:\n  y: {gate}")
    assert load_netlist(path).outputs == ("y",)
    with pytest.raises(GatesimError, match="not allowed from scratch"):
        load_netlist(path, from_scratch=True)


def test_from_scratch_allows_own_definitions_and_any_claim(tmp_path):
    text = """
        inputs: [a, b]
        outputs: [y]
        circuits:
          AND: {inputs: [p, q], outputs: [r], gates: {r: p + q >= 2}}
        gates:
          y: ones(a, b) - 2*AND(a, b) >= 1
        expect:
          - y == xor_nand(a, b) & (a ^ b)
    """
    assert bits(load_netlist(write(tmp_path, text), from_scratch=True)) == "0110"


@pytest.mark.parametrize("text", ["0,0,1,0", "[0, 0, 1, 0]", "0 0 1 0", "00 10", "a ∧ ¬b"])
def test_a_function_may_be_typed_as_in_a_textbook(text):
    assert bits(as_netlist(text)) == "0010"


def test_textbook_signs_bind_as_the_symbols_do():
    assert bits(as_netlist("a \N{LOGICAL OR} b ∧ ¬c")) == "00101111"
    assert bits(as_netlist("a ⊕ b")) == "0110"


def test_a_target_may_be_a_list_and_a_wire_may_be_called_bias(tmp_path):
    text = """
        inputs: [a, b]
        outputs: [y, z]
        gates:
          y: {inputs: [a, b], train: [0, 1, 1, 1]}
          bias: 1
          z: {weights: {a: 1, b: 1, bias: -2}, threshold: 0}
    """
    assert bits(load_netlist(write(tmp_path, text))) == "0111 0001"


def test_a_bundled_name_may_have_capitals():
    assert bits(load_netlist("XOR")) == "0110"


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("t", "'t.yaml'"),
        ("work", "work/*.yaml"),
        ("work/", "work/*.yaml"),
        ("a & b", "-e 'a & b'"),
        ("0110", 'TABLE("0110", x1, x2)'),
        ("half-adder", "'half_adder'"),
    ],
)
def test_what_names_no_circuit_gets_advice(tmp_path, monkeypatch, name, said):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "", "t.yaml")
    (tmp_path / "work").mkdir()
    with pytest.raises(GatesimError) as caught:
        load_netlist(name)
    assert said in caught.value.help
