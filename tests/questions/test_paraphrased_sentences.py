"""Questions whose wording differs from that of the defining sentence, through the real tagger and grammar."""

import pytest

from termloom.api.questions import Asker
from tests.storage.helpers import build_kb_from_texts

DEFINITIONS = (
    "Zorbosomes are compartments in cells that create more than 80% of the heat needed by the body.",
    "Pellosis is a condition characterized by short stature with skeletal abnormalities.",
    "Drumosis is a condition characterized by problems with pain.",
    "Wexler syndrome is a disorder characterized by delays in development or learning difficulties, and a rash.",
    "Glioma is the most common of the brain tumors.",
    "Megalosis is a condition in which the spleen is larger than normal.",
    "Tachyrrhea is a heart rate that is faster than normal.",
    "Grollosis is a progressive disease; there is no cure.",
    "Nebbosis is an infection, but there is no cure for the deafness that follows it.",
    "Ticklosis is an illness that can be fatal if not treated promptly.",
    "A dorvet is a thin tube that you insert through the nose.",
    "Vornia is a parasite that is spread through soil contaminated with sewage.",
    "Morbix is a bacterium found in the environment, such as in wet soil, dust, and water.",
    "Sorbitis is a disease that causes inflammation of organs such as the liver.",
    "Quillosis is a disorder in which the immune system mistakenly attacks the retina.",
    "Stallosis is a disorder in which the liver is unable to store iron.",
)


@pytest.fixture(scope="module")
def asker(tmp_path_factory):
    with Asker(build_kb_from_texts(tmp_path_factory.mktemp("paraphrased"), *DEFINITIONS)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is created by zorbosomes?", {"more than 80% of the heat"}),
        ("What is pellosis characterized by?", {"short stature", "skeletal abnormalities"}),
        ("What is drumosis characterized by?", {"problems"}),
        ("What is Wexler syndrome characterized by?", {"delays", "learning difficulties", "rash"}),
        ("What kind of thing is glioma?", {"tumor"}),
        ("In which condition is the spleen larger than normal?", {"megalosis"}),
    ],
)
def test_the_graph_gives_the_answers(asker, question, expected):
    assert {answer.label.lower() for answer in asker.ask(question).answers} == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is there a cure for grollosis?", ["no"]),
        ("Is there a cure for nebbosis?", []),
        ("Which illness can be fatal if it isn't treated promptly?", ["ticklosis"]),
        ("Which illness can be fatal if it is treated promptly?", []),
        ("What is inserted through the nose?", ["dorvet"]),
        ("Which parasite spreads through contaminated soil?", ["vornia"]),
        ("Where is morbix found?", ["environment", "wet soil", "dust", "water"]),
        ("What does sorbitis cause?", ["inflammation"]),
        ("In which disorder does the immune system attack the retina?", ["quillosis"]),
        ("Is the liver able to store iron in stallosis?", ["no"]),
        ("In which disorder is the liver not able to store iron?", ["stallosis"]),
        ("In which disorder is the liver able to store iron?", []),
    ],
)
def test_the_sentence_match_gives_the_answers(asker, question, expected):
    match = asker._sentence_matcher.match_question(question)
    assert [answer.label.lower() for answer in (match.answers if match else ())] == expected
