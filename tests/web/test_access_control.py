"""Access control. The app is called in-process, so no request reaches the network."""

import socket

import pytest
from starlette.testclient import TestClient

from termloom.web.access_control import AccessPolicy
from termloom.web.app import create_app
from termloom.web.backend.service import KnowledgeBaseService
from tests.storage.helpers import run_kb_command

TOKEN = "a-token-for-these-tests"


@pytest.fixture(scope="module")
def make_client(served_kb):
    with KnowledgeBaseService(served_kb) as service:
        yield lambda **access: TestClient(create_app(service, AccessPolicy(**access)), base_url="http://localhost:8000")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "LOCALHOST"}, 200),
        ({"Origin": "http://localhost:8000"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.example"}, 400),
        ({"Host": "localhost.other.example"}, 400),
        ({"Host": ""}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:8001"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(make_client, headers, status):
    response = make_client().get("/api/terms?q=gout", headers=headers)
    assert response.status_code == status
    assert "default-src 'none'" in response.headers["content-security-policy"]


def test_non_json_body_is_rejected(make_client):
    response = make_client().post("/api/undo", content='{"numbers": [1]}', headers={"Content-Type": "text/plain"})
    assert response.status_code == 415


def test_token_is_accepted_in_authorization_header(make_client):
    client = make_client(token=TOKEN, names=("terms.example.org",))
    assert {client.get(path).status_code for path in ("/", "/api/status", "/sparql", "/openapi.json")} == {401}
    assert client.get("/api/status", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/api/status", auth=("anyone", TOKEN)).is_success
    assert client.get("/", headers={"Authorization": f"Bearer {TOKEN}", "Host": "terms.example.org"}).is_success


def test_query_token_is_exchanged_for_cookie(make_client):
    client = make_client(token=TOKEN)
    assert "not the token" in client.get("/review?token=wrong").text
    response = client.get("/review/log", params={"token": f"{TOKEN} "})
    assert (response.status_code, response.url.path, response.url.query) == (200, "/review/log", b"")
    assert TOKEN not in response.history[0].headers["set-cookie"]
    assert client.get("/api/status").is_success


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--host", "0.0.0.0"), "needs a token"),
        (("--allow-host", "terms.example.org"), "needs a token"),
        (("--token", "short"), "16 or more"),
        (("--token", TOKEN, "--allow-host", "https://terms.example.org/"), "no host name"),
    ],
)
def test_serve_rejects_insecure_options(tmp_path, options, cause):
    result = run_kb_command(tmp_path, "serve", *options)
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_serve_reports_missing_kb_and_port_in_use(served_kb, tmp_path):
    assert "no knowledge base" in run_kb_command(tmp_path, "serve").stderr
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert "it is in use" in run_kb_command(served_kb, "serve", "--port", listener.getsockname()[1]).stderr
