"""Construction of single claims about the defined term, each split into a confident and a doubtful part."""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from termloom.extraction.definitions.records import Definition
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph
from termloom.lexicon.table import load_lexicon
from termloom.nlp.cues import HEDGE_MODALS, NEAR_NEGATIONS, get_cues
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims import genus as rules
from termloom.terminology.claims.edge_filter import MIN_EDGE_CONFIDENCE, PhraseScope, UnreliableStatementError
from termloom.terminology.claims.modality import HEDGES
from termloom.terminology.claims.phrase_builder import PhraseBuilder
from termloom.terminology.okr import (
    DEFINITE,
    RELATIVE,
    TERM_REFERENCE,
    Claim,
    Modality,
    OkrArc,
    OkrPhrase,
    clear_clause_alternative,
)

_FIGURATIVE_ROLES = build_word_set("colour size shape texture age quantity")
_TRAILING_CONDITION_PATTERN = re.compile(r"\W*(?:if|unless|except|only|when|or|until|but not|in some)\b", re.IGNORECASE)
_MODALITY_CUE_PATTERN = re.compile(
    r"\b(?:none|without|if|unless|except|only|"
    + "|".join(sorted(HEDGES | NEAR_NEGATIONS | HEDGE_MODALS | get_cues("negation", "particles", "determiners")))
    + r")\b|n['’]t\b",
    re.IGNORECASE,
)
"""Matches a word that would change a statement if it were left out."""
_UNPARSED_DOUBT = "words that may negate or hedge it were not parsed"
ROOT_SCOPE = PhraseScope()
UNKNOWN_CLASSES = ("Unknown",)


