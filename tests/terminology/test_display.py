"""The choice of the displayed definition."""

import pytest
from msgspec.structs import replace

from termloom.extraction.definitions.records import Definition, Quote
from termloom.terminology.display.exclusions import is_excluded_wording
from termloom.terminology.display.model import WEIGHTS_PATH, compute_display_scores, list_feature_names
from termloom.terminology.display.specificity import is_generic_definition
from termloom.terminology.display.text import build_published_text
from termloom.terminology.linear_model import sum_weights
from tests.terminology.helpers import LinkedGraph, build_definition_record


def get_displayed_texts(concept_id, *records):
    return LinkedGraph(*records).select_values(f"concept:{concept_id} skos:definition ?x")


def test_specific_definition_outranks_gloss_and_remark():
    records = (
        build_definition_record("wart (verruca)"),
        build_definition_record("A wart is a small growth on the skin.", "growth size small; growth loc:on skin"),
        build_definition_record("A wart is a common problem."),
    )
    assert get_displayed_texts("wart", *records) == {"a small growth on the skin"}


def test_own_article_outranks_same_form_elsewhere():
    lung = build_definition_record("Zorbitis is a disease of the lung.", "disease of:of lung")
    liver = build_definition_record("Zorbitis is a disease of the liver.", "disease of:of liver")
    for own, other, expected in ((lung, liver, "a disease of the lung"), (liver, lung, "a disease of the liver")):
        assert get_displayed_texts("zorbitis", replace(own, topic="zorbitis"), other) == {expected}


@pytest.mark.parametrize(
    ("text", "genus"),
    [
        ("the most common type of arthritis", "arthritis"),
        ("the swelling seen in people with this disorder", "swelling"),
        ("a very serious condition", "condition"),
        ("a group of related disorders", "disorders"),
        ("a genetic condition that affects many parts of the body", "condition"),
        ("a disease that causes", "disease"),
        ("a severe zorbitis that needs surgery", "zorbitis"),
    ],
)
def test_excluded_wording_is_kept_but_not_displayed(text, genus):
    graph = LinkedGraph(replace(build_definition_record(f"Zorbitis is {text}.", genus=genus), topic="zorbitis"))
    assert graph.select_values("concept:zorbitis skos:definition ?x") == set()
    assert graph.select_values("[] okr:defines concept:zorbitis ; rdf:value ?x") == {text}


def test_glossary_entry_is_always_displayed():
    entry = build_definition_record("Zorbitis is a serious condition.", kind="marker", confidence=0.99)
    assert get_displayed_texts("zorbitis", entry) == {"a serious condition"}


def test_remark_on_one_case_gives_candidate_and_no_property():
    sentence = "Zorbitis is a swelling of the knee in people with this disorder."
    graph = LinkedGraph(build_definition_record(sentence, "swelling of:of knee"))
    assert not graph.has_match("concept:zorbitis okr:of concept:knee")
    assert any("knee" in candidate.text for candidate in graph.terminology.candidates)


@pytest.mark.parametrize(
    ("sentence", "phrase", "link", "expected"),
    [
        (
            "Zorbitis occurs when a nerve swells.",
            "a nerve swells",
            "when",
            "a condition that occurs when a nerve swells",
        ),
        ("Zorbitis means that a nerve swells.", "a nerve swells", "when", "a condition in which a nerve swells"),
        ("A nerve swells. This is called zorbitis.", "A nerve swells", "when", "A nerve swells"),
        ("Zorbitis is marked by pain at rest.", "pain at rest", "characterized", "a condition marked by pain at rest"),
        ("Zorbitis is a pain that doesnt stop.", "a pain that doesnt stop", "is", "a pain that doesn't stop"),
        (
            "Zorbitis is a pain in the abdomenthe belly.",
            "a pain in the abdomenthe belly",
            "is",
            "a pain in the abdomen—the belly",
        ),
        ("Zorbitis. This test uses dye.", "This test uses dye", "is", "a test that uses dye"),
    ],
)
def test_published_text_reads_on_its_own(sentence, phrase, link, expected):
    start = sentence.index(phrase)
    span = start, start + len(phrase)
    definition = Definition("a", "Zorbitis", phrase, "cue", None, 0.9, Quote(sentence, 0), *span, 0, link)
    assert build_published_text(definition) == expected


