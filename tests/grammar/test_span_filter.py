"""The span filters save work, and the grammar's filter loses no reading."""

from math import inf

import pytest
from hypothesis import given, settings, strategies as st

from termloom.grammar.chart import Chart
from termloom.grammar.forest import iter_all_readings
from termloom.grammar.parser import PHRASE_GOALS, QUESTION_GOALS, build_lattice, find_goal_items
from termloom.grammar.semantics.interpreter import load_interpreter
from termloom.grammar.span_filter import compute_min_starts
from termloom.nlp.words import NO_HEAD, Word

PHRASES = ["the virus", "mild fever", "causes", "spreads", "in the skin", "that", "and", ",", "may", "to grow", "it"]


def build_charts(text, goals):
    """Return the filtered and the unfiltered chart of `text`, and its word count."""
    parser = load_interpreter().untagged_parser
    words = tuple(Word(form, index, "", NO_HEAD, "") for index, form in enumerate(text.split()))
    leaves = build_lattice(parser.build_leaf_options(parser.build_feature_extractor(words), {}), inf)
    span_filter = parser.build_span_filter(words, goals, cuts=())
    chart = Chart(parser.get_table(goals), leaves, span_filter=span_filter)
    return chart, chart.rebuild_unfiltered(), len(words)


def collect_trees(chart, word_count, goals):
    return {
        reading.build_trees()
        for item in find_goal_items(chart, word_count, goals)
        for reading in iter_all_readings(item)
    }


@pytest.mark.parametrize("goals", [PHRASE_GOALS, QUESTION_GOALS])
@settings(derandomize=True, deadline=None, max_examples=30)
@given(phrases=st.lists(st.sampled_from(PHRASES), min_size=1, max_size=4))
def test_category_filter_preserves_every_derivation(goals, phrases):
    filtered, unfiltered, word_count = build_charts(" ".join(phrases), goals)
    assert collect_trees(filtered, word_count, goals) == collect_trees(unfiltered, word_count, goals)


def test_category_filter_omits_unusable_items():
    filtered, unfiltered, word_count = build_charts("the virus causes mild fever", PHRASE_GOALS)
    assert collect_trees(filtered, word_count, PHRASE_GOALS)
    assert len(filtered.items) < len(unfiltered.items)


def test_span_ending_before_of_excludes_the_governor_of_its_head():
    arcs = [("causes", NO_HEAD, "ROOT"), ("loss", 0, "dobj"), ("of", 1, "prep"), ("hair", 2, "pobj")]
    words = [Word(text, index, "", head, dep) for index, (text, head, dep) in enumerate(arcs)]
    assert compute_min_starts(words) == [0, 0, 1, 2, 0]
