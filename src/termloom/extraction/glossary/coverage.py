"""Coverage of terms by a vocabulary: defined, listed without a definition, or absent."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from termloom.extraction.glossary.entries import remove_line_breaks
from termloom.nlp.normalization import normalize_label
from termloom.targets import TargetConcept

CoverageStatus = Literal["defined", "undefined", "absent"]
COVERAGE_STATUSES: tuple[CoverageStatus, ...] = ("defined", "undefined", "absent")


class TermCoverage(NamedTuple):
    """The coverage of one term. `id` and `label` identify the matching concept, and are empty if absent."""

    status: CoverageStatus
    id: str = ""
    label: str = ""


class Coverage:
    """Term lookup in the vocabulary `name`, which consists of `concepts` and was read from the file `path`.

    A term matches a concept's label or exact synonym, ignoring case, number and accents.
    """

    def __init__(self, name: str, concepts: Iterable[TargetConcept], path: Path | None = None) -> None:
        self.name, self.path = name, path
        self._coverage_by_key: dict[str, tuple[bool, TermCoverage]] = {}
        for concept in concepts:
            term_coverage = TermCoverage("defined" if concept.definition else "undefined", concept.id, concept.label)
            exact_synonyms = (synonym.text for synonym in concept.synonyms if synonym.scope == "exact")
            for label in (concept.label, *exact_synonyms):
                key, ranked = normalize_label(label), (label != concept.label, term_coverage)
                self._coverage_by_key[key] = min(self._coverage_by_key.get(key, ranked), ranked)

    def find(self, term: str) -> TermCoverage:
        """Return the coverage of `term`. A label ranks above a synonym, then a defined concept above others."""
        match = self._coverage_by_key.get(normalize_label(remove_line_breaks(term)))
        return match[1] if match else TermCoverage("absent")

    def count(self, terms: Iterable[str]) -> dict[CoverageStatus, int]:
        """Return the number of `terms` with each status. Variants of one term count once."""
        distinct = {normalize_label(term): term for term in map(remove_line_breaks, terms)}
        counts = Counter(self.find(term).status for term in distinct.values())
        return {status: counts[status] for status in COVERAGE_STATUSES}
