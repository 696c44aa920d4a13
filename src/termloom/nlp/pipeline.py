"""Tags and arcs from a spaCy pipeline, as plain `Word`s."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any

from termloom.core.errors import UsageError
from termloom.nlp.patterns import collapse_whitespace
from termloom.nlp.words import NO_HEAD, Word, compute_depth

SHIPPED_MODEL = Path(__file__).parent / "model"
_EXCLUDED_COMPONENTS = ["ner", "lemmatizer", "attribute_ruler", "senter"]
_INTERNAL_HYPHEN = re.compile(r"[-‐‑](?<=[^\W_].)(?=[^\W_])")
_BATCH_CHARACTERS = 120_000
"""The number of characters that are parsed together."""
_SPACY_BATCH_SIZE = 64
_PARSE_CACHE_SIZE = 1 << 14
"""The number of cached parses. Short texts, such as the contents of brackets, recur throughout a corpus."""


class SpacyPipeline:
    """The shipped tagger and parser, or the spaCy pipeline `model` (a package or directory) with Penn tags.

    Raises `UsageError` if `model` does not exist, or lacks a tagger or a parser.
    """

    def __init__(self, model: str | None = None) -> None:
        from termloom.nlp.inference import ShippedModel

        self._parse_texts: Callable[[Sequence[str]], list[tuple[Word, ...]]] = (
            partial(_parse_with_spacy, _load_spacy_pipeline(model))
            if model
            else ShippedModel(SHIPPED_MODEL).parse_texts
        )
        self._parses: dict[str, tuple[Word, ...]] = {}
        self._lock = Lock()

    def annotate(self, sentences: Iterable[str]) -> Iterator[tuple[Word, ...]]:
        """Yield the tagged and parsed words of each text in `sentences`, which is parsed as one sentence.

        Offsets are relative to the start of the text. Whitespace produces no words.
        """
        for batch in _iter_batches(sentences):
            yield from self._annotate_batch(batch)

    def _annotate_batch(self, texts: list[str]) -> list[tuple[Word, ...]]:
        with self._lock:
            parses = self._parses
            keys = [text if text in parses else collapse_whitespace(text) for text in texts]
            if new_keys := [key for key in dict.fromkeys(keys) if key and key not in parses]:
                for key, tokens in zip(new_keys, self._parse_texts(new_keys), strict=True):
                    parses[key] = _merge_tokens(key, tokens)
            if len(parses) > _PARSE_CACHE_SIZE:
                self._parses = {key: parses[key] for key in keys if key}
        return [
            parses.get(key, ()) if text == key else _locate_words(text, parses.get(key, ()))
            for text, key in zip(texts, keys, strict=True)
        ]


@cache
def load_pipeline(model: str | None = None) -> SpacyPipeline:
    """Return the pipeline `model` (by default the shipped one), which is loaded once per process."""
    return SpacyPipeline(model)


def _iter_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, character_count = [], 0
    for text in texts:
        batch.append(text)
        character_count += len(text) + 1
        if character_count >= _BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    yield batch


def _load_spacy_pipeline(model: str) -> Any:
    import spacy

    try:
        nlp = spacy.load(model, exclude=_EXCLUDED_COMPONENTS)
    except OSError as error:
        raise UsageError(f"{model}: no such spaCy pipeline. Give an installed package or a directory.") from error
    if not {"tagger", "parser"} <= set(nlp.pipe_names):
        raise UsageError(f"{model}: this spaCy pipeline has no tagger or no parser.")
    return nlp


def _parse_with_spacy(nlp: Any, texts: Sequence[str]) -> list[tuple[Word, ...]]:
    """Return the tokens of each of `texts`, parsed as one sentence by the components of `nlp`."""
    docs = list(map(nlp.make_doc, texts))
    for doc in docs:
        if len(doc) > 1:
            starts = doc.to_array("SENT_START")
            starts[1:] = ~starts.dtype.type(0)  # -1: no sentence starts here
            doc.from_array(["SENT_START"], starts)
    return [
        tuple(
            Word(token.text, token.idx, token.tag_, NO_HEAD if token.head.i == token.i else token.head.i, token.dep_)
            for token in doc
        )
        for doc in nlp.pipe(docs, batch_size=_SPACY_BATCH_SIZE)
    ]


def _locate_words(text: str, words: tuple[Word, ...]) -> tuple[Word, ...]:
    """Return `words`, which are all characters of `text` except whitespace, with their offsets in `text`."""
    located, offset = [], 0
    for word in words:
        offset = text.find(word.text, offset)
        located.append(word if offset == word.start else Word(word.text, offset, word.tag, word.head, word.dep))
        offset += len(word.text)
    return tuple(located)


def _merge_tokens(text: str, tokens: tuple[Word, ...]) -> tuple[Word, ...]:
    """Return the `tokens` of `text`, with those around a hyphen that has no adjacent space merged into one word."""
    if "-" not in text and text.isascii():
        return tokens
    joints = {offset for match in _INTERNAL_HYPHEN.finditer(text) for offset in match.span()}
    if not joints:
        return tokens
    heads = [token.head for token in tokens]
    words: list[Word] = []
    word_indexes, head_index = [], 0
    for index, token in enumerate(tokens):
        if token.start not in joints:
            words.append(token)
            head_index = index
        else:
            if compute_depth(heads, index) <= compute_depth(heads, head_index):
                head_index = index
            head_token = tokens[head_index]
            words[-1] = Word(
                words[-1].text + token.text, words[-1].start, head_token.tag, head_token.head, head_token.dep
            )
        word_indexes.append(len(words) - 1)
    word_indexes.append(NO_HEAD)  # at the index NO_HEAD
    return tuple([Word(word.text, word.start, word.tag, word_indexes[word.head], word.dep) for word in words])
