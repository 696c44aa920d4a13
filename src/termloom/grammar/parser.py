"""Parsing a phrase: choose its words' entries, fill the chart, and fall back on a fragment.

A narrow search, which leaves out unlikely entries and links, is enough for most phrases. Wider ones follow only if it
finds nothing that spans the phrase.
"""

from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import Final, NamedTuple

from termloom.grammar.chart import Beam, Chart
from termloom.grammar.constraints.admissibility import AdmissibilityModel, EdgeRejection
from termloom.grammar.entries import EntryRanker
from termloom.grammar.feature_sums import FeatureSum
from termloom.grammar.features import FeatureExtractor
from termloom.grammar.fragments import find_safe_fragment, list_safe_cuts
from termloom.grammar.items import ChartItem
from termloom.grammar.leaves import Leaf, Lexeme, LinkType, get_link_type
from termloom.grammar.molecules import OPEN_ROLE
from termloom.grammar.notation import GrammarSource
from termloom.grammar.preprocessing import prepare_words
from termloom.grammar.ranking import LinkRanker, RoleChecker
from termloom.grammar.rules import GrammarRule
from termloom.grammar.span_filter import CategoryFilter, SpanFilter, compute_min_starts
from termloom.grammar.transitions import TransitionTable
from termloom.grammar.vocabulary import SKIP_CATEGORY
from termloom.grammar.weights import RankingWeights
from termloom.lexicon.table import Lexicon
from termloom.nlp.words import NO_HEAD, Word, select_words

PHRASE_GOALS = ("np", "s", "vp", "pp", "sbar")
QUESTION_GOALS = ("q",)

MAX_PHRASE_WORDS = 250
"""Words beyond this count are not parsed."""


_get_score: Final = attrgetter("score")
_MAX_LEXICAL_GAIN: Final = 1.5
"""The most that a link's words are assumed to add to the score of its structure."""


class SearchPass(NamedTuple):
    """The pruning thresholds of one parsing pass.

    It tries entries within `entry_margin` of a word's best, and links whose log-odds reach
    `min_link_score`. A narrow pass builds only the spans that the statistical parser's reliable arcs allow, and
    no fragments.
    """

    entry_margin: float
    min_link_score: float
    beam: Beam
    is_narrow: bool = False


SEARCH_PASSES = (
    SearchPass(entry_margin=4.0, min_link_score=-3.5, beam=Beam(width=3, margin=4.0, max_steps=5000), is_narrow=True),
    SearchPass(entry_margin=6.0, min_link_score=-6.0, beam=Beam(width=4, margin=6.0, max_steps=8000)),
    SearchPass(entry_margin=10.0, min_link_score=-12.0, beam=Beam(width=3, margin=6.0, max_steps=12000)),
)


class ChartAnalysis:
    """The result of parsing `words`. `items` are the packed readings, which end at the index `end`.

    For a fragment, `end` is less than the word count. `rejected_adjectives` are those that were removed
    because C_i admits no attachment for them, each with its rejection.
    """

    words: tuple[Word, ...]
    ranker: LinkRanker
    chart: Chart
    items: list[ChartItem]
    end: int
    rejected_adjectives: tuple[tuple[Word, EdgeRejection], ...]

    def __init__(
        self, words: tuple[Word, ...], ranker: LinkRanker, chart: Chart, items: list[ChartItem], end: int
    ) -> None:
        self.words, self.ranker, self.chart, self.items, self.end = words, ranker, chart, items, end
        self.rejected_adjectives = ()

    @property
    def is_complete(self) -> bool:
        """Whether a reading spans all the words, with no adjective removed."""
        return bool(self.items) and self.end == len(self.words) and not self.rejected_adjectives


