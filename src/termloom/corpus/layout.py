"""Segmentation of plain text into blocks: headings, paragraphs and list items.

A blank line always ends a block. A single line break is ambiguous: it ends a block in a file with one
sentence a line, but not in hard-wrapped text. So the wrap width of the entire text is estimated first.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from termloom.corpus.document import Block, BlockKind, Document
from termloom.corpus.headwords import refine_term_blocks
from termloom.corpus.markup import remove_inline_markup

BULLET = re.compile(r"(?:[-*+–—]\s+|[•◦▪▫●○■‣⁃·\uf0b7\uf0a7]\s*|\(?(?:\d{1,3}|[a-z])\)\s+|\d{1,3}\.\s+)(?=\S)")
SENTENCE_FINAL_PUNCTUATION = re.compile(r"[.?!:][\"'”’)\]]*$")

_LINE = re.compile(r"([^\r\n\f\v\x85\u2028\u2029]*)(?:\r\r\n|\r\n|.|$)", re.DOTALL)
_HORIZONTAL_RULE = re.compile(r"[-=_*~#][-=_*~# ]{2,}")
_HEADING_MARKER = re.compile(r"#{1,6}\s+")
_FLATTENED_BULLET = re.compile(r"(?<=\S)\s{2,}[-•]\s+(?=\S)")
_INCOMPLETE_LINE_END = re.compile(r"(?:[,(–—]|\w-|\b(?:a|an|the|of|to|and|or|by|with|that|which|is|are|as|called))$")
_SENTENCE_END = re.compile(r"(?<=[\w)]{3})[.?!] +[A-Z]")
_STATEMENT_CUE = re.compile(r"\b(?:is|are|was|were|means?|refers?|occurs?|happens?|called|known as)\b|[:=–—\t]| --? ")
_FINAL_CREDIT = re.compile(
    r"(?:^|[.?!)] )[(\[]?(?:(?:Sources?|Credits?|Authors?|References?|NIH|From|Photo|Image|Updated|Reviewed): "
    r"|(?:See also|(?:Reviewed|Written|Adapted|Reprinted) (?:by|from)) )(?:[^.]|\.(?! )){1,100}$"
)
_DEFINITION_START = re.compile(r"[A-Z][\w'’-]*(?: [\w'’()-]+){0,5}?(?: (?:is|are|means|refers|occurs|happens)\b|: )")
_QUESTION = re.compile(r"(?:what|who|how|why|when|where|which)\b|.*\?$", re.IGNORECASE)
_REFERENCE_MARK = re.compile(r"\[[^]]{1,20}\]|\(?\d{1,3}(?:[,–-] ?\d{1,3})*\)?|[*†‡§]+")
_UNIT = re.compile(r"(?:^|\W)(?:[cdkmµμ]?m|ft)$")
_INVISIBLE_CHARACTERS = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff"))
_MAX_WRAP_WIDTH = 140
_MAX_HEADING_CHARACTERS = 100


class TextPart(NamedTuple):
    """The `text` of a block of a structured format, before it has offsets. The other fields are as in `Block`."""

    kind: BlockKind
    text: str
    level: int = 0
    row: int = 0
    column: int = 0
    is_quotation: bool = False


class _TextLine(NamedTuple):
    start: int
    text: str
    indent: int

    @property
    def end(self) -> int:
        """The exclusive end offset of the line's text."""
        return self.start + len(self.text)

    @property
    def width(self) -> int:
        """The length of the line, including its indentation."""
        return self.indent + len(self.text)


def parse_text_document(id: str, text: str, title: str = "", url: str = "") -> Document:
    """Return a document with `id`, `title`, `url` and the blocks of the plain `text`.

    The text is not modified, so offsets are valid in the source.
    """
    runs = list(_iter_line_runs(text))
    width = _estimate_wrap_width(runs)
    blocks = [block for run in runs for block in _iter_blocks(run, partial(_is_block_continuation, width=width))]
    return _build_document(id, text, blocks, title, url)


def assemble_document(id: str, parts: Iterable[TextPart], title: str = "", url: str = "") -> Document:
    """Return a document with `id`, `title` and `url` whose text is `parts`, joined by blank lines.

    Paragraph parts are segmented like plain text, because authors type bullets and headings into them.
    """
    texts: list[str] = []
    blocks: list[Block] = []
    start = 0
    for part in parts:
        if text := part.text.translate(_INVISIBLE_CHARACTERS).strip():
            texts.append(text)
            block = Block(start, start + len(text), part.kind, part.level, part.row, part.column)
            part_blocks = _split_paragraph(text, start) if part.kind == "paragraph" else [block]
            blocks += (replace(block, is_quotation=True) if part.is_quotation else block for block in part_blocks)
            start += len(text) + 2
    return with_heading_title(_build_document(id, "\n\n".join(texts), blocks, title, url))


