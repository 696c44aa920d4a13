"""Reader of CSV and TSV glossaries."""

from collections.abc import Iterator
from typing import BinaryIO

from termloom.core.delimited import detect_separator, iter_rows, split_lines
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.layout import assemble_document
from termloom.corpus.streams import read_text
from termloom.corpus.tables import (
    MAX_HEADER_SEARCH_ROWS,
    extract_glossary_parts,
    find_header,
    find_term_header,
    infer_header,
)

SEPARATORS = "\t;|,"


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document | Unreadable]:
    """Yield an `Unreadable` for each row of `stream` with too many cells, then the glossary with id `name`."""
    text = read_text(stream)
    separator = _detect_separator(text, SEPARATORS)
    rows = _parse_rows(text, separator)
    if header := find_header(rows):
        width = max(column for column, cell in enumerate(rows[header.row], 1) if cell.strip())
        for row_number, row in enumerate(rows[header.row + 1 :], header.row + 2):
            if not any(map(str.strip, row[width:])):
                continue
            if separator in ",;" and len(rows[header.row]) == 2 and header.definition == 1:
                row[1:] = [f"{separator} ".join(filter(None, map(str.strip, row[1:])))]  # an unquoted definition
            elif len(row) > len(rows[header.row]):
                yield Unreadable(
                    f"row {row_number}", f"more cells than the header. Quote a cell that holds {separator!r}"
                )
                row.clear()
    yield assemble_document(name, extract_glossary_parts([rows]))


def split_rows(text: str, separators: str) -> list[list[str]]:
    """Parse `text` into rows, detecting which of `separators` it uses. Raises `ReadError` if it is malformed."""
    return _parse_rows(text, _detect_separator(text, separators))


def _detect_separator(text: str, separators: str) -> str:
    """Return the first of `separators` that yields a header in `text`, or else the last."""
    lines = split_lines(text[:65536])[:MAX_HEADER_SEARCH_ROWS]
    detected = (detect_separator(lines, separators, test) for test in (find_header, infer_header, find_term_header))
    return next(filter(None, detected), separators[-1])


def _parse_rows(text: str, separator: str) -> list[list[str]]:
    return [row for _, row in iter_rows(split_lines(text), separator)]
