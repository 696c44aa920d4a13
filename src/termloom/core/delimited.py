"""Reading and writing of delimited text: CSV and TSV as spreadsheets save them, and unquoted release tables."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from termloom.core.errors import ReadError

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Also after a separator: a spreadsheet that uses another separator starts a cell there despite quotes.
_FORMULA_START = re.compile(r"""(^\s*|[;,]["\s]*)(?=[=+@＝＋＠－-])""")
_QUOTED_CELL = re.compile(r'"((?:[^"]++|"")*+)"')


def split_lines(text: str) -> list[str]:
    """Return the lines of `text`, each with its line end as a newline. Only CR and LF end a line."""
    return io.StringIO(text, newline=None).readlines()


def detect_separator(lines: Sequence[str], separators: str, has_header: Callable[[list[list[str]]], object]) -> str:
    """Return the first of `separators` that splits `lines` into rows that satisfy `has_header`, or "".

    Counting separators is unreliable, because prose contains commas.
    """
    for separator in separators:
        if has_header(list(csv.reader(lines, delimiter=separator, skipinitialspace=True))):
            return separator
    return ""


def iter_rows(lines: Sequence[str], separator: str, start: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Yield the last line number and the cells of each row in `lines`, from index `start` on, split at `separator`.

    Raises `ReadError` for an oversized cell, and for an unclosed quote, which would absorb the later rows.
    """
    reader, offset = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True), start
    try:
        for row in reader:
            end = offset + reader.line_num
            source = "".join(lines[start:end])
            if end - start > 1:
                list(csv.reader([source], delimiter=separator, skipinitialspace=True, strict=True))
            elif any("\n" in cell for cell in row) or (end == len(lines) and _is_truncated_row(source, row)):
                raise csv.Error
            yield end, row
            start = end
    except csv.Error as error:
        if "field limit" in str(error) and len(lines[start]) > csv.field_size_limit():
            raise ReadError(f"too large: line {start + 1} has a cell of over 128 KB") from error
        raise ReadError(f"truncated or damaged: line {start + 1} opens a quote that is not closed") from error


def _is_truncated_row(line: str, row: list[str]) -> bool:
    return bool(row) and line.count('"') % 2 == 1 and line.endswith('"' + row[-1].replace('"', '""')) and row[-1] != ""


def iter_unquoted_rows(lines: Iterable[str], separator: str, column_count: int) -> Iterator[list[str]]:
    """Yield the cells of each non-blank line in `lines`, split at `separator`. A quote is an ordinary character.

    Raises `ReadError` if a row does not have `column_count` cells.
    """
    for line_number, line in enumerate(lines, 1):
        if len(cells := line.rstrip("\n").split(separator)) == column_count:
            yield cells
        elif line.strip():
            raise ReadError(f"line {line_number}: truncated or damaged: wrong number of fields")


def unquote_cell(cell: str) -> str:
    """Return `cell` without the quotes that a spreadsheet adds when it saves an unquoted table."""
    return match[1].replace('""', '"') if (match := _QUOTED_CELL.fullmatch(cell)) else cell


def escape_spreadsheet_cell(text: str) -> str:
    """Return `text` on one line, with an apostrophe wherever a spreadsheet could detect a formula."""
    return _FORMULA_START.sub(r"\1'", CONTROL_CHARACTERS.sub(" ", text))


def format_spreadsheet(rows: Iterable[Iterable[object]], separator: str = ",") -> bytes:
    """Return `rows` as a file for spreadsheets, with `separator` between cells and every cell escaped."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [escape_spreadsheet_cell(str(cell)) for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")  # without a BOM, Excel assumes the local encoding
