"""Tests, through the real tagger and grammar, that each part of a defining sentence gives the right statement."""

import pytest

from termloom import KnowledgeBase
from tests.storage.helpers import build_kb_from_texts

TEXTS = [
    "The zorbic gland is a small organ; it makes hormones that control sleep.",
    "Drell fever is a rare infection, but it is unclear how the infection spreads.",
    "Quell syndrome is a condition characterized by abnormalities of the hands and heart problems.",
    "Wendle disease is part of a group of disorders known as florbopathies, which damage the liver.",
    "Blivet surgery is an operation that removes the tumor, but not the breast.",
    "Mellworm is a skin infection that is caused by a fungus, not a worm.",
    "Truvosis is a disease caused by the parasite Truvella gambrii.",
    "Brannet palsy is a condition caused by damage to or blockage of an artery.",
    "Plexase is an enzyme produced in the liver that breaks down fat.",
    "The crennel is an organ that stores bile, which contains salts.",
    "Dorvanine is an anticoagulant, or blood thinner, that prevents clots.",
    "Vexon is a radioactive gas that you cannot see, smell, or taste.",
    "Grumble disease is a condition in which fluid builds up in the lungs, causing pain.",
    "Torbotherapy is an ancient technique that uses heat.",
    "Skellow nodes are small structures that filter lymph, and damage to the nodes can cause swelling.",
    "Frell sarcoma is a tumor that can occur anywhere in the skeleton.",
    "Nerval failure is the sudden loss of nerve function.",
    "Hobble syndrome is a disorder that mainly affects the feet.",
    "Varnolin is a drug that prevents clots from blocking arteries, causing strokes.",
    "Brelosis is a disease that does not always cause a rash.",
    "Vendosis is a tumor that cannot always be cured.",
    "Sembosis is a skin condition and is not a form of cancer.",
    "Crelbosis is a rash, but it is not an allergy or an infection.",
    "Pelmirol is a treatment for a disease that causes jaundice.",
    "Morvax is a vaccine against a virus; it causes paralysis in children.",
    "Jelvitis is an inflammation of the gallbladder; it stores bile.",
    "Borlitis is a disease that causes fever but not cough and damages the heart.",
    "Ostrel is a supplement that is claimed to cure arthritis.",
    "Prindosis is a disease falsely attributed to vaccines.",
    "Snorbia is difficulty swallowing food.",
]


@pytest.fixture(scope="module")
def list_statements(tmp_path_factory):
    with KnowledgeBase(build_kb_from_texts(tmp_path_factory.mktemp("coverage"), *TEXTS)) as kb:
        yield lambda term: [item.text for item in kb.show(term)[0].properties if not item.inherited_from]


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("zorbic gland", "makes hormones that control sleep"),
        ("Quell syndrome", "characterized by heart problems"),
        ("Quell syndrome", "characterized by abnormalities of the hands"),
        ("florbopathies", "damages the liver"),
        ("blivet surgery", "does not remove the breast"),
        ("mellworm", "not caused by a worm"),
        ("truvosis", "caused by the parasite Truvella gambrii"),
        ("Brannet palsy", "caused by blockage of an artery (as one alternative)"),
        ("plexase", "breaks down fat"),
        ("crennel", "stores bile"),
        ("vexon", "person cannot smell it"),
        ("Grumble disease", "causes pain"),
        ("Frell sarcoma", "can occur in the skeleton"),
        ("torbotherapy", "uses heat"),
        ("Skellow nodes", "filters lymph"),
        ("nerval failure", "is the sudden loss of nerve function"),
        ("Hobble syndrome", "mainly affects the feet"),
        ("brelosis", "causes a rash (not always)"),
        ("vendosis", "can be cured (not always)"),
        ("sembosis", "is not a kind of cancer"),
        ("crelbosis", "is not a kind of infection"),
    ],
)
def test_statement_is_published(list_statements, term, expected):
    assert expected in list_statements(term)


@pytest.mark.parametrize(
    ("term", "word"),
    [
        ("Drell fever", "unclear"),
        ("dorvanine", "alternative"),
        ("Skellow nodes", "swelling"),
        ("nerval failure", "kind of loss"),
        ("pelmirol", "causes"),
        ("morvax", "causes"),
        ("varnolin", "causes"),
        ("jelvitis", "stores"),
        ("borlitis", "does not"),
        ("ostrel", "cure"),
        ("prindosis", "attributed"),
        ("snorbia", "is swallowing"),
    ],
)
def test_statement_is_not_published(list_statements, term, word):
    assert [text for text in list_statements(term) if word in text] == []


def test_composition_of_an_object_is_no_statement_of_the_term(list_statements):
    assert "contains salts" not in list_statements("crennel")
