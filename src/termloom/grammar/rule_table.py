"""Rules compiled for the chart.

Heads are unified once for each rule and pair of signatures. The result is a `RulePlan`, which maps
each daughter's variables to slots. A rule with more than two daughters becomes a chain of binary steps
through partial categories.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from termloom.grammar.derivations import Bindings
from termloom.grammar.molecules import MoleculeHead, ValueCell, VariableNumbering
from termloom.grammar.rules import GrammarRule, rank_unary_categories

PARTIAL_PREFIX = "/"
"""Starts the name of a category that stands for the first daughters of a longer rule."""


@dataclass(slots=True, eq=False)
class HeadSignature:
    """A head up to the renaming of its variables, with the cached plans in which it is a daughter."""

    head: MoleculeHead
    cat: str
    rank: int
    variable_count: int
    unary_plans: tuple[RulePlan, ...] = ()
    plans_by_left: dict[HeadSignature, tuple[RulePlan, ...]] = field(default_factory=dict)


class RulePlan(NamedTuple):
    """`left[v]` is the slot of the first daughter's variable `v`. The first slots are the mother's variables.

    `rule` is None for a partial step.
    """

    rule: GrammarRule | None
    mother: HeadSignature
    left: tuple[int, ...]
    right: tuple[int, ...]
    slot_count: int
    weight: float


class RuleTable:
    """The binarized `rules`, indexed by their daughters' categories, with optional `weights`."""

    def __init__(self, rules: Sequence[GrammarRule], weights: Mapping[GrammarRule, float] | None = None) -> None:
        self._weights = weights or {}
        self._ranks = rank_unary_categories(rules)
        self._signatures: dict[MoleculeHead, HeadSignature] = {}
        self._steps: dict[tuple[str, ...], list[tuple[GrammarRule, GrammarRule | None]]] = defaultdict(list)
        for rule in rules:
            for step, completed_rule in _split_into_binary_steps(rule):
                self._steps[tuple(daughter.cat for daughter in step.daughters)].append((step, completed_rule))
        categories = dict.fromkeys(cat for mother, daughters in self.step_categories for cat in (mother, *daughters))
        self._category_ids = {cat: category_id for category_id, cat in enumerate(categories, 1)}
        self.category_count = len(categories) + 1
        self._left_categories: dict[str, bytes] = {}

    def intern_signature(self, head: MoleculeHead) -> HeadSignature:
        """Return the unique signature of `head`, creating it and its unary plans on first use."""
        if head not in self._signatures:
            signature = HeadSignature(head, head.cat, self._ranks.get(head.cat, 0), len(set(head.variables)))
            signature.unary_plans = self._build_plans((head,))
            self._signatures[head] = signature
        return self._signatures[head]

    @property
    def step_categories(self) -> list[tuple[str, tuple[str, ...]]]:
        """The categories of the mother and the daughters of each binarized rule."""
        return [(step.mother.cat, daughters) for daughters, steps in self._steps.items() for step, _ in steps]

    def get_category_id(self, cat: str) -> int:
        """Return the id of the category `cat`, which is below `category_count`, and 0 if no rule has the category."""
        return self._category_ids.get(cat, 0)

    def get_left_categories(self, cat: str) -> bytes:
        """Return a byte for each category id, which is nonzero if a rule has that category just before `cat`."""
        if cat not in self._left_categories:
            self._left_categories[cat] = bytes([0, *((left, cat) in self._steps for left in self._category_ids)])
        return self._left_categories[cat]

    def get_plans(self, left: HeadSignature, right: HeadSignature) -> tuple[RulePlan, ...]:
        """Return the plans that combine `left` with `right`, compiling them on first use."""
        if left not in right.plans_by_left:
            right.plans_by_left[left] = self._build_plans((left.head, right.head))
        return right.plans_by_left[left]

    def _build_plans(self, heads: tuple[MoleculeHead, ...]) -> tuple[RulePlan, ...]:
        plans = []
        for step, rule in self._steps.get(tuple(head.cat for head in heads), ()):
            if unified := _unify_heads(step, heads):
                mother, slot_indexes, slot_count = unified
                weight = self._weights.get(rule, 0.0) if rule else 0.0
                plans.append(
                    RulePlan(rule, self.intern_signature(mother), slot_indexes[0], slot_indexes[-1], slot_count, weight)
                )
        return tuple(plans)


@lru_cache(maxsize=4096)
def _split_into_binary_steps(rule: GrammarRule) -> tuple[tuple[GrammarRule, GrammarRule | None], ...]:
    def iter_steps() -> Iterator[tuple[GrammarRule, GrammarRule | None]]:
        daughters = rule.daughters
        while len(daughters) > 2:
            later_variables = {variable for head in (rule.mother, *daughters[2:]) for variable in head.variables}
            shared_variables = sorted(later_variables & {*daughters[0].variables, *daughters[1].variables})
            partial = MoleculeHead(
                f"{PARTIAL_PREFIX}{len(daughters)} {rule}", tuple((str(v), v) for v in shared_variables)
            )
            yield GrammarRule(partial, daughters[:2]), None
            daughters = (partial, *daughters[2:])
        yield GrammarRule(rule.mother, daughters), rule

    return tuple(iter_steps())


@lru_cache(maxsize=65536)
def _unify_heads(
    step: GrammarRule, heads: tuple[MoleculeHead, ...]
) -> tuple[MoleculeHead, tuple[tuple[int, ...], ...], int] | None:
    bindings = Bindings()

    def make_cell(owner: int, value: int | str) -> ValueCell:
        if isinstance(value, str):
            bindings.constants[(owner, value)] = value
        return owner, value

    for position, (pattern, head) in enumerate(zip(step.daughters, heads, strict=True)):
        head_features = dict(head.features)
        for feature, value in pattern.features:
            pattern_cell, head_cell = make_cell(-1, value), make_cell(position, head_features[feature])
            first, second = bindings.get_value(pattern_cell), bindings.get_value(head_cell)
            if isinstance(first, str) and isinstance(second, str) and first != second:
                return None
            bindings.bind(pattern_cell, head_cell)
    numbering = VariableNumbering()
    mother = numbering.build_head(
        step.mother.cat, ((f, bindings.get_value(make_cell(-1, v))) for f, v in step.mother.features)
    )
    slot_indexes = tuple(
        tuple(numbering[bindings.find((position, variable))] for variable in range(len(set(head.variables))))
        for position, head in enumerate(heads)
    )
    return mother, slot_indexes, len(numbering)
