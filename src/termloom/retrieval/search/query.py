"""Validation, normalization and spelling correction of a query."""

import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import OSA

from termloom.core.errors import UsageError
from termloom.retrieval.search.records import Respelling
from termloom.retrieval.search.spelling import SpellingCandidate, SpellingCorrector
from termloom.retrieval.search.text_index import TextIndex
from termloom.retrieval.search.words import iter_search_words, stem_text, stem_word

MAX_QUERY_LENGTH = 5000
"""Maximum number of characters in a query."""

_MAX_CHECKED_WORDS = 12
"""Maximum number of unknown words to spell-check. A query with more is probably not English."""
_MAX_ACRONYM_LENGTH, _MAX_SURNAME_LENGTH = 6, 8
_EPONYM_HEAD_STEMS = frozenset(stem_text("disease syndrome"))
_MISSPELLING_FREQUENCY_RATIO = 10
"""Factor by which an indexed word must be rarer than a similar word to count as a misspelling in the
documents.
"""


class CorrectedQuery(NamedTuple):
    """A query's `text` with the `corrections` applied. The `suggestions` are not applied."""

    text: str
    corrections: tuple[Respelling, ...] = ()
    suggestions: tuple[Respelling, ...] = ()


class _QueryToken(NamedTuple):
    """A word of the query with its offsets, and the stems of the adjacent words."""

    word: str
    start: int
    end: int
    previous_stem: str
    next_stem: str


def normalize_query(raw_query: str) -> str:
    """Return `raw_query` in NFKC form on one line, without unprintable characters.

    Raises `UsageError` if it is empty or longer than `MAX_QUERY_LENGTH`.
    """
    if len(raw_query) > MAX_QUERY_LENGTH:
        raise UsageError(f"The query is too long: the limit is {MAX_QUERY_LENGTH:,} characters.")
    normalized = unicodedata.normalize("NFKC", raw_query.replace("™", " "))
    words = ("".join(filter(str.isprintable, word)) for word in normalized.split())
    if not (query := " ".join(filter(None, words))):
        raise UsageError("The query is empty.")
    return query


def apply_spelling_corrections(raw_query: str, text_index: TextIndex, speller: SpellingCorrector) -> CorrectedQuery:
    """Return `raw_query` with the confident corrections of `speller` applied, and the others as suggestions."""
    pieces, copied_until = [], 0
    corrections: dict[str, Respelling] = {}
    suggestions: dict[str, Respelling] = {}
    for token in islice(_iter_suspect_tokens(raw_query, text_index, speller), _MAX_CHECKED_WORDS):
        candidate = _suggest_correction(raw_query, token, text_index, speller)
        if candidate and (candidate.is_confident or not speller.is_common_word(candidate.word)):
            respellings = corrections if candidate.is_confident else suggestions
            respellings.setdefault(token.word, Respelling(raw_query[token.start : token.end], candidate.word))
            if candidate.is_confident:
                pieces += [raw_query[copied_until : token.start], candidate.word]
                copied_until = token.end
    return CorrectedQuery(
        "".join(pieces) + raw_query[copied_until:], tuple(corrections.values()), tuple(suggestions.values())
    )


def _iter_suspect_tokens(raw_query: str, text_index: TextIndex, speller: SpellingCorrector) -> Iterator[_QueryToken]:
    tokens = list(iter_search_words(raw_query))
    terms = ["", *(stem_word(word) for word, _, _ in tokens), ""]
    for index, (word, start, end) in enumerate(tokens):
        if word.isalpha() and (
            stem_word(word) not in text_index.term_ids or _is_rare_nonword(word, text_index, speller)
        ):
            yield _QueryToken(word, start, end, terms[index], terms[index + 2])


def _is_rare_nonword(word: str, text_index: TextIndex, speller: SpellingCorrector) -> bool:
    return text_index.document_frequencies.get(word, 0) <= 2 and not speller.is_real_word(word)


def _suggest_correction(
    raw_query: str, token: _QueryToken, text_index: TextIndex, speller: SpellingCorrector
) -> SpellingCandidate | None:
    def matches_context(word: str) -> bool:
        return any(
            len(text_index.find_phrase(pair)) > 1
            for pair in ((token.previous_stem, stem_word(word)), (stem_word(word), token.next_stem))
        )

    word, candidate = token.word, speller.find_candidate(token.word, matches_context)
    if (
        candidate
        and stem_word(word) in text_index.term_ids
        and (stem_word(candidate.word) == stem_word(word) or OSA.distance(word, candidate.word) > 1)
    ):
        return None  # it is an inflection of an indexed word
    if document_frequency := text_index.document_frequencies.get(word):  # an indexed word is never replaced
        return (
            SpellingCandidate(candidate.word, False)
            if candidate
            and candidate.is_confident
            and text_index.document_frequencies[candidate.word] >= _MISSPELLING_FREQUENCY_RATIO * document_frequency
            else None
        )
    if candidate and candidate.is_confident:
        is_acronym = (
            len(word) <= _MAX_ACRONYM_LENGTH
            and raw_query[token.start : token.end].isupper()
            and not raw_query.isupper()
        )
        is_surname = (
            len(word) <= _MAX_SURNAME_LENGTH
            and token.next_stem in _EPONYM_HEAD_STEMS
            and not matches_context(candidate.word)
        )
        return SpellingCandidate(candidate.word, not (is_acronym or is_surname))
    return (
        SpellingCandidate(split_words, True)
        if not speller.is_real_word(word) and (split_words := _split_compound(word, text_index))
        else candidate
    )


def _split_compound(word: str, text_index: TextIndex) -> str | None:
    """Return `word` split into two words that are adjacent in the documents (*kidneystones*), or None."""
    split_indexes = (
        split_index
        for split_index in range(4, min(len(word) - 3, 20))
        if word[:split_index] in text_index.document_frequencies
        and word[split_index:] in text_index.document_frequencies
    )
    pairs = (f"{word[:split_index]} {word[split_index:]}" for split_index in split_indexes)
    return next((pair for pair in pairs if len(text_index.find_phrase(stem_text(pair)))), None)
