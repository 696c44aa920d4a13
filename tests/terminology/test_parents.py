"""False parents and names, from sentences that go through the real finder and parser."""

import pytest

from tests.storage.helpers import build_kb_from_texts, get_entry, run_kb_command

SENTENCES = [
    "A myoma is a benign tumor that does not spread to other organs.",
    "Florbine is a building block of proteins.",
    "Some people get an infection that causes scarring of the liver (zorbosis).",
    "They have a high risk of a form of heart disease called blickitis.",
    "Many patients have elevated levels of acid in the blood (quorbic acidosis).",
    "Many children have elevated levels of acid in their tissues (quorbic acidosis).",
    "The most common knee injury is a sprain that causes swelling.",
    "The wendle complex is a group of proteins that repair DNA.",
    "The gene makes a protein called mellin that is found in muscle cells.",
    "Infants can have very weak muscle tone (zorbotonia).",
    "An inherited disorder is a problem that parents pass to their children.",
    "Wendle disease is an inherited disorder that affects the skin.",
    *(f"{name} disease is a disorder that affects the eyes." for name in ("Aben", "Bork", "Cradd", "Dunn", "Efer")),
]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return build_kb_from_texts(tmp_path_factory.mktemp("parents"), *SENTENCES)


@pytest.mark.parametrize(
    ("term", "parents"),
    [
        ("myoma", {"tumor"}),
        ("florbine", set()),
        ("zorbosis", set()),
        ("quorbic acidosis", set()),
        ("wendle complex", set()),
        ("mellin", {"protein"}),
        ("Wendle disease", {"inherited disease"}),
    ],
)
def test_stated_parents(kb, term, parents):
    assert {parent.label for parent in get_entry(kb, term).parents if not parent.method} == parents


def test_a_name_is_not_the_child_of_a_far_noun(kb):
    assert not get_entry(kb, "risk") or not get_entry(kb, "risk").children


def test_a_ranking_defines_no_term(kb):
    assert get_entry(kb, "common knee injury") is None


def test_a_degree_is_no_lay_name(kb):
    assert not get_entry(kb, "zorbotonia").labels


def test_a_derived_parent_is_shown_with_its_method_and_can_be_rejected(tmp_path):
    kb = build_kb_from_texts(tmp_path, "Leukemia is a cancer.", "Acute zorboid leukemia is a disease.")
    assert "leukemia (by head word)" in run_kb_command(kb, "show", "acute zorboid leukemia").output
    assert run_kb_command(kb, "review", "reject", "acute zorboid leukemia", "isa", "leukemia").exit_code == 0
    assert [parent.label for parent in get_entry(kb, "acute zorboid leukemia").parents] == ["disease"]
