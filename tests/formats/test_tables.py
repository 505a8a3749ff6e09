"""Tables through the commands and the API: nothing is dropped or misread."""

import json
import random
import shlex
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gatesim
from gatesim.formats.csv.ports import read_cases, read_vectors, stream_vectors
from gatesim.formats.csv.samples import read_samples, samples_from_arrays
from gatesim.model.buses import group_buses
from gatesim.model.draft import Draft
from gatesim.perceptron import Perceptron
from gatesim.support.errors import GatesimError, GatesimWarning, Source
from tests.support import CORPUS, all_rows, needs_shared, oracle_table, run

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")

TABLES = Path(__file__).parent / "tables"
XOR = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="t.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def read(text, *columns, **options):
    return read_samples(Source("t.csv", text), *columns, **options)


def function_of(path):
    """The inputs, and each output's bit string."""
    table = json.loads(run("table", path, "--format", "json").stdout)
    width = len(table["inputs"])
    columns = zip(*(row[width:] for row in table["rows"]), strict=True)
    bits = ["".join("-" if bit is None else str(bit) for bit in column) for column in columns]
    return table["inputs"], dict(zip(table["outputs"], bits, strict=True))


def trained(path, *options):
    return json.loads(run("train", path, "--format", "json", *options).stdout)


@pytest.mark.parametrize(
    "row", ["O,O,1", "0;0;1", "9h,9h,no", "O,O,O", "0 0 1", "l,1,1", "nan,nan,nan", "####,0,1"]
)
@pytest.mark.parametrize("header", ["a,b,y\n", "# a,b,y\n", "Lab 3\n\na,b,y\n", ""])
def test_a_mistyped_first_row_is_an_error_at_its_line(header, row):
    result = run("check", "xor", "--against", saved(f"{header}{row}\n0,1,1\n1,0,1\n1,1,0\n"))
    assert result.exit_code == 2
    assert f"t.csv:{header.count(chr(10)) + 1}" in result.stderr


@pytest.mark.parametrize("row", ["yes;no;yes", "tru,q,yes", "O,l,l"])
@pytest.mark.parametrize("header", ["a,b,y\n", ""])
def test_a_mistyped_first_row_of_words_is_an_error(header, row):
    with pytest.raises(GatesimError, match=rf"t\.csv:{header.count(chr(10)) + 1}"):
        read(f"{header}{row}\nno,no,no\nno,yes,yes\nyes,yes,no\n")


@pytest.mark.parametrize("header", ["A,B,F", "2019,2020,won"])
def test_a_header_that_could_be_a_row_is_read_once_it_is_a_comment(header):
    text = f"{header}\nT,T,T\nT,F,F\nF,F,F\n"
    with pytest.raises(GatesimError, match="put # before it"):
        read(text)
    assert read(f"# {text}").inputs == tuple(header.split(",")[:2])


@pytest.mark.parametrize("text", ["A,B,F\nT,F,F\nT,T,T\n", XOR.replace("a,b,y", "0,1,label")])
def test_a_line_of_values_that_does_not_stand_out_is_no_header(text):
    with pytest.raises(GatesimError, match=r"t\.csv:1(?s:.*)put # before it"):
        read(text)


def test_two_stray_quotation_marks_swallow_no_rows():
    with pytest.raises(GatesimError, match=r"t\.csv:2(?s:.*)never closed"):
        read('a,b,y,notes\n0,0,0,"odd\n0,1,1,\n1,0,1,odd"\n1,1,0,\n')
    assert len(read('a,b,y,notes\n0,0,0,"odd,\nbut right"\n0,1,1,\n1,1,0,\n').points) == 3


def test_the_mistyped_first_row():
    result = run("check", "xor", "--against", TABLES / "mistyped_first_row.csv")
    assert result.exit_code == 2 and "mistyped_first_row.csv:2" in result.stderr


