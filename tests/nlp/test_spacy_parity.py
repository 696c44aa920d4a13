"""The shipped model runs without spaCy, and must receive the same inputs as in training."""

import subprocess
import sys

import numpy as np
import pytest
import spacy
from hypothesis import example, given, settings, strategies as st
from spacy.lang.norm_exceptions import BASE_NORMS
from spacy.symbols import IDS

from termloom.nlp import token_embedding
from termloom.nlp.chunk_tokenizer import ChunkTokenizer
from termloom.nlp.pipeline import SHIPPED_MODEL
from termloom.nlp.spacy_files import read_layers

CHUNK_PARTS = "gout Gout HIV ca n't 's ’s e.g. Dr vs and/or 5 mg % 2.5 ( ) [ ] , ; . ... - – / “ ” ° é .org".split()


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(SHIPPED_MODEL)


@pytest.fixture(scope="module")
def tokenizer():
    return ChunkTokenizer(SHIPPED_MODEL / "tokenizer")


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(CHUNK_PARTS), min_size=1, max_size=4).map("".join))
@example("(gout):")
@example("(e.g.,")
@example("cannot,")
def test_chunks_are_split_as_by_spacy(nlp, tokenizer, chunk):
    assert [text for text, _ in tokenizer.split_chunk(chunk)] == [token.text for token in nlp.tokenizer(chunk)]


def test_hashed_vectors_equal_those_of_spacy(nlp, tokenizer):
    text = f"The number X of “hypercholesterolaemia” agents can't be 1000000 in Ménière’s — {'a' * 100}"
    tokens = [token for chunk in text.split() for token in tokenizer.split_chunk(chunk)]
    embedding = nlp.get_pipe("tok2vec").model.get_ref("embed")
    expected = [nlp.make_doc(text)]
    for layer in embedding.layers[:3]:
        expected = layer.predict(expected)
    actual = token_embedding.look_up_vectors(tokens, read_layers(SHIPPED_MODEL / "tok2vec")["hashembed"])
    np.testing.assert_allclose(actual, expected.data, atol=1e-5)


def test_string_tables_equal_those_of_spacy():
    assert token_embedding.NORMS == BASE_NORMS
    assert {
        name: number for name, number in IDS.items() if name and (name == name.lower() or len(name) <= 3)
    } == token_embedding.SYMBOL_IDS


def test_shipped_pipeline_does_not_import_spacy():
    script = "import sys; from termloom.nlp.pipeline import *; list(load_pipeline().annotate(['Gout hurts.']))"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'spacy' not in sys.modules"], check=True)
