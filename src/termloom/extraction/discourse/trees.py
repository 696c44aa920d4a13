"""Queries on the dependency tree of one sentence: clause types, coordination, negators and tense."""

import re
from collections.abc import Iterable, Sequence

from termloom.extraction.discourse import stance
from termloom.nlp.cues import NEGATION_PARTICLES, NEGATORS, get_cues, get_inflected_cues
from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import NO_HEAD, Word

SUBJECT_DEPS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
VOUCHING_WORDS = get_inflected_cues("stance", "factive_verbs", "verifying_verbs")

_FINITE_TAGS = build_word_set("VBZ VBP VBD MD")
_CONTENT_NOUNS = stance.STATEMENT_NOUNS | stance.MYTH_NOUNS | build_word_set("doubt fact evidence proof question")
_NEGATIVE_DETERMINERS = NEGATORS - NEGATION_PARTICLES
_ADDITIVE_FOCUS = get_cues("negation", "additive_focus")
_LASTING_RESULT_VERBS = build_word_set(
    "found shown showed discovered identified proved proven confirmed established demonstrated approved licensed",
    "developed designed introduced named called described recognized linked born diagnosed",
)
_ATTRIBUTION_VERBS = build_word_set(
    "attributed linked considered regarded described called labeled labelled seen viewed used prescribed treated",
    "associated classified given recommended",
)
_PAST_TIME = re.compile(r"\b(?:ago|the past|middle ages|(?:until|before) (?:the )?1\d{3}s?|in the 1\d{3}s)\b")


