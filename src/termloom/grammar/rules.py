"""Grammar rules with their compositional constraints, and what makes a set of them well-founded."""

from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from termloom.core.errors import TermloomError
from termloom.grammar.molecules import MoleculeHead, VariableNumbering


class GrammarError(TermloomError):
    """A lexicon, example or rule that cannot be used."""


class GrammarRule(NamedTuple):
    """`n[head=A nr=B] -> a[mod=A] n[head=A nr=B]`. The shared variables and the constants are the constraint C_c.

    A rule adds no atom of its own: the mother's body is the daughters' bodies, one after the other.
    """

    mother: MoleculeHead
    daughters: tuple[MoleculeHead, ...]

    def __str__(self) -> str:
        return f"{self.mother} -> {' '.join(map(str, self.daughters))}"


def make_rule(mother: MoleculeHead, daughters: Sequence[MoleculeHead]) -> GrammarRule:
    """Return the rule `mother -> daughters` in canonical form.

    Variables are numbered in order, and a daughter's feature that constrains nothing is dropped.
    """
    use_counts = Counter(variable for head in (mother, *daughters) for variable in head.variables)
    numbering = VariableNumbering()
    return GrammarRule(
        numbering.build_head(*mother),
        tuple(
            numbering.build_head(cat, ((f, v) for f, v in features if use_counts[v] != 1))  # type: ignore[index]
            for cat, features in daughters
        ),
    )


def rank_unary_categories(rules: Iterable[GrammarRule]) -> dict[str, int]:
    """Rank the categories so that the mother of each unary rule in `rules` is above its daughter.

    Raises `GrammarError` if the unary rules form a cycle.
    """
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for rule in rules:
        if len(rule.daughters) == 1:
            sorter.add(rule.mother.cat, rule.daughters[0].cat)
    try:
        return {cat: rank for rank, cat in enumerate(sorter.static_order(), 1)}
    except CycleError as error:
        raise GrammarError(f"The grammar is not well-founded: {' -> '.join(error.args[1][::-1])} is a cycle.") from None


def check_well_founded(rules: Sequence[GrammarRule], lexical_categories: Iterable[str]) -> None:
    """Raise `GrammarError` unless `rules` are well-founded over `lexical_categories`.

    Each category must have a rule whose daughters are words or rank lower, and no chain of unary rules
    may form a cycle.
    """
    rank_unary_categories(rules)
    grounded = set(lexical_categories)
    while newly_grounded := {r.mother.cat for r in rules if all(d.cat in grounded for d in r.daughters)} - grounded:
        grounded |= newly_grounded
    if ungrounded := sorted({head.cat for rule in rules for head in (rule.mother, *rule.daughters)} - grounded):
        raise GrammarError(f"The grammar is not well-founded: no rule builds {', '.join(ungrounded)} from words alone.")