def test_everyday_word_is_not_narrowed_to_the_topic_of_an_article():
    record = build_definition_record("Exercise is a routine that strengthens an injured knee.", genus="routine")
    assert get_displayed_texts("exercise", replace(record, topic="knee injury")) == set()
    assert get_displayed_texts("exercise", replace(record, topic="exercise")) != set()


def test_everyday_word_may_share_a_class_with_the_topic_of_an_article():
    record = build_definition_record("A virus is a tiny germ that multiplies inside cells.", genus="germ")
    assert get_displayed_texts("virus", replace(record, topic="germ and infection")) != set()


def test_earlier_item_of_a_list_is_no_definition_of_the_last():
    sentence = "Some people have nausea, cramps, a feeling of fullness, or belly pain."
    span = sentence.index("a feeling"), sentence.index(", or")
    fields = "belly pain", "a feeling of fullness", "apposition", "feeling", 0.9, Quote(sentence, 0)
    assert is_excluded_wording(Definition("a", *fields, *span, sentence.index("belly")))


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        ("sleep apnea", "a common sleep disorder", True),
        ("mumps", "an infectious disease caused by a virus", True),
        ("seminoma", "a rare form of testicular cancer", True),
        ("viral zorbitis", "a virus, or infection, that causes swelling", True),
        ("dairy product", "milk, cheese, yogurt, and other foods", True),
        ("mumps", "a viral disease that makes the salivary glands swell", False),
        ("kidney disease", "a disorder of the kidneys", False),
        ("cutis laxa", "Latin for loose skin", True),
        ("mumps", "an infection caused by a virus", True),
        ("cellulitis", "an infection of the skin", False),
        ("neuralgia", "recurrent attacks of severe pain", True),
        ("liver disease", "a condition in which the liver makes too little bile", True),
        ("nephritis", "inflammation of the kidney", False),
    ],
)
def test_definition_with_only_classes_or_examples_is_generic(label, text, expected):
    assert is_generic_definition(text, label) is expected


@pytest.mark.parametrize(
    ("term", "text", "is_displayed"),
    [
        ("mumps", "an infectious disease caused by a virus", True),
        ("mumps", "a common viral disease", False),
        ("zorbia", "a common viral disease", True),
    ],
)
def test_generic_definition_of_a_common_name_needs_a_restriction(term, text, is_displayed):
    record = build_definition_record(f"{term} is {text}.", genus="disease")
    assert get_displayed_texts(term, replace(record, topic=term)) == ({text} if is_displayed else set())


def test_specific_definition_outranks_generic_one():
    generic, specific = "an infectious disease caused by a virus", "a disease that makes the salivary glands swell"
    records = [build_definition_record(f"Mumps is {text}.", genus="disease") for text in (generic, specific)]
    assert get_displayed_texts("mumps", *(replace(record, topic="mumps") for record in records)) == {specific}


def test_display_scores_weigh_the_features_that_training_sees():
    sentences = (
        "A wart is a small growth on the skin that most often affects children.",
        "renal stenosis (severe narrowing of the kidney's arteries)",
        "Anemia occurs when the blood has too few red cells.",
    )
    definitions = [build_definition_record(sentence).definitions[0].definition for sentence in sentences]
    expected = [sum_weights(WEIGHTS_PATH, list_feature_names(definition, ())) for definition in definitions]
    assert len(set(expected)) == len(definitions)
    assert compute_display_scores(definitions * 2, [()] * 6) == expected * 2
