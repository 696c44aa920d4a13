"""The states of chart items, and the transitions between them, which `transitions` compiles from the rules.

A chart item keeps its words and links in one flat sequence, its *operands*. Its `ItemState` says what each position
means. What a rule does to two items depends only on their states, so it is worked out once, as a `Transition`. That
refers to the operands of the first daughter, those of the second, and the coordinations that it makes, as one sequence.
"""

from collections.abc import Iterable
from typing import Any, Final

from termloom.grammar.leaves import LinkType
from termloom.grammar.rule_table import HeadSignature
from termloom.grammar.rules import GrammarRule

PendingPattern = tuple[int | None, int | None, int | None]
"""The variables of a pending link's head and dependent (None if bound), and that of the coordination it makes."""

NO_VARIABLE: Final = -1


class ItemState:
    """An item up to the identity of its words, with the cached transitions in which it is the last daughter.

    The operands are the words of each variable of `signature` that `is_bound` marks, and then each link of
    `pending_patterns` followed by its bound arguments. `category_id` is that of the signature's category, and
    `left_categories` has a nonzero byte at the id of each category that a rule can put before it. `head_variable` is
    the value of the feature `head`, or `NO_VARIABLE`.
    """

    category_id: int
    rank: int
    operand_count: int
    head_variable: int
    left_categories: bytes
    unary_transitions: tuple[Transition, ...]
    transitions_by_left: dict[ItemState, tuple[Transition, ...]]
    signature: HeadSignature
    is_bound: tuple[bool, ...]
    pending_patterns: tuple[PendingPattern, ...]

    def __init__(
        self,
        signature: HeadSignature,
        is_bound: tuple[bool, ...],
        pending_patterns: tuple[PendingPattern, ...],
        category_id: int,
        left_categories: bytes,
    ) -> None:
        self.signature, self.is_bound, self.pending_patterns = signature, is_bound, pending_patterns
        self.category_id, self.left_categories, self.rank = category_id, left_categories, signature.rank
        self.unary_transitions, self.transitions_by_left = (), {}
        self.operand_count = sum(is_bound) + sum([1 + pattern[:2].count(None) for pattern in pending_patterns])
        head = signature.head.get("head")
        self.head_variable = head if isinstance(head, int) else NO_VARIABLE

    def unpack(self, operands: Iterable[Any]) -> tuple[list[Any], list[tuple[Any, Any, Any, int | None]]]:
        """Return the value of each variable (None if unbound) and the pending links, read from `operands`.

        A pending link is the link, its head and dependent (words, or a variable), and the variable of a coordination.
        """
        stream = iter(operands)
        values = [next(stream) if is_bound else None for is_bound in self.is_bound]
        return values, [
            (next(stream), next(stream) if head is None else head, next(stream) if end is None else end, group)
            for head, end, group in self.pending_patterns
        ]


class LinkPlan:
    """The positions of a `link` that a transition binds, and of its `heads` and `dependents`.

    If it `is_coordination`, the concatenation of its arguments is appended to the operands.
    """

    link: int
    heads: int
    dependents: int
    is_coordination: bool

    def __init__(self, link: int, heads: int, dependents: int, is_coordination: bool) -> None:
        self.link, self.heads, self.dependents, self.is_coordination = link, heads, dependents, is_coordination


class Transition:
    """`rule`, with its `weight`, applied to daughters in given states. `rule` is None for a partial step.

    It binds `link_plans`, and `positions` are those of the operands of `mother`. `sources` has, for each variable of
    each daughter, the position of its words or else, as `~variable`, the variable of the mother that stands for it,
    which is past the mother's last if there is none.
    """

    mother: ItemState
    weight: float
    link_plans: tuple[LinkPlan, ...]
    positions: tuple[int, ...]
    rule: GrammarRule | None
    sources: tuple[tuple[int, ...], ...]

    def __init__(
        self,
        rule: GrammarRule | None,
        weight: float,
        mother: ItemState,
        link_plans: tuple[LinkPlan, ...],
        positions: tuple[int, ...],
        sources: tuple[tuple[int, ...], ...],
    ) -> None:
        self.rule, self.weight, self.mother = rule, weight, mother
        self.link_plans, self.positions, self.sources = link_plans, positions, sources


class LexicalPlan:
    """The `state` of an entry's item. Each of `operands` is the type of one of its links, or None for its word."""

    state: ItemState
    operands: tuple[LinkType | None, ...]

    def __init__(self, state: ItemState, operands: tuple[LinkType | None, ...]) -> None:
        self.state, self.operands = state, operands
