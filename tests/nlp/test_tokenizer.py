"""The tokenizers, the longest-match selection and the abbreviation tests."""

from itertools import pairwise

import pytest
from hypothesis import given, settings, strategies as st

from termloom.nlp.abbreviations import is_acronym, is_short_form, is_uppercase_common_word
from termloom.nlp.term_matcher import select_longest_matches
from termloom.nlp.tokenizer import iter_word_matches, split_running_text, split_tokens, tokenize_name, tokenize_untagged

TEXT = "Crohn's pre-eclampsia isn't 22q11.2"


def test_each_tokenizer_splits_at_its_own_boundaries():
    assert split_tokens(TEXT) == ["Crohn's", "pre-eclampsia", "isn't", "22q11.2"]
    assert [word.text for word in tokenize_untagged(TEXT)] == ["Crohn", "'s", "pre-eclampsia", "is", "n't", "22q11.2"]
    assert split_running_text("pre-eclampsia, X-linked")[1::2] == ["pre-eclampsia", ",", "X", "linked"]
    assert [match[0] for match in iter_word_matches(TEXT)] == ["Crohn's", "pre", "eclampsia", "isn't", "22q11", "2"]
    assert tokenize_name("Ménière's CD4+ cell") == ["meniere", "cd4+", "cell"]


@settings(derandomize=True, max_examples=100)
@given(st.text("ant's-1.,% é\n"))
def test_tokenizers_lose_no_character(text):
    assert "".join(split_running_text(text)) == text
    assert "".join(split_tokens(text)) == "".join(text.split())
    assert "".join(text[word.start : word.end] for word in tokenize_untagged(text)) == "".join(text.split())


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 4)).map(lambda pair: (pair[0], sum(pair)))))
def test_every_omitted_match_overlaps_a_selected_one_that_is_no_shorter(matches):
    selected = select_longest_matches(matches, lambda match: match)
    assert all(first[1] <= second[0] for first, second in pairwise(selected))
    for start, end in matches:
        assert any(first < end and start < stop and stop - first >= end - start for first, stop in selected)


@pytest.mark.parametrize(("prefer_later", "expected"), [(True, [(1, 3)]), (False, [(0, 2)])])
def test_equally_long_matches_are_selected_by_position(prefer_later, expected):
    assert select_longest_matches([(0, 2), (1, 3)], lambda match: match, prefer_later=prefer_later) == expected


def test_word_in_capitals_is_an_abbreviation_only_beside_its_name():
    assert (is_acronym("CHARGE"), is_short_form("CHARGE"), is_uppercase_common_word("CHARGE")) == (False, True, True)
    assert (is_acronym("PKU"), is_short_form("PKU"), is_uppercase_common_word("PKU")) == (True, True, False)
