"""`termloom grammar`: look at the learned grammar, and teach it."""

from pathlib import Path
from typing import Any

import click

from termloom.cli.options import classes_option, grammar_option, json_option, model_option, shapes_option
from termloom.cli.output import print_json, print_message, print_table, print_text, show_progress
from termloom.core.errors import TermloomError, UsageError

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def command() -> None:
    """Look at the learned grammar, and teach it from examples.

    \b
    Examples:
      termloom grammar gaps articles/
      termloom grammar annotate "mild fever" --category n --dependency fever mild >> mine.txt
      termloom grammar learn mine.txt -o mine.grammar
      termloom build articles/ --grammar mine.grammar
    """


@command.command()
@click.argument("examples", metavar="[EXAMPLES]...", nargs=-1, type=_FILE)
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The new grammar.")
@click.option(
    "--algorithm",
    type=click.Choice(["ordered", "unordered", "corpus"]),
    default="ordered",
    show_default=True,
    help="The representative examples are simplest first, or in any order, or not marked at all.",
)
@click.option("--from-scratch", is_flag=True, help="Start with no rules, and not with the shipped grammar.")
@grammar_option
@shapes_option
def learn(examples: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Learn rules from files of examples. With none, learn the shipped grammar again.

    \b
    Example:
      termloom grammar learn mine.txt -o mine.grammar
    """
    from termloom.api.grammar_learning import learn_grammar

    result = learn_grammar(examples, output, **options)
    if result.learned:
        print_table(("rule", "from"), ((rule, " ".join(line.words)) for rule, line in result.learned.items()))
    for line in result.failed:
        print_message(
            f"{line.location}: {'covered, though rejected' if line.use == 'reject' else 'not covered'}: {line}"
        )
    if result.failed:
        raise TermloomError(f"{output} was not written. Add a simpler example for what these need, or correct them.")
    print_message(f"Learned {len(result.learned)} new rule{'s' * (len(result.learned) != 1)}, and wrote {output}.")


@command.command()
@click.argument("category", required=False)
@click.option("--word", help="Show this word's entries in the lexicon, and no rules.")
@grammar_option
def show(category: str | None, word: str | None, grammar: Path | None) -> None:
    """Print the rules with their constraints, or those that build CATEGORY.

    \b
    Examples:
      termloom grammar show np
      termloom grammar show --word causes
    """
    from termloom.api import grammar_learning

    if word:
        print_table(("entry", "molecule"), grammar_learning.word_entries(word, grammar=grammar).items())
    else:
        print_text("\n".join(grammar_learning.grammar_rules(category, grammar=grammar)))


@command.command()
@click.argument("phrase")
@click.option("-c", "--category", required=True, help="The phrase's category, such as np or vp.")
@click.option(
    "-d", "--dependency", nargs=2, multiple=True, metavar="GOVERNOR DEPENDENT", help="One for each word but the head."
)
@click.option("--words", type=_FILE, multiple=True, help="A file that declares new words, templates or categories.")
@grammar_option
def annotate(phrase: str, category: str, dependency: tuple[tuple[str, str], ...], **options: Any) -> None:
    """Write a phrase's molecule, and the example that teaches it, from unlabelled dependencies.

    \b
    Example:
      termloom grammar annotate "harms the liver" -c vp -d harms liver -d liver the
    """
    from termloom.api import grammar_learning

    annotation = grammar_learning.annotate(phrase, category, dependency, **options)
    print_text(f"# {annotation.molecule}\n{annotation.example}")


@command.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--top", default=20, show_default=True, help="How many constructions to list.")
@json_option
@grammar_option
@shapes_option
@classes_option
@model_option
def gaps(inputs: tuple[str, ...], top: int, as_json: bool, **resources: Any) -> None:
    """List the constructions at which the definitions in articles most often fail to parse.

    \b
    Example:
      termloom grammar gaps articles/
    """
    from termloom.api.grammar_learning import find_gaps

    if top < 1:
        raise UsageError("--top must be at least 1.")
    with show_progress("Parsing") as advance:
        report = find_gaps(inputs, progress=advance, **resources)
    if as_json:
        for gap in report.gaps[:top]:
            print_json(gap)
    elif report.gaps:
        rows = ((gap.count, gap.construction, "\n".join(gap.examples)) for gap in report.gaps[:top])
        print_table(("failures", "construction", "examples"), rows)
    print_message(f"{report.spanned:,} of {report.definitions:,} different definitions parse whole.")
    for problem in report.unreadable:
        print_message(problem)
    if report.unreadable:
        raise SystemExit(1)
