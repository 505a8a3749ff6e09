"""The one resolver: what a name, a path, a text or a Python object stands for."""

from __future__ import annotations

import gc
import os
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gatesim.formats.registry import VERILOG_SUFFIXES, YAML_SUFFIXES, read_netlist, suffix_of
from gatesim.loading import forms
from gatesim.loading.forms import Form, form_of, form_of_file, is_path
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist, default_inputs
from gatesim.perceptron import USUAL, Conventions, Perceptron
from gatesim.support.access import Access
from gatesim.support.errors import ExpressionSource, GatesimError, listed, suggest
from gatesim.support.files import PathLike, read_source

if TYPE_CHECKING:
    from gatesim.formats.csv.samples import Samples
    from gatesim.language.catalogue import Catalogue
    from gatesim.language.definition import Definition

Params = Mapping[str, object] | None
Inputs = int | str | Sequence[str] | None
Outputs = str | Sequence[str] | None

SCORES_AS_CLASSES = "the class is the highest score, and a lone score is on above 0"
_OF_NETWORKS = ("classes",)  # their params


class Target(NamedTuple):
    """A function as rows. `is_sampled` is true of rows that someone listed."""

    name: str
    samples: Samples
    is_sampled: bool = True


def is_table(spec: Any) -> bool:
    """Whether this is a table whose columns are still to be chosen: a file, or a data frame."""
    if isinstance(spec, str | os.PathLike):
        return (form_of if isinstance(spec, str) else form_of_file)(os.fspath(spec)) is Form.TABLE
    return hasattr(spec, "iloc")


def is_expression_text(text: str, inputs: Inputs = None) -> bool:
    return form_of(text, _declared(inputs)) is Form.EXPRESSION


def _declared(inputs: Inputs) -> list[str]:
    return re.split(r"\s*,\s*", inputs.strip()) if isinstance(inputs, str) else []


def table_name(table: object) -> str:
    return Path(table).stem if isinstance(table, str | os.PathLike) else "table"


def resolve(
    spec: Any,
    inputs: Inputs = None,
    outputs: Outputs = None,
    params: Params = None,
    **reading: Any,
) -> Netlist | Target:
    """A circuit or a table, from text in any `Form`, a path, or an object that holds one.

    `inputs` and `outputs` name the ports of what has none, and pick the columns of a table.
    `reading` is the other options of `read_samples`.
    """
    if is_table(spec):
        from gatesim.formats.csv.samples import read_samples

        return Target(table_name(spec), read_samples(spec, inputs, outputs, **reading))
    if isinstance(spec, os.PathLike):
        return load_netlist(spec, params)
    if isinstance(spec, str):
        return _resolve_text(spec.strip(), inputs, outputs, params)
    if isinstance(netlist := getattr(spec, "netlist", spec), Netlist):
        return netlist
    if isinstance(spec, Perceptron):
        draft = Draft("perceptron", levels=spec.levels)
        wires = [draft.input(name) for name in default_inputs(len(spec.weights))]
        draft.output(draft.gate("y", wires, spec))
        return draft.finish(named_ports=False)
    if hasattr(spec, "samples"):
        return Target("table", spec.samples())
    raise GatesimError(
        f"gatesim cannot take a Python {type(spec).__name__} here",
        help="give a circuit, a table, a path, a bit string or an expression",
    )


def as_netlist(
    spec: object, inputs: Inputs = None, outputs: Outputs = None, params: Params = None
) -> Netlist:
    """What `resolve` finds, as a circuit. The rows that a table leaves out are don't-cares."""
    found = resolve(spec, inputs, outputs, params, only_bits=True)
    if isinstance(found, Netlist):
        return found
    from gatesim.formats.csv.circuit import netlist_from_samples

    return netlist_from_samples(found.samples, found.name)


def _resolve_text(word: str, inputs: Inputs, outputs: Outputs, params: Params) -> Netlist:
    match form_of(word, _declared(inputs)):
        case Form.BITS | Form.STOCK_GATE:
            return _load_function(word, inputs, outputs, params)
        case Form.NAME | Form.FILE | Form.TABLE:
            return load_netlist(word, params)
        case Form.EXPRESSION:
            return load_expression(word, inputs, params)


def load_netlist(
    name_or_path: PathLike,
    params: Params = None,
    *,
    confine: Path | None = None,
    forbidden: Collection[Path] = (),
    rivals: Collection[Path] = (),
    from_scratch: bool = False,
    defaults: Conventions = USUAL,
    amend: Callable[[Definition], None] | None = None,
) -> Netlist:
    """A bundled circuit, or a file in the format that its extension names.

    No `use:` or include may reach outside the folder `confine`, or any of the `forbidden` files,
    and no module is looked for among the `rivals`. A text under `top` in `params` names Verilog's
    top module. With `from_scratch`, the circuit may hold no stock gate, Boolean operator, TABLE,
    trained gate or bundled circuit.
    `defaults` hold for each YAML file that is not bundled, unless it has its own.
    `amend` may change a YAML file's definition before its gates are made.
    """
    name = os.fspath(name_or_path)
    if is_path(name) and os.path.isdir(name):
        advice = f"name its files, as in {os.path.join(name, '*.yaml')}"
        raise GatesimError(f"'{name}' is a folder", help=advice)
    access = Access(confine, forbidden, rivals)
    if is_path(name) and os.path.islink(name):
        access.check(Path(name), Path(name).name)
    with building():
        if is_path(name) and not from_scratch:  # with no wait for the language to be imported
            if params and suffix_of(name) in VERILOG_SUFFIXES:
                return _load_verilog(Path(name), access, dict(params))
            if not params and suffix_of(name) not in YAML_SUFFIXES:
                return read_netlist(Path(name), access)

        from gatesim.loading.opening import Loading

        loading = Loading(access, defaults)
        if isinstance(name_or_path, str) and not is_path(name):
            circuit: Definition | Netlist = loading.bundled(name)
        else:
            circuit = loading.open(Path(name))
        if from_scratch:
            _check_from_scratch(circuit, loading.catalogue)
        if isinstance(circuit, Netlist):
            if not circuit.as_classes:
                _checked_params(params, circuit.name, ())
            elif _checked_params(params, circuit.name, _OF_NETWORKS).get("classes"):
                return circuit.as_classes()
            return circuit
        if amend:
            amend(circuit)
        numbers = _checked_params(params, circuit.name, circuit.params)
        netlist = loading.catalogue.netlist(circuit, numbers)
        loading.catalogue.check_uncalled(circuit)
        circuit.forget_gates()
        if loading.files or loading.targets:
            return replace(netlist, files=tuple(loading.files), trained_on=tuple(loading.targets))
        return netlist


