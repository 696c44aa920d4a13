"""Fixtures that write one article in every format, using common authoring libraries."""

import html
import io
import json
import textwrap

import docx
import pytest
from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph

from termloom.corpus.document import Document
from termloom.corpus.sources import read_documents

ARTICLE = [
    ("heading", "Ears and balance"),
    (
        "paragraph",
        "Ménière’s disease is a disorder of the inner ear that causes attacks of dizziness. Many people also notice "
        "tinnitus (ringing in the ears). The attacks are unpredictable, and they may continue for several hours.",
    ),
    ("heading", "Labyrinthitis"),
    (
        "paragraph",
        "This is an infection of the inner ear that disturbs hearing and balance. It usually follows a cold, and "
        "most people recover completely without treatment. A few are left with long-lasting unsteadiness.",
    ),
    ("heading", "Words you may hear"),
    ("item", "Audiogram: a chart that shows the softest sounds that a person can hear."),
    ("item", "Otoscope: an instrument used to look inside the ear."),
    (
        "paragraph",
        "An otolaryngologist is a doctor who treats diseases of the ear, nose and throat. Your examination may "
        "include electronystagmography, a test that records involuntary movements of the eyes. Doctors also look "
        "for otosclerosis — the abnormal growth of bone in the middle ear. Hearing loss that comes with age is "
        "called presbycusis. Nobody needs every one of these investigations, and none of them is uncomfortable.",
    ),
]
SYLLABLES = (
    "un-pre-dict-able dis-or-der diz-zi-ness con-tinue in-fec-tion com-pletely treat-ment un-stead-i-ness in-stru-ment "
    "oto-lar-yn-gol-o-gist dis-eases ex-am-i-na-tion elec-tro-nys-tag-mog-ra-phy in-vol-un-tary move-ments bal-ance "
    "oto-scle-ro-sis ab-nor-mal pres-by-cu-sis in-ves-ti-ga-tions un-com-fort-able tin-ni-tus sev-eral re-cover"
)


def _render_text(heading="", item="- ", width=10_000):
    marks = {"heading": heading, "item": item, "paragraph": ""}
    return "\n\n".join(
        textwrap.fill(marks[kind] + text, width, subsequent_indent="  " * (kind == "item"), break_on_hyphens=False)
        for kind, text in ARTICLE
    )


def _render_html():
    tags = {"heading": "<h2>{}</h2>", "item": "<ul><li>{}</ul>", "paragraph": "<p>{}</p>"}
    body = "\n".join(
        tags[kind].format(textwrap.fill(html.escape(text), break_on_hyphens=False)) for kind, text in ARTICLE
    )
    return f"""<!DOCTYPE html><title>Ears | Clinic</title><script>var gout = "Gout is a disease.";</script>
    <header>Clinic</header><nav><a href="/">Home</a></nav><div class="cookie-banner">A cookie is a small file.</div>
    <div id="content">{body}</div><footer>The clinic is a charity that needs your help.</footer>"""


def _render_docx():
    word_document = docx.Document()
    word_document.sections[0].header.paragraphs[0].text = "The clinic is a charity that needs your help."
    for kind, text in ARTICLE:
        word_document.add_paragraph(text, {"heading": "Heading 1", "item": "List Bullet", "paragraph": "Normal"}[kind])
    word_document.save(file := io.BytesIO())
    return file.getvalue()


def _draw_header_and_footer(canvas, width, height):
    canvas.setFont("Helvetica", 9)
    canvas.drawString(30, height - 18, "Riverside Clinic leaflets")
    canvas.drawCentredString(width / 2, 12, f"Page {canvas.getPageNumber()}")


def _render_typeset_pdf(columns, height):
    """Justified and hyphenated, with a running head and page numbers."""
    width = A5[0]
    body = ParagraphStyle("body", fontName="Times-Roman", fontSize=10, leading=12, spaceAfter=6, alignment=4)
    styles = {
        "paragraph": body,
        "item": ParagraphStyle("item", body, leftIndent=12),
        "heading": ParagraphStyle("heading", body, fontName="Times-Bold", fontSize=12, leading=15, alignment=0),
    }
    story = []
    for kind, text in ARTICLE:
        for word in SYLLABLES.split():
            text = text.replace(word.replace("-", ""), word.replace("-", "\xad"))
        story.append(Paragraph(text, styles[kind], bulletText="•" if kind == "item" else None))
    step = (width - 60) / columns
    frames = [Frame(30 + step * column, 30, step, height - 60) for column in range(columns)]
    template = PageTemplate(frames=frames, onPage=lambda canvas, _: _draw_header_and_footer(canvas, width, height))
    BaseDocTemplate(file := io.BytesIO(), pagesize=(width, height), pageTemplates=[template]).build(story)
    return file.getvalue()


def _render_monospace_pdf():
    """Two ragged columns in one font, drawn a row at a time across both."""
    lines = _render_text(item="• ", width=36).splitlines()
    canvas = Canvas(file := io.BytesIO(), pagesize=(460, 200))
    for start in range(0, len(lines), 22):
        _draw_header_and_footer(canvas, 460, 200)
        canvas.setFont("Courier", 9)
        for row in range(11):
            for column, line in enumerate(lines[start : start + 22][row::11]):
                canvas.drawString(20 + 220 * column, 155 - 11 * row, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


WRITERS = {
    "plain.txt": lambda: _render_text().encode(),
    "wrapped.txt": lambda: _render_text(width=50).encode(),
    "windows.txt": lambda: _render_text(width=72).replace("\n", "\r\n").encode("cp1252"),
    "notepad.txt": lambda: _render_text().replace("\n\n", "\r\n").encode("utf-16"),
    "bom.txt": lambda: _render_text().encode("utf-8-sig"),
    "article.md": lambda: _render_text("## ", width=60).replace("Audiogram", "**[Audiogram](a.html)**").encode(),
    "article.html": lambda: _render_html().encode(),
    "windows.htm": lambda: _render_html().encode("cp1252"),
    "article.jsonl": lambda: json.dumps({"text": _render_text(), "title": ARTICLE[0][1]}).encode(),
    "article.docx": _render_docx,
    "one-column.pdf": lambda: _render_typeset_pdf(1, A5[1]),
    "two-columns.pdf": lambda: _render_typeset_pdf(2, 170),
    "three-columns.pdf": lambda: _render_typeset_pdf(3, 190),
    "row-by-row.pdf": _render_monospace_pdf,
}


@pytest.fixture
def article():
    return ARTICLE


@pytest.fixture
def write_article(tmp_path):
    def write_file(name):
        (tmp_path / name).write_bytes(WRITERS[name]())
        return tmp_path / name

    return write_file


@pytest.fixture(params=WRITERS)
def article_file(request, write_article):
    return write_article(request.param)


@pytest.fixture
def read_content(tmp_path):
    """A function that saves `content` as the file `name`, and returns everything that is read from it."""

    def write_and_read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_documents([tmp_path / name]))

    return write_and_read


@pytest.fixture
def get_blocks():
    def list_blocks(document):
        assert isinstance(document, Document), document
        return [(block.kind, " ".join(document.text[block.start : block.end].split())) for block in document.blocks]

    return list_blocks
