"""English for the pieces of a definition."""

import pytest

from termloom.terminology.verbalization.clauses import ClauseParts, verbalize_clause
from termloom.terminology.verbalization.fidelity import is_faithful_wording
from termloom.terminology.verbalization.links import verbalize_link
from termloom.terminology.verbalization.wording import (
    is_complete_wording,
    restore_apostrophes,
    strip_copula,
    to_predicate,
)


@pytest.mark.parametrize(
    ("phrase", "label", "expected"),
    [
        ("the pulse is too slow", "too slow", "too slow"),
        ("are rich in iron", "rich", "rich in iron"),
        ("a gland that is small", "gland", "a gland that is small"),
    ],
)
def test_strip_copula(phrase, label, expected):
    assert strip_copula(phrase, label) == expected


@pytest.mark.parametrize(
    ("role", "preposition", "filler", "definition", "expected"),
    [
        (
            "duration",
            "",
            "chronic",
            "a chronic (long-term) lung disease that narrows airways",
            "is a chronic lung disease",
        ),
        ("of", "", "the lung", "a chronic lung disease caused by dust", "is a lung disease"),
        ("origin", "", "inherited", "a group of rare, inherited disorders", "is an inherited disorder"),
        ("kind", "", "urinary", "a urinary problem", "is a urinary problem"),
        ("loc", "in", "the knee", "small sacs in the knee that hold fluid", "is a small sac in the knee"),
        ("of", "of", "the gums", "Inflammation of the gums", "is inflammation of the gums"),
        ("purpose", "to", "hear", "a reduced ability to hear", "is a reduced ability to hear"),
        ("frequency", "", "most common", "a rash most common in boys, rare in men", "is a rash most common in boys"),
        ("shape", "", "oval", "two oval organs, each the size of a fist", "is an oval organ"),
        ("partOf", "", "the brain", "the lowest part of the brain", "is part of the brain"),
        ("example", "including", "tremor", "signs including tremor", "includes tremor"),
        ("duration", "", "acute", "", "is acute"),
    ],
)
def test_link_reads_as_predicate(role, preposition, filler, definition, expected):
    assert verbalize_link(role, preposition, filler, definition, negated=False) == expected


def test_negated_link_keeps_its_negation():
    assert verbalize_link("duration", "", "acute", "a disease that is not acute", negated=True) == "is not acute"


@pytest.mark.parametrize(
    ("text", "definition", "expected"),
    [
        ("An inflammation of the gums", "a disease with an inflammation", "involves an inflammation of the gums"),
        ("an inflammation of the gums", "an inflammation of the gums in adults", "is an inflammation of the gums"),
        ("inflames the gums", "a disease that inflames the gums", "inflames the gums"),
    ],
)
def test_nominalization_becomes_predicate(text, definition, expected):
    assert to_predicate(text, "inflame", definition) == expected


@pytest.mark.parametrize(
    ("text", "sentence", "expected"),
    [
        ("causes a rash", "Pox is a disease that causes fever and a rash.", True),
        ("has a tail (often)", "A comet is a body that often has a tail.", True),
        ("occurs when a clot forms", "It occurs when a clot forms and blocks an artery.", False),
        ("puts people", "Smog is a haze that puts people at risk.", False),
        ("characterized by hearing", "It is characterized by impaired speech and hearing.", False),
        ("lives inside organism", "A parasite is a being that lives inside another organism.", False),
        ("cells are removed early from blood", "It is a state in which cells are removed from blood early.", False),
    ],
)
def test_wording_is_faithful_only_if_complete_and_in_order(text, sentence, expected):
    assert is_faithful_wording(text, sentence, ["often"]) is expected


def test_lost_apostrophes_are_restored():
    assert restore_apostrophes("the bodys cells cant divide in patients") == "the body's cells can't divide in patients"


def test_source_wording_must_keep_negation_and_modal():
    assert is_complete_wording("allows bile to pass", "allow", "", negated=False)
    assert not is_complete_wording("allows bile to pass", "allow", "", negated=True)
    assert not is_complete_wording("allows bile to pass", "allow", "may", negated=False)


@pytest.mark.parametrize(
    ("subject", "text", "expected"),
    [
        ("a person", "have cramps", "a person has cramps"),
        ("muscles of the leg", "has cramps", "muscles of the leg have cramps"),
    ],
)
def test_verb_agrees_with_subject(subject, text, expected):
    assert verbalize_clause(ClauseParts("have", text, "", False, subject, "cramps", [], True)) == expected
