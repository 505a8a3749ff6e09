"""What drives each wire of a module: its blocks, as logic or as delays, and its starts."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pyslang import ast

from gatesim.formats.clocks import Clocks, read_wires
from gatesim.formats.reading import drop_leftovers
from gatesim.formats.verilog.formulas import (
    ONE,
    ZERO,
    Bit,
    Gates,
    all_of,
    any_of,
    choose,
    choosing,
    examples,
    is_unknown,
    wire_bit,
)
from gatesim.formats.verilog.nets import Nets
from gatesim.formats.verilog.sources import Node
from gatesim.formats.verilog.statements import Mode, Process, Slot
from gatesim.model.buses import suffixed
from gatesim.model.netlist import Instance
from gatesim.model.stock import add_constant
from gatesim.support.errors import listed, note


class _Result(NamedTuple):
    """What a block leaves in a wire. A register may have asynchronous `resets`, with their bits."""

    bit: Bit
    block: Node
    unset: Bit = ZERO
    resets: list[tuple[Bit, Bit]] | None = None


class Drivers:
    def __init__(self, nets: Nets, clocks: Clocks) -> None:
        self.nets, self.clocks, self.draft = nets, clocks, clocks.draft
        self.fail, self.gates = nets.design.fail, Gates(clocks.draft)
        self.values: dict[str, Bit] = {}  # where an x may pass
        self.read_wires: list[str] = []  # where it may not, besides the nets' `operands`
        self._starts: dict[str, Bit] = {}
        # A loop's counter or a scratch variable is part of the circuit only if something reads it.
        self._offers: dict[str, list[_Result]] = {}
        self._registers: list[str] = []  # written with `<=`, and so kept in any case
        self._taken: set[str] = set()

    def claim(self, wire: str, line: int) -> str:
        if wire in self.draft.driven:
            first, line = sorted([self.draft.driven[wire], line])
            message = f"'{wire}' has two drivers, on lines {first} and {line}"
            advice = "assign it in one block or one assign only, and choose there with 'if' or '?:'"
            if wire in self.draft.inputs:
                message, advice = f"'{wire}' is an input, but is driven here", "make it an output"
            self.draft.fail(message, line, self.nets.name_of(wire), advice)
        return wire

    def drive(self, wire: str, bit: Bit, line: int) -> None:
        self.values[wire] = bit
        self.gates.drive(self.claim(wire, line), bit, line)

    def find_starts(self) -> None:
        """Run the initializers and `initial`. What no other block writes is then a constant."""
        nets, process = self.nets, Process(self.nets, Mode.INITIAL)
        others = [each for each in nets.members if type(each) is not ast.ContinuousAssignSymbol]
        for each in others:
            symbol = getattr(each, "internalSymbol", each)  # a port may have the initializer
            if type(symbol) is ast.VariableSymbol and each.initializer and nets.wires(symbol):
                keys = [(Slot.NOW, wire) for wire in nets.wires(symbol)]
                process.values.update(zip(keys, process.bits(each.initializer), strict=True))
        for block in filter(_is_initial, others):
            process.run(block.body)
        self._starts = process.results()
        if not all(bit.is_constant for bit in self._starts.values()):
            wire, node = next(iter(process.reads.items()))
            advice = "it is taken only once; to follow a signal, use a wire and 'assign'"
            self.fail(f"a start value must be a constant, but this reads '{wire}'", node, advice)
        written = _written(others) if self._starts else set()
        for symbol, wires in nets.by_symbol.items():
            if not (self._starts.keys().isdisjoint(wires) or symbol in written):
                nets.spellings.clear()
                for wire in wires:
                    nets[wire] = self._starts.get(wire) or process.unknown(symbol)
                    self._offer(wire, _Result(nets[wire], symbol))

    def add_block(self, block: Node) -> None:
        self.nets.design.check(body := block.body)
        timing = getattr(body, "timing", None)
        events: list[Node] = []
        if timing and not isinstance(timing, ast.DelayControl):
            body, events = body.stmt, getattr(timing, "events", [timing])
            events = [each for each in events if not isinstance(each, ast.ImplicitEventControl)]
        elif block.syntax.getFirstToken().rawText == "always":
            advice = "write 'always @*' for logic, or 'always @(posedge clk)' for registers"
            self.fail("this block waits for no signal, so it would run for ever", block, advice)
        edges = {event.edge.name in ("PosEdge", "NegEdge") for event in events}
        if any(event.iffCondition or event.edge.name == "BothEdges" for event in events):
            self.nets.refuse("'iff' or 'edge'", block, "use posedge, and 'if' inside the block")
        if len(edges) > 1:
            advice = "list only the clock and any resets, each with posedge or negedge"
            self.fail("this list mixes edges with plain wires", block, advice)
        (self._add_registers if any(edges) else self._add_logic)(block, body, events)

    def _add_logic(self, block: Node, body: Node, events: list[Node]) -> None:
        heard = {wire for event in events for wire in self._heard(event.expr)}
        process = Process(self.nets, Mode.LOGIC)
        process.run(body)
        results = process.results()
        for wire, bit in results.items():
            self._offer(wire, _Result(bit, block, process.values[Slot.UNSET, wire]))
        heard |= {wire for slot, wire in process.values if slot is Slot.NOW}
        lacking = [wire for wire in process.reads if wire not in heard and self.nets[wire].wire]
        if events and lacking:
            for wire in lacking:  # a list that lacks the variable itself is the lesser mistake
                self.nets.check_no_latch(wire, process.values.get((Slot.UNSET, wire), ZERO), block)
            names = listed(dict.fromkeys(map(self.nets.name_of, lacking)))
            message = f"this block reads {names}, which its sensitivity list lacks"
            advice = "a simulator then misses changes that gates follow; write 'always @*'"
            self.fail(message, block, advice)

    def _heard(self, node: Node) -> list[str]:
        """The wires whose changes wake a block. `memory[a]` stands for every entry."""
        process = Process(self.nets, Mode.LOGIC)
        wires = [bit.wire for bit in process.bits(node)]
        return [*process.reads] if isinstance(node, ast.ElementSelectExpression) else wires

    def _add_registers(self, block: Node, body: Node, events: list[Node]) -> None:
        levels: dict[str, Bit] = {}  # each wire that it waits for, and its value after the edge
        for event in events:
            # An edge of a vector is an edge of its lowest bit.
            term, inverted, _ = Process(self.nets, Mode.LOGIC).bits(event.expr)[0]
            wire = self.gates.wire(Bit(term), "edge", self.nets.line(event.expr))
            level = ONE if (event.edge.name == "PosEdge") != inverted else ZERO
            if levels.setdefault(wire, level) != level:
                advice = "keep posedge or negedge: gatesim has one clock, with one edge"
                self.fail(f"this waits for both edges of '{wire}'", event.expr, advice)
        # The block tests its resets, in the order of their priority. What is left is the clock.
        tested = [*self._run(body, {}).reads] if len(levels) > 1 else []
        resets = sorted(levels.keys() & tested, key=tested.index)[: len(levels) - 1]
        clocks = {wire: level for wire, level in levels.items() if wire not in resets}
        if len(clocks) > 1:
            advice = "keep one clock, and test each reset first, as in 'if (rst) ... else ...'"
            self.fail(f"this block waits for {listed(clocks)}, as several clocks", block, advice)
        for wire, level in clocks.items():
            self.clocks.wait_for(wire, level == ONE, self.nets.line(block))
        arms = self._resets(body, {wire: levels[wire] for wire in resets})
        process = self._run(body, clocks)
        for wire, bit in reversed(process.results().items()):
            given = [(holds, bits[wire]) for holds, bits in arms if wire in bits]
            self._offer(wire, _Result(bit, block, ZERO, [a for a in given if a[1].wire != wire]))
            if (Slot.LATER, wire) in process.values:
                self._registers.append(wire)

    def _resets(self, body: Node, levels: dict[str, Bit]) -> list[tuple[Bit, dict[str, Bit]]]:
        """For each asynchronous reset, when it acts and what it gives the registers."""
        idle: dict[str, Bit] = {}
        arms, none_yet, test = [], ONE, body
        for wire, level in levels.items():
            process = self._run(body, idle | {wire: level})
            while isinstance(test, ast.BlockStatement):
                test = test.body
            is_if = isinstance(test, ast.ConditionalStatement)
            is_tested = is_if and process.truth(test.conditions[0].expr) == ONE
            bits = process.results()
            if not is_tested and not all(bit.is_constant for bit in bits.values()):
                edge, condition = ("posedge", wire) if level == ONE else ("negedge", f"!{wire}")
                advice = f"put all of it in 'if ({condition}) ... else ...', or change the list"
                message = f"this block waits for {edge} {wire}, but does not test for that first"
                self.fail(message, body, advice)
            is_active = self.nets[wire] if level == ONE else ~self.nets[wire]
            arms.append((all_of([none_yet, is_active]), bits))
            idle[wire], none_yet = ~level, all_of([none_yet, ~is_active])
            test = test.ifFalse if is_if else test
        return arms

    def _run(self, body: Node, forced: dict[str, Bit]) -> Process:
        process = Process(self.nets, Mode.CLOCKED, forced)
        process.run(body)
        return process

    def _offer(self, wire: str, result: _Result) -> None:
        self._offers.setdefault(wire, []).append(result)
        if result.resets is None:
            self.values[wire] = result.bit

    def _finish_memories(self) -> None:
        """Of an array that blocks write, an entry may have several writers, or none and so be x."""
        writers = Counter(self._registers)
        for symbol, wires in self.nets.by_symbol.items():
            if symbol.type.isUnpackedArray and not self._offers.keys().isdisjoint(wires):
                array = {*wires}
                for wire in wires:
                    if wire not in self._offers and wire not in self.draft.driven:
                        unknown = Process(self.nets, Mode.LOGIC).unknown(symbol)
                        self._offer(wire, _Result(unknown, symbol))
                    elif 1 < writers[wire] == len(self._offers[wire]):
                        self._join_write_ports(wire, array)

    def _join_write_ports(self, wire: str, array: set[str]) -> None:
        """Blocks may share an array, if each writes it with `<=`, at times, and from elsewhere."""
        offers = self._offers[wire]
        joined = self.nets[wire]
        for bit, _, _, resets in reversed(offers):  # on one address the first wins, as in Yosys
            keeps = choosing(bit, lambda each: each.wire == wire, {}, {})
            copies = choosing(bit, lambda each: each.wire != wire and each.wire in array, {}, {})
            if resets or keeps == ZERO or copies != ZERO:
                return
            joined = choose([(keeps, joined)], bit)
        offers[:] = [offers[0]._replace(bit=joined)]

    def _commit(self, wire: str) -> None:
        for bit, block, unset, resets in self._offers.pop(wire, ()):
            self.nets.design.spend(block, 1)
            line = self.nets.line(block)
            self.nets.check_no_latch(wire, unset, block)
            if resets is None:
                self.drive(wire, bit, line)
                continue
            held = self.claim(wire, line)
            if resets:  # as Yosys's async2sync has it: the reset shows at once, and is stored too
                self._taken = self._taken or {*self.nets.by_name, *self.nets.plain}
                held = suffixed(wire, "_held", self._taken)
                self.drive(wire, choose(resets, wire_bit(held)), line)
            start = self._starts.get(wire)
            self.nets.operands.append(bit)
            later = self.gates.wire(bit, f"{wire}_in", line)
            self.draft.delay(held, later, int(start == ONE), line, start in (ZERO, ONE))

    def _commit_what_is_read(self, wanted: list[str]) -> None:
        parts, done = self.draft.parts, 0
        while self._offers and (wanted or done < len(parts)):
            for wire in wanted:
                self._commit(wire)
            wanted, done = [wire for part in parts[done:] for wire in part.inputs], len(parts)

    def finish(self) -> dict[str, str]:
        """Returns each output that may be x, with a wire that is 1 where it is."""
        nets, draft = self.nets, self.draft
        for wire, bit in self._starts.items():
            if wire in draft.driven and nets[wire].is_constant:
                message = f"'{wire}' has a start value, but is driven here"
                draft.fail(message, draft.driven[wire], wire, "only a block's variable has a start")
            if wire not in draft.driven and wire not in self._offers:
                self._offer(wire, _Result(bit, nets.body))
        self._finish_memories()
        # Constants go first, since registers can share their gates. Logic keeps its names.
        constants = [w for w in draft.outputs if w in self._offers and nets[w].is_constant]
        logic = [
            wire
            for wire, ((bit, _, unset, resets), *others) in self._offers.items()
            if resets is None and not (others or bit.is_constant or nets.may_be(unset))
        ]
        self._commit_what_is_read([*constants, *logic, *self._registers, *draft.outputs])
        unknown = self._unknown_outputs() if nets.unknowns else {}
        self._commit_what_is_read([])
        drop_leftovers(draft, [wire for wire, bit in self.values.items() if is_unknown(bit)])
        self._refuse_undriven()
        return unknown

    def _unknown_outputs(self) -> dict[str, str]:
        nets, values = self.nets, self.values
        read = [*dict.fromkeys(nets.operands), *(values[w] for w in self.read_wires if w in values)]
        driven = [bit for wire, bit in values.items() if wire in self.draft.driven]
        if line := self._first_reaching("z", [*read, *driven]):
            advice = "no wire can float; give it 0 or 1, and join drivers with a multiplexer"
            self.draft.fail("gatesim does not read z, as a tri-state wire has", line, help=advice)
        if line := self._first_reaching("x", read):
            note(f"line {line} may give x, which is taken as 0 where logic or a register reads it")
        known: dict[Bit, Bit] = {}
        wires = {}
        for output in self.draft.outputs:
            is_x = choosing(wire_bit(output), is_unknown, values, known)
            if nets.may_be(is_x):
                wires[output] = self.gates.wire(is_x, "dont_care", self.draft.driven.get(output, 0))
        return wires

    def _first_reaching(self, letter: str, roots: list[Bit]) -> int:
        """The line of the first x or z that can reach one of the roots, or else 0."""

        def reaches(last: int) -> bool:
            wanted = {each for each in unknowns if each.line <= last}
            known: dict[Bit, Bit] = {}
            ways = {choosing(b, lambda b: b.origin in wanted, self.values, known) for b in roots}
            return bool(examples(any_of(ways)))

        unknowns = [each for each in self.nets.unknowns if each.letter == letter]
        lines = sorted({each.line for each in unknowns})
        return [*lines, 0][bisect_left(lines, True, key=reaches)]

    def _refuse_undriven(self) -> None:
        draft = self.draft
        idle = {*self.nets.plain}.union(*self.nets.by_name.values()) - draft.driven.keys()
        uses = ((wire, part.line) for part in (draft.parts if idle else ()) for wire in part.inputs)
        undriven = [use for use in (*((w, 0) for w in draft.outputs), *uses) if use[0] in idle]
        needed = self._fan_in_cone() if undriven else set()
        for wire, line in undriven:
            name = self.nets.name_of(wire)
            if wire in needed:
                line = line or self.nets.line(self.nets.body.find(name) or self.nets.body)
                advice = f"give it a value, as in 'assign {wire} = 0;', or check its spelling"
                draft.fail(f"nothing drives '{wire}'", line, name, advice)
            if wire not in draft.driven:
                note(f"nothing drives '{name}', which is taken as 0: no output depends on it")
                add_constant(draft, wire, 0, line)

    def _fan_in_cone(self) -> set[str]:
        """The wires on which an output may depend."""
        reads: dict[str, Sequence[str]] = {}
        for part in self.draft.parts:
            if isinstance(part, Instance):
                reads |= dict.fromkeys(part.outputs, read_wires(part))
            else:
                reads[part.output] = part.inputs
        found = [*self.draft.outputs]
        for wire in found:
            found += reads.pop(wire, ())
        return {*found}


def _is_initial(member: Node) -> bool:
    return getattr(member, "procedureKind", None) is ast.ProceduralBlockKind.Initial


def _written(members: list[Node]) -> set[Node]:
    """The variables that are named in a target, outside `initial`."""
    targets: list[Node] = []
    names: list[Node] = []
    kind = ast.ExpressionKind
    visits = {
        kind.Assignment: lambda each: targets.append(each.left),
        kind.UnaryOp: lambda each: targets.append(each) if "crement" in each.op.name else None,
    }
    for each in members:
        if isinstance(each, ast.ProceduralBlockSymbol | ast.SubroutineSymbol) and not _is_initial(
            each
        ):
            each.visit(lookup_table=visits)
    for target in targets:
        target.visit(
            lookup_table=dict.fromkeys((kind.NamedValue, kind.HierarchicalValue), names.append)
        )
    return {name.symbol for name in names}
