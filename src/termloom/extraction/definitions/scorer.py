"""Two linear models over named features. `training/definitions/fit.py` fits them."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

import msgspec

from termloom.core.feature_weights import Feature, FeatureWeights, iter_feature_names

WEIGHTS_PATH = Path(__file__).parent / "weights.json"

_RULE_FAMILIES = {
    "subject": ["copula", "characterized", "defined", "is when", "means", "occurs", "belongs", "involves", "it is"],
    "aside": ["which", "comma", "dash", "or", "bracket"],
    "lead": ["label", "fragment", "entry", "this does"],
}
_FAMILY_BY_RULE = {rule: family for family, rules in _RULE_FAMILIES.items() for rule in rules}
_SHARE_LIMITS = (0.4, 0.6, 0.8)
_SHARE_FEATURES = [f"share<{limit}" for limit in _SHARE_LIMITS]
_PER_RULE_PREFIXES = ("gap", "term zipf", "clause", "opens", "block", "gloss fits")
_GLOBAL_PREFIXES = ("term", "genus", "gap", "class", "fault", "gloss")


class CandidateFeatures(msgspec.Struct, frozen=True, gc=False):
    """The `features` of one candidate, and the `rule` that proposed it."""

    rule: str
    features: tuple[Feature, ...]

    def with_features(self, features: Iterable[Feature]) -> CandidateFeatures:
        """Return a copy with `features` appended."""
        return CandidateFeatures(self.rule, (*self.features, *features))

    def get_weight_keys(self) -> list[str]:
        """Return the keys of all model weights that apply to this candidate."""
        names = iter_feature_names(self.features)
        return [self.rule, *(key for name in names for key in _iter_weight_keys(self.rule, name))]


class DefinitionScorer:
    """Two models: `choice` ranks the candidates of one cue, and `acceptance` classifies the best one."""

    def __init__(self, choice: Mapping[str, float], acceptance: Mapping[str, float]) -> None:
        self.choice, self.acceptance = choice, acceptance
        self._choice_model, self._acceptance_model = _LinearModel(choice), _LinearModel(acceptance)

    def choose_best(self, candidate_features: list[CandidateFeatures]) -> tuple[int, CandidateFeatures]:
        """Return the index of the best of `candidate_features`, and its features plus some for its margin."""
        if len(candidate_features) == 1:
            return 0, candidate_features[0]
        scores = list(map(self._choice_model.score, candidate_features))
        best_index = scores.index(max_score := max(scores))
        probability = 1 / sum([math.exp(score - max_score) for score in scores])
        share_features = _SHARE_FEATURES[bisect_right(_SHARE_LIMITS, probability) :]
        return best_index, candidate_features[best_index].with_features(share_features)

    def compute_log_odds(self, features: CandidateFeatures) -> float:
        """Return the acceptance log odds of a candidate with `features`, ignoring its document context."""
        return self._acceptance_model.score(features)

    def compute_confidence(self, log_odds: float, rule: str, context: Iterable[Feature]) -> float:
        """Return the acceptance probability, from `log_odds` and the `context` features weighted for `rule`."""
        context_weight = self._acceptance_model.get_rule_weights(rule).sum_weights(context)
        return round(1 / (1 + math.exp(-log_odds - context_weight)), 3)


@cache
def load_scorer() -> DefinitionScorer:
    """Return the scorer with the weights in `WEIGHTS_PATH`. The result is cached."""
    return DefinitionScorer(**msgspec.json.decode(WEIGHTS_PATH.read_bytes(), type=dict[str, dict[str, float]]))


class _LinearModel:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = weights
        self._sorted_keys = sorted(weights)
        self._global_weights = {key: weight for key, weight in weights.items() if key.startswith(_GLOBAL_PREFIXES)}
        self.get_rule_weights = cache(self._compute_rule_weights)

    def score(self, candidate: CandidateFeatures) -> float:
        """Return the sum of the weights of the features of `candidate`, plus the bias of its rule."""
        rule = candidate.rule
        return self.get_rule_weights(rule).sum_weights(candidate.features) + self._weights.get(rule, 0.0)

    def _compute_rule_weights(self, rule: str) -> FeatureWeights:
        """Return the total weight of each feature under `rule`."""
        totals = FeatureWeights(self._global_weights.items())
        for prefix in (_get_family_prefix(rule), f"{rule}/"):
            for key in self._sorted_keys[bisect_right(self._sorted_keys, prefix) :]:
                if not key.startswith(prefix):
                    break
                totals[key.removeprefix(prefix)] += self._weights[key]
        return totals


def _get_family_prefix(rule: str) -> str:
    return f"{_FAMILY_BY_RULE.get(rule, 'named')}:"


def _iter_weight_keys(rule: str, feature_name: str) -> Iterator[str]:
    """Yield the weight keys of `feature_name`. Rules of one family share a key, which helps rare rules."""
    yield _get_family_prefix(rule) + feature_name
    if feature_name.startswith(_PER_RULE_PREFIXES):
        yield f"{rule}/{feature_name}"
    if feature_name.startswith(_GLOBAL_PREFIXES):
        yield feature_name
