"""Facts keep the scope that their sentences give them: a subtype, a combination of drugs, or one patient."""

import pytest

from termloom.corpus.layout import parse_text_document
from termloom.extraction.discourse.topic import find_topic
from termloom.terminology.hierarchy.name_profiles import build_name_profile
from tests.extraction.facts.test_fact_finder import extract_facts

INTRODUCTION = "# Rosacea\n\nRosacea is a skin disease. It causes flushing.\n\n"


def extract_values(text, relation, term="rosacea"):
    return {key[2] for key in extract_facts(INTRODUCTION + text) if key[:2] == (term, relation)}


@pytest.mark.parametrize(
    ("heading", "sentence"),
    [
        ("Ocular rosacea", "Ocular rosacea causes blurred vision."),
        ("Ophthalmorosa", "This form of rosacea causes blurred vision."),
    ],
)
def test_section_on_a_subtype_gives_facts_only_to_the_subtype(heading, sentence):
    facts = extract_facts(f"{INTRODUCTION}## {heading}\n\n{sentence} Symptoms include headache.")
    assert {term for term, _, value in facts if value in ("blurred vision", "headache")} == {heading.lower()}


def test_heading_that_names_no_subtype_is_no_term():
    facts = extract_facts(f"{INTRODUCTION}## Second type\n\nThis type of rosacea causes blurred vision.")
    assert {key for key in facts if key[1] == "symptom"} == {("rosacea", "symptom", "flushing")}


def test_claim_about_an_unnamed_subtype_is_hedged():
    facts = extract_facts(f"{INTRODUCTION}In this form of rosacea, symptoms include blurred vision.")
    fact = facts["rosacea", "symptom", "blurred vision"]
    assert (fact.status, fact.hedge) == ("hedged", "in this form of rosacea")


@pytest.mark.parametrize(
    ("phrase", "expected_values"),
    [
        ("ampicillin and sulbactam", {"ampicillin and sulbactam"}),
        ("amoxicillin with clavulanic acid", {"amoxicillin with clavulanic acid"}),
        ("doxycycline plus metronidazole", {"doxycycline plus metronidazole"}),
        ("doxycycline and metronidazole", {"doxycycline", "metronidazole"}),
        ("steroid creams or tablets", {"steroid creams"}),
    ],
)
def test_part_of_a_treatment_is_no_treatment(phrase, expected_values):
    assert extract_values(f"It is treated with {phrase}.", "treatment") - {"steroid tablets"} == expected_values


def test_measure_that_is_called_a_treatment_is_no_prevention():
    text = "Treatment may involve washing with soap and water."
    assert extract_values(text, "prevention") == set()
    assert extract_values(text, "treatment") == {"washing with soap and water"}


def test_absent_quality_and_bare_body_part_are_no_symptoms():
    values = extract_values("The bumps are not painful. Lymph nodes in the neck may be swollen.", "symptom")
    assert values.isdisjoint({"not painful", "lymph nodes"})
    assert "flushing" in values


@pytest.mark.parametrize("subject", ["Sores", "The blisters"])
def test_denied_quality_does_not_deny_its_bearer(subject):
    facts = extract_facts(f"{INTRODUCTION}{subject} are not painful, but may be itchy.")
    assert {key[2] for key, fact in facts.items() if fact.status == "negated"} <= {"painful"}
    assert ("rosacea", "symptom", "flushing") in facts


def test_term_in_other_words_is_not_its_own_symptom():
    facts = extract_facts("# Abdominal pain\n\nPain in the abdomen can be mild or severe. Symptoms include nausea.")
    assert {value for _, relation, value in facts if relation == "symptom"} == {"nausea"}


def test_conjunct_with_its_own_preposition_does_not_repeat_it():
    values = extract_values("It is spread by direct contact with sores or with infected towels.", "cause")
    assert values
    assert not any("with with" in value for value in values)


def test_quiz_item_and_folk_remedy_give_no_facts():
    facts = extract_facts(f"{INTRODUCTION}Faith healers treat it with honey.\n\n1. Rosacea is caused by mites. (T/F)")
    assert set(facts) - {("rosacea", "site", "skin")} == {("rosacea", "symptom", "flushing")}


