"""Upload of one named graph to a triplestore, such that a failure preserves its previous content.

The triples are sent in batches to a staging graph. Once its count is verified, one update moves it to the
target graph. Oxigraph moves a graph four times more slowly than it loads one, but runs each request as a
transaction, so there an empty graph gets one POST, and a non-empty one only its differences from the
staging graph. A server with only the Graph Store Protocol gets one PUT, and its old content on failure.
"""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pyoxigraph import NamedNode, RdfFormat, parse

from termloom.core.errors import TermloomError, UsageError
from termloom.rdf.connection import Endpoint, RemoteError, validate_url
from termloom.rdf.http_client import HttpClient
from termloom.rdf.ntriples import encode_lines
from termloom.rdf.owl import get_axiom_key
from termloom.rdf.remote import SparqlClient
from termloom.rdf.sparql import escape_ntriples

_DEFAULT_BATCH_SIZES = {"gsp": 50_000, "update": 500}
"""Triples per request, by protocol. Virtuoso cannot compile an update of 2,000 triples."""
_MAX_BATCH_BYTES = 8_000_000
"""Virtuoso reads a body of over 10 MB in another way, and refuses a query of that length."""
_BULK_TIMEOUT_FACTOR = 10
"""Timeout multiplier for a request that handles all triples at once, which takes minutes for a million."""
_PATCH_UPDATE = """
DELETE {{ GRAPH {1} {{ ?s ?p ?o }} }}
WHERE {{ GRAPH {1} {{ ?s ?p ?o }} FILTER NOT EXISTS {{ GRAPH {0} {{ ?s ?p ?o }} }} }} ;
INSERT {{ GRAPH {1} {{ ?s ?p ?o }} }}
WHERE {{ GRAPH {0} {{ ?s ?p ?o }} FILTER NOT EXISTS {{ GRAPH {1} {{ ?s ?p ?o }} }} }} ;
DROP GRAPH {0}"""
"""An update equivalent to `MOVE {0} TO {1}`."""
_SIBLING_ENDPOINTS = {  # Maps a known URL suffix to the suffixes of the same server's query and update endpoints.
    "/sparql-graph-crud-auth": ("/sparql-auth", "/sparql-auth"),
    "/sparql-graph-crud": ("/sparql", "/sparql"),
    "/rdf-graphs/service": ("", "/statements"),
    "/statements": ("", "/statements"),
    "/store": ("/query", "/update"),
    "/data": ("/query", "/update"),
    "/update": ("/query", "/update"),
}


@dataclass(frozen=True, slots=True)
class UploadEndpoints:
    """The Graph Store, query and update URLs. `is_inferred` means the last two come from a known URL layout."""

    store_url: str | None
    query_url: str | None
    update_url: str | None
    is_inferred: bool = False


@dataclass(frozen=True, slots=True)
class PushResult:
    """The server's count of `triples` in the graph after a push, and the number of triples it `replaced`."""

    triples: int
    replaced: int


def resolve_endpoints(url: str, protocol: str, query_url: str | None, update_url: str | None) -> UploadEndpoints:
    """Return the endpoints for uploading to `url` by `protocol` (`gsp` or `update`).

    A missing `query_url` or `update_url` is inferred. Raises `UsageError` for an invalid protocol or URL.
    """
    if protocol not in _DEFAULT_BATCH_SIZES:
        raise UsageError(f"Unknown protocol {protocol!r}. Use gsp or update.")
    url = validate_url(url)
    path, separator, query_string = url.partition("?")
    if re.search(r"(?:^|&)(?:graph|default)(?:[=&]|$)", query_string):
        raise UsageError("Name the graph with --graph, not in the URL.")
    path = path.rstrip("/")
    if protocol == "gsp" and path.endswith(("/query", "/update", "/sparql", "/sparql-auth", "/statements")):
        raise UsageError(
            f"{path} is a SPARQL endpoint, not a Graph Store endpoint. Give that one (such as …/store, …/data or"
            " …/sparql-graph-crud-auth), or an update endpoint with --protocol update."
        )
    suffix = next((suffix for suffix in _SIBLING_ENDPOINTS if path.endswith(suffix)), None)
    sibling_urls = (
        [
            path.removesuffix(suffix) + sibling_suffix + separator + query_string
            for sibling_suffix in _SIBLING_ENDPOINTS[suffix]
        ]
        if suffix
        else [None, None]
    )
    query_url, update_url = query_url and validate_url(query_url), update_url and validate_url(update_url)
    if protocol == "update":
        return UploadEndpoints(None, query_url or sibling_urls[0] or url, url)
    return UploadEndpoints(
        url,
        query_url or sibling_urls[0] or update_url,
        update_url or sibling_urls[1],
        is_inferred=not (query_url or update_url),
    )


