"""threABC's `.th`: each gate is a line of wires, then a line of weights and a threshold."""

from __future__ import annotations

from collections.abc import Iterator

from gatesim.formats.legal_names import CONTROL
from gatesim.formats.reading import open_draft
from gatesim.formats.writing import Dialect, Module, whole_numbers
from gatesim.model.draft import Draft
from gatesim.model.netlist import Netlist
from gatesim.model.stock import add_constant
from gatesim.perceptron import Perceptron
from gatesim.support.errors import GatesimError, counted, suggest
from gatesim.support.files import PathLike
from gatesim.support.numbers import format_number, parse_number

_ONE = "CONST1"
_KEYWORDS = (".model", ".input", ".inputs", ".output", ".outputs", ".threshold", ".end")
_PORT_GATES = (((1,), 1), ((-1,), 0))
_DIALECT = Dialect(".th", rf"[\s{CONTROL}]|^\.", (_ONE,), holds_delays=False)


def read_threshold(path: PathLike) -> Netlist:
    draft, text = open_draft(path)
    statements = _statements(text)
    perceptrons: dict[tuple[str, ...], Perceptron] = {}
    gates: list[tuple[list[str], Perceptron, int]] = []
    line = 0
    for line, (word, *names) in statements:
        keyword = word.lower()
        if keyword == ".threshold" and names:
            numbers_line, words = next(statements, (line, []))
            if len(words) != len(names) or words[0].lower() in _KEYWORDS:
                wanted = f"{counted(len(names) - 1, 'weight')} and a threshold"
                advice = "put them on the line after .threshold"
                draft.fail(f"gate '{names[-1]}' needs {wanted}", numbers_line, help=advice)
            if (numbers := tuple(words)) not in perceptrons:
                perceptrons[numbers] = _perceptron(draft, numbers, numbers_line)
            gates.append((names, perceptrons[numbers], line))
        elif keyword in (".input", ".inputs"):
            for name in names:
                draft.input(name, line)
        elif keyword in (".output", ".outputs"):
            for name in names:
                draft.output(name, line)
        elif keyword == ".model" and not gates:
            draft.name = " ".join(names).removesuffix(".th") or draft.name
        elif keyword != ".end":
            advice = suggest(
                word, set(_KEYWORDS) - {keyword}, "a gate is '.threshold a b y', then '1 1 2'"
            )
            draft.fail(f"unexpected '{word}'", line, word, advice)
    if not line:
        draft.fail("the file holds no circuit", 1, help="list .input, .output and .threshold lines")
    _add_gates(draft, gates)
    return draft.finish()


def _statements(text: str) -> Iterator[tuple[int, list[str]]]:
    """The words of each line, but for comments and the free header."""
    started = False
    for line, statement in enumerate(text.split("\n"), 1):
        words = statement.split()
        if words and not words[0].startswith("#"):
            is_keyword = words[0].lower() in _KEYWORDS or (line > 1 and words[0][0] == ".")
            started = started or is_keyword
            if started:
                yield line, words


def _perceptron(draft: Draft, words: tuple[str, ...], line: int) -> Perceptron:
    numbers = []
    for word in words:
        try:
            is_small = len(word) < 19 and word.removeprefix("-").isdecimal()
            numbers.append(int(word) if is_small else parse_number(word))
        except GatesimError as error:
            draft.fail(error.message, line, word, error.help)
    return Perceptron(numbers[:-1], threshold=numbers[-1])


def _add_gates(draft: Draft, gates: list[tuple[list[str], Perceptron, int]]) -> None:
    """threABC starts with a buffer or an inverter for each output. Such a buffer is just a name."""
    leading = 0
    for output, (names, perceptron, _) in zip(draft.outputs, gates, strict=False):
        if names[1:] != [output] or (perceptron.weights, perceptron.threshold) not in _PORT_GATES:
            break
        leading += 1
    predefined = _ONE not in draft.driven and all(names[-1] != _ONE for names, _, _ in gates)
    if predefined and _ONE in draft.outputs:
        add_constant(draft, _ONE, 1)
    ordered = gates[leading:] + gates[:leading]
    for index, ((*inputs, output), perceptron, line) in enumerate(ordered, leading):
        if predefined and _ONE in inputs:
            draft.gate(output, *_without_one(inputs, perceptron), "", line)
        elif index >= len(gates) and perceptron.threshold:
            draft.alias(output, inputs[0], line)
        else:
            draft.gate(output, inputs, perceptron, "", line)


def _without_one(inputs: list[str], perceptron: Perceptron) -> tuple[list[str], Perceptron]:
    """Move the weight of the constant into the threshold."""
    pairs = [pair for pair in zip(inputs, perceptron.weights, strict=True) if pair[0] != _ONE]
    weights = [weight for _, weight in pairs]
    threshold = perceptron.boundary - sum(perceptron.weights) + sum(weights)
    return [wire for wire, _ in pairs], Perceptron(weights, threshold=threshold)


def threshold_text(netlist: Netlist) -> str:
    module = Module(_DIALECT.fitted(netlist), _DIALECT)
    lines = [
        "Threshold logic gate list written by gatesim",
        f".model {_DIALECT.names().new(netlist.name)}",
        " ".join([".input", *module.inputs]),
        " ".join([".output", *module.outputs]),
    ]
    # threABC takes the first gates for the outputs, so each output needs a buffer of its own.
    module.part_from(module.outputs, "_gate")
    lines += [f".threshold {wire} {name}\n1 1" for name, wire in module.copies]
    numbers: dict[int, str] = {}
    for output, inputs, perceptron in module.gates():
        if id(perceptron) not in numbers:
            weights, threshold = whole_numbers(perceptron)
            numbers[id(perceptron)] = " ".join(map(format_number, (*(weights or [0]), threshold)))
        lines.append(f".threshold {' '.join(inputs or [_ONE])} {output}\n{numbers[id(perceptron)]}")
    return "\n".join(lines) + "\n"
