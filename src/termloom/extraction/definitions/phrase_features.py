"""Scorer features of a defining phrase alone: its form, its genus and its function words.

Each `_format_*` function is that of a `FeatureGroup`, so it runs once for each combination of its arguments.
"""

import re
from collections.abc import Iterable, Iterator

from termloom.core.feature_weights import Feature
from termloom.core.memo import memoize_results
from termloom.extraction.definitions.extents import is_clause
from termloom.extraction.definitions.phrases import NOUN_TAGS, RELATIVE_WORDS, ParsedPhrase
from termloom.extraction.definitions.senses import (
    CATEGORY_NOUNS,
    RELATIONAL_NOUNS,
    SHELL_NOUNS,
)
from termloom.nlp.patterns import build_word_set

_DIGIT = re.compile(r"\d")
_POSTMODIFIER_WORDS = build_word_set("in for among and or , that who where")
"""The words that `_format_after_head` tests for."""
SUPERLATIVE_TAGS = build_word_set("JJS RBS")
_STATISTICS_WORDS = build_word_set("percent % approximately estimated about million fewer cases")
EVALUATIVE_WORDS = build_word_set(
    "important main major best good better great essential key leading primary common first only same effective",
    "useful helpful safe possible likely significant frequent necessary critical crucial big real normal usual",
    "popular growing easy difficult hard bad poor weak risky wonderful excellent valuable vital powerful favorite",
    "final last next second third ultimate dominant ideal familiar prominent abundant typical classic chief principal",
    "fundamental limiting well-known perfect convenient efficient",
)
_FLAGGED_WORDS = (
    RELATIVE_WORDS | _STATISTICS_WORDS | EVALUATIVE_WORDS | build_word_set("this these you we than not no ,")
)
"""The words that `compute_phrase_features` tests for."""


@memoize_results
def to_size_bucket(number: int) -> int:
    """Return the least word count of the range that the word count `number` is in."""
    return number if number < 4 else 4 if number < 6 else 6 if number < 11 else 11


def compute_phrase_features(phrase: ParsedPhrase) -> list[Feature]:
    """Return the features of `phrase` that do not depend on its term."""
    lower, tags, size, head = phrase.lower, phrase.tags, phrase.size, phrase.head
    genus, classes = phrase.sense
    words, tag_set = _FLAGGED_WORDS.intersection(lower), set(tags)
    first_token = lower[0] if tags[0] in ("DT", "PRP$", "CD", "PRP") else tags[0][:3]
    modifier_count = 0 if head is None else head - phrase.first
    is_superlative = not (
        SUPERLATIVE_TAGS.isdisjoint(tag_set) or SUPERLATIVE_TAGS.isdisjoint(tags[: modifier_count + 1])
    )
    is_evaluative = bool(words) and not EVALUATIVE_WORDS.isdisjoint(lower[:modifier_count])
    features: list[Feature] = [
        (_format_phrase_form, first_token, to_size_bucket(size), is_clause(phrase), is_evaluative),
        (_format_genus_class, classes[0] if classes else "", int(phrase.min_zipf)),
        f"genus={genus}",
    ]
    if head is not None:
        next_word, next_tag = phrase.parse.lower[head + 1], phrase.parse.tags[head + 1]
        distance = phrase.last - head
        features.append(
            (
                _format_after_head,
                next_word if next_word in _POSTMODIFIER_WORDS or next_tag in ("IN", "TO") else "",
                next_tag,
                distance if distance < 5 else 5,
                is_evaluative,
            )
        )
    if genus in RELATIONAL_NOUNS and not (
        first_token in ("a", "an") and phrase.parse.lower[(head or 0) + 1] in RELATIVE_WORDS
    ):
        features.append("genus relational")
    if genus in CATEGORY_NOUNS:
        features.append("category")
    if size <= 2 and genus in SHELL_NOUNS:
        features.append("shell")
    if head != phrase.genus:
        features.append("container")
    if is_superlative:
        features.append("superlative")
    if is_superlative or is_evaluative:
        if lower[0] == "the":
            features.append("ranked")
        if RELATIVE_WORDS.isdisjoint(words) and "VBN" not in tag_set:
            features.append("bare remark")
    if _DIGIT.search(phrase.text) and any(word[0].isdecimal() for word in lower):
        features.append("number")
        if not _STATISTICS_WORDS.isdisjoint(words):
            features.append("statistic")
    if size > 1 and not phrase.text[1:].islower() and _count_capitals(phrase) * 2 >= size:
        features.append("proper")
    if size == 1 and phrase.first == 0 and phrase.start > 0 and phrase.text.istitle():
        features.append("capital")
    if tags[-1] in ("IN", "DT", "CC", "TO"):
        features.append("ends badly")
    if NOUN_TAGS.isdisjoint(tag_set):
        features.append("no noun")
    if "VBD" in tag_set:
        features.append("past")
    if ("than" in words and "than" in lower[:6]) or ("JJR" in tag_set and "JJR" in tags[:3]):
        features.append("comparative")
    if words:
        features += _iter_word_features(phrase, words)
    return features


def _iter_word_features(phrase: ParsedPhrase, words: frozenset[str]) -> Iterator[str]:
    """Yield the features of the function words of `phrase`, which are among `words`."""
    lower, tags = phrase.lower, phrase.tags
    if not RELATIVE_WORDS.isdisjoint(words):
        yield "relative"
    if "this" in words or "these" in words:
        yield "demonstrative"
    if "you" in words or "we" in words:
        yield "personal"
    if "," in words and phrase.size <= 4 * lower.count(",") + 2 and "IN" not in tags:
        yield "enumeration"
    if ("not" in words and "not" in lower[:3]) or ("no" in words and "no" in lower[:3]):
        yield "denial"
    if "which" in words and any(
        word == "which" and tags[index - 1] in ("IN", "TO") for index, word in enumerate(lower[:7])
    ):
        yield "bound"


def _count_capitals(phrase: ParsedPhrase) -> int:
    words = phrase.parse.words
    return sum([words[index].text[0].isupper() for index in phrase.indexes[1:]])


def _format_phrase_form(first_token: str, size_bucket: int, has_main_verb: bool, is_evaluative: bool) -> Iterator[str]:
    yield from (f"opens={first_token}", f"size={size_bucket}", f"clause={has_main_verb}")
    if is_evaluative:
        yield "evaluative"
    elif first_token in ("a", "an") and size_bucket > 5:
        yield "classic"


def _format_genus_class(semantic_class: str, zipf: int) -> Iterable[str]:
    return f"genus class={semantic_class}", f"zipf={zipf}"


def _format_after_head(word: str, tag: str, word_count: int, is_evaluative: bool) -> Iterator[str]:
    """Yield features for the `word` and `tag` after the head of a phrase that goes on for `word_count` words."""
    yield f"after head={'' if word_count <= 0 else word if tag in ('IN', 'TO') else tag}"
    if word in ("in", "for", "among") and word_count < 5:
        yield "only placed"
    if word in ("and", "or", ",") and word_count > 0:
        yield "choice"
    if word in ("that", "who", "where") and not is_evaluative:
        yield "restricted"
    if word_count > 2:
        yield "described"
