"""Base noun phrases: a noun with the modifiers before it and a code after it, without determiners or numbers.

*a rare Gaucher disease type 2* gives *rare Gaucher disease type 2*, whose head is *disease*. Coordinated modifiers
are spread, so *hepatic or renal disease* gives *hepatic disease* and *renal disease*.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from termloom.nlp import tokenizer
from termloom.nlp.annotated import AnnotatedCorpus
from termloom.nlp.normalization import CODE_PATTERN, SERIES_NOUNS

_NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS", "FW"})
_MODIFIER_TAGS = _NOUN_TAGS | {"JJ", "JJR", "JJS", "VBN", "VBG", "AFX"}
_ATTRIBUTIVE_DEPS = frozenset({"amod", "compound", "nmod", "poss", "nummod"})
_CONJUNCTIONS = frozenset({"and", "or", "and/or"})
_MAX_MODIFIERS = 8


class BaseNounPhrase(NamedTuple):
    """A noun phrase. `rows` and `head` index the corpus's columns. `rows` has a gap after coordination.

    Spelling variants of `text` share the key that `nlp.normalization.normalize_label` gives.
    """

    sentence: int
    rows: tuple[int, ...]
    head: int
    text: str


def iter_noun_phrases(corpus: AnnotatedCorpus, sentences: Iterable[int] | None = None) -> Iterator[BaseNounPhrase]:
    """Yield the longest phrase around each head noun of `corpus`, in text order. A bare noun is a phrase too.

    `sentences` restricts the search to those sentence indices.
    """
    forms, tags, deps = (np.array(names, object) for names in (corpus.forms, corpus.tags, corpus.deps))
    is_word = np.array(list(map(tokenizer.is_word, corpus.forms)), bool)
    bounds = corpus.bounds.tolist()
    for sentence_index in range(len(corpus)) if sentences is None else sentences:
        first, end = bounds[sentence_index], bounds[sentence_index + 1]
        form = corpus.form[first:end]
        sentence = _SentenceChunker(
            forms[form].tolist(),
            tags[corpus.tag[first:end]].tolist(),
            deps[corpus.dep[first:end]].tolist(),
            corpus.head[first:end].tolist(),
            is_word[form].tolist(),
        )
        for words, head in sentence.find_phrases():
            yield BaseNounPhrase(
                sentence_index, tuple([first + word for word in words]), first + head, sentence.join_tokens(words)
            )


class _SentenceChunker(NamedTuple):
    forms: list[str]
    tags: list[str]
    deps: list[str]
    heads: list[int]
    is_word: list[bool]

    def join_tokens(self, words: list[int]) -> str:
        if len(words) == 1:
            return self.forms[words[0]]
        return "".join(
            [self.forms[index] if self.tags[index] == "POS" else " " + self.forms[index] for index in words]
        )[1:]

    def find_phrases(self) -> list[tuple[list[int], int]]:
        """Return each phrase's token indices and head. The scan is right to left, so inner nouns head no phrase."""
        phrases: list[tuple[list[int], int]] = []
        covered: set[int] = set()
        for noun in range(len(self.forms) - 1, -1, -1):
            if self.tags[noun] in _NOUN_TAGS and self.is_word[noun] and noun not in covered:
                words = list(range(self._find_modifier_start(noun, noun), noun + 1 + self._has_code(noun)))
                for phrase in (words, *self._expand_coordination(words, noun)):
                    covered.update(phrase)
                    phrases.append((phrase, self._find_head(phrase)))
        return phrases[::-1]

    def _find_modifier_start(self, last: int, noun: int) -> int:
        """Where the run of modifiers that ends at `last` starts. `noun` is the last word that they may depend on."""
        start = last
        while start and last - start < _MAX_MODIFIERS and self._is_modifier(start - 1, noun):
            start -= 1
        while start < last and self.tags[start] in ("POS", "CD"):
            start += 1
        return start

    def _is_modifier(self, index: int, noun: int) -> bool:
        tag, head = self.tags[index], self.heads[index]
        if tag == "POS":  # Crohn's disease, but not a child's weight
            return index > 0 and self.tags[index - 1] == "NNP" and not self.forms[index + 1].istitle()
        if not self.is_word[index]:
            return False
        if (
            index
            and self.tags[index - 1] in _NOUN_TAGS
            and CODE_PATTERN.fullmatch(self.forms[index])
            and head == index - 1
        ):
            return index < self.heads[head] <= noun
        if tag not in _MODIFIER_TAGS and not (tag == "CD" and index and self.forms[index - 1].lower() in SERIES_NOUNS):
            return False
        if self.deps[index] == "conj":
            index = self._find_first_conjunct(index)
            head = self.heads[index]
        if index < head <= noun + 1 and self.forms[index].lower() in SERIES_NOUNS:
            return True
        return index < head <= noun and self.deps[index] in _ATTRIBUTIVE_DEPS

    def _find_first_conjunct(self, index: int) -> int:
        while self.deps[index] == "conj" and 0 <= self.heads[index] < index:
            index = self.heads[index]
        return index

    def _has_code(self, noun: int) -> bool:
        after = noun + 1
        if after == len(self.forms) or self.tags[noun] == "NNS" or not CODE_PATTERN.fullmatch(self.forms[after]):
            return False
        is_amount = self.forms[after + 1 : after + 2] == ["%"]
        return self.heads[after] == noun and self.tags[after] not in _NOUN_TAGS and not is_amount

    def _find_head(self, words: list[int]) -> int:
        index = len(words) - 1
        if index and CODE_PATTERN.fullmatch(self.forms[words[index]]) and self.tags[words[index - 1]] in _NOUN_TAGS:
            index -= 1
            if index and self.forms[words[index]].lower() in SERIES_NOUNS and self.tags[words[index - 1]] in _NOUN_TAGS:
                index -= 1
        return words[index]

    def _expand_coordination(self, words: list[int], noun: int) -> Iterator[list[int]]:
        """Yield a variant of the phrase `words` for each earlier conjunct of its first modifier."""
        if words[0] < 2 or self.forms[words[0] - 1].lower() not in _CONJUNCTIONS:
            return
        last = next(
            (index for index in words if index < noun and self.deps[index] == "conj" and self.heads[index] < words[0]),
            None,
        )
        if last is None:
            return
        rest, index = words[words.index(last) + 1 :], last
        while self.deps[index] == "conj" and 0 <= self.heads[index] < index and words[0] - index < 2 * _MAX_MODIFIERS:
            index = self.heads[index]
            if self.tags[index] in _MODIFIER_TAGS and self.is_word[index]:
                yield [*range(self._find_modifier_start(index, index), index + 1), *rest]
