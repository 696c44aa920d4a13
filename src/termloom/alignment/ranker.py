"""A network with one hidden layer that gives the probability of each outcome for a name. See
`training/alignment`.

The outcomes are mutually exclusive: a candidate is equivalent; none is, and a candidate is broader; none
is, and a candidate is narrower; or there is no match. One softmax covers them all, so candidates
compete.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from termloom.nlp.embeddings import Vectors

SAME, BROADER, NARROWER = range(3)


class AlignmentRanker(NamedTuple):
    """The weights and biases of the network."""

    hidden: Vectors
    hidden_bias: Vectors
    output: Vectors
    output_bias: Vectors

    def predict_probabilities(self, features: Vectors) -> Vectors:
        """Return a row for each candidate in `features` and a column for each relation.

        The probability of no match is 1 minus the sum of all entries.
        """
        scores = np.tanh(features @ self.hidden + self.hidden_bias) @ self.output + self.output_bias
        odds = np.exp(scores.astype(np.float64))
        return np.asarray(odds / (1 + odds.sum()), np.float32)


def get_weights_path(*, embeddings: bool) -> Path:
    """Return the path of the weights of the ranker with or without `embeddings`."""
    return Path(__file__).parent / "data" / ("with-embeddings.json" if embeddings else "without-embeddings.json")


@cache
def load_alignment_ranker(*, embeddings: bool) -> AlignmentRanker:
    """Return the cached ranker that was trained with or without `embeddings`."""
    parts = msgspec.json.decode(get_weights_path(embeddings=embeddings).read_bytes())
    return AlignmentRanker(**{name: np.array(part, np.float32) for name, part in parts.items()})
