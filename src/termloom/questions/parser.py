"""Question parsing: find the terminology's names in the input, and parse it with the learned grammar.

Readings are ranked by grammar score and by whether the terminology has their words. The existence of
answers is never used: that would turn *What protects myelin?* into *What does myelin protect?*
"""

from collections.abc import Iterator, Sequence, Set

from msgspec.structs import replace

from termloom.grammar.semantics.interpreter import Interpreter
from termloom.grammar.semantics.tkr import MeaningGraph
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.patterns import build_word_set
from termloom.nlp.term_matcher import select_longest_matches
from termloom.nlp.tokenizer import tokenize_untagged
from termloom.nlp.words import Word
from termloom.questions.intents import interpret_question
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.patterns import ParsedQuestion, QuestionParseError, SearchCost, UnresolvedNameError
from termloom.questions.wording.names import NameSpan
from termloom.questions.wording.restatement import AUXILIARIES
from termloom.terminology.names import name_key
from termloom.visualization.reading_figures import build_figures

MAX_NAME_WORDS = 14

_MAX_RARE_REFERENCE_COUNT = 15
"""A search starts from a noun with at most this many references, without regard to the verbs."""
_MAX_READINGS = 6
_SCORE_MARGIN = 7.0
_UNKNOWN_WORD_PENALTY = 3.0
_STRUCTURE_PENALTY = 3.0
_WORD_ORDER_PENALTY = 5.0
"""Penalty if subject-auxiliary inversion and intent disagree: *Gout causes* is a heading, not a statement."""

_LISTING_VERBS = build_word_set("name list show give")
_NON_FINAL_WORDS = build_word_set("the of for with and or to in by from an")
_CLAUSE_WORDS = build_word_set("is are does do what how which ?")
"""Words that no name contains. They and `_NON_FINAL_WORDS` rule out most spans without a lookup."""
_HINT = "Try a form such as “What causes measles?” or “Which diseases affect the skin?”"


