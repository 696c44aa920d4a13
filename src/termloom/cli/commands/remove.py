"""`termloom remove`: documents out of the knowledge base."""

from pathlib import Path

import click

from termloom.cli.options import json_option, kb_option
from termloom.cli.output import print_json, print_message, print_text
from termloom.cli.status_output import report_orphaned_decisions, report_remaining_copies


@click.command()
@click.argument("documents", metavar="DOCUMENT...", nargs=-1, required=True)
@kb_option
@json_option
def command(documents: tuple[str, ...], kb: Path, as_json: bool) -> None:
    """Erase documents, and the statements that rest on them alone.

    A DOCUMENT is an id from `termloom status --documents`, or the file or folder that it came from. Your own files are
    not touched, and building one again brings its documents back.

    The text is erased from the database, the indexes and old graph versions. Releases that quote it are named.

    \b
    Examples:
      termloom remove measles.md
      termloom remove articles/drafts/
    """
    from termloom.api.builds import remove
    from termloom.api.status import status

    for id in remove(documents, kb, on_erased=report_remaining_copies):
        if as_json:
            print_json({"document": id})
        else:
            print_text(f"Removed {id}")
    state = status(kb)
    if state.missing:  # One of them may be an earlier version of a removed document, under its old file name.
        print_message(f"Missing documents whose text is still stored: {state.missing:,}. `build --prune` erases them.")
    report_orphaned_decisions(state)
