"""Values whose role in the sentence contradicts their relation, and hedges that open a long sentence."""

import pytest

from tests.extraction.facts.test_fact_finder import extract_facts


def extract_values(title, text):
    return {value for term, _, value in extract_facts(f"# {title}\n\n{text}") if term == title.lower()}


@pytest.mark.parametrize(
    ("title", "text", "excluded_value", "control_text"),
    [
        (
            "Varley syndrome type 2",
            "The three types are caused by mutations in the ABCA4, PAX6 and SOX10 genes.",
            "pax6",
            "Varley syndrome type 2 is caused by mutations in the PAX6 gene.",
        ),
        (
            "Gout",
            "The rash is caused by an allergy.",
            "allergy",
            "Attacks are caused by an allergy.",
        ),
        (
            "Gout",
            "Women with this condition are at a higher risk of fractures.",
            "women",
            "Gout is more common in women.",
        ),
        (
            "Gout",
            "Signs and symptoms of an overactive gland include sweating and tremor.",
            "tremor",
            "Signs and symptoms include sweating and tremor.",
        ),
        (
            "Gout",
            "Symptoms include swelling of the nerve that supplies the hand.",
            "swelling of the nerve",
            "Symptoms include swelling of the nerve.",
        ),
    ],
)
def test_value_with_another_role_is_no_fact(title, text, excluded_value, control_text):
    assert excluded_value not in extract_values(title, text)
    assert excluded_value in extract_values(title, control_text)


def test_disease_that_patients_also_have_is_no_risk_factor():
    facts = extract_facts("# Gout\n\nPeople with gout are more likely to have diabetes than other people.")
    assert not {("gout", "risk_factor", "diabetes"), ("gout", "cause", "diabetes")} & facts.keys()


def test_desirable_state_has_no_facts():
    text = "To lower your risk:\n\n- Do not smoke\n- Eat a balanced diet"
    assert not extract_values("Healthy aging", text)
    assert extract_values("Stroke", text)


def test_quotation_marks_are_no_part_of_a_value():
    assert "coarse facial features" in extract_values("Gout", 'Symptoms include "coarse" facial features and fever.')


@pytest.mark.parametrize(
    ("text", "value", "expected_hedge"),
    [
        ("Possible causes include smoking and obesity.", "obesity", "possible"),
        ("Affected children tend to have seizures.", "seizures", "tend to"),
        ("Signs that occur in some people include fever (pyrexia) and nausea.", "nausea", "in some people"),
        ("Symptoms include fever, which can be high, and nausea.", "nausea", ""),
    ],
)
def test_opening_hedge_reaches_the_last_value(text, value, expected_hedge):
    hedges = {key[2]: fact.hedge for key, fact in extract_facts(f"# Gout\n\n{text}").items()}
    assert hedges[value] == expected_hedge
