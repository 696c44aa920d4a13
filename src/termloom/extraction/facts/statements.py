"""The status and the evidence of a fact, from the discourse context of its sentence."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product

from msgspec import Struct

from termloom.corpus.document import Document
from termloom.extraction.definitions.records import Quote
from termloom.extraction.discourse.claims import classify_claim
from termloom.extraction.discourse.records import ClaimStatus
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.extraction.discourse.trees import DependencyTree, find_ancestors
from termloom.extraction.facts.frames import get_relation_family
from termloom.extraction.facts.passages import TaggedSentence
from termloom.extraction.facts.records import ExtractedFact
from termloom.extraction.facts.restrictions import find_bracketed_frequency, find_open_hedge, find_restriction
from termloom.extraction.facts.values import FactValue
from termloom.extraction.facts.word_lists import WORD_LISTS
from termloom.nlp.cues import NEGATION_PARTICLES, NEGATORS, get_cues
from termloom.nlp.words import NO_HEAD, Word, select_words

_ASSERTED, _DENIED = ClaimStatus(), ClaimStatus("denied")
_INEFFECTIVE_ADJECTIVES = get_cues("negation", "ineffective_adjectives")
_DENIAL_CUES = _INEFFECTIVE_ADJECTIVES | NEGATION_PARTICLES
_INTERRUPTED_NEGATION = re.compile(r"\b(?:do|does|is|are|will|can) (?:not|n't|never) [,(—](?!.*\bbut\b)")
_DENYING_PREDICATE = re.compile(
    r"(?:is|are) (?:(?:\w+ly )?(?:inactive|contraindicated)|(?:not|n't|never) (?:\w+ly )?"
    r"(?:recommended|advised|indicated|effective|useful|helpful|needed|necessary|required|used|an? (?:cause|cure)))\b"
)
_READER_CONDITION = re.compile(r"\bif (?:you|they|he or she|your \w+)(?: (?:are|is|have|has))?:?$")
"""The end of an introduction such as *Your risk is higher if you*, whose list has the status of its main clause."""
_CONDITIONAL_RELATIONS = ("symptom", "risk_factor", "cause")
_READER_SUBJECTS = frozenset(product(["nsubj", "nsubjpass"], ["you", "they", "child", "baby", "person", "people"]))


class FactProposal(Struct, gc=False):
    """A proposed fact: `term` has `value` in `relation`, according to the word `head` of `sentence`, which has `tree`.

    `antecedent` is the earlier sentence that names the term, if the fact depends on one. `trigger` is
    the index of the word at the root of the frame that proposed it. `subtype` is the phrase, if any, by which
    the sentence restricts the term. `family` is set to that of the relation.
    """

    term: str
    relation: str
    value: FactValue
    sentence: TaggedSentence
    tree: DependencyTree
    head: int
    antecedent: DocumentSentence | None = None
    trigger: int | None = None
    subtype: str = ""
    family: str = ""

    def __post_init__(self) -> None:
        self.family = get_relation_family(self.relation)


def get_proposal_status(proposal: FactProposal, words_by_text: Mapping[str, Sequence[Word]]) -> ClaimStatus:
    """Return the author's commitment to `proposal`. `words_by_text` has the words of its list introductions."""
    context, words = proposal.sentence
    if context.status != "asserted":
        return ClaimStatus(context.status, context.is_negated)
    if proposal.relation != "inheritance" and _is_cut_phrase(words, proposal):  # "X-linked recessive" is whole
        return _DENIED
    claim = _get_value_status(proposal)
    trigger_claim = claim if proposal.trigger is None else classify_claim(proposal.tree, proposal.trigger)
    if trigger_claim.status != "asserted" and not trigger_claim.is_negated:
        return trigger_claim
    if claim.status == "asserted" and (_is_term_in_negated_description(proposal) or _is_followed_by_denial(proposal)):
        return _DENIED
    unasserted = [] if claim.status == "asserted" else [claim]
    for introduction in reversed(context.introductions):
        lead_words = tuple(words_by_text.get(introduction.text, ()))
        lead_claim = _get_introduction_status(introduction.text, lead_words, proposal.relation)
        if lead_claim.status != "asserted":
            unasserted.append(lead_claim)
        elif (lead_claim.is_doubted, bool(lead_claim.hedge)) > (claim.is_doubted, bool(claim.hedge)):
            claim = lead_claim
    if unasserted:
        if len(unasserted) > 1 or (unasserted[0].is_negated and _is_denial_narrower(words, proposal)):
            return _DENIED
        # An organ that is not damaged may still be the site.
        is_undamaged = proposal.relation == "site" and any(word.text.startswith(("damag", "harm")) for word in words)
        return _DENIED if is_undamaged else unasserted[0]
    if not claim.is_doubted and (frequency := find_bracketed_frequency(proposal.tree, proposal.value.indexes[-1])):
        return ClaimStatus(hedge=frequency)
    if claim.hedge:
        return claim
    if proposal.value.text == "not inherited" and any(word.text in ("dominant", "recessive") for word in words):
        return ClaimStatus(hedge="some")  # the other cases follow that pattern
    if proposal.subtype:
        return ClaimStatus(hedge=f"in {proposal.subtype}")
    hedge = find_restriction(context.sentence.text, proposal.tree, proposal.head, proposal.term)
    for introduction in context.introductions if context.sentence.block_kind else ():
        hedge = hedge or find_open_hedge(introduction.text, len(introduction.text))
    return ClaimStatus(hedge=hedge) if hedge else _ASSERTED


