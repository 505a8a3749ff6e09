"""Where a table gives reason for doubt the command asks, and each command that it offers works."""

import json
import random
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import gatesim
from gatesim.formats.csv.samples import read_samples
from gatesim.support.errors import Doubt, GatesimError, Source
from tests.support import all_rows, run

pytestmark = pytest.mark.filterwarnings("ignore::gatesim.support.errors.GatesimWarning")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "doubtful", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def saved(text, name="t.csv"):
    """A table whose lines are given with ` / ` between them."""
    Path(name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
    return name


def command(line):
    return run(*shlex.split(line))


def function_of(path):
    table = json.loads(run("table", path, "--format", "json").stdout)
    columns = zip(*(row[len(table["inputs"]) :] for row in table["rows"]), strict=True)
    bits = ["".join("-" if bit is None else str(bit) for bit in column) for column in columns]
    return ",".join(table["inputs"]), dict(zip(table["outputs"], bits, strict=True))


def ports(path):
    netlist = gatesim.load(path).netlist
    return f"{','.join(netlist.inputs)} > {','.join(netlist.outputs)}"


def offered(result):
    """The commands in an error's advice."""
    assert result.exit_code == 2 and not result.stdout
    return re.findall(r"(?m): gatesim (.+)$", result.stderr)


def error_of(line):
    result = command(line)
    assert result.exit_code == 2 and not result.stdout
    return result.stderr


# Options win


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("--inputs x2,x3,x4 --outputs x1", "x2,x3,x4 > x1"),
        ("--outputs x1", "x2,x3,x4 > x1"),
        ("--inputs x2,x3,x4", "x2,x3,x4 > x1"),
        ("--inputs x2,x3,x4 --outputs y", "x2,x3,x4 > y"),
        ("--inputs a,b,c --outputs X1", "a,b,c > x1"),
    ],
)
def test_numbered_columns_are_chosen(options, wanted):
    assert command(f"train class_first.csv {options} -o gate.yaml").exit_code == 0
    assert ports("gate.yaml") == wanted
    assert list(function_of("gate.yaml")[1].values()) == ["00010111"]


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("--inputs a,b,c --outputs y", "a,b,c > y"),
        ("--inputs x1,x2,x3", "x1,x2,x3 > y"),
        ("--inputs x0,x1,x2", "x0,x1,x2 > y"),
        ("--inputs 3", "x1,x2,x3 > y"),
    ],
)
def test_other_names_name_the_columns_from_the_left(options, wanted):
    assert command(f"convert class_first.csv c.yaml {options}").exit_code == 0
    assert ports("c.yaml") == wanted
    assert list(function_of("c.yaml")[1].values()) == ["100--110"]


def test_an_id_is_left_out_by_the_options():
    result = command("train id_first.csv --inputs x2,x3 --outputs x4 --format json")
    assert result.exit_code == 0 and json.loads(result.stdout)["inputs"] == ["x2", "x3"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("check reads_answer.yaml --against half_adder.csv --outputs sum,carry", "takes sum as an"),
        ("check reads_answer.yaml --against half_adder.csv --inputs a,b", "circuit takes sum"),
        ("check and --against half_adder.csv --inputs a,b,sum --outputs carry", "names sum"),
        ("train half_adder.csv --circuit reads_answer.yaml --outputs sum", "takes sum as an"),
        ("synth half_adder.csv --inputs a,b,sum --outputs sum", "both an input and an output"),
    ],
)
def test_no_circuit_overrides_the_options(line, words):
    assert words in error_of(line)


# The outputs


