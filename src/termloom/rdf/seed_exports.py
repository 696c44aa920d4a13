"""What a seed changes in an export: its further annotations, its licensed text, and the export of additions alone."""

from collections.abc import Container, Iterable, Iterator
from itertools import chain

from pyoxigraph import RdfFormat, Store

from termloom.core.rdf_terms import format_english_literal, format_iri, format_literal
from termloom.rdf.graph_view import GraphView, decode_term
from termloom.rdf.ntriples import RDF_TYPE, format_triple, split_triple
from termloom.rdf.selection import TermSelection
from termloom.targets.identifiers import parse_licensed_code
from termloom.targets.records import OBO_IN_OWL, XREF_PROPERTY, TargetConcept
from termloom.terminology.names import name_key
from termloom.terminology.seed.vocabulary import Seed

_DEFINITION, _ARTICLE_DEFINITION = format_iri("skos:definition"), format_iri("okr:articleDefinition")
_LABEL, _KEY = format_iri("rdfs:label"), format_iri("okr:key")
_PREFERRED_LABELS = {_LABEL, format_iri("skos:prefLabel")}
_ALTERNATIVE_LABELS = set(map(format_iri, ("skos:altLabel", "okr:layName", "okr:abbreviation")))
_INTERNAL_PREDICATES = set(map(format_iri, ("okr:localId", "okr:lastSegment", "okr:articleLabel")))
_MEMBERSHIP_PREDICATES = set(map(format_iri, ("skos:inScheme", "skos:topConceptOf", "skos:prefLabel")))
_PARENT_PREDICATES = set(map(format_iri, ("skos:broader", "rdfs:subClassOf")))
_NARROWER, _HAS_TOP_CONCEPT, _CONCEPT = map(format_iri, ("skos:narrower", "skos:hasTopConcept", "skos:Concept"))
_TOP_CONCEPT_OF = format_iri("skos:topConceptOf")
_ADDED_CONTENT_PREDICATES = ("okr:defines", "okr:factOf")


