"""Human-readable output of workbench results."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from termloom.cli.output import print_message, print_table, print_text, sanitize_text

if TYPE_CHECKING:
    from termloom.acquisition.workbench.records import (
        Concordance,
        DraftShape,
        Match,
        Modifier,
        ModifierAnalysis,
        Paradigm,
        SemanticType,
        Term,
        WordClass,
    )

_MAX_LIST_ITEMS = 14
_FIT_LABELS = {True: "yes", False: "no", None: ""}


def _join_truncated(texts: Iterable[str]) -> str:
    items = list(texts)
    return ", ".join(items[:_MAX_LIST_ITEMS]) + (
        f" and {len(items) - _MAX_LIST_ITEMS:,} more" if items[_MAX_LIST_ITEMS:] else ""
    )


def print_terms(terms: Sequence[Term]) -> None:
    """Print a table of `terms` with their frequencies."""
    rows = (
        (
            term.number,
            term.term,
            term.count,
            term.documents,
            "yes" * term.defined,
            term.inclusion if term.includes else "",
        )
        for term in terms
    )
    print_table(("$", "term", "uses", "documents", "defined", "inclusion"), rows)


def print_classes(classes: Sequence[WordClass]) -> None:
    """Print a table of the word `classes` with their first members."""
    rows = (
        (
            word_class.name + " (accepted)" * bool(word_class.accepted),
            f"{word_class.agreement:.0%}" if word_class.agreement else "",
            word_class.count,
            _join_truncated(member.word + "?" * (member.fits is False) for member in word_class.members),
        )
        for word_class in classes
    )
    print_table(("name", "agreement", "uses", "words (? does not fit the name)"), rows)


def print_members(classes: Sequence[WordClass]) -> None:
    """Print a table of the members of the only class in `classes`."""
    (word_class,) = classes
    rows = ((member.word, member.count, member.known or "", _FIT_LABELS[member.fits]) for member in word_class.members)
    print_text(
        f"{word_class.name} ({word_class.agreement:.0%} of the known words)"
        if word_class.name
        else "No name fits most of them."
    )
    print_table(("word", "uses", "known as", "fits"), rows)


def print_modifiers(modifiers: ModifierAnalysis) -> None:
    """Print the synonym and antonym groups in `modifiers`, then the remaining modifiers by type."""

    def format_counts(words: Sequence[Modifier]) -> str:
        return _join_truncated(f"{modifier.word} {modifier.count}" for modifier in words)

    print_text(f"{modifiers.head}: {modifiers.count:,} use{'s' * (modifiers.count != 1)}")
    if modifiers.groups:
        print_text()
        rows = ((group.name, format_counts(group.words), format_counts(group.opposites)) for group in modifiers.groups)
        print_table(("attribute", "synonyms", "antonyms"), rows)
    other_rows = [(group.name, format_counts(group.words)) for group in modifiers.kinds] + [
        ("", format_counts(modifiers.rest))
    ] * bool(modifiers.rest)
    if other_rows:
        print_text()
        print_table(("type", "other modifiers"), other_rows)
    if modifiers.apart:
        print_text(
            f"\nUsed together, so not alternatives: {_join_truncated(' + '.join(pair) for pair in modifiers.apart)}"
        )


def print_paradigms(paradigms: Sequence[Paradigm]) -> None:
    """Print each of `paradigms` with its examples, conceptual structure and similar patterns."""
    for number, paradigm in enumerate(paradigms):
        print_text(
            "\n" * bool(number) + f"{paradigm.pattern}   {paradigm.count:,} uses of {paradigm.phrases:,} phrases"
        )
        print_text(f"  such as    {'; '.join(paradigm.examples)}")
        print_text(
            f"  structure  {', '.join(f'[{link.head}]→({link.role})→[{link.filler}]' for link in paradigm.structure)}"
        )
        if paradigm.similar:
            print_text(f"  used like  {'; '.join(paradigm.similar)}")


def print_concordance(matches: Sequence[Match]) -> None:
    """Print each of `matches` in its sentence, with the match starts aligned in one column."""
    width = max(shutil.get_terminal_size().columns if sys.stdout.isatty() else 160, 60) - 6
    left_width = min(width // 4, max(match.start for match in matches))
    for match in matches:
        before, after = match.sentence[: match.start], match.sentence[match.end :]
        source = "".join(f"({text}) " for text in match.departures) + " ".join(match.document.split())
        right_width = max(width - left_width - len(match.text) - len(source) - 4, 1)
        before = before if len(before) <= left_width else "…" + before[1 - left_width :]
        after = after if len(after) <= right_width else after[: right_width - 1] + "…"
        text = click.style(f"[{sanitize_text(match.text)}]", bold=True)
        click.echo(
            f"{match.exactness:.1f}  {sanitize_text(before):>{left_width}}{text}"
            f"{sanitize_text(after):<{right_width}}  {sanitize_text(source)}"
        )


def print_match_summary(concordance: Concordance) -> None:
    """Print the match counts of `concordance` by exactness and by phrase, on standard error."""
    if concordance.grades:
        print_message("By exactness: " + ", ".join(f"{count:,} at {grade:.1f}" for grade, count in concordance.grades))
    if concordance.phrases and concordance.phrases[0][1] > 1:
        print_message("Commonest: " + "; ".join(f"{text} {count:,}" for text, count in concordance.phrases))


def print_types(types: Sequence[SemanticType]) -> None:
    """Print a table of the semantic `types` with their most frequent and their accepted words."""
    rows = (
        (word_type.name, word_type.count, ", ".join(word_type.examples), _join_truncated(word_type.accepted))
        for word_type in types
    )
    print_table(("type", "uses", "commonest words", "accepted"), rows)


def print_drafts(drafts: Sequence[DraftShape]) -> None:
    """Print a table of the SHACL shape `drafts`."""
    rows = ((draft.name, draft.count, draft.example, ", ".join(draft.admitted)) for draft in drafts)
    print_table(("shape", "uses", "such as", "admits"), rows)
