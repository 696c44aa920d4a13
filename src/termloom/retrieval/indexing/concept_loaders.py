"""Loading of concepts from a knowledge base, from a target, or from both joined by their mappings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from msgspec.structs import replace
from pyoxigraph import DefaultGraph, Store

from termloom.alignment.curies import CurieMap
from termloom.alignment.subjects import build_subject_term
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import normalize_label
from termloom.retrieval.indexing.records import IndexConcept
from termloom.retrieval.indexing.word_features import (
    ANATOMY_CLASSES,
    CONDITION_CLASSES,
    get_noun_classes,
    get_zipf_frequency,
)
from termloom.storage.graph_nodes import GraphNode, expand_curie
from termloom.targets.identifiers import compress_iri
from termloom.targets.index import TargetIndex
from termloom.targets.records import TargetConcept
from termloom.targets.relations import ISA, PART_OF
from termloom.terminology.results import TermMapping

_RELATION_BY_ROLE = {
    "okr:isa": ISA,
    "okr:partOf": PART_OF,
    "okr:locatedIn": "located in",
    "okr:causedBy": "caused by",
    "okr:causes": "causes",
    "okr:hasSymptom": "has symptom",
    "okr:treats": "treats",
    "okr:loc": "located in",
    "okr:cause": "caused by",
    "okr:of": "of",
    "okr:with": "with",
}
_CLAUSE_ROLES = ("okr:ag", "okr:th", "okr:loc", "okr:cause", "okr:result", "okr:instr")
_RELATION_BY_MAPPING = {"close": "close to", "broad": ISA, "narrow": "includes", "related": "related to"}
_MEDICAL_CLASSES = (
    ANATOMY_CLASSES
    | CONDITION_CLASSES
    | set("Cell Gene BodySubstance Chemical Protein Drug Microorganism Procedure".split())
)
_COMMON_WORD_ZIPF = 3.5


def load_graph_concepts(graph: Store, namespace: str) -> list[IndexConcept]:
    """Return the concepts of `graph` in `namespace`: its terms, and the medical or rare nouns used in
    definitions.
    """

    @cache
    def get_objects_by_subject(predicate: str) -> dict[str, list[str]]:
        objects_by_subject = defaultdict(list)
        for quad in graph.quads_for_pattern(None, expand_curie(predicate), None, DefaultGraph()):
            objects_by_subject[quad.subject.value].append(quad.object.value)  # type: ignore[union-attr]
        return objects_by_subject

    def get_values(node: str, predicate: str) -> list[str]:
        return sorted(get_objects_by_subject(predicate).get(node, ()))

    seed_ids = get_objects_by_subject("okr:seedId")
    nouns = sorted(iri for iri in get_objects_by_subject("okr:key") if iri.startswith(namespace) or iri in seed_ids)
    labels = {iri: (get_values(iri, "skos:prefLabel") or [GraphNode(graph, iri).label])[0] for iri in nouns}
    terms = get_objects_by_subject("skos:prefLabel")
    id_by_concept_iri = {
        iri: f"concept:{iri.removeprefix(namespace)}" if iri.startswith(namespace) else seed_ids[iri][0]
        for iri in nouns
        if iri in terms or _is_medical(labels[iri])
    }
    ids = {
        node: id_by_concept_iri[parent_iris[0]]
        for node, parent_iris in get_objects_by_subject("okr:isa").items()
        if node not in labels and parent_iris[0] in id_by_concept_iri
    }
    ids |= id_by_concept_iri
    fillers_by_term: defaultdict[str, set[str]] = defaultdict(set)
    definitions_by_term: defaultdict[str, list[str]] = defaultdict(list)
    for role in _CLAUSE_ROLES:
        for clause in get_objects_by_subject(role).keys() - get_objects_by_subject("okr:neg").keys():
            for term in get_objects_by_subject("okr:scope").get(clause, ()):
                fillers_by_term[term].update(get_objects_by_subject(role)[clause])
    for definition, (term, *_) in get_objects_by_subject("okr:defines").items():
        definitions_by_term[term] += get_values(definition, "rdf:value")

    normalized_labels = {normalize_label(labels[iri]) for iri in id_by_concept_iri}

    def is_unused_label(name: str) -> bool:
        """Return False if `name` is a concept's label: two concepts that were not merged are not synonyms."""
        return normalize_label(name) not in normalized_labels

    def build_concept(iri: str) -> IndexConcept:
        roles = [(relation, filler) for role, relation in _RELATION_BY_ROLE.items() for filler in get_values(iri, role)]
        links: dict[str, str] = {}
        for relation, filler in roles + [("defined with", filler) for filler in sorted(fillers_by_term[iri])]:
            if filler in ids and ids[filler] != ids[iri]:
                links.setdefault(ids[filler], relation)
        abbreviations, preferred_definitions = get_values(iri, "okr:abbreviation"), get_values(iri, "skos:definition")
        return IndexConcept(
            id=ids[iri],
            iri=iri,
            label=labels[iri],
            synonyms=tuple(
                name for name in get_values(iri, "skos:altLabel") if name not in abbreviations and is_unused_label(name)
            ),
            abbreviations=tuple(abbreviations),
            loose=tuple(get_values(iri, "skos:hiddenLabel")),
            definitions=(
                *preferred_definitions,
                *sorted(text for text in definitions_by_term[iri] if text not in preferred_definitions),
            ),
            links=tuple((relation, id) for id, relation in links.items()),
        )

    return list(map(build_concept, id_by_concept_iri))


