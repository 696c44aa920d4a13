"""Values that belong to another disease or to a treatment, although they stand in a passage about the term."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from termloom.extraction.discourse.coreference import IN_NAME, UNRELATED, classify_reference, get_name_words
from termloom.extraction.discourse.records import SentenceContext
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.extraction.discourse.trees import DependencyTree
from termloom.extraction.facts.evidence import ScoredProposal
from termloom.extraction.facts.passages import Passage
from termloom.extraction.facts.term_mentions import extract_name, is_specific_name
from termloom.extraction.facts.word_lists import WORD_LISTS
from termloom.lexicon.table import Lexicon
from termloom.nlp.words import NO_HEAD, Word

Owner = Literal["term", "disease", "treatment"]
"""What a noun denotes: the term of the passage, another disease, or a drug or procedure."""

_TREATMENT_CLASSES = ("Drug", "Procedure", "Device", "Artifact")
_PRONOUNS = ("it", "its", "they", "their")
_CONTRAST_STEMS = ("differ", "compar", "contrast", "unlike", "similar", "versus", "instead")
_CONDITION_OPENERS = ("if", "in", "for", "when", "with", "should")


class _SentenceOwners(Struct, frozen=True, gc=False):
    """The owner of the words `before` the main `verb` of a sentence, the verb included, and of those `after` it."""

    verb: int
    before: Owner | None
    after: Owner | None


_NO_OWNERS = _SentenceOwners(0, None, None)


def remove_foreign_proposals(
    proposals: Sequence[ScoredProposal], passage: Passage, lexicon: Lexicon
) -> Iterator[ScoredProposal]:
    """Yield the `proposals` of `passage` whose nearest possible owner is its term. `lexicon` gives the classes."""
    resolver = _OwnerResolver(passage, lexicon) if proposals else None
    for scored in proposals:
        if resolver is None or scored.link == "name" or not resolver.is_foreign(scored):
            yield scored


class _OwnerResolver:
    def __init__(self, passage: Passage, lexicon: Lexicon) -> None:
        self._passage, self._lexicon = passage, lexicon
        self._positions = {tagged.context.sentence.start: index for index, tagged in enumerate(passage.sentences)}
        # The values of a sentence, and the items of a list, share these results.
        self._sentence_owners: dict[int, _SentenceOwners] = {}
        self._exposures: dict[int, list[int]] = {}
        self._label_owners: dict[tuple[int, bool, bool, bool], list[Owner | None]] = {}

    def is_foreign(self, scored: ScoredProposal) -> bool:
        """Return whether the value of `scored` is said of another disease, or is an effect of a treatment."""
        proposal = scored.proposal
        context, words = proposal.sentence
        if self._is_in_comparison(proposal.tree, proposal.head) or (
            words[0].text == "Unlike" and self._is_after_contrast(proposal.tree, proposal.head)
        ):
            return True
        position, is_effect = self._positions[context.sentence.start], proposal.family == "symptom"
        if (sentence_owners := self._sentence_owners.get(position)) is None:
            sentence_owners = self._sentence_owners[position] = self._find_sentence_owners(position)
        owners = [sentence_owners.after if proposal.head > sentence_owners.verb else sentence_owners.before]
        if is_effect and any(index not in proposal.value.indexes for index in self._get_exposures(position)):
            return True
        if not scored.is_named:
            if proposal.family == "treatment" and self._has_other_indication(words, proposal.head):
                return True
            for label in (*context.introductions, context.column_header, context.row_label, *context.headings[-1:]):
                if label and label.start in self._positions:
                    owners += self._get_label_owners(label, context)
        return "disease" in owners or (is_effect and "treatment" in owners)

    def _is_after_contrast(self, tree: DependencyTree, head: int) -> bool:
        """Return whether the word `head` is said of the *Y* of *Unlike the term, Y …*."""
        if (subject := tree.find_subject(head)) is None or subject >= head:
            return False
        marks, lemma = self._passage.names.mark_words(tree.words), self._get_lemma(tree.words[subject])
        return any(marks[:subject]) and classify_reference(tree.words, marks, subject, lemma) == "other"

    def _is_in_comparison(self, tree: DependencyTree, head: int) -> bool:
        """Return whether the word `head` describes what the term is compared with: *unlike gout, which hurts*."""
        words, forms, is_in_clause = tree.words, tree.forms, False
        marks = self._passage.names.mark_words(words)
        while (parent := words[head].head) != NO_HEAD and marks[head] != IN_NAME:
            is_in_clause = is_in_clause or words[head].dep in ("relcl", "acl") or forms[head] == "without"
            if is_in_clause and (
                forms[parent] == "unlike"
                or (forms[head] in ("from", "to", "with") and forms[parent].startswith(_CONTRAST_STEMS))
            ):
                return True
            head = parent
        return False

    def _get_label_owners(self, label: DocumentSentence, context: SentenceContext) -> list[Owner | None]:
        key = (label.start, label in context.introductions, label == context.column_header, label == context.row_label)
        if (owners := self._label_owners.get(key)) is None:
            owners = self._label_owners[key] = list(self._iter_label_owners(label, context))
        return owners

    def _iter_label_owners(self, label: DocumentSentence, context: SentenceContext) -> Iterator[Owner | None]:
        """Yield the owners that `label`, a heading, table header or list introduction of `context`, names."""
        position = self._positions[label.start]
        label_context, words = self._passage.sentences[position]
        if label in context.introductions:
            yield self._find_sentence_owners(position).after
        elif label == context.column_header or self._has_class(words, len(words) - 1, "Drug"):
            yield self._classify_noun(words, len(words) - 1)
        elif label == context.row_label:  # the header of the first column says what its rows are
            if label_context.column_header and (header := label_context.column_header.text.lower().split()):
                is_drug = self._lexicon.classes(self._lexicon.lemma(header[-1], "NNS"), "noun")[:1] == ("Drug",)
                yield "treatment" if is_drug else None
        elif any(word.text.lower().startswith(_CONTRAST_STEMS) for word in words):  # "How measles differs"
            yield from {self._classify_noun(words, index) for index in range(len(words))} & {"disease"}
        if self._get_exposures(position):
            yield "treatment"

    def _find_sentence_owners(self, position: int, depth: int = 3) -> _SentenceOwners:
        """Return the owners of the words of the sentence at `position`, looking `depth` sentences back."""
        context, words = self._passage.sentences[position]
        subjects = (i for i, w in enumerate(words) if w.dep in ("nsubj", "nsubjpass") and words[w.head].head == NO_HEAD)
        if (subject := next(subjects, None)) is None:
            return _NO_OWNERS
        word = words[subject]
        verb, owner = word.head, self._classify_noun(words, subject)
        if owner == "treatment" and self._get_lemma(words[verb]) in WORD_LISTS["observation verbs"]:
            return _NO_OWNERS
        if owner != "treatment" and IN_NAME in self._passage.names.mark_words(words):
            return _SentenceOwners(verb, "term", "term")
        lemma, inherited = self._get_lemma(word), None
        is_aspect = lemma in WORD_LISTS["aspects"]
        if not owner and depth and position and not context.sentence.block_kind:
            is_pronoun = word.text.lower() in _PRONOUNS or (subject and words[subject - 1].text.lower() in _PRONOUNS)
            if is_pronoun or is_aspect or lemma in ("disease", "condition", "illness"):
                previous = self._find_sentence_owners(position - 1, depth - 1).after
                inherited = previous if is_pronoun or previous == "disease" else None
        opens_condition = words[0].text.lower() in _CONDITION_OPENERS
        for index in range(0 if opens_condition else subject + 1, verb if is_aspect else subject):
            if words[index].dep in ("pobj", "attr") and self._classify_noun(words, index) == "disease":
                return _SentenceOwners(verb, inherited, "disease")  # "If it is gout, …", "Signs of gout include …"
        is_coordinated = subject + 1 < verb and words[subject + 1].tag == "CC"  # "signs and symptoms"
        if is_aspect and self._has_other_complement(words, subject + 2 * is_coordinated):
            owner = "disease"
        return _SentenceOwners(verb, inherited, owner or inherited)

    def _has_other_complement(self, words: Sequence[Word], index: int) -> bool:
        """Return whether *of a* and no word of the term follow the word `index`: *signs of a blocked artery*."""
        is_indefinite = [word.text for word in words[index + 1 : index + 3]] in (["of", "a"], ["of", "an"])
        return is_indefinite and not any(self._passage.names.mark_words(words)[index + 3 : index + 7])

    def _classify_noun(self, words: Sequence[Word], index: int) -> Owner | None:
        if not words[index].tag.startswith("NN"):
            return None
        marks = self._passage.names.mark_words(words)
        if marks[index] == IN_NAME:
            return "term"
        if self._has_class(words, index, *_TREATMENT_CLASSES):
            return "treatment"
        is_labelled = index > 0 and len(words[index].text) == 1  # "hepatitis B"
        if index > 1 and words[index - 2].text.lower() == "type" and marks[index] != UNRELATED:
            return "disease" if "type" in self._passage.term.lower() else None  # a sibling, or a subtype
        if not self._has_class(words, index - is_labelled, "Disease") or not (
            name := extract_name(words, index, self._lexicon)
        ):
            return None
        # "The arthritis" is the term of a passage on juvenile arthritis, and "septic arthritis" is not.
        is_part_of_name = UNRELATED not in self._passage.names.mark_words(get_name_words(name))
        return "disease" if not is_part_of_name and is_specific_name(name, self._lexicon) else None

    def _has_other_indication(self, words: Sequence[Word], head: int) -> bool:
        """Return whether the word `head` of `words` is a subject that is said to be *for* another disease."""
        return words[head].dep.startswith("nsubj") and any(
            word.dep in ("pobj", "dobj")
            and self._get_lemma(words[word.head]) in ("for", "treat", "cure")
            and self._classify_noun(words, index) == "disease"
            for index, word in enumerate(words)
        )

    def _get_exposures(self, position: int) -> list[int]:
        """Return the indexes of the drugs and procedures that somebody receives in the sentence at `position`."""
        if (indexes := self._exposures.get(position)) is None:
            words = self._passage.sentences[position].words
            indexes = self._exposures[position] = [
                index
                for index, word in enumerate(words)
                if word.dep in ("pobj", "dobj") and self._is_exposure(words, index)
            ]
        return indexes

    def _is_exposure(self, words: Sequence[Word], index: int) -> bool:
        governor = self._get_lemma(words[words[index].head])
        if governor not in WORD_LISTS["exposure cues"] or not self._has_class(words, index, *_TREATMENT_CLASSES):
            return False
        is_generic = self._get_lemma(words[index]) in WORD_LISTS["vague heads"]
        return not is_generic or governor in ("after", "during", "from", "following")

    def _has_class(self, words: Sequence[Word], index: int, *classes: str) -> bool:
        own_classes = self._lexicon.classes(self._get_lemma(words[index]), "noun")
        return bool(own_classes) and own_classes[0] in classes

    def _get_lemma(self, word: Word) -> str:
        return self._lexicon.lemma(word.text, word.tag).lower()
