"""Scorer features from dictionary glosses. `training/definitions/glosses.py` derives the table from WordNet.

*Interest is the price of borrowing money* and *Interest is a burden on young families* have the same
syntax. The first shares words with a gloss of its term, and has a head noun that begins many glosses.
The table only provides features: no word of a gloss appears in a result.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import compress
from math import ceil
from pathlib import Path

from msgspec import Struct

from termloom.core.feature_weights import Feature
from termloom.core.memo import memoize_results
from termloom.extraction.definitions.phrases import ParsedPhrase
from termloom.extraction.definitions.terms import is_plural
from termloom.lexicon.storage import WordFile
from termloom.nlp.patterns import build_word_set

GLOSS_TABLE_PATH = Path(__file__).parent / "glosses.bin"
_ARTICLES = {"a": "a", "an": "a", "the": "the"}
_INFORMAL_WORDS = build_word_set(
    "most many often still only even also now today few some here too no not never should must"
)
_INDICATIVE_TAGS = build_word_set("MD NNP PRP PRP$ RB VBN JJR")
_STOP_WORDS = build_word_set(
    "the and that which who whose for with from into are was were has have having its their his her your you not any",
    "some something someone one especially usually often used being such other than when where this these can may more",
    "most also etc out all but",
)


class GlossStatistics(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """How glosses use a word, and how they define it in any of its senses. The strings hold stems."""

    genus_frequency: int = 0
    """The bit length of the number of glosses that have this word as their genus."""
    register: int = 0
    """How much more frequent the word is in glosses than in general English, in quarters of a Zipf unit."""
    hypernym_stems: str = ""
    """Its synonyms, its nearest ancestors and the genus of each gloss."""
    gloss_stems: str = ""
    related_stems: str = ""
    """The synonyms and the parents of its main senses."""


@memoize_results
def get_stem(word: str) -> str:
    """Return the five-letter prefix of the lowercase `word`, or "" if it is no content word."""
    return word.removesuffix("s")[:5] if len(word) > 2 and word not in _STOP_WORDS else ""


def compute_stems(words: Iterable[str]) -> set[str]:
    """Return the `get_stem` of each content word among `words`, which must be lowercase."""
    stems = set(map(get_stem, words))
    stems.discard("")
    return stems


def compute_gloss_features(term: ParsedPhrase, phrase: ParsedPhrase) -> list[Feature]:
    """Return features for how closely `term` and `phrase` resemble a dictionary entry."""
    lower, head = phrase.lower, phrase.head
    genus, term_head = _get_gloss_statistics(phrase.sense[0]), _get_gloss_statistics(term.sense[0])
    article, term_article = _ARTICLES.get(lower[0], "bare"), _ARTICLES.get(term.parse.lower[term.first - 1], "bare")
    is_frequent_genus = genus.genus_frequency > 3
    features: list[Feature] = [
        (_format_head_statistics, genus.genus_frequency // 2, genus.register // 2, term_head.register // 2),
        (_format_style, term_article, article, is_plural(term), is_frequent_genus, phrase.size > 4, int(term.min_zipf)),
        _compute_overlap_feature(term, phrase),
    ]
    if head is not None:
        modifiers = lower[article != "bare" : head - phrase.first]
        features.append((_format_modifiers, min(map(_get_register, modifiers)) if modifiers else None))
    if registers := list(map(_get_register, compress(lower, map(_is_content_tag, phrase.tags)))):
        features.append((_format_registers, ceil(sum(registers) / len(registers)), min(registers)))
    if markers := _INFORMAL_WORDS.intersection(lower) | _INDICATIVE_TAGS.intersection(phrase.tags):
        features.append((_format_markers, markers))
    return features


def is_common_noun(word: str) -> bool:
    """Return whether the gloss table has a common-noun sense of `word`."""
    return bool(_get_gloss_statistics(word).hypernym_stems)


def get_gloss_stems(term: str) -> tuple[set[str], set[str]]:
    """Return the stems of the hypernyms of the lowercase `term` and of its glosses, both empty if it has none."""
    entry = _get_gloss_statistics(term)
    return set(entry.hypernym_stems.split()), set(entry.gloss_stems.split())


def _format_head_statistics(genus_frequency: int, genus_register: int, term_register: int) -> Iterator[str]:
    yield f"genus heads={min(genus_frequency, 4)}"
    yield f"genus register={_clip_register(genus_register)}"
    yield f"term register={term_register}"


def _format_style(
    term_article: str, article: str, is_plural_term: bool, is_frequent_genus: bool, is_long: bool, term_zipf: int
) -> Iterator[str]:
    yield f"articles={term_article} {article} {is_plural_term}"
    yield f"form={article} {is_frequent_genus} {is_long}"
    yield f"rare={term_zipf} {is_frequent_genus}"


def _format_modifiers(min_register: int | None) -> Iterator[str]:
    yield f"modifiers={None if min_register is None else _clip_register(min_register)}"


def _format_registers(mean_ceiling: int, min_register: int) -> Iterator[str]:
    yield from (f"gloss register>{limit}" for limit in (-1, 0, 1, 2) if mean_ceiling > limit)
    yield from (f"gloss lowest<{limit}" for limit in (-1, -2) if min_register < limit)


def _format_markers(markers: frozenset[str]) -> Iterator[str]:
    return (f"has={marker}" for marker in sorted(markers))


def _compute_overlap_feature(term: ParsedPhrase, phrase: ParsedPhrase) -> Feature:
    """Return the overlap of `phrase` with the glosses of `term`, or else of its head noun."""
    head = term.sense[0]
    entry = _get_gloss_statistics(" ".join([*term.lower[:-1], head]))
    entry, source = (entry, "term") if entry.hypernym_stems else (_get_gloss_statistics(head), "head")
    if not entry.hypernym_stems:
        return "gloss unknown"
    genus, hypernym_stems, phrase_stems = phrase.sense[0], entry.hypernym_stems.split(), compute_stems(phrase.lower)
    expected = {*hypernym_stems, *entry.gloss_stems.split()}
    shared_count, is_hypernym = len(phrase_stems & expected), get_stem(genus) in hypernym_stems
    is_akin = not (is_hypernym or expected.isdisjoint(_get_gloss_statistics(genus).related_stems.split()))
    quarter_count = 4 * shared_count // len(phrase_stems) if shared_count else 0
    return _format_overlap, source, is_hypernym, is_akin, shared_count, quarter_count, term.min_zipf < 4


def _format_overlap(
    source: str, is_hypernym: bool, is_akin: bool, shared_count: int, quarter_count: int, is_rare: bool
) -> Iterator[str]:
    if is_akin:
        yield f"gloss {source} akin"
    yield f"gloss {source} kind={is_hypernym}"
    yield f"gloss {source} shared={min(shared_count, 3)}"
    yield f"gloss {source} share={min(quarter_count, 3)}"
    yield f"gloss fits={is_hypernym or shared_count > 1} {is_rare}"


@memoize_results
def _is_content_tag(tag: str) -> bool:
    return tag.startswith(("NN", "JJ", "VB", "RB"))


@memoize_results
def _get_register(word: str) -> int:
    return _get_gloss_statistics(word).register


def _clip_register(register: int) -> int:
    return max(min(register, 2), -2)


@memoize_results
def _get_gloss_statistics(lemma: str) -> GlossStatistics:
    return _load_gloss_table().get(lemma) or GlossStatistics()


@cache
def _load_gloss_table() -> WordFile[GlossStatistics]:
    return WordFile(GLOSS_TABLE_PATH, GlossStatistics)
