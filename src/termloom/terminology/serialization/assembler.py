"""Assembly of all concepts' link results: which concepts are terms, their parents and their inheritance."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from functools import cache, cached_property
from itertools import chain

from msgspec import Struct

from termloom.core.hierarchy import find_reachable
from termloom.core.rdf_terms import format_iri
from termloom.terminology.fingerprints import compute_fingerprint, count_distinct_fingerprints
from termloom.terminology.hierarchy.derived_links import DerivedLink
from termloom.terminology.hierarchy.graph import TermHierarchy
from termloom.terminology.hierarchy.inheritance import InheritanceResolver
from termloom.terminology.identity.concepts import LinkedConcept
from termloom.terminology.identity.index_view import get_dependency_key
from termloom.terminology.results import CountName
from termloom.terminology.review.index_editor import ADDED
from termloom.terminology.serialization.blocks import IncrementalBlockWriter
from termloom.terminology.serialization.derived_links import iter_derived_link_lines
from termloom.terminology.serialization.descriptions import (
    EvidenceWriter,
    NodeLabel,
    format_concept_iri,
    iter_concept_lines,
    iter_definition_lines,
    iter_node_label_lines,
    iter_term_lines,
)
from termloom.terminology.serialization.ntriples import TRUE, TYPE
from termloom.terminology.statements.concept_linker import ConceptLinkResult

_INHERITS, _HERITABLE = format_iri("okr:inherits"), format_iri("okr:heritable")


class _ConceptUsage(Struct, frozen=True):
    """The `concepts` in the graph, the ids of those with a class, and the `node_labels` that each one writes."""

    concepts: dict[str, LinkedConcept] = {}
    typed_ids: set[str] = set()
    node_labels: dict[str, list[NodeLabel]] = {}


class TerminologyAssembler:
    """Writer of the block of each of `concepts` that is a term of `hierarchy`, has other names or is mentioned.

    `derivations` has the derived links by child and parent id. IRIs start with `base`. `terms` has the concepts that
    are terms.
    """

    def __init__(
        self,
        concepts: Collection[LinkedConcept],
        hierarchy: TermHierarchy,
        derivations: Mapping[str, Mapping[str, DerivedLink]],
        base: str,
    ) -> None:
        self._concepts, self._hierarchy, self._derivations, self._base = concepts, hierarchy, derivations, base
        self._get_inheritance_parents = cache(hierarchy.get_inheritance_parents)
        self._inheritance = InheritanceResolver(self._get_inheritance_parents, {})
        self._link_results: Mapping[str, ConceptLinkResult] = {}
        self._usage = _ConceptUsage()
        self.terms = [concept for concept in concepts if concept.id in hierarchy.terms]
        self._parents = {term.id: hierarchy.get_parents(term.id) for term in self.terms}

    @property
    def written_ids(self) -> Set[str]:
        """The ids of the concepts in the graph."""
        return self._usage.concepts.keys()

    def write_concepts(
        self,
        link_results: Mapping[str, ConceptLinkResult],
        fact_concept_ids: Iterable[str],
        dependency_hashes: Mapping[str, int],
        blocks: IncrementalBlockWriter,
        changed_ids: Set[str] = frozenset(),
    ) -> None:
        """Write the concepts to `blocks`, given their `link_results` and the `fact_concept_ids` that facts mention.

        `dependency_hashes` identifies unchanged blocks. A later call examines only the concepts with `changed_ids` or
        other link results, and those that they affect.
        """
        previous_usage, previous_results = self._usage, self._link_results
        self._link_results = link_results
        self._inheritance = InheritanceResolver(self._get_inheritance_parents, link_results)
        usage = self._usage = self._compute_usage(fact_concept_ids)
        affected_ids = set(changed_ids)
        if previous_usage.concepts:
            affected_ids |= self._find_affected_ids(previous_usage, previous_results)
        for id, concept in usage.concepts.items():
            previous_concept = previous_usage.concepts.get(id)
            if id in affected_ids or previous_concept is None or previous_concept.label is not concept.label:
                self._write_concept(concept, dependency_hashes, blocks)
            else:
                blocks.keep_block(get_dependency_key(id))

    def count_nodes(self) -> dict[CountName, int]:
        """Return the counts of the graph that `write_concepts` last wrote."""
        link_results = self._link_results.values()
        return {
            "definitions": sum(len(term.definitions) + len(term.texts) for term in self.terms),
            "unparsed": sum(link_result.unparsed_count for link_result in link_results),
            "terms": len(self.terms),
            "concepts": len(self.written_ids) + count_distinct_fingerprints(item.predicates for item in link_results),
            "instances": count_distinct_fingerprints(item.instances for item in link_results),
            "isa": sum(map(len, self._parents.values())),
            "statements": count_distinct_fingerprints(item.statements for item in link_results),
        }

    def _compute_usage(self, fact_concept_ids: Iterable[str]) -> _ConceptUsage:
        link_results = self._link_results
        typed_ids = set(fact_concept_ids).union(*(link_result.typed_ids for link_result in link_results.values()))
        used_ids = typed_ids.union(self._parents, *(link_result.untyped_ids for link_result in link_results.values()))
        concepts = {concept.id: concept for concept in self._concepts if concept.namings or concept.id in used_ids}
        for item in chain.from_iterable(link_result.implicit_concepts for link_result in link_results.values()):
            if item.id in used_ids and item.id not in concepts:
                concepts[item.id] = LinkedConcept(item.key, item.label, item.sense, id=item.id)
        node_labels, labeled_iris = defaultdict[str, list[NodeLabel]](list), set[str]()
        for id, link_result in link_results.items():
            for node_label in link_result.node_labels if id in concepts else ():
                if node_label.iri not in labeled_iris:  # The first term that uses a node labels it.
                    labeled_iris.add(node_label.iri)
                    node_labels[id].append(node_label)
        return _ConceptUsage(concepts, typed_ids, node_labels)

    def _find_affected_ids(
        self, previous: _ConceptUsage, previous_results: Mapping[str, ConceptLinkResult]
    ) -> set[str]:
        """Return the ids of the concepts whose block may differ from that of `previous` and `previous_results`."""
        labels, previous_labels = self._usage.node_labels, previous.node_labels
        relinked_ids = {id for id, result in self._link_results.items() if result is not previous_results[id]}
        return (self._usage.typed_ids ^ previous.typed_ids).union(
            (id for id in labels.keys() | previous_labels.keys() if labels.get(id) != previous_labels.get(id)),
            find_reachable(relinked_ids, lambda id: self._inheritance_children.get(id, ())),
        )

    @cached_property
    def _inheritance_children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for concept in self._concepts:
            for parent_id in self._get_inheritance_parents(concept.id):
                children[parent_id].append(concept.id)
        return children

    def _write_concept(
        self, concept: LinkedConcept, dependency_hashes: Mapping[str, int], blocks: IncrementalBlockWriter
    ) -> None:
        id, usage = concept.id, self._usage
        name, link_result, parents = get_dependency_key(id), self._link_results.get(id), self._parents.get(id)
        is_source = id in self._hierarchy.inheritance_sources
        heritable = [statement for statement, _ in link_result.heritable] if link_result and is_source else []
        inherited = self._inheritance.list_inherited_statements(id) if self._get_inheritance_parents(id) else []
        definition = concept.texts[-1].text if concept.texts else link_result.displayed_text if link_result else ""
        links = self._derivations.get(id, {})
        derived = [(parent, links[parent].method, links[parent].source) for parent in parents or () if parent in links]
        state = id in usage.typed_ids, parents, heritable, inherited, usage.node_labels.get(id, []), definition, derived
        fingerprint = compute_fingerprint(dependency_hashes.get(name, concept.label), state)
        blocks.write_if_changed(name, fingerprint, self._iter_concept_lines(concept, *state))

    def _iter_concept_lines(
        self,
        concept: LinkedConcept,
        has_class: bool,
        parents: list[str] | None,
        heritable: list[str],
        inherited: list[str],
        node_labels: list[NodeLabel],
        definition: str,
        derived_links: list[tuple[str, str, str]],
    ) -> Iterator[str]:
        base, iri = self._base, format_concept_iri(self._base, concept.id)
        for link in derived_links:
            yield from iter_derived_link_lines(concept.id, *link, base)
        if concept.rejected:
            concept = LinkedConcept(concept.key, concept.label)
        lines = list(iter_concept_lines(iri, concept, has_class=has_class))
        EvidenceWriter(base, lines).write_namings(iri, concept)
        if parents is not None:
            scheme, parent_iris = f"<{base}scheme>", [format_concept_iri(base, parent) for parent in parents]
            lines.append(f"{scheme} {TYPE} {format_iri('skos:ConceptScheme')} .")
            lines += iter_term_lines(iri, concept.label.text, parent_iris, definition, scheme)
            for added in concept.texts:
                lines += iter_definition_lines(f"<{base}definition/{added.key}>", iri, added.text, ADDED)
        lines += [f"{statement} {_HERITABLE} {TRUE} ." for statement in heritable]
        lines += [f"{iri} {_INHERITS} {statement} ." for statement in inherited]
        yield from chain(lines, *map(iter_node_label_lines, node_labels))
