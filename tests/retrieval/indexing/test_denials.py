"""Negation by a form's answer, by a list's introduction, and across coordination."""

import pytest


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (
            "Asthma: No\nGout: none\nFever: Yes\nAnemia - absent\nCancer: negative",
            ["-asthma", "-gout", "fever", "-anemia", "-cancer"],
        ),
        ("History of asthma: no\nGout or anemia: denied", ["-asthma", "-gout", "-anemia"]),
        ("Do you have asthma? No.\nHave you ever had gout? Yes.", ["-asthma", "gout"]),
        ("Asthma: Yes / No", ["asthma"]),
        ("Asthma\tNo\nGout\tYes", ["-asthma", "gout"]),
        ("Is there a cure for asthma? No.", ["asthma"]),
        ("Treatment for asthma: none", ["asthma"]),
    ],
)
def test_form_answers(find_labels, text, labels):
    assert find_labels(text) == labels


@pytest.mark.parametrize(
    ("introduction", "is_negated"),
    [
        ("The visitor denies the following:", True),
        ("No history of:", True),
        ("She does not have any of these conditions:", True),
        ("Negative for:", True),
        ("The following were ruled out:", True),
        ("There is no cure for:", False),
        ("Do not take it if you have:", False),
        ("Effects include, but are not limited to:", False),
        ("People who do not rest may get:", False),
    ],
)
def test_list_under_a_denial(find_labels, introduction, is_negated):
    prefix = "-" * is_negated
    assert find_labels(f"{introduction}\n\n- anemia\n- gout\n\nAsthma is common.") == [
        f"{prefix}anemia",
        f"{prefix}gout",
        "asthma",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Denies asthma, anemia and gout.",
        "Denies asthma, anemia, and gout.",
        "Denies asthma and anemia and gout.",
        "Denies: asthma, anemia, gout",
        "Denies asthma, anemia, gout",
        "Has neither asthma nor anemia nor gout.",
        "No asthma/anemia/gout.",
        "No asthma, anemia and/or gout.",
        "No asthma, anemia & gout.",
        "Denies asthma and anemia as well as gout.",
        "Denies asthma, anemia, or any history of gout.",
        "Denies either asthma or anemia or gout.",
        "Asthma, anemia and gout were ruled out.",
    ],
)
def test_negation_covers_every_conjunct(find_labels, text):
    assert find_labels(text) == ["-asthma", "-anemia", "-gout"]
