import random

import pytest

from gatesim.synthesis.exact.constructions import from_covers
from gatesim.synthesis.exact.local_search import LocalSearch
from gatesim.synthesis.limits import Budget, Limits
from tests.synthesis.functions import computes, parity, table_of


def random_table(seed, width, outputs):
    rng = random.Random(seed)
    columns = [rng.choices((0, 1, 0, 1, None), k=1 << width) for _ in range(outputs)]
    return table_of(width, *(column.__getitem__ for column in columns))


def steps(search, method, network):
    networks = [network]
    with search.budget.allowing(0.15):
        networks.extend(method(network))
    return networks


@pytest.mark.parametrize("limits", [Limits(), Limits(6, 9), Limits(layered=True)])
def test_every_circuit_on_the_way_is_right_and_within_the_limits(limits):
    table = random_table(1, 5, 2)
    search = LocalSearch(table, limits, Budget())
    networks = [search.grow(20)]
    for method in search.smaller, search.shallower, search.lighter:
        networks += steps(search, method, networks[-1])
    assert all(computes(network, table) and network.keeps(limits) for network in networks)
    assert networks[-1].rank() < networks[0].rank()


def test_a_cover_shrinks_to_the_known_minimum():
    table = table_of(4, parity)
    search = LocalSearch(table, Limits(), Budget())
    networks = steps(search, search.smaller, from_covers(table, Limits()))
    assert (len(networks[0].gates), len(networks[-1].gates)) == (9, 3)


def test_the_same_table_gives_the_same_circuit():
    table = random_table(2, 6, 1)
    first, second = (LocalSearch(table, Limits(), Budget()).grow(20) for _ in range(2))
    assert first.gates == second.gates
