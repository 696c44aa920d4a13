"""Fit the two rankers of `termloom align`, and report on the cases that were held out.

    python training/alignment/fit.py SHARED/data/ontologies WORK [--no-embeddings] [--errors]

Refit after any change to the features or to `meanings.txt`. `--errors` lists the mistakes in the training wordings.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from cases import TrainingCase, generate_cases
from scipy.optimize import minimize

from termloom.alignment.ranker import SAME, AlignmentRanker, get_weights_path
from termloom.nlp.embeddings import Embedder

HIDDEN_UNITS, WEIGHT_DECAY, MAX_ITERATIONS = 24, 35, 80
SAMPLE_WEIGHTS = {"lay": 4.0, "hidden": 0.7, "hidden lay": 1.4, "none": 4.0}


def fit_ranker(training_cases: list[TrainingCase]) -> AlignmentRanker:
    """Return a ranker that maximizes the total probability of the correct answers of each of `training_cases`."""
    features = np.vstack([case.features for case in training_cases])
    correct = np.vstack([case.correct for case in training_cases])
    mean, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 0.1)
    inputs = (features - mean) / scale
    sizes = np.array([len(case.features) for case in training_cases])
    starts = np.cumsum(sizes) - sizes
    unmatched = np.array([not case.correct.any() for case in training_cases])
    sample_weights = np.array([SAMPLE_WEIGHTS.get(case.query.kind, 1.0) for case in training_cases])
    shapes = [(features.shape[1], HIDDEN_UNITS), (HIDDEN_UNITS,), (HIDDEN_UNITS, 3), (3,)]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    decay_mask = np.concatenate([np.full(shape, len(shape) == 2).ravel() for shape in shapes])

    def unpack_parameters(parameters: np.ndarray) -> AlignmentRanker:
        parts = np.split(parameters.astype(np.float32), ends[:-1])
        return AlignmentRanker(*(part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)))

    def compute_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        network = unpack_parameters(parameters)
        activations = np.tanh(inputs @ network.hidden + network.hidden_bias)
        odds = np.exp((activations @ network.output + network.output_bias).astype(np.float64))
        total_odds = 1 + np.add.reduceat(odds.sum(axis=1), starts)
        correct_odds = unmatched + np.add.reduceat((odds * correct).sum(axis=1), starts)
        correct_scale, total_scale = (
            np.repeat(sample_weights / array, sizes)[:, None] for array in (correct_odds, total_odds)
        )
        output_gradient = (odds * (total_scale - correct * correct_scale)).astype(np.float32)
        hidden_gradient = (output_gradient @ network.output.T) * (1 - activations**2)
        gradients = (
            inputs.T @ hidden_gradient,
            hidden_gradient.sum(axis=0),
            activations.T @ output_gradient,
            output_gradient.sum(axis=0),
        )
        loss = (
            sample_weights @ np.log(total_odds / correct_odds) + WEIGHT_DECAY * (decay_mask * parameters) @ parameters
        )
        return loss, np.concatenate([array.ravel() for array in gradients]) + 2 * WEIGHT_DECAY * decay_mask * parameters

    initial_parameters = np.random.default_rng(0).normal(0, 0.1, ends[-1])
    network = unpack_parameters(
        minimize(compute_loss, initial_parameters, jac=True, method="L-BFGS-B", options={"maxiter": MAX_ITERATIONS}).x
    )
    hidden = network.hidden / scale[:, None]
    return network._replace(hidden=hidden, hidden_bias=network.hidden_bias - mean @ hidden)


def print_report(ranker: AlignmentRanker, cases: list[TrainingCase], *, errors: bool = False) -> None:
    """Print the accuracy and calibration of `ranker` on `cases`, and each mistake if `errors` is true."""
    outcomes_by_kind, calibration_bins = defaultdict(list), defaultdict(list)
    for case in cases:
        query = case.query
        if not len(case.features):
            outcomes_by_kind[query.kind].append((not query.target, False, False))
            continue
        probabilities = ranker.predict_probabilities(case.features)
        row, relation = np.unravel_index(probabilities.argmax(), probabilities.shape)
        probability, correct = probabilities[row, relation], case.correct[row, relation]
        is_success = (
            case.correct[row, SAME]
            if query.target and not query.hidden
            else correct
            if query.target
            else probability < 0.1
        )
        outcomes_by_kind[query.kind].append(
            (
                is_success,
                case.correct[:, SAME].any(),
                relation == SAME and probability >= 0.9 and case.can_be_exact[row],
            )
        )
        calibration_bins["same" if relation == SAME else "other", min(int(probability * 5), 4)].append(
            (probability, correct)
        )
        if errors and not is_success:
            expected_labels = [label for label, marks in zip(case.labels, case.correct, strict=True) if marks[SAME]]
            print(
                f"{query.text} -> {case.labels[row]} ({relation} {probability:.2f}), "
                f"not {expected_labels or query.target}"
            )
    for kind, rows in outcomes_by_kind.items():
        is_success, retrieved, exact = np.array(rows).T
        correct_exact_count = (is_success & retrieved & exact).sum()
        print(
            f"{kind:11} n={len(rows):4} right {is_success.mean():.3f} found {retrieved.mean():.3f} exact "
            f"{correct_exact_count}/{exact.sum()}"
        )
    for (relation, _), rows in sorted(calibration_bins.items()):
        print(f"{relation:5} n={len(rows):4} confidence %.2f right %.2f" % tuple(np.mean(rows, axis=0)))


def main() -> None:
    """Fit a ranker, write its weights and print the report."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ontologies", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--no-embeddings", action="store_true")
    parser.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    all_cases = list(generate_cases(options.ontologies, options.work, None if options.no_embeddings else Embedder()))
    training_cases = [case for case in all_cases if not case.query.held_out]
    ranker = fit_ranker([case for case in training_cases if len(case.features)])
    parts = {name: part.astype(float).round(4).tolist() for name, part in ranker._asdict().items()}
    get_weights_path(embeddings=not options.no_embeddings).write_text(json.dumps(parts) + "\n", "utf-8")
    if options.errors:
        print_report(ranker, [case for case in training_cases if case.query.kind in ("lay", "none")], errors=True)
    print("Held out:")
    print_report(ranker, [case for case in all_cases if case.query.held_out])


if __name__ == "__main__":
    main()
