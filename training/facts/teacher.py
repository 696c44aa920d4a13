"""Fit a wide network to the labelled and the synthetic passages, and write its logits for all passages.

    python training/facts/teacher.py passages.pickle.xz teacher.npy

It needs PyTorch and `transformers`, and about 15 CPU minutes. The development passages are only scored.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from label_targets import build_label_targets
from model import LINK_COUNT, OutputLayer, build_tensors, initialize_word_embeddings, run_lstm, select_rows
from passage_data import TrainingData, TrainingPassage, format_development_scores, iter_batches
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from termloom.extraction.facts.network_inputs import LEXICAL_FEATURE_COUNT, NetworkInputs

_EMBEDDING_WIDTH, _WIDTH = 64, 128
_DROPOUT, _WORD_DROPOUT = 0.25, 0.15
_BATCH_WORDS = 1800
_SYNTHETIC_PASSAGES_PER_EPOCH = 2000


class Teacher(torch.nn.Module):
    """Three bidirectional LSTMs: over words, over sentences, and over words with their sentence's context.

    There are `feature_count` features.
    """

    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.embeddings = torch.nn.Parameter(0.1 * torch.randn(feature_count, _EMBEDDING_WIDTH))
        self.words = torch.nn.LSTM(2 * _EMBEDDING_WIDTH, _WIDTH // 2, bidirectional=True)
        self.summary = torch.nn.Linear(2 * _WIDTH, _WIDTH)
        self.sentences = torch.nn.LSTM(_WIDTH, _WIDTH // 2, bidirectional=True)
        self.context = torch.nn.Linear((1 + LINK_COUNT) * _WIDTH, _WIDTH)
        self.context_shift = torch.nn.Linear(_WIDTH, _WIDTH)
        self.mixer = torch.nn.Linear(2 * _WIDTH + _EMBEDDING_WIDTH, _WIDTH)
        self.values = torch.nn.LSTM(_WIDTH, _WIDTH // 2, bidirectional=True)
        self.output = OutputLayer(_WIDTH)
        self._mask = torch.ones(0)

    def forward(self, inputs: NetworkInputs) -> list[torch.Tensor]:
        """Return the relation logits and the two boundary logits of all words of `inputs`."""
        groups = inputs.features.split(LEXICAL_FEATURE_COUNT, 1)
        lexical, positional = (select_rows(self.embeddings, group).sum(1).tanh() for group in groups)
        word_layout = inputs.word_grid, inputs.word_cells
        states = run_lstm(self.words, self._drop(torch.cat([lexical, positional], 1)), *word_layout)
        dropped = self._drop(states)
        summaries = self.summary(select_rows(dropped, inputs.sentence_bounds.T).flatten(1)).tanh()
        neighbors = run_lstm(self.sentences, self._drop(summaries), inputs.sentence_grid, inputs.sentence_cells)
        contexts = self.context(self._drop(torch.cat([neighbors, select_rows(summaries, inputs.links).flatten(1)], 1)))
        shifts = select_rows(self.context_shift(contexts.tanh()), inputs.sentence_indexes)
        mixed = self.mixer(torch.cat([dropped, select_rows(dropped, inputs.heads), lexical], 1)) + shifts
        states = self._drop(run_lstm(self.values, self._drop(mixed.tanh()), *word_layout) + states)
        boundary_logits = self.output.score_boundaries(states, torch.arange(len(states)), inputs.sentence_indexes)
        return [self.output.relations(states), *boundary_logits]

    def _drop(self, inputs: torch.Tensor) -> torch.Tensor:
        """Apply dropout. Drawing a mask costs as much as the LSTM, so it is cut from a stored one."""
        if not self.training:
            return inputs
        if len(self._mask) < 2 * inputs.numel():
            self._mask = torch.dropout(torch.ones(2 * inputs.numel()), _DROPOUT, True)
        start = random.randrange(len(self._mask) - inputs.numel())
        return inputs * self._mask[start : start + inputs.numel()].view_as(inputs)


def compute_label_loss(passages: list[TrainingPassage], outputs: list[torch.Tensor]) -> torch.Tensor:
    """Return the summed loss of the teacher's `outputs` on the labels of `passages`."""
    logits, first_logits, last_logits = outputs
    targets, weights, spans = map(torch.as_tensor, build_label_targets(passages, logits.detach().numpy()))
    loss = binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
    heads, firsts, lasts = spans.T
    for boundary_logits, distances in ((first_logits, heads - firsts), (last_logits, lasts - heads)):
        distances = distances.clamp(max=boundary_logits.shape[1] - 1)
        loss = loss + 0.5 * cross_entropy(boundary_logits[heads], distances, reduction="sum")
    return loss


def fit_teacher(teacher: Teacher, data: TrainingData, epoch_count: int) -> None:
    """Fit `teacher` for `epoch_count` epochs on the training passages of `data` and samples of the synthetic ones."""
    training, synthetic = data.select_passages("training"), data.select_passages("synthetic")
    batches = []
    for _ in range(epoch_count):
        passages = training + random.sample(synthetic, min(_SYNTHETIC_PASSAGES_PER_EPOCH, len(synthetic)))
        batches += iter_batches(random.sample(passages, len(passages)), _BATCH_WORDS)
    optimizer = torch.optim.AdamW(teacher.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, len(batches), pct_start=0.05, cycle_momentum=False)
    for batch in batches:
        inputs = build_tensors(batch)
        inputs.features[:, 0] *= torch.rand(len(inputs.heads)) > _WORD_DROPOUT
        (compute_label_loss(batch, teacher(inputs)) / 500).backward()
        torch.nn.utils.clip_grad_norm_(teacher.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


@torch.no_grad()
def predict_logits(teacher: Teacher, data: TrainingData) -> np.ndarray:
    """Return a row for each word of `data`: the relation and denial logits of `teacher`, then its boundary logits."""
    teacher.eval()
    batches = iter_batches(data.passages, _BATCH_WORDS)
    return torch.cat([torch.cat(teacher(build_tensors(batch)), 1).half() for batch in batches]).numpy()


def main() -> None:
    """Fit the teacher as the command line says, write its logits and print its development scores."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    torch.manual_seed(arguments.seed)
    torch.set_flush_denormal(True)
    data = TrainingData(arguments.data)
    teacher = Teacher(len(data.feature_names))
    initialize_word_embeddings(teacher.embeddings, data.feature_names, 0.25)
    fit_teacher(teacher, data, arguments.epochs)
    np.save(arguments.output, logits := predict_logits(teacher, data))
    print(format_development_scores(data, logits))


if __name__ == "__main__":
    main()
