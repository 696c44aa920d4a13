import json

import pytest

from termloom.extraction.definitions.finder import find_definitions
from termloom.extraction.discourse.claims import get_claim_status
from termloom.nlp.pipeline import load_pipeline

GOUT = ("Gout", "a kind of arthritis")
STYE = ("Stye", "a lump on the eyelid")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        *[
            ("a.jsonl", json.dumps({"text": text}), [GOUT])
            for text in (
                "**Gout is a kind of arthritis.** It hurts.",
                "<b>Gout is a kind of arthritis.</b>",
                "*Gout* is a kind of [arthritis](https://example.org/a).",
                "<p>Gout is a kind of <em>arthritis</em>.</p><p>It hurts.</p>",
                "Gout /ɡaʊt/ is a kind of arthritis.¹ It hurts.",
            )
        ],
        ("a.txt", "Gout: a kind of arthritis (Poe & Low 2021, pp. 7-9).", [GOUT]),
        ("a.txt", "Gout is a kind of arthritis (Poe, Ann. Rheum. Dis. 2021). It hurts.", [GOUT]),
        ("a.txt", "Stye: a lump on the eyelid. Source: NEI\nGout is a kind of arthritis.", [STYE, GOUT]),
        (
            "a.md",
            "# Gout\n\nGout is a kind of arthritis.\n\n## Gout video\n\nThis brief animation shows a swollen toe.\n\n"
            "## Acknowledgements\n\nThis booklet has been written by nurses. Lowland Trust is a small charity.",
            [GOUT],
        ),
        (
            "a.html",
            "<p>Gout is a kind of arthritis.<p><a href=b>Diet: a short list of foods to try</a>"
            "<table class=infobox><tr><td>Code: a number in a list</table>",
            [GOUT],
        ),
        ("a.md", "Gout is a kind of arthritis.\n\n## Our podcast\n\nIt is a talk that lasts an hour.", [GOUT]),
        ("a.nbib", "PMID- 5\nTI  - Gout: a case report.", []),
        ("a.txt", "If the cause is a streptococcus, penicillin is the drug of choice.", []),
    ],
)
def test_markup_citations_and_boilerplate_stay_out_of_definitions(read_content, name, content, expected):
    [document] = read_content(name, content)
    [extraction] = find_definitions([document])
    assert [(definition.term, definition.text) for definition in extraction.definitions] == expected
    for quote in (definition.quote for definition in extraction.definitions):
        assert document.text[quote.start : quote.end] == quote.text


def test_a_species_name_does_not_name_a_group_of_animals(read_content):
    text = "Antibodies were found in a herd of water buffaloes (Bubalus bubalis)."
    [extraction] = find_definitions(read_content("a.txt", text))
    assert {definition.text for definition in extraction.definitions} <= {"water buffaloes"}


def test_deeply_nested_markdown_is_refused_as_such(read_content):
    assert read_content("a.md", "> " * 90 + "Gout hurts.")[0].text == "Gout hurts."
    assert "nested over 100 deep" in read_content("a.md", "> " * 300 + "Gout hurts.")[0].cause


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("It is also known as barber's itch.", "itch", ("reported", "")),
        ("Many people call it the belly.", "belly", ("reported", "")),
        ("The rash is not as common in adults.", "adults", ("denied", "")),
        ("The skin may blister, but fever is rare.", "fever", ("asserted", "rare")),
    ],
)
def test_a_name_is_no_claim_and_a_rare_finding_is_hedged(text, word, expected):
    [words] = load_pipeline(None).annotate([text])
    claim = get_claim_status(words, [token.text for token in words].index(word))
    assert (claim.status, claim.hedge) == expected
    assert not claim.is_negated
