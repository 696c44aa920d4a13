"""The search pipeline, from a raw query to its results, on one version of a knowledge base."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from termloom.nlp.embeddings import Embedder
from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.mentions import MentionFinder
from termloom.retrieval.search.diagnostics import MIN_HIT_COSINE, find_missing_words, is_weak_match, iter_notes
from termloom.retrieval.search.passages import WordMatches, find_best_passage
from termloom.retrieval.search.query import CorrectedQuery, apply_spelling_corrections
from termloom.retrieval.search.query_expansion import ExpandedQuery, QueryExpander
from termloom.retrieval.search.ranking import combine_scores, compute_lexical_scores
from termloom.retrieval.search.records import Hit, QueryConcept, Results
from termloom.retrieval.search.spelling import SpellingCorrector
from termloom.retrieval.search.text_index import IntArray, TextIndex, slice_positions
from termloom.retrieval.search.vectors import VectorIndex


class SearchEngine:
    """Searches `text_index`, with the concepts of `source` and an optional embedding `model`. Thread-safe."""

    def __init__(
        self, text_index: TextIndex, source: ConceptSource, model: tuple[Embedder, VectorIndex] | None
    ) -> None:
        self.text_index, self.source, self._model = text_index, source, model
        self._speller = SpellingCorrector(text_index.document_frequencies, lambda word: bool(source.find_by_name(word)))
        self._expander = QueryExpander(text_index, MentionFinder(source))

    def search(self, raw_query: str, limit: int, *, spelling: bool, concepts: bool) -> Results:
        """Return up to `limit` hits for `raw_query`. `spelling` enables correction, and `concepts` enables
        expansion.
        """
        text_index = self.text_index
        query = (
            apply_spelling_corrections(raw_query, text_index, self._speller) if spelling else CorrectedQuery(raw_query)
        )
        expanded_query = self._expander.expand_query(query.text, concepts=concepts)
        if not expanded_query.words:
            return Results(raw_query, notes=("The query has no word to search for: the commonest words are left out.",))
        scores = compute_lexical_scores(text_index, expanded_query)
        is_hit, cosines, vector = scores > 0, None, None
        if self._model and len(text_index):
            embedder, embeddings = self._model
            vector = embedder.embed([query.text])[0]
            cosines = embeddings.compute_cosines(vector)
            is_hit |= cosines > MIN_HIT_COSINE
            scores = combine_scores(scores, cosines)
        order = np.argsort(-scores, kind="stable")
        top_documents: list[int] = order[is_hit[order]][:limit].tolist()
        hits = []
        for document_number in top_documents:
            document = text_index.documents[document_number]
            fallback_offset = (
                self._model[1].find_nearest_passage(vector, document_number)
                if self._model and vector is not None
                else 0
            )
            passage = find_best_passage(
                text_index.get_text(document_number),
                list(self._iter_word_matches(expanded_query, document_number)),
                fallback_offset,
            )
            hits.append(
                Hit(document.id, document.title, document.url, round(float(scores[document_number]), 5), passage)
            )
        missing = find_missing_words(query, expanded_query)
        weak = bool(top_documents) and is_weak_match(
            text_index, expanded_query, top_documents[0], None if cosines is None else float(cosines.max())
        )
        results = Results(
            raw_query,
            tuple(hits),
            tuple(self._iter_query_concepts(expanded_query, top_documents)),
            query.corrections,
            query.suggestions,
            missing,
            weak,
        )
        return replace(results, notes=tuple(iter_notes(results)))

    def _iter_word_matches(self, expanded_query: ExpandedQuery, document: int) -> Iterator[WordMatches]:
        """Yield the matches of each query word in `document`, including those of its expansions."""
        text_index, body = self.text_index, self.text_index.get_body_range(document)
        expansion_matches: dict[int, list[tuple[IntArray, int]]] = {}
        for expansion in expanded_query.expansions:
            if len(slice_positions(expansion.positions, body)):
                name_matches = [(slice_positions(name.positions, body), name.length) for name in expansion.names]
                for word_index in expansion.word_indexes:
                    expansion_matches.setdefault(word_index, []).extend(
                        match for match in name_matches if len(match[0])
                    )
        for word_index, word in enumerate(expanded_query.words):
            occurrences = [(slice_positions(word.positions, body), 1), *expansion_matches.get(word_index, ())]
            if word.is_informative or len(expanded_query.words) == 1 or len(occurrences) > 1:
                first_tokens = np.concatenate([positions for positions, _ in occurrences])
                last_tokens = np.concatenate([positions + length - 1 for positions, length in occurrences])
                order = np.argsort(first_tokens, kind="stable")
                yield WordMatches(
                    text_index.starts[first_tokens[order]], text_index.ends[last_tokens[order]], word.importance
                )

    def _iter_query_concepts(self, expanded_query: ExpandedQuery, documents: list[int]) -> Iterator[QueryConcept]:
        is_hit = np.zeros(len(self.text_index), bool)
        is_hit[documents] = True
        for expansion in expanded_query.expansions:
            if expansion.concept:
                names = (
                    name.text
                    for name in expansion.names
                    if is_hit[self.text_index.get_document_numbers(name.positions)].any()
                )
                yield replace(expansion.concept, names=tuple(dict.fromkeys(names)))
