from collections import Counter
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from termloom.cli.options import json_option, kb_option, shapes_option
from termloom.cli.output import print_json, print_message, print_text

if TYPE_CHECKING:
    from termloom.rdf.validation import ValidationFinding, ValidationReport

_MAX_FINDINGS_PER_RULE = 10


@click.command("validate")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path), required=False)
@shapes_option
@click.option(
    "--report",
    "output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the standard SHACL report to this file, in the RDF format of its extension.",
)
@click.option(
    "--all", "everything", is_flag=True, help=f"Show every finding, not {_MAX_FINDINGS_PER_RULE} for each rule."
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
@kb_option
@click.pass_context
def command(
    context: click.Context,
    file: Path | None,
    shapes: tuple[Path, ...],
    output: Path | None,
    everything: bool,
    strict: bool,
    as_json: bool,
    kb: Path,
) -> None:
    """Check the terminology, or any RDF FILE, with SHACL.

    The shapes are those for structure, SKOS and admissibility, and those that the knowledge base was built with. The
    exit status is 1 if there is a violation.

    \b
    Examples:
      termloom validate
      termloom validate thesaurus.ttl --shapes house-rules.ttl --report report.ttl
    """
    from termloom.api.validation import validate

    named = context.get_parameter_source("kb") != ParameterSource.DEFAULT
    report = validate(file, kb if named else None, shapes=shapes, report=output)
    for path in report.idle:
        if {path, *path.parents} & set(shapes):
            print_message(f"{path}: no shape in it applies to any node. Check its targets and prefixes.")
    if as_json:
        for finding in report.findings:
            print_json(asdict(finding))
    else:
        _print_report(report, None if everything else _MAX_FINDINGS_PER_RULE)
    context.exit(1 if report.violations or (strict and report.findings) else 0)


def _print_report(report: ValidationReport, limit: int | None) -> None:
    for (severity, rule), group in groupby(report.findings, lambda finding: (finding.severity, finding.rule)):
        findings = list(group)
        print_text(f"{severity.capitalize()}: {rule} ({len(findings):,})")
        for finding in findings[:limit]:
            _print_finding(finding)
        if limit and len(findings) > limit:
            print_text(f"  … and {len(findings) - limit:,} more. --all shows them.")
        print_text()
    counts = Counter(finding.severity for finding in report.findings)
    summary = ", ".join(f"{count:,} {severity}{'s' * (count != 1)}" for severity, count in counts.items())
    verdict = "Conforms" if report.conforms else f"Found {summary}"
    print_text(f"{verdict}. Shapes: {', '.join(path.name for path in report.shapes)}.")


def _print_finding(finding: ValidationFinding) -> None:
    location = " ".join(filter(None, (finding.node, finding.path, finding.value[:120])))
    print_text(f"  {finding.concept} ({location})" if finding.concept else f"  {location}")
    print_text(f"    {finding.message}")
    if finding.sentence:
        print_text(f"    “{' '.join(finding.sentence.split())}” ({finding.source})")
