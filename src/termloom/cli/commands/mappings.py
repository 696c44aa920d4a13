"""`termloom mappings`: accept, reject, import and list mappings."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termloom.cli.mapping_options import EXISTING_FILE, add_output_options, emit_mappings
from termloom.cli.options import json_option, kb_option
from termloom.cli.output import print_json, print_message, print_text
from termloom.core.files import check_output_path

if TYPE_CHECKING:
    from termloom.api.mappings import MappingOutcome

_LOCK_TIMEOUT_SECONDS = 10
_MAX_LISTED_ROWS = 20
_RELATION = click.Choice(["exact", "close", "broad", "narrow", "related"], case_sensitive=False)
_note_option = click.option("--note", default="", help="Why, for the log.")


@click.group()
def command() -> None:
    """Decide which of the mappings that `align` proposes enter the terminology.

    They survive every rebuild. `termloom review log` lists them, and `termloom review undo` takes one back.

    \b
    Examples:
      termloom mappings import doid.sssom.tsv --min-confidence 0.95
      termloom mappings accept gout DOID:13189
      termloom mappings reject podagra DOID:848
      termloom mappings list -o accepted.sssom.tsv
    """


def _register_decision_command(name: str, help: str, *, reject: bool) -> None:
    @command.command(name, help=f"{help}\n\nCONCEPT is a CUI, a SNOMED CT id, an OBO CURIE or an IRI.")
    @click.argument("term")
    @click.argument("concept")
    @click.option("--relation", type=_RELATION, help="`broad` if CONCEPT is the broader one.  [default: exact]")
    @_note_option
    @kb_option
    @json_option
    def decide(as_json: bool, **arguments: Any) -> None:
        from termloom.api.mappings import decide_mapping

        _print_outcome(decide_mapping(**arguments, reject=reject, wait=_LOCK_TIMEOUT_SECONDS), as_json)


_register_decision_command("accept", "Accept one mapping.", reject=False)
_register_decision_command(
    "reject", "Reject one mapping, so that it leaves the graph and is not proposed again.", reject=True
)


@command.command("import")
@click.argument("path", metavar="FILE", type=EXISTING_FILE)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    help="Also accept the untouched rows that are at least this sure. 0 accepts them all.",
)
@click.option(
    "--relation", "relations", type=_RELATION, multiple=True, help="Of those, only this kind. May be repeated."
)
@_note_option
@kb_option
@json_option
def import_(as_json: bool, **arguments: Any) -> None:
    """Take in an SSSOM file: the rows that a curator has changed, added, denied or marked as curated."""
    from termloom.api.mappings import import_mappings

    _print_outcome(import_mappings(**arguments, wait=_LOCK_TIMEOUT_SECONDS), as_json)


@command.command("list")
@kb_option
@add_output_options
def list_(kb: Path, **delivery: Any) -> None:
    """Print the accepted and rejected mappings, or write them as SSSOM."""
    from termloom.api.mappings import mappings
    from termloom.storage.source_file_index import iter_source_paths

    if delivery["output"]:
        check_output_path(delivery["output"], iter_source_paths(kb))
    decided_mappings = mappings(kb)
    if decided_mappings or delivery["output"]:
        emit_mappings(decided_mappings, **delivery)
    else:
        print_message("No mappings yet. `termloom align` proposes some.")


def _print_outcome(outcome: MappingOutcome, as_json: bool) -> None:
    if as_json:
        print_json(outcome)
        return
    print_text(f"{outcome.accepted:,} accepted, {outcome.rejected:,} rejected, {outcome.known:,} already decided.")
    for reason in outcome.skipped[:_MAX_LISTED_ROWS]:
        print_message(f"Skipped {reason}")
    if len(outcome.skipped) > _MAX_LISTED_ROWS:
        print_message(f"Rows skipped: {len(outcome.skipped):,}. --json lists them all.")
    if outcome.left:
        print_message(f"Proposals left undecided: {outcome.left:,}. --min-confidence accepts them in bulk.")
