import base64
import json
import threading
from urllib.parse import parse_qs

import pytest

from termloom.core.errors import UsageError
from termloom.rdf.connection import Endpoint, RemoteError
from termloom.rdf.remote import TruncatedResultsError, query_endpoint
from tests.rdf.support import run_command, run_mock_server

ASK_TRUE_RESPONSE = (200, {"Content-Type": "application/sparql-results+json"}, b'{"head": {}, "boolean": true}')
SECRET = "sésame:42"
BASIC = "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()


def encode_rows(variable: str, values) -> bytes:
    bindings = [{variable: {"type": "literal", "value": str(value)}} for value in values]
    return json.dumps({"head": {"vars": [variable]}, "results": {"bindings": bindings}}).encode()


@pytest.fixture
def password(monkeypatch):
    monkeypatch.setenv("TERMLOOM_USER", "ann")
    monkeypatch.setenv("TERMLOOM_PASSWORD", SECRET)


def test_a_password_is_sent_only_when_asked_for(password):
    def handle_request(request):
        return (
            ASK_TRUE_RESPONSE
            if request.headers["Authorization"] == BASIC
            else (401, {"WWW-Authenticate": "Basic"}, b"")
        )

    with run_mock_server(handle_request) as (url, requests):
        assert query_endpoint(Endpoint(url, "urn:g?a=b&c"), "ASK {}").boolean
    assert [request.headers["Authorization"] for request in requests] == [None, BASIC]
    assert parse_qs(requests[0].body.decode()) == {"query": ["ASK {}"], "default-graph-uri": ["urn:g?a=b&c"]}


def test_a_token_goes_to_no_other_server(monkeypatch):
    monkeypatch.setenv("TERMLOOM_TOKEN", "t0ken\n")
    with (
        run_mock_server(lambda request: ASK_TRUE_RESPONSE) as (other_url, other_requests),
        run_mock_server(lambda request: (302, {"Location": other_url}, b"")) as (url, requests),
        pytest.raises(RemoteError, match="redirects to"),
    ):
        query_endpoint(Endpoint(url), "ASK {}")
    assert (requests[0].headers["Authorization"], other_requests) == ("Bearer t0ken", [])


def test_no_secret_is_printed(password):
    def handle_request(request):
        sent = request.headers["Authorization"]
        return (500, {}, f"bad {sent} {SECRET}".encode()) if sent else (401, {}, b"")

    with run_mock_server(handle_request) as (url, _):
        echoed = run_command("query", "ASK {}", "--endpoint", f"{url}/?access-token=hush")
        in_url = run_command("query", "ASK {}", "--endpoint", url.replace("//", "//ann:hush@"))
    assert echoed.stderr.endswith("/: HTTP 500 bad Basic *** ***\n")
    assert (in_url.exit_code, "hush" in echoed.output + in_url.output) == (2, False)


def test_a_token_cannot_add_a_header(monkeypatch):
    monkeypatch.setenv("TERMLOOM_TOKEN", "a\r\nX-More: b")
    with (
        run_mock_server(lambda request: ASK_TRUE_RESPONSE) as (url, requests),
        pytest.raises(UsageError, match="cannot be sent"),
    ):
        query_endpoint(Endpoint(url), "ASK {}")
    assert not requests


@pytest.mark.parametrize("fault", [None, (503, {"Retry-After": "0"}, b""), (200, {"Content-Length": "99"}, b"{")])
def test_transient_failure_is_retried(fault):
    replies = iter([fault, fault, ASK_TRUE_RESPONSE, fault, fault])
    with run_mock_server(lambda request: next(replies)) as (url, _):
        assert query_endpoint(Endpoint(url), "ASK {}").boolean
        with pytest.raises(RemoteError):
            query_endpoint(Endpoint(url, retries=1), "ASK {}")


def test_unresponsive_server_times_out():
    done = threading.Event()
    with run_mock_server(lambda request: done.wait(30) and None) as (url, _):
        with pytest.raises(RemoteError, match=r"no reply within 0\.05 s"):
            query_endpoint(Endpoint(url, timeout=0.05, retries=0), "ASK {}")
        done.set()


@pytest.mark.parametrize("total", [100, 101])
def test_unreported_row_limit_is_detected(total):
    def handle_request(request):
        return (
            200,
            {},
            encode_rows("termloom_rows", [total]) if b"COUNT" in request.body else encode_rows("s", range(100)),
        )

    with run_mock_server(handle_request) as (url, _):
        result = run_command("query", "SELECT ?s { ?s ?p ?o } # all", "--endpoint", url, "--format", "csv")
    assert (result.exit_code, len(result.stdout.split())) == ((0, 101) if total == 100 else (1, 0))


def test_partial_results_after_the_servers_time_limit():
    reply = (200, {"X-SQL-State": "S1TAT"}, encode_rows("s", [1]))
    with run_mock_server(lambda request: reply) as (url, _), pytest.raises(TruncatedResultsError):
        query_endpoint(Endpoint(url), "SELECT * {}")


@pytest.mark.parametrize("body", [b"<html>Welcome</html>", encode_rows("s", [1])[:-3], b"[]"])
def test_malformed_response_raises_remote_error(body):
    with run_mock_server(lambda request: (200, {}, body)) as (url, _), pytest.raises(RemoteError, match="whole SPARQL"):
        query_endpoint(Endpoint(url), "SELECT * {}")


def test_a_prefix_named_like_a_query_form_does_not_change_the_media_type():
    with run_mock_server(lambda request: (200, {}, encode_rows("s", [1]))) as (url, requests):
        assert query_endpoint(Endpoint(url), "PREFIX describe.v1: <http://e/> SELECT ?s {}").column("s") == ["1"]
    assert requests[0].headers["Accept"] == "application/sparql-results+json"


@pytest.mark.parametrize("values", [[1], []])
def test_a_table_in_reply_to_ask_is_a_boolean(values):
    with run_mock_server(lambda request: (200, {}, encode_rows("__ASK_RETVAL", values))) as (url, _):
        assert query_endpoint(Endpoint(url), "ASK {}").boolean is bool(values)


def test_an_endpoint_gets_no_update_or_service():
    with run_mock_server(lambda request: ASK_TRUE_RESPONSE) as (url, requests):
        for text in ("DROP ALL", f"ASK {{ SERVICE <{url}/> {{}} }}"):
            assert run_command("query", text, "--endpoint", url).exit_code == 2
    assert not requests
