from pathlib import Path
from typing import Any

import click

from termloom.cli.options import kb_option
from termloom.cli.output import print_text, show_progress
from termloom.cli.rdf_options import SECONDS, add_release_options, retries_option


@click.command("push")
@click.argument("url")
@click.option("--graph", metavar="IRI", required=True, help="The named graph to load. No other is changed.")
@click.option("--replace", is_flag=True, help="Replace the graph even if it has content.")
@click.option(
    "--protocol",
    type=click.Choice(["gsp", "update"], case_sensitive=False),
    default="gsp",
    show_default=True,
    help="Whether URL is a Graph Store endpoint or a SPARQL Update endpoint.",
)
@click.option("--query-url", metavar="URL", help="The query endpoint, if it is not in the usual place beside URL.")
@click.option("--update-url", metavar="URL", help="The update endpoint, likewise.")
@click.option("--batch", type=click.IntRange(1), help="Triples in a request.  [default: 50000, or 500 in an update]")
@click.option("--timeout", type=SECONDS, default=300, show_default=True, help="Seconds to wait for each reply.")
@retries_option
@add_release_options
@kb_option
def command(url: str, graph: str, kb: Path, **options: Any) -> None:
    """Load the terminology into a named graph of a triplestore.

    It loads what `export` writes. If it fails midway, the graph keeps its old content. Credentials come from
    TERMLOOM_USER and TERMLOOM_PASSWORD (Basic or Digest), or from TERMLOOM_TOKEN (bearer).

    \b
    Examples:
      termloom push http://localhost:7878/store --graph https://example.org/terms
      termloom push http://localhost:8890/sparql-graph-crud-auth --graph https://example.org/terms --replace
      termloom push http://localhost:7878/update --protocol update --graph https://example.org/terms
    """
    from termloom.api.publication import push

    with show_progress("Loading") as advance:
        pushed = push(url, graph, kb, progress=advance, **options)
    replaced = f", in place of {pushed.replaced:,}" if pushed.replaced else ""
    print_text(f"<{graph}> now holds {pushed.triples:,} triples{replaced}.")
