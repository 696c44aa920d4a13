import io
import secrets
from urllib.parse import urlsplit

import pyoxigraph
import pytest

from termloom.api.publication import export, push
from termloom.api.queries import load_named_queries, query
from termloom.core.errors import TermloomError
from termloom.rdf.connection import Endpoint
from termloom.rdf.remote import TruncatedResultsError, query_endpoint
from tests.rdf.support import make_term, run_command, run_mock_server, send_upstream_request
from tests.storage.helpers import build_kb_from_turtle

ALL_TRIPLES_QUERY = "SELECT ?s ?p ?o { ?s ?p ?o }"


@pytest.fixture
def graph():
    return f"https://example.org/g?id={secrets.token_hex(4)}&x=1#y"


def fetch_triples(server, graph) -> set:
    return set(query_endpoint(Endpoint(server.query_url, graph), ALL_TRIPLES_QUERY).rows)


def list_staging_graphs(server) -> set[str]:
    text = 'SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } FILTER (STRSTARTS(STR(?g), "urn:termloom:staging")) }'
    return set(query_endpoint(Endpoint(server.query_url), text).column("g"))


@pytest.mark.parametrize("protocol", ["gsp", "update"])
def test_what_is_pushed_is_what_is_exported(tmp_path, server, graph, protocol):
    kb = build_kb_from_turtle(
        tmp_path, make_term("pox") + r'concept:pox rdf:value "é 😀 \"}\r\n \\u0041 \\ # x"@en, true .'
    )
    url = server.store_url if protocol == "gsp" else server.update_url
    pushed = push(url, graph, kb, protocol=protocol, batch=300, title="Mine")
    export(stream := io.BytesIO(), kb, title="Mine")
    expected = {tuple(quad.triple) for quad in pyoxigraph.parse(stream.getvalue(), pyoxigraph.RdfFormat.TURTLE)}
    assert (fetch_triples(server, graph), pushed.triples) == (expected, len(expected))


@pytest.mark.parametrize("protocol", ["gsp", "update"])
def test_owl_axioms_are_not_split_across_batches(server, sample_kb, graph, protocol):
    url = server.store_url if protocol == "gsp" else server.update_url
    push(url, graph, sample_kb, protocol=protocol, profile="owl", batch=7)
    text = """SELECT ?cause { concept:blight rdfs:subClassOf ?r . ?r owl:someValuesFrom ?u . ?u owl:unionOf ?list .
        ?list rdf:rest ?next . ?next rdf:first ?class . ?class rdfs:label ?cause }"""
    assert query(text, endpoint=Endpoint(server.query_url, graph)).column("cause") == ["worm"]


def test_only_the_named_graph_is_replaced_and_only_with_replace_flag(server, sample_kb, graph):
    neighbour = server.load(sample_kb, profile="skos").graph
    push(server.store_url, graph, sample_kb, version="1")
    old, neighbour_content = fetch_triples(server, graph), fetch_triples(server, neighbour)
    arguments = ("push", server.store_url, "--graph", graph, "--kb", sample_kb, "--profile", "skos")
    refused = run_command(*arguments)
    assert (refused.exit_code, "--replace" in refused.stderr, fetch_triples(server, graph)) == (1, True, old)
    assert f"in place of {len(old):,}" in run_command(*arguments, "--replace").stdout
    assert fetch_triples(server, graph) == fetch_triples(server, neighbour) == neighbour_content


@pytest.mark.parametrize("fault", ["an error", "a hang-up", "lost triples", "a refused move"])
def test_a_failure_midway_leaves_the_old_content(server, sample_kb, graph, fault):
    push(server.store_url, graph, sample_kb, profile="skos")
    old, staged = fetch_triples(server, graph), list_staging_graphs(server)

    def handle_request(request):
        if fault == "a refused move":
            return (500, {}, b"no") if b"MOVE" in request.body else send_upstream_request(request, server.store_url)
        if b"/concept/fowl-pox> " not in request.body:
            return send_upstream_request(request, server.store_url)
        if fault == "lost triples":
            return send_upstream_request(request, server.store_url, request.body.partition(b"\n")[2])
        return (500, {}, b"disk full") if fault == "an error" else None

    with run_mock_server(handle_request) as (url, _), pytest.raises(TermloomError, match="is unchanged"):
        push(url + urlsplit(server.store_url).path, graph, sample_kb, replace=True, batch=100)
    assert (fetch_triples(server, graph), list_staging_graphs(server)) == (old, staged)


