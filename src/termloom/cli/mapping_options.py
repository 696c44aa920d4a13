"""Options and output shared by the `align`, `mappings`, `index` and `search` commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termloom.cli.options import json_option
from termloom.cli.output import print_json, print_table

if TYPE_CHECKING:
    from termloom.alignment.records import Mapping
    from termloom.targets.records import Filters

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def add_filter_options(command: Any) -> Any:
    """Add `--source`, `--language` and `--semantic-type` to `command`, and return it."""
    for flag, name, metavar, help_text in (
        (
            "--semantic-type",
            "types",
            "TYPE",
            "Only UMLS concepts of this type (T047), or SNOMED CT concepts with this tag (disorder). May be repeated.",
        ),
        ("--language", "languages", "LAT", "UMLS languages in place of ENG."),
        ("--source", "sources", "SAB", "Only these UMLS sources. May be repeated."),
    ):
        command = click.option(flag, name, multiple=True, metavar=metavar, help=help_text)(command)
    return command


def build_filters(sources: tuple[str, ...], languages: tuple[str, ...], types: tuple[str, ...]) -> Filters:
    """Return the target filters for the option values `sources`, `languages` and `types`."""
    from termloom.targets.records import Filters

    return Filters(_split_codes(sources), _split_codes(languages), tuple(sorted(types)))


def _split_codes(values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({code.upper() for value in values for code in value.replace(",", " ").split()}))


def add_output_options(command: Any) -> Any:
    """Add `--output`, `--license`, `--force` and `--json` to `command`, and return it."""
    path_type = click.Path(dir_okay=False, path_type=Path)
    for option in (
        json_option,
        click.option("--force", is_flag=True, help="Replace the output even if a curator has edited it."),
        click.option("--license", metavar="IRI", help="The licence to state in the SSSOM file."),
        click.option("-o", "--output", type=path_type, help="The SSSOM file to write. Without it, a table is printed."),
    ):
        command = option(command)
    return command


def emit_mappings(
    mappings: Sequence[Mapping], output: Path | None, license: str | None, force: bool, as_json: bool
) -> None:
    """Write `mappings` to the SSSOM file `output` if given, and print JSON Lines if `as_json`.

    With neither, print a table. `license` is stated in the file, and `force` overwrites a curated file.
    """
    from termloom.alignment.sssom import NO_LICENSE
    from termloom.api.alignment import write_sssom

    if output:
        write_sssom(mappings, output, license=license or NO_LICENSE, force=force)
    if as_json:
        for mapping in mappings:
            print_json(mapping)
    elif not output:
        labels = {mapping.object_id: mapping.object_label for mapping in mappings if mapping.object_label}
        rows = (_format_mapping_row(mapping, labels) for mapping in mappings)
        print_table(["term", "match", "id", "label", "confidence"], rows)


def _format_mapping_row(mapping: Mapping, labels_by_id: dict[str, str]) -> list[str]:
    relation = f"{'not ' * mapping.denied}{mapping.relation}" if mapping.object else "none"
    confidence = "" if mapping.confidence is None else f"{mapping.confidence:.2f}"
    source_id = mapping.xref_source_id
    label = f"through {source_id} {labels_by_id.get(source_id, '')}".strip() if source_id else mapping.object_label
    return [mapping.subject_label, relation, mapping.object_id, label, confidence]