@pytest.mark.parametrize(
    ("name", "inputs", "outputs"),
    [
        ("letters.csv", ["p", "q"], {"r": "0001"}),
        ("bus_header.csv", ["N[1]", "N[0]", "c"], {"y": "00011111"}),
        ("barred.txt", ["a", "b"], {"y": "0001"}),
        ("savetxt.txt", ["a", "b"], {"y": "0001"}),
        ("row_comment.csv", ["x1", "x2"], {"y": "0111"}),
        ("row_labels.tsv", ["A", "B"], {"f": "0-11"}),
        ("packed_bits.csv", ["in[1]", "in[0]"], {"out": "0110"}),
        ("xor_numbered.csv", ["x1", "x2"], {"y": "0110"}),
    ],
)
def test_table_and_train_read_the_same_function(name, inputs, outputs):
    assert function_of(TABLES / name) == (inputs, outputs)
    record = trained(TABLES / name)
    assert (record["inputs"], record["separable"]) == (inputs, "0110" not in outputs.values())


def test_packed_bits_that_a_spreadsheet_took_for_numbers():
    assert function_of(saved("in,out\n0,0\n1,1\n10,1\n11,0\n")) == (
        ["in[1]", "in[0]"],
        {"out": "0110"},
    )
    assert read_vectors("t.csv", ["in[1]", "in[0]"]).tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert read("dose,y\n0,0\n1,1\n10,1\n100,0\n").levels is None


@pytest.mark.parametrize("cell", ["0l", "011", "2"])
def test_a_bad_word_of_packed_bits_is_an_error_at_its_line(cell):
    with pytest.raises(GatesimError, match=r"t\.csv:5"):
        read(f"in,out\n10,1\n11,0\n00,0\n{cell},1\n")


def test_an_ascending_range_in_a_header_keeps_its_direction():
    inputs = read("a[0..1],,y\n0,0,0\n0,1,1\n1,0,1\n").inputs
    assert inputs == ("a[0]", "a[1]") and group_buses(inputs) == [("a", [0, 1])]


@pytest.mark.parametrize("separator", [";", "\t", " "])
def test_decimal_commas_beside_class_words_separate_nothing(separator):
    samples = read("2,5;birch\n-3,25;pine\n9,75;pine\n".replace(";", separator))
    assert samples.points.tolist() == [[2.5], [-3.25], [9.75]]


@pytest.mark.parametrize("cell", ["O.5", "?"])
def test_a_mistyped_first_real_is_no_header(cell):
    with pytest.raises(GatesimError, match=r"t\.csv:2"):
        read(f"u,kind\n{cell},pine\n1.5,oak\n2.5,pine\n3.5,oak\n")


@pytest.mark.parametrize(
    "text",
    [
        "m1 w f f\nm2 w nan 9h\nm3 o f f\nm4 f 0 1 w\n",
        'a,b,y\n",9h,"\n0,1,1\n1,0,1\n',
        "9h;q;F\nnan;V;q\nV;F;V\nF;V;V\n",
        'a;b;y\n";w;"\nw;w;f\nw;f;w\nf;f;f\n',
        "9h,1,7,0\n1,0,1,1\n0,0,0,0\n1,1,0,1\n0,1,1,0\n",
        "a,b,y\n0,0,1\n1,0,0\n,1,1\n11,1,0\n",
    ],
)
def test_several_slips_make_no_other_table(text):
    with pytest.raises(GatesimError, match=r"t\.csv:[124]"):
        read(text)


def test_w_and_f():
    text = (TABLES / "letters.csv").read_text().replace("V", "w").replace("F", "f")
    assert function_of(saved(text)) == (["p", "q"], {"r": "0001"})


@pytest.mark.parametrize(
    ("circuit", "name", "words"),
    [
        ("full_adder", "upper_case.csv", "on all 8 rows"),
        ("adder4", "bus_numbers.csv", "on the 4 rows that the table gives, of 512"),
        ("and", "barred.txt", "on all 4 rows"),
    ],
)
def test_ports_choose_the_columns(circuit, name, words):
    result = run("check", circuit, "--against", TABLES / name)
    assert result.exit_code == 0 and words in result.stdout
    assert gatesim.check(circuit, TABLES / name).holds


@pytest.mark.parametrize("suffix", [".csv", ".TSV", ".txt", ".md"])
def test_every_command_takes_the_same_extensions(suffix):
    name = saved((TABLES / "barred.txt").read_text(), f"t{suffix}")
    saved(f"inputs: [a, b]\noutputs: [y]\nuse: [{name}]\ngates:\n  y: t(a, b)\n", "user.yaml")
    for words in (["table"], ["info"], ["train"], ["synth"], ["check", "and", "--against"]):
        assert run(*words, name).exit_code == 0, words
    assert run("convert", name, "t.pla").exit_code == 0
    assert function_of("t.pla") == function_of("user.yaml") == (["a", "b"], {"y": "0001"})


