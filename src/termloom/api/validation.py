"""Validation of a terminology against SHACL shapes, and with an OWL reasoner."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.publication import list_export_lines
from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import StrPath, check_output_path
from termloom.core.rdf_terms import NAMESPACES, format_iri
from termloom.core.resources import SHAPES_DIRECTORY
from termloom.rdf import formats, owl, reasoning
from termloom.rdf.exports import load_vocabulary_lines, read_subclass_lines
from termloom.rdf.ntriples import split_triple
from termloom.storage.source_file_index import iter_source_paths
from termloom.targets.memory_graphs import open_as_path
from termloom.terminology.vocabulary import prefixes

if TYPE_CHECKING:
    import rdflib

    from termloom.rdf.validation import ValidationReport

Paths = Iterable[str | Path]


def validate(
    file: StrPath | rdflib.Graph | None = None,
    kb: StrPath | None = None,
    *,
    shapes: Paths = (),
    report: str | Path | None = None,
) -> ValidationReport:
    """Validate `file` (a path or a graph), or else `kb` (default: `terminology`), and return the report.

    The shapes are the bundled ones, those that `kb` was built with, and `shapes`. The standard SHACL report is
    written to the path `report`, if given. Raises `TermloomError` if `file` has no triples, and
    `UsageError` if `report` is an input or a file of a knowledge base.
    """
    from termloom.rdf import validation

    if isinstance(file, KnowledgeBase):
        file, kb = None, file
    has_file = file not in (None, "")
    syntax = formats.resolve_syntax(str(report or "ttl"))
    shape_files, prefix_map = [Path(path) for path in shapes], prefixes()
    if report:
        file_paths = [Path(file)] if isinstance(file, str | Path) else []
        input_paths = formats.list_rdf_files([SHAPES_DIRECTORY, *shape_files])
        check_output_path(
            report, chain(file_paths, input_paths, iter_source_paths(kb if has_file else kb or "terminology"))
        )
    data_prefixes: dict[str, str] = {}
    lines = _read_triples(file, data_prefixes) if file is not None and has_file else []
    with KnowledgeBase(kb or "terminology") if kb or not has_file else nullcontext() as knowledge_base:
        if knowledge_base is not None:
            shape_files, prefix_map = [*knowledge_base.settings.shapes, *shape_files], knowledge_base.prefixes
        shape_paths = formats.list_rdf_files(shape_files)
        shape_files = list({path.read_bytes() if path.is_file() else path: path for path in shape_paths}.values())
        prefix_map |= {"sh": NAMESPACES["sh"]}
        result = validation.validate_triples(
            lines.__iter__ if has_file or knowledge_base is None else knowledge_base.iter_triple_lines,
            [*_list_shipped_shapes(lines), *shape_files],
            prefix_map,
            vocabulary_lines=load_vocabulary_lines() + read_subclass_lines(shape_files),
            data_prefixes=data_prefixes,
        )
    if report:
        with formats.open_output(report) as stream:
            formats.write_rdf(result.lines(), stream, syntax, prefixes=prefix_map)
    return result


def _list_shipped_shapes(file_lines: list[str]) -> list[Path]:
    """Return the bundled shape files that apply to the N-Triples `file_lines`, which are empty for a knowledge base."""
    shipped_files = list(formats.list_rdf_files([SHAPES_DIRECTORY]))
    if owl.has_fact_annotations(file_lines):  # An OWL class has no semantic class as its rdf:type.
        from termloom.extraction.facts.constraints import SHIPPED_FACT_SHAPES_PATH

        shipped_files.remove(SHIPPED_FACT_SHAPES_PATH)
    return shipped_files


def reason(
    file: StrPath | rdflib.Graph | None = None,
    kb: StrPath = "terminology",
    *,
    axioms: Paths = (),
    timeout: float | None = None,
    memory: int = 2000,
) -> reasoning.ReasoningResult:
    """Run HermiT on `file` (a path or a graph), or else the OWL profile of `kb`, plus `axioms`; return the result.

    `timeout` is in seconds, and `memory` in MB. Imports are never followed. Raises `UsageError` if `file` was
    exported in a profile other than `owl`.
    """
    reasoning.find_java()
    axiom_lines = [line for path in axioms for line in _read_triples(path)]
    lines = list_export_lines(kb, "owl") if file is None else _read_triples(file)
    if file is not None and any(split_triple(line)[1] == format_iri("okr:baseIRI") for line in lines):
        raise UsageError(f"{file}: its terms are not OWL classes. Export it with --profile owl.")
    return reasoning.classify_ontology(lines + axiom_lines, timeout=timeout, memory_mb=memory)


def _read_triples(source: StrPath | rdflib.Graph, declared_prefixes: dict[str, str] | None = None) -> list[str]:
    with open_as_path(source) as path:
        if lines := formats.read_rdf(path, declared_prefixes):
            return lines
        raise TermloomError(f"{path}: it holds no triples, so there is nothing to check")
