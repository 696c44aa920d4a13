"""Content negotiation and encoding of query results for the SPARQL 1.1 Protocol."""

from collections.abc import Sequence

from pyoxigraph import QueryResultsFormat, RdfFormat, Triple, parse_query_results, serialize

from termloom.rdf.results import Results

_XML_MEDIA_TYPE = "application/sparql-results+xml"
_TABLE_FORMATS = {
    "application/sparql-results+json": "json",
    _XML_MEDIA_TYPE: "xml",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/json": "json",
    "application/xml": "xml",
}
_GRAPH_FORMATS = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/ld+json": RdfFormat.JSON_LD,
    "text/n3": RdfFormat.N3,
}
MEDIA_TYPES = (*_TABLE_FORMATS, *_GRAPH_FORMATS)


def list_media_types(is_graph: bool) -> list[str]:
    """Return the media types for graph results if `is_graph`, or else for tables, with the default first."""
    return list(_GRAPH_FORMATS if is_graph else _TABLE_FORMATS)


def choose_media_type(accepted: Sequence[str], is_graph: bool) -> str | None:
    """Return the first of the `accepted` media types that is supported given `is_graph`, or None."""
    return next((media_type for media_type in accepted if media_type in list_media_types(is_graph)), None)


def encode_results(results: Results, media_type: str) -> bytes:
    """Return `results` serialized as `media_type`, which must be one of `list_media_types`."""
    if results.is_graph:
        triples = [Triple(*row) for row in results.rows]  # type: ignore[arg-type]
        return serialize(triples, format=_GRAPH_FORMATS[media_type], prefixes=dict(results.prefixes)) or b""
    if _TABLE_FORMATS[media_type] != "xml":
        return results.serialize(_TABLE_FORMATS[media_type])
    parsed = parse_query_results(results.serialize("json"), QueryResultsFormat.JSON)
    return parsed.serialize(format=QueryResultsFormat.XML) or b""
