"""`termloom diff`: what changed between two versions."""

from itertools import groupby
from pathlib import Path

import click

from termloom.cli.options import json_option, kb_option
from termloom.cli.output import print_json, print_message, print_text


@click.command()
@click.argument("old", required=False)
@click.argument("new", default="current")
@kb_option
@json_option
def command(old: str | None, new: str, kb: Path, as_json: bool) -> None:
    """Compare two versions, term by term.

    A version is a release, `current`, `previous` (before the last change) or another knowledge base's folder. OLD is
    by default the last release or, with none, `previous`. NEW is `current`.

    \b
    Examples:
      termloom diff
      termloom diff previous
      termloom diff 1.0 1.1 --json
    """
    from termloom.api.releases import diff

    differences = diff(old, new, kb)
    if as_json:
        for difference in differences:
            print_json(difference)
        return
    signs, terms = {"added": "+", "removed": "-"}, []
    for _, group in groupby(differences, key=lambda difference: difference.iri):
        changes = list(group)
        terms.append(signs[changes[0].change] if changes[0].aspect == "term" else "~")
        print_text(f"{terms[-1]} {changes[0].term}")
        for change in changes:
            if change.aspect != "term" and (
                terms[-1] == "~" or change.aspect not in ("preferred label", "displayed definition")
            ):
                print_text(f"    {signs[change.change]} {change.aspect}{f': {change.value}' if change.value else ''}")
    counts = f"Terms: {terms.count('+'):,} added, {terms.count('-'):,} removed, {terms.count('~'):,} changed."
    print_message(counts if terms else "No differences.")
