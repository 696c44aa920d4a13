"""The OKR of one definition: trees whose words are not yet resolved to concepts."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

RELATIVE = "relative"
"""The role of an arc from a noun to a clause that describes it."""
HEDGE_SEPARATOR = ", "
"""Between two hedges, as in the `often, or` of *often affects the hips or knees*."""


class Modality(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """The negation, hedge and modal verb of a statement.

    `hedge` is the word that weakens it, and `alternative` names the *or* of which it is a disjunct.
    """

    negated: bool = False
    hedge: str = ""
    modal: str = ""
    alternative: str = ""

    @property
    def status(self) -> str:
        """The status's local name in the `okr:` namespace, such as `Hedged`."""
        if self.hedge:
            return "HedgedNegation" if self.negated else "Hedged"
        return "Negated" if self.negated else "Definite"


DEFINITE = Modality()


class TermSpan(Struct, frozen=True, array_like=True, gc=False):
    """The offsets of a head with some of its modifiers, which may be a term. `key` is its normalized label."""

    key: str
    start: int
    end: int


class OkrPhrase(Struct, frozen=True, array_like=True, gc=False):
    """A word with its dependents, or a reference to the defined `term` or the nearest noun above (`self`).

    `key` and `word` are the head's normalized label and lemma, `label` its short name, and `text` the full
    phrase, if longer. `spans` are longest first. Only a verb has a `modality`. The text of a `partial`
    phrase says more than its arcs do.
    """

    kind: Literal["concept", "quality", "verb", "term", "self"]
    key: str = ""
    word: str = ""
    classes: tuple[str, ...] = ()
    label: str = ""
    text: str = ""
    arcs: tuple[OkrArc, ...] = ()
    spans: tuple[TermSpan, ...] = ()
    modality: Modality | None = None
    partial: bool = False

    def get_name_keys(self) -> tuple[str, ...]:
        """Return the key of the head, then the keys of the spans."""
        return self.key, *(span.key for span in self.spans)


class OkrArc(Struct, frozen=True, array_like=True, gc=False):
    """A role and its filler, which starts at `offset`. Without a `modality`, the arc is definite."""

    role: str
    filler: OkrPhrase
    offset: int = -1
    preposition: str = ""
    modality: Modality | None = None

    @property
    def effective_modality(self) -> Modality:
        """The modality of the arc's statement, which for a relative clause is the clause's."""
        return (self.filler.modality if self.role == RELATIVE else self.modality) or DEFINITE

    def clear_alternative(self) -> OkrArc:
        """Return a copy of the arc that belongs to no disjunction."""
        if self.role != RELATIVE:
            return replace(self, modality=replace(self.effective_modality, alternative=""))
        return replace(self, filler=clear_clause_alternative(self.filler))


def clear_clause_alternative(clause: OkrPhrase) -> OkrPhrase:
    """Return a copy of `clause` that belongs to no disjunction."""
    return replace(clause, modality=replace(clause.modality, alternative="")) if clause.modality else clause


def clear_incomplete_disjunctions(arcs: Sequence[OkrArc]) -> list[OkrArc]:
    """Return `arcs` with `alternative` cleared in each disjunction that has lost a disjunct.

    The remaining disjuncts are not exhaustive. A disjunction's name ends in its number of disjuncts.
    """
    groups = [arc.effective_modality.alternative for arc in arcs]
    if not any(groups):
        return list(arcs)
    disjunct_counts = Counter(groups)
    return [
        arc.clear_alternative() if group and not group.endswith(f"|{disjunct_counts[group]}") else arc
        for arc, group in zip(arcs, groups, strict=True)
    ]


TERM_REFERENCE = OkrPhrase("term")
SELF_REFERENCE = OkrPhrase("self")


class Claim(Struct, frozen=True, array_like=True, gc=False):
    """An arc of the defined term. With a `doubt`, it needs review.

    `classes` are those of the genus from which the arc is transferred. `is_lexicalizable` means that the arc
    loses its meaning when its filler is part of the parent's name, as *yellow* does in *yellow fever*.
    """

    arc: OkrArc
    classes: tuple[str, ...] = ()
    is_lexicalizable: bool = False
    doubt: str = ""
    confidence: float = 1.0
