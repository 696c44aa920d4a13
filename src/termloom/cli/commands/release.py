"""`termloom release`: name the current version."""

from pathlib import Path

import click

from termloom.cli.options import json_option, kb_option
from termloom.cli.output import print_json, print_text


@click.command()
@click.argument("name")
@kb_option
@json_option
def command(name: str, kb: Path, as_json: bool) -> None:
    """Keep the current version under a name, and its IRIs for good.

    From then on, a term of this version keeps its IRI, or is deprecated with its replacement. `termloom diff` compares
    with a release, and `termloom status` lists them.

    \b
    Examples:
      termloom release 1.0
    """
    from termloom.api.releases import release

    new_release = release(name, kb)
    if as_json:
        print_json(new_release)
    else:
        print_text(f"Released {new_release.name}. Terms: {new_release.terms:,}.")
