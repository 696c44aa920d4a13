"""Spelling correction against the indexed words, which avoids replacing one drug or disease with another.

Many real names differ by one or two letters (*ileum* and *ilium*, *fosinopril* and *lisinopril*), and no
word list has them all. A word is therefore corrected only if there is no evidence that it is real, and
one candidate is clearly the nearest. Otherwise the nearest is returned as a suggestion and is not
searched for.
"""

import math
import re
import string
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq

from termloom.lexicon.table import load_lexicon
from termloom.retrieval.search.words import is_medical_word, stem_word

_MIN_WORD_LENGTH, _SHORT_WORD_LENGTH, _LONG_WORD_LENGTH, _MAX_WORD_LENGTH = 4, 5, 8, 40
_REAL_WORD_ZIPF = 3.0
"""Zipf frequency from which a spelling counts as a real word. The most common misspellings are just below
it.
"""
_FAMILIAR_WORD_ZIPF = 2.5
"""Zipf frequency of a word that is widely known and may be spelled phonetically."""
_MIN_DOCUMENT_FREQUENCY = 3
"""An unlisted word that occurs in fewer documents may itself be a misspelling."""
_CONSONANT_RULES = [(re.compile(old), new) for old, new in (
    ("ph", "f"), ("x", "ks"), ("c(?=[eiy])|t(?=i[ao])|z", "s"), ("^p(?=[ns])|(?<=[^aeiou])h", ""), ("[cq]", "k"),
    ("mp?(?=t)", "n"), ("y", "i"),
)]  # fmt: skip
_VOWELS = re.compile("[aeiou]+")
_CONTRASTIVE_AFFIXES = [re.compile(each) for each in (
    "^(hyper|hypo)", "^(m[ai]cro)", "^(inter|intra|extra)", "^(ab|ad)(?=duct)", "^(e[cn][td]o|exo)", "^(ante|anti)",
    "(ectomy|ostomy|otomy)$", "(itis|osis|oma)$", "(ase|ose|ate|ite|ide)s?$", "(phag|phas|plas)(?=i[ac]$)",
    "(emia|uria)$", "(cyst|cyt)(?=[io])", "(myel|mel)(?=i[ac]$)", "^p[au]pill", "(chord|chor)(?=oid)",
)]  # fmt: skip
_PREFIXES = (
    "hyper hypo hetero homo iso aniso macro micro poly oligo mono hemi para peri endo exo eso ecto brady tachy dys"
).split()
_KEYBOARD_POSITIONS = {
    key: (row, at + row / 2)
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for at, key in enumerate(keys)
}


class SpellingCandidate(NamedTuple):
    """A replacement `word`. It is applied if `is_confident`, and only suggested otherwise."""

    word: str
    is_confident: bool