def _is_medical(noun: str) -> bool:
    return len(noun) > 2 and (
        not _MEDICAL_CLASSES.isdisjoint(get_noun_classes(noun)[:1])
        or " " in noun
        or get_zipf_frequency(noun) < _COMMON_WORD_ZIPF
    )


class TargetConceptLoader:
    """Iterable of the concepts of the target `index`, with CURIEs as ids."""

    def __init__(self, index: TargetIndex) -> None:
        self._index, self._curies = index, CurieMap()

    def __iter__(self) -> Iterator[IndexConcept]:
        return map(self._convert_concept, self._index)

    def join_terms(self, terms: Iterable[IndexConcept], mappings: Iterable[TermMapping]) -> Iterator[IndexConcept]:
        """Yield the target's concepts and the knowledge base's `terms`, joined by `mappings`.

        A term is merged into its exact match, under the target's id, and other mappings become links. Without a
        decision, a term is merged into the only concept that has its label as an exact name.
        """
        decisions_by_iri = defaultdict(list)
        for mapped in mappings:
            iri = mapped.decision.object
            if target_concept := next(
                filter(None, map(self._index.get, (mapped.decision.id, compress_iri(iri), iri))), None
            ):
                decisions_by_iri[mapped.iri].append((mapped.decision, self._get_curie(target_concept)))
        terms, target_id_by_term = list(terms), {}
        homonyms = {term.id.partition("_")[0] for term in terms if "_" in term.id}
        for term in terms:
            exact_ids = [
                id
                for decision, id in decisions_by_iri[term.iri]
                if decision.relation == "exact" and not decision.denied
            ]
            if not exact_ids and term.id.partition("_")[0] not in homonyms:
                exact_ids = [
                    id
                    for id in self._find_unique_name_match(term.label)
                    if id not in [id for _, id in decisions_by_iri[term.iri]]
                ]
            if exact_ids:
                target_id_by_term[term.id] = exact_ids[0]
        terms_by_target_id = defaultdict(list)
        for term in terms:
            links = [(relation, target_id_by_term.get(id, id)) for relation, id in term.links]
            links += [
                (_RELATION_BY_MAPPING.get(d.relation, "close to"), id)
                for d, id in decisions_by_iri[term.iri]
                if not d.denied
            ]
            term = replace(term, links=tuple(links))
            if term.id in target_id_by_term:
                terms_by_target_id[target_id_by_term[term.id]].append(term)
            else:
                yield term
        for concept in self:
            for term in terms_by_target_id.get(concept.id, ()):
                concept = _merge_term(concept, term)
            yield concept

    def _find_unique_name_match(self, label: str) -> list[str]:
        candidates = (
            []
            if is_acronym(label)
            else self._index.find_by_name(label) or self._index.find_by_name(normalize_label(label))
        )
        normalized_label = normalize_label(label)
        matches = [concept for concept in candidates if normalize_label(concept.label) == normalized_label] or [
            concept
            for concept in candidates
            if any(s.scope == "exact" and normalize_label(s.text) == normalized_label for s in concept.synonyms)
        ]
        return [self._get_curie(matches[0])] if len(matches) == 1 else []

    def _get_curie(self, concept: TargetConcept) -> str:
        return self._curies.compress(_get_iri(concept), concept.id if concept.iri else "")

    def _convert_concept(self, concept: TargetConcept) -> IndexConcept:
        exact_synonyms = [synonym for synonym in concept.synonyms if synonym.scope == "exact"]
        links = dict.fromkeys((*((ISA, id) for id in concept.parents), *concept.links))
        return IndexConcept(
            id=self._get_curie(concept),
            iri=_get_iri(concept),
            label=concept.label,
            synonyms=tuple(synonym.text for synonym in exact_synonyms if synonym.type != "abbreviation"),
            abbreviations=tuple(synonym.text for synonym in exact_synonyms if synonym.type == "abbreviation"),
            loose=tuple(
                s.text for s in concept.synonyms if s.scope in ("narrow", "related") and s.type != "disparaged"
            ),
            definitions=(concept.definition,) if concept.definition else (),
            links=tuple((relation, self._curies.compress(id) if "://" in id else id) for relation, id in links),
        )


def _get_iri(concept: TargetConcept) -> str:
    return concept.iri or build_subject_term(concept.label).iri


def _merge_term(concept: IndexConcept, term: IndexConcept) -> IndexConcept:
    return replace(
        concept,
        synonyms=tuple(dict.fromkeys((*concept.synonyms, term.label, *term.synonyms))),
        abbreviations=concept.abbreviations + term.abbreviations,
        loose=concept.loose + term.loose,
        definitions=concept.definitions + term.definitions,
        links=tuple(link for link in dict.fromkeys(concept.links + term.links) if link[1] != concept.id),
        same=(*concept.same, term.iri),
    )
