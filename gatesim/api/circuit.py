"""`Circuit`: a netlist with everything that users do to one."""

from __future__ import annotations

from gatesim.model.flatten import flatten
from gatesim.model.netlist import Netlist


class Circuit:
    """A circuit of perceptrons."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist
        self.wiring = flatten(netlist)
