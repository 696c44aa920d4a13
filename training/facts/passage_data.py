"""The passages that `prepare.py` wrote, and the scores of a network on them."""

import lzma
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from termloom.extraction.facts.network_inputs import EncodedPassage

RELATION_COUNT = 10
DENIAL_OUTPUT = RELATION_COUNT
"""The output that says whether the article denies the value. A denied value is positive for its relation too."""


@dataclass(eq=False)
class TrainingPassage:
    """A passage whose words are at `rows` among those of all passages.

    A fact is its relations, its mark, and a row of (head, first word, last word) for each occurrence.
    """

    split: str
    kind: str
    words: list[str]
    rows: np.ndarray
    encoded: EncodedPassage
    facts: list[tuple[list[int], str, np.ndarray]]


class TrainingData:
    """The `passages` in the file `path`, their `word_count`, and the `feature_names` in the order of their ids."""

    def __init__(self, path: Path) -> None:
        data = pickle.loads(lzma.decompress(path.read_bytes()))
        self.feature_names, words = data["feature_names"], data["words"].split(" ")
        self.word_count = len(words)
        features = np.frombuffer(data["feature_columns"], np.int16).reshape(-1, self.word_count).T.copy()
        head_offsets = np.frombuffer(data["head_offsets"], np.int16)
        self.passages, start = [], 0
        for passage in data["passages"]:
            bounds = np.cumsum([0, *passage["lengths"]])
            span = slice(start, start := start + bounds[-1])
            facts = [
                (relations, mark, np.array([np.add(indexes, bounds[sentence]) for sentence, *indexes in occurrences]))
                for relations, mark, occurrences in passage["facts"]
            ]
            encoded = EncodedPassage(features[span], head_offsets[span], np.diff(bounds), np.array(passage["links"]))
            rows = np.arange(span.start, span.stop)
            self.passages.append(TrainingPassage(passage["split"], passage["kind"], words[span], rows, encoded, facts))

    def select_passages(self, *splits: str) -> list[TrainingPassage]:
        """Return the passages of `splits`."""
        return [passage for passage in self.passages if passage.split in splits]


def iter_batches(passages: list[TrainingPassage], word_count: int) -> Iterator[list[TrainingPassage]]:
    """Yield consecutive `passages` in batches of at least `word_count` words, and then the remainder."""
    batch, size = [], 0
    for passage in passages:
        batch.append(passage)
        size += len(passage.rows)
        if size >= word_count:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def format_development_scores(data: TrainingData, logits: np.ndarray) -> str:
    """Return precision and recall on the head words of the development passages of each kind, at several thresholds.

    `logits` has a row for each word of `data`, which starts with the relation and denial logits.
    """
    passages, lines = data.select_passages("development"), []
    probabilities = 1 / (1 + np.exp(-logits[:, : DENIAL_OUTPUT + 1].astype(np.float32)))
    for kind in sorted({passage.kind for passage in passages}):
        scores = []
        for threshold in (0.3, 0.4, 0.5, 0.6, 0.7):
            counts = sum(_count_hits(p, probabilities[p.rows], threshold) for p in passages if p.kind == kind)
            hit_count, false_count, expected_count = counts
            scores.append(f"{hit_count / max(hit_count + false_count, 1):.3f}/{hit_count / max(expected_count, 1):.3f}")
        lines.append(f"{kind}: {' '.join(scores)}")
    return "\n".join(lines)


def _count_hits(passage: TrainingPassage, probabilities: np.ndarray, threshold: float) -> np.ndarray:
    """Return the number of facts found, of wrong words, and of facts in `passage`."""
    scores = probabilities[:, :RELATION_COUNT] * (probabilities[:, DENIAL_OUTPUT, None] < 0.5)
    predicted = (scores >= threshold) & (scores == scores.max(1, keepdims=True))
    unmatched, hits = predicted.copy(), []
    for relations, mark, occurrences in passage.facts:
        cells = np.ix_(occurrences[:, 0], relations)
        hits += [] if mark else [predicted[cells].any()]
        unmatched[cells] &= mark == "!"
    return np.array([sum(hits), unmatched.sum(), len(hits)])
