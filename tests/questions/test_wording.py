"""Questions as people type them."""

import pytest

from termloom.nlp.spelling import NameSuggester
from termloom.questions.wording.classifier import load_classifier
from termloom.questions.wording.restatement import PLAIN_QUESTIONS
from tests.questions.sample_facts import SYMPTOMS
from tests.storage.helpers import build_kb_from_texts, run_kb_command


def get_labels(reply):
    return tuple(answer.label for answer in reply.answers)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("marsh pox signs", SYMPTOMS),
        ("Hello! What are the symtoms of marsh pox??", SYMPTOMS),
        ("my neighbour was diagnosed with marsh pox what should we watch out for", SYMPTOMS),
        ("We think Sam has marsh pox. How is it treated? Thanks", ("quinine",)),
        ("My dad has marsh pox, what helps?", ("quinine",)),
        ("marsh pox - how do doctors check for it", ("biopsy",)),
        ("Who is at risk for Marsh Pox? ?", ("smoking",)),
        ("how can i avoid catching marsh pox (asking for a friend)", ("handwashing",)),
        ("does holm syndrome run in families", ("autosomal recessive",)),
        ("What are the genetic changes related to Holm syndrome ?", ("HLM1",)),
        ("What is (are) marsh pox ?", ("infection",)),
        ("I have marsh pox. Does it cause fever?", ("yes",)),
    ],
)
def test_typed_wording_gets_the_answers_of_the_plain_question(fact_asker, question, expected):
    assert get_labels(fact_asker.ask(question)) == expected


def test_the_reply_starts_with_the_question_as_it_was_read(fact_kb, fact_asker):
    assert fact_asker.ask("getting rid of marsh pox").read_as == ("What are the treatments for marsh pox?",)
    assert run_kb_command(fact_kb, "ask", "getting rid of marsh pox").stdout.startswith("Read as “What are the")


@pytest.mark.parametrize(
    "question",
    [
        "what helps with severe marsh pox",
        "what helps with marsh pox in pregnancy",
        "In adults, what helps with marsh pox?",
        "what does not help with marsh pox",
        "how much does marsh pox treatment cost",
        "what makes marsh pox worse",
        "I have marsh pox. What causes hiccups?",
        "I have marsh pox. What hurts?",
    ],
)
def test_a_narrower_or_different_question_is_not_restated(fact_asker, question):
    assert fact_asker.ask(question).answers == ()


def test_an_unknown_subject_is_not_dropped(fact_asker):
    assert fact_asker.ask("Does belmide cause marsh pox?").status == "unknown term"


def test_a_misspelt_term_is_never_corrected_silently(fact_asker):
    reply = fact_asker.ask("hi, marsh poxx symptoms?")
    assert (reply.status, reply.suggestions[0]) == ("unknown term", "marsh pox")


@pytest.mark.parametrize(
    ("typo", "name"),
    [("athsma", "asthma"), ("alzhiemers", "Alzheimer's disease"), ("chrons disease", "Crohn's disease")],
)
def test_a_typical_misspelling_finds_its_term(typo, name):
    names = ["asthma", "atheroma", "Alzheimer's disease", "Crohn's disease", "chronic disease"]
    assert name in NameSuggester(names).suggest_names(typo)


def test_compared_names_get_their_shared_words(tmp_path):
    kb = build_kb_from_texts(
        tmp_path,
        "A benign tumor is a growth that does not invade other tissues.",
        "A malignant tumor is a growth that destroys nearby tissues.",
    )
    output = run_kb_command(kb, "ask", "What is the difference between benign and malignant tumors?").stdout
    assert "benign tumor: a growth that does not invade" in output
    assert "malignant tumor: a growth that destroys" in output


def test_each_label_has_a_plain_question():
    assert set(load_classifier().labels) == {*PLAIN_QUESTIONS, "other", "context", "advice"}
