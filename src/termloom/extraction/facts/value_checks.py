"""Values that are no fact because of their own form: fragments, explanations and restatements of the term."""

import re
from collections.abc import Iterator, Sequence

from termloom.extraction.facts.evidence import ScoredProposal
from termloom.extraction.facts.statements import FactProposal
from termloom.extraction.facts.word_lists import WORD_LISTS

_CUT_GENE_PHRASE = re.compile(r"(?:mutation|variant|change)s? (?:in|of) the [A-Z][A-Z\d]+$")
_EXPLANATION = re.compile(r"\((?:[^ ,;()]+ ){7,}[^ ,;()]+\)|: (?!.* (?:and|or) )[^,;]+$")
_GARBLED_VALUE = re.compile(r"-(?<=\w-) (?!and|or)|between (?!.* and |.*s\b)")
"""Half of *inward- and upward-turning*, or of *between X and Y*."""
_STEM_LENGTH = 5


def remove_malformed_proposals(proposals: Sequence[ScoredProposal]) -> Iterator[ScoredProposal]:
    """Yield those of the `proposals` of one document whose value is whole and says something of its own."""
    value_ends = {
        (s.proposal.sentence.context.sentence.start, s.proposal.family, s.proposal.value.indexes[-1])
        for s in proposals
        if s.logit > 0
    }
    for scored in proposals:
        proposal = scored.proposal
        explained = _find_explained_word(proposal)
        if (
            explained is not None
            and (proposal.sentence.context.sentence.start, proposal.family, explained) in value_ends
        ):
            continue
        if not (_is_incomplete_value(proposal) or _is_cut_value(proposal) or _restates_term(proposal)):
            yield scored


def _is_incomplete_value(proposal: FactProposal) -> bool:
    """Return whether the value of `proposal` lacks the word of its sentence that makes it a finding or a treatment.

    Examples are the subject and the predicate of *the glands are not tender*, and the *pills* of *steroid creams or
    pills*.
    """
    words, value = proposal.sentence.words, proposal.value
    head = words[proposal.head]
    if proposal.family in ("treatment", "prevention") and head.dep == "relcl" and len(value.indexes) == 1:
        return True  # the "smoke" of "people who smoke should quit"
    if proposal.family == "treatment":
        is_bare_conjunct = len(value.indexes) == 1 and head.dep == "conj"
        return (
            is_bare_conjunct
            and value.head.lower() in WORD_LISTS["dosage forms"]
            and words[head.head].text.lower().removesuffix("s") in WORD_LISTS["dosage forms"]
            and any(word.head == head.head and word.dep in ("compound", "amod") for word in words)
        )
    if proposal.family != "symptom":
        return _CUT_GENE_PHRASE.search(value.text) is not None
    if head.tag == "JJ":
        return value.text == f"not {head.text}" and value.head in WORD_LISTS["adverse qualities"]
    is_body_subject = head.dep in ("nsubj", "nsubjpass") and value.classes[:1] == ("BodyPart",)
    return is_body_subject and all(words[index].tag.startswith("NN") for index in value.indexes)


def _is_cut_value(proposal: FactProposal) -> bool:
    """Return whether the value of `proposal` is garbled, or ends before words that it needs.

    Examples are *pressure in the vein* before *that supplies the liver*, and a bracketed *atrophy* before *of muscles*.
    """
    if proposal.relation in ("gene", "inheritance"):
        return False
    words, indexes = proposal.sentence.words, proposal.value.indexes
    following = proposal.tree.forms[indexes[-1] + 1 : indexes[-1] + 3]
    if following == [")", "of"] and len(indexes) == 1:
        return True
    is_definite = len(indexes) > 3 and words[indexes[-2]].text == "the"
    if is_definite and following[:1] == ["that"] and proposal.tree.get_children(indexes[-1], "relcl"):
        return True
    has_stray_comma = "," in proposal.value.text and any(
        words[index].text == "," and words[index - 1].tag in ("NN", "NNS", "RB") for index in indexes
    )
    return (has_stray_comma and "CC" not in [words[index].tag for index in indexes]) or bool(
        _GARBLED_VALUE.search(proposal.value.text)
    )


def _find_explained_word(proposal: FactProposal) -> int | None:
    """Return the index of the word that the value of `proposal` only explains, or None.

    The value then opens the description after a colon, or a bracket that is too long to be another name.
    """
    text, words = proposal.sentence.context.sentence.text, proposal.sentence.words
    index = proposal.value.indexes[0] - 1
    index -= index > 0 and words[index].tag == "DT"
    return index - 1 if index > 0 and _EXPLANATION.match(text, words[index].start) else None


def _restates_term(proposal: FactProposal) -> bool:
    """Return whether the value of `proposal` is its term in other words, as *pain in the chest* is *chest pain*."""
    if proposal.family != "symptom" or proposal.tree.forms[proposal.head][:_STEM_LENGTH] not in proposal.term.lower():
        return False
    words = (proposal.sentence.words[index] for index in proposal.value.indexes)
    value_stems = {word.text.lower()[:_STEM_LENGTH] for word in words if word.tag not in ("IN", "DT", "PRP$")}
    return value_stems == {word[:_STEM_LENGTH] for word in proposal.term.lower().split()} and len(value_stems) > 1
