"""The pages as the server sends them."""

import json
from urllib.parse import urlencode, urlsplit

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from selectolax.lexbor import LexborHTMLParser
from starlette.testclient import TestClient

from termloom.api.knowledge_base import KnowledgeBase
from termloom.corpus.layout import parse_text_document
from termloom.web.access_control import AccessPolicy
from termloom.web.app import create_app
from termloom.web.backend import browsing, passages
from termloom.web.backend.review_items import QueueSelection
from termloom.web.backend.service import KnowledgeBaseService
from tests.storage.helpers import build_kb_from_texts
from tests.web.support import GOUT_ANCESTORS, MARKUP, get_json, post_decisions, wait_for_page


def select_texts(response, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(response.text).css(selector)]


def test_every_link_type_resolves_and_escapes_markup(client):
    post_decisions(
        client,
        {"type": "rename", "term": "rickets", "label": MARKUP},
        {"type": "addlabel", "term": "gout", "label": f"</title>{MARKUP}"},
        {"type": "adddefinition", "term": "gout", "text": MARKUP},
    )
    pending_urls, url_by_link_type = ["/", "/concept/rickets", "/concept/gout", "/corpus?q=rickets", "/?q=img"], {}
    for url in pending_urls:
        response = wait_for_page(client, url)
        assert response.is_success or response.is_redirect, url
        if response.headers.get("content-type", "").startswith(("text/turtle", "text/csv", "application/")):
            continue
        tree = LexborHTMLParser(response.text)
        assert not tree.css("[onerror], [href^=javascript], main img, main script, [style]"), url
        for node in tree.css("a[href^='/'], [data-load], [data-branch], [data-evidence]"):
            target = next(filter(None, map(node.attributes.get, ("href", "data-load", "data-branch", "data-evidence"))))
            parts = urlsplit(target)
            path = parts.path.count("/") if parts.path.startswith("/concept/") else parts.path
            link_type = (
                path,
                "onerror" in target,
                tuple(sorted(pair.partition("=")[0] for pair in parts.query.split("&"))),
            )
            if url_by_link_type.setdefault(link_type, target) == target and target not in pending_urls:
                pending_urls.append(target)
    assert len(pending_urls) > 40


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.text(max_size=20) | st.sampled_from([MARKUP, "\0", "%", "../..", "(" * 500, "$term"]))
def test_arbitrary_input_causes_no_server_error(client, text):
    fields = "/?q /concept?name /ask?q /query?query /review/statements?q /corpus?q /corpus/terms?q /corpus/classes?word"
    for field in (*fields.split(), "/corpus/concordance?value", "/corpus/concordance?pattern", "/corpus/document?id"):
        path, _, name = field.partition("?")
        response = wait_for_page(client, f"{path}?{urlencode({name: text})}")
        assert response.status_code < 500
        assert "<img src=x" not in response.text


def test_a_concept_has_its_statements_with_their_sentences(client):
    response = client.get("/concept/wart")
    assert select_texts(response, "li[data-statement] .name") == [
        "causes pain",
        "does not cause pain",
        "is a kind of growth",
    ]
    assert select_texts(response, "li[data-statement] blockquote")[1] == "A wart is a growth that does not cause pain."
    assert select_texts(response, "svg .okr-vertex.okr-negated") == ["NOT cause"]
    assert select_texts(client.get("/concept/gout"), ".crumbs a") == GOUT_ANCESTORS


def test_document_highlights_quote_or_concept_mentions(client):
    source = get_json(client, "concepts/gout")["sources"][0]
    parameters = {"id": source["document"], "start": source["start"], "end": source["end"]}
    response = client.get("/corpus/document", params=parameters)
    assert "".join(node.text() for node in LexborHTMLParser(response.text).css("mark")) == source["sentence"]
    get_json(client, "document/concepts", id="1.txt")
    assert select_texts(client.get("/corpus/document?id=1.txt&concept=concept:wart"), "mark") == ["wart"]


def test_log_describes_decisions_in_english(client):
    post_decisions(client, {"type": "merge", "term": "wart", "into": "gout"})
    post_decisions(client, *get_json(client, "queues/published", term="scabies")["items"][0]["choices"][1]["decisions"])
    assert select_texts(client.get("/review/log"), ".rows p:first-child")[:2] == [
        "Rejected the definition “Scabies: a rash near bites caused by mites”",
        "Merged “wart” into “gout”",
    ]


@pytest.mark.parametrize("address", ["/", "/ask", "/review", "/review/statements", "/corpus", "/api/hierarchy"])
def test_a_knowledge_base_without_terms_has_pages(empty_kb_client, address):
    assert empty_kb_client.get(address).is_success


@pytest.fixture(scope="module")
def empty_kb_client(tmp_path_factory):
    with KnowledgeBaseService(
        build_kb_from_texts(tmp_path_factory.mktemp("barren"), "Please call us today.")
    ) as service:
        yield TestClient(create_app(service, AccessPolicy()), base_url="http://localhost")


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 30), st.sampled_from(["", "gout"])), max_size=6))
def test_highlighting_preserves_text(ranges):
    document = parse_text_document("", "Gout hurts.\n\nIt is an arthritis.\n\nRest.")
    spans = [passages.HighlightSpan(start, start + length, concept) for start, length, concept in ranges]
    for block, paragraph in zip(document.blocks, passages.split_paragraphs(document, spans), strict=True):
        assert "".join(run.text for run in paragraph.runs) == document.text[block.start : block.end]
        marked = [run.marked for run in paragraph.runs for _ in run.text]
        offsets = range(block.start, block.end)
        assert marked == [
            any(span.start <= offset < span.end and not span.concept for span in spans) for offset in offsets
        ]


@pytest.mark.parametrize("term", ["gout", "measles", "kidney"])
def test_every_decision_button_changes_concept_page(client, term):
    before = client.get(f"/concept/{term}").text
    buttons = LexborHTMLParser(before).css("button[data-decide]")
    assert len(buttons) > 1
    for button in buttons:
        numbers = post_decisions(client, *json.loads(button.attributes["data-decide"]))
        assert client.get(f"/concept/{term}").text != before, button.attributes["data-message"]
        client.post("/api/undo", json={"numbers": numbers}).raise_for_status()


def test_links_are_counted_once_they_are_learned(tmp_path):
    with KnowledgeBaseService(
        build_kb_from_texts(tmp_path, "Gout is an arthritis. Viral hepatitis and gout are common.")
    ) as service:
        assert service.get_queue_sizes()["links"] is None
        total = service.get_queue_items("links", QueueSelection()).total
        assert service.get_queue_sizes()["links"] == total


def test_count_of_statements_covered_by_a_rejection(tmp_path):
    clauses = ("affects the kidneys", "often affects the kidneys", "affects the liver")
    with KnowledgeBase(
        build_kb_from_texts(tmp_path, *(f"Gout is a disease that {item}." for item in clauses))
    ) as knowledge_base:
        entry = browsing.get_concept(knowledge_base, "gout")
    covered = sorted((item.values[0], browsing.count_covered_statements(entry, item)) for item in entry.properties)
    assert covered == [("kidney", 1), ("kidney", 1), ("liver", 0)]
