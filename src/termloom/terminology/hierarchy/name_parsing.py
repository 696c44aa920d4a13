"""Parsing of concept names into units, codes and a tail, so that wordings share a key and have a head.

*Renal disorder*, *kidney diseases* and *disease of the kidneys* all have the key `kidney disease`.
*Ataxia, X-linked, type 2, with deafness* has the units `x linked` and `ataxia`, the code `2`, and the
tail `with deafness`.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from termloom.core.memo import memoize_results
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import CACHE_SIZE, CODE_PATTERN, ROMAN_NUMERALS, SERIES_NOUNS, normalize_label
from termloom.nlp.patterns import build_word_set
from termloom.terminology.hierarchy.facets import load_facets
from termloom.terminology.hierarchy.word_lists import WORD_LISTS

DISEASE = "disease"

_PARENTHETICAL_PATTERN = re.compile(r"\s\([^()]*\)")
_PREPOSITION_PATTERN = re.compile(
    r",? (?=(?:with|without|due to|caused by|associated with|of|in|for|from|to|on|after|during|by|at|that|which|who) )",
    re.IGNORECASE,
)
_HEAD_SYNONYMS = {"disorder": DISEASE, "neoplasm": "tumor", "anomaly": "abnormality"}
_MODIFIED_HEAD_SYNONYMS = {"medication": "drug", "exam": "examination", "transplantation": "transplant"}
_DISEASE_SYNONYMS_AFTER_FACET = build_word_set("condition illness")
_DISEASE_COURSE_WORDS = WORD_LISTS["disease_course_modifiers"]
_SUBTYPE_NOUNS = SERIES_NOUNS | build_word_set("form variant subtype")
_MAX_FACET_WORDS = 3


class ParsedName(NamedTuple):
    """A name as normalized `units` (words, hyphenated words or facets), series `codes` and a `tail`.

    The last unit is the head.
    """

    units: tuple[str, ...]
    codes: tuple[str, ...] = ()
    tail: str = ""

    @property
    def key(self) -> str:
        """The string that all wordings of the name share."""
        return " ".join((*self.units, *self.codes, self.tail)).rstrip()

    @property
    def head(self) -> str:
        """The last word of the last unit."""
        return self.units[-1].rpartition(" ")[2]

    @property
    def modifiers(self) -> tuple[str, ...]:
        """The units before the head."""
        return self.units[:-1]


@lru_cache(CACHE_SIZE)
def parse_name(label: str) -> ParsedName:
    """Parse `label` into normalized units, codes and tail."""
    if " " not in label:
        key = normalize_label(label) or label
        return ParsedName((_HEAD_SYNONYMS.get(key, key),))
    core, *rest = _PREPOSITION_PATTERN.split(_PARENTHETICAL_PATTERN.sub("", label), maxsplit=1)
    main, *qualifiers = (part.split() for part in core.split(", "))
    codes = _pop_codes(main)
    if not (units := split_units(main)):
        return ParsedName((label.casefold(),))
    tail = normalize_label(rest[0]) if rest else ""
    leading_units: list[str] = []
    for qualifier in qualifiers:
        codes += _pop_codes(qualifier, min_remaining=0)
        if not _is_qualifier(qualifier):
            return ParsedName(_normalize_units(split_units(core.replace(",", " ,").split())), (), tail)
        leading_units += split_units([word for word in qualifier if word.lower() not in _SUBTYPE_NOUNS])
    while len(units) > 1 and _is_non_site_facet(units[-1]):
        leading_units.append(units.pop())
    site = tail.startswith("of ") and _find_site(tail[3:])
    if site and not codes:
        units, tail = [*units[:-1], site, units[-1]], ""
    return ParsedName(_normalize_units(leading_units + units), tuple(codes), tail)


def restore_word_order(label: str) -> str:
    """Return `label` with the modifiers after its comma first, or unchanged if it is not inverted as in an index.

    >>> restore_word_order("keratitis, hereditary"), restore_word_order("Usher syndrome, type 2")
    ('hereditary keratitis', 'Usher syndrome, type 2')
    """
    name, _, modifiers = label.partition(", ")
    words = modifiers.split()
    if not words or "," in modifiers or _PREPOSITION_PATTERN.search(f" {modifiers}") or " and " in label:
        return label
    is_inverted = _SUBTYPE_NOUNS.isdisjoint(words) and not CODE_PATTERN.fullmatch(words[-1]) and _is_qualifier(words)
    return f"{modifiers} {name}" if is_inverted else label


def _pop_codes(tokens: list[str], min_remaining: int = 1) -> list[str]:
    """Remove codes such as *type 2* from the end or start of `tokens`, and return them in Arabic numerals."""
    codes: list[str] = []
    while len(tokens) > min_remaining and CODE_PATTERN.fullmatch(tokens[-1]):
        codes.insert(0, tokens.pop().lower())
        if len(tokens) > min_remaining and tokens[-1].lower() == "type":
            tokens.pop()
    if len(tokens) > 2 and tokens[0].lower() == "type" and CODE_PATTERN.fullmatch(tokens[1]):
        codes.append(tokens[1].lower())
        del tokens[:2]
    return [code if code == "x" else ROMAN_NUMERALS.get(code, code) for code in codes]


def split_units(tokens: list[str]) -> list[str]:
    """Normalize `tokens` into units. The words of a facet such as *spinal cord* form one unit."""
    facets, normalized = load_facets(), [word for word in map(_normalize_word, tokens) if word and word != "the"]
    units: list[str] = []
    while normalized:
        size = _MAX_FACET_WORDS if normalized[0].partition(" ")[0] in facets.multiword_starts else 1
        while size > 1 and " ".join(normalized[:size]) not in facets.indicators:
            size -= 1
        units.append(" ".join(normalized[:size]))
        del normalized[:size]
    return units


@memoize_results
def _normalize_word(word: str) -> str:
    return word if word == "," else normalize_label(word).lower()


def _normalize_units(units: list[str]) -> tuple[str, ...]:
    synonyms = load_facets().synonyms
    modifiers, head = [synonyms.get(unit, unit) for unit in units[:-1]], units[-1]
    if modifiers:
        is_disease = head in _DISEASE_SYNONYMS_AFTER_FACET and (
            modifiers[-1] in synonyms or modifiers[-1] in _DISEASE_COURSE_WORDS
        )
        head = DISEASE if is_disease else _MODIFIED_HEAD_SYNONYMS.get(head, head)
    return (*modifiers, _HEAD_SYNONYMS.get(head, head))


def _find_site(phrase: str) -> str | None:
    facets = load_facets()
    site = facets.synonyms.get(phrase)
    return site if site in facets.sites else None


def _is_non_site_facet(unit: str) -> bool:
    facets = load_facets()
    facet = facets.synonyms.get(unit) or (unit == "familial" and facets.indicators[unit])
    return bool(facet) and facet not in facets.sites


def _is_qualifier(tokens: list[str]) -> bool:
    """Whether words after a comma modify what went before, as in an index, and are not the next item of a list."""
    if (
        not tokens
        or tokens[-1].lower() in _SUBTYPE_NOUNS
        or _is_non_site_facet(split_units(tokens)[-1] if split_units(tokens) else "")
    ):
        return True
    last = tokens[-1]
    tags = load_lexicon().tags(last)
    is_modifier = tags.get("JJ", 0) + tags.get("VBN", 0) > 0.5 or last.lower().endswith(("onset", "hood", "adult"))
    return is_modifier and not is_acronym(last) and "and" not in tokens