def test_repeated_and_missing_rows_are_named():
    text = run("train", TABLES / "repeated_row.csv").stdout
    assert "Lines 2 and 5 repeat" in text and "0,0 is missing" in text


def test_one_note_names_what_was_skipped_and_taken():
    text = "Lab 3,,\nExported on,2024\n" + XOR.replace("y\n", "y\nbit,bit,bit\n")
    (note,) = run("table", saved(text)).stderr.splitlines()
    assert "line 1 as a title, line 2 as a title, line 4 as units" in note
    assert "column y as the output, and a, b as the inputs" in note


# With a circuit at hand


@pytest.mark.parametrize(
    "text",
    [
        "COUT,S,Cin,B,A\n0,5,0,2,3\n1,0,1,0,15\n",
        "a,b,cin,s,cout\n0011,0010,0,0101,0\n1111,0000,1,0000,1\n",
        "a,b,cin,s,cout\n0b11,0x2,0,01-1,0\n15,0,1,-,1\n",
        "A[3..0] B[3..0] cin | s[3..0] cout\n0011 0010 0 | 0101 0\n1111 0000 1 | 0000 1\n",
        "a3,a2,a1,a0,b,cin,s,cout\n0,0,1,1,2,0,5,0\n1,1,1,1,0,1,0,1\n",
        "test,a,b,cin,s,cout,why\n1,3,2,0,5,0,small\n2,15,0,1,0,1,carry\n",
        "A[4] b[4] cin s[4] cout\n0011 0x2 0 5 0\n15 0000 1 0000 1\n",
        "3,2,0,5,0\n15,0,1,0,1\n",
        "001100100 01010\n111100001 00001\n",
    ],
)
def test_buses_in_a_specification(text):
    assert run("check", "adder4", "--against", saved(text)).exit_code == 0
    last = text.rindex("1", 0, len(text) - 1)
    wrong = f"{text[:last]}0{text[last + 1 :]}"
    assert run("check", "adder4", "--against", saved(wrong)).exit_code == 1


def test_the_numbers_that_table_writes_are_a_specification():
    run("table", "adder4", "--numbers", "-o", "t.csv")
    assert "all 512 rows" in run("check", "adder4", "--against", "t.csv").stdout


def test_a_circuit_that_lacks_a_column_does_not_pass():
    saved("inputs: [a, b, cin]\noutputs: [cout]\ngates:\n  cout: a + b + cin >= 2\n", "half.yaml")
    command = ["check", "half.yaml", "--against", TABLES / "upper_case.csv"]
    result = run(*command)
    assert result.exit_code == 2 and "only the table has Sum" in result.stderr
    assert run(*command, *result.stderr.split()[-2:]).exit_code == 0


def test_a_class_gets_the_tables_faults_and_notes_once():
    result = run("check", "xor", "or", "--against", saved("Lab 3\n" + XOR), "--format", "csv")
    assert result.stderr.count("as a title") == 1 and "title" not in result.stdout
    assert run("check", "xor", "or", "--against", saved(XOR + "0,q,1\n")).exit_code == 2


def test_by_position():
    name = saved("p,q,r,s,t\n0,1,1,0,1\n1,0,0,1,0\n")
    assert "--by-position" in run("check", "full_adder", "--against", name).stderr
    assert run("check", "full_adder", "--against", name, "--by-position").exit_code == 0


def mixed_circuit():
    draft = Draft("mixed")
    wires = [draft.input("u", real=True), draft.input("on")]
    draft.output(draft.gate("kind", wires, Perceptron([1, 1], -1)))
    return draft.finish()


def test_real_points_are_exact_and_spare_columns_are_named():
    text = f"tick,ON,u,label\n0,yes,0.1,pine\n1,no,1/3,oak\n2,no,{2**60 + 1},oak\n"
    with pytest.warns(GatesimWarning, match="left out tick, label"):
        points = read_vectors(saved(text), ["u", "on"], real={"u"})
    assert points.tolist() == [[0.1, 1], [Fraction(1, 3), 0], [2**60 + 1, 0]]


