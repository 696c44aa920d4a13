"""What the shipped frames add to the network's candidates: the term that a value belongs to, and missed values."""

from collections.abc import Sequence

from msgspec.structs import replace

from termloom.extraction.discourse.coreference import IN_NAME, classify_reference
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.extraction.discourse.trees import DependencyTree, find_ancestors
from termloom.extraction.facts.candidates import Candidate
from termloom.extraction.facts.evidence import TermLink
from termloom.extraction.facts.frame_matching import (
    FrameMatch,
    complete_heading,
    complete_introduction,
    list_lemmas,
    match_frames,
)
from termloom.extraction.facts.frame_proposals import find_value_span
from termloom.extraction.facts.frames import Frame, FrameIndex, get_relation_family, load_shipped_frames
from termloom.extraction.facts.passages import Passage, TaggedSentence, is_inferred_section
from termloom.extraction.facts.statements import FactProposal
from termloom.extraction.facts.subtypes import find_subtype_phrase
from termloom.extraction.facts.values import build_values
from termloom.grammar.semantics.interpreter import Interpreter
from termloom.nlp.words import Word

LinkedMatch = tuple[FrameMatch, TermLink]

SHORT_SENTENCE_WORDS = 16

_FRAME_LOGIT, _CONFIRMED_LOGIT = 0.5, 2.0
"""The minimum score of a value that a reliable frame binds to the term: alone, and if the network proposes it too."""
_WEAK_CLASSES = frozenset(["General", "Gene"])
"""A frame alone does not suffice for a value of these classes: *several types*, *mutations*."""
_UNOPPOSED_RELATIONS = ("gene", "inheritance", "site")
_MIN_CONFIRMABLE_LOGIT, _UNDECIDED_LOGIT = 0.5, 1.2
_MIN_EDGE_SCORE = 0.5
_ELABORATING_DEPS = frozenset(["acomp", "advcl", "pcomp", "relcl"])


