import pytest
from hypothesis import given, settings, strategies as st

from termloom.api.questions import Asker, ask
from termloom.rdf.sparql import find_keywords, validate_query
from tests.questions.sample_terminology import ANSWERS, ARTICLES, get_labels
from tests.storage.helpers import build_kb_from_texts


@pytest.mark.parametrize("question", ANSWERS)
def test_a_question_gets_exactly_its_answers(asker, question):
    reply = asker.ask(question)
    assert get_labels(reply) == ANSWERS[question]
    assert reply.status == ("answered" if ANSWERS[question] else "nothing known")
    assert all(answer.evidence for answer in reply.answers)


def test_an_answer_has_its_phrase_and_its_sentence(kb):
    (answer,) = ask("What causes marsh enteritis?", kb).answers
    (evidence,) = answer.evidence
    assert answer.phrase == "a virus that does not survive in the gut lining"
    assert (evidence.document, evidence.sentence) == ("2.txt", ARTICLES[1])
    assert ARTICLES[1][evidence.start : evidence.end] == evidence.sentence
    assert not answer.hedged


@pytest.mark.parametrize(
    ("question", "hedge"),
    [
        ("What causes dizziness?", "may"),
        ("Does Ménière's disease cause dizziness?", "may"),
        ("What is caused by a virus that survives in the gut lining?", "tend"),
        ("What is caused by fungi?", "or"),
        ("What does not cause bleeding?", "in part"),
    ],
)
def test_hedged_answer_reports_its_hedge(asker, question, hedge):
    (answer,) = asker.ask(question).answers
    assert (answer.hedged, answer.hedges) == (True, (hedge,))


def test_answer_reports_its_scope_term(asker):
    assert {answer.about for answer in asker.ask("What are the symptoms of dock enteritis?").answers} == {
        ("enteritis",)
    }
    assert [answer.about for answer in asker.ask("What can the body not process?").answers] == [("alkaptonuria",)]


@pytest.mark.parametrize(
    ("question", "expected"),
    [("What causes ricketts?", "rickets"), ("what is trench fevr", "trench fever"), ("gaut signs", "gout")],
)
def test_a_misspelt_word_gets_suggestions_and_no_answer(asker, question, expected):
    reply = asker.ask(question)
    assert (reply.status, reply.answers) == ("unknown term", ())
    assert expected in [suggestion.lower() for suggestion in reply.suggestions]


@pytest.mark.parametrize(
    "question",
    ["", "?", "the of and", "What causes it?", "What causes what?", "What causes rickets (in adults)?", "why " * 200],
)
def test_what_is_not_understood_has_no_query(asker, question):
    reply = asker.ask(question)
    assert (reply.status, reply.sparql, reply.answers) == ("not understood", None, ())


@pytest.mark.parametrize(
    "question",
    [
        "What causes rickets in adults?",
        "What causes rickets to worsen?",
        "What causes severe rickets?",
        "What only affects the skin?",
        "What rarely affects the skin?",
        "What never affects the skin?",
        "What should protect nerves?",
        "Which drugs affect the skin?",
        "Which acute diseases affect the skin?",
        "What affects the skin but not the lungs?",
        "What affects the skin without pain?",
        "Does Ménière's disease always cause dizziness?",
    ],
)
def test_a_word_that_narrows_a_question_is_not_ignored(asker, question):
    assert asker.ask(question).answers == ()


@pytest.fixture(scope="module")
def construction_asker(tmp_path_factory):
    texts = [
        "Oto-dento-plantar (ODP) syndrome is a condition that affects many parts of the body, particularly the teeth.",
        "Gigantism and acromegaly are examples of hormonal disorders that can damage the spleen.",
        "Zorb syndrome is a bone disorder and one of the many types of dwarfism.",
        "A blivet test is a procedure that involves taking a sample of saliva.",
        "Wendle disease is a disorder that is caused by defects in a protein called florbin.",
        "Hypermellism is a condition in which the body makes too much mellase.",
        "Ruzz therapy is a treatment that uses heat to kill germs or keep them from growing.",
        "A drell is a gland behind your stomach and in front of your spine.",
        "A ventilator is a machine that moves air.",
        "Marsh cancer is a disease in which abnormal cells form in the liver.",
        "Quell cancer is a disease in which abnormal cells form in the thymus.",
    ]
    with Asker(build_kb_from_texts(tmp_path_factory.mktemp("constructions"), *texts)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Does ODP syndrome affect the teeth?", ("yes",)),
        ("What can acromegaly damage?", ("spleen",)),
        ("Is Zorb syndrome a type of dwarfism?", ("yes",)),
        ("What is Zorb syndrome characterized by?", ()),
        ("What does a blivet test involve?", ("blivet test taking sample",)),
        ("What is caused by defects in florbin?", ("Wendle disease",)),
        ("What does the body make too much of in hypermellism?", ("too much mellase",)),
        ("What is used in ruzz therapy?", ("heat",)),
        ("Which machine moves air?", ("ventilator",)),
        ("Which treatment kills germs?", ("ruzz therapy",)),
        ("Where is the drell?", ("behind stomach", "in front of spine")),
        ("In marsh cancer, where do abnormal cells form?", ("liver",)),
    ],
)
def test_a_construction_of_a_definition_can_be_asked_about(construction_asker, question, expected):
    labels = get_labels(construction_asker.ask(question))
    assert sorted(map(str.lower, labels)) == sorted(map(str.lower, expected))


