"""Reading a grammar file, and learning one from files of examples."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from termloom.grammar.constraints.admissibility import AdmissibilityModel, load_admissibility
from termloom.grammar.examples import ExampleLine, GrammarExample
from termloom.grammar.learner import LearningAlgorithm, covers_example, learn_rules
from termloom.grammar.notation import GRAMMAR_PATH, LEXICON_PATH, GrammarSource
from termloom.grammar.rules import GrammarError, GrammarRule, check_well_founded
from termloom.grammar.transitions import TransitionTable
from termloom.grammar.vocabulary import GrammarVocabulary
from termloom.lexicon.table import load_lexicon

_FILE_HEADER = "# Learned by `termloom grammar learn`. Do not edit: change the examples and learn again."


class LearnedGrammar(NamedTuple):
    """The result of learning. `text` is the grammar file, and `learned` maps each new rule to its example.

    `failed` are the positive examples that it does not cover, and the negative ones that it does.
    """

    text: str
    learned: dict[GrammarRule, ExampleLine]
    failed: list[ExampleLine]


def read_grammar(path: Path | None = None) -> GrammarSource:
    """Read the shipped lexicon and the grammar at `path` (by default the shipped one).

    Raises `GrammarError` if the file is invalid or has no rules.
    """
    source = GrammarSource().read_files([LEXICON_PATH, path or GRAMMAR_PATH])
    if not source.rules:
        raise GrammarError(f"{path}: no rules. Make a grammar from examples with `termloom grammar learn`.")
    return source


def validate_vocabulary(vocabulary: GrammarVocabulary, shapes: AdmissibilityModel) -> None:
    """Raise `GrammarError` if a word in `vocabulary` has a role or class that `shapes` does not declare.

    A misspelt role would reach the graph, and a misspelt class would make C_i reject the word.
    """
    for word, entries in vocabulary.words.items():
        for entry in entries:
            for kind, names, known in (("role", entry.roles, shapes.roles), ("class", entry.classes, shapes.classes)):
                if unknown := [name for name in names if name not in known]:
                    suggestions = ", ".join(get_close_matches(unknown[0], known, 5, 0.3))
                    raise GrammarError(
                        f"The word {word!r} has the unknown {kind} {unknown[0]!r}. Did you mean: {suggestions}?"
                    )


def make_examples(lines: Iterable[ExampleLine], vocabulary: GrammarVocabulary) -> list[GrammarExample]:
    """Resolve `lines` against `vocabulary`. Raises `GrammarError` with the location of an invalid line."""
    examples = []
    for line in lines:
        try:
            examples.append(GrammarExample(line, vocabulary, load_lexicon()))
        except GrammarError as error:
            raise GrammarError(f"{line.location}: {error}") from None
    return examples


def learn_from_files(
    files: Sequence[Path],
    *,
    base: Path | None = GRAMMAR_PATH,
    algorithm: LearningAlgorithm = "ordered",
    shapes: Sequence[Path] = (),
) -> LearnedGrammar:
    """Learn a grammar from the examples in `files` with `algorithm`, extending the grammar `base`, if any.

    `shapes` may declare more roles and classes. Raises `GrammarError` for an invalid example, a
    hand-written rule or a result that is not well-founded.
    """
    source = GrammarSource().read_files([LEXICON_PATH])
    shipped_line_count = len(source.vocabulary_lines)
    base_rules = list(source.read_files([base] if base else []).rules)
    if source.read_files(files).rules != base_rules:
        raise GrammarError("Rules are learned, not written. Take the `rule` lines out of the examples.")
    validate_vocabulary(source.vocabulary, load_admissibility(shapes))
    examples = make_examples(source.examples, source.vocabulary)
    learned = {rule: example.line for rule, example in learn_rules(examples, algorithm, base_rules).items()}
    rules = [*base_rules, *learned]
    check_well_founded(rules, source.vocabulary.lexical_categories)
    table = TransitionTable(rules)
    failed = [example.line for example in examples if covers_example(table, example) == (example.line.use == "reject")]
    lines = [_FILE_HEADER, *source.vocabulary_lines[shipped_line_count:], *(f"rule {rule}" for rule in rules)]
    return LearnedGrammar("\n".join(lines) + "\n", learned, failed)