@lru_cache(maxsize=16)  # once for all the items of a list
def _get_introduction_status(text: str, words: tuple[Word, ...], relation: str) -> ClaimStatus:
    """Return the status that the list introduction `text`, tagged as `words`, gives to a value of `relation`."""
    content = [index for index, word in enumerate(words) if word.text[0].isalnum()]
    if relation == "risk_factor" and _READER_CONDITION.search(text):
        content = [index for index in content if words[index].head == NO_HEAD][:1]
    if not content or text.endswith("."):
        return _ASSERTED
    return _get_word_status(DependencyTree(words), content[-1], relation)


def _is_term_in_negated_description(proposal: FactProposal) -> bool:
    """Return whether a relative clause that describes the value negates the term or the trigger of `proposal`.

    In *a wart is a growth that does not cause pain*, the negation is not on the path from *wart* to the root.
    """
    tree, words = proposal.tree, proposal.tree.words
    described = (proposal.head, tree.find_predicate(proposal.head))
    if not [child for node in described for child in tree.children[node] if words[child].dep in ("relcl", "acl")]:
        return False
    term_word = max(proposal.term.lower().split(" "), key=len)
    for index, form in enumerate(tree.forms[: len(words)]):
        if index in proposal.value.indexes or not (index == proposal.trigger or form.startswith(term_word)):
            continue
        path = find_ancestors(words, [index])
        is_described = any(words[node].dep in ("relcl", "acl") and words[node].head in described for node in path)
        if is_described and classify_claim(tree, index).is_negated:
            return True
    return False


def _is_followed_by_denial(proposal: FactProposal) -> bool:
    """Return whether *is not recommended* or the like follows the value of `proposal`, whatever the parse says."""
    forms, start = proposal.tree.forms, proposal.value.indexes[-1] + 1
    return forms[start] in ("is", "are") and _DENYING_PREDICATE.match(" ".join(forms[start : start + 5])) is not None


def _is_denial_narrower(words: Sequence[Word], proposal: FactProposal) -> bool:
    """Return whether `words` deny less than `proposal`: *the sores are not itchy* does not deny the sores."""
    head = words[proposal.head]
    has_denied_quality = (
        proposal.family == "symptom"
        and head.dep == "nsubj"
        and any(word.head == head.head and word.text in WORD_LISTS["adverse qualities"] for word in words)
    )
    is_limited = not WORD_LISTS["denial limiters"].isdisjoint(word.text.lower() for word in words)
    return bool(proposal.subtype) or is_limited or has_denied_quality or _has_omitted_modifier(words, proposal)


def _has_omitted_modifier(words: Sequence[Word], proposal: FactProposal) -> bool:
    """Return whether the value of `proposal` lacks an adjective: denying *severe bleeding* denies no *bleeding*."""
    return proposal.relation not in ("gene", "inheritance") and any(
        word.dep == "amod" and word.head == proposal.head and index not in proposal.value.indexes
        for index, word in enumerate(words)
    )


