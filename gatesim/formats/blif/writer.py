"""Writing BLIF. A perceptron is one cover while that is small, and two-input gates otherwise."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache

from gatesim.formats.legal_names import CONTROL
from gatesim.formats.writing import Dialect, Module, hierarchy, small_gates
from gatesim.logic.lower import rule_logic
from gatesim.logic.truth import all_ones, input_tables, prime_cover
from gatesim.model.netlist import Netlist
from gatesim.perceptron import IntegerRule

_DIALECT = Dialect(
    "BLIF", rf"[\s#=\\{CONTROL}]|^\$", input_may_be_output=True, holds_dont_cares=True
)
_CLOCKED_DIALECT = _DIALECT._replace(title="BLIF with latches", holds_dont_cares=False)
_WIDEST_COVER = 12  # Yosys reads none wider
_MOST_ROWS = 128


def blif_text(netlist: Netlist) -> str:
    netlist = (_CLOCKED_DIALECT if netlist.is_clocked else _DIALECT).fitted(netlist)
    lines = _flat_with_dont_cares(netlist) if netlist.dont_cares else _models(netlist)
    return "\n".join(lines) + "\n"


def _models(netlist: Netlist) -> Iterator[str]:
    models = hierarchy(netlist, _DIALECT)
    for title, module in models.values():
        yield f".model {title}"
        yield from _ports(module)
        for delay in module.delays:
            yield f".latch {delay.input} {delay.output} {delay.start if delay.start_known else 3}"
        for instance in module.instances:
            name, inner = models[instance.definition]
            pins = zip(inner.inputs + inner.outputs, module.connected(instance), strict=True)
            yield " ".join([".subckt", name, *(f"{port}={wire}" for port, wire in pins)])
        yield from _gates(module, None)
        yield from _buffers(module.copies)
        if module.wires == module.inputs and not (module.copies or module.instances):
            yield f".names {module.names.new('unused')}"  # ABC takes an empty model for a black box
        yield ".end"


def _flat_with_dont_cares(netlist: Netlist) -> Iterator[str]:
    """The `.exdc` network has the same ports, and each output is 1 where it does not matter."""
    module = Module(netlist, _DIALECT._replace(input_may_be_output=False))
    wiring = module.wiring
    yield f".model {_DIALECT.names().new(netlist.name)}"
    yield from _ports(module)
    yield from _gates(module, wiring.cone(wiring.outputs))
    yield from _buffers(module.copies)
    yield ".exdc"
    yield from _ports(module)
    module.part_from(module.outputs)
    yield from _gates(module, wiring.cone(node for node in wiring.dont_cares if node is not None))
    for name, dont_care in zip(module.outputs, wiring.dont_cares, strict=True):
        yield from (
            [f".names {name}"] if dont_care is None else _buffers([(name, module.wires[dont_care])])
        )
    yield ".end"


def _ports(module: Module) -> Iterator[str]:
    for keyword, names in ((".inputs", module.inputs), (".outputs", module.outputs)):
        if names:
            yield " ".join([keyword, *names])


def _buffers(copies: Sequence[tuple[str, str]]) -> Iterator[str]:
    return (f".names {wire} {name}\n1 1" for name, wire in copies)


def _narrowed(
    module: Module, nodes: Sequence[int] | None
) -> Iterator[tuple[str, list[str], IntegerRule]]:
    """The gates, with each wide AND or OR of literals split into as few covers as will do."""
    for output, inputs, perceptron in module.gates(nodes):
        rule = perceptron.rule
        is_wide = len(inputs) > _WIDEST_COVER and set(rule.weights) <= {-1, 1}
        is_or = is_wide and rule == _joined(rule.weights, True)
        if is_or or (is_wide and rule == _joined(rule.weights, False)):
            terms = deque(zip(inputs, rule.weights, strict=True))
            while len(terms) > _WIDEST_COVER:
                wires, weights = zip(*(terms.popleft() for _ in range(_WIDEST_COVER)), strict=True)
                terms.append((module.names.new(output), 1))
                yield terms[-1][0], list(wires), _joined(weights, is_or)
            inputs, rule = [wire for wire, _ in terms], _joined([sign for _, sign in terms], is_or)
        yield output, inputs, rule


def _joined(signs: Sequence[int], is_or: bool) -> IntegerRule:
    """The AND or the OR of wires, each inverted where its sign is -1."""
    return IntegerRule(tuple(signs), 1 - signs.count(-1) if is_or else signs.count(1))


def _gates(module: Module, nodes: Sequence[int] | None) -> Iterator[str]:
    for output, inputs, rule in _narrowed(module, nodes):
        if rows := _rows(rule):
            yield f".names {' '.join(inputs)} {output}\n{rows}"
            continue
        for gate in small_gates(output, inputs, rule, module.names):
            yield " ".join([".names", *gate.inputs, gate.output])
            if gate.inputs or not gate.inverted:  # the constant 0 has no rows
                cubes = ("01", "10") if gate.is_xor else (gate.cube,)
                yield from (f"{cube} {1 - gate.inverted}".lstrip() for cube in cubes)


@lru_cache(maxsize=4096)
def _rows(rule: IntegerRule) -> str:
    """A perceptron's cover, or nothing if it is constant or has no small one."""
    width = len(rule.weights)
    if width > _WIDEST_COVER:
        return ""
    logic, root = rule_logic(rule)
    if root < 2:
        return ""
    everything = all_ones(width)
    (table,) = logic.columns([root], input_tables(width), everything)
    for value, target in ((1, table), (0, table ^ everything)):
        if cubes := prime_cover(target, width, _MOST_ROWS):
            return "\n".join(f"{cube} {value}" for cube in cubes)
    return ""
