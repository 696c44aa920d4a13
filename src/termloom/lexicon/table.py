"""The open-class lexicon: lemmas, tags, classes and verb frames, from a table that `training/lexicon` derives."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from termloom.core.errors import TermloomError
from termloom.core.memo import memoize_results
from termloom.lexicon.morphology import (
    INFLECTED_TAGS,
    POS_OF_TAG,
    UNCHANGED_VERBS,
    guess_classes,
    guess_lemma,
    guess_tags,
    list_stems,
    select_endings,
)
from termloom.lexicon.records import ACRONYM, LemmaUsage, LexiconRecord, UserWord
from termloom.lexicon.storage import WordFile

DATA_DIRECTORY = Path(__file__).parent / "data"

_CACHE_SIZE = 1 << 16
_BASE_TAGS = {"noun": ("NN",), "verb": ("VB", "VBP"), "adj": ("JJ",), "adv": ("RB",)}
_TAG_PROPORTIONS = {"NN": 0.7, "NNS": 0.3, "VB": 0.2, "VBP": 0.12, "VBZ": 0.15, "VBD": 0.05, "VBN": 0.3, "VBG": 0.18}
_TAG_PROPORTIONS |= {"JJ": 1.0, "JJR": 0.05, "JJS": 0.03, "RB": 1.0}
"""Roughly how a lemma's uses divide among its forms."""
_EMPTY_RECORD = LexiconRecord()
_DEFAULT_FRAMES = frozenset({"transitive", "intransitive"})
_MAX_ACRONYM_LENGTH = 5
_CODE_PATTERN = re.compile(r".|[IVX]+[A-Za-z]?|\d.*")
_POSTMODIFIER_START = re.compile(r",| (?:of|in|with|without|due|type|to|by|for|from|on) ")
_CASE_SENSITIVE_PATTERN = re.compile(r"[A-Z]|.*[A-Z].*[A-Z0-9].*|.*[a-z0-9][A-Z].*")
_ACRONYM_PLURAL_PATTERN = re.compile(r".*[A-Z].*[A-Z0-9]s")
_PREFIX_PATTERN = re.compile(
    r"(?:.+-|non|un|re|pre|post|over|under|hyper|hypo|sub|multi|intra|inter|anti|micro)(?=.{4})"
)


@cache
def _load_entries() -> WordFile[LexiconRecord]:
    return WordFile(DATA_DIRECTORY / "words.bin", LexiconRecord)


@cache
def _load_frequencies() -> WordFile[int]:
    return WordFile(DATA_DIRECTORY / "frequencies.bin", int)


def _normalize_key(phrase: str) -> str:
    if phrase.isalpha():
        return phrase.lower()
    return " ".join(phrase.lower().replace("’", "'").split())


