"""Suggestions for misspelled and incomplete names."""

import pytest

from termloom.nlp.spelling import NameSuggester

SUGGESTER = NameSuggester(
    """asthma, allergic asthma, atheroma, plasma, Alzheimer's disease, Crohn's disease, chronic disease, Lyme disease,
    Sjögren syndrome, gout, goiter""".replace("\n    ", " ").split(", ")
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("athsma", "asthma"),
        ("alzhiemers", "Alzheimer's disease"),
        ("chrons disease", "Crohn's disease"),
        ("sjogrens", "Sjögren syndrome"),
        ("guot", "gout"),
    ],
)
def test_intended_name_is_suggested_first(text, expected):
    assert SUGGESTER.suggest_names(text)[0] == expected


@pytest.mark.parametrize("text", ["xyzzy disease", "", "?!", "q" * 10_000])
def test_unrelated_text_gets_no_suggestion(text):
    assert SUGGESTER.suggest_names(text) == []


def test_names_that_contain_the_text_are_suggested():
    assert SUGGESTER.suggest_names("Asthma") == ["asthma", "allergic asthma"]
