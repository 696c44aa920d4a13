"""The Zipf-Mandelbrot law, by which the item of rank r is used C / (r + b) ** a times."""

from collections.abc import Iterable

import numpy as np

MIN_THRESHOLD = 2
_SAMPLE_COUNT = 60


def estimate_threshold(counts: Iterable[int]) -> int:
    """Fit the law to `counts`, and return its count at the rank where half of all occurrences are reached.

    This separates a domain's few frequent phrases from the many accidental ones, and grows with the corpus.
    """
    ordered = np.sort(np.fromiter(counts, float))[::-1]
    if len(ordered) < _SAMPLE_COUNT or ordered[0] <= MIN_THRESHOLD:
        return MIN_THRESHOLD
    ranks = np.arange(1, len(ordered) + 1)
    # Evenly spaced in the logarithm, or the tail's many ranks would outweigh the head.
    sampled = np.unique(np.geomspace(1, len(ordered), _SAMPLE_COUNT).astype(int)) - 1

    def fit_line(shift: float) -> tuple[float, float, float, float]:
        x, y = np.log(ranks[sampled] + shift), np.log(ordered[sampled])
        slope, intercept = np.polyfit(x, y, 1)
        return float(np.square(y - slope * x - intercept).sum()), shift, slope, intercept

    _, shift, slope, intercept = min(map(fit_line, [0, *np.geomspace(0.1, len(ordered) / 10, _SAMPLE_COUNT)]))
    expected = np.exp(intercept) * (ranks + shift) ** slope
    cumulative = np.cumsum(expected)
    return max(MIN_THRESHOLD, round(expected[np.searchsorted(cumulative, cumulative[-1] / 2)]))
