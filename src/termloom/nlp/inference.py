"""Inference for the shipped spaCy model without spaCy, on the networks that `training/pipeline/export.py` writes."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from termloom.nlp.arc_eager import LIFT_SEPARATOR, ArcEagerParser, lower_lifted_arcs
from termloom.nlp.onnx_sessions import open_session
from termloom.nlp.spacy_files import read_tags
from termloom.nlp.token_table import TokenTable
from termloom.nlp.words import NO_HEAD, Word

_BLOCK_TOKENS = 512
"""The number of tokens that are encoded together. Their arrays fit in the processor's cache."""
_ENCODER_DEPTH = 4
"""The number of the encoder's layers, each of which reads one token on each side."""


class ShippedModel:
    """Tags and parses with the rules and the parameters of the spaCy pipeline in `directory`. Not thread-safe."""

    def __init__(self, directory: Path) -> None:
        self._tokens, self._parser = TokenTable(directory), ArcEagerParser(directory)
        self._encoder = open_session(directory / "encoder.onnx")
        self._tags = np.array(read_tags(directory / "tagger"), object)
        self._deps = np.array([label or "ROOT" for label in self._parser.labels], object)
        self._is_lifted = np.array([LIFT_SEPARATOR in label for label in self._parser.labels])

    def parse_texts(self, texts: Sequence[str]) -> list[tuple[Word, ...]]:
        """Return the tokens of each of `texts`, which have collapsed whitespace and are not empty.

        Each is parsed as one sentence.
        """
        token_ids, widths = self._tokens.tokenize_texts(texts, _ENCODER_DEPTH)
        is_token = token_ids > 0
        starts, ends = (np.flatnonzero(np.diff(is_token)) + 1).reshape(-1, 2).T
        vectors, tag_ids = self.encode_tokens(token_ids)
        states = self._parser.parse_sentences(vectors, starts.tolist(), ends.tolist())
        origins, bounds = np.repeat(starts, ends - starts), [0, *np.cumsum(ends - starts).tolist()]
        offsets, transitions = np.cumsum(widths) - widths, np.asarray(states.transitions)[is_token]
        heads = np.maximum(np.asarray(states.heads)[is_token] - origins, NO_HEAD).tolist()
        deps = self._deps[transitions].tolist()
        for index in set(np.searchsorted(starts, origins[self._is_lifted[transitions]]).tolist()):
            rows = slice(bounds[index], bounds[index + 1])
            heads[rows], deps[rows] = lower_lifted_arcs(heads[rows], deps[rows])
        token_texts = map(self._tokens.texts.__getitem__, token_ids[is_token].tolist())
        token_offsets, tags = (offsets[is_token] - offsets[origins]).tolist(), self._tags[tag_ids[is_token]].tolist()
        words = tuple(map(Word, token_texts, token_offsets, tags, heads, deps, strict=True))
        return [words[start:end] for start, end in pairwise(bounds)]

    def encode_tokens(self, token_ids: NDArray[np.intc]) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
        """Return the contextual vector and the tag id of each of `token_ids`, which start and end with padding."""
        vectors = np.zeros((len(token_ids), self._tokens.vectors.shape[1]), np.uint8)
        tag_ids, interior = np.zeros(len(token_ids), np.intp), slice(_ENCODER_DEPTH, -_ENCODER_DEPTH)
        for start in range(0, len(token_ids) - 2 * _ENCODER_DEPTH, _BLOCK_TOKENS):
            rows = slice(start, start + _BLOCK_TOKENS + 2 * _ENCODER_DEPTH)
            inputs = self._tokens.vectors.take(token_ids[rows], axis=0)
            outputs, tag_scores = self._encoder.run(None, {"vectors": inputs})
            vectors[rows][interior], tag_ids[rows][interior] = outputs[interior], tag_scores[interior].argmax(axis=1)
        return vectors, tag_ids
