"""Loading and saving: what a name, a path or a piece of text stands for.

The loader stands above the stages, and gives the language its files and its trained gates.
"""

from __future__ import annotations

import gc
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path

from gatesim import library
from gatesim.language.catalogue import Catalogue
from gatesim.language.definition import Definition, read_definition
from gatesim.language.elaborate import elaborate
from gatesim.language.statements import Training
from gatesim.language.syntax import Snippet
from gatesim.model.errors import GatesimError, Source, listed, suggest
from gatesim.model.files import PathLike, read_source, write_file
from gatesim.model.limits import MAX_NESTING
from gatesim.model.netlist import Netlist
from gatesim.model.perceptron import Perceptron
from gatesim.model.stock import STOCK_GATES

YAML_SUFFIXES = (".yaml", ".yml")
TABLE_SUFFIXES = (".csv", ".tsv")

Params = Mapping[str, object] | None


def load_netlist(
    name_or_path: PathLike,
    params: Params = None,
    *,
    confine: Path | None = None,
    forbidden: Collection[Path] = (),
    from_scratch: bool = False,
) -> Netlist:
    """A bundled circuit, or a file in the format that its extension names.

    No `use:` may reach outside the folder `confine`, or any of the `forbidden` files. With
    `from_scratch`, the circuit may hold no stock gate, Boolean operator, TABLE, trained gate or
    bundled circuit.
    """
    name = os.fspath(name_or_path)
    loading = Loading(confine, forbidden)
    with _building():
        if isinstance(name_or_path, str) and not _is_path(name):
            circuit: Definition | Netlist = loading.bundled(name)
        else:
            if os.path.islink(name):
                loading.check_access(Path(name))
            circuit = loading.open(Path(name))
        if from_scratch:
            _check_from_scratch(circuit, loading.catalogue)
        if isinstance(circuit, Netlist):
            _checked_params(params, circuit.name, ())
            return circuit
        numbers = _checked_params(params, circuit.name, circuit.params)
        return loading.catalogue.netlist(circuit, numbers)


def load_expression(text: str, inputs: str | None = None, params: Params = None) -> Netlist:
    """An expression as a circuit. `inputs` declares its inputs, as in `a[8], b[8]`."""
    return load_spec_expression(text, inputs, params)


def load_spec_expression(text: str, inputs: int | str | None, params: Params) -> Netlist:
    from gatesim.language.standalone import expression_netlist

    numbers = _checked_params(params, "-e", params or ())
    source = Source("-e", text)
    with _building():
        scope, ports = Definition("expression", source), _ports(inputs, numbers)
        return expression_netlist(Snippet(text, source), ports, numbers, Loading().catalogue, scope)


def load_spec(
    text: str, inputs: int | str | None = None, outputs: str | None = None, params: Params = None
) -> Netlist:
    """A bit string, a stock gate's name, a circuit, a CSV table or, failing those, an expression.

    `inputs` and `outputs` name the ports of what has none, and pick the columns of a table.
    """
    from gatesim.language.standalone import bits_netlist, is_bit_string, stock_gate_netlist

    word = text.strip()
    if is_bit_string(word) or word.upper() in STOCK_GATES:
        ports = _ports(inputs, _checked_params(params, word, params or ()))
        names = _ports(outputs, {}) if outputs else None
        if isinstance(names, int) or (names and len(names) > 1):
            raise GatesimError(f"'{word[:40]}' has one output", help="give one name, or none")
        output = names[0] if names else None
        if is_bit_string(word):
            return bits_netlist(word, ports, output)
        return stock_gate_netlist(word.upper(), ports, output)
    if not names_circuit(word):
        return load_spec_expression(text, inputs, params)
    if Path(word).suffix.lower() in TABLE_SUFFIXES:
        from gatesim.formats.csv_table import read_csv_netlist

        return read_csv_netlist(word, inputs, outputs)
    return load_netlist(word, params)


def save_netlist(netlist: Netlist, path: PathLike) -> None:
    """Write a file in the format that its extension names."""
    if Path(path).suffix.lower() in YAML_SUFFIXES:
        from gatesim.language.writer import write_yaml

        write_file(path, write_yaml(netlist))
    else:
        from gatesim.formats.registry import write_netlist

        write_netlist(netlist, path)


def names_circuit(word: str) -> bool:
    """Whether a word is meant as a file or a bundled name, rather than as an expression."""
    if word.isidentifier():
        return word in library.bundled_names() or len(word) > 2
    has_operator = re.search(r"[&|^<>=`]|\)$|^(not\s|~\s*\w+$)|\s(and|or|xor)\s\w+$", word)
    return _is_path(word) and (not has_operator or os.path.exists(word))


def _is_path(name: str) -> bool:
    return any(mark in name for mark in (".", "/", os.sep))


