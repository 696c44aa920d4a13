"""SVG text: escaping, truncation, and width estimation without font metrics."""

import re
import unicodedata
from functools import cache
from html import escape
from typing import NamedTuple

_UNSAFE_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
"""Characters that XML forbids, and bidirectional controls."""
_CHARACTER_WIDTHS = {
    "ijl'’.,:; I|": 0.32,
    "ftr()[]-/!J": 0.42,
    "cszkvxy": 0.58,
    "wGDHNOQU&#+<=>~^": 0.82,
    "mMW%@…": 1.0,
}
"""In ems, for the widest of the usual sans-serif fonts."""
_BOLD_WIDTH_FACTOR = 1.14


class TextRun(NamedTuple):
    """Text with a single font style."""

    text: str
    bold: bool = False
    italic: bool = False


def escape_text(text: str) -> str:
    """Return `text` escaped for an XML element or quoted attribute, with whitespace collapsed."""
    return escape(_UNSAFE_CHARACTERS.sub("\ufffd", " ".join(text.split())))


def truncate_text(text: str, max_length: int) -> str:
    """Return `text` with whitespace collapsed, truncated with an ellipsis to `max_length` characters."""
    text = " ".join(text.split())
    return text if len(text) <= max_length else f"{text[: max_length - 1].rstrip()}…"


def estimate_width(runs: list[TextRun], font_size: float) -> int:
    """Return the estimated width of `runs` in pixels at `font_size`."""
    ems = sum(sum(map(_estimate_em_width, f"{run.text} ")) * (_BOLD_WIDTH_FACTOR if run.bold else 1) for run in runs)
    return round(font_size * ems)


def render_runs(runs: list[TextRun]) -> str:
    """Return `runs` as SVG text content, separated by spaces."""
    return " ".join(map(_render_run, runs))


def _render_run(run: TextRun) -> str:
    font_attributes = ' font-weight="bold"' * run.bold + ' font-style="italic"' * run.italic
    return f"<tspan{font_attributes}>{escape_text(run.text)}</tspan>" if font_attributes else escape_text(run.text)


@cache
def _estimate_em_width(character: str) -> float:
    letter = unicodedata.normalize("NFD", character)[0]
    if not letter.isascii() and letter not in "’…":
        return 1.3 if unicodedata.east_asian_width(letter) in "WF" else 1.05
    return next(
        (ems for letters, ems in _CHARACTER_WIDTHS.items() if letter in letters), 0.7 if letter.isupper() else 0.64
    )
