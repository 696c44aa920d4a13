"""`termloom extract`: the definitions in articles, as a table, JSON Lines or a glossary."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from termloom.cli.options import json_option, model_option
from termloom.cli.output import print_json, print_message, print_table, show_progress
from termloom.core.errors import UsageError

if TYPE_CHECKING:
    from termloom.api.extraction import Extracted
    from termloom.extraction.definitions.records import Extraction
    from termloom.extraction.glossary.coverage import Coverage


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False))
@json_option
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a glossary: a .csv, .tsv or .md file.",
)
@click.option("--names", is_flag=True, help="Also print abbreviations, synonyms and lay names.")
@click.option(
    "--target",
    "targets",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="Report which terms an ontology or word list defines, lists without a definition, or lacks. May be repeated.",
)
@model_option
def command(
    inputs: tuple[str, ...],
    as_json: bool,
    output: Path | None,
    names: bool,
    targets: tuple[Path, ...],
    model: str | None,
) -> None:
    """List the definitions in articles, without building a knowledge base.

    An INPUT is a file, a folder, or - for standard input. termloom reads text, Markdown, HTML, PDF, DOCX and JSONL,
    and glossaries in CSV, TSV or XLSX; any of them may be gzipped. What cannot be read is named with its cause, the
    rest is still read, and the exit status is 1.

    \b
    Examples:
      termloom extract articles/
      termloom extract leaflet.pdf --names
      termloom extract articles.jsonl.gz --json > definitions.jsonl
      termloom extract articles/ -o glossary.csv --target doid.obo
      echo "Gout is a kind of arthritis." | termloom extract -
    """
    from termloom.api import extraction

    if output:
        extraction.check_glossary_path(output, [*inputs, *targets])
    if len({target.name for target in targets}) < len(targets):
        raise UsageError("Two targets have the same file name, which is what the report calls them. Rename one.")
    coverages = [extraction.load_coverage(target) for target in targets]
    with show_progress("Finding definitions") as report:
        result = extraction.extract(
            inputs,
            model=model,
            exclude=[output] if output else [],
            progress=report,
            on_found=(lambda document_result: _print_rows(document_result, names, coverages)) if as_json else None,
        )
    for problem in result.unreadable:
        print_message(problem)
    if result.documents:
        if not as_json and not output:
            _print_tables(result, names, coverages)
        print_message(
            f"{_format_count(len(result.definitions), 'definition')} in {_format_count(result.documents, 'document')}."
        )
        if output:
            print_message(
                f"Wrote {_format_count(result.write_glossary(output, targets=coverages), 'definition')} to {output}."
            )
        _print_coverage(result, coverages, as_json)
    if result.unreadable:
        raise SystemExit(1)


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _print_rows(result: Extraction, names: bool, coverages: Sequence[Coverage]) -> None:
    from termloom.extraction.glossary.rows import build_definition_row, build_name_row

    for definition in result.definitions:
        print_json(build_definition_row(definition, coverages))
    for name in result.names if names else ():
        print_json(build_name_row(name))


def _print_tables(result: Extracted, names: bool, coverages: Sequence[Coverage]) -> None:
    from termloom.extraction.glossary.entries import format_definition_text, remove_line_breaks

    if result.definitions:
        print_table(
            ["term", "definition", "kind", "confidence", *(coverage.name for coverage in coverages), "document"],
            (
                [remove_line_breaks(item.term), format_definition_text(item), item.kind, f"{item.confidence:.2f}"]
                + [coverage.find(item.term).status for coverage in coverages]
                + [item.document]
                for item in result.definitions
            ),
        )
    if names and result.names:
        rows = (
            [remove_line_breaks(item.term), remove_line_breaks(item.label), item.kind, item.document]
            for item in result.names
        )
        print_table(["term", "other name", "kind", "document"], rows, title="Other names")


def _print_coverage(result: Extracted, coverages: Sequence[Coverage], as_json: bool) -> None:
    counts = {
        coverage.name: coverage.count(definition.term for definition in result.definitions) for coverage in coverages
    }
    shares = {
        name: {status: f"{number / sum(count.values()):.0%} ({number:,})" for status, number in count.items()}
        for name, count in counts.items()
        if result.definitions
    }
    if as_json:
        for name, share in shares.items():
            print_message(f"{name}: " + ", ".join(f"{status} {text}" for status, text in share.items()))
    elif shares:
        rows = ([status, *(share[status] for share in shares.values())] for status in next(iter(shares.values())))
        print_table(["terms", *shares], rows, title="Coverage")
