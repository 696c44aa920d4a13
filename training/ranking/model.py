"""A log-linear model over decisions. Each option of a decision is a list of features; some are correct."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse


class DecisionOption(NamedTuple):
    """One option of a decision. A correct option should score at least `margin` above this one."""

    features: Sequence[str]
    is_correct: bool
    margin: float = 0.0


class TrainingDecision(NamedTuple):
    """A choice among `options`, with its `weight` in the loss."""

    options: Sequence[DecisionOption]
    weight: float = 1.0


def fit_weights(
    decisions: list[TrainingDecision],
    *,
    penalty: float,
    initial_weights: dict[str, float],
    is_adjustable: Callable[[str], bool] | None = None,
) -> dict[str, float]:
    """Return the feature weights that maximize the probability of the correct options in `decisions`.

    The search starts from `initial_weights`, with the L2 coefficient `penalty`. Negligible weights are
    dropped. With `is_adjustable`, only the features that it accepts change, and the penalty pulls them toward
    `initial_weights` instead of 0.
    """
    decisions = [d for d in decisions if len({option.is_correct for option in d.options}) == 2]
    options = [option for decision in decisions for option in decision.options]
    feature_counts = Counter(feature for option in options for feature in option.features)
    column = {feature: index for index, feature in enumerate(sorted(feature_counts))}
    ends = np.cumsum([0, *(len(option.features) for option in options)])
    columns = [column[feature] for option in options for feature in option.features]
    matrix = sparse.csr_matrix((np.ones(len(columns)), columns, ends), shape=(len(options), len(column)))
    matrix.sum_duplicates()
    transposed = matrix.T.tocsr()
    sizes = np.array([len(decision.options) for decision in decisions])
    first_rows = np.cumsum(sizes) - sizes
    weights = np.array([decision.weight for decision in decisions])
    margins = np.array([option.margin for option in options])
    correct_mask = np.where([option.is_correct for option in options], 0.0, -np.inf)
    initial = np.array([initial_weights.get(feature, 0.0) for feature in column])
    center = initial if is_adjustable else np.zeros_like(initial)
    adjustable_mask = np.array([not is_adjustable or is_adjustable(feature) for feature in column])

    def compute_softmax(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        max_scores = np.maximum.reduceat(scores, first_rows)
        exponentials = np.exp(scores - np.repeat(max_scores, sizes))
        total = np.add.reduceat(exponentials, first_rows)
        return max_scores + np.log(total), exponentials / np.repeat(total, sizes)

    def compute_loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ vector + margins
        (log_partition, model_probabilities), (correct_log_partition, target_probabilities) = (
            compute_softmax(scores),
            compute_softmax(scores + correct_mask),
        )
        gradient = transposed @ ((model_probabilities - target_probabilities) * np.repeat(weights, sizes))
        change = vector - center
        loss = weights @ (log_partition - correct_log_partition) + penalty / 2 * change @ change
        return loss, (gradient + penalty * change) * adjustable_mask

    result = optimize.minimize(compute_loss, initial, jac=True, method="L-BFGS-B", options={"maxiter": 70})
    fitted = (initial_weights if is_adjustable else {}) | dict(zip(column, result.x.tolist(), strict=True))
    return {feature: round(value, 2) for feature, value in fitted.items() if abs(value) >= 0.015}
