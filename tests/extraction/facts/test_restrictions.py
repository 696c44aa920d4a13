"""The scope of a hedge, which does not depend on the parse."""

import pytest

from termloom.extraction.facts.restrictions import find_open_hedge


@pytest.mark.parametrize(
    ("sentence", "expected_hedge"),
    [
        ("Signs may include a rash that itches, and fever", "may"),
        ("Possible signs are a rash and fever", "possible"),
        ("It might bring on a rash and fever", "might"),
        ("It is usually, but not always, marked by fever", "usually"),
        ("It can cause a rash, but the main sign is fever", ""),
        ("It may begin in winter and is marked by fever", ""),
        ("It causes fever", ""),
    ],
)
def test_hedge_holds_until_its_scope_ends(sentence, expected_hedge):
    assert find_open_hedge(sentence, len(sentence)) == expected_hedge


def test_hedge_does_not_apply_to_earlier_words():
    assert find_open_hedge("Fever and a rash may develop later", len("Fever")) == ""
