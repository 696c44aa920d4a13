"""SHACL validation with pySHACL, and a report that gives the concept, rule and sentence of each finding."""

import logging
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import rdflib
from pyshacl import ShapesGraph, Validator
from pyshacl.pytypes import SHACLExecutor
from rdflib.namespace import OWL, SH

from termloom.core.errors import TermloomError
from termloom.core.hierarchy import find_reachable
from termloom.core.rdf_terms import NAMESPACES, format_iri
from termloom.core.resources import SHAPES_DIRECTORY
from termloom.rdf import formats
from termloom.rdf.focus_partitioning import FocusNodePartitioner
from termloom.rdf.ntriples import split_triple
from termloom.rdf.triple_index import TripleIndex, from_rdflib, to_rdflib

_UNSUPPORTED_FEATURES = ("target", "rule", "expression", "js", "entailment")
_LIST_LINKS = ("rdf:first", "rdf:rest")
_SHAPE_LINKS = (
    "sh:property",
    "sh:node",
    "sh:not",
    "sh:and",
    "sh:or",
    "sh:xone",
    "sh:qualifiedValueShape",
    *_LIST_LINKS,
)
_MAX_EVIDENCE_DISTANCE = 8


@dataclass(frozen=True, slots=True, order=True)
class ValidationFinding:
    """One validation result. `concept` is the term's label; `sentence` and `source` are its evidence, if any."""

    severity: str
    rule: str
    concept: str
    node: str
    path: str
    value: str
    message: str
    sentence: str
    source: str


@dataclass(frozen=True, slots=True)
class ValidationReport:
    """The outcome of validation. As in SHACL, data `conforms` only if there is no finding of any severity.

    `graph` is the standard SHACL report. `idle` are the `shapes` files whose targets matched no node.
    """

    conforms: bool
    findings: list[ValidationFinding]
    shapes: tuple[Path, ...]
    idle: tuple[Path, ...]
    graph: rdflib.Graph = field(repr=False, compare=False)

    @property
    def violations(self) -> list[ValidationFinding]:
        """The findings that are more severe than a warning."""
        return [finding for finding in self.findings if finding.severity not in ("warning", "info")]

    def lines(self) -> list[str]:
        """Return the standard SHACL report as sorted N-Triples lines."""
        return sorted(f"{' '.join(map(from_rdflib, triple))} ." for triple in self.graph)


def validate_triples(
    read_lines: Callable[[], Iterable[str]],
    shape_files: Iterable[Path],
    prefixes: Mapping[str, str],
    *,
    vocabulary_lines: Sequence[str] = (),
    data_prefixes: Mapping[str, str] | None = None,
) -> ValidationReport:
    """Validate the N-Triples from `read_lines` against `shape_files`, and return a report that uses `prefixes`.

    The bundled shapes also see `vocabulary_lines`. Other shapes see only those that give the superclasses of a class
    in the data. SPARQL constraints may use `data_prefixes` and the prefixes of `shape_files`.
    Raises `TermloomError` if the shapes are unreadable, invalid or use an unsupported feature.
    """
    files, query_prefixes = tuple(shape_files), dict[str, str]()
    with _disable_rdflib_warnings():
        lines_by_file = {path: _read_shapes(path, query_prefixes) for path in files}
        query_prefixes |= data_prefixes or {}
        shape_lines = [line for file_lines in lines_by_file.values() for line in file_lines]
        data = TripleIndex(chain(read_lines(), vocabulary_lines))
        shapes, graph = TripleIndex(shape_lines), rdflib.Graph()
        graph += (tuple(map(to_rdflib, split_triple(line))) for line in shape_lines)  # type: ignore[misc]
        _add_imported_declarations(graph)
        for prefix, namespace in prefixes.items():
            graph.bind(prefix, namespace)
        bundled_nodes = {
            split_triple(line)[0] for path in files if SHAPES_DIRECTORY in path.parents for line in lines_by_file[path]
        }
        try:
            shapes_graph = ShapesGraph(graph)
            bundled = [shape for shape in shapes_graph.shapes if from_rdflib(shape.node) in bundled_nodes]
            custom = [shape for shape in shapes_graph.shapes if from_rdflib(shape.node) not in bundled_nodes]
            conforms, results, used_shapes = True, list[Any](), set[str]()
            for group in filter(None, (bundled, custom)):
                index = data if group is bundled else _index_with_superclasses(read_lines, vocabulary_lines)
                view = index.as_rdflib_graph(prefixes, query_prefixes)
                for shape_node, passed, shape_results in _run_shapes(group, index, view, shapes, shapes_graph):
                    conforms &= passed
                    results += shape_results
                    used_shapes.add(shape_node)
            report: rdflib.Graph = Validator.create_validation_report(shapes_graph, conforms, results)[0]
        except (RuntimeError, re.error, ValueError) as error:  # pySHACL's errors, and features that it lacks
            cause = " ".join(str(getattr(error, "message", error)).split())
            raise TermloomError(f"The shapes cannot be used: {cause}") from error
        builder = _FindingBuilder(data, shapes, report, prefixes)
        findings = sorted(builder.build_finding(result) for result in report.objects(None, SH.result))
    unused_files = tuple(
        path
        for path, file_lines in lines_by_file.items()
        if used_shapes.isdisjoint(split_triple(line)[0] for line in file_lines)
    )
    return ValidationReport(conforms, findings, files, unused_files, report)


