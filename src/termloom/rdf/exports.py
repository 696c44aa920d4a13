"""Export of a terminology as RDF: the triples of one profile, streamed in a stable order, with dataset metadata."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from urllib.parse import quote

from pyoxigraph import NamedNode, RdfFormat, parse
from xxhash import xxh3_64_intdigest

from termloom.core.external_sort import iter_sorted_lines
from termloom.core.rdf_terms import NAMESPACES, format_iri, format_literal
from termloom.core.resources import ONTOLOGIES_DIRECTORY
from termloom.rdf import okr_profile, owl
from termloom.rdf.export_options import ExportOptions
from termloom.rdf.ntriples import RDF_TYPE, format_triple, serialize_triples, split_triple
from termloom.rdf.seed_exports import SeedExport
from termloom.rdf.selection import TermSelection
from termloom.rdf.skos_profile import iter_skos_profile
from termloom.rdf.source_redaction import iter_lines_without_sources, remove_secrets

PROFILES = ("okr", "skos", "owl")
VOCABULARY_FILES = tuple(ONTOLOGIES_DIRECTORY / f"{stem}.ttl" for stem in ("okr", "classes", "relations"))

_NON_XML_ESCAPE_PATTERN = re.compile(r"\\(?:\\|([bf]|u00(?:0[0-8BCEF]|1[0-9A-F])|uFFF[EF]))")
_AXIOM_SORT_PREFIX = "~"
"""Sorts after every subject, so that the anonymous axioms come last."""


def iter_export_lines(
    selection: TermSelection, profile: str, options: ExportOptions, source: SeedExport, shapes: Iterable[Path]
) -> Generator[str]:
    """Yield the distinct N-Triples lines of `selection` in `profile`, one of `PROFILES`, as `options` specify.

    The metadata comes first, and triples that share a blank node are adjacent. `source` has the triples of
    the whole graph. The subclass triples in the `shapes` files are included because the shapes test them.
    """
    header = set(map(_replace_control_characters, _iter_metadata_lines(profile, options)))
    lines = _iter_profile_lines(selection, profile, options, source.lines, shapes)
    generated_schemes = {f"<{base}scheme>" for base in (options.base, options.stored_base)}
    lines = iter(source.filter_lines(lines, selection, profile, generated_schemes))
    if options.base != options.stored_base:
        lines = (f"{' '.join(map(options.rebase_node, split_triple(line)))} ." for line in lines)
    scheme_title_prefix = f"<{options.base}scheme> {format_iri('dcterms:title')} "
    lines = (
        _replace_control_characters(line) if "\\" in line else line
        for line in lines
        if line not in header and not line.startswith(scheme_title_prefix)
    )
    if profile == "owl":
        yield from _iter_ontology_lines(header, lines, options)
        return
    triple_count = 0
    with closing(iter_sorted_lines(lines)) as body:
        for line in chain(sorted(header), body):
            triple_count += 1
            yield line
    yield format_triple(f"<{options.base}dataset>", "void:triples", format_literal(triple_count + 1))


def _iter_profile_lines(
    selection: TermSelection, profile: str, options: ExportOptions, graph_lines: Iterable[str], shapes: Iterable[Path]
) -> Iterator[str]:
    graph, base = selection.graph, options.stored_base
    scheme = f"<{base}scheme>"
    lines: Iterable[str]
    if profile == "owl":
        if not selection.is_subset:
            graph.preload_triples(graph_lines, base, owl.UNREAD_PREDICATES)
        lines = owl.iter_owl_profile(selection, has_sources=options.has_sources)
    elif profile == "skos":
        lines = iter_skos_profile(selection, scheme)
    elif selection.is_subset:
        lines = okr_profile.iter_subset_lines(selection, scheme)
    else:
        pairs = graph.iter_pairs("skos:topConceptOf")
        lines = chain(graph_lines, (format_triple(scheme, "skos:hasTopConcept", term) for term, scheme in pairs))
    if options.has_sources:
        lines = remove_secrets(lines, graph)
    else:
        lines = iter_lines_without_sources(lines, base, selection.withheld_nodes)
    if profile != "okr":
        return iter(lines)
    lines = okr_profile.split_selectors(lines, graph, base) if options.has_sources else lines
    return chain(lines, load_vocabulary_lines(), read_subclass_lines(shapes))


def _iter_ontology_lines(header: set[str], lines: Iterable[str], options: ExportOptions) -> Iterator[str]:
    """Yield `header` with a version IRI, and then `lines`. Without a version, a checksum of `lines` stands for it."""
    checksum = 0

    def add_sort_key(line: str) -> str:
        nonlocal checksum
        checksum += xxh3_64_intdigest(line.encode())  # A sum does not depend on the order.
        return f"{_AXIOM_SORT_PREFIX}{key} {line}" if (key := owl.get_axiom_key(line)) else line

    with closing(iter_sorted_lines(map(add_sort_key, lines))) as body:
        first_lines = list(islice(body, 1))  # This consumes `lines`, which completes the checksum.
        version = quote(options.version, safe="") or f"{checksum % (1 << 64):016x}"
        ontology = f"{options.base}ontology"
        yield from sorted({*header, format_triple(f"<{ontology}>", "owl:versionIRI", f"<{ontology}/{version}>")})
        for line in chain(first_lines, body):
            yield line.partition(" ")[2] if line.startswith(_AXIOM_SORT_PREFIX) else line


def load_vocabulary_lines() -> list[str]:
    """Return the bundled ontologies as N-Triples lines."""
    return [
        triple for path in VOCABULARY_FILES for triple in serialize_triples(parse(path=path, format=RdfFormat.TURTLE))
    ]


def read_subclass_lines(paths: Iterable[Path]) -> list[str]:
    """Return the `rdfs:subClassOf` triples between named classes in the RDF files at `paths`."""
    from termloom.rdf.formats import read_rdf

    pattern = re.compile(rf"<\S+> {re.escape(format_iri('rdfs:subClassOf'))} <")
    return [triple for path in paths for triple in read_rdf(path) if pattern.match(triple)]


def _replace_control_characters(triple: str) -> str:
    """Replace each character of `triple` that XML forbids by a space, in every syntax, preserving offsets."""
    return _NON_XML_ESCAPE_PATTERN.sub(lambda escape: " " if escape[1] else escape[0], triple)


def _iter_metadata_lines(profile: str, options: ExportOptions) -> Iterator[str]:
    base, title = options.base, format_literal(options.title, "en")
    scheme, dataset = f"<{base}scheme>", f"<{base}dataset>"
    node_types = {scheme: "skos:ConceptScheme", dataset: "void:Dataset"}
    if profile == "owl":
        node_types = {f"<{base}ontology>": "owl:Ontology"}
    for node, node_type in node_types.items():
        yield f"{node} {RDF_TYPE} {format_iri(node_type)} ."
        yield format_triple(node, "dcterms:title", title)
        yield format_triple(node, "rdfs:label", title)
        if options.license:
            yield format_triple(node, "dcterms:license", _format_iri_or_literal(options.license))
        if options.version:
            yield format_triple(node, "owl:versionInfo", format_literal(options.version))
    if profile != "owl":
        yield format_triple(dataset, "okr:baseIRI", format_literal(base))
        yield format_triple(dataset, "void:uriSpace", format_literal(base))
        yield format_triple(dataset, "void:rootResource", scheme)
        yield format_triple(dataset, "dcterms:language", format_literal("en"))
        for prefix in ("skos", "dcterms", *(("okr", "sem", "prov", "oa") if profile == "okr" else ())):
            yield format_triple(dataset, "void:vocabulary", f"<{NAMESPACES[prefix].removesuffix('#')}>")


def _format_iri_or_literal(value: str) -> str:
    try:
        return str(NamedNode(value))
    except ValueError:
        return format_literal(value)
