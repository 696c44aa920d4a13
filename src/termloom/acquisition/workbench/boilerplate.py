"""Detection of boilerplate: tokens of a passage that occurred earlier in the corpus.

A sentence that pages repeat verbatim is in the annotated corpus once. A template is not, as each page
fills its slots differently: *These resources address the diagnosis or management of X*. Its fixed words
are boilerplate from their second occurrence on, and X is not.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from termloom.nlp.annotated import AnnotatedCorpus

_PASSAGE_LENGTH = 8
"""A sequence of this many tokens seldom recurs by chance."""
_PREFIX_LENGTH, _MIN_PREFIX_COUNT = 4, 20
"""A sentence prefix of `_PREFIX_LENGTH` tokens is boilerplate if `_MIN_PREFIX_COUNT` sentences have it."""
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def mark_boilerplate_tokens(corpus: AnnotatedCorpus) -> NDArray[np.bool_]:
    """Return a boolean mask of the tokens of `corpus` that are boilerplate."""
    lengths = np.diff(corpus.bounds)
    remaining_counts = np.repeat(corpus.bounds[1:], lengths) - np.arange(len(corpus.form))
    mask = np.zeros(len(corpus.form), bool)
    for starts, size, min_count in (
        (np.flatnonzero(remaining_counts >= _PASSAGE_LENGTH), _PASSAGE_LENGTH, 2),
        (corpus.bounds[:-1][lengths >= _PREFIX_LENGTH], _PREFIX_LENGTH, _MIN_PREFIX_COUNT),
    ):
        hashes = hash_spans(corpus.form, starts, starts + size)
        _, first_indices, inverse, counts = np.unique(
            hashes, return_index=True, return_inverse=True, return_counts=True
        )
        is_repeat = counts[inverse] >= min_count
        is_repeat[first_indices] = False
        for offset in range(size):
            mask[starts[is_repeat] + offset] = True
    return mask


def hash_spans(column: NDArray[Any], starts: NDArray[Any], ends: NDArray[Any]) -> NDArray[np.uint64]:
    """Return a hash of the values of `column` in each span from `starts` to `ends`."""
    hashes = np.zeros(len(starts), np.uint64)
    active, rows = np.arange(len(starts)), starts
    while len(active):
        hashes[active] = (hashes[active] + column[rows].astype(np.uint64) + np.uint64(1)) * _HASH_MULTIPLIER
        rows = rows + 1
        if not (has_more := rows < ends).all():
            active, rows, ends = active[has_more], rows[has_more], ends[has_more]
    return hashes
