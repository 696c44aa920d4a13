"""Options shared by the commands that export RDF or connect to a triplestore."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

SECONDS = click.FloatRange(0, 1_000_000, min_open=True)

retries_option = click.option(
    "--retries",
    type=click.IntRange(0, 20),
    default=2,
    show_default=True,
    help="How often to repeat a request that failed on the way.",
)

_RELEASE_OPTIONS = (
    click.option(
        "--profile",
        type=click.Choice(["okr", "skos", "owl"], case_sensitive=False),
        default="okr",
        show_default=True,
        help="The whole graph with its evidence, a SKOS thesaurus, or an OWL 2 DL ontology.",
    ),
    click.option("--base", metavar="IRI", help="Where the IRIs start, in place of the knowledge base's own base."),
    click.option("--title", help="The terminology's title."),
    click.option("--license", "--licence", "license", metavar="IRI", help="Its licence: an IRI, or else a name."),
    click.option("--version", metavar="TEXT", help="Its version."),
    click.option(
        "--no-sources",
        "sources",
        is_flag=True,
        flag_value=False,
        default=True,
        help="Leave out file names, URLs and quoted sentences.",
    ),
    click.option("--under", metavar="TERM", multiple=True, help="Only this term and its descendants. Repeatable."),
    click.option(
        "--terms",
        type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
        help="Only the terms in this file: a label, IRI or code on each line, or a table with a term column.",
    ),
    click.option("--reviewed", is_flag=True, help="Only what a person has accepted, edited or added."),
    click.option("--additions", is_flag=True, help="Only what the seed lacks, to be loaded beside it."),
    click.option("--licensed", is_flag=True, help="Include the seed's UMLS and SNOMED CT labels and definitions."),
)


def add_release_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add the options for the profile, metadata and subset of an export to `command`, and return it."""
    for option in reversed(_RELEASE_OPTIONS):
        command = option(command)
    return command
