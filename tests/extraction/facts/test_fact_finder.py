"""Facts of the built-in relations, through the real tagger, scorer, grammar and shapes."""

import io
import random
from pathlib import Path
from unittest import mock

import pytest

from termloom.corpus.formats import markdown
from termloom.corpus.layout import parse_text_document
from termloom.corpus.sources import read_documents
from termloom.extraction.facts.finder import load_fact_finder
from termloom.extraction.facts.records import MIN_PUBLISH_CONFIDENCE

EXAMPLES_DIRECTORY = Path(__file__).parents[3] / "examples"


def extract_facts(text):
    document = next(markdown.parse_documents(io.BytesIO(text.encode()), "article.md"))
    facts = next(load_fact_finder().find_facts([document])).facts
    return {(f.term.lower(), f.relation, f.value.lower()): f for f in facts if f.confidence >= MIN_PUBLISH_CONFIDENCE}


@pytest.mark.parametrize(
    ("text", "relation", "expected_values"),
    [
        ("Symptoms include fever, joint pain and fatigue.", "symptom", {"fever", "joint pain", "fatigue"}),
        ("It causes pain in the chest or arm.", "symptom", {"pain in the chest", "pain in the arm"}),
        ("## Symptoms\n\n- Dry cough\n- Night sweats", "symptom", {"dry cough", "night sweats"}),
        ("Signs include high albumin in the urine.", "symptom", {"high albumin in the urine"}),
        ("Untreated, it can lead to kidney failure.", "complication", {"kidney failure"}),
        ("The disease is caused by a parasite.", "cause", {"parasite"}),
        ("Mutations in the ABCB4 gene cause this condition.", "gene", {"abcb4"}),
        ("It is inherited in an autosomal recessive pattern.", "inheritance", {"autosomal recessive"}),
        ("Risk factors include obesity and smoking.", "risk_factor", {"obesity", "smoking"}),
        ("It mainly affects the liver.", "site", {"liver"}),
        ("Doctors diagnose it with a skin biopsy.", "test", {"skin biopsy"}),
        ("It is treated with antibiotics such as doxycycline.", "treatment", {"antibiotics", "doxycycline"}),
        ("Treatments include rest and pain relievers.", "treatment", {"rest", "pain relievers"}),
        ("It mainly affects the optic nerves.", "site", {"optic nerves"}),
        ("A vaccine can prevent it.", "prevention", {"vaccine"}),
    ],
)
def test_each_relation_is_extracted(text, relation, expected_values):
    facts = extract_facts(f"# Varley disease\n\nVarley disease is an illness.\n\n{text}")
    assert {value for _, key, value in facts if key == relation} == expected_values
    assert {term for term, _, _ in facts} == {"varley disease"}


@pytest.mark.parametrize(
    "text",
    [
        "It is treated with aspirin. Side effects include nausea.",
        "Symptoms of gastritis include nausea.",
        "Does it cause nausea?",
        "Aspirin is effective. It often causes nausea.",
        "## Side effects of aspirin\n\n- Nausea",
        "Nausea is absent.",
        "Unlike a stomach bug, which causes nausea, it has no early signs.",
        "It is different from common indigestion, which causes nausea.",
        "It is a myth that it causes nausea.",
        "## Gastritis\n\nSymptoms include nausea.",
        "Aspirin helps in severe cases. The drug can cause nausea.",
        "Aspirin relieves it. Nausea is common after a dose.",
        "Pseudovarlosis is a different condition. It causes nausea.",
        "In varlosis, by contrast, the main symptom is nausea.",
        "## Related conditions\n\nVarlosis is common. It causes nausea.",
    ],
)
def test_other_claims_are_not_facts_of_the_topic(text):
    facts = extract_facts(f"# Varley disease\n\nVarley disease causes fever.\n\n{text}")
    assert {value for term, relation, value in facts if (term, relation) == ("varley disease", "symptom")} == {"fever"}


