"""Fully connected networks from ONNX, by running the graph on weighted sums in place of numbers."""

from importlib.util import find_spec

from gatesim.support.errors import GatesimError

if not find_spec("onnx"):
    raise GatesimError("reading ONNX needs the onnx package", help="pip install onnx")
