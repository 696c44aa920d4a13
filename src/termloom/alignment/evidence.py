"""Combination of the evidence from a term's label with that from its other names, definition, facts and parents.

The label takes precedence. Synonyms, paraphrases and parents share only the remaining probability, so a
wrong synonym from a corpus cannot displace a matching label. Agreement and disagreement then multiply
the odds. These factors are set by hand, because no terminologies with known mappings are available for
fitting.
"""

from dataclasses import dataclass, field

from termloom.alignment.features import AlignmentCandidate
from termloom.alignment.profiles import analyze_name, compute_text_atoms
from termloom.alignment.ranker import BROADER, SAME
from termloom.alignment.records import SubjectTerm
from termloom.alignment.retrieval import CandidateRetriever
from termloom.lexicon.table import load_lexicon
from termloom.targets.index import TargetIndex

ScoredCandidates = list[tuple[AlignmentCandidate, list[float]]]
"""A name's candidates, each with the probability of each relation."""

_SYNONYM_WEIGHT, _PARAPHRASE_WEIGHT, _PARENT_WEIGHT = 0.7, 0.4, 0.7
_AGREEMENT_FACTOR, _DISAGREEMENT_FACTOR, _IS_PARENT_FACTOR = 2.5, 0.4, 0.1
_CLASS_MISMATCH_FACTOR = 0.03
_CONDITION_CLASSES = frozenset({"Disease", "Symptom", "Injury", "Lesion", "Condition"})
_NON_CONDITION_CLASSES = frozenset(
    "Anatomy BodyPart Cell Gene Substance BodySubstance Chemical Protein Drug Food Organism Person Animal Plant "
    "Microorganism Artifact Device Procedure".split()
)
_MIN_AGREEING_OVERLAP, _MAX_DISAGREEING_OVERLAP = 0.3, 0.05
_MIN_AGREEING_FACT_WEIGHT = 0.8
"""The weight of an atom that only the definition has, such as a gene symbol, or of a few common ones."""
_MIN_PROBABILITY, _MIN_PARENT_PROBABILITY = 0.05, 0.8


@dataclass
class MappingHypothesis:
    """A `candidate` with the `probabilities` of its relations to a term.

    The candidate was found for the label, unless `via_name` has the other name that retrieved it.
    """

    candidate: AlignmentCandidate
    probabilities: list[float]
    via_name: str = ""
    reasons: list[str] = field(default_factory=list)


def combine_evidence(
    term: SubjectTerm,
    candidates_by_name: dict[str, ScoredCandidates],
    index: TargetIndex,
    retriever: CandidateRetriever,
) -> list[MappingHypothesis]:
    """Return a hypothesis for each candidate of `term`. `candidates_by_name` must have all its names and
    parents.
    """
    hypotheses = {
        candidate.row: MappingHypothesis(candidate, list(probabilities))
        for candidate, probabilities in candidates_by_name[term.label]
    }
    for hypothesis in hypotheses.values():
        if _is_parent(term, hypothesis, candidates_by_name):
            same, broader, narrower = hypothesis.probabilities
            hypothesis.probabilities = [_IS_PARENT_FACTOR * same, broader + (1 - _IS_PARENT_FACTOR) * same, narrower]
    other_names = [(name, _SYNONYM_WEIGHT, SAME) for name in term.synonyms] + [
        (n, _PARAPHRASE_WEIGHT, SAME) for n in term.paraphrases
    ]
    for name, weight, relation in [*other_names, *((name, _PARENT_WEIGHT, BROADER) for name in term.parents)]:
        _add_name_evidence(hypotheses, name, candidates_by_name[name], weight, relation)
    if term.definition or term.parents or term.classes or term.fact_values:
        no_match_probability = 1 - sum(sum(hypothesis.probabilities) for hypothesis in hypotheses.values())
        for hypothesis in hypotheses.values():
            if max(hypothesis.probabilities) >= _MIN_PROBABILITY and _has_class_mismatch(term, hypothesis.candidate):
                hypothesis.probabilities = [
                    probability * _CLASS_MISMATCH_FACTOR for probability in hypothesis.probabilities
                ]
            if hypothesis.probabilities[SAME] >= _MIN_PROBABILITY:
                hypothesis.probabilities[SAME] *= (
                    _compare_definitions(term, hypothesis, index, retriever)
                    * _compare_parents(term, hypothesis, index)
                    * _compare_facts(term, hypothesis, retriever)
                )
        total = no_match_probability + sum(sum(hypothesis.probabilities) for hypothesis in hypotheses.values())
        for hypothesis in hypotheses.values():
            hypothesis.probabilities = [probability / total for probability in hypothesis.probabilities]
    return list(hypotheses.values())


