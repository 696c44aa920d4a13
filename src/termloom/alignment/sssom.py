"""Writing and reading of mappings as SSSOM 1.0 TSV, for curation.

Each row that termloom writes has a checksum of its content in the column `other`. A row with a missing
or wrong checksum was added or edited by a person, even if its justification is unchanged. The column
also repeats the mapping, so an object that has been overwritten counts as rejected.
"""

import csv
import hashlib
import io
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, get_args

import yaml
from msgspec.structs import replace
from pyoxigraph import NamedNode

from termloom.alignment.curies import BUILT_IN_NAMESPACES, CurieMap
from termloom.alignment.records import MANUAL_JUSTIFICATION, REVIEW_JUSTIFICATION, Mapping
from termloom.core.delimited import detect_separator, escape_spreadsheet_cell, iter_rows, split_lines, unquote_cell
from termloom.core.errors import ReadError, TermloomError, UsageError
from termloom.corpus.streams import MB, decode_head, decode_text, open_bytes, read_bytes
from termloom.terminology.decisions import Relation
from termloom.terminology.vocabulary import BASE

NO_LICENSE = "https://w3id.org/sssom/license/unspecified"
CURATED_JUSTIFICATIONS = (MANUAL_JUSTIFICATION, REVIEW_JUSTIFICATION)

_NO_MATCH = "sssom:NoTermFound"
_COLUMNS = (
    "subject_id subject_label predicate_id predicate_modifier object_id object_label mapping_justification "
    "confidence comment other"
).split()
_CHECKSUM_COLUMNS = ("subject_id", "predicate_id", "object_id", "predicate_modifier", "mapping_justification")
_PREDICATES: dict[str, Relation] = {f"skos:{each}match": each for each in get_args(Relation)}
_CHECKSUM_PREFIX, _ORIGINAL_MAPPING_PREFIX = "termloom_check=", "|termloom_wrote="
_MAX_FILE_BYTES = 512 * MB


class SssomRow(NamedTuple):
    """A `mapping` read from `line` of a file. It is `edited` if a person changed or added it in a termloom
    file.

    An `overwritten` row is synthetic: it rejects the object that was originally on that line. An `untouched`
    row is exactly as termloom wrote it, which is never true in another tool's file. A `reviewed` row
    names a reviewer or has a `reviewer_agreement`.
    """

    line: int
    mapping: Mapping
    edited: bool
    overwritten: bool = False
    untouched: bool = False
    reviewed: bool = False
    from_termloom: bool = True

    @property
    def xref_source_id(self) -> str:
        """The id of the concept whose xref produced this row, or "" if there is none or the row was edited or
        denied.
        """
        return "" if self.edited or self.mapping.denied else self.mapping.xref_source_id

    @property
    def is_curated(self) -> bool:
        """Whether the row is edited, reviewed, denied, or has a manual or review justification."""
        return (
            self.edited or self.reviewed or self.mapping.denied or self.mapping.justification in CURATED_JUSTIFICATIONS
        )

    @property
    def curated_mapping(self) -> Mapping:
        """The mapping as a curator's decision. An edit discards the aligner's confidence and comment."""
        if self.edited and self.mapping.justification not in CURATED_JUSTIFICATIONS:
            return replace(self.mapping, justification=MANUAL_JUSTIFICATION, confidence=None, comment="")
        return (
            self.mapping
            if self.mapping.justification in CURATED_JUSTIFICATIONS
            else replace(self.mapping, justification=REVIEW_JUSTIFICATION)
        )


def serialize_mappings(mappings: Sequence[Mapping], *, license: str = NO_LICENSE) -> bytes:
    """Return `mappings` as an SSSOM TSV file with embedded metadata. Raises `UsageError` if `license` is not an
    IRI.
    """
    if not re.fullmatch(r"[a-z]+:[!-~]+", license):
        raise UsageError("The license must be an IRI, such as https://creativecommons.org/licenses/by/4.0/.")
    curies, body = CurieMap(), io.StringIO()
    writer = csv.DictWriter(body, _COLUMNS, delimiter="\t", lineterminator="\n")
    writer.writeheader()
    for mapping in mappings:
        cells = {
            "subject_id": curies.compress(mapping.subject),
            "subject_label": escape_spreadsheet_cell(mapping.subject_label),
            "predicate_id": f"skos:{mapping.relation}Match",
            "predicate_modifier": "Not" if mapping.denied else "",
            "object_id": curies.compress(mapping.object, mapping.object_id) if mapping.object else _NO_MATCH,
            "object_label": escape_spreadsheet_cell(mapping.object_label),
            "mapping_justification": f"semapv:{mapping.justification}",
            "confidence": "" if mapping.confidence is None else str(mapping.confidence),
            "comment": escape_spreadsheet_cell(mapping.comment),
        }
        writer.writerow(cells | {"other": _compute_checksum_cell(cells)})
    metadata = {
        "curie_map": dict(sorted(curies.namespaces.items())),
        "license": license,
        "mapping_set_id": f"{BASE}mappings/{hashlib.sha256(body.getvalue().encode()).hexdigest()[:16]}",
        "mapping_tool": "termloom",
    }
    header_lines = yaml.safe_dump(metadata, width=1 << 20, allow_unicode=True).splitlines()
    return ("".join(f"#{line}\n" for line in header_lines) + body.getvalue()).encode()


