"""The corpus as words with lemmas, parts of speech and semantic classes, in columns that are mapped from disk.

A token is a use of a *lexeme*, which is a spelling under a tag. A lexeme is a form of a *word*, which is a lemma in a
part of speech. So a test is made once for each lexeme or word, and tokens look its result up.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from termloom.acquisition.workbench.boilerplate import mark_boilerplate_tokens
from termloom.acquisition.workbench.chunks import compute_group_columns, compute_head_rows, mask_by_name
from termloom.core.arrays import load_mapped_array
from termloom.lexicon.morphology import POS_OF_TAG
from termloom.lexicon.table import Lexicon, load_lexicon
from termloom.nlp.annotated import AnnotatedCorpus

POS_NAMES = ("noun", "verb", "adj", "adv", "num", "pron", "prep", "det", "conj", "aux", "punct", "other")
NOUN, VERB, ADJ, ADV, NUM, PRON, PREP, DET, CONJ, AUX, PUNCT, OTHER = range(len(POS_NAMES))

_CLOSED_CLASS_POS = {
    "CD": NUM,
    "PR": PRON,
    "WP": PRON,
    "IN": PREP,
    "TO": PREP,
    "DT": DET,
    "WD": DET,
    "CC": CONJ,
    "MD": AUX,
}
_PERSONAL_PRONOUNS = frozenset("i me you he him she her we us who".split())
_YEAR_PATTERN = re.compile(r"(?:1[6-9]|20)\d\ds?")
_INITIAL_PATTERN = re.compile(r"[^.]*[A-Z]\.")
"""A capital keeps its full stop in one token, in *E. coli* and at the end of *…hepatitis B.*"""
_CAPITALIZED_CLASSES = frozenset({"Disease", "Microorganism", "Drug"})
"""The classes whose ordinary words may be capitalized like names."""
_PUNCTUATION_FOLDING = str.maketrans("’‘‐‑", "''--")
_STRING_TABLES_FILE = "names.msgpack"


def fold_text(text: str) -> str:
    """Return `text` case-folded, with typographic apostrophes and hyphens replaced by ASCII ones."""
    return text.casefold().translate(_PUNCTUATION_FOLDING)


class _StringTables(msgspec.Struct):
    spellings: list[str]
    lemmas: list[str]
    senses: list[tuple[str, ...]]


class WordTable:
    """Memory-mapped columns of `corpus`, which `write_word_table` wrote to `directory`.

    Columns index `spellings`, which is sorted and folded, and `senses`, which lists tuples of classes.
    By token: `lexeme`, `word`, `sentence`, `head_row`, `is_boilerplate`, `group_head`, `group_end` and
    `extended_end`. By lexeme: `spelling`, `plural` and `lexeme_word`. By word: `lemmas`, `pos`, `sense`,
    `is_name`, `count` (without boilerplate), and the spellings `lemma` and `related`. The latter is the
    noun from which an adjective is derived (*hepatic*: *liver*), or else the lemma.
    """

    def __init__(self, corpus: AnnotatedCorpus, directory: Path) -> None:
        def load_columns(names: str) -> list[NDArray[Any]]:
            return [load_mapped_array(directory / f"{name}.npy") for name in names.split()]

        self.corpus = corpus
        names = msgspec.msgpack.decode((directory / _STRING_TABLES_FILE).read_bytes(), type=_StringTables)
        self.spellings, self.lemmas, self.senses = names.spellings, names.lemmas, names.senses
        self.lexeme, self.word, self.sentence, self.head_row, self.is_boilerplate = load_columns(
            "lexeme word sentence above echo"
        )
        self.group_head, self.group_end, self.extended_end = load_columns("kernel end reach")
        self.spelling, self.plural, self.lexeme_word = load_columns("spelling plural word_of")
        self.pos, self.sense, self.count, self.lemma, self.related = load_columns("pos sense count lemma related")
        (self.is_name,) = load_columns("is_name")

    @cached_property
    def token_lemma(self) -> NDArray[Any]:
        """The index in `spellings` of each token's lemma."""
        lemma_indices: NDArray[Any] = self.lemma.take(self.word)
        return lemma_indices

    def find_spelling_index(self, text: str) -> int:
        """Return the index of `text` in `spellings`, or -1."""
        index = bisect_left(self.spellings, fold_text(text))
        return index if self.spellings[index : index + 1] == [fold_text(text)] else -1

    def has_spelling(self, text: str) -> bool:
        """Return whether the folded `text` is in `spellings`."""
        return self.find_spelling_index(text) >= 0

    def mask_words(self, text: str) -> NDArray[np.bool_]:
        """Return a mask of the words with the lemma `text`, or else with that form, even if the corpus lacks it."""
        mask: NDArray[np.bool_] = self.lemma == self.find_spelling_index(text)
        if not mask.any():
            mask[self.lexeme_word[self.spelling == self.find_spelling_index(text)]] = True
        if not mask.any() and text.isalpha():
            lexicon = load_lexicon()
            mask = np.isin(
                self.lemma, [self.find_spelling_index(lexicon.lemma(text.lower(), tag)) for tag in lexicon.tags(text)]
            )
        return mask

    def find_words(self, lemmas: Iterable[str], pos: str) -> list[int]:
        """Return the indices of the words with one of `lemmas` and `pos`. Case distinguishes an acronym."""
        lemma_set = set(lemmas)
        mask = np.isin(self.lemma, [self.find_spelling_index(lemma) for lemma in lemma_set]) & (
            self.pos == POS_NAMES.index(pos)
        )
        return [word for word in np.flatnonzero(mask).tolist() if self.lemmas[word] in lemma_set]

    def has_dependency(self, *deps: str) -> NDArray[np.bool_]:
        """Return a mask of the tokens whose dependency label is one of `deps`."""
        return mask_by_name(self.corpus.dep, self.corpus.deps, deps)

    def get_offsets(self, start: int, end: int) -> tuple[int, int]:
        """Return the character offsets in their sentence of the tokens from row `start` up to `end`."""
        corpus = self.corpus
        return int(corpus.start[start]), int(corpus.start[end - 1]) + len(corpus.forms[corpus.form[end - 1]])

    def get_text(self, start: int, end: int) -> str:
        """Return the text of the tokens from row `start` up to `end`."""
        return self.corpus.get_text(self.sentence[start])[slice(*self.get_offsets(start, end))]


