"""The Consumer Health Vocabulary's flat file: lay and technical names of UMLS concepts, in 15 columns."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from termloom.core.delimited import unquote_cell
from termloom.core.errors import ReadError
from termloom.corpus.streams import decode_text, read_lines
from termloom.targets.facts import ConceptFact, FactKind, assemble_concepts
from termloom.targets.records import TargetConcept

ROW_PATTERN = re.compile(r'^"?C\d{7}"?(?:\t[^\t\n]*){4}(?:\t"?(?:yes|no)"?){3}\t', re.MULTILINE | re.IGNORECASE)
_COLUMN_COUNT = 15
_ROW_FRAGMENT_PATTERN = re.compile(r"C\d{7}|\t(?:yes|no)\t", re.IGNORECASE)


def read_concepts(stream: BinaryIO) -> Iterator[TargetConcept]:
    """Return the concepts of the CHV file in `stream`. A damaged row raises `ReadError`."""
    return assemble_concepts(_iter_facts(stream), "UMLS")


def _iter_facts(stream: BinaryIO) -> Iterator[ConceptFact]:
    """Yield the facts in `stream`, skipping titles, headers and notes. A partial row raises `ReadError`."""
    for line_number, line in enumerate(map(decode_text, read_lines(stream)), 1):
        fields = list(map(_parse_cell, line.split("\t")))
        if not re.fullmatch(r"[Cc][0-9]{7}", fields[0]):
            if _ROW_FRAGMENT_PATTERN.search(line):
                raise ReadError(f"line {line_number}: damaged: it does not start with a CUI")
            continue
        if len(fields) < _COLUMN_COUNT or any(fields[_COLUMN_COUNT:]):
            raise ReadError(
                f"line {line_number}: truncated or damaged: {len(fields)} fields, where a row has {_COLUMN_COUNT}"
            )
        # The CHV's ReadMe lists the two preferred names in the opposite order to the published file.
        cui, (term, technical, lay, explanation) = fields[0].upper(), fields[1:5]
        yield cui, FactKind.PREFERRED, technical
        yield cui, FactKind.LAY, lay
        yield cui, FactKind.DISPARAGED if fields[7].lower() == "yes" else FactKind.LAY, term
        if explanation:
            yield cui, FactKind.DEFINITION, explanation


def _parse_cell(field: str) -> str:
    """Return `field` without the quotes that a spreadsheet adds, or "" for a null marker."""
    field = unquote_cell(field.strip()).strip()
    return "" if field == r"\N" else field
