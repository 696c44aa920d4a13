"""Grouping of ordered PDF lines into headings, paragraphs and list items, with dehyphenation."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from termloom.corpus.formats.pdf.lines import PdfLine
from termloom.corpus.formats.pdf.order import compute_body_font_size
from termloom.corpus.layout import BULLET, SENTENCE_FINAL_PUNCTUATION, TextPart, is_heading, is_mid_sentence_break
from termloom.corpus.tables import TableHeader, find_header
from termloom.lexicon.table import load_lexicon

_WORD = re.compile(r"\w+(?:-\w+)*")
_HYPHENATED_LINE_END = re.compile(r"([\w-]*\w)[-‐]$")
_COMPOUND_PREFIXES = frozenset({"self", "well", "long", "short", "high", "low", "half", "life"})


def iter_pdf_parts(columns: list[list[PdfLine]]) -> Iterator[TextPart]:
    """Yield the headings, paragraphs and glossary entries of `columns`, which are in reading order."""
    body_font_size = compute_body_font_size(line for column in columns for line in column)
    words = {word for column in columns for line in column for word in _WORD.findall(line.text.lower())}
    groups = _group_lines(columns)
    texts = [
        "".join(_format_line_end(line.text, following.text, words) for line, following in pairwise(group))
        + group[-1].text
        for group in groups
    ]
    index, in_glossary = 0, False
    while index < len(groups):
        group, text = groups[index], texts[index]
        if index + 1 < len(groups) and _are_cells(group, groups[index + 1]):
            if is_header := find_header([texts[index : index + 2]], strict=True) == TableHeader(0, 0, 1):
                in_glossary = True
            if in_glossary:
                yield from () if is_header else (TextPart("term", text), TextPart("description", texts[index + 1]))
                index += 2
                continue
        in_glossary = False
        is_emphasized = group[0].size > 1.12 * body_font_size or all(line.bold for line in group)
        yield TextPart(
            "heading" if is_emphasized and len(text) < 150 and not text.endswith((".", ":")) else "paragraph", text
        )
        index += 1


def _are_cells(left: list[PdfLine], right: list[PdfLine]) -> bool:
    """Return whether the blocks `left` and `right` are side by side."""
    slack = left[0].size / 2
    return left[0].right < right[0].left and left[0].y < right[-1].y + slack and right[0].y < left[-1].y + slack


def _group_lines(columns: list[list[PdfLine]]) -> list[list[PdfLine]]:
    """Return the lines of each block. A sentence interrupted by a footnote or caption is resumed after it."""
    leading = _estimate_leading(columns)
    groups: list[list[PdfLine]] = []
    current: list[PdfLine] = []
    remaining_width = 0.0
    for column in columns:
        left, right = min(line.left for line in column), max(line.right for line in column)
        earlier_group_count = len(groups)
        for line_index, line in enumerate(column):
            if not current or not _is_group_continuation(
                current, line, remaining_width, leading if line_index else None, (left, right)
            ):
                current = _find_interrupted_group(groups, line, earlier_group_count, column[:line_index])
                if not current:
                    groups.append(current)
            current.append(line)
            remaining_width = (
                right - line.right if len(column) > 1 or not SENTENCE_FINAL_PUNCTUATION.search(line.text) else math.inf
            )
    return groups


def _estimate_leading(columns: list[list[PdfLine]]) -> float:
    """Return the most common distance between the baselines of one paragraph, in font sizes."""
    steps = Counter(
        round((line.y - above.y) / line.size, 1)
        for column in columns
        for above, line in pairwise(column)
        if line.size
        and line.y > above.y
        and line.text[0].islower()
        and not SENTENCE_FINAL_PUNCTUATION.search(above.text)
    )
    return max(steps, key=steps.__getitem__, default=1.3)


def _has_same_font_size(line: PdfLine, other: PdfLine) -> bool:
    return abs(line.size - other.size) <= 0.06 * line.size


def _is_group_continuation(
    group: list[PdfLine], line: PdfLine, remaining_width: float, leading: float | None, margins: tuple[float, float]
) -> bool:
    """Return whether `line` continues `group`, whose last line left `remaining_width` unused.

    `leading` is None at the top of a column.
    """
    last, (margin, right_edge) = group[-1], margins
    is_sentence_end = SENTENCE_FINAL_PUNCTUATION.search(last.text) is not None
    if not _has_same_font_size(last, line) or (
        leading and not 0.5 < (line.y - last.y) / (line.size or 1) < leading + 0.25
    ):
        return False
    first_word_length = len(line.text.split()[0]) + 1
    is_full = remaining_width < (first_word_length + 3) * 1.2 * (line.right - line.left) / len(
        line.text
    ) or remaining_width < 0.12 * (last.right - margin)
    if BULLET.match(line.text):
        return is_full and not is_sentence_end and not BULLET.match(group[0].text) and line.text[0] in "0123456789-–—("
    if not is_sentence_end and is_mid_sentence_break(last.text, line.text):
        return True
    if is_sentence_end and line.right < (margin + right_edge) / 2 and is_heading(line.text):
        return False
    if last.bold != line.bold and (len(group) == 1 or line.bold):
        return False
    if BULLET.match(group[0].text) and leading:
        return is_full and (line.left > group[0].left + 1 or not is_sentence_end)
    return is_full and not (is_sentence_end and line.left - (last.left if leading else margin) > 0.5 * line.size)


def _find_interrupted_group(
    groups: list[list[PdfLine]], line: PdfLine, earlier_group_count: int, preceding_lines: list[PdfLine]
) -> list[PdfLine]:
    """Return the unfinished block of an earlier column that `line` resumes after smaller print, or `[]`."""
    if line.text[0].islower() and not any(_has_same_font_size(other, line) for other in preceding_lines[-10:]):
        for index in range(len(groups) - 1, max(len(groups) - 8, -1), -1):
            last = groups[index][-1]
            if last.size > 0.94 * line.size:
                is_open = (
                    index < earlier_group_count
                    and _has_same_font_size(last, line)
                    and not SENTENCE_FINAL_PUNCTUATION.search(last.text)
                )
                return groups[index] if is_open else []
    return []


def _format_line_end(line: str, following: str, words: set[str]) -> str:
    """Return `line` ready to be joined to `following`: with a space, with its hyphen, or with neither."""
    if line.endswith("-") and re.match(r"-[^\W\d]", following):  # some typesetters repeat a compound's hyphen
        return line[:-1]
    prefix_match, suffix_match = _HYPHENATED_LINE_END.search(line[-60:]), _WORD.match(following)
    if not prefix_match or not suffix_match or suffix_match[0] in ("and", "or"):
        return line if re.search(r"\w[—–/]$", line[-2:]) else f"{line} "
    return line if _is_compound(prefix_match[1], suffix_match[0], words) else line[:-1]


def _is_compound(prefix: str, suffix: str, words: set[str]) -> bool:
    """Return whether the line-final hyphen between `prefix` and `suffix` is part of the word.

    The spelling elsewhere in the document, given by `words`, takes precedence.
    """
    if f"{prefix}{suffix}".lower() in words or f"{prefix}-{suffix}".lower() in words:
        return f"{prefix}-{suffix}".lower() in words
    prefix, suffix = prefix.rpartition("-")[2], suffix.partition("-")[0]
    lexicon = load_lexicon()
    if lexicon.knows(prefix + suffix):
        return False
    if len(prefix) == 1 or not (prefix + suffix).isalpha() or (not prefix.isupper() and suffix[0].isupper()):
        return True
    if (prefix.isupper() and suffix.islower()) or prefix.lower() in _COMPOUND_PREFIXES:
        return True
    are_words = all(len(half) > 2 and lexicon.knows(half) for half in (prefix, suffix)) and lexicon.zipf(suffix) >= 3
    return lexicon.knows(f"{prefix}-{suffix}") or (are_words and lexicon.zipf(prefix + suffix) < 2)
