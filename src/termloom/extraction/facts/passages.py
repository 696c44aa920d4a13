"""Passages: a term together with the sentences that may state facts about it.

The whole document is the passage of its topic, and a section or table row is that of the condition in its heading.
Any other disease has a short passage at each mention: the sentence, its list, and the sentences that continue it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from termloom.corpus.document import Document
from termloom.extraction.discourse.coreference import IN_NAME, UNRELATED, TermNames, get_name_words
from termloom.extraction.discourse.records import SentenceContext
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.extraction.discourse.topic import clean_heading, find_term_names, is_condition_name, restore_letter_case
from termloom.extraction.facts.frequency_tables import FrequencyTable
from termloom.extraction.facts.subtypes import SUBTYPE_NOUNS, find_subtype_phrase
from termloom.extraction.facts.term_mentions import find_term_mentions, is_specific_name
from termloom.lexicon.table import Lexicon
from termloom.nlp.patterns import build_word_set
from termloom.nlp.words import Word

PassageKind = Literal["topic", "section", "mention"]

_MAX_CONTINUATION_SENTENCES = 4
_MAX_HEADING_WORDS = 6
_PRONOUNS = build_word_set("it its they")
_CONTINUATION_WORDS = _PRONOUNS | build_word_set("this these symptoms signs treatment treatments complications causes")
_DEFINING_COPULA = re.compile(
    r"\b(?:is|are) (?:an? )?(?:\S+ ){0,3}(?:type|kind|form|disease|disorder|condition|infection)"
)
_CONDITION_NOUN = r"(?:condition|disease|disorder|illness(?:e(?=s))?|infection|syndrome)"
_OTHER_CONDITIONS_HEADING = re.compile(
    rf"(?i)^(?:related|similar|other similar) {_CONDITION_NOUN}s$|^differential diagnos[ie]s$|\blook-?alikes?\b"
    r"|\b(?:mimics?|confused with|mistaken for)\b|\bwhat else\b.*\bbe\b"
)
_search_other_conditions_heading = lru_cache(1 << 8)(_OTHER_CONDITIONS_HEADING.search)
_OTHER_CONDITION_STATEMENT = re.compile(
    rf"is(?<!\wis) (?:a (?:\w+ )?(?:different|separate|similar|related)|another|an unrelated),? "
    rf"(?:\w+ )?{_CONDITION_NOUN}\b"
)
_CONTRAST_ADVERBIAL = re.compile(r"(?i)^(?:[\w' -]{1,40}, (?:by|in) contrast,|(?:by|in) contrast,)")


class TaggedSentence(NamedTuple):
    """A sentence's `context`, and its `words` with offsets into its repaired text."""

    context: SentenceContext
    words: tuple[Word, ...]


class Passage(NamedTuple):
    """The `sentences` that are read for facts about `term`, which has the `names`.

    `foreign_starts` are the offsets of the sentences that belong to another term, unless they name this one
    without restricting it to a subtype.
    `has_subject` is true for the passage of a mention that is the subject of its sentence. `has_other_topic` is true
    if the document has a topic other than `term`.
    """

    term: str
    kind: PassageKind
    names: TermNames
    sentences: tuple[TaggedSentence, ...]
    foreign_starts: frozenset[int] = frozenset()
    has_subject: bool = False
    has_other_topic: bool = False


def find_passages(
    document: Document, topic: str, sentences: Sequence[TaggedSentence], lexicon: Lexicon
) -> Iterator[Passage]:
    """Yield the passages among the `sentences` of `document`, whose `topic` may be empty.

    `lexicon` gives the semantic classes that identify a mention of a disease.
    """
    topic_names = TermNames(find_term_names(topic, document.title, _iter_texts(sentences)) if topic else ())
    sections = _find_sections(sentences, topic_names, lexicon)
    if topic:
        foreign_starts = frozenset(
            sentence.context.sentence.start for section in sections.values() for sentence in section[1:]
        )
        foreign_starts |= frozenset(_iter_contrasted_starts(sentences, topic_names))
        yield Passage(topic, "topic", topic_names, tuple(sentences), foreign_starts)
    local_names: dict[int, TermNames] = {}
    for heading, section in sections.items():
        term = restore_letter_case(clean_heading(heading.text), " ".join(_iter_texts(section)))
        if not _is_complete_name(term, lexicon):
            continue
        names = TermNames(find_term_names(term, heading.text, _iter_texts(section)))
        local_names.update((sentence.context.sentence.start, names) for sentence in section)
        topic_starts = (s.context.sentence.start for s in section if is_term_named(s.words, topic_names))
        yield Passage(term, "section", names, tuple(section), frozenset(topic_starts), has_other_topic=bool(topic))
    yield from _find_mention_passages(sentences, topic_names, local_names, lexicon)


def is_term_named(words: Sequence[Word], names: TermNames) -> bool:
    """Return whether the sentence `words` has one of `names`, other than in a reference to a subtype."""
    return IN_NAME in names.mark_words(words) and not find_subtype_phrase(words, names)


def is_inferred_section(passage: Passage) -> bool:
    """Return whether `passage` is a section whose heading the source does not mark, so that its end is uncertain."""
    block = passage.sentences[0].context.block
    return passage.kind == "section" and not (block.level or block.row)


