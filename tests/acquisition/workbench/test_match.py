import pickle
import re

import pytest
from hypothesis import given, settings, strategies as st

import termloom
from termloom.api.acquisition import PatternError, PatternPart, build_pattern
from termloom.storage.annotations import load_annotated_corpus

INFARCTION = "myocardial infarction"


def find_matches(workbench, pattern, exactness=1):
    return [match.text for match in workbench.match(pattern, exactness=exactness, limit=None).matches.items]


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        ("disease of", ["diseases of"]),
        ("HEPAT*", ["Hepatic"]),
        ("BODY-PART<adj> DISEASE<noun>", ["myocardial infarction", "Hepatic cancer", "myocardial infarction"]),
        ("$DISEASE of $BODY-PART", ["an infarction of the myocardium", "Cancer of the lung", "diseases of the skin"]),
        ("suffer $$DISEASE", ["suffered an infarction of the myocardium"]),
        ("{salt, noise} <V>", ["Salt causes", "Noise causes"]),
        ("severe? hearing loss", ["severe hearing loss", "hearing loss"]),
        ("salt ~3 pressure", ["Salt causes high blood pressure"]),
        ("salt ~2 pressure", []),
        ("pressure .<> salt", ["Salt causes high blood pressure"]),
        ("{{infarction.<>[body-component]}}", [INFARCTION, "infarction of the myocardium", INFARCTION]),
        ('"Crohn’s disease"', ["Crohn's disease"]),
        ("Crohn's diseases", ["Crohn's disease"]),
        ("50% of", ["50% of"]),
        ("*ardium", ["myocardium"]),
        ("*ocard* infarction", [INFARCTION, INFARCTION]),
        (
            '$PERSON <V head = {suffer, have}> <NC head = "infarction"> ({"on", "in"} $DATE)?',
            ["She had an acute myocardial infarction in 1992", "He suffered an infarction"],
        ),
    ],
)
def test_pattern_matches_expected_texts(workbench, pattern, texts):
    assert find_matches(workbench, pattern) == texts


@pytest.mark.parametrize(
    ("pattern", "text", "departure"),
    [
        ('"disease" of', "diseases of", "another form"),
        ("liver cancer", "Hepatic cancer", "a related word"),
        ("acute infarction", "acute myocardial infarction", "words between"),
        ("salt<verb>", "Salt", "another part of speech"),
    ],
)
def test_inexact_match_reports_its_departure(workbench, pattern, text, departure):
    (match,) = workbench.match(pattern).matches.items
    assert (match.text, match.exactness, match.departures) == (text, 0.8, (departure,))
    assert find_matches(workbench, pattern) == []


def test_words_are_found_however_the_text_was_split(make_workbench):
    workbench = make_workbench(
        "It is E. coli and/or a virus.", "She has hepatitis B.", "Take an x-ray.", "They x-ray it."
    )
    for text in ("E. coli", "and/or", "hepatitis B"):
        for pattern in (text, f'"{text}"', build_pattern([PatternPart(text)])):
            assert [item.rstrip(".") for item in find_matches(workbench, pattern, 0.8)] == [text], pattern
    assert workbench.match("x-ray").phrases == (("x-ray", 2),)


def test_exact_matches_come_first_and_are_counted(workbench):
    concordance = workbench.match("cause loss", exactness=0)
    assert concordance.grades == ((0.8, 1),)
    grades = [match.exactness for match in workbench.match("have disease", exactness=0).matches.items]
    assert grades == sorted(grades, reverse=True)
    assert workbench.match("BODY-PART disease").phrases == (("heart disease", 2), ("kidney disease", 1))


def test_match_has_document_offsets(workbench, kb):
    (match,) = workbench.match("myocardium", exactness=1).matches.items
    assert match.sentence[match.start : match.end] == "myocardium"
    assert termloom.stored_document(match.document, kb).text[slice(*match.place)] == match.sentence


def test_misspelt_type_gets_a_suggestion(workbench):
    assert workbench.match("DISEAS").notes == ("The text never has “DISEAS”. Did you mean the type DISEASE?",)


