import io

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

ENTRIES = [
    ("term", "Sjögren syndrome"),
    ("description", "a disease that dries the eyes, mouth and skin"),
    ("term", "Stye"),
    ("description", "a lump on the eyelid"),
]
LONG_DEFINITION, SHORT_DEFINITION = ENTRIES[1][1], ENTRIES[3][1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'term,definition\nSjögren syndrome,"{LONG_DEFINITION}"\nStye,{SHORT_DEFINITION}'),
        ("a.csv", f"Term,Definition\nSjögren syndrome,{LONG_DEFINITION}\nStye,{SHORT_DEFINITION}\nGout,\n"),
        (
            "a.csv",
            (
                f"Eye words;;\r\n\r\nNo;MEANING;Medical term\r\n1;{LONG_DEFINITION};Sjögren "
                f"syndrome\r\n;;\r\n2;{SHORT_DEFINITION};Stye"
            ),
        ),
        ("a.csv", f'Sjögren syndrome,"{LONG_DEFINITION}"\nStye,{SHORT_DEFINITION}'.encode("cp1252")),
        ("a.tsv", f"term\tdefinition\nSjögren syndrome\t{LONG_DEFINITION}\nStye\t{SHORT_DEFINITION}".encode("utf-16")),
        (
            "a.html",
            (
                f"<dl><dt>Sjögren "
                f"syndrome<dd><p>{LONG_DEFINITION}</p><div><dt><b>Stye</b><dd>{SHORT_DEFINITION}</div></dl>"
            ),
        ),
        (
            "a.html",
            (
                f"<table><tr><th>Term<th>Meaning<tr><td>Sjögren "
                f"syndrome<td>{LONG_DEFINITION}<tr><td>Stye<td>{SHORT_DEFINITION}</table>"
            ),
        ),
        ("a.md", f"Sjögren syndrome\n: {LONG_DEFINITION}\n\nStye\n: {SHORT_DEFINITION}"),
        (
            "a.md",
            f"| Term | Definition |\n|-|-|\n| Sjögren syndrome | {LONG_DEFINITION} |\n| *Stye* | {SHORT_DEFINITION} |",
        ),
    ],
)
def test_glossary_file_variants(read_content, get_blocks, name, content):
    [document] = read_content(name, content)
    assert get_blocks(document) == ENTRIES


def test_a_workbook_with_notes_a_title_an_error_and_a_stray_cell(read_content, get_blocks):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this list"])
    sheet = workbook.create_sheet()
    for row in (
        ["Eye words"],
        [],
        ["Term", "Definition"],
        ["Sjögren syndrome", LONG_DEFINITION],
        ["Gout", "#N/A"],
        ["Stye", SHORT_DEFINITION],
    ):
        sheet.append(row)
    sheet["XFD100000"] = "stray"
    workbook.save(file := io.BytesIO())
    assert get_blocks(read_content("a.xlsx", file.getvalue())[0]) == ENTRIES


def test_row_with_extra_cells_is_reported(read_content, get_blocks):
    problem, document = read_content(
        "a.csv", f"term,definition,source\nSjögren syndrome,{LONG_DEFINITION},web\nStye,{SHORT_DEFINITION},web"
    )
    assert problem.source.endswith("row 2")
    assert get_blocks(document) == ENTRIES[2:]


def test_another_table_is_no_glossary(read_content, get_blocks):
    [document] = read_content("a.html", "<table><tr><th>Drug<th>Risk<tr><td>Aspirin<td>a bleed in the stomach</table>")
    assert {kind for kind, _ in get_blocks(document)} == {"item"}


def test_html_article_is_kept_and_boilerplate_removed(read_content, get_blocks):
    page = """<title>Gout - Clinic</title><link rel=canonical href="https://clinic.example/gout">
    <body class="sidebar-left"><form><p>Sale now on</p><main><div class="breadcrumbs">Home</div>
    <p>G<b>out</b> is <del>not </del>a kind of <a href="a">arthritis</a>.<sup><a href="#n">[1]</a></sup><!-- x -->
    <ul><li><a href="b">Acne</a><li><a href="c">Stye</a></ul><ul><li>Pain<ol><li>at night</ol></ul>
    <p>Stye: a lump<br>Acne: a skin disease</p><aside>Donate</aside></main></form>"""
    [document] = read_content("a.html", page)
    assert (document.title, document.url) == ("Gout", "https://clinic.example/gout")
    assert get_blocks(document) == [
        ("paragraph", "Gout is a kind of arthritis."),
        ("item", "Pain"),
        ("item", "at night"),
        ("paragraph", "Stye: a lump"),
        ("paragraph", "Acne: a skin disease"),
    ]


