import pickle
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from termloom.core.errors import TermloomError
from termloom.grammar.constraints.admissibility import load_admissibility
from termloom.lexicon.storage import WordFile, write_word_file
from termloom.lexicon.table import load_lexicon

LEXICON = load_lexicon()
LEMMAS = {
    "NNS": """bacteria:bacterium diabetes herpes lens lenses:lens viruses:virus vertebrae:vertebra nuclei:nucleus feces
        measles aids:aid AIDS STDs:STD X-rays:x-ray genes:gene diseases:disease headaches:headache children:child
        leukodystrophies:leukodystrophy gangliosidoses:gangliosidosis noroviruses:norovirus kinases:kinase""",
    "NN": "bacteria:bacterium Asthma:asthma mRNA B12 ASTHMA:asthma virus",
    "VBN": "caused:cause inherited:inherit spread found:find underdiagnosed:underdiagnose born:bear",
    "VBZ": "has:have is:be does:do goes:go carries:carry uses:use",
    "VBG": "swelling:swell dying:die stopping:stop breathing:breathe being:be",
    "JJR": "larger",
}


@pytest.mark.parametrize(("tag", "pair"), [(tag, pair) for tag, pairs in LEMMAS.items() for pair in pairs.split()])
def test_lemma(tag, pair):
    word, _, lemma = pair.partition(":")
    assert LEXICON.lemma(word, tag) == (lemma or word)


@pytest.mark.parametrize(
    ("lemma", "pos", "expected_class"),
    [
        ("hepatitis", "noun", "Disease"),
        ("colon", "noun", "BodyPart"),
        ("yellow fever", "noun", "Disease"),
        ("Zorb disease type 2", "noun", "Disease"),
        ("zorbitis", "noun", "Disease"),
        ("zorbectomy", "noun", "Procedure"),
        ("zorbocyte", "noun", "Cell"),
        ("mitosis", "noun", "Process"),
        ("AIDS", "noun", "Disease"),
        ("milder", "adj", "Severity"),
        ("bean-shaped", "adj", "Shape"),
        ("hepatic", "adj", "Relational"),
        ("narrow", "verb", "Change"),
        ("usually", "adv", "Frequency"),
    ],
)
def test_the_likeliest_class_comes_first(lemma, pos, expected_class):
    assert LEXICON.classes(lemma, pos)[0] == expected_class


def test_unknown_words_and_acronyms_have_no_class():
    assert LEXICON.classes("zorb", "noun") == LEXICON.classes("NET", "noun") == ()
    assert not LEXICON.knows("zorb")
    assert LEXICON.knows("Arteries")


def test_tags():
    assert set(LEXICON.tags("causes")) == {"VBZ", "NNS"}
    assert next(iter(LEXICON.tags("zorbously"))) == "RB"


def test_frames_and_related_words():
    for pair in ["tend:raising", "try:subject_control", "allow:object_control", "stop:gerund", "narrow:ergative"]:
        verb, frame = pair.split(":")
        assert frame in LEXICON.frames(verb)
    assert "subject_control" not in LEXICON.frames("tend")
    nouns = ("narrowing", "inflammation", "blockage", "condition", "liver")
    assert [LEXICON.verb_of(noun) for noun in nouns] == ["narrow", "inflame", "block", None, None]
    assert [LEXICON.noun_of(word) for word in ("viral", "hepatic", "red")] == ["virus", "liver", None]


def test_terms_senses_and_frequencies():
    assert LEXICON.is_term("Blood vessels")
    assert not LEXICON.is_term("blonde hepatitis")
    assert LEXICON.senses("cell") > LEXICON.senses("hepatitis") == 1
    assert LEXICON.zipf("heart") > LEXICON.zipf("myocardium") > LEXICON.zipf("zorbitis") == 0


def test_a_users_words_change_a_copy_only():
    words = [{"lemma": "zorb", "pos": "verb", "frames": ["gerund"]}, {"lemma": "NET", "classes": ["Lesion"]}]
    extended = pickle.loads(pickle.dumps(LEXICON.extended(words)))
    assert extended.frames("zorb") == {"gerund"}
    assert "VBZ" in extended.tags("zorbs")
    assert extended.classes("NET", "noun") == ("Lesion",) != extended.classes("net", "noun")
    assert not LEXICON.knows("zorb")


@pytest.mark.parametrize("invalid_fields", [{"pos": "name"}, {"frames": ["odd"]}, {"clases": []}])
def test_invalid_user_word_raises_error(invalid_fields):
    with pytest.raises(TermloomError, match="zorb"):
        LEXICON.extended([{"lemma": "zorb", **invalid_fields}])


@pytest.mark.parametrize("name", ["words.toml", "anchors.toml"])
def test_the_lists_use_declared_classes(name):
    lists = tomllib.loads((Path(__file__).parents[2] / "training/lexicon" / name).read_text("utf-8"))
    tables = [lists.get(table, {}) for table in ("noun", "verb", "adj", "adv", "files", "health")]
    assert {label for table in tables for key in table for label in key.split()} <= load_admissibility().classes


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("aeisdngAB2- ,é'", max_size=12), st.sampled_from(list(LEMMAS)), st.sampled_from(["noun", "verb", "adj"]))
def test_any_text_can_be_looked_up(word, tag, pos):
    assert sum(LEXICON.tags(word).values()) == pytest.approx(1)
    assert set(LEXICON.classes(LEXICON.lemma(word, tag), pos)) <= load_admissibility().classes


def test_word_file_round_trip(tmp_path):
    values = {f"w{number}": number for number in range(300)}
    write_word_file(tmp_path / "file", values)
    file = WordFile(tmp_path / "file", int)
    assert {word: file.get(word) for word in values} == values
    assert file.get("a") is file.get("z") is None
