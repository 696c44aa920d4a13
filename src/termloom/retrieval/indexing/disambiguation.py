"""Word sense disambiguation: chooses among concepts that share a name, using nearby concepts and words."""

from bisect import bisect_left

from termloom.retrieval.indexing.matching import MentionSpan
from termloom.retrieval.indexing.name_keys import NameRank, NameSense
from termloom.retrieval.indexing.neighbourhood import ConceptNeighbourhood
from termloom.retrieval.indexing.tokens import TokenSequence
from termloom.retrieval.indexing.word_features import get_noun_classes

_CONTEXT_MENTIONS, _CONTEXT_TOKENS, _MAX_SENSES = 5, 25, 12
_GLOSS_WORD_EVIDENCE = 0.15
"""Evidence from one word of a sense's definition near the mention. A directly linked concept gives up to 1."""
_RANK_PENALTY = 0.25
"""Evidence that a synonym needs to outrank a label."""
_MIN_ABBREVIATION_EVIDENCE = 0.3
"""Evidence that a short abbreviation needs if the text does not define it."""
_SHORT_ABBREVIATION_LENGTH = 3


def disambiguate_spans(
    neighbourhood: ConceptNeighbourhood, tokens: TokenSequence, spans: list[MentionSpan]
) -> list[MentionSpan]:
    """Set the `concept` of each of `spans`, and return them without the abbreviations that the context does not
    support.
    """
    unambiguous = [
        span for span in spans if len(span.senses) == 1 and not _needs_evidence(neighbourhood, span.senses[0])
    ]
    for span in unambiguous:
        _assign_sense(span, span.senses[0])
    unambiguous_ids, start_indexes = {span.concept for span in unambiguous}, [span.first for span in unambiguous]
    for span in spans:
        if span.concept:
            continue
        position = bisect_left(start_indexes, span.first)
        neighbours = dict.fromkeys(
            item.concept for item in unambiguous[max(position - _CONTEXT_MENTIONS, 0) : position + _CONTEXT_MENTIONS]
        )
        words = {*tokens.keys[max(span.first - _CONTEXT_TOKENS, 0) : span.stop + _CONTEXT_TOKENS]} - {
            *tokens.keys[span.first : span.stop]
        }
        scored = []
        for sense in span.senses[:_MAX_SENSES]:
            evidence_items = [
                (neighbourhood.compute_relatedness(sense.concept, concept_id), neighbourhood.source[concept_id].label)
                for concept_id in neighbours
            ]
            evidence_items += [
                (_GLOSS_WORD_EVIDENCE, word) for word in sorted(words & neighbourhood.get_gloss(sense.concept))
            ]
            if sense.concept in unambiguous_ids:
                evidence_items.append((1.0, neighbourhood.source[sense.concept].label))
            evidence = sum(strength for strength, _ in evidence_items)
            if (
                evidence >= _MIN_ABBREVIATION_EVIDENCE
                or span.how == "abbreviation"
                or not _needs_evidence(neighbourhood, sense)
            ):
                generality = 1 - neighbourhood.source.get_specificity(sense.concept)
                scored.append((evidence + _RANK_PENALTY * (generality - sense.rank), sense, evidence_items))
        if scored:
            _, sense, evidence_items = max(scored, key=lambda item: item[0])
            _assign_sense(span, sense)
            if not span.note and (alternative_ids := [s.concept for s in span.senses if s.concept != sense.concept]):
                span.note = _explain_choice(alternative_ids, evidence_items)
    return [span for span in spans if span.concept]


def _assign_sense(span: MentionSpan, sense: NameSense) -> None:
    span.concept = sense.concept
    if span.how == "name" and (sense.surface_form or sense.rank >= NameRank.LOOSE):
        span.how = "abbreviation" if sense.surface_form else "variant"


def _needs_evidence(neighbourhood: ConceptNeighbourhood, sense: NameSense) -> bool:
    """Return whether `sense` is a short abbreviation that is neither the label nor of its usual semantic class."""
    if not sense.surface_form or sense.rank == NameRank.LABEL or len(sense.surface_form) > _SHORT_ABBREVIATION_LENGTH:
        return False
    usual_classes = get_noun_classes(sense.surface_form)[:1]
    return (
        len(sense.surface_form) < _SHORT_ABBREVIATION_LENGTH
        or not usual_classes
        or usual_classes != get_noun_classes(neighbourhood.source[sense.concept].label)[:1]
    )


def _explain_choice(alternative_ids: list[str], evidence_items: list[tuple[float, str]]) -> str:
    top_words = list(
        dict.fromkeys(word for strength, word in sorted(evidence_items, key=lambda item: -item[0]) if strength > 0.05)
    )
    reason = (
        f"it goes with {', '.join(top_words[:3])}" if top_words else "nothing nearby decides, and it has the best claim"
    )
    return f"is read so, and not as {', '.join(list(dict.fromkeys(alternative_ids))[:3])}: {reason}"
