"""Rendering of an OKR arc as a short English phrase for reviewers."""

from termloom.terminology.okr import DEFINITE, HEDGE_SEPARATOR, RELATIVE, Modality, OkrArc, OkrPhrase
from termloom.terminology.verbalization.clauses import (
    TERM_PRONOUN,
    ClauseParts,
    append_hedges,
    strip_negation,
    verbalize_clause,
    verbalize_role,
)

_CORE_ROLES = ("ag", "th")


def verbalize_arc(arc: OkrArc) -> str:
    """Return `arc` in English: *is a kind of infection*, *made of ash and water*, *causes fever (often)*."""
    modality = arc.effective_modality
    if arc.role == RELATIVE:
        text = verbalize_verb_phrase(arc.filler)
    else:
        text = verbalize_role(
            arc.role, arc.preposition, _verbalize_filler(arc.filler, modality), negated=modality.negated
        )
    return append_hedges(text, filter(None, modality.hedge.split(HEDGE_SEPARATOR)))


def verbalize_verb_phrase(verb: OkrPhrase) -> str:
    """Return the clause that `verb` heads in English, without its hedges."""
    modality = verb.modality or DEFINITE
    core_arcs = [
        next((arc for arc in verb.arcs if arc.role == role and arc.preposition in ("", "by")), None)
        for role in _CORE_ROLES
    ]
    agent, theme = (_verbalize_filler(arc.filler, modality) if arc else "" for arc in core_arcs)
    adjuncts = [(arc.preposition, _verbalize_filler(arc.filler, modality)) for arc in verb.arcs if arc not in core_arcs]
    return verbalize_clause(ClauseParts(verb.word, verb.text, modality.modal, modality.negated, agent, theme, adjuncts))


def _verbalize_filler(phrase: OkrPhrase, modality: Modality) -> str:
    if phrase.kind == "verb" and not phrase.text:
        return verbalize_verb_phrase(phrase)
    text = phrase.text or phrase.label or phrase.word or TERM_PRONOUN
    return strip_negation(text) if modality.negated else text