@contextmanager
def _disable_rdflib_warnings() -> Iterator[None]:
    """Suppress the traceback that rdflib logs for each ill-formed literal, which the shapes report instead."""
    logger = logging.getLogger("rdflib.term")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _read_shapes(path: Path, prefixes: dict[str, str]) -> list[str]:
    lines = formats.read_rdf(path, prefixes)
    predicates = {split_triple(line)[1] for line in lines}
    for feature in _UNSUPPORTED_FEATURES:
        if format_iri(f"sh:{feature}") in predicates:
            raise TermloomError(f"{path}: sh:{feature} is not supported. Use SHACL Core or sh:sparql.")
    return lines


def _add_imported_declarations(graph: rdflib.Graph) -> None:
    """Copy each `sh:declare` in `graph` to the `sh:prefixes` nodes that import it, since pySHACL ignores imports."""
    for node in set(graph.objects(None, SH.prefixes)):
        for imported in list(graph.transitive_objects(node, OWL.imports)):
            for declaration in list(graph.objects(imported, SH.declare)):
                graph.add((node, SH.declare, declaration))


def _index_with_superclasses(read_lines: Callable[[], Iterable[str]], vocabulary_lines: Sequence[str]) -> TripleIndex:
    """Return an index of `read_lines()` and of the `vocabulary_lines` that give the superclasses of its classes."""
    vocabulary, subclass_of = TripleIndex(vocabulary_lines), format_iri("rdfs:subClassOf")
    superclasses = vocabulary.get_forward_edges(subclass_of)
    used_classes = {value for line in read_lines() if (value := line[:-2].split(" ", 2)[2]) in superclasses}
    subclass_lines = (
        f"{subclass} {subclass_of} {superclass} ."
        for subclass in find_reachable(used_classes, lambda node: superclasses.get(node, ()))
        for superclass in superclasses.get(subclass, ())
    )
    return TripleIndex(chain(read_lines(), subclass_lines))


def _run_shapes(
    selected: list[Any], data: TripleIndex, view: rdflib.Graph, shapes: TripleIndex, graph: ShapesGraph
) -> Iterator[tuple[str, bool, list[Any]]]:
    """Run pySHACL's loop, but validate a group of equivalent nodes in full only if its first member fails.

    Yield the shape, the verdict and the results for each group of focus nodes of the `selected` shapes.
    """
    partitioner = FocusNodePartitioner(
        data, shapes, (from_rdflib(shape.node) for shape in graph.shapes if shape.find_custom_constraints())
    )
    executor = SHACLExecutor()
    for shape in selected:
        _, classes, implicit, *_ = shape.target()
        for representative, *rest in partitioner.partition(
            from_rdflib(shape.node), map(from_rdflib, [*classes, *implicit])
        ):
            passed, results = shape.validate(executor, view, [to_rdflib(representative)])
            if rest and not passed:
                results += shape.validate(executor, view, list(map(to_rdflib, rest)))[1]
            yield from_rdflib(shape.node), passed, results


