"""Which categories the chart may build on which spans.

Two tests apply. The grammar's is exact: a phrase is built only if some rule can use it, given the items that end
where it starts and the entries of the next word. The statistical parser's is approximate, and serves the first pass
only: a phrase must not close off a word from a dependent that the parser seldom gets wrong.

A *mask* has two flags for each category id, for one end of a span. A category is usable if both ends share a flag.
"""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Final

from termloom.core.hierarchy import find_reachable
from termloom.grammar.rule_table import RuleTable
from termloom.nlp.words import NO_HEAD, Word

AS_FIRST: Final = 1
"""The flag of a category that may be a first daughter."""
AS_LAST: Final = 2
"""The flag of a category that may be a last daughter."""

_RELIABLE_DEPS: Final = frozenset({"dobj", "pobj", "attr", "acomp", "agent"})
_INITIAL_ROW: Final = -3
_GOAL_START_ROW: Final = -2
_GOAL_END_ROW: Final = -1


class CategoryFilter:
    """The `masks` that the rules of `table` give, for a phrase whose category must be in `goals`.

    A mask is a row of `width` integers, each with the flags of 16 categories. For each category id there are two rows:
    for the spans that start after a phrase of that category, and for those that end before a word of it. The last rows
    are for the start of the whole phrase, and for the start and the end of a span that ends where a goal may.
    """

    masks: memoryview[int]
    width: int

    def __init__(self, table: RuleTable, goals: Collection[str]) -> None:
        get_id, category_ids = table.get_category_id, range(table.category_count)
        steps = [(get_id(mother), tuple(map(get_id, daughters))) for mother, daughters in table.step_categories]
        unary = _compute_closures(category_ids, [(mother, ids[0]) for mother, ids in steps if len(ids) == 1])
        first = _compute_closures(category_ids, [(mother, ids[0]) for mother, ids in steps])
        last = _compute_closures(category_ids, [(mother, ids[-1]) for mother, ids in steps])
        pairs, goal_ids = [ids for _, ids in steps if len(ids) == 2], set(map(get_id, goals))
        self.width, masks = table.category_count // 16 + 1, array("q")
        for category_id in category_ids:
            rights = {right for left, right in pairs if left == category_id}
            lefts = {left for left, right in pairs if category_id in first[right]}
            masks += self._build_mask(_merge_closures(rights, first), _merge_closures(rights, unary))
            masks += self._build_mask(_merge_closures(lefts, unary), _merge_closures(lefts, last))
        masks += self._build_mask(_merge_closures(goal_ids, first), set())
        masks += self._build_mask(_merge_closures(goal_ids, first), _merge_closures(goal_ids, unary))
        masks += self._build_mask(set(), _merge_closures(goal_ids, last))
        self.masks = memoryview(masks)

    def _build_mask(self, first_ids: set[int], last_ids: set[int]) -> array[int]:
        """Return the mask with `AS_FIRST` for the categories `first_ids`, and `AS_LAST` for `last_ids`."""
        mask = array("q", [0]) * self.width
        for flag, category_ids in ((AS_FIRST, first_ids), (AS_LAST, last_ids)):
            for category_id in category_ids:
                mask[category_id >> 4] |= flag << 2 * (category_id & 15)
        return mask


class SpanFilter:
    """The masks of one chart of `word_count` words, which grow from those in `categories` as the chart is filled.

    A goal ends at one of `goal_ends`. An item that ends at `end` starts at `min_starts[end]` or later; an empty list
    sets no bound. Each index has two masks: of the spans that start there, and of those that end there.
    """

    _masks: memoryview[int]
    _width: int
    _categories: CategoryFilter
    _goal_ends: Collection[int]
    _min_starts: list[int]

    def __init__(
        self, categories: CategoryFilter, word_count: int, goal_ends: Collection[int], min_starts: list[int]
    ) -> None:
        self._categories, self._goal_ends, self._min_starts = categories, goal_ends, min_starts
        self._width = categories.width
        self._masks = memoryview(array("q", bytes(16 * (word_count + 1) * self._width)))

    def add_word(self, category_id: int, start: int) -> None:
        """Allow the spans that a word of `category_id` at `start` can follow."""
        self._add_mask(2 * start + 1, 2 * category_id + 1)

    def add_phrase(self, category_id: int, end: int) -> None:
        """Allow the spans that can follow a phrase of `category_id` that ends at `end`."""
        self._add_mask(2 * end, 2 * category_id)

    def open_column(self, end: int) -> int:
        """Prepare for the spans that end at `end`, and return the first index at which one may start."""
        for index in range(self._width):
            self._masks[index] = 0
        if end in self._goal_ends:
            self._add_mask(0, _GOAL_START_ROW)
            self._add_mask(2 * end + 1, _GOAL_END_ROW)
        else:
            self._add_mask(0, _INITIAL_ROW)
        return self._min_starts[end] if self._min_starts else 0

    def get_end_flags(self, category_id: int, end: int) -> int:
        """Return the flags of `category_id` for any span that ends at `end`."""
        return self._masks[(2 * end + 1) * self._width + (category_id >> 4)] >> 2 * (category_id & 15) & 3

    def get_flags(self, category_id: int, start: int, end: int) -> int:
        """Return the flags of `category_id` for the span from `start` to `end`."""
        start_flags: int = self._masks[2 * start * self._width + (category_id >> 4)] >> 2 * (category_id & 15)
        return start_flags & self.get_end_flags(category_id, end)

    def _add_mask(self, row: int, category_row: int) -> None:
        for index in range(self._width):
            self._masks[row * self._width + index] |= self._categories.masks[category_row * self._width + index]


def compute_min_starts(words: Sequence[Word]) -> list[int]:
    """Return, for each end index in `words`, the first start of a span that keeps the reliable arcs possible.

    Where such an arc crosses the end, the span must exclude the word to which the arc's head attaches.
    """
    min_starts: list[int] = [0] * (len(words) + 1)
    for index, word in enumerate(words):
        head_index: int = word.head
        if head_index == NO_HEAD or head_index > index or not (word.dep in _RELIABLE_DEPS or word.text == "of"):
            continue
        head = words[head_index]
        while head.dep == "conj" and head.head != NO_HEAD:
            head = words[head.head]
        governor_index: int = head.head
        if governor_index != NO_HEAD and governor_index < head_index:
            for end in range(head_index + 1, index + 1):
                min_starts[end] = max(min_starts[end], governor_index + 1)
    return min_starts


def _compute_closures(category_ids: range, edges: Iterable[tuple[int, int]]) -> list[set[int]]:
    """Return, for each of `category_ids`, the ids that it reaches over zero or more `edges`."""
    successors = defaultdict(set)
    for source, target in edges:
        successors[source].add(target)
    return [find_reachable([category_id], successors.__getitem__) for category_id in category_ids]


def _merge_closures(category_ids: set[int], closures: list[set[int]]) -> set[int]:
    return set().union(*[closures[category_id] for category_id in category_ids])
