"""SPARQL client for remote stores. Results truncated by the server raise an error."""

from typing import Any

from httpx2 import Response
from pyoxigraph import RdfFormat, parse

from termloom.core.resources import OKR
from termloom.rdf import sparql
from termloom.rdf.connection import Endpoint, RemoteError, strip_query_string, validate_url
from termloom.rdf.http_client import HttpClient
from termloom.rdf.results import Results
from termloom.terminology.vocabulary import BASE

__all__ = ["Endpoint", "SparqlClient", "TruncatedResultsError", "fetch_base_iri", "query_endpoint"]

_ROW_LIMIT_MULTIPLE = 50
"""Server row limits are multiples of this. Some are applied silently, so such row counts are verified."""


class TruncatedResultsError(RemoteError):
    """The server returned only part of the results."""


def query_endpoint(endpoint: Endpoint, query: str, *, paged: bool = False) -> Results:
    """Return the results of `query` at `endpoint`, using the credentials in the environment.

    With `paged`, a truncated SELECT with ordered, distinct rows is fetched in pages. Raises `RemoteError`.
    """
    return SparqlClient(endpoint).query(query, paged=paged)


def fetch_base_iri(endpoint: Endpoint) -> str:
    """Return the base IRI of the terminology at `endpoint`. Raises `RemoteError` if it has several."""
    query = f"SELECT DISTINCT ?base {{ ?dataset <{OKR}baseIRI> ?base }} LIMIT 2"
    bases = query_endpoint(endpoint, query).column("base")
    if len(bases) > 1:
        raise RemoteError(f"{strip_query_string(endpoint.url)} holds several terminologies. Choose one with --graph.")
    return bases[0] if bases else BASE


class SparqlClient:
    """Client for queries and updates at `endpoint`, optionally reusing `connection`."""

    def __init__(self, endpoint: Endpoint, connection: HttpClient | None = None) -> None:
        self._url = validate_url(endpoint.url)
        self._graph = endpoint.graph and sparql.parse_iri(endpoint.graph, "graph").value
        self._connection = connection or HttpClient(endpoint.timeout, endpoint.retries)

    def query(self, query: str, *, paged: bool = False) -> Results:
        """Return the results of `query`, fetching them in pages if they are truncated and `paged` is set.

        Raises `UsageError` for an invalid query, and `TruncatedResultsError` for incomplete results.
        """
        is_graph = sparql.validate_query(query)
        results, reached_limit = self._fetch_results(query, is_graph)
        if not self._is_truncated(query, results, reached_limit):
            return results
        if (
            paged
            and not is_graph
            and results.rows
            and (complete_results := self._fetch_pages(query, len(results.rows)))
        ):
            return complete_results
        raise TruncatedResultsError(
            f"{strip_query_string(self._url)} cut the results off at {len(results.rows):,} rows. "
            f"Raise its limit (in Virtuoso,"
            " ResultSetMaxRows), or narrow the query."
        )

    def _fetch_pages(self, query: str, page_size: int) -> Results | None:
        """Fetch `query` in pages of `page_size` rows. Return None unless they contain each row exactly once.

        ORDER BY stays in a subquery, where Virtuoso does not limit it.
        """
        (prologue, body), total = sparql.split_prologue(query), self._count_rows(query)
        pages = [
            self._fetch_results(f"{prologue}SELECT * {{ {{ {body}\n}} }} LIMIT {page_size} OFFSET {start}", False)[0]
            for start in range(0, total, page_size)
        ]
        rows = [row for page in pages for row in page.rows]
        return Results(pages[0].variables, rows) if pages and len(rows) == len(set(rows)) == total else None

    def update(self, update: str, *, idempotent: bool = True, timeout_factor: int = 1) -> None:
        """Run the SPARQL `update`. See `HttpClient.send` for `idempotent`, `timeout_factor` and the errors."""
        self._post({"update": update}, "*/*", idempotent=idempotent, timeout_factor=timeout_factor)

    def _is_truncated(self, query: str, results: Results, reached_limit: bool) -> bool:
        """Return whether `results` are incomplete. `reached_limit` means that the server reported its row limit.

        Virtuoso silently truncates a graph at one triple more than its limit.
        """
        row_count = len(results.rows)
        if not reached_limit and (
            row_count < _ROW_LIMIT_MULTIPLE or row_count % _ROW_LIMIT_MULTIPLE > results.is_graph
        ):
            return False
        if results.is_graph or sparql.has_dataset_clause(query):  # these cannot be a subquery
            return not self._can_return_rows(row_count + 1)
        return self._count_rows(query) > row_count

    def _can_return_rows(self, row_count: int) -> bool:
        digits = " ".join(f"VALUES ?d{position} {{ 0 1 2 3 4 5 6 7 8 9 }}" for position in range(len(str(row_count))))
        return len(self._fetch_results(f"SELECT * {{ {digits} }} LIMIT {row_count}", False)[0].rows) == row_count

    def _count_rows(self, query: str) -> int:
        prologue, body = sparql.split_prologue(query)
        results, _ = self._fetch_results(f"{prologue}SELECT (COUNT(*) AS ?termloom_rows) {{ {{ {body}\n}} }}", False)
        return int(results.column("termloom_rows")[0])

    def _fetch_results(self, query: str, is_graph: bool) -> tuple[Results, bool]:
        form = {"query": query} | ({"default-graph-uri": self._graph} if self._graph else {})
        response = self._post(form, "text/turtle" if is_graph else "application/sparql-results+json")
        try:
            if is_graph:
                results = Results.from_oxigraph(
                    quad.triple for quad in parse(response.content, RdfFormat.TURTLE, lenient=True)
                )
            else:
                results = Results.from_json(response.content)
        except SyntaxError, ValueError, LookupError, TypeError:
            raise RemoteError(
                f"{strip_query_string(self._url)} did not send whole SPARQL results "
                f"({response.headers.get('Content-Type', 'no content type').partition(';')[0]})."
                " Is it the query endpoint?"
            ) from None
        return results, "X-SPARQL-MaxRows" in response.headers

    def _post(self, form: dict[str, str], media_type: str, **options: Any) -> Response:
        response = self._connection.send("POST", self._url, data=form, headers={"Accept": media_type}, **options)
        if response.status_code == 206 or response.headers.get("X-SQL-State") == "S1TAT":
            raise TruncatedResultsError(
                f"{strip_query_string(self._url)} ran out of time, and did only a part of the work."
            )
        return response
