"""Reading order of PDF lines: removal of running headers and footers, and column detection."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median, median_high

from termloom.corpus.formats.pdf.lines import PdfLine, PdfPage
from termloom.corpus.layout import SENTENCE_FINAL_PUNCTUATION, is_heading

_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?(?:#|[ivx]{1,5})(?: ?(?:of|/) ?#)?\W*")
_MARGIN_FRACTION = 0.085
_EDGE_FRACTION = 0.2
_SEPARATION_GAP = 1.7
_WIDE_SEPARATION_GAP = 3.0
"""Distance between baselines, in font sizes."""
_MIN_COLUMN_CHARACTERS = 18
"""A narrower column belongs to a table, which is read row by row."""


def compute_body_font_size(lines: Iterable[PdfLine]) -> float:
    """Return the font size of the most characters in `lines`, or 0 if there are none."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def remove_running_headers(pages: list[PdfPage]) -> list[PdfPage]:
    """Return `pages` without top and bottom lines that repeat, are page numbers, or are isolated in a margin."""
    body_font_size = compute_body_font_size(line for page in pages for line in page.lines)
    edges = [dict(_iter_edge_lines(page)) for page in pages]
    repeats = Counter(key for lines in edges for key in {_get_repetition_key(line, body_font_size) for line in lines})

    def is_running_header(line: PdfLine, gap: float, page: PdfPage) -> bool:
        in_margin = not _MARGIN_FRACTION < line.y / page.height < 1 - _MARGIN_FRACTION
        is_label = in_margin and not SENTENCE_FINAL_PUNCTUATION.search(line.text)
        is_prose = not in_margin and line.size > 0.97 * body_font_size and SENTENCE_FINAL_PUNCTUATION.search(line.text)
        if (
            (count := repeats[_get_repetition_key(line, body_font_size)]) > 1
            and (gap > _SEPARATION_GAP or is_label)
            and not is_prose
        ):
            return line.size < 1.1 * body_font_size or count * 2 > len(pages)
        if gap <= _SEPARATION_GAP:
            return False
        if _PAGE_NUMBER.fullmatch(_get_repetition_key(line, body_font_size)[0]) or (
            in_margin and line.size < 0.97 * body_font_size
        ):
            return True
        return (
            is_label
            and line.size < 1.03 * body_font_size
            and gap > _WIDE_SEPARATION_GAP
            and not line.bold
            and is_heading(line.text)
        )

    return [
        page._replace(
            lines=[line for line in page.lines if not (line in edge and is_running_header(line, edge[line], page))]
        )
        for page, edge in zip(pages, edges, strict=True)
    ]


def _get_repetition_key(line: PdfLine, body_font_size: float) -> tuple[str, int]:
    """Return a key of `line` that is equal across pages. Numbers are masked, except in a heading (*Type 2*)."""
    is_title = (
        (line.bold or line.size > 1.1 * body_font_size) and not line.text.isdigit() and "page" not in line.text.lower()
    )
    return line.text if is_title else re.sub(r"\d+", "#", line.text.lower()), round(line.y / 4)


def _iter_edge_lines(page: PdfPage) -> Iterator[tuple[PdfLine, float]]:
    """Yield the lines in the outer rows of `page`, each with the widest gap to the rest of the page."""
    rows = _group_rows(page.lines)
    for outer in (rows[:4], rows[::-1][:4]):
        gaps = [abs(row[0].y - inner[0].y) / (row[0].size or 1) for row, inner in pairwise(outer)]
        for row_index, row in enumerate(outer[:3]):
            if not _EDGE_FRACTION < row[0].y / page.height < 1 - _EDGE_FRACTION:
                inward_gaps = [
                    gap
                    for gap, other_row in zip(gaps, outer, strict=False)
                    if abs(other_row[0].y - row[0].y) < 3 * row[0].size
                ]
                yield from ((line, max(inward_gaps[row_index:], default=0 if gaps else math.inf)) for line in row)


