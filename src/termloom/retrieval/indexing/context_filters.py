"""Filters that remove the senses of a name which the surrounding words exclude."""

import re

from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.matching import MentionSpan
from termloom.retrieval.indexing.name_keys import NameRank, NameSense
from termloom.retrieval.indexing.tokens import TokenSequence
from termloom.retrieval.indexing.word_features import get_noun_classes

_MOLECULE_NOUNS = frozenset({"gene", "protein", "enzyme"})
_MOLECULE_CLASSES = frozenset({"Gene", "Protein", "Chemical"})
_NAMING_WORDS = frozenset({"called", "named", "known", "as"})
_BENIGN_WORDS = frozenset({"benign", "noncancerous", "nonmalignant"})
_MALIGNANT_PATTERN = re.compile(r"cancer|carcinoma|malignant")
_MAX_MODIFIER_DISTANCE, _MAX_LIST_TOKENS = 4, 24


def filter_senses_by_context(
    source: ConceptSource, tokens: TokenSequence, spans: list[MentionSpan]
) -> list[MentionSpan]:
    """Remove from `spans` the senses that the adjacent `tokens` exclude, and return the spans that still have
    one.

    *The NF1 gene* is not a disease, *a stroke-like episode* is not a stroke, and *a benign brain tumor* is
    not brain cancer.
    """
    for span in spans:
        if span.stop - span.first == 1 and _is_symbol(tokens.words[span.first]) and _is_molecule(tokens, span.first):
            span.senses = tuple(sense for sense in span.senses if _can_be_molecule(source, sense))
        elif tokens.normalized[span.stop] == "like" and tokens.text[tokens.get_end(span.stop - 1)] in "-‐‑":
            span.senses = ()
        elif _is_benign(tokens, span) and not _MALIGNANT_PATTERN.search(tokens.get_key(span.first, span.stop)):
            span.senses = tuple(
                sense for sense in span.senses if not _MALIGNANT_PATTERN.search(source[sense.concept].label)
            )
    return [span for span in spans if span.senses]


def _is_symbol(word: str) -> bool:
    return len(word) > 1 and word.isupper()


def _is_molecule(tokens: TokenSequence, index: int) -> bool:
    """Return whether the symbol at `index`, or the list that contains it, is called a gene or a gene product."""
    after, before = (_skip_symbol_list(tokens, index, step) for step in (1, -1))
    while tokens.normalized[before] in _NAMING_WORDS and before > index - _MAX_LIST_TOKENS:
        before -= 1
    is_modifier = tokens.keys[after] in _MOLECULE_NOUNS and tokens.tags[after - 1] not in ",c"
    return is_modifier or (tokens.keys[before] in _MOLECULE_NOUNS and tokens.tags[before + 1] != "c")


def _skip_symbol_list(tokens: TokenSequence, index: int, step: int) -> int:
    indexes = range(index + step, index + step * _MAX_LIST_TOKENS, step)
    return next((n for n in indexes if not (_is_symbol(tokens.words[n]) or tokens.tags[n] in ",c")), index)


def _can_be_molecule(source: ConceptSource, sense: NameSense) -> bool:
    label = source[sense.concept].label
    return (sense.rank == NameRank.LABEL and _is_symbol(label)) or not _MOLECULE_CLASSES.isdisjoint(
        get_noun_classes(label)[:1]
    )


def _is_benign(tokens: TokenSequence, span: MentionSpan) -> bool:
    for n in range(span.first - 1, max(span.first - 1 - _MAX_MODIFIER_DISTANCE, -1), -1):
        if tokens.keys[n] in _BENIGN_WORDS:
            return True
        if tokens.tags[n] not in "jn()":
            break
    return False
