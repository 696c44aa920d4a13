"""The learner's view of the corpus: its noun phrases, and the location of each sentence in its document."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from termloom.acquisition.workbench.phrases import iter_noun_phrases
from termloom.nlp.annotated import AnnotatedCorpus
from termloom.nlp.words import Word
from termloom.storage.document_catalog import DocumentCatalog
from termloom.storage.term_entries import Source

_PERCENT_PATTERN = re.compile(r"%|percent")
_CONNECTOR_PATTERN = re.compile(r"/|[A-Za-z]\.")
"""A token that connects the next word to the preceding ones: *HER2/neu protein*, *H. pylori gastritis*."""


class NounPhraseSpan(NamedTuple):
    """A noun phrase, from the word `start` up to the word `end` of its sentence."""

    start: int
    end: int
    head: int
    text: str


class ChunkedSentence(NamedTuple):
    """The corpus sentence with index `number`: its `words`, their lower-case forms and its noun phrase `spans`."""

    number: int
    words: tuple[Word, ...]
    lowercase_words: list[str]
    spans: list[NounPhraseSpan]

    def is_conjunct(self, span: NounPhraseSpan) -> bool:
        """Return whether `span` shares its head with another phrase, as in *heart and lung diseases*."""
        return sum(other.end == span.end for other in self.spans) > 1


def index_noun_phrases(corpus: AnnotatedCorpus) -> dict[str, list[int]]:
    """Return the sentence indices of each distinct noun phrase of `corpus`.

    Table cells (*Scoliosis 50%*) and fragments of names are excluded.
    """

    def find_rows(pattern: re.Pattern[str]) -> set[int]:
        matches = np.array([bool(pattern.fullmatch(form)) for form in corpus.forms], bool)
        return set(np.flatnonzero(matches[corpus.form]).tolist())

    sentences_by_phrase, percent_rows, connector_rows = (
        defaultdict(list),
        find_rows(_PERCENT_PATTERN),
        find_rows(_CONNECTOR_PATTERN),
    )
    for phrase in iter_noun_phrases(corpus):
        if phrase.rows[-1] + 1 not in percent_rows and phrase.rows[0] - 1 not in connector_rows:
            sentences_by_phrase[phrase.text].append(phrase.sentence)
    return sentences_by_phrase


class CorpusText:
    """Access to the sentences of `corpus`, with the titles and the text of the documents in `catalogue`."""

    def __init__(self, corpus: AnnotatedCorpus, catalogue: DocumentCatalog) -> None:
        self.corpus = corpus
        self._listings = {listing.id: listing for listing in catalogue.list_documents()}
        self._get_document_text: Callable[[str], str] = cache(lambda id: catalogue.load_document(id).text)

    @property
    def titles(self) -> dict[str, str]:
        """The title of each document, by id."""
        return {id: listing.title for id, listing in self._listings.items()}

    def find_sentences(self, cues: frozenset[str], pattern: re.Pattern[str]) -> Iterator[ChunkedSentence]:
        """Yield the sentences that contain one of the words `cues` and a match of `pattern`."""
        corpus = self.corpus
        is_cue = np.array([form.lower() in cues for form in corpus.forms], bool)
        rows = np.flatnonzero(is_cue[corpus.form])
        sentence_indices = np.unique(np.searchsorted(corpus.bounds, rows, "right") - 1).tolist()
        sentence_indices = [
            sentence_index for sentence_index in sentence_indices if pattern.search(corpus.get_text(sentence_index))
        ]
        spans = defaultdict(list)
        for phrase in iter_noun_phrases(corpus, sentence_indices):
            first = int(corpus.bounds[phrase.sentence])
            start, last, head = phrase.rows[0] - first, phrase.rows[-1] - first, phrase.head - first
            spans[phrase.sentence].append(NounPhraseSpan(start, last + 1, head, phrase.text))
        for sentence_index in sentence_indices:
            words = corpus.get_words(sentence_index)
            yield ChunkedSentence(
                sentence_index, words, [word.text.lower() for word in words], sorted(spans[sentence_index])
            )

    def find_first_sentence(self, document: str) -> int | None:
        """Return the index of the first sentence of `document` that no earlier document has, or None."""
        row = bisect_left(self.corpus.documents, document)
        sentence_index = int(np.searchsorted(self.corpus.first_documents, row))
        is_found = (
            sentence_index < len(self.corpus)
            and self.corpus.documents[self.corpus.first_documents[sentence_index]] == document
        )
        return sentence_index if is_found else None

    def get_source(self, sentence: int, document: str = "") -> Source:
        """Return the source of the `sentence` index in `document`, or else in the first document that has it."""
        locations = self.corpus.get_locations(sentence)
        id, start, end = next((location for location in locations if location.document == document), locations[0])
        listing = self._listings[id]
        return Source(id, listing.title, listing.url, self._get_document_text(id)[start:end], start, end)
