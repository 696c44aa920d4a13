"""The facts that one document states, before linking resolves their terms and values to concepts."""

from typing import Literal

from msgspec import Struct

from termloom.extraction.definitions.records import Quote

FactStatus = Literal["definite", "hedged", "negated"]

MIN_PUBLISH_CONFIDENCE = 0.5
"""The confidence from which a fact is published."""
MIN_REVIEW_CONFIDENCE = 0.3
"""The confidence from which an unpublished fact is kept as a candidate for review."""


class ExtractedFact(Struct, frozen=True, array_like=True, gc=False):
    """One statement of a fact in one sentence.

    `term` is the subject's name, with pronouns and short forms resolved. `value` is the shortest phrase that carries
    the fact, without determiners, and `value_head` is the lemma of its head word. `value_synonyms` are the other sides
    of a gloss in the same sentence. `term_classes` and `value_classes` are the `sem:` classes that the shapes tested.
    `hedge` is the word that weakens a hedged fact; `is_doubted` is true if it expresses doubt (*is suspected to*) and
    false if it expresses frequency (*often*, *may include*). `context` has the list introduction or the antecedent
    sentence that `quote` depends on.
    """

    term: str
    relation: str
    value: str
    status: FactStatus
    confidence: float
    quote: Quote
    context: tuple[Quote, ...] = ()
    hedge: str = ""
    is_doubted: bool = False
    value_head: str = ""
    value_synonyms: tuple[str, ...] = ()
    term_classes: tuple[str, ...] = ()
    value_classes: tuple[str, ...] = ()