class GraphUploader:
    """Uploads triples to the named `graph` at `endpoints` through `connection`."""

    def __init__(self, endpoints: UploadEndpoints, graph: NamedNode, connection: HttpClient) -> None:
        self._endpoints, self._graph, self._connection = endpoints, graph, connection
        self._staging_graph = NamedNode(f"urn:termloom:staging:{secrets.token_hex(8)}")

    def upload(
        self,
        build_lines: Callable[[], list[str]],
        replace: bool,
        batch_size: int | None,
        progress: Callable[[int, int], None],
    ) -> PushResult:
        """Upload the triples from `build_lines` in batches of `batch_size`, report to `progress`, and return counts.

        `build_lines` is called only after the preliminary checks pass. Raises `TermloomError` if the graph is not
        empty and `replace` is false, and `RemoteError` if a request fails or the final count is wrong.
        """
        try:
            previous_count = self._count_triples(self._graph)
            if self._endpoints.update_url and (replace or not previous_count):  # A no-op update, to fail early.
                self._create_sparql_client(self._endpoints.update_url).update(
                    f"DROP SILENT GRAPH {self._staging_graph}"
                )
        except RemoteError as error:
            if not self._endpoints.is_inferred or error.status not in (404, 405, 501):
                raise
            self._endpoints = UploadEndpoints(self._endpoints.store_url, None, None)
            previous_count = self._count_triples(self._graph)
        if previous_count and not replace:
            raise TermloomError(
                f"{self._graph} already holds {previous_count:,} triples. Add --replace to replace them."
            )
        lines = build_lines()
        if not self._endpoints.update_url:
            self._upload_by_put(lines, previous_count)
        elif self._is_oxigraph and self._endpoints.store_url and not previous_count and not batch_size:
            self._upload_by_post(lines)
        else:
            self._upload_by_staging(
                lines,
                batch_size or _DEFAULT_BATCH_SIZES["gsp" if self._endpoints.store_url else "update"],
                progress,
                previous_count,
            )
        if (final_count := self._count_triples(self._graph)) != len(lines):
            raise RemoteError(f"{self._graph} holds {final_count:,} triples after the push, not {len(lines):,}.")
        return PushResult(final_count, previous_count)

    @property
    def _is_oxigraph(self) -> bool:
        return self._connection.server_header.startswith("Oxigraph/")

    def _upload_by_put(self, lines: list[str], previous_count: int) -> None:
        """PUT `lines`, and restore the content on failure: Oxigraph clears the graph before it reads the request."""
        previous_content = self._send_store_request("GET", self._graph) if previous_count else None
        try:
            self._send_store_request("PUT", self._graph, encode_lines(lines), timeout_factor=_BULK_TIMEOUT_FACTOR)
        except BaseException as error:
            try:
                if self._count_triples(self._graph) != previous_count:
                    self._send_store_request(
                        "PUT" if previous_content else "DELETE",
                        self._graph,
                        previous_content,
                        timeout_factor=_BULK_TIMEOUT_FACTOR,
                    )
            except RemoteError as restore_error:
                raise RemoteError(
                    f"{str(error) or restore_error}. {self._graph} may have lost its content. Push again."
                ) from None
            raise

    def _upload_by_post(self, lines: list[str]) -> None:
        if self._count_triples(self._graph):
            raise RemoteError(f"Someone else has loaded {self._graph} in the meantime.")
        try:
            self._send_store_request(
                "POST", self._graph, encode_lines(lines), idempotent=False, timeout_factor=_BULK_TIMEOUT_FACTOR
            )
        except RemoteError as error:
            with suppress(RemoteError):
                if self._count_triples(self._graph) == len(lines):
                    return
            raise RemoteError(
                f"{error}. {self._graph} gets all the triples or none. --batch sends them in smaller requests.",
                error.status,
            ) from None

    def _upload_by_staging(
        self, lines: list[str], batch_size: int, progress: Callable[[int, int], None], previous_count: int
    ) -> None:
        staging_graph, sent_count = self._staging_graph, 0
        try:
            for batch in _iter_batches(lines, batch_size):
                self._insert_batch(staging_graph, batch)
                progress(sent_count := sent_count + len(batch), len(lines))
            if (staged_count := self._count_triples(staging_graph)) != len(lines):
                raise RemoteError(f"The server holds {staged_count:,} of the {len(lines):,} triples that were sent")
            if not previous_count and self._count_triples(self._graph):
                raise RemoteError("Someone else has loaded the graph in the meantime")
        except BaseException as error:
            cleanup_note = self._drop_staging_graph(staging_graph)
            if isinstance(error, RemoteError):
                raise RemoteError(
                    f"{str(error).rstrip('.')}. {self._graph} is unchanged.{cleanup_note}", error.status
                ) from None
            raise
        move_template = _PATCH_UPDATE if previous_count and self._is_oxigraph else "MOVE {0} TO {1}"
        try:
            self._create_sparql_client(self._endpoints.update_url).update(
                move_template.format(staging_graph, self._graph), idempotent=False, timeout_factor=_BULK_TIMEOUT_FACTOR
            )
        except RemoteError as error:
            self._handle_failed_move(staging_graph, len(lines), previous_count, error)

    def _handle_failed_move(
        self, staging_graph: NamedNode, triple_count: int, previous_count: int, error: RemoteError
    ) -> None:
        """Return if the move succeeded despite `error`, and otherwise raise.

        Unless the server clearly rejected the move, it may still be running, so `staging_graph` is retained.
        """
        with suppress(RemoteError):
            counts = self._count_triples(staging_graph), self._count_triples(self._graph)
            if counts == (0, triple_count):
                return
            if counts == (triple_count, previous_count) and error.status not in (None, 502, 504):
                raise TermloomError(f"{error}. {self._graph} is unchanged.{self._drop_staging_graph(staging_graph)}")
        raise RemoteError(
            f"{error}. The server may still be moving the new triples into place. If {staging_graph} keeps them,"
            f" finish with the update `MOVE {staging_graph} TO {self._graph}`."
        )

    def _insert_batch(self, graph: NamedNode, batch: list[str]) -> None:
        """Add `batch` to `graph`. This is idempotent unless it has blank nodes, which a retry would duplicate."""
        has_blank_nodes = bool(get_axiom_key(batch[-1]))
        if self._endpoints.store_url:
            self._send_store_request("POST", graph, encode_lines(batch), idempotent=not has_blank_nodes)
            return
        triples = escape_ntriples("\n".join(batch))
        data = f"{{ GRAPH {graph} {{\n{triples}\n}} }}"
        update = (
            f"INSERT {data} WHERE {{}}" if has_blank_nodes else f"INSERT DATA {data}"
        )  # Virtuoso rejects blank nodes in INSERT DATA.
        self._create_sparql_client(self._endpoints.update_url).update(update, idempotent=not has_blank_nodes)

    def _drop_staging_graph(self, staging_graph: NamedNode) -> str:
        """Drop `staging_graph`. Return a sentence for the error message if that fails, or else an empty string."""
        try:
            self._create_sparql_client(self._endpoints.update_url).update(f"DROP SILENT GRAPH {staging_graph}")
        except RemoteError:
            return f" The unfinished graph {staging_graph} could not be removed."
        return ""

    def _count_triples(self, graph: NamedNode) -> int:
        if self._endpoints.query_url:
            query = f"SELECT (COUNT(*) AS ?triples) {{ GRAPH {graph} {{ ?s ?p ?o }} }}"
            return sum(map(int, self._create_sparql_client(self._endpoints.query_url).query(query).column("triples")))
        try:
            return sum(1 for _ in parse(self._send_store_request("GET", graph), RdfFormat.TURTLE, lenient=True))
        except SyntaxError:
            raise RemoteError("The URL does not answer with RDF. Is it a Graph Store endpoint?") from None
        except RemoteError as error:
            if error.status != 404:
                raise
            return 0

    def _create_sparql_client(self, url: str | None) -> SparqlClient:
        return SparqlClient(Endpoint(str(url)), self._connection)

    def _send_store_request(self, method: str, graph: NamedNode, body: bytes | None = None, **options: Any) -> bytes:
        url = str(self._endpoints.store_url)
        url += f"{'&' if '?' in url else '?'}graph={quote(graph.value, safe='')}"
        headers = {"Content-Type" if body else "Accept": "text/turtle"}
        return self._connection.send(method, url, content=body, headers=headers, **options).content


def _iter_batches(lines: list[str], batch_size: int) -> Iterator[list[str]]:
    """Split `lines` into batches, never within an axiom, since blank node labels are scoped to one request."""
    start = length = 0
    for index, line in enumerate(lines):
        is_full = index - start >= batch_size or length >= _MAX_BATCH_BYTES
        if is_full and (not get_axiom_key(line) or get_axiom_key(line) != get_axiom_key(lines[index - 1])):
            yield lines[start:index]
            start, length = index, 0
        length += len(line)
    yield lines[start:]