class SeedExport:
    """The part of `seed` in an export of `store`, whose triples are `lines`.

    With `is_additions_only`, what the seed has is left out. Unless `has_licensed_text` is set, so are the labels and
    definitions of its UMLS and SNOMED CT concepts. The export must read `store` and `lines` from this object.
    """

    def __init__(
        self, seed: Seed, store: Store, lines: Iterable[str], *, is_additions_only: bool, has_licensed_text: bool
    ) -> None:
        self._seed, self._graph, self._is_additions_only = seed, GraphView(store), is_additions_only
        self._sources = {node: seed[decode_term(id)].source for node, id in self._graph.iter_pairs("okr:seedId")}
        self._withheld_terms = {
            node for node, source in self._sources.items() if not has_licensed_text and parse_licensed_code(source.id)
        }
        self.store, self.lines = store, lines
        if is_additions_only or self._withheld_terms:
            self.store, self.lines = Store(), list(self._remove_seed_text(lines))
            self.store.load("\n".join(self.lines), RdfFormat.N_TRIPLES)

    def restrict_selection(self, selection: TermSelection) -> None:
        """For an export of additions, remove from the terms of `selection` those to which nothing was added."""
        if self._is_additions_only:
            selection.terms = [term for term in selection.terms if self._has_additions(selection.graph, term)]

    def filter_lines(
        self, lines: Iterable[str], selection: TermSelection, profile: str, generated_schemes: Container[str]
    ) -> Iterable[str]:
        """Return the `lines` of `selection` in `profile` as they are published.

        The seed's triples about `generated_schemes`, which the export itself describes, are omitted.
        """
        if not self._sources:
            return lines
        lines = (line for line in lines if self._is_published(*split_triple(line), profile))
        if self._is_additions_only or profile == "owl":
            return lines
        return chain(self._add_annotations(lines, selection), self._iter_scheme_lines(selection, generated_schemes))

    def _iter_scheme_lines(self, selection: TermSelection, generated_schemes: Container[str]) -> Iterator[str]:
        """Yield the triples of the seed's schemes, except `generated_schemes`, with the top concepts in `selection`."""
        for subject, predicate, value in self._seed.load_scheme_triples():
            scheme, term = (value, subject) if predicate == _TOP_CONCEPT_OF else (subject, value)
            is_top_link = predicate in (_TOP_CONCEPT_OF, _HAS_TOP_CONCEPT)
            if scheme not in generated_schemes and (not is_top_link or self._is_top_concept(term, selection)):
                yield f"{subject} {predicate} {value} ."

    def _is_top_concept(self, term: str, selection: TermSelection) -> bool:
        """Return whether `term`, a top concept in the seed, is in `selection` and has not gained its first parent."""
        source = self._sources.get(term)
        return source is not None and term in selection and (bool(source.parents) or not selection.get_parents(term))

    def _remove_seed_text(self, lines: Iterable[str]) -> Iterator[str]:
        """Yield `lines` without the seed's synonyms, definitions and, for additions, codes, or its withheld labels."""
        for line in lines:
            subject, predicate, value = split_triple(line)
            source, is_withheld = self._sources.get(subject), subject in self._withheld_terms
            if not source or not (is_withheld or self._is_additions_only):
                yield line
            elif predicate == _ARTICLE_DEFINITION:
                yield f"{subject} {_DEFINITION} {value} ."
            elif is_withheld and predicate in _PREFERRED_LABELS and value == format_english_literal(source.label):
                label = self._graph.get_text(subject, "okr:articleLabel") or source.id
                yield f"{subject} {predicate} {format_english_literal(label)} ."
                yield f"{subject} {_KEY} {format_literal(name_key(label))} ."
            elif not self._is_removed_value(subject, source, predicate, value):
                yield line

    def _is_removed_value(self, term: str, source: TargetConcept, predicate: str, value: str) -> bool:
        if predicate == _DEFINITION:
            return value == format_english_literal(source.definition)
        if predicate in _ALTERNATIVE_LABELS:
            is_promoted = term in self._withheld_terms and value == self._graph.get_value(term, "okr:articleLabel")
            return is_promoted or value in map(format_english_literal, source.names)
        if predicate == _KEY:
            return term in self._withheld_terms and decode_term(value) in map(name_key, source.names)
        return self._is_additions_only and (
            predicate == f"<{XREF_PROPERTY}>" or (predicate, value) in source.annotations
        )

    def _has_additions(self, graph: GraphView, term: str) -> bool:
        if term not in self._sources or graph.get_value(term, "okr:review"):
            return True
        return any(graph.find_subjects(predicate, term) for predicate in _ADDED_CONTENT_PREDICATES) or any(
            predicate in _ALTERNATIVE_LABELS or predicate.endswith("Match>") for predicate in graph.get_properties(term)
        )

    def _is_published(self, subject: str, predicate: str, value: str, profile: str) -> bool:
        if predicate in _INTERNAL_PREDICATES:
            return False
        if not self._is_additions_only:
            return True
        if predicate in _PARENT_PREDICATES or predicate == _NARROWER:
            child, parent = (value, subject) if predicate == _NARROWER else (subject, value)
            return not (self._has_seed_iri(child) and self._has_seed_iri(parent)) or (
                self._sources[parent].id not in self._sources[child].parents
            )
        if predicate == _HAS_TOP_CONCEPT:
            return not self._has_seed_iri(value)
        is_in_seed = (
            predicate in _MEMBERSHIP_PREDICATES
            or (predicate, value) == (RDF_TYPE, _CONCEPT)
            or (predicate == _LABEL and profile == "owl")
        )
        return not (is_in_seed and self._has_seed_iri(subject))

    def _has_seed_iri(self, node: str) -> bool:
        return node in self._sources and bool(self._sources[node].iri)

    def _add_annotations(self, lines: Iterable[str], selection: TermSelection) -> Iterator[str]:
        """Yield `lines`, then the seed's triples that the graph does not store, and the articles' definitions."""
        yield from lines
        for term in selection.terms:
            if (source := self._sources.get(term)) and term not in self._withheld_terms:
                yield from (f"{term} {predicate} {value} ." for predicate, value in source.annotations)
                for synonym in source.synonyms:
                    if synonym.scope != "exact":
                        predicate = f"<{OBO_IN_OWL}has{synonym.scope.title()}Synonym>"
                        yield f"{term} {predicate} {format_english_literal(synonym.text)} ."
                for xref in self._graph.get_properties(term).get(f"<{XREF_PROPERTY}>", ()):
                    yield f"{term} <{XREF_PROPERTY}> {xref} ."
                for text in () if selection.is_reviewed_only else self._graph.get_values(term, "okr:articleDefinition"):
                    yield format_triple(term, "skos:definition", text)
