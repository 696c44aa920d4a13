"""Name keys join the spellings of one word, and keep different words apart."""

import pytest
from hypothesis import given, settings, strategies as st

from termloom.nlp.normalization import name_key, normalize_label, to_american_spelling

EQUAL_NAMES = [
    ("anaemia", "anemia"),
    ("Tumours", "tumor"),
    ("bacteria", "bacterium"),
    ("gastro-oesophageal reflux", "gastro-esophageal reflux"),
    ("generalised oedema", "generalized edema"),
    ("necrotising fasciitis", "necrotizing fasciitis"),
    ("nerve fibres", "nerve fiber"),
    ("naevi", "nevus"),
    ("ganglia", "ganglion"),
]
DISTINCT_NAMES = [
    ("haem", "hem"),
    ("shoe", "she"),
    ("poem", "pem"),
    ("four", "for"),
    ("prise", "prize"),
    ("cola", "colon"),
    ("sca", "scum"),
    ("Serratia", "serration"),
]


@pytest.mark.parametrize("get_key", [normalize_label, name_key])
def test_spellings_of_one_name_have_one_key(get_key):
    assert [pair for pair in EQUAL_NAMES if get_key(pair[0]) != get_key(pair[1])] == []


@pytest.mark.parametrize("get_key", [normalize_label, name_key])
def test_different_words_have_different_keys(get_key):
    assert [pair for pair in DISTINCT_NAMES if get_key(pair[0]) == get_key(pair[1])] == []


def test_american_words_are_not_respelled():
    text = "angioedema intraepithelial genitourinary moebius anaerobic exercise advertising analyses immunocompromised"
    assert to_american_spelling(text) == text


@settings(derandomize=True, max_examples=100)
@given(
    st.lists(st.sampled_from(["haem", "aemia", "oedema", "tumour", "an", "o", "-", " ", "^", "$", "é"])).map("".join)
)
def test_respelling_keeps_everything_but_lowercase_letters(text):
    def remove_letters(value):
        return [character for character in value if not "a" <= character <= "z"]

    assert remove_letters(to_american_spelling(text)) == remove_letters(text)
