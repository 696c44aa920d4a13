"""The second match of a question, in which the phrases that restrict its main clause are matched as text."""

import pytest
import rdflib

from termloom.api.publication import export
from termloom.api.questions import Asker
from tests.questions.sample_terminology import get_labels
from tests.storage.helpers import build_kb_from_texts

DEFINITIONS = (
    "Ossiosis is a disorder in which bone forms within skin and muscle tissue.",
    "Plenose is a sugar found in milk or milk products.",
    "Vorn disease is a disease characterized by the presence of small cysts that eventually lead to kidney failure.",
    "A renoduct is a vessel that carries lymph to the kidneys from the heart.",
    "Dactosis is a disorder that causes pain in the hands and swelling in the feet.",
    "Pyrodermy is a disorder that causes fever and affects the skin.",
    "Angiolin is a protein found in blood vessels.",
    "A biduct is a tube that carries bile to the gut and carries mucus to the nose.",
    "Vellums are projections that stick out from the surface of many types of cells.",
    "Mutosis is a disorder that causes a rash that does not itch.",
)
ANSWERS = {
    "In which disorder does bone form within skin?": ("ossiosis",),
    "Which sugar is found in milk?": ("plenose",),
    "What sticks out from the surface of cells?": ("vellum",),
    "Is plenose found in milk?": ("yes",),
    "What is characterized by something that leads to kidney failure?": ("vorn disease",),
}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return build_kb_from_texts(tmp_path_factory.mktemp("text_match"), *DEFINITIONS)


@pytest.fixture(scope="module")
def asker(kb):
    with Asker(kb) as opened:
        yield opened


@pytest.mark.parametrize(("question", "expected"), ANSWERS.items())
def test_a_phrase_in_the_sentence_gives_a_hedged_answer(asker, question, expected):
    reply = asker.ask(question)
    assert get_labels(reply) == expected
    assert "by wording" in reply.answers[0].hedges
    assert reply.answers[0].evidence[0].sentence in DEFINITIONS
    assert any(note.startswith("No statement has") for note in reply.notes)


@pytest.mark.parametrize(
    "question",
    [
        "What carries lymph to the heart?",
        "What carries lymph from the kidneys?",
        "What causes pain in the feet?",
        "What causes something that affects the skin?",
        "What is found in blood?",
        "What carries bile to the nose?",
        "What causes something that itches?",
        "In which disorder does bone not form within skin?",
        "Which protein is found in milk?",
    ],
)
def test_the_same_words_with_another_meaning_give_no_answer(asker, question):
    assert asker.ask(question).status == "nothing known"


def test_rdflib_gives_the_same_answers(asker, kb, tmp_path):
    export(tmp_path / "terms.ttl", kb=kb)
    graph = rdflib.Graph().parse(tmp_path / "terms.ttl")
    for question, expected in ANSWERS.items():
        assert {str(row["label"]).lower() for row in graph.query(asker.ask(question).sparql)} == set(expected), question


def test_a_server_gives_the_same_answers(kb, server, tmp_path):
    with Asker(tmp_path / "absent", endpoint=server.load(kb)) as remote:
        for question, expected in ANSWERS.items():
            assert get_labels(remote.ask(question)) == expected, question
