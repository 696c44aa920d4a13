"""Facts from a user's frames. No scorer was trained for them, so a fact's confidence is that of its parse."""

from collections.abc import Iterator, Sequence

from termloom.extraction.discourse.coreference import TermNames, classify_reference
from termloom.extraction.discourse.trees import DependencyTree
from termloom.extraction.facts.frame_matching import FrameMatch, complete_introduction, match_frames
from termloom.extraction.facts.frames import FrameIndex
from termloom.extraction.facts.passages import Passage, TaggedSentence
from termloom.extraction.facts.statements import FactProposal
from termloom.extraction.facts.term_mentions import extract_name
from termloom.extraction.facts.values import build_values
from termloom.grammar.semantics.interpreter import Interpreter
from termloom.nlp.words import NO_HEAD, Word

_MAX_CONFIDENCE = 0.9
_VALUE_END_RELATIONS = ("relcl", "acl", "advcl", "appos", "cc", "punct")
_CLAUSE_TAGS = ("VBZ", "VBP", "VBD", "MD", "WDT", "WP", "WRB")
_VALUE_START_TAGS = ("CC", ",", "IN", *_CLAUSE_TAGS)
_EXAMPLE_WORDS = ("such", "including", "like")


def propose_frame_facts(
    interpreter: Interpreter, frames: FrameIndex, sentences: Sequence[TaggedSentence], passages: Sequence[Passage]
) -> Iterator[tuple[FactProposal, float]]:
    """Yield each fact that `frames` propose in `sentences`, as `interpreter` parses them, with its confidence.

    A pronoun or an implied subject is the term of the innermost of `passages` that has the sentence.
    """
    owners = {
        sentence.context.sentence: passage
        for passage in passages
        for sentence in passage.sentences[passage.kind == "mention" :]
    }
    words_by_sentence = {context.sentence: words for context, words in sentences}
    for tagged in sentences:
        context, words = tagged
        owner = owners.get(context.sentence)
        found = [(match, words, [match.value]) for match in match_frames(interpreter, frames, words)]
        for introduction in context.introductions[:1] if context.sentence.block_kind == "item" else ():
            completed_words, item_index = complete_introduction(words_by_sentence.get(introduction, ()))
            matches = match_frames(interpreter, frames, completed_words)
            found += [
                (match, completed_words, _find_item_heads(words)) for match in matches if match.value == item_index
            ]
        for match, matched_words, heads in found:
            term = _resolve_term(interpreter, owner, matched_words, match)
            phrase = match.phrase if matched_words is words else (0, words[-1].end)
            for head in heads if term else ():
                span = find_value_span(words, head, phrase)
                trigger, tree = match.trigger if matched_words is words else None, DependencyTree(words)
                for value in build_values(context.sentence.text, tree, span, match.relation, interpreter.lexicon):
                    proposal = FactProposal(term, match.relation, value, tagged, tree, head, trigger=trigger)
                    yield proposal, _MAX_CONFIDENCE * (1 + match.score) / 2


def _resolve_term(interpreter: Interpreter, owner: Passage | None, words: Sequence[Word], match: FrameMatch) -> str:
    """Return the name of the term of `match`, or an empty string if it cannot be resolved."""
    if match.term is not None:
        word = words[match.term]
        marks = (owner.names if owner else TermNames(())).mark_words(words)
        if (
            classify_reference(words, marks, match.term, interpreter.lexicon.lemma(word.text, word.tag).lower())
            == "other"
        ):
            return extract_name(words, match.term, interpreter.lexicon) if word.tag.startswith("NN") else ""
    return owner.term if owner else ""


def _find_item_heads(words: Sequence[Word]) -> list[int]:
    """Return the indexes of the head of a list item and of its conjuncts; none if the item is a sentence."""
    heads: list[int] = []
    for index, word in enumerate(words):
        if word.head == NO_HEAD or (word.dep == "conj" and word.head in heads):
            heads.append(index)
    return [] if any(word.dep.startswith("nsubj") and word.head in heads for word in words) else heads


def find_value_span(words: Sequence[Word], head: int, phrase: tuple[int, int]) -> tuple[int, int, int]:
    """Return the first word, `head` and the last word of a value: its `phrase`, without clauses and other conjuncts."""
    first = last = head
    while first and words[first - 1].start >= phrase[0] and words[first - 1].tag not in _VALUE_START_TAGS:
        first -= 1
    for index in range(head + 1, len(words)):
        word = words[index]
        if (
            word.end > phrase[1]
            or word.dep in _VALUE_END_RELATIONS
            or word.tag in _CLAUSE_TAGS
            or word.text in _EXAMPLE_WORDS
        ):
            break
        last = index if word.tag.startswith(("NN", "VB", "JJ", "CD")) else last
    return first, head, last