def _compute_checksum_cell(cells: dict[str, str]) -> str:
    digest = hashlib.sha256("\t".join(cells.get(name, "") for name in _CHECKSUM_COLUMNS).encode()).hexdigest()[:8]
    return (
        f"{_CHECKSUM_PREFIX}{digest}{_ORIGINAL_MAPPING_PREFIX}"
        f"{' '.join(cells.get(name, '') for name in _CHECKSUM_COLUMNS[:3])}"
    )


def is_sssom(path: Path) -> bool:
    """Return whether the start of the file `path` contains the SSSOM column name `predicate_id`."""
    with path.open("rb") as file:
        return "predicate_id" in decode_head(file.read(MB))


def read_rows(path: Path, skipped: dict[int, str] | None = None) -> list[SssomRow]:
    """Return the rows of the SSSOM file `path`, except those without a subject and those that a reviewer left open.

    An invalid row raises `TermloomError` with its line number, unless `skipped` is given and another tool wrote the
    file. `skipped` receives the reason for each omitted row, by line number.
    """
    try:
        lines = split_lines(_read_text(path))
        header_lines = list(takewhile(lambda line: re.match(r'"?#|[\s,;]*$', line), lines))
        separator = detect_separator(lines[len(header_lines) :][:1], "\t;,", lambda rows: rows and rows[0][1:]) or "\t"
        metadata_path = path.with_name(re.sub(r"(\.sssom)?\.\w+(\.gz)?$", "", path.name) + ".sssom.yml")
        embedded_metadata = _extract_metadata(header_lines, separator)
        namespaces = BUILT_IN_NAMESPACES | _parse_curie_map(
            _read_text(metadata_path)
            if not embedded_metadata.strip() and metadata_path.is_file()
            else embedded_metadata
        )
        rows = list(_parse_rows(lines, len(header_lines), separator, namespaces, skipped))
    except ReadError as error:
        raise TermloomError(f"{path}: {error}") from error
    present_pairs = {(row.mapping.subject, row.mapping.object) for row in rows if not row.overwritten}
    return [row for row in rows if not (row.overwritten and (row.mapping.subject, row.mapping.object) in present_pairs)]


def _read_text(path: Path) -> str:
    with open_bytes(path) as stream:
        return decode_text(read_bytes(stream, _MAX_FILE_BYTES))


def _extract_metadata(header_lines: list[str], separator: str) -> str:
    """Return the YAML in the comment `header_lines`, without the empty cells and quotes that a spreadsheet
    adds.
    """
    return "\n".join(unquote_cell(line.rstrip(f"\n{separator}"))[1:] for line in header_lines)


