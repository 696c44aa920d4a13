"""Selection of the passage of a document that best matches the query."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from termloom.corpus.document import Block, Document
from termloom.extraction.discourse.sentences import split_sentences
from termloom.retrieval.search.records import Passage, Span

_WINDOW_CHARACTERS = 240
"""Width of the window within which matches are scored together."""
_MARGIN_CHARACTERS = 140
"""Maximum extension of a passage on each side, to reach a sentence boundary."""


class WordMatches(NamedTuple):
    """The sorted character offsets of one query word and its expansions in a text, and the word's `weight`."""

    starts: np.ndarray
    ends: np.ndarray
    weight: float


def find_best_passage(text: str, matches: Sequence[WordMatches], fallback_offset: int = 0) -> Passage:
    """Return the first window of `text` with the highest total weight of `matches`, extended to short
    sentences.

    If nothing matches, the passage is at `fallback_offset`.
    """
    matches = [word_matches for word_matches in matches if len(word_matches.starts)]
    first = last = fallback_offset
    if matches:
        offsets = np.unique(np.concatenate([word_matches.starts for word_matches in matches]))
        window_scores = sum(
            word_matches.weight * (_find_next_starts(word_matches.starts, offsets) < offsets + _WINDOW_CHARACTERS)
            for word_matches in matches
        )
        first = int(offsets[np.argmax(window_scores)])
        nearest = ((word_matches, np.searchsorted(word_matches.starts, first)) for word_matches in matches)
        last = max(int(m.ends[n]) for m, n in nearest if n < len(m.starts) and m.starts[n] < first + _WINDOW_CHARACTERS)
    start, end = _extend_to_sentences(text, first, last)
    spans: list[Span] = []
    masks = ((word_matches, (word_matches.starts >= start) & (word_matches.ends <= end)) for word_matches in matches)
    for left, right in sorted(pair for m, mask in masks for pair in zip(m.starts[mask], m.ends[mask], strict=True)):
        if spans and left <= spans[-1].end:
            previous_span = spans.pop()
            left, right = previous_span.start, max(previous_span.end, right)
        spans.append(Span(int(left), int(right)))
    return Passage(text[start:end], start, end, tuple(spans))


def _find_next_starts(starts: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    next_starts: np.ndarray = np.append(starts, np.int32(2**31 - 1))[np.searchsorted(starts, offsets)]
    return next_starts


def _extend_to_sentences(text: str, first: int, last: int) -> tuple[int, int]:
    low, high = (
        max(first - _MARGIN_CHARACTERS, 0),
        min(max(last, first + _WINDOW_CHARACTERS // 2) + _MARGIN_CHARACTERS, len(text)),
    )
    context = text[low : high + _MARGIN_CHARACTERS]
    blocks = tuple(Block(*line.span(), "paragraph") for line in re.finditer(r".+(?:\n(?![-\n]).*)*", context))
    sentences = [
        (low + sentence.start, low + sentence.end) for sentence in split_sentences(Document("", context, blocks))
    ]
    first_space, last_space = text.find(" ", low, first), text.rfind(" ", last, high)
    starts = [start for start, _ in sentences if start <= first and (start > low or not low)]
    ends = [end for _, end in sentences if last <= end <= high]
    start = max(starts, default=first_space + 1 if low and first_space >= 0 else low)
    acceptable_ends = [
        end for end in ends if end - start >= _WINDOW_CHARACTERS * 2 // 3 or text.startswith(".\n\n", end - 1)
    ]
    return start, min(
        acceptable_ends, default=max(ends, default=last_space if last_space > 0 and high < len(text) else high)
    )
