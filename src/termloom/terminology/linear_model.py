"""The parts that the linear models of linking share: their weight files, and features of numeric values."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from pathlib import Path

import msgspec


def sum_weights(path: Path, features: Iterable[str]) -> float:
    """Return the log odds that `features` contribute to the model whose weights are in the JSON file `path`."""
    return round(sum(map(load_weights(path).get, features, repeat(0.0))), 2)


def list_threshold_features(name: str, value: float, thresholds: tuple[float, ...]) -> Sequence[str]:
    """Return a feature called `name` for each of the ascending `thresholds` that `value` reaches."""
    return _format_threshold_features(name, thresholds)[: bisect(thresholds, value)]


@cache
def _format_threshold_features(name: str, thresholds: tuple[float, ...]) -> tuple[str, ...]:
    return tuple(f"{name}>={threshold}" for threshold in thresholds)


@cache
def load_weights(path: Path) -> dict[str, float]:
    """Return the weights in the JSON file `path`, by feature name. The result is cached."""
    return msgspec.json.decode(path.read_bytes(), type=dict[str, float])
