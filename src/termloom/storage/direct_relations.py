"""Materialization of the direct relations, such as `okr:causedBy`, each by the CONSTRUCT query of its name.

The queries are slow on the full graph, so after a small change they run on a subgraph. This requires that
from a term they reach only: its statements; the definitions that state those, and the parents that these
state; the class, status, keys and heads of a filler or parent; and the keys of a head. A class or key
must occur literally in the query.

Linking writes the same properties for facts. A triple that it has written is not derived again.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache

from pyoxigraph import Literal, NamedNode, Quad, QueryTriples, RdfFormat, Store, parse

from termloom.core.rdf_terms import VOCABULARIES
from termloom.core.resources import OKR
from termloom.storage.fingerprints import RELATION_QUERIES_DIRECTORY

_MAX_SUBGRAPH_STATEMENTS = 4000
"""A subgraph with more statements is as slow to query as the full graph."""
_TYPE, _OBJECT = (NamedNode(VOCABULARIES["rdf"] + name) for name in ("type", "object"))
_SCOPE, _STATES, _DEFINES, _CONTRADICTS, _ISA, _KEY, _STATUS, _PREPOSITION = (
    NamedNode(OKR + name)
    for name in ("scope", "states", "defines", "contradicts", "isa", "key", "status", "preposition")
)


@cache
def _load_queries() -> dict[NamedNode, str]:
    return {
        NamedNode(OKR + file.stem): file.read_text("utf-8") for file in sorted(RELATION_QUERIES_DIRECTORY.glob("*.rq"))
    }


@cache
def _get_query_constants() -> set[str]:
    """Return the local names and string literals that occur in the queries."""
    return {name or text for query in _load_queries().values() for name, text in re.findall(r':(\w+)|"(.*?)"', query)}


def derive_relations(
    store: Store, changed_quads: Collection[Quad] | None = None, previous_lines: Iterable[str] = ()
) -> list[str]:
    """Add the direct relations to `store`, and return their N-Triples lines.

    Given the added or removed `changed_quads`, update the relations in `previous_lines` incrementally.
    """
    source, terms = store, None if changed_quads is None else _find_affected_terms(store, changed_quads)
    if terms is not None and len(statements := _find_subjects(store, _SCOPE, terms)) <= _MAX_SUBGRAPH_STATEMENTS:
        source = _extract_subgraph(store, terms, statements)
    lines, previous_quads = [], list(parse("\n".join(previous_lines), RdfFormat.N_TRIPLES, lenient=True))
    for relation, query in _load_queries().items():
        triples = source.query(query)
        assert isinstance(triples, QueryTriples)
        old_quads = {quad for quad in previous_quads if quad.predicate == relation}.difference(changed_quads or ())
        derived_quads = (Quad(triple.subject, triple.predicate, triple.object) for triple in triples)
        new_quads = {quad for quad in derived_quads if quad in old_quads or quad not in store}
        if terms is not None and source is not store:
            new_quads = {quad for quad in new_quads if quad.subject in terms} | {
                quad for quad in old_quads if quad.subject not in terms
            }
        for quad in old_quads - new_quads:
            store.remove(quad)
        store.extend(new_quads - old_quads)
        lines += sorted(f"{quad} ." for quad in new_quads)
    return lines


def _find_affected_terms(store: Store, changed_quads: Iterable[Quad]) -> set[NamedNode]:
    """Return the terms from which a query may reach one of `changed_quads`."""
    nodes, fillers, rekeyed_nodes = set[NamedNode](), set[NamedNode](), set[NamedNode]()
    for quad in changed_quads:
        subject, predicate, value = quad.subject, quad.predicate, quad.object
        assert isinstance(subject, NamedNode) and isinstance(value, NamedNode | Literal)
        if predicate in (_TYPE, _KEY):
            if value.value.rpartition("#")[2] in _get_query_constants():
                (rekeyed_nodes if predicate == _KEY else fillers).add(subject)
        elif predicate in (_ISA, _STATUS):
            fillers.add(subject)
        elif predicate.value.rpartition("#")[2] in _get_query_constants():
            nodes.add(subject)
            if predicate in (_SCOPE, _STATES, _CONTRADICTS) and isinstance(value, NamedNode):
                nodes.add(value)
    nodes |= _find_subjects(store, _STATES, _find_subjects(store, _OBJECT, rekeyed_nodes))
    fillers |= _find_subjects(store, _ISA, rekeyed_nodes)
    referrers = {
        quad.subject
        for filler in fillers
        for quad in store.quads_for_pattern(None, None, filler)
        if quad.predicate.value.rpartition("#")[2] in _get_query_constants() and isinstance(quad.subject, NamedNode)
        if quad.predicate not in (_ISA, _SCOPE)
    }
    nodes |= fillers
    return nodes | _find_objects(store, _SCOPE, nodes | referrers) | _find_objects(store, _DEFINES, nodes)


def _extract_subgraph(store: Store, terms: set[NamedNode], statements: set[NamedNode]) -> Store:
    prepositional = [
        statement for statement in statements if any(store.quads_for_pattern(statement, _PREPOSITION, None))
    ]
    states_quads = _find_quads(store, _STATES, _find_subjects(store, _STATES, prepositional))
    quads = _find_quads(store, None, statements | _get_object_nodes(states_quads))
    fillers = _get_object_nodes(quad for quad in quads if quad.predicate != _SCOPE) | terms
    heads = _find_quads(store, _ISA, fillers)
    quads += (
        _find_quads(store, _TYPE, fillers)
        + _find_quads(store, _STATUS, fillers)
        + _find_quads(store, _KEY, fillers | _get_object_nodes(heads))
    )
    subgraph = Store()
    subgraph.extend(states_quads + quads + heads)
    return subgraph


def _find_quads(store: Store, predicate: NamedNode | None, subjects: Iterable[NamedNode]) -> list[Quad]:
    return [quad for subject in subjects for quad in store.quads_for_pattern(subject, predicate, None)]


def _get_object_nodes(quads: Iterable[Quad]) -> set[NamedNode]:
    return {value for quad in quads if isinstance(value := quad.object, NamedNode)}


def _find_objects(store: Store, predicate: NamedNode, subjects: Iterable[NamedNode]) -> set[NamedNode]:
    return _get_object_nodes(_find_quads(store, predicate, subjects))


def _find_subjects(store: Store, predicate: NamedNode, objects: Iterable[NamedNode]) -> set[NamedNode]:
    quads = (quad for value in objects for quad in store.quads_for_pattern(None, predicate, value))
    return {subject for quad in quads if isinstance(subject := quad.subject, NamedNode)}
