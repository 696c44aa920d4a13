"""The last match of a question, in which its words are found in a defining sentence."""

import pytest
import rdflib

from termloom.api.publication import export
from termloom.api.questions import Asker
from termloom.questions.sentence_match.noun_phrases import split_noun_phrases
from tests.storage.helpers import build_kb_from_texts, run_kb_command

DEFINITIONS = (
    "Vornia is a parasite found in pond water that can cause a rare and painful rash.",
    "A flapula is a fold of cartilage that covers the gullet.",
    "Dorzine is a medicine that relaxes muscles but does not cause drowsiness.",
    "Pexotomy is an operation to remove the tumor and nearby lymph nodes, but not the breast itself.",
    "Nerulon is a gas that you cannot see, smell, or taste.",
    "Ostosis is a disorder that causes weakness and stiffness typically beginning in infancy.",
    "Myxosis is a disorder in which the immune system attacks and damages certain parts of the retina.",
    "Lactoma is a tumor that can occur anywhere in the digestive tract.",
    "Haemosis is a shortage of cells that carry oxygen.",
    "Renitis is an inflammation of the organ that filters blood.",
    "Tetrosis is a disease caused by a germ that produces a toxin.",
    "Alacrosis is a reduced ability to secrete tears.",
    "Mitogen is a protein that causes cells to grow and release enzymes.",
    "Stopin is a drug that prevents platelets from forming clots.",
    "Pyrosis is a disorder that causes fever and damages nerves that control breathing.",
    "Calmol is a drug that does not cause pain at night.",
    "Blandol is a drug that does not cause severe bleeding.",
    "Inertin is a drug that does not kill germs or remove mucus.",
    "Ibrosis is a disease that supposedly causes deafness.",
    "Lemtrin is a hormone that lowers blood sugar, and too little of it causes thirst and harms nerves.",
    "Glomitis is a disease that causes pain, whereas gout causes swelling and damages joints.",
    "Nestol is a drug for treating infections causing diarrhea.",
    "Embrin is a protein in bacteria that cause cholera.",
    "Klembin is a drug that kills bacteria; they cause ulcers.",
    "Ivrosis is a fear of causing harm.",
    "Yarbitis is a disease that causes decreased sweating.",
    "Xelbosis is an infection that causes fever, but not always a rash.",
    "Varnolin is a drug that prevents clots from growing, causing strokes.",
    "Teplase is a drug that is used after a clot forms and blocks an artery.",
    "A kelbologist is a doctor for a patient who has cancer.",
)
ANSWERS = {
    "What can vornia cause?": ["rare and painful rash"],
    "What does the flapula cover?": ["gullet"],
    "Does dorzine cause drowsiness?": ["no"],
    "Does dorzine relax muscles?": ["yes"],
    "Which medicine does not cause drowsiness?": ["dorzine"],
    "What does pexotomy remove?": ["tumor", "nearby lymph nodes"],
    "Does pexotomy remove the breast?": ["no"],
    "Which gas can't you smell?": ["nerulon"],
    "What causes something that begins in infancy?": ["ostosis"],
    "In which disorder does the immune system attack the retina?": ["myxosis"],
    "Where can lactoma occur?": ["digestive tract"],
}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return build_kb_from_texts(tmp_path_factory.mktemp("sentence_match"), *DEFINITIONS)


@pytest.fixture(scope="module")
def asker(kb):
    with Asker(kb) as opened:
        yield opened


def match_labels(asker, question):
    """Return the labels of the sentence match alone, since the graph may or may not have the clause."""
    match = asker._sentence_matcher.match_question(question)
    return [answer.label.lower() for answer in match.answers] if match else []


@pytest.mark.parametrize(("question", "expected"), ANSWERS.items())
def test_a_clause_about_the_term_gives_an_answer(asker, question, expected):
    assert match_labels(asker, question) == expected


@pytest.mark.parametrize(
    "question",
    [
        "What does haemosis carry?",
        "What does renitis filter?",
        "What does tetrosis produce?",
        "Does tetrosis produce a toxin?",
        "What does tetrosis cause?",
        "What causes vornia?",
        "What does alacrosis secrete?",
        "What does mitogen release?",
        "What does mitogen cause?",
        "What does stopin prevent?",
        "What does stopin form?",
        "What causes something that controls breathing?",
        "What causes nerves?",
        "What causes drowsiness?",
        "What does dorzine cause?",
        "Does calmol cause pain?",
        "Does blandol cause bleeding?",
        "What does inertin remove?",
        "Which gas can you smell?",
        "Which parasite relaxes muscles?",
        "What does myxosis attack?",
        "In which disorder does the retina attack the immune system?",
        "What does lactoma occur?",
        "Does ibrosis cause deafness?",
        "What does lemtrin harm?",
        "Does glomitis damage joints?",
        "Does nestol cause diarrhea?",
        "What does embrin cause?",
        "What does klembin cause?",
        "What does ivrosis cause?",
        "Does yarbitis cause sweating?",
        "What does xelbosis not cause?",
        "Who has cancer?",
        "Does varnolin cause strokes?",
        "What blocks an artery?",
    ],
)
def test_another_subject_or_polarity_gives_no_answer(asker, question):
    assert match_labels(asker, question) == []


def test_an_answer_is_hedged_and_has_its_sentence(asker, monkeypatch):
    monkeypatch.setattr("termloom.api.questions.build_answers", lambda *_: ())  # The graph has this clause too.
    reply = asker.ask("What causes something that begins in infancy?")
    (answer,) = reply.answers
    assert (reply.status, answer.label.lower(), answer.hedges) == ("answered", "ostosis", ("by wording",))
    assert answer.evidence[0].sentence in DEFINITIONS
    assert reply.notes[0].startswith("No published statement says so")


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("pain &, fever &, &and often a rash =.", ["pain", "fever", "rash"]),
        ("pain &and affects the skin =.", ["pain"]),
        ("pain @in the hands &and feet =.", ["pain"]),
        ("damage @to &or blockage %of vessels =.", ["damage", "blockage"]),
        ("=loss %of dna =.", ["loss of DNA"]),
        ("cells &, &and swelling %of them can signal illness =.", ["cells"]),
        ("up @in the blood =.", []),
    ],
)
def test_noun_phrases_are_split_at_coordinators(marked_text, expected):
    assert split_noun_phrases(marked_text, "It has DNA.") == expected


def test_a_rejected_statement_is_not_restored(tmp_path):
    kb = build_kb_from_texts(tmp_path, "Gout is a disease that is caused by crystals.")
    run_kb_command(kb, "review", "reject", "gout", "cause", "crystal")
    with Asker(kb) as reviewed:
        for question in ("What causes gout?", "What is caused by crystals?", "Is gout caused by crystals?"):
            assert reviewed.ask(question).status == "nothing known", question


def test_rdflib_gives_the_same_answers(asker, kb, tmp_path):
    export(tmp_path / "terms.ttl", kb=kb)
    graph = rdflib.Graph().parse(tmp_path / "terms.ttl")
    for question in ("What can vornia cause?", "Which gas can't you smell?"):
        match = asker._sentence_matcher.match_question(question)
        assert {str(row["answer"]) for row in graph.query(match.query)} == {answer.iri for answer in match.answers}


def test_a_server_gives_the_same_answers(kb, server, tmp_path):
    with Asker(tmp_path / "absent", endpoint=server.load(kb)) as remote:
        for question, expected in ANSWERS.items():
            assert match_labels(remote, question) == expected, question
