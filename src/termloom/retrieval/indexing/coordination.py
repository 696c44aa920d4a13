"""Expansion of coordinated names that share words: *breast and ovarian cancer*, *hepatitis A, B or C*."""

import re
from collections.abc import Iterator

from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.matching import MentionSpan, is_count, remove_overlaps
from termloom.retrieval.indexing.name_keys import NameRank, NameSense, build_bag_key, to_word_bag
from termloom.retrieval.indexing.tokens import TokenSequence, compute_phrase_key
from termloom.retrieval.indexing.word_features import CONDITION_CLASSES, get_body_site, get_noun_classes

_SUBTYPE_CODE = re.compile(r"\d\d?[A-Za-z]?|[A-Z]|[IVX]{2,4}")
_CODE_LIST_PATTERN = re.compile(r"(?:,[^,c.]){0,8},?c[^,c.]")
_MAX_LIST_ITEMS = 8


def add_conjunct_spans(source: ConceptSource, tokens: TokenSequence, spans: list[MentionSpan]) -> list[MentionSpan]:
    """Return `spans` plus a span for each conjunct that forms a name in `source` with the words of another
    span.
    """
    covered_indexes = {n for span in spans if span.stop - span.first > 1 for n in range(span.first, span.stop)}
    new_spans = []
    for span in spans:
        if span.stop - span.first < 2:
            continue
        label = f" {compute_phrase_key(source[span.senses[0].concept].label)} "
        for first, stop, replaced_key in (
            *_iter_preceding_conjuncts(tokens, span),
            *_iter_following_conjuncts(tokens, span),
        ):
            if not covered_indexes.isdisjoint(range(first, stop)):
                continue
            names = (f" {tokens.get_key(span.first, span.stop)} ", label)
            expanded_names = (
                name.replace(f" {replaced_key} ", f" {tokens.get_key(first, stop)} ")
                for name in names
                if f" {replaced_key} " in name
            )
            if senses := next(filter(None, (_find_senses(source, name.strip()) for name in expanded_names)), None):
                note = f"shares words with “{tokens.get_text(span.first, span.stop)}”"
                new_spans.append(MentionSpan(first, stop, senses, stop - 1, "variant", note=note))
    return remove_overlaps(new_spans + spans) if new_spans else spans


def _find_senses(source: ConceptSource, key: str) -> tuple[NameSense, ...]:
    entry = source.find_entry(key) or source.find_entry(build_bag_key(to_word_bag(key)))
    return (
        tuple(sense for sense in entry.senses if not sense.surface_form and sense.rank != NameRank.LOOSE)
        if entry
        else ()
    )


_Conjunct = tuple[int, int, str]
"""A conjunct's token range (first, stop), and the key of the words that it replaces in the name."""


def _iter_preceding_conjuncts(tokens: TokenSequence, span: MentionSpan) -> Iterator[_Conjunct]:
    """Yield the conjuncts before `span` of the same category as its modifier: subtypes, body parts or
    adjectives.
    """
    keys, kinds, stop = tokens.keys, tokens.tags, span.first - 1
    size = 2 if keys[span.first] == "type" else 1
    shared_key = tokens.get_key(span.first + size, span.stop)
    if stop < size or kinds[stop] != "c" or CONDITION_CLASSES.isdisjoint(get_noun_classes(shared_key)[:2]):
        return
    stop -= kinds[stop - 1] == ","
    for _ in range(_MAX_LIST_ITEMS):
        first = stop - size
        if first < 0 or not (keys[first] == "type" if size == 2 else _is_parallel_modifier(tokens, first, span.first)):
            return
        yield first, stop, tokens.get_key(span.first, span.first + size)
        if kinds[first - 1] != ",":
            return
        stop = first - 1


def _is_parallel_modifier(tokens: TokenSequence, index: int, modifier_index: int) -> bool:
    """Return whether the token at `index` is coordinated with the modifier at `modifier_index`.

    In *damage to the liver and kidney disease*, *liver* is not.
    """
    kinds = tokens.tags
    if get_body_site(tokens.keys[index]) and get_body_site(tokens.keys[modifier_index]):
        return kinds[index] == "j" or kinds[index - 1] not in "anj"
    return kinds[index] == kinds[modifier_index] == "j" and kinds[index - 1] not in "xr"


def _iter_following_conjuncts(tokens: TokenSequence, span: MentionSpan) -> Iterator[_Conjunct]:
    if _SUBTYPE_CODE.fullmatch(tokens.words[span.stop - 1]) and (
        list_match := _CODE_LIST_PATTERN.match(tokens.tags, span.stop)
    ):
        for index in range(*list_match.span()):
            if tokens.tags[index] in ",c":
                continue
            if not _SUBTYPE_CODE.fullmatch(tokens.words[index]) or is_count(tokens, index):
                return
            yield index, index + 1, tokens.keys[span.stop - 1]
