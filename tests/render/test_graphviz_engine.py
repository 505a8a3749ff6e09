import os
import sys

import pytest

from gatesim.render.diagram import pictures as graphviz_engine
from gatesim.render.diagram.pictures import render
from gatesim.support.errors import GatesimError

GRAPH = "digraph { a -> b }"


@pytest.fixture
def broken_pygraphviz(tmp_path, monkeypatch):
    (tmp_path / "pygraphviz.py").write_text("raise ImportError('libX11.so.6 is missing')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))


def test_it_needs_no_program_on_the_path_and_prints_nothing(monkeypatch, capfd):
    monkeypatch.setenv("PATH", "")
    assert render(GRAPH, "png").startswith(b"\x89PNG")
    assert capfd.readouterr() == ("", "")


def test_a_machine_with_no_fonts_still_gets_letters(tmp_path, monkeypatch):
    (tmp_path / "none.conf").write_text("<fontconfig></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "none.conf"))
    # With no font, every letter is the same empty box.
    assert render("digraph { a }", "png") != render("digraph { b }", "png")


def test_files_in_the_current_folder_are_not_imported(tmp_path, monkeypatch):
    (tmp_path / "pygraphviz.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    assert b"<svg" in render(GRAPH, "svg")


def test_with_neither_engine_the_cause_is_named(broken_pygraphviz):
    with pytest.raises(GatesimError, match=r"(?s)libX11.*install Graphviz"):
        render(GRAPH, "svg")


def test_dot_stands_in_for_pygraphviz(broken_pygraphviz, tmp_path):
    (tmp_path / "dot").write_text(f"#!{sys.executable}\nimport sys; print(sys.argv[1], input())")
    os.chmod(tmp_path / "dot", 0o755)
    assert render(GRAPH, "svg").decode().strip() == f"-Tsvg {GRAPH}"


def test_a_failure_or_a_long_layout_is_an_error(monkeypatch):
    with pytest.raises(GatesimError, match="could not lay out"):
        render("digraph {", "svg")
    monkeypatch.setattr(graphviz_engine, "_LONGEST_LAYOUT", 0)
    with pytest.raises(GatesimError, match="did not finish"):
        render(GRAPH, "svg")
