"""The UMLS Metathesaurus in Rich Release Format. Only MRCONSO is needed; MRSTY, MRDEF and MRREL add to it."""

import html
import re
from collections.abc import Iterator

from msgspec.structs import replace

from termloom.core.errors import ReadError
from termloom.targets.facts import ConceptFact, FactKind, assemble_concepts
from termloom.targets.records import Filters, TargetConcept
from termloom.targets.releases import ReleaseFile, filter_by_name, read_rows

_CUI, _SUPPRESS = re.compile(r"CL?[0-9]+"), ("N", "O", "E", "Y")
_PREFERRED, _FALLBACK, _SYNONYM, _LAY = map(
    int, (FactKind.PREFERRED, FactKind.FALLBACK, FactKind.SYNONYM, FactKind.LAY)
)
_RELATIONS = re.compile(
    r"(?:\w+_)?part_of|due_to|may_treat|has_(?:finding_site|procedure_site|associated_morphology|causative_agent"
    r"|manifestation)|disease_has_(?:finding|\w+_anatomic_site)"
)
"""The defining relations. MRREL also has the inverse of each, and many administrative relations."""
_DEFINITION_SOURCES = ("MSH", "NCI", "HPO", "ORPHANET", "SNOMEDCT_US", "CSP", "PDQ", "MEDLINEPLUS")
"""The preferred sources of a definition, best first. MedlinePlus supplies whole articles."""
_DEFINITION_RANKS = {source: str(rank) for rank, source in enumerate(_DEFINITION_SOURCES)}
_BLOCK_MARKUP = re.compile(r"<h\d>[^<]*</h\d>|</?(?:p|br|div|[uo]l|li|h\d)(?:\s+\w+=[^<>]*)?\s*/?>", re.IGNORECASE)
_INLINE_MARKUP = re.compile(r"</?(?:a|b|i|u|em|strong|span|su[bp])(?:\s+[\w-]+=[^<>]*)?>", re.IGNORECASE)


def read_concepts(mrconso: ReleaseFile, members: list[ReleaseFile], filters: Filters) -> Iterator[TargetConcept]:
    """Return the concepts of the file `mrconso` that pass `filters`, with data from the other `members`.

    Raises `ReadError` if a file is damaged, or a source or semantic type in `filters` is not found.
    """
    if filters.semantic_types and not filter_by_name(members, r"MRSTY\.RRF"):
        raise ReadError("semantic types are in MRSTY.RRF, which is not beside MRCONSO.RRF")
    concepts = assemble_concepts(
        _iter_facts(mrconso, members, filters), "UMLS", frozenset(map(str.lower, filters.semantic_types))
    )
    return (
        replace(concept, definition=concept.definition[1:]) if concept.definition else concept for concept in concepts
    )


def _rank_definition(source: str, definition: str) -> str:
    """Return `definition` without HTML, after one digit that sorts it by the rank of `source`."""
    text = html.unescape(_INLINE_MARKUP.sub("", _BLOCK_MARKUP.sub(" ", definition))).strip()
    return _DEFINITION_RANKS.get(source, "8") + text if text else "9"


def _iter_facts(mrconso: ReleaseFile, members: list[ReleaseFile], filters: Filters) -> Iterator[ConceptFact]:
    sources, languages = set(map(str.upper, filters.sources)), set(map(str.upper, filters.languages or ("ENG",)))
    seen_sources: set[str] = set()
    for row in read_rows(mrconso, "|", 19):
        cui, language, source = row[0], row[1], row[11]
        if not (_CUI.fullmatch(cui) and row[16] in _SUPPRESS):
            raise ReadError(f"{mrconso.name}: damaged: the row of {cui!r:.20} has no valid CUI or SUPPRESS flag")
        if row[16] == "N" and language in languages and (not sources or source in sources):
            seen_sources.add(source)
            if row[2] != "P":
                kind = _LAY if source == "CHV" else _SYNONYM
            else:
                kind = _PREFERRED if row[4] == "PF" and row[6] == "Y" else _FALLBACK
            yield cui, kind, row[14]
            if source.startswith("SNOMEDCT") and row[13].isdecimal():
                yield cui, FactKind.XREF, f"SCTID:{row[13]}"
    if missing := sources - seen_sources:
        raise ReadError(f"no names in {', '.join(sorted(languages))} from the source {', '.join(sorted(missing))}")
    if filters.semantic_types:
        yield from _iter_type_facts(members, filters)
    for member in filter_by_name(members, r"MRDEF\.RRF"):
        yield from (
            (row[0], FactKind.DEFINITION, _rank_definition(row[4], row[5]))
            for row in read_rows(member, "|", 9)
            if row[6] == "N" and row[4] in seen_sources
        )
    for member in filter_by_name(members, r"MRREL\.RRF"):
        for row in read_rows(member, "|", 17):  # REL says what the second concept is to the first
            if row[3] in ("PAR", "CHD") and row[14] == "N" and row[10] in seen_sources:
                yield (row[0], FactKind.PARENT, row[4]) if row[3] == "PAR" else (row[4], FactKind.PARENT, row[0])
            elif row[14] == "N" and row[10] in seen_sources and _RELATIONS.fullmatch(row[7]):
                yield row[4], FactKind.LINK, f"{row[0]} {row[7]}"


def _iter_type_facts(members: list[ReleaseFile], filters: Filters) -> Iterator[ConceptFact]:
    requested_types, seen_types = set(map(str.lower, filters.semantic_types)), set[str]()
    for member in filter_by_name(members, r"MRSTY\.RRF"):
        for row in read_rows(member, "|", 7):
            for name in requested_types.intersection((row[1].lower(), row[3].lower())):
                seen_types.add(name)
                yield row[0], FactKind.TYPE, name
    if missing := requested_types - seen_types:
        raise ReadError(f"no concept has the semantic type {', '.join(sorted(missing))}")
