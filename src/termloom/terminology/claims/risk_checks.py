"""Checks for role statements that are too often wrong to publish unreviewed, even in a valid definition."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from termloom.extraction.definitions.records import Definition
from termloom.extraction.definitions.senses import is_abnormality_word
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph
from termloom.lexicon.table import load_lexicon
from termloom.nlp.cues import PREVENTED_RESULT
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.reliability import is_genus_complement, is_gloss, is_mention, is_term_after_definition
from termloom.terminology.identity.semantic_groups import get_semantic_groups
from termloom.terminology.okr import RELATIVE, Claim, OkrArc, OkrPhrase

_ALTERNATIVE_SCORE_MARGIN = 1.0
"""A reading whose score is within this margin of the best reading's is a plausible alternative."""
_AMBIGUOUS_EDGE_SCORE = 0.1
_MAX_OBJECT_DEPTH = 2

_RANKING_WORDS = build_word_set(
    "main major first second last only next chief leading principal related so-called similar additional"
)
_WORDS_NEEDING_COMPLEMENT = build_word_set(
    "level presence absence amount number lack problem episode following form part able unable"
)
_DEGREE_WORDS = build_word_set("most more least less")
_CONJUNCTION_PATTERN = re.compile(r"\b(?:and|or)\b")
_SHARED_MODIFIER_PATTERN = re.compile(
    r"\b(?:impaired|delayed|reduced|decreased|poor|absent|limited) (?:\w+ )?\w+ (?:and|or) (?!an? |the )(?:\w+ )?$"
)
_MAX_LIST_CHARACTERS = 70
_CONSEQUENCE_PATTERN = re.compile(r", (?:which means|meaning)\b")


def select_best_reading(readings: Sequence[MeaningGraph]) -> MeaningGraph:
    """Return the first of `readings`, with a low score on each edge that a close alternative lacks."""
    best = readings[0]
    alternatives = [reading for reading in readings[1:] if best.score - reading.score < _ALTERNATIVE_SCORE_MARGIN]
    for alternative in alternatives:
        offsets = {_get_endpoint_offsets(alternative, edge) for edge in alternative.edges}
        edges = (
            edge
            if not offsets.isdisjoint(_list_equivalent_offsets(best, edge))
            else replace(edge, score=min(edge.score, _AMBIGUOUS_EDGE_SCORE))
            for edge in best.edges
        )
        best = replace(best, edges=tuple(edges))
    return best


def _list_equivalent_offsets(meaning: MeaningGraph, edge: MeaningEdge) -> list[tuple[int, ...]]:
    """Return the endpoint offsets of `edge`, and of a location those that it has on an object or its governor.

    *A growth of cells in the gland* is in the gland, whether the phrase attaches to *growth* or to *cells*.
    """
    heads = {edge.head}
    links = [(each.head, each.dependent) for each in meaning.edges if each.role == "th" or each.preposition == "of"]
    for _ in range(_MAX_OBJECT_DEPTH if edge.role == "loc" else 0):
        heads |= {end for link in links if link[0] < link[1] < edge.dependent and heads & {*link} for end in link}
    return [_get_endpoint_offsets(meaning, replace(edge, head=head)) for head in heads]


def confirm_reading(chosen: MeaningGraph, readings: Sequence[MeaningGraph]) -> MeaningGraph:
    """Return `chosen` with full confidence in each edge that distinguishes it from another of `readings`.

    A reviewer who chose it has compared only those edges, so the others keep their scores.
    """
    shared_edges = set.intersection(
        *({(edge.role, *_get_endpoint_offsets(reading, edge)) for edge in reading.edges} for reading in readings)
    )
    edges = (
        edge if (edge.role, *_get_endpoint_offsets(chosen, edge)) in shared_edges else replace(edge, score=1.0)
        for edge in chosen.edges
    )
    return replace(chosen, edges=tuple(edges))


def _get_endpoint_offsets(meaning: MeaningGraph, edge: MeaningEdge) -> tuple[int, ...]:
    return tuple(
        TERM_INDEX if endpoint == TERM_INDEX else meaning.nodes[endpoint].start
        for endpoint in (edge.head, edge.dependent)
    )


def is_ranking_edge(meaning: MeaningGraph, edge: MeaningEdge) -> bool:
    """Return whether `edge` of the genus only ranks the term: *the most common cancer in Europe*."""
    if edge.role == "quantity" and meaning.through:  # one of three proteins
        return True
    ranking_edges = [
        other_edge
        for other_edge in meaning.edges
        if other_edge.head == edge.head and _is_ranking_modifier(meaning, other_edge)
    ]
    return edge in ranking_edges or (
        bool(ranking_edges) and edge.preposition in ("in", "among") and _is_comparative(meaning, ranking_edges[0])
    )


