"""Query expansion: the words of a query, and the other names of the concepts that they denote.

As in TeSSI (Jackson and Ceusters), a concept also matches through its descendants and its parts. Names
are looked up among the tokens at query time. The index is therefore independent of the terminology, and
stays valid when a reviewer changes it or another ontology is given.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.retrieval.indexing.mentions import MentionFinder
from termloom.retrieval.search.records import QueryConcept
from termloom.retrieval.search.text_index import IntArray, ScoreArray, TextIndex, slice_positions
from termloom.retrieval.search.words import (
    compute_word_weight,
    get_body_part,
    is_medical_word,
    iter_search_words,
    stem_text,
    stem_word,
)

_NARROWER_WEIGHT = 0.5
"""Weight of a mention of a child or a part, relative to 1 for the concept itself."""
_MAX_DESCENDANTS = 300
"""Maximum total number of descendants and parts for all concepts of a query."""
_MIN_EXPANSION_SPECIFICITY = 0.5
"""Specificity below which a concept, such as *disease*, is not expanded to its descendants."""


class QueryWord(NamedTuple):
    """A stem (`term`) of the query, with its `spans` in the query and its token `positions` in the index.

    `importance` is its `weight` in the query times its IDF.
    """

    term: str
    text: str
    spans: list[tuple[int, int]]
    weight: float
    importance: float
    positions: IntArray

    @property
    def is_informative(self) -> bool:
        """Whether the word is specific enough to highlight in a passage, unlike *know* or *time*."""
        return self.weight > 1 / 3 or self.text[0].isdigit() or is_medical_word(self.text)


class ExpansionName(NamedTuple):
    """A name of `length` tokens, with its token `positions` in the index. Each occurrence `counts` this much."""

    text: str
    length: int
    counts: float
    positions: IntArray


class QueryExpansion(NamedTuple):
    """A concept, body part or bigram for the query words at `word_indexes`, with its `names` in the documents."""

    concept: QueryConcept | None
    word_indexes: tuple[int, ...]
    names: tuple[ExpansionName, ...]
    positions: IntArray
    counts: ScoreArray


class ExpandedQuery(NamedTuple):
    """The `words` of a query and their `expansions`."""

    words: list[QueryWord]
    expansions: list[QueryExpansion]

    def compute_importance(self, expansion: QueryExpansion) -> float:
        """Return the total importance of the query words that `expansion` covers."""
        return sum(self.words[word_index].importance for word_index in expansion.word_indexes)

    def find_matched_words(self, token_range: slice) -> list[QueryWord]:
        """Return the query words that occur in `token_range`, directly or through an expansion."""
        expanded_indexes = {
            n
            for expansion in self.expansions
            if len(slice_positions(expansion.positions, token_range))
            for n in expansion.word_indexes
        }
        return [
            word
            for n, word in enumerate(self.words)
            if n in expanded_indexes or len(slice_positions(word.positions, token_range))
        ]


class QueryExpander:
    """Expands queries with the concepts that `finder` recognizes, and locates their names in `text_index`."""

    def __init__(self, text_index: TextIndex, finder: MentionFinder) -> None:
        self._text_index, self._finder = text_index, finder
        self._get_concept_names = lru_cache(4096)(self._find_concept_names)

    def expand_query(self, query: str, *, concepts: bool = True) -> ExpandedQuery:
        """Return the words and bigrams of `query`, and if `concepts` is true its concept and body part expansions."""
        words = self._build_query_words(query)
        expansions = (
            [*self._iter_concept_expansions(query, words), *self._iter_body_part_expansions(words)] if concepts else []
        )
        return ExpandedQuery(words, [*expansions, *self._iter_bigram_expansions(words)])

    def _build_query_words(self, query: str) -> list[QueryWord]:
        occurrences_by_stem: dict[str, list[tuple[str, int, int]]] = {}
        for token in iter_search_words(query):
            occurrences_by_stem.setdefault(stem_word(token[0]), []).append(token)
        words = []
        for term, occurrences in occurrences_by_stem.items():
            positions, query_weight = (
                self._text_index.find_phrase([term]),
                compute_word_weight(occurrences[0][0]) * math.sqrt(len(occurrences)),
            )
            words.append(
                QueryWord(
                    term,
                    occurrences[0][0],
                    [occurrence[1:] for occurrence in occurrences],
                    query_weight,
                    query_weight * self._text_index.compute_idf(positions),
                    positions,
                )
            )
        return words

    def _iter_concept_expansions(self, query: str, words: list[QueryWord]) -> Iterator[QueryExpansion]:
        source = self._finder.source
        mentions = {mention.concept: mention for mention in reversed(self._finder.find_mentions(query))}
        for concept_id, mention in reversed(mentions.items()):
            word_indexes = tuple(
                n for n, w in enumerate(words) if any(mention.start <= start < mention.end for start, _ in w.spans)
            )
            names = list(self._get_concept_names(concept_id))
            if source.get_specificity(concept_id) >= _MIN_EXPANSION_SPECIFICITY and not _is_common_word(
                source[concept_id].label
            ):
                for descendant_id, distance in source.find_descendants(
                    concept_id, limit=_MAX_DESCENDANTS // len(mentions)
                ).items():
                    if not _is_common_word(source[descendant_id].label):
                        names += [
                            name._replace(counts=name.counts * _NARROWER_WEIGHT**distance)
                            for name in self._get_concept_names(descendant_id)
                        ]
            yield _build_expansion(
                QueryConcept(concept_id, source[concept_id].label, mention.text), word_indexes, names
            )

    def _iter_body_part_expansions(self, words: list[QueryWord]) -> Iterator[QueryExpansion]:
        """Yield expansions between a body part and its adjective, such as *kidney* and *renal*, in both directions."""
        for word_index, word in enumerate(words):
            related_words = (
                [part]
                if (part := get_body_part(word.text))
                else self._text_index.body_part_adjectives.get(word.term, [])
            )
            if names := [
                name for related_word in related_words if (name := self._locate_name(related_word, _NARROWER_WEIGHT))
            ]:
                yield _build_expansion(None, (word_index,), names)

    def _iter_bigram_expansions(self, words: list[QueryWord]) -> Iterator[QueryExpansion]:
        in_order = sorted((span, word_index) for word_index, word in enumerate(words) for span in word.spans)
        for pair in dict.fromkeys(pairwise(word_index for _, word_index in in_order)):
            first, second = (words[word_index] for word_index in pair)
            if len(positions := self._text_index.find_phrase([first.term, second.term])):
                yield _build_expansion(None, pair, [ExpansionName(f"{first.text} {second.text}", 2, 1, positions)])

    def _find_concept_names(self, concept_id: str) -> tuple[ExpansionName, ...]:
        concept = self._finder.source[concept_id]
        weight_by_name = dict.fromkeys((concept.label, *concept.synonyms, *concept.abbreviations), 1.0)
        names = (
            self._locate_name(text, weight_by_name.get(text, _NARROWER_WEIGHT))
            for text in (*weight_by_name, *concept.loose)
        )
        return tuple(filter(None, names))

    def _locate_name(self, text: str, counts: float) -> ExpansionName | None:
        terms = stem_text(text)
        if len(terms) == 1 and (" " in text or len(terms[0]) == 1):  # "the bends" must not match every "bend"
            return None
        positions = self._text_index.find_phrase(terms)
        if len(terms) == 1 and is_acronym(text):
            positions = positions[self._text_index.capitals[positions] > 0]
        return ExpansionName(text, len(terms), counts, positions) if len(positions) else None


def _is_common_word(label: str) -> bool:
    """Return whether `label` is one common non-medical word, such as *child*, *machine* or *donor*.

    Such concepts are excluded from expansion, because their is-a links do not reflect the query's intent.
    """
    return load_lexicon().knows(label) and " " not in label and not is_medical_word(label)


def _build_expansion(
    concept: QueryConcept | None, word_indexes: tuple[int, ...], names: list[ExpansionName]
) -> QueryExpansion:
    """Merge the positions of `names`. Names that start at the same position count once, with the first one's
    weight.
    """
    positions, first_indexes = np.unique(
        np.concatenate([np.empty(0, np.int32), *(n.positions for n in names)]), return_index=True
    )
    counts = np.repeat(np.array([n.counts for n in names], np.float32), [len(n.positions) for n in names])
    return QueryExpansion(concept, word_indexes, tuple(names), positions, counts[first_indexes])
