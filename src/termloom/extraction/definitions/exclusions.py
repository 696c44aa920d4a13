"""Candidates that have the form of a definition or a name, but hold only in their own article."""

import re

from termloom.extraction.definitions.candidates import AliasCandidate, CandidateGroup, DefinitionCandidate
from termloom.nlp.cues import TYPE_NOUN_PATTERN
from termloom.nlp.patterns import SPECIES_NAME

_CASE_SPECIFIC_PHRASE = re.compile(
    r"(?:the|an?) (?:\w+ ){1,2}of choice\b|(?:\w+ )?\d+ ?(?:[–-]|to) ?\d+ (?:hours|days|weeks|months|years) after\b"
)
_RANKED_TYPE = re.compile(rf"(?:\w+ )?(?:common|frequent) {TYPE_NOUN_PATTERN}s? of\b")
_NON_NAME_WORD = re.compile(r"\b(?:(?<!type )(?<!kind )(?<!species )of|in|has|have|been|was|were)\b")


def remove_excluded_candidates(candidates: CandidateGroup) -> CandidateGroup:
    """Return the `candidates` of one cue that may be general definitions."""
    if any(map(_is_case_specific, candidates)):
        return []
    return [candidate for candidate in candidates if not _overruns_common_name(candidate)]


def is_excluded_alias(alias: AliasCandidate) -> bool:
    """Return whether the term of `alias` is a description, such as *most common form of impetigo*, and not a name."""
    return _RANKED_TYPE.match(alias.term) is not None


def _is_case_specific(candidate: DefinitionCandidate) -> bool:
    """*The drug of choice* is so for one disease, and *(placebo group)* names a part of one study."""
    term, phrase = candidate.term, candidate.phrase
    if term is None or phrase is None:
        return False
    if phrase.lower[-1] in ("do", "does") and phrase.parse.lower[phrase.last + 1] in ("this", "so"):
        return True
    if candidate.kind == "parenthesis":
        is_study_arm = term.text.endswith((" group", " arm", " cohort"))
        return is_study_arm and any(word in phrase.text for word in ("daily", "placebo", " mg", "as needed"))
    return candidate.kind == "copula" and _CASE_SPECIFIC_PHRASE.match(phrase.text) is not None


def _overruns_common_name(candidate: DefinitionCandidate) -> bool:
    """A species in brackets names only the noun before it: *a herd of water buffaloes (Bubalus bubalis)*."""
    term, phrase = candidate.term, candidate.phrase
    if candidate.kind != "parenthesis" or term is None or phrase is None or term.start < phrase.start:
        return False
    return bool(SPECIES_NAME.fullmatch(term.text) and _NON_NAME_WORD.search(phrase.text))
