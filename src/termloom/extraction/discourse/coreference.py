"""References to a term: its names, pronouns, *this condition* and *affected individuals*."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from termloom.core.memo import MemoTable
from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import NO_HEAD, Word

Reference = Literal["name", "anaphor", "other"]
"""How a noun relates to a term: it is one of its names, refers back to it, or denotes something else."""

UNRELATED, IN_NAME, SHARED_WORD = range(3)
"""The marks of `TermNames.mark_words`: unrelated to the term, part of a whole name, or a word of a name alone."""

_PRONOUNS = build_word_set("it they them its their this these one")
_CONDITION_NOUNS = build_word_set("condition disorder disease syndrome illness infection cancer tumor defect problem")
BEARER_NOUNS = build_word_set(
    "people person individual patient child children infant baby babies adult man men woman women",
    "male female boy girl case you those some many",
)
_ANAPHORIC_DETERMINERS = build_word_set("this these the your their")
_NAME_TOKEN = re.compile(r"[^\s,()]+")
_POSSESSIVE = re.compile(r"['’]s?$")
_INFLECTION = re.compile(r"(?:ies|es|[sey])$")
_FUNCTION_WORDS = build_word_set("a an the of in and or with to for type")


class TermNames:
    """The `names` of one term, matched regardless of letter case, plurals, possessives and hyphens."""

    def __init__(self, names: Iterable[str]) -> None:
        keys = {tuple(filter(None, map(_WORD_KEYS.__getitem__, _NAME_TOKEN.findall(name)))): name for name in names}
        self._names = {"".join(key): name for key, name in keys.items() if key}
        self._word_keys = frozenset(word_key for key in keys for word_key in key) - _FUNCTION_WORDS
        self._max_word_count = max(map(len, keys), default=0) + 3
        self._prefixes = {name_key[:end] for name_key in self._names for end in range(1, len(name_key) + 1)}
        self._relevant_keys = self._word_keys | self._prefixes
        self._marks: dict[int, tuple[Sequence[Word], bytes]] = {}

    def __bool__(self) -> bool:
        return bool(self._names)

    def __contains__(self, phrase: str) -> bool:
        first_word = phrase.partition(" ")[0]
        if first_word.isalpha() and _WORD_KEYS[first_word] not in self._prefixes:
            return False
        return "".join(map(_WORD_KEYS.__getitem__, _NAME_TOKEN.findall(phrase))) in self._names

    def mark_words(self, words: Sequence[Word]) -> bytes:
        """Return `IN_NAME`, `SHARED_WORD` or `UNRELATED` for each of `words`, which must not change later."""
        # Hashing the words would cost as much as marking them. The entry keeps them alive, so their id stays unique.
        if (entry := self._marks.get(id(words))) is None:
            entry = self._marks[id(words)] = (words, self._compute_marks(words))
        return entry[1]

    def _compute_marks(self, words: Sequence[Word]) -> bytes:
        keys = [_WORD_KEYS[word.text] for word in words]
        if self._relevant_keys.isdisjoint(keys):
            return bytes(len(keys))
        marks, relevant_keys = bytearray(len(keys)), self._relevant_keys
        for start in [index for index, key in enumerate(keys) if key in relevant_keys]:
            if marks[start] == UNRELATED and keys[start] in self._word_keys:
                marks[start] = SHARED_WORD
            if keys[start] not in self._prefixes:
                continue
            prefix = ""
            for end in range(start, min(start + self._max_word_count, len(keys))):
                prefix += keys[end]
                if prefix not in self._prefixes:
                    break
                name = self._names.get(prefix)
                # The abbreviation ALL is not the word "all".
                if name and keys[end] and (not name.isupper() or not words[start].text[1:].islower()):
                    marks[start : end + 1] = [IN_NAME] * (end + 1 - start)
        return bytes(marks)


@lru_cache(maxsize=1 << 12)
def get_name_words(term: str) -> tuple[Word, ...]:
    """Return the words of `term` as a sentence of nouns."""
    return tuple(Word(match[0], match.start(), "NN", NO_HEAD, "ROOT") for match in re.finditer(r"\S+", term))


def classify_reference(words: Sequence[Word], marks: bytes, index: int, lemma: str) -> Reference:
    """Return how the word at `index` of `words`, with `lemma`, relates to the term whose names gave `marks`.

    *People with gout* refers to whatever *gout* does, and *affected individuals* to the term under discussion.
    """
    if marks[index] == IN_NAME:
        return "name"
    dependents = [(position, word) for position, word in enumerate(words) if word.head == index]
    if lemma in BEARER_NOUNS:
        prepositions = {position for position, word in dependents if word.text.lower() in ("with", "of")}
        for position, word in enumerate(words):
            if word.head in prepositions and word.dep == "pobj":
                return classify_reference(words, marks, position, word.text.lower().removesuffix("s"))
        return "anaphor"
    if lemma in _PRONOUNS:
        return "anaphor"
    is_definite = any(word.text.lower() in _ANAPHORIC_DETERMINERS for _, word in dependents)
    has_modifier = any(
        word.dep in ("amod", "compound") and marks[position] == UNRELATED for position, word in dependents
    )
    is_category = lemma in _CONDITION_NOUNS or marks[index] == SHARED_WORD
    return "anaphor" if is_category and is_definite and not has_modifier else "other"


def _compute_word_key(text: str) -> str:
    key = _POSSESSIVE.sub("", text.lower()).replace("-", "").strip(",")
    return key[:3] + _INFLECTION.sub("", key[3:])


_WORD_KEYS = MemoTable(_compute_word_key)
