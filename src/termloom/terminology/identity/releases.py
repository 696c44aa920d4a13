"""Stability of released IRIs: each goes to the concept that now has its name, or is deprecated."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from termloom.nlp.normalization import normalize_label, to_american_spelling
from termloom.terminology.drafts import build_label
from termloom.terminology.identity.concepts import UNSPECIFIED_SENSE, ConceptIndex, LinkedConcept
from termloom.terminology.results import ReleasedTerm


def to_released_term(concept: LinkedConcept) -> ReleasedTerm:
    """Return the record of `concept` that a release stores."""
    return ReleasedTerm(concept.id, concept.label.text, tuple(concept.get_name_keys()), concept.get_summary().keys)


def assign_released_ids(
    index: ConceptIndex, released: Sequence[ReleasedTerm]
) -> list[tuple[ReleasedTerm, list[LinkedConcept]]]:
    """Give the id of each term in `released` to its successor in `index`.

    Returns the remaining terms, each with the concepts that may replace it.
    """
    if not released:
        return []
    latest = {term.id: _update_keys(term) for term in released}
    for term in latest.values():
        if (
            term.id.endswith(f"_{UNSPECIFIED_SENSE}")
            and (main_sense := index.by_name.get(term.keys[0]))
            and main_sense.semantic_groups
        ):
            index.add(LinkedConcept(term.keys[0], build_label(term.label), UNSPECIFIED_SENSE, revived=True))
    concepts_by_key: dict[str, list[LinkedConcept]] = defaultdict(list)
    for concept in index.concepts:
        for key in concept.get_name_keys():
            concepts_by_key[key].append(concept)
    assigned_ids: dict[LinkedConcept, str] = {}
    unresolved = []
    for term in latest.values():
        named_concepts = concepts_by_key.get(term.keys[0], ())
        if len(named_concepts) == 1 and named_concepts[0].id == term.id and not named_concepts[0].rejected:
            assigned_ids[named_concepts[0]] = term.id
        else:
            unresolved.append(term)
    definition_keys = {key for term in unresolved for key in term.definitions}
    for concept in index.concepts:
        for _, definition in concept.definitions:
            if definition.key in definition_keys:
                concepts_by_key[definition.key].append(concept)
    successors = {term.id: _find_successors(term, index, concepts_by_key) for term in unresolved}
    for term in unresolved:
        if not successors[term.id] and term.keys[0] not in index.by_name and "_" not in term.id:
            # Other definitions may still use the word.
            successors[term.id] = [index.add(LinkedConcept(term.keys[0], build_label(term.label), revived=True))]
    # A concept keeps its current id in preference to receiving another released id.
    for term in sorted(
        unresolved, key=lambda term: [candidate.id for candidate in successors[term.id][:1]] != [term.id]
    ):
        for successor in successors[term.id][:1]:
            if term.id not in successor.absorbed:
                assigned_ids.setdefault(successor, term.id)
    index.by_id |= dict.fromkeys(latest) | {id: concept for concept, id in assigned_ids.items()}
    for concept in index.concepts:
        if concept in assigned_ids:
            concept.id = assigned_ids[concept]
        elif concept.id in latest:
            index.assign_id(concept)
    used_ids = set(assigned_ids.values())
    return [(term, successors[term.id]) for term in unresolved if term.id not in used_ids]


def _update_keys(term: ReleasedTerm) -> ReleasedTerm:
    """Return `term` with current name keys in place of the legacy keys that an earlier release stored."""
    label_keys = {normalize_label(term.label, legacy=True): normalize_label(term.label)}
    return replace(term, keys=tuple(label_keys.get(key) or to_american_spelling(key) for key in term.keys))


def _find_successors(
    released: ReleasedTerm, index: ConceptIndex, concepts_by_key: dict[str, list[LinkedConcept]]
) -> list[LinkedConcept]:
    """Return the concepts with the main name or definitions of `released`, best first, else its other names."""
    main_key = released.keys[0]
    by_definition = [concept for key in released.definitions for concept in concepts_by_key.get(key, ())]
    by_main_name = concepts_by_key.get(main_key, [])
    if "_" in released.id and not by_definition:
        by_main_name = [
            concept for concept in by_main_name if concept.id == released.id or released.id in concept.absorbed
        ]
    by_other_name = [index.by_name[key] for key in released.keys[1:] if key in index.by_name and not key.isupper()]
    successors = [
        concept for concept in dict.fromkeys(by_main_name + by_definition or by_other_name) if not concept.rejected
    ]
    return sorted(
        successors,
        key=lambda successor: (
            successor not in by_main_name,
            -by_definition.count(successor),
            successor.id != released.id,
            successor.sense,
            successor.id,
        ),
    )
