"""Triples as lines of canonical N-Triples, which Oxigraph handles in bulk and which compare as strings."""

from collections.abc import Iterable

from pyoxigraph import Quad, RdfFormat, Triple, serialize

from termloom.core.rdf_terms import format_iri


def format_triple(subject: str, predicate: str, value: str) -> str:
    """Return the N-Triples line of the terms `subject` and `value` and the CURIE `predicate`."""
    return f"{subject} {format_iri(predicate)} {value} ."


def split_triple(line: str) -> tuple[str, str, str]:
    """Return the subject, predicate and object of the N-Triples `line`."""
    subject, predicate, rest = line.split(" ", 2)
    return subject, predicate, rest[:-2]


def serialize_triples(triples: Iterable[Triple] | Iterable[Quad]) -> list[str]:
    """Return `triples` as N-Triples lines. Quads must be in the default graph."""
    return decode_lines(serialize(triples, format=RdfFormat.N_TRIPLES) or b"")


def decode_lines(content: bytes) -> list[str]:
    """Return the non-empty lines of the UTF-8 `content`."""
    return list(filter(None, content.decode().split("\n")))


def encode_lines(lines: Iterable[str]) -> bytes:
    """Return `lines` as UTF-8, each terminated by a newline."""
    return "\n".join([*lines, ""]).encode()


RDF_TYPE = format_iri("rdf:type")
