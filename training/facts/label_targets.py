"""The training targets that the labels of passages give."""

from typing import NamedTuple

import numpy as np
from passage_data import DENIAL_OUTPUT, TrainingPassage

_ARGUABLE_TARGET = 0.35
_OTHER_OCCURRENCE_WEIGHT = 0.05
"""The weight against a fact's occurrences other than its best, most of which mention the value in passing."""


class LabelTargets(NamedTuple):
    """The `probabilities` and loss `weights` of each word and output, and a row of `spans` for each fact.

    A span is the head, the first and the last word of a value.
    """

    probabilities: np.ndarray
    weights: np.ndarray
    spans: np.ndarray


def build_label_targets(passages: list[TrainingPassage], logits: np.ndarray) -> LabelTargets:
    """Return the targets for the words of `passages`. A fact is learned at its occurrence with the best `logits`."""
    targets, weights = np.zeros_like(logits), np.ones_like(logits)
    weights[:, DENIAL_OUTPUT] = 0.002
    best_occurrences, spans, offset = [], [np.zeros((0, 3), int)], 0
    noisy_logits = logits + np.random.default_rng(len(logits)).gumbel(size=(len(logits), 1)) * 0.3
    for passage in passages:
        for relations, mark, local_occurrences in passage.facts:
            occurrences = local_occurrences + offset
            heads = occurrences[:, 0]
            weights[heads[:, None], relations] = _OTHER_OCCURRENCE_WEIGHT
            fit = noisy_logits[heads[:, None], relations].max(1) + (mark == "!") * logits[heads, DENIAL_OUTPUT]
            best = int(fit.argmax())
            best_occurrences.append((mark != "?", heads[best], relations, mark))
            spans.append(occurrences[best : best + 1])
        offset += len(passage.rows)
    for _, head, relations, mark in sorted(best_occurrences):
        targets[head, relations], weights[head, relations] = _ARGUABLE_TARGET if mark == "?" else 1.0, 1.0
        targets[head, DENIAL_OUTPUT], weights[head, DENIAL_OUTPUT] = mark == "!", 1.0
    return LabelTargets(targets, weights, np.concatenate(spans))
