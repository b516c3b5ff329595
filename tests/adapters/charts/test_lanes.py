import random
from itertools import combinations

from lector.adapters.charts.lanes import lay_out_lanes


def test_each_edge_is_one_unbroken_line_that_shares_its_lane_with_no_other():
    chance = random.Random(1)
    for _ in range(200):
        edges = set(chance.sample(list(combinations(range(9), 2)), chance.randint(0, 14)))
        rows, above, drawn = lay_out_lanes(9, edges), set(), set()
        for number, row in enumerate(rows):
            assert {*row.passing, *row.arriving} == above
            drawn |= {(line.source, number) for line in row.arriving}
            above = {*row.passing, *filter(None, [row.leaving])}
            assert len({line.lane for line in above}) == len(above)
        assert (drawn, above) == (edges, set())


def test_a_chain_takes_one_lane():
    assert {row.leaving.lane for row in lay_out_lanes(5, zip(range(4), range(1, 5), strict=True))[:-1]} == {0}