def _parse_curie_map(metadata: str) -> dict[str, str]:
    try:
        parsed = yaml.load(metadata, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ReadError(f"its metadata is not YAML: {' '.join(str(error).split())[:200]}") from error
    declared = parsed.get("curie_map") if isinstance(parsed, dict) else None
    return {name: iri for name, iri in declared.items() if isinstance(iri, str)} if isinstance(declared, dict) else {}


def _parse_rows(
    lines: list[str], start: int, separator: str, namespaces: dict[str, str], skipped: dict[int, str] | None
) -> Iterator[SssomRow]:
    (line_number, header), *rows = list(iter_rows(lines, separator, start)) or [(start, [])]
    columns = ["_".join(name.lower().split()) for name in header]
    if missing := [name for name in ("predicate_id", "object_id") if name not in columns]:
        raise ReadError(f"line {line_number}: not SSSOM: the header has no column {missing[0]}")
    is_termloom_file = "other" in columns and any(_CHECKSUM_PREFIX in line for line in lines[start:])
    for line_number, row in rows:
        cells = dict(zip(columns, map(str.strip, row), strict=False))
        try:
            if any(cells.values()):
                yield from _parse_row(line_number, cells, namespaces, is_termloom_file)
        except ReadError as error:
            if (skipped is None or is_termloom_file) and not isinstance(error, _NoMappingError):
                raise ReadError(f"line {line_number}: {error}") from error
            if skipped is not None:
                skipped[line_number] = str(error)


class _NoMappingError(ReadError):
    """The row is valid SSSOM, but neither asserts nor denies a mapping of a term."""


def _parse_row(
    line_number: int, cells: dict[str, str], namespaces: dict[str, str], is_termloom_file: bool
) -> Iterator[SssomRow]:
    """Yield the row for `cells`, and the rejection of the original object if that was overwritten."""
    if cells.get("subject_id") == _NO_MATCH:
        raise _NoMappingError(f"the subject is {_NO_MATCH}")
    mapping, agreement = _parse_mapping(cells, namespaces), _parse_agreement(cells.get("reviewer_agreement", ""))
    if agreement == 0 or (agreement < 0 and mapping.denied):
        raise _NoMappingError("its reviewer neither accepted nor rejected the mapping")
    reviewed = any(cells.get(name) for name in ("reviewer_id", "reviewer_label", "reviewer_agreement"))
    edited = is_termloom_file and (reviewed or cells.get("other") != _compute_checksum_cell(cells))
    yield SssomRow(
        line_number,
        replace(mapping, denied=True) if agreement < 0 else mapping,
        edited,
        untouched=is_termloom_file and not edited,
        reviewed=reviewed,
        from_termloom=is_termloom_file,
    )
    match cells.get("other", "").partition(_ORIGINAL_MAPPING_PREFIX)[2].split():
        case [subject, predicate, object] if subject == cells.get("subject_id") and object != _NO_MATCH:
            denial = {"predicate_id": predicate, "object_id": object, "predicate_modifier": "Not"}
            if object != cells.get("object_id"):
                yield SssomRow(line_number, _parse_mapping(cells | denial, namespaces), True, True)


def _parse_agreement(cell: str) -> float:
    """Return the `reviewer_agreement` in `cell`, from -1 to 1. An empty `cell` gives 1."""
    number = cell.replace("\N{MINUS SIGN}", "-").replace(",", ".") or "1"
    if not re.fullmatch(r"[-+]?(?:0?\.\d+|[01](?:\.0+)?)", number):
        raise ReadError(f'the reviewer_agreement "{cell}" is not a number from -1 to 1')
    return float(number)


def _parse_mapping(cells: dict[str, str], namespaces: dict[str, str]) -> Mapping:
    predicate, modifier = cells.get("predicate_id", ""), cells.get("predicate_modifier", "")
    subject, object = cells.get("subject_id", ""), cells.get("object_id", "")
    if predicate.lower() not in _PREDICATES:
        raise ReadError(f'the predicate "{predicate}" is not a SKOS mapping, such as skos:exactMatch')
    if modifier.lower() not in ("", "not"):
        raise ReadError(f'the predicate_modifier is "{modifier}". It can only be Not, or empty')
    if not (subject or cells.get("subject_label")):
        raise ReadError("the row has neither a subject_id nor a subject_label")
    return Mapping(
        subject=subject and _expand_curie(subject, namespaces),
        subject_label=re.sub(r"^'(?=[-=+@])", "", cells.get("subject_label", "")),
        relation=_PREDICATES[predicate.lower()],
        object="" if object == _NO_MATCH else _expand_curie(object, namespaces),
        object_id=object,
        object_label=cells.get("object_label", ""),
        justification=_parse_justification(cells.get("mapping_justification", "")),
        confidence=_parse_confidence(cells.get("confidence", "")),
        denied=bool(modifier),
        comment=cells.get("comment", ""),
    )


def _expand_curie(curie: str, namespaces: dict[str, str]) -> str:
    prefix, _, local = curie.partition(":")
    if not local or local.startswith("//"):
        raise ReadError(f'"{curie}" is not a CURIE, such as HP:0001250')
    if prefix not in namespaces:
        raise ReadError(f'the prefix "{prefix}" is not in the curie_map')
    try:
        return NamedNode(namespaces[prefix] + local).value
    except ValueError as error:
        raise ReadError(f'"{curie}" makes no valid IRI: {error}') from error


def _parse_justification(cell: str) -> str:
    name = cell.rpartition(":")[2] or "UnspecifiedMatching"
    if not (name.isascii() and name.isalpha()):
        raise ReadError(f'the mapping_justification "{cell}" is not like semapv:{MANUAL_JUSTIFICATION}')
    return {justification.lower(): justification for justification in CURATED_JUSTIFICATIONS}.get(name.lower(), name)


def _parse_confidence(cell: str) -> float | None:
    if not cell:
        return None
    if not re.fullmatch(r"0?[.,]\d+|[01](?:[.,]0+)?(?:[eE][-+]?0+)?|\d(?:[.,]\d+)?[eE]-0*[1-9]\d?", cell):
        raise ReadError(f'the confidence "{cell}" is not a number from 0 to 1')
    return float(cell.replace(",", "."))