@pytest.mark.parametrize("row", ["nan,1", "inf,0", "-,1", "0.5,0.5", "0.5,-"])
def test_a_bad_point_is_located(row):
    with pytest.raises(GatesimError, match=r"t\.csv:3"):
        read_vectors(saved(f"u,on\n1.5,1\n{row}\n"), ["u", "on"], real={"u"})


def test_made_up_inputs_take_the_first_columns():
    name = saved("id,u,v,kind\n1,0.5,2,oak\n2,1.5,3,fir\n")
    with pytest.warns(GatesimWarning, match="u, v as the inputs, by position; left out id, kind"):
        assert read_vectors(name, ["x1", "x2"], {"x1", "x2"}).tolist() == [[0.5, 2], [1.5, 3]]


def test_vectors_stream_in_blocks(monkeypatch):
    monkeypatch.setattr("gatesim.formats.csv.ports._BLOCK_BYTES", 64)
    rows = [f"{tick},{tick % 4},{tick % 3 % 2}\r\n" for tick in range(100)]
    text = "Lab 3\r\ntick,a,c\r\n" + "".join(rows) + "# the end\r\n" * 20
    wires = ["c", "a[1]", "a[0]"]
    Path("t.csv").write_bytes(text.encode())
    with pytest.warns(GatesimWarning) as notes:
        blocks = list(stream_vectors("t.csv", wires))
    assert len(notes) == 1 and len(blocks) > 10
    assert np.vstack(blocks).tolist() == [[t % 3 % 2, t % 4 // 2, t % 2] for t in range(100)]
    Path("t.csv").write_bytes(text.replace("90,2,0", "90,4,0").encode())
    with pytest.raises(GatesimError, match=r"t\.csv:93:4\n 93 \| 90,4,0"):
        list(stream_vectors("t.csv", wires))


def test_cases_for_a_circuit_with_real_inputs():
    cases = read_cases(saved("kind,on,u\npine,1,0.5\noak,0,1\n"), mixed_circuit())
    assert (cases.points.tolist(), cases.labels.tolist()) == ([[0.5, 1], [1, 0]], [[1], [0]])
    points = read_cases(saved("0.5,1\n"), mixed_circuit(), need_outputs=False)
    assert (points.points.tolist(), points.outputs) == ([[0.5, 1]], ())


def test_a_circuit_to_train_chooses_its_columns():
    saved("inputs: [a, b]\noutputs: [y]\ngates:\n  y: {inputs: [a, b]}\n", "blank.yaml")
    name = saved("Y,spare,B,A\n0,5,0,0\n1,5,0,1\n0,5,1,0\n0,5,1,1\n")
    assert gatesim.train(name, circuit="blank.yaml").circuit.table()["y"].tolist() == [0, 0, 1, 0]


# Row labels


@pytest.mark.parametrize("name", ["k", "id", "#", ""])
@pytest.mark.parametrize(
    "labels",
    ["1 2 3 4", "0 1 2 3", "4 2 3 1", "101 102 103 104", "01 02 03 04", "m0 m1 m2 m3", "d e f g"],
)
def test_row_labels_are_no_input(name, labels):
    lines = zip([name, *labels.split()], XOR.split(), strict=True)
    assert read("".join(f"{label},{line}\n" for label, line in lines)).inputs == ("a", "b")


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        ("id,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", ("id", "b")),
        ("hours,passed\n1,0\n2,0\n3,1\n4,1\n", ("hours",)),
        ("age,smokes,y\n23,0,0\n45,1,1\n31,1,0\n52,0,1\n", ("age", "smokes")),
        ("id,u,v,y\n7,0.5,1.5,0\n3,2.5,1.0,1\n9,0.1,0.2,1\n", ("u", "v")),
        ("  a b y\n0 0 0 0\n1 0 1 1\n2 1 0 1\n3 1 1 0\n", ("a", "b")),
        ("p1,p2,t\n1,2,1\n-1,2,0\n0,-1,0\n", ("p1", "p2")),
        ("hours,smokes,y\n2,0,0\n5,1,1\n9,0,1\n12,1,1\n", ("hours", "smokes")),
        ("u,v,y\n10,5,0\n11,7,1\n10,3,1\n", ("u", "v")),
        ("x1,x2,bias,y\n0,0,1,0\n0,1,1,0\n1,0,1,0\n1,1,1,1\n", ("x1", "x2", "bias")),
        ("x1,x2,x3,t\n0,0,1,0\n0,1,1,0\n1,0,1,0\n1,1,1,1\n", ("x1", "x2", "x3")),
        ("0,1,2\n1.5,2.5,0\n2.5,0.5,1\n", ("0", "1")),
        ("x,t,f\nF,F,F\nF,T,T\nT,F,T\nT,T,F\n", ("x", "t")),
        ("A,B,F\nT,T,T\nT,F,F\nF,T,X\nF,F,F\n", ("A", "B")),
        ("k,A,B,F\n1,T,T,T\n2,T,F,F\n3,F,T,F\n4,F,F,F\n", ("A", "B")),
        ("high,low,up\n2.5,1.5,yes\n3.5,0.5,no\n1.5,1,no\n", ("high", "low")),
        ("a[2] y\n00 0\n01 1\n10 1\n", ("a[1]", "a[0]")),
        ("kind,u,v\noak,0.5,1.5\noak,0.6,1.1\npine,2.5,1.0\npine,2.1,0.2\n", ("u", "v")),
    ],
)
def test_which_columns_are_inputs(text, inputs):
    assert read(text).inputs == inputs


