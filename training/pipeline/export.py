"""Export the layers of a trained pipeline as the three ONNX networks that `termloom.nlp.inference` runs.

    python training/pipeline/export.py src/termloom/nlp/model

A row's result must not depend on its batch, so every matrix product is exact. The large products have 8-bit inputs and
7-bit weights, whose pairs cannot saturate the 16-bit sums of processors without VNNI. The small ones have rounded
single-precision operands, whose sums are exact under 128 in any order.
"""

import argparse
from functools import reduce
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from termloom.nlp.arc_eager import MISSING_TOKEN_FLAG, ZERO_POINT
from termloom.nlp.parser_states import VALIDITY_CODE_COUNT, list_valid_moves
from termloom.nlp.spacy_files import LayerParameters, read_layers, read_transitions

CLIPPING_DEVIATIONS = 3.5
"""An 8-bit input covers this many standard deviations of its widest channel."""
MAX_WEIGHT = 64
PRODUCT_SCALE = 1 << 17
INPUT_SCALE, HIDDEN_SCALE = 256, 32
"""The factors of single-precision inputs before they are rounded. The parser's hidden units are large."""
VARIANCE_EPSILON = 1e-8
LAST_INDEX = np.array([np.iinfo(np.int64).max])


class GraphBuilder:
    """Builds an ONNX graph with the `inputs`, which map names to element types. Values are referred to by name."""

    def __init__(self, **inputs: int) -> None:
        self._inputs = [helper.make_tensor_value_info(name, type_id, None) for name, type_id in inputs.items()]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def add_node(self, operator: str, *operands: str | NDArray | np.generic, **attributes: object) -> str:
        """Add `operator` with `operands`, which are names or constants, and `attributes`. Return its output's name."""
        names = []
        for operand in operands:
            if not isinstance(operand, str):
                self._constants.append(numpy_helper.from_array(np.asarray(operand), f"c{len(self._constants)}"))
            names.append(operand if isinstance(operand, str) else self._constants[-1].name)
        self._nodes.append(helper.make_node(operator, names, [f"n{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def add_quantization(self, values: str, scale: float) -> str:
        """Return the name of `values` as 8-bit multiples of `scale`."""
        return self.add_node("QuantizeLinear", values, np.float32(scale), np.uint8(ZERO_POINT))

    def add_integer_product(self, inputs: str, scale: float, weights: NDArray, bias: NDArray) -> str:
        """Return the name of the affine map of `inputs`, quantized with `scale`. `weights` has a row per output."""
        weight_scales = (np.abs(weights).max(axis=1) / MAX_WEIGHT).astype(np.float32)
        integers = np.rint(weights.T / weight_scales).astype(np.int8)
        operands = (inputs, integers, np.float32(scale), weight_scales, np.uint8(ZERO_POINT), "", bias.astype("f"))
        return self.add_node("MatMulIntegerToFloat", *operands, domain="com.microsoft")

    def add_exact_product(self, scaled_inputs: str, scale: int, weights: NDArray) -> str:
        """Return the name of the linear map of inputs that were multiplied by `scale`, and are rounded here."""
        rounded_weights = np.rint(weights.T * (PRODUCT_SCALE // scale)) / PRODUCT_SCALE
        return self.add_node("MatMul", self.add_node("Round", scaled_inputs), rounded_weights.astype(np.float32))

    def add_maximum(self, pieces: list[str]) -> str:
        """Return the name of the elementwise maximum of `pieces`."""
        return reduce(lambda first, second: self.add_node("Max", first, second), pieces)

    def add_normalization(self, values: str, norm: LayerParameters) -> str:
        """Return the name of `values` after the layer normalization `norm`."""
        return self.add_node("LayerNormalization", values, norm["G"], norm["b"], epsilon=VARIANCE_EPSILON)

    def save_graph(self, path: Path, outputs: dict[str, int]) -> None:
        """Write the graph to `path`. `outputs` maps the names of its results to their element types."""
        results = [helper.make_tensor_value_info(name, type_id, None) for name, type_id in outputs.items()]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, results, self._constants)
        operator_sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=operator_sets, ir_version=9), path)


def compute_input_scale(norms: list[LayerParameters]) -> float:
    """Return the quantization step for the sum of the outputs of the layer normalizations `norms`."""
    deviations = np.sqrt(sum(np.square(norm["G"]) for norm in norms))
    return float(CLIPPING_DEVIATIONS * deviations.max() / ZERO_POINT)


def export_mixer(path: Path, maxout: LayerParameters, norm: LayerParameters) -> None:
    """Write to `path` the layers `maxout` and `norm`, which map a token's hashed vectors to its input vector."""
    graph = GraphBuilder(hashed_vectors=TensorProto.FLOAT)
    inputs = graph.add_node("Mul", "hashed_vectors", np.float32(INPUT_SCALE))
    pieces = [
        graph.add_node("Add", graph.add_exact_product(inputs, INPUT_SCALE, weights), bias)
        for weights, bias in zip(maxout["W"].swapaxes(0, 1), maxout["b"].T, strict=True)
    ]
    graph.save_graph(path, {graph.add_normalization(graph.add_maximum(pieces), norm): TensorProto.FLOAT})


def export_encoder(path: Path, layers: dict[str, list[LayerParameters]], tagger: LayerParameters) -> None:
    """Write to `path` the convolutions among `layers` and the `tagger`, which give 8-bit vectors and tag scores."""
    graph, norms = GraphBuilder(vectors=TensorProto.FLOAT), layers["layernorm"]
    vectors = "vectors"
    for depth, maxout in enumerate(layers["maxout"][1:], 1):
        scale = compute_input_scale(norms[:depth])
        middle = graph.add_quantization(vectors, scale)
        edge = np.full((1, len(maxout["W"])), ZERO_POINT, np.uint8)
        left = graph.add_node("Concat", edge, graph.add_node("Slice", middle, np.array([0]), np.array([-1])), axis=0)
        right = graph.add_node("Concat", graph.add_node("Slice", middle, np.array([1]), LAST_INDEX), edge, axis=0)
        inputs = graph.add_node("Concat", left, middle, right, axis=1)
        pieces = [
            graph.add_integer_product(inputs, scale, weights, bias)
            for weights, bias in zip(maxout["W"].swapaxes(0, 1), maxout["b"].T, strict=True)
        ]
        vectors = graph.add_node("Add", graph.add_normalization(graph.add_maximum(pieces), norms[depth]), vectors)
    outputs = graph.add_quantization(vectors, compute_input_scale(norms))
    tag_scores = graph.add_integer_product(outputs, compute_input_scale(norms), tagger["W"], tagger["b"])
    graph.save_graph(path, {outputs: TensorProto.UINT8, tag_scores: TensorProto.FLOAT})


def export_parser(path: Path, directory: Path, scale: float) -> None:
    """Write to `path` the scorer of transitions of the parser in `directory`, for vectors quantized with `scale`."""
    layers = read_layers(directory)
    (lower,), (upper, projection) = layers["precomputable_affine"], layers["linear"]
    # The projection is folded in. An extra input of each feature flags a missing token, and selects its padding.
    token_biases = lower["W"] @ projection["b"]
    padding = (lower["pad"][0] - token_biases) / (scale * (MISSING_TOKEN_FLAG - ZERO_POINT))
    weights = np.concatenate([lower["W"] @ projection["W"], padding[..., None]], axis=3).transpose(2, 1, 0, 3)
    biases = (lower["b"] + token_biases.sum(axis=0)).T
    graph = GraphBuilder(features=TensorProto.UINT8, validity_codes=TensorProto.INT64)
    pieces = [
        graph.add_integer_product("features", scale * HIDDEN_SCALE, piece.reshape(len(piece), -1), bias * HIDDEN_SCALE)
        for piece, bias in zip(weights, biases, strict=True)
    ]
    moves = [move for move, _ in read_transitions(directory)]
    is_valid = [np.isin(moves, list_valid_moves(code)) for code in range(VALIDITY_CODE_COUNT)]
    masked_biases = graph.add_node("Gather", np.where(is_valid, upper["b"], -np.inf), "validity_codes")
    scores = graph.add_exact_product(graph.add_maximum(pieces), HIDDEN_SCALE, upper["W"])
    graph.save_graph(path, {graph.add_node("Add", scores, masked_biases): TensorProto.FLOAT})


def main() -> None:
    """Write the networks into the pipeline's directory."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    layers = read_layers(directory / "tok2vec")
    export_mixer(directory / "mixer.onnx", layers["maxout"][0], layers["layernorm"][0])
    export_encoder(directory / "encoder.onnx", layers, read_layers(directory / "tagger")["softmax"][0])
    export_parser(directory / "parser.onnx", directory / "parser", compute_input_scale(layers["layernorm"]))


if __name__ == "__main__":
    main()