@pytest.mark.parametrize(
    ("table", "wanted"),
    [
        ("priority.csv", "R2,R1,R0 > N1,N0,any"),
        ("count3.csv", "Q1,Q0 > Q1+,Q0+"),
        ("en,a,p,q / 0,X,0,0 / 1,0,0,1 / 1,1,1,0", "en,a > p,q"),
        ("a,b,c,p,q / 0,0,X,0,1 / 0,1,X,1,1 / 1,0,X,1,0 / 1,1,X,0,0", "a,b,c > p,q"),
        ("a,b,c,y / 0,0,1,0 / 0,1,1,0 / 1,0,0,1", "a,b,c > y"),
        (
            "p,q,r,s,Y1,Y0 / 1,0,0,0,0,0 / 0,1,0,0,0,1 / 0,0,1,0,1,0 / 0,0,0,1,1,1",
            "p,q,r,s > Y1,Y0",
        ),
        ("x,Q,Q*,z / 0,0,0,0 / 0,1,1,0 / 1,0,1,1", "x,Q > Q*,z"),
        ("x,Q(t),Q(t+1),z / 0,0,0,0 / 0,1,1,0 / 1,0,1,1", "x,Q(t) > Q(t+1),z"),
        ("Q0,Q1,Q0+,Q1+ / 0,0,1,0 / 1,0,0,1 / 0,1,1,1", "Q0,Q1 > Q0+,Q1+"),
        ("a,a',q,q' / 0,1,0,0 / 0,1,1,1 / 1,0,0,1", "a,a',q > q'"),
        ("s,s_next,z / 00,01,0 / 01,10,0 / 10,00,1", "s[1],s[0] > s_next[1],s_next[0],z"),
        ("a,a',b,f / 0,1,0,0 / 0,1,1,1 / 1,0,0,1", "a,a',b > f"),
    ],
)
def test_outputs_that_the_table_settles(table, wanted):
    assert ports(saved(table) if " / " in table else table) == wanted


def test_a_wide_priority_encoder_needs_no_expansion():
    rows = [[*"0" * k, "1", *"X" * (39 - k), *f"{k:06b}"] for k in range(40)] + [["0"] * 46]
    names = [f"r{k}" for k in range(40)] + [*"pqstuv"]
    text = "\n".join(map(",".join, [names, *rows]))
    assert read_samples(Source("t.csv", text), only_bits=True).outputs == tuple("pqstuv")


@pytest.mark.parametrize(
    ("table", "readings"),
    [
        ("six_codes.csv", ["A,B,C > X,Y,Z", "A,B,C,X,Y > Z"]),
        ("row_missing.csv", ["a,b > sum,carry", "a,b,sum > carry"]),
        ("0,0,0,0 / 0,1,1,0 / 1,0,1,0 / 1,1,0,1", ["x1,x2 > x3,x4", "x1,x2,x3 > x4"]),
        ("a,b,s,c / 0,0,0,0 / 0,1,1,0 / 1,0,1,0 / 1,1,0,1 / 0,0,0,0", ["a,b > s,c", "a,b,s > c"]),
        ("a,b,y1,y2 / 0,0,1,0 / 0,1,1,0 / 1,0,0,1", ["a,b > y1,y2", "a,b,y1 > y2"]),
        ("a,b,a',b' / 0,0,1,0 / 1,0,0,1 / 0,1,1,1", ["a,b > a',b'", "a,b,a' > b'"]),
        (
            "v,n,m,R0,R1,R2 / 0,X,X,0,0,0 / 1,0,0,1,0,0 / 1,1,0,X,1,0 / 1,0,1,X,X,1",
            ["v,n,m > R0,R1,R2", "R0,R1,R2 > v,n,m", "v,n,m,R0,R1 > R2"],
        ),
        (
            "p,q,r,s,A,B / 1,0,0,0,0,0 / 0,1,0,0,0,1 / 0,0,1,0,1,0 / 0,0,0,1,1,1",
            ["p,q,r,s > A,B", "A,B > p,q,r,s", "p,q,r,s,A > B"],
        ),
        ("a,b,p,q / 1,X,0,1 / 0,1,1,0", ["a,b > p,q", "a,b,p > q"]),
        ("s,c,a,b / 0,0,0,0 / 1,0,0,1 / 1,0,1,0 / 0,1,1,1", ["a,b > s,c", "s,c,a > b"]),
        ("a,label,b / 0,0,0 / 0,1,1 / 1,1,0 / 1,0,1", ["a,b > label", "a,label > b"]),
    ],
)
@pytest.mark.parametrize("start", ["synth {} -o c.yaml", "convert {} c.yaml", "train {} -o c.yaml"])
def test_each_offered_command_gives_its_reading(table, readings, start):
    shutil.copy(saved(table) if " / " in table else table, "my table.csv")
    line = start.format("'my table.csv'")
    found = []
    for hint in offered(command(f"{line} --force" if "train" in line else line)):
        assert command(hint).exit_code in ((0, 1) if "train" in line else (0,))
        found.append(ports("c.yaml"))
    assert found == readings