def test_an_interrupt_leaves_nothing_behind(server, sample_kb, graph):
    def raise_interrupt(done, total):
        raise KeyboardInterrupt

    staged = list_staging_graphs(server)
    with pytest.raises(KeyboardInterrupt):
        push(server.store_url, graph, sample_kb, batch=100, progress=raise_interrupt)
    assert (fetch_triples(server, graph), list_staging_graphs(server)) == (set(), staged)


def test_a_move_whose_reply_is_lost_is_not_repeated(server, sample_kb, graph):
    def handle_request(request):
        reply = send_upstream_request(request, server.store_url)
        return None if b"MOVE" in request.body else reply

    with run_mock_server(handle_request) as (url, _):
        pushed = push(url + urlsplit(server.store_url).path, graph, sample_kb)
    assert len(fetch_triples(server, graph)) == pushed.triples


def add_oxigraph_header(reply):
    return reply and (reply[0], reply[1] | {"Server": "Oxigraph/0.5"}, reply[2])


@pytest.mark.parametrize("fault", ["", "a lost reply", "a broken body"])
def test_an_empty_graph_in_oxigraph_is_loaded_in_one_transaction(oxigraph_server, sample_kb, graph, fault):
    def handle_request(request):
        is_store_request = request.path.startswith("/store")
        body = request.body + b"broken" if is_store_request and fault == "a broken body" else None
        reply = send_upstream_request(request, oxigraph_server.store_url, body)
        return add_oxigraph_header(None if is_store_request and fault == "a lost reply" else reply)

    with run_mock_server(handle_request) as (url, requests):
        result = run_command("push", f"{url}/store", "--graph", graph, "--kb", sample_kb)
    expected = (1, 0) if fault == "a broken body" else (0, export(io.BytesIO(), sample_kb))
    assert (result.exit_code, len(fetch_triples(oxigraph_server, graph))) == expected
    assert [item.path.startswith("/store") or b"MOVE" in item.body for item in requests].count(True) == 1


@pytest.mark.parametrize("profile", ["okr", "owl"])
def test_a_full_graph_in_oxigraph_is_patched_in_one_transaction(oxigraph_server, sample_kb, graph, profile):
    def fail_last_operation(request):
        body = request.body.replace(b"DROP+GRAPH+%3Curn%3A", b"DROP+GRAPH+%3Curn%3Amissing")
        return add_oxigraph_header(send_upstream_request(request, oxigraph_server.store_url, body))

    push(oxigraph_server.store_url, graph, sample_kb, profile="owl", version="1")
    old, staged = fetch_triples(oxigraph_server, graph), list_staging_graphs(oxigraph_server)
    with run_mock_server(fail_last_operation) as (url, _), pytest.raises(TermloomError, match="is unchanged"):
        push(f"{url}/store", graph, sample_kb, profile=profile, version="2", replace=True)
    assert fetch_triples(oxigraph_server, graph) == old
    pushed = push(oxigraph_server.store_url, graph, sample_kb, profile=profile, version="2", replace=True)
    versions = query(
        "SELECT DISTINCT ?v { ?s owl:versionInfo ?v }", endpoint=Endpoint(oxigraph_server.query_url, graph)
    )
    assert (pushed.triples, versions.column("v")) == (
        export(io.BytesIO(), sample_kb, profile=profile, version="2"),
        ["2"],
    )
    assert list_staging_graphs(oxigraph_server) == staged


def test_a_failed_put_is_undone(oxigraph_server, sample_kb, graph):
    def handle_request(request):
        body = request.body + b"broken" if b"second" in request.body else None
        is_store_request = request.path.startswith("/store")
        return send_upstream_request(request, oxigraph_server.store_url, body) if is_store_request else (404, {}, b"")

    push(oxigraph_server.store_url, graph, sample_kb, version="first")
    old = fetch_triples(oxigraph_server, graph)
    with run_mock_server(handle_request) as (url, _), pytest.raises(TermloomError, match="HTTP 400"):
        push(f"{url}/store", graph, sample_kb, version="second", replace=True)
    assert fetch_triples(oxigraph_server, graph) == old


def test_a_token_in_the_url_is_not_printed_from_an_error_page(sample_kb):
    with run_mock_server(lambda request: (400, {}, f"Cannot POST {request.path}".encode())) as (url, _):
        result = run_command("push", f"{url}/store?access-token=s3cret", "--graph", "urn:g", "--kb", sample_kb)
    assert ("Cannot POST" in result.output, "s3cret" in result.output) == (True, False)


