"""Values as Python users give them: one row by name or position, or many as an array."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from gatesim.model.buses import declared_ports, group_buses
from gatesim.model.netlist import Netlist
from gatesim.model.ports import assigned_row
from gatesim.support.errors import GatesimError, counted
from gatesim.support.numbers import number_array, spread

if TYPE_CHECKING:
    from numpy.typing import NDArray


def given_row(netlist: Netlist, values: tuple[Any, ...], named: Mapping[str, object]) -> list[Any]:
    """A value for each input, from inputs or buses by name, in order, or as one row."""
    inputs = netlist.inputs
    if len(values) == 1 and hasattr(values[0], "keys"):
        given = dict(values[0])
    elif len(values := spread(values)) in (0, len(inputs)):
        given = dict(zip(inputs, values, strict=False))
    else:
        ports = [name for name, _ in group_buses(inputs)]
        if len(values) > len(ports):
            message = f"'{netlist.name}' takes {counted(len(ports), 'value')}, not {len(values)}"
            raise GatesimError(message, help=f"its inputs are {declared_ports(inputs)}")
        given = dict(zip(ports, values, strict=False))
    if repeated := given.keys() & named.keys():
        raise GatesimError(f"'{min(repeated)}' is given twice", help="give it one value")
    return assigned_row(netlist, {**given, **named})


def given_rows(netlist: Netlist, rows: Any) -> NDArray[Any]:
    """An array of shape (rows, inputs), or of one row. A data frame is read by its names."""
    inputs = netlist.inputs
    advice = f"give rows of {counted(len(inputs), 'value')}: {declared_ports(inputs)}"
    try:
        array: NDArray[Any] = number_array(_in_port_order(netlist, rows))
    except GatesimError:
        raise
    except ValueError:
        raise GatesimError("the rows differ in length", help=advice) from None
    if array.shape == (0,) and inputs:
        return array.reshape(0, len(inputs))
    if array.ndim not in (1, 2) or array.shape[-1] != len(inputs):
        message = f"rows of shape {array.shape} do not fit {counted(len(inputs), 'input')}"
        raise GatesimError(message, help=advice)
    return array


def _in_port_order(netlist: Netlist, rows: Any) -> Any:
    if not hasattr(rows, "columns"):
        return rows
    inputs: Sequence[str] = netlist.inputs
    ports = {*inputs, *(name for name, _ in group_buses(inputs))}
    names = [name for name in rows.columns if name in ports]
    if not names:
        return rows
    assigned_row(netlist, dict.fromkeys(names, 0))
    if set(names) == set(inputs):
        return rows[list(inputs)]
    return [assigned_row(netlist, row) for row in rows[names].to_dict("records")]
