"""One load in progress. It gives the language what lies above it: files and trained gates."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from gatesim.formats.registry import YAML_SUFFIXES, circuit_stem, read_netlist, suffix_of
from gatesim.language.catalogue import Catalogue
from gatesim.language.definition import Definition, Training, read_definition
from gatesim.language.elaborate import elaborate
from gatesim.language.sizing import least_cost
from gatesim.language.syntax import Snippet
from gatesim.loading import library
from gatesim.loading.forms import UseRefused, is_path
from gatesim.model.netlist import Netlist, default_inputs
from gatesim.perceptron import USUAL, Conventions, Perceptron
from gatesim.support.errors import GatesimError, suggest
from gatesim.support.files import read_source
from gatesim.support.limits import MAX_NESTING


class Loading:
    """The files that a load has opened, and those that it may open."""

    bundled_names = staticmethod(library.bundled_names)

    def __init__(
        self,
        confine: Path | None = None,
        forbidden: Collection[Path] = (),
        defaults: Conventions = USUAL,
    ) -> None:
        self.catalogue = Catalogue(self, least_cost, elaborate)
        self._confine = None if confine is None else Path(os.path.realpath(confine))
        self._forbidden = forbidden
        self._defaults = defaults
        self.files: dict[str, None] = {}  # those that were named by a path, in order
        self.targets: list[Netlist] = []  # of `train:`
        self._opened: dict[str, Definition | Netlist] = {}
        self._opening: dict[str, str] = {}  # real path: the name that it was given by
        self._trained: dict[tuple[object, ...], Perceptron] = {}

    def bundled(self, name: str) -> Definition:
        if name.lower() not in library.bundled_names():
            # A submission is not told what lies in the working folder.
            advice = _advice_on_spelling(name) if self._confine else _advice_on(name)
            raise GatesimError(f"there is no bundled circuit '{name[:40]}'", help=advice)
        circuit = self.open(library.bundled_path(name.lower()), USUAL)
        assert isinstance(circuit, Definition)
        return circuit

    def open(self, path: Path, defaults: Conventions | None = None) -> Definition | Netlist:
        real = _real_path(path)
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
            return read_netlist(path)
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
            self.check_access(path, entry.text)
            self.files[str(path)] = None
            return self.open(path)
        except GatesimError as error:
            error.location = error.location or entry.source.at(entry.line, entry.text)
            raise

    def check_access(self, path: Path, as_written: str) -> None:
        """Refuse a file before it is opened, so that no error can show its text."""
        real = Path(_real_path(path))
        if self._confine and not real.is_relative_to(self._confine):
            message = f"'{as_written}' is outside this circuit's folder"
            raise UseRefused(message, help="use only files in the same folder, or below it")
        exists = os.path.exists(real)
        if exists and any(os.path.exists(f) and real.samefile(f) for f in self._forbidden):
            message = f"'{as_written}' may not be used by this circuit"
            raise UseRefused(message, help="define what you need under circuits:")
        if exists and not real.is_file():
            raise GatesimError(f"'{as_written}' is not a file", help="name a circuit file")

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
    return suggest(name, library.bundled_names(), otherwise)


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


def _real_path(path: Path) -> str:
    try:
        return os.path.realpath(path)
    except ValueError:
        raise GatesimError(f"'{path}' is not a file's name", help="check it") from None
