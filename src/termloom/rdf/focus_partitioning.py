"""Partitioning of focus nodes into classes that a shape cannot distinguish, so pySHACL checks one of each.

A node's *signature* under a shape is everything that the shape's constraints can observe of it. For
`sh:class C`, it is whether the node is a C; for `sh:node S`, its signature under S; for a property shape,
the number of values with each signature, capped at one more than the largest count in the shape. By
induction on the shape, nodes with equal signatures conform or fail together. This module validates
nothing itself. Where a constraint could observe anything (SPARQL, a custom component, a recursive shape),
a node's signature is the node itself, and pySHACL validates every node.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache

from termloom.core.hierarchy import find_reachable
from termloom.core.rdf_terms import NAMESPACES, format_iri
from termloom.rdf.ntriples import RDF_TYPE
from termloom.rdf.triple_index import TripleIndex, to_rdflib

SignatureFunction = Callable[[str], Hashable]
PathFunction = Callable[[str], Sequence[str]]

_SH = f"<{NAMESPACES['sh']}"
_COUNT_PARAMETERS = ("minCount", "maxCount", "qualifiedMinCount", "qualifiedMaxCount")
_PAIR_PARAMETERS = ("equals", "disjoint", "lessThan", "lessThanOrEquals")
_TARGET_PARAMETERS = ("targetNode", "targetClass", "targetSubjectsOf", "targetObjectsOf")
_ANNOTATION_PARAMETERS = ("name", "description", "message", "severity", "order", "group", "defaultValue", "deactivated")
_NON_VALUE_PARAMETERS = frozenset(
    {
        *_COUNT_PARAMETERS,
        *_PAIR_PARAMETERS,
        *_TARGET_PARAMETERS,
        *_ANNOTATION_PARAMETERS,
        "path",
        "flags",
        "ignoredProperties",
    }
)
"""Parameters that do not constrain an individual value."""
_PATH_OPERATORS = (
    "rdf:first",
    *(f"sh:{kind}Path" for kind in ("inverse", "alternative", "zeroOrMore", "oneOrMore", "zeroOrOne")),
)
_INTEGER_PATTERN = re.compile(rf'"(?:0|[1-9][0-9]{{0,17}})"\^\^{re.escape(format_iri("xsd:integer"))}')


class _OpaqueShapeError(Exception):
    """The shape may depend on any property of a node, so no signature can be compiled for it."""


class FocusNodePartitioner:
    """Groups the nodes of `data` by signature under `shapes`. `opaque_shapes` use custom constraint components."""

    def __init__(self, data: TripleIndex, shapes: TripleIndex, opaque_shapes: Iterable[str]) -> None:
        self._data, self._shapes, self._opaque_shapes = data, shapes, set(opaque_shapes)
        self._signature_functions: dict[str, SignatureFunction] = {}
        self._get_instances = cache(self._find_instances)

    def partition(self, shape: str, classes: Iterable[str]) -> list[list[str]]:
        """Return the focus nodes of `shape`, grouped by signature. `classes` are its explicit and implicit targets."""
        nodes = set(self._shapes.get_objects(shape, "sh:targetNode")).union(
            *map(self._get_instances, classes),
            *map(self._data.get_forward_edges, self._shapes.get_objects(shape, "sh:targetSubjectsOf")),
            *map(self._data.get_inverse_edges, self._shapes.get_objects(shape, "sh:targetObjectsOf")),
        )
        get_signature, groups = self._get_signature_function(shape), dict[Hashable, list[str]]()
        for node in nodes:
            groups.setdefault(get_signature(node), []).append(node)
        return list(groups.values())

    def _find_instances(self, class_iri: str) -> set[str]:
        subclasses = find_reachable([class_iri], lambda subclass: self._data.get_subjects("rdfs:subClassOf", subclass))
        return {node for subclass in subclasses for node in self._data.get_inverse_edges(RDF_TYPE).get(subclass, ())}

    def _get_signature_function(self, shape: str) -> SignatureFunction:
        if shape not in self._signature_functions:
            self._signature_functions[shape] = str  # A recursive reference to this shape gets the identity signature.
            try:
                self._signature_functions[shape] = self._compile_shape(shape)
            except _OpaqueShapeError:
                return str
        return self._signature_functions[shape]

    def _compile_shape(self, shape: str) -> SignatureFunction:
        if shape in self._opaque_shapes:
            raise _OpaqueShapeError
        parameters = {
            predicate[len(_SH) : -1]: edges[shape]
            for predicate, edges in self._shapes.edges.items()
            if predicate.startswith(_SH) and shape in edges
        }
        get_value_signature = _combine_signatures(
            [
                self._compile_constraint(key, value, shape)
                for key in parameters
                if key not in _NON_VALUE_PARAMETERS
                for value in parameters[key]
            ]
        )
        pairs = [
            (key, self._data.get_forward_edges(value)) for key in _PAIR_PARAMETERS for value in parameters.get(key, ())
        ]
        if "path" not in parameters and not pairs:
            return get_value_signature
        path = self._compile_path(parameters["path"][0], ()) if "path" in parameters else lambda node: (node,)
        max_count = (
            max([1, *(self._parse_count(value) for key in _COUNT_PARAMETERS for value in parameters.get(key, ()))]) + 1
        )

        def compute_signature(node: str) -> Hashable:
            values = path(node)
            if len(values) < 2:
                signature: Hashable = (get_value_signature(values[0]),) if values else ()
            else:
                signature = frozenset(
                    (value_signature, min(count, max_count))
                    for value_signature, count in Counter(map(get_value_signature, values)).items()
                )
            if not pairs:
                return signature
            return signature, *[
                _compute_pair_signature(key, values, other_edges.get(node, ())) for key, other_edges in pairs
            ]

        return compute_signature

    def _compile_constraint(self, parameter: str, value: str, shape: str) -> SignatureFunction:
        match parameter:
            case "class":
                return self._get_instances(value).__contains__
            case "nodeKind":
                return lambda node: node[0]
            case "datatype":
                return _compute_datatype_signature
            case "languageIn" | "uniqueLang":
                return _get_literal_suffix
            case "in":
                return frozenset(self._read_rdf_list(value)).__contains__
            case "hasValue":
                return value.__eq__
            case "minLength" | "maxLength":
                bound = self._parse_count(value)
                return lambda node: (node[0], max(-1, min(1, len(_get_lexical_form(node)) - bound)))
            case "pattern" if not self._shapes.get_objects(shape, "sh:flags"):
                pattern = re.compile(_get_lexical_form(value))
                return lambda node: (_compute_datatype_signature(node), bool(pattern.search(_get_lexical_form(node))))
            case "pattern" | "minInclusive" | "maxInclusive" | "minExclusive" | "maxExclusive":
                return str
            case "closed":
                return lambda node: tuple(
                    tuple(edges[node]) if predicate == RDF_TYPE else predicate
                    for predicate, edges in self._data.edges.items()
                    if node in edges
                )
            case "node" | "not" | "property" | "qualifiedValueShape":
                return self._get_signature_function(value)
            case "and" | "or" | "xone":
                return _combine_signatures(
                    [self._get_signature_function(member) for member in self._read_rdf_list(value)]
                )
        raise _OpaqueShapeError

    def _compile_path(self, node: str, enclosing_paths: tuple[str, ...]) -> PathFunction:
        if node[0] == "<":
            edges = self._data.get_forward_edges(node)
            return lambda start: edges.get(start, ())
        operand_count = sum(len(self._shapes.get_objects(node, operator)) for operator in _PATH_OPERATORS)
        if node in enclosing_paths or operand_count != 1:  # pySHACL decides what an ambiguous path means
            raise _OpaqueShapeError
        for predicate in self._shapes.get_objects(node, "sh:inversePath"):
            if predicate[0] == "<":
                inverse_edges = self._data.get_inverse_edges(predicate)
                return lambda start: inverse_edges.get(start, ())
        enclosing_paths = (*enclosing_paths, node)
        if self._shapes.get_objects(node, "rdf:first"):
            return _compose_paths([self._compile_path(member, enclosing_paths) for member in self._read_rdf_list(node)])
        for alternatives in self._shapes.get_objects(node, "sh:alternativePath"):
            paths = [self._compile_path(member, enclosing_paths) for member in self._read_rdf_list(alternatives)]
            return lambda start: list({value for path in paths for value in path(start)})
        for kind in ("zeroOrMore", "oneOrMore", "zeroOrOne"):
            for inner_path in self._shapes.get_objects(node, f"sh:{kind}Path"):
                return _build_repeated_path(kind, self._compile_path(inner_path, enclosing_paths))
        raise _OpaqueShapeError

    def _read_rdf_list(self, head: str) -> list[str]:
        cells = [head]
        while rest := self._shapes.get_objects(cells[-1], "rdf:rest"):
            if len(rest) > 1 or rest[0] in cells:
                raise _OpaqueShapeError
            cells.append(rest[0])
        return [member for cell in cells for member in self._shapes.get_objects(cell, "rdf:first")]

    def _parse_count(self, value: str) -> int:
        if not _get_lexical_form(value).isdecimal():
            raise _OpaqueShapeError
        return int(_get_lexical_form(value))


def _combine_signatures(functions: list[SignatureFunction]) -> SignatureFunction:
    return functions[0] if len(functions) == 1 else lambda node: tuple([function(node) for function in functions])


def _compose_paths(steps: list[PathFunction]) -> PathFunction:
    def evaluate_path(start: str) -> Sequence[str]:
        nodes = {start}
        for step in steps:
            nodes = {value for node in nodes for value in step(node)}
        return list(nodes)

    return evaluate_path


def _build_repeated_path(kind: str, step: PathFunction) -> PathFunction:
    if kind == "zeroOrOne":
        return lambda start: list({start, *step(start)})
    return lambda start: list(find_reachable([start] if kind == "zeroOrMore" else step(start), step))


def _compute_pair_signature(parameter: str, values: Sequence[str], other_values: Sequence[str]) -> Hashable:
    if parameter == "equals":
        return set(values) == set(other_values)
    if parameter == "disjoint":
        return set(values).isdisjoint(other_values)
    pairs = frozenset((a, b) for a in values for b in other_values)
    if all(_INTEGER_PATTERN.fullmatch(term) for pair in pairs for term in pair):
        return frozenset((int(_get_lexical_form(a)) < int(_get_lexical_form(b)), a == b) for a, b in pairs)
    return pairs


def _get_literal_suffix(node: str) -> str:
    """Return the language or datatype suffix of a literal `node`, or else the character that marks its kind."""
    return node[node.rindex('"') :] if node[0] == '"' else node[0]


def _compute_datatype_signature(node: str) -> str:
    """Return the suffix of `node`, or all of a typed literal, whose text determines whether it is well-formed."""
    suffix = _get_literal_suffix(node)
    return node if "^" in suffix and not _INTEGER_PATTERN.fullmatch(node) else suffix


def _get_lexical_form(node: str) -> str:
    if node[0] == "<":
        return node[1:-1]
    return node[1 : node.rindex('"')] if node[0] == '"' and "\\" not in node else str(to_rdflib(node))
