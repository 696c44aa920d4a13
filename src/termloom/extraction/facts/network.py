"""The scorer's network, on ONNX Runtime. `training/facts/model.py` defines it."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from termloom.extraction.facts.network_inputs import EncodedPassage, Indexes, build_network_inputs
from termloom.nlp.onnx_sessions import open_session

_NEGLIGIBLE_LOGIT_GAP = 9.0
"""A boundary whose logit is this far below that of the head word has a negligible probability."""


class WordScore(Struct, frozen=True, gc=False):
    """The scores of word `head` of sentence `sentence` of passage `passage`, as the head word of a value.

    `relation_logits` are in the order of `RELATION_PROPERTIES`, and `logit` is the highest. `first_logits[n]` scores
    the word n before the head as the value's first, and `last_logits[n]` the word n after it as its last. Both lists
    end at the sentence's bounds, or earlier if the remaining words are negligible.
    """

    passage: int
    sentence: int
    head: int
    logit: float
    relation_logits: list[float]
    denial_logit: float
    first_logits: list[float]
    last_logits: list[float]


class FactNetwork:
    """The network in the ONNX file `path`. `feature_ids` maps each known feature name to its id."""

    def __init__(self, path: Path) -> None:
        self._session = open_session(path, keeps_memory=False)
        names = self._session.get_modelmeta().custom_metadata_map["feature_names"].split("\n")
        self.feature_ids = {name: index for index, name in enumerate(names)}

    def score_words(self, documents: Sequence[Sequence[EncodedPassage]], min_logit: float) -> list[WordScore]:
        """Return the scores of the words of `documents` that reach `min_logit` for some relation, in order.

        Their passages are numbered consecutively. A score depends slightly on the other passages of a run of the
        network, so each document has its own run.
        """
        outputs, word_count, threshold = [], 0, np.array(min_logit, np.float32)
        for passages in filter(None, documents):
            inputs = build_network_inputs(passages)
            rows, *scores = self._session.run(None, {"min_logit": threshold, **inputs._asdict()})
            outputs.append((rows + word_count, *scores))
            word_count += len(inputs.heads)
        if not outputs:
            return []
        rows, logits, first_logits, last_logits = map(np.concatenate, zip(*outputs, strict=True))
        sentence_lengths = [passage.lengths for passages in documents for passage in passages]
        sentences, heads, remaining_counts = _locate_elements(rows, np.concatenate(sentence_lengths))
        passage_numbers, positions, _ = _locate_elements(sentences, np.array(list(map(len, sentence_lengths))))
        word_scores = map(
            WordScore,
            passage_numbers.tolist(),
            (positions - 1).tolist(),  # sentence 0 is the term's name
            heads.tolist(),
            logits[:, :-1].max(1).tolist(),
            logits[:, :-1].tolist(),
            logits[:, -1].tolist(),
            _trim_boundary_logits(first_logits, heads),
            _trim_boundary_logits(last_logits, remaining_counts),
            strict=True,
        )
        return [score for score in word_scores if score.sentence >= 0]


def _locate_elements(indexes: Indexes, lengths: Indexes) -> tuple[Indexes, Indexes, Indexes]:
    """Return the sequence of each of `indexes`, and the number of its elements before and after that one.

    The sequences are consecutive, and have `lengths`.
    """
    ends = lengths.cumsum()
    sequences = ends.searchsorted(indexes, "right")
    return sequences, indexes - (ends - lengths)[sequences], ends[sequences] - 1 - indexes


def _trim_boundary_logits(logits: NDArray[np.float32], max_distances: Indexes) -> list[list[float]]:
    """Return each row of `logits` up to its last entry that is within `max_distances` and is not negligible."""
    distances = np.arange(logits.shape[1])
    is_possible = (logits > logits[:, :1] - _NEGLIGIBLE_LOGIT_GAP) & (distances <= max_distances[:, None])
    counts = (is_possible * distances).max(1) + 1
    kept_logits, ends = logits[distances < counts[:, None]].tolist(), counts.cumsum().tolist()
    return [kept_logits[start:end] for start, end in pairwise([0, *ends])]
