"""A feature has the same weight by its name and by the key of its symbols."""

import pytest
from hypothesis import given, settings, strategies as st

from termloom.grammar.feature_sums import FeatureSum, Symbol, WeightTable

PARTS = st.lists(st.text("ab é", max_size=3), min_size=1, max_size=6)


@pytest.mark.parametrize("is_indexed", [False, True])
@settings(derandomize=True, deadline=None, max_examples=50)
@given(weighted=st.lists(PARTS, max_size=30), others=st.lists(PARTS, max_size=10))
def test_feature_has_the_weight_of_its_joined_parts(is_indexed, weighted, others):
    weights = {" ".join(parts): float(index) for index, parts in enumerate(weighted, 1)}
    table = WeightTable(weights)
    if is_indexed:
        table.build_index()
    features = FeatureSum(table)
    for parts in weighted + others:
        features.add(*map(Symbol, parts))
        assert features.pop_total() == weights.get(" ".join(parts), 0.0)


def test_joined_symbol_equals_the_symbol_of_its_text():
    joined = Symbol("pp prep").join(Symbol("").join(Symbol("of")))
    assert (joined.text, joined.key) == ("pp prep  of", Symbol("pp prep  of").key)


def test_table_is_indexed_only_after_many_lookups():
    table = WeightTable({str(number): 1.0 for number in range(100)})
    assert (table.find_weight("7", 0.0), table.is_indexed) == (1.0, False)
    assert [table.find_weight(str(number), -1.0) for number in range(200)] == [1.0] * 100 + [-1.0] * 100
    assert table.is_indexed
