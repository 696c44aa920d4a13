"""`termloom build`: articles into the knowledge base."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termloom.cli.options import classes_option, grammar_option, json_option, kb_option, model_option, shapes_option
from termloom.cli.output import print_json, print_message, print_text, show_progress
from termloom.cli.status_output import print_status, report_remaining_copies

if TYPE_CHECKING:
    from termloom.storage.builder import BuildChanges

_MAX_LISTED_IDS = 5


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@kb_option
@click.option(
    "--workers",
    type=click.IntRange(min=0),
    metavar="N",
    help="Processes that parse; 0 starts none.  [default: one a core]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Parse on the workers of this Dask scheduler instead.")
@click.option("--prune", is_flag=True, help="Erase the stored text of documents that are no longer in the inputs.")
@click.option("--replace", is_flag=True, help="Let a document take the place of a different one with the same id.")
@click.option("--base", metavar="IRI", help="Where the terminology's IRIs start. A release under it fixes it.")
@click.option(
    "--prefer",
    type=click.Choice(["lay", "technical"]),
    help="Which name of a concept is its preferred label.  [default: the most used]",
)
@model_option
@grammar_option
@shapes_option
@classes_option
@click.option(
    "--frames",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="Your own frames, which propose facts of new or built-in relations. May be repeated.",
)
@click.option(
    "--seed",
    type=click.Path(exists=True, path_type=Path),
    help="Your own vocabulary to enrich, as SKOS, OWL, OBO, a spreadsheet or any other target of `align`.",
)
@click.option("--defaults", is_flag=True, help="Drop the settings of past builds, except --base.")
@json_option
def command(inputs: tuple[str, ...], kb: Path, as_json: bool, **options: Any) -> None:
    """Add articles to the knowledge base.

    An INPUT is a file, a folder, or - for standard input. Only what is new or edited is parsed, and a build that was
    stopped resumes. What cannot be read is named with its cause, the rest is still built, and the exit status is 1.
    An article that was deleted or emptied leaves the terminology, and returns with its decisions if its file does.

    --base, --model, --grammar, --shapes, --classes, --frames and --seed stay in force for later builds. When one
    changes, every document is parsed again from the knowledge base's own copy, so no INPUT is needed. --prefer stays in
    force too, and changes labels but no IRI.

    \b
    Examples:
      termloom build articles/
      termloom build corpus.jsonl.gz --kb health --workers 4
      termloom build corpus.jsonl.gz --scheduler tcp://10.0.0.5:8786
      termloom build articles/ --prune
      termloom build articles/ --seed thesaurus.ttl
      termloom build --shapes my-shapes.ttl
    """
    from termloom.api.builds import build

    try:
        with show_progress("Building") as report:
            summary = build(inputs, kb, progress=report, **options)
    except KeyboardInterrupt:
        print_message("\nStopped. The work so far is kept: run the same command again to resume.")
        raise SystemExit(130) from None
    _report_problems(summary.changes)
    if options["prune"] and summary.changes.unlocated:
        print_message(
            f"Not pruned, since their files were outside the inputs: {_format_ids(summary.changes.unlocated)}. "
            "`termloom remove` erases them."
        )
    if as_json:
        print_json(summary)
    else:
        changes = summary.changes
        counts = {
            "added": changes.added,
            "updated": changes.updated,
            "renamed": len(changes.renamed),
            "restored": len(changes.restored),
            "missing": len(changes.missing),
            "removed": len(changes.removed),
            "unchanged": changes.unchanged,
            "parsed again": changes.reparsed,
            "not read": len(changes.problems),
        }
        print_text(
            f"{kb}: {', '.join(f'{count:,} {name}' for name, count in counts.items() if count) or 'up to date'}."
        )
        print_status(summary.status)
    if summary.problems:
        raise SystemExit(1)


def _report_problems(changes: BuildChanges) -> None:
    for problem in changes.problems:
        print_message(problem)
    if changes.worker_deaths:
        print_message(
            f"Workers that died and were replaced: {changes.worker_deaths}. If memory is short, use fewer --workers."
        )
    if changes.missing:
        print_message(
            f"No longer in the inputs, so left out of the terminology: {_format_ids(changes.missing)}. "
            "Their text is kept until --prune."
        )
    if changes.erasure:
        report_remaining_copies(changes.erasure)


def _format_ids(document_ids: tuple[str, ...]) -> str:
    omitted_count = len(document_ids) - _MAX_LISTED_IDS
    return ", ".join(document_ids[:_MAX_LISTED_IDS]) + (f" and {omitted_count:,} more" if omitted_count > 0 else "")
