"""The items of a packed chart, and the backpointers to their derivations.

The operands of all items of a chart lie in one list, so an item has only an offset into it.
"""

from typing import Any

from termloom.grammar.item_states import ItemState, Transition
from termloom.grammar.leaves import Anchor, BoundLink, Leaf, WordLink

PendingLink = tuple[WordLink, Anchor | int, Anchor | int, int | None]
"""A link, its head and dependent (words, or the variables that will hold them), and the variable of a coordination."""


class Backpointer:
    """One application of `transition` to `left` and `right`. `score` is that of this step alone.

    The coordinations that it makes are the operands from `offset` on. `next` is the next backpointer of the same item.
    """

    score: float
    transition: Transition
    left: ChartItem
    right: ChartItem | None
    offset: int
    next: Backpointer | None

    def get_operand(self, position: int) -> Any:
        """Return the link or the words that the transition refers to by `position`."""
        left, right = self.left, self.right
        if position < left.state.operand_count:
            return left.operands[left.offset + position]
        position -= left.state.operand_count
        if right is None:
            return left.operands[self.offset + position]
        if position < right.state.operand_count:
            return left.operands[right.offset + position]
        return left.operands[self.offset + position - right.state.operand_count]

    def get_inside_score(self) -> float:
        """Return the score of the best derivation that ends with this step."""
        return (self.left.score if self.right is None else self.left.score + self.right.score) + self.score

    def list_bound_links(self) -> list[BoundLink]:
        """Return the links that this step binds."""
        return [
            (self.get_operand(plan.link), self.get_operand(plan.heads), self.get_operand(plan.dependents))
            for plan in self.transition.link_plans
        ]


class ChartItem:
    """A constituent from `start` to `end`, with all of its derivations packed. `backpointer` is that of the best.

    Its own operands are those of `operands` from `offset` on. A word's item has its `leaf`, and no backpointer. It
    `is_open` until the chart has kept or pruned it.
    """

    state: ItemState
    score: float
    start: int
    end: int
    offset: int
    operands: list[Any]
    backpointer: Backpointer | None
    leaf: Leaf | None
    is_open: bool

    def list_backpointers(self) -> list[Backpointer]:
        """Return the backpointers of all derivations, the best first."""
        backpointers: list[Backpointer] = []
        backpointer = self.backpointer
        while backpointer is not None:
            backpointers.append(backpointer)
            backpointer = backpointer.next
        return backpointers

    def add_backpointer(self, backpointer: Backpointer) -> None:
        """Add `backpointer`: in front if its derivation is the best so far, and else at the end."""
        last, score = self.backpointer, backpointer.get_inside_score()
        if last is None or score > self.score:
            self.score, self.backpointer, backpointer.next = score, backpointer, last
        else:
            while last.next is not None:
                last = last.next
            last.next, backpointer.next = backpointer, None

    def unpack_operands(self) -> tuple[list[Anchor | None], list[PendingLink]]:
        """Return the words of each variable (None if it is unbound), and the pending links."""
        return self.state.unpack(self.operands[self.offset : self.offset + self.state.operand_count])

    @property
    def cat(self) -> str:
        return self.state.signature.cat
