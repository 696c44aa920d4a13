"""Input and result types of concept indexing."""

from typing import Literal

from msgspec import Struct

from termloom.targets.relations import ISA


class IndexConcept(Struct, frozen=True, array_like=True, gc=False):
    """A concept to index with. `id` is a CURIE. `synonyms` are exact, and `loose` synonyms are narrower or
    related.

    `links` are pairs of a relation, such as `ISA`, and a concept id. `same` has the IRIs of the knowledge
    base terms that were merged into this target concept. The first of the `definitions` is the one to
    display.
    """

    id: str
    iri: str
    label: str
    synonyms: tuple[str, ...] = ()
    abbreviations: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    same: tuple[str, ...] = ()

    @property
    def parents(self) -> list[str]:
        """The ids of the direct is-a parents."""
        return [id for relation, id in self.links if relation == ISA]


MatchType = Literal["name", "variant", "abbreviation", "implied"]


class Mention(Struct, frozen=True, gc=False):
    """`text` is the document's from `start` to `end`, and `concept` an id.

    A `variant` is a name in another order or with another general noun, or a loose synonym. `note` says what an
    abbreviation stands for, what implies the concept, or why this sense of a homonym was chosen. A `hedged`
    mention is left in doubt, and is never also `negated`.
    """

    concept: str
    start: int
    end: int
    text: str
    how: MatchType = "name"
    negated: bool = False
    note: str = ""
    hedged: bool = False


class Support(Struct, frozen=True):
    """The `points` of a score that spread from another concept, and the `link` by which most of them came."""

    id: str
    label: str
    link: str
    points: float


class Explanation(Struct, frozen=True):
    """A score is the sum of its `own` points, from mentions, and those `received`, of which `support` lists the most.

    `specificity` runs from 0 to 1, and `reasons` say all this in words.
    """

    own: float
    received: float
    specificity: float
    support: tuple[Support, ...]
    reasons: tuple[str, ...]


class RankedConcept(Struct, frozen=True):
    """`score` runs from 0 to 100. A concept is `negated` or `implied` if all its mentions are.

    It is `hedged` if some are, and the rest are negated.
    """

    id: str
    label: str
    score: float
    iri: str
    same: tuple[str, ...]
    negated: bool
    implied: bool
    hedged: bool
    mentions: tuple[Mention, ...]
    explanation: Explanation | None = None


class Indexed(Struct, frozen=True):
    """A document's id and length in words, and its concepts, the most relevant first."""

    document: str
    words: int
    concepts: tuple[RankedConcept, ...]

    @property
    def mentions(self) -> list[Mention]:
        """The mentions of all concepts, in text order. Only an implied mention can overlap another."""
        all_mentions = (mention for concept in self.concepts for mention in concept.mentions)
        return sorted(all_mentions, key=lambda mention: (mention.start, -mention.end))
