"""Longest-match selection among the overlapping occurrences of terms in a token sequence."""

from collections.abc import Callable, Iterable


def select_longest_matches[Match](
    matches: Iterable[Match],
    get_range: Callable[[Match], tuple[int, int]],
    *,
    prefer_later: bool = True,
    is_valid: Callable[[Match], object] | None = None,
) -> list[Match]:
    """Return the `matches` that no longer one overlaps, in text order.

    `get_range` returns the start and the exclusive end of a match's tokens. Of two equally long matches the later
    is kept, which has the head of the phrase, unless `prefer_later` is False. `is_valid` is a costly test that is
    applied only to a match that would be kept.

    >>> select_longest_matches([(0, 2), (1, 4), (4, 5)], lambda match: match)
    [(1, 4), (4, 5)]
    """
    direction = -1 if prefer_later else 1
    ranges = [(*get_range(match), match) for match in matches]
    ranges.sort(key=lambda entry: (entry[0] - entry[1], direction * entry[0]))
    covered: set[int] = set()
    selected: dict[int, Match] = {}
    for start, end, match in ranges:
        if covered.isdisjoint(range(start, end)) and (is_valid is None or is_valid(match)):
            covered.update(range(start, end))
            selected[start] = match
    return [selected[start] for start in sorted(selected)]
