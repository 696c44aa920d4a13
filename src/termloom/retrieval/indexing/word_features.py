"""Cached lexicon lookups for indexing: word frequency, part of speech, semantic class and body site."""

from functools import lru_cache

from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import CACHE_SIZE
from termloom.retrieval.indexing.tokens import compute_phrase_key

GENERIC_DISEASE_NOUNS = frozenset({"disease", "disorder", "syndrome", "condition", "illness", "problem"})
"""Nouns that denote a disease without specifying it."""

ANATOMY_CLASSES = frozenset({"Anatomy", "BodyPart"})
CONDITION_CLASSES = frozenset({"Condition", "Disease", "Symptom", "Injury", "Lesion"})
_GENERIC_ANATOMY_NOUNS = frozenset(
    "area body cell cord duct gland layer lining lobe membrane organ pouch sac segment system tissue tube wall".split()
)
"""Structures that occur throughout the body, and so do not identify a site."""


@lru_cache(CACHE_SIZE)
def get_zipf_frequency(word: str) -> float:
    """Return the Zipf frequency of `word` in general English."""
    return load_lexicon().zipf(word)


@lru_cache(CACHE_SIZE)
def get_tag_probability(word: str, tag: str) -> float:
    """Return the probability that `word` has a tag that starts with `tag`, such as `NN` or `VB`."""
    return sum(weight for name, weight in load_lexicon().tags(word).items() if name.startswith(tag))


@lru_cache(CACHE_SIZE)
def is_rare_unknown_word(word: str) -> bool:
    """Return whether `word` is rare and absent from the lexicon, as an eponym, a gene or a locus is."""
    return len(word) > 2 and get_zipf_frequency(word) < 3 and not load_lexicon().knows(word)


def get_noun_classes(noun: str) -> tuple[str, ...]:
    """Return the semantic classes of `noun`, most likely first."""
    return load_lexicon().classes(noun, "noun")


@lru_cache(CACHE_SIZE)
def get_body_site(key: str) -> str:
    """Return the body part that the noun or adjective `key` refers to, or "" if there is none."""
    key = key.removesuffix(" gland")
    get_noun = load_lexicon().noun_of
    noun = get_noun(key) if key else None
    if noun and any(get_noun(key[start:]) == noun for start in range(2, len(key) - 3)):
        return ""  # "cerebrovascular" is more specific than "vascular"
    return next(
        (
            candidate
            for candidate in (compute_phrase_key(noun or "").removesuffix(" gland"), key)
            if _is_site(candidate)
        ),
        "",
    )


def _is_site(key: str) -> bool:
    is_listed = load_lexicon().is_term(key) if " " in key else load_lexicon().senses(key) > 0
    return (
        bool(key)
        and is_listed
        and key not in _GENERIC_ANATOMY_NOUNS
        and not ANATOMY_CLASSES.isdisjoint(get_noun_classes(key)[:2])
    )
