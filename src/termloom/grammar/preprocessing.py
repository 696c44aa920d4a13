"""Preprocessing for the chart: remove parentheticals, and merge multiword entries such as *because of*."""

from collections.abc import Sequence

from msgspec.structs import replace

from termloom.grammar.vocabulary import GrammarVocabulary
from termloom.lexicon.morphology import UNCHANGED_VERBS
from termloom.nlp.cues import get_cues
from termloom.nlp.term_matcher import select_longest_matches
from termloom.nlp.words import Word, compute_depth, select_words

_OPENING_BRACKETS, _CLOSING_BRACKETS = frozenset("([{"), frozenset(")]}")
_BRACKETS = _OPENING_BRACKETS | _CLOSING_BRACKETS
_CONDITION_WORDS = get_cues("hedge", "bracket_conditions")
_ADVERBS = get_cues("hedge", "bracket_adverbs")


def prepare_words(words: Sequence[Word], vocabulary: GrammarVocabulary) -> tuple[Word, ...]:
    """Return `words` without parentheticals and skipped punctuation, and with multiword entries merged.

    `vocabulary` lists the punctuation and the multiword entries.
    """
    forms = [word.text.lower().replace("’", "'") for word in words]
    retained_indexes = list(range(len(words))) if _BRACKETS.isdisjoint(forms) else _find_indexes_outside_brackets(words)
    while retained_indexes and forms[retained_indexes[-1]] in vocabulary.skippable_words:
        if forms[retained_indexes[-1]] == "both":
            break
        retained_indexes.pop()
    skipped_words = vocabulary.skipped_words
    if not skipped_words.isdisjoint(forms):
        retained_indexes = [index for index in retained_indexes if forms[index] not in skipped_words]
    if len(retained_indexes) < len(words):
        words, forms = select_words(words, retained_indexes), [forms[index] for index in retained_indexes]
    phrase_ranges = [
        (start, end)
        for start, form in enumerate(forms)
        if form in vocabulary.max_phrase_lengths
        for end in range(start + 2, min(start + vocabulary.max_phrase_lengths[form], len(forms)) + 1)
        if " ".join(forms[start:end]) in vocabulary.words
    ]
    for start, end in reversed(select_longest_matches(phrase_ranges, lambda match: match)) if phrase_ranges else ():
        words = merge_words(words, start, end)
        forms[start:end] = [" ".join(forms[start:end])]
    if UNCHANGED_VERBS.keys().isdisjoint(forms):
        return tuple(words)
    return tuple([_repair_verb_tag(index, words, forms) for index in range(len(words))])


def _repair_verb_tag(index: int, words: Sequence[Word], forms: list[str]) -> Word:
    """After *does not* or *can*, *spread* is a base form, though taggers take it for a participle or a noun."""
    word, previous_index = words[index], index - 1
    if forms[index] in UNCHANGED_VERBS and word.tag:
        while previous_index > 0 and words[previous_index].tag == "RB":
            previous_index -= 1
        if previous_index >= 0 and (
            words[previous_index].tag == "MD" or forms[previous_index] in ("do", "does", "did")
        ):
            return replace(word, tag="VB")
    return word


def merge_words(words: Sequence[Word], start: int, end: int) -> tuple[Word, ...]:
    """Return `words` with those from `start` to `end` merged into one, with the tag and arc of their head."""

    def map_index(index: int) -> int:
        return index if index < start else max(start, index - (end - start - 1))

    heads = [word.head for word in words]
    head_word = words[min(range(start, end), key=lambda index: compute_depth(heads, index))]
    if (
        not head_word.tag.startswith("VB") and words[end - 1].dep == "prep"
    ):  # "away from" is a preposition, not an adverb
        head_word = replace(head_word, tag=words[end - 1].tag, dep="prep")
    merged_word = replace(head_word, text=" ".join(word.text for word in words[start:end]), start=words[start].start)
    return tuple(replace(word, head=map_index(word.head)) for word in (*words[:start], merged_word, *words[end:]))


def _find_indexes_outside_brackets(words: Sequence[Word]) -> list[int]:
    retained_indexes: list[int] = []
    bracket_stack: list[int] = []
    for index, word in enumerate(words):
        if word.text in _OPENING_BRACKETS:
            bracket_stack.append(len(retained_indexes))
        elif word.text not in _CLOSING_BRACKETS:
            retained_indexes.append(index)
        elif bracket_stack:
            start = bracket_stack.pop()
            if not _is_qualifier([words[inner] for inner in retained_indexes[start:]]):
                del retained_indexes[start:]
    return retained_indexes[: bracket_stack[0]] if bracket_stack else retained_indexes


def _is_qualifier(bracketed_words: list[Word]) -> bool:
    """Return whether `bracketed_words` are a condition or adverbs, which are parsed with the phrase.

    Other brackets mostly hold a gloss, which DEFINDER extracts.
    """
    all_adverbs = all(word.tag.startswith(("RB", "CC")) or word.text.lower() in _ADVERBS for word in bracketed_words)
    return bool(bracketed_words) and (all_adverbs or bracketed_words[0].text.lower() in _CONDITION_WORDS)
