"""Attachment preferences, counted where the tags make the attachment unambiguous.

- A preposition right after a verb, a predicate adjective or a sentence's first noun phrase attaches to it.
- The noun phrase right after a verb is its object, and one that opens the sentence is the subject of the
  verb after it.
- In a noun phrase of one modifier and a noun, the modifier attaches to the noun.

Each preference is the rounded log-ratio of a pair's observed count to its expected count.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import log

from termloom.lexicon.table import Lexicon
from termloom.nlp.words import Word

_POS = {"NN": "noun", "VB": "verb", "JJ": "adj"}
_NOUN_PHRASE_TAGS = ("NN", "JJ", "DT", "PR", "CD", "PO")
_MIN_COUNT = 2.0


def _iter_cooccurrences(words: Sequence[Word], lexicon: Lexicon) -> Iterator[tuple[str, str, str]]:
    """Yield the kind and the two members of each unambiguous attachment in `words`."""
    tags = [word.tag[:2] for word in words] + ["", ""]
    lemmas = [lexicon.lemma(word.text, word.tag) for word in words]

    def get_class(index: int) -> str:
        return (lexicon.classes(lemmas[index], _POS[tags[index]]) or ("",))[0]

    def find_head_noun(start: int) -> int | None:
        end = start
        while tags[end] in _NOUN_PHRASE_TAGS:
            end += 1
        return end - 1 if end > start and tags[end - 1] == "NN" else None

    subject = find_head_noun(0)
    for index, tag in enumerate(tags[:-2]):
        if tag == "VB" or index == subject or (tag == "JJ" and tags[index + 1] not in _NOUN_PHRASE_TAGS):
            following = lemmas[index + 1] if tags[index + 1] in ("IN", "TO") else ""
            yield tag, f"{_POS[tag]} {lemmas[index]}", following
            if following and (filler := find_head_noun(index + 2)):
                yield f"class {following}", f"{get_class(index)} {following}", get_class(filler)
        if tag == "VB" and (target := find_head_noun(index + 1)):
            yield ">", f"{lemmas[index]} >", get_class(target)
        if tag == "VB" and subject == index - 1:
            yield "<", f"{lemmas[index]} <", get_class(subject)
        if tag in ("JJ", "NN") and find_head_noun(index) == index + 1 and tags[index - 1] not in ("JJ", "NN"):
            yield "pair", lemmas[index], lemmas[index + 1]


def count_preferences(sentences: Iterable[Sequence[Word]], lexicon: Lexicon) -> dict[str, int]:
    """Return the preference of each pair that is attached at least `_MIN_COUNT` times in `sentences`."""
    counts = Counter(case for words in sentences for case in _iter_cooccurrences(words, lexicon))
    totals: Counter[tuple[str, ...]] = Counter()
    for (kind, first, second), count in counts.items():
        totals.update({(kind,): count, (kind, first, ""): count, (kind, "", second): count})
    preferences = {}
    for (kind, first, second), count in counts.items():
        expected_count = totals[kind, first, ""] * totals[kind, "", second] / totals[kind,]
        if second and count >= _MIN_COUNT:
            preferences[f"{first} {second}"] = min(round(log((count + 0.5) / (expected_count + 0.5))), 3)
    return preferences