class SpellingCorrector:
    """Finds the indexed word that is nearest to a misspelled one.

    `document_frequencies` has the number of documents with each word. `is_concept_name` identifies real
    words that the lexicon lacks.
    """

    def __init__(self, document_frequencies: Mapping[str, int], is_concept_name: Callable[[str], bool]) -> None:
        self._document_frequencies, self._is_concept_name = document_frequencies, is_concept_name
        self._words = [word for word in document_frequencies if len(word) >= _MIN_WORD_LENGTH and word.isalpha()]
        self._lexicon = load_lexicon()

    def find_candidate(self, word: str, matches_context: Callable[[str], bool]) -> SpellingCandidate | None:
        """Return the nearest indexed word other than `word`, or None if there is no plausible one.

        `matches_context` tests whether a candidate forms an indexed phrase with the adjacent query words.
        """
        if not (_MIN_WORD_LENGTH <= len(word) <= _MAX_WORD_LENGTH and word.isalpha()):
            return None
        max_edits = 1 if len(word) == _MIN_WORD_LENGTH else 2 if len(word) < _LONG_WORD_LENGTH - 1 else 3
        phonetic_key = _compute_phonetic_key(word)
        similar_words = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=max_edits, limit=None)
        costs = {
            other: edits + OSA.distance(phonetic_key, _compute_phonetic_key(other))
            for other, edits, _ in similar_words
            if edits
        }
        min_cost = min([max_edits + 1, *costs.values()])
        nearest = [other for other in costs if costs[other] == min_cost]
        if not nearest:
            return None
        in_context = [other for other in nearest if matches_context(other)]
        best = min(in_context or nearest, key=self._get_frequency_sort_key)
        if self.is_real_word(word):
            if not self._is_medical(best) or min_cost > 3:
                return None
            if self._is_medical(word):
                return SpellingCandidate(best, False)
            return (
                SpellingCandidate(best, True)
                if in_context and min_cost < 3 and len(word) >= _LONG_WORD_LENGTH - 1
                else None
            )  # prostrate cancer
        close_words = (
            other
            for other, edits, _ in similar_words
            if other in nearest or (edits == 1 and _collapse_repeated_letters(word) != _collapse_repeated_letters(best))
            if stem_word(other) != stem_word(best) and self.is_real_word(other) and self._is_medical(other)
        )
        if alternatives := [
            other for other in close_words if not in_context or matches_context(other)
        ]:  # artheritis: arthritis or arteritis?
            return SpellingCandidate(min(best, *alternatives, key=self._get_frequency_sort_key), False)
        is_distinct_term = _has_contrastive_affix(word, best) or self._is_well_formed(word, best)
        return SpellingCandidate(best, not is_distinct_term and self._is_probable_typo(word, best, bool(in_context)))

    def _is_well_formed(self, word: str, candidate: str) -> bool:
        """Return whether `word` is a known word with another prefix, as *hetero-tropia* is for *exo-tropia*."""
        remainders = (
            word.removeprefix(prefix)
            for prefix in _PREFIXES
            if word.startswith(prefix) and candidate.startswith(prefix)
        )
        return any(
            self._lexicon.knows(prefix + remainder)
            for remainder in remainders
            if len(remainder) > _MIN_WORD_LENGTH
            for prefix in _PREFIXES
        )

    def _is_probable_typo(self, word: str, candidate: str, matches_context: bool) -> bool:
        """Return whether `word` is probably a misspelling of `candidate`.

        A shorter word is more likely to be a name or an acronym, so it needs more evidence.
        """
        edits, sounds_alike = (
            OSA.distance(word, candidate),
            _compute_phonetic_key(word) == _compute_phonetic_key(candidate),
        )
        mistyped, consonant_forms = (
            _is_mistyped(word, candidate),
            (_normalize_consonants(word), _normalize_consonants(candidate)),
        )
        zipf, candidate_zipf = self._lexicon.zipf(word), self._lexicon.zipf(candidate)
        if edits > 1 and self._has_nearer_word(word, candidate):
            return False
        if zipf and (candidate_zipf < zipf + 1 or not (sounds_alike or mistyped)):
            return False  # word is almost as frequent as candidate
        if not matches_context:
            if self._document_frequencies[candidate] < _MIN_DOCUMENT_FREQUENCY and not self.is_real_word(candidate):
                return False
            if (
                len(word) <= _LONG_WORD_LENGTH + 1
                and not self._is_medical(candidate)
                and not _has_same_letters(word, candidate)
            ):
                return False  # a rare term can be close to a common word: papular, popular
            if consonant_forms[0][0] != consonant_forms[1][0] and not (mistyped and len(word) > _LONG_WORD_LENGTH + 1):
                return False  # the first letter is rarely wrong: tectum, rectum
            if not (sounds_alike or candidate_zipf or (mistyped and len(word) == len(candidate))):
                return False  # rare terms can be close to each other: macrostomia, macrosomia
            is_familiar = candidate_zipf >= _FAMILIAR_WORD_ZIPF and self._is_medical(candidate)
            if len(word) <= _SHORT_WORD_LENGTH + 1 and not (is_familiar or _is_subsequence(word, candidate)):
                return False
            if OSA.distance(*consonant_forms) > 1 and not (
                len(word) >= _LONG_WORD_LENGTH and candidate_zipf >= _FAMILIAR_WORD_ZIPF
            ):
                return False
        if len(word) <= _SHORT_WORD_LENGTH:
            return edits == 1 and (
                matches_context
                or (len(word) > _MIN_WORD_LENGTH and self._is_medical(candidate) and candidate_zipf >= _REAL_WORD_ZIPF)
            )
        if sounds_alike or mistyped:
            return edits < 3 or len(word) >= _LONG_WORD_LENGTH or matches_context
        if self._is_medical(word) or word[:2] != candidate[:2]:
            return False
        return (matches_context and edits < 3) or (
            len(word) >= _LONG_WORD_LENGTH and _is_subsequence(word, candidate) and candidate_zipf > 0
        )

    def is_common_word(self, word: str) -> bool:
        """Return whether `word` is frequent in general English and not medical."""
        return self._lexicon.zipf(word) > _REAL_WORD_ZIPF + 1 and not self._is_medical(word)

    def is_real_word(self, word: str) -> bool:
        """Return whether `word` is in the lexicon, is frequent in general English, or names a concept."""
        return self._lexicon.knows(word) or self._lexicon.zipf(word) >= _REAL_WORD_ZIPF or self._is_concept_name(word)

    def _get_frequency_sort_key(self, word: str) -> tuple[int, str]:
        return -self._document_frequencies[word], word

    def _is_medical(self, word: str) -> bool:
        return is_medical_word(word) or self._is_concept_name(word)

    def _has_nearer_word(self, word: str, best: str) -> bool:
        """Return whether `word` is one edit from a real word with a different stem than `best`."""
        return any(
            (self._lexicon.senses(other) or self._is_concept_name(other)) and stem_word(other) != stem_word(best)
            for other in _iter_single_edits(word)
        )


