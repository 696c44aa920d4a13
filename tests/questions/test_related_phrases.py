"""Answers that a sentence gives beside its main argument, or in related words."""

import pytest

from termloom.api.questions import Asker
from tests.questions.sample_terminology import get_labels
from tests.storage.helpers import build_kb_from_texts

DEFINITIONS = (
    "The gulletra is a tube that connects the throat to the stomach.",
    "Vornia is a bacterium that causes intestinal conditions such as colitis.",
    "Glycosis is a disorder of metabolism.",
    "A nebulizer is a machine that delivers medicine to the lungs.",
    "Lactoferase is an enzyme that breaks down lactose.",
    "Ferrulin is a protein that stores iron.",
    "Marsh pox is an infection that affects adults with diabetes.",
)


@pytest.fixture(scope="module")
def asker(tmp_path_factory):
    with Asker(build_kb_from_texts(tmp_path_factory.mktemp("related_phrases"), *DEFINITIONS)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What does the gulletra connect?", ("stomach", "throat")),
        ("What does vornia cause?", ("colitis", "intestinal conditions")),
        ("Which are metabolic disorders?", ("glycosis",)),
        ("What does a nebulizer deliver?", ("medicine",)),
        ("What infections are there?", ("marsh pox",)),
        ("Who does marsh pox affect?", ("adults with diabetes",)),
    ],
)
def test_a_question_gets_exactly_its_answers(asker, question, expected):
    assert get_labels(asker.ask(question)) == expected


def test_a_list_only_notes_a_term_whose_parent_is_classified_by_general_knowledge(asker):
    reply = asker.ask("Which are proteins?")
    assert get_labels(reply) == ("ferrulin",)
    assert "lactoferase" in reply.notes[-1].lower()