class TermClaimBuilder:
    """Builder of the claims of `definition` under the repaired reading `meaning`, one node at a time."""

    def __init__(self, definition: Definition, meaning: MeaningGraph) -> None:
        self._definition, self._meaning, self._nodes = definition, meaning, meaning.nodes
        self._phrase_builder = PhraseBuilder(definition, meaning)
        self._context = Modality(hedge="link") if definition.hedged else DEFINITE

    def _build_claims(
        self, index: int, build_arcs: Callable[[], list[OkrArc]], classes: tuple[str, ...] = ()
    ) -> Iterator[Claim]:
        """Yield the confident part of the statement at node `index`, then the remainder flagged for review."""
        phrase_builder, confident_arcs = self._phrase_builder, []
        phrase_builder.strict, phrase_builder.min_score = True, 1.0
        try:
            confident_arcs = build_arcs()
            doubt = "the parser is unsure of a part of it" if phrase_builder.min_score < MIN_EDGE_CONFIDENCE else ""
        except UnreliableStatementError as error:
            doubt = str(error)
        if self._is_affected_by_unparsed_text(index, confident_arcs):
            confident_arcs, doubt = [], _UNPARSED_DOUBT
        for arc in confident_arcs:
            yield Claim(arc, classes, _is_lexicalizable(arc))
        if doubt:
            phrase_builder.strict = False
            try:
                all_arcs = build_arcs()
            except UnreliableStatementError:
                return
            yield from (
                Claim(arc, classes, _is_lexicalizable(arc), doubt, phrase_builder.min_score)
                for arc in all_arcs
                if arc not in confident_arcs
            )

    def _is_affected_by_unparsed_text(self, index: int, arcs: list[OkrArc]) -> bool:
        """Return whether unparsed text could change the statement that node `index` heads."""
        if index == TERM_INDEX or not self._meaning.unparsed:
            return False
        start, end = self._nodes[index].phrase
        get_text_between = self._phrase_builder.surface_text.get_text_between
        negated = any(modality and modality.negated for arc in arcs for modality in (arc.modality, arc.filler.modality))
        for span_start, span_end in self._meaning.unparsed:
            text = get_text_between(span_start, span_end)
            if span_start >= end:
                if len(get_text_between(end, span_start)) < 2 and (negated or _TRAILING_CONDITION_PATTERN.match(text)):
                    return True
            elif _MODALITY_CUE_PATTERN.search(text) or (negated and span_end > start):
                return True
        return False

    def _build_parent_claim(self, head: int, modality: Modality) -> Claim:
        node, surface_text = self._nodes[head], self._phrase_builder.surface_text
        parent = replace(
            self._phrase_builder.build_head(head),
            label=surface_text.get_label(head),
            spans=surface_text.find_term_spans(head),
        )
        unparsed_before = (
            surface_text.get_text_between(*span) for span in self._meaning.unparsed if span[0] < node.start
        )
        doubt = _UNPARSED_DOUBT if any(map(_MODALITY_CUE_PATTERN.search, unparsed_before)) else ""
        arc = OkrArc("isa", parent, node.start, "", None if modality == DEFINITE else modality)
        return Claim(arc, node.classes, False, doubt, MIN_EDGE_CONFIDENCE if doubt else 1.0)

    def _build_relation_arcs(
        self, edge: MeaningEdge, analysis: rules.GenusAnalysis, modality: Modality
    ) -> list[OkrArc]:
        """Return the arcs for a relational head: *a part of Y*, *a result of Y*, *a cause of Y*."""
        arcs = self._phrase_builder.build_arcs(edge, ROOT_SCOPE, modality)
        arcs = [arc for arc in arcs if arc.filler.kind == "concept"]
        if analysis.kind == "verb":
            subject, role, preposition = ("th", "of", "of") if analysis.relation == "consist" else ("ag", "th", "")
            return [
                _build_clause_arc(
                    analysis.relation,
                    arc.modality,
                    OkrArc(subject, TERM_REFERENCE),
                    OkrArc(role, arc.filler, arc.offset, preposition),
                )
                for arc in arcs
            ]
        return [OkrArc(analysis.relation, arc.filler, arc.offset, "", arc.modality) for arc in arcs]

    def _build_relative_clause_arcs(self, verb: int, head: int, context: Modality) -> list[OkrArc]:
        """Return the arcs for a relative clause of the genus `head`.

        A disorder *in which* something happens is the clause's scope, not its location.
        """
        clauses = self._phrase_builder.build_clauses(verb, ROOT_SCOPE, context)
        if not rules.is_physical(self._nodes[head]):
            clauses = [replace(clause, arcs=tuple(filter(_is_not_setting, clause.arcs))) for clause in clauses]
        return [OkrArc(RELATIVE, clause, self._nodes[verb].start) for clause in clauses]

    def _build_event_arcs(self, verb: int) -> list[OkrArc]:
        self._phrase_builder.term_nodes = {TERM_INDEX}
        clauses = self._phrase_builder.build_clauses(verb, ROOT_SCOPE, self._context)
        if self._definition.link != "when":
            return [OkrArc(RELATIVE, clause) for clause in clauses]
        time_arcs = (OkrArc("time", clear_clause_alternative(clause), -1, "when") for clause in clauses)
        return [
            _build_clause_arc("occur", self._context, OkrArc("th", TERM_REFERENCE), time_arc) for time_arc in time_arcs
        ]

    def _build_feature_arcs(self, noun: int) -> list[OkrArc]:
        self._phrase_builder.term_nodes = {TERM_INDEX}
        modality = self._phrase_builder.compute_modality(noun, self._context)
        feature = self._phrase_builder.build_phrase(noun, PhraseScope(negated=modality.negated))
        return [
            _build_clause_arc(
                "characterize", modality, OkrArc("ag", feature, self._nodes[noun].start), OkrArc("th", TERM_REFERENCE)
            )
        ]


def _build_clause_arc(verb: str, modality: Modality | None, *arcs: OkrArc) -> OkrArc:
    classes = load_lexicon().classes(verb, "verb")
    return OkrArc(RELATIVE, OkrPhrase("verb", verb, verb, classes, verb, "", arcs, (), modality or DEFINITE))


def _is_not_setting(arc: OkrArc) -> bool:
    return not (arc.filler.kind == "term" and arc.role in ("loc", "other") and arc.preposition in ("in", "where", ""))


def _is_lexicalizable(arc: OkrArc) -> bool:
    """Return whether `arc` loses its literal meaning when its filler is part of the parent's name."""
    return arc.role in _FIGURATIVE_ROLES or (arc.role == "of" and arc.filler.classes[:1] != ("BodyPart",))
