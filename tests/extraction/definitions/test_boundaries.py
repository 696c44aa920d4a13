"""The extent of a gloss, and the terms of encyclopaedia sentences."""

import pytest

from termloom.corpus.layout import parse_text_document
from termloom.extraction.definitions.finder import find_definitions


def extract_pairs(text: str) -> list[tuple[str, str]]:
    (extraction,) = find_definitions([parse_text_document("test", text, "")])
    return [(definition.term, definition.text) for definition in extraction.definitions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is used to:\n\n- lower high blood pressure (hypertension)", ("hypertension", "high blood pressure")),
        ("A kiln or firing oven is a chamber that hardens clay.", ("kiln", "a chamber that hardens clay")),
        (
            "In set theory, a bijection is a function that pairs two sets.",
            ("bijection", "a function that pairs two sets"),
        ),
        ("The Huns were a nomadic people of Central Asia.", ("Huns", "a nomadic people of Central Asia")),
        ("In Norse mythology, Thor is the god of thunder.", ("Thor", "the god of thunder")),
        ("The medlar is a species of [[fruit tree]].", ("medlar", "a species of [[fruit tree]]")),
        (
            "An omnibus (often shortened to bus) is a vehicle that carries passengers.",
            ("omnibus", "a vehicle that carries passengers"),
        ),
    ],
)
def test_term_and_phrase_boundaries(text, expected):
    assert extract_pairs(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "Bloodletting was a treatment for fever.",
        "In folklore, garlic is a cure for influenza.",
        "She moved to Tartu, a city in Estonia, in the spring.",
        "The money is paid to the pursuer (Scotland) by the court.",
        "Travellers reach the Skagerrak (Norwegian) by ferry.",
    ],
)
def test_no_definition(text):
    assert extract_pairs(text) == []


def test_gloss_of_person_excludes_clause():
    pairs = extract_pairs("The ward is run by nurses, and meal times are shared among neighbours (carers) at home.")
    assert {phrase for _, phrase in pairs} <= {"neighbours"}
