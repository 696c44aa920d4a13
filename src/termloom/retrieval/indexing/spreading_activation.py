"""Constrained spreading activation. The TeSSI paper gives no formula, so the four standard constraints are
used.

Distance: activation travels at most `PULSE_COUNT` arcs. Fan-out: a concept divides its output among its
arcs, and sends at most `MAX_SPREAD_FRACTION` of its level. Threshold: a concept with a very low level
does not fire. Path: input is scaled by specificity, so *disease* does not accumulate activation from
every disease.
"""

from collections.abc import Callable
from typing import NamedTuple

from termloom.retrieval.indexing.concept_graph import ConceptGraph

PULSE_COUNT = 2
MAX_SPREAD_FRACTION = 0.5
_FIRING_THRESHOLD = 0.02


class Activation(NamedTuple):
    """The final `levels`, and the output that each concept `sent` in the last pulse along an arc of strength 1."""

    levels: dict[str, float]
    sent: dict[str, float]


def spread_activation(
    graph: ConceptGraph, get_input_gain: Callable[[str], float], *, pulses: int = PULSE_COUNT
) -> Activation:
    """Spread the weights of `graph` along its arcs for `pulses` rounds. `get_input_gain` scales each concept's
    input.
    """
    output_fractions = {
        concept_id: MAX_SPREAD_FRACTION / max(sum(arcs.values()), 1.0) for concept_id, arcs in graph.arcs.items()
    }
    levels, sent = graph.weights, dict.fromkeys(graph.weights, 0.0)
    for _ in range(pulses):
        min_level = _FIRING_THRESHOLD * max(levels.values(), default=0.0)
        sent = {
            concept_id: level * output_fractions[concept_id] if level >= min_level else 0.0
            for concept_id, level in levels.items()
        }
        levels = {
            concept_id: initial_level
            + get_input_gain(concept_id)
            * sum([sent[other_id] * strength for other_id, strength in graph.arcs[concept_id].items()])
            for concept_id, initial_level in graph.weights.items()
        }
    return Activation(levels, sent)