@pytest.mark.parametrize("name", ["table", "info", "draw", "check half_adder"])
def test_a_command_with_no_options_offers_convert_and_replaces_no_file(name):
    Path("row_missing.yaml").write_text("mine")
    first, _ = offered(
        command(f"{name.replace('half_adder', '--against half_adder')} row_missing.csv")
    )
    assert command(first).exit_code == 0 and Path("row_missing.yaml").read_text() == "mine"
    assert function_of("row_missing-1.yaml") == ("a,b", {"sum": "-110", "carry": "-001"})


def test_a_hint_for_windows_has_only_double_quotes(monkeypatch):
    monkeypatch.setattr("gatesim.support.errors._IS_WINDOWS", True)
    name = saved("a,b',s,c out / 0,1,1,0 / 1,0,1,0 / 1,1,0,1", "my table.csv")
    first, _ = offered(run("convert", name, "c.pla"))
    assert first == '''convert "my table.csv" c.pla --inputs "a,b'" --outputs "s,c out"'''
    assert command(first).exit_code == 0


def test_python_is_offered_keywords():
    with pytest.raises(Doubt, match="inputs='a,b', outputs='sum,carry'"):
        gatesim.train(pd.read_csv("row_missing.csv"))


def test_either_option_settles_the_doubt():
    for options in ("--inputs A,B,C", "--outputs X,Y,Z", "--inputs 3"):
        assert command(f"convert six_codes.csv c.yaml {options}").exit_code == 0
        assert ports("c.yaml") == "A,B,C > X,Y,Z"


# With a circuit at hand


@pytest.mark.parametrize(
    "table",
    [
        "half_adder.csv",
        "a b | sum carry / 0 1 | 1 0 / 1 1 | 0 1",
        "0,0,0,0 / 0,1,1,0 / 1,0,1,0 / 1,1,0,1",
        "k,a,b,sum,carry / 1,1,1,0,1 / 2,0,1,1,0 / 3,1,0,1,0 / 4,0,0,0,0",
    ],
)
def test_a_circuit_that_reads_an_answer_is_asked_about(table):
    name = saved(table) if " / " in table else table
    hints = offered(command(f"check reads_answer.yaml --against {name}"))
    assert [command(hint).exit_code for hint in hints] == [2, 0]


def test_rows_that_only_happen_to_count_are_confirmed_by_the_options():
    _, second = offered(command("check full_adder --against four_cases.csv"))
    assert "on the 4 rows that the table gives, of 8" in command(second).stdout
    assert command("check full_adder --against four_cases.csv --inputs a,b,cin").exit_code == 0


@pytest.mark.parametrize("start", ["check {} --against {}", "train {1} --circuit {0}"])
def test_naming_an_output_lets_no_circuit_read_another(start):
    line = start.format("reads_answer.yaml", "half_adder.csv")
    _, second = offered(command(f"{line} --outputs carry"))
    assert second.endswith("--inputs a,b,sum --outputs carry") and command(second).exit_code == 0


def test_a_full_set_of_rows_counts_in_any_order():
    saved("inputs: [a, y]\noutputs: [b]\ngates:\n  b: a ^ y", "turned.yaml")
    saved("a,b,y / 0,1,1 / 0,0,0 / 1,1,0 / 1,0,1")
    hints = offered(command("check turned.yaml --against t.csv"))
    assert [command(hint).exit_code for hint in hints] == [2, 0]


