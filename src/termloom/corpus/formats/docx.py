"""Reader of Word documents, with all tracked changes accepted. Headers, footers and comments are skipped."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import docx
from docx.oxml.ns import qn

from termloom.core.errors import ReadError
from termloom.corpus.document import BlockKind, Document
from termloom.corpus.layout import TextPart, assemble_document, format_superscript
from termloom.corpus.merged_cells import MAX_COLUMNS, MergedRange, fill_merged_cells
from termloom.corpus.streams import open_office_archive
from termloom.corpus.tables import iter_table_parts

_PARAGRAPH_TAG, _RUN_TAG, _TEXT_TAG, _TABLE_TAG, _VALUE_ATTRIBUTE = map(qn, ("w:p", "w:r", "w:t", "w:tbl", "w:val"))
_FALLBACK_TAG = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SKIPPED_TAGS = (qn("w:del"), qn("w:moveFrom"), _FALLBACK_TAG)
_MERGE_CONTINUATIONS = ("continue", "true")
_CHARACTER_BY_TAG = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document]:
    """Yield the Word document in `stream`, with id `name`. Raises `ReadError` if it is damaged or scanned."""
    with open_office_archive(stream, "a Word document") as data:
        word_document = docx.Document(data)
        styles = {style.style_id: (style.name or "").lower() for style in word_document.styles}
        parts = list(_iter_parts(word_document.element.body, styles))
    if not any(part.text.strip() for part in parts) and len(word_document.inline_shapes):
        raise ReadError("scanned: it holds images and no text. Run OCR on it first")
    yield assemble_document(name, parts)


def _iter_descendants(element: Any, *tags: str) -> Iterator[Any]:
    """Yield the outermost descendants of `element` with one of `tags`, also inside links, fields and controls."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED_TAGS:
            yield from _iter_descendants(child, *tags)


def _iter_parts(element: Any, styles: dict[str, str]) -> Iterator[TextPart]:
    for block in _iter_descendants(element, _PARAGRAPH_TAG, _TABLE_TAG):
        if block.tag == _TABLE_TAG:
            yield from _iter_table_parts(block, styles)
            continue
        style = styles.get(_get_property(block, "w:pPr", "w:pStyle") or "", "")
        if not style.startswith("toc "):
            kind = _get_block_kind(block, style)
            yield TextPart(kind, _extract_text(block), _get_level(block, kind, style), is_quotation=style == "quote")
        yield from _iter_parts(block, styles)  # text boxes


def _iter_table_parts(table: Any, styles: dict[str, str]) -> Iterator[TextPart]:
    cell_rows = [(row, list(_iter_descendants(row, qn("w:tc")))) for row in _iter_descendants(table, qn("w:tr"))]
    if all(len(cells) == 1 for _, cells in cell_rows):  # a single-column table is a frame around running text
        yield from (part for _, cells in cell_rows for part in _iter_parts(cells[0], styles))
        return
    rows: list[list[str]] = []
    ranges: list[MergedRange] = []
    range_indexes: dict[int, int] = {}
    for row_index, (row_element, cells) in enumerate(cell_rows):
        rows.append(row := [""] * _get_column_count(row_element, "w:trPr", "w:gridBefore"))
        for cell in cells:
            column, column_count = len(row), _get_column_count(cell, "w:tcPr", "w:gridSpan") or 1
            if _get_property(cell, "w:tcPr", "w:vMerge") in _MERGE_CONTINUATIONS and column in range_indexes:
                merged = ranges[range_indexes[column]]
                ranges[range_indexes[column]] = merged._replace(row_count=row_index - merged.row + 1)
            elif _get_property(cell, "w:tcPr", "w:hMerge") in _MERGE_CONTINUATIONS and ranges:
                ranges[-1] = ranges[-1]._replace(column_count=ranges[-1].column_count + column_count)
            else:
                range_indexes[column] = len(ranges)
                ranges.append(MergedRange(row_index, column, 1, column_count))
            row += ["\n".join(part.text for part in _iter_parts(cell, styles)), *[""] * (column_count - 1)]
    fill_merged_cells(rows, ranges)
    yield from iter_table_parts(rows)


def _get_column_count(element: Any, *path: str) -> int:
    value = _get_property(element, *path) or ""
    return min(int(value[:9]), MAX_COLUMNS) if value.isdecimal() else 0


def _get_block_kind(paragraph: Any, style: str) -> BlockKind:
    if style.startswith("heading") or style == "title":
        return "heading"
    if style == "definition term":
        return "term"
    if style == "definition":
        return "description"
    is_numbered = _get_property(paragraph, "w:pPr", "w:numPr", "w:numId") not in (None, "0")
    return "item" if is_numbered or style.startswith(("list bullet", "list number")) else "paragraph"


def _get_level(paragraph: Any, kind: BlockKind, style: str) -> int:
    """Return the `Block.level` of `paragraph`. Word's *Title* ranks above *Heading 1*."""
    style_number = int(style[-1]) if style[-1:].isdecimal() else 0
    if kind == "heading":
        return style_number + 1
    if kind != "item":
        return 0
    list_level = _get_property(paragraph, "w:pPr", "w:numPr", "w:ilvl") or ""
    return int(list_level) if len(list_level) == 1 and list_level.isdecimal() else max(style_number - 1, 0)


def _extract_text(paragraph: Any) -> str:
    pieces = [""]
    for run in _iter_descendants(paragraph, _RUN_TAG):
        if any(
            _get_property(run, "w:rPr", name) in ("true", "1", "on") for name in ("w:vanish", "w:strike", "w:dstrike")
        ):
            continue
        text = "".join(
            child.text or "" if child.tag == _TEXT_TAG else _CHARACTER_BY_TAG.get(child.tag, "") for child in run
        )
        is_superscript = _get_property(run, "w:rPr", "w:vertAlign") == "superscript"
        pieces.append(format_superscript("".join(pieces[-2:]), text) if is_superscript else text)
    return "".join(pieces)


def _get_property(element: Any, *path: str) -> str | None:
    for name in path:
        if (element := element.find(qn(name))) is None:
            return None
    return str(element.get(_VALUE_ATTRIBUTE, "true"))
