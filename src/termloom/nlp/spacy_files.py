"""Readers of a saved spaCy pipeline that do not import spaCy, which takes seconds to load."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import json, msgpack

LayerParameters = dict[str, Any]
"""The arrays and the attributes of a thinc layer, by name."""


def read_layers(component_directory: Path) -> dict[str, list[LayerParameters]]:
    """Return the layers of the component in `component_directory` by type, each list in breadth-first order."""
    model = msgpack.decode((component_directory / "model").read_bytes())
    layers = defaultdict(list)
    for node, attributes, arrays in zip(model["nodes"], model["attrs"], model["params"], strict=True):
        parameters = {name: msgpack.decode(value) for name, value in attributes.items()}
        for name, array in arrays.items():
            parameters[name] = np.frombuffer(array[b"data"], array[b"type"]).reshape(array[b"shape"])
        layers[node["name"]].append(parameters)
    return layers


def read_tags(tagger_directory: Path) -> list[str]:
    """Return the tag of each output of the tagger in `tagger_directory`."""
    return list(json.decode((tagger_directory / "cfg").read_bytes())["labels"])


def read_transitions(parser_directory: Path) -> list[tuple[int, str]]:
    """Return the move and the arc label of each output of the parser in `parser_directory`."""
    counts_by_move = json.decode(msgpack.decode((parser_directory / "moves").read_bytes())["moves"])
    return [
        (int(move), label)
        for move, counts in sorted(counts_by_move.items())
        for _, label in sorted(zip(counts.values(), counts, strict=True), reverse=True)
    ]
