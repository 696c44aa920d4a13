"""Unpacking a chart: the best derivation of an item, its best readings, or all of its derivations."""

from collections.abc import Iterator, Sequence
from itertools import product
from operator import attrgetter
from typing import Final

from termloom.grammar.derivations import Branch, Derivation
from termloom.grammar.items import Backpointer, ChartItem
from termloom.grammar.leaves import Anchor, BoundLink, WordLink

_get_score: Final = attrgetter("score")


class ChartReading:
    """A derivation of `item` with its `score`: the step `backpointer` applied to the readings `left` and `right`.

    A word's reading has no backpointer.
    """

    score: float
    item: ChartItem
    backpointer: Backpointer | None
    left: ChartReading | None
    right: ChartReading | None

    def build_trees(self) -> tuple[Derivation, ...]:
        """Return the derivation tree alone in a tuple, or the first daughters of a rule if the item is partial."""
        if self.backpointer is None or self.left is None:
            assert self.item.leaf
            return (self.item.leaf,)
        trees = self.left.build_trees() + (() if self.right is None else self.right.build_trees())
        rule = self.backpointer.transition.rule
        return trees if rule is None else (Branch(rule, trees),)

    def list_bound_links(self) -> list[BoundLink]:
        """Return the links that the derivation binds, those of a daughter before those of its mother."""
        if self.backpointer is None or self.left is None:
            return []
        right_links = [] if self.right is None else self.right.list_bound_links()
        return self.left.list_bound_links() + right_links + self.backpointer.list_bound_links()


def _create_reading(
    item: ChartItem, backpointer: Backpointer | None, left: ChartReading | None, right: ChartReading | None
) -> ChartReading:
    reading: ChartReading = ChartReading.__new__(ChartReading)
    reading.item, reading.backpointer, reading.left, reading.right = item, backpointer, left, right
    if backpointer is None or left is None:
        reading.score = item.score
    else:
        reading.score = (left.score if right is None else left.score + right.score) + backpointer.score
    return reading


def get_best_reading(item: ChartItem) -> ChartReading:
    """Return the highest-scoring derivation of `item`."""
    best = item.backpointer
    if best is None:
        return _create_reading(item, None, None, None)
    right = None if best.right is None else get_best_reading(best.right)
    return _create_reading(item, best, get_best_reading(best.left), right)


def iter_all_readings(item: ChartItem) -> Iterator[ChartReading]:
    """Yield all derivations of `item`. There may be very many, so this is for the learner's short examples."""
    if item.leaf:
        yield get_best_reading(item)
    for backpointer in item.list_backpointers():
        right_readings = list(iter_all_readings(backpointer.right)) if backpointer.right else [None]
        for left, right in product(iter_all_readings(backpointer.left), right_readings):
            yield _create_reading(item, backpointer, left, right)


def rank_readings(items: Sequence[ChartItem], limit: int, margin: float) -> list[ChartReading]:
    """Return the best `limit` readings of `items` that score within `margin` of the best, best first.

    Derivations that bind the same links count as one reading.
    """
    if not items:
        return []
    best: ChartItem = items[0] if len(items) == 1 else max(items, key=_get_score)
    if limit == 1:
        return [get_best_reading(best)]
    min_score = best.score - margin
    memo: dict[ChartItem, list[ChartReading]] = {}
    candidates = [r for item in items if item.score >= min_score for r in _find_k_best(item, limit, margin, memo)]
    return _deduplicate_readings(candidates, limit, min_score)


def _has_alternative(item: ChartItem, margin: float) -> bool:
    """Return whether `item` has a derivation other than the best that scores within `margin` of it."""
    best = item.backpointer
    if best is None:
        return False
    other = best.next
    while other is not None:
        if other.get_inside_score() >= item.score - margin:
            return True
        other = other.next
    return _has_alternative(best.left, margin) or (best.right is not None and _has_alternative(best.right, margin))


def _find_k_best(
    item: ChartItem, limit: int, margin: float, memo: dict[ChartItem, list[ChartReading]]
) -> list[ChartReading]:
    readings: list[ChartReading] | None = memo.get(item)
    if readings is not None:
        return readings
    if not _has_alternative(item, margin):
        return memo.setdefault(item, [get_best_reading(item)])
    min_score = item.score - margin
    candidates: list[ChartReading] = []
    for backpointer in item.list_backpointers():
        if backpointer.get_inside_score() < min_score:
            continue
        for rank, left in enumerate(_find_k_best(backpointer.left, limit, margin, memo), 1):
            if backpointer.right is None:
                candidates.append(_create_reading(item, backpointer, left, None))
            else:  # the i-th of one daughter with the j-th of the other has i × j readings at least as good
                for right in _find_k_best(backpointer.right, limit, margin, memo)[: limit // rank]:
                    candidates.append(_create_reading(item, backpointer, left, right))
    return memo.setdefault(item, _deduplicate_readings(candidates, limit, min_score))


def _deduplicate_readings(readings: list[ChartReading], limit: int, min_score: float) -> list[ChartReading]:
    if len(readings) == 1:
        return readings
    readings.sort(key=_get_score, reverse=True)
    if not readings or readings[1].score < min_score:
        return readings[:1]
    unique_readings: dict[frozenset[int], ChartReading] = {}
    for reading in readings:
        if len(unique_readings) == limit or reading.score < min_score:
            break
        edges: list[int] = []
        _collect_edges(reading, edges)
        unique_readings.setdefault(frozenset(edges), reading)
    return list(unique_readings.values())


def _collect_edges(reading: ChartReading | None, edges: list[int]) -> None:
    """Append to `edges` a code of the attribute, the head's index and the dependent's of each edge of `reading`."""
    if reading is None or (backpointer := reading.backpointer) is None:
        return
    _collect_edges(reading.left, edges)
    _collect_edges(reading.right, edges)
    for plan in backpointer.transition.link_plans:
        link: WordLink = backpointer.get_operand(plan.link)
        heads: Anchor = backpointer.get_operand(plan.heads)
        dependents: Anchor = backpointer.get_operand(plan.dependents)
        if not link.link_type.is_edgeless:
            attribute_hash: int = hash(link.link_type.attribute)
            for head in heads:
                for dependent in dependents:
                    edges.append(attribute_hash ^ head.word << 16 ^ dependent.word)
