"""Helpers for word sets, and for regular expressions that tolerate any whitespace."""

import re
from collections.abc import Sequence

SPECIES_NAME = re.compile(r"[A-Z][a-z]+(?:us|um|a|is|es|as|o|x|ys|on|er) [a-z]{2,}(?:us|um|a|ae|i|is|es|ns|er|x)")
"""A Latin binomial, such as *Bubalus bubalis*."""


class PhrasePattern:
    """The regular expression `source`, for words that are joined by spaces.

    Each match must contain one of the whitespace-separated `keywords`, since other words are not searched.
    """

    __slots__ = ("_keywords", "_pattern")

    def __init__(self, source: str, *, keywords: str) -> None:
        self._pattern, self._keywords = re.compile(source), build_word_set(keywords)

    def match_words(self, words: Sequence[str]) -> bool:
        """Return whether the pattern matches anywhere in `words`."""
        return not self._keywords.isdisjoint(words) and self._pattern.search(" ".join(words)) is not None


def compile_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Compile `source` with `flags`. A space matches any run of whitespace, so wrapped text matches too."""
    return re.compile(source.replace(" ", r"\s+"), flags)


def build_word_set(*lines: str) -> frozenset[str]:
    """Return the set of whitespace-separated words in `lines`."""
    return frozenset(" ".join(lines).split())


def collapse_whitespace(text: str) -> str:
    """Return `text` stripped, with each run of whitespace replaced by one space."""
    is_collapsed = text.isprintable() and "  " not in text  # only the space is both whitespace and printable
    return text.strip() if is_collapsed else " ".join(text.split())