def test_title_of_a_trial_is_no_concept():
    title = "Zinc for acne: a randomized trial"
    assert find_topic(parse_text_document("a", f"{title}\n\nAcne is common. Zinc is cheap.", title)) == ""


@pytest.mark.parametrize("label", ["zinc for psoriasis", "vitamin D for migraine"])
def test_use_of_a_substance_is_no_disease(label):
    assert build_name_profile(label).class_parent == "substance"


def test_history_of_one_patient_gives_no_facts():
    facts = extract_facts(
        "# Rosacea in a night nurse: a case report\n\nA 41-year-old woman with rosacea presented with cough. "
        "She was treated with codeine. Rosacea causes flushing."
    )
    assert set(facts) == {("rosacea", "symptom", "flushing")}


@pytest.mark.parametrize(
    "text",
    [
        "Conjunctivitis is frequent in winter. Symptoms include headache.",
        "Conjunctivitis is an eye infection. Other symptoms include headache.",
        "Conjunctivitis is frequent in winter. This condition causes headache.",
    ],
)
def test_mentioned_disease_does_not_take_the_next_sentence(text):
    assert extract_values(text, "symptom", "conjunctivitis") == set()


def test_defined_disease_takes_the_next_sentence():
    text = "Conjunctivitis is an eye infection. Symptoms include itching."
    assert extract_values(text, "symptom", "conjunctivitis") == {"itching"}
    assert "itching" not in extract_values(text, "symptom")


@pytest.mark.parametrize(
    ("sentence", "relation", "unexpected_value"),
    [
        (
            "Symptoms include pain in the cheeks, nose and vessels in the eye.",
            "symptom",
            "pain in the cheeks in the eye",
        ),
        ("Symptoms include an inability to tolerate heat and sunlight.", "symptom", "inability to sunlight"),
        ("Avoiding alcohol and sunbathing can help prevent it.", "prevention", "sunbathing"),
    ],
)
def test_coordination_is_not_distributed_wrongly(sentence, relation, unexpected_value):
    values = extract_values(sentence, relation) - {"flushing"}
    assert values
    assert unexpected_value not in values


@pytest.mark.parametrize(
    ("sentence", "is_denial"),
    [
        ("Rosacea is not caused by bacteria.", True),
        ("Laser therapy will not cure rosacea.", False),
        ("A biopsy is not needed to diagnose rosacea.", False),
        ("Antibiotics do not treat all cases of rosacea.", False),
        ("Some people with rosacea do not have itching.", False),
    ],
)
def test_partial_denial_is_no_negated_fact(sentence, is_denial):
    statuses = {fact.status for fact in extract_facts(INTRODUCTION + sentence).values()}
    assert ("negated" in statuses) == is_denial


@pytest.mark.parametrize(
    ("sentence", "relation"),
    [
        ("It is less common in children.", "risk_factor"),
        ("The epidermis is the outer layer of the skin.", "site"),
        ("Drugs that treat it have side effects such as sedation.", "treatment"),
    ],
)
def test_lower_risk_anatomy_and_side_effect_are_no_facts(sentence, relation):
    assert extract_values(sentence, relation).isdisjoint({"children", "epidermis", "sedation"})


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Rosacea is more common in white adults than in Asian or Hispanic adults.", {"white adults"}),
        ("Rosacea is three times as likely to occur in girls as in boys.", {"girls"}),
        ("It is most common in women, but it can occur in older children.", {"women"}),
        ("It is more common in women than in men.", {"women"}),
    ],
)
def test_only_the_group_at_higher_risk_is_a_risk_factor(sentence, expected):
    assert extract_values(sentence, "risk_factor") == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "Steroid creams may prolong the problem, so doctors usually prescribe antibiotics.",
        "You can lower your risk of rosacea. Be careful about using steroid creams.",
    ],
)
def test_harmful_measure_is_no_treatment_or_prevention(sentence):
    values = extract_values(sentence, "treatment") | extract_values(sentence, "prevention")
    assert not any("steroid" in value.lower() for value in values)
