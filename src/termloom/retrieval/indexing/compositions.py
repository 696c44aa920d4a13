"""Compositions: the concept denoted by a condition or procedure (the head) plus a body part (the site).

A label states a composition directly: *pancreatic cancer* is cancer of the pancreas. A synonym is used
only if the label is not more specific, since vocabularies list *prostate tumor* under *prostate cancer*.
A definition gives only necessary conditions: tuberculosis is an infection of the lungs, but not every
such infection is tuberculosis. So it is used only to find the site of a word whose suffix gives the
head, such as *cyst-itis*. The word's root may also give the site.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from termloom.nlp.normalization import CACHE_SIZE
from termloom.retrieval.indexing.records import IndexConcept
from termloom.retrieval.indexing.tokens import compute_phrase_key
from termloom.retrieval.indexing.word_features import (
    CONDITION_CLASSES,
    GENERIC_DISEASE_NOUNS,
    get_body_site,
    get_noun_classes,
)

DISEASE_HEAD = "disease"
"""The head for all generic disease nouns: *eye problems* maps to eye disease."""

_HEAD_CLASSES = CONDITION_CLASSES | {"Procedure"}
_HEAD_BY_SUFFIX = {"itis": "inflammation", "algia": "pain", "omegaly": "enlargement", "ectomy": "removal"}
_DERIVED_WORD_PATTERN = re.compile(rf"(?P<root>[a-z]{{2,}}?)(?P<ending>{'|'.join(_HEAD_BY_SUFFIX)})")
_ROOT_SUFFIXES = ("", "a", "e", "us", "um", "ic", "ac", "al", "eal")
_PARENTHETICAL = re.compile(r" \([^()]*\)")
_DEFINITION_PATTERN = re.compile(
    r"(?:(?:a|an|the) )?"
    r"(?:(?:\w+ ){0,4}(?:disease|disorder|condition) (?:that |which )?(?:is )?"
    r"(?:characterized by |result in |involve |involving )?(?:(?:a|an|the) )?|presence of )?"
    r"(?:surgical |abnormal )?(?:\w+ and )?(?P<head>\w+) (?:and \w+ )?(?:of|in|located in|affecting) "
    r"(?P<lining>lining of )?(?P<site>\w+(?: \w+)?)"
    r"(?: \..*| (?:, )?(?:which|that) (?:cause|result in|can|may) .*| , (?:an?|the|usually|often) .*)?"
)
_NAME_PATTERNS = (
    re.compile(r"(?P<site>\w+(?: \w+)?) (?P<head>\w+)"),
    re.compile(r"(?P<head>\w+) of (?P<site>\w+(?: \w+)?)"),
)
_MAX_DEFINITION_LENGTH = 400
_LABEL, _ROOT_AND_DEFINITION, _ROOT, _SYNONYM, _DEFINITION = range(5)


class Composition(NamedTuple):
    """Evidence that `head` plus `site` denotes `concept`. `basis` quotes the source, and the lowest `rank`
    wins.

    A composition from a definition has the concept's label in `word`, so that *arthritis* is preferred to
    *osteoarthritis*.
    """

    head: str
    site: str
    concept: str
    basis: str
    rank: int
    word: str = ""


def iter_compositions(concept: IndexConcept) -> Iterator[Composition]:
    """Yield the candidate compositions from the label, word root, definitions and synonyms of `concept`."""
    label = compute_phrase_key(concept.label)
    label_parts = _parse_head_and_site(label)
    if label_parts:
        yield Composition(*label_parts, concept.id, f"named “{concept.label}”", _LABEL)
    derivation = _DERIVED_WORD_PATTERN.fullmatch(label)
    if not (head := label_parts[0] if label_parts else _HEAD_BY_SUFFIX[derivation["ending"]] if derivation else ""):
        return
    sites = _find_sites_for_root(derivation["root"]) if derivation else set()
    for definition in concept.definitions if derivation else ():
        match = _DEFINITION_PATTERN.fullmatch(
            compute_phrase_key(_PARENTHETICAL.sub("", definition[:_MAX_DEFINITION_LENGTH]))
        )
        if (
            match
            and match["head"] == head
            and (site := get_body_site(match["site"]))
            and _can_be_sole_site(label, site)
        ):
            rank = _ROOT_AND_DEFINITION if site in sites else _DEFINITION
            if site in sites or not match["lining"]:
                yield Composition(head, site, concept.id, f"defined as “{definition.rstrip('.')}”", rank, label)
    if (
        derivation
        and len(sites) == 1
        and _can_be_sole_site(label, site := min(sites))
        and _is_site_confirmed(concept, site)
    ):
        yield Composition(
            head, site, concept.id, f"named from {derivation['root']}- ({site}) and -{derivation['ending']}", _ROOT
        )
    for name in concept.synonyms:
        parts = _parse_head_and_site(compute_phrase_key(name))
        if (
            parts
            and parts[0] == head
            and (_is_same_site(label_parts, parts[1]) if label_parts else _can_be_sole_site(label, parts[1]))
        ):
            yield Composition(*parts, concept.id, f"also named “{name}”", _SYNONYM)


def select_compositions(compositions: Iterable[Composition]) -> Iterator[tuple[str, str, str, str]]:
    """Yield (head, site, concept, basis) for each head and site that has a single best concept in
    `compositions`.
    """
    candidates_by_pair = defaultdict(list)
    for composition in compositions:
        candidates_by_pair[composition.head, composition.site].append(composition)
    for candidates in candidates_by_pair.values():
        best = min(candidates, key=lambda composition: (composition.rank, len(composition.word)))
        others = (
            composition
            for composition in candidates
            if composition.rank == best.rank and composition.concept != best.concept
        )
        if all(composition.word != best.word and composition.word.endswith(best.word) for composition in others):
            yield best[:4]


def _parse_head_and_site(key: str) -> tuple[str, str] | None:
    """Return (head, site) if the name `key` consists of only those two, and None otherwise."""
    for match in filter(None, (pattern.fullmatch(key) for pattern in _NAME_PATTERNS)):
        head = DISEASE_HEAD if match["head"] == "disorder" else match["head"]
        if (head == DISEASE_HEAD or _is_head(head)) and (site := get_body_site(match["site"])):
            return head, site
    return None


@lru_cache(CACHE_SIZE)
def _is_head(key: str) -> bool:
    return key not in GENERIC_DISEASE_NOUNS and not _HEAD_CLASSES.isdisjoint(get_noun_classes(key)[:2])


def _find_sites_for_root(root: str) -> set[str]:
    """Return the body parts that a `root` such as *pancreat-*, *hepat-*, *tonsill-* or *appendic-* can denote."""
    stem = root.removesuffix("l") if root.endswith("ll") else root
    words = [stem + suffix for suffix in _ROOT_SUFFIXES] + [re.sub(r"c$", "x", root)]
    return set(filter(None, map(get_body_site, words)))


def _can_be_sole_site(word: str, site: str) -> bool:
    """Return False if `word` names more than `site`, as *neuro-retinitis* and *laryngo-pharyngectomy* do."""
    return site[:4] not in word or (word[:4] == site[:4] and len(word) < len(site) + 8)


def _is_site_confirmed(concept: IndexConcept, site: str) -> bool:
    """Return whether a definition of `concept` mentions `site`, or it has no definitions.

    A root alone is unreliable: stomatitis is not an inflammation of a stoma.
    """
    return not concept.definitions or any(
        f" {site} " in f" {compute_phrase_key(definition)} " for definition in concept.definitions
    )


def _is_same_site(label_parts: tuple[str, str], site: str) -> bool:
    """Return whether a synonym's `site` agrees with the (head, site) in `label_parts`.

    *Pulmonary insufficiency* is a synonym for a leaking valve, but insufficiency of the lung is not.
    """
    return label_parts[0] == DISEASE_HEAD or label_parts[1].split()[-1] == site.split()[-1]
