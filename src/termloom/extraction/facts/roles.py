"""Values whose grammatical role contradicts their relation: a kind of the term, its patients, another thing's cause."""

import re
from collections.abc import Iterator, Sequence

from termloom.extraction.discourse.coreference import BEARER_NOUNS, IN_NAME, UNRELATED, Reference, classify_reference
from termloom.extraction.discourse.trees import find_ancestors
from termloom.extraction.facts.evidence import ScoredProposal
from termloom.extraction.facts.passages import Passage
from termloom.extraction.facts.statements import FactProposal
from termloom.extraction.facts.subtypes import SUBTYPE_NOUNS
from termloom.extraction.facts.word_lists import WORD_LISTS
from termloom.lexicon.table import Lexicon
from termloom.nlp.words import NO_HEAD, Word

_HEALTH_TOPIC = re.compile(r"(?i)^healthy |\b(?:health|fitness|wellness)$")
"""A desirable state has no symptoms, and nothing is done to prevent it."""
_NUMBERED_NAME = re.compile(r" (?:\d{1,2}[A-Za-z]?|[IVX]{1,4})$")
_SYMBOL = re.compile(r"\b[A-Z]{2}[A-Z\d]+\b")
_GENE_AFTER_SYMBOL = re.compile(r"(?:,? (?:and |or |and/or )?[A-Z][\w-]+)*\)? (?:gene|mutation|variant)")
_GENE_BEFORE_SYMBOL = re.compile(r"(?i)\b(?:genes?|(?:mutation|variant)s? (?:in|of))\b(?:(?!\bcaus|\bresult).){0,30}$")
_CAUSED_PREDICATES = ("caused", "triggered", "result", "results", "due")
_NAMING_VERBS = ("called", "known")


def remove_misread_proposals(
    proposals: Sequence[ScoredProposal], passage: Passage, lexicon: Lexicon
) -> Iterator[ScoredProposal]:
    """Yield the `proposals` of `passage` whose sentence allows their relation. `lexicon` gives the lemmas."""
    if not proposals or _HEALTH_TOPIC.search(passage.term):
        return iter(())
    checker = _RoleChecker(passage, lexicon)
    return (scored for scored in proposals if not checker.is_misread(scored))


class _RoleChecker:
    def __init__(self, passage: Passage, lexicon: Lexicon) -> None:
        self._passage, self._lexicon = passage, lexicon

    def is_misread(self, scored: ScoredProposal) -> bool:
        """Return whether the sentence of `scored` gives its value a role that excludes its relation."""
        proposal = scored.proposal
        if proposal.relation == "gene":
            return self._is_other_gene(proposal)
        if scored.link == "name" or proposal.relation == "inheritance":
            return False
        if proposal.family == "cause" and (self._describes_patients(proposal) or self._has_other_effect(proposal)):
            return True
        return proposal.family in ("cause", "symptom") and self._classifies_term(proposal)

    def _is_other_gene(self, proposal: FactProposal) -> bool:
        """Return whether the value is a subtype's symbol (*SCA2*), or a numbered type's text lists other genes too."""
        text, words = proposal.sentence.context.sentence.text, proposal.sentence.words
        names, symbol = self._passage.names, words[proposal.head]
        if symbol.text[-1].isdigit() and symbol.text.rstrip("0123456789") in names:
            return not (_GENE_AFTER_SYMBOL.match(text, symbol.end) or _GENE_BEFORE_SYMBOL.search(text, 0, symbol.start))
        is_unnamed = _NUMBERED_NAME.search(proposal.term) and IN_NAME not in names.mark_words(words)
        return bool(is_unnamed) and len({s for s in _SYMBOL.findall(text) if s not in names}) > 2

    def _describes_patients(self, proposal: FactProposal) -> bool:
        """Return whether the value is a group of patients, or a disease that they have besides the term."""
        words, head = proposal.sentence.words, proposal.head
        if self._is_patient_group(words, head):
            return True
        subject = proposal.tree.find_subject(head) if proposal.value.classes[:1] == ("Disease",) else None
        return subject is not None and subject < head and self._is_patient_group(words, subject)

    def _is_patient_group(self, words: Sequence[Word], index: int) -> bool:
        """Return whether the word `index` heads *affected people*, or *people with* the term."""
        if self._get_lemma(words[index]) not in BEARER_NOUNS:
            return False
        dependents = {word.text.lower() for word in words if word.head == index}
        return "affected" in dependents or ("with" in dependents and self._classify_word(words, index) != "other")

    def _has_other_effect(self, proposal: FactProposal) -> bool:
        """Return whether the value follows *X is caused by*, where *X* is not the term or a word for its course."""
        if proposal.tree.vocabulary.isdisjoint(_CAUSED_PREDICATES):
            return False
        words, subject = proposal.sentence.words, proposal.tree.find_subject(proposal.head)
        if subject is None or subject > proposal.head or not words[subject].tag.startswith("NN"):
            return False
        path = find_ancestors(words, [proposal.head])
        if not any(words[index].text in _CAUSED_PREDICATES for index in path if subject < index < proposal.head):
            return False
        lemma = self._get_lemma(words[subject])
        if any(lemma in WORD_LISTS[name] for name in ("aspects", "disease categories", "episodes")):
            return False
        marks = self._passage.names.mark_words(words)
        is_term = marks[subject] != UNRELATED or words[subject].text.isupper() or lemma in SUBTYPE_NOUNS
        is_finding = self._lexicon.classes(lemma, "noun")[:1] not in ((), ("Disease",))
        return is_finding and not is_term and self._classify_word(words, subject) == "other"

    def _classifies_term(self, proposal: FactProposal) -> bool:
        """Return whether the value is another name of the term, its genus, or one of its types."""
        words, head = proposal.sentence.words, proposal.head
        while words[head].dep == "conj":
            head = words[head].head
        governor = words[head].head
        if governor == NO_HEAD or not (
            words[head].dep == "attr" or words[governor].text in (*_NAMING_VERBS, "include")
        ):
            return False
        marks = self._passage.names.mark_words(words)
        if words[governor].text in _NAMING_VERBS and words[governor].head != NO_HEAD:
            return marks[words[governor].head] == IN_NAME
        subject = proposal.tree.find_subject(head)
        if subject is None or subject > head:
            return False
        if words[governor].text == "include" and words[subject].text.removesuffix("s").lower() in SUBTYPE_NOUNS:
            return any(mark != UNRELATED for mark in marks[subject + 2 : governor])
        is_genus = words[head].dep == "attr" and proposal.family == "symptom" and governor == words[subject].head
        return is_genus and marks[subject] == IN_NAME and " " not in proposal.value.text

    def _classify_word(self, words: Sequence[Word], index: int) -> Reference:
        return classify_reference(words, self._passage.names.mark_words(words), index, self._get_lemma(words[index]))

    def _get_lemma(self, word: Word) -> str:
        return self._lexicon.lemma(word.text, word.tag).lower()
