import gzip
import io
import sys

import pypdfium2
import pytest

from termloom.api.extraction import extract
from termloom.corpus.sources import read_documents


def test_every_format_gives_the_same_blocks(article_file, article, get_blocks):
    [document] = read_documents([article_file])
    assert get_blocks(document) == article
    assert document.title == "Ears and balance"


def test_gzip_and_standard_input_change_nothing(article_file, article, get_blocks, read_content, monkeypatch):
    [compressed] = read_content(f"{article_file.name}.gz", gzip.compress(article_file.read_bytes()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(article_file.read_bytes())))
    [piped] = read_documents(["-"])
    assert get_blocks(compressed) == get_blocks(piped) == article


def test_every_format_gives_the_same_definitions(article_file, write_article):
    def extract_definitions(path):
        return [
            (definition.term, definition.text.split(), definition.kind, definition.genus)
            for definition in extract(path).definitions
        ]

    expected = extract_definitions(write_article("plain.txt"))
    assert {"Ménière’s disease", "tinnitus", "Audiogram", "presbycusis"} <= {definition[0] for definition in expected}
    assert extract_definitions(article_file) == expected


@pytest.mark.parametrize(("name", "encoding"), [("windows.txt", "cp1252"), ("notepad.txt", "utf-16")])
def test_offsets_count_characters_of_a_text_file(write_article, name, encoding):
    path = write_article(name)
    source = path.read_bytes().decode(encoding)
    quotes = [definition.quote for definition in extract(path).definitions]
    assert quotes
    assert [source[quote.start : quote.end] for quote in quotes] == [quote.text for quote in quotes]


def test_typeset_pdf_fixture_has_headers_and_hyphenation(write_article):
    pdf = pypdfium2.PdfDocument(write_article("two-columns.pdf").read_bytes())
    texts = [page.get_textpage().get_text_range() for page in pdf]
    assert len(texts) > 1
    assert all("Riverside" in text for text in texts)
    assert sum(text.count("\ufffe") for text in texts) >= 3