def format_superscript(preceding_text: str, text: str) -> str:
    """Return the inline form of the superscript `text` that follows `preceding_text`.

    A reference mark is dropped, and an exponent becomes `^9` so that it does not merge with its base.
    """
    if not _REFERENCE_MARK.fullmatch(text.strip()):
        return text
    if preceding_text[-1:].isdigit():
        return f"^{text}"
    return text if _UNIT.search(preceding_text[-4:]) and text.strip().isdigit() else ""


def with_heading_title(document: Document) -> Document:
    """Return `document` with its first block as the title, if that block is a heading."""
    if not document.blocks or document.blocks[0].kind != "heading":
        return document
    heading = remove_inline_markup(document.text[document.blocks[0].start : document.blocks[0].end])
    return replace(document, title=" ".join(heading.split()))


def is_heading(text: str) -> bool:
    """Return whether the isolated line `text` is a heading rather than a sentence without a period."""
    text = remove_inline_markup(text) or text
    if (
        len(text) > _MAX_HEADING_CHARACTERS
        or text[0].islower()
        or text.rstrip("\"'”’)").endswith((".", ",", ";", ":", "!"))
    ):
        return False
    if _QUESTION.match(text):
        return ". " not in text and "? " not in text
    return text.count(" ") < 10 and not _STATEMENT_CUE.search(text)


def is_mid_sentence_break(line: str, following: str) -> bool:
    """Return whether a sentence continues from `line` into the line `following`."""
    return bool(_INCOMPLETE_LINE_END.search(line[-12:])) or (following[0].islower() and len(line) >= 20)


def _build_document(id: str, text: str, blocks: list[Block], title: str, url: str) -> Document:
    if blocks and blocks[-1].kind == "heading":  # a heading with no content after it
        blocks[-1] = replace(blocks[-1], kind="paragraph", level=0)
    if any(block.kind == "term" for block in blocks):
        blocks = [block for block in refine_term_blocks(text, blocks) if block.start < block.end]
    return Document(id, text, tuple(blocks), title, url)


def _split_paragraph(paragraph: str, start: int) -> Iterator[Block]:
    """Yield the blocks of one `paragraph` of a structured format. Only unambiguous line breaks end a block."""
    for run in _iter_line_runs(paragraph, start):
        is_wrapped = any(_ends_mid_sentence(run[0], line, following) for line, following in pairwise(run))
        is_list = not is_wrapped and not SENTENCE_FINAL_PUNCTUATION.search(run[-1].text[-5:])
        yield from _iter_blocks(run, partial(_is_paragraph_continuation, is_list=is_list))


def _is_paragraph_continuation(first: _TextLine, line: _TextLine, following: _TextLine, is_list: bool) -> bool:
    if BULLET.match(following.text):  # a list does not begin at 2 in mid-sentence
        is_number = following.text[0].isdigit() and not following.text.startswith(("1.", "1)"))
        return is_number and not BULLET.match(first.text) and not SENTENCE_FINAL_PUNCTUATION.search(line.text[-5:])
    if _ends_with_credit(line, following):
        return False
    if _ends_mid_sentence(first, line, following):
        return True
    return not is_list and not (line is first and len(line.text) < 40 and is_heading(line.text))


def _iter_line_runs(text: str, start: int = 0) -> Iterator[list[_TextLine]]:
    """Yield the runs of lines in `text` that no blank line or horizontal rule separates."""
    run: list[_TextLine] = []
    for match in _LINE.finditer(text):
        line = match[1]
        content = line.strip()
        if content and not _HORIZONTAL_RULE.fullmatch(content):
            indentation = line[: len(line) - len(line.lstrip())]
            run.append(_TextLine(start + match.start() + len(indentation), content, len(indentation.expandtabs(4))))
        elif run:
            yield run
            run = []


