"""Rows on which a small piece of logic is 1, by SAT on its Tseitin encoding.

Readers ask this, and lie below the provers. They need no deadline, but must not hang.
"""

from __future__ import annotations

from gatesim.logic.graph import FALSE, Logic, is_inverted, literal_of, node_of

_MOST_CONFLICTS = 100_000


def satisfying_rows(logic: Logic, root: int, most: int) -> list[list[int]]:
    """Up to `most` rows. None are returned only if none exists: if in doubt, a row of 0s is."""
    if root == FALSE:
        return []
    from pysat.solvers import Glucose4

    def signed(literal: int) -> int:
        return -(node_of(literal) + 1) if is_inverted(literal) else node_of(literal) + 1

    inputs = [signed(literal) for literal in logic.inputs]
    rows: list[list[int]] = []
    with Glucose4(bootstrap_with=[[-signed(FALSE)], [signed(root)]]) as solver:
        for node in logic.cone([root]):
            y, a, b = map(signed, (literal_of(node), logic.left[node], logic.right[node]))
            if logic.is_xor[node]:
                solver.append_formula([[-y, a, b], [-y, -a, -b], [y, -a, b], [y, a, -b]])
            else:
                solver.append_formula([[-y, a], [-y, b], [y, -a, -b]])
        solver.conf_budget(_MOST_CONFLICTS)
        while len(rows) < most and (found := solver.solve_limited()) is not False:
            if found is None:
                return rows or [[0] * len(inputs)]
            model = set(solver.get_model())
            rows.append([int(variable in model) for variable in inputs])
            solver.add_clause([-v if v in model else v for v in inputs])
    return rows
