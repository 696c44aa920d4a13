import json

import pytest
import rdflib
from click.testing import CliRunner

from termloom.cli import main
from termloom.retrieval.indexing import annotations

_TEXT = 'The "pancreas" is fine \\ but the liver is inflamed. No fever.'
_MENTIONS_QUERY = """
PREFIX oa: <http://www.w3.org/ns/oa#> PREFIX index: <https://termloom.example/index#>
SELECT ?body ?exact ?start ?end ?negated ?implied {
  [] oa:motivatedBy oa:identifying ; oa:hasBody ?body ; index:negated ?negated ; index:implied ?implied ;
     oa:hasTarget [ oa:hasSelector [ oa:exact ?exact ], [ oa:start ?start ; oa:end ?end ] ]
} ORDER BY ?start
"""


@pytest.fixture
def index(ontology):
    def run_index(*arguments, status=0, **options):
        result = CliRunner().invoke(main, ["index", "--ontology", *map(str, (ontology, *arguments))], **options)
        assert result.exit_code == status, result.output
        return result

    return run_index


@pytest.fixture
def note(tmp_path):
    (tmp_path / "note.txt").write_text(_TEXT, "utf-8")
    return tmp_path / "note.txt"


def test_json_has_a_line_for_each_document(index, tmp_path):
    rows = [{"id": "a", "text": "Gout and no fever."}, {"id": "b", "text": "All is well with you."}]
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, rows)))
    first, second = map(json.loads, index(tmp_path / "notes.jsonl", "--json", "--top", 1).stdout.splitlines())
    assert [(c["id"], c["label"], c["score"]) for c in first["concepts"]] == [("TOY:19", "gout", 100)]
    assert (first["document"], second["document"], second["concepts"]) == ("a", "b", [])


def test_text_output_shows_negated_and_implied_flags_with_reasons(index):
    output = index("-", "--explain", input=_TEXT).stdout
    assert "100.0  hepatitis  TOY:7  (1 mention, implied)" in output
    assert "fever  TOY:20  (1 mention, negated)" in output
    assert "“liver is inflamed” implies it" in output


@pytest.mark.parametrize("name", ["out.ttl", "out.nt", "out.rdf", "out.jsonld"])
def test_annotations_contain_each_mention(index, note, tmp_path, name, monkeypatch):
    monkeypatch.setattr(annotations, "_BATCH_SIZE", 1)
    index(note, "-o", tmp_path / name)
    rows = [[cell.toPython() for cell in row] for row in rdflib.Graph().parse(tmp_path / name).query(_MENTIONS_QUERY)]
    assert [(body[-6:], exact, negated, implied) for body, exact, _, _, negated, implied in rows] == [
        ("/TOY_7", "liver is inflamed", False, True),
        ("TOY_20", "fever", True, False),
    ]
    assert all(_TEXT[start:end] == exact for _, exact, start, end, _, _ in rows)


def test_a_hedge_is_shown_and_exported(index, tmp_path):
    output = index("-", "--explain", input="inflammation near pancreas").stdout
    assert "pancreatitis  TOY:6  (1 mention, implied, hedged)" in output and "may imply it" in output
    index("-", "-o", tmp_path / "out.nt", input="Possible gout.")
    flags = (
        rdflib.Graph().parse(tmp_path / "out.nt").objects(None, rdflib.URIRef(f"{annotations.INDEX_NAMESPACE}hedged"))
    )
    assert [flag.toPython() for flag in flags] == [True, True]


def test_annotations_omit_licensed_labels(note, tmp_path):
    (tmp_path / "MRCONSO.RRF").write_text("C9000001|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|Fever|0|N||\n")
    arguments = ["index", note, "--ontology", tmp_path / "MRCONSO.RRF", "-o", tmp_path / "out.nt"]
    assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0
    written = (tmp_path / "out.nt").read_text()
    assert "C9000001" in written and "Fever" not in written


def test_unreadable_input_is_named_and_the_rest_is_read(index, note, tmp_path):
    result = index(tmp_path / "missing.txt", note, status=1)
    assert "missing.txt" in result.stderr and "hepatitis" in result.stdout


def test_input_and_existing_output_are_not_overwritten(index, note, tmp_path):
    assert "is an input" in index(note, "-o", note, status=2).stderr
    (tmp_path / "old.ttl").write_text("kept")
    index(tmp_path / "missing.txt", "-o", tmp_path / "old.ttl", status=1)
    assert (note.read_text(), (tmp_path / "old.ttl").read_text()) == (_TEXT, "kept")


def test_usage_errors_exit_with_2(index, note, tmp_path):
    assert "unknown format" in index(note, "-o", tmp_path / "out.csv", status=2).stderr
    assert "nowhere" in index(note, "--kb", tmp_path / "nowhere", status=2).stderr
    assert "UMLS" in index(note, "--source", "MSH", status=2).stderr