class _FindingBuilder:
    def __init__(
        self, data: TripleIndex, shapes: TripleIndex, report: rdflib.Graph, prefixes: Mapping[str, str]
    ) -> None:
        self._data, self._shapes, self._report, self._prefixes = data, shapes, report, prefixes
        roles = (
            f"<{NAMESPACES['okr']}",
            format_iri("rdf:object"),
            format_iri("oa:hasSelector"),
            format_iri("oa:hasSource"),
        )
        self._roles = [predicate for predicate in data.edges if predicate.startswith(roles)]

    def build_finding(self, result: rdflib.term.Node) -> ValidationFinding:
        """Return the finding for the SHACL `result` node."""
        node, path, value, shape, severity = (
            "" if (term := self._report.value(result, key)) is None else from_rdflib(term)
            for key in (SH.focusNode, SH.resultPath, SH.value, SH.sourceShape, SH.resultSeverity)
        )
        evidence = self._find_evidence(node, shape)
        defined_terms = [
            *self._data.get_objects(evidence, "okr:defines"),
            *self._data.get_objects(evidence, "okr:names"),
        ]
        concept = node if self._data.get_objects(node, "skos:prefLabel") else min(defined_terms, default=node)
        return ValidationFinding(
            severity=severity[:-1].rpartition("#")[2].lower(),
            rule=self._get_rule_name(shape),
            concept=self._get_text_at_path(concept, "skos:prefLabel") or self._get_text_at_path(concept, "rdfs:label"),
            node=self._compress_term(node),
            path=self._compress_term(path) if path.startswith("<") else "",
            value=self._compress_term(value) if value != node else "",
            message=" ".join(sorted(map(str, self._report.objects(result, SH.resultMessage)))),
            sentence=self._get_text_at_path(evidence, "oa:hasSelector", "oa:exact"),
            source=self._get_text_at_path(evidence, "oa:hasSource", "dcterms:identifier"),
        )

    def _find_enclosing_shapes(self, shape: str) -> list[str]:
        return [
            enclosing_shape
            for link in _SHAPE_LINKS
            for enclosing_shape in self._shapes.get_subjects(link, shape)
            if shape[0] == "_"
        ]

    def _get_rule_name(self, shape: str) -> str:
        """Return the name of `shape` or, if it has none, of the named shape that contains it."""
        named_shapes = (
            candidate for candidate in find_reachable([shape], self._find_enclosing_shapes) if candidate[0] == "<"
        )
        for candidate in (shape, *sorted(named_shapes)):
            if names := self._shapes.get_objects(candidate, "sh:name"):
                return str(to_rdflib(min(names)))
            if candidate[0] == "<":
                return re.split("[#/:]", candidate[1:-1].rstrip("/"))[-1]
        return "an unnamed shape"

    def _find_evidence(self, node: str, shape: str) -> str:
        """Return the definition nearest to `node`, preferring one that states the role that `shape` targets."""
        data, enclosing_shapes = self._data, find_reachable([shape], self._find_enclosing_shapes)
        frontier = set[str]()
        for target, position in (("sh:targetSubjectsOf", "rdf:subject"), ("sh:targetObjectsOf", "rdf:object")):
            for role in (
                role for candidate in enclosing_shapes for role in self._shapes.get_objects(candidate, target)
            ):
                frontier.update(
                    link
                    for link in data.get_subjects(position, node)
                    if role in data.get_objects(link, "rdf:predicate")
                )
                frontier.update(
                    data.get_inverse_edges(role).get(node, ()) if position == "rdf:object" and not frontier else ()
                )
        frontier = frontier or {node}
        for _ in range(_MAX_EVIDENCE_DISTANCE):
            candidates = [
                *frontier,
                *(candidate for term in frontier for candidate in data.get_subjects("okr:defines", term)),
            ]
            if evidence_nodes := [
                candidate
                for candidate in candidates
                if data.get_objects(candidate, "okr:defines") or data.get_objects(candidate, "okr:names")
            ]:
                return min(evidence_nodes)
            frontier = {
                referrer
                for candidate in frontier
                for role in self._roles
                for referrer in data.get_inverse_edges(role).get(candidate, ())
            }
            frontier = set(sorted(frontier)[:100])
        return ""

    def _get_text_at_path(self, node: str, *path: str) -> str:
        nodes = [node]
        for step in path:
            nodes = [value for subject in nodes for value in self._data.get_objects(subject, step)]
        return str(to_rdflib(min(nodes))) if nodes else ""

    def _compress_term(self, term: str) -> str:
        for prefix, namespace in self._prefixes.items():
            if term.startswith(f"<{namespace}"):
                return f"{prefix}:{term[len(namespace) + 1 : -1]}"
        return term
