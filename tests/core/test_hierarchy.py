from hypothesis import given, settings, strategies as st
from scipy.sparse.csgraph import shortest_path

from termloom.core.hierarchy import compute_distances, find_reachable, select_most_specific, would_create_cycle

NODES = range(6)
PARENTS = {"measles": ["viral disease", "disease"], "viral disease": ["infection"], "infection": ["disease"]}


def get_parents(node):
    return PARENTS.get(node, [])


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(st.sampled_from(NODES), max_size=3), min_size=len(NODES), max_size=len(NODES)))
def test_traversals_agree_with_scipy_on_graphs_with_cycles(successors):
    import numpy as np

    row = shortest_path(np.array([[float(node in targets) for node in NODES] for targets in successors]))[0]
    expected = {node: row[node] for node in NODES[1:] if np.isfinite(row[node])}
    assert compute_distances(0, successors.__getitem__) == expected
    assert find_reachable([0], successors.__getitem__) == {0, *expected}
    assert {node for node in NODES if would_create_cycle(node, 0, successors.__getitem__)} == {0, *expected}


def test_limits_keep_the_nearest_nodes():
    assert compute_distances("measles", get_parents, max_distance=1) == {"viral disease": 1, "disease": 1}
    assert compute_distances("measles", get_parents, max_count=1) == {"viral disease": 1}


def test_an_implied_parent_is_not_most_specific():
    assert select_most_specific(PARENTS["measles"], get_parents) == ["viral disease"]
