"""Tagging of whole sentences, with the same inputs as definition extraction, so that the pipeline's cache is shared."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from operator import attrgetter, itemgetter
from threading import Lock

from termloom.extraction.definitions.brackets import BracketSpan
from termloom.extraction.definitions.cues import plan_parse
from termloom.nlp.pipeline import load_pipeline
from termloom.nlp.words import NO_HEAD, Word

OPENING_TAG, CLOSING_TAG = "-LRB-", "-RRB-"

_MAX_CACHED_SENTENCES = 1 << 14
_get_start = attrgetter("start")


class SentenceTagger:
    """Tags sentences with the spaCy pipeline `model`. A recurring sentence is tagged once while it stays cached."""

    def __init__(self, model: str | None) -> None:
        self._model, self._lock = model, Lock()
        self._cache: dict[str, tuple[Word, ...]] = {}

    def tag_sentences(self, texts: Iterable[str]) -> dict[str, tuple[Word, ...]]:
        """Return the words of each of `texts`. Bracketed text is parsed alone, and attached to the word before it."""
        with self._lock:
            tagged = {text: self._cache.pop(text, ()) for text in dict.fromkeys(texts)}
            new_texts = [text for text, words in tagged.items() if not words]
            parses = load_pipeline(self._model).annotate(part for text in new_texts for part in _iter_parts(text))
            for text in new_texts:
                tagged[text] = _merge_parses(text, next(parses), [(span, next(parses)) for span in _get_brackets(text)])
            self._cache.update(tagged)
            for text in list(islice(self._cache, max(len(self._cache) - _MAX_CACHED_SENTENCES, 0))):
                del self._cache[text]
        return tagged


@lru_cache(maxsize=4)
def load_tagger(model: str | None = None) -> SentenceTagger:
    """Return the tagger for the spaCy pipeline `model`, by default the shipped one."""
    return SentenceTagger(model)


def _get_brackets(text: str) -> list[BracketSpan]:
    return [bracket for bracket in plan_parse(text).brackets if bracket.role != "qualifier"]


def _iter_parts(text: str) -> Iterator[str]:
    yield plan_parse(text).masked_text
    yield from (" " * (span.start + 1) + text[span.start + 1 : span.end - 1] for span in _get_brackets(text))


def _merge_parses(
    text: str, main_words: tuple[Word, ...], bracket_parses: list[tuple[BracketSpan, tuple[Word, ...]]]
) -> tuple[Word, ...]:
    if not bracket_parses:
        return main_words

    merged = _convert_heads_to_offsets(main_words, NO_HEAD)
    for span, words in bracket_parses:
        preceding_count = bisect_left(main_words, span.start, key=_get_start)
        anchor = main_words[preceding_count - 1].start if preceding_count else NO_HEAD
        merged.append((span.start, text[span.start], OPENING_TAG, anchor, "punct"))
        merged += _convert_heads_to_offsets(words, anchor)
        merged.append((span.end - 1, text[span.end - 1], CLOSING_TAG, anchor, "punct"))
    merged.sort(key=itemgetter(0))
    indexes = {fields[0]: index for index, fields in enumerate(merged)}
    return tuple([Word(form, start, tag, indexes.get(head, NO_HEAD), dep) for start, form, tag, head, dep in merged])


def _convert_heads_to_offsets(words: tuple[Word, ...], anchor: int) -> list[tuple[int, str, str, int, str]]:
    """Return the start, text, tag, head's start and label of each of `words`. A root is attached to offset `anchor`."""
    return [
        (word.start, word.text, word.tag, words[word.head].start, word.dep)
        if word.head != NO_HEAD
        else (word.start, word.text, word.tag, anchor, word.dep if anchor == NO_HEAD else "appos")
        for word in words
    ]
