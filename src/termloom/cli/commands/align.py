"""`termloom align`: mappings to UMLS, SNOMED CT or an ontology."""

from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any

import click

from termloom.cli.mapping_options import (
    EXISTING_FILE,
    add_filter_options,
    add_output_options,
    build_filters,
    emit_mappings,
)
from termloom.cli.options import add_embeddings_options, kb_option
from termloom.cli.output import print_message, show_progress
from termloom.core.files import check_output_path


@click.command()
@click.option(
    "--target",
    required=True,
    type=click.Path(exists=True, path_type=Path),
    help="UMLS, SNOMED CT, CHV, OBO, OWL, SKOS or a spreadsheet: a file, folder, zip or gzip.",
)
@click.option(
    "--terms",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    help="Align these terms, one a line, in place of the knowledge base's.",
)
@kb_option
@click.option("--top", type=click.IntRange(1), default=1, show_default=True, help="The most mappings for a term.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    help="A term whose best mapping is less sure has no match.  [default: 0.15]",
)
@click.option("--xrefs", is_flag=True, help="Add the codes that the best concept refers to: ICD, MeSH, SNOMED CT, etc.")
@click.option("--curated", type=EXISTING_FILE, help="An edited SSSOM file whose curated rows are kept.")
@add_filter_options
@add_embeddings_options(default=False)
@click.option("--no-target-labels", is_flag=True, help="Leave out the target's labels, which may be licensed.")
@add_output_options
def command(
    *,
    target: Path,
    terms: Path | None,
    kb: Path,
    top: int,
    min_confidence: float | None,
    xrefs: bool,
    curated: Path | None,
    sources: tuple[str, ...],
    languages: tuple[str, ...],
    types: tuple[str, ...],
    embeddings: bool | Path,
    no_target_labels: bool,
    **delivery: Any,
) -> None:
    """Propose mappings from the terminology, or a list of terms, to your copy of a vocabulary.

    The target is indexed on first use, in your private cache. Nothing enters the knowledge base until it is accepted
    with `termloom mappings`.

    \b
    Examples:
      termloom align --target doid.obo --xrefs -o doid.sssom.tsv
      termloom align --target hp.obo --terms lay.txt --top 5
      termloom align --target umls/META --semantic-type T047 --no-target-labels -o umls.sssom.tsv
    """
    from msgspec.structs import replace

    from termloom.alignment.matching import MIN_CONFIDENCE
    from termloom.alignment.sssom import is_sssom
    from termloom.alignment.subjects import read_terms
    from termloom.api.alignment import align, read_curated
    from termloom.storage.source_file_index import iter_source_paths
    from termloom.targets.identifiers import parse_licensed_code

    output = delivery["output"]
    if output:
        is_earlier_output = target.is_dir() and output.is_file() and is_sssom(output)
        check_output_path(output, chain([terms, None if is_earlier_output else target], iter_source_paths(kb)))
    with show_progress("Aligning") as advance:
        mappings = align(
            target,
            read_terms(terms) if terms else None,
            kb=kb,
            filters=build_filters(sources, languages, types),
            embeddings=embeddings,
            top=top,
            min_confidence=MIN_CONFIDENCE if min_confidence is None else min_confidence,
            xrefs=xrefs,
            curated=read_curated(curated) if curated else (),
            progress=advance,
        )
    if no_target_labels:
        mappings = [replace(mapping, object_label="") for mapping in mappings]
    emit_mappings(mappings, **delivery)
    best_relations = dict.fromkeys((item.subject for item in mappings), "no match")
    best_relations |= {item.subject: item.relation for item in reversed(mappings) if item.object and not item.denied}
    counts = ", ".join(f"{count:,} {kind}" for kind, count in Counter(best_relations.values()).most_common())
    print_message(
        f"{len(best_relations):,} {'term' if len(best_relations) == 1 else 'terms'}{counts and ': '}{counts}."
    )
    if output and any(item.object_label and parse_licensed_code(item.object_id) for item in mappings):
        print_message(f"{output} holds labels that may be licensed. For a file to share, give --no-target-labels.")