class ChartParser:
    """A chart parser for `grammar` and `lexicon`, constrained by `shapes` and ranked by `weights`."""

    grammar: GrammarSource
    lexicon: Lexicon
    weights: RankingWeights
    role_checker: RoleChecker
    entry_ranker: EntryRanker
    _tables: dict[tuple[str, ...], TransitionTable]
    _category_filters: dict[tuple[str, ...], CategoryFilter]

    def __init__(
        self, grammar: GrammarSource, lexicon: Lexicon, shapes: AdmissibilityModel | None, weights: RankingWeights
    ) -> None:
        self.grammar, self.lexicon, self.weights = grammar, lexicon, weights
        self.role_checker = RoleChecker(shapes, lexicon)
        self.entry_ranker = EntryRanker(grammar.vocabulary, lexicon, weights.feature_table)
        self._tables, self._category_filters = {}, {}

    def parse(
        self,
        words: Sequence[Word],
        goals: tuple[str, ...] = PHRASE_GOALS,
        *,
        classes: Mapping[int, tuple[str, ...]] | None = None,
        passes: Sequence[SearchPass] = SEARCH_PASSES,
    ) -> ChartAnalysis:
        """Parse `words` as one of the categories `goals`, trying each of `passes` until a reading spans them.

        `classes` maps the offsets of known terms to their semantic classes. Each such word is a noun.
        """
        words = prepare_words(words, self.grammar.vocabulary)
        analysis = self._run_passes(words, goals, classes or {}, passes, stop_on_rejection=True)
        if rejected_adjectives := analysis.rejected_adjectives:
            removed_words = [word for word, _ in rejected_adjectives]
            words = select_words(words, [index for index, word in enumerate(words) if word not in removed_words])
            analysis = self._run_passes(words, goals, classes or {}, passes, stop_on_rejection=False)
            analysis.rejected_adjectives = rejected_adjectives
        return analysis

    def _run_passes(
        self,
        words: tuple[Word, ...],
        goals: tuple[str, ...],
        classes: Mapping[int, tuple[str, ...]],
        passes: Sequence[SearchPass],
        stop_on_rejection: bool,
    ) -> ChartAnalysis:
        """Run `passes` in order, and fall back on a fragment.

        With `stop_on_rejection`, a phrase with rejected adjectives gets one pass only, since a wider one
        would find only an implausible reading.
        """
        truncated_words = select_words(words, range(MAX_PHRASE_WORDS)) if len(words) > MAX_PHRASE_WORDS else words
        ranker = LinkRanker(self.build_feature_extractor(truncated_words), self.weights, self.role_checker)
        options = self.build_leaf_options(ranker.extractor, classes)
        rejected_adjectives = self._find_rejected_adjectives(ranker.extractor, options)
        charts: list[Chart] = []
        safe_cuts: set[int] = set()
        for search_pass in passes:
            ranker.min_score = search_pass.min_link_score
            ranker.min_structure_score = ranker.min_score - _MAX_LEXICAL_GAIN
            leaves = build_lattice(options, search_pass.entry_margin)
            if ranker.extractor.is_tagged and not search_pass.is_narrow:  # untagged words give no fragments
                safe_cuts = safe_cuts or set(list_safe_cuts(truncated_words))
            span_filter = self.build_span_filter(truncated_words, goals, () if search_pass.is_narrow else safe_cuts)
            charts.append(chart := Chart(self.get_table(goals), leaves, ranker, search_pass.beam, span_filter))
            if items := find_goal_items(chart, len(words), goals):
                if len(items) > 1 and _has_only_noun_roots(words):
                    # The weights are fitted on whole sentences, and never chose between one and a noun phrase.
                    items = [item for item in items if item.cat == "np"] or items
                return ChartAnalysis(words, ranker, chart, items, len(words))
            if rejected_adjectives and stop_on_rejection:
                analysis = ChartAnalysis(words, ranker, chart, [], 0)
                analysis.rejected_adjectives = rejected_adjectives
                return analysis
            if chart.step_count > search_pass.beam.max_steps and not search_pass.is_narrow:
                break
        items = []
        for chart in charts[:2] if ranker.extractor.is_tagged else []:
            fragment = find_safe_fragment(chart, words, goals)
            if fragment and (not items or fragment[0].end > items[0].end):
                items = fragment
        return ChartAnalysis(words, ranker, charts[-1], items, items[0].end if items else 0)

    def get_table(self, goals: tuple[str, ...]) -> TransitionTable:
        """Return the cached table of the rules that can lead to a category in `goals`."""
        table = self._tables.get(goals)
        return self._tables.setdefault(goals, self._build_table(goals)) if table is None else table

    def build_span_filter(self, words: Sequence[Word], goals: tuple[str, ...], cuts: Collection[int]) -> SpanFilter:
        """Return the filter for one chart of `words`, in which a category in `goals` ends at one of `cuts`.

        With no `cuts`, a goal spans all the words, and the statistical parser's reliable arcs are trusted.
        """
        categories = self._category_filters.get(goals)
        if categories is None:
            categories = self._category_filters[goals] = CategoryFilter(self.get_table(goals), goals)
        return SpanFilter(categories, len(words), cuts or (len(words),), [] if cuts else compute_min_starts(words))

    def _find_rejected_adjectives(
        self, extractor: FeatureExtractor, options: list[list[Leaf]]
    ) -> tuple[tuple[Word, EdgeRejection], ...]:
        """Return the adjectives that C_i rejects for the noun to which the statistical parser attaches them.

        Also narrows `options` in place: the chart may attach such a word to another noun, but it must not
        bypass C_i by reading the word as a noun.
        """
        rejected_adjectives = []
        for index in range(len(options)):
            token, leaves = extractor.tokens[index], options[index]
            dep, is_quality = token.label.text, token.model.is_quality
            if is_quality and dep in ("acomp", "attr") and extractor.words[index - 1].tag[:2] in ("VB", "RB"):
                predicates = [leaf for leaf in leaves if leaf.lexeme.profile.template == "pred"]
                options[index] = [leaf.lexeme.build_leaf(index, index, 0.0) for leaf in predicates] or leaves
            if not index < token.head < len(options) or dep not in ("amod", "compound"):
                continue
            adjective, noun = _find_leaf(leaves, "adj", "adj"), _find_leaf(options[token.head], "noun", None)
            if adjective is None or noun is None:
                continue
            link_type: LinkType = get_link_type(adjective.entry, OPEN_ROLE)
            link = link_type.build_link(adjective)
            is_admitted = self.role_checker.is_admitted(link, noun, adjective)
            if is_quality or (leaves[0] is adjective and not is_admitted):
                others = [leaf for leaf in leaves if is_admitted and leaf.lexeme.profile.pos not in ("noun", "adj")]
                adjective.score, options[index] = 0.0, [adjective, *others]
                if not is_admitted:
                    rejection = self.role_checker.explain_rejection(link, noun, adjective)
                    rejected_adjectives.append((extractor.words[index], rejection))
        return tuple(rejected_adjectives)

    def build_feature_extractor(self, words: tuple[Word, ...]) -> FeatureExtractor:
        """Return the feature extractor for the phrase `words`."""
        return FeatureExtractor(words, [self.entry_ranker.get_word_model(word.text, word.tag) for word in words])

    def build_leaf_options(
        self, extractor: FeatureExtractor, classes: Mapping[int, tuple[str, ...]]
    ) -> list[list[Leaf]]:
        """Return, for each word of `extractor`, a leaf for each entry, best first. The best scores 0.

        `classes` maps the offsets of known terms to their semantic classes.
        """
        options, features = [], FeatureSum(self.weights.feature_table)
        for index, word in enumerate(extractor.words):
            if classes and word.start in classes:
                entries = self.grammar.vocabulary.term_entries
                options.append([Lexeme(e, word.text, classes[word.start]).build_leaf(index, index, 0) for e in entries])
            else:
                options.append(self.entry_ranker.build_leaves(extractor, index, features))
        return options

    def _build_table(self, goals: tuple[str, ...]) -> TransitionTable:
        reachable_categories: set[str] = set()
        rules: list[GrammarRule] = []
        new_categories = set(goals)
        while new_categories:
            reachable_categories |= new_categories
            rules = [rule for rule in self.grammar.rules if rule.mother.cat in reachable_categories]
            new_categories = {daughter.cat for rule in rules for daughter in rule.daughters} - reachable_categories
        return TransitionTable(rules, {rule: self.weights.get_rule_weight(rule) for rule in rules})