def test_markdown_front_matter_code_and_footnotes(read_content, get_blocks):
    text = "---\ntitle: 'Gout'\n---\nIt affects <5% of adults.[^1]\n\n```\nx is a variable\n```\n\n[^1]: A rough share."
    [document] = read_content("a.md", text)
    assert document.title == "Gout"
    assert get_blocks(document) == [("paragraph", "It affects <5% of adults."), ("item", "A rough share.")]


def test_word_is_read_with_its_changes_accepted_and_its_glossary_table(read_content, get_blocks):
    word_document = docx.Document()
    paragraph = word_document.add_paragraph("A stye is a lump that is ")
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>not </w:t></w:r></w:ins>"))
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>very </w:delText></w:r></w:del>"))
    paragraph.add_run("serious.")
    paragraph.add_run("12").font.superscript = True
    table = word_document.add_table(2, 2)
    for cell, text in zip(table._cells, ["Term", "Definition", "Stye", SHORT_DEFINITION], strict=True):
        cell.text = text
    word_document.save(file := io.BytesIO())
    [document] = read_content("a.docx", file.getvalue())
    assert get_blocks(document) == [("paragraph", "A stye is a lump that is not serious."), *ENTRIES[2:]]


def test_pdf_hyphens_watermarks_and_footnotes(read_content, get_blocks):
    canvas = Canvas(file := io.BytesIO(), pagesize=(300, 300))
    pages = [
        ["Myocarditis is an inflam-", "mation that may be life-", "threatening. A chest X-", "ray may show pericar-"]
    ]
    for lines in [*pages, ["ditis too."]]:
        canvas.setFont("Courier", 10)
        for row, line in enumerate(lines):
            canvas.drawString(40, 220 - 12 * row, line)
        if lines in pages:
            canvas.setFont("Courier", 7)
            canvas.drawString(40, 90, "Ask your doctor.")
            canvas.rotate(45)
            canvas.drawString(200, 0, "DRAFT")
        canvas.showPage()
    canvas.save()
    assert [text for _, text in get_blocks(read_content("a.pdf", file.getvalue())[0])] == [
        "Myocarditis is an inflammation that may be life-threatening. A chest X-ray may show pericarditis too.",
        "Ask your doctor.",
    ]


@pytest.mark.parametrize(
    "content", ['[{"id": "a", "text": "Gout hurts."}]', '{\n "id": "a",\n "text": "Gout hurts."\n}']
)
def test_json_array_and_multiline_object(read_content, content):
    [document] = read_content("a.json", content)
    assert (document.id, document.text) == ("a", "Gout hurts.")


def test_a_glossary_table_in_a_pdf(read_content, get_blocks):
    rows = [
        ["Term", "Definition"],
        ["Sjögren syndrome", Paragraph(LONG_DEFINITION)],
        ["Stye", Paragraph(SHORT_DEFINITION)],
    ]
    SimpleDocTemplate(file := io.BytesIO()).build([Table(rows, colWidths=[120, 140])])
    assert get_blocks(read_content("a.pdf", file.getvalue())[0]) == ENTRIES


def test_a_site_header_and_hidden_text_go_but_sections_and_closed_panels_stay(read_content, get_blocks):
    page = """<header><h1>Clinic</h1></header><h1>Worry</h1><p hidden>Draft.</p><div class="social-links">Follow</div>
    <section id="social-anxiety">It is common.</section><div role=region hidden>Talking about it often helps.</div>"""
    [document] = read_content("a.html", page)
    assert [text for _, text in get_blocks(document)] == ["Worry", "It is common.", "Talking about it often helps."]


def test_the_last_words_in_a_second_column_come_last(read_content):
    lines = [
        "Gout is a kind of arthritis",
        "that begins when crystals of",
        "uric acid form in a joint,",
        "often in the",
    ]
    canvas = Canvas(file := io.BytesIO(), pagesize=(400, 300))
    canvas.setFont("Courier", 10)
    for row, line in enumerate(lines):
        canvas.drawString(20, 200 - 12 * row, line)
    canvas.drawString(200, 200, "big toe.")
    canvas.save()
    assert read_content("a.pdf", file.getvalue())[0].text == " ".join([*lines, "big toe."])


def test_a_number_that_wrapping_puts_first_starts_no_list(read_content, get_blocks):
    [document] = read_content("a.md", "The most common form of diabetes is type\n2. It often starts in middle age.")
    assert get_blocks(document) == [
        ("paragraph", "The most common form of diabetes is type 2. It often starts in middle age.")
    ]
