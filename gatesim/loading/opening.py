"""One load in progress. It gives the language what lies above it: files and trained gates."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from gatesim.formats.registry import YAML_SUFFIXES, circuit_stem, read_netlist, suffix_of
from gatesim.language.catalogue import Catalogue
from gatesim.language.definition import Definition, Training, read_definition
from gatesim.language.elaborate import elaborate
from gatesim.language.sizing import least_cost
from gatesim.language.syntax import Snippet
from gatesim.loading import forms
from gatesim.loading.forms import is_path
from gatesim.model.netlist import Netlist, default_inputs
from gatesim.perceptron import USUAL, Conventions, Perceptron
from gatesim.support.access import ANYWHERE, Access, real_path
from gatesim.support.errors import GatesimError, suggest
from gatesim.support.files import read_source
from gatesim.support.limits import MAX_NESTING


class Loading:
    """The files that a load has opened, and those that it may open."""

    bundled_names = staticmethod(forms.bundled_names)

    def __init__(self, access: Access = ANYWHERE, defaults: Conventions = USUAL) -> None:
        self.catalogue = Catalogue(self, least_cost, elaborate)
        self._access = access
        self._defaults = defaults
        self.files: dict[str, None] = {}  # those that were named by a path, in order
        self.targets: list[Netlist] = []  # of `train:`
        self._opened: dict[str, Definition | Netlist] = {}
        self._opening: dict[str, str] = {}  # real path: the name that it was given by
        self._trained: dict[tuple[object, ...], Perceptron] = {}

    def bundled(self, name: str) -> Definition:
        if name.lower() not in forms.bundled_names():
            # A submission is not told what lies in the working folder.
            advice = _advice_on_spelling(name) if self._access.confine else _advice_on(name)
            raise GatesimError(f"there is no bundled circuit '{name[:40]}'", help=advice)
        circuit = self.open(forms.bundled_path(name.lower()), USUAL)
        assert isinstance(circuit, Definition)
        return circuit

    def open(self, path: Path, defaults: Conventions | None = None) -> Definition | Netlist:
        real = real_path(path)
        if real in self._opening:
            chain = list(self._opening.values())[list(self._opening).index(real) :]
            message = f"'{chain[0]}' uses itself: {' -> '.join(chain)} -> {path.name}"
            raise GatesimError(message, help="move what the files share into another file")
        if len(self._opening) > MAX_NESTING:
            message = f"files use one another more than {MAX_NESTING} levels deep"
            raise GatesimError(message, help="that is gatesim's limit")
        if real not in self._opened:
            self._opening[real] = path.name
            self._opened[real] = self._read(path, defaults or self._defaults)
            del self._opening[real]
        return self._opened[real]

    def _read(self, path: Path, defaults: Conventions) -> Definition | Netlist:
        if suffix_of(path) not in YAML_SUFFIXES:
            netlist = read_netlist(path, self._access)
            self.files |= dict.fromkeys(netlist.files)
            return netlist
        top = read_definition(read_source(path), circuit_stem(path), defaults)
        for scope in (top, *top.local_definitions()):
            _offer(scope, [(circuit_stem(entry.text), self.reach(entry)) for entry in scope.uses])
        return top

    def reach(self, entry: Snippet) -> Definition | Netlist:
        """The circuit that a file names, relative to that file."""
        try:
            if not is_path(entry.text):
                return self.bundled(entry.text)
            path = Path(entry.source.name).parent / entry.text
            self._access.check(path, entry.text)
            self.files[str(path)] = None
            return self.open(path)
        except GatesimError as error:
            error.location = error.location or entry.source.at(entry.line, entry.text)
            raise

    def train(self, training: Training, inputs: Sequence[str], scope: Definition) -> Perceptron:
        from gatesim.learn.lesson import train_gate
        from gatesim.loading.trained_gates import read_target

        try:
            bits, circuit = read_target(training.target, inputs, scope, self.catalogue, self.reach)
            self.targets += [circuit] if circuit else []
            key = bits, scope.levels, *training.settings.items()
            if key not in self._trained:
                self._trained[key] = train_gate(bits, training.settings, scope.levels)
        except GatesimError as error:
            error.location = error.location or training.place
            raise
        return self._trained[key]


def _advice_on(name: str) -> str:
    """What a word that names no bundled circuit may have been meant as."""
    if os.path.isdir(name):
        return f"that is a folder; name its files, as in {name}/*.yaml"
    for path in sorted(Path().glob("*.*"), key=lambda path: path.suffix not in YAML_SUFFIXES):
        if name in (circuit_stem(path), path.stem):
            return f"did you mean '{path.name}'?"
    if "\n" in name:
        return "save the text as a .yaml file, and give that file's name"
    if re.fullmatch("[01-]{2,}", name):
        inputs = ", ".join(default_inputs(len(name).bit_length() - 1))
        return f"""for a bit string, write -e 'TABLE("{name}", {inputs})'"""
    if re.search("[&|^~<>=( +'!→]", name):
        return "an expression follows -e, as in -e 'a & b'; in Python, use gatesim.parse"
    return _advice_on_spelling(name)


def _advice_on_spelling(name: str) -> str:
    otherwise = "'gatesim list' shows them; a file needs its extension, as in mine.yaml"
    return suggest(name, forms.bundled_names(), otherwise)


def _offer(scope: Definition, files: list[tuple[str, Definition | Netlist]]) -> None:
    """Let a definition call what it uses: by name, else by the file's name, else its `circuits`."""
    whole = [(stem, c) for stem, c in files if isinstance(c, Netlist) or c.outputs is not None]
    inner = [item for _, c in files if isinstance(c, Definition) for item in c.circuits.items()]
    for rank in (inner, whole, [(circuit.name, circuit) for _, circuit in whole]):
        offers: dict[str, list[Definition | Netlist]] = {}
        for name, circuit in rank:
            if circuit not in offers.setdefault(name, []):
                offers[name].append(circuit)
        scope.used.update(offers)
