"""The broader names within a name: *familial hemiplegic migraine type 2* contains *hemiplegic migraine*.

A name is a kind of its head only if the head keeps its meaning there. It does not in an idiom (*hay fever*), after a
word that denies it (*false labor*), or in a list (*ataxia and deafness*).
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from termloom.lexicon.table import load_lexicon
from termloom.terminology.hierarchy.name_parsing import DISEASE, ParsedName
from termloom.terminology.hierarchy.noun_classes import load_noun_table
from termloom.terminology.hierarchy.word_classes import (
    CONDITION_CLASSES,
    IDIOMS,
    INHERITANCE_MODES,
    PRIVATIVE_MODIFIERS,
    get_noun_class,
)

_COLLECTIVE_HEADS = (DISEASE, "syndrome")
_REVERSING_MODIFIERS = ("poor", "decreased", "reduced", "impaired", "diminished")
"""*Poor weight gain* is no weight gain."""
_CONJUNCTIONS = ("and", "or", ",")
_MAX_TECHNICAL_ZIPF = 3.7
"""A word with a lower Zipf frequency is assumed to have one sense."""
_LATIN_WORD_PATTERN = re.compile(r"[a-z]{3,}(?:a|um|us|is|ans|ens|ex|es|ae|or)")
_COMBINING_FORM_PATTERN = re.compile(r"(?!pseudo|hypo|proto|retro|pro$|co$)(?:[a-z]{2,}o|poly)")
_MIN_ROOT_LENGTH = 7
_MIN_ACTION_ZIPF = 4.0
_MIN_MODIFIER_ZIPF = 2.0
"""A rarer condition before another is an item of a list: *ectrodactyly polydactyly*."""
_PARENT_BY_SUFFIX = {"itis": "inflammation", "ectomy": "surgery", "plasty": "surgery", "ase": "enzyme"}


def iter_broader_keys(name: ParsedName, label: str, is_known: Callable[[str], object]) -> Iterator[tuple[str, float]]:
    """Yield the key of each name that remains when words are removed from `name`, with its confidence.

    `label`, the written form of `name`, and `is_known`, a test for name keys, show which modifiers are inseparable.
    """
    units = name.units
    if starts_with_action(label):
        return
    if is_coordination(name):
        yield from [(name.head, 0.9)] if name.head in _COLLECTIVE_HEADS else []
        return
    suffixes = dict.fromkeys([(name.codes, name.tail), (name.codes, ""), ((), name.tail), ((), "")])
    for start in range(len(units)):
        if start and " ".join(units[start - 1 :]) in IDIOMS:
            return
        if start and PRIVATIVE_MODIFIERS.intersection(units[start - 1].split()):
            return
        if start and units[start - 1] in _REVERSING_MODIFIERS:
            return
        if start and start < len(units) - 1 and _are_modifiers_bound(units[start - 1], units[start], label, is_known):
            continue
        for codes, tail in suffixes:
            if codes and INHERITANCE_MODES.intersection(units[:start]):
                continue  # each mode of inheritance numbers its own series
            is_complete = (codes, tail) == (name.codes, name.tail)
            confidence = (
                0.95 if not start and not name.tail else 0.92 if is_complete and start < len(units) - 1 else 0.88
            )
            yield ParsedName(units[start:], codes, tail).key, confidence - 0.08 * (tail != name.tail)
        if " ".join(units[start:]) not in IDIOMS:
            yield from _iter_latin_head_keys(units[start:])
    for code in name.codes[-1:]:
        if numbered := re.fullmatch(r"(\d+)[a-z]\d?", code):
            yield ParsedName(units, (numbered[1],)).key, 0.9
    yield from _iter_morpheme_keys(units[-1], is_idiom=units[-1] in IDIOMS)


def starts_with_action(label: str) -> bool:
    """Return whether `label` starts with a verb, as *quitting smoking* does and *resting tremor* does not."""
    lexicon, word = load_lexicon(), label.partition(" ")[0].lower()
    is_gerund = " " in label and lexicon.knows(word) and lexicon.tags(word).keys() == {"VBG"}
    return is_gerund and lexicon.zipf(lexicon.lemma(word, "VBG")) >= _MIN_ACTION_ZIPF and not lexicon.is_term(label)


def is_coordination(name: ParsedName) -> bool:
    """Return whether `name` is a list of conditions, as *ataxia and deafness* is and *head and neck cancer* is not."""
    units = name.units
    if name.tail.startswith("with ") and name.tail.endswith(" syndrome"):
        return True
    if len(units) == 1 and " " not in units[0]:
        return False
    conjuncts = [units[index - 1] for index in range(1, len(units)) if units[index] in _CONJUNCTIONS]
    if any(get_noun_class(word) != "BodyPart" and "NN" in load_lexicon().tags(word) for word in conjuncts):
        return True
    listed_start = next(
        (start for start in range(len(units)) if " ".join(units[start:]) in load_noun_table().heads), -1
    )
    parts = [word for unit in units[:listed_start] for word in unit.split()]
    parts += units[-1].split()[:-1] * (listed_start < 0)
    if {"related", "associated", "induced"}.intersection(parts):
        return False
    conditions = [word for word in parts if get_noun_class(word) in ("Disease", "Symptom") and word != "deficiency"]
    nouns = [word for word in conditions if "NN" in load_lexicon().tags(word)]
    return len(nouns) > (len(parts) < 2 and all(load_lexicon().zipf(word) >= _MIN_MODIFIER_ZIPF for word in nouns))


def _are_modifiers_bound(previous_word: str, word: str, label: str, is_known: Callable[[str], object]) -> bool:
    """Whether two modifiers belong together, as in *amino acid disorder* or *Barber Say syndrome*."""
    if (
        previous_word in _CONJUNCTIONS
        or is_known(f"{previous_word} {word}")
        or load_lexicon().is_term(f"{previous_word} {word}")
    ):
        return True
    capitalized = any(
        previous_word.rpartition(" ")[2] in left.lower() and right.startswith(word.title())
        for left, right in pairwise(label.split())
    )
    return capitalized and not (
        load_lexicon().knows(previous_word) and load_lexicon().tags(previous_word).get("JJ", 0) > 0.5
    )


def _iter_latin_head_keys(units: tuple[str, ...]) -> Iterator[tuple[str, float]]:
    """A Latin name has its head first: *erythema nodosum*."""
    lexicon = load_lexicon()
    for end in range(len(units) - 1, 0, -1):
        if (
            not _LATIN_WORD_PATTERN.fullmatch(units[end])
            or get_noun_class(units[end]) in CONDITION_CLASSES
            or lexicon.zipf(units[end]) > 3.2
        ):
            return
        if end > 1 or (get_noun_class(units[0]) in CONDITION_CLASSES and lexicon.zipf(units[0]) < _MAX_TECHNICAL_ZIPF):
            yield " ".join(units[:end]), 0.85


def _iter_morpheme_keys(word: str, *, is_idiom: bool) -> Iterator[tuple[str, float]]:
    """*Osteosarcoma* is a sarcoma, and *nephritis* an inflammation."""
    for split_index in () if is_idiom else range(3, len(word) - _MIN_ROOT_LENGTH + 1):
        if _COMBINING_FORM_PATTERN.fullmatch(word[:split_index]) and get_noun_class(
            word[split_index:]
        ) in CONDITION_CLASSES | {"Procedure"}:
            yield word[split_index:], 0.8
            if word[split_index:] in IDIOMS:
                break
    for suffix, parent in _PARENT_BY_SUFFIX.items():
        if word.endswith(suffix) and len(word) > len(suffix) + 2 and load_lexicon().zipf(word) < _MAX_TECHNICAL_ZIPF:
            yield parent, 0.8
