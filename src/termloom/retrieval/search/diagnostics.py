"""Detection of missing words and weak results, and the notes that report them."""

from collections.abc import Iterator

from termloom.retrieval.search.query import CorrectedQuery
from termloom.retrieval.search.query_expansion import ExpandedQuery, QueryWord
from termloom.retrieval.search.records import Results
from termloom.retrieval.search.text_index import TextIndex
from termloom.retrieval.search.words import is_medical_word

MIN_HIT_COSINE = 0.3
"""Cosine that a document with none of the query's words must exceed to be a hit."""
_MIN_ON_TOPIC_COSINE = 0.4
"""Results are weak if the highest cosine is below this value."""
_RARE_WORD_WEIGHT = 0.75
"""Minimum weight of a word that is rare enough in general English to be reported as missing."""
_MAX_REPORTED_WORDS = 8


def find_missing_words(query: CorrectedQuery, expanded_query: ExpandedQuery) -> tuple[str, ...]:
    """Return the rare or medical words of `expanded_query` that no document contains, as spelled in `query`."""
    return tuple(query.text[slice(*word.spans[0])] for word in _find_unmatched_words(expanded_query))


def is_weak_match(
    text_index: TextIndex, expanded_query: ExpandedQuery, best_document: int, max_cosine: float | None
) -> bool:
    """Return whether `best_document` may be off topic. `max_cosine` is the highest cosine of any document.

    If `max_cosine` is None, the document must meet two of three criteria: it matches half of the query's
    importance, it contains a medical query word, and its title contains an informative query word.
    """
    token_range = text_index.get_document_range(best_document)
    matched_words, total_importance = (
        expanded_query.find_matched_words(token_range),
        sum(word.importance for word in expanded_query.words),
    )
    if len(matched_words) == len(expanded_query.words) and any(word.is_informative for word in matched_words):
        return False
    if sum(word.importance for word in _find_unmatched_words(expanded_query)) > total_importance / 2:
        return True
    if max_cosine is not None:
        return max_cosine < _MIN_ON_TOPIC_COSINE
    criteria = (
        sum(word.importance for word in matched_words) > total_importance / 2,
        any(is_medical_word(word.text) for word in matched_words),
        any(
            word.is_informative
            for word in expanded_query.find_matched_words(
                slice(token_range.start, text_index.get_body_range(best_document).start)
            )
        ),
    )
    return sum(criteria) < 2


def _find_unmatched_words(expanded_query: ExpandedQuery) -> list[QueryWord]:
    """Return the rare or medical query words that no document contains, directly or through an expansion."""
    expanded_indexes = {
        word_index
        for expansion in expanded_query.expansions
        if len(expansion.positions)
        for word_index in expansion.word_indexes
    }
    absent = (
        word
        for word_index, word in enumerate(expanded_query.words)
        if not len(word.positions) and word_index not in expanded_indexes
    )
    return [word for word in absent if word.weight >= _RARE_WORD_WEIGHT or is_medical_word(word.text)]


def iter_notes(results: Results) -> Iterator[str]:
    """Yield a sentence for the corrections, missing words, suggestions and weak or absent hits of `results`."""
    if results.corrections:
        corrections = (f"“{respelling.word}” in place of “{respelling.typed}”" for respelling in results.corrections)
        yield f"Searched for {', '.join(corrections)}."
    if results.missing:
        word_list = ", ".join(f"“{word}”" for word in results.missing[:_MAX_REPORTED_WORDS])
        yield f"No document has {word_list}{', …' if len(results.missing) > _MAX_REPORTED_WORDS else '.'}"
    for respelling in results.suggestions:
        yield f"“{respelling.typed}” is like “{respelling.word}”, which may be something else and was not searched for."
    if not results.hits:
        yield "No document matches."
    elif results.weak:
        yield "No document matches well. These are only the nearest."
