"""`termloom workbench`: terms, word classes and patterns from the whole text."""

import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termloom.cli import workbench_output as show
from termloom.cli.options import json_option, kb_option
from termloom.cli.output import print_json, print_message, print_text, show_progress
from termloom.core.errors import UsageError

if TYPE_CHECKING:
    from termloom.api.acquisition import Page, Workbench

_cut_option = click.option(
    "--cut", type=click.FloatRange(0, 1), help="The distance at which to cut. Lower gives smaller classes."
)
_type_option = click.option("--type", metavar="TYPE", help="Only those whose head has this type, such as DISEASE.")


@click.group()
def command() -> None:
    """Find terms, word classes and patterns in all the text, and feed them to the next build.

    The first use tags and parses every sentence, once.

    \b
    Examples:
      termloom workbench terms --undefined
      termloom workbench classes kidney
      termloom workbench modifiers pain
      termloom workbench patterns --type DISEASE
      termloom workbench match '$DISEASE of $BODY-PART'
    """


def _register_subcommand(name: str, *, limit: int | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """Return a decorator that registers the subcommand `name`, and passes it a `Workbench`.

    With `limit`, the subcommand lists that many items by default, or all with --json.
    """

    def register_function(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def run_subcommand(kb: Path, **options: Any) -> None:
            from termloom.api.acquisition import Workbench

            with show_progress("Annotating") as report:
                workbench = Workbench(kb, progress=report)
            if limit and options["limit"] is None and not options["as_json"]:
                options["limit"] = limit
            if limit:
                options["limit"] = options["limit"] or None
            function(workbench, **options)

        subcommand = command.command(name)(run_subcommand)
        if limit:
            help_text = f"List at most so many; 0 lists all.  [default: {limit}, or all with --json]"
            click.option("--limit", type=click.IntRange(min=0), metavar="N", help=help_text)(subcommand)
        return json_option(kb_option(subcommand))

    return register_function


def _create_pos_option(*extra_choices: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    choice = click.Choice(["noun", "adj", "verb", *extra_choices], case_sensitive=False)
    return click.option("--pos", type=choice, default="noun", show_default=True, help="The part of speech.")


def _print_page[Item](page: Page[Item], as_json: bool, print_rows: Callable[[Sequence[Item]], None], name: str) -> None:
    _print_items(page.items, as_json, print_rows)
    if not page.total:
        print_message(f"No {name} were found.")
    elif len(page.items) < page.total:
        print_message(f"{len(page.items):,} of {page.total:,} {name}. --limit 0 lists all.")


@_register_subcommand("terms", limit=50)
@click.argument("words", nargs=-1)
@_type_option
@click.option("--undefined", is_flag=True, help="Only those that the terminology has no definition of.")
@click.option("--threshold", type=click.IntRange(min=1), metavar="N", help="The least count.  [default: by Zipf's law]")
def terms(workbench: Workbench, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """List terms of several words, the best first, or those that have these WORDS."""
    bank = workbench.terms(containing=" ".join(words), **options)
    _print_page(bank.terms, as_json, show.print_terms, "terms")
    if not as_json:
        general = f" General words were left out: {', '.join(bank.general[:8])}…" if bank.general else ""
        print_message(f"A term needs {bank.threshold} uses (--threshold).{general}")


@_register_subcommand("classes", limit=30)
@click.argument("word", required=False)
@_create_pos_option()
@_cut_option
@click.option("--target", type=click.Path(exists=True, path_type=Path), help="Check against this ontology.")
@click.option("--svg", "as_svg", is_flag=True, help="Print the dendrogram of WORD's class as an SVG picture.")
def classes(workbench: Workbench, as_json: bool, as_svg: bool, **options: Any) -> None:
    """List classes of words that stand in like contexts, or draw the class of one WORD.

    Each is named after what WordNet, or the --target, calls most of its words.
    """
    from termloom.api.acquisition import render_dendrogram_svg, render_dendrogram_text

    word = options["word"]
    if as_svg and (as_json or not word):
        raise UsageError("--svg draws the class of one WORD, and does not go with --json.")
    result = workbench.classes(**options)
    if not as_svg:
        _print_page(result.classes, as_json, show.print_members if word else show.print_classes, "classes")
    if word and not as_json:
        tree = workbench.dendrogram(word, options["pos"], cut=result.cut)
        print_text(render_dendrogram_svg(tree).rstrip() if as_svg else "\n" + render_dendrogram_text(tree))
    if result.classes.total and not (as_json or as_svg):
        print_message(f"Cut at {result.cut} (--cut)." + " Classes are rough with so little text." * result.is_rough)


@_register_subcommand("modifiers")
@click.argument("head", nargs=-1, required=True)
def modifiers(workbench: Workbench, head: tuple[str, ...], as_json: bool) -> None:
    """Group the modifiers of a noun or a term into synonyms and antonyms."""
    (print_json if as_json else show.print_modifiers)(workbench.modifiers(" ".join(head)))


@_register_subcommand("patterns", limit=20)
@click.option("--level", type=click.IntRange(1, 2), help="1 for sequences of types, 2 for patterns of patterns.")
@_type_option
def patterns(workbench: Workbench, as_json: bool, **options: Any) -> None:
    """List the patterns of types in the text, each with examples and a suggested conceptual structure."""
    _print_page(workbench.patterns(**options), as_json, show.print_paradigms, "patterns")


@_register_subcommand("match", limit=25)
@click.argument("pattern")
@click.option(
    "--exactness",
    type=click.FloatRange(0, 1),
    default=0.8,
    show_default=True,
    help="The least to list. Each departure from the pattern takes off 0.2, down to 0.4.",
)
def match(workbench: Workbench, as_json: bool, **options: Any) -> None:
    """Find a pattern in the text, the most exact matches first. Put it in single quotation marks.

    \b
      pain  "pains"              any form of a word; that form
      hepat*  *itis  *           a word that starts so, or ends so; any word
      DISEASE  [body part]       a word of a type
      cold<noun>  <adj>          a part of speech
      $DISEASE  $$DISEASE        a noun phrase; one with its prepositional phrases
      <NP head=pain>  <V>        a noun or verb phrase
      {a, b}  (a b | c)  a?      alternatives; an optional part
      a ~3 b   a . b             up to 3 words between; any number
      a <> b   a .<> b           either order
      {{a .<> b}}                within one phrase, whose head is a
    """
    result = workbench.match(**options)
    _print_page(result.matches, as_json, show.print_concordance, "matches")
    if not as_json:
        show.print_match_summary(result)
    for note in result.notes:
        print_message(note)


@_register_subcommand("types")
def types(workbench: Workbench, as_json: bool) -> None:
    """List the types that patterns can name, with the words accepted into each."""
    _print_items(workbench.types(), as_json, show.print_types)


@_register_subcommand("accept")
@click.argument("name", metavar="TYPE")
@click.argument("words", nargs=-1)
@click.option("--class-of", metavar="WORD", help="Accept all the words of this word's class.")
@click.option("--without", metavar="WORD", multiple=True, help="Leave this word of the class out. May be repeated.")
@click.option("--parent", metavar="TYPE", help="The type of which a new TYPE is a kind.")
@_create_pos_option("adv")
@_cut_option
def accept(
    workbench: Workbench,
    words: tuple[str, ...],
    class_of: str | None,
    without: tuple[str, ...],
    cut: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Put a class, or single WORDS, in a TYPE, as lexicon entries for the next build."""
    from termloom.acquisition.workbench.semantic_types import format_type_name

    members = []
    if class_of:
        members = [
            member.word for member in workbench.classes(options["pos"], cut=cut, word=class_of).classes.items[0].members
        ]
    excluded = {word.casefold() for word in without}
    if non_members := excluded.difference(map(str.casefold, members)):
        raise UsageError(f"--without {min(non_members)}: the class has no such word.")
    result = workbench.accept(words=[*words, *(word for word in members if word.casefold() not in excluded)], **options)
    for word in sorted(set(result.words).difference(members)):
        if not workbench.has_words(word):
            print_message(f"The text never has “{word}”. If it is mistyped, withdraw it.")
    if as_json:
        print_json(result)
    else:
        print_text(f"Accepted as {format_type_name(result.name)}: {', '.join(result.words)}")
        _print_build_hint(workbench)


@_register_subcommand("withdraw")
@click.argument("name", metavar="TYPE")
@click.argument("words", nargs=-1)
def withdraw(workbench: Workbench, name: str, words: tuple[str, ...], as_json: bool) -> None:
    """Take back these accepted WORDS of a TYPE, or all of them."""
    withdrawn = workbench.withdraw(name, words)
    if as_json:
        print_json({"words": withdrawn})
    else:
        print_text(f"Withdrawn: {', '.join(withdrawn)}")
        _print_build_hint(workbench)


@_register_subcommand("shapes")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: in KB/workbench]")
@click.option(
    "--least", type=click.IntRange(min=1), default=100, show_default=True, help="The uses that a shape needs."
)
@click.option("--overwrite", is_flag=True, help="Replace a file of drafts that has been edited.")
def shapes(workbench: Workbench, output: Path | None, as_json: bool, **options: Any) -> None:
    """Draft SHACL shapes from the frequent patterns, to read, edit and give to the next build."""
    result = workbench.draft_shapes(output, **options)
    _print_items(result, as_json, show.print_drafts)
    if not result:
        print_message(f"No pattern has {options['least']:,} uses. Lower --least, or add documents.")
    elif not as_json:
        drafts = output or workbench.shapes_file
        existing_files = [
            os.path.relpath(file) for file in workbench.get_user_shape_files() if file.name != drafts.name
        ]
        _print_build_hint(workbench, [*existing_files, str(drafts)])  # --shapes replaces the previous list of files


def _print_items[Item](items: Sequence[Item], as_json: bool, print_rows: Callable[[Sequence[Item]], None]) -> None:
    if as_json:
        for item in items:
            print_json(item)
    elif items:
        print_rows(items)


def _print_build_hint(workbench: Workbench, shapes: Iterable[str] = ()) -> None:
    files = [part for file in shapes for part in ("--shapes", file)]
    print_message(f"To use it: {shlex.join(['termloom', 'build', '--kb', str(workbench.kb), *files])}")
