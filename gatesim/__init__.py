"""Simulate circuits whose every gate is a perceptron."""

__version__ = "0.3.0"

# Nothing is imported as this file loads, not even `typing`: until `gatesim.cli` is there, Ctrl-C
# would show a traceback.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from gatesim.api.assignment import Assignment, Gradebook
    from gatesim.api.building import Builder
    from gatesim.api.checking import Grades, Verdict, check, equivalent, grade
    from gatesim.api.circuit import Circuit, load, parse
    from gatesim.api.drawing import draw
    from gatesim.api.fit import Fit, Fits
    from gatesim.api.from_graph import from_graph
    from gatesim.api.from_layers import from_layers
    from gatesim.api.network_fit import NetworkFit
    from gatesim.api.running import Run
    from gatesim.api.synthesis import synthesize
    from gatesim.api.tolerance import Tolerance
    from gatesim.api.training import train
    from gatesim.api.truth_table import TruthTable
    from gatesim.perceptron import Perceptron
    from gatesim.support.errors import GatesimError, GatesimWarning

__all__ = [
    "Assignment",
    "Builder",
    "Circuit",
    "Fit",
    "Fits",
    "GatesimError",
    "GatesimWarning",
    "Gradebook",
    "Grades",
    "NetworkFit",
    "Perceptron",
    "Run",
    "Tolerance",
    "TruthTable",
    "Verdict",
    "check",
    "draw",
    "equivalent",
    "from_graph",
    "from_layers",
    "grade",
    "load",
    "parse",
    "synthesize",
    "train",
]

_MODULES = {
    "api.assignment": ("Assignment", "Gradebook"),
    "api.building": ("Builder",),
    "api.checking": ("Grades", "Verdict", "check", "equivalent", "grade"),
    "api.circuit": ("Circuit", "load", "parse"),
    "api.drawing": ("draw",),
    "api.fit": ("Fit", "Fits"),
    "api.from_graph": ("from_graph",),
    "api.from_layers": ("from_layers",),
    "api.network_fit": ("NetworkFit",),
    "api.running": ("Run",),
    "api.synthesis": ("synthesize",),
    "api.tolerance": ("Tolerance",),
    "api.truth_table": ("TruthTable",),
    "api.training": ("train",),
    "support.errors": ("GatesimError", "GatesimWarning"),
    "perceptron": ("Perceptron",),
}


def __getattr__(name: str) -> object:
    """Import each name on first use, so that a command pays only for what it needs."""
    from importlib import import_module

    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"gatesim.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'gatesim' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
