"""Read access to a store by N-Triples terms, with a bounded cache, for exports of any size."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cache, lru_cache
from itertools import batched, filterfalse
from operator import methodcaller
from sys import intern

from pyoxigraph import DefaultGraph, Literal, NamedNode, QuerySolutions, Store

from termloom.core.rdf_terms import NAMESPACES, format_iri
from termloom.rdf.ntriples import serialize_triples, split_triple
from termloom.targets.records import XREF_PROPERTY

_CACHED_NODE_COUNT = 1 << 13
_MAX_POINT_LOOKUPS = 300
"""After this many lookups by one predicate, it is scanned into an index, which costs far less for each triple."""
_INDEXED_PREFIXES = (
    *(f"<{NAMESPACES[prefix]}" for prefix in ("skos", "dcterms", "schema", "relation")),
    f"<{XREF_PROPERTY}>",
    *map(format_iri, ("okr:status", "okr:alternative", "okr:heritable", "rdf:predicate")),
    *map(format_iri, ("rdfs:label", "oa:hasSource", "okr:defines", "okr:generality", "okr:review", "okr:layName")),
    *map(
        format_iri, ("okr:abbreviation", "okr:causedBy", "okr:causes", "okr:hasSymptom", "okr:locatedIn", "okr:treats")
    ),
)
"""The predicates that exports read of each term, definition or statement, without most of its other triples."""
_EVIDENCE_PATHS = ("fact/", "sentence/", "naming/")
"""The IRI paths of the nodes that `preload_triples` leaves in the store: they have most triples, and few are read."""
_PRELOADED_PREDICATES = frozenset(map(format_iri, ("okr:defines", "okr:scope", "okr:alternative", "rdf:subject")))
"""Predicates whose subjects are looked up by value, and that no such node has."""


def decode_term(term: str) -> str:
    """Return the IRI or the lexical form of the N-Triples `term`, or "" if `term` is empty."""
    if not term.startswith('"'):
        return term[1:-1]
    if "\\" not in term:
        return term[1 : term.rindex('"')]
    return str(json.loads(term[: term.rindex('"') + 1], strict=False))  # canonical N-Triples escapes are JSON's


class GraphView:
    """The default graph of `store`. Nodes and values are N-Triples terms, and a predicate is such a term or a CURIE.

    `get_properties(node)` returns the sorted values of `node` by predicate IRI. Callers must not modify them.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self.get_properties = lru_cache(_CACHED_NODE_COUNT)(self._load_properties)
        self._lookup_counts: Counter[tuple[str, bool]] = Counter()
        self._indexes: dict[tuple[str, bool], dict[str, tuple[str, ...]]] = {}
        self._instances: dict[str, set[str]] = {}
        self._preloaded: dict[str, list[str]] = {}
        self._evidence_prefixes: tuple[str, ...] = ()

    def preload_triples(self, lines: Iterable[str], base: str, omitted_predicates: Container[str]) -> None:
        """Hold most nodes in memory, given the `lines` of the whole graph, which may repeat, and its `base` IRI.

        For an export that reads most statements, one pass over `lines` is several times as fast as the store.
        Those nodes then have no values of `omitted_predicates`.
        """
        prefixes = tuple(f"<{base}{path}" for path in _EVIDENCE_PATHS)
        nodes, terms = defaultdict[str, list[str]](list), dict[str, str]()
        for line in filterfalse(methodcaller("startswith", prefixes), lines):
            subject, predicate, value = line[:-2].split(" ", 2)
            if predicate not in omitted_predicates:
                pair = terms.setdefault(predicate, predicate), terms.setdefault(value, value)
                nodes[terms.setdefault(subject, subject)] += pair
        self._preloaded, self._evidence_prefixes = nodes, prefixes

    def _is_preloaded(self, node: str) -> bool:
        return bool(self._preloaded) and not node.startswith(self._evidence_prefixes)

    def _get_index(self, predicate: str, *, is_inverse: bool) -> dict[str, tuple[str, ...]] | None:
        """Return the sorted values of `predicate` by subject, or the inverse, or None while lookups are cheaper."""
        key = predicate, is_inverse
        if key not in self._indexes and self._count_lookup(key):
            groups = defaultdict[str, list[str]](list)
            opposite = self._indexes.get((predicate, not is_inverse))
            if opposite is None:
                pairs = self.iter_pairs(predicate)
            else:
                pairs = (
                    (node, other) if is_inverse else (other, node) for node in opposite for other in opposite[node]
                )
            for subject, value in pairs:
                groups[intern(value if is_inverse else subject)].append(intern(subject if is_inverse else value))
            self._indexes[key] = {node: tuple(sorted(group)) for node, group in groups.items()}
        return self._indexes.get(key)

    def _count_lookup(self, key: tuple[str, bool]) -> bool:
        """Count a point lookup by `key`, and return whether there have been too many."""
        self._lookup_counts[key] += 1
        return self._lookup_counts[key] > _MAX_POINT_LOOKUPS

    def _load_properties(self, node: str) -> dict[str, list[str]]:
        properties: dict[str, list[str]] = {}
        if self._is_preloaded(node):
            for predicate, value in sorted(set(batched(self._preloaded.get(node, ()), 2, strict=True))):
                properties.setdefault(predicate, []).append(value)
        elif node.startswith("<"):
            quads = self.store.quads_for_pattern(NamedNode(node[1:-1]), None, None, DefaultGraph())
            for _, predicate, value in map(split_triple, sorted(serialize_triples(quads))):
                properties.setdefault(intern(predicate), []).append(value)
        return properties

    def get_values(self, node: str, predicate: str) -> list[str]:
        """Return the sorted values of `predicate` for `node`."""
        predicate, is_indexed = _resolve_predicate(predicate)
        if self._preloaded:
            return self.get_properties(node).get(predicate, [])
        index = self._indexes.get((predicate, False))
        if index is not None or (is_indexed and (index := self._get_index(predicate, is_inverse=False)) is not None):
            return list(index.get(node, ()))
        return self.get_properties(node).get(predicate, [])

    def get_value(self, node: str, predicate: str) -> str:
        """Return the first value of `predicate` for `node`, or ""."""
        return next(iter(self.get_values(node, predicate)), "")

    def get_text(self, node: str, predicate: str) -> str:
        """Return the first value of `predicate` for `node` as plain text, or ""."""
        return decode_term(self.get_value(node, predicate))

    def fetch_value(self, node: str, predicate: str) -> str:
        """Like `get_value`, but without loading and caching the other properties of `node`."""
        if not node.startswith("<"):
            return ""
        quads = self.store.quads_for_pattern(NamedNode(node[1:-1]), _to_node(predicate), None, DefaultGraph())
        return min((str(quad.object) for quad in quads), default="")

    def has_type(self, node: str, class_curie: str) -> bool:
        """Return whether `node` has the `rdf:type` `class_curie`."""
        if class_curie not in self._instances:
            if not self._count_lookup((class_curie, True)):
                return format_iri(class_curie) in self.get_values(node, "rdf:type")
            self._instances[class_curie] = set(self.list_instances(class_curie))
        return node in self._instances[class_curie]

    def list_instances(self, class_curie: str) -> list[str]:
        """Return the nodes with the `rdf:type` `class_curie`, in arbitrary order."""
        return [intern(node) for (node,) in self.iter_rows(f"?node {{ ?node a {format_iri(class_curie)} }}")]

    def find_subjects(self, predicate: str, value: str) -> list[str]:
        """Return the sorted nodes whose `predicate` has `value`, an IRI or a string literal."""
        predicate, _ = _resolve_predicate(predicate)
        if value.startswith("<") and (index := self._get_index(predicate, is_inverse=True)) is not None:
            return list(index.get(value, ()))
        text, language = decode_term(value), value.rpartition('"')[2].removeprefix("@")
        term = NamedNode(text) if value.startswith("<") else Literal(text, language=language or None)
        quads = self.store.quads_for_pattern(None, _to_node(predicate), term, DefaultGraph())
        return sorted(str(quad.subject) for quad in quads)

    def list_objects(self, predicate: str) -> list[str]:
        """Return the distinct values of `predicate`, in arbitrary order."""
        return [value for (value,) in self.iter_rows(f"DISTINCT ?value {{ [] {_to_node(predicate)} ?value }}")]

    def iter_pairs(self, predicate: str) -> Iterator[tuple[str, str]]:
        """Yield the subject and the value of each triple with `predicate`, in arbitrary order."""
        if self._preloaded and predicate in _PRELOADED_PREDICATES:
            return (
                (node, value)
                for node, terms in self._preloaded.items()
                if predicate in terms
                for value in {value for other, value in batched(terms, 2, strict=True) if other == predicate}
            )
        rows = self._select_solutions(f"?subject ?value {{ ?subject {_to_node(predicate)} ?value }}")
        return ((str(row[0]), str(row[1])) for row in rows)

    def iter_rows(self, selection: str) -> Iterator[Iterator[str]]:
        """Yield the terms of each solution of the SPARQL query that is `SELECT` followed by `selection`.

        Oxigraph reads each term of a result from disk, so this is faster than a pattern that returns whole quads.
        """
        return (map(str, row) for row in self._select_solutions(selection))

    def _select_solutions(self, selection: str) -> QuerySolutions:
        rows = self.store.query(f"SELECT {selection}", prefixes=dict(NAMESPACES))
        assert isinstance(rows, QuerySolutions)
        return rows


@cache
def _resolve_predicate(predicate: str) -> tuple[str, bool]:
    """Return `predicate` as an N-Triples term, and whether its values are worth an index."""
    term = predicate if predicate.startswith("<") else format_iri(predicate)
    return term, term.startswith(_INDEXED_PREFIXES)


def _to_node(predicate: str) -> NamedNode:
    return NamedNode(_resolve_predicate(predicate)[0][1:-1])
