"""Longest-match lookup of concept names in a token sequence."""

from dataclasses import dataclass
from operator import attrgetter

from termloom.nlp.abbreviations import is_uppercase_common_word
from termloom.nlp.term_matcher import select_longest_matches
from termloom.retrieval.function_words import FUNCTION_WORDS
from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.name_keys import CONNECTIVES, MAX_NAME_TOKENS, NameRank, NameSense
from termloom.retrieval.indexing.records import MatchType
from termloom.retrieval.indexing.tokens import TokenSequence
from termloom.retrieval.indexing.word_features import get_tag_probability, is_rare_unknown_word

_WORDS_AFTER_COUNT = FUNCTION_WORDS["after_count"]
_WORDS_BEFORE_VERB = FUNCTION_WORDS["before_verb"]
_LIST_SEPARATORS, _LIST_FINAL_WORDS = (",", "and"), ("syndrome", "type")
_MAX_ACRONYM_LENGTH = 4


@dataclass(slots=True)
class MentionSpan:
    """A mention as the token range from `first` to `stop` (exclusive), with its candidate `senses`.

    `concept` is the id of the chosen sense. The mention is negated if its `head` token is.
    """

    first: int
    stop: int
    senses: tuple[NameSense, ...]
    head: int
    how: MatchType = "name"
    concept: str = ""
    negated: bool = False
    note: str = ""
    hedged: bool = False


def find_name_spans(source: ConceptSource, tokens: TokenSequence, expansions: dict[int, str]) -> list[MentionSpan]:
    """Return non-overlapping spans for the names of `source` that occur in `tokens`.

    Of two overlapping names the longer is kept, then the later, which contains the head of the phrase.
    `expansions` maps the index of an abbreviation to the key of its long form, which is matched instead.
    """
    keys, tags, find_entry = tokens.keys.copy(), tokens.tags, source.find_entry
    for index, key in expansions.items():
        keys[index] = key
    spans = []
    for first, entry in enumerate(map(find_entry, keys)):
        if entry is None:
            continue
        key, stop, longest_match, is_list = keys[first], first + 1, None, False
        while entry:
            stop += not keys[stop] and tags[stop] != "a"  # the second half of a compound
            is_complete_name = entry.senses and (not is_list or keys[stop - 1] in _LIST_FINAL_WORDS)
            if is_complete_name and (senses := _filter_senses(entry.senses, tokens, first, stop, first in expansions)):
                longest_match = stop, senses
            if not entry.is_prefix or not tokens.words[stop]:
                break
            if tags[stop] == "(" and tags[stop + 2 : stop + 3] == ")" and not find_entry(f"{key} ("):
                stop += 3  # "Charcot-Marie-Tooth (CMT) disease"
            while keys[stop] in _LIST_SEPARATORS and not find_entry(f"{key} {keys[stop]}"):
                stop, is_list = stop + 1, True  # "Jervell and Lange-Nielsen syndrome"
            stop += not keys[stop]
            key, stop = f"{key} {keys[stop]}", stop + 1
            entry = find_entry(key)
        if longest_match:
            spans.append(MentionSpan(first, longest_match[0], longest_match[1], longest_match[0] - 1))
        if (
            stop > first + 1
            and (span := _match_without_connectives(source, tokens, first))
            and span.stop > (longest_match[0] if longest_match else 0)
        ):
            spans.append(span)
    return remove_overlaps(spans)


def _match_without_connectives(source: ConceptSource, tokens: TokenSequence, first: int) -> MentionSpan | None:
    """Return the longest name at `first` that matches when connectives are ignored, or None.

    *Myoclonic epilepsy with ragged red fibers* matches *myoclonic epilepsy and ragged red fibers*.
    """
    key, span = "+", None
    for index in range(first, len(tokens.keys)):
        if (word := tokens.keys[index]) in CONNECTIVES and index < first + MAX_NAME_TOKENS:
            continue
        if not (word and (entry := source.find_entry(key := f"{key} {word}"))):
            break
        if entry.senses and not is_count(tokens, index):
            span = MentionSpan(first, index + 1, entry.senses, index)
    return span


