"""Facts in the commands, the APIs and the exports, on records that no extractor made."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import pytest
from pyoxigraph import RdfFormat, Store

import termloom
from termloom.core.relations import RELATION_PROPERTIES
from termloom.extraction.definitions.records import Quote
from termloom.terminology.vocabulary import BASE, prefixes
from tests.storage.helpers import read_triples, run_kb_command, store_records
from tests.terminology.helpers import build_definition_record, build_fact_record, build_name_record
from tests.web.support import run_server

DEFINITION = build_definition_record(
    "Measles is an infection caused by a virus.", "caused th ^infection; caused ag virus", genus="infection"
)
RECORDS = (
    DEFINITION,
    build_name_record("measles", "rubeola"),
    build_fact_record("measles", "symptom", "cough", document="a.md", context=(Quote("Signs include:", 90),)),
    build_fact_record("measles", "symptom", "Fever", document="b.md", topic="Measles", hedge="often"),
    build_fact_record("rubeola", "symptom", "fevers", document="c.md"),
    build_fact_record("measles", "symptom", "=1+1"),
    build_fact_record("measles", "symptom", "hiccups", confidence=0.4),
    build_fact_record("measles", "treatment", "antibiotics", status="negated"),
    build_fact_record("measles", "treatment", "antibiotics"),
    build_fact_record("mumps", "symptom", "mild fever"),
    build_fact_record("mumps", "cause", "virus"),
    build_fact_record("gout", "cause", "alcohol", hedge="can"),
    build_fact_record("gout", "risk_factor", "obesity"),
    build_fact_record("aspirin", "side_effect", "nausea"),
)


@pytest.fixture(scope="module")
def shared_kb(tmp_path_factory):
    return store_records(tmp_path_factory.mktemp("facts") / "kb", *RECORDS)


@pytest.fixture
def kb(shared_kb, tmp_path):
    return shutil.copytree(shared_kb, tmp_path / "kb")


def list_values(kb, *arguments):
    lines = run_kb_command(kb, "facts", *arguments, "--json").stdout.splitlines()
    return [json.loads(line)["value"] for line in lines]


def test_json_has_the_best_supported_fact_first_with_all_its_sentences(shared_kb):
    row = json.loads(run_kb_command(shared_kb, "facts", "Rubeola", "--json").stdout.splitlines()[0])
    assert list(row.items())[:7] == [
        ("term", "measles"),
        ("iri", f"{BASE}concept/measles"),
        ("relation", "symptom"),
        ("value", "fever"),
        ("value_iri", f"{BASE}concept/fever"),
        ("status", "hedged"),
        ("confidence", 0.9),
    ]
    assert [source["document"] for source in row["evidence"]] == ["b.md", "c.md"]
    assert row["evidence"][0]["sentence"] == "Fever is a hedged symptom of measles."


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("--relation", "Risk factors"), ["obesity"]),
        (("--relation", "side_effect"), ["nausea"]),
        (("--value", "fever"), ["fever", "mild fever"]),
        (("mumps", "--value", "fever"), ["mild fever"]),
        (("--value", "Mild fever"), ["mild fever"]),
        (("gout", "--relation", "test"), []),
    ],
)
def test_filters_narrow_the_facts(shared_kb, arguments, expected):
    assert list_values(shared_kb, *arguments) == expected


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (("measels",), 1, "Did you mean: measles"),
        (("--value", "zzz"), 1, "No term is called 'zzz'"),
        (("--relation", "colour"), 2, "prevention, side_effect"),
        (("--csv", "--json"), 2, "not both"),
    ],
)
def test_invalid_arguments_are_reported(shared_kb, arguments, exit_code, message):
    result = run_kb_command(shared_kb, "facts", *arguments)
    assert (result.exit_code, result.stdout) == (exit_code, "") and message in result.stderr


def test_table_and_csv_quote_the_context_and_csv_escapes_formulas(shared_kb):
    assert "“Signs include: … cough is" in run_kb_command(shared_kb, "facts", "measles", "--sentences").stdout
    text = run_kb_command(shared_kb, "facts", "measles", "--csv").stdout_bytes.decode("utf-8-sig")
    sentences = {row["value"]: row["sentence"] for row in csv.DictReader(io.StringIO(text))}
    assert sentences["cough"].startswith("Signs include: … ") and sentences["'=1+1"].startswith("'=")


def test_show_cites_few_facts_and_summarizes_many(kb):
    output = run_kb_command(kb, "show", "measles").stdout
    assert (
        "- symptom: fever (hedged: often) [" in output and "- denied as treatment: antibiotics (contradicted)" in output
    )
    store_records(kb, *(build_fact_record("measles", "test", f"assay {number}") for number in range(30)))
    output = run_kb_command(kb, "show", "measles").stdout
    assert "- symptom: fever (2); " in output and "and 20 more (--all)" in output
    assert run_kb_command(kb, "show", "measles", "--all").stdout.count("- test: ") == 30


def test_review_publishes_and_withdraws_facts_and_diff_reports_them(kb):
    assert "hiccups" in run_kb_command(kb, "review", "candidates").stdout
    assert run_kb_command(kb, "review", "accept", "measles", "symptom", "hiccups").exit_code == 0
    assert "+ fact: symptom hiccup" in run_kb_command(kb, "diff").stdout
    assert run_kb_command(kb, "review", "reject", "rubeola", "symptom", "fevers").exit_code == 0
    assert "- fact: symptom fever (hedged)" in run_kb_command(kb, "diff").stdout
    assert set(list_values(kb, "measles", "--relation", "symptom")) == {"cough", "hiccups", "=1+1"}
    assert termloom.status(kb).graph["facts"] == len(termloom.facts(kb=kb))


@pytest.mark.parametrize("statuses", [("definite", "hedged"), ("hedged", "definite")])
def test_direct_triple_of_both_a_definition_and_a_fact_is_stored_once(kb, tmp_path, statuses):
    for status in statuses:
        record = build_fact_record("measles", "cause", "virus", document="d.md", status=status)
        store_records(kb, record)
        assert read_triples(kb) == read_triples(store_records(tmp_path / status, *RECORDS, record))
        with termloom.KnowledgeBase(kb) as knowledge_base:
            assert (
                len(knowledge_base.ntriples().splitlines())
                == knowledge_base.counts["triples"]
                == len(knowledge_base.graph)
            )
        assert (
            termloom.query("ASK { concept:measles okr:causedBy concept:virus }", kb=kb).serialize("csv").count(b"true")
        )


def test_library_queries_include_facts(shared_kb):
    def select_column(name, column, **parameters):
        return {
            str(getattr(value, "value", value))
            for value in termloom.query(name, kb=shared_kb, parameters=parameters).column(column)
        }

    assert select_column("symptoms", "symptom", term="mumps") == {"mild fever"}
    assert select_column("causes", "status", term="gout") == {"hedged"}
    assert select_column("facts", "relation", term="gout") == {"cause", "risk_factor"}
    assert select_column("facts-by-value", "label", term="fever") == {"measles", "mumps"}
    assert select_column("contradictions", "label") == {"measles"}


def test_each_documented_query_finds_its_relation(tmp_path):
    records = (build_fact_record("gout", relation, f"{relation[:3]} marker") for relation in RELATION_PROPERTIES)
    kb = store_records(tmp_path / "kb", *records)
    page = (Path(__file__).parents[2] / "docs/facts.md").read_text("utf-8")
    queries = dict(re.findall(r"^\| `(\w+)` .* `(SELECT .*)` \|$", page, re.MULTILINE))
    assert queries.keys() == RELATION_PROPERTIES.keys()
    for relation, query in queries.items():
        assert f"{relation[:3]} marker".encode() in termloom.query(query, kb=kb).serialize("csv")


def test_owl_restricts_only_a_sole_definite_fact(shared_kb, tmp_path):
    termloom.export(tmp_path / "owl.nt", shared_kb, profile="owl")
    store = Store()
    store.load(path=tmp_path / "owl.nt", format=RdfFormat.N_TRIPLES)
    rows = store.query("SELECT ?term { ?term rdfs:subClassOf/owl:someValuesFrom [] }", prefixes=prefixes())
    assert {row["term"].value.rpartition("/")[2] for row in rows} == {"measles", "mumps"}
    pattern = "concept:gout a owl:Class ; relation:cause concept:alcohol . relation:cause a owl:AnnotationProperty"
    assert store.query(f"ASK {{ {pattern} }}", prefixes=prefixes())


def test_export_validates_until_a_fact_loses_its_evidence(shared_kb, tmp_path):
    file = tmp_path / "okr.nt"
    termloom.export(file, shared_kb, base="https://clinic.example/terms/")
    assert termloom.validate(file).conforms and BASE not in file.read_text("utf-8")
    lines = [line for line in file.read_text("utf-8").splitlines() if "#evidence> <" not in line]
    file.write_text("\n".join(lines), "utf-8")
    assert "A fact needs a sentence" in {finding.message for finding in termloom.validate(file).findings}.pop()


def test_json_api_pages_and_filters_facts(shared_kb):
    with run_server(shared_kb) as client:
        assert [row["term"] for row in client.get("/api/facts?value=fever&offset=1").json()] == ["mumps"]
        assert client.get("/api/concepts/gout").json()["facts"][0]["value"] == "alcohol"
        assert client.get("/api/facts?term=zzz").status_code == 404
        assert client.get("/api/facts?relation=zzz").status_code == 400
