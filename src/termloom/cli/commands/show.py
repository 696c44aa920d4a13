"""`termloom show`: a human-readable description of one term."""

import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from termloom.cli.fact_output import format_qualifiers, format_quotation
from termloom.cli.options import json_option, kb_option, svg_option
from termloom.cli.output import print_json, print_text, sanitize_text
from termloom.core.errors import UsageError
from termloom.storage.entry_summary import select_key_facts, select_summary_definitions, select_summary_properties
from termloom.terminology.review.claim_relations import build_fact_ref
from termloom.terminology.review.decision_text import format_target

if TYPE_CHECKING:
    from termloom.storage.fact_entries import Fact
    from termloom.storage.term_entries import Entry, Property, Reference, Source

_MAX_ITEMS = 20
_MAX_OVERVIEW_PARENTS = 3
_RARITY_HEDGES = ("rare", "rarely", "uncommon", "uncommonly", "infrequently", "seldom")
_MAX_FACTS_PER_RELATION = 10
_MAX_CITED_FACTS = 15
"""A term with more facts gets one line for each relation, without sources."""


@click.command()
@click.argument("words", metavar="TERM", nargs=-1, required=True)
@kb_option
@click.option("--all", "everything", is_flag=True, help="Do not shorten long lists.")
@click.option("--review", is_flag=True, help="Add the keys, relations and values that `termloom review` takes.")
@svg_option
@json_option
def command(words: tuple[str, ...], kb: Path, everything: bool, review: bool, as_svg: bool, as_json: bool) -> None:
    """Show a term's definitions, names, parents, children, facts, properties and sources.

    TERM is any of its labels, in any case or number, its IRI, or a CUI, SNOMED CT id or CURIE that it is mapped to.
    A word with several senses shows each.

    \b
    Examples:
      termloom show measles
      termloom show "type 2 diabetes" --json
      termloom show measles --svg > measles.svg
    """
    from termloom.api.knowledge_base import KnowledgeBase
    from termloom.visualization.svg import render_svg

    if as_svg and (as_json or everything or review):
        raise UsageError("--svg does not go with --json, --all or --review.")
    with KnowledgeBase(kb) as knowledge:
        entries = knowledge.show(
            " ".join(words), max_cited_facts=None if everything or review or as_json else _MAX_CITED_FACTS
        )
    if as_svg:
        click.echo(render_svg([entry.figure for entry in entries]).encode(), nl=False)
        return
    for number, entry in enumerate(entries):
        if as_json:
            print_json(entry, exclude_field="figure")
        else:
            if number:
                print_text()
            _TermPrinter(entry, everything, review).print()


