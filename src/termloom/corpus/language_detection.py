"""Detection of text that is not English.

Counting English function words decides nearly every text cheaply. A list of medical terms has none, but
its words are in the lexicon. Only the rest goes to a language identifier. Latin counts as English.
"""

import re
from functools import cache
from typing import Any

from termloom.lexicon.table import load_lexicon

_FUNCTION_WORDS = frozenset(
    {"the", "and", "that", "with", "which", "from", "this", "have", "can", "you", "your", "or", "it", "when", "not"}
)
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_SAMPLE_CHARACTERS = 1500
_MIN_SAMPLE_BYTES = 24
_MIN_PROBABILITY = 0.5


def detect_foreign_language(text: str) -> str | None:
    """Return the ISO 639 code of the language of `text`, or None if it is English or too short to classify."""
    middle = len(text) // 2
    sample = (
        text
        if len(text) < 2 * _SAMPLE_CHARACTERS
        else f"{text[:_SAMPLE_CHARACTERS]} {text[middle : middle + _SAMPLE_CHARACTERS]}"
    )
    words = sample.lower().split()
    if sum(map(_FUNCTION_WORDS.__contains__, words)) >= 0.04 * max(len(words), len(sample.encode()) / 8):
        return None
    long_words = _LONG_WORD.findall(sample)[:100]
    known_length = sum(len(word) for word in long_words if load_lexicon().knows(word))
    if known_length >= 0.6 * sum(map(len, long_words)) or len(sample.encode()) < _MIN_SAMPLE_BYTES:
        return None
    language, probability = _load_language_identifier().classify(sample)
    return None if language in ("en", "la") or probability < _MIN_PROBABILITY else str(language)


@cache
def _load_language_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
