"""Tokenization, stemming and weighting of search words."""

import re
import threading
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_uppercase_common_word
from termloom.nlp.normalization import CACHE_SIZE, LETTER_CODED_NOUNS, normalize_words, singularize_irregular
from termloom.nlp.tokenizer import iter_word_matches
from termloom.retrieval.function_words import FUNCTION_WORDS

STOP_WORDS = FUNCTION_WORDS["stop_words"]
_STOP_WORD_ACRONYMS = frozenset("AS AT HE ID IM IT ME US WHO".split())
"""Stop words that are also medical acronyms in uppercase. *NOT* and *AND* are only emphasis."""
_BEFORE_LETTER = re.compile(rf"\b(?:{'|'.join(sorted(LETTER_CODED_NOUNS))}|haemophilia)[ -]$", re.IGNORECASE)
_LETTER_CODES = {"a": "a_", "A": "a_", "i": "1", "I": "1"}
_CONTRACTION = re.compile(r"['’ʼ](?:s|ll|re|ve|d|m)$|['’ʼ]")
_UNITS = "mg|mcg|ml|iu|kg|lbs?|cm|mm|yrs?"
_NUMBER_WORD_BOUNDARY = re.compile(rf"(?<=\d)(?=[^\W\d]{{4}}|(?:{_UNITS})$)|(?<=[^\W\d]{{7}})(?=\d)", re.IGNORECASE)
_MEDICAL_CLASSES = frozenset(
    "BodyPart BodySubstance Cell Chemical Disease Drug Injury Lesion Microorganism Procedure Protein Substance "
    "Symptom".split()
)
_stemmers = threading.local()


def iter_search_words(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield (normalized word, start, end) for each word of `text` except stop words. *Vitamin A* and *ME* are
    kept.
    """
    for match in iter_word_matches(text):
        start, end = match.span()
        if not match[0].isalpha() and len(pieces := _NUMBER_WORD_BOUNDARY.split(match[0])) > 1:  # 20mg, metformin500
            for piece in pieces:
                if word := normalize_word(piece):
                    yield word, start, start + len(piece)
                start += len(piece)
        elif word := normalize_word(match[0]):
            yield word, start, end
        elif match[0] in _LETTER_CODES and _BEFORE_LETTER.search(text, max(start - 13, 0), start):
            yield _LETTER_CODES[match[0]], start, end
        elif match[0] in _STOP_WORD_ACRONYMS and not _is_in_uppercase_text(text, start, end):
            yield f"{match[0].lower()}_", start, end


def _is_in_uppercase_text(text: str, start: int, end: int) -> bool:
    """Return whether a common word adjacent to `text[start:end]` is also in uppercase."""
    neighbours = (*text[max(start - 20, 0) : start].split()[-1:], *text[end : end + 20].split()[:1])
    return any(is_uppercase_common_word(match[0]) for match in iter_word_matches(" ".join(neighbours)))


@lru_cache(CACHE_SIZE)
def normalize_word(word: str) -> str:
    """Return `word` without case, accents or possessive, in American spelling and digits, or "" for a stop
    word.
    """
    word = _CONTRACTION.sub("", word.casefold())
    return "" if word in STOP_WORDS else "".join(normalize_words(word))


@lru_cache(CACHE_SIZE)
def stem_word(word: str) -> str:
    """Return the Snowball stem of `word`, or of its singular if it is an irregular plural."""
    if not hasattr(_stemmers, "english"):  # a Stemmer is not thread-safe
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(singularize_irregular(word)))


def stem_text(text: str) -> list[str]:
    """Return the stems of the words of `text`, without stop words."""
    return [stem_word(word) for word, _, _ in iter_search_words(text)]


def compute_word_weight(word: str) -> float:
    """Return the weight of the query word `word`, from 0.1 to 1. It is higher for words rare in general
    English.

    Collection frequencies are misleading here: *thanks* and *husband* are rare in health articles and common
    in queries. A number has a low weight, as it is more often an age or a dose than part of a name.
    """
    return 0.3 if word[0].isdigit() else min(max((6 - load_lexicon().zipf(word)) / 3, 0.1), 1)


def is_medical_word(word: str) -> bool:
    """Return whether the most likely class of `word` is medical. An unlisted word is classified by its suffix."""
    return not _MEDICAL_CLASSES.isdisjoint(load_lexicon().classes(word, "noun")[:1])


def get_body_part(adjective: str) -> str | None:
    """Return the body part that `adjective` refers to, such as *kidney* for *renal*, or None."""
    noun = load_lexicon().noun_of(adjective)
    return noun if noun and load_lexicon().classes(noun, "noun")[:1] == ("BodyPart",) else None
