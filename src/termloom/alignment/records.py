"""Input and result types of alignment."""

from msgspec import Struct

from termloom.terminology.decisions import Relation
from termloom.terminology.results import TermMapping
from termloom.terminology.review.mappings import CHAIN_SEPARATOR

MANUAL_JUSTIFICATION = "ManualMappingCuration"
REVIEW_JUSTIFICATION = "MappingReview"
CHAINING_JUSTIFICATION = "MappingChaining"
XREF_COMMENT_PREFIX = "an xref of "
"""Start of the comment of a chained mapping. The id of the concept follows."""


class SubjectTerm(Struct, frozen=True):
    """A term to align, with optional context. `paraphrases` are names generated from its meaning.

    `classes` are the local names of its `sem:` classes. `fact_values` are the labels of its genes, sites, causes and
    symptoms.
    """

    label: str
    iri: str = ""
    synonyms: tuple[str, ...] = ()
    paraphrases: tuple[str, ...] = ()
    definition: str = ""
    parents: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    fact_values: tuple[str, ...] = ()


class Mapping(Struct, frozen=True, kw_only=True):
    """A row of SSSOM. `subject` and `object` are IRIs, and an empty `object` says that there is no match.

    `justification` is a name from the Semantic Mapping Vocabulary, and `denied` is SSSOM's modifier `Not`.
    """

    subject: str
    subject_label: str
    relation: Relation
    object: str
    object_id: str = ""
    object_label: str = ""
    justification: str
    confidence: float | None = None
    denied: bool = False
    comment: str = ""

    @property
    def xref_source_id(self) -> str:
        """The id of the concept among whose xrefs the object is, or "" for a direct mapping."""
        if not self.comment.startswith(XREF_COMMENT_PREFIX):
            return ""
        return self.comment.removeprefix(XREF_COMMENT_PREFIX).partition(" ")[0].rstrip(",;")


def to_mapping(mapped: TermMapping) -> Mapping:
    """Convert the stored mapping decision `mapped` to an SSSOM row."""
    decision = mapped.decision
    justification, _, source = decision.justification.partition(CHAIN_SEPARATOR)
    return Mapping(
        subject=mapped.iri,
        subject_label=mapped.label,
        relation=decision.relation,
        object=decision.object,
        object_id=decision.id or decision.object,
        justification=justification,
        confidence=decision.confidence,
        denied=decision.denied,
        comment=source and XREF_COMMENT_PREFIX + source,
    )
