"""The network of the fact scorer in PyTorch, and its export to ONNX."""

import io
from pathlib import Path

import onnx
import torch
from passage_data import RELATION_COUNT, TrainingData, TrainingPassage
from transformers import AutoModel, AutoTokenizer

from termloom.extraction.facts.network_inputs import (
    FIRST_WORD_WINDOW,
    LAST_WORD_WINDOW,
    LEXICAL_FEATURE_COUNT,
    NetworkInputs,
    build_network_inputs,
)

LINK_COUNT = 6

_EMBEDDING_WIDTH, _WIDTH, _POINTER_WIDTH = 32, 64, 16
_NEIGHBOR_COUNT = 4
_PRETRAINED_ENCODER = "FacebookAI/roberta-base"


class FactModel(torch.nn.Module):
    """Bidirectional LSTMs over words and over sentences, then two convolutions over words and their ancestors.

    There are `feature_count` features.
    """

    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.embeddings = torch.nn.Parameter(0.1 * torch.randn(feature_count, _EMBEDDING_WIDTH))
        self.embedding_scale = 1.0
        self.words = torch.nn.LSTM(_WIDTH, _WIDTH // 2, bidirectional=True)
        self.summary = torch.nn.Linear(2 * _WIDTH, _WIDTH)
        self.sentences = torch.nn.LSTM(_WIDTH, _WIDTH // 2, bidirectional=True)
        self.context = torch.nn.Linear((1 + LINK_COUNT) * _WIDTH, 2 * _WIDTH)
        self.context_shift = torch.nn.Linear(2 * _WIDTH, _WIDTH)
        self.convolutions = torch.nn.ModuleList(torch.nn.Linear(_NEIGHBOR_COUNT * _WIDTH, _WIDTH) for _ in range(2))
        self.output = OutputLayer(_WIDTH)

    def compute_states(self, inputs: NetworkInputs) -> torch.Tensor:
        """Return the state of each word of `inputs`, which is the input of `output`."""
        table = self.embeddings.float() * self.embedding_scale
        groups = inputs.features.transpose(0, 1).split(LEXICAL_FEATURE_COUNT)
        embedded = torch.cat([_sum_embeddings(table, group) for group in groups], 1)
        states = run_lstm(self.words, embedded, inputs.word_grid, inputs.word_cells)
        bounds = select_rows(states, inputs.sentence_bounds.transpose(0, 1))
        summaries = self.summary(bounds.reshape(-1, 2 * _WIDTH)).tanh()
        neighbors = run_lstm(self.sentences, summaries, inputs.sentence_grid, inputs.sentence_cells)
        linked = select_rows(summaries, inputs.links).reshape(-1, LINK_COUNT * _WIDTH)
        contexts = self.context(torch.cat([neighbors, linked], 1)).relu()
        states = states + embedded + select_rows(self.context_shift(contexts), inputs.sentence_indexes)
        for convolution, indexes in zip(self.convolutions, _find_neighbors(inputs.heads), strict=True):
            window = select_rows(states, indexes).reshape(-1, _NEIGHBOR_COUNT * _WIDTH)
            states = states + convolution(window).relu()
        return states

    def forward(self, min_logit: torch.Tensor, *arrays: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Return the rows of the words that reach `min_logit` for some relation, their logits and boundary logits.

        `arrays` are the fields of `NetworkInputs`.
        """
        states = self.compute_states(NetworkInputs(*arrays))
        logits = self.output.relations(states)
        rows = (logits[:, :RELATION_COUNT].amax(1) >= min_logit).nonzero().reshape(-1)
        return rows, select_rows(logits, rows), *self.output.score_boundaries(states, rows)


def _sum_embeddings(table: torch.Tensor, features: torch.Tensor) -> torch.Tensor:
    """Return the sum of the rows of `table` for each column of `features`. In ONNX, MatMul is faster than ReduceSum."""
    row_count = int(features.shape[0])
    sums = torch.ones(1, row_count) @ select_rows(table, features).reshape(row_count, -1)
    return sums.reshape(-1, _EMBEDDING_WIDTH)


def _find_neighbors(heads: torch.Tensor) -> list[torch.Tensor]:
    """Return the indexes of the words that each convolution reads for each word, whose syntactic head is in `heads`.

    The first reads the word, its head and the adjacent words. The second reads the word and 3 of its ancestors.
    """
    words = torch.arange(heads.shape[0])
    previous, following = torch.cat([words[:1], words[:-1]]), torch.cat([words[1:], words[-1:]])
    grandparents = heads[heads]
    return [
        torch.stack([words, heads, previous, following], 1),
        torch.stack([words, heads, grandparents, grandparents[grandparents]], 1),
    ]


def run_lstm(lstm: torch.nn.LSTM, inputs: torch.Tensor, grid: torch.Tensor, cells: torch.Tensor) -> torch.Tensor:
    """Return the states of `lstm` for the rows of `inputs`, arranged by the `grid` and `cells` of `pack_sequences`."""
    padded = torch.cat([inputs, inputs.new_zeros(1, lstm.input_size)])
    return select_rows(lstm(select_rows(padded, grid))[0].reshape(-1, 2 * lstm.hidden_size), cells)


def select_rows(matrix: torch.Tensor, indexes: torch.Tensor) -> torch.Tensor:
    """Return `matrix[indexes]`. The gradient of `embedding` is much faster where indexes repeat."""
    return torch.nn.functional.embedding(indexes, matrix)


class OutputLayer(torch.nn.Module):
    """Scores word states of `width`. `relations` gives the relation logits, followed by the denial logit.

    A boundary is scored by a query and a key, and a bias for its distance.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        windows = (FIRST_WORD_WINDOW, LAST_WORD_WINDOW)
        self.relations = torch.nn.Linear(width, RELATION_COUNT + 1)
        self.queries = torch.nn.ModuleList(torch.nn.Linear(width, _POINTER_WIDTH) for _ in windows)
        self.keys = torch.nn.ModuleList(torch.nn.Linear(width, _POINTER_WIDTH) for _ in windows)
        self.distances = torch.nn.ModuleList(torch.nn.Linear(width, window) for window in windows)
        torch.nn.init.constant_(self.relations.bias, -5.0)

    def score_boundaries(
        self, states: torch.Tensor, rows: torch.Tensor, sentence_indexes: torch.Tensor | None = None
    ) -> list[torch.Tensor]:
        """Return the logits of the first and of the last word of a value at `rows` of `states`, by their distance.

        With the `sentence_indexes` of all words, the words outside a row's sentence are masked.
        """
        heads, outputs = select_rows(states, rows), []
        for query, key, distance, sign in zip(self.queries, self.keys, self.distances, (-1, 1), strict=True):
            targets = rows[:, None] + sign * torch.arange(distance.out_features)
            clamped = targets.clamp(0, states.shape[0] - 1)
            products = (select_rows(key(states), clamped) @ query(heads)[:, :, None]).squeeze(2)
            logits = products * _POINTER_WIDTH**-0.5 + distance(heads)
            if sentence_indexes is not None:
                is_outside = (targets != clamped) | (sentence_indexes[clamped] != sentence_indexes[rows, None])
                logits = logits.masked_fill(is_outside, -30)
            outputs.append(logits)
        return outputs


@torch.no_grad()
def initialize_word_embeddings(embeddings: torch.Tensor, feature_names: list[str], deviation: float) -> None:
    """Set the `embeddings` of the words in `feature_names` to the principal components of RoBERTa's embeddings.

    The components are scaled to the standard deviation `deviation`.
    """
    tokenizer = AutoTokenizer.from_pretrained(_PRETRAINED_ENCODER)
    table = AutoModel.from_pretrained(_PRETRAINED_ENCODER).get_input_embeddings().weight
    words = {index: name[5:] for index, name in enumerate(feature_names) if name.startswith("word=")}
    token_ids = (tokenizer.encode(f" {word}", add_special_tokens=False)[:8] or [3] for word in words.values())
    vectors = torch.stack([table[ids].mean(0) for ids in token_ids])
    components = torch.pca_lowrank(vectors, embeddings.shape[1], niter=6)[0]
    embeddings[list(words)] = deviation * components / components.std()


def build_tensors(passages: list[TrainingPassage]) -> NetworkInputs:
    """Return the inputs for `passages` as tensors."""
    return NetworkInputs(*map(torch.as_tensor, build_network_inputs([passage.encoded for passage in passages])))


@torch.no_grad()
def write_network(model: FactModel, data: TrainingData, path: Path) -> None:
    """Write `model` to `path` as ONNX, with 8-bit embeddings and the feature names of `data`."""
    example = (torch.tensor(-30.0), *build_tensors(data.passages[:1]))
    model.eval()
    model.embedding_scale = model.embeddings.abs().max().item() / 127
    quantized = (model.embeddings / model.embedding_scale).round().to(torch.int8)
    model.embeddings = torch.nn.Parameter(quantized, requires_grad=False)
    names, file = list(NetworkInputs._fields), io.BytesIO()
    axes = {name: {1 if name == "sentence_bounds" else 0: f"{name}_length"} for name in names}
    axes |= {name: {0: f"{name}_steps", 1: f"{name}_rows"} for name in ("word_grid", "sentence_grid")}
    output_names = ["rows", "logits", "first_logits", "last_logits"]
    axes |= {name: {0: "row_count"} for name in output_names}
    torch.onnx.export(
        model,
        example,
        file,
        input_names=["min_logit", *names],
        output_names=output_names,
        dynamic_axes=axes,
        do_constant_folding=False,  # ONNX Runtime converts the embeddings to floats when it loads the file
        dynamo=False,
    )
    exported = onnx.load_from_string(file.getvalue())
    onnx.helper.set_model_props(exported, {"feature_names": "\n".join(data.feature_names)})
    onnx.save(exported, path)