def test_a_server_with_only_a_graph_store(oxigraph_server, sample_kb, graph):
    def handle_request(request):
        return (
            send_upstream_request(request, oxigraph_server.store_url)
            if request.path.startswith("/store")
            else (404, {}, b"")
        )

    with run_mock_server(handle_request) as (url, _):
        first = push(f"{url}/store", graph, sample_kb)
        with pytest.raises(TermloomError, match="already holds"):
            push(f"{url}/store", graph, sample_kb)
        second = push(f"{url}/store", graph, sample_kb, profile="skos", replace=True)
    assert (second.replaced, second.triples) == (first.triples, len(fetch_triples(oxigraph_server, graph)))


def test_digest_needs_the_right_password(virtuoso_server, sample_kb, graph, monkeypatch):
    arguments = ("push", virtuoso_server.store_url, "--graph", graph, "--kb", sample_kb)
    assert "credentials are needed" in run_command(*arguments).stderr
    monkeypatch.setenv("TERMLOOM_USER", "dba")
    monkeypatch.setenv("TERMLOOM_PASSWORD", "mistyped")
    result = run_command(*arguments)
    assert ("credentials were refused" in result.stderr, "mistyped" in result.output) == (True, False)


@pytest.mark.parametrize(("path", "message"), [("/query", "not a Graph Store"), ("/store?default", "not in the URL")])
def test_a_wrong_url_gets_no_request(sample_kb, path, message):
    with run_mock_server(lambda request: None) as (url, requests):
        result = run_command("push", url + path, "--graph", "urn:g", "--kb", sample_kb)
    assert (result.exit_code, message in result.stderr, requests) == (2, True, [])


def test_named_queries_give_the_same_answers_there(server, sample_kb):
    endpoint = server.load(sample_kb)
    for name, named in load_named_queries().items():
        for values in [{"term": item} for item in ("fowl pox", "pox", "blight")] if named.parameters else [{}]:
            assert query(name, parameters=values, endpoint=endpoint) == query(name, sample_kb, parameters=values), name


def test_prefixes_follow_the_pushed_base(server, sample_kb):
    endpoint = server.load(sample_kb, base="https://example.org/mine/")
    text = "SELECT ?cause { concept:pox okr:causedBy ?cause }"
    result = run_command("query", text, "--endpoint", endpoint.url, "--graph", endpoint.graph, "--format", "csv")
    assert result.stdout.split() == ["cause", "https://example.org/mine/concept/virus"]


def test_ask_and_relative_iris_work_at_an_endpoint(server, sample_kb):
    endpoint = server.load(sample_kb)
    assert query("sites", parameters={"term": "blight"}, endpoint=endpoint).rows == []
    assert query("ASK { <concept/pox> okr:isa ?parent }", endpoint=endpoint).boolean is True
    assert query("ASK { <concept/gout> okr:isa ?parent }", endpoint=endpoint).boolean is False


def test_virtuosos_row_limit_is_noticed(virtuoso_server, sample_kb):
    endpoint = virtuoso_server.load(sample_kb)
    pairs = "{ SELECT DISTINCT ?a { ?a ?b ?c } LIMIT 110 } { SELECT DISTINCT ?d { ?d ?e ?f } LIMIT 110 }"
    with pytest.raises(TruncatedResultsError, match="10,000 rows"):
        query_endpoint(endpoint, f"SELECT ?a ?d {{ {pairs} }}")
    with pytest.raises(TruncatedResultsError):
        query_endpoint(endpoint, f"CONSTRUCT {{ ?a <urn:p> ?d }} {{ {pairs} }}")
    assert len(query_endpoint(endpoint, "CONSTRUCT { ?a ?b ?c } { { SELECT * { ?a ?b ?c } LIMIT 101 } }").rows) == 101
    assert len(query_endpoint(endpoint, f"SELECT ?a ?d {{ {pairs} }} LIMIT 10000").rows) == 10_000


def test_a_named_query_past_virtuosos_row_limit_comes_in_pages(tmp_path, virtuoso_server):
    concepts = (f'concept:t{number} a skos:Concept ; skos:prefLabel "t{number:05}"@en .' for number in range(10_500))
    kb = build_kb_from_turtle(tmp_path, "\n".join(concepts))
    assert query("unmapped", endpoint=virtuoso_server.load(kb)) == query("unmapped", kb)
