"""Suggestion of the known names that a misspelled or incomplete name may stand for."""

import re
from collections.abc import Iterable

from termloom.nlp.tokenizer import strip_accents

MIN_SIMILARITY = 0.7
"""The default lowest similarity of a suggestion, from 0 to 1."""

_MAX_QUERY_LENGTH = 200
_MAX_CANDIDATES = 40
_EXTRA_WORD_PENALTY = 0.05
_OMISSIBLE_HEADS = ("disease", "syndrome")
_MAX_SIMILARITY_GAP = 0.12
"""A name is omitted if its similarity is this far below that of the best name."""
_NON_WORD = re.compile(r"['’ʼ`]|([\W_]+)")


class NameSuggester:
    """Finds the `names` that are most similar to a text."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {name.casefold(): name for name in sorted(names)}
        self._forms = sorted(self._names, key=len)

    def suggest_names(self, text: str, limit: int = 5, min_similarity: float = MIN_SIMILARITY) -> list[str]:
        """Return up to `limit` names: those within `min_similarity` of `text`, best first, then those containing it.

        >>> NameSuggester(["chronic disease", "Crohn's disease", "gout"]).suggest_names("chrons disease", 1)
        ["Crohn's disease"]
        >>> NameSuggester(["Alzheimer's caregiver", "Alzheimer disease"]).suggest_names("alzhiemers", 1)
        ['Alzheimer disease']
        """
        from rapidfuzz import fuzz, process

        query = text.strip().casefold()[:_MAX_QUERY_LENGTH]
        if not (words := _split_words(query)):
            return []
        longer_forms = [form for form in self._forms if len(form) > len(query)]
        candidates = process.extract(query, self._forms, scorer=fuzz.ratio, limit=_MAX_CANDIDATES, score_cutoff=50)
        candidates += process.extract(
            query, longer_forms, scorer=fuzz.partial_ratio, limit=_MAX_CANDIDATES, score_cutoff=75
        )
        scores = {form: _compute_similarity(words, _split_words(form)) for form, _, _ in candidates}
        threshold = max(min_similarity, max(scores.values(), default=0) - _MAX_SIMILARITY_GAP)
        similar = sorted((form for form in scores if scores[form] >= threshold), key=lambda form: -scores[form])
        containing = [form for form in longer_forms if f" {query}" in f" {form}"]
        # Of "Crohns disease" and "Crohn's disease", only the longer is listed.
        spellings: dict[tuple[str, ...], str] = {}
        for form in (similar + containing)[:_MAX_CANDIDATES]:
            key = tuple(_split_words(form))
            spellings[key] = max(spellings.get(key, ""), form, key=len)
        return [self._names[form] for form in spellings.values()][:limit]


def _split_words(text: str) -> list[str]:
    return _NON_WORD.sub(lambda match: " " if match[1] else "", strip_accents(text)).split()


def _compute_similarity(words: list[str], name_words: list[str]) -> float:
    """Return the similarity of `words` to the whole name or, less a penalty, to its best run of as many words."""
    extra_count = max(len(name_words) - len(words), 0)
    if extra_count == 1 and name_words[-1] in _OMISSIBLE_HEADS:  # "Alzheimer's" for "Alzheimer disease"
        *first_words, eponym, _ = name_words
        return max(_compare_words(words, [*first_words, form]) for form in (eponym, f"{eponym}s"))
    runs = (name_words[start : start + len(words)] for start in range(extra_count + 1))
    best_run = max(_compare_words(words, run) for run in runs)
    return max(_compare_words(words, name_words), best_run - _EXTRA_WORD_PENALTY * extra_count)


def _compare_words(words: list[str], other_words: list[str]) -> float:
    """Return the similarity of two word lists, from 0 to 1.

    Shared words count for little, or every *disease* would be similar to every other. The distance is the mean of the
    edit distances of the letters as written and as sorted, so that misplaced letters cost less than wrong ones.
    """
    from rapidfuzz.distance import OSA, LCSseq

    shared = set(words) & set(other_words)
    first, second = ("".join(word for word in each if word not in shared) for each in (words, other_words))
    distance = (OSA.distance(first, second) + LCSseq.distance(sorted(first), sorted(second))) / 2
    return 1 - distance / (max(len(first), len(second)) + len(shared)) if first or second else 1.0