def _estimate_wrap_width(runs: list[list[_TextLine]]) -> int | None:
    """Return the typical width of the lines that end in mid-sentence, or None if there are none."""
    widths = sorted(
        line.width
        for run in runs
        for line, following in pairwise(run)
        if line.width <= _MAX_WRAP_WIDTH and _ends_mid_sentence(run[0], line, following)
    )
    return widths[len(widths) * 3 // 4] if widths else None


def _ends_with_credit(line: _TextLine, following: _TextLine) -> bool:
    """Return whether `line` ends in an unpunctuated note such as *Source: CDC*, and `following` starts a statement."""
    return bool(
        _DEFINITION_START.match(following.text[:120])
        and _FINAL_CREDIT.search(line.text[-130:])
        and not _INCOMPLETE_LINE_END.search(line.text[-12:])
    )


def _ends_mid_sentence(first: _TextLine, line: _TextLine, following: _TextLine) -> bool:
    if BULLET.match(following.text) or _ends_with_credit(line, following):
        return False
    if _INCOMPLETE_LINE_END.search(line.text[-12:]):
        return True
    if len(line.text) < 20 or SENTENCE_FINAL_PUNCTUATION.search(line.text[-5:]):
        return False
    if following.text.split(maxsplit=1)[0].islower():
        # If entries begin in lowercase, a lowercase line is the next entry.
        return (
            not first.text[0].islower()
            or following.indent > first.indent
            or _SENTENCE_END.search(line.text) is not None
        )
    # A capital is taken as a proper name if prose precedes the break and the next words only end a sentence.
    rest = _SENTENCE_END.split(f"{following.text} A", 1)
    is_prose = len(line.text) >= 40 and not is_heading(line.text) and not BULLET.match(first.text)
    return (
        is_prose
        and len(rest) > 1
        and (not _STATEMENT_CUE.search(rest[0]) or _SENTENCE_END.search(line.text) is not None)
    )


def _is_block_continuation(first: _TextLine, line: _TextLine, following: _TextLine, width: int | None) -> bool:
    if _HEADING_MARKER.match(first.text) or _HEADING_MARKER.match(following.text) or _ends_with_credit(line, following):
        return False
    is_item = BULLET.match(first.text) is not None
    is_full = width is not None and width - 3 <= line.width + len(following.text.split(maxsplit=1)[0]) <= width + 40
    if BULLET.match(following.text):  # may be a dash or number that wrapping moved to the line start
        return is_full and not is_item and not SENTENCE_FINAL_PUNCTUATION.search(line.text[-5:])
    if is_item and following.indent > first.indent:
        return True
    if (
        width
        and following.width < width / 2
        and SENTENCE_FINAL_PUNCTUATION.search(line.text[-5:])
        and is_heading(following.text)
    ):
        return False
    return is_full or (_ends_mid_sentence(first, line, following) and line.width >= (width or 0) // 2)


def _iter_blocks(
    run: list[_TextLine], is_continuation: Callable[[_TextLine, _TextLine, _TextLine], bool]
) -> Iterator[Block]:
    groups = [[run[0]]]
    for line, following in pairwise(run):
        if is_continuation(groups[-1][0], line, following):
            groups[-1].append(following)
        else:
            groups.append([following])
    expects_description = False
    for index, group in enumerate(groups):
        first, end = group[0], group[-1].end
        next_group = groups[index + 1] if index + 1 < len(groups) else None
        if marker := _HEADING_MARKER.match(first.text):
            yield Block(first.start + marker.end(), end, "heading", marker[0].count("#"))
        elif bullet := BULLET.match(first.text):
            yield from _iter_list_items(group, first.start + bullet.end())
        elif expects_description:
            yield Block(first.start, end, "description")
            expects_description = False
        elif len(group) == 1 and next_group and _is_glossary_term(first, next_group):
            yield Block(first.start, end, "term")
            expects_description = True
        else:
            yield Block(first.start, end, "heading" if len(group) == 1 and is_heading(first.text) else "paragraph")


def _is_glossary_term(line: _TextLine, below: list[_TextLine]) -> bool:
    """Return whether `line` is short and `below` is indented under it, as in a plain-text glossary."""
    return (
        all(other.indent > line.indent for other in below)
        and not BULLET.match(below[0].text)
        and not _HEADING_MARKER.match(below[0].text)
        and not _QUESTION.match(line.text)
        and is_heading(line.text.capitalize())
    )


def _iter_list_items(group: list[_TextLine], start: int) -> Iterator[Block]:
    """Yield the item block of `group`, or several if a list has lost its line breaks.

    The level of an item is half its indentation, so a sublist has a higher level than its parent.
    """
    level = group[0].indent // 2
    for line in group:
        for bullet in _FLATTENED_BULLET.finditer(line.text, max(start - line.start, 0)):
            yield Block(start, line.start + bullet.start(), "item", level)
            start = line.start + bullet.end()
    yield Block(start, group[-1].end, "item", level)
