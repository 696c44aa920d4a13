"""Whether the sentences of a fact support it well enough to be published without review.

Errors add up in a term that many articles mention, so such a term needs more support for a fact.
"""

from collections import Counter
from collections.abc import Sequence, Set

from termloom.extraction.facts.records import MIN_PUBLISH_CONFIDENCE
from termloom.terminology.facts.merging import SourcedFact

_LOW_CONFIDENCE_REASON = "the fact's confidence is low"
_WEAK_SENTENCE_REASON = "only one or two sentences, of moderate confidence, state it"
_PASSING_REMARK_REASON = "only one article, on another topic, states it"
_MIN_STRONG_CONFIDENCES = (0.75, 0.7, MIN_PUBLISH_CONFIDENCE)
"""For one, two, and more distinct sentences. Below these, about a quarter of the facts were judged wrong."""
_MIN_SOURCE_COUNT = 3
_MIN_TOPICAL_FACT_COUNT = 3
"""How many facts of a relation, from articles about the term, outweigh a passing remark."""
_CASE_SPECIFIC_RELATIONS = ("site", "inheritance", "gene", "treatment")
"""An article on another topic usually states these of its own patients: *the arthritis affects the hips*."""


def find_candidate_reasons(facts: Sequence[list[SourcedFact]], source_count: int, topic_ids: Set[str]) -> list[str]:
    """Return why each of the `facts` of one term is a candidate, or an empty string if it is published.

    A fact is the list of its evidence. `source_count` documents state facts of the term, and those with `topic_ids`
    are about it.
    """
    if source_count < _MIN_SOURCE_COUNT:
        return ["" if select_confident(evidence) else _LOW_CONFIDENCE_REASON for evidence in facts]
    summaries = [
        (evidence[0][1].fact.relation, _is_strong(evidence), {d.id: d.topic for d, _ in select_confident(evidence)})
        for evidence in facts
    ]
    topical_counts = Counter(relation for relation, _, topics in summaries if not topic_ids.isdisjoint(topics))

    def find_reason(relation: str, is_strong: bool, topics: dict[str, str]) -> str:
        if not topics:
            return _LOW_CONFIDENCE_REASON
        if not is_strong:
            return _WEAK_SENTENCE_REASON
        is_passing_remark = len(topics) == 1 and all(topics.values()) and topic_ids.isdisjoint(topics)
        is_outweighed = relation in _CASE_SPECIFIC_RELATIONS or topical_counts[relation] >= _MIN_TOPICAL_FACT_COUNT
        return _PASSING_REMARK_REASON if is_passing_remark and is_outweighed else ""

    return [find_reason(*summary) for summary in summaries]


def select_confident(evidence: list[SourcedFact]) -> list[SourcedFact]:
    """Return the sentences among `evidence` whose confidence suffices for publication."""
    return [sourced for sourced in evidence if sourced[1].fact.confidence >= MIN_PUBLISH_CONFIDENCE]


def _is_strong(evidence: list[SourcedFact]) -> bool:
    """Return whether the best confidence in `evidence` suffices for its number of distinct confident sentences."""
    sentence_count = len({draft.sentence_hash for _, draft in select_confident(evidence)})
    confidence = max(draft.fact.confidence for _, draft in evidence)
    return any(confidence >= minimum for minimum in _MIN_STRONG_CONFIDENCES[:sentence_count])
