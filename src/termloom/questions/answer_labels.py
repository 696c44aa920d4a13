"""The label of an answer: its short name, in the words of its sentence."""

import re

from termloom.nlp.cues import TYPE_NOUN_PATTERN
from termloom.nlp.patterns import build_word_set
from termloom.questions.paraphrases import NOUN_SYNONYMS, PARTITIVE_NOUNS
from termloom.terminology.names import name_key

_GENUS_PREFIX = re.compile(
    rf"^(?:(?:an?|the|one of(?: the)?) )?(?:(?:[\w-]+,? ){{0,3}}?(?:{TYPE_NOUN_PATTERN}|group)s? of )?", re.IGNORECASE
)
_POSTMODIFIER = re.compile(r",? (?:of|in|with|on|from|that|which) .*")
_AFTER_FIRST_OBJECT = re.compile(r"( of .+?),? (?:in|with|on|from|to|that|which|called|including|such as|\w+ed by) .*")
_FRACTION = re.compile(r"(?:%|\b(?:percent|half|third|quarter|majority)s?)$")
_MAX_LABEL_WORDS = 7
"""Maximum word count of a noun phrase that is used as its own label. A clause may have twice as many."""
_PEOPLE_NOUNS = build_word_set("people person adult child patient individual woman man")
"""Heads whose label keeps its *with* phrase: what affects *adults with diabetes* does not affect all adults."""
_EMPTY_HEADS = ("number", "lack", "use", "level", "absence", "failure", "risk")
_OMITTED_PREPOSITIONS = build_word_set(
    "in on at inside within throughout among during when where of by with through to into"
)
"""Prepositions omitted from labels. Any other is part of the answer: *before birth*, *under the liver*."""


def shorten_wording(wording: str) -> str:
    """Return the `wording` of a fact as its label: without its postmodifiers, if it is long."""
    return wording if len(wording.split()) <= _MAX_LABEL_WORDS else _POSTMODIFIER.sub("", wording)


def build_noun_label(label: str, phrase: str, name: str, sentence: str) -> str:
    """Return the label of the noun with the stored `label` and `phrase` in `sentence`, and any `name` of it."""
    head = name_key(label).rpartition(" ")[2]
    portion = phrase if len(phrase.split()) <= _MAX_LABEL_WORDS else _AFTER_FIRST_OBJECT.sub(r"\1", phrase)
    if head in _PEOPLE_NOUNS and phrase.startswith(f"{label} with ") and len(phrase.split()) <= _MAX_LABEL_WORDS:
        return phrase
    if " of " in portion and _FRACTION.search(label):
        return portion
    is_portion = (
        " of " in portion and len(portion.split()) <= _MAX_LABEL_WORDS and head in (*PARTITIVE_NOUNS, *_EMPTY_HEADS)
    )
    label = portion if is_portion else _find_surface_form(find_used_noun(label, sentence), sentence)
    if name in label:
        return label
    return f"{name} ({label if len(f'{label} {name}'.split()) < _MAX_LABEL_WORDS else label.split()[-1]})"


def add_preposition(label: str, preposition: str) -> str:
    """Return `label` after `preposition`, unless that adds nothing to a place or time."""
    return label if preposition in _OMITTED_PREPOSITIONS else f"{preposition} {label}"


def find_synonym(parent: str, definition: str) -> str:
    """Return the synonym of `parent` that `definition` uses first (*disorder* for *disease*), or else `parent`."""
    if not (synonyms := NOUN_SYNONYMS.get(parent)):
        return parent
    words = (word.removesuffix("s") if word not in synonyms else word for word in re.findall(r"\w+", definition))
    return next((word for word in words if word in synonyms), parent)


def find_used_noun(label: str, sentence: str) -> str:
    """Return `label` if `sentence` has it, or else the synonym that it has: *medicine* for *drug*."""
    return label if label in sentence else find_synonym(label, sentence)


def add_premodifiers(parent: str, definition: str) -> str:
    """Return `parent` with its premodifiers in `definition`: *rare bone disorder* instead of *disorder*."""
    match = re.match(
        rf"(?:[\w'-]+,? ){{0,5}}?{re.escape(parent)}s?\b", _GENUS_PREFIX.sub("", definition), re.IGNORECASE
    )
    return match[0] if match and " of " not in match[0] else parent


def _find_surface_form(label: str, sentence: str) -> str:
    """Return the irregular plural of `label` that `sentence` uses (*lice*, *bacteria*), or else `label`."""
    lowercase_label = label.lower()
    words = [word for word in re.findall(r"\w+", sentence) if word[0].lower() == lowercase_label[:1]]
    if " " in label or any(
        word.lower() in (lowercase_label, f"{lowercase_label}s", f"{lowercase_label}es") for word in words
    ):
        return label
    return next((word for word in words if word[-1] != "s" and name_key(word) == name_key(label)), label)
