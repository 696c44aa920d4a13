"""Fit the shipped network to the labels and to the mean logits of one or more teachers, and write it as ONNX.

    python training/facts/student.py passages.pickle.xz src/termloom/extraction/facts/data/scorer.onnx teacher.npy

It needs PyTorch, `transformers` and `onnx`, and about 20 CPU minutes. The development passages are only scored.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from label_targets import build_label_targets
from model import FactModel, build_tensors, initialize_word_embeddings, select_rows, write_network
from muon import Muon
from passage_data import DENIAL_OUTPUT, TrainingData, TrainingPassage, format_development_scores, iter_batches
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from termloom.extraction.facts.network_inputs import FIRST_WORD_WINDOW, LAST_WORD_WINDOW, EncodedPassage

_BATCH_WORDS = 5000
_WORD_DROPOUT = 0.08
_LEARNING_RATE = 6e-3
_LABEL_SHARE = 0.4
"""The weight of a label in a target. The teachers have the remainder."""
_TEMPERATURE = 2.5
"""Softens the teachers' probabilities, so that the student also learns how unlikely each unlikely word is."""
_MIN_VALUE_LOGIT = -4.0
"""Below this logit of the teachers, a word is not a value: it has no boundary loss, and its sentence may be dropped."""


def build_targets(data: TrainingData, teacher_logits: np.ndarray) -> torch.Tensor:
    """Return a row for each word of `data`: its probabilities with the labels mixed in, then its `teacher_logits`."""
    logits = teacher_logits[:, : DENIAL_OUTPUT + 1]
    probabilities = torch.as_tensor(logits).sigmoid().numpy()
    for passage in data.select_passages("training", "synthetic"):
        labels = build_label_targets([passage], logits[passage.rows])
        shares = _LABEL_SHARE * labels.weights
        probabilities[passage.rows] += shares * (labels.probabilities - probabilities[passage.rows])
    return torch.as_tensor(np.hstack([probabilities, teacher_logits]))


def find_droppable_sentences(passage: TrainingPassage, is_value: np.ndarray, is_heading: np.ndarray) -> np.ndarray:
    """Return whether each sentence of `passage` has no value, is not a heading, and is not linked by another.

    `is_value` has an element for each word of the data, and `is_heading` for each feature.
    """
    features, _, lengths, links = passage.encoded
    is_required = np.logical_or.reduceat(
        is_value[passage.rows] | is_heading[features[:, -1]], lengths.cumsum() - lengths
    )
    is_required[links] = True
    return ~is_required


def drop_sentences(passage: TrainingPassage, is_droppable: np.ndarray) -> TrainingPassage:
    """Return `passage` without its facts, and without a random share of the sentences in `is_droppable`."""
    features, head_offsets, lengths, links = passage.encoded
    is_kept = ~is_droppable | (np.random.random(len(lengths)) > random.uniform(0.2, 1.0))
    words = np.repeat(is_kept, lengths)
    links = (is_kept.cumsum() - 1)[links[is_kept]]
    encoded = EncodedPassage(features[words], head_offsets[words], lengths[is_kept], links)
    return replace(passage, rows=passage.rows[words], encoded=encoded, facts=[])


