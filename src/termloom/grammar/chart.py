"""A packed bottom-up chart that checks the semantic constraints (C_i) at each rule application.

An item is a span, a head, and the part of its body that the rest of the sentence can still bind: the
words that its variables denote (several, where they are coordinated), and the atoms with an unbound
argument. All derivations that agree on those are packed into one item. Packing is lossless, since the
score of an atom depends only on its two words.

When a rule binds an atom's last argument, the scorer scores or rejects the atom. In *a virus that
persists*, the item for *persists* has the pending atom `persist.th=S`; the rule that attaches the
clause binds `S` to *virus*.

`transitions` compiles each rule application to index operations, and `span_filter` restricts each span's categories.

Work is bounded by a step count and never by time, so a sentence parses the same on any machine.
"""

from math import inf
from typing import Any, NamedTuple

from termloom.grammar.item_states import ItemState, LexicalPlan, Transition
from termloom.grammar.items import Backpointer, ChartItem
from termloom.grammar.leaves import REJECTED, Anchor, Leaf, WordLink
from termloom.grammar.molecules import LexicalEntry
from termloom.grammar.span_filter import AS_FIRST, AS_LAST, SpanFilter
from termloom.grammar.transitions import TransitionTable


class LinkScorer:
    """Scores or rejects each link as soon as both of its arguments are bound. This base class accepts every link."""

    def score_link(self, link: WordLink, heads: Anchor, dependents: Anchor) -> float:
        """Return the score of `link` between `heads` and `dependents`, or `REJECTED`."""
        return 0.0


class Beam(NamedTuple):
    """Pruning limits: for each span and category, keep `width` items within `margin` of the best score.

    The chart stops after `max_steps` rule applications.
    """

    width: float = inf
    margin: float = inf
    max_steps: int = 200_000


EXHAUSTIVE_BEAM = Beam()


class _ItemGroup:
    """The `items` with `state` that end at one index, and the `next` group that ends there."""

    state: ItemState
    items: list[ChartItem]
    next: _ItemGroup | None


class _Column:
    """The `first_group` of the finished items that end at one index.

    `cell` collects the items that start here and end at the column that is being filled.
    """

    first_group: _ItemGroup | None
    cell: list[ChartItem]