def test_a_circuit_to_train_takes_columns_with_no_header_by_position():
    saved("0,0,0,0 / 0,1,1,0 / 1,0,1,0 / 1,1,0,1")
    assert command("train t.csv --circuit half_adder").exit_code == 0
    assert len(offered(command("train t.csv --circuit reads_answer.yaml"))) == 2


def test_a_circuit_to_train_is_asked_about_too():
    _, second = offered(command("train half_adder.csv --circuit reads_answer.yaml"))
    assert command(second).exit_code == 0


# Lines, cells and classes


@pytest.mark.parametrize(
    ("table", "line", "words", "widths"),
    [
        ("sizes_first.csv", 1, "only bits", [2]),
        ("a,b,y / -1,-1,0 / -1,1,1 / 1,-1,1 / 1,1,1 / 4,4,1", 6, "only bits", [2]),
        ("0.5,0.3,1 / 0,0,0 / 0,1,0 / 1,0,0 / 1,1,1", 1, "only bits", [2]),
        ("label_typo.csv", 5, "'brich' may be a misspelling of 'birch'", [2]),
        ("u,c / 0.5,c1 / 1.5,c1 / 2.5,c1 / 3.5,c2 / 4.5,c3 / 5.5,c3", 5, "misspelling of", [1]),
        ("u,fast,name / 1.5,0,ford / 2.5,1,fiat", 0, "a label of its own", [1, 2]),
        ("k,a,y / 1,0,0 / 2,1,1 / 3,0,0 / 4,1,1", 0, "number the rows", [1, 2]),
        ("name_last.txt", 0, "a label of its own", [3, 4]),
        ("k,a,b,s,c / 3,0,0,0,0 / 9,0,1,1,0 / 4,1,0,1,0 / 7,1,1,0,1", 0, "number the rows", [2, 3]),
        ("words_first.csv", 0, "party holds words", [3, 2]),
        ("red,y,n / red,y,y / blue,n,y / blue,n,n", 0, "holds words", [2, 1]),
        ("0,0,1,1 / 0,1,0,1 / 0,1,1,0", 0, "on its side", [3]),
        ("f,a,b / 0,0,0 / 0,0,1 / 0,1,0 / 1,1,1", 0, "could also be f", [2, 2]),
    ],
)
def test_train_asks(table, line, words, widths):
    name = saved(table) if " / " in table else table
    result = run("train", name, "--format", "json")
    assert words in result.stderr and f"{name}:{line}".removesuffix(":0") in result.stderr
    records = [json.loads(command(hint).stdout) for hint in offered(result)]
    gates = [record[0] if isinstance(record, list) else record for record in records]
    assert [len(gate["inputs"]) for gate in gates] == widths


@pytest.mark.parametrize("typo", ["pin", "pinee", "pone", "pnie", "Pine_"])
def test_one_edit_from_a_common_label(typo):
    labels = ["pine"] * 6 + ["oak"] * 3 + [typo] * 2
    name = saved(" / ".join(f"{at}.5,{label}" for at, label in enumerate(labels)))
    assert "t.csv:10" in error_of(f"train {name} --positive pine")
    assert len(read_samples(name, outputs="x2").outputs) == 3


@pytest.mark.parametrize("labels", ["a a a b b b c", "cat cat cat cat bat bat ox"])
def test_labels_that_are_no_typos(labels):
    text = "".join(f"{at}.5,{label}\n" for at, label in enumerate(labels.split()))
    assert len(read_samples(Source("t.csv", text)).outputs) == 3


def test_a_question_mark_is_missing_only_in_train():
    message = error_of("train missing_votes.csv")
    assert "missing_votes.csv:7" in message and "delete the row, or write -" in message
    assert "t.csv:3" in error_of(f"train {saved('u,v,y / 0.5,1,0 / 1.5,?,1')}")
    assert function_of(saved("a,b,y / 0,?,0 / 1,0,0 / 1,1,1")) == ("a,b", {"y": "0001"})
    assert "t.csv:2" in error_of("train t.csv --circuit and")