def test_terms_other_than_the_topic_have_facts():
    facts = extract_facts(
        "Tetanus is caused by bacteria. It causes muscle spasms.\n\nSymptoms of gastritis include nausea."
    )
    assert {("tetanus", "cause", "bacteria"), ("gastritis", "symptom", "nausea")} <= set(facts)
    assert [quote.text for quote in facts["tetanus", "symptom", "muscle spasms"].context] == [
        "Tetanus is caused by bacteria."
    ]


def test_status_gloss_and_context_are_kept():
    facts = extract_facts(
        "# Varley disease\n\nVarley disease causes weak muscle tone (hypotonia). It does not cause fever.\n\n"
        "Symptoms may include:\n\n- Headache\n- Other problems"
    )
    statuses = {value: fact.status for (_, _, value), fact in facts.items()}
    assert statuses == {"weak muscle tone": "definite", "fever": "negated", "headache": "hedged"}
    assert facts["varley disease", "symptom", "weak muscle tone"].value_synonyms == ("hypotonia",)
    headache = facts["varley disease", "symptom", "headache"]
    assert (headache.hedge, [quote.text for quote in headache.context]) == ("may", ["Symptoms may include:"])


def test_flattened_frequency_table_is_read_by_row():
    text = (
        "Signs and Symptoms Approximate number of patients (when available) Short stature 90% Cleft palate 3/3 "
        "Seizures 0/8 Autosomal dominant inheritance - Infantile onset - Variable expressivity - The list ends here."
    )
    facts = next(load_fact_finder().find_facts([parse_text_document("a", text, "Varley syndrome")])).facts
    assert [(fact.relation, fact.value, fact.status, fact.hedge) for fact in facts] == [
        ("symptom", "Short stature", "hedged", "90%"),
        ("symptom", "Cleft palate", "definite", ""),
        ("symptom", "Seizures", "negated", ""),
        ("inheritance", "autosomal dominant", "definite", ""),
    ]


@pytest.mark.parametrize(
    "text", ["", "...", "(", "( )", "- ", "fever " * 3000, "Gout (pain (a lot) causes) [x] fever."]
)
def test_degenerate_text_gives_valid_quotes(text):
    (result,) = load_fact_finder().find_facts([parse_text_document("a", text, "Gout")])
    assert result.topic == "gout"
    assert all(text[fact.quote.start : fact.quote.end] == fact.quote.text for fact in result.facts)


def test_facts_do_not_depend_on_the_batch():
    documents = list(read_documents([EXAMPLES_DIRECTORY]))
    finder = load_fact_finder()
    expected = {document.id: next(finder.find_facts([document])) for document in documents}
    random.Random(0).shuffle(documents)
    assert dict(zip((document.id for document in documents), finder.find_facts(documents), strict=True)) == expected
    quotes = [(d.text, q) for d in documents for fact in expected[d.id].facts for q in (fact.quote, *fact.context)]
    assert len(quotes) > 50
    assert all(text[quote.start : quote.end] == quote.text for text, quote in quotes)


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [
        ("Aspirin can trigger attacks and should be avoided.", set()),
        ("Ibuprofen makes it worse.", set()),
        ("Beta blockers are dangerous.", set()),
        ("Guidelines advise against opioids.", set()),
        ("Steroid creams can worsen the rash.", set()),
        ("Steroids are given if the rash worsens.", {"steroids"}),
        ("Antibiotics help to avoid complications.", {"antibiotics"}),
    ],
)
def test_a_discouraged_treatment_is_not_a_treatment(text, expected_values):
    facts = extract_facts(f"# Varley disease\n\nVarley disease is an illness.\n\n## Treatment\n\n{text}")
    assert {
        value for (_, relation, value), f in facts.items() if relation == "treatment" and f.status != "negated"
    } == (expected_values)


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("A wart is a growth that {}cause pain.", "pain"),
        ("A lipoma is a soft tumor that {}cause pain.", "lipoma"),
        ("Snoring is a habit that {}increase the risk of stroke.", "snoring"),
    ],
)
def test_negation_in_a_relative_clause_reaches_the_subject(template, value):
    def extract_affirmed_values(auxiliary):
        facts = extract_facts(template.format(auxiliary))
        return {key[2] for key, fact in facts.items() if fact.status != "negated"}

    assert value in extract_affirmed_values("can ")
    assert extract_affirmed_values("does not ") == set()


