"""The cue table: negation words, hedges, "type of" nouns and the words that show an author's stance.

The words are in `data/cues.toml`, which documents each list.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

_CUES_FILE = Path(__file__).parent / "data/cues.toml"


def get_cues(table: str, *names: str) -> frozenset[str]:
    """Return the union of the lists `names` in `table`. Raises `KeyError` for an unknown table or name.

    >>> sorted(get_cues("type", "basic"))
    ['form', 'kind', 'type']
    """
    return frozenset(word.replace("_", " ") for name in names for word in _load_tables()[table][name].split())


def get_inflected_cues(table: str, *names: str) -> frozenset[str]:
    """Return `get_cues(table, *names)` with plurals of the `_nouns` lists and verb forms of the others."""
    forms = set(get_cues(table, *names))
    for name in names:
        for word in get_cues(table, name):
            stem = f"{word[:-1]}i" if word[-1] == "y" and word[-2] not in "aeiou" else word
            forms.add(f"{stem}es" if stem != word or word.endswith(("s", "x", "ch", "sh")) else f"{word}s")
            if not name.endswith("_nouns"):
                forms.update((f"{stem.removesuffix('e')}ed", f"{word.removesuffix('e')}ing"))
    return frozenset(forms)


def get_cue_pattern(table: str, *names: str) -> str:
    """Return a regular expression, without capturing groups, that matches each of `get_cues(table, *names)`.

    >>> get_cue_pattern("type", "basic")
    '(?:form|kind|type)'
    """
    return f"(?:{'|'.join(sorted(get_cues(table, *names), key=lambda cue: (-len(cue), cue)))})"


@cache
def _load_tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(_CUES_FILE.read_text("utf-8"))


NEGATION_PARTICLES = get_cues("negation", "particles")
NEGATORS = get_cues("negation", "particles", "determiners", "pronouns")
NEAR_NEGATIONS = get_cues("negation", "near_adverbs")
HEDGE_MODALS = get_cues("hedge", "modals")
FREQUENCY_ADVERBS = get_cues("hedge", "frequency_adverbs", "other_frequency_adverbs")
DOUBT_ADVERBS = get_cues("hedge", "probability_adverbs", "other_doubt_adverbs")
TYPE_NOUNS = get_cues("type", "basic")
TYPE_NOUN_PATTERN = get_cue_pattern("type", "basic")

PREVENTED_RESULT = re.compile(r"\b(?:prevent|keep|stop|block|protect)\w* [^;]*, (?=causing|leading|resulting)")
"""The text before a result that may be that of what is prevented: *prevents clots from forming, causing strokes*."""
