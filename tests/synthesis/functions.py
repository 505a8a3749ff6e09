"""Small functions as tables, and exhaustive answers for them that share no code with gatesim."""

import itertools

from gatesim.synthesis.exact.table import Table, Target


def table_of(width, *functions):
    """Each function takes a row's number and gives 0, 1, or None where it does not matter."""

    def column(function, bit):
        return sum(1 << row for row in range(1 << width) if function(row) == bit)

    return Table(width, tuple(Target(column(f, 1), column(f, 0)) for f in functions))


def table_of_columns(width, *columns):
    ones = (1 << (1 << width)) - 1
    return Table(width, tuple(Target(column, column ^ ones) for column in columns))


def bit_functions(number_of_row, count):
    return [lambda row, k=k: number_of_row(row) >> k & 1 for k in reversed(range(count))]


def parity(row):
    return row.bit_count() & 1


def computes(network, table):
    """Whether some node or its inverse serves each output, straight from the weighted sums."""
    columns = [0] * (1 + table.width + len(network.gates))
    for row in range(1 << table.width):
        values = [0, *(row >> shift & 1 for shift in reversed(range(table.width)))]
        for reads, weights, threshold in network.gates:
            values.append(
                int(sum(w * values[k] for k, w in zip(reads, weights, strict=True)) >= threshold)
            )
        columns = [column | value << row for column, value in zip(columns, values, strict=True)]
    return all(any(c & (on | off) in (on, off) for c in columns) for on, off in table.targets)


def gates_over(columns, row_count, max_fan_in, max_weight):
    """The column of every gate over these columns, inverted if need be to be 0 on row 0."""
    found = set()
    for weights in itertools.product(range(-max_weight, max_weight + 1), repeat=len(columns)):
        if sum(map(bool, weights)) <= max_fan_in:
            pairs = [(w, column) for w, column in zip(weights, columns, strict=True) if w]
            sums = [sum(w for w, c in pairs if c >> row & 1) for row in range(row_count)]
            for threshold in {total for total in sums if total > sums[0]}:
                found.add(sum(1 << row for row, total in enumerate(sums) if total >= threshold))
    return found


def small_circuits(width, most_gates, max_fan_in, max_weight, layered):
    """For 1, 2 … gates, the columns of the hidden gates and the second layer of each circuit."""
    inputs, rows = list(table_of(width).inputs), 1 << width
    first = gates_over(inputs, rows, max_fan_in, max_weight)
    states = {(frozenset(), frozenset())}
    for _ in range(most_gates):
        grown = set()
        for hidden, second in states:
            if not layered:
                gates = gates_over([*inputs, *hidden], rows, max_fan_in, max_weight)
                grown.update((hidden | {gate}, second) for gate in gates)
                continue
            grown.update((hidden | {gate}, second) for gate in first)
            gates = gates_over(list(hidden), rows, max_fan_in, max_weight)
            grown.update((hidden, second | {gate}) for gate in gates)
        states = grown
        yield states


def serves(circuit, targets, most_gates):
    """Whether the last layer gives the targets. A gate that is wanted both ways counts twice."""
    hidden, second = circuit
    last = second or hidden
    options = [
        [(c, c & (on | off) == on) for c in last if c & (on | off) in (on, off)]
        for on, off in targets
    ]
    return any(
        len(hidden) + len(second) + len(set(chosen)) - len(dict(chosen)) <= most_gates
        for chosen in itertools.product(*options)
    )


def npn_classes(width):
    """One column and the size of each class under inverting and permuting."""
    rows = range(1 << width)
    ones = (1 << len(rows)) - 1
    shuffles = [
        [sum((row >> old & 1) << new for new, old in enumerate(order)) ^ flips for row in rows]
        for order in itertools.permutations(range(width))
        for flips in rows
    ]
    seen = set()
    for column in range(ones + 1):
        if column not in seen:
            on = [row for row in rows if column >> row & 1]
            members = {sum(1 << shuffle[row] for row in on) for shuffle in shuffles}
            members |= {member ^ ones for member in members}
            seen |= members
            yield column, len(members)
