"""Features that compare a name with a concept for the ranker, and hard constraints that no score overrides."""

from collections.abc import Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np
from rapidfuzz.fuzz import ratio, token_sort_ratio

from termloom.alignment.profiles import AnalyzedName, ConceptProfile
from termloom.alignment.retrieval import CandidateRetriever
from termloom.nlp.atoms import Atoms, is_code, load_atom_table
from termloom.nlp.embeddings import Vectors
from termloom.nlp.stems import stem_words

_NEGATING_DIFFERENCES = ({"not"}, {"absent"}, {"normal", "abnormal"})
_ATOM_CATEGORIES = ("state", "place", "body")
_GENERIC_STEMS = frozenset(stem_words(["disease", "disorder", "syndrome"]))
_MIN_LEXICALIZED_ACRONYM_LENGTH = 5


class AlignmentCandidate(NamedTuple):
    """A target concept with its closest `name` and its `features`. It is never an exact match unless
    `can_be_exact`.
    """

    row: int
    profile: ConceptProfile
    name: AnalyzedName
    can_be_exact: bool
    overlap: float
    features: tuple[float, ...]


class FeatureExtractor:
    """Compares one `name` with many concepts of the target of `retriever`."""

    def __init__(self, name: AnalyzedName, retriever: CandidateRetriever) -> None:
        self._name, self._retriever, self._weights = name, retriever, retriever.weights
        self._weighted_atoms = [
            (atom, self._weights[atom], retriever.get_substitutes(atom)) for atom in sorted(name.atoms)
        ]
        self._total_weight = sum(weight for _, weight, _ in self._weighted_atoms)
        self._stems, self._letters = set(name.key.split()), _strip_separators(name.text)
        self._categories = categories = load_atom_table().categories
        self._is_state = any(categories.get(atom) == "state" for atom in name.atoms)
        self._atoms_by_substitute: dict[str, list[tuple[str, float]]] = {}
        for atom, _, substitutes in self._weighted_atoms:
            for other, strength in substitutes.items():
                self._atoms_by_substitute.setdefault(other, []).append((atom, strength))

    def build_candidate(self, row: int) -> AlignmentCandidate | None:
        """Return the concept at `row` as a candidate with its features, or None if a hard constraint excludes it.

        It is excluded by a conflicting number, side or opposite, or if only an abbreviation matches.
        """
        query, profile = self._name, self._retriever.get_profile(row)
        label, has_conflict = profile.names[0], load_atom_table().has_conflict
        comparable_names = [name for name in profile.names if self._is_comparable(name, label)]
        if not comparable_names:
            return None
        overlaps = [(self._compute_overlap(name.atoms), name) for name in comparable_names]
        (dice, *overlap_features), name = max(overlaps, key=lambda item: item[0][0] + (item[1].key == query.key))
        same_key = name.key == query.key
        if not same_key and (
            has_conflict(query.discriminators, label.discriminators) and not query.discriminators <= name.discriminators
        ):
            return None
        if not dice and any(item.abbreviation and item.key == query.key for item in profile.names):
            return None
        if query.atoms ^ name.atoms in _NEGATING_DIFFERENCES:
            return None
        name_atoms = name.atoms.union(*[item.atoms for item in profile.names])
        name_coverage, _ = self._compute_coverage(name_atoms)
        context_coverage, max_missing_weight = self._compute_coverage(name_atoms | profile.context)
        target_stems = set(name.key.split())
        query_only, target_only = query.discriminators - name.discriminators, name.discriminators - query.discriminators
        missing_categories = [
            self._categories.get(atom)
            for atom, _, substitutes in self._weighted_atoms
            if atom not in name_atoms and name_atoms.isdisjoint(substitutes)
        ]
        extra_categories = [
            self._categories.get(atom) for atom in name.atoms - query.atoms if atom not in self._atoms_by_substitute
        ]
        features = (
            dice,
            *overlap_features,
            overlaps[0][0][0] if comparable_names[0] is label else 0.0,
            sum(item[0][0] for item in overlaps) / len(overlaps),
            name_coverage,
            context_coverage,
            max_missing_weight,
            self._compute_coverage(profile.context)[0],
            same_key,
            name.text.casefold() == query.text.casefold(),
            target_stems == self._stems,
            name.atoms == query.atoms,
            len(target_stems & self._stems) / len(target_stems | self._stems),
            ratio(name.key, query.key) / 100,
            token_sort_ratio(name.key, query.key) / 100,
            ratio(_strip_separators(name.text), self._letters) / 100,
            name is label,
            name.scope != "exact",
            len(query_only),
            len(target_only),
            any(map(is_code, query_only)),
            any(map(is_code, target_only)),
            any(map(is_code, label.discriminators - query.discriminators)),
            "abnormal" in name.atoms and "abnormal" not in query.atoms,
            log1p(profile.child_count),
            log1p(len(profile.names)),
            log1p(self._total_weight),
            target_stems ^ self._stems <= _GENERIC_STEMS,
            self._stems <= target_stems,
            target_stems <= self._stems,
            self._compute_omission_log_probability(query.atoms - name_atoms),
            self._compute_omission_log_probability(name.atoms - query.atoms),
            self._is_state,
            *map(missing_categories.count, _ATOM_CATEGORIES),
            *map(extra_categories.count, _ATOM_CATEGORIES),
        )
        can_be_exact = (
            name.scope == "exact"
            and not (name.abbreviation or query_only or target_only)
            and (same_key or not query.abbreviation)
        )
        return AlignmentCandidate(row, profile, name, can_be_exact, dice, features)

    def _is_comparable(self, name: AnalyzedName, label: AnalyzedName) -> bool:
        query = self._name
        if query.abbreviation and not name.abbreviation and name.key == query.key:
            return len(query.text) >= _MIN_LEXICALIZED_ACRONYM_LENGTH - 1  # a word typed in capitals: GOUT
        if name.abbreviation or query.abbreviation:  # unless it has become the concept's own name: CADASIL
            return (
                name is label
                and len(query.text) >= _MIN_LEXICALIZED_ACRONYM_LENGTH
                and self._stems <= set(label.key.split())
            )
        return bool(name.atoms) and not (
            name.discriminators and load_atom_table().has_conflict(query.discriminators, name.discriminators)
        )

    def _compute_overlap(self, target_atoms: Atoms) -> tuple[float, ...]:
        """Return the weighted Dice coefficient with substitutes, followed by further overlap features.

        These are each side's matched fraction, without and with substitutes, and the unmatched weights.
        """
        query_atoms, weights = self._name.atoms, self._weights
        shared_weight = target_weight = target_soft_weight = max_unmatched_weight = 0.0
        replaced: dict[str, float] = {}
        for atom in sorted(target_atoms):  # a float sum depends on its order
            weight = weights[atom]
            target_weight += weight
            if atom in query_atoms:
                shared_weight += weight
                continue
            best_strength = 0.0
            for query_atom, strength in self._atoms_by_substitute.get(atom, ()):
                if query_atom in target_atoms:
                    strength /= 2
                elif strength > replaced.get(query_atom, 0):
                    replaced[query_atom] = strength
                best_strength = max(best_strength, strength)
            target_soft_weight += weight * best_strength
            max_unmatched_weight = max(max_unmatched_weight, weight * (1 - best_strength))
        query_soft_weight = shared_weight + sum([weights[atom] * strength for atom, strength in replaced.items()])
        target_soft_weight += shared_weight
        query_weight = self._total_weight
        return (
            round((query_soft_weight + target_soft_weight) / (query_weight + target_weight), 6),
            shared_weight / query_weight,
            shared_weight / target_weight,
            query_soft_weight / query_weight,
            target_soft_weight / target_weight,
            min(query_weight - query_soft_weight, 3),
            min(target_weight - target_soft_weight, 3),
            max_unmatched_weight,
        )

    def _compute_omission_log_probability(self, atoms: Atoms) -> float:
        """Return the log probability that a synonym omits all of `atoms`."""
        return max(-12, sum(sorted([log(self._weights.omission_probabilities[atom]) for atom in atoms])))

    def _compute_coverage(self, atoms: Atoms) -> tuple[float, float]:
        """Return the fraction of the name's weight that `atoms` cover, and the highest weight of an uncovered atom."""
        missing_weight = max_missing_weight = 0.0
        for atom, weight, substitutes in self._weighted_atoms:
            if atom not in atoms:
                weight *= 1 - max([substitutes[other] for other in substitutes.keys() & atoms], default=0)
                missing_weight += weight
                max_missing_weight = max(max_missing_weight, weight)
        return 1 - missing_weight / self._total_weight, max_missing_weight


