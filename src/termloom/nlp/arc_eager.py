"""spaCy's greedy arc-eager dependency parser, which scores the states of all sentences of a batch in lockstep."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from termloom.nlp.onnx_sessions import open_session
from termloom.nlp.parser_states import ParserStates
from termloom.nlp.spacy_files import read_transitions
from termloom.nlp.words import NO_HEAD

LIFT_SEPARATOR = "||"
"""In the label of an arc that was lifted to make a tree projective, precedes the label of the true head."""
ZERO_POINT = 128
"""The 8-bit value that stands for 0."""
MISSING_TOKEN_FLAG = 255
"""The value of the extra input of a missing token."""


class ArcEagerParser:
    """The parser of the spaCy pipeline in `directory`. `labels` has the arc label of each transition id."""

    def __init__(self, directory: Path) -> None:
        transitions = read_transitions(directory / "parser")
        self._moves, self.labels = [move for move, _ in transitions], [label for _, label in transitions]
        self._scorer = open_session(directory / "parser.onnx")

    def parse_sentences(self, vectors: NDArray[np.uint8], starts: list[int], ends: list[int]) -> ParserStates:
        """Return the final states, which have the head of each row of `vectors`.

        Each sentence has the rows from one of `starts`, which are positive, to the corresponding one of `ends`.
        """
        inputs = np.full((len(vectors), vectors.shape[1] + 1), ZERO_POINT, np.uint8)
        inputs[1:, :-1], inputs[0, -1] = vectors[1:], MISSING_TOKEN_FLAG
        states = ParserStates(len(inputs), starts, ends, self._moves)
        validity_codes, features = np.asarray(states.validity_codes), np.reshape(states.features, (len(starts), -1))
        while count := states.count:
            rows = inputs.take(features[:count], axis=0).reshape(count, -1)
            (scores,) = self._scorer.run(None, {"features": rows, "validity_codes": validity_codes[:count]})
            states.apply_transitions(scores.argmax(axis=1).tolist())
        return states


def lower_lifted_arcs(heads: list[int], deps: list[str]) -> tuple[list[int], list[str]]:
    """Return `heads` and `deps` with each lifted token under its head's nearest descendant with the right label."""
    heads, deps = heads.copy(), deps.copy()
    for index, dep in enumerate(deps):
        deps[index], _, head_dep = dep.partition(LIFT_SEPARATOR)
        ancestors = [heads[index]] if head_dep and heads[index] != NO_HEAD else []
        for ancestor in ancestors:
            children = [child for child, head in enumerate(heads) if head == ancestor and child != index]
            if matches := [child for child in children if deps[child] == head_dep]:
                heads[index] = matches[0]
                break
            ancestors += children
    return heads, deps