@pytest.mark.parametrize(
    ("pattern", "position", "problem"),
    [
        ("", 0, "missing"),
        ("pain (in", 5, "no ) to close"),
        ("pain )", 5, "cannot stand here"),
        ("$DISEAS", 1, "Did you mean DISEASE?"),
        ("pain<nown>", 5, "part of speech"),
        ("a ~99 b", 3, "from 0 to 50"),
        ("pain?", 0, "optional"),
        ('"pain', 0, "to close"),
        ("{{<NP> a}}", 2, "head"),
        ("(" * 500, 8, "nest at most"),
        ("a " * 41, 80, "at most 40 parts"),
        ("a <> " * 30 + "a", 17, "count twice"),
        ("a" * 5000, 1000, "1,000 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_pattern_gets_a_caret(workbench, pattern, position, problem):
    with pytest.raises(PatternError, match=re.escape(problem)) as caught:
        workbench.match(pattern)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.position == position
    assert str(error).splitlines()[-1] == " " * (2 + min(position, 60)) + "^"


PATTERN_FRAGMENTS = (
    'pain the DISEASE $DISEASE $$PERSON <NP> <V <adj> head= [ ] ( ) { } {{ }} , | ? * . ~2 <> > " \\ é'.split()
)


@settings(max_examples=400)
@given(st.text(max_size=12) | st.lists(st.sampled_from([*PATTERN_FRAGMENTS, *[" "] * 8]), max_size=9).map("".join))
def test_any_text_is_a_pattern_or_an_error(workbench, pattern):
    try:
        matches = workbench.match(pattern, exactness=0).matches.items
    except PatternError as error:
        assert 0 <= error.position <= len(pattern)
    else:
        assert all(match.text and match.text in match.sentence for match in matches)


def combine_patterns(parts):
    """A pattern with the regular expression that means the same, over tokens that each end in a space."""
    (first_pattern, first_regex), (gap, gap_regex), (second_pattern, second_regex), operator = parts
    return {
        "series": (f"({first_pattern} {gap} {second_pattern})", f"{first_regex}{gap_regex}{second_regex}"),
        "optional": (f"({first_pattern} {second_pattern}?)", f"{first_regex}(?:{second_regex})?"),
        "choice": (f"({first_pattern} | {second_pattern})", f"(?:{first_regex}|{second_regex})"),
        "pair": (
            f"({first_pattern} {gap}<> {second_pattern})",
            f"(?:{first_regex}{gap_regex}{second_regex}|{second_regex}{gap_regex}{first_regex})",
        ),
    }[operator]


WORDS = [(f'"{word}"', f"{word} ") for word in ("the", "pain", "in", "blood", "had")] + [("*", r"\S*\w\S* ")]
GAPS = st.sampled_from([("", ""), ("~2", r"(?:\S+ ){0,2}"), (".", r"(?:\S+ )*")])
OPERATORS = st.sampled_from(["series", "optional", "choice", "pair"])
PATTERNS = st.recursive(
    st.sampled_from(WORDS), lambda item: st.tuples(item, GAPS, item, OPERATORS).map(combine_patterns), max_leaves=4
)


@settings(max_examples=150)
@given(PATTERNS)
def test_exact_matches_are_those_of_a_regular_expression(workbench, kb, pair):
    pattern, regex = pair
    corpus = load_annotated_corpus(kb)
    sentences = {corpus.get_text(number): corpus.get_words(number) for number in range(len(corpus))}

    def join_words(sentence, start=0, end=1000):
        return "".join(f"{word.text.lower()} " for word in sentences[sentence] if start <= word.start < end)

    matches = workbench.match(pattern, exactness=1, limit=None).matches.items
    assert {item.sentence for item in matches} == {
        item for item in sentences if re.search(rf"(?<!\S){regex}", join_words(item))
    }
    assert all(re.fullmatch(regex, join_words(item.sentence, item.start, item.end)) for item in matches)


def test_pathological_pattern_terminates(make_workbench):
    workbench = make_workbench("It is " + "very " * 60 + "cold.")
    assert find_matches(workbench, "very? " * 19 + "very . " * 20 + "hot") == []


def test_a_form_makes_a_pattern(workbench):
    parts = [
        PatternPart("disease", "type"),
        PatternPart("of"),
        PatternPart("body part", "type", gap=1),
        PatternPart(""),
    ]
    assert find_matches(workbench, build_pattern(parts))[-1] == "diseases of the skin"
    parts = [PatternPart("infarction"), PatternPart("BODY-PART", "type")]
    assert len(find_matches(workbench, build_pattern(parts, any_order=True, one_phrase=True))) == 3
    assert find_matches(workbench, build_pattern([PatternPart("50% of")])) == ["50% of"]


@given(st.text(max_size=10).filter(str.strip), st.sampled_from(["word", "noun phrase", "verb phrase"]))
def test_form_input_is_escaped(workbench, text, kind):
    concordance = workbench.match(build_pattern([PatternPart("xyzzy"), PatternPart(text, kind)]))
    assert concordance.matches.total == 0
