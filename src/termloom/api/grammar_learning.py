"""Grammar development: learn rules from examples, list rules, annotate phrases and report coverage gaps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from termloom.core.errors import UsageError
from termloom.core.files import check_output_path, write_atomically
from termloom.core.progress import ProgressCallback
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.memory_inputs import Inputs
from termloom.grammar import annotation
from termloom.grammar.examples import build_word_leaves
from termloom.grammar.gaps import find_parse_failure
from termloom.grammar.grammar_files import LearnedGrammar, learn_from_files, read_grammar
from termloom.grammar.learner import LearningAlgorithm
from termloom.grammar.notation import EXAMPLE_PATHS, GRAMMAR_PATH
from termloom.grammar.semantics.interpreter import load_interpreter
from termloom.lexicon.table import load_lexicon

_MAX_EXAMPLES_PER_GAP = 3


class PhraseAnnotation(Struct, frozen=True):
    """An annotated phrase: `example` is a line for an examples file, and `molecule` its semantic molecule."""

    example: str
    molecule: str


class GrammarGap(Struct, frozen=True):
    """A `construction` at which `count` definitions fail to parse, with the shortest `examples`."""

    construction: str
    count: int
    examples: tuple[str, ...]


class GapReport(Struct, frozen=True):
    """Grammar coverage: `spanned` of the `definitions` parse completely. `gaps` are sorted by frequency."""

    definitions: int
    spanned: int
    gaps: tuple[GrammarGap, ...]
    unreadable: tuple[Unreadable, ...]


def learn_grammar(
    examples: Sequence[str | Path],
    output: str | Path,
    *,
    algorithm: LearningAlgorithm = "ordered",
    grammar: str | Path | None = None,
    from_scratch: bool = False,
    shapes: Sequence[str | Path] = (),
) -> LearnedGrammar:
    """Learn rules from the `examples` files with `algorithm`, write the grammar to `output`, and return the result.

    The rules extend `grammar` (default: the bundled one), or an empty grammar if `from_scratch` is set.
    Without `examples`, the bundled grammar is relearned. Nothing is written if an example fails.
    `shapes` are files that declare additional word classes. Raises `UsageError` if the options conflict
    or `output` is an input or a file of a knowledge base.
    """
    files = [Path(file) for file in examples]
    if grammar and (from_scratch or not files):
        raise UsageError("--grammar is a grammar to add to. Give files of examples, and leave out --from-scratch.")
    check_output_path(output, [*files, *shapes, grammar])
    base = None if from_scratch or not files else Path(grammar or GRAMMAR_PATH)
    lesson = learn_from_files(
        files or EXAMPLE_PATHS, base=base, algorithm=algorithm, shapes=[Path(path) for path in shapes]
    )
    if not lesson.failed:
        with write_atomically(output) as file:
            file.write(lesson.text.encode())
    return lesson


def grammar_rules(category: str | None = None, *, grammar: str | Path | None = None) -> list[str]:
    """Return the rules of `grammar` (default: the bundled one) that build `category`, or all rules if None."""
    source = read_grammar(Path(grammar) if grammar else None)
    if category:
        source.vocabulary.get_features(category)
    return [str(rule) for rule in source.rules if category in (None, rule.mother.cat)]


def word_entries(word: str, *, grammar: str | Path | None = None) -> dict[str, str]:
    """Return the molecules of `word` in `grammar`, keyed by the names that select them in an example."""
    vocabulary = read_grammar(Path(grammar) if grammar else None).vocabulary
    leaves = build_word_leaves(0, word.replace(" ", "_"), vocabulary, load_lexicon(), all_tags=True)
    names = ("/".join([word, *leaf.entry.name.split()]) for leaf in leaves)
    return {name: str(leaf.entry.molecule).replace("$", leaf.lemma) for name, leaf in zip(names, leaves, strict=True)}


def annotate(
    phrase: str,
    category: str,
    dependencies: Sequence[tuple[str, str]] = (),
    *,
    grammar: str | Path | None = None,
    words: Sequence[str | Path] = (),
) -> PhraseAnnotation:
    """Return the annotation of `phrase` as a `category`, from (governor, dependent) `dependencies`.

    `grammar` defaults to the bundled one. `words` are files that declare new words.
    """
    source = read_grammar(Path(grammar) if grammar else None).read_files(map(Path, words))
    example = annotation.annotate_phrase(category, phrase, dependencies, source.vocabulary, load_lexicon())
    return PhraseAnnotation(str(example.line), str(example.molecule))


def find_gaps(
    inputs: Inputs,
    *,
    grammar: str | Path | None = None,
    shapes: Sequence[str | Path] = (),
    classes: Sequence[str | Path] = (),
    model: str | None = None,
    progress: ProgressCallback | None = None,
) -> GapReport:
    """Return the constructions at which the definitions in `inputs` fail to parse. Duplicates count once.

    `grammar`, `shapes`, `classes` and `model` are as in `build`. `progress` receives the document count.
    """
    from termloom.corpus.sources import read_documents
    from termloom.extraction.definitions.finder import find_definitions

    interpreter = load_interpreter(grammar, shapes, classes)
    unreadable: list[Unreadable] = []

    def iter_documents() -> Iterator[Document]:
        for item in read_documents(inputs):
            if isinstance(item, Unreadable):
                unreadable.append(item)
            else:
                yield item

    seen: set[str] = set()
    phrases: dict[str, list[str]] = {}
    for count, extraction in enumerate(find_definitions(iter_documents(), model=model), 1):
        for definition in extraction.definitions:
            if definition.text not in seen and (
                parse_failure := find_parse_failure(interpreter.analyze_phrase(definition.words))
            ):
                phrases.setdefault(parse_failure.construction, []).append(parse_failure.phrase)
            seen.add(definition.text)
        if progress:
            progress(count, None)
    counts = Counter({construction: len(failures) for construction, failures in sorted(phrases.items())})
    gaps = (
        GrammarGap(name, count, tuple(sorted(dict.fromkeys(phrases[name]), key=len)[:_MAX_EXAMPLES_PER_GAP]))
        for name, count in counts.most_common()
    )
    return GapReport(len(seen), len(seen) - counts.total(), tuple(gaps), tuple(unreadable))
