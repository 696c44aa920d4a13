"""Scoring of links: C_i decides what is admissible, and fitted weights what is probable."""

from typing import Final

from termloom.grammar.chart import LinkScorer
from termloom.grammar.constraints.admissibility import GENERAL_ATTRIBUTE, AdmissibilityModel, EdgeRejection
from termloom.grammar.constraints.verdicts import ClassProfile, VerdictTable
from termloom.grammar.feature_sums import FeatureSum
from termloom.grammar.feature_templates import LinkFeatures
from termloom.grammar.features import FeatureExtractor
from termloom.grammar.leaves import REJECTED, Anchor, BoundLink, Leaf, Lexeme, WordLink
from termloom.grammar.molecules import OPEN_ROLE
from termloom.grammar.weights import RankingWeights
from termloom.lexicon.table import Lexicon

_LEXICAL_ROLE: Final = "lexical"
"""The role of a word that is part of a name: *hepatitis B*, *break down*, *yellow fever*."""


class RoleChecker:
    """Applies C_i to the chart's links. If `shapes` is None, every link is admitted under a general role."""

    _shapes: AdmissibilityModel | None
    _verdicts: VerdictTable | None
    _lexicon: Lexicon

    def __init__(self, shapes: AdmissibilityModel | None, lexicon: Lexicon) -> None:
        self._shapes, self._verdicts, self._lexicon = shapes, shapes.verdicts if shapes else None, lexicon

    def is_admitted(self, link: WordLink, head: Leaf, dependent: Leaf) -> bool:
        """Return whether `link` may have any role between `head` and `dependent`."""
        verdicts, link_type = self._verdicts, link.link_type
        if verdicts is None or link_type.is_marker or link_type.is_member:
            return True
        if link_type.is_modifier:
            return self._find_modifier_role(head.lexeme, dependent.lexeme) is not None
        head_profile, dependent_profile = _get_profile(verdicts, head.lexeme), _get_profile(verdicts, dependent.lexeme)
        for role in reversed(self.get_candidate_roles(link, head)):  # the general roles come last
            if verdicts.find_violation(head_profile, role, dependent_profile) is None:
                return True
        return False

    def list_admitted_roles(self, link: WordLink, head: Leaf, dependent: Leaf) -> list[str]:
        """Return the roles that `link` may have between `head` and `dependent`; none if it is rejected."""
        verdicts, link_type = self._verdicts, link.link_type
        if link_type.is_modifier:
            modifier_role = self._find_modifier_role(head.lexeme, dependent.lexeme)
            return [] if modifier_role is None else [modifier_role]
        roles = self.get_candidate_roles(link, head)
        if verdicts is None or link_type.is_marker or link_type.is_member:
            return list(roles)
        head_profile, dependent_profile = _get_profile(verdicts, head.lexeme), _get_profile(verdicts, dependent.lexeme)
        return [role for role in roles if verdicts.find_violation(head_profile, role, dependent_profile) is None]

    def _find_modifier_role(self, head: Lexeme, modifier: Lexeme) -> str | None:
        verdicts = self._verdicts
        if verdicts is None:
            return GENERAL_ATTRIBUTE
        roles = verdicts.find_attribute_roles(_get_profile(verdicts, head), _get_profile(verdicts, modifier))
        if roles:
            return roles[0]
        return _LEXICAL_ROLE if self._lexicon.is_term(f"{modifier.lemma} {head.lemma}") else None

    def get_candidate_roles(self, link: WordLink, head: Leaf) -> tuple[str, ...]:
        """Return the roles that the entry of `link` can mark on `head`, before the shapes are checked."""
        return link.link_type.passive_roles if head.lexeme.profile.template == "passive" else link.link_type.roles

    def explain_rejection(self, link: WordLink, head: Leaf, dependent: Leaf) -> EdgeRejection:
        """Return the role and the shape for which `link` is rejected between `head` and `dependent`."""
        shapes, roles = self._shapes, self.get_candidate_roles(link, head)
        assert shapes
        head_classes, dependent_classes = head.lexeme.checked_classes, dependent.lexeme.checked_classes
        if link.attribute == OPEN_ROLE and link.owner.lexeme.profile.is_content_word:
            all_classes = tuple(sorted(shapes.classes))
            roles = shapes.find_attribute_roles(all_classes, dependent_classes) or (GENERAL_ATTRIBUTE,)
        shape = shapes.find_violation(head_classes, roles[0], dependent_classes) or ""
        return EdgeRejection(head.lemma, roles[0], dependent.lemma, shape, shapes.messages.get(shape, ""))


def _get_profile(verdicts: VerdictTable, lexeme: Lexeme) -> ClassProfile:
    if lexeme.class_profile is None:
        lexeme.class_profile = verdicts.get_profile(lexeme.checked_classes)
    return lexeme.class_profile


