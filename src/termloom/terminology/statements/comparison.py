"""Detection of refinements and contradictions among the statements of one term."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from msgspec import Struct

from termloom.terminology.okr import RELATIVE, OkrArc
from termloom.terminology.statements.writer import ResolvedPhrase

_MAX_GROUP_SIZE = 60


class SourcedStatement(Struct, gc=False):
    """A statement of a term, with the first `sentence` and `document` that state it."""

    iri: str
    arc: OkrArc
    filler: ResolvedPhrase
    sentence: str
    document: str


def compare_statements(statements: list[SourcedStatement]) -> Iterator[tuple[SourcedStatement, str, SourcedStatement]]:
    """Yield (specific, "refines", general) and (denial, "contradicts", assertion) among `statements`."""
    groups: dict[tuple[str, ...], list[SourcedStatement]] = defaultdict(list)
    for statement in statements:
        clause_arcs = statement.filler.arcs or () if statement.arc.role == RELATIVE else ()
        arguments = sorted(arc.role + filler.concept for arc, filler in clause_arcs if arc.role in ("ag", "th"))
        groups[statement.arc.role, statement.filler.concept, *arguments].append(statement)
    for group in groups.values():
        for general, specific in permutations(group[:_MAX_GROUP_SIZE], 2):
            if specific.arc.effective_modality.negated or not _subsumes_phrase(general.filler, specific.filler):
                continue
            if general.arc.effective_modality.status == "Negated":
                if specific.arc.effective_modality.hedge != "or" and general.sentence != specific.sentence:
                    yield general, "contradicts", specific
            elif general.arc.effective_modality.status in (
                "Hedged",
                specific.arc.effective_modality.status,
            ) and not _subsumes_phrase(specific.filler, general.filler):
                yield specific, "refines", general


def _subsumes_phrase(general: ResolvedPhrase, specific: ResolvedPhrase) -> bool:
    """Return whether `specific` has the concept and all the arcs of `general`."""
    return general.concept == specific.concept and all(
        any(
            (arc.role, arc.preposition, arc.modality, arc.filler.modality)
            == (other.role, other.preposition, other.modality, other.filler.modality)
            and _subsumes_phrase(filler, candidate)
            for other, candidate in specific.arcs or ()
        )
        for arc, filler in general.arcs or ()
    )
