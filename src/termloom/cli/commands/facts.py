"""`termloom facts`: symptoms, causes, treatments and the other relations, each with its sentences."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from termloom.cli.fact_output import format_qualifiers, format_quotation
from termloom.cli.options import json_option, kb_option
from termloom.cli.output import print_json, print_message, print_text
from termloom.core.errors import UsageError
from termloom.core.relations import RELATION_PROPERTIES

if TYPE_CHECKING:
    from termloom.storage.fact_entries import Fact

_MAX_COLUMN_WIDTH = 44
"""A longer cell overflows its column, so that it does not widen every row."""
_FACT_COLUMNS = ("term", "relation", "value", "value_label", "status", "hedge", "doubted", "contradicted", "confidence")


@click.command()
@click.argument("words", metavar="[TERM]", nargs=-1)
@kb_option
@click.option("--relation", metavar="R", help=f"Only this relation: {', '.join(RELATION_PROPERTIES)}, or your own.")
@click.option("--value", metavar="NAME", help="Only facts whose value is this concept, or a kind of it.")
@click.option("--sentences", "with_sentences", is_flag=True, help="Print each fact's sentences under it.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@json_option
def command(
    words: tuple[str, ...],
    kb: Path,
    relation: str | None,
    value: str | None,
    with_sentences: bool,
    as_csv: bool,
    as_json: bool,
) -> None:
    """List facts: symptoms, causes, genes, treatments, tests and more.

    TERM is named as for `show`. Without it, all terms are listed. The best supported facts of each relation come first.

    \b
    Examples:
      termloom facts measles --sentences
      termloom facts --relation symptom --value fever
      termloom facts --csv > facts.csv
    """
    from termloom.api.knowledge_base import KnowledgeBase

    if as_csv and as_json:
        raise UsageError("Give --csv or --json, not both.")
    with KnowledgeBase(kb) as knowledge_base:
        facts = knowledge_base.facts(
            " ".join(words) if words else None,
            relation=relation,
            value=value,
            with_evidence=with_sentences or as_csv or as_json,
        )
        if "facts" not in knowledge_base.counts:
            print_message(f"{kb}: built before termloom extracted facts. Run `termloom build --kb {kb}` to add them.")
        if as_json:
            for fact in facts:
                print_json(fact)
        elif as_csv:
            _print_csv(facts)
        else:
            _print_table(list(facts), with_sentences=with_sentences)


def _print_table(facts: Sequence[Fact], *, with_sentences: bool) -> None:
    if not facts:
        print_message("No facts.")
        return
    header = ["term", "relation", "value", "status", "sentences", "confidence"]
    rows = [
        [
            fact.term,
            fact.relation,
            fact.value,
            format_qualifiers(fact),
            str(fact.sentence_count),
            f"{fact.confidence:.2f}",
        ]
        for fact in facts
    ]
    widths = [min(max(map(len, column)), _MAX_COLUMN_WIDTH) for column in zip(header, *rows, strict=True)]

    def format_row(row: list[str]) -> str:
        return "  ".join(map(str.ljust, row, widths, strict=True)).rstrip()

    click.secho(format_row(header), bold=True)
    for fact, row in zip(facts, rows, strict=True):
        sources = {format_quotation(source): source for source in fact.evidence if with_sentences}
        print_text("\n".join([format_row(row), *(f"    “{text}” ({item.document})" for text, item in sources.items())]))


def _print_csv(facts: Iterable[Fact]) -> None:
    """Print one row for each of `facts`, with its first sentence."""
    import sys

    from termloom.core.delimited import format_spreadsheet

    rows = [[*_FACT_COLUMNS, "sentence_count", "sentence", "document", "url", "iri", "value_iri"]]
    for fact in facts:
        source = fact.evidence[0]
        row = [getattr(fact, column) for column in _FACT_COLUMNS]
        row += fact.sentence_count, format_quotation(source), source.document, source.url, fact.iri, fact.value_iri
        rows.append(row)
    sys.stdout.buffer.write(format_spreadsheet(rows))
