import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from termloom.cli.options import kb_option
from termloom.cli.output import print_message, print_table, print_text
from termloom.cli.rdf_options import SECONDS, retries_option

_MAX_TABLE_ROWS = 1000
"""Table layout is slow, so results with more rows are printed as tab-separated text."""


@click.command("query")
@click.argument("source", metavar="QUERY", required=False)
@click.argument("assignments", metavar="[NAME=VALUE]...", nargs=-1)
@click.option(
    "--format",
    type=click.Choice(["table", "csv", "tsv", "json", "turtle"], case_sensitive=False),
    help="The standard SPARQL results, or a table.  [default: table, or turtle for a graph]",
)
@click.option("--list", "listing", is_flag=True, help="List the named queries.")
@click.option("--endpoint", metavar="URL", help="Ask this SPARQL endpoint, not the knowledge base.")
@click.option("--graph", metavar="IRI", help="The named graph at the endpoint.")
@click.option("--timeout", type=SECONDS, help="Seconds to wait.  [default: 60 for an endpoint, else no limit]")
@retries_option
@kb_option
def command(
    source: str | None,
    assignments: tuple[str, ...],
    format: str | None,
    listing: bool,
    endpoint: str | None,
    graph: str | None,
    timeout: float | None,
    retries: int,
    kb: Path,
) -> None:
    """Run SPARQL on the terminology.

    QUERY is SPARQL, a file (- for standard input) or a named query. The usual prefixes are declared. Each NAME=VALUE
    binds $NAME as text; a VALUE alone is the term.

    \b
    Examples:
      termloom query 'SELECT ?cause { concept:measles okr:causedBy/rdfs:label ?cause }'
      termloom query symptoms term="type 2 diabetes" --format csv
      termloom query report.rq --endpoint http://localhost:7878/query --graph https://example.org/terms
    """
    from termloom.api.queries import Endpoint, load_named_queries, query

    library = load_named_queries()
    if listing:
        rows = (
            (named_query.name, ", ".join(named_query.parameters), named_query.summary)
            for named_query in library.values()
        )
        return print_table(["query", "parameters", "gives"], rows)
    if not source or not source.strip():
        raise click.UsageError("Give a query, a file or a name from --list.")
    if graph and not endpoint:
        raise click.UsageError("--graph needs --endpoint.")
    remote = Endpoint(endpoint, graph, timeout or 60, retries) if endpoint else None
    is_file = source == "-" or (source not in library and os.path.exists(source))
    with _use_default_sigint():
        results = query(
            Path(source) if is_file else source,
            kb,
            parameters=_parse_assignments(assignments),
            endpoint=remote,
            timeout=timeout,
        )
    format = format or ("turtle" if results.is_graph else "table")
    if format != "table":
        content = results.serialize(format)
        if sys.stdout.isatty():
            return print_text(content.decode().rstrip("\r\n"))
        sys.stdout.buffer.write(content)
    elif results.boolean is not None:
        print_text("true" if results.boolean else "false")
    elif len(results.rows) > _MAX_TABLE_ROWS:
        lines = ("\t".join(" ".join(cell.split()) for cell in row) for row in [results.variables, *results.cells()])
        print_text("\n".join(lines))
    else:
        print_table(results.variables, results.cells())
        if not results.rows:
            print_message(
                "No results. If the data is in a named graph, give --graph."
                if endpoint and not graph
                else "No results."
            )
    return None


def _parse_assignments(assignments: tuple[str, ...]) -> dict[str, str]:
    values = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        name, value = (name, value) if equals and name.isidentifier() else ("term", assignment)
        if name in values:
            raise click.UsageError(f"Two values for {name}. Put quotation marks around a value with spaces.")
        values[name] = value
    return values


@contextmanager
def _use_default_sigint() -> Iterator[None]:
    """Let SIGINT terminate the process, because Python cannot run signal handlers during an Oxigraph call."""
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
