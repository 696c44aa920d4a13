"""Extraction of the lines of a PDF page. A wide gap ends a line, since it may separate two columns."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from termloom.core.errors import ReadError
from termloom.corpus.layout import BULLET, format_superscript

MAX_PAGE_CHARACTERS = 200_000
"""Maximum number of characters on one page."""

_WIDE_GAP = 1.0
_MIN_SCAN_COVERAGE = 0.5
_BOLD_FONT_NAME = re.compile(rb"bold|black|heavy|demi|medi|cmbx", re.IGNORECASE)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNMAPPED_CHARACTER = re.compile("[\x00-\x1f\uffff]")


class PdfLine(NamedTuple):
    """A line of text. Lengths are in points, and `y` is the baseline, measured down from the top of the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool

    def is_level_with(self, other: PdfLine) -> bool:
        """Return whether the baseline of `other` is within half a font size of this line's."""
        return abs(self.y - other.y) < 0.5 * max(self.size, other.size)


class PdfPage(NamedTuple):
    """The lines of a page, its height in points, and whether images cover it."""

    lines: list[PdfLine]
    height: float
    is_image: bool

    @property
    def is_scanned(self) -> bool:
        """Whether an image fills the page, with no more text than a scanner's stamp."""
        return self.is_image and sum(len(line.text) for line in self.lines) < 30


class _PdfWord(NamedTuple):
    line: PdfLine
    has_leading_space: bool
    rotation: float


def read_page(page: Any) -> PdfPage:
    """Extract the lines of the PDFium `page`. Raises `ReadError` beyond `MAX_PAGE_CHARACTERS`."""
    _, bottom, _, top = page.get_bbox()
    words = list(_iter_words(page.get_textpage(), top))
    # Text at an angle to the rest is a watermark or a note in the margin.
    rotation = max(
        rotation_counts := Counter(word.rotation for word in words), key=rotation_counts.__getitem__, default=0
    )
    lines = [_join_words(run) for run in _iter_word_runs([word for word in words if word.rotation == rotation])]
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    image_area = sum((right - left) * (upper - lower) for left, lower, right, upper in boxes) if len(words) < 50 else 0
    is_image = image_area > (
        _MIN_SCAN_COVERAGE * math.prod(page.get_size()) if words else 0.1 * math.prod(page.get_size())
    )
    return PdfPage([line for line in lines if line.text], top - bottom, is_image)


def _iter_words(textpage: Any, top: float) -> Iterator[_PdfWord]:
    """Yield the runs of characters in `textpage` that have no space or position jump between them."""
    if (count := textpage.count_chars()) > MAX_PAGE_CHARACTERS:
        raise ReadError(f"too large: a page holds over {MAX_PAGE_CHARACTERS} characters")
    handle, box, matrix = textpage.raw, raw.FS_RECTF(), raw.FS_MATRIX()
    x, y, font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(128)

    def build_word(indexes: list[int], text: str, has_leading_space: bool) -> _PdfWord:
        raw.FPDFText_GetMatrix(handle, indexes[0], matrix)
        raw.FPDFText_GetFontInfo(handle, indexes[0], font, len(font), None)
        size = abs(raw.FPDFText_GetFontSize(handle, indexes[0])) * math.hypot(matrix.c, matrix.d)
        rotation = round(math.atan2(matrix.b, matrix.a) / (math.pi / 12)) % 24
        cos, sin = math.cos(rotation * math.pi / 12), math.sin(rotation * math.pi / 12)
        raw.FPDFText_GetCharOrigin(handle, indexes[0], x, y)
        raw.FPDFText_GetLooseCharBox(handle, indexes[-1], box)
        right = max(box.left * cos, box.right * cos) + max(box.top * sin, box.bottom * sin)
        left, up = x.value * cos + y.value * sin, y.value * cos - x.value * sin
        return _PdfWord(
            PdfLine(text, left, right, top - up, size, bool(_BOLD_FONT_NAME.search(font.value))),
            has_leading_space,
            rotation,
        )

    indexes: list[int] = []
    text, has_leading_space, previous_origin = "", True, (0.0, 0.0)
    for index in range(count + 1):
        code = raw.FPDFText_GetUnicode(handle, index) if index < count else 32
        character = "-" if code in (2, 0xAD, 0xFFFE) else chr(min(code, 0x10FFFF))  # PDFium's hyphens at a line's end
        if not (is_space := character.isspace()):
            raw.FPDFText_GetCharOrigin(handle, index, x, y)
            origin = x.value, y.value
            is_discontinuous = (
                min(abs(origin[0] - previous_origin[0]), abs(origin[1] - previous_origin[1])) > 1
                or math.dist(origin, previous_origin) > 30
            )
            previous_origin = origin
        if indexes and (is_space or is_discontinuous):
            yield build_word(indexes, text, has_leading_space)
            indexes, text, has_leading_space = [], "", False
        if is_space:
            has_leading_space = True
        else:
            indexes.append(index)
            text += character


def _iter_word_runs(words: list[_PdfWord]) -> Iterator[list[_PdfWord]]:
    """Split `words` at wide gaps. A gap equal to an adjacent one is treated as justification."""
    gaps = [math.inf, *(_measure_gap(word.line, following.line) for word, following in pairwise(words)), math.inf]
    run: list[_PdfWord] = []
    for index, word in enumerate(words):
        gap = gaps[index]
        after_bullet = len(run) == 1 and BULLET.match(f"{run[0].line.text} x")
        is_even = any(abs(gap - other) < 0.02 for other in (gaps[index - 1], gaps[index + 1]))
        if run and gap >= (4 if after_bullet or is_even else _WIDE_GAP):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _measure_gap(word: PdfLine, following: PdfLine) -> float:
    """Return the gap from `word` to `following` in font sizes, or infinity if they are not on one line."""
    gap = (following.left - word.right) / (max(word.size, following.size) or 1)
    return gap if gap > -1 and word.is_level_with(following) else math.inf


def _join_words(run: list[_PdfWord]) -> PdfLine:
    dominant = max((word.line for word in run), key=lambda line: (len(line.text) > 1, round(line.size), len(line.text)))
    text = ""
    for is_superscript, group in groupby(run, lambda word: word.line.y < dominant.y - 0.2 * dominant.size):
        words = list(group)
        if is_superscript and text:
            text += format_superscript(text, "".join(word.line.text for word in words))
        else:
            text += "".join(" " * word.has_leading_space + word.line.text for word in words)
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text.strip())
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _UNMAPPED_CHARACTER.sub("\ufffd", re.sub("^[\x7f\ue000-\uf8ff] ?", "• ", text))
    bold = all(word.line.bold for word in run)
    return PdfLine(text, run[0].line.left, run[-1].line.right, dominant.y, dominant.size, bold)
