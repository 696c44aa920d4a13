"""Training decisions from one labelled graph.

The labels give no derivation, so the chart finds the oracle derivation, which is nearest to them. That
derivation determines each word's correct entry; the labels determine each link that the chart
considered, and each role; and the oracle must outscore the parser's best readings by a margin of as
many edges as they get wrong.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from model import DecisionOption, TrainingDecision

from termloom.grammar.chart import Beam, Chart, LinkScorer
from termloom.grammar.derivations import Branch, Composition, Derivation
from termloom.grammar.feature_sums import FeatureSum
from termloom.grammar.feature_templates import LinkFeatures
from termloom.grammar.forest import ChartReading, get_best_reading, rank_readings
from termloom.grammar.leaves import EDGELESS_ATTRIBUTES, REJECTED, Anchor, Leaf, WordLink
from termloom.grammar.parser import ChartParser, build_lattice, find_goal_items
from termloom.grammar.preprocessing import prepare_words
from termloom.grammar.ranking import LinkRanker, list_word_pairs
from termloom.grammar.vocabulary import SKIP_CATEGORY
from termloom.nlp.words import Word

TERM_INDEX = -1
_ORACLE_REWARD = 8.0
_MAX_COMPETITORS = 12
_TAGGED_RANKING_WEIGHT, _UNTAGGED_RANKING_WEIGHT = 4.0, 1.5
"""The weight of ranking whole readings, against that of one local decision."""

LinkedPair = tuple[WordLink, Leaf, Leaf]


@dataclass
class LabelledSentence:
    """A training sentence. `graph` is the scorer's `GoldGraph`.

    `readings` and `links` accumulate the candidates of all training rounds.
    """

    words: tuple[Word, ...]
    graph: Any
    goals: tuple[str, ...]
    terms: dict[int, tuple[str, ...]] = field(default_factory=dict)
    readings: dict[tuple[str, ...], float] = field(default_factory=dict)
    links: dict[tuple[str, ...], bool] = field(default_factory=dict)


class _OracleScorer(LinkScorer):
    """Adds to the scores of `ranker` a reward for the gain of each link, and rejects a gain below `min_gain`."""

    def __init__(self, ranker: LinkRanker, compute_gain: Callable[[LinkedPair], float], min_gain: float) -> None:
        self._ranker, self._compute_gain, self._min_gain = ranker, compute_gain, min_gain

    def score_link(self, link: WordLink, heads: Anchor, dependents: Anchor) -> float:
        """Return the rewarded score of `link` between `heads` and `dependents`, or `REJECTED`."""
        gains = [self._compute_gain((link, *pair)) for pair in list_word_pairs((link, heads, dependents))]
        if max(gains) < self._min_gain:
            return REJECTED
        return self._ranker.score_link(link, heads, dependents) + _ORACLE_REWARD * sum(gains)


class DecisionExtractor:
    """Derives the training decisions of the sentence `labelled` under the current weights of `parser`."""

    def __init__(self, labelled: LabelledSentence, parser: ChartParser) -> None:
        self._labelled, self._parser, self._graph = labelled, parser, labelled.graph
        self._words = prepare_words(labelled.words, parser.grammar.vocabulary)
        self._extractor = parser.build_feature_extractor(self._words)
        self._ranker = LinkRanker(self._extractor, parser.weights, parser.role_checker)
        self._options = parser.build_leaf_options(self._extractor, labelled.terms)
        self._nodes = [self._graph.at(word.start) for word in self._words]
        self._gold = {(h, relation.partition(":")[0], d): relation for h, relation, d in self._graph.edges}
        self._copula_index = (
            next((i for i, w in enumerate(self._words) if w.text in ("is", "are")), 0) if self._graph.genus else 0
        )
        self._gains: dict[LinkedPair, float] = {}
        self.is_oracle_correct = False

    def extract_decisions(self) -> list[TrainingDecision]:
        """Return the reading, entry, link and role decisions, or none if the sentence has no derivation."""
        oracle = self._find_oracle_reading()
        if oracle is None:
            return []
        oracle_links = [
            (bound_link[0], *pair) for bound_link in oracle.list_bound_links() for pair in list_word_pairs(bound_link)
        ]
        self.is_oracle_correct = all(self._compute_gain(pair) >= 0 for pair in oracle_links)
        for reading in (oracle, *self._find_competitors()):
            gain = sum(
                self._compute_gain((bound_link[0], *pair))
                for bound_link in reading.list_bound_links()
                for pair in list_word_pairs(bound_link)
            )
            self._labelled.readings[tuple(self._extract_features(reading))] = gain
        max_gain = max(self._labelled.readings.values())
        readings = [
            DecisionOption(features, gain == max_gain, max_gain - gain)
            for features, gain in self._labelled.readings.items()
        ]
        return [
            TrainingDecision(
                readings, _TAGGED_RANKING_WEIGHT if self._extractor.is_tagged else _UNTAGGED_RANKING_WEIGHT
            ),
            *self._build_entry_decisions(oracle),
            *self._build_link_decisions(oracle_links),
            *self._build_role_decisions(oracle_links),
        ]

    def _find_oracle_reading(self) -> ChartReading | None:
        for min_gain, margin in ((0.0, 14.0), (-1.0, 7.0)):
            leaves, scorer = (
                build_lattice(self._options, margin),
                _OracleScorer(self._ranker, self._compute_gain, min_gain),
            )
            chart = Chart(self._parser.get_table(self._labelled.goals), leaves, scorer, Beam(3, 16.0, 25_000))
            if items := find_goal_items(chart, len(self._words), self._labelled.goals):
                return get_best_reading(items[0])
        return None

    def _find_competitors(self) -> list[ChartReading]:
        self._ranker.min_score = -5.0
        leaves, goals = build_lattice(self._options, 4.5), self._labelled.goals
        chart = Chart(self._parser.get_table(goals), leaves, self._ranker, Beam(4, 6.0, 8000))
        return rank_readings(find_goal_items(chart, len(self._words), goals), _MAX_COMPETITORS, 8.0)

    def _find_gold_relation(self, pair: LinkedPair) -> str | None:
        """The labelled relation that a link would give, if any."""
        link, head, dependent = pair
        owner, attribute = link.owner, link.attribute
        head_node, dependent_node = self._nodes[head.word], self._nodes[dependent.word]
        if attribute in ("neg", "modal"):
            return self._gold.get((head_node, attribute, "y" if attribute == "neg" else owner.lemma))
        if attribute == "P" and owner.entry.pos == "-":
            names = ["p", *set(self._parser.role_checker.get_candidate_roles(link, head)) & {"ag"}]
        else:
            names = {"ag": ["ag", "arg"], "th": ["th", "arg"], "prop": ["prop"], "goal": ["p"]}.get(attribute, ["mod"])
            names = ["isa"] if attribute in ("be", "named") else names
        return next(filter(None, (self._gold.get((head_node, name, dependent_node)) for name in names)), None)

    def _compute_gain(self, pair: LinkedPair) -> float:
        """Return 1 if `pair` is a labelled edge, -1 if it is another edge, and 0 if the labels do not cover it."""
        if pair not in self._gains:
            link, head, dependent = pair
            owner, attribute = link.owner, link.attribute
            first, last = sorted((head.word, dependent.word))
            if attribute in EDGELESS_ATTRIBUTES or last < self._copula_index:
                gain = 0.0
            elif attribute not in ("neg", "modal") and self._nodes[first] == self._nodes[last] == TERM_INDEX:
                is_linking = attribute == "be" if first < self._copula_index else owner.lemma == "of"
                gain = 1.0 if is_linking else -1.0
            else:
                # The labels do not tell the term from its genus, but a defining phrase has only the genus.
                gain = -1.0 if not self._find_gold_relation(pair) else 0.9 if first < self._copula_index else 1.0
            self._gains[pair] = gain
        return self._gains[pair]

    def _get_entry_options(self, index: int) -> dict[Any, list[str]]:
        if self._words[index].start in self._labelled.terms:
            return {}
        features = self._parser.entry_ranker.list_entry_features(self._extractor, index)
        return features if len(features) > 1 else {}

    def _get_used_entries(self, reading: ChartReading) -> dict[int, Any]:
        used = {leaf.word: leaf.entry for leaf in Composition(reading.build_trees()[0]).leaves}
        for index, leaves in enumerate(self._options):
            if index not in used:
                used[index] = next(leaf.entry for leaf in leaves if leaf.entry.molecule.head.cat == SKIP_CATEGORY)
        return used

    def _list_link_features(self, pair: LinkedPair) -> list[str]:
        link_features = LinkFeatures(self._extractor, self._parser.weights.preference_table, features := FeatureSum())
        link_features.select_link(*pair)
        link_features.add_structure_features()
        link_features.add_lexical_features()
        return features.names

    def _list_role_features(self, role: str, pair: LinkedPair) -> list[str]:
        link, head, dependent = pair
        link_features = LinkFeatures(self._extractor, self._parser.weights.preference_table, features := FeatureSum())
        link_features.add_role_features(role, link, head.lexeme, dependent.lexeme)
        return features.names

    def _extract_features(self, reading: ChartReading) -> list[str]:
        features = _extract_rule_features(reading.build_trees()[0])
        for index, entry in self._get_used_entries(reading).items():
            features += self._get_entry_options(index).get(entry, [])
        for bound_link in reading.list_bound_links():
            for pair in list_word_pairs(bound_link):
                features += self._list_link_features((bound_link[0], *pair))
        return features

    def _build_entry_decisions(self, oracle: ChartReading) -> list[TrainingDecision]:
        return [
            TrainingDecision(
                [DecisionOption(features, entry is used) for entry, features in self._get_entry_options(index).items()]
            )
            for index, used in self._get_used_entries(oracle).items()
            if index >= self._copula_index or self._extractor.is_tagged
        ]

    def _build_link_decisions(self, oracle_links: list[LinkedPair]) -> list[TrainingDecision]:
        used = {(link.owner.word, link.attribute, head.word, dependent.word) for link, head, dependent in oracle_links}
        for pair, pair_score in self._ranker.scores.items():
            link, head, dependent = pair
            if pair_score.score == REJECTED:
                continue
            is_correct = self._compute_gain(pair) > 0
            if not self._compute_gain(pair):
                is_correct = (link.owner.word, link.attribute, head.word, dependent.word) in used
            if is_correct or max(head.word, dependent.word) >= self._copula_index:
                self._labelled.links[tuple(self._list_link_features(pair))] = is_correct
        return [
            TrainingDecision([DecisionOption(features, is_correct), DecisionOption((), not is_correct)])
            for features, is_correct in self._labelled.links.items()
        ]

    def _build_role_decisions(self, oracle_links: list[LinkedPair]) -> list[TrainingDecision]:
        return [
            TrainingDecision(
                [
                    DecisionOption(self._list_role_features(role, pair), role == relation.removeprefix("p:"))
                    for role in roles
                ],
                2.0,
            )
            for pair in oracle_links
            if (relation := self._find_gold_relation(pair))
            and len(roles := self._parser.role_checker.list_admitted_roles(*pair)) > 1
        ]


def _extract_rule_features(tree: Derivation) -> list[str]:
    return (
        [f"rule {tree.rule}", *(f for child in tree.children for f in _extract_rule_features(child))]
        if isinstance(tree, Branch)
        else []
    )
