"""The entry point of the grammar package: it converts words to meaning graphs."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from termloom.grammar.chart import Beam
from termloom.grammar.constraints.admissibility import load_admissibility
from termloom.grammar.forest import rank_readings
from termloom.grammar.grammar_files import read_grammar, validate_vocabulary
from termloom.grammar.parser import PHRASE_GOALS, QUESTION_GOALS, SEARCH_PASSES, ChartAnalysis, ChartParser
from termloom.grammar.semantics.builder import build_meaning, shift_meaning
from termloom.grammar.semantics.second_predicates import add_predicate, find_predicate_separator
from termloom.grammar.semantics.tkr import MeaningGraph
from termloom.grammar.weights import load_weights
from termloom.lexicon.table import load_lexicon
from termloom.nlp.words import Word, select_words

DEFAULT_SCORE_MARGIN = 2.0
"""By default, only readings within this margin of the best score are kept as alternatives."""
_QUICK_PASSES = tuple(
    search_pass if search_pass.is_narrow else search_pass._replace(beam=Beam(width=2, margin=4.0, max_steps=1000))
    for search_pass in SEARCH_PASSES
)


class Interpreter:
    """Parses words into meaning graphs, deterministically, with a fixed grammar, lexicon and shapes.

    `grammar` replaces the shipped grammar file; `shapes` and `classes` are files that add constraints and
    semantic classes.
    """

    def __init__(self, grammar: Path | None = None, shapes: Sequence[Path] = (), classes: Sequence[Path] = ()) -> None:
        self.grammar, self.shapes, self.lexicon = read_grammar(grammar), load_admissibility(shapes), load_lexicon()
        validate_vocabulary(self.grammar.vocabulary, self.shapes)
        if classes:
            from termloom.lexicon.pinned import with_classes

            self.lexicon = with_classes(self.lexicon, classes)
        self._get_cache_entry = lru_cache(1 << 14)(_create_cache_entry)

    @cached_property
    def parser(self) -> ChartParser:
        """The parser for words with tags and arcs."""
        return ChartParser(self.grammar, self.lexicon, self.shapes, load_weights(tagged=True))

    @cached_property
    def untagged_parser(self) -> ChartParser:
        return ChartParser(self.grammar, self.lexicon, self.shapes, load_weights(tagged=False))

    def interpret_phrase(
        self, words: Sequence[Word], limit: int = 1, *, is_quick: bool = False
    ) -> tuple[MeaningGraph, ...]:
        """Return the best `limit` meanings of the defining phrase `words`, or of a safe fragment of it.

        With `is_quick`, less is searched if the first pass fails. Results are cached, so equal phrases are parsed once.
        """
        if separator := find_predicate_separator(words):
            meanings = self.interpret_phrase(words[:separator], limit)
            predicates = self.interpret_phrase(select_words(words, range(separator + 1, len(words))))
            return tuple(add_predicate(meaning, predicates[0]) for meaning in meanings) if predicates else meanings
        origin = words[0].start if words else 0
        fields = [(word.text, word.start - origin, word.tag, word.head, word.dep) for word in words]
        entry = self._get_cache_entry(hash((limit, is_quick, *fields)))
        if not entry:
            entry.append((origin, self._interpret_words(words, limit, is_quick)))
        parsed_origin, meanings = entry[0]
        delta = origin - parsed_origin
        return tuple([shift_meaning(meaning, delta) for meaning in meanings]) if delta else meanings

    def interpret_question(
        self, words: Sequence[Word], terms: Mapping[int, tuple[str, ...]], limit: int = 1
    ) -> tuple[MeaningGraph, ...]:
        """Return the best `limit` meanings of the untagged question `words`.

        `terms` maps the offset of each known term to its classes.
        """
        return build_meanings(self.analyze_question(words, terms), limit, margin=SEARCH_PASSES[-1].entry_margin)

    def analyze_phrase(self, words: Sequence[Word], thorough: bool = False) -> ChartAnalysis:
        """Parse the tagged `words` as a phrase. If `thorough`, improbable readings are kept too."""
        if thorough and (analysis := self.parser.parse(words, PHRASE_GOALS, passes=SEARCH_PASSES[1:])).is_complete:
            return analysis
        return self.parser.parse(words, PHRASE_GOALS)

    def analyze_question(self, words: Sequence[Word], terms: Mapping[int, tuple[str, ...]]) -> ChartAnalysis:
        """Parse the untagged `words` as a question. `terms` maps the offset of each known term to its classes."""
        return self.untagged_parser.parse(words, QUESTION_GOALS, classes=terms, passes=SEARCH_PASSES[1:])

    def _interpret_words(self, words: Sequence[Word], limit: int, is_quick: bool) -> tuple[MeaningGraph, ...]:
        return build_meanings(self.parser.parse(words, passes=_QUICK_PASSES if is_quick else SEARCH_PASSES), limit)


def _create_cache_entry(phrase_hash: int) -> list[tuple[int, tuple[MeaningGraph, ...]]]:
    """Return the empty list for the offset and the meanings of the first phrase with the 64-bit `phrase_hash`."""
    return []


def build_meanings(
    analysis: ChartAnalysis, limit: int, margin: float = DEFAULT_SCORE_MARGIN
) -> tuple[MeaningGraph, ...]:
    """Return the meaning graphs of the best `limit` readings of `analysis` within `margin` of the best."""
    return tuple([build_meaning(analysis, reading) for reading in rank_readings(analysis.items, limit, margin)])


def load_interpreter(
    grammar: str | Path | None = None, shapes: Sequence[str | Path] = (), classes: Sequence[str | Path] = ()
) -> Interpreter:
    """Return the interpreter for `grammar`, `shapes` and `classes`, cached until one of the files changes."""
    path_groups = ((grammar,) if grammar else (), shapes, classes)
    paths = tuple(tuple(Path(path).absolute() for path in group) for group in path_groups)
    files = (file for group in paths for path in group for file in (path, *path.glob("*")) if file.is_file())
    return _load_cached(paths, tuple((stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, files)))


@lru_cache(maxsize=4)
def _load_cached(paths: tuple[tuple[Path, ...], ...], file_stats: tuple[tuple[int, int], ...]) -> Interpreter:
    grammar, shapes, classes = paths
    return Interpreter(grammar[0] if grammar else None, shapes, classes)
