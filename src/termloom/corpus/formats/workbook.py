"""Reader of XLSX glossaries. Formulas are not evaluated; their saved values are read."""

import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.utils import range_boundaries

from termloom.core.errors import ReadError
from termloom.corpus.document import Document
from termloom.corpus.layout import assemble_document
from termloom.corpus.merged_cells import MAX_COLUMNS, MergedRange, fill_merged_cells
from termloom.corpus.streams import open_office_archive
from termloom.corpus.tables import extract_glossary_parts

MAX_ROWS = 1 << 20

_MERGED_RANGE = re.compile(rb"""<(?:\w{1,9}:)?mergeCell\s+ref=["']([A-Z]{1,3}[0-9]{1,7}:[A-Z]{1,3}[0-9]{1,7})""")


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document]:
    """Yield the glossary in the visible sheets of `stream`, with id `name`. Raises `ReadError` if invalid."""
    yield assemble_document(name, extract_glossary_parts(read_sheets(stream)))


def read_sheets(stream: BinaryIO) -> list[list[list[str]]]:
    """Return the non-empty rows of each visible sheet of the workbook in `stream`. Raises `ReadError` if invalid."""
    with open_office_archive(stream, "an XLSX workbook") as data, warnings.catch_warnings(action="ignore"):
        workbook = openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
        return [_read_rows(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _read_rows(sheet: Any) -> list[list[str]]:
    """Return the non-empty rows of `sheet`, with merged cells repeated."""
    rows_by_number = dict(_iter_rows(sheet))
    rows, row_numbers, ranges = list(rows_by_number.values()), list(rows_by_number), []
    with sheet._get_source() as source:  # openpyxl's streaming mode does not report merged cells
        references = _MERGED_RANGE.findall(source.read())
    for left, top, right, bottom in (range_boundaries(reference.decode()) for reference in references):
        if top in rows_by_number and left <= right and top <= bottom:
            index = bisect_left(row_numbers, top)
            ranges.append(MergedRange(index, left - 1, bisect_right(row_numbers, bottom) - index, right - left + 1))
    fill_merged_cells(rows, ranges)
    return rows


def _iter_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    for row_index, row in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True)):
        if row_index > MAX_ROWS:
            raise ReadError(f"too large: the limit is {MAX_ROWS:,} rows")
        if any(row):
            cells = ["" if cell is None or cell in ERROR_CODES else str(cell) for cell in row]
            while len(cells) > 2 and not cells[-1]:
                cells.pop()
            yield row_index + 1, cells