class QuestionParser:
    """Parser of questions that uses the grammar of `interpreter` and the names in `name_index`."""

    def __init__(self, interpreter: Interpreter, name_index: QuestionNameIndex) -> None:
        self._interpreter, self._name_index, self._lexicon = interpreter, name_index, interpreter.lexicon
        self.closed_class_words = (
            interpreter.grammar.vocabulary.words.keys() - interpreter.grammar.vocabulary.open_words
        )

    def parse(self, text: str) -> ParsedQuestion:
        """Return the best interpretation of `text`, word by word.

        Raises `QuestionParseError` if it has no supported reading, and `UnresolvedNameError` for an unknown name.
        """
        words = tokenize_untagged(text)
        mentions = self.find_mentions(text, words)
        if any(word.text in "()[]{}" for index, word in enumerate(words) if not _is_in_mention(index, mentions)):
            raise QuestionParseError("Ask it without the brackets.")
        try:
            return self._assign_reference_counts(self._parse_best_segmentation(text, words, mentions))
        except QuestionParseError:
            for index, word in enumerate(words):
                if not _is_in_mention(index, mentions) and self._is_unknown_word(word.text):
                    raise UnresolvedNameError(word.text) from None
            raise

    def _assign_reference_counts(self, question: ParsedQuestion) -> ParsedQuestion:
        """Set the counts by which each search starts from its rarest word. They affect speed, not answers."""
        for pattern in question.patterns:
            constrained = [
                variable
                for variable in pattern.variables
                if variable.constraints and variable.cost != SearchCost.GENERAL
            ]
            if any(variable.exact and variable.topic for variable in constrained):
                continue
            clauses = [
                fact for fact in pattern.facts if fact.stated and {n.partition(":")[0] for n in fact.verbs} == {"verb"}
            ]
            for variable in constrained if len(constrained) + len(clauses) > 1 else ():
                variable.reference_count = self._name_index.estimate_matches(variable.concept_names)
            if all(variable.reference_count > _MAX_RARE_REFERENCE_COUNT for variable in constrained):
                for fact in clauses:
                    fact.verb_reference_count = self._name_index.estimate_matches(fact.verbs)
        return question

    def _is_unknown_word(self, word: str) -> bool:
        is_known = (
            word.lower() in self.closed_class_words or self._lexicon.knows(word) or self._name_index.has_name(word)
        )
        return word[0].isalpha() and not is_known

    def find_mentions(self, text: str, words: Sequence[Word]) -> list[NameSpan]:
        """Return the non-overlapping multiword names in the `words` of `text`, and the words that can only be names."""
        spans = {
            (start, end): text[words[start].start : words[end - 1].end]
            for start in range(len(words))
            for end in range(start + 1, min(start + MAX_NAME_WORDS, len(words)) + 1)
            if self._can_be_name(words[start:end])
        }
        self._name_index.fetch_concepts(spans.values())

        def is_name(span: tuple[int, int]) -> bool:
            is_candidate = span[1] - span[0] > 1 or self._is_unambiguous_name(spans[span])
            return is_candidate and bool(self._name_index.find_nouns(spans[span]))

        selected = select_longest_matches(spans, lambda span: span, prefer_later=False, is_valid=is_name)
        selected.sort(key=lambda span: span[0] - span[1])
        return [NameSpan(*span, self._name_index.find_nouns(spans[span])) for span in selected]

    def _can_be_name(self, words: Sequence[Word]) -> bool:
        first, last = words[0].text, words[-1].text
        if len(words) == 1:
            return first[0].isalnum()
        has_valid_start = first[0].isalnum() and (
            first.lower() not in self.closed_class_words or first.lower() in ("down", "one", "off") or is_acronym(first)
        )
        has_valid_end = (last[-1].isalnum() or last in ")+") and last not in _NON_FINAL_WORDS
        return has_valid_start and has_valid_end and _CLAUSE_WORDS.isdisjoint(word.text for word in words)

    def _is_unambiguous_name(self, word: str) -> bool:
        if is_acronym(word):
            return True
        return (
            word.lower() not in self.closed_class_words
            and not self._lexicon.knows(word)
            and not self._name_index.find("quality", word)
        )

    def _parse_best_segmentation(self, text: str, words: Sequence[Word], mentions: list[NameSpan]) -> ParsedQuestion:
        """Parse with `mentions` as single tokens, and try other segmentations only if that fails."""
        mentions = [mention for mention in mentions if not self._ends_with_article(mention, words)]
        first_error = QuestionParseError(_HINT)
        for attempt, segmentation in enumerate(self._iter_segmentations(words, mentions)):
            try:
                question = self._parse_segmentation(text, words, segmentation)
            except QuestionParseError as error:
                first_error = first_error if attempt else error
            except UnresolvedNameError:
                if not attempt:
                    raise
            else:
                return self._add_compositional_patterns(question, text, words, segmentation)
        raise first_error

    def _ends_with_article(self, mention: NameSpan, words: Sequence[Word]) -> bool:
        """Return whether the final *a* of `mention` is an article, as in *Is hepatitis a disease?*"""
        if (words[0].text.lower(), mention.start, words[mention.end - 1].text) != ("is", 1, "a"):
            return False
        following_words = [word.text.lower() for word in words[mention.end :] if word.text[0].isalnum()]
        tags = [
            next(iter(self._lexicon.tags(word))) if word not in self.closed_class_words else ""
            for word in following_words
        ]
        return next((tag for tag in tags if tag not in ("JJ", "RB", "VBN")), "") == "NN"

    def _iter_segmentations(self, words: Sequence[Word], mentions: list[NameSpan]) -> Iterator[list[NameSpan]]:
        yield mentions
        for mention in mentions[:4]:
            if mention.end - mention.start > 1:
                yield [other for other in mentions if other != mention]
        for index, word in reversed(list(enumerate(words))):  # "what is all", for ALL
            concepts = (
                self._name_index.find_nouns(word.text)
                if word.text[0].isalnum() and not _is_in_mention(index, mentions)
                else ()
            )
            if any(concept.definition for concept in concepts):
                yield [*mentions, NameSpan(index, index + 1, concepts)]
                return

    def _add_compositional_patterns(
        self, question: ParsedQuestion, text: str, words: Sequence[Word], mentions: list[NameSpan]
    ) -> ParsedQuestion:
        """Add to `question` the patterns that result from parsing each multiword type name word by word.

        *Genetic disorders* are the descendants of that term, and also each disorder that is genetic. The same
        applies to a name that only describes a term, as *red bumps* does *nodule*.
        """
        for mention in mentions:
            head = words[mention.end - 1].text
            key = name_key(text[words[mention.start].start : words[mention.end - 1].end])
            labelled = tuple(concept for concept in mention.concepts if name_key(concept.label) == key)
            is_defined_label = self._name_index.has_definition(labelled) or self._name_index.has_article(labelled)
            is_type = words[mention.start].start in question.type_offsets or (
                question.patterns and not is_defined_label
            )
            if is_type and mention.end - mention.start > 1 and self._lexicon.knows(head):
                try:
                    compositional = self._parse_segmentation(
                        text, words, [other for other in mentions if other != mention], listing=True
                    )
                except QuestionParseError, UnresolvedNameError:
                    continue
                if compositional.intent == question.intent and len(head) > 2 and not compositional.missing_words:
                    question.patterns += compositional.patterns
        return question

    def _parse_segmentation(
        self, text: str, words: Sequence[Word], mentions: list[NameSpan], *, listing: bool = False
    ) -> ParsedQuestion:
        terms = {words[item.start].start: item.concepts for item in mentions}
        for start, end, _ in sorted(mentions, reverse=True):
            merged_word = replace(words[start], text=text[words[start].start : words[end - 1].end])
            words = [*words[:start], merged_word, *words[end:]]
        classes = {
            start: tuple(dict.fromkeys(name for item in concepts for name in item.classes if name != "Unknown"))
            for start, concepts in terms.items()
        }
        first_words = [word.text.lower() for word in words[:2] if word.start not in terms]
        listing |= not _LISTING_VERBS.isdisjoint(first_words[first_words[:1] == ["please"] :][:1])
        listing |= "are there" in text.lower()
        is_inverted = not AUXILIARIES.isdisjoint(first_words[:1])
        meanings = self._interpreter.interpret_question(words, classes, _MAX_READINGS) if words else ()
        candidates: list[tuple[float, ParsedQuestion | UnresolvedNameError]] = []
        errors = []
        for meaning in (meaning for meaning in meanings if not _has_auxiliary_as_noun(meaning, terms.keys())):
            if meaning.score < max([meanings[0].score - _SCORE_MARGIN, *(score for score, _ in candidates)]):
                break
            try:
                question = interpret_question(meaning, self._name_index, terms, listing=listing)
            except QuestionParseError as error:
                errors.append(error)
            except UnresolvedNameError as error:
                candidates.append((meaning.score - _UNKNOWN_WORD_PENALTY, error))
            else:
                if "not" in question.ignored_words and "never" in text.lower().split():
                    raise QuestionParseError("Ask it without “never”.")
                (question.figure,) = build_figures([meaning], text, is_question=True)
                is_order_mismatch = (question.intent == "yes or no") != is_inverted
                penalty = (
                    _WORD_ORDER_PENALTY * is_order_mismatch
                    + _UNKNOWN_WORD_PENALTY * bool(question.missing_words)
                    + _STRUCTURE_PENALTY * (_has_extra_object(meaning) or self._has_noun_particle(meaning))
                )
                candidates.append((meaning.score - penalty, question))
        if not candidates:
            raise errors[0] if errors else QuestionParseError(_HINT)
        best = max(candidates, key=lambda candidate: candidate[0])[1]
        if isinstance(best, UnresolvedNameError):
            raise best
        return best

    def _has_noun_particle(self, meaning: MeaningGraph) -> bool:
        """Return whether `meaning` makes a preposition a part of the noun after it, as in *is behind the stomach*."""
        nodes = meaning.nodes
        return any(
            nodes[edge.head].pos == "noun" and nodes[edge.dependent].text in self.closed_class_words
            for edge in meaning.edges
            if edge.role == "lexical" and edge.dependent < edge.head
        )


def _is_in_mention(index: int, mentions: list[NameSpan]) -> bool:
    return any(mention.start <= index < mention.end for mention in mentions)


def _has_extra_object(meaning: MeaningGraph) -> bool:
    """Return whether a verb has an agent, a theme and a complement. *Causes the skin to peel* causes no skin."""
    objects = {edge.head for edge in meaning.edges if edge.role == "ag"} & {
        e.head for e in meaning.edges if e.role == "th"
    }
    return any(edge.role == "prop" and edge.head in objects for edge in meaning.edges)


def _has_auxiliary_as_noun(meaning: MeaningGraph, terms: Set[int]) -> bool:
    """Return whether `meaning` tags an auxiliary as a noun, such as *does* as the plural of *doe*."""
    return any(n.pos == "noun" and n.text.lower() in AUXILIARIES and n.start not in terms for n in meaning.nodes)
