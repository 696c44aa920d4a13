"""Tokenizer that gives each token a key and a coarse part-of-speech tag. A tagger would cost more than all
indexing.

A key ignores case, accents, possessives, plurals, British spelling and Roman numerals. A tag is one
character per token, so that a pattern of words is a regular expression:

    n noun   j adjective   r adverb   v verb   e past participle   # number   % percentage
    a article or possessive   d determiner   p preposition   c and, or   x auxiliary
    w pronoun or subordinator   ! not   , ( ) themselves   . any other punctuation
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import CACHE_SIZE, name_key, normalize_words
from termloom.nlp.tokenizer import split_running_text, tokenize_name
from termloom.retrieval.function_words import FUNCTION_WORDS

_MAX_WORD_LENGTH = 60
_CLOSED_CLASSES = "articles determiners prepositions conjunctions auxiliaries pronouns negations".split()
_CLOSED_CLASS_TAGS = {
    word: tag for tag, name in zip("adpcxw!", _CLOSED_CLASSES, strict=True) for word in FUNCTION_WORDS[name]
}
_PUNCTUATION_TAGS = {",": ",", "(": "(", "[": "(", ")": ")", "]": ")"}
_OPEN_CLASS_TAGS = {"NN": "n", "JJ": "j", "RB": "r", "VB": "v"}
_NUMBER_WORDS = frozenset("one two three four five six seven eight nine ten x".split())
_PLURAL_SUFFIXES = ("s", "a", "ae", "i", "en", "eet", "eeth", "ice")
_ARTICLE_AFTER_PREPOSITION = re.compile("(?<=p)a(?=[njre#v])")


class TokenSequence(NamedTuple):
    """The tokens of `text` as parallel columns.

    `normalized` words are lowercase without apostrophes. An article after a preposition has an empty key.
    """

    text: str
    starts: list[int]
    words: list[str]
    normalized: list[str]
    keys: list[str]
    tags: str

    def get_end(self, index: int) -> int:
        """Return the character offset at which the token at `index` ends."""
        return self.starts[index] + len(self.words[index])

    def get_text(self, first: int, stop: int) -> str:
        """Return the original text of the tokens from `first` to `stop` (exclusive)."""
        return self.text[self.starts[first] : self.get_end(stop - 1)]

    def get_key(self, first: int = 0, stop: int | None = None) -> str:
        """Return the non-empty keys of the tokens from `first` to `stop` (exclusive), joined by spaces."""
        return " ".join(filter(None, self.keys[first:stop]))

    def count_words(self) -> int:
        """Return the number of tokens that are not punctuation."""
        return len(self.tags) - sum(map(self.tags.count, ".,()"))


def tokenize_text(text: str, blocks: Iterable[tuple[int, int]] | None = None) -> TokenSequence:
    """Return the tokens of the character ranges `blocks` of `text`, or of all of it if `blocks` is None.

    Each block ends with an empty token that has the tag `.`.
    """
    starts: list[int] = []
    words: list[str] = []
    for start, end in [(0, len(text))] if blocks is None else blocks:
        parts = split_running_text(text[start:end])
        starts += list(accumulate(map(len, parts), initial=start))[1::2]
        words += parts[1::2]
        words.append("")
    analyses = list(map(_analyze_word, words))
    return TokenSequence(
        text, starts, words, [analysis[0] for analysis in analyses], *_build_keys_and_tags(words, analyses)
    )


def compute_phrase_key(phrase: str) -> str:
    """Return the normalized key of `phrase`, which is the same for a name and its mentions.

    >>> compute_phrase_key("Tumours of the Kidneys, type II")
    'tumor of kidney , type 2'
    """
    words = split_running_text(phrase)[1::2]
    return " ".join(filter(None, _build_keys_and_tags(words, list(map(_normalize_word, words)))[0])).strip(" .")


def _build_keys_and_tags(words: list[str], analyses: list[tuple[str, str, str]]) -> tuple[list[str], str]:
    keys, tags = [analysis[1] for analysis in analyses], "".join([analysis[2] for analysis in analyses])
    for article in _ARTICLE_AFTER_PREPOSITION.finditer(tags):
        if words[article.start()] != "A":
            keys[article.start()] = ""
    return keys, tags


@lru_cache(CACHE_SIZE)
def _normalize_word(word: str) -> tuple[str, str, str]:
    """Return the normalized form, key and tag of `word`, with the tag `n` for every open-class word."""
    if not word[:1].isalnum() or len(word) > _MAX_WORD_LENGTH:
        punctuation_tag = _PUNCTUATION_TAGS.get(word, ".")
        return word, punctuation_tag, punctuation_tag
    normalized = re.sub("['’ʼ\xad]", "", word.lower())
    if tag := _CLOSED_CLASS_TAGS.get(normalized):
        return normalized, normalized, tag
    if word[0].isdigit() and not any(map(str.isalpha, word)):
        return normalized, normalized, "%" if word.endswith("%") else "#"
    key = "".join(tokenize_name(word.replace("\xad", ""))) or normalized
    if key not in _NUMBER_WORDS:
        key = normalize_words(f"type {key}")[-1]
        key = _singularize_word(key) if key.endswith(_PLURAL_SUFFIXES) else key
    if len(key) > 4 and key.endswith("ie"):  # "Peyronies" has the form of a plural in -ies
        key = key[:-2] + "y"
    return normalized, key, "#" if key.isdigit() else "n"


def _singularize_word(word: str) -> str:
    """Return the singular of `word`. An unknown word loses any final s, which may be a possessive. *Pancreas*
    keeps it.
    """
    lemma = load_lexicon().lemma(word, "NNS")
    return lemma if lemma.endswith("s") and load_lexicon().knows(lemma) else name_key(word) or word


@lru_cache(CACHE_SIZE)
def _analyze_word(word: str) -> tuple[str, str, str]:
    normalized, key, coarse_tag = _normalize_word(word)
    lexicon = load_lexicon()
    if coarse_tag == "n" and (lexicon.knows(normalized) or not lexicon.classes(normalized, "noun")):
        penn_tag = next(iter(lexicon.tags(word if word.isupper() and len(word) < 5 else normalized)), "NN")
        coarse_tag = "e" if penn_tag in ("VBN", "VBD") else _OPEN_CLASS_TAGS[penn_tag[:2]]
    return normalized, key, coarse_tag