def _iter_contrasted_starts(sentences: Sequence[TaggedSentence], topic_names: TermNames) -> Iterator[int]:
    """Yield the offsets of the `sentences` about a condition that is contrasted with the one of `topic_names`.

    The other condition need not be in the lexicon: a heading, *by contrast* or *is a different disease* marks it.
    """
    follows_other_condition = is_under_heading = False
    headings: tuple[DocumentSentence, ...] = ()
    for context, words in sentences:
        sentence = context.sentence
        is_continued = follows_other_condition and not sentence.block_kind and _is_continuation(words)
        if context.headings != headings:
            headings = context.headings
            is_under_heading = any(_search_other_conditions_heading(heading.text) for heading in headings)
        is_contrasted = is_continued or ("contrast," in sentence.text and _CONTRAST_ADVERBIAL.match(sentence.text))
        if is_contrasted or is_under_heading:
            yield sentence.start
        statement = _OTHER_CONDITION_STATEMENT.search(sentence.text)
        subject = [word for word in words if word.start < statement.start()] if statement else []
        follows_other_condition = is_continued or (bool(subject) and IN_NAME not in topic_names.mark_words(subject))


def _is_complete_name(name: str, lexicon: Lexicon) -> bool:
    """The headings *Type 2* and *Mild form* introduce a subtype, but do not name it."""
    if is_condition_name(name):
        return True
    words = name.lower().split()
    return SUBTYPE_NOUNS.isdisjoint(words) and not all(map(lexicon.knows, words))


def _iter_texts(sentences: Sequence[TaggedSentence]) -> Iterator[str]:
    return (sentence.context.sentence.text for sentence in sentences)


def _find_sections(
    sentences: Sequence[TaggedSentence], topic_names: TermNames, lexicon: Lexicon
) -> dict[DocumentSentence, list[TaggedSentence]]:
    """Return each heading or row label that names a condition other than the topic, with the sentences under it."""
    condition_headings: dict[DocumentSentence, TaggedSentence] = {}
    sections: dict[DocumentSentence, list[TaggedSentence]] = {}
    for position, tagged in enumerate(sentences):
        context = tagged.context
        for heading in (context.row_label, *reversed(context.headings)) if condition_headings else ():
            if heading in condition_headings:
                sections.setdefault(heading, [condition_headings[heading]]).append(tagged)
                break
        text = context.sentence.text
        if context.sentence.block_kind and not text.endswith(".") and text.count(" ") < _MAX_HEADING_WORDS:
            name = clean_heading(text)
            is_about_topic = name in topic_names or (
                text[-1] == "?" and IN_NAME in topic_names.mark_words(tagged.words)
            )
            if not name or is_about_topic:
                continue
            # The lexicon need not know a subtype, if the next sentence calls it "this form of" the topic.
            is_subtype = context.block.level and any(
                find_subtype_phrase(words, topic_names).startswith("this ")
                for _, words in sentences[position + 1 : position + 2]
            )
            if is_subtype or (is_condition_name(name) and is_specific_name(name, lexicon)):
                condition_headings[context.sentence] = tagged
    return {heading: section for heading, section in sections.items() if _is_section_about_heading(section)}


def _is_section_about_heading(section: Sequence[TaggedSentence]) -> bool:
    """A heading that was inferred from plain text may be a caption, unless the next sentence repeats its name."""
    (context, _), (_, first_words), *_ = section
    if context.block.level or context.block.row:
        return True
    return IN_NAME in TermNames([clean_heading(context.sentence.text)]).mark_words(first_words)


def _find_mention_passages(
    sentences: Sequence[TaggedSentence], topic_names: TermNames, local_names: dict[int, TermNames], lexicon: Lexicon
) -> Iterator[Passage]:
    list_items: defaultdict[int, list[TaggedSentence]] = defaultdict(list)
    for tagged in sentences:
        for introduction in tagged.context.introductions:
            list_items[introduction.start].append(tagged)
    has_topic = bool(topic_names)
    for position, tagged in enumerate(sentences):
        for mention in find_term_mentions(tagged.words, lexicon):
            sentence = tagged.context.sentence
            # In an article on juvenile arthritis, "arthritis" and "swelling" mean those of the topic.
            owner_names = local_names.get(sentence.start, topic_names)
            marks = owner_names.mark_words(get_name_words(mention.name))
            if UNRELATED not in marks or mention.name in topic_names or (mention.is_finding and has_topic):
                continue
            # Otherwise "this condition" and "symptoms include" return to the topic.
            is_discussed = not has_topic or marks[-1] != UNRELATED or bool(_DEFINING_COPULA.search(sentence.text))
            members = [tagged]
            for following in sentences[position + 1 : position + 1 + _MAX_CONTINUATION_SENTENCES * mention.is_subject]:
                first_word = following.words[0].text.lower()
                is_continued = (is_discussed or first_word in _PRONOUNS) and not (has_topic and first_word == "other")
                if following.context.sentence.block_kind or not (is_continued and _is_continuation(following.words)):
                    break
                members.append(following)
            members += list_items.get(members[-1].context.sentence.start, ())
            names = TermNames([mention.name])
            yield Passage(mention.name, "mention", names, tuple(members), frozenset(), mention.is_subject, has_topic)


def _is_continuation(words: Sequence[Word]) -> bool:
    return any(word.text.lower() in _CONTINUATION_WORDS for word in words[:2])


def select_running_text(contexts: Sequence[SentenceContext], tables: Sequence[FrequencyTable]) -> list[SentenceContext]:
    """Return the sentences among `contexts` outside the flattened `tables` and the notes that end their blocks."""
    for table in tables:
        table_end = max((c.block.end for c in contexts if c.block.start <= table.start), default=table.rows[-1].end)
        contexts = [c for c in contexts if c.sentence.start >= table_end or c.sentence.end <= table.start]
    return list(contexts)