@pytest.mark.parametrize("cell", ["d", "D", "<DC>", "<dc>", "***"])
def test_words_for_a_dont_care(cell):
    text = Path("letter_d.csv").read_text().replace("d", cell)
    assert function_of(saved(text)) == ("a,b", {"y": "011-"})


def test_d_beside_one_other_letter_is_a_class():
    samples = read_samples(Source("t.csv", "u,c\n0.5,d\n1.5,h\n2.5,d\n3.5,h\n"))
    assert samples.labels.ravel().tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    "line",
    [
        *(f"check or --against {name}" for name in ("dc.txt", "Or.cmp", "or.data", "or.xlsx")),
        "check adder4 --against signed.txt",
        "check notepad.yaml.txt --against xor",
        "table or --vectors or.xlsx",
        "run or --vectors or.xlsx",
    ],
)
def test_files_as_other_programs_save_them(line):
    assert command(line).exit_code == 0


def test_a_dash_that_starts_packed_bits_is_no_sign():
    name = saved("a,b,cin / -001,0000,0 / -000,0001,1")
    rows = command(f"table adder4 --vectors {name} --numbers --format csv").stdout.split()
    assert [row.split(",")[0] for row in rows[1:3]] == ["1", "9"]


# What is no plain table


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("karnaugh.csv", "Karnaugh map"),
        (",0,1,11,10 / 0,0,1,0,1 / 1,1,0,X,0", "Karnaugh map"),
        ("A\\B,0,1 / 0,0,1 / 1,1,0", "Karnaugh map"),
        (",B'C',B'C,BC,BC' / A',0,1,0,1 / A,1,0,1,0", "Karnaugh map"),
        ("CD / AB 00 01 11 10 / 00 0 1 0 1 / 01 0 1 0 1 / 11 1 1 0 1 / 10 0 0 0 1", "Karnaugh map"),
        ("x,B=0,B=1 / A=0,0,1 / A=1,1,0", "Karnaugh map"),
        ("AB/C,0,1 / 00,0,1 / 01,1,0 / 11,1,1 / 10,0,0", "Karnaugh map"),
        ("00,01,11,10 / 0,1,0,1 / 1,0,1,0", "Karnaugh map"),
        ("0,0;0 / 0,1;1 / 1,0;1 / 1,1;1", "commas with another separator"),
        ("a,b,y / 0,0,0 / 0,1,0 /  / a,b,y / 0,0,0 / 0,1,1", "a second table starts at line 5"),
        ("sideways.csv", "on its side"),
        ("x | 0 0 1 1 / y | 0 1 0 1 / f | 0 1 1 0", "on its side"),
        ("row,m0,m1,m2,m3 / a,0,0,1,1 / b,0,1,0,1 / y,0,1,1,0", "on its side"),
        ("length,1.3,1.6,4.4,4.9 / width,0.3,0.2,1.3,1.6 / kind,pine,pine,oak,oak", "on its side"),
        ("comma_bar.csv", "commas with a bar"),
        ("a,b|y / 0,0|0 / 0,1|1 / 1,0|1 / 1,1|1", "commas with a bar"),
        ("0, 0, 1 | 0 / 0, 1, 1 | 1 / 1, 0, 0 | 1", "commas with a bar"),
        ("two_tables.md", "a second table starts at line 6"),
        ("a,b,y / 0,0,0 / 1,1,1 /  / OR / p,q,r,s / 0,1,0,1", "a second table starts at line 6"),
        ("a,b,y,,a,b,z / 0,0,0,,0,0,1 / 1,1,1,,1,1,0", "a second table starts in column 5"),
        ("and.arff", "ARFF"),
        ("or.npy", "NumPy"),
        ("sparse.txt", "LIBSVM"),
        ("Both.hdl", "nand2tetris"),
        ("wire.circ", "Logisim"),
        ("|time|in|out| / |0+  |0 |0  | / |1   |0 |0  |", "half ticks"),
        ("inputs: [a] / outputs: [y] / gates: /   y: a >= 1", "end its name with .yaml"),
    ],
)
@pytest.mark.parametrize("start", ["train", "table"])
def test_what_is_no_plain_table_is_refused_by_name(table, words, start):
    message = error_of(f"{start} {saved(table) if ' / ' in table else table}")
    assert words in message and "help: " in message


