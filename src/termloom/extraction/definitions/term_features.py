"""Scorer features of a term alone: its form, its frequency and its semantic class.

Each `_format_*` function is that of a `FeatureGroup`, so it runs once for each combination of its arguments.
"""

import re
from collections.abc import Iterable

from termloom.core.feature_weights import Feature
from termloom.core.memo import memoize_results
from termloom.extraction.definitions.glosses import is_common_noun
from termloom.extraction.definitions.phrase_features import (
    EVALUATIVE_WORDS,
    SUPERLATIVE_TAGS,
    to_size_bucket,
)
from termloom.extraction.definitions.phrases import ADJECTIVE_TAGS, ParsedPhrase
from termloom.extraction.definitions.senses import (
    RELATIONAL_NOUNS,
)
from termloom.extraction.definitions.terms import get_term_text, is_plural
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set

_ZIPF_LIMITS = (2.5, 3.5, 4.5)
_CLASSICAL_SUFFIX = re.compile(
    r"(?:itis|osis|[ae]mia|oma|pathy|ia|ism|plasty|[oe]c?tomy|scopy|gra(?:phy|m)|cyte|ase|us|um|sis|trophy|ly|rrhea)s?$"
)
_VERB_TAGS = build_word_set("VB VBD VBG VBN VBP VBZ")
_TERM_FLAG_TAGS = _VERB_TAGS | build_word_set("IN TO DT RB POS")


def compute_term_features(term: ParsedPhrase) -> list[Feature]:
    """Return the features of `term` that do not depend on its defining phrase."""
    lower, tags, size, frequency, text = term.lower, term.tags, term.size, term.min_zipf, get_term_text(term)
    head, classes = term.sense
    features: list[Feature] = [
        (_format_term_form, size - 2 * tags.count("CC"), _get_last_tag(term)),
        (_format_term_frequency, frequency),
        (_format_term_class, classes[0] if classes else ""),
        f"term head={head}",
    ]
    if head in RELATIONAL_NOUNS:
        features.append("term relational")
    if not (EVALUATIVE_WORDS.isdisjoint(lower) and SUPERLATIVE_TAGS.isdisjoint(tags)):
        features.append("term evaluative")
    if frequency < 3.7 and any(map(_has_classical_suffix, lower)):
        features.append("term learned")
    if not _TERM_FLAG_TAGS.isdisjoint(tags):
        features.append((_format_term_tags, *tags))
    if "," in lower:
        features.append("term comma")
    if not text.isalpha() and any(map(str.isdigit, text)):
        features.append("term digit")
    if text.isupper():
        features.append("term capitals")
    if term.parse.lower[term.last + 1] in ('"', "”"):
        features.append("term quoted")
    if size == 1:
        if text.istitle() and term.parse.source[term.start - 1 : term.start] == "(":
            features.append("term brand")
        return features
    if load_lexicon().is_term(text):
        features.append("term listed")
    if size == 2 and lower[0] in ("type", "stage", "grade", "step", "class", "group"):
        features.append("term numbered")
    if tags.count("NNP") == size:
        features.append("term proper")
    if tags[0] in ADJECTIVE_TAGS and load_lexicon().zipf(lower[0]) > 4.3:
        features.append("term modified")
    return features


def _format_term_form(size: int, last_tag: str) -> Iterable[str]:
    return f"term size={to_size_bucket(size)}", f"term ends={last_tag}"


def _format_term_frequency(zipf: float) -> Iterable[str]:
    return f"term zipf={int(zipf * 1.5)}", *(f"term zipf<{limit}" for limit in _ZIPF_LIMITS if zipf < limit)


def _format_term_class(semantic_class: str) -> Iterable[str]:
    return [f"term class={semantic_class}"]


def _format_term_tags(*tags: str) -> Iterable[str]:
    flags = {
        "preposition": "IN" in tags or "TO" in tags,
        "article": "DT" in tags,
        "conjunction": "CC" in tags and ("IN" in tags or "DT" in tags),
        "verb": not _VERB_TAGS.isdisjoint(tags),
        "adverb": "RB" in tags,
        "possessive": "POS" in tags,
    }
    return [f"term {name}" for name, is_set in flags.items() if is_set]


@memoize_results
def _has_classical_suffix(word: str) -> bool:
    return _CLASSICAL_SUFFIX.search(word) is not None


def _get_last_tag(term: ParsedPhrase) -> str:
    """Return the last tag of `term`, corrected where *Rickets* is mistagged as a plural or a proper noun."""
    tag = term.tags[-1][:3]
    if tag == "NNP" and term.last == 0 and term.text.istitle() and is_common_noun(term.lower[0]):
        return "NN"
    return "NN" if tag == "NNS" and not is_plural(term) else tag