def _group_rows(lines: list[PdfLine]) -> list[list[PdfLine]]:
    rows: list[list[PdfLine]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and line.is_level_with(rows[-1][0]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]


def split_columns(lines: list[PdfLine], depth: int = 4) -> Iterator[list[PdfLine]]:
    """Yield the columns of `lines` in reading order, recursing at most `depth` times.

    Rows that cross a gutter divide the page into horizontal bands.
    """
    rows = _group_rows(lines)
    if (gutter := _find_gutter(lines) if depth else None) is None:
        if lines:
            yield _merge_single_column(lines, rows)
        return
    bands: list[tuple[bool, list[PdfLine]]] = []
    for row in rows:
        crosses = any(line.left < gutter < line.right - 2 * line.size for line in row)
        if not bands or bands[-1][0] != crosses:
            bands.append((crosses, []))
        bands[-1][1].extend(row)
    full_width_lines: set[PdfLine] = set()
    for crosses, band in bands:
        sides = [line for line in band if line.left < gutter], [line for line in band if line.left >= gutter]
        if crosses or not _are_columns(*sides):
            full_width_lines.update(band)
            continue
        for part in (full_width_lines, *map(set, sides)):
            yield from split_columns([line for line in lines if line in part], depth - 1)
        full_width_lines = set()
    yield from split_columns([line for line in lines if line in full_width_lines], depth - 1)


def _find_gutter(lines: list[PdfLine]) -> float | None:
    """Return an x coordinate between two columns, left of a margin that many `lines` share, or None."""
    margins = Counter(round(line.left) for line in lines)
    for margin, _ in margins.most_common(8):
        right = [line for line in lines if abs(line.left - margin) < 2]
        top, bottom = min(line.y for line in right), max(line.y for line in right)
        left = [line for line in lines if line.right < margin - 2 and top - line.size < line.y < bottom + line.size]
        if left and not any(line.left < margin - 2 < line.right for line in lines):
            left = [line for line in lines if line.right <= margin - 2]
        if _are_columns(left, right):
            # The margin may belong to indented items, so the gutter starts where the left column ends.
            left_column_end = median(sorted(line.right for line in left)[len(left) // 2 :])
            return max(left_column_end, margin - 4 * right[0].size) + 1
    return None


def _are_columns(left: list[PdfLine], right: list[PdfLine]) -> bool:
    """Return whether `left` and `right` are both running text. A single row may be a loosely justified line."""
    if not left or not right or len(_group_rows(left)) < 2:
        return False
    sides = _group_rows(left), _group_rows(right)
    widths = [median_high(sum(len(line.text) for line in row) for row in rows) for rows in sides]
    is_remnant = len(sides[1]) <= 2 and len(sides[0]) >= 4  # the last words of a text, at the top of a column
    return (widths[0] if is_remnant else min(widths)) >= _MIN_COLUMN_CHARACTERS


def _merge_single_column(lines: list[PdfLine], rows: list[list[PdfLine]]) -> list[PdfLine]:
    """Return `lines` top to bottom with each row joined. Table cells stay separate and in drawing order."""
    margins = Counter(round(line.left) for row in rows for line in row[1:])
    right_edge = median(sorted(row[-1].right for row in rows)[len(rows) // 2 :])
    joined: list[PdfLine] = []
    draw_order = {line: index for index, line in enumerate(lines)}
    for row in rows:
        joined.append(row[0])
        is_justified = row[-1].right > right_edge - 2 and not any(" " in line.text.lstrip("• ") for line in row)
        for line in row[1:]:
            last = joined[-1]
            is_cell = margins[round(line.left)] > 1 or line.left - last.right > 4 * line.size
            if is_cell and not is_justified and len(last.text) > 3 and line.left - last.right > 0.8 * line.size:
                joined.append(line)
            else:
                space = " " if line.left - last.right > 0.1 * line.size else ""
                dominant = max(last, line, key=lambda piece: len(piece.text))
                text, bold = last.text + space + line.text, last.bold and line.bold
                joined[-1] = dominant._replace(text=text, left=last.left, right=line.right, bold=bold)
                draw_order[joined[-1]] = draw_order[last]
    return sorted(joined, key=draw_order.__getitem__) if len(joined) > len(rows) else joined
