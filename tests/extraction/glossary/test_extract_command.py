import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from termloom.api.extraction import extract
from termloom.cli import main

TEXT = """Gout is a kind of arthritis that often starts in the big toe.

A stye is a painful lump that forms on the
eyelid. Irritable bowel syndrome (IBS) is a disorder that affects the large intestine.
"""
TARGET = """[Term]
id: EX:1
name: gout
def: "An arthritis." []
synonym: "irritable bowel syndrome" RELATED []

[Term]
id: EX:2
name: hordeolum
synonym: "Styes" EXACT []
"""


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT)
    Path("target.obo").write_text(TARGET)


def run_extract(*arguments, **options):
    return CliRunner().invoke(main, ["extract", *arguments], catch_exceptions=False, **options)


def parse_rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_lists_only_definitions_with_source_offsets():
    definition_rows = parse_rows(run_extract("a.txt", "--json"))
    assert [(row["document"], row["term"], row["genus"]) for row in definition_rows] == [
        ("a.txt", "Gout", "arthritis"),
        ("a.txt", "stye", "lump"),
        ("a.txt", "Irritable bowel syndrome", "disorder"),
    ]
    for row in definition_rows:
        assert TEXT[row["start"] : row["end"]].replace("\n", " ") == row["definition"]
        assert TEXT.startswith(row["sentence"], row["sentence_start"])


def test_names_are_printed_only_with_names_option():
    assert [row["name"] for row in parse_rows(run_extract("-", "--json", "--names", input=TEXT)) if "name" in row] == [
        "IBS"
    ]
    assert "IBS" in run_extract("a.txt", "--names").stdout
    assert "IBS" not in run_extract("a.txt").stdout


def test_an_unreadable_file_is_named_and_the_rest_is_extracted():
    Path("b.pdf").touch()
    result = run_extract(".", "--json")
    assert (result.exit_code, len(parse_rows(result))) == (1, 3)
    assert "b.pdf: empty file" in result.stderr


def test_coverage():
    result = run_extract("a.txt", "--json", "--target", "target.obo")
    assert [tuple(row["coverage"]["target.obo"].values()) for row in parse_rows(result)] == [
        ("defined", "EX:1", "gout"),
        ("undefined", "EX:2", "hordeolum"),
        ("absent", "", ""),
    ]
    assert "defined 33% (1), undefined 33% (1), absent 33% (1)" in result.stderr
    assert run_extract("a.txt", "--target", "target.obo").stdout.count("33% (1)") == 3


def test_glossary_is_sorted_merged_and_excluded_from_inputs():
    Path("b.txt").write_text(TEXT)
    for _ in range(2):
        assert run_extract(".", "-o", "glossary.csv", "--target", "target.obo").exit_code == 0
    with open("glossary.csv", encoding="utf-8-sig", newline="") as file:
        entries = list(csv.DictReader(file))
    assert [(row["term"], row["other names"], row["documents"], row["target.obo status"]) for row in entries] == [
        ("Gout", "", "a.txt; b.txt", "defined"),
        ("Irritable bowel syndrome", "IBS", "a.txt; b.txt", "absent"),
        ("stye", "", "a.txt; b.txt", "undefined"),
    ]
    assert [definition.text for definition in extract("glossary.csv").definitions] == [
        row["definition"] for row in entries
    ]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["missing.txt", "-o", "old.md"], 1), (["old.md", "-o", "old.md"], 2), (["a.txt", "-o", "old.xyz"], 2)],
)
def test_a_failed_call_overwrites_nothing(arguments, status):
    Path(arguments[-1]).write_text("Kept.")
    assert run_extract(*arguments).exit_code == status
    assert Path(arguments[-1]).read_text() == "Kept."


def test_unknown_model_is_a_usage_error():
    result = run_extract("a.txt", "--model", "no-such-pipeline")
    assert (result.exit_code, "no-such-pipeline" in result.stderr) == (2, True)