def _add_name_evidence(
    hypotheses: dict[int, MappingHypothesis],
    name: str,
    scored_candidates: ScoredCandidates,
    weight: float,
    relation: int,
) -> None:
    """Move part of the probability that no candidate is equivalent to the concepts that are equivalent to
    `name`.
    """
    matches = [
        (candidate, weight * probabilities[SAME])
        for candidate, probabilities in scored_candidates
        if probabilities[SAME] >= 0.5
    ]
    for candidate, fraction in matches:
        if relation == BROADER and _is_root(candidate):
            continue
        remaining_probability = 1 - sum(hypothesis.probabilities[SAME] for hypothesis in hypotheses.values())
        for hypothesis in hypotheses.values():
            hypothesis.probabilities[1:] = [
                probability * (1 - fraction) for probability in hypothesis.probabilities[1:]
            ]
        hypothesis = hypotheses.setdefault(candidate.row, MappingHypothesis(candidate, [0.0] * 3, name))
        hypothesis.probabilities[relation] += remaining_probability * fraction
        if remaining_probability * fraction >= _MIN_PROBABILITY:
            hypothesis.reasons.append(f'its {"parent" if relation == BROADER else "other name"} "{name}" matches')


def _is_root(candidate: AlignmentCandidate) -> bool:
    """Return whether `candidate` is broader than everything. A concept of a flat list is not."""
    return not candidate.profile.parents and candidate.profile.child_count > 0


def _is_parent(
    term: SubjectTerm, hypothesis: MappingHypothesis, candidates_by_name: dict[str, ScoredCandidates]
) -> bool:
    """Return whether the concept of `hypothesis` is a parent of `term`, and has no name with the term's meaning."""
    label_atoms = analyze_name(term.label).atoms if term.parents else None
    return all(name.atoms != label_atoms for name in hypothesis.candidate.profile.names) and any(
        candidate.row == hypothesis.candidate.row and probabilities[SAME] >= _MIN_PARENT_PROBABILITY
        for parent in term.parents
        for candidate, probabilities in candidates_by_name[parent]
    )


def _compare_facts(term: SubjectTerm, hypothesis: MappingHypothesis, retriever: CandidateRetriever) -> float:
    """Return the odds factor for the term's fact values that the concept's definition names, beyond the label."""
    if not term.fact_values:
        return 1
    label_atoms, context = analyze_name(term.label).atoms, hypothesis.candidate.profile.context
    value_atoms = (compute_text_atoms(value) - label_atoms for value in term.fact_values)
    shared_atoms = set[str]().union(*(atoms for atoms in value_atoms if atoms <= context))
    if sum(map(retriever.weights.__getitem__, sorted(shared_atoms))) < _MIN_AGREEING_FACT_WEIGHT:
        return 1
    hypothesis.reasons.append("the facts agree")
    return _AGREEMENT_FACTOR


def _has_class_mismatch(term: SubjectTerm, candidate: AlignmentCandidate) -> bool:
    """Return whether `candidate` is a condition and `term` is not, as with an enzyme and its deficiency."""
    known_classes, label = set(term.classes) - {"Unknown"}, candidate.profile.names[0]
    if (
        not known_classes
        or not known_classes <= _NON_CONDITION_CLASSES
        or label.atoms == analyze_name(term.label).atoms
    ):
        return False
    return not _CONDITION_CLASSES.isdisjoint(load_lexicon().classes(label.text, "noun")[:1])


def _compare_definitions(
    term: SubjectTerm, hypothesis: MappingHypothesis, index: TargetIndex, retriever: CandidateRetriever
) -> float:
    """Return the odds factor for the overlap of the two definitions, ignoring the atoms of the term's label."""
    if not (term.definition and (definition := index[hypothesis.candidate.row].definition)):
        return 1
    label_atoms = analyze_name(term.label).atoms
    term_atoms, concept_atoms = (
        compute_text_atoms(term.definition) - label_atoms,
        compute_text_atoms(definition) - label_atoms,
    )
    total_weights = [
        sum(map(retriever.weights.__getitem__, sorted(atoms)))
        for atoms in (term_atoms & concept_atoms, term_atoms, concept_atoms)
    ]
    overlap = total_weights[0] / max(min(total_weights[1:]), 1)
    if overlap >= _MIN_AGREEING_OVERLAP:
        hypothesis.reasons.append("the definitions agree")
    return (
        _AGREEMENT_FACTOR
        if overlap >= _MIN_AGREEING_OVERLAP
        else _DISAGREEMENT_FACTOR
        if overlap <= _MAX_DISAGREEING_OVERLAP
        else 1
    )


def _compare_parents(term: SubjectTerm, hypothesis: MappingHypothesis, index: TargetIndex) -> float:
    profile = hypothesis.candidate.profile
    parents = {concept.id: concept for name in term.parents for concept in index.find_by_name(name)}
    if profile.id in parents:
        return 1
    if parents and any(
        parents[parent_id].parents for parent_id in parents.keys() & index.get_ancestors(profile.id, max_distance=4)
    ):
        hypothesis.reasons.append("the parents agree")
        return _AGREEMENT_FACTOR
    return 1
