import csv
import io
import re
import subprocess
import sys
from pathlib import Path

import pyoxigraph
import pytest
import rdflib
from hypothesis import given, settings, strategies as st

from termloom.api.publication import export
from termloom.api.queries import Results, load_named_queries, query
from termloom.core.errors import TermloomError
from termloom.rdf import sparql
from tests.rdf.support import make_clause, make_concept, make_term, run_command, run_mock_server
from tests.storage.helpers import build_kb_from_turtle

RELATIONS = {
    "causedBy": [("pox", "virus")],
    "causes": [("fowl pox", "rash")],
    "hasSymptom": [("fowl pox", "fever"), ("fowl pox", "rash")],
    "locatedIn": [("fowl pox", "liver")],
    "treats": [("balm", "pox")],
}


@pytest.mark.parametrize("relation", RELATIONS)
def test_direct_relations_are_definite_and_undenied_here_and_in_the_export(tmp_path, sample_kb, relation):
    text = f"SELECT ?a ?b {{ ?term rdfs:label ?a ; okr:{relation}/rdfs:label ?b }} ORDER BY ?a ?b"
    assert list(map(tuple, query(text, sample_kb).cells())) == RELATIONS[relation]
    export(tmp_path / "out.ttl", sample_kb)
    assert [(str(a), str(b)) for a, b in rdflib.Graph().parse(tmp_path / "out.ttl").query(text)] == RELATIONS[relation]


@pytest.mark.parametrize(
    ("name", "value", "column", "expected"),
    [
        ("ancestors", "Fowl-Pox", "label", ["disease", "pox"]),
        ("descendants", "diseases", "label", ["blight", "fowl pox", "pox"]),
        ("causes", "blight", "cause", ["fungus", "worm"]),
        ("causes", "blight", "status", ["hedged", "hedged"]),
        ("causes", "pox", "sentence", ["About pox."]),
        ("symptoms", "fowl pox", "symptom", ["fever", "rash"]),
        ("symptoms", "blight", "symptom", []),
        ("sites", "fowl pox", "site", ["liver"]),
        ("sites", "blight", "site", []),
        ("evidence", "balm", "source", ["a.md"]),
        ("contradictions", None, "label", ["blight"]),
        ("unmapped", None, "label", ["balm", "blight", "disease", "fowl pox", "pox"]),
    ],
)
def test_named_queries(sample_kb, name, value, column, expected):
    assert query(name, sample_kb, parameters={"term": value} if value else {}).column(column) == expected


def test_every_named_query_is_listed_and_documented():
    manual, listing = (
        (Path(__file__).parents[2] / "docs/queries.md").read_text("utf-8"),
        run_command("query", "--list").stdout,
    )
    assert all(f"`{name}`" in manual and name in listing for name in load_named_queries())


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.sampled_from(['"', "'", "\\", "u0022", "U", "\n", "} #", "$x", "SERVICE", "é", "<"])).map("".join))
def test_a_parameter_stays_text_in_two_engines(value):
    text = sparql.bind_parameters('SELECT ?v { BIND ($x AS ?v) FILTER ("$x" != "") } # $x', {"x": value})
    sparql.validate_query(text)
    assert Results.from_oxigraph(pyoxigraph.Store().query(text)).column("v") == [value]
    assert [str(v) for (v,) in rdflib.Graph().query(text)] == [value]


def test_standard_formats(sample_kb):
    text = 'SELECT ?a ?b { VALUES (?a ?b) { ("x,\\"y\\"\\n"@en concept:pox) ("=1+1" -2) (true UNDEF) } }'
    results = query(text, sample_kb)
    for name in ("json", "tsv"):
        content = run_command("query", text, "--format", name, "--kb", sample_kb).stdout_bytes
        syntax = pyoxigraph.QueryResultsFormat.from_extension(name)
        assert Results.from_oxigraph(pyoxigraph.parse_query_results(content, syntax)) == results
    assert list(csv.reader(io.StringIO(results.serialize("csv").decode(), newline=""))) == [
        ["a", "b"],
        ['x,"y"\n', "https://termloom.example/id/concept/pox"],
        ["'=1+1", "-2"],
        ["true", ""],
    ]
    assert (
        run_command("query", "ASK {}", "--format", "json", "--kb", sample_kb).stdout == '{"head":{},"boolean":true}\n'
    )
    assert len(rdflib.Graph().parse(data=run_command("query", "relations/has-symptom", "--kb", sample_kb).stdout)) == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_and_standard_input(tmp_path, sample_kb, encoding):
    text = "# the parents\r\nselect ?p { ?c okr:key $term ; okr:isa ?p }\r\n"
    (tmp_path / "my query.rq").write_bytes(text.encode(encoding))
    assert "concept:disease" in run_command("query", tmp_path / "my query.rq", "Pox", "--kb", sample_kb).stdout
    assert "concept:disease" in run_command("query", "-", "term=pox", "--kb", sample_kb, input=text).stdout