def remove_overlaps(spans: list[MentionSpan]) -> list[MentionSpan]:
    """Return a non-overlapping subset of `spans` in text order, preferring longer and then later spans."""
    return select_longest_matches(spans, attrgetter("first", "stop"))


def _filter_senses(
    senses: tuple[NameSense, ...], tokens: TokenSequence, first: int, stop: int, is_expanded: bool
) -> tuple[NameSense, ...]:
    """Return the `senses` that are compatible with the case and context of the tokens from `first` to `stop`."""
    tags, last = tokens.tags, stop - 1
    if last > first:
        if is_count(tokens, last):
            return ()
        if tokens.words[last] == "a" and tags[stop] in "nj" and not tokens.words[last - 1].islower():
            return ()
    if tokens.normalized[first - 1] == "linked" and tokens.keys[first] in ("dominant", "recessive"):
        return tuple(sense for sense in senses if sense.rank < NameRank.VARIANT)  # a variant may have lost "autosomal"
    compatible = senses
    if last == first and not is_expanded:
        compatible = _filter_single_word_senses(senses, tokens, first)
    elif any(sense.surface_form for sense in senses):
        compatible = tuple(
            s for s in senses if not s.surface_form or not (is_expanded or tokens.get_text(first, stop).islower())
        )
    if len(compatible) > 1 and compatible[0].rank < NameRank.LOOSE:
        return tuple(sense for sense in compatible if sense.rank < NameRank.LOOSE)
    return compatible


def is_count(tokens: TokenSequence, index: int) -> bool:
    """Return whether the token at `index` is a quantity, as in *a cataract 2 years ago*, and not a subtype
    number.
    """
    return (
        tokens.tags[index] == "#" and tokens.keys[index + 1] in _WORDS_AFTER_COUNT and tokens.keys[index - 1] != "type"
    )


def _filter_single_word_senses(
    senses: tuple[NameSense, ...], tokens: TokenSequence, index: int
) -> tuple[NameSense, ...]:
    word, normalized, tag = tokens.words[index], tokens.normalized[index], tokens.tags[index]
    if not word.islower() and not word.istitle() and not is_in_uppercase_text(tokens, index):
        uninflected = word.removesuffix("s").removesuffix("'").removesuffix("’")
        if exact_case_senses := tuple(sense for sense in senses if sense.surface_form.removesuffix("s") == uninflected):
            return exact_case_senses
        if len(word) <= _MAX_ACRONYM_LENGTH and not is_rare_unknown_word(normalized):
            return ()
    if tag not in "njve" or (tag in "ve" and not _follows_modifier(tokens, index)):
        return ()
    if tokens.normalized[index - 1] in _WORDS_BEFORE_VERB and get_tag_probability(normalized, "VB") > 0.1:
        return ()
    return tuple(
        s
        for s in senses
        if not s.surface_form
        or (s.surface_form == word and tag == "n" and not word.isupper())
        or (len(normalized) > 3 and is_rare_unknown_word(normalized))
    )


def _follows_modifier(tokens: TokenSequence, index: int) -> bool:
    normalized = tokens.normalized[index]
    if normalized.endswith("ing"):
        return tokens.tags[index - 1] != "x" and tokens.tags[index + 1] not in "ad"
    return (
        get_tag_probability(normalized, "NN") > 0
        and tokens.tags[index - 1] in "adjp"
        and tokens.normalized[index - 1] not in ("to", "this")
    )


def is_in_uppercase_text(tokens: TokenSequence, index: int) -> bool:
    """Return whether the token at `index` is among ordinary uppercase words, so that its case is uninformative."""
    nearby_indexes = (*range(max(index - 2, 0), index), *range(index + 1, min(index + 3, len(tokens.words))))
    return not any(tokens.words[n].islower() for n in nearby_indexes) and any(
        is_uppercase_common_word(tokens.words[n]) and (len(tokens.words[n]) > 5 or tokens.tags[n] in "pcxw")
        for n in nearby_indexes
    )