class Chart:
    """The chart of `leaves` under the rules in `table`, scored by `scorer` and pruned by `beam` and `span_filter`.

    `leaves` must be in the order of their ends, and a span filter serves one chart only. `items` lists every item that
    survived pruning, each after its daughters.
    """

    items: list[ChartItem]
    step_count: int
    _table: TransitionTable
    _lexical_plans: dict[LexicalEntry, LexicalPlan]
    _leaves: list[Leaf]
    _leaf_index: int
    _scorer: LinkScorer
    _beam: Beam
    _width: float
    _margin: float
    _max_steps: int
    _filter: SpanFilter | None
    _columns: list[_Column]
    _operands: list[Any]
    _coordinations: dict[Anchor, Anchor]

    def __init__(
        self,
        table: TransitionTable,
        leaves: list[Leaf],
        scorer: LinkScorer | None = None,
        beam: Beam = EXHAUSTIVE_BEAM,
        span_filter: SpanFilter | None = None,
    ) -> None:
        self.items, self.step_count, self._operands, self._coordinations = [], 0, [], {}
        self._table, self._lexical_plans, self._leaves, self._leaf_index = table, table.lexical_plans, leaves, 0
        self._scorer, self._beam, self._filter = LinkScorer() if scorer is None else scorer, beam, span_filter
        self._width, self._margin, self._max_steps = beam
        self._create_columns()
        for end in range(1, len(self._columns)):
            self._fill_column(end)

    def get_items(self, start: int, end: int) -> list[ChartItem]:
        """Return the items that span exactly the words from `start` to `end`."""
        items: list[ChartItem] = []
        group: _ItemGroup | None = self._columns[end].first_group if end < len(self._columns) else None
        while group is not None:
            items += [item for item in group.items if item.start == start]
            group = group.next
        return items

    def rebuild_unfiltered(self) -> Chart:
        """Return the chart of the same leaves with no span filter, which also has the phrases that no goal can use."""
        return Chart(self._table, self._leaves, self._scorer, self._beam)

    def _create_columns(self) -> None:
        self._columns = [_create_column()]
        for leaf in self._leaves:
            while len(self._columns) <= leaf.end:
                self._columns.append(_create_column())
            if self._filter is not None:
                self._filter.add_word(self._get_lexical_plan(leaf).state.category_id, leaf.start)

    def _get_lexical_plan(self, leaf: Leaf) -> LexicalPlan:
        plan = self._lexical_plans.get(leaf.lexeme.profile.entry)
        return self._table.compile_entry(leaf.entry) if plan is None else plan

    def _get_flags(self, state: ItemState, start: int, end: int) -> int:
        """Return the flags of the ways in which an item with `state` can be used from `start` to `end`."""
        return AS_FIRST | AS_LAST if self._filter is None else self._filter.get_flags(state.category_id, start, end)

    def _get_end_flags(self, state: ItemState, end: int) -> int:
        return AS_FIRST | AS_LAST if self._filter is None else self._filter.get_end_flags(state.category_id, end)

    def _fill_column(self, end: int) -> None:
        """Build all items that end at `end`, shortest first, so that each is complete before it is used."""
        min_start: int = 0 if self._filter is None else self._filter.open_column(end)
        while self._leaf_index < len(self._leaves) and self._leaves[self._leaf_index].end == end:
            self._add_lexical_item(self._leaves[self._leaf_index])
            self._leaf_index += 1
        for start in range(end - 1, -1, -1):
            cell = self._columns[start].cell
            if not cell:
                continue
            first_index = len(self.items)
            if self.step_count <= self._max_steps:
                self._close_cell(cell)
            cell.clear()
            for index in range(first_index, len(self.items)):
                item = self.items[index]
                if not start or self._get_end_flags(item.state, end) & AS_FIRST:
                    self._add_to_group(item)
                if start > min_start and self._get_flags(item.state, start, end) & AS_LAST:
                    self._extend_left(item, min_start)

    def _add_lexical_item(self, leaf: Leaf) -> None:
        plan = self._get_lexical_plan(leaf)
        if self._get_flags(plan.state, leaf.start, leaf.end):
            item, anchor = self._create_item(plan.state, leaf.start, leaf.end), (leaf,)
            item.leaf, item.score = leaf, leaf.score
            for link_type in plan.operands:
                self._operands.append(anchor if link_type is None else link_type.build_link(leaf))

    def _create_item(self, state: ItemState, start: int, end: int) -> ChartItem:
        """Add an item with no derivation to its cell, and return it. Its operands must be appended next."""
        item: ChartItem = ChartItem.__new__(ChartItem)  # compiled code would box the arguments of an `__init__`
        item.state, item.start, item.end, item.is_open = state, start, end, True
        item.operands, item.offset, item.backpointer, item.leaf = self._operands, len(self._operands), None, None
        self._columns[start].cell.append(item)
        return item

    def _add_to_group(self, item: ChartItem) -> None:
        """Index `item`, which can be a first daughter or a goal, in the column at its end."""
        last_group: _ItemGroup | None = None
        group: _ItemGroup | None = self._columns[item.end].first_group
        while group is not None:
            if group.state is item.state:
                group.items.append(item)
                return
            last_group, group = group, group.next
        group = _ItemGroup.__new__(_ItemGroup)
        group.state, group.items, group.next = item.state, [item], None
        if last_group is None:
            self._columns[item.end].first_group = group
        else:
            last_group.next = group
        if self._filter is not None:
            self._filter.add_phrase(item.state.category_id, item.end)

    def _extend_left(self, right: ChartItem, min_start: int) -> None:
        """Combine `right` with each item that ends where it starts, and itself starts at `min_start` or later."""
        group = self._columns[right.start].first_group
        while group is not None:
            if right.state.left_categories[group.state.category_id]:
                self._combine_group(group, right, min_start)
            group = group.next

    def _combine_group(self, group: _ItemGroup, right: ChartItem, min_start: int) -> None:
        transitions: tuple[Transition, ...] | None = right.state.transitions_by_left.get(group.state)
        if transitions is None:
            transitions = self._table.compile_transitions(group.state, right.state)
        for transition in transitions:
            if self._get_end_flags(transition.mother, right.end):
                self.step_count += len(group.items)
                for left in group.items:
                    if left.start >= min_start and self._get_flags(transition.mother, left.start, right.end):
                        self._apply_transition(transition, left, right)

    def _close_cell(self, cell: list[ChartItem]) -> None:
        """Append to `items` those of `cell` that survive pruning, with those of unary rules, lower ones first."""
        first_index = len(self.items)
        while (item := _find_next_item(cell)) is not None:
            item.is_open = False
            if item.leaf is not None or self._is_within_beam(item, first_index):
                self.items.append(item)
                for transition in item.state.unary_transitions:
                    if self._get_flags(transition.mother, item.start, item.end):
                        self._apply_transition(transition, item, None)

    def _is_within_beam(self, item: ChartItem, first_index: int) -> bool:
        """Return whether `item` survives beside those of its cell that are in `items`, from `first_index` on."""
        category_item_count: int = 0
        for index in range(first_index, len(self.items)):
            survivor = self.items[index]
            if survivor.state.category_id == item.state.category_id:
                category_item_count += 1
                if category_item_count >= self._width or item.score < survivor.score - self._margin:
                    return False
        return True

    def _apply_transition(self, transition: Transition, left: ChartItem, right: ChartItem | None) -> None:
        """Apply `transition` to `left` and `right`, unless one of its links is rejected. This is the inner loop."""
        backpointer: Backpointer = Backpointer.__new__(Backpointer)
        backpointer.transition, backpointer.left, backpointer.right = transition, left, right
        backpointer.score, backpointer.offset = transition.weight, len(self._operands)
        for plan in transition.link_plans:
            heads: Anchor = backpointer.get_operand(plan.heads)
            dependents: Anchor = backpointer.get_operand(plan.dependents)
            link_score = self._scorer.score_link(backpointer.get_operand(plan.link), heads, dependents)
            if link_score == REJECTED:
                return
            backpointer.score += link_score
            if plan.is_coordination:  # interned, so that operands can be compared by identity
                members = heads + dependents
                self._operands.append(self._coordinations.setdefault(members, members))
        for item in self._columns[left.start].cell:
            if item.state is transition.mother and item.leaf is None and _is_mother(item, backpointer):
                item.add_backpointer(backpointer)
                return
        item = self._create_item(transition.mother, left.start, left.end if right is None else right.end)
        for position in transition.positions:
            self._operands.append(backpointer.get_operand(position))
        item.add_backpointer(backpointer)


def _create_column() -> _Column:
    column: _Column = _Column.__new__(_Column)
    column.first_group, column.cell = None, []
    return column


def _is_mother(item: ChartItem, backpointer: Backpointer) -> bool:
    """Return whether `item` has the operands that `backpointer` gives its mother."""
    index = item.offset
    for position in backpointer.transition.positions:
        if item.operands[index] is not backpointer.get_operand(position):
            return False
        index += 1
    return True


def _find_next_item(cell: list[ChartItem]) -> ChartItem | None:
    """Return the best of the open items of `cell` whose category has the lowest rank, or None."""
    best: ChartItem | None = None
    for item in cell:
        if item.is_open and (
            best is None
            or item.state.rank < best.state.rank
            or (item.state.rank == best.state.rank and item.score >= best.score)
        ):
            best = item
    return best