def compute_distillation_loss(
    student: FactModel, passages: list[TrainingPassage], targets: torch.Tensor
) -> torch.Tensor:
    """Return the mean loss a word of `student` on `passages`, against the `targets` of `build_targets`."""
    inputs = build_tensors(passages)
    targets = select_rows(targets, torch.as_tensor(np.concatenate([p.rows for p in passages])))
    widths = [DENIAL_OUTPUT + 1, DENIAL_OUTPUT + 1, FIRST_WORD_WINDOW, LAST_WORD_WINDOW]
    probabilities, teacher_logits, *boundary_targets = targets.split(widths, 1)
    inputs.features[:, 0] *= torch.rand(len(targets)) > _WORD_DROPOUT
    states = student.compute_states(inputs)
    logits = student.output.relations(states)
    value_weights = probabilities[:, :DENIAL_OUTPUT].amax(1, keepdim=True)
    weights = pad(2 * value_weights + 0.002, (DENIAL_OUTPUT, 0), value=1.0)
    softened = (teacher_logits / _TEMPERATURE).sigmoid()
    loss = binary_cross_entropy_with_logits(logits, probabilities, weights, reduction="sum")
    loss += _TEMPERATURE * binary_cross_entropy_with_logits(logits / _TEMPERATURE, softened, weights, reduction="sum")
    rows = (teacher_logits[:, :DENIAL_OUTPUT].amax(1) > _MIN_VALUE_LOGIT).nonzero()[:, 0]
    boundary_logits = student.output.score_boundaries(states, rows, inputs.sentence_indexes)
    for predicted, expected in zip(boundary_logits, boundary_targets, strict=True):
        loss -= 0.7 * (predicted.log_softmax(1) * expected[rows].softmax(1) * value_weights[rows]).sum()
    return loss / len(targets)


def fit_student(student: FactModel, data: TrainingData, teacher_logits: np.ndarray, epoch_count: int) -> None:
    """Fit `student` to `teacher_logits` and the labels of `data`, for `epoch_count` epochs.

    Half of the passages lose sentences without a value, so that the student does not depend on such sentences.
    """
    passages, targets = data.select_passages("training", "synthetic", "unlabelled"), build_targets(data, teacher_logits)
    is_value = teacher_logits[:, :DENIAL_OUTPUT].max(1) > _MIN_VALUE_LOGIT
    is_heading = np.array([name.startswith("layout=") and "heading" in name for name in data.feature_names])
    droppable = {passage: find_droppable_sentences(passage, is_value, is_heading) for passage in passages}
    matrices = {n: p for n, p in student.named_parameters() if p.ndim == 2 and not n.startswith(("embed", "output"))}
    others = [parameter for name, parameter in student.named_parameters() if name not in matrices]
    optimizers = [
        Muon(list(matrices.values()), weight_decay=0.03),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.03, fused=True),
    ]
    for epoch in range(epoch_count):
        shuffled = random.sample(passages, len(passages))
        shuffled = [drop_sentences(p, droppable[p]) if random.random() < 0.5 else p for p in shuffled]
        batches, total_loss = list(iter_batches(shuffled, _BATCH_WORDS)), 0.0
        for step, batch in enumerate(batches):
            progress = (epoch + (step + 0.5) / len(batches)) / epoch_count
            (loss := compute_distillation_loss(student, batch, targets)).backward()
            total_loss += loss.detach()
            torch.nn.utils.clip_grad_norm_(student.parameters(), 0.25)
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(progress / 0.02, 1 - progress)
                optimizer.step()
                optimizer.zero_grad()
        print(f"epoch {epoch + 1}: loss {total_loss / len(batches):.4f}", flush=True)


@torch.no_grad()
def predict_development_logits(student: FactModel, data: TrainingData) -> np.ndarray:
    """Return a row for each word of `data`: the logits of `student` in the development passages, and 0 elsewhere."""
    logits = np.zeros((data.word_count, DENIAL_OUTPUT + 1), np.float32)
    for passage in data.select_passages("development"):
        logits[passage.rows] = student.output.relations(student.compute_states(build_tensors([passage]))).numpy()
    return logits


def main() -> None:
    """Fit the network as the command line says, write it and print its development scores."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("teachers", type=Path, nargs="+")
    parser.add_argument("--epochs", type=int, default=12)
    arguments = parser.parse_args()
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    data = TrainingData(arguments.data)
    teacher_logits = sum(np.load(path).astype(np.float32) for path in arguments.teachers) / len(arguments.teachers)
    student = FactModel(len(data.feature_names))
    initialize_word_embeddings(student.embeddings, data.feature_names, 0.3)
    fit_student(student, data, teacher_logits, arguments.epochs)
    print(format_development_scores(data, predict_development_logits(student, data)))
    write_network(student, data, arguments.output)


if __name__ == "__main__":
    main()
