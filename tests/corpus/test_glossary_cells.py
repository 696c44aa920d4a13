import io

import docx
import openpyxl
import pytest

from termloom.extraction.definitions.finder import find_definitions
from tests.corpus.samples import GLOSSARY_JSON

DEFINITION = "A lump on the eyelid"
ROWS = [
    ["Area", "Term", "Definition"],
    ["Words for lumps", "", ""],
    ["Eye", "Stye", DEFINITION],
    ["", "Hordeolum", ""],
    ["Skin", "Wart", "A rough growth"],
]
MERGED_RANGES = [(1, 0, 1, 2), (2, 0, 3, 0), (2, 2, 3, 2)]


def build_merged_docx():
    word_document = docx.Document()
    table = word_document.add_table(5, 3)
    for cell, text in zip(table._cells, (text for row in ROWS for text in row), strict=True):
        cell.text = text
    for top, left, bottom, right in MERGED_RANGES:
        table.cell(top, left).merge(table.cell(bottom, right))
    word_document.save(file := io.BytesIO())
    return file.getvalue()


def build_merged_workbook():
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    for top, left, bottom, right in MERGED_RANGES:
        workbook.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def build_merged_html():
    return f"""<table><tr><th>Area<th>Term<th>Definition<tr><td colspan=3>Words for lumps
    <tr><td rowspan=2>Eye<td>Stye<td rowspan=2>{DEFINITION}<tr><td>Hordeolum<tr><td>Skin<td>Wart<td>A rough growth"""


@pytest.mark.parametrize(
    ("name", "build_file"),
    [("a.docx", build_merged_docx), ("a.xlsx", build_merged_workbook), ("a.html", build_merged_html)],
)
def test_merged_cells_give_the_same_entries(read_content, get_blocks, name, build_file):
    [document] = read_content(name, build_file())
    expected = ["Stye", DEFINITION, "Hordeolum", DEFINITION, "Wart", "A rough growth"]
    assert [text for _, text in get_blocks(document)] == expected


def test_merged_cells_cannot_multiply_a_table_without_limit(read_content):
    [problem] = read_content("a.html", f"<table><tr><td rowspan=0 colspan=60>{'word ' * 500}{'<tr>' * 500}")
    assert "merged cells" in problem.cause


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", GLOSSARY_JSON),
        ("a.json", f'{{"stye": {{"definition": "{DEFINITION}", "synonyms": "hordeolum"}}}}'),
        ("a.jsonl", f'{{"Term": "stye", "Meaning": ["{DEFINITION}"], "synonyms": ["hordeolum"]}}'),
        ("a.csv", f"Term,Other names,Definition\n<b>stye</b>,hordeolum; n/a,<p>{DEFINITION}</p>"),
        ("a.md", f"| Term | Definition | Also called |\n|-|-|-|\n| stye | {DEFINITION} | hordeolum |"),
    ],
)
def test_synonym_column_gives_names(read_content, name, content):
    [extraction] = find_definitions(read_content(name, content))
    assert [(definition.term, definition.text) for definition in extraction.definitions] == [("stye", DEFINITION)]
    assert [(name.term, name.label) for name in extraction.names if name.kind == "synonym"] == [("stye", "hordeolum")]


def test_json_map_is_a_glossary_but_a_record_without_text_is_not(read_content, get_blocks):
    [document] = read_content("a.json", f'{{"stye": "{DEFINITION}", "wart": "A rough growth"}}')
    assert get_blocks(document)[:2] == [("term", "stye"), ("description", DEFINITION)]
    [problem] = read_content("a.json", '{"title": "A leaflet on gout", "body": "Gout is a kind of arthritis."}')
    assert problem.cause == 'no "text" field'


@pytest.mark.parametrize(
    ("headword", "expected"),
    [
        ("pelvis, pelvic", [("term", "pelvis"), ("synonym", "pelvic")]),
        ("bursa (plural: bursae)", [("term", "bursa"), ("synonym", "bursae")]),
        ("plaque (on teeth)", [("term", "plaque"), ("qualifier", "on teeth")]),
        ("boil / furuncle", [("term", "boil"), ("term", "furuncle")]),
        *[
            (f"edema{note}", [("term", "edema")])
            for note in (" (eh-DEE-muh)", " /ɪˈdiːmə/", "*", "†", "²", "[3]", " (noun):")
        ],
        *[
            (headword, [("term", headword)])
            for headword in ("arthritis, rheumatoid", "vitamin B₁₂", "tuberculosis (TB)", "HIV/AIDS")
        ],
    ],
)
def test_headword_is_narrowed_to_its_term(read_content, get_blocks, headword, expected):
    [document] = read_content("a.tsv", f"term\tdefinition\n{headword}\tIt is what you have when that is the case")
    assert get_blocks(document)[:-1] == expected


def test_an_entry_that_spells_out_an_abbreviation_is_a_name(read_content):
    [extraction] = find_definitions(read_content("a.csv", "term,meaning\nBMI,body mass index"))
    assert not extraction.definitions
    assert [(name.term, name.label) for name in extraction.names] == [("body mass index", "BMI")]