def test_ignored_word_is_reported(asker):
    reply = asker.ask("What is the main cause of rickets?")
    assert get_labels(reply) == ("vitamin deficiency",)
    assert reply.notes == ("Read without “main”.",)


def test_answers_are_ranked_by_support_and_similar_names_are_distinguished(tmp_path):
    kb = build_kb_from_texts(
        tmp_path,
        "Gout is a disease that affects the ankles.",
        "Gout is a disease that affects the toes.",
        "Gout is a painful disease that affects the toes and may affect the ears.",
        "Lupus is a disease that affects the ankles.",
        "Lupus is a disease that does not affect the ankles.",
        "AIDS is a disease that weakens immunity.",
        "Hepatitis is a disease that damages the liver.",
        "Hepatitis A is an infection that causes jaundice.",
    )
    with Asker(kb) as asker:
        ranked = [(answer.label, answer.support) for answer in asker.ask("What does gout affect?").answers]
        assert ranked == [("toes", 2), ("ankle", 1), ("ear", 1)]
        both = asker.ask("Does lupus affect the ankles?")
        assert (get_labels(both), both.notes) == (("no", "yes"), ("The sources disagree.",))
        assert get_labels(asker.ask("what does aids weaken")) == ("immunity",)
        assert get_labels(asker.ask("what does aid weaken")) == ()
        assert get_labels(asker.ask("what does hepatitis a cause")) == ("jaundice",)
        assert asker.ask("is hepatitis a disease").answers[0].evidence[0].document == "7.txt"


def test_a_partial_statement_is_no_full_answer(tmp_path):
    kb = build_kb_from_texts(
        tmp_path,
        "Gout is a disease that rarely affects children.",
        "Epilepsy is a disease that is not always inherited.",
        "Glaucoma is a disorder that causes little or no pain.",
        "Drovitis is an infection that is unlikely to cause death.",
    )
    with Asker(kb) as asker:
        (answer,) = asker.ask("Does drovitis cause death?").answers
        assert (answer.label, answer.hedges) == ("no", ("unlikely",))
        assert get_labels(asker.ask("What affects children?")) == ("gout",)
        assert get_labels(asker.ask("Does gout usually affect children?")) == ()
        for question in ("Is epilepsy inherited?", "Does glaucoma cause pain?"):
            assert [answer.hedged for answer in asker.ask(question).answers] == [True], question


@pytest.mark.parametrize(
    "question",
    [
        "Do all diseases affect the skin?",
        "Does glaucoma never cause blindness?",
        "Which tumors other than lipoma are soft?",
    ],
)
def test_unsupported_quantifiers_are_rejected(asker, question):
    assert asker.ask(question).status == "not understood"


def test_causative_and_partitive_paraphrases_match(tmp_path):
    kb = build_kb_from_texts(
        tmp_path,
        "Hemochromatosis is a disorder that causes iron to accumulate in the liver.",
        "Influenza is an illness caused by a family of viruses.",
    )
    with Asker(kb) as asker:
        assert get_labels(asker.ask("Which disorder makes iron accumulate in the liver?")) == ("hemochromatosis",)
        assert get_labels(asker.ask("What is caused by viruses?")) == ("influenza",)


def test_terms_complete(asker):
    assert asker.get_completions("What causes dock e") == [(6, "dock enteritis")]
    assert asker.get_completions("What causes zz") == []


WORDS = sorted({word for question in ANSWERS for word in question.split()} | set("\"'{}<>#\\$%") | {"\\u0022", "\n"})


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text(max_size=30))
def test_arbitrary_text_gets_a_reply_without_sparql_injection(asker, question):
    reply = asker.ask(question)
    assert bool(reply.answers) == (reply.status == "answered")
    if reply.sparql:
        assert not validate_query(reply.sparql)
        assert "SERVICE" not in find_keywords(reply.sparql)


@settings(max_examples=300)
@given(st.sampled_from(sorted(ANSWERS)), st.integers(0, 12), st.sampled_from(WORDS), st.booleans())
def test_a_question_with_one_word_changed_gets_a_reply(asker, question, index, word, replaced):
    words = question.split()
    words[index : index + replaced] = [word]
    reply = asker.ask(" ".join(words))
    assert all(answer.evidence for answer in reply.answers)


def test_idiom_rewrite_is_reported(asker):
    reply = asker.ask("can you die from tularemia")
    assert get_labels(reply) == ("yes",)
    assert reply.notes == ("Read as “Is tularemia fatal?” and “Is tularemia life-threatening?”",)


def test_two_names_are_compared_by_their_definitions(asker):
    assert "They are names of one term." in asker.ask("Is TF the same as trench fever?").notes
    reply = asker.ask("What's the difference between a lipoma and rickets?")
    assert (get_labels(reply), len(reply.notes)) == (("lipoma", "rickets"), 1)


def test_a_purpose_is_no_hedge_when_it_is_asked_for(asker):
    (answer,) = asker.ask("What is angiography used for?").answers
    assert not answer.hedged
    assert answer.evidence[0].sentence == "Angiography is a test that uses dye to show vessels."


@pytest.mark.parametrize("question", ["Should I take warfarin?", "how much warfarin should i take", "Do I have gout?"])
def test_a_request_for_advice_is_refused(asker, question):
    reply = asker.ask(question)
    assert reply.status == "not understood"
    assert "no advice" in reply.message


def test_a_number_is_no_term(asker):
    assert asker.ask("What is 2?").status in ("not understood", "unknown term")
