"""Merged table cells. Each format reports its ranges, and the text is repeated in every position that they cover."""

from collections.abc import Iterable
from typing import NamedTuple

from termloom.core.errors import ReadError

MAX_COLUMNS = 64
"""Number of columns that are read from a sheet, and that a merged cell can cover."""

_MAX_EXPANSION_RATIO = 100


class MergedRange(NamedTuple):
    """A cell at the indexes `row` and `column` that covers `row_count` rows and `column_count` columns."""

    row: int
    column: int
    row_count: int
    column_count: int


def fill_merged_cells(rows: list[list[str]], ranges: Iterable[MergedRange]) -> None:
    """Copy the first cell of each of `ranges` to the other positions that it covers in `rows`.

    Raises `ReadError` if that would make the table over `_MAX_EXPANSION_RATIO` times as large.
    """
    remaining_size = _MAX_EXPANSION_RATIO * sum(len(row) + sum(map(len, row)) + 1 for row in rows)
    for first_row, column, row_count, column_count in ranges:
        if first_row >= len(rows) or column >= min(len(rows[first_row]), MAX_COLUMNS):
            continue
        text, stop = rows[first_row][column], min(column + column_count, MAX_COLUMNS)
        covered_rows = rows[first_row : first_row + row_count]
        if (remaining_size := remaining_size - len(covered_rows) * (stop - column) * (len(text) + 1)) < 0:
            raise ReadError(f"too large: merged cells make a table over {_MAX_EXPANSION_RATIO} times its size")
        for row in covered_rows:
            row += [""] * (stop - len(row))
            row[column:stop] = [text] * (stop - column)
