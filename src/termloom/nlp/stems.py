"""The stems of the normalized words of a name."""

import re
from functools import lru_cache

from termloom.nlp.normalization import CACHE_SIZE, singularize_irregular

STOP_WORDS = frozenset(
    "a an the of in on at to for from by with and or is are be has have that which who it its as due caused too very "
    "involving affecting type nos does do when than own".split()
)
_DERIVATIONAL_SUFFIX = re.compile(
    r"(?<=\w{4})(?:ations?|ated|ness|ity|ally|ing|ed|ous|al|ar|ic|us|um|ae|is|ia|[aeiy])$"
)
_PLURAL = re.compile(r"(?<=\w\w)(?:(?<=ss|sh|ch)es|(?<![siu])s)$")


@lru_cache(CACHE_SIZE)
def strip_plural(word: str) -> str:
    """Return `word` in the singular. A final *s* is removed from any word, as it may be a possessive: *Crohns*."""
    word = singularize_irregular(word)
    return word[:-3] + "y" if len(word) > 4 and word.endswith("ies") else _PLURAL.sub("", word)


@lru_cache(CACHE_SIZE)
def stem_word(word: str) -> str:
    """Return the stem of `word`, which is the same for *retina*, *retinal* and *retinas*."""
    return _DERIVATIONAL_SUFFIX.sub("", strip_plural(word))


def stem_words(words: list[str]) -> list[str]:
    """Return the stems of `words`, without stop words."""
    return [stem_word(word) for word in words if word not in STOP_WORDS]
