"""Matching of reworded names, such as *papillary thyroid carcinoma* for *thyroid gland papillary
carcinoma*.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from termloom.nlp.normalization import CACHE_SIZE
from termloom.retrieval.indexing.cue_scopes import mark_mention_tags
from termloom.retrieval.indexing.matching import MentionSpan, is_count, remove_overlaps
from termloom.retrieval.indexing.name_keys import NameRank, NameSense, build_bag_key, get_canonical_words, to_word_bag
from termloom.retrieval.indexing.neighbourhood import ConceptNeighbourhood
from termloom.retrieval.indexing.tokens import TokenSequence, compute_phrase_key
from termloom.retrieval.indexing.word_features import (
    CONDITION_CLASSES,
    get_body_site,
    get_noun_classes,
    is_rare_unknown_word,
)

_NOUN_PHRASE_PATTERN = re.compile(r"[njem#]++(?:,[njem#]++(?=[,.(x])){0,3}")
_HYPHEN = re.compile(r"(?<=[^\W\d]{3})[-‐‑](?=[^\W\d]{3})")
_MAX_PHRASE_TOKENS, _MAX_NAMES, _MAX_DESCENDANTS = 9, 12, 300
_MIN_REPAIRED_LENGTH, _MAX_CODE_LENGTH = 4, 3


class VariantMatcher:
    """Matches names despite a different word order, hyphenation, or a dropped accented letter."""

    def __init__(self, neighbourhood: ConceptNeighbourhood) -> None:
        self._neighbourhood, self._source = neighbourhood, neighbourhood.source
        self._get_restored_key = lru_cache(CACHE_SIZE)(self._restore_dropped_vowel)
        self._get_name_bags = lru_cache(CACHE_SIZE // 4)(self._compute_name_bags)
        self._get_subtypes = lru_cache(CACHE_SIZE // 4)(self._compute_subtypes)

    def repair_keys(self, tokens: TokenSequence) -> TokenSequence:
        """Return `tokens` with corrected keys for hyphenated compounds and for eponyms that have lost a letter."""
        keys, find_entry = tokens.keys.copy(), self._source.find_entry
        for hyphen in _HYPHEN.finditer(tokens.text):
            right = bisect_right(tokens.starts, hyphen.end()) - 1
            if (
                right > 0
                and tokens.starts[right] == hyphen.end()
                and not find_entry(tokens.get_key(right - 1, right + 1))
            ):
                joined_key = compute_phrase_key(tokens.words[right - 1] + tokens.words[right])
                if find_entry(joined_key):
                    keys[right - 1 : right + 1] = joined_key, ""
        for index, word in enumerate(tokens.words):
            if word.istitle() and keys[index] and tokens.tags[index + 1] == "n":
                first = index
                while first > max(index - 2, 0) and tokens.text[tokens.starts[first] - 1] == "-":
                    first -= 1
                keys[index] = self._get_restored_key(" ".join(keys[first:index]), keys[index], keys[index + 1])
        return tokens._replace(keys=keys)

    def extend_spans(self, tokens: TokenSequence, spans: list[MentionSpan]) -> list[MentionSpan]:
        """Return `spans`, extended with longer phrases of `tokens` that have all the words of a name in another
        order.
        """
        tags = mark_mention_tags(tokens, spans)
        span_by_token = {index: span for span in spans for index in range(span.first, span.stop)}
        new_spans: list[MentionSpan] = []
        for phrase in _NOUN_PHRASE_PATTERN.finditer(tags):
            first, stop = phrase.span()
            if stop - first > 1 and ("m" in phrase[0] or any(map(_is_anchor, tokens.keys[first:stop]))):
                new_spans += self._iter_phrase_matches(tokens, tags, first, stop, span_by_token)
        new_spans += filter(
            None, (self._match_subtype(tokens, span) or self._match_site_suffix(tokens, span) for span in spans)
        )
        return remove_overlaps(spans + new_spans) if new_spans else spans

    def _match_subtype(self, tokens: TokenSequence, span: MentionSpan) -> MentionSpan | None:
        """Extend `span` over a following code such as *type 2F*, if exactly one descendant has that code in its
        label.
        """
        type_index = span.stop + (tokens.tags[span.stop] == ",")
        if tokens.keys[type_index] != "type" or not tokens.keys[type_index + 1][:1].isdigit():
            return None
        subtype_id = self._get_subtypes(span.senses[0].concept).get(tokens.keys[type_index + 1])
        return (
            MentionSpan(
                span.first, type_index + 2, (NameSense(subtype_id, NameRank.VARIANT),), type_index + 1, "variant"
            )
            if subtype_id
            else None
        )

    def _match_site_suffix(self, tokens: TokenSequence, span: MentionSpan) -> MentionSpan | None:
        """Extend `span` over a following site: *small cell carcinoma of the bladder* is bladder small cell
        carcinoma.
        """
        if tokens.keys[span.stop] != "of" or span.stop - span.first < 2:
            return None
        site_index = span.stop + 1 + (tokens.tags[span.stop + 1] == "a")
        if (
            tokens.tags[site_index] != "n"
            or tokens.tags[site_index + 1] in "n,c"
            or not get_body_site(tokens.keys[site_index])
        ):
            return None
        senses = self._find_bag_senses(tokens, span.first, site_index + 1, [span])
        return MentionSpan(span.first, site_index + 1, senses, span.head, "variant") if senses else None

    def _compute_subtypes(self, concept_id: str) -> dict[str, str]:
        label_bag, ids_by_code = to_word_bag(compute_phrase_key(self._source[concept_id].label)), defaultdict(list)
        for descendant_id in self._source.find_descendants(concept_id, parts=False, limit=_MAX_DESCENDANTS):
            key = compute_phrase_key(self._source[descendant_id].label)
            if label_bag <= to_word_bag(key) and " type " in key:
                ids_by_code[key.rpartition(" type ")[2]].append(descendant_id)
        return {code: descendant_ids[0] for code, descendant_ids in ids_by_code.items() if len(descendant_ids) == 1}

    def _iter_phrase_matches(
        self, tokens: TokenSequence, tags: str, start: int, end: int, span_by_token: dict[int, MentionSpan]
    ) -> Iterator[MentionSpan]:
        for stop in range(end, start + 1, -1):
            if (stop < end and tags[stop] != ",") or is_count(tokens, stop - 1):
                continue
            head_end = comma if (comma := tags.find(",", start, stop)) >= 0 else stop
            for first in range(max(start, stop - _MAX_PHRASE_TOKENS), min(head_end, stop - 1)):
                inner_spans = {id(span): span for n in range(first, stop) if (span := span_by_token.get(n))}.values()
                if any(span.first < first or span.stop - span.first == stop - first for span in inner_spans):
                    continue
                if head_end < stop and any(span.first > head_end for span in inner_spans):
                    continue  # a list, not an inverted name
                if _can_start_name(tokens, first) and (
                    senses := self._find_bag_senses(tokens, first, stop, list(inner_spans))
                ):
                    yield MentionSpan(first, stop, senses, stop - 1, "variant")
                    return

    def _find_bag_senses(
        self, tokens: TokenSequence, first: int, stop: int, inner_spans: list[MentionSpan]
    ) -> tuple[NameSense, ...]:
        """Return the senses whose name has the same words as the tokens from `first` to `stop`, in any order.

        The modifiers may also combine with a synonym of the last of `inner_spans` to name one of its subtypes.
        """
        find_entry = self._source.find_entry
        words = get_canonical_words(tokens.get_key(first, stop))
        if len(set(words)) < len(words):
            return ()
        if entry := find_entry(build_bag_key(frozenset(words))):
            return tuple(
                sense for sense in entry.senses if self._is_order_compatible(sense.concept, tokens, first, stop)
            )
        for span in inner_spans[-1:]:
            modifier_bag, parent = (
                to_word_bag(f"{tokens.get_key(first, span.first)} {tokens.get_key(span.stop, stop)}"),
                span.senses[0].concept,
            )
            for bag in self._get_name_bags(parent):
                entry = find_entry(build_bag_key(modifier_bag | bag)) if not modifier_bag <= bag else None
                if entry and (
                    subtype_senses := tuple(
                        s for s in entry.senses if parent in self._neighbourhood.get_paths(s.concept)
                    )
                ):
                    return subtype_senses
        return ()

    def _is_order_compatible(self, concept_id: str, tokens: TokenSequence, first: int, stop: int) -> bool:
        """Check word order where it matters: in two-noun phrases (*biopsy needle*) and compounds (*rod-cone
        dystrophy*).
        """
        concept, keys = self._source[concept_id], tokens.keys
        names = (concept.label, *concept.synonyms)
        if stop - first == 2 and tokens.tags[stop - 1] in "nv":
            heads = (
                get_canonical_words(compute_phrase_key(name).partition(" of ")[0].partition(" , ")[0])[-1:]
                for name in names
            )
            return get_canonical_words(keys[stop - 1]) in heads
        return not any(
            tokens.text[tokens.get_end(n)] == "-"
            and not is_rare_unknown_word(keys[n])
            and f"{tokens.normalized[n + 1]}-{tokens.normalized[n]}" in concept.label
            for n in range(first, stop - 1)
        )

    def _compute_name_bags(self, concept_id: str) -> list[frozenset[str]]:
        concept = self._source[concept_id]
        names = (concept.label, *concept.synonyms)[:_MAX_NAMES] if self._source.get_children(concept_id) else ()
        return list(dict.fromkeys(to_word_bag(compute_phrase_key(name)) for name in names))

    def _restore_dropped_vowel(self, preceding_key: str, key: str, following_key: str) -> str:
        """Return `key` with a vowel restored that an ASCII conversion dropped: *Sjgren syndrome*, *Guillain-Barr
        syndrome*.
        """
        find_entry, prefix = (
            self._source.find_entry,
            f"{preceding_key} " if self._source.find_entry(preceding_key) else "",
        )
        if find_entry(prefix + key) or not (prefix or (len(key) >= _MIN_REPAIRED_LENGTH and is_rare_unknown_word(key))):
            return key
        spellings = {key[:n] + vowel + key[n:] for n in range(1, len(key) + 1) for vowel in "aeou"}
        entries = {
            spelling: find_entry(f"{prefix}{spelling} {following_key}")
            for spelling in sorted(spellings)
            if find_entry(prefix + spelling)
        }
        entry_by_spelling = {spelling: entry for spelling, entry in entries.items() if entry}
        concepts = {sense.concept for entry in entry_by_spelling.values() for sense in entry.senses[:1]}
        return next(iter(entry_by_spelling)) if len(entry_by_spelling) == 1 or len(concepts) == 1 else key


def _can_start_name(tokens: TokenSequence, index: int) -> bool:
    return tokens.tags[index] != "#" and (
        tokens.keys[index] != "type" or len(tokens.keys[index + 1]) <= _MAX_CODE_LENGTH
    )


@lru_cache(CACHE_SIZE)
def _is_anchor(key: str) -> bool:
    return is_rare_unknown_word(key) or not CONDITION_CLASSES.isdisjoint(get_noun_classes(key)[:1])
