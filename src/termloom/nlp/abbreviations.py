"""Tests of whether a word is an abbreviation, by its form and by the letter case of the text around it."""

import re

from termloom.lexicon.table import load_lexicon

_ACRONYM = re.compile(r"(?=\S{2,12}$)[^A-Z]{0,2}[A-Z][^A-Z]?[A-Z0-9]\S*")
_SHORT_FORM = re.compile(r"(?=.*[A-Z].*[A-Z0-9]|[a-z]+[A-Z]|[A-Z][a-z]$)[\w/&.+-]{2,12}(?:\s[A-Z\d]{1,4})?")
_MAX_ACRONYM_WORD_LENGTH = 5
"""A longer word of the lexicon in capitals is that word, and not an acronym."""
_COMMON_WORD_ZIPF = 4


def is_acronym(label: str) -> bool:
    """Return whether `label` is one short word with inner capitals, such as *PKU*, *HbA1c* or *A-T*."""
    return _ACRONYM.fullmatch(label) is not None and not _is_long_uppercase_word(label)


def is_short_form(text: str) -> bool:
    """Return whether `text` could abbreviate a name that stands beside it, as in *myocardial infarction (MI)*.

    That position is evidence, so more forms pass than in `is_acronym`: *Hb*, *MPS II* and *CHARGE*.
    """
    if text.islower():
        return False
    return _SHORT_FORM.fullmatch(text) is not None and 2 * sum(map(str.islower, text)) <= len(text) + 1


def is_uppercase_common_word(word: str) -> bool:
    """Return whether `word` is an ordinary word in capitals, so that capitals near it do not indicate an acronym."""
    is_common = word.isupper() and len(word) > 1 and load_lexicon().zipf(word) > _COMMON_WORD_ZIPF
    return is_common or _is_long_uppercase_word(word)


def _is_long_uppercase_word(word: str) -> bool:
    return word.isalpha() and word.isupper() and len(word) > _MAX_ACRONYM_WORD_LENGTH and load_lexicon().knows(word)
