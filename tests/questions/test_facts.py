"""Questions that published facts answer."""

import pytest

from termloom.api.builds import build
from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.questions import ask
from termloom.questions.replies import Answer
from tests.questions.sample_facts import FACT_ANSWERS
from tests.storage.helpers import run_kb_command


@pytest.mark.parametrize("question", FACT_ANSWERS)
def test_a_question_gets_its_answers_in_order(fact_asker, question):
    reply = fact_asker.ask(question)
    assert tuple(answer.label for answer in reply.answers) == FACT_ANSWERS[question]
    assert reply.status == ("answered" if FACT_ANSWERS[question] else "nothing known")


def test_ask_and_facts_agree(fact_kb, fact_asker):
    with KnowledgeBase(fact_kb) as knowledge_base:
        facts = [fact for fact in knowledge_base.facts("marsh pox", relation="symptom") if fact.status != "negated"]
    answers = fact_asker.ask("What are the symptoms of marsh pox?").answers
    assert [(answer.label, answer.iri, [item.sentence for item in answer.evidence]) for answer in answers] == [
        (fact.value, fact.value_iri, [item.sentence for item in fact.evidence]) for fact in facts
    ]


def test_an_answer_has_the_relation_and_hedge_of_its_fact(fact_asker):
    (answer,) = fact_asker.ask("What are the complications of marsh pox?").answers
    assert (answer.relation, answer.hedges) == ("complication", ("may",))


def test_a_fact_and_a_definition_give_one_answer(fact_asker):
    (answer,) = fact_asker.ask("What is caused by viruses?").answers
    assert len(answer.evidence) == 2


def test_a_fact_of_a_kind_names_that_kind(fact_asker):
    assert [answer.about for answer in fact_asker.ask("What treats dock pox?").answers] == [("acute dock pox",)]


def test_a_group_is_omitted_with_a_note_but_not_for_a_treatment(fact_asker):
    reply = fact_asker.ask("symptoms of marsh pox in the elderly")
    assert reply.answers == fact_asker.ask("What are the symptoms of marsh pox?").answers
    assert reply.notes[0].startswith("Since nothing is published for “in the elderly” in particular")
    assert fact_asker.ask("What are the treatments for marsh pox in the elderly?").answers == ()


def test_a_related_relation_is_answered_with_a_note(fact_asker):
    reply = fact_asker.ask("Who is at risk for Tarn syndrome?")
    assert [(answer.label, answer.relation) for answer in reply.answers] == [("cold weather", "cause")]
    assert reply.notes[0].startswith("Since no risk factor is published")
    assert fact_asker.ask("How to prevent Tarn syndrome?").answers == ()


def test_a_question_about_a_cause_is_answered_from_a_risk_factor_with_a_note(fact_asker):
    reply = fact_asker.ask("Does smoking cause marsh pox?")
    assert [(answer.label, answer.relation) for answer in reply.answers] == [("yes", "risk_factor")]
    assert reply.read_as == ("Is smoking a risk factor for marsh pox?",)
    assert reply.notes[0].startswith("Since the closest published fact is about a risk factor")
    assert fact_asker.ask("Does smoking not cause marsh pox?").answers == ()


def test_a_derived_parent_names_its_method(fact_asker):
    (answer,) = fact_asker.ask("Is acute dock pox a kind of dock pox?").answers
    assert (answer.label, answer.derivation) == ("yes", "head word")


def test_a_comparison_gives_each_definition_then_the_facts_that_differ(fact_asker):
    first, second, *differences = fact_asker.ask("What is the difference between marsh pox and dock pox?").answers
    assert (first.label, second.label) == ("marsh pox", "dock pox")
    assert all(answer.phrase in answer.evidence[0].sentence for answer in (first, second))
    assert {(answer.label, *answer.about) for answer in differences} == {
        ("fever", "marsh pox"),
        ("cramps", "marsh pox"),
        ("high fever", "dock pox"),
    }


def test_passages_are_offered_but_are_no_answers(tmp_path):
    text = "Gout is a disease that affects the toes.\n\n## Outlook\n\nAn attack lasts for a week or so."
    (tmp_path / "gout.md").write_text(f"# Gout\n\n{text}\n", "utf-8")
    build([tmp_path / "gout.md"], tmp_path / "kb", workers=0)
    reply = ask("How long does gout last?", tmp_path / "kb")
    assert (reply.status, reply.answers) == ("nothing known", ())
    assert [passage.sentence for passage in reply.passages] == ["An attack lasts for a week or so."]
    assert "They are not answers" in run_kb_command(tmp_path / "kb", "ask", "How long does gout last?").stdout


def test_passages_omit_myths_and_rejected_claims(tmp_path):
    sentences = [
        "Gout is a disease that is caused by crystals.",
        "Gout is a weeklong illness that lasts in the toes.",
        "Myth: An attack lasts for a year.",
        "Crystals make an attack last.",
        "An attack lasts for a week.",
    ]
    (tmp_path / "gout.md").write_text("\n\n".join(["# Gout", *sentences]), "utf-8")
    kb = tmp_path / "kb"
    build([tmp_path / "gout.md"], kb, workers=0)

    def get_passages():
        return {passage.sentence for passage in ask("How long does gout last?", kb).passages}

    assert get_passages() == {sentences[1], *sentences[3:]}
    run_kb_command(kb, "review", "reject", "gout", "cause", "crystal")
    assert get_passages() == {sentences[1], sentences[4]}
    with KnowledgeBase(kb) as knowledge_base:
        key = next(sense.key for sense in knowledge_base.show("gout")[0].definitions if "weeklong" in sense.text)
    run_kb_command(kb, "review", "reject", "--definition", key)
    assert get_passages() == {sentences[4]}


def test_show_cites_a_sentence_once_for_its_definition_and_its_fact(tmp_path):
    (tmp_path / "gout.md").write_text("# Gout\n\nGout is a disease that is caused by crystals.", "utf-8")
    build([tmp_path / "gout.md"], tmp_path / "kb", workers=0)
    output = run_kb_command(tmp_path / "kb", "show", "gout").stdout
    assert "cause: crystals [1]" in output
    assert output.count("“Gout is a disease") == 1


def test_hedges_are_printed_in_full_words():
    answer = Answer("marsh pox", None, (), hedged=True, hedges=("rash: 7.5%", "fever: many", "or", "may"))
    assert answer.hedge_text == "rash: in 7.5% of cases, fever: in many cases, as one alternative, may"