def _strip_separators(text: str) -> str:
    """Return `text` casefolded without spaces or hyphens, so that *oculo-dento-digital* equals
    *oculodentodigital*.
    """
    return text.casefold().replace(" ", "").replace("-", "")


def build_feature_matrix(
    candidates: Sequence[AlignmentCandidate], vector: Vectors | None, name_vectors: dict[int, Vectors]
) -> Vectors:
    """Return one row for each of `candidates`: its features, and its similarity relative to the other
    candidates.

    If `vector` is given, its cosines with the `name_vectors` are included.
    """
    best = max(candidates, key=lambda candidate: candidate.overlap).profile
    parents = [parent for candidate in candidates for parent in candidate.profile.parents]
    hierarchy_features = [
        (
            candidate.profile.id in best.parents,
            best.id in candidate.profile.parents,
            log1p(parents.count(candidate.profile.id)),
        )
        for candidate in candidates
    ]
    features = np.array(
        [
            candidate.features + extra_features
            for candidate, extra_features in zip(candidates, hierarchy_features, strict=True)
        ],
        np.float32,
    )
    similarities = features[:, [0, 3, 11]]
    if vector is not None:
        cosines = [(name_vectors[candidate.row] @ vector).tolist() for candidate in candidates]
        similarities = np.hstack(
            [
                similarities,
                np.array(
                    [
                        (max(name_cosines), name_cosines[0], sum(name_cosines) / len(name_cosines))
                        for name_cosines in cosines
                    ],
                    np.float32,
                ),
            ]
        )
    log_distances = np.log(1.05 - similarities)  # expands the differences between similarities near 1
    return np.hstack(
        [
            features,
            similarities[:, 3:],
            log_distances,
            similarities - similarities.max(axis=0),
            log_distances - log_distances.min(axis=0),
        ]
    )
