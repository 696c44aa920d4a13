"""`termloom search`: the knowledge base's documents for a query, or for a file of them."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from termloom.cli.mapping_options import add_filter_options, build_filters
from termloom.cli.options import add_embeddings_options, json_option, kb_option
from termloom.cli.output import print_json, print_message, print_text, sanitize_text, show_progress
from termloom.core.errors import UsageError

if TYPE_CHECKING:
    from termloom.retrieval.search.records import Results


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@kb_option
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    help='Search for each line of a file, or of standard input for -: a query, or JSON with "id" and "text".',
)
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="The most documents for a query.")
@json_option
@click.option("--trec", is_flag=True, help="Print a TREC run, for trec_eval.")
@click.option(
    "--ontology",
    type=click.Path(exists=True, path_type=Path),
    help="Also use the names and hierarchy of this ontology, or of any target that `align` reads.",
)
@add_filter_options
@add_embeddings_options(default=True)
@click.option("--no-concepts", is_flag=True, help="Leave out synonyms, kinds and parts.")
@click.option("--no-spelling", is_flag=True, help="Take every word as it was typed.")
def command(
    *,
    words: tuple[str, ...],
    kb: Path,
    file: Path | None,
    top: int,
    as_json: bool,
    trec: bool,
    ontology: Path | None,
    embeddings: bool | Path,
    no_concepts: bool,
    no_spelling: bool,
    **filters: tuple[str, ...],
) -> None:
    """Find the documents that answer a query in everyday words, each with the passage that matches.

    The first search indexes the documents, which takes minutes for thousands of them, or seconds with --no-embeddings.
    Later ones index only what has changed. Any word that was respelt is named. The exit status is 0 even if nothing is
    found.

    \b
    Examples:
      termloom search "my big toe is swollen and hurts"
      termloom search asthma in children --no-embeddings --top 3
      termloom search "high blood sugar" --ontology doid.obo --json
      termloom search --file queries.jsonl --trec > run.txt
    """
    if bool(words) == bool(file):
        raise UsageError("Give a query or --file" + (", not both." if file else "."))
    if as_json and trec:
        raise UsageError("Give --json or --trec, not both.")
    from msgspec.structs import asdict

    from termloom.api.search import Searcher
    from termloom.retrieval.search.batches import iter_trec_lines, read_queries
    from termloom.retrieval.search.query import normalize_query

    queries = read_queries(None if str(file) == "-" else file) if file else {"1": normalize_query(" ".join(words))}
    with show_progress("Indexing") as advance:
        searcher = Searcher(
            kb,
            ontology=ontology,
            filters=build_filters(**filters),
            embeddings=embeddings,
            progress=advance,
        )
    for id, query in queries.items():
        results = searcher.search(query, limit=top, spelling=not no_spelling, concepts=not no_concepts)
        if as_json:
            print_json({"id": id} | asdict(results))
        elif trec:
            for line in iter_trec_lines(id, results):
                print_text(line)
            for note in results.notes:
                print_message(f"{id}: {note}")
        else:
            if file:
                print_text(f"? {query}")
            _print_results(results)


def _print_results(results: Results) -> None:
    """Print `results` with their notes on stdout, so that hits for a corrected query are not misread."""
    if results.notes:
        print_text("\n".join(results.notes) + "\n")
    for rank, hit in enumerate(results.hits, 1):
        print_text(f"{rank}. {_to_single_line(hit.title or hit.document)}")
        pieces = (click.style(_to_single_line(text), bold=matched or None) for text, matched in hit.passage.pieces())
        click.echo(f"   “{''.join(pieces)}”")
        print_text(f"   {_to_single_line(', '.join(dict.fromkeys(filter(None, (hit.document, hit.url)))))}\n")


def _to_single_line(text: str) -> str:
    """Collapse whitespace in `text`, marking paragraph breaks with ¶ to separate headings from sentences."""
    return sanitize_text(re.sub(r"\s+", lambda space: " ¶ " if space[0].count("\n") > 1 else " ", text))