class Loading:
    """One load: the files that it has opened, and those that it may open."""

    def __init__(self, confine: Path | None = None, forbidden: Collection[Path] = ()) -> None:
        self.catalogue = Catalogue(self, elaborate)
        self._confine = None if confine is None else Path(os.path.realpath(confine))
        self._forbidden = forbidden
        self._opened: dict[str, Definition | Netlist] = {}
        self._opening: dict[str, str] = {}  # real path: the name that it was given by
        self._trained: dict[tuple[object, ...], Perceptron] = {}

    def bundled_names(self) -> list[str]:
        return library.bundled_names()

    def bundled(self, name: str) -> Definition:
        names = library.bundled_names()
        if name not in names:
            nearby = [path.name for path in Path().glob("*.*") if path.stem == name]
            otherwise = "'gatesim list' shows them; a file needs its extension, as in mine.yaml"
            advice = suggest(name, nearby or names, otherwise)
            raise GatesimError(f"there is no bundled circuit '{name}'", help=advice)
        circuit = self.open(library.bundled_path(name))
        assert isinstance(circuit, Definition)
        return circuit

    def open(self, path: Path) -> Definition | Netlist:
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
            self._opened[real] = self._read(path)
            del self._opening[real]
        return self._opened[real]

    def _read(self, path: Path) -> Definition | Netlist:
        if path.suffix.lower() not in YAML_SUFFIXES:
            from gatesim.formats.registry import read_netlist

            return read_netlist(path)
        top = read_definition(read_source(path), path.stem)
        pending = [top]
        while pending:
            scope = pending.pop()
            pending += scope.circuits.values()
            _offer(scope, [(Path(entry.text).stem, self.reach(entry)) for entry in scope.uses])
        return top

    def reach(self, entry: Snippet) -> Definition | Netlist:
        """The circuit that a file names, relative to that file."""
        try:
            if not _is_path(entry.text):
                return self.bundled(entry.text)
            path = Path(entry.source.name).parent / entry.text
            self.check_access(path)
            return self.open(path)
        except GatesimError as error:
            error.location = error.location or entry.source.at(entry.line, entry.text)
            raise

    def check_access(self, path: Path) -> None:
        """Refuse a file before it is opened, so that no error can show its text."""
        real = Path(_real_path(path))
        if self._confine and not real.is_relative_to(self._confine):
            message = f"'{path.name}' is outside this circuit's folder"
            raise GatesimError(message, help="use only files in the same folder, or below it")
        exists = os.path.exists(real)
        if exists and any(os.path.exists(f) and real.samefile(f) for f in self._forbidden):
            message = f"'{path.name}' may not be used by this circuit"
            raise GatesimError(message, help="define what you need under circuits:")
        if exists and not real.is_file():
            raise GatesimError(f"'{path.name}' is not a file", help="name a circuit file")

    def train(self, training: Training, inputs: Sequence[str], scope: Definition) -> Perceptron:
        from gatesim.learn.gate import train_gate
        from gatesim.trained_gates import target_bits

        try:
            bits = target_bits(training.target, inputs, scope, self)
            key = bits, scope.levels, *training.settings.items()
            if key not in self._trained:
                self._trained[key] = train_gate(bits, training.settings, scope.levels)
        except GatesimError as error:
            error.location = error.location or training.place
            raise
        return self._trained[key]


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


def _check_from_scratch(circuit: Definition | Netlist, catalogue: Catalogue) -> None:
    from gatesim.language.scratch import ADVICE, check_from_scratch

    def is_own(candidate: Definition | Netlist) -> bool:
        path = Path(candidate.source.name if candidate.source else "")
        if isinstance(candidate, Netlist):
            return path.suffix.lower() == ".th"  # the other formats are made of stock gates
        return not Path(_real_path(path)).is_relative_to(library.FOLDER)

    if not is_own(circuit):
        kind = "Boolean netlist" if isinstance(circuit, Netlist) else "bundled circuit"
        raise GatesimError(f"the {kind} '{circuit.name}' is not allowed from scratch", help=ADVICE)
    if isinstance(circuit, Definition):
        check_from_scratch(circuit, catalogue, is_own)


def _checked_params(params: Params, owner: str, known: Collection[str]) -> dict[str, int]:
    numbers = {}
    for name, value in (params or {}).items():
        if name not in known:
            otherwise = f"its params are {listed(known)}" if known else "it has no params"
            advice = suggest(name, known, otherwise)
            raise GatesimError(f"'{owner}' has no param '{name}'", help=advice)
        if not isinstance(value, Integral):
            raise GatesimError(f"param '{name}' must be a whole number, not {value!r}")
        numbers[name] = int(value)
    return numbers


def _ports(given: int | str | None, numbers: Mapping[str, int]) -> list[str] | int | None:
    from gatesim.language.ports import parse_ports

    if not isinstance(given, str):
        return given
    return int(given) if re.fullmatch(r"\s*[0-9]{1,18}\s*", given) else parse_ports(given, numbers)


@contextmanager
def _building() -> Iterator[None]:
    """A load makes millions of objects and no garbage, so the collector would only slow it."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    except RecursionError:
        advice = "name some inner wires, or use fewer levels of sub-circuits"
        raise GatesimError("this circuit nests too deeply", help=advice) from None
    finally:
        if was_collecting:
            gc.enable()
