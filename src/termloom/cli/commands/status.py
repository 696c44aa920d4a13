"""`termloom status`: what the knowledge base holds."""

from pathlib import Path

import click

from termloom.cli.options import json_option, kb_option
from termloom.cli.output import print_json, print_message, print_table, print_text
from termloom.cli.status_output import print_status


@click.command()
@kb_option
@click.option("--documents", is_flag=True, help="List the documents instead.")
@json_option
def command(kb: Path, documents: bool, as_json: bool) -> None:
    """Count what the knowledge base holds.

    \b
    Examples:
      termloom status
      termloom status --documents --json
    """
    from termloom.api.status import list_documents, status

    if documents and as_json:
        for listing in list_documents(kb):
            print_json(listing)
    elif documents:
        rows = (
            [document.id, document.title, document.definitions, document.partial, document.unparsed]
            for document in list_documents(kb)
        )
        print_table(["document", "title", "definitions", "partial", "unparsed"], rows)
    elif as_json:
        print_json(status(kb))
    else:
        state = status(kb)
        print_text(f"{kb}: format {state.format}{f', updated {state.updated}' if state.updated else ''}.")
        print_status(state)
        for name, value in state.settings.items():
            print_text(f"{name.capitalize():<15}{value}")
        for release in state.releases:
            print_text(f"{'Release':<15}{release.name} ({release.made[:10]}, {release.terms:,} terms)")
        if state.unfinished:
            print_message("A build is running, or was stopped. If it was stopped, run it again to resume.")
