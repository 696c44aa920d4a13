"""The display form of a label."""

import re
from functools import lru_cache

from termloom.core.memo import memoize_results
from termloom.extraction.definitions.records import Quote
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import CACHE_SIZE, singularize_compound, singularize_word
from termloom.terminology.claims.surface_text import collapse_whitespace

_ARTICLE = re.compile(r"^(?:[Aa]n?|[Tt]he) (?=\S)")
_EPONYM = re.compile(r"\S+['’]s? |[A-Z]\w+-[A-Z]|.*\.$|(?:L[ae]|De|V[ao]n|[A-Z]\w+ (?:de|v[ao]n)) [A-Z]")
_CAPITALIZED_HEAD = re.compile(r"^(\S+) (Syndrome|Disease)$")
_EPONYMOUS_DISEASE = re.compile(
    r"([A-Z]\w+)(?:(?: [A-Z][a-z-]+){1,4}(?= [sd])| plus)? (?i:syndrome|disease|sequence)s?\b"
)
_TOPONYM = re.compile(r"[A-Z]\w+ (?:Valley|Mountain|River|Nile|Forest|Island|Lake) [a-z]")
_POSTMODIFIER_START = re.compile(r" (?:of|in|with|for|and) ")
_MID_SENTENCE = re.compile(r"(?<=[a-z,] )|(?<=[a-z,] \()")
_TECHNICAL_SUFFIX = re.compile(
    r".{4}(?:ic|al|ar|ive|ary|ous|ase|oma|sis|itis|ia|pathy|tomy|scopy|graphy|mab|nib|izer)s?$"
)
_LONG_TECHNICAL_SUFFIX = re.compile(
    r"(?=.{9}).*(?:[aiou]ne|ide|ate|ole?|aly|yly|ism|ist|plasty|pexy|gram|ing|tion|ity|ncy|oid|form|cele|ant|mus|pid)s?$"
)
"""Endings that a surname can have too, though seldom a long one."""
_DETACHED_GREEK_LETTER = re.compile(r"\b(alpha|beta|gamma|delta|epsilon) -(?=\w)")
"""What is left of *beta (β)-actin* when the bracket is removed."""
_COMMON_ZIPF = 4.0


def to_display_form(label: str, quote: Quote) -> tuple[str, bool]:
    """Return `label` in the singular and without positional capitals, and whether its case is certain.

    `quote` is the sentence in which the label occurs.
    """
    label, display_form = _analyze_label(label)
    if display_form:
        return display_form
    start = quote.text.rfind(label)
    return _convert_capitalized_label(label, start > 0 and _MID_SENTENCE.match(quote.text, start) is not None)


@memoize_results
def _analyze_label(label: str) -> tuple[str, tuple[str, bool] | None]:
    """Return `label` stripped, and the result of `to_display_form` if that does not depend on its sentence."""
    label = _strip_label(label)
    return label, _convert_label(label, True) if label[:1].islower() else None


def _strip_label(label: str) -> str:
    """Return `label` without its article, extra whitespace and the sentence's full stop."""
    label = _ARTICLE.sub("", collapse_whitespace(label)).replace(" , ", ", ")
    if " -" in label:
        label = _DETACHED_GREEK_LETTER.sub(r"\1-", label)
    return label[:-1] if label.count(".") == 1 and re.search(r"[A-Z0-9]\.$", label) else label


def _convert_label(label: str, has_own_case: bool) -> tuple[str, bool]:
    """Return the result of `to_display_form`. `has_own_case` means that the position of `label` explains no capital."""
    if has_own_case and " " in label and label.islower():
        return _singularize_label(label), True
    if is_acronym(label):
        return label, True
    parts = label.split(" ")
    if len(parts) == 1 and label[1:].islower() and singularize_compound(label.lower()):
        return _singularize_label(label.lower()), label.islower()
    if len(parts) == 1 and label[1:].islower() and load_lexicon().zipf(label) >= _COMMON_ZIPF:
        return _singularize_label(_normalize_word_case(label)), False
    if has_own_case:
        return _singularize_label(_CAPITALIZED_HEAD.sub(lambda match: f"{match[1]} {match[2].lower()}", label)), True
    is_title_case = len(parts) > 1 and all(part[:1].isupper() or len(part) < 4 or part == "with" for part in parts)
    keeps_capital = bool(_EPONYM.match(label)) or _is_eponymous(label) or bool(_TOPONYM.match(label))
    lowered = [
        _normalize_word_case(part) if (index == 0 and not keeps_capital) or (index and is_title_case) else part
        for index, part in enumerate(parts)
    ]
    return _singularize_label(" ".join(lowered)), False


_convert_capitalized_label = lru_cache(CACHE_SIZE)(_convert_label)


def _singularize_label(label: str) -> str:
    """Return `label` in the singular. Irregular plurals such as *bacteria* and *lice* are better known, and stay."""
    prefix, space, last_word = label.rpartition(" ")
    is_regular_plural = last_word.endswith("s") and last_word.isalpha() and last_word.islower() and last_word.isascii()
    if not is_regular_plural or _POSTMODIFIER_START.search(label):
        return label
    singular = singularize_word(last_word)
    if singular != last_word and (load_lexicon().knows(singular) or singularize_compound(last_word)):
        return prefix + space + singular
    return label


def _is_eponymous(label: str) -> bool:
    match = _EPONYMOUS_DISEASE.match(label)
    if not match:
        return False
    lexicon, word = load_lexicon(), match[1].lower()
    is_body_part = {"BodyPart", "BodySubstance"} & set(lexicon.classes(word, "noun")[:1])
    is_adjective = (lexicon.senses(word, "adj") and len(word) > 5) or (
        len(word) > 10 and _TECHNICAL_SUFFIX.search(word)
    )
    return not is_body_part and not is_adjective


@memoize_results
def _normalize_word_case(word: str) -> str:
    lexicon, first_part = load_lexicon(), word.split("-")[0].lower().rstrip(",")
    if len(first_part) < 2 or not word[1:].islower():
        return word
    is_common = (
        lexicon.knows(first_part) or _TECHNICAL_SUFFIX.search(first_part) or _LONG_TECHNICAL_SUFFIX.match(first_part)
    )
    return word.lower() if is_common else word