@pytest.mark.parametrize("line", ["check xor --against", "run xor --vectors"])
def test_a_circuits_ports_show_a_table_on_its_side(line):
    assert "on its side" in error_of(f"{line} sideways.csv")


def test_decimal_commas_between_bars_stay_decimal():
    samples = read_samples(Source("t.txt", "0,5|1\n1,25|0\n"))
    assert samples.points.tolist() == [[0.5], [1.25]]


def test_prose_after_a_markdown_table_is_passed_over():
    assert function_of("notes.md") == ("a,b", {"y": "0001"})
    prose = "\n".join(f"Step {n}: add 1, 2 and 3 | 4." for n in range(30))
    prose += "\n\n---\n\n- 1 means on"
    name = saved(f"# AND\n\nIts 4 rows:\n\n{Path('notes.md').read_text()}{prose}", "t.md")
    assert function_of(name) == ("a,b", {"y": "0001"})
    assert "line 12 as prose" in run("table", name).stderr
    assert "t.md:8" in error_of(
        f"table {saved(Path('notes.md').read_text() + '| 1 | 1 | 0 |', 't.md')}"
    )


def test_an_unknown_extension_says_that_it_was_tried_as_a_table():
    assert "tried as a table" in error_of(f"table {saved('hello there', 'mine.ymal')}")