@pytest.mark.parametrize("header", ["hours,sleep,y\n", ""])
@pytest.mark.parametrize("rows", ["1,5.5,0\n2,8,0\n3,6.5,1\n", "1,0,0\n2,1,0\n3,0,1\n4,1,1\n"])
def test_a_column_that_could_be_data_gives_both_commands(header, rows):
    result = run("train", saved(header + rows, "my data.csv"))
    assert result.exit_code == 2
    commands = [
        shlex.split(line.split("gatesim train")[1]) for line in result.stderr.splitlines()[-2:]
    ]
    assert [len(trained(*words)["inputs"]) for words in commands] == [1, 2]


# Classes


@pytest.mark.parametrize(
    ("name", "point", "sentence"),
    [
        ("named_classes.csv", [1.3, 0.3], "kind is 1 for pine"),
        ("numbered_classes.csv", [4.2, 1.3], "class is 1 for 2"),
    ],
)
def test_two_classes_become_a_bit(name, point, sentence):
    result = run("train", TABLES / name)
    assert result.exit_code == 0 and sentence in result.stdout
    assert gatesim.train(TABLES / name).predict(point) == 1


def test_the_positive_class_can_be_chosen():
    path = TABLES / "named_classes.csv"
    assert "kind is 1 for birch" in run("train", path, "--positive", "Birch").stdout
    assert gatesim.train(path, positive="birch").predict([1.3, 0.3]) == 0
    assert gatesim.train([[0.5], [2]], [7, 10], positive=7).predict([[0.5]]).tolist() == [1]
    assert "did you mean 'pine'" in run("train", path, "--positive", "pnie").stderr
    assert run("train", "AND", "--positive", "1").exit_code == 2


def labelled(labels, **options):
    rows = "".join(f"{at}.5,{label}\n" for at, label in enumerate(labels.split()))
    return read("u,c\n" + rows, **options)


@pytest.mark.parametrize(
    ("labels", "outputs"),
    [
        ("9 10 9 10", {"c": [0, 1, 0, 1]}),
        ("M F F M", {"c": [1, 0, 0, 1]}),
        ("+ - - +", {"c": [1, 0, 0, 1]}),
        ("Oak oak ? pine", {"c": [0, 0, 2, 1]}),
        ("oak **oak** `pine` pine", {"c": [0, 0, 1, 1]}),
        ("X Y Y X", {"c": [0, 1, 1, 0]}),
        ("v w w v", {"c": [0, 1, 1, 0]}),
        ("x o o x", {"c": [1, 0, 0, 1]}),
        ("c a b a", {"a": [0, 1, 0, 1], "b": [0, 0, 1, 0], "c_c": [1, 0, 0, 0]}),
        ("0 2 1 2", {"c_0": [1, 0, 0, 0], "c_1": [0, 0, 1, 0], "c_2": [0, 1, 0, 1]}),
    ],
)
def test_classes(labels, outputs):
    samples = labelled(labels)
    assert samples.labels.T.tolist() == list(outputs.values())
    assert [name.removeprefix("c_") for name in samples.outputs] == [
        name.removeprefix("c_") for name in outputs
    ]