class _TermPrinter:
    def __init__(self, entry: Entry, show_all: bool, review: bool) -> None:
        self._entry, self._show_all, self._review = entry, show_all or review, review
        self._citation_numbers: dict[str, int] = {}

    def print(self) -> None:
        """Print the term's label, IRI and all non-empty sections."""
        entry = self._entry
        state = "deprecated" if entry.deprecated else entry.review
        click.echo(click.style(sanitize_text(entry.label), bold=True) + (f" ({state})" if state else ""))
        print_text(f"<{entry.iri}>")
        _print_section("Replaced by", self._format_references(entry.replaced_by))
        _print_section("Overview", () if entry.definition or entry.deprecated else self._format_overview())
        _print_section("Definitions", self._format_definitions())
        defining = {sense.source for sense in entry.definitions}
        namings = (source for source in entry.sources if source not in defining)
        names = (label.text if label.kind == "synonym" else f"{label.text} ({label.kind})" for label in entry.labels)
        _print_section("Other names", [f"{'; '.join(names)} {self._format_citations(namings)}"] if entry.labels else [])
        _print_section("Parents", self._format_references(entry.parents))
        _print_section("Children", self._format_references(entry.children))
        _print_section("Mappings", (f"- {match.relation} match: <{match.iri}>" for match in entry.mappings))
        _print_section("Facts", self._format_facts())
        for ancestor, group in groupby(entry.properties, key=lambda term_property: term_property.inherited_from):
            _print_section(
                f"Inherited from {ancestor.label}" if ancestor else "Properties", self._format_properties(list(group))
            )
        _print_section("Mentioned by", self._format_references(entry.mentioned_by))
        _print_section("Sources", (f"[{number}] {citation}" for citation, number in self._citation_numbers.items()))

    def _format_overview(self) -> Iterable[str]:
        """Yield what is known of a term that displays no definition: its parents and its best attested facts."""
        entry = self._entry
        if entry.parents:
            yield f"A kind of {' and of '.join(parent.label for parent in entry.parents[:_MAX_OVERVIEW_PARENTS])}."
        for fact in select_key_facts(entry):
            yield f"- {_format_fact_heading(fact)}: {fact.value} ({fact.sentence_count} sentences)"
        if entry.definitions:
            yield "No source says what this term is in general." + " To read what they say: --all" * (
                not self._show_all
            )
        elif entry.parents:
            yield "No source defines this term."

    def _format_definitions(self) -> Iterable[str]:
        """Yield one line for each distinct definition text, or for each definition key in review mode.

        The displayed definition comes first. The short view adds only a few others, which must be general.
        """
        by_text = groupby(self._entry.definitions, key=lambda sense: (sense.text, self._review and sense.key))
        groups = [list(senses) for _, senses in by_text]
        summary_texts = select_summary_definitions(self._entry)
        shown_groups = [senses for senses in groups if self._show_all or senses[0].text in summary_texts]
        for senses in shown_groups:
            review_arguments = f"{{--definition {senses[0].key}}}" if self._review else ""
            review = max(sense.review for sense in senses)
            yield _format_list_item(
                senses[0].text, review, self._format_citations(sense.source for sense in senses), review_arguments
            )
        if shown_groups and (hidden_count := len(groups) - len(shown_groups)):
            yield f"and {hidden_count:,} more (--all)"

    def _format_facts(self) -> Iterable[str]:
        """Yield one line for each fact or, if there are many, for each relation and polarity."""
        facts = self._entry.facts
        if self._show_all or len(facts) <= _MAX_CITED_FACTS:
            yield from map(self._format_fact, facts)
            return
        for heading, group in groupby(facts, key=_format_fact_heading):
            values = list(map(_format_fact_summary, group))
            hidden_count = self._format_hidden_count(values, _MAX_FACTS_PER_RELATION)
            yield f"- {heading}: {'; '.join(filter(None, [*values[:_MAX_FACTS_PER_RELATION], hidden_count]))}"
        command = f"termloom facts {shlex.quote(self._entry.label)} --sentences"
        yield f"A number counts sentences. To read them, and how often each fact holds: {command}"

    def _format_fact(self, fact: Fact) -> str:
        state = format_qualifiers(fact).removeprefix("definite").removeprefix("negated").lstrip(", ")
        target = build_fact_ref(fact.term, fact.relation, fact.value_label, fact.status == "negated")
        review_arguments = f"{{{format_target(target, with_term=False)}}}" if self._review else ""
        text = f"{_format_fact_heading(fact)}: {fact.value}"
        return _format_list_item(text, state, self._format_citations(fact.evidence), review_arguments)

    def _format_properties(self, properties: list[Property]) -> Iterable[str]:
        """Yield one line for each of `properties` or, in the short view, for the best attested distinct ones."""
        shown = properties if self._show_all else select_summary_properties(properties, self._entry)
        yield from dict.fromkeys(map(self._format_property, shown))
        if shown and (hidden_count := len(properties) - len(shown)):
            yield f"and {hidden_count:,} more (--all)"

    def _format_property(self, term_property: Property) -> str:
        target = term_property.target if self._review else None
        review_arguments = f"{{{format_target(target, with_term=False)}}}" if target else ""
        state = ", ".join(filter(None, ["contradicted" * term_property.contradicted, term_property.review]))
        return _format_list_item(
            term_property.text, state, self._format_citations(term_property.sources), review_arguments
        )

    def _format_references(self, references: Sequence[Reference]) -> list[str]:
        labels = [
            f"{reference.label} (by {reference.method})" if reference.method else reference.label
            for reference in self._truncate_items(references, _MAX_ITEMS)
        ]
        return ["; ".join(filter(None, [*labels, self._format_hidden_count(references, _MAX_ITEMS)]))]

    def _format_citations(self, sources: Iterable[Source | None]) -> str:
        """Return the citation numbers of `sources`. The short view cites a repeated sentence once."""
        sentences = {self._format_source(source): source.sentence for source in filter(None, sources)}
        distinct_sources = sorted(sentences, key=lambda source: source not in self._citation_numbers)
        first_by_sentence = {sentences[source]: source for source in reversed(distinct_sources)}
        cited = [item for item in distinct_sources if self._show_all or first_by_sentence[sentences[item]] == item]
        numbers = sorted(
            self._citation_numbers.setdefault(source, len(self._citation_numbers) + 1)
            for source in self._truncate_items(cited, 3)
        )
        return f"[{', '.join(map(str, numbers))}{', …' * (len(numbers) < len(distinct_sources))}]" if numbers else ""

    def _truncate_items[T](self, items: Sequence[T], limit: int) -> Sequence[T]:
        return items if self._show_all else items[:limit]

    def _format_hidden_count(self, items: Sequence[object], limit: int) -> str:
        hidden = len(items) - len(self._truncate_items(items, limit))
        return f"and {hidden:,} more (--all)" if hidden else ""

    @staticmethod
    def _format_source(source: Source) -> str:
        location = ", ".join(dict.fromkeys(filter(None, [source.title, source.document, source.url])))
        return f"“{format_quotation(source)}” ({location})"


def _format_fact_heading(fact: Fact) -> str:
    return "denied as " * (fact.status == "negated") + fact.relation.replace("_", " ")


def _format_fact_summary(fact: Fact) -> str:
    count = str(fact.sentence_count) * (fact.sentence_count > 1)
    rarity = "rare" * (fact.hedge in _RARITY_HEDGES)
    remarks = ", ".join(filter(None, [count, rarity, "doubted" * fact.doubted, "contradicted" * fact.contradicted]))
    return f"{fact.value} ({remarks})" if remarks else fact.value


def _format_list_item(text: str, state: str, *suffixes: str) -> str:
    return " ".join(filter(None, ["-", text, f"({state})" if state else "", *suffixes]))


def _print_section(title: str, lines: Iterable[str]) -> None:
    texts = [" ".join(line.split()) for line in lines if line]
    if texts:
        click.secho(f"\n{sanitize_text(title)}", bold=True)
    for text in texts:
        if sys.stdout.isatty():
            width, hanging = min(shutil.get_terminal_size().columns, 120) - 4, text.startswith(("- ", "["))
            text = f"\n  {'  ' * hanging}".join(textwrap.wrap(text, max(width, 20), break_long_words=False))
        print_text(f"  {text}")