def ods(*sheets):
    def cell(value):
        kind = f'"float" office:value="{value}"' if value[0].isdigit() else '"string"'
        text = f"<text:p>{value}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    def rows(text):
        lines = ("".join(map(cell, line.split(","))) for line in text.split())
        return "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)

    tables = (
        f'<table:table table:name="S{n}">{rows(s)}</table:table>' for n, s in enumerate(sheets)
    )
    with zipfile.ZipFile("t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f"<office:spreadsheet>{''.join(tables)}</office:spreadsheet>")
    return "t.ods"


def test_workbooks():
    table = "a,b,y 0,0,0 0,1,1 1,0,1 1,1,1"
    assert function_of(ods("", table)) == function_of("or.xlsx") == ("a,b", {"y": "0111"})
    assert "several sheets are filled: S0, S1" in error_of(f"table {ods(table, table)}")
    assert "t.ods:3" in error_of(f"table {ods(table.replace('0,1,1', '0,q,1'))}")
    assert "cannot open this workbook" in error_of(f"table {saved('a,b,y', 't.xlsx')}")


def test_a_workbooks_row_of_errors_is_not_dropped():
    errors = "".join(f'<c r="{column}6" t="e"><v>#N/A</v></c>' for column in "ABC")
    with zipfile.ZipFile("or.xlsx") as old, zipfile.ZipFile("t.xlsx", "w") as new:
        for name in old.namelist():
            more = f'<row r="6">{errors}</row></sheetData>'.encode()
            new.writestr(name, old.read(name).replace(b"</sheetData>", more))
    assert "t.xlsx:6" in error_of("table t.xlsx")


# Machines, and what is written


def column_of(line, name):
    return "".join(map(str, pd.read_csv(command(f"{line} -o r.csv") and "r.csv")[name]))


def test_a_table_of_next_states_runs():
    assert column_of("run toggle.csv t=1,1,0,1", "q") == "0100"
    assert column_of("run toggle.csv t=1,1,0,1 --start q=1", "q") == "1011"
    assert column_of(f"run {saved('Q,Q+ / 0,1 / 1,0')} --ticks 3", "Q") == "010"
    assert "A cycle of 3 ticks" in command("run count3.csv").stdout
    assert gatesim.load("toggle.csv").run({"t": [1, 0, 0]}).tolist() == [[0], [1], [1]]


@pytest.mark.parametrize("name", ["serial_adder", "sequence_detector", "counter", "memory"])
def test_a_circuits_state_table_runs_as_the_circuit(name):
    command(f"table {name} -o t.csv")
    for wire in gatesim.load(name).netlist.outputs:
        ours, theirs = (column_of(f"run {each} --random 60", wire) for each in ("t.csv", name))
        assert ours == theirs


def test_reaching_an_open_row_is_an_error():
    saved("S,R,Q,Q+ / 0,0,0,0 / 0,0,1,1 / 0,1,X,0 / 1,0,X,1 / 1,1,X,X")
    assert column_of("run t.csv S=1,0,0,0 R=0,0,1,0", "Q") == "0110"
    assert "tick 1 the machine reaches the row S=1 R=1 Q=1" in error_of("run t.csv S=1,1 R=0,1")
    assert "S=1 R=1 Q=0" in error_of("draw t.csv --states")
    assert command("draw count3.csv --states").stdout.count(" -> ") == 3


def test_a_clocked_circuit_is_checked_against_a_books_state_table():
    saved("inputs: [t]\noutputs: [q]\ngates:\n  q: DELAY(n)\n  n: t ^ q", "toggle.yaml")
    for last, status in ((0, 0), (1, 1)):
        saved(f"T,Q,Q+ / 0,0,0 / 0,1,1 / 1,0,1 / 1,1,{last}")
        assert command("check toggle.yaml --against t.csv").exit_code == status


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.txt", "t.md"])
def test_a_table_keeps_an_ascending_buss_value(name):
    command(f"table ascending.v -o {name}")
    assert "y=2 " in command(f"trace {name} a=1").stdout
    saved(Path("ascending.v").read_text().replace("0:2", "2:0"), "descending.v")
    for circuit in ("ascending.v", "descending.v"):
        assert command(f"check {circuit} --against {name}").exit_code == 0


# The property


def changed_table(rng):
    """A random function's table after some changes, each of which leaves a trace in the file."""
    width, count = rng.randint(2, 4), rng.choice([1, 1, 2, 3])
    names = [*rng.choice(["abcd", "ABCD", "pqrs", ["x1", "x2", "x3", "x4"]])[:width]]
    names += rng.choice([["sum", "carry", "zero"], ["y1", "y2", "y3"], [*"UGE"]])[:count]
    rows = [[*row, *rng.choices((0, 1), k=count)] for row in all_rows(width)]
    if rng.random() < 0.5:
        rng.shuffle(rows)
    for _ in range(rng.choice([0, rng.randrange(len(rows) // 2)])):
        rows.pop(rng.randrange(len(rows)))
    wanted = {(tuple(row[:width]), tuple(row[width:])) for row in rows}
    lines, change = [names, *rows], rng.choice(["none", "label", "header", "side"])
    if change == "label" and count == 1:
        names[-1], place = rng.choice(["label", "class", "y"]), rng.randrange(width)
        for line in lines:
            line.insert(place, line.pop())
        if [tuple(row[:width]) for row in rows] == all_rows(width):
            return changed_table(rng)  # it is the table of another function, just as well
    lines = {"header": rows, "side": zip(*lines, strict=True)}.get(change, lines)
    separator = rng.choice([",", ";", "\t", " "])
    return "".join(separator.join(map(str, line)) + "\n" for line in lines), wanted


@pytest.mark.parametrize("only_bits", [False, True])
def test_a_changed_table_gives_its_function_or_no_answer(only_bits):
    answered = 0
    for seed in range(1000):
        text, wanted = changed_table(random.Random(seed))
        try:
            samples = read_samples(Source("t.csv", text), only_bits=only_bits)
        except GatesimError:
            continue
        rows = zip(map(tuple, samples.points), map(tuple, samples.labels), strict=True)
        assert set(rows) == wanted, text
        answered += 1
    assert answered > 400
