import json

import pytest
from click.testing import CliRunner

from termloom.cli import main


@pytest.fixture
def search(kb):
    def run_search(*arguments, status=0, **options):
        command = ["search", "--kb", str(kb), "--no-embeddings", *map(str, arguments)]
        result = CliRunner().invoke(main, command, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    return run_search


def test_text_output_has_notes_titles_and_passages(search):
    assert search("kidny", "stones", "--top", 1).stdout.splitlines()[:5] == [
        "Searched for “kidney” in place of “kidny”.",
        "",
        "1. Kidney stones",
        "   “Kidney stones cause a sharp pain in the back. Drink plenty of water.”",
        "   stones",
    ]


def test_escape_sequences_in_documents_are_not_printed(search):
    output = search("skin", color=True).stdout
    assert "\x1b[1mSkin" in output
    assert "\x1b[31m" not in output


def test_json_has_a_line_for_each_query(search):
    rows = map(json.loads, search("--file", "-", "--json", input="shellfish\n\nxqzt\n").stdout.splitlines())
    assert [(row["id"], [hit["passage"]["matches"] for hit in row["hits"]]) for row in rows] == [
        ("1", [[{"start": 9, "end": 18}]]),
        ("3", []),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "line",
    ['{"id": "q1", "text": "Ménière"}', "q1\tMénière", 'id,text\r\nq1,"Ménière, ""a"""\r\n,', "ID\tQuery\nq1\tMénière"],
)
def test_trec_run_is_independent_of_query_file_format_and_encoding(search, tmp_path, encoding, line):
    (tmp_path / "queries").write_bytes(f"\r\n{line}\r\n".encode(encoding))
    columns = search("--file", tmp_path / "queries", "--trec").stdout.split()
    assert columns == ["q1", "Q0", "vitamin%20d", "1", "1.0", "termloom"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('gout\n{"id": 2}', "line 2: Each line"),
        ("a\tgout\na\tsalt", "used twice"),
        ('{"text": ""}', "empty"),
        ("\n", "no query"),
        ('id,query\n1,"gout\nand salt"', "line 2: A quote"),
    ],
)
def test_invalid_line_is_reported_before_any_search(search, text, cause):
    result = search("--file", "-", input=text, status=1)
    assert (cause in result.stderr, result.stdout) == (True, "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "Give a query"),
        (("gout", "--file", "-"), "not both"),
        (("gout", "--json", "--trec"), "not both"),
        (("gout", "--embeddings", "."), "not both"),
        (("gout", "--kb", "nowhere"), "no knowledge base"),
    ],
)
def test_usage_error_exits_with_2(search, arguments, cause):
    assert cause in search(*arguments, status=2).stderr
