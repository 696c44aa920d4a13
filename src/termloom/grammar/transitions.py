"""Compilation of rule applications to the index operations of `item_states`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from termloom.grammar.item_states import ItemState, LexicalPlan, LinkPlan, Transition
from termloom.grammar.leaves import get_link_type
from termloom.grammar.molecules import MEMBER, LexicalEntry
from termloom.grammar.rule_table import HeadSignature, RulePlan, RuleTable
from termloom.grammar.rules import GrammarRule


class _Operand(NamedTuple):
    """A position in the operands. It stands for a link or for words while a transition is compiled."""

    position: int


class TransitionTable(RuleTable):
    """A rule table that compiles states and transitions on first use."""

    def __init__(self, rules: Sequence[GrammarRule], weights: dict[GrammarRule, float] | None = None) -> None:
        super().__init__(rules, weights)
        self.lexical_plans: dict[LexicalEntry, LexicalPlan] = {}
        self._states: dict[object, ItemState] = {}

    def compile_entry(self, entry: LexicalEntry) -> LexicalPlan:
        """Return the plan of `entry`, and cache it in `lexical_plans`."""
        head, body = entry.molecule
        signature, word = self.intern_signature(head), _Operand(0)
        members = [atom for atom in body if atom.attribute == MEMBER]
        concept = -1 if members else next((atom.subject for atom in body if atom.attribute == "isa"), -1)
        links: list[tuple[Any, ...]] = []
        if members:
            links.append((MEMBER, int(members[0].value), int(members[1].value), members[0].subject))
        for subject, attribute, value in body:
            if attribute not in ("isa", MEMBER):
                dependent = word if isinstance(value, str) or value == concept else value
                links.append((attribute, word if subject == concept else subject, dependent, None))
        state, positions = self._pack_item(
            signature,
            [word if variable == concept else None for variable in range(signature.variable_count)],
            [(_Operand(position), *link[1:]) for position, link in enumerate(links, 1)],
        )
        operands = [None, *(get_link_type(entry, link[0]) for link in links)]
        plan = self.lexical_plans[entry] = LexicalPlan(state, tuple(operands[position] for position in positions))
        return plan

    def compile_transitions(self, left: ItemState, right: ItemState) -> tuple[Transition, ...]:
        """Return the transitions that combine `left` with `right`, and cache them in `right.transitions_by_left`."""
        plans = self.get_plans(left.signature, right.signature)
        transitions = right.transitions_by_left[left] = self._compile_plans(plans, (left, right))
        return transitions

    def _compile_plans(self, plans: Sequence[RulePlan], daughters: tuple[ItemState, ...]) -> tuple[Transition, ...]:
        return tuple(filter(None, (self._compile_plan(plan, daughters) for plan in plans))) if plans else ()

    def _compile_plan(self, plan: RulePlan, daughters: tuple[ItemState, ...]) -> Transition | None:
        """Apply `plan` to placeholders for the operands of `daughters`. Return None if it binds a slot twice."""
        operand_count = sum(daughter.operand_count for daughter in daughters)
        placeholders = map(_Operand, range(operand_count))
        slots: list[_Operand | None] = [None] * plan.slot_count
        links = []
        for daughter, slot_indexes in zip(daughters, (plan.left, plan.right), strict=False):
            values, pending_links = daughter.unpack(placeholders)
            links += [(pending_link, slot_indexes) for pending_link in pending_links]
            for slot, value in zip(slot_indexes, values, strict=False):
                if value and slots[slot]:
                    return None
                slots[slot] = value or slots[slot]
        exposed_count, link_plans, still_pending = plan.mother.variable_count, [], []
        for (link, *arguments, group), slot_indexes in links:
            arguments = [(slots[slot_indexes[a]] or slot_indexes[a]) if isinstance(a, int) else a for a in arguments]
            group = None if group is None else slot_indexes[group]
            if open_slots := [argument for argument in arguments if isinstance(argument, int)]:
                # A slot that the mother does not expose stays empty, as the subject of a gerund does.
                if max(open_slots) < exposed_count:
                    still_pending.append((link, *arguments, None if group is None or group >= exposed_count else group))
                continue
            link_plans.append(LinkPlan(link.position, arguments[0].position, arguments[1].position, group is not None))
            if group is not None:
                slots[group], operand_count = _Operand(operand_count), operand_count + 1
        mother, positions = self._pack_item(plan.mother, slots[:exposed_count], still_pending)
        sources = tuple(
            tuple(operand.position if (operand := slots[slot]) else ~slot for slot in slot_indexes)
            for slot_indexes in (plan.left, plan.right)
        )
        return Transition(plan.rule, plan.weight, mother, tuple(link_plans), positions, sources)

    def _pack_item(
        self, signature: HeadSignature, values: Sequence[_Operand | None], pending_links: Sequence[tuple[Any, ...]]
    ) -> tuple[ItemState, tuple[int, ...]]:
        """Return the state of an item with `values` and `pending_links`, and the positions of its operands."""
        patterns = tuple(
            (head if isinstance(head, int) else None, dependent if isinstance(dependent, int) else None, group)
            for _, head, dependent, group in pending_links
        )
        key = (signature, tuple(value is not None for value in values), patterns)
        if (state := self._states.get(key)) is None:
            category_id, left_categories = self.get_category_id(signature.cat), self.get_left_categories(signature.cat)
            state = self._states[key] = ItemState(*key, category_id, left_categories)
            state.unary_transitions = self._compile_plans(signature.unary_plans, (state,))
        fields = (*values, *(part for link in pending_links for part in link))
        return state, tuple(part.position for part in fields if isinstance(part, _Operand))
