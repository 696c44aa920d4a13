"""Graphs in the documented pattern, and a loopback server that records requests."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from click.testing import CliRunner, Result

from termloom.cli import main
from termloom.core.rdf_terms import NAMESPACES
from termloom.terminology.names import name_key
from termloom.terminology.vocabulary import prefixes

PREFIX_HEADER = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in (NAMESPACES | prefixes()).items())


def run_command(*arguments: object, input: str | None = None) -> Result:
    return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)


def write_turtle(path: Path, text: str) -> Path:
    path.write_text(PREFIX_HEADER + text, "utf-8")
    return path


def make_concept(iri: str, kind: str = "Unknown") -> str:
    label = iri.partition(":")[2].replace("-", " ")
    return f'{iri} a okr:Concept, sem:{kind} ; rdfs:label "{label}"@en ; okr:key "{name_key(label)}" .\n'


def make_term(slug: str, parent: str = "", kind: str = "Disease") -> str:
    """Return the Turtle of a term with one definition, which quotes "About SLUG."."""
    node, scheme = f"concept:{slug}", "<https://termloom.example/id/scheme>"
    hierarchy = f"{node} skos:topConceptOf {scheme} ."
    if parent:
        parent_node = f"concept:{parent}"
        hierarchy = (
            f"{node} okr:isa {parent_node} ; skos:broader {parent_node} . {parent_node} okr:sub {node} ; "
            f"skos:narrower {node} ."
        )
    return f"""{make_concept(node, kind)} {hierarchy}
        {node} a skos:Concept ; skos:inScheme {scheme} ; skos:prefLabel "{slug.replace("-", " ")}"@en ;
            skos:definition "what {slug} is"@en .
        definition:{slug} a okr:Definition ; okr:defines {node} ; rdf:value "what {slug} is"@en ;
            oa:hasSource document:a ; oa:hasSelector sentence:{slug} .
        sentence:{slug} oa:exact "About {slug}." ; oa:start 0 ; oa:end 9 . document:a dcterms:identifier "a.md" .
    """


def make_clause(name: str, slug: str, slot: str, roles: str, status: str = "Definite") -> str:
    verb, role = slot.split()
    return f"""{make_concept(f"verb:{verb}")} definition:{slug} okr:states instance:{name} .
        instance:{name} a sem:Unknown ; okr:isa verb:{verb} ; okr:{role} concept:{slug} ; {roles} ;
            okr:scope concept:{slug} ; okr:slot "{slot}" ; okr:status okr:{status} .
    """


def make_link(
    name: str, slug: str, role: str, filler: str, extra_properties: str = "", status: str = "Definite"
) -> str:
    direct = f"concept:{slug} okr:{role} {filler} ." if status == "Definite" else ""
    return f"""{direct} definition:{slug} okr:states statement:{name} .
        statement:{name} rdf:subject concept:{slug} ; rdf:predicate okr:{role} ; rdf:object {filler} ;
            okr:scope concept:{slug} ; okr:slot "{role}" ; okr:status okr:{status} ; {extra_properties} .
    """


DISJUNCTION = 'okr:hedge "or" ; okr:alternative statement:or-1'

SAMPLE = "".join(
    [
        *(make_concept(f"concept:{name}", "Microorganism") for name in ("virus", "fungus", "prion", "mite", "worm")),
        *(make_concept(f"concept:{name}", "BodyPart") for name in ("liver", "eye")),
        *(make_concept(f"concept:{name}", "Symptom") for name in ("fever", "rash", "cough")),
        make_concept("quality:acute", "Duration"),
        make_term("disease"),
        make_term("pox", "disease"),
        make_term("fowl-pox", "pox"),
        make_term("blight", "disease"),
        make_term("balm", kind="Drug"),
        make_clause("c1", "pox", "cause th", "okr:ag concept:virus ; okr:heritable true"),
        make_clause("c2", "fowl-pox", "cause th", 'okr:ag concept:mite ; okr:hedge "may"', "Hedged"),
        make_clause("c3", "blight", "cause th", "okr:ag concept:prion ; okr:neg true", "Negated"),
        make_clause("c4", "blight", "cause th", f"okr:ag concept:fungus ; {DISJUNCTION}", "Hedged"),
        make_clause("c5", "blight", "cause th", f"okr:ag concept:worm ; {DISJUNCTION}", "Hedged"),
        make_clause("c6", "fowl-pox", "characterize th", "okr:ag concept:fever"),
        make_clause("c7", "fowl-pox", "cause ag", "okr:th concept:rash"),
        make_clause("c8", "blight", "cause ag", "okr:th concept:cough"),
        make_clause("c9", "blight", "cause ag", "okr:th concept:cough ; okr:contradicts instance:c8", "Negated"),
        make_clause("c10", "balm", "treat ag", "okr:th concept:pox"),
        make_link("l1", "fowl-pox", "loc", "concept:liver", 'okr:preposition "in"'),
        make_link("l2", "blight", "loc", "concept:eye", 'okr:preposition "behind"'),
        make_link("l3", "fowl-pox", "duration", "quality:acute"),
    ]
)


@dataclass(frozen=True)
class RecordedRequest:
    method: str
    path: str
    headers: Message
    body: bytes


MockResponse = tuple[int, dict[str, str], bytes]


@contextmanager
def run_mock_server(
    handle_request: Callable[[RecordedRequest], MockResponse | None],
) -> Iterator[tuple[str, list[RecordedRequest]]]:
    """Yield the URL of a loopback server and its recorded requests. If `handle_request` returns None, it
    closes the connection without a response.
    """
    requests: list[RecordedRequest] = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(RecordedRequest(self.command, self.path, self.headers, body))
            if reply := handle_request(requests[-1]):
                self.send_response_only(reply[0])
                for header in ({"Content-Length": str(len(reply[2]))} | reply[1]).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply[2])

        do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = respond

        def log_message(self, *arguments: object) -> None:
            """Suppress logging, since the requests are recorded."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def send_upstream_request(request: RecordedRequest, url: str, body: bytes | None = None) -> MockResponse:
    """Send `request` to the test's server at `url`, optionally with another `body`, and return its response."""
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    headers = {key: value for key, value in request.headers.items() if key.lower() not in ("host", "content-length")}
    try:
        connection.request(request.method, request.path, request.body if body is None else body, headers)
        response = connection.getresponse()
        response_headers = {
            key: value for key, value in response.getheaders() if key.lower() in ("content-type", "www-authenticate")
        }
        return response.status, response_headers, response.read()
    finally:
        connection.close()
