"""Mentions of diseases in the positions from which a sentence states facts about them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from termloom.core.memo import MemoTable
from termloom.extraction.facts.values import join_words
from termloom.extraction.facts.word_lists import WORD_LISTS
from termloom.lexicon.table import Lexicon
from termloom.nlp.words import NO_HEAD, Word

_FINDING_CLASSES = ("Injury", "Lesion", "Symptom")
_DISEASE_NOUNS = ("disease", "disorder", "infection", "illness", "syndrome")
_MODIFIER_RELATIONS = ("compound", "amod", "nmod", "nummod", "case")
_LABEL = re.compile(r"[A-E]|\d{1,2}[A-Za-z]?|I{1,3}|IV")
_VAGUE_MODIFIERS = WORD_LISTS["unspecific modifiers"] | WORD_LISTS["broad modifiers"]
_SUBJECT_RELATIONS = ("nsubj", "nsubjpass")
_TERM_RELATIONS = frozenset({*_SUBJECT_RELATIONS, "pobj", "dobj"})
_NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS"})
_MAX_MENTIONS = 4


class TermMention(NamedTuple):
    """The `name` of a disease in a sentence, and whether it is the subject of the main clause.

    `is_finding` is true if it is more often a symptom or a lesion of a disease than a disease.
    """

    name: str
    is_subject: bool
    is_finding: bool


def find_term_mentions(words: Sequence[Word], lexicon: Lexicon) -> list[TermMention]:
    """Return the distinct diseases that the sentence `words` names as a subject or after a cue word.

    `lexicon` gives the semantic classes.
    """
    mentions: dict[str, TermMention] = {}
    first_classes = _get_first_classes(lexicon)
    for index in [index for index, word in enumerate(words) if word.dep in _TERM_RELATIONS and word.tag in _NOUN_TAGS]:
        word = words[index]
        if word.head == NO_HEAD:
            continue
        head = words[index - 1] if index and len(word.text) < 4 and _LABEL.fullmatch(word.text) else word
        first_class, governor = first_classes[head.text, head.tag], words[word.head]
        is_disease = first_class == "Disease" or (word.dep == "nsubj" and _is_called_disease(words, word, lexicon))
        is_subject = word.dep in _SUBJECT_RELATIONS and governor.head == NO_HEAD
        is_caused = is_subject and word.dep == "nsubjpass" and governor.text in ("caused", "treated", "diagnosed")
        if (is_disease or first_class in _FINDING_CLASSES or is_caused) and _is_term_position(words, word, lexicon):
            name = extract_name(words, index, lexicon)
            if name and is_specific_name(name, lexicon):
                mentions.setdefault(name.lower(), TermMention(name, is_subject, not is_disease))
    return list(mentions.values())[:_MAX_MENTIONS]


@lru_cache(maxsize=4)
def _get_first_classes(lexicon: Lexicon) -> MemoTable[tuple[str, str], str]:
    """Return a table of the likeliest class in `lexicon` of a noun, by its text and tag. A class may be empty."""

    def find_first_class(noun: tuple[str, str]) -> str:
        form = noun[0].lower()  # "mumps" and "shingles" are no plurals
        is_plural_name = form.endswith("s") and lexicon.classes(form, "noun")[:1] == ("Disease",)
        return next(iter(lexicon.classes(form if is_plural_name else lexicon.lemma(*noun), "noun")), "")

    return MemoTable(find_first_class)


def is_specific_name(name: str, lexicon: Lexicon) -> bool:
    """Return whether `name` identifies one condition, unlike *rare disorders*. `lexicon` gives the lemmas."""
    *modifiers, head = name.lower().split()
    if not _VAGUE_MODIFIERS.isdisjoint(modifiers):
        return False
    head_lemma = lexicon.lemma(head, "NNS")
    if head_lemma in WORD_LISTS["disease categories"]:
        return bool(modifiers)
    return head_lemma not in WORD_LISTS["vague heads"]


def _is_called_disease(words: Sequence[Word], word: Word, lexicon: Lexicon) -> bool:
    """The lexicon may not know the *thrush* of *thrush is an infection* as a disease."""
    for other in words:
        if other.dep == "attr" and other.head == word.head and lexicon.lemma(other.text, other.tag) in _DISEASE_NOUNS:
            return True
    return False


def _is_term_position(words: Sequence[Word], word: Word, lexicon: Lexicon) -> bool:
    if word.dep in _SUBJECT_RELATIONS:
        return True
    governor = words[word.head]
    if word.dep == "pobj" and governor.head != NO_HEAD:
        return lexicon.lemma((cue := words[governor.head]).text, cue.tag) in WORD_LISTS["term cues"]
    return word.dep == "dobj" and lexicon.lemma(governor.text, governor.tag) in WORD_LISTS["term cues"]


def extract_name(words: Sequence[Word], head: int, lexicon: Lexicon) -> str:
    """Return the name that the word at `head` of `words` ends; empty if the phrase refers back or is restricted.

    A first word that `lexicon` knows loses its capital at the start of the sentence.
    """
    start = end = head
    while start and (start <= words[start - 1].head <= head or words[start - 1].tag == "POS"):
        if not _is_name_part(words[start - 1 - (words[start - 1].tag == "POS")]):
            break
        start -= 1
    while end + 1 < len(words) and (_LABEL.fullmatch(words[end + 1].text) or words[end + 1].text == "type"):
        end += 1
    for index, word in enumerate(words):
        if start <= word.head <= end and not start <= index <= end:
            is_restrictive = index > end and word.dep in ("prep", "acl", "relcl") and words[end + 1].text != ","
            is_determined = word.dep in ("det", "poss") and word.text.lower() not in ("a", "an")
            if is_restrictive or is_determined or (index < start and word.dep in _MODIFIER_RELATIONS):
                return ""
    name = join_words(words, range(start, end + 1))
    first_word = words[start].text
    is_positional_capital = (
        start == 0 and first_word.istitle() and words[start].tag != "NNP" and lexicon.knows(first_word)
    )
    return name[0].lower() + name[1:] if is_positional_capital and "'" not in name else name


def _is_name_part(word: Word) -> bool:
    return word.dep in _MODIFIER_RELATIONS or (word.dep == "poss" and word.tag == "NNP")
