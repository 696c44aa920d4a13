"""The OKR triples of an export: the subgraph of a selection, and selectors in the Web Annotation model."""

from collections.abc import Iterable, Iterator

from termloom.core.hierarchy import find_reachable
from termloom.core.rdf_terms import NAMESPACES, format_iri
from termloom.rdf.graph_view import GraphView
from termloom.rdf.ntriples import RDF_TYPE, format_triple, split_triple
from termloom.rdf.selection import CROSS_REFERENCES, TermSelection
from termloom.rdf.skos_profile import iter_deprecation_lines, iter_skos_term_lines

_SKOS_PREFIX = f"<{NAMESPACES['skos']}"
_ISA, _SUB, _INHERITS, _TREATS, _SCOPE, _STATES, _TOPIC = (
    format_iri(f"okr:{name}") for name in ("isa", "sub", "inherits", "treats", "scope", "states", "topic")
)
_HAS_SELECTOR, _EXACT, _START, _END = (format_iri(f"oa:{name}") for name in ("hasSelector", "exact", "start", "end"))


def iter_subset_lines(selection: TermSelection, scheme: str) -> Iterator[str]:
    """Yield the N-Triples lines of the terms in `selection`, as members of `scheme`, with all that they refer to.

    An unselected concept that they mention keeps its label, keys and classes, and is no term. Lines may repeat.
    """
    graph, mentioned_concepts = selection.graph, set[str]()
    for term in selection.terms:
        subgraph = _TermSubgraph(selection, term)
        yield from iter_skos_term_lines(selection, term, scheme)
        yield from subgraph.iter_term_lines()
        for node in subgraph.nodes:
            if graph.has_type(node, "okr:Concept"):
                mentioned_concepts.add(node)
            else:
                yield from subgraph.iter_node_lines(node)
    for concept in mentioned_concepts:
        for predicate in ("rdf:type", "rdfs:label", "okr:key"):
            values = set(graph.get_values(concept, predicate)) - {format_iri("skos:Concept")}
            yield from (format_triple(concept, predicate, value) for value in values)
    yield from iter_deprecation_lines(selection)


class _TermSubgraph:
    """The `nodes` that are reachable from the definitions, statements, facts and names of `term` in `selection`."""

    def __init__(self, selection: TermSelection, term: str) -> None:
        self._selection, self._graph, self._term = selection, selection.graph, term
        graph, content = selection.graph, selection.get_content(term)
        self._statements = content.statements
        stated = set[str]().union(*(graph.get_values(node, "okr:states") for node in content.definitions))
        start_nodes = [
            *content.definitions,
            *content.statements,
            *content.facts,
            *graph.find_subjects("okr:names", term),
            *graph.find_subjects("okr:topic", term),
            *(
                link
                for link in graph.find_subjects("okr:child", term)
                if graph.get_value(link, "okr:parent") in selection
            ),
            *(node for statement in content.statements - stated for node in self._find_evidence(statement)),
        ]
        self.nodes = find_reachable(start_nodes, self._iter_successors)

    def _find_evidence(self, statement: str) -> list[str]:
        """Return the term's definitions that state `statement` or, as for an implied parent, those of other terms."""
        definitions = self._graph.find_subjects("okr:states", statement)
        return [node for node in definitions if self._graph.get_value(node, "okr:defines") == self._term] or definitions

    def _iter_successors(self, node: str) -> Iterator[str]:
        if not self._graph.has_type(node, "okr:Concept"):
            for predicate, values in self._graph.get_properties(node).items():
                if predicate not in CROSS_REFERENCES and predicate not in (_STATES, RDF_TYPE):
                    yield from (value for value in values if value.startswith("<"))

    def iter_node_lines(self, node: str) -> Iterator[str]:
        """Yield the triples of `node`, which is no concept, without those that point out of the selection."""
        for predicate, values in self._graph.get_properties(node).items():
            if predicate == _SCOPE:
                values = [self._term] if node in self._statements else []
            elif predicate == _TOPIC:
                values = [value for value in values if value in self._selection]
            elif predicate == _STATES or predicate in CROSS_REFERENCES:
                values = [value for value in values if value in self.nodes or self._is_selected_statement(value)]
            yield from (f"{node} {predicate} {value} ." for value in values)

    def iter_term_lines(self) -> Iterator[str]:
        """Yield the term's triples outside SKOS. A direct triple is retained only with its statement or fact."""
        selection, graph, term = self._selection, self._graph, self._term
        for parent in selection.get_parents(term):
            yield from (f"{term} {_ISA} {parent} .", f"{parent} {_SUB} {term} .")
        fact_triples = set(selection.iter_fact_triples(term))
        for predicate, values in graph.get_properties(term).items():
            if predicate == _INHERITS:
                values = list(filter(self._is_selected_statement, values))
            elif predicate.startswith(_SKOS_PREFIX) or predicate in (_ISA, _SUB):
                values = []
            elif predicate.startswith((f"<{NAMESPACES['schema']}", f"<{NAMESPACES['relation']}")):
                values = [value for value in values if (predicate, value) in fact_triples]
            else:
                values = [value for value in values if value in self.nodes or not graph.get_properties(value)]
            yield from (f"{term} {predicate} {value} ." for value in values)
        for subject in graph.find_subjects("okr:treats", term):
            if (format_iri("schema:possibleTreatment"), subject) in fact_triples:
                yield f"{subject} {_TREATS} {term} ."

    def _is_selected_statement(self, statement: str) -> bool:
        return any(
            term in self._selection and statement in self._selection.get_content(term).statements
            for term in self._graph.get_values(statement, "okr:scope")
        )


def split_selectors(lines: Iterable[str], graph: GraphView, base: str) -> Iterator[str]:
    """Yield `lines` of `graph`, whose base IRI is `base`, with two selectors of one type in place of each stored one.

    The store has one node for a sentence's text and offsets. That node remains only where a fact cites it.
    """
    sentence_prefix = f"<{base}sentence/"
    selectors = {selector for _, selector in graph.iter_pairs("oa:hasSelector")}
    cited_selectors = {node for node, _ in graph.iter_pairs("prov:wasQuotedFrom") if node in selectors}
    for line in lines:
        if sentence_prefix not in line:
            yield line
            continue
        subject, predicate, value = split_triple(line)
        if predicate == _HAS_SELECTOR:
            for kind, class_curie in (("quote", "oa:TextQuoteSelector"), ("position", "oa:TextPositionSelector")):
                yield f"{subject} {predicate} {value[:-1]}-{kind}> ."
                yield format_triple(f"{value[:-1]}-{kind}>", "rdf:type", format_iri(class_curie))
        elif subject not in selectors:
            yield line
        elif predicate != RDF_TYPE:
            if predicate in (_EXACT, _START, _END):
                yield f"{subject[:-1]}-{'quote' if predicate == _EXACT else 'position'}> {predicate} {value} ."
            if subject in cited_selectors:
                yield line