class Lexicon:
    """The shipped word table with the `added` records. Immutable, thread-safe and picklable.

    In all methods, `pos` is `noun`, `verb`, `adj` or `adv`. `lemma`, `classes`, `knows`, `is_term`, `zipf`, `tags` and
    `frames` are cached methods, which take positional arguments.
    """

    def __init__(self, added: Mapping[str, LexiconRecord] | None = None) -> None:
        self._added = added or {}
        self._get_entry = memoize_results(self._read_entry)
        self.lemma = lru_cache(_CACHE_SIZE)(self._compute_lemma)
        self.classes = lru_cache(_CACHE_SIZE)(self._compute_classes)
        self.knows = memoize_results(self._is_known)
        self.is_term = memoize_results(self._is_listed_term)
        self.zipf = memoize_results(self._read_zipf)
        self.tags = memoize_results(self._compute_tags)
        self.frames = memoize_results(self._read_frames)

    def __reduce__(self) -> tuple[type[Lexicon], tuple[Mapping[str, LexiconRecord]]]:
        return Lexicon, (self._added,)

    def extended(self, words: Iterable[UserWord | Mapping[str, Any]]) -> Lexicon:
        """Return a lexicon that also has `words`, each a `UserWord` or a mapping with its fields.

        Raises `TermloomError` for an invalid word.
        """
        added = dict(self._added)
        for raw_word in words:
            try:
                word = msgspec.convert(raw_word, UserWord)
            except msgspec.ValidationError as error:
                raise TermloomError(f"Cannot add the word {raw_word!r}: {error}") from error
            key = _normalize_key(word.lemma)
            entry = added.get(key) or self._find_entry(key)
            pos = ACRONYM if word.pos == "noun" and _is_acronym(word.lemma) else word.pos
            old_usage = entry.usages.get(pos, LemmaUsage())
            new_usage = replace(
                old_usage, classes=word.classes or old_usage.classes, frames=word.frames or old_usage.frames
            )
            added[key] = replace(entry, usages=entry.usages | {pos: new_usage})
        return Lexicon(added) if added != self._added else self  # an equal lexicon shares the caches

    def _is_known(self, word: str) -> bool:
        """Whether `word` is a form of a listed lemma."""
        return bool(self._get_entry(word).usages or self._compute_tag_weights(_normalize_key(word)))

    def _read_frames(self, verb: str) -> frozenset[str]:
        """The complements that a verb takes. An unknown verb is transitive or intransitive."""
        usage = self._get_usage(verb, "verb") or self._get_usage(_strip_prefix(verb), "verb")
        return frozenset(usage.frames) if usage and usage.frames else _DEFAULT_FRAMES

    def verb_of(self, noun: str) -> str | None:
        """The verb whose event a noun names: *blockage* gives *block*."""
        usage = self._get_usage(noun, "noun")
        return usage.related if usage else self._find_base_form(_normalize_key(noun), "VBG")

    def noun_of(self, adjective: str) -> str | None:
        """The noun to which a relational adjective refers: *hepatic* gives *liver*."""
        usage = self._get_usage(adjective, "adj")
        return usage.related if usage else None

    def _is_listed_term(self, phrase: str) -> bool:
        """Whether `phrase` is a listed noun of several words, in the singular or the plural."""
        key = _normalize_key(phrase)
        # Most phrases are looked up once and are not listed, so they would only displace words from the cache.
        return " " in key and any("noun" in self._find_entry(form).usages for form in (key, *list_stems(key, "NNS")))

    def senses(self, lemma: str, pos: str = "noun") -> int:
        """How many senses WordNet gives `lemma`; 0 if it is not listed."""
        usage = self._get_usage(lemma, pos)
        return usage.senses if usage else 0

    def _read_zipf(self, word: str) -> float:
        """The decimal logarithm of a word's uses in a billion words of general English; 0 if it is very rare."""
        return (_load_frequencies().get(_normalize_key(word)) or 0) / 10

    def _read_entry(self, word: str) -> LexiconRecord:
        return self._find_entry(_normalize_key(word))

    def _find_entry(self, key: str) -> LexiconRecord:
        return self._added.get(key) or _load_entries().get(key) or _EMPTY_RECORD

    def _get_usage(self, lemma: str, pos: str) -> LemmaUsage | None:
        return self._get_entry(lemma).usages.get(pos)

    def _find_base_form(self, form: str, tag: str) -> str | None:
        """The listed lemma of which `form` is the inflection `tag`."""
        entry = self._get_entry(form)
        if irregular := entry.irregular.get(tag):
            return irregular
        pos = POS_OF_TAG[tag[:2]]
        if pos == "noun" and (len(form) < 4 or not form.endswith("s")) and pos in entry.usages:  # pus, gas
            return None
        base, base_weight = None, -1
        for stem in list_stems(form, tag):
            if (usage := self._get_usage(stem, pos)) and usage.weight > base_weight:
                base, base_weight = stem, usage.weight
        return base

    def _list_possible_inflections(self, form: str) -> list[str]:
        """Return the tags for which `_find_base_form` may find a lemma of `form`."""
        irregular, endings = self._get_entry(form).irregular, select_endings(form[-2:])
        return [tag for tag in INFLECTED_TAGS if tag in endings or tag in irregular] if irregular else list(endings)

    def _compute_lemma(self, word: str, tag: str) -> str:
        """Return the lemma of `word` with the Penn `tag`, in lower case unless it is an acronym.

        Comparatives keep their form.
        """
        if " " in word.strip():
            *modifiers, head = word.split()
            return " ".join([*(self.lemma(modifier, "JJ") for modifier in modifiers), self.lemma(head, tag)])
        form = self._fold_case(word)
        if tag.startswith("NN") and not form.islower() and _ACRONYM_PLURAL_PATTERN.fullmatch(form):
            return form[:-1]
        if form[-1:].isupper():
            return form
        if tag in ("NN", "NNP"):
            # Taggers often take a Latin plural for a singular.
            plural = self._get_entry(form).irregular.get("NNS")
            return plural if plural and not self._get_usage(form, "noun") else form
        tag = "NNS" if tag == "NNPS" else tag
        if tag not in INFLECTED_TAGS or tag.startswith("JJ"):
            return self._get_entry(form).irregular.get(tag, form) if tag == "VBP" else form
        return self._remove_inflection(form, tag)

    def _remove_inflection(self, form: str, tag: str) -> str:
        if form.islower() and (base := self._find_base_form(form, tag)):
            return base
        alternative_tag = {"VBD": "VBN", "VBN": "VBD"}.get(tag, tag)
        if base := self._get_entry(form).irregular.get(alternative_tag):
            return base
        if self._get_usage(form, POS_OF_TAG[tag[:2]]) and form.islower():
            return form
        unprefixed = _strip_prefix(form)
        if unprefixed != form and unprefixed.islower() and (base := self._find_base_form(unprefixed, tag)):
            return form.removesuffix(unprefixed) + base
        return guess_lemma(form, tag)

    def _fold_case(self, word: str) -> str:
        lower = word.lower()
        if word == lower:
            return word
        is_long_uppercase = word.isupper() and len(word) > _MAX_ACRONYM_LENGTH
        if (is_long_uppercase and self.knows(word)) or lower.startswith("x-ray"):
            return lower
        return "-".join(part if _CASE_SENSITIVE_PATTERN.fullmatch(part) else part.lower() for part in word.split("-"))

    def _compute_classes(self, lemma: str, pos: str) -> tuple[str, ...]:
        """Local names of `sem:` classes, the likeliest in health text first; none for an unknown word."""
        key = _normalize_key(lemma)
        # A short word in capitals is seldom the common word that it spells: ALL, NET, AIDS.
        usage = self._get_usage(key, ACRONYM if pos == "noun" and _is_acronym(lemma) else pos)
        if usage and usage.classes:
            return usage.classes
        if " " in key:
            return self.classes(_find_head_word(lemma), pos)
        if _is_acronym(lemma):
            return ()
        return self._get_base_classes(key, pos) or guess_classes(key, pos)

    def _get_base_classes(self, key: str, pos: str) -> tuple[str, ...]:
        """Return the classes of the listed word from which the unlisted word `key` is derived."""
        if pos == "noun" and self._find_base_form(key, "VBG"):
            return ("Process",)
        bases = [
            self._find_base_form(key, tag) for tag in self._list_possible_inflections(key) if POS_OF_TAG[tag[:2]] == pos
        ]
        if pos in ("noun", "verb"):
            bases.append(_strip_prefix(key))
        return next((usage.classes for base in bases if base and (usage := self._get_usage(base, pos))), ())

    def _compute_tag_weights(self, form: str) -> dict[str, float]:
        weights: dict[str, float] = defaultdict(float)
        for pos, usage in self._get_entry(form).usages.items():
            for tag in _BASE_TAGS.get(pos, ()):
                weights[tag] += usage.weight * _TAG_PROPORTIONS[tag]
        for tag in UNCHANGED_VERBS.get(form, ()):
            weights[tag] += weights["VB"] / _TAG_PROPORTIONS["VB"] * _TAG_PROPORTIONS[tag]
        for tag in self._list_possible_inflections(form):
            if (base := self._find_base_form(form, tag)) and (base_usage := self._get_usage(base, POS_OF_TAG[tag[:2]])):
                weights[tag] += base_usage.weight * _TAG_PROPORTIONS[tag]
        return weights

    def _compute_tags(self, word: str) -> Mapping[str, float]:
        """The open-class Penn tags that `word` may have, likeliest first, with rough probabilities."""
        weights = self._compute_tag_weights(_normalize_key(word))
        if _is_acronym(word):
            weights["NN"] += 4 * sum(weights.values()) + 1
        weights = weights or guess_tags(_normalize_key(word))
        total = sum(weights.values())
        return {tag: weights[tag] / total for tag in sorted(weights, key=weights.__getitem__, reverse=True)}


def _is_acronym(word: str) -> bool:
    return word.isupper() and len(word) <= _MAX_ACRONYM_LENGTH and " " not in word and "-" not in word


def _find_head_word(phrase: str) -> str:
    """The head of a noun phrase: *disease* in *disease of the liver* and in *Gaucher disease type 2*."""
    words = _POSTMODIFIER_START.split(phrase, maxsplit=1)[0].split()
    return next((word for word in reversed(words) if not _CODE_PATTERN.fullmatch(word)), "")


def _strip_prefix(word: str) -> str:
    prefix = _PREFIX_PATTERN.match(word)
    return word[prefix.end() :] if prefix else word


@cache
def load_lexicon() -> Lexicon:
    """Return the shipped lexicon. Its table is read at the first lookup."""
    return Lexicon()