def _has_only_noun_roots(words: tuple[Word, ...]) -> bool:
    return not [word for word in words if word.head == NO_HEAD and not word.tag.startswith("NN")]


def _find_leaf(leaves: list[Leaf], pos: str, template: str | None) -> Leaf | None:
    """Return the first of `leaves` with the part of speech `pos`, and with `template` unless that is None."""
    for leaf in leaves:
        if leaf.lexeme.profile.pos == pos and (template is None or leaf.lexeme.profile.template == template):
            return leaf
    return None


def find_goal_items(chart: Chart, end: int, goals: tuple[str, ...]) -> list[ChartItem]:
    """Return the items of `chart` from 0 to `end` whose category is in `goals`, best first."""
    items = [item for item in chart.get_items(0, end) if item.cat in goals]
    return sorted(items, key=_get_score, reverse=True) if len(items) > 1 else items


def build_lattice(options: list[list[Leaf]], margin: float) -> list[Leaf]:
    """Return the leaves in `options` that score within `margin` of their word's best.

    A word after skippable punctuation also gets leaves that cover that punctuation.
    """
    leaves: list[Leaf] = []
    skipped: list[tuple[int, float]] = []
    leaf: Leaf
    for index in range(len(options)):
        skip_leaf: Leaf | None = None
        for leaf in options[index]:
            if leaf.score < -margin:
                continue
            if leaf.lexeme.profile.cat == SKIP_CATEGORY:
                skip_leaf = skip_leaf or leaf
                continue
            leaves.append(leaf)
            for start, score in skipped:
                leaves.append(leaf.lexeme.build_leaf(start, index, leaf.score + score))
        if skip_leaf is None:
            skipped.clear()
        else:
            skipped = [(start, score + skip_leaf.score) for start, score in [*skipped[-3:], (index, 0.0)]]
    return leaves
