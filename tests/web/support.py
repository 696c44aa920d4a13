"""The knowledge base that the web tests use, and the real `termloom serve` on it."""

import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2
from playwright.sync_api import expect

from termloom.alignment import sssom
from termloom.alignment.records import Mapping
from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.review_progress import ReviewSnapshot
from termloom.storage.decision_requests import DecisionRequest
from termloom.storage.deferred_decisions import log_deferred_request
from termloom.terminology.vocabulary import prefixes
from tests.storage.helpers import build_kb_from_texts

EXAMPLES = Path(__file__).parents[2] / "examples"
MARKUP = """<img src=x onerror="document.title='run'">"""
MARKUP_ARTICLE = {
    "id": f"<b>/../?&{MARKUP}",
    "title": f"Rickets {MARKUP}",
    "url": "javascript:document.title='run'",
    "text": f"Rickets is a disease that softens the bones. Read {MARKUP} about rickets and {{{{ 7 * 7 }}}} more.",
}
ARTICLES = (
    "A wart is a growth that causes pain. Gout is a painful arthritis that is caused by crystals.",
    "A wart is a growth that does not cause pain. Arthritis is a disease that affects the joints.",
    "Scabies is a rash near bites caused by mites. Ménière's disease is a disorder of the inner ear.",
    *((EXAMPLES / name).read_text("utf-8") for name in ("measles.md", "kidneys.txt", "digestion.txt")),
)
GOUT_ANCESTORS = ["clinical finding", "disease", "musculoskeletal system disease", "arthritis"]
SLOW_QUERY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
GOUT_IRI = "http://purl.obolibrary.org/obo/DOID_13189"


def build_test_kb(directory):
    """Build `directory/kb`, with its inputs in `articles` and proposed mappings in `proposed.sssom.tsv`."""
    (directory / "articles").mkdir()
    (directory / "articles/marked-up.jsonl").write_text(json.dumps(MARKUP_ARTICLE), "utf-8")
    proposal = Mapping(
        subject=prefixes()["concept"] + "gout",
        subject_label="gout",
        relation="exact",
        object=GOUT_IRI,
        object_id="DOID:13189",
        object_label=f"gout {MARKUP}",
        justification="LexicalMatching",
        confidence=0.9,
    )
    (directory / "proposed.sssom.tsv").write_bytes(sssom.serialize_mappings([proposal]))
    return build_kb_from_texts(directory, *ARTICLES)


@contextmanager
def run_server(kb, *options, embeddings=False):
    """Run `termloom serve` on `kb`, yield an HTTP client, and assert a clean exit on SIGINT."""
    command = [sys.executable, "-m", "termloom", "serve", "--kb", kb, "--port", 0, *options]
    command += [] if embeddings else ["--no-embeddings"]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            with httpx2.Client(base_url=server.stdout.readline().strip(), timeout=300, trust_env=False) as client:
                yield client
        finally:
            server.send_signal(signal.SIGINT)
            stderr = server.communicate()[1]
    assert server.returncode == 0 and "Traceback" not in stderr, stderr


def get_json(client, route, **parameters):
    """Return the decoded response of the JSON API `route`."""
    response = client.get(f"/api/{route}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def post_decisions(client, *decisions):
    response = client.post("/api/decisions", json={"decisions": decisions})
    assert response.status_code == 200, response.text
    return [logged["number"] for logged in response.json()]


def log_pending_request(kb, **fields):
    """Log the `DecisionRequest` with `fields` as a server would, but publish nothing. Return its entries, or None."""
    with KnowledgeBase(kb, wait=False) as knowledge_base:
        snapshot = ReviewSnapshot(knowledge_base)
        lookups = snapshot.find_candidate_targets, snapshot.is_offered
        return log_deferred_request(kb, knowledge_base._version, DecisionRequest(**fields), *lookups)


def press_key(page, key, expected_status):
    """Press `key` once the page handles keys, and wait until the notice has `expected_status`."""
    expect(page.locator("main:not([aria-busy])")).to_be_visible()
    page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(expected_status)


def get_active_decisions(client):
    return [logged for logged in get_json(client, "decisions") if not logged["undone"]]


def wait_for_page(client, url):
    """Poll `url` until its background task has finished, and return the response."""
    while (response := client.get(url)).status_code == 202:
        assert re.search("<progress", response.text)
    return response
