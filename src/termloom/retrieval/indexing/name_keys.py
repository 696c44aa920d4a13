"""Lookup keys of a concept: the keys of its names and of their common variants."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import CACHE_SIZE
from termloom.retrieval.indexing.records import IndexConcept
from termloom.retrieval.indexing.tokens import compute_phrase_key
from termloom.retrieval.indexing.word_features import (
    get_body_site,
    get_noun_classes,
    get_tag_probability,
    get_zipf_frequency,
    is_rare_unknown_word,
)

MAX_NAME_TOKENS = 24
"""Maximum number of tokens in a name."""
CONNECTIVES = frozenset({",", "and", "with"})

_MIN_CONNECTIVE_FREE_WORDS = 4
"""Minimum number of words that are unlikely to occur in the order of a name by chance."""
_CATALOGUE_SUFFIX = re.compile(r"(?:,? (?:NOS|unspecified)| \([a-z /]+\)| \[\w+\])+$")
_SUBTYPE_CODE = r"\d\d?[a-z]{0,2}\d?|[a-z]\d?"
_SUBTYPE = re.compile(rf"(?P<name>.+?)(?: ,)?(?: type (?P<typed>{_SUBTYPE_CODE})| (?P<bare>\d\d?[a-z]?))")
_TYPE_FIRST = re.compile(rf"type (?P<typed>{_SUBTYPE_CODE}) (?P<name>.+)")
_TYPE_CODE_ONLY = re.compile(rf"type (?:{_SUBTYPE_CODE})")
_HEREDITARY_PREFIX = re.compile(r"(?:hereditary|familial) (\w+ .+)")
"""Matches an adjective that is often omitted from the name of a numbered type."""
_LOCUS = re.compile(r"(?:chromosome )?((?:\d\d?|x)[pq]\w*) (?:micro)?(deletion|duplication) syndrome")
_LINKING_WORD = re.compile(r" (?:of|in|with|without|and|or|to|by|for|due|,|\(|\.) ")
_ORDER_SENSITIVE_PATTERN = re.compile(r" (?:with|without|or|to|by|for|due|in|\() |\b\d\w* .*\b\d")
_IGNORED_WORDS = frozenset({"of", "and", ",", ".", "type", "gland"})
_CANONICAL_WORDS = {"disorder": "disease", "hereditary": "familial", "inherited": "familial", "neoplasm": "tumor"}
_DERIVATIONAL_SUFFIX = re.compile(r"(?<=\w{6})(?:ic|ia|us)$|(?<=\w{4}os)is$")
_RARE_WORD_ZIPF = 2.5
_INTERCHANGEABLE_NOUNS = ("syndrome", "disease", "disorder")


class NameRank(IntEnum):
    """Priority of a name. Among the concepts that share a key, the lowest rank is preferred."""

    LABEL = 0
    SYNONYM = 1
    LOOSE = 2
    VARIANT = 3


class NameSense(NamedTuple):
    """A concept that a key can denote. For an abbreviation, `surface_form` is the spelling that the text must
    have.
    """

    concept: str
    rank: int
    surface_form: str = ""


def iter_name_senses(concept: IndexConcept) -> Iterator[tuple[str, NameSense]]:
    """Yield (lookup key, sense) for each name of `concept` and for each generated variant."""
    best_ranks: dict[tuple[str, str], int] = {}
    ranked_names = [
        (concept.label, NameRank.LABEL),
        *((name, NameRank.SYNONYM) for name in concept.synonyms + concept.abbreviations),
    ]
    for name, rank in [*ranked_names, *((name, NameRank.LOOSE) for name in concept.loose)]:
        name = _CATALOGUE_SUFFIX.sub("", name)
        key = compute_phrase_key(name)
        if (
            len(key) < 2
            or key.count(" ") >= MAX_NAME_TOKENS
            or not any(map(str.isalpha, key))
            or _TYPE_CODE_ONLY.fullmatch(key)
        ):
            continue
        if is_acronym(name) and (name.isupper() or " " not in key):
            best_ranks.setdefault((key, name), rank)
        elif name in concept.abbreviations and " " not in key:
            best_ranks.setdefault((key, name.upper() if name.islower() else name), rank)
        else:
            best_ranks[key, ""] = min(rank, best_ranks.get((key, ""), rank))
            for variant in generate_variants(key) if rank < NameRank.LOOSE else ():
                best_ranks.setdefault((variant, ""), NameRank.VARIANT)
            if rank < NameRank.LOOSE and (reduced_key := build_connective_free_key(key)):
                best_ranks.setdefault((reduced_key, ""), NameRank.VARIANT)
            if rank < NameRank.LOOSE and not _ORDER_SENSITIVE_PATTERN.search(key) and len(bag := to_word_bag(key)) > 1:
                best_ranks.setdefault((build_bag_key(bag), ""), NameRank.VARIANT)
    return ((key, NameSense(concept.id, int(rank), surface_form)) for (key, surface_form), rank in best_ranks.items())


def build_connective_free_key(key: str) -> str:
    """Return `key` without connectives, or "" if too few words remain. A `+` prefix separates it from phrase
    keys.
    """
    words = [word for word in key.split() if word not in CONNECTIVES]
    return " ".join(["+", *words]) if len(words) >= _MIN_CONNECTIVE_FREE_WORDS else ""


def to_word_bag(key: str) -> frozenset[str]:
    """Return the unordered canonical words of the name `key`, in which *renal* becomes *kidney*."""
    return frozenset(get_canonical_words(key))


def get_canonical_words(key: str) -> list[str]:
    """Return the content words of `key` in order, each replaced by its canonical synonym, body part or root."""
    return [
        _CANONICAL_WORDS.get(word) or get_body_site(word) or _get_root(word)
        for word in key.split()
        if word not in _IGNORED_WORDS
    ]


@lru_cache(CACHE_SIZE)
def _get_root(word: str) -> str:
    """Return the root that a rare noun shares with its adjective, or `word` itself if it is common.

    >>> [_get_root(word) for word in ("myoclonus", "myoclonic", "kyphosis", "kyphotic", "chronic")]
    ['myoclon-', 'myoclon-', 'kyphot-', 'kyphot-', 'chronic']
    """
    return (
        _DERIVATIONAL_SUFFIX.sub("-", word.replace("osis", "otic"))
        if get_zipf_frequency(word) < _RARE_WORD_ZIPF and _DERIVATIONAL_SUFFIX.search(word)
        else word
    )


def build_bag_key(bag: frozenset[str]) -> str:
    """Return the lookup key of the word set `bag`. A `~` prefix separates it from phrase keys."""
    return "~" + "~".join(sorted(bag))


def generate_variants(key: str) -> list[str]:
    """Return the keys of other common wordings of the name `key`.

    >>> "type 2 gaucher disease" in generate_variants("gaucher disease , type 2")
    True
    """
    if subtype := _SUBTYPE.fullmatch(key) or _TYPE_FIRST.fullmatch(key):
        code = subtype["typed"] or subtype["bare"]
        templates = ["{} type {}", "{} , type {}", "type {1} {0}", *["{} {}", "{} , {}"] * code[0].isdigit()]
        names = [
            *_generate_rewordings(subtype["name"]),
            *(prefix_match.groups() if (prefix_match := _HEREDITARY_PREFIX.fullmatch(subtype["name"])) else ()),
        ]
        eponym, _, noun = subtype["name"].rpartition(" ")
        eponym_variants = (
            [f"{eponym} type {code}"]
            if noun in _INTERCHANGEABLE_NOUNS and any(map(is_rare_unknown_word, eponym.split()))
            else []
        )
        return eponym_variants + [template.format(name, code) for name in names for template in templates]
    return _generate_rewordings(key)[1:]


@cache
def _load_rewording_rules() -> list[tuple[re.Pattern[str], str]]:
    lines = (Path(__file__).parent / "data/rewordings.txt").read_text("utf-8").splitlines()
    rules = (line.split(" > ") for line in lines if line and not line.startswith("#"))
    return [(re.compile(pattern), wording) for pattern, wording in rules]


def _generate_rewordings(key: str) -> list[str]:
    """Return `key` followed by its rule-based rewordings."""
    rewordings = [key]
    if " , " in key:
        rewordings += [key.replace(" , ", " "), key.replace(" , and ", " and ")]
    for link in (" , ", " of "):
        head, _, modifier = key.partition(link)
        if modifier and not _LINKING_WORD.search(f" {head} {modifier} "):
            rewordings.append(f"{modifier} {head}")
    rewordings += [pattern.sub(wording, key) for pattern, wording in _load_rewording_rules() if pattern.search(key)]
    if locus := _LOCUS.fullmatch(key):
        rewordings += map(
            "".join, product(("", "chromosome "), [f"{locus[1]} "], ("", "micro"), [locus[2]], ("", " syndrome"))
        )
    name, _, noun = key.rpartition(" ")
    if noun in _INTERCHANGEABLE_NOUNS and any(map(is_rare_unknown_word, name.split())):
        rewordings += [f"{name} {other}" for other in _INTERCHANGEABLE_NOUNS]
        if noun == "syndrome" and " " in name and not get_body_site(name.rpartition(" ")[2]):
            rewordings.append(name)
    last_modifier = name.rpartition(" ")[2]
    if (
        noun == "syndrome"
        and name.count(" ") > 1
        and min(map(get_zipf_frequency, name.split())) < _RARE_WORD_ZIPF
        and not get_body_site(last_modifier)
    ):
        rewordings.append(name)
    if (
        noun == "disease"
        and name
        and get_noun_classes(last_modifier)[:1] in (("Disease",), ("Lesion",))
        and get_tag_probability(last_modifier, "NN") > 0.5
    ):
        rewordings.append(name)  # "peptic ulcer disease"
    return list(dict.fromkeys(rewordings))
