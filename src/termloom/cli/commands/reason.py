from pathlib import Path

import click

from termloom.cli.options import json_option, kb_option
from termloom.cli.output import print_json, print_message, print_table, print_text
from termloom.cli.rdf_options import SECONDS

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("reason")
@click.argument("file", type=_FILE, required=False)
@click.option("--axioms", type=_FILE, multiple=True, help="An RDF file of your own axioms to add. May be repeated.")
@click.option("--timeout", type=SECONDS, default=1800, show_default=True, help="Seconds that HermiT may take.")
@click.option("--memory", type=click.IntRange(64), default=2000, show_default=True, help="Java's heap, in MB.")
@json_option
@kb_option
@click.pass_context
def command(
    context: click.Context,
    file: Path | None,
    axioms: tuple[Path, ...],
    timeout: float,
    memory: int,
    as_json: bool,
    kb: Path,
) -> None:
    """Run HermiT on the OWL profile, or on an ontology FILE.

    It reports consistency, unsatisfiable classes and new subsumptions, and needs Java. The exit status is 1 if the
    ontology is inconsistent or has an unsatisfiable class.

    \b
    Examples:
      termloom reason
      termloom reason --axioms disjoint-classes.ttl
    """
    from termloom.api.validation import reason

    result = reason(file, kb, axioms=axioms, timeout=timeout, memory=memory)
    for iri in result.ignored_imports:
        print_message(f"The import of {iri} was not followed. Give a copy with --axioms.")
    if as_json:
        print_json(result)
    elif not result.consistent:
        print_text("The ontology is inconsistent.")
    else:
        if result.unsatisfiable:
            print_table(
                ["unsatisfiable class", "IRI"], ((owl_class.label, owl_class.iri) for owl_class in result.unsatisfiable)
            )
        if result.subsumptions:
            print_table(["class", "new superclass"], ((a.label, b.label) for a, b in result.subsumptions))
        print_text(
            f"The ontology is consistent. Classes: {result.classes:,}. Unsatisfiable: {len(result.unsatisfiable):,}."
            f" New subsumptions: {len(result.subsumptions):,}."
        )
    context.exit(0 if result.consistent and not result.unsatisfiable else 1)