def _normalize_consonants(word: str) -> str:
    """Return `word` with one spelling for each consonant sound."""
    for pattern, replacement in _CONSONANT_RULES:
        word = pattern.sub(replacement, word)
    return _collapse_repeated_letters(word)


def _collapse_repeated_letters(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))


def _compute_phonetic_key(word: str) -> str:
    """Return a key that is equal for spellings that sound similar."""
    return _VOWELS.sub("a", _normalize_consonants(word).removesuffix("e"))


def _is_mistyped(word: str, candidate: str) -> bool:
    """Return whether `word` is `candidate` with one deletion, insertion, transposition or adjacent-key
    substitution.
    """
    if OSA.distance(word, candidate) != 1:
        return False
    if len(word) != len(candidate) or sorted(word) == sorted(candidate):
        return True
    typed_key, intended_key = next(
        (_KEYBOARD_POSITIONS.get(a), _KEYBOARD_POSITIONS.get(b)) for a, b in zip(word, candidate, strict=True) if a != b
    )
    return bool(typed_key and intended_key and math.dist(typed_key, intended_key) < 1.2)


def _has_same_letters(word: str, candidate: str) -> bool:
    """Return whether `word` and `candidate` differ only in the order or the doubling of letters."""
    return sorted(_collapse_repeated_letters(word)) == sorted(_collapse_repeated_letters(candidate))


def _is_subsequence(word: str, candidate: str) -> bool:
    """Return whether `word` is `candidate` with only some letters deleted."""
    return LCSseq.similarity(word, candidate) == len(word)


def _has_contrastive_affix(word: str, other: str) -> bool:
    """Return whether `word` and `other` differ in a meaningful affix: *asystolic*/*systolic*, *hyper-*/*hypo-*."""
    if word in (f"a{other}", f"{other}a") or other == f"a{word}":
        return True
    match_pairs = ((pattern.search(word), pattern.search(other)) for pattern in _CONTRASTIVE_AFFIXES)
    return any(
        word_match and other_match and word_match[0] != other_match[0] for word_match, other_match in match_pairs
    )


def _iter_single_edits(word: str) -> Iterator[str]:
    for index in range(1, len(word) + 1):
        head, tail = word[:index], word[index:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in string.ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
