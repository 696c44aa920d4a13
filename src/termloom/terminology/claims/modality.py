"""The modality of a clause, and its propagation from a clause to its subordinate clauses."""

from termloom.grammar.semantics.tkr import MeaningNode
from termloom.nlp.cues import DOUBT_ADVERBS, FREQUENCY_ADVERBS, NEAR_NEGATIONS, get_cues
from termloom.nlp.patterns import build_word_set
from termloom.terminology.okr import Modality

HEDGES = FREQUENCY_ADVERBS | DOUBT_ADVERBS | get_cues("hedge", "adjectives") | get_cues("stance", "hearsay_adverbs")
IMPAIRMENT_MODIFIERS = build_word_set(
    "abnormal absent poor impaired reduced decreased diminished limited incomplete insufficient faulty delayed"
)
"""Modifiers that imply that an ability or an event may be absent altogether."""
CONDITIONAL_CONJUNCTIONS = build_word_set("if unless whether whenever once until except") | {
    "except when",
    "even if",
    "only if",
    "only when",
    "as if",
    "as though",
}
_NECESSITY_MODALS = build_word_set("will must shall")
_ABILITY_WORDS = build_word_set("can could able capable")
_ENTAILING_VERBS = build_word_set(
    "cause make begin start continue force lead keep involve become get know find show happen result"
)
_NEGATING_WORDS = get_cues("negation", "predicates")
_HINDERING_WORDS = build_word_set(
    "prevent avoid block inhibit forget trouble difficulty problem difficult hard unwilling reluctant lose loss quit"
)
_EXCLUDING_PREPOSITIONS = get_cues("negation", "prepositions") | {"against"}
_PREVENTION_VERBS = build_word_set(
    "prevent stop keep block protect inhibit prohibit discourage refrain abstain save bar hinder shield"
)
"""Verbs that negate their *from* clause, unlike *get* in *get an infection from having sex*."""
_FACTUAL_PREPOSITIONS = build_word_set("because by through after while as since causing when where in with") | {
    "because of",
    "due to",
    "result in",
}


def is_hedge(word: MeaningNode, head: MeaningNode | None) -> bool:
    """Return whether `word` hedges its `head`.

    After its verb, as in *does not grow normally*, *normally* is a manner adverb and not a hedge.
    """
    if word.lemma == "normally" and head and head.pos == "verb" and head.lemma != "be" and head.start < word.start:
        return False
    return word.lemma in HEDGES or word.lemma in NEAR_NEGATIONS


def compute_node_modality(
    node: MeaningNode, context: Modality, hedge: str = "", *, is_near_negation: bool = False
) -> Modality:
    """Return the modality of `node` in `context`, given the `hedge` or `is_near_negation` of its modifiers."""
    modal, negated = node.modal or "", node.negated or is_near_negation
    if modal and modal not in _NECESSITY_MODALS and not (negated and modal in _ABILITY_WORDS):
        hedge = modal
    return combine_modalities(context, Modality(negated, hedge, modal))


def combine_modalities(outer: Modality, inner: Modality) -> Modality:
    """Return the modality of `inner` embedded in `outer`. Two negations give a hedge, not an assertion."""
    if outer.negated and inner.negated:
        return Modality(False, outer.hedge or inner.hedge or "not", inner.modal or outer.modal)
    return Modality(outer.negated or inner.negated, inner.hedge or outer.hedge, inner.modal or outer.modal)


def compute_subordinate_modality(head: MeaningNode, modality: Modality, role: str, preposition: str) -> Modality:
    """Return the context modality of a clause that fills `role` of `head`, through `preposition`.

    `modality` is that of `head`.
    """
    word, hedge = head.lemma, modality.hedge
    if preposition in _EXCLUDING_PREPOSITIONS or (preposition == "from" and word in _PREVENTION_VERBS):
        return Modality(not modality.negated, hedge or preposition)
    if preposition in CONDITIONAL_CONJUNCTIONS:
        return Modality(hedge=preposition)
    if word in NEAR_NEGATIONS and role == "prop":
        return Modality(not modality.negated, word)
    if word in _NEGATING_WORDS and role == "prop":
        return Modality(hedge=hedge or word) if modality.negated else Modality(True, hedge)
    if word in _HINDERING_WORDS and role not in ("time", "cause", "instr", "ag"):
        return Modality(not modality.negated, hedge or word)
    if role in ("prop", "th", "result", "purpose"):
        if modality.negated:
            return Modality(True, hedge if word in _ABILITY_WORDS else hedge or "not")
        is_entailed = role == "result" or (word in _ENTAILING_VERBS and role != "purpose") or head.text == "used"
        return Modality(hedge=hedge or ("" if is_entailed else "purpose" if role == "purpose" else word))
    is_factual = preposition in _FACTUAL_PREPOSITIONS or role == "ag"
    return Modality(hedge=hedge or ("not" if modality.negated else "" if is_factual else preposition or word))
