"""`termloom index`: the concepts of documents, ranked."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termloom.cli.mapping_options import add_filter_options, build_filters
from termloom.cli.options import json_option
from termloom.cli.output import print_json, print_message, print_text, show_progress
from termloom.core.errors import UsageError
from termloom.core.files import check_output_path

if TYPE_CHECKING:
    from termloom.corpus.document import Document
    from termloom.retrieval.indexing.records import Indexed, RankedConcept

_DEFAULT_TOP = 10


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--kb",
    type=click.Path(file_okay=False, path_type=Path),
    help="The knowledge base's folder.  [default: terminology, or none with --ontology]",
)
@click.option(
    "--ontology",
    type=click.Path(exists=True, path_type=Path),
    help="Any target that `align` reads. With --kb, the two are joined by their mappings.",
)
@add_filter_options
@click.option(
    "--top",
    type=click.IntRange(1),
    help=f"The most concepts for a document.  [default: {_DEFAULT_TOP}, or all with --json or -o]",
)
@click.option("--explain", is_flag=True, help="Say where each score comes from.")
@click.option("--no-spreading", is_flag=True, help="Rank each concept by its own mentions alone.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write Web Annotations: .ttl, .nt, .nq, .trig, .jsonld or .rdf, gzipped if you add .gz.",
)
@json_option
def command(
    *,
    inputs: tuple[str, ...],
    kb: Path | None,
    ontology: Path | None,
    top: int | None,
    explain: bool,
    no_spreading: bool,
    output: Path | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Find the concepts in documents, and rank them from 0 to 100.

    An INPUT is a file, a folder, or - for standard input, in any format that `build` reads. What cannot be read is
    named with its cause, the rest is still read, and the exit status is 1.

    \b
    Examples:
      termloom index leaflet.pdf --explain
      termloom index articles.jsonl.gz --ontology doid.obo --json
      termloom index articles/ --kb terminology --ontology doid.obo -o annotations.ttl
      echo "The pancreas is inflamed. No fever." | termloom index - --ontology doid.obo
    """
    from msgspec.structs import replace

    from termloom.api.indexing import Indexer
    from termloom.corpus.document import Unreadable

    if output:
        from termloom.corpus.listing import iter_input_paths
        from termloom.rdf.formats import resolve_syntax

        check_output_path(output, chain([ontology], iter_input_paths(inputs)))
        resolve_syntax(str(output))
    if explain and output and not as_json:
        raise UsageError("Annotations hold no explanations. Add --json, or leave out --explain or -o.")
    with show_progress("Reading the concepts") as advance:
        indexer = Indexer(kb, ontology, filters=build_filters(**filters), progress=advance)
    failed = False

    def iter_results() -> Iterator[tuple[Document, Indexed]]:
        nonlocal failed
        exclude = [path for path in (output, ontology) if path]
        for item in indexer.index_files(inputs, spreading=not no_spreading, explain=explain, exclude=exclude):
            if isinstance(item, Unreadable):
                print_message(item)
                failed = True
                continue
            document, full_result = item
            indexed = replace(
                full_result, concepts=full_result.concepts[: top or (None if as_json or output else _DEFAULT_TOP)]
            )
            if as_json:
                print_json(indexed)
            elif not output:
                _print_concepts(indexed, len(full_result.concepts))
            yield document, indexed

    with indexer:
        indexed_documents = iter_results()
        if output and (first := next(indexed_documents, None)):  # with no document, an existing file is left unchanged
            indexer.write_annotations(chain([first], indexed_documents), output)
            print_message(f"Wrote {output}.")
        for _ in indexed_documents:
            pass
    if failed:
        raise SystemExit(1)


def _print_concepts(indexed: Indexed, total: int) -> None:
    shown_count = len(indexed.concepts)
    count = (
        f"the first {shown_count} of {total:,} concepts"
        if shown_count < total
        else f"{total} concept{'s' * (total != 1)}"
    )
    lines = [f"{indexed.document}: {count}"]
    for concept in indexed.concepts:
        lines.append(f"  {concept.score:5.1f}  {concept.label}  {concept.id}  ({_format_mentions(concept)})")
        lines += [f"{'':11}{reason}" for reason in (concept.explanation.reasons if concept.explanation else ())]
    print_text("\n".join([*lines, ""]))


def _format_mentions(concept: RankedConcept) -> str:
    count, negated_count = len(concept.mentions), sum(mention.negated for mention in concept.mentions)
    annotations = [
        f"{count} mention{'s' * (count != 1)}",
        "implied" * concept.implied,
        "hedged" * concept.hedged,
        "negated" if concept.negated else f"{negated_count} negated" * bool(negated_count),
    ]
    return ", ".join(filter(None, annotations))
