"""`train:` in a circuit file: from its target to the table that the gate must learn."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gatesim.language.catalogue import BuiltIn, Callee, Catalogue
from gatesim.language.definition import Definition
from gatesim.language.standalone import expression_netlist
from gatesim.language.syntax import Call, Snippet
from gatesim.loading.forms import Form, form_of
from gatesim.logic.graph import Logic
from gatesim.logic.lower import Lowered
from gatesim.logic.truth import checked_bits
from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist
from gatesim.model.stock import STOCK_GATES, stock_netlist
from gatesim.simulate.bit_parallel import columns
from gatesim.simulate.rows import AllRows
from gatesim.support.errors import GatesimError, counted

MAX_TRAINED_INPUTS = 16


def read_target(
    target: Snippet,
    inputs: Sequence[str],
    scope: Definition,
    catalogue: Catalogue,
    reach: Callable[[Snippet], Callee],
) -> tuple[str, Netlist | None]:
    """The target's output on every row, and its circuit. Names and paths are the file's."""
    if not 1 <= len(inputs) <= MAX_TRAINED_INPUTS:
        message = f"a trained gate takes 1 to {MAX_TRAINED_INPUTS} inputs, not {len(inputs):,}"
        raise GatesimError(message, help="train a wider one with 'gatesim train', and use: it")
    form, call = form_of(target.text, inputs), Call(target.text, [], [], 0)
    if form is Form.BITS:
        circuit = None
    elif form is Form.EXPRESSION and (target.text in inputs or not target.text.isidentifier()):
        circuit = expression_netlist(target, inputs, {}, catalogue, scope)
    else:
        is_file = form in (Form.FILE, Form.TABLE)
        callee = reach(target) if is_file else catalogue.find(scope, call, target)
        if not isinstance(callee, BuiltIn):
            circuit = catalogue.called(callee, call, {}, target)
        elif callee.name in STOCK_GATES:
            circuit = stock_netlist(callee.name, len(inputs))
        else:
            target.fail(0, f"{callee.name} is not a target", 'write the bits: target: "0110"')
    bits = _table(circuit, inputs) if circuit else checked_bits(target.text, len(inputs))
    if "-" in bits:
        raise GatesimError(
            f"the target leaves {counted(bits.count('-'), 'row')} open",
            help="give 0 or 1 for every row, so that the circuit's table never depends on training",
        )
    return bits, circuit


def require_rows(netlist: Netlist) -> None:
    """A circuit is a target only if its inputs are bits, and settle its outputs."""
    no_table = f"so '{netlist.name}' has no table of rows to learn"
    if netlist.is_clocked:
        advice = "save its state table with 'gatesim table', and train on that file"
        raise GatesimError(f"a delay makes the outputs depend on the past, {no_table}", help=advice)
    if real := [wire for wire in netlist.inputs if wire in netlist.real]:
        advice = "train on a CSV file of points and their outputs"
        raise GatesimError(f"'{real[0]}' is a real input, {no_table}", help=advice)


def _table(netlist: Netlist, inputs: Sequence[str]) -> str:
    require_rows(netlist)
    if (len(netlist.inputs), len(netlist.outputs)) != (len(inputs), 1):
        has = (
            f"{counted(len(netlist.inputs), 'input')} and {counted(len(netlist.outputs), 'output')}"
        )
        advice = f"this gate needs a target with {counted(len(inputs), 'input')} and 1 output"
        raise GatesimError(f"the target has {has}", help=advice)
    wiring, logic = flatten(netlist), Logic(len(inputs))
    wiring.require_bits("a trained gate's target", 'write its bits, as in train: "0110"')
    literals = list(logic.inputs)
    if netlist.named_ports and set(netlist.inputs) == set(inputs):
        literals = [literals[inputs.index(name)] for name in netlist.inputs]
    lowered, rows = Lowered(wiring, logic, literals), AllRows(len(inputs))
    ones, free = columns(logic, [*lowered.outputs, *lowered.dont_cares], rows)
    return "".join("-" if free >> row & 1 else str(ones >> row & 1) for row in range(rows.count))
