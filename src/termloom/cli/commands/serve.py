"""`termloom serve`: the knowledge base in a browser, and for programs."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

import click

from termloom.cli.options import kb_option
from termloom.cli.output import print_message, print_text

_WARM_UP_TIMEOUT_SECONDS = 5
"""Maximum startup delay for the warm-up that makes the first decision as fast as later ones."""


@click.command()
@kb_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on. Others need a token.")
@click.option("--token", envvar="TERMLOOM_TOKEN", show_envvar=True, help="A secret that every request must have.")
@click.option("--allow-host", "names", metavar="NAME", multiple=True, help="Another name of this server, or a proxy's.")
@click.option(
    "--mappings",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="Proposals from `termloom align` to review. May be repeated.",
)
@click.option("--no-embeddings", is_flag=True, help="Search by words alone, which needs no download.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=30,
    show_default=True,
    help="Seconds after which a query is stopped.",
)
@click.option("--max-rows", type=click.IntRange(1), default=100_000, show_default=True, help="Of a query's result.")
@click.option("--max-memory", type=click.IntRange(200), default=1000, show_default=True, help="Of a query, in MB.")
@click.option("--open/--no-open", "browse", default=None, help="Open a browser.  [default: from a terminal]")
def command(
    *,
    kb: Path,
    port: int,
    host: str,
    token: str | None,
    names: tuple[str, ...],
    mappings: tuple[Path, ...],
    no_embeddings: bool,
    timeout: float,
    max_rows: int,
    max_memory: int,
    browse: bool | None,
) -> None:
    """Explore, question and review the terminology in a browser.

    Programs get a JSON API, which /docs describes, and a read-only SPARQL endpoint at /sparql. The address is printed
    on standard output.

    \b
    Examples:
      termloom serve
      termloom serve --mappings doid.sssom.tsv --port 8080
      TERMLOOM_TOKEN=… termloom serve --host 0.0.0.0 --allow-host terms.example.org
    """
    from termloom.web.access_control import AccessPolicy
    from termloom.web.backend.query_runner import QueryLimits
    from termloom.web.backend.service import KnowledgeBaseService
    from termloom.web.server import WebServer

    access, limits = AccessPolicy(host, token, names), QueryLimits(timeout, max_memory, max_rows)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        KnowledgeBaseService(kb, limits=limits, mappings=mappings, embeddings=not no_embeddings) as service,
    ):
        server = WebServer(service, access, port)
        service.warm_up().join(_WARM_UP_TIMEOUT_SECONDS)
        print_text(server.url)
        print_message(f"Serving {kb}. Ctrl-C stops it.")
        if sys.stdout.isatty() if browse is None else browse:
            click.launch(server.url)
        server.run()
