import sys
from pathlib import Path
from typing import Any

import click

from termloom.cli.options import kb_option
from termloom.cli.output import print_message
from termloom.cli.rdf_options import add_release_options


@click.command("export")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    required=True,
    help="The file to write: .ttl, .nt, .nq, .trig, .jsonld, .rdf, .owl, .obo, .csv, .tsv or .xlsx, with or without "
    ".gz. - is standard output.",
)
@click.option("--format", metavar="EXTENSION", help="The format, where the file's name does not give it.")
@add_release_options
@click.option("--graph", metavar="IRI", help="The graph's name in N-Quads and TriG.  [default: the base IRI]")
@kb_option
def command(output: Path, kb: Path, **options: Any) -> None:
    """Write the terminology, or a part of it, as RDF, OBO or a spreadsheet.

    \b
    Examples:
      termloom export -o terminology.ttl
      termloom export -o thesaurus.ttl --profile skos --title "Clinic terms" --base https://example.org/terms/
      termloom export -o ontology.owl --profile owl --version 1.2
      termloom export -o infections.xlsx --under infection
      termloom export -o reviewed.obo --reviewed
    """
    from termloom.api.publication import NON_RDF_FORMATS, export, resolve_export_format

    if str(output) == "-":
        export(sys.stdout.buffer, kb, **options)
        return
    count, format = export(output, kb, **options), resolve_export_format(options["format"] or str(output))
    unit = "term" if format in NON_RDF_FORMATS else "triple"
    print_message(f"Wrote {count:,} {unit}{'' if count == 1 else 's'} to {output}.")
    if format in ("csv", "tsv"):
        print_message("For the facts too, export to .xlsx or run `termloom facts --csv`.")
    if output.suffix.lower() == ".owl" and options["profile"] != "owl":
        print_message("Its terms are not OWL classes. For Protégé or a reasoner, add --profile owl.")