def _is_cut_phrase(words: Sequence[Word], proposal: FactProposal) -> bool:
    """The *bacterial skin* of *bacterial skin infection* and the *impact on human* of *human health* are no phrases."""
    indexes = proposal.value.indexes
    for index in indexes:
        if words[index].dep in ("amod", "nmod") and index != proposal.head and words[index].head > max(indexes):
            return True
    return proposal.value.text.endswith("-")


def _get_value_status(proposal: FactProposal) -> ClaimStatus:
    """A negation that is part of the value (*does not sweat*, *not inherited*) does not deny the fact."""
    tree, head = proposal.tree, proposal.head
    if negations := [index for index in proposal.value.indexes if tree.forms[index] in NEGATORS and index != head]:
        if tree.words[head].tag[:2] == "NN" and proposal.family != "symptom" and proposal.relation != "inheritance":
            return _DENIED  # "paracetamol, not aspirin"
        head -= sum(index < head for index in negations)
        tree = DependencyTree(select_words(tree.words, (i for i in range(len(tree.words)) if i not in negations)))
    return _get_word_status(tree, head, proposal.relation)


def _get_word_status(tree: DependencyTree, index: int, relation: str) -> ClaimStatus:
    """A condition on the reader (*the risk is higher if you smoke*) has the status of its main clause."""
    words, claim = tree.words, classify_claim(tree, index)
    if claim.status == "asserted":
        is_denied = not _DENIAL_CUES.isdisjoint(tree.vocabulary) and (
            words[index].head in [word.head for word in words if word.text in _INEFFECTIVE_ADJECTIVES]
            or _follows_negated_verb(words, index)
        )
        return _DENIED if is_denied or (relation == "risk_factor" and _is_compared(words, index)) else claim
    if claim.status != "supposed" or relation not in _CONDITIONAL_RELATIONS:
        return claim
    while words[index].dep != "advcl" and words[index].head != NO_HEAD:
        index = words[index].head
    dependents = {(words[child].dep, tree.forms[child]) for child in tree.children[index]}
    if words[index].head == NO_HEAD or dependents.isdisjoint(_READER_SUBJECTS) or "neg" in dict(dependents):
        return claim
    return classify_claim(tree, words[index].head)


def _follows_negated_verb(words: Sequence[Word], index: int) -> bool:
    """Return whether *do not* and an interjection precede the word at `index`, which the parser seldom connects."""
    texts = [word.text for word in words[:index]]
    return not NEGATION_PARTICLES.isdisjoint(texts) and _INTERRUPTED_NEGATION.search(" ".join(texts)) is not None


def _is_compared(words: Sequence[Word], index: int) -> bool:
    """The *men* of *more common in women than in men* and *twice as often as men* are not at risk."""
    preceding = [word.text.lower() for word in words[max(index - 3, 0) : index]]
    return words[index].tag.startswith("NN") and ("than" in preceding or preceding[::2] == ["as", "as"])


def build_fact(
    document: Document, proposal: FactProposal, claim: ClaimStatus, confidence: float, term_classes: tuple[str, ...]
) -> ExtractedFact:
    """Return the record of `proposal` in `document`, with the status of `claim`, `confidence` and `term_classes`."""
    context, value = proposal.sentence.context, proposal.value
    sources = {proposal.antecedent.start: proposal.antecedent} if proposal.antecedent else {}
    if context.sentence.block_kind and (context.is_list_item or context.column_header or context.row_label):
        for label in (*(context.introductions or context.headings[-1:]), context.column_header, context.row_label):
            if label:
                sources[label.start] = label
    return ExtractedFact(
        proposal.term,
        proposal.relation,
        value.text,
        "negated" if claim.is_negated else "hedged" if claim.hedge else "definite",
        round(confidence, 3),
        _quote_sentence(document, context.sentence),
        tuple([_quote_sentence(document, sources[start]) for start in sorted(sources)]) if sources else (),
        "" if claim.is_negated else claim.hedge,
        claim.is_doubted and not claim.is_negated,
        value.head,
        value.synonyms,
        term_classes,
        value.classes,
    )


def _quote_sentence(document: Document, sentence: DocumentSentence) -> Quote:
    return Quote(document.text[sentence.start : sentence.end], sentence.start)
