import operator
from pathlib import Path

import numpy as np
import pytest
import spacy
from hypothesis import given, settings, strategies as st

from termloom.core.errors import UsageError
from termloom.nlp import token_table
from termloom.nlp.arc_eager import lower_lifted_arcs
from termloom.nlp.inference import ShippedModel
from termloom.nlp.pipeline import SHIPPED_MODEL, SpacyPipeline, load_pipeline
from termloom.nlp.words import NO_HEAD, select_words


def annotate_text(text):
    (words,) = load_pipeline().annotate([text])
    return words


def test_tags_and_arcs():
    words = annotate_text("Gout is a painful disease.")
    assert [(word.text, word.tag[:2], word.dep) for word in words[1:5]] == [
        ("is", "VB", "ROOT"),
        ("a", "DT", "det"),
        ("painful", "JJ", "amod"),
        ("disease", "NN", "attr"),
    ]
    assert words[words[3].head].text == "disease"


def test_a_hyphenated_word_is_one_word():
    words = annotate_text("A slow-growing, B-cell tumor - often benign")
    assert [word.text for word in words] == ["A", "slow-growing", ",", "B-cell", "tumor", "-", "often", "benign"]


@settings(max_examples=60)
@given(st.text(st.sampled_from(list("ab Z1-.,()'\n\t\u00a0é")), max_size=40))
def test_word_offsets_match_text_and_arcs_are_acyclic(text):
    words = annotate_text(text)
    assert all(text[word.start : word.end] == word.text for word in words)
    assert "".join(word.text for word in words) == "".join(text.split())
    for index in range(len(words)):
        for _ in words:
            index = index if index == NO_HEAD else words[index].head
        assert index == NO_HEAD


def test_select_words_redirects_arcs_past_omitted_words():
    words = annotate_text("Gout is a disease of the joints.")
    phrase = select_words(words, [2, 3, 5, 6])
    assert [(word.text, word.head) for word in phrase] == [("a", 1), ("disease", NO_HEAD), ("the", 3), ("joints", 1)]


def test_custom_pipeline_loads_from_directory():
    texts = [
        "Bones heal.",
        "",
        "The long bones of older people heal slowly, and they don't knit well.",
        "  Bones\nheal.",
    ]
    assert list(SpacyPipeline(str(SHIPPED_MODEL)).annotate(texts)) == list(SpacyPipeline().annotate(texts))


def test_cached_parse_uses_offsets_of_new_text():
    assert [[word.start for word in annotate_text(text)] for text in ("Skin peels", "  Skin \n peels")] == [
        [0, 5],
        [2, 9],
    ]


def test_unusable_pipeline_raises_usage_error(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(UsageError, match="no tagger"):
        SpacyPipeline(str(tmp_path))
    with pytest.raises(UsageError, match="no such spaCy pipeline"):
        SpacyPipeline("no_such_pipeline")


def read_example_sentences():
    text = " ".join(file.read_text("utf-8") for file in sorted(Path(__file__).parents[2].glob("examples/*.md")))
    return [" ".join(line.split()) for line in text.split(". ")]


def test_vectors_and_parses_do_not_depend_on_the_batch():
    model, lines = ShippedModel(SHIPPED_MODEL), list(filter(None, read_example_sentences()))[:60]
    assert model.parse_texts(lines) == [model.parse_texts([line])[0] for line in lines]
    padding, sentence = [0] * 4, list(range(1, 12))
    expected = model.encode_tokens(np.array(padding + sentence + padding))[0][4:-4]
    for offset in (1, 500, 503, 1021):
        token_ids = padding + [5] * offset + padding + sentence + padding
        assert (model.encode_tokens(np.array(token_ids))[0][offset + 8 : -4] == expected).all()


def test_shipped_inference_agrees_with_spacy():
    lines = read_example_sentences()
    actual_words, expected_words = (
        [word for words in load_pipeline(model).annotate(lines) for word in words]
        for model in (None, str(SHIPPED_MODEL))
    )
    assert sum(map(operator.ne, actual_words, expected_words, strict=True)) < 0.03 * len(actual_words)


def test_token_table_is_cleared_when_full(monkeypatch):
    monkeypatch.setattr(token_table, "_MAX_CACHED_CHUNKS", 3)
    model = ShippedModel(SHIPPED_MODEL)
    expected = model.parse_texts(["Old bones heal slowly."])
    model.parse_texts(["Skin peels after a burn."])
    assert model.parse_texts(["Old bones heal slowly."]) == expected


def test_lifted_arc_is_lowered_to_the_nearest_descendant():
    heads, deps = [1, NO_HEAD, 1], ["nsubj", "ROOT", "prep||nsubj"]
    assert lower_lifted_arcs(heads, deps) == ([1, NO_HEAD, 0], ["nsubj", "ROOT", "prep"])