def test_denial_of_a_modified_value_does_not_deny_its_head():
    assert extract_facts("Neuroma does not cause bleeding.")["neuroma", "symptom", "bleeding"].status == "negated"
    assert ("neuroma", "symptom", "bleeding") not in extract_facts("Neuroma does not cause severe bleeding.")


def test_negated_ignore_does_not_deny_its_object():
    facts = extract_facts("# Appendicitis\n\nDon't ignore abdominal pain, the main symptom of appendicitis.")
    assert facts["appendicitis", "symptom", "abdominal pain"].status == "definite"


@pytest.mark.parametrize(
    ("text", "expected_hedge"),
    [
        ("Some affected children have hearing loss.", "some"),
        ("About 30 percent of people with this condition have hearing loss.", "30 percent"),
        ("In some cases, it causes hearing loss.", "some"),
        ("In severe cases, it causes hearing loss.", "in severe cases"),
        ("Symptoms include:\n\n- Headache\n- Hearing loss (rare)", "rare"),
        ("Symptoms include headache and hearing loss (less common).", "less common"),
        ("Symptoms include headache (rare) and hearing loss.", ""),
        ("Affected children usually, but not always, have hearing loss.", "usually"),
        ("It causes hearing loss and several other problems.", ""),
    ],
)
def test_claim_about_part_of_the_patients_is_hedged(text, expected_hedge):
    facts = extract_facts(f"# Varley disease\n\nVarley disease is an illness.\n\n{text}")
    [fact] = [fact for (_, _, value), fact in facts.items() if value == "hearing loss"]
    assert (fact.status, fact.hedge) == ("hedged" if expected_hedge else "definite", expected_hedge)


def test_list_of_conditions_on_the_reader_gives_risk_factors():
    facts = extract_facts(
        "# Varley disease\n\nYou are more likely to get it if you\n\n- Are older than 50\n- Have a weak immune system"
    )
    assert ("varley disease", "risk_factor", "weak immune system") in facts


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [
        ("## Complications\n\n- Myocarditis: inflammation of the heart.", {"myocarditis"}),
        ("Symptoms include keratitis (inflammation of the layer that covers the front of the eye).", {"keratitis"}),
        ("It is caused by a virus. It spreads when an infected person coughs or sneezes.", {"virus"}),
    ],
)
def test_explanation_or_route_of_transmission_is_no_further_fact(text, expected_values):
    assert {value for _, _, value in extract_facts(f"# Varley disease\n\n{text}")} == expected_values


def test_definition_of_a_subtype_gives_its_parent_no_definite_fact():
    facts = extract_facts("# Anemia\n\nIron deficiency anemia is an anemia caused by a lack of iron.")
    definite_terms = {term for (term, _, _), fact in facts.items() if fact.status == "definite"}
    assert definite_terms == {"iron deficiency anemia"}


@pytest.mark.parametrize(
    ("sentence", "expected_parse_count"),
    [
        ("Symptoms of gout include fever and joint pain.", 0),
        ("The cause of gout is unknown.", 0),
        ("Gout does not cause fever.", 1),
        ("Measles causes a rash.", 1),
    ],
)
def test_sentence_is_parsed_only_if_a_frame_could_change_its_facts(sentence, expected_parse_count):
    interpreter = load_fact_finder().interpreter
    with mock.patch.object(interpreter, "interpret_phrase", wraps=interpreter.interpret_phrase) as interpret_phrase:
        extract_facts(f"# Gout\n\n{sentence}")
    assert len({call.args[0] for call in interpret_phrase.call_args_list}) == expected_parse_count
