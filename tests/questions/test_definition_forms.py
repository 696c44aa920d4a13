"""Questions on definitions whose statements need a corrected reading: glosses, insertions and feature heads."""

import pytest

from termloom.api.questions import Asker
from tests.storage.helpers import build_kb_from_texts, run_kb_command

DEFINITIONS = (
    "Noctensia is low blood pressure that occurs during sleep.",
    "Tendinosis is tendon pain and swelling caused by repeated strain.",
    "Varl syndrome is an inherited condition that is caused by changes (mutations) in the VRL2 gene.",
    "Ostromas are non-cancerous (benign) tumors that develop from cartilage.",
    "Neurexia is a disorder that causes a loss of myelin (demyelination).",
    "Plexopathies are nerve disorders caused by many of the toxins in smoke.",
    "Dorn syndrome is a genetic condition, characterized by the absence of a rib in males, that causes back problems.",
    "Selvium is a mineral that helps your glands and kidneys work the right way.",
    "Dental sealants are a form of tooth care to help prevent cavities.",
    "A ductoscope is a thin instrument with a camera and a lamp.",
    "Stubborn colitis is a disease that does not get better with rest.",
    "Renal itch is a complication of kidney failure in which the skin does not stay moist.",
    "A battery is any physical contact to which you haven't given your consent.",
    "Dry mouth disease is a disorder in which the salivary glands do not produce enough saliva to protect the teeth.",
    "Myolysis is a disorder caused by defects in the MYA1, MYB2, MYC3, and MYD4 genes.",
)


@pytest.fixture(scope="module")
def asker(tmp_path_factory):
    with Asker(build_kb_from_texts(tmp_path_factory.mktemp("definition_forms"), *DEFINITIONS)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "expected_labels"),
    [
        ("What occurs during sleep?", ["noctensia"]),
        ("What is noctensia characterized by?", ["low blood pressure"]),
        ("What is caused by repeated strain?", ["tendinosis"]),
        ("What is caused by mutations in the VRL2 gene?", ["varl syndrome"]),
        ("What is caused by changes in the VRL2 gene?", ["varl syndrome"]),
        ("Do mutations cause Varl syndrome?", ["yes"]),
        ("Which are benign tumors?", ["ostromas"]),
        ("Is demyelination a kind of myelin?", []),
        ("What are plexopathies caused by?", ["toxins"]),
        ("What does Dorn syndrome cause?", ["back problems"]),
        ("Which mineral helps your kidneys work?", ["selvium"]),
        ("What helps prevent cavities?", ["dental sealant"]),
        ("What does a ductoscope have?", ["camera", "lamp"]),
        ("Does stubborn colitis get better with rest?", ["no"]),
        ("In which complication does the skin not stay moist?", ["renal itch"]),
        ("To what haven't you given consent?", ["battery"]),
        ("Do the salivary glands produce enough saliva in dry mouth disease?", ["no"]),
        ("Do the salivary glands produce saliva in dry mouth disease?", []),
        ("What is caused by defects in the MYA1 gene?", ["myolysis"]),
    ],
)
def test_answers_have_expected_labels(asker, question, expected_labels):
    reply = asker.ask(question)
    assert sorted(answer.label.lower() for answer in reply.answers) == expected_labels
    assert not reply.read_as


def test_gloss_of_another_class_keeps_the_graph_valid(tmp_path):
    kb = build_kb_from_texts(tmp_path, "Varl syndrome is an inherited (genetic) disorder.")
    assert "Conforms" in run_kb_command(kb, "validate").stdout
