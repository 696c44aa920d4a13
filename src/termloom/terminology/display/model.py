"""The logistic model of whether a definition is fit for display. `training/terminology/fit_display.py` fits it."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from termloom.core.feature_weights import FeatureWeights, iter_feature_names
from termloom.extraction.definitions.records import Definition
from termloom.terminology.claims.reliability import is_term_after_definition
from termloom.terminology.display.exclusions import is_excluded_wording
from termloom.terminology.display.lexical_features import compute_context_features, compute_word_features
from termloom.terminology.display.wording_features import compute_sentence_features, compute_text_features
from termloom.terminology.linear_model import load_weights
from termloom.terminology.okr import Claim

WEIGHTS_PATH = Path(__file__).parent / "weights.json"
DECISIVE_SCORE = 20.0
"""Log odds that outweigh all features."""
_MAX_CACHED_WORDINGS = 1 << 14
_WORD_CHARACTER = re.compile(r"[^\W_]")
_WORDLESS_FEATURE = "unfinished"
"""The only feature of a text that has no word."""

type _Wording = tuple[str, str, str, str]


def compute_display_scores(definitions: Sequence[Definition], all_claims: Sequence[Sequence[Claim]]) -> list[float]:
    """Return the log odds that the wording of each of `definitions`, with its item of `all_claims`, contributes.

    The offsets of each must count from its sentence.
    """
    # Each kind of feature is computed for all definitions in turn, which keeps its code in the processor's cache.
    scores = list(map(_get_fixed_score, definitions))
    scored = {index: item for index, item in enumerate(definitions) if scores[index] is None}
    roles = list(map(_get_role, scored.values()))
    wordings = list(map(_get_wording, scored.values()))
    parts = zip(
        list(map(_sum_text_weights, roles, wordings, strict=True)),
        list(map(_sum_word_weights, wordings)),
        [compute_sentence_features(item, all_claims[index]) for index, item in scored.items()],
        list(map(compute_context_features, scored.values())),
        strict=True,
    )
    totals = (
        text_weight + word_weight + _load_role_weights(role).sum_weights([role, *sentence, *context])
        for role, (text_weight, word_weight, sentence, context) in zip(roles, parts, strict=True)
    )
    return [round(next(totals), 2) if score is None else score for score in scores]


def list_feature_names(definition: Definition, claims: Sequence[Claim]) -> list[str]:
    """Return the names of the features that `compute_display_scores` weighs for `definition` and its `claims`."""
    if not _WORD_CHARACTER.search(definition.text):
        return [_WORDLESS_FEATURE]
    role, wording = _get_role(definition), _get_wording(definition)
    names = list(iter_feature_names([*compute_sentence_features(definition, claims), *compute_text_features(*wording)]))
    lexical_features = [*compute_word_features(*wording), *compute_context_features(definition)]
    return [role, *names, *(f"{role}: {name}" for name in names), *iter_feature_names(lexical_features)]


def _get_fixed_score(definition: Definition) -> float | None:
    if is_excluded_wording(definition):
        return -DECISIVE_SCORE
    return None if _WORD_CHARACTER.search(definition.text) else load_weights(WEIGHTS_PATH).get(_WORDLESS_FEATURE, 0.0)


def _get_role(definition: Definition) -> str:
    """Return whether the sentence is about the term or glosses it in passing. Features weigh differently in each."""
    is_subject = definition.kind in ("copula", "cue", "anaphora") and not is_term_after_definition(definition)
    return "subject" if is_subject else "gloss"


def _get_wording(definition: Definition) -> _Wording:
    return definition.term, definition.text, (definition.genus or "").lower(), definition.link


@lru_cache(_MAX_CACHED_WORDINGS)
def _sum_text_weights(role: str, wording: _Wording) -> float:
    return _load_role_weights(role).sum_weights(compute_text_features(*wording))


@lru_cache(_MAX_CACHED_WORDINGS)
def _sum_word_weights(wording: _Wording) -> float:
    return _load_role_weights("gloss").sum_weights(compute_word_features(*wording))  # the same in either role


@cache
def _load_role_weights(role: str) -> FeatureWeights:
    """Return the total weight of each feature in a definition with `role`."""
    weights = load_weights(WEIGHTS_PATH)
    totals = FeatureWeights(weights.items())
    for name, weight in weights.items():
        if name.startswith(f"{role}: "):
            totals[name.removeprefix(f"{role}: ")] += weight
    return totals
