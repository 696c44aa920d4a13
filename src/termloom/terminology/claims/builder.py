"""Extraction of the claims that one definition makes about its term.

Predicative *be* makes the genus a parent, and transfers the genus's modifiers and clauses to the term
(Muresan and Klavans 2013). `genus.py` lists the exceptions. Offsets count from the start of the sentence.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from termloom.extraction.definitions.records import Definition
from termloom.grammar.constraints.admissibility import ClassNames, load_admissibility
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningGraph
from termloom.terminology.claims.genus_claims import GenusClaimBuilder
from termloom.terminology.claims.membership import resolve_membership
from termloom.terminology.claims.nominalizations import (
    iter_asserted_clauses,
)
from termloom.terminology.claims.reading_repairs import repair_reading
from termloom.terminology.claims.reliability import (
    UNCONFIRMED_DOUBT,
    is_gloss,
    is_incidental,
    is_juxtaposed_clause,
    is_modifier,
    is_plausible,
    is_weak_source,
)
from termloom.terminology.claims.risk_checks import find_context_doubt
from termloom.terminology.claims.term_claims import ROOT_SCOPE, UNKNOWN_CLASSES
from termloom.terminology.identity.semantic_groups import get_term_classes
from termloom.terminology.okr import (
    RELATIVE,
    Claim,
    OkrArc,
)

_UNRELATED_CLASSES = ("",)
"""A class that no shape names, unlike `Unknown`, which satisfies nearly all."""


def extract_claims(readings: Sequence[tuple[Definition, MeaningGraph | None]]) -> list[tuple[Claim, ...]]:
    """Return the distinct claims about its term of each of `readings`: a definition with its meaning, or with None.

    Each step runs on all of them, so that its code stays in the processor's cache.
    """
    resolved = [(item, meaning and resolve_membership(meaning, item.quote.text)) for item, meaning in readings]
    repaired = [(item, meaning and repair_reading(meaning, item.quote.text)) for item, meaning in resolved]
    builders = [_ClaimBuilder(item, meaning) if meaning else None for item, meaning in repaired]
    return [tuple(dict.fromkeys(builder.iter_claims())) if builder else () for builder in builders]


class _ClaimBuilder(GenusClaimBuilder):
    def iter_claims(self) -> Iterator[Claim]:
        """Yield the admissible claims, with `doubt` set on those that need review."""
        needs_confirmation = is_weak_source(self._definition) and not is_plausible(self._definition, self._meaning)
        needs_confirmation = needs_confirmation or is_juxtaposed_clause(self._definition, self._meaning)
        for claim in self._iter_stated_claims():
            if not claim.classes and not _is_admissible(claim.arc, _UNRELATED_CLASSES):
                # No genus stands for the term, so the graph must give it the classes under which the claim holds.
                options = (get_term_classes(self._definition.term) or UNKNOWN_CLASSES, UNKNOWN_CLASSES)
                if not (classes := next((item for item in options if _is_admissible(claim.arc, item)), None)):
                    continue
                claim = replace(claim, classes=classes)
            if not claim.doubt and (doubt := find_context_doubt(self._definition, self._meaning, claim)):
                claim = replace(claim, doubt=doubt, confidence=self._definition.confidence)
            if not claim.doubt and (needs_confirmation or is_incidental(self._definition, claim)):
                claim = replace(claim, doubt=UNCONFIRMED_DOUBT, confidence=self._definition.confidence)
            yield claim
            if not claim.doubt:
                yield from (Claim(OkrArc(RELATIVE, clause)) for clause in iter_asserted_clauses(claim.arc))

    def _iter_stated_claims(self) -> Iterator[Claim]:
        meaning, phrase_builder, link = self._meaning, self._phrase_builder, self._definition.link
        if is_modifier(self._definition.term) and not meaning.genus:
            return
        is_copula = self._definition.kind == "copula"
        heads = (meaning.genus or self._find_fallback_genus()) if link == "is" else ()
        for head in heads:
            yield from self._iter_genus_claims(head, self._context)
        for edge in phrase_builder.edges[TERM_INDEX] if link == "is" else ():
            if edge.role == "isa" and heads:
                yield from self._iter_genus_claims(edge.dependent, self._context) if edge.dependent not in heads else ()
            # In "unusually curved (clinodactyly)" it is a finger that is curved.
            elif (not heads or is_copula) and (edge.preposition or not is_gloss(self._definition)):
                phrase_builder.term_nodes = {TERM_INDEX}
                build_arcs = partial(phrase_builder.build_arcs, edge, ROOT_SCOPE, self._context)
                yield from self._build_claims(edge.dependent, build_arcs)
        is_existential = link == "when" and self._definition.text.startswith(("there is ", "there are "))
        for root in meaning.roots:
            if self._nodes[root].pos == "verb":
                if not meaning.genus and any(phrase_builder.relative_clauses[head] for head in heads):
                    continue  # A noun phrase was parsed as a sentence, so its main verb belongs to another clause.
                yield from self._build_claims(root, partial(self._build_event_arcs, root))
            elif self._nodes[root].pos == "noun" and (link == "characterized" or is_existential):
                yield from self._build_claims(root, partial(self._build_feature_arcs, root))

    def _find_fallback_genus(self) -> tuple[int, ...]:
        """Return the finder's genus, for a phrase parsed as a sentence: *a tumor that does not spread*."""
        definition = self._definition
        if definition.kind != "copula" or not definition.text.startswith(("a ", "an ")):
            return ()
        return tuple(
            index for index, node in enumerate(self._nodes) if node.pos == "noun" and node.text == definition.genus
        )[:1]


def _is_admissible(arc: OkrArc, term_classes: ClassNames) -> bool:
    """Return whether the top-level edges of `arc`, which the parser did not check, satisfy the shapes."""
    find_violation = load_admissibility().find_violation
    if arc.role != RELATIVE:
        return arc.role == "isa" or not find_violation(term_classes, arc.role, arc.filler.classes)
    clause = arc.filler
    return not any(
        find_violation(
            clause.classes, argument.role, term_classes if argument.filler.kind == "term" else argument.filler.classes
        )
        for argument in clause.arcs
    )