def test_user_prefix_overrides_default(sample_kb):
    assert query("PREFIX okr: <urn:x:> SELECT ?a { BIND (okr:a AS ?a) }", sample_kb).column("a") == ["urn:x:a"]


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { sErViCe silent <URL> { ?s ?p ?o } }",
        "SELECT * { FILTER(1<2)SERVICE#>\n<URL> { ?s ?p ?o } }",
        "PREFIX : <URL> SELECT * { SERVICE:x { ?s ?p ?o } }",
        "SELECT * { \\u0053ERVICE <URL> { ?s ?p ?o } }",
        "ASK { FILTER EXISTS { SERVICE <URL> {} } }",
        "SELECT * FROM <URL> { ?s ?p ?o }",
        "LOAD <URL>",
        "DELETE WHERE { ?s ?p ?o }",
    ],
)
def test_a_query_never_fetches_or_writes(sample_kb, text):
    with run_mock_server(lambda request: (200, {}, b"")) as (url, requests):
        result = run_command("query", text.replace("URL", f"{url}/"), "--kb", sample_kb)
    assert (result.exit_code, requests) == (2, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('SELECT ?x { BIND(3-xsd:integer("1") AS ?x) }', "2"),
        ("PREFIX ex: <http://e/> SELECT ?x { BIND(ex:a.from AS ?x) }", "http://e/a.from"),
        ("PREFIX from.v1: <http://e/> SELECT ?x { BIND(from.v1:a AS ?x) }", "http://e/a"),
        ('SELECT ?x { BIND(LANG("a"@en-x-from) AS ?x) }', "en-x-from"),
        ("SELECT ?x { <concept/pox> okr:isa ?x }", "https://termloom.example/id/concept/disease"),
        ("BASE <http://e/> SELECT ?x { BIND(<a> AS ?x) }", "http://e/a"),
    ],
)
def test_unusual_valid_syntax_is_accepted(sample_kb, text, expected):
    assert query(text, sample_kb).column("x") == [expected]


def test_service_outside_keyword_position_is_allowed(sample_kb):
    text = 'SELECT ?service { BIND ("SERVICE <x> {} FROM" AS ?service) FILTER (concept:service != <urn:service>) }'
    assert query(text, sample_kb).column("service") == ["SERVICE <x> {} FROM"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["cases"], 2, "Did you mean causes"),
        (["causes"], 2, "needs a value for term"),
        (["causes", "fowl", "pox"], 2, "quotation marks"),
        (["causes", "term=pox", "age=3"], 2, r"no parameter \$age"),
        (["causes", "gout"], 1, "No term is called 'gout'"),
        (["SELECT * { ?s foaf:name ?o }"], 2, "prefix foaf: is not declared"),
        (["SELECT *\n{ ?s okr:isa }"], 2, "line 2"),
        (["ASK " + "{" * 500 + "}" * 500], 2, "nested more than"),
        (["ASK { FILTER (<urn:f>(1)) }"], 2, "cannot be run"),
        (["ASK { " + "{} UNION " * 30_000 + "{} }"], 2, "patterns and operators"),
        (["# to do"], 2, "empty"),
        (["ASK {}", "--format", "turtle"], 2, "cannot be written as turtle"),
    ],
)
def test_mistakes_are_explained(sample_kb, arguments, status, message):
    result = run_command("query", *arguments, "--kb", sample_kb)
    assert result.exit_code == status
    assert re.search(message, result.stderr)


def test_query_timeout(sample_kb):
    assert query("ancestors", sample_kb, parameters={"term": "pox"}, timeout=120).column("label") == ["disease"]
    with pytest.raises(TermloomError, match="stopped after"):
        query(
            "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }", sample_kb, timeout=0.2
        )


def test_querying_and_exporting_import_nothing_heavy(tmp_path, sample_kb):
    script = f"""import sys
from termloom.api.publication import export
from termloom.api.queries import query
query("causes", {str(sample_kb)!r}, parameters={{"term": "pox"}})
export({str(tmp_path / "out.ttl")!r}, {str(sample_kb)!r})
print(*{{"rdflib", "pyshacl", "spacy", "owlready2", "httpx2"}} & set(sys.modules), end="")"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == b""


def test_a_clause_or_a_risk_is_no_direct_relation(tmp_path):
    graph = f"""{make_term("itch")} {make_concept("verb:wash")} {make_concept("concept:risk", "Attribute")}
        instance:w okr:isa verb:wash ; okr:status okr:Negated ; rdfs:label "wash"@en ; okr:phrase "not washing"@en .
        instance:r a sem:Attribute ; okr:isa concept:risk ; rdfs:label "high risk"@en .
        {make_clause("a", "itch", "cause th", "okr:ag instance:w")}
        {make_clause("b", "itch", "cause ag", "okr:th instance:w")}
        {make_clause("c", "itch", "characterize th", "okr:ag instance:r")}"""
    kb = build_kb_from_turtle(tmp_path, graph)
    assert not query("ASK { ?term okr:causedBy|okr:causes|okr:hasSymptom ?other }", kb).boolean
    assert query("causes", kb, parameters={"term": "itch"}).column("cause") == ["not washing"]


def test_a_relation_is_suggested_by_its_short_name(sample_kb):
    assert "Did you mean relations/caused-by?" in run_command("query", "caused-by", "--kb", sample_kb).stderr
