"""A design as slang elaborates it: its top module, its parameters, and the modules beside it."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from pathlib import Path

import pyslang
from pyslang import ast, syntax

from gatesim.formats.reading import read_text, yosys_advice
from gatesim.formats.registry import VERILOG_SUFFIXES
from gatesim.formats.verilog.sources import (
    COMMENT,
    LIMIT,
    Node,
    Sources,
    code_of,
    errors_among,
    has_ports,
    modules_in,
)
from gatesim.support.access import Access, real_path
from gatesim.support.errors import listed, note, suggest
from gatesim.support.limits import MAX_NESTING, MAX_WIRES

_MOST_OPERATIONS = 2 * MAX_WIRES
_LONGEST_ARRAY = 4096  # of instances, which slang makes all at once
_WIDEST_CONSTANT = 1 << 16  # that slang works out: nothing can interrupt its powers
_LACKING = ("UnknownModule", "UnknownPackage", "UnknownClassOrPackage")
_FLAT_NETLIST = {ast.PortSymbol, ast.NetSymbol, ast.ContinuousAssignSymbol}


class Design(Sources):
    def __init__(self, path: Path, access: Access) -> None:
        super().__init__(access)
        self.path, self.source = path, read_text(path)
        self.allowance = _MOST_OPERATIONS + 4 * len(self.source.text)
        self._used: set[str] = set()  # the top module, and those within it

    def spend(self, node: Node, operations: int) -> None:
        """Count work that is about to be done: a short line can ask for any amount."""
        self.allowance -= operations
        if self.allowance < 0:
            message = f"this design expands to more than {_MOST_OPERATIONS:,} operations on bits"
            self.fail(message, node, f"{LIMIT}; make it smaller, and check that each loop ends")

    def stop(self) -> None:
        self.allowance = -1

    @property
    def modules(self) -> dict[str, Node]:
        return {_name(each): each for tree in self.trees for each in modules_in(tree)}

    def top(self, wanted: str | None) -> str:
        """The module that is named, or else the one that no other uses, test benches apart."""
        modules = self.modules
        if wanted is not None and wanted not in modules:
            advice = suggest(wanted, modules, f"its modules are {listed(modules) or 'none'}")
            self.source.fail(f"there is no module '{wanted}'", 0, help=advice)
        if not modules:
            self.source.fail("this file holds no module", 1, help="start one with 'module'")
        if wanted or len(modules) == 1:
            return wanted or next(iter(modules))
        uses = {name: _uses(module) - {name} for name, module in modules.items()}
        names = [name for name, module in modules.items() if has_ports(module)] or [*modules]
        used = set().union(*map(uses.__getitem__, names))
        roots = [name for name in names if name not in used] or names[:1]
        if benches := sorted(modules.keys() - names):
            left_out = listed(f"'{bench}'" for bench in benches)
            note(f"left out {left_out}: a module with no ports is taken for a test bench")
        chosen = (
            [root for root in roots if root == self.path.stem or len(roots) == 1]
            or [root for root in roots if any(root in uses[bench] for bench in benches)]
            or [root for root in roots if uses[root]]
        )
        if len(chosen) != 1:
            message = f"any of {listed(roots)} could be the top module"
            self.fail(message, modules[roots[-1]], f"choose one, as in --top {roots[-1]}")
        if len(roots) > 1:
            note(f"several modules could be the top; using '{chosen[0]}', unless --top chooses")
        return chosen[0]

    def compile(self, top: str, params: Mapping[str, int]) -> Node:
        """The body of the top module, which slang elaborates as far as it is looked at."""
        options, flag = ast.CompilationOptions(), ast.CompilationFlags
        options.flags = flag.AllowUseBeforeDeclare | flag.AllowMergingAnsiPorts
        options.flags |= flag.RelaxEnumConversions | flag.AllowHierarchicalConst
        options.maxInstanceDepth, options.errorLimit = MAX_NESTING + 1, 0
        options.maxInstanceArray, options.maxConstantSize = _LONGEST_ARRAY, _WIDEST_CONSTANT
        options.defaultTimeScale = pyslang.TimeScale()
        options.topModules = set() if "." in top else {top}  # slang reads that as `library.name`
        options.paramOverrides = [f"{name}={_literal(value)}" for name, value in params.items()]
        self.compilation = ast.Compilation(pyslang.Bag([options]))
        for tree in self.trees:
            self.compilation.addSyntaxTree(tree)
        bodies = {each.name: each.body for each in self.compilation.getRoot().topInstances}
        if top not in bodies:
            self.fail(f"'{top}' has a parameter with no value", self.modules[top], "give it one")
        return bodies[top]

    def elaborate(self, top: str, params: Mapping[str, int]) -> tuple[Node, list[Node]]:
        """The same and its members, once the modules that it lacks are found in its folder."""
        body = self.compile(top, params)
        members = [*body]
        # slang need not look at each of a large netlist's lines, if they repeat a few forms.
        is_flat = _FLAT_NETLIST.issuperset(map(type, members))
        self._used = {top} if is_flat else self._unfold(body)
        errors = [] if is_flat else self._errors()
        lacking = {each.args[0]: each for each in errors if code_of(each) in _LACKING}
        if sum(map(self._search, lacking.values())):
            return self.elaborate(top, params)
        places: dict[str, set[str]] = {name: set() for name in self._used}
        for module in (each for tree in self.trees for each in modules_in(tree)):
            places.get(name := _name(module), set()).add(str(self.place(module)))
            self._refuse_twins(name, places.get(name, ()), module)
        for name, diagnostic in lacking.items():
            command = yosys_advice("read_verilog -sv", self.source, "read_liberty CELLS.lib; ")
            if name.startswith("$"):  # one of Yosys's own cells
                command = yosys_advice("read_verilog -sv -icells", self.source)
            advice = f"add it to this file or to one in its folder or, if it is a cell, {command}"
            kind = "module" if code_of(diagnostic) == _LACKING[0] else "package"
            self.fail(f"unknown {kind} '{name}'", diagnostic, suggest(name, self.modules, advice))
        for diagnostic in errors:
            self.report(diagnostic)
        return body, members

    def check(self, node: Node = None) -> None:
        """Raise the first error, if slang has met one by now or could not make sense of a node."""
        is_bad = node is not None and node.bad
        if is_bad or (self.compilation.hasIssuedErrors and not self.compilation.isElaborated):
            for diagnostic in self._errors():
                self.report(diagnostic)
        if is_bad:
            self.fail("gatesim cannot make sense of this", node, "write it more plainly")

    def _errors(self) -> list[Node]:
        """slang also checks test benches and other modules that the top does not use."""
        errors = errors_among(self.compilation.getSemanticDiagnostics())
        unused = (each for name, each in self.modules.items() if name not in self._used)
        return self.outside(unused, errors)

    def _unfold(self, body: Node) -> set[str]:
        """The modules in use. This elaborates within the allowance, which slang would not."""
        seen: set[tuple[str, ...]] = {(body.name,)}

        def enter(instance: Node) -> ast.VisitAction:
            inner = instance.body
            key = inner.name, *(str(getattr(each, "value", "")) for each in inner.parameters)
            is_new = key not in seen and instance.hierarchicalPath.count(".") < 4 * MAX_NESTING
            members = sum(1 + 10 * len(getattr(each, "elements", ())) for each in inner)
            self.spend(instance, members + (200 if is_new else 10))
            seen.add(key)
            return ast.VisitAction.Advance if is_new else ast.VisitAction.Skip

        kind = ast.SymbolKind
        visits = {kind.Instance: enter, kind.GenerateBlock: lambda block: self.spend(block, 20)}
        body.visit(lookup_table=visits)
        return {key[0] for key in seen}

    def _search(self, diagnostic: Node) -> bool:
        """Parse the file beside this one that has a module or a package, if there is one."""
        name = diagnostic.args[0]
        declares = re.compile(rf"\b(?:module|package)\s+\\?{re.escape(name)}(?![\w$])").search
        neighbours = self.access.neighbours(self.path, VERILOG_SUFFIXES)
        found = [
            p for p, text in neighbours if name in text and declares(re.sub(COMMENT, " ", text))
        ]
        self._refuse_twins(name, [path.name for path in found], diagnostic)
        if not found or real_path(found[0]) in self.files:
            return False
        note(f"took '{name}' from {found[0]}")
        self.parse(self.open(found[0].name, self.source.at(0)))
        return True

    def _refuse_twins(self, name: str, places: Collection[str], node: Node) -> None:
        if len(places) > 1:
            message = f"there are two modules named '{name}': in {listed(sorted(places))}"
            self.fail(message, node, "rename one, or move it to another folder")


def _name(module: Node) -> str:
    return str(module.header.name.valueText)


def _uses(module: Node) -> set[str]:
    found: list[Node] = []
    # Inside a block, where it is a mistake, an instance parses as one of a checker.
    kinds = syntax.SyntaxKind.HierarchyInstantiation, syntax.SyntaxKind.CheckerInstantiation
    module.visit(lookup_table=dict.fromkeys(kinds, found.append))
    return {getattr(getattr(each.type, "identifier", each.type), "valueText", "") for each in found}


def _literal(value: int) -> str:
    width = max(32, value.bit_length() + 1)
    return f"{width}'sh{value % (1 << width):x}"