def list_word_pairs(bound_link: BoundLink) -> list[tuple[Leaf, Leaf]]:
    """Return the (head, dependent) pairs of `bound_link`. A coordination gives its two adjacent conjuncts."""
    link: WordLink
    link, heads, dependents = bound_link
    if link.link_type.is_edgeless:
        return [(heads[-1 if link.link_type.is_member else 0], dependents[0])]
    return [(head, dependent) for head in heads for dependent in dependents]


class PairScore:
    """The `structure_score` of a link between two words and, if it `is_complete`, its whole `score` or `REJECTED`."""

    structure_score: float
    score: float
    is_complete: bool


class LinkRanker(LinkScorer):
    """The chart's link scorer for one phrase. A word pair's score is the log-odds that its link is correct.

    A link is dropped if C_i rejects any of its pairs, or if none of them reaches `min_score`. A single pair whose
    structure scores below `min_structure_score` is dropped before its words are considered. `scores` has each link,
    head and dependent that was tried.
    """

    extractor: FeatureExtractor
    role_checker: RoleChecker
    min_score: float
    min_structure_score: float
    scores: dict[tuple[WordLink, Leaf, Leaf], PairScore]
    _coordinated_scores: dict[BoundLink, float]
    _features: FeatureSum
    _link_features: LinkFeatures

    def __init__(self, extractor: FeatureExtractor, weights: RankingWeights, role_checker: RoleChecker) -> None:
        self.extractor, self.role_checker, self.scores, self._coordinated_scores = extractor, role_checker, {}, {}
        self._features = FeatureSum(weights.feature_table)
        self._link_features = LinkFeatures(extractor, weights.preference_table, self._features)
        self.min_score = self.min_structure_score = REJECTED

    def score_link(self, link: WordLink, heads: Anchor, dependents: Anchor) -> float:
        """Return the total score of the word pairs of `link` between `heads` and `dependents`, or `REJECTED`."""
        if len(heads) == 1 == len(dependents):
            score = self.score_pair(link, heads[0], dependents[0], self.min_structure_score)
            return REJECTED if score < self.min_score else score
        bound_link = (link, heads, dependents)
        total = self._coordinated_scores.get(bound_link)
        if total is None:
            total = self._coordinated_scores[bound_link] = self._score_coordinated_link(link, bound_link)
        return total

    def _score_coordinated_link(self, link: WordLink, bound_link: BoundLink) -> float:
        total, best = 0.0, REJECTED
        for head, dependent in list_word_pairs(bound_link):
            score = self.score_pair(link, head, dependent, REJECTED)
            if score == REJECTED:
                return REJECTED
            total, best = total + score, max(best, score)
        return REJECTED if best < self.min_score else total

    def score_pair(self, link: WordLink, head: Leaf, dependent: Leaf, min_structure_score: float) -> float:
        """Return the log-odds of `link` between `head` and `dependent`.

        The result is `REJECTED` if C_i rejects the link, or if its structure alone scores below `min_structure_score`.
        """
        key = (link, head, dependent)
        pair: PairScore | None = self.scores.get(key)
        if pair is None:
            self._link_features.select_link(link, head, dependent)
            self._link_features.add_structure_features()
            pair = self.scores[key] = PairScore.__new__(PairScore)
            pair.structure_score, pair.score, pair.is_complete = self._features.pop_total(), REJECTED, False
        elif not pair.is_complete and pair.structure_score >= min_structure_score:
            self._link_features.select_link(link, head, dependent)
        if pair.structure_score < min_structure_score:
            return REJECTED
        if not pair.is_complete and self.role_checker.is_admitted(link, head, dependent):
            self._link_features.add_lexical_features()
            pair.score = pair.structure_score + self._features.pop_total()
        pair.is_complete = True
        return pair.score

    def choose_role(self, link: WordLink, head: Leaf, dependent: Leaf) -> str | None:
        """Return the most probable admitted role of `link` between `head` and `dependent`, or None."""
        roles = self.role_checker.list_admitted_roles(link, head, dependent)
        if len(roles) < 2:
            return roles[0] if roles else None
        best_role, best_score = roles[0], REJECTED
        for role in roles:
            self._link_features.add_role_features(role, link, head.lexeme, dependent.lexeme)
            if (score := self._features.pop_total()) > best_score:
                best_role, best_score = role, score
        return best_role

    def list_rejections(self) -> list[EdgeRejection]:
        """Return the links that C_i rejected although their scores reach `min_score`."""
        rejections: dict[EdgeRejection, None] = {}
        for (link, head, dependent), pair in self.scores.items():
            if pair.is_complete and pair.score == REJECTED:
                self._link_features.select_link(link, head, dependent)
                self._link_features.add_lexical_features()
                if pair.structure_score + self._features.pop_total() >= self.min_score:
                    rejections[self.role_checker.explain_rejection(link, head, dependent)] = None
        return list(rejections)
