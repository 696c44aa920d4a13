"""Repair of sentences damaged by line wrapping, by leftover markup or by a conversion that dropped dashes.

Stripping a page to ASCII joins words, as in *a radiologista doctor who…*, and removes the dash that
marks the definition.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from termloom.core.memo import MemoTable, memoize_results
from termloom.corpus.markup import INLINE_MARKUP, MARKUP_CHARACTER, get_markup_replacement, remove_inline_markup
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set

OffsetAnchors = tuple[tuple[int, int], ...]
"""After each repair, the offset in the repaired text and the offset in the original."""

_WRAPPING_WHITESPACE = re.compile(r"(?P<hyphen>(?<=\w)-[ \t]*+[\r\n]\s*+(?!(?:and|or|to)\b))|\s{2,}|[^\S ]")
_NON_LETTER = re.compile(r"[\W\d]")
_LONG_WORD = re.compile(r"[A-Za-z][a-z]{5,60}+")
_AFTER_BRACKET = re.compile(r"\)(?<=[A-Za-z]{2}\))(?=[a-z]{2}|a )")
_SHORT_WORDS = build_word_set("an the or and can may to by how also such that which when will")
_LATIN_ENDINGS = build_word_set("a is are")
_LATIN_STEM = re.compile(r"(?:i|ic|at)\|a$|(?:a[lr]|[aeiou]s|x|nt|on|ul)\|(?:is|are)$")
_JOINED_FUNCTION_WORD = re.compile(r"(?:called|with|from|for|and|as|of)(?=.{5})")
_PREFIX = re.compile(r"(?:.*[oi]|.*oxy|counter|trans|.+om[ae])$")
_SUFFIXES = build_word_set("like wise less ness able ability ally ship ment ments related virus viruses ants")


def unwrap_text(text: str) -> str:
    """Return `text` without markup, with one space between words, and none where a line broke after a hyphen."""
    text = remove_inline_markup(text)
    return _WRAPPING_WHITESPACE.sub(_get_gap_replacement, text) if _has_irregular_whitespace(text) else text


def _has_irregular_whitespace(text: str) -> bool:
    return "  " in text or not text.isprintable()


@lru_cache(maxsize=1 << 12)
def repair_text(text: str) -> tuple[str, OffsetAnchors]:
    """Return `text` unwrapped, without markup and with lost separators, and the anchors that map its offsets back."""
    edits = [(start, start, character) for start, character in _iter_missing_separators(text)]
    if _has_irregular_whitespace(text):
        edits += [(*gap.span(), _get_gap_replacement(gap)) for gap in _WRAPPING_WHITESPACE.finditer(text)]
    if MARKUP_CHARACTER.search(text):
        edits += [(*markup.span(), get_markup_replacement(markup)) for markup in INLINE_MARKUP.finditer(text)]
    if not edits:
        return text, ()
    parts, anchors, position, length = [], [], 0, 0
    for start, end, replacement in sorted(edits):
        if start < position:  # inside markup that has been removed
            continue
        parts.append(text[position:start] + replacement)
        position, length = end, length + len(parts[-1])
        anchors.append((length, position))
    return "".join(parts) + text[position:], tuple(anchors)


def _get_gap_replacement(gap: re.Match[str]) -> str:
    """Return the replacement for `gap`. A line-final hyphen is dropped if it only split a known word."""
    if not gap["hyphen"]:
        return " "
    before, after = gap.string[max(gap.start() - 40, 0) : gap.start()], gap.string[gap.end() : gap.end() + 40]
    prefix, suffix = _NON_LETTER.split(before)[-1], _NON_LETTER.split(after)[0]
    return "" if len(prefix) > 1 and suffix.islower() and load_lexicon().knows(prefix + suffix) else "-"


def _iter_missing_separators(text: str) -> Iterator[tuple[int, str]]:
    """Yield each offset of `text` at which a character is missing, with that character."""
    if ")" in text:
        yield from ((match.end(), "—") for match in _AFTER_BRACKET.finditer(text))
    if any(map(_IS_JOINED_BY_CHUNK.__getitem__, text.split())):
        for match in _LONG_WORD.finditer(text):
            is_proper_name = match.start() > 0 and match[0].istitle() and text[match.start() - 1] == " "
            if not is_proper_name and (split := _find_word_split(match[0])):
                yield match.start() + split[0], split[1]


def _has_joined_words(chunk: str) -> bool:
    return any(map(_find_word_split, _LONG_WORD.findall(chunk)))


_IS_JOINED_BY_CHUNK = MemoTable(_has_joined_words, 1 << 17)


@memoize_results
def _find_word_split(word: str) -> tuple[int, str] | None:
    lexicon, word = load_lexicon(), word.lower()
    if lexicon.zipf(word) or lexicon.knows(word):
        return None
    if (cue := _JOINED_FUNCTION_WORD.match(word)) and lexicon.knows(word[cue.end() :]):
        return cue.end(), " "
    split_offsets = [offset for offset in range(4, len(word)) if _are_two_words(word[:offset], word[offset:])]
    return (
        (max(split_offsets, key=lambda offset: lexicon.zipf(word[:offset]) + lexicon.zipf(word[offset:])), "—")
        if split_offsets
        else None
    )


def _are_two_words(left: str, right: str) -> bool:
    """Return whether `left` and `right` are separate words.

    The test is strict, because a rare term often looks like two: *club|feet*, *microti|a*, *fetal|is*.
    """
    lexicon = load_lexicon()
    if right in _LATIN_ENDINGS:
        is_noun = lexicon.knows(left) and next(iter(lexicon.tags(left))).startswith("NN")
        return is_noun and not _LATIN_STEM.search(left + "|" + right)
    if right in _SHORT_WORDS:
        return lexicon.knows(left)
    is_word = len(right) > 3 and right not in _SUFFIXES and lexicon.zipf(right) >= 3
    return is_word and (len(left) > 6 or left.endswith("s")) and not _PREFIX.match(left) and lexicon.knows(left)