class FrameEvidence:
    """Matches the shipped frames in the meaning graphs that `interpreter` gives."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self._frames = interpreter, FrameIndex(load_shipped_frames())

    def needs_parse(self, passage: Passage, words: Sequence[Word], candidates: list[Candidate]) -> bool:
        """Return whether frames could change the decision on the sentence `words` of `passage`.

        `candidates` are those of the sentence, best first.

        Any frame decides for a term that is only mentioned, and in a short claim that is a denial or names a subtype.
        Otherwise only a reliable frame outweighs the network, and only in a short claim of which that is not sure.
        """
        if not candidates:
            return self._can_find_missed_value(passage, words)
        best_logit, focus = candidates[0].logit, _list_focus(passage, words, candidates)
        is_named, is_short = len(focus) > len(candidates), len(words) <= SHORT_SENTENCE_WORDS
        is_decisive = (passage.kind == "mention" or is_inferred_section(passage)) and (
            best_logit > _MIN_CONFIRMABLE_LOGIT or (is_short and is_named)
        )
        if not is_decisive:
            if not is_short:
                return False
            is_denial = any(candidate.is_denied is not False for candidate in candidates)
            is_decisive = is_named and (is_denial or bool(find_subtype_phrase(words, passage.names)))
        if not is_decisive:
            pronouns = [] if is_named else _list_pronouns(words)
            focus += pronouns
            if candidates[-1].logit >= _CONFIRMED_LOGIT or not (is_named or pronouns or best_logit < _UNDECIDED_LOGIT):
                return False
        families = {candidate.proposal.family for candidate in candidates}
        for frame in self._select_frames(words, focus):
            if get_relation_family(frame.relation) in families:
                if is_decisive or frame.is_reliable:
                    return True
            elif frame.is_reliable and is_named:
                return True
        return False

    def _can_find_missed_value(self, passage: Passage, words: Sequence[Word]) -> bool:
        """Return whether a reliable frame may bind a value to the term of `passage` in the short sentence `words`.

        A list introduction leaves its value to the items. A sentence with a predicate adjective (*the cause is
        unknown*) or a subordinate clause rarely has a value that the network misses.
        """
        if len(words) > SHORT_SENTENCE_WORDS or words[-1].text == ":":
            return False
        if not (focus := _list_focus(passage, words, []) or _list_pronouns(words)):
            return False
        is_plain = _ELABORATING_DEPS.isdisjoint([word.dep for word in words])
        return is_plain and any(frame.is_reliable for frame in self._select_frames(words, focus))

    def _select_frames(self, words: Sequence[Word], focus: list[int]) -> list[Frame]:
        """Return the frames whose words are among the ancestors of the `words` at `focus`, or depend on one."""
        ancestors = find_ancestors(words, focus)
        nearby = [word for index, word in enumerate(words) if word.head in ancestors or index in ancestors]
        return self._frames.select_frames(list_lemmas(nearby, self._interpreter.lexicon))

    def match_sentence(self, passage: Passage, words: Sequence[Word], candidates: list[Candidate]) -> list[LinkedMatch]:
        """Return the matches in the clauses of `words` that have one of `candidates`, or the term of `passage`."""
        matches = match_frames(self._interpreter, self._frames, words, _list_focus(passage, words, candidates))
        return [(match, self._classify_link(passage, words, match)) for match in matches]

    def match_list_lead(self, passage: Passage, lead: DocumentSentence, is_introduction: bool) -> list[LinkedMatch]:
        """Return the matches in the sentence `lead` of `passage` whose value stands for the items of its list.

        `lead` is the list's heading, unless `is_introduction`.
        """
        lead_words = next((words for context, words in passage.sentences if context.sentence.start == lead.start), ())
        if not lead_words:
            return []
        words, item_index = (complete_introduction if is_introduction else complete_heading)(lead_words)
        if not (words and self._select_frames(words, [item_index])):
            return []
        matches = match_frames(self._interpreter, self._frames, words, [item_index])
        return [(match, self._classify_link(passage, words, match)) for match in matches if match.value == item_index]

    def add_reliable_matches(
        self,
        passage: Passage,
        sentence: TaggedSentence,
        candidates: list[Candidate],
        matches: Sequence[LinkedMatch],
    ) -> list[Candidate]:
        """Return `candidates` of `sentence`, and the values that reliable `matches` bind to the term of `passage`."""
        text, words, lexicon = sentence.context.sentence.text, sentence.words, self._interpreter.lexicon
        for match, link in matches:
            is_bound = link == "name" or (link in ("anaphor", "implied") and len(words) <= SHORT_SENTENCE_WORDS)
            if not (
                match.is_reliable and is_bound and match.score >= _MIN_EDGE_SCORE and words[match.value].tag[0] in "NV"
            ):
                continue
            overlapping = [c for c in candidates if match.value in c.proposal.value.indexes]
            # The network's relation stands only if a frame supports it: a "cause of X" is no complication of X.
            families = {other.family for other, _ in matches if other.value == match.value}
            supported = [c for c in overlapping if c.proposal.family in families]
            candidates = [
                replace(c, logit=max(c.logit, _CONFIRMED_LOGIT)) if c in supported else c
                for c in candidates
                if c in supported or c.proposal.head != match.value or c.proposal.relation in _UNOPPOSED_RELATIONS
            ]
            if link == "implied" or any(c in supported or c in candidates for c in overlapping):
                continue
            span, tree = find_value_span(words, match.value, match.phrase), DependencyTree(words)
            candidates = candidates + [
                Candidate(
                    FactProposal(
                        passage.term, match.relation, value, sentence, tree, match.value, trigger=match.trigger
                    ),
                    _FRAME_LOGIT,
                    1.0,
                    None,
                    is_scored=False,
                )
                for value in build_values(text, tree, span, match.relation, lexicon)
                if value.text not in passage.names and _WEAK_CLASSES.isdisjoint(value.classes)
            ]
        return candidates

    def _classify_link(self, passage: Passage, words: Sequence[Word], match: FrameMatch) -> TermLink:
        if match.term is None:
            return "implied"
        lemma = self._interpreter.lexicon.lemma(words[match.term].text, words[match.term].tag)
        return classify_reference(words, passage.names.mark_words(words), match.term, lemma.lower())


def _list_focus(passage: Passage, words: Sequence[Word], candidates: list[Candidate]) -> list[int]:
    """Return the indexes in `words` of the heads of `candidates`, and of the names of the term of `passage`."""
    marks = passage.names.mark_words(words)
    name_indexes = [index for index, mark in enumerate(marks) if mark == IN_NAME] if IN_NAME in marks else []
    return [candidate.proposal.head for candidate in candidates] + name_indexes


def _list_pronouns(words: Sequence[Word]) -> list[int]:
    return [index for index, word in enumerate(words) if word.text in ("It", "it")]