def _is_ranking_modifier(meaning: MeaningGraph, edge: MeaningEdge) -> bool:
    if edge.preposition or not 0 <= edge.dependent < edge.head:
        return False
    return meaning.nodes[edge.dependent].lemma in _RANKING_WORDS or _is_comparative(meaning, edge)


def _is_comparative(meaning: MeaningGraph, edge: MeaningEdge) -> bool:
    node = meaning.nodes[edge.dependent]
    degrees = (
        meaning.nodes[other_edge.dependent].lemma for other_edge in meaning.edges if other_edge.head == edge.dependent
    )
    is_graded = next(iter(load_lexicon().tags(node.text)), "") in ("JJR", "JJS") and node.lemma not in (
        "lower",
        "upper",
    )
    return node.pos == "adj" and (is_graded or not _DEGREE_WORDS.isdisjoint(degrees))


def find_context_doubt(definition: Definition, meaning: MeaningGraph, claim: Claim) -> str:
    """Return why `claim` may hold of the sentence's subject and not of the term of `definition`, or "".

    An `isa` arc is never doubted. `meaning` is the reading that `claim` came from.
    """
    arc = claim.arc
    if arc.role == "isa":
        return ""
    if definition.link == "when" and (
        is_term_after_definition(definition) or _CONSEQUENCE_PATTERN.search(definition.quote.text)
    ):
        return "it may describe one case of the term"
    if (
        arc.effective_modality.hedge == "or"
        and arc.role != RELATIVE
        and any(set(meaning.genus) & set(group) for group in meaning.alternatives)
    ):
        return "it may describe only one of the term's parents"
    if _may_be_prevented(definition, meaning, arc):
        return "it may be the result of what the term prevents"
    if _may_name_part(definition, claim):
        return "the term may name only a part of its phrase"
    if _is_missing_complement(arc.filler) or any(_is_missing_complement(inner.filler) for inner in arc.filler.arcs):
        return "a word that needs a complement has none"
    if any(_may_share_modifier(inner, definition.quote.text) for inner in arc.filler.arcs if arc.role == RELATIVE):
        return "the adjective before the first member of its list may cover it too"
    return ""


def _may_be_prevented(definition: Definition, meaning: MeaningGraph, arc: OkrArc) -> bool:
    """Return whether `arc` is the last clause of *a drug that prevents clots from forming, causing strokes*."""
    if arc.filler.word not in ("cause", "lead", "result"):
        return False
    is_condition = any("condition" in get_semantic_groups(meaning.nodes[index].classes[:1]) for index in meaning.genus)
    return not is_condition and PREVENTED_RESULT.search(definition.quote.text) is not None


def _may_name_part(definition: Definition, claim: Claim) -> bool:
    """Return whether the term of `definition` follows its phrase, and may name a part of it that lacks `claim`."""
    if not is_term_after_definition(definition):
        return False
    if is_gloss(definition) and not is_genus_complement(claim):
        return True
    end = min(definition.end, definition.term_start or 0)
    return is_mention(definition) and bool(_CONJUNCTION_PATTERN.search(definition.quote.text, definition.start, end))


def _may_share_modifier(arc: OkrArc, sentence: str) -> bool:
    """Return whether the filler of `arc` is a normal function in a list such as *impaired speech and hearing*."""
    filler = arc.filler
    if filler.kind != "concept" or arc.offset < 0 or "condition" in get_semantic_groups(filler.classes[:1]):
        return False
    is_listed = _SHARED_MODIFIER_PATTERN.search(sentence, max(arc.offset - _MAX_LIST_CHARACTERS, 0), arc.offset)
    return bool(is_listed) and not any(map(is_abnormality_word, (filler.label or filler.word).lower().split()))


def _is_missing_complement(phrase: OkrPhrase) -> bool:
    """Return whether `phrase` lacks a required complement, like *elevated levels* or *unable* alone."""
    if phrase.kind == "verb" or phrase.word not in _WORDS_NEEDING_COMPLEMENT:
        return False
    has_complement = any(arc.preposition or arc.role in ("prop", RELATIVE) for arc in phrase.arcs)
    return not has_complement and (phrase.partial or not phrase.arcs)
