"""A preference for the candidates that have a term's own words, which the ranker's atoms and stems blur.

*Menkes syndrome* is nearer to *Menkes disease* than to *Muenke syndrome*, however alike the spellings are.
"""

import re
from functools import lru_cache

from termloom.alignment.evidence import ScoredCandidates
from termloom.alignment.profiles import AnalyzedName, ConceptProfile
from termloom.alignment.retrieval import CandidateRetriever
from termloom.nlp.normalization import CACHE_SIZE, normalize_words
from termloom.nlp.stems import STOP_WORDS, strip_plural

_GENERIC_WORDS = frozenset({"disease", "disorder", "syndrome"})
_SAME_WORDS_FACTOR, _SAME_DISTINCTIVE_WORDS_FACTOR, _CONTAINING_FACTOR = 30.0, 15.0, 4.0
_FIRST_TYPE_FACTOR, _SUBSTITUTE_FACTOR, _COMMON_PARENT_FACTOR = 3.0, 3.0, 5.0
_MIN_SHARED_WORD_COUNT, _MIN_SUBSTITUTE_STRENGTH, _MIN_ROOT_LENGTH = 3, 0.4, 4
_ACRONYM = re.compile(r"\b[A-Z]{3,}\b")
_COMPOUND_EPONYM = re.compile(r"\b[A-Z][a-z]\w*(?:-[A-Z][a-z]\w*)+")


def boost_name_variants(
    name: AnalyzedName, scored_candidates: ScoredCandidates, retriever: CandidateRetriever
) -> ScoredCandidates:
    """Return `scored_candidates` with probability moved to those that have a variant of `name`.

    `retriever` has the substitutes of atoms. The total probability of a match stays the same.
    """
    if name.abbreviation or not _get_words(name.text) - _GENERIC_WORDS:
        return scored_candidates
    profiles = [candidate.profile for candidate, _ in scored_candidates]
    factors = [_compute_factors(name, profile, retriever) for profile in profiles]
    if all(same <= _CONTAINING_FACTOR for same, _, _ in factors) and (parent_id := _find_common_parent(name, profiles)):
        factors = [(_COMMON_PARENT_FACTOR if profile.id == parent_id else 1, 1, 1) for profile in profiles]
    if all(item == (1, 1, 1) for item in factors):
        return scored_candidates
    weighted = [
        [probability * factor for probability, factor in zip(probabilities, item, strict=True)]
        for (_, probabilities), item in zip(scored_candidates, factors, strict=True)
    ]
    scale = sum(sum(probabilities) for _, probabilities in scored_candidates) / (sum(map(sum, weighted)) or 1)
    return [
        (candidate, [probability * scale for probability in probabilities])
        for (candidate, _), probabilities in zip(scored_candidates, weighted, strict=True)
    ]


def _compute_factors(
    query: AnalyzedName, profile: ConceptProfile, retriever: CandidateRetriever
) -> tuple[float, float, float]:
    """Return the odds factors for the concept of `profile` being the same as `query`, broader and narrower."""
    words, same, narrower = _get_words(query.text), 1.0, 1.0
    distinctive_words = words - _GENERIC_WORDS
    for name in profile.names:
        if name.abbreviation or name.scope in ("broad", "narrow"):
            continue
        name_words = _get_words(name.text)
        if name_words == words:
            same = max(same, _SAME_WORDS_FACTOR)
        elif name_words - _GENERIC_WORDS == distinctive_words or is_acronym_of(query.text, name.text):
            same = max(same, _SAME_DISTINCTIVE_WORDS_FACTOR)
        elif name_words == words | {"1"}:  # A disease usually becomes type 1 when further types are found.
            narrower = _FIRST_TYPE_FACTOR
        elif len(words & name_words) >= _MIN_SHARED_WORD_COUNT and _has_one_substitute(query, name, retriever):
            same = max(same, _SUBSTITUTE_FACTOR)
        elif len(distinctive_words) == 1 and words < name_words and not _has_partial_eponym(words, profile):
            same = max(same, _CONTAINING_FACTOR)
    return same, 1, narrower


def _find_common_parent(query: AnalyzedName, profiles: list[ConceptProfile]) -> str:
    """Return the id among `profiles` that is the parent of most subtypes of the one-word `query`, or "".

    If a target has *middle ear disease* and *inner ear disease*, then *ear disease* is their parent, not one of them.
    """
    if len(words := _get_words(query.text) - _GENERIC_WORDS) > 1:
        return ""
    subtypes = [profile for profile in profiles if words < _get_words(profile.names[0].text) - _GENERIC_WORDS]
    other_ids = [profile.id for profile in profiles if profile not in subtypes]
    counts = {id: sum(id in subtype.parents for subtype in subtypes) for id in other_ids}
    return max((id for id, count in counts.items() if count > 1), key=counts.__getitem__, default="")


def _has_one_substitute(query: AnalyzedName, name: AnalyzedName, retriever: CandidateRetriever) -> bool:
    """Return whether `query` and `name` differ in one word each, and those two are substitutes or share a root."""
    words, name_words = _get_words(query.text), _get_words(name.text)
    return len(words - name_words) == len(name_words - words) == 1 and any(
        retriever.get_substitutes(atom).get(other, 0) >= _MIN_SUBSTITUTE_STRENGTH
        or (min(len(atom), len(other)) >= _MIN_ROOT_LENGTH and (atom.startswith(other) or other.startswith(atom)))
        for atom in query.atoms - name.atoms
        for other in name.atoms - query.atoms
    )


@lru_cache(CACHE_SIZE)
def _get_words(text: str) -> frozenset[str]:
    return frozenset(strip_plural(word) for word in normalize_words(text) if word not in STOP_WORDS)


def is_acronym_of(text: str, long_text: str) -> bool:
    """Return whether `text` is `long_text` with some of its words as an acronym, as *TAR syndrome* is."""
    if not (match := _ACRONYM.search(text)):
        return False
    other_words = _get_words(text) - _get_words(match[0])
    long_words = [word for word in normalize_words(long_text) if word not in STOP_WORDS]
    initials = "".join(word[0] for word in long_words if strip_plural(word) not in other_words)
    return other_words <= _get_words(long_text) and initials == match[0].lower()


def _has_partial_eponym(words: frozenset[str], profile: ConceptProfile) -> bool:
    """Return whether `words` have only part of a compound eponym of `profile`: *Brown* is not *Brown-Séquard*."""
    eponyms = _get_words(" ".join(eponym for name in profile.names for eponym in _COMPOUND_EPONYM.findall(name.text)))
    return bool(eponyms & words and eponyms - words)
