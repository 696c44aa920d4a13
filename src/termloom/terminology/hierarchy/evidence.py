"""What the definitions and facts of one term contribute to the hierarchy. Link results cache these records."""

from msgspec import Struct

TREATMENT_ROLE = "treatment"
"""Stands among the roots of `FactEvidence` for a treatment, which may be a procedure, a substance or a device."""
ALL_PARENTS = ""
"""Stands for the parent id in a doubt about the term itself, which withholds all its definitions."""

type RootCount = tuple[tuple[str, str], int]


class StatedLink(Struct, frozen=True, array_like=True, gc=False):
    """An is-a link that `sentence_count` distinct sentences state. `strength` ranks it when a cycle is broken.

    `is_topical` is set if the child's own article states it, `is_explicit` if a sentence defines the child as its
    main point, and `is_accepted` if a reviewer accepted it.
    """

    child_id: str
    parent_id: str
    strength: float
    sentence_count: int = 1
    is_topical: bool = False
    is_explicit: bool = False
    is_accepted: bool = False

    @property
    def weight(self) -> float:
        """The weight of the link as evidence. It is highest in the child's own article, and lowest for a remark."""
        return (2.5 if self.is_topical else 1.5 if self.is_explicit else 0.7) + 0.5 * min(self.sentence_count - 1, 4)

    def merge(self, other: StatedLink) -> StatedLink:
        """Return the link with the combined evidence of this one and `other`, which has the same ends."""
        return StatedLink(
            self.child_id,
            self.parent_id,
            self.strength + other.strength,
            self.sentence_count + other.sentence_count,
            self.is_topical or other.is_topical,
            self.is_explicit or other.is_explicit,
            self.is_accepted or other.is_accepted,
        )


class FacetEvidence(Struct, frozen=True, array_like=True, gc=False):
    """A `facet` of a term, the `method` that found it, and the IRI of its `source`, a definition or a fact.

    `is_topical` is set if the source is in the term's own article, and `is_listed` if it is only an item of a list.
    """

    facet: str
    method: str
    source: str
    is_topical: bool
    is_listed: bool = False


class FactEvidence(Struct, frozen=True, array_like=True, gc=False):
    """The `facets` that the facts of `term_id` give it, and `roots` for it and their values.

    A root is a (concept id, root) pair, with the number of facts that suggest it.
    """

    term_id: str
    facets: tuple[FacetEvidence, ...] = ()
    roots: tuple[RootCount, ...] = ()
