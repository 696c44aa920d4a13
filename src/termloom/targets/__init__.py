"""Readers of external vocabularies. Each format is a module whose `read_concepts` yields `TargetConcept`s."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from termloom.core.errors import ReadError, TermloomError, UsageError
from termloom.corpus.streams import decode_head, peek_bytes, read_text
from termloom.targets import chv, obo, obo_graphs, snomed, spreadsheet, umls, wordlist
from termloom.targets.records import UNFILTERED, Filters, Synonym, TargetConcept
from termloom.targets.releases import ReleaseFile, filter_by_name, open_member, open_release

__all__ = ["Filters", "Synonym", "TargetConcept", "read_scheme_triples", "read_target"]

_RDF_SUFFIXES = (".owl", ".rdf", ".rdfs", ".xml", ".skos", ".ttl", ".n3", ".nt", ".nq", ".trig", ".jsonld", ".json")
_OWL_SUFFIXES = (".ofn", ".omn", ".owx")
_RDF_START = re.compile(r"(?:#.*+\s++)*+(?:<[?!a-z]|@prefix|@base|prefix\s+\S*:|\[?\s*\{\s*\")", re.IGNORECASE)
_OBO_START = re.compile(r"^(?:format-version:|\[Term\])", re.MULTILINE)
_OBO_GRAPHS_START = re.compile(r'\{.*?"graphs"\s*:\s*\[', re.DOTALL)
_OWL_SYNTAX_START = re.compile(r"(?:Prefix|Ontology) ?\(\s*(?:\w*:|<)|Prefix: \S*: ")
_RRF_START = re.compile(r"C\d{7}\|[A-Z]{3}\|")
_SINGLE_FILE_PATTERN = r".*\.(?:obo|owl|rdf|skos|ttl|n3|nt|nq|trig|jsonld)|CHV_concepts_terms.*"
_FORMATS_HINT = "Give UMLS, SNOMED CT, CHV, OBO, OBO Graphs, OWL, SKOS or MeSH in RDF, a spreadsheet or a word list"


def read_target(path: str | Path, *, obsolete: bool = False, filters: Filters = UNFILTERED) -> Iterator[TargetConcept]:
    """Yield the labeled concepts of UMLS, SNOMED CT, CHV, an OBO, OWL or SKOS file, a spreadsheet or a word list.

    `path` is a file, gzipped or not, a directory or a zip archive. Obsolete concepts are included only with
    `obsolete`. Raises `TermloomError` if the target is damaged or has no concepts that pass `filters`, and
    `UsageError` if its format does not support `filters`.
    """
    is_empty = True
    try:
        with open_release(Path(path)) as release_files:
            for concept in _read_members(release_files, filters):
                if obsolete or not concept.obsolete:
                    is_empty = False
                    yield concept
        if is_empty:
            raise ReadError("no concepts " + ("with an English label" if filters == UNFILTERED else "pass the filters"))
    except ReadError as error:
        raise TermloomError(f"{path}: {error}") from error


def read_scheme_triples(path: Path) -> list[tuple[str, str, str]]:
    """Return the triples, as N-Triples terms, of the SKOS concept schemes in `path`, which `read_target` accepts."""
    from termloom.targets import rdf, schemes

    with open_release(path) as members:
        if filter_by_name(members, r"MRCONSO\.RRF") or filter_by_name(members, snomed.DESCRIPTION_FILE_PATTERN):
            return []
        member = _get_vocabulary_member(members)
        with open_member(member) as stream:
            leading_text = decode_head(peek_bytes(stream, 65536)[0]).replace("\r", "\n")
        suffix = _get_suffix(member)
        is_rdf = _is_rdf(suffix, leading_text)
        return schemes.read_triples(member, rdf.detect_syntax(suffix, leading_text)) if is_rdf else []


def _get_suffix(member: ReleaseFile) -> str:
    return Path(member.name.lower().removesuffix(".gz")).suffix


def _is_rdf(suffix: str, leading_text: str) -> bool:
    """Return whether a file with `suffix` and `leading_text` is read as RDF."""
    if suffix in (".xlsx", ".obo") or _OBO_START.search(leading_text) or _OBO_GRAPHS_START.match(leading_text):
        return False
    return suffix in _RDF_SUFFIXES + _OWL_SUFFIXES or any(
        pattern.match(leading_text) for pattern in (_RDF_START, _OWL_SYNTAX_START)
    )


def _get_vocabulary_member(members: list[ReleaseFile]) -> ReleaseFile:
    return _get_single_member(members if len(members) == 1 else filter_by_name(members, _SINGLE_FILE_PATTERN))


def _read_members(members: list[ReleaseFile], filters: Filters) -> Iterator[TargetConcept]:
    if mrconso_files := filter_by_name(members, r"MRCONSO\.RRF"):
        return umls.read_concepts(_get_single_member(mrconso_files), members, filters)
    if filter_by_name(members, snomed.DESCRIPTION_FILE_PATTERN):
        _reject_filters(Filters(filters.sources, filters.languages))
        return snomed.read_concepts(members, filters)
    return _read_file(_get_vocabulary_member(members), filters)


def _get_single_member(members: list[ReleaseFile]) -> ReleaseFile:
    if not members:
        raise ReadError(f"holds no target, such as MRCONSO.RRF or an .obo file. {_FORMATS_HINT}")
    if len(members) > 1:
        raise ReadError(f"holds several targets, such as {members[0]} and {members[1]}. Name one")
    return members[0]


def _reject_filters(filters: Filters) -> None:
    if filters != UNFILTERED:
        raise UsageError("Sources and languages filter UMLS only, and semantic types UMLS and SNOMED CT.")


def _read_file(member: ReleaseFile, filters: Filters) -> Iterator[TargetConcept]:
    suffix = _get_suffix(member)
    with open_member(member) as raw_stream:
        head, stream = peek_bytes(raw_stream, 65536)
        if not head.strip():
            raise ReadError("empty file")
        leading_text = decode_head(head).replace("\r", "\n")
        if _RRF_START.match(leading_text):
            yield from umls.read_concepts(member, [], filters)
            return
        _reject_filters(filters)
        if suffix == ".xlsx":
            yield from _read_workbook(stream)
        elif suffix == ".obo" or _OBO_START.search(leading_text):
            yield from obo.read_concepts(stream)
        elif _OBO_GRAPHS_START.match(leading_text):
            yield from obo_graphs.read_concepts(stream)
        elif _is_rdf(suffix, leading_text):
            from termloom.targets import rdf

            yield from rdf.read_concepts(stream, suffix, leading_text)
        elif chv.ROW_PATTERN.search(leading_text):
            yield from chv.read_concepts(stream)
        elif chv.ROW_PATTERN.search(re.sub("[,;]", "\t", leading_text)):
            raise ReadError("CHV's columns are separated by tabs. Use the file as it was published")
        elif suffix == ".rrf" or leading_text.startswith("id\teffectiveTime"):
            raise ReadError(f"not a target format. {_FORMATS_HINT}")
        else:
            text = read_text(stream)
            rows = spreadsheet.split_table(text) if suffix in (".csv", ".tsv") or "\t" in text else None
            yield from spreadsheet.read_concepts(rows) if rows else wordlist.parse_concepts(text, suffix)


def _read_workbook(stream: BinaryIO) -> Iterator[TargetConcept]:
    """Return the concepts of the first sheet of `stream` that is a thesaurus, or else of its first as a word list."""
    from termloom.corpus.formats.workbook import read_sheets

    sheets = read_sheets(stream) or [[]]
    rows = next(filter(spreadsheet.find_thesaurus_header, sheets), None)
    return spreadsheet.read_concepts(rows) if rows else wordlist.iter_row_concepts(sheets[0])