def _load_verilog(path: Path, access: Access, params: dict[str, object]) -> Netlist:
    from gatesim.formats.verilog.reader import read_verilog

    top = str(params.pop("top")) if isinstance(params.get("top"), str) else None
    return read_verilog(path, access, _checked_params(params, path.stem, params), top)


def load_expression(
    text: str, inputs: Inputs = None, params: Params = None, circuit: Netlist | None = None
) -> Netlist:
    """An expression as a circuit. `inputs` declares its inputs, as in `a[8], b[8]`.

    A `circuit` at hand gives what the text leaves open: widths, real inputs and variables.
    """
    from gatesim.language.algebra import typed_netlist
    from gatesim.loading.opening import Loading

    numbers = _checked_params(params, "-e", params or ())
    with building():
        return typed_netlist(text, _ports(inputs, numbers), numbers, Loading().catalogue, circuit)


def _load_function(word: str, inputs: Inputs, outputs: Outputs, params: Params) -> Netlist:
    """The circuit of a bit string or a stock gate's name."""
    from gatesim.language.standalone import function_netlist

    ports = _ports(inputs, _checked_params(params, word, params or ()))
    names = _ports(outputs, {}) if outputs else None
    if isinstance(names, int) or (names and len(names) > 1):
        raise GatesimError(f"'{word[:40]}' has one output", help="give one name, or none")
    return function_netlist(word, ports, names[0] if names else None)


def params_of(text: str, given: Params = None) -> Collection[str]:
    """The params that a circuit declares, or the names that an expression could take as params.

    `top` is among them if it is `given`, and names a module of a Verilog file.
    It follows no `use:` and reports no error: loading does both, under its own rules.
    """
    from gatesim.language.definition import read_definition
    from gatesim.language.parser import parse_expression
    from gatesim.language.syntax import Ref, Snippet, walk

    word = text.strip()
    try:
        if form_of(word) is Form.EXPRESSION:
            root = parse_expression(Snippet(text, ExpressionSource(text))).root
            refs = [term for term in walk(root) if isinstance(term, Ref)]
            for ref in refs:  # which grows by the names in each index
                indices = (*ref.indices, ref.low) if ref.low else ref.indices
                refs += [term for index in indices for term in walk(index) if isinstance(term, Ref)]
            return {ref.name for ref in refs if not ref.indices}
        path = Path(word) if is_path(word) else forms.bundled_path(word.lower())
        if suffix_of(path) == ".onnx":
            return _OF_NETWORKS
        if suffix_of(path) in VERILOG_SUFFIXES and path.is_file():
            from gatesim.formats.verilog.reader import verilog_params

            with warnings.catch_warnings(action="ignore"):
                return verilog_params(path, Access(path.parent), (given or {}).get("top"))
        if suffix_of(path) in YAML_SUFFIXES and path.is_file():
            with building():
                return read_definition(read_source(path), path.stem).params
    except GatesimError:
        pass
    return ()


def _check_from_scratch(circuit: Definition | Netlist, catalogue: Catalogue) -> None:
    from gatesim.language.catalogue import check_from_scratch

    def is_own(candidate: Definition | Netlist) -> bool:
        if not isinstance(candidate, Netlist):
            return not forms.is_bundled(candidate)
        # All other formats but this one are made of stock gates.
        return candidate.source is not None and candidate.source.name.lower().endswith(".th")

    check_from_scratch(circuit, catalogue, is_own)


def _checked_params(params: Params, owner: str, known: Collection[str]) -> dict[str, int]:
    numbers = {}
    for name, value in (params or {}).items():
        if name == "top" and isinstance(value, str):
            message = f"--top chooses a module of a Verilog file, and '{owner}' is none"
            raise GatesimError(message, help="leave it out")
        if name not in known:
            otherwise = f"its params are {listed(known)}" if known else "it has no params"
            advice = suggest(name, known, otherwise)
            raise GatesimError(f"'{owner}' has no param '{name}'", help=advice)
        if not isinstance(value, Integral):
            raise GatesimError(f"param '{name}' must be a whole number, not {value!r}")
        numbers[name] = int(value)
    return numbers


def _ports(given: Inputs, numbers: Mapping[str, int]) -> list[str] | int | None:
    from gatesim.language.wires import parse_ports

    if given is None or isinstance(given, int):
        return given
    given = given if isinstance(given, str) else ", ".join(given)
    return int(given) if re.fullmatch(r"\s*[0-9]{1,18}\s*", given) else parse_ports(given, numbers)


@contextmanager
def building() -> Iterator[None]:
    """Loading or saving makes millions of objects and no garbage, so pause the collector."""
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