@pytest.mark.parametrize(
    "labels",
    [
        "0 1 2 1",
        "0 0 l 0",
        "0 1 -1 1",
        "yes no yse no",
        "oak fir NA oak",
        "0 1 0.5 1",
        "pine oak pnie pine",
    ],
)
def test_a_stray_label_is_an_error(labels):
    with pytest.raises(GatesimError, match=r"t\.csv:4"):
        labelled(labels)


@pytest.mark.parametrize(("common", "rare"), ["12", "FM"])
def test_a_rare_label_among_bits_needs_positive(common, rare):
    text = f"a,b,c\n0,0,{common}\n0,1,{common}\n1,0,{common}\n1,1,{rare}\n"
    with pytest.raises(GatesimError, match=r"t\.csv:5(?s:.*)--positive"):
        read(text)
    assert read(text, positive=rare).labels.ravel().tolist() == [0, 0, 0, 1]


def test_a_class_that_stands_first_takes_no_inputs_name():
    samples = read("oak,0.5,1.5\noak,0.6,1.1\npine,2.5,1.0\npine,2.1,0.2\n")
    assert (samples.inputs, samples.outputs) == (("x1", "x2"), ("y",))


def test_real_targets_are_not_classes():
    samples = labelled("0.25 3 - 3", real_targets=True)
    np.testing.assert_array_equal(samples.targets[:, 0], [0.25, 3, np.nan, 3])
    assert labelled("oak pine", real_targets=True).targets.tolist() == [[0], [1]]


# Frames and arrays


@pytest.mark.parametrize(
    "labels",
    [
        [0, 0, float("nan"), 1],
        np.array([0, 0, np.nan, 1]),
        pd.Series([0, 0, None, 1]),
        pd.Series([0, 0, None, 1], dtype="Int64"),
        pd.Series(["oak", "oak", None, "pine"], dtype="string"),
    ],
)
def test_a_missing_label_is_no_dont_care(labels):
    with pytest.raises(GatesimError, match="row 2"):
        gatesim.train(all_rows(2), labels)
    with pytest.raises(GatesimError, match="row 2"):
        gatesim.train(pd.DataFrame(all_rows(2), columns=["a", "b"]).assign(y=labels))


def test_none_is_a_dont_care():
    assert samples_from_arrays(all_rows(2), [0, 0, None, 1]).labels.ravel().tolist() == [0, 0, 2, 1]


def test_large_integers_among_floats_are_not_rounded():
    points = [[2**53, 0.5], [2**53 + 1, 0.5]]
    assert samples_from_arrays(points, [0, 1]).points.tolist() == points
    assert gatesim.train(points, [0, 1], method="margin").separable


# Properties

NAMES = [*"abcdyxftpqé1", "id", "row", "out", "no", "x1", "x2", "x3", "N22", "N23", "22"]
NAMES += ["1GAT(0)", "s[0]", "s[1]", "=a"]


def random_circuit(rng):
    width, count = rng.randint(1, 4), rng.randint(1, 3)
    names = rng.choice([rng.sample(NAMES, 7), list("abcdefg"), [f"x{k}" for k in range(1, 8)]])
    names = names[: width + count]
    if "y" not in names and rng.random() < 0.3:
        names[-1] = "y"
    draft = Draft("random")
    inputs = [draft.input(name) for name in names[:width]]
    for name in names[width:]:
        weights = [rng.randint(-2, 2) for _ in inputs]
        draft.output(draft.gate(name, inputs, Perceptron(weights, rng.randint(-1, 1))))
    return draft.finish()


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.txt", "t.md"])
def test_every_full_table_reads_back_with_its_ports(name):
    for seed in range(200):
        netlist = random_circuit(random.Random(seed))
        gatesim.Circuit(netlist).save(name)
        back, text = gatesim.load(name).netlist, Path(name).read_text(encoding="utf-8")
        assert (back.inputs, back.outputs) == (netlist.inputs, netlist.outputs), text
        assert oracle_table(back) == oracle_table(netlist)


@needs_shared
def test_c17_reads_back():
    run("convert", CORPUS / "iscas85" / "c17.v", "c17.csv")
    inputs, outputs = function_of("c17.csv")
    assert (len(inputs), len(outputs)) == (5, 2)
