"""Scorer features of a candidate: those of its term and its phrase, and those that compare the two.

Each `_format_*` function is that of a `FeatureGroup`, so it runs once for each combination of its arguments.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from msgspec import Struct

from termloom.core.feature_weights import Feature
from termloom.core.memo import memoize_results
from termloom.extraction.definitions.candidates import DefinitionCandidate
from termloom.extraction.definitions.glosses import compute_gloss_features
from termloom.extraction.definitions.phrase_features import (
    compute_phrase_features,
    to_size_bucket,
)
from termloom.extraction.definitions.phrases import ADJECTIVE_TAGS, ParsedPhrase
from termloom.extraction.definitions.scorer import CandidateFeatures
from termloom.extraction.definitions.senses import (
    DISORDER_CLASSES,
    is_abnormality_word,
    is_disorder_name,
)
from termloom.extraction.definitions.term_features import compute_term_features
from termloom.extraction.definitions.terms import is_plural, split_conjuncts

_GAP_LIMITS = (-1.0, -0.3, 0.3, 1.0, 2.0)
_MID_SENTENCE_NAME = re.compile(r" (?<=[a-z,] )\(?[A-Z][a-z]{2,}+(?!['’]| (?:syndrome|disease|[A-Z]))")
_NAME_COUNT_FEATURES = [f"proper names>={limit}" for limit in (1, 2, 3)]


def compute_candidate_features(candidates: Iterable[DefinitionCandidate]) -> list[CandidateFeatures]:
    """Return the features of each of `candidates` that has both a term and a phrase."""
    sides = [(item, item.term, item.phrase) for item in candidates if item.term and item.phrase]
    # Each kind of feature is computed for all candidates in turn, which keeps its code in the processor's cache.
    terms = {term: _describe_term(term) for term in dict.fromkeys([term for _, term, _ in sides])}
    phrases = {phrase: compute_phrase_features(phrase) for phrase in dict.fromkeys([side[2] for side in sides])}
    return [
        CandidateFeatures(
            item.rule,
            (*item.clues, *terms[term].features, *phrases[phrase], *_compute_contrast_features(terms[term], phrase)),
        )
        for item, term, phrase in sides
    ]


def compute_acceptance_features(candidate: DefinitionCandidate) -> list[Feature]:
    """Return the features of `candidate` that only the acceptance model uses, so only the best one needs them."""
    assert candidate.term and candidate.phrase
    features = compute_gloss_features(_get_first_conjunct(candidate.term), candidate.phrase)
    if candidate.kind != "copula":
        # A sentence about particular people, places or events glosses nothing.
        sentence = candidate.term.parse.source
        features += _NAME_COUNT_FEATURES[: len(_MID_SENTENCE_NAME.findall(sentence))]
        if " was " in sentence or " were " in sentence:
            features.append("past sentence")
    return features


class _TermDescription(Struct, gc=False):
    """The `features` of a term, and what is compared with each phrase. `name` is the term's first conjunct."""

    name: ParsedPhrase
    features: list[Feature]
    part_of_speech: str
    is_plural: bool
    is_disorder: bool
    stems: set[str]


def _describe_term(term: ParsedPhrase) -> _TermDescription:
    name = _get_first_conjunct(term)
    features = compute_term_features(name)
    if name is not term:
        features.append("term coordinated")
    stems = {_get_prefix(word) for word in name.lower if len(word) > 3}
    return _TermDescription(name, features, _get_part_of_speech(name), is_plural(name), is_disorder_name(name), stems)


def _get_first_conjunct(term: ParsedPhrase) -> ParsedPhrase:
    """Return the first conjunct of `term`: *Mumps and measles are viral diseases* is scored for *Mumps*."""
    return split_conjuncts(term)[0] if "and" in term.lower else term


@memoize_results
def _get_prefix(word: str) -> str:
    return word[:5]


def _get_part_of_speech(phrase: ParsedPhrase) -> str:
    return (
        "noun" if phrase.head is not None else "adjective" if phrase.tags[0] in ADJECTIVE_TAGS else phrase.tags[0][:2]
    )


def _compute_contrast_features(term: _TermDescription, phrase: ParsedPhrase) -> list[Feature]:
    name, parse, first = term.name, phrase.parse, phrase.first
    (head, classes), (genus, phrase_classes) = name.sense, phrase.sense
    agrees = term.is_plural == (parse.tags[phrase.genus] == "NNS") if head and phrase.genus is not None else None
    size_gap = phrase.size - name.size
    # The gloss of a disorder must include the abnormality word: "loss of intellect (dementia)".
    abnormality_flags = list(map(is_abnormality_word, phrase.lower))
    abnormality_count = abnormality_flags.count(True)
    starts_abnormal = abnormality_count > 0 and True in abnormality_flags[:3]
    is_cut_off = (
        first > 1
        and parse.lower[first - 1] in ("of", "in", "with", "to")
        and is_abnormality_word(parse.lower[first - 2])
    )
    features: list[Feature] = [
        (
            _format_gaps,
            bisect_left(_GAP_LIMITS, phrase.min_zipf - name.min_zipf),
            3 if size_gap > 3 else -1 if size_gap < -1 else size_gap,
            to_size_bucket(phrase.size),
            phrase.start < name.start,
        ),
        (_format_syntax, term.part_of_speech, _get_part_of_speech(phrase), agrees),
        (
            _format_abnormality,
            term.is_disorder,
            phrase_classes[0] in DISORDER_CLASSES if phrase_classes else None,
            abnormality_count,
            starts_abnormal,
            is_cut_off,
        ),
    ]
    if head and head == genus:
        features.append("class same head")
    elif classes and phrase_classes:
        features.append((_format_classes, classes[0], phrase_classes[0], set(classes).isdisjoint(phrase_classes)))
    if classes and starts_abnormal:
        features.append(f"fault leads for {classes[0]}")
    if shared_stems := term.stems.intersection(map(_get_prefix, phrase.lower)):
        features.append((_format_shared_stems, len(shared_stems), name.size))
    return features


def _format_gaps(zipf_gap_level: int, size_gap: int, size_bucket: int, is_phrase_first: bool) -> Iterator[str]:
    yield from (f"gap>{limit}" for limit in _GAP_LIMITS[:zipf_gap_level])
    yield from (f"longer={size_gap}", f"length={size_bucket} {is_phrase_first}")


def _format_syntax(term_part_of_speech: str, phrase_part_of_speech: str, agrees: bool | None) -> Iterator[str]:
    yield f"parts={term_part_of_speech} {phrase_part_of_speech}"
    if agrees is not None:
        yield f"number agrees={agrees}"


def _format_abnormality(
    is_disorder: bool, has_disorder_genus: bool | None, word_count: int, starts_abnormal: bool, is_cut_off: bool
) -> Iterator[str]:
    yield f"fault={is_disorder} {word_count > 0}"
    yield f"fault leads={is_disorder} {starts_abnormal} {min(word_count, 2)}"
    if is_disorder and has_disorder_genus is not None:
        yield f"fault genus={'ailment' if has_disorder_genus else 'other'}"
    if is_cut_off:
        yield f"fault cut off={is_disorder}"


def _format_classes(term_class: str, phrase_class: str, are_disjoint: bool) -> Iterable[str]:
    overlap = "same" if term_class == phrase_class else "differs" if are_disjoint else "shared"
    return f"class {overlap}", f"class {term_class} {phrase_class}"


def _format_shared_stems(stem_count: int, term_size: int) -> Iterable[str]:
    return [f"shared stems={min(stem_count, 2)} {term_size == stem_count}"]
