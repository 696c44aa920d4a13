"""Tokenization without the tagger. All functions share one definition of a word, and differ in where they split it.

| Function | Splits *Crohn's pre-eclampsia* into | Use |
|---|---|---|
| `split_tokens` | Crohn's, pre-eclampsia | Tests on the words of a phrase |
| `tokenize_untagged` | Crohn, 's, pre-eclampsia | The grammar and the workbench: as the tagger splits |
| `split_running_text` | Crohn's, pre-eclampsia; at a hyphen only if no prefix precedes it | Concept indexing |
| `iter_word_matches` | Crohn's, pre, eclampsia | Search |
| `tokenize_name` | crohn, pre, eclampsia | Comparison of names |
"""

import re
import unicodedata
from collections.abc import Iterator

from termloom.nlp.words import NO_HEAD, Word

_LETTERS = r"[^\W_]++(?:[\u0300-\u036f\xad]++[^\W_]*+)*+"
"""Letters and digits, with combining marks and soft hyphens."""
_HYPHEN, _APOSTROPHE, _DECIMAL_SEPARATOR = "[-‐‑]", "['’ʼ]", r"(?<=\d)[.,](?=\d)"


def _build_word_pattern(*joiners: str) -> str:
    return rf"{_LETTERS}(?:(?:{'|'.join(joiners)}){_LETTERS})*+"


# The patterns are compiled on first use, through the cache of `re`, since a command needs only one or two.
_WORD = _build_word_pattern(_HYPHEN, _APOSTROPHE, _DECIMAL_SEPARATOR) + r"\+?"
_TAGGER_TOKEN = rf"(?i)\w+(?=n['’]t\b)|n['’]t\b|['’]s\b|e\.g\.|{_build_word_pattern(_HYPHEN, _DECIMAL_SEPARATOR)}|\S"
_UNHYPHENATED_WORD = _build_word_pattern(rf"{_APOSTROPHE}(?=[^\W\d_])")
# A prefix stays with its word, or "pre-eclampsia" would mention eclampsia.
_PREFIX = r"(?i:(?:anti|post|hypo|para|peri|hemi|poly|sub|auto|co|un)[-‐‑]|(?:multi|non|pre|pseudo|hyper)[-‐‑ ])"
_RUNNING_TEXT_TOKEN = rf"""(?x)
    ( \d++(?:[.,]\d++)?+[ ]?%
    | [A-Z]\.(?=[ ][a-z]{{3}}) | St\.
    | {_PREFIX}?{_build_word_pattern(_APOSTROPHE, _DECIMAL_SEPARATOR)}\+?
    | [.,;:?!()\[\]•|—\t] | (?<!\S)[-–]++(?!\S) | \n[ \r]*+\n | (?<=\S)[ ]{{3,}}+(?=\S) )"""
_POSSESSIVE = re.compile(r"['’ʼ`]s\b|['’ʼ`]")
_NAME_WORD = re.compile(r"[^\W_]+(?:\+|(?<=\d)-(?=\s|$))?")


def is_word(token: str) -> bool:
    """Return whether `token` is one word or number, which may have hyphens and apostrophes inside."""
    return re.fullmatch(_WORD, token) is not None


def split_tokens(text: str) -> list[str]:
    """Return the words of `text`, as `is_word` defines them, and each other character that is not whitespace."""
    return re.findall(rf"{_WORD}|\S", text)


def tokenize_untagged(text: str) -> tuple[Word, ...]:
    """Return the words of `text` as the tagger splits them, with no tags or arcs."""
    return tuple(Word(match[0], match.start(), "", NO_HEAD, "") for match in re.finditer(_TAGGER_TOKEN, text))


def split_running_text(text: str) -> list[str]:
    """Return the parts of `text`: at odd indexes its words and phrase boundaries, and at even ones the rest."""
    return re.split(_RUNNING_TEXT_TOKEN, text)


def iter_word_matches(text: str) -> Iterator[re.Match[str]]:
    """Yield a match for each word of `text`. A hyphen or a decimal point separates words."""
    return re.finditer(_UNHYPHENATED_WORD, text)


def tokenize_name(name: str) -> list[str]:
    """Return the words of `name` without case, accents, possessives and punctuation, but with the sign of *CD4+*."""
    return _NAME_WORD.findall(_POSSESSIVE.sub("", strip_accents(name).casefold()))


def strip_accents(text: str) -> str:
    """Return `text` in Unicode form NFKD without its combining marks."""
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
