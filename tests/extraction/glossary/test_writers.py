import csv
import io
import re
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st
from markdown_it import MarkdownIt

from termloom.core.errors import TermloomError
from termloom.core.files import write_atomically
from termloom.extraction.definitions.records import Definition, Quote
from termloom.extraction.glossary.entries import GlossaryEntry, format_definition_text, remove_line_breaks
from termloom.extraction.glossary.writers import get_glossary_writer

TOKENS = [
    "=",
    "+",
    "-",
    "@",
    "\t",
    "\r",
    "\n",
    ";",
    ",",
    '"',
    " ",
    "a",
    "1.",
    "<b>",
    "[a](b)",
    "![",
    "*",
    "`",
    "#",
    "\\",
]
texts = st.lists(st.sampled_from(TOKENS), min_size=1).map("".join)


def render_glossary(name, text):
    return get_glossary_writer(Path(name))([GlossaryEntry(text, text, (text,), 0.9, (text,), text)], []).decode(
        "utf-8-sig"
    )


@settings(derandomize=True)
@given(texts, st.sampled_from(["a.csv", "a.tsv"]), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(text, name, separator):
    rows = csv.reader(io.StringIO(render_glossary(name, text), newline=""), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]


@settings(derandomize=True)
@given(texts)
def test_text_never_becomes_markup(text):
    tags = re.findall(r"<(\w+)", MarkdownIt().render(render_glossary("a.md", text)))
    assert tags == ["h1", "h2", "ul", "li", "em", "p"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "pain"),
        ({"link": "characterized"}, "characterized by pain"),
        ({"link": "when", "hedged": True}, "(in some cases) when pain"),
    ],
)
def test_a_definition_keeps_its_link_and_hedge(options, expected):
    assert (
        format_definition_text(Definition("a", "gout", "pain", "cue", None, 1, Quote("", 0), 0, 0, 0, **options))
        == expected
    )


def test_remove_line_breaks():
    assert remove_line_breaks("a short-\r\n  or long-\nterm \n pain") == "a short- or long-term pain"


def test_file_is_written_atomically(tmp_path):
    path = tmp_path / "new/a.csv"
    with write_atomically(path) as file:
        file.write(b"old")
    path.chmod(0o600)
    with pytest.raises(TermloomError, match="no space"), write_atomically(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"old")
    with write_atomically(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)
