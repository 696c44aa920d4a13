"""Application of decisions about statements to the claims of definitions."""

from collections.abc import Iterable

from msgspec.structs import replace

from termloom.terminology.claims.nominalizations import iter_asserted_clauses
from termloom.terminology.drafts import DefinitionDraft
from termloom.terminology.identity.concepts import LinkedConcept, StatementDecision
from termloom.terminology.identity.index_view import IndexView
from termloom.terminology.okr import RELATIVE, Claim, OkrArc, OkrPhrase
from termloom.terminology.review import definition_revision
from termloom.terminology.review.claim_matching import ClaimMatcher
from termloom.terminology.review.index_editor import ACCEPTED, EDITED

REJECTED = "Rejected"


class ClaimReviewer:
    """Applier of statement decisions to the claims of the concepts in `view`.

    `applied` has each decision that matched, as its concept's id and its index among that concept's decisions.
    `revised_texts` has, by key, the text of each definition that lost a claim; it is empty if none remains.
    """

    def __init__(self, view: IndexView) -> None:
        self._view = view
        self.applied: set[tuple[str, int]] = set()
        self.revised_texts: dict[str, str] = {}

    def review_claims(
        self, term: LinkedConcept, definition: DefinitionDraft, claims: Iterable[Claim]
    ) -> list[tuple[Claim, str]]:
        """Return those `claims` of `definition` that no decision on `term` rejects, each with its review status."""
        if not self._view.track_concept(term).statement_decisions:
            return [(claim, "") for claim in claims]
        outcomes = [(claim, *self._apply_decisions(term, claim)) for claim in claims]
        rejected_claims = [claim for claim, _, status in outcomes if status == REJECTED]
        remaining, removed_claims = [], []
        for claim, edited, status in outcomes:
            if status != ACCEPTED and any(_are_twins(claim, other) for other in rejected_claims):
                status = REJECTED
            if status != REJECTED:
                remaining.append((edited, status))
            if status == REJECTED or edited.arc is not claim.arc:
                removed_claims.append(claim)
        rejected_words = definition_revision.collect_words(
            claim.arc for claim in removed_claims
        ) - definition_revision.collect_words(claim.arc for claim, _ in remaining if not claim.doubt)
        if rejected_words:
            remaining = [(_remove_from_claim(claim, rejected_words), status) for claim, status in remaining]
        if removed_claims:
            text = definition_revision.revise_text(definition, [claim for claim, _ in remaining], removed_claims)
            if text != definition.text:
                self.revised_texts[definition.key] = text
        return remaining

    def is_parent_allowed(self, term: LinkedConcept, parent: OkrPhrase) -> bool:
        """Return whether no decision rejects `parent` as a parent of `term`."""
        return self._apply_decisions(term, Claim(OkrArc("isa", parent)))[1] != REJECTED

    def _apply_decisions(self, term: LinkedConcept, claim: Claim) -> tuple[Claim, str]:
        """Return `claim` as edited by the decisions on `term`, and its review status."""
        status, edited, matcher = "", claim, ClaimMatcher(self._view, term)
        for decision_index, decision in enumerate(self._view.track_concept(term).statement_decisions):
            if decision.accepted and claim.doubt and not decision.target.digest:
                continue  # many statements share a relation and a value, and nobody may have seen this one
            if matcher.matches_arc(decision, claim.arc) or (
                edited is not claim and matcher.matches_arc(decision, edited.arc)
            ):
                self.applied.add((term.id, decision_index))
                status = ACCEPTED if decision.accepted else REJECTED
            elif not decision.accepted:
                filler = _remove_rejected_clauses(edited.arc.filler, matcher, decision)
                if filler is not edited.arc.filler:
                    self.applied.add((term.id, decision_index))
                    edited = replace(edited, arc=replace(edited.arc, filler=filler or edited.arc.filler))
                    status = REJECTED if not filler or _contains_negation(claim.arc) else status or EDITED
        return replace(edited, doubt="") if status == ACCEPTED else edited, status


def _remove_rejected_clauses(phrase: OkrPhrase, matcher: ClaimMatcher, decision: StatementDecision) -> OkrPhrase | None:
    """Return `phrase` without the nested clauses that `decision` rejects; the same object if there are none.

    Return None if `phrase` is a verb that loses a complement: *occurs when…* says nothing without its clause.
    """
    arcs = []
    for arc in phrase.arcs:
        is_rejected = arc.filler.kind == "verb" and matcher.matches_arc(decision, arc)
        if filler := None if is_rejected else _remove_rejected_clauses(arc.filler, matcher, decision):
            arcs.append(replace(arc, filler=filler))
        elif phrase.kind == "verb" and all(other is arc or not other.filler.word for other in phrase.arcs):
            return None
    return phrase if tuple(arcs) == phrase.arcs else replace(phrase, arcs=tuple(arcs), text="", partial=True)


def _remove_from_claim(claim: Claim, rejected_words: set[str]) -> Claim:
    if claim.doubt:  # an acceptance identifies a candidate by its text
        return claim
    filler = definition_revision.remove_from_phrases(claim.arc.filler, rejected_words)
    return replace(claim, arc=replace(claim.arc, filler=filler))


def _are_twins(claim: Claim, other: Claim) -> bool:
    """Return whether one claim is the clause that a nominalization in the other implies.

    *Narrowing of the arteries* gives both *of the arteries* and *the arteries narrow*.
    """
    if claim.doubt or other.doubt:
        return False
    return _is_implied_clause(claim.arc, other.arc) or _is_implied_clause(other.arc, claim.arc)


def _is_implied_clause(clause: OkrArc, source: OkrArc) -> bool:
    if clause.role != RELATIVE or clause.offset >= 0 or [argument.role for argument in clause.filler.arcs] != ["th"]:
        return False
    if source.role == "of":
        return source.offset == clause.filler.arcs[0].offset
    return clause.filler in iter_asserted_clauses(source)


def _contains_negation(arc: OkrArc) -> bool:
    is_negated = any(modality and modality.negated for modality in (arc.modality, arc.filler.modality))
    return is_negated or any(map(_contains_negation, arc.filler.arcs))
