import json

import pytest
import rdflib
from rdflib.namespace import RDF, SKOS

import termloom


def parse_json_rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_tree_marks_learned_links(run_command, kb):
    assert "disease (" in run_command(kb).stdout
    output = run_command(kb, "Hemiplegic", "Migraines").stdout
    assert "sporadic hemiplegic migraine  [head 0." in output
    assert output.index("Parents") < output.index("headache") < output.index("Children") < output.index("type 2")


def test_json_has_each_label_with_each_ancestor(run_command, kb):
    pairs = {(row["term"], row["ancestor"]) for row in parse_json_rows(run_command(kb, "--json"))}
    assert {("renal disease", "disease"), ("kidney disease", "disease"), ("hemiplegic migraine", "headache")} <= pairs
    assert {row["method"] for row in parse_json_rows(run_command(kb, "--json", "--min-confidence", 1))} == {"stated"}


def test_links_and_atoms_are_shown_with_their_sentences(run_command, kb):
    assert "“Doctors give anticoagulants such as heparin and warfarin.”" in run_command(kb, "heparin", "--links").stdout
    atoms = parse_json_rows(run_command(kb, "liver disease", "--atoms", "--json"))
    assert {atom["source"]["document"] for atom in atoms} == {"Trial criteria"}


def test_a_link_is_accepted_or_rejected_once(run_command, writable_kb):
    run_command(writable_kb, "heparin", "--accept", "anticoagulants")
    run_command(writable_kb, "warfarin", "--reject", "anticoagulant")
    assert "No undecided link" in run_command(writable_kb, "heparin", "--accept", "anticoagulant", status=1).stderr
    assert (
        "No undecided link" in run_command(writable_kb, "kidney disease", "--accept", "kidney disease", status=1).stderr
    )
    methods_by_term = {
        row["term"]: row["method"]
        for row in parse_json_rows(run_command(writable_kb, "--json"))
        if row["ancestor"] == "anticoagulant"
    }
    assert methods_by_term == {"heparin": "stated"}


def test_rdf_is_valid_skos_with_only_taxonomy_subjects(run_command, kb, tmp_path):
    run_command(kb, "-o", tmp_path / "taxonomy.ttl")
    graph = rdflib.Graph().parse(tmp_path / "taxonomy.ttl")
    child = graph.value(None, SKOS.prefLabel, rdflib.Literal("heparin", "en"))
    assert str(graph.value(graph.value(child, SKOS.broader), SKOS.prefLabel)) == "anticoagulant"
    assert "list" in map(str, graph.objects(graph.value(None, RDF.subject, child)))
    assert all("/taxonomy" in subject for subject in graph.subjects())
    assert termloom.validate(tmp_path / "taxonomy.ttl").conforms


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["unicorn pox"], 1, "no concept"),
        (["--atoms"], 2, "need a TERM"),
        (["gout", "--links", "--atoms"], 2, "only one"),
        (["-o", "taxonomy.docx"], 2, "unknown format"),
        (["gout", "-o", "taxonomy.ttl"], 2, "no TERM"),
        (["--background", "missing.obo"], 2, "does not exist"),
    ],
)
def test_invalid_arguments_are_reported(run_command, kb, arguments, status, message):
    assert message in run_command(kb, *arguments, status=status).stderr


def test_no_knowledge_base_is_made(run_command, tmp_path):
    run_command(tmp_path / "none", status=2)
    assert not (tmp_path / "none").exists()


def test_an_empty_knowledge_base_has_an_empty_taxonomy(run_command, build_kb):
    kb = build_kb({"Note": "Hello."})
    termloom.remove(["Note"], kb=kb)
    result = run_command(kb)
    assert (result.stdout, result.stderr) == ("", "Concepts: 0. Links: 0 stated, 0 learned.\n")
