"""How familiar a word is to a lay reader."""

import re

from termloom.core.memo import memoize_results
from termloom.lexicon.table import load_lexicon

_MAX_ZIPF = 7.0
_NATIVE_AFFIXES = [
    re.compile(r"(?:non|un|over|under)(.{4,})"),
    re.compile(r"(.{4,}?)(?:ness|less|ing|ed|age|ous|like|s)"),
]


@memoize_results
def compute_familiarity(word: str) -> float:
    """Return the Zipf frequency of `word`, raised if its parts are common (*tiredness*, *windpipe*)."""
    if "-" in word[1:-1]:
        return min(map(compute_familiarity, word.split("-")))
    if not word.isalpha():
        return _MAX_ZIPF
    zipf = load_lexicon().zipf
    frequency = zipf(word)
    if frequency < 4:
        stems = [match[1] for affix in _NATIVE_AFFIXES if (match := affix.fullmatch(word))]
        parts = [
            max(compute_familiarity(stem), zipf(stem + "e") if word.endswith(("ing", "ed")) else 0) for stem in stems
        ]
        parts += [min(zipf(word[:cut]), zipf(word[cut:])) - 0.2 for cut in range(4, len(word) - 3) if frequency]
        frequency = max([frequency, *(part - 0.3 for part in parts if part >= 3.4)])
    return frequency
