"""Property tests of definition extraction, and unit tests of its text preprocessing."""

import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings, strategies as st

from termloom.corpus.layout import parse_text_document
from termloom.extraction.definitions.abbreviations import find_long_form
from termloom.extraction.definitions.finder import find_definitions
from termloom.extraction.definitions.proposals import iter_proposal_batches
from termloom.extraction.discourse.repair import repair_text, unwrap_text
from termloom.extraction.discourse.sentences import MAX_SENTENCE_CHARACTERS, split_sentences
from termloom.nlp.words import NO_HEAD

SENTENCES = [
    "Gout is a long-term form of arthritis that inflames the big toe.",
    "It is a disease of middle age.",
    "Uric acid (UA) forms sharp crystals called tophi that lodge in joints.",
    "Some people get swelling of the ankles (edema), a rash, or a fever.",
    "A rheumatologist, a doctor who treats joint disease, can help.",
    "Fluid may be drawn from the joint. This is called arthrocentesis.",
    "Drink plenty of water.",
]
TOKENS = [
    *" ".join(SENTENCES).split(),
    *'( ) [ ] , : ; — - " . ? or also which means when'.split(),
    "\n",
    "\n\n",
    "\n- ",
    "   ",
]
articles = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=6).map(" ".join)
shuffled_texts = st.lists(st.sampled_from(TOKENS), max_size=30).map(" ".join)
deterministic_settings = settings(derandomize=True, deadline=None, max_examples=60)


def extract_from_texts(*texts, min_confidence=0.5):
    return list(find_definitions((parse_text_document("test", text) for text in texts), min_confidence=min_confidence))


@settings(deterministic_settings, max_examples=250)
@given(st.one_of(articles, shuffled_texts, st.text(max_size=60)))
def test_record_offsets_match_source_text(text):
    (result,) = extract_from_texts(text, min_confidence=0)
    for record in (*result.definitions, *result.names):
        assert text[record.quote.start : record.quote.end] == record.quote.text
        assert record.term.strip()
        assert 0 <= record.confidence <= 1
    for item in result.definitions:
        assert item.quote.start <= item.start < item.end <= item.quote.end
        assert unwrap_text(text[item.start : item.end]) == item.text
        assert all(item.start <= word.start < item.end for word in item.words)
        assert all(NO_HEAD <= word.head < len(item.words) for word in item.words)


@settings(deterministic_settings, max_examples=20)
@given(st.lists(articles, min_size=2, max_size=4))
def test_a_result_depends_on_its_document_alone(texts):
    assert extract_from_texts(*texts) == [extract_from_texts(text)[0] for text in texts]


def test_a_sentence_is_read_once_for_all_calls_and_threads():
    def get_first_candidate(_):
        ((document_proposals,),) = iter_proposal_batches(
            [parse_text_document("test", "A furlong is an eighth of a mile.")]
        )
        return document_proposals.proposals[0].candidates[0]

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(get_first_candidate, range(8))
    assert all(other is first for other in others)


@deterministic_settings
@given(articles, st.integers(45, 90), st.sampled_from(["\n", "\r\n"]))
def test_wrapping_changes_nothing(text, width, line_end):
    plain, wrapped = extract_from_texts(text, line_end.join(textwrap.wrap(text, width)))
    assert [(item.term, item.text) for item in wrapped.definitions] == [
        (item.term, item.text) for item in plain.definitions
    ]


@pytest.mark.parametrize("unit", ["word ", "x", "(", "a, ", "Word ", " ", "[1]", "is a - "])
def test_a_huge_line_is_cut_into_bounded_sentences(unit):
    text = "Start " + unit * (200_000 // len(unit)) + " end"
    assert (
        0
        < max(len(item.text) for item in split_sentences(parse_text_document("test", text)))
        <= MAX_SENTENCE_CHARACTERS
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lind grew E. coli. It spread.", ["Dr. Lind grew E. coli.", "It spread."]),
        ("Take vitamin D. Sunlight helps too.", ["Take vitamin D.", "Sunlight helps too."]),
        ("It itches.[3] Do not scratch.", ["It itches.[3]", "Do not scratch."]),
        ("Signs include - fever  - chills", ["Signs include", "fever", "chills"]),
        ("Dry Skin Dry skin is common.", ["Dry Skin", "Dry skin is common."]),
        ("Chronic Hepatitis A spreads in water.", ["Chronic Hepatitis A spreads in water."]),
    ],
)
def test_split_sentences(text, expected):
    assert [item.text for item in split_sentences(parse_text_document("test", text))] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the abdomenthe belly", "the abdomen—the belly"),
        ("a long-\r\n  term plan", "a long-term plan"),
        ("short-\nand long-term", "short- and long-term"),
        ("clubfeet, microtia and hydrops fetalis", "clubfeet, microtia and hydrops fetalis"),
    ],
)
def test_repair_text(text, expected):
    assert repair_text(text)[0] == expected


@pytest.mark.parametrize(
    ("before", "short", "expected"),
    [
        ("caused by an acute asthma attack", "AAA", "acute asthma attack"),
        ("ask for an electrocardiogram", "ECG", "electrocardiogram"),
        ("treats urinary tract infections", "UTIs", "urinary tract infections"),
        ("a change in one gene", "HBB", None),
    ],
)
def test_find_long_form(before, short, expected):
    assert find_long_form(before, short) == expected
