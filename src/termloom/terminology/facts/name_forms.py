"""Tests on the form of a name key: whether it can name a concept, and which of its words are its head."""

import re
from functools import lru_cache

from termloom.extraction.definitions.records import Quote
from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import normalize_label
from termloom.terminology.analysis_cache import cache_analysis
from termloom.terminology.claims.reliability import is_standalone_name
from termloom.terminology.identity.display import to_display_form
from termloom.terminology.identity.semantic_groups import (
    are_groups_compatible,
    get_semantic_group,
    get_semantic_groups,
    get_term_classes,
    get_term_groups,
)

_CACHE_SIZE = 1 << 15
_MAX_NAME_WORDS = 12
_FUNCTION_WORD_MIN_ZIPF = 5.6
_POSTMODIFIER = re.compile(r" (?:of|in|on|at|with|without|to|for|from|by|during|after|due|that|who|when|around) ")
_NEGATION = re.compile(r"(?:no|not|non|without) ")
_SIMPLE_POSTMODIFIER = re.compile(r"(\w+) (?:of|in) (\w+(?: \w+)?)")
_STRICT_GROUPS = ("condition", "procedure", "substance")
_VAGUE_GROUPS = ("open", "idea", "process")


@cache_analysis
def is_concept_name(key: str) -> bool:
    """Return whether `key` is a noun phrase that names something, unlike *stroke also* or *thrombotic*."""
    words = key.split()
    if len(words) > _MAX_NAME_WORDS or not is_standalone_name(key):
        return False
    if key.isupper() or is_listed_noun(key):
        return True
    if len(words) > 1 and _is_frequent_word(words[0]) and not _can_modify_noun(words[0]):
        return False
    last_word = words[-1]
    if len(words) > 1 and (len(last_word) == 1 or not last_word.isalpha()):
        return True
    if _is_frequent_word(last_word):
        return _get_tag(last_word).startswith("NN") or load_lexicon().senses(last_word) > 3
    is_noun = bool(load_lexicon().senses(last_word)) or _get_tag(last_word).startswith(("NN", "VBG"))
    if is_noun or len(words) == 1:
        return is_noun
    is_inverted = _get_tag(last_word) in ("JJ", "VBN") and any(
        get_term_classes(word)[:1] in (("Disease",), ("Symptom",), ("Lesion",)) for word in words[:-1]
    )
    return is_inverted or not load_lexicon().knows(last_word)  # An index inverts a name: *keratitis, hereditary*.


@cache_analysis
def is_listed_noun(key: str) -> bool:
    """Return whether the lexicon lists `key` as a noun of several words."""
    return load_lexicon().is_term(key)


@cache_analysis
def is_vague_name(key: str) -> bool:
    """Return whether the head of `key` is too abstract to be a term by itself, as *problem* and *loss* are."""
    classes = get_term_classes(key)
    return bool(classes) and (classes[0] == "State" or get_semantic_group(classes[0]) in _VAGUE_GROUPS)


@cache_analysis
def starts_with_attribute(key: str) -> bool:
    """Return whether the first word of `key` grades the rest (*severe*, *high*), as *abdominal* does not."""
    first_word = key.partition(" ")[0]
    classes = load_lexicon().classes(first_word, "adj")
    return bool(classes) and classes[0] != "Relational" and not _get_tag(first_word).startswith("NN")


def to_compound_key(key: str) -> str:
    """Return *chest pain* for the `key` *pain in chest*, or an empty string for a key of another form."""
    match = (" of " in key or " in " in key) and _SIMPLE_POSTMODIFIER.fullmatch(key)
    return f"{match[2]} {match[1]}" if match else ""


@cache_analysis
def list_head_keys(key: str, head: str) -> tuple[str, ...]:
    """Return the keys of the shorter phrases in `key` that end in its `head` word, longest first.

    A negated name has none, since it is no kind of its head.
    """
    if _NEGATION.match(key):
        return ()
    words, head_key = key.split(), normalize_label(head) if head else ""
    if head_key in words:
        words = words[: words.index(head_key) + 1]
    elif _starts_with_verb(words, head_key):
        words = words[:1]
    else:
        words = _POSTMODIFIER.split(key, maxsplit=1)[0].split()
    words = _POSTMODIFIER.split(" ".join(words))[-1].split()
    return tuple(suffix for start in range(len(words)) if (suffix := normalize_label(" ".join(words[start:]))) != key)


@cache_analysis
def find_spelling(key: str, phrase: str) -> str:
    """Return the words of `phrase` that have the name `key`, in the singular, or else `key`."""
    words = phrase.split()
    spans = (" ".join(words[start:end]) for end in range(len(words), 0, -1) for start in range(end - 1, -1, -1))
    spelling = next((span for span in spans if normalize_label(span) == key), key)
    return to_display_form(spelling, Quote("", 0))[0] if spelling.islower() else spelling


@cache_analysis
def can_be_gloss(key: str, other_key: str) -> bool:
    """Return whether the name `other_key` could mean the same as `key`, as a parenthesis need not.

    A condition, procedure or substance needs a name of its own kind: *pain (anticonvulsants)* is no gloss.
    A body part may describe a condition: *droopy eyelids (ptosis)*.
    """
    groups, other_groups = get_semantic_groups(get_term_classes(key)[:1]), get_term_groups(other_key)
    is_compatible = groups.isdisjoint(_STRICT_GROUPS) or not other_groups or are_groups_compatible(groups, other_groups)
    return is_compatible and is_concept_name(other_key)


def _starts_with_verb(words: list[str], head_key: str) -> bool:
    """Return whether `words` are an action, such as *treating diabetes*, which is no kind of its last noun."""
    if head_key:
        return load_lexicon().lemma(words[0], "VBG") == head_key
    return _get_tag(words[0]) in ("VB", "VBP", "VBG")


def _can_modify_noun(word: str) -> bool:
    tag = _get_tag(word)
    return tag.startswith(("NN", "JJ")) or (tag == "RB" and load_lexicon().senses(word) > 3)


def _is_frequent_word(word: str) -> bool:
    return load_lexicon().zipf(word) >= _FUNCTION_WORD_MIN_ZIPF


@lru_cache(_CACHE_SIZE)
def _get_tag(word: str) -> str:
    """Return the likeliest open-class tag of `word`, or an empty string for a function word."""
    lexicon = load_lexicon()
    return next(iter(lexicon.tags(word)), "") if lexicon.knows(word) or not _is_frequent_word(word) else ""
