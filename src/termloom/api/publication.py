"""Export of a terminology to a file or a triplestore."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from contextlib import closing, nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from termloom.api.knowledge_base import KnowledgeBase
from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import StrPath, check_output_path
from termloom.core.progress import ignore_progress
from termloom.core.rdf_terms import NAMESPACES
from termloom.rdf import formats, sparql
from termloom.rdf.export_options import ExportOptions
from termloom.rdf.exports import PROFILES, iter_export_lines
from termloom.rdf.graph_view import GraphView
from termloom.rdf.seed_exports import SeedExport
from termloom.rdf.selection import TermSelection
from termloom.rdf.source_redaction import find_title_only_nodes
from termloom.storage import term_entries
from termloom.storage.source_file_index import iter_source_paths
from termloom.targets.records import OBO, OBO_IN_OWL
from termloom.terminology.seed.vocabulary import load_seed
from termloom.terminology.vocabulary import prefixes

if TYPE_CHECKING:
    from termloom.rdf.graph_upload import PushResult

TermNames = str | Iterable[str]
TermList = str | Path | Iterable[str]

NON_RDF_FORMATS = ("csv", "tsv", "xlsx", "obo")
_MAX_LISTED_NAMES = 20


def export(
    output: str | Path | BinaryIO,
    kb: StrPath = "terminology",
    *,
    profile: str = "okr",
    format: str | None = None,
    graph: str | None = None,
    base: str | None = None,
    title: str | None = None,
    license: str | None = None,
    version: str | None = None,
    sources: bool = True,
    under: TermNames = (),
    terms: TermList | None = None,
    reviewed: bool = False,
    additions: bool = False,
    licensed: bool = False,
) -> int:
    """Write the terminology of `kb` to `output`, atomically if it is a path.

    Return the triple count or, for CSV, TSV, XLSX and OBO, the term count. `format` defaults to the file
    extension, or Turtle for a stream. `profile` is `okr`, `skos` or `owl`, and applies to RDF only.
    `graph` names the graph in N-Quads and TriG (default: the base IRI); with other formats it raises
    `UsageError`. `base` overrides the base IRI. `title`, `license` and `version` are dataset metadata.
    Without `sources`, file names, URLs and quotations are left out.

    `under` selects terms with their descendants, and `terms` (names, or the path of a file of them) further
    single terms. `reviewed` narrows the export to what a person has reviewed. Raises `TermloomError` if a name
    is unknown or nothing is selected, and `UsageError` if `output` is an input or a file of a knowledge base.

    `additions` gives only what the seed of `kb` lacks, and raises `UsageError` if there is no seed. The seed's UMLS
    and SNOMED CT labels and definitions are left out unless `licensed` is set.
    """
    file_name = str(output) if isinstance(output, str | Path) else ""
    if file_name:
        check_output_path(file_name, chain([terms] if isinstance(terms, str | Path) else [], iter_source_paths(kb)))
    format = resolve_export_format(format or file_name or "ttl")
    if graph and formats.SYNTAXES.get(format) not in formats.QUAD_SYNTAXES:
        raise UsageError(f"A .{format} file is written without a graph name. For one, use .nq or .trig.")
    graph_iri = sparql.parse_iri(graph, "graph") if graph else None
    _check_profile(profile)
    with KnowledgeBase(kb) as knowledge_base:
        options = _build_options(knowledge_base, base, title, license, version, sources)
        source = _open_source(knowledge_base, additions, licensed)
        selection = _select_terms(knowledge_base, source, under, terms, reviewed, has_sources=sources)
        with formats.open_output(output) if isinstance(output, str | Path) else nullcontext(output) as stream:
            if format in NON_RDF_FORMATS:
                _write_terms(selection, options, stream, format)
                return len(selection.terms)
            with closing(_iter_lines(knowledge_base, source, selection, profile, options)) as lines:
                return formats.write_rdf(
                    lines,
                    stream,
                    formats.SYNTAXES[format],
                    prefixes=prefixes(options.base) | _get_profile_prefixes(profile),
                    graph=graph_iri or sparql.parse_iri(options.base, "base"),
                )


def resolve_export_format(name: str) -> str:
    """Return the extension that `export` knows the format or file `name` by. Raises `UsageError` if there is none."""
    return formats.resolve_format(name, NON_RDF_FORMATS)


def _get_profile_prefixes(profile: str) -> dict[str, str]:
    return {"obo": OBO, "oboInOwl": OBO_IN_OWL} if profile == "owl" else {"void": NAMESPACES["void"]}


def _write_terms(selection: TermSelection, options: ExportOptions, stream: BinaryIO, format: str) -> None:
    from termloom.rdf import obo, spreadsheets

    if format == "obo":
        obo.write_obo(selection, options, stream)
    elif format == "xlsx":
        spreadsheets.write_workbook(selection, options, stream)
    else:
        spreadsheets.write_delimited(selection, options, stream, "," if format == "csv" else "\t")


def push(
    url: str,
    graph: str,
    kb: StrPath = "terminology",
    *,
    replace: bool = False,
    protocol: str = "gsp",
    query_url: str | None = None,
    update_url: str | None = None,
    batch: int | None = None,
    timeout: float = 300.0,
    retries: int = 2,
    profile: str = "okr",
    base: str | None = None,
    title: str | None = None,
    license: str | None = None,
    version: str | None = None,
    sources: bool = True,
    under: TermNames = (),
    terms: TermList | None = None,
    reviewed: bool = False,
    additions: bool = False,
    licensed: bool = False,
    progress: Callable[[int, int], None] = ignore_progress,
) -> PushResult:
    """Upload the output of `export` for `kb` to the named `graph`, and return a summary of the upload.

    A non-empty graph is modified only if `replace` is set. `url` is the Graph Store endpoint or, if
    `protocol` is `update`, the SPARQL Update endpoint. `query_url` and `update_url` are inferred for
    Oxigraph, Virtuoso, Fuseki and GraphDB. Credentials come from the environment. `batch` is the number of
    triples per request, and `timeout` is in seconds. The other options are as in `export`.
    """
    from termloom.rdf.graph_upload import GraphUploader, resolve_endpoints
    from termloom.rdf.http_client import HttpClient

    endpoint_urls = resolve_endpoints(url, protocol, query_url, update_url)
    loader = GraphUploader(endpoint_urls, sparql.parse_iri(graph, "graph"), HttpClient(timeout, retries))
    _check_profile(profile)
    with KnowledgeBase(kb) as knowledge_base:
        options = _build_options(knowledge_base, base, title, license, version, sources)
        source = _open_source(knowledge_base, additions, licensed)
        selection = _select_terms(knowledge_base, source, under, terms, reviewed, has_sources=sources)
        lines = _iter_lines(knowledge_base, source, selection, profile, options)
        return loader.upload(lambda: list(lines), replace, batch, progress)


def list_export_lines(kb: StrPath, profile: str) -> list[str]:
    """Return the N-Triples lines of the whole of `kb` in the export `profile`."""
    with KnowledgeBase(kb) as knowledge_base:
        source = _open_source(knowledge_base, is_additions_only=False, has_licensed_text=True)
        selection = TermSelection(GraphView(source.store))
        return list(_iter_lines(knowledge_base, source, selection, profile, _build_options(knowledge_base)))


def _open_source(knowledge_base: KnowledgeBase, is_additions_only: bool, has_licensed_text: bool) -> SeedExport:
    if is_additions_only and not knowledge_base.settings.seed:
        raise UsageError("`additions` needs a seed, and this knowledge base has none. See `termloom build --seed`.")
    return SeedExport(
        load_seed(knowledge_base.settings.seed),
        knowledge_base.graph,
        knowledge_base.iter_triple_lines(),
        is_additions_only=is_additions_only,
        has_licensed_text=has_licensed_text,
    )


def _iter_lines(
    knowledge_base: KnowledgeBase, source: SeedExport, selection: TermSelection, profile: str, options: ExportOptions
) -> Generator[str]:
    shapes = formats.list_rdf_files(knowledge_base.settings.shapes)
    return iter_export_lines(selection, profile, options, source, shapes)


def _check_profile(profile: str) -> None:
    if profile not in PROFILES:
        raise UsageError(f"Unknown profile {profile!r}. Use one of {', '.join(PROFILES)}.")


def _build_options(
    knowledge_base: KnowledgeBase,
    base: str | None = None,
    title: str | None = None,
    license: str | None = None,
    version: str | None = None,
    has_sources: bool = True,
) -> ExportOptions:
    stored_base, title = knowledge_base.settings.base, (title or "").strip() or "Terminology"
    if base:
        base = sparql.parse_iri(base if base.endswith(("/", "#", ":")) else f"{base}/", "base").value
    return ExportOptions(stored_base, base or stored_base, title, license or "", version or "", has_sources)


def _select_terms(
    knowledge_base: KnowledgeBase,
    source: SeedExport,
    under: TermNames,
    terms: TermList | None,
    is_reviewed_only: bool,
    *,
    has_sources: bool,
) -> TermSelection:
    if isinstance(terms, str | Path):
        from termloom.alignment.subjects import read_terms

        terms = [term.label for term in read_terms(terms)]
    listed_terms = _resolve_names(knowledge_base, () if terms is None else terms)
    roots = _resolve_names(knowledge_base, [under] if isinstance(under, str) else under)
    if terms is not None and not listed_terms and not roots:
        raise UsageError("`terms` is empty, so there is nothing to export.")
    graph = GraphView(source.store)
    withheld_nodes = () if has_sources else find_title_only_nodes(graph, roots | listed_terms)
    selection = TermSelection(
        graph, roots, listed_terms, is_reviewed_only=is_reviewed_only, withheld_nodes=withheld_nodes
    )
    source.restrict_selection(selection)
    return selection


def _resolve_names(knowledge_base: KnowledgeBase, names: Iterable[str]) -> set[str]:
    """Return the terms with a label, IRI or code in `names`, as N-Triples terms. Raises if a name matches none."""
    graph, namespace, terms, unknown_names = knowledge_base.graph, knowledge_base.prefixes["concept"], set[str](), []
    for name in dict.fromkeys(map(str, names)):
        nodes = term_entries.find_concepts(graph, name, namespace) or term_entries.find_terms_mapped_to(graph, name)
        if matches := {f"<{node.iri}>" for node in nodes if node.has_type("skos:Concept")}:
            terms |= matches
        else:
            unknown_names.append(name)
    if len(unknown_names) == 1:
        raise term_entries.UnknownTermError(unknown_names[0], graph)
    if unknown_names:
        listing = ", ".join(map(repr, unknown_names[:_MAX_LISTED_NAMES]))
        suffix = ", …" if len(unknown_names) > _MAX_LISTED_NAMES else "."
        raise TermloomError(f"{len(unknown_names):,} names match no term: {listing}{suffix}")
    return terms
