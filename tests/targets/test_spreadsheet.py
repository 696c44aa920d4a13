"""Thesauri as tables."""

import openpyxl
import pytest

from termloom.core.errors import TermloomError
from termloom.targets import Synonym, TargetConcept, read_target

ROWS = [
    ["IRI", "Preferred label", "Synonyms", "Parent", "Definition", "Codes"],
    ["DOID:4", "disease", "", "", "", ""],
    ["T2", "Ménière's disease", "otogenic vertigo|ear dropsy", "DOID:4", "Vertigo, with tinnitus.", "MESH:D1"],
    ["T3", "cochlear hydrops", "", "Ménière's Disease", "", ""],
    ["T3", "", "", "DOID:4", "", ""],
]
EXPECTED = [
    TargetConcept("DOID:4", "disease", iri="http://purl.obolibrary.org/obo/DOID_4"),
    TargetConcept(
        "T2",
        "Ménière's disease",
        (Synonym("otogenic vertigo"), Synonym("ear dropsy")),
        "Vertigo, with tinnitus.",
        ("DOID:4",),
        ("MESH:D1",),
    ),
    TargetConcept("T3", "cochlear hydrops", parents=("T2", "DOID:4")),
]


@pytest.mark.parametrize(
    ("separator", "encoding", "title"), [(",", "utf-8", ""), (";", "utf-8-sig", "Terms\r\n\r\n"), ("\t", "utf-16", "")]
)
def test_delimited_variants_give_the_same_concepts(tmp_path, separator, encoding, title):
    text = title + "".join(separator.join(f'"{cell}"' for cell in row) + "\r\n" for row in ROWS)
    (tmp_path / "terms.csv").write_bytes(text.encode(encoding))
    assert list(read_target(tmp_path / "terms.csv")) == EXPECTED


def test_the_thesaurus_sheet_of_a_workbook_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet()
    for row in ROWS:
        sheet.append(row)
    workbook.save(tmp_path / "terms.xlsx")
    assert list(read_target(tmp_path / "terms.xlsx")) == EXPECTED


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,gout,\n1,podagra,", "two labels"),
        ("1,,", "has no label"),
        ("1,gout,arthritis", "is not the IRI or the label"),
        ("1,cold,\n2,cold,\n3,head cold,cold", "label of several rows"),
    ],
)
def test_an_inconsistent_table_is_refused(tmp_path, rows, message):
    (tmp_path / "terms.csv").write_text(f"id,label,parent\n{rows}\n")
    with pytest.raises(TermloomError, match=message):
        list(read_target(tmp_path / "terms.csv"))