def write_word_table(corpus: AnnotatedCorpus, lexicon: Lexicon, directory: Path) -> None:
    """Compute the `WordTable` columns of `corpus` with `lexicon`, and write them to `directory`."""
    tags = [*corpus.tags, "JJ", "aux"]
    tag = corpus.tag.astype(np.int64)
    tag[
        mask_by_name(corpus.tag, corpus.tags, ["VBN", "VBG", "VBD"]) & mask_by_name(corpus.dep, corpus.deps, ["amod"])
    ] = len(tags) - 2
    tag[mask_by_name(corpus.dep, corpus.deps, ["aux", "auxpass"])] = len(tags) - 1
    pairs, lexeme = np.unique(corpus.form.astype(np.int64) * len(tags) + tag, return_inverse=True)
    lexemes = [(corpus.forms[pair // len(tags)], tags[pair % len(tags)]) for pair in pairs.tolist()]

    lexeme_words = [_analyze_lexeme(form, tag, lexicon) for form, tag in lexemes]
    words = {word: index for index, word in enumerate(sorted(set(lexeme_words)))}
    related = [(pos == ADJ and lexicon.noun_of(lemma)) or lemma for lemma, pos in words]
    lexeme_word = np.array([words[word] for word in lexeme_words], np.int32)
    pos, word, is_boilerplate = (
        np.array([pos for _, pos in words], np.uint8),
        lexeme_word[lexeme],
        mark_boilerplate_tokens(corpus),
    )
    is_name, is_eponym = _detect_proper_names(corpus, word, len(words))
    classes = [
        _get_semantic_classes(*key, lexicon, eponym) for key, eponym in zip(words, is_eponym.tolist(), strict=True)
    ]
    senses = {sense: index for index, sense in enumerate(sorted(set(classes)))}
    string_columns = {
        "spelling": [form for form, _ in lexemes],
        "lemma": [lemma for lemma, _ in words],
        "related": related,
    }
    string_columns = {name: list(map(fold_text, texts)) for name, texts in string_columns.items()}
    spellings = {text: index for index, text in enumerate(sorted(set().union(*string_columns.values())))}

    columns: dict[str, Any] = {
        "lexeme": lexeme.astype(np.int32),
        "word": word,
        "sentence": np.repeat(np.arange(len(corpus), dtype=np.int32), np.diff(corpus.bounds)),
        "above": compute_head_rows(corpus),
        "echo": is_boilerplate,
        **compute_group_columns(corpus, np.isin(pos, (NOUN, PRON, NUM))[word], pos[word] == VERB),
        "plural": np.array([tag in ("NNS", "NNPS") for _, tag in lexemes], bool),
        "word_of": lexeme_word,
        "pos": pos,
        "is_name": is_name,
        "sense": np.array([senses[sense] for sense in classes], np.int32),
        "count": np.bincount(word[~is_boilerplate], minlength=len(words)),
        **{name: np.array([spellings[text] for text in texts], np.int32) for name, texts in string_columns.items()},
    }
    for name, column in columns.items():
        np.save(directory / f"{name}.npy", column)
    names = _StringTables(list(spellings), [lemma for lemma, _ in words], list(senses))
    (directory / _STRING_TABLES_FILE).write_bytes(msgspec.msgpack.encode(names))


def _detect_proper_names(
    corpus: AnnotatedCorpus, word: NDArray[Any], word_count: int
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return masks of the words that are mostly capitalized mid-sentence, and of those that are eponyms."""
    is_lower = np.array([form.islower() for form in corpus.forms], bool)[corpus.form]
    is_marked = ~is_lower & np.roll(is_lower, 1) & (corpus.start > 0)
    is_modifier = is_marked & mask_by_name(corpus.dep, corpus.deps, ["compound", "poss", "nmod", "amod"])
    lower, marked, modifiers = (
        np.bincount(word[mask], minlength=word_count) for mask in (is_lower, is_marked, is_modifier)
    )
    return marked > lower, (marked > lower) & (2 * modifiers > marked)


def _analyze_lexeme(form: str, tag: str, lexicon: Lexicon) -> tuple[str, int]:
    """Return the lemma and the part of speech of `form` under `tag`."""
    if _INITIAL_PATTERN.fullmatch(form):
        form = form[:-1]
    if not any(map(str.isalnum, form)):
        return form, PUNCT
    if form.lower() in _PERSONAL_PRONOUNS and not form.isupper():  # whatever the tagger made of it
        return form.lower(), PRON
    if tag == "aux":
        return lexicon.lemma(form.lower(), next(iter(lexicon.tags(form.lower())))), AUX
    if pos := POS_OF_TAG.get(tag[:2]):
        return lexicon.lemma(form, tag), POS_NAMES.index(pos)
    return form.lower(), _CLOSED_CLASS_POS.get(tag[:2], OTHER)


def _get_semantic_classes(lemma: str, pos: int, lexicon: Lexicon, is_eponym: bool) -> tuple[str, ...]:
    """A relational adjective has its noun's classes, so that *hepatic* is a body part.

    An eponym does not have those of the word that it spells: the *Down* of *Down syndrome* is no substance.
    """
    if pos == NUM:
        return ("Time", "Number") if _YEAR_PATTERN.fullmatch(lemma) else ("Number",)
    if pos > NUM:
        return ("Person",) if pos == PRON and lemma in _PERSONAL_PRONOUNS else ()
    if len(lemma) == 1:
        return ()
    classes = lexicon.classes(lemma, POS_NAMES[pos])
    if is_eponym and lemma.islower():
        return tuple(name for name in classes[:1] if name in _CAPITALIZED_CLASSES)
    if pos == ADJ and "Relational" in classes and (noun := lexicon.noun_of(lemma)):
        index = classes.index("Relational")
        return tuple(dict.fromkeys([*classes[:index], *lexicon.classes(noun, "noun")[:1], *classes[index:]]))
    return classes
