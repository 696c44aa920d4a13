"""The values that the network's word scores propose in one sentence."""

import math
from collections.abc import Collection, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from termloom.core.relations import RELATION_PROPERTIES
from termloom.extraction.discourse.trees import DependencyTree
from termloom.extraction.facts.frames import get_relation_family
from termloom.extraction.facts.network import WordScore
from termloom.extraction.facts.passages import Passage, TaggedSentence
from termloom.extraction.facts.statements import FactProposal
from termloom.extraction.facts.values import build_values, choose_extent
from termloom.lexicon.table import Lexicon

MIN_WORD_LOGIT = -1.5
"""The score from which a word is proposed as the head of a value."""

_RELATIONS = tuple(RELATION_PROPERTIES)
_ITEM_HEADS = ("ROOT", "conj")
_LIST_RELATION_MARGIN = 8.0
_UNCERTAIN_DENIAL_LOGITS = (-1.5, 0.7)
"""Between these, the network does not say whether a value is denied."""
_MAX_SENTENCE_VALUES = 150
"""Only the best words of a longer enumeration are proposed, since the status of each takes a pass over the sentence."""
_get_logit = attrgetter("logit")


class Candidate(Struct, gc=False):
    """A `proposal` with the `logit` of its relation, and the `second_logit` of the next best one.

    `is_denied` is the network's reading of its polarity, if any. `is_scored` is false if only a frame proposed it.
    """

    proposal: FactProposal
    logit: float
    extent_probability: float
    is_denied: bool | None
    second_logit: float = MIN_WORD_LOGIT
    is_scored: bool = True


def build_candidates(
    passage: Passage,
    sentence: TaggedSentence,
    scores: Sequence[WordScore],
    list_relations: Collection[str],
    lexicon: Lexicon,
) -> list[Candidate]:
    """Return the candidates at the `scores` of `sentence` in `passage`, best first.

    A value that is part of a better one, or a gloss of another, is left out. `list_relations` are those that the
    sentence's list announces, and `lexicon` gives the classes.
    """
    text, words, tree = sentence.context.sentence.text, sentence.words, DependencyTree(sentence.words)
    if list_relations:
        scores = [_select_list_relation(s, list_relations) if words[s.head].dep in _ITEM_HEADS else s for s in scores]
    covered: set[tuple[str, int]] = set()
    candidates, gloss_logits = [], {}
    for score in sorted(scores, key=_get_logit, reverse=True)[:_MAX_SENTENCE_VALUES]:
        head, relation = score.head, _get_relation(score)
        if ((family := get_relation_family(relation)), head) in covered:
            continue
        first, last, probability = choose_extent(words, head, score.first_logits, score.last_logits)
        values = build_values(text, tree, (first, head, last), relation, lexicon)
        if len(values) > 1:  # in "pain in the side and blood in the urine", "blood" starts a value of its own
            later_heads = {s.head for s in scores if s.head > head and s.logit > 0 and _get_relation(s) == relation}
            values[1:] = [value for value in values[1:] if later_heads.isdisjoint(value.indexes)]
        low, high = _UNCERTAIN_DENIAL_LOGITS
        is_denied = None if low < score.denial_logit < high else score.denial_logit > 0
        second_logit = max(sorted(score.relation_logits)[-2], MIN_WORD_LOGIT)
        for value in values:
            if value.text not in passage.names:
                proposal = FactProposal(passage.term, relation, value, sentence, tree, head)
                candidates.append(Candidate(proposal, score.logit, probability, is_denied, second_logit))
                for index in value.indexes:
                    covered.add((family, index))
                for name in value.synonyms:
                    gloss_logits[name] = score.logit
    if not gloss_logits:
        return candidates
    return [c for c in candidates if gloss_logits.get(c.proposal.value.text, -math.inf) < min(c.logit, 1.0)]


def _get_relation(score: WordScore) -> str:
    return _RELATIONS[score.relation_logits.index(score.logit)]


def _select_list_relation(score: WordScore, relations: Collection[str]) -> WordScore:
    """Return `score` with its best logit given to one of the `relations` that a list announces, if that is near it."""
    logits = list(score.relation_logits)
    best = max(map(_RELATIONS.index, sorted(relations)), key=logits.__getitem__)
    if logits[best] <= score.logit - _LIST_RELATION_MARGIN:
        return score
    logits[best] = score.logit + 0.01
    return replace(score, logit=logits[best], relation_logits=logits)