class DependencyTree:
    """The parsed `words` of a sentence, with their lowercase `forms`. The form after the last word is empty.

    `children` has the dependents of each word. `vocabulary` is the set of the forms: a rule that needs certain words
    tests it first, and so skips most sentences.
    """

    __slots__ = ("children", "forms", "vocabulary", "words")

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.forms = [word.text.lower() for word in words]
        self.vocabulary = frozenset(self.forms)
        self.forms.append("")
        children: list[tuple[int, ...]] = [()] * len(words)
        for index, word in enumerate(words):
            if word.head != NO_HEAD:
                children[word.head] += (index,)
        self.children = children

    def get_children(self, node: int, *deps: str) -> list[int]:
        """Return the dependents of `node` that have one of `deps`."""
        return [child for child in self.children[node] if self.words[child].dep in deps]

    def get_child_forms(self, node: int, *deps: str) -> list[str]:
        """Return the forms of the dependents of `node` that have one of `deps`."""
        return [self.forms[child] for child in self.children[node] if self.words[child].dep in deps]

    def get_subtree(self, node: int) -> list[int]:
        """Return `node` and its descendants, in sentence order."""
        subtree = [node]
        for descendant in subtree:
            subtree += self.children[descendant]
        return sorted(subtree)

    def get_subject_forms(self, verb: int) -> list[str]:
        """Return the forms of the subject of `verb`, which may be that of an earlier conjunct or a governing verb."""
        while not (subjects := self.get_children(verb, *SUBJECT_DEPS)) and self.words[verb].dep in ("conj", "xcomp"):
            if (verb := self.words[verb].head) == NO_HEAD:
                return []
        return [self.forms[index] for subject in subjects for index in self.get_subtree(subject)]

    def get_marker(self, verb: int) -> str:
        """Return the conjunction that opens the clause of `verb`, or an empty string."""
        markers = self.get_child_forms(verb, "mark") or [
            form for form in self.get_child_forms(verb, "advmod") if form == "when"
        ]
        return markers[-1] if markers else ""

    def get_conjunction(self, conjunct: int) -> str:
        """Return the last conjunction between `conjunct` and the conjunct before it, or an empty string."""
        head = self.words[conjunct].head
        conjunctions = [child for child in self.get_children(head, "cc") if child < conjunct] if head != NO_HEAD else []
        return self.forms[conjunctions[-1]] if conjunctions else ""

    def is_verb(self, node: int) -> bool:
        """Return whether `node` is tagged as a verb."""
        return self.words[node].tag.startswith("VB")

    def is_finite(self, verb: int) -> bool:
        """Return whether `verb` or one of its auxiliaries has a tense."""
        return any(
            self.words[index].tag in _FINITE_TAGS for index in (verb, *self.get_children(verb, "aux", "auxpass"))
        )

    def count_finite_verbs(self, start: int, stop: int) -> int:
        """Return the number of tensed verbs from index `start` up to `stop`."""
        return sum(word.tag in _FINITE_TAGS for word in self.words[start:stop])

    def is_past(self, verb: int) -> bool:
        """Return whether `verb` is in the past tense. A lone *-ed* form needs a subject: it may be a participle."""
        if auxiliaries := self.get_child_forms(verb, "aux", "auxpass"):
            return auxiliaries[0] in ("was", "were", "had", "did")
        return self.forms[verb] in ("was", "were") or (
            self.words[verb].tag == "VBD"
            and bool(self.get_children(verb, "nsubj"))
            and not self.get_children(verb, "agent")
        )

    def has_past_time(self, verb: int) -> bool:
        """Return whether the clause of `verb` names a past era."""
        forms = [self.forms[index] for index in self.get_subtree(verb)]
        is_past = not stance.ERA_WORDS.isdisjoint(forms) or _PAST_TIME.search(" ".join(forms)) is not None
        return is_past and stance.PRESENT_WORDS.isdisjoint(forms) and "for centuries" not in " ".join(forms)

    def is_lasting_result(self, verb: int) -> bool:
        """Return whether `verb` reports a discovery, approval or naming, whose result holds in the present."""
        return self.forms[verb] in _LASTING_RESULT_VERBS and not (
            self.forms[verb] == "described" and "as" in self.get_child_forms(verb, "prep")
        )

    def is_attribution(self, verb: int) -> bool:
        """Return whether `verb` says how people regard or use its subject."""
        return self.forms[verb] in _ATTRIBUTION_VERBS

    def is_predicate_noun(self, node: int) -> bool:
        """Return whether `node` is the complement of a copula, directly or as in *is a form of X*."""
        head = self.words[node].head
        if self.words[node].dep == "pobj" and self.forms[head] in ("of", "as") and self.words[head].head != NO_HEAD:
            return self.forms[head] == "as" or self.words[self.words[head].head].dep == "attr"
        return self.words[node].dep in ("attr", "oprd")

    def follows_comma(self, node: int) -> bool:
        """Return whether a comma precedes the phrase of `node`."""
        return self.forms[self.get_subtree(node)[0] - 1] == ","

    def is_complement_clause(self, verb: int) -> bool:
        """Return whether `verb` heads a finite clause that is the content of a verb, adjective or noun."""
        word = self.words[verb]
        if word.dep == "relcl":  # the parser's usual mistake for "the idea that", "no doubt that"
            return (
                self.forms[word.head] in _CONTENT_NOUNS
                and self.forms[word.head + 1] == "that"
                and any(child > word.head + 1 for child in self.get_children(verb, *SUBJECT_DEPS))
            )
        if word.dep not in ("ccomp", "acl", "csubj", "csubjpass", "pcomp") or not self.is_finite(verb):
            return False
        if marker := self.get_marker(verb):
            return marker in ("that", "whether", "if")
        if word.dep != "ccomp" or any(self.words[index].tag.startswith("W") for index in self.get_subtree(verb)[:1]):
            return False
        if verb < word.head:
            return (
                self.forms[word.head] in stance.ATTITUDE_VERBS
                and ";" not in self.forms[verb : word.head]
                and not self.get_children(word.head, "dobj", "xcomp", "auxpass")
            )
        return {",", ";", ":", "-", "—", "–", "--", "("}.isdisjoint(
            self.forms[word.head : self.get_subtree(verb)[0] + 1]
        )

    def starts_main_clause(self, index: int) -> bool:
        """Return whether the subject of the sentence's root begins at `index`."""
        if index >= len(self.words):
            return False
        node = index
        while (head := self.words[node].head) != NO_HEAD and self.words[head].head != NO_HEAD:
            node = head
        return head != NO_HEAD and self.words[node].dep in SUBJECT_DEPS and self.get_subtree(node)[0] == index

    def starts_new_statement(self, conjunct: int) -> bool:
        """Return whether `conjunct` is a clause after *but* with its own subject, which no earlier predicate embeds."""
        return self.get_conjunction(conjunct) in ("but", "yet") and bool(
            self.get_children(conjunct, *SUBJECT_DEPS, "expl")
        )

    def is_under_shared_operators(self, conjunct: int) -> bool:
        """Return whether the negation, modal and tense of the conjunct before `conjunct` apply to it too."""
        head, conjunction = self.words[conjunct].head, self.get_conjunction(conjunct)
        if conjunction in ("but", "yet") and self.forms[head] not in ("anything", "everything"):
            return False
        if self.is_verb(conjunct):
            return not self.is_finite(conjunct) and not self.get_children(conjunct, *SUBJECT_DEPS)
        return conjunction != "and" or not self.has_negative_determiner(head)

    def has_negative_determiner(self, node: int) -> bool:
        """Return whether `node` is a negative pronoun, or a noun under *no* or *neither*."""
        if _NEGATIVE_DETERMINERS.isdisjoint(self.vocabulary):
            return False
        return not _NEGATIVE_DETERMINERS.isdisjoint([self.forms[node], *self.get_child_forms(node, "det", "preconj")])

    def find_negator(self, node: int, path_child: int = NO_HEAD) -> int | None:
        """Return the word that negates `node`, or None. The negators of its dependent `path_child` are skipped."""
        if self.has_negative_determiner(node):
            return next(iter(self.get_children(node, "det", "preconj")), node)
        for child in self.children[node]:
            form, dep = self.forms[child], self.words[child].dep
            if form in NEGATION_PARTICLES or (dep == "neg" and form in NEGATORS):
                # In "caused by a virus, not by cold", the parser may attach the negator to the first phrase's head.
                is_contrast = self.forms[child - 1] in (",", "and", "but", "(", "—") and child > max(node, path_child)
                if self.forms[child + 1] not in _ADDITIVE_FOCUS and not is_contrast:
                    return child
            elif form == "longer" and self.forms[child - 1] == "no":
                return child - 1
            elif dep in SUBJECT_DEPS and child != path_child and self.has_negative_determiner(child):
                return next(iter(self.get_children(child, "det", "preconj")), child)
        return None

    def find_subject(self, node: int) -> int | None:
        """Return the nominal subject of the innermost clause that has one and contains `node`, or None."""
        while node != NO_HEAD:
            for child in reversed(self.children[node]):
                if self.words[child].dep in ("nsubj", "nsubjpass"):
                    return child
            node = self.words[node].head
        return None

    def find_predicate(self, node: int) -> int:
        """Return the innermost predicate of which `node` is the subject, or `node` itself if it is no subject.

        In *Mercury is thought to be an obsolete remedy*, that of *Mercury* is *remedy*.
        """
        words = self.words
        subject = words[node]
        if subject.dep == "compound" and subject.head != NO_HEAD:
            subject = words[subject.head]
        while subject.dep == "conj" and subject.tag[:2] != "VB" and subject.head != NO_HEAD:
            subject = words[subject.head]
        if subject.dep not in SUBJECT_DEPS or subject.head == NO_HEAD:
            return node
        predicate = subject.head
        while complements := self.get_children(predicate, "xcomp", "attr", "acomp", "oprd") or [
            child
            for child in self.get_children(predicate, "prep", "advcl")
            if self.forms[child] == "as" or (child == predicate + 2 and self.forms[child - 1] == "to")
        ]:
            predicate = complements[0]
        return next(
            (child for child in self.get_children(predicate, "dobj") if self.has_negative_determiner(child)), predicate
        )


def find_ancestors(words: Sequence[Word], indexes: Iterable[int]) -> set[int]:
    """Return `indexes` and the indexes of the `words` that govern them."""
    ancestors = set()
    for index in indexes:
        while index != NO_HEAD and index not in ancestors:
            ancestors.add(index)
            index = words[index].head
    return ancestors
