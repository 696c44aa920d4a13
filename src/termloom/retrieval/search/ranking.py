"""Document scores from the words, the concepts and the embedding of a query.

A word is scored by BM25. A concept is scored by BM25 as if all its names were one term, with the total
importance of its query words. A document gets the higher of the two, plus a bonus for matching the
concept. A bigram is scored like a concept. The sum is scaled so that the best document has 1, then
cosines are added.
"""

import numpy as np

from termloom.retrieval.search.query_expansion import ExpandedQuery
from termloom.retrieval.search.text_index import ScoreArray, TextIndex

_CONCEPT_BONUS = 0.25
"""Fraction of a concept's score that is added to the score of its words."""
_OPENING_BONUS = 0.25
"""Bonus for a match in the first sentence or two, where an article lists the synonyms of its subject."""
_LEXICAL_WEIGHT = 0.5
"""Weight of the lexical score, relative to 1 for the cosine."""


def compute_lexical_scores(text_index: TextIndex, expanded_query: ExpandedQuery) -> ScoreArray:
    """Return the score of each document of `text_index` for `expanded_query`, scaled to a maximum of 1."""
    scores, word_scores = np.zeros(len(text_index), np.float32), []
    for word in expanded_query.words:
        word_scores.append(
            word.weight * text_index.compute_bm25(word.term)
            + _OPENING_BONUS * word.importance * text_index.compute_opening_scores(word.positions, 1)
        )
        scores += word_scores[-1]
    for expansion in expanded_query.expansions:
        occurrences = expansion.positions, expansion.counts
        expansion_scores = expanded_query.compute_importance(expansion) * (
            text_index.compute_saturation(*occurrences)
            + _OPENING_BONUS * text_index.compute_opening_scores(*occurrences)
        )
        scores += (
            np.maximum(expansion_scores - sum(word_scores[word_index] for word_index in expansion.word_indexes), 0)
            + _CONCEPT_BONUS * expansion_scores
        )
    return scores / (scores.max(initial=0) or 1)


def combine_scores(lexical_scores: ScoreArray, cosines: ScoreArray) -> ScoreArray:
    """Return the weighted sum of `lexical_scores` and `cosines`."""
    return _LEXICAL_WEIGHT * lexical_scores + cosines
