"""Proper names, which a sentence may define as its subject, and otherwise only identifies."""

import re

from termloom.extraction.definitions.candidates import DefinitionCandidate
from termloom.extraction.definitions.phrases import ParsedPhrase
from termloom.extraction.definitions.senses import is_disorder_name
from termloom.extraction.definitions.terms import as_term

_NAME_BEARER_CLASSES = frozenset({"Place", "Person", "Organization", "Communication", "Event"})
_DATES = re.compile(r" \([^()]*\d{3}")
_JOINING_TAGS = frozenset({"DT", "IN", "CC", "POS", ",", "``", "''"})


def is_proper_name(phrase: ParsedPhrase) -> bool:
    """Return whether `phrase` is a name that is capitalized in mid-sentence, and is not that of a disorder."""
    term = as_term(phrase)
    return (
        term is not None
        and term.first > 0
        and term.parse.words[term.first].text.istitle()
        and term.parse.words[term.last].text.istitle()
        and not (term.size > 1 and is_disorder_name(term))
    )


def is_headword(subject: ParsedPhrase) -> bool:
    """Return whether `subject` is written as the headword of an encyclopaedia entry.

    That is a proper name, possibly before *or* and a second name, or a capitalized name before a bracket with a year.
    """
    if "or" in subject.lower[1:]:
        return is_proper_name(ParsedPhrase(subject.parse, subject.indexes[: subject.lower.index("or", 1)]))
    has_dates = _DATES.match(subject.parse.source, subject.end) is not None
    return is_proper_name(subject) or (has_dates and subject.text.istitle())


def is_name_in_passing(candidate: DefinitionCandidate) -> bool:
    """Return whether `candidate` only identifies a place, person or work, or has a proper name as its phrase.

    Examples: *drove to Tartu, a city in Estonia*, and *a claimant (England)*.
    """
    term, phrase = candidate.term, candidate.phrase
    if term is None or phrase is None or candidate.kind == "copula":
        return False
    if phrase.start > 0 and not phrase.text.islower() and _is_capitalized(phrase):
        return candidate.kind != "marker" or term.first > 0
    if term.first <= 1 or candidate.rule in ("means", "defined"):  # the term is the subject
        return False
    if term.text.islower() or not is_proper_name(term):
        return False
    return "VBD" in term.parse.tags or not _NAME_BEARER_CLASSES.isdisjoint(phrase.sense[1][:1])


def _is_capitalized(phrase: ParsedPhrase) -> bool:
    """Return whether `phrase` has content words, and each starts with a capital and is no acronym."""
    words = [phrase.parse.words[index] for index in phrase.indexes if phrase.parse.tags[index] not in _JOINING_TAGS]
    return bool(words) and all(word.text[0].isupper() and not word.text.isupper() for word in words)
