import gzip
import io
import random
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from termloom.corpus.sources import Unreadable, read_documents
from termloom.corpus.streams import MAX_TEXT_BYTES, MAX_XML_BYTES, MB, decode_text

RANDOM_BYTES = random.Random(1).randbytes(4000)
SENTENCE = "Gout is a kind of arthritis that often starts in the big toe."


def build_pdf(*pages, **options):
    canvas = Canvas(file := io.BytesIO(), pagesize=(500, 500), **options)
    for text in pages:
        if text:
            canvas.drawString(50, 300, text)
        else:
            canvas.drawImage(ImageReader(Image.new("L", (50, 50), 200)), 0, 0, 500, 500)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def build_archive(megabytes):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip, zip.open("a.xml", "w") as member:
        for _ in range(megabytes):
            member.write(b" " * MB)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *[(f"a.{suffix}", lambda: b"", "empty") for suffix in ("txt", "md", "html", "pdf", "docx", "jsonl", "csv")],
        *[(f"a{suffix}", lambda: RANDOM_BYTES, "binary") for suffix in (".txt", ".html", ".jsonl", ".csv", ".bin", "")],
        ("a.txt", lambda: b"\xef\xbb\xbf \n", "empty"),
        ("a.html", lambda: b"<html><nav>Home</nav><script>load()</script></html>", "empty"),
        ("a.html", lambda: b"<div>" * 100_000, "nested"),
        ("a.html", lambda: b"<b>" * 1000 + b"deep", "nested"),
        ("a.pdf", lambda: build_pdf(None, None), "scanned"),
        ("a.pdf", lambda: build_pdf(SENTENCE, encrypt="secret"), "encrypted"),
        ("a.pdf", lambda: build_pdf(SENTENCE)[:-200], "truncated"),
        ("a.pdf", lambda: RANDOM_BYTES, "not a .pdf file"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + RANDOM_BYTES, "encrypted"),
        ("a.docx", lambda: build_archive(1)[:-30], "truncated"),
        ("a.docx", lambda: build_archive(1), "not a Word document"),
        ("a.xlsx", lambda: build_archive(1), "not an XLSX workbook"),
        ("a.xlsx", lambda: build_archive(MAX_XML_BYTES // MB + 1), "too large"),
        ("a.txt", lambda: b"a" * (MAX_TEXT_BYTES + 1), "too large"),
        ("a.jsonl.gz", lambda: gzip.compress(b"a" * 20 * MB), "too large"),
        ("a.txt.gz", lambda: gzip.compress(SENTENCE.encode())[:-12], "truncated"),
        ("a.csv", lambda: b'term,definition\ngout,"a kind of\nstye,a lump\n', "line 2 opens a quote"),
        ("a.csv", lambda: b'term,definition\ngout,"a disease that does', "truncated"),
        ("a.csv", lambda: b"drug,side effect\naspirin,bleeding in the stomach\n", "not a glossary"),
        ("a.csv", lambda: b"term,definition\n", "empty glossary"),
        ("a.rtf", lambda: b"{\\rtf1 Gout}", "does not read .rtf"),
        ("a.txt", lambda: "La gota es una enfermedad que provoca dolor en las articulaciones.", "not English"),
        ("a.txt", lambda: "Gicht ist eine Erkrankung, die oft im großen Zeh beginnt.", "not English"),
        ("a.txt", lambda: "Подагра — это болезнь суставов, которая вызывает боль.", "not English"),
    ],
)
def test_one_line_names_the_cause(read_content, name, content, cause):
    [problem] = read_content(name, content())
    assert isinstance(problem, Unreadable)
    assert name in problem.source
    assert cause in problem.cause
    assert "\n" not in str(problem)


def test_the_other_inputs_are_still_read(tmp_path):
    (tmp_path / "void").mkdir()
    (tmp_path / "a.txt").write_bytes(RANDOM_BYTES)
    (tmp_path / "b.txt").write_text(SENTENCE)
    *problems, document = read_documents(tmp_path / name for name in ("missing.txt", "void", "a.txt", "b.txt"))
    assert [problem.cause[:11] for problem in problems] == ["no such fil", "no articles", "binary data"]
    assert document.text == SENTENCE


def test_the_other_lines_are_still_read(read_content):
    lines = [b'{"text": "Caf\xc3\xa9."}', b"{", b"[1]", b'{"text": 3}', b"\0\x81", b'{"text":' + b"[" * 10**5]
    first, *problems, last = read_content("a.jsonl", b"\n".join([*lines, b"", b'{"Text": "Caf\xe9!"}']))
    assert (first.text, last.text) == ("Café.", "Café!")
    assert [problem.source[-6:] for problem in problems] == [f"line {number}" for number in range(2, 7)]


def test_a_scanned_page_among_others_is_named(read_content):
    document, problem = read_content("a.pdf", build_pdf(SENTENCE, None))
    assert document.text == SENTENCE
    assert str(problem).endswith("a.pdf, page 2: scanned: an image and no text. The other pages were read")


@pytest.mark.parametrize(
    "text",
    [
        "Pectus excavatum\nGenu valgum\nCutis laxa\nSpina bifida occulta\nHallux varus\nCoxa vara\nPes planus",
        "Stenosis means narrowing.",
        "Otalgia: earache",
    ],
)
def test_terse_and_latinate_english_is_english(read_content, text):
    assert read_content("a.txt", text)[0].text == text


@settings(derandomize=True)
@given(st.text(st.characters(codec="utf-8", min_codepoint=9)), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_text_is_never_taken_for_another_encoding(text, encoding):
    assert decode_text(f"Gout {text}".encode(encoding)) == f"Gout {text}"


@pytest.mark.parametrize("name", ["article.docx", "two-columns.pdf", "article.html", "article.md", "article.jsonl"])
@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1), st.integers(0, 200), st.binary(max_size=8))
def test_a_damaged_file_never_raises_or_gives_nothing(
    read_content, write_article, name, relative_offset, length, patch
):
    data = write_article(name).read_bytes()
    start = int(relative_offset * len(data))
    assert read_content(name, data[:start] + patch + data[start + length :])
