"""The inner context of a head: its modifiers, sorted into alternatives (Mikheev and Finch, section 5.2)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termloom.acquisition.workbench.adjective_scales import group_alternatives
from termloom.acquisition.workbench.chunks import mask_by_name
from termloom.acquisition.workbench.clustering import Dendrogram
from termloom.acquisition.workbench.generality import DEICTIC_WORDS
from termloom.acquisition.workbench.pattern_parser import tokenize_text
from termloom.acquisition.workbench.records import Modifier, ModifierAnalysis, ModifierGroup
from termloom.acquisition.workbench.semantic_types import UNINFORMATIVE_TYPES, SemanticTypeIndex, format_type_name
from termloom.acquisition.workbench.word_table import ADJ, CONJ, NOUN, PREP, PUNCT, WordTable
from termloom.core.errors import TermloomError
from termloom.nlp.spelling import NameSuggester

_MAX_MODIFIER_DISTANCE = 8
_SIMILARITY_MERGE_FRACTION = 0.93
"""Adjectives are similar if they are joined within this fraction of the dendrogram's merges."""


def analyze_modifiers(
    words: WordTable, types: SemanticTypeIndex, dendrogram: Dendrogram, head: str
) -> ModifierAnalysis:
    """Return the modifiers of the noun or term `head` in `words`, grouped into alternatives and by `types`.

    `dendrogram` clusters the adjectives, and rules out WordNet senses that the corpus does not use.
    Raise `TermloomError` if `head` never occurs as a noun.
    """
    starts, ends = _find_occurrences(words, head)
    rows_by_lemma: dict[str, list[int]] = defaultdict(list)
    stacked_pairs: set[frozenset[str]] = set()
    for rows in _iter_modifier_rows(words, starts, ends):
        for row in rows:
            rows_by_lemma[words.lemmas[words.word[row]]].append(row)
        stacked_pairs.update(_iter_stacked_pairs(words, rows))
    counts = {
        mode(words.word[rows].tolist()): len(rows) for rows in rows_by_lemma.values()
    }  # however each use was tagged
    ordered = sorted(counts, key=lambda word: (-counts[word], words.lemmas[word]))
    ordered = [word for word in ordered if words.lemmas[word] not in DEICTIC_WORDS and words.lemmas[word][0].isalpha()]
    adjectives = {words.lemmas[word]: word for word in ordered if _is_qualitative_adjective(words, types, word)}
    excluded_pairs: set[tuple[str, str]] = set()

    def can_group(first_word: str, second_word: str) -> bool:
        if is_stacked := frozenset((first_word, second_word)) in stacked_pairs:
            excluded_pairs.add((min(first_word, second_word), max(first_word, second_word)))
        return not is_stacked

    cluster_by_word = {
        word: number
        for number, members in enumerate(dendrogram.cut(dendrogram.get_cut_height(_SIMILARITY_MERGE_FRACTION)))
        for word in members
    }

    def are_similar(first_word: str, second_word: str) -> bool:
        return (
            len(
                {
                    cluster_by_word[adjectives[word]]
                    for word in (first_word, second_word)
                    if adjectives[word] in cluster_by_word
                }
            )
            < 2
        )

    def to_modifiers(numbers: Iterable[int]) -> tuple[Modifier, ...]:
        return tuple(
            Modifier(_get_display_form(words, word, rows_by_lemma[words.lemmas[word]]), counts[word])
            for word in numbers
        )

    contrasted = _find_contrasted_pairs(words)

    def are_contrasted(first_word: str, second_word: str) -> bool:
        return frozenset((adjectives[first_word], adjectives[second_word])) in contrasted

    groups, grouped = [], set()
    attributes = {text: _get_attributes(types, word) for text, word in adjectives.items()}
    for sides in group_alternatives(attributes, can_group, are_similar, are_contrasted):
        synonyms, antonyms = ([adjectives[word] for word in side] for side in sides)
        names = Counter(name for word in synonyms + antonyms for name in _get_attributes(types, word)).most_common(1)
        name = names[0][0] if names and 2 * names[0][1] > len(synonyms + antonyms) else ""
        groups.append(ModifierGroup(format_type_name(name), to_modifiers(synonyms), to_modifiers(antonyms)))
        grouped.update(synonyms + antonyms)
    words_by_type = defaultdict(list)
    for word in ordered:
        if word not in grouped:
            words_by_type[
                ""
                if types.get_primary_sense(word) in UNINFORMATIVE_TYPES
                else format_type_name(types.get_primary_sense(word))
            ].append(word)
    untyped = to_modifiers(words_by_type.pop("", ()))
    typed = tuple(ModifierGroup(name, to_modifiers(members)) for name, members in words_by_type.items())
    return ModifierAnalysis(
        " ".join(head.split()), len(starts), tuple(groups), typed, untyped, tuple(sorted(excluded_pairs))
    )


def _get_display_form(words: WordTable, word: int, rows: list[int]) -> str:
    """Return the lemma of `word`, or for a proper name its most frequent form in `rows`."""
    return words.corpus.forms[mode(words.corpus.form[rows].tolist())] if words.is_name[word] else words.lemmas[word]


def _get_attributes(types: SemanticTypeIndex, word: int) -> list[str]:
    return [
        name
        for name in types.get_senses(word)
        if name not in UNINFORMATIVE_TYPES and "Value" in types.get_ancestors(name)
    ]


def _is_qualitative_adjective(words: WordTable, types: SemanticTypeIndex, word: int) -> bool:
    """Return whether `word` is an adjective that does not denote a physical entity, as *hepatic* does."""
    return bool(words.pos[word] == ADJ) and "Physical" not in types.get_ancestors(
        types.get_primary_sense(word) or "Unknown"
    )


def _find_occurrences(words: WordTable, head: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """The first and last rows of each use of a noun or a term, outside boilerplate."""
    *preceding_tokens, noun = tokenize_text(head) or [""]
    ends = np.flatnonzero((words.mask_words(noun) & (words.pos == NOUN))[words.word] & ~words.is_boilerplate)
    for distance, token in enumerate(reversed(preceding_tokens), 1):
        is_in_sentence = ends - distance >= words.corpus.bounds.take(words.sentence[ends])
        ends = ends[is_in_sentence]
        is_named = words.mask_words(token).take(words.word[ends - distance])
        ends = ends[is_named]
    if not len(ends):
        nouns = [words.lemmas[word] for word in np.flatnonzero(words.pos == NOUN).tolist()]
        suggestions = [] if preceding_tokens else NameSuggester(nouns).suggest_names(noun, 1)
        raise TermloomError(
            f"The text never has “{head}” as a noun."
            + "".join(f" Did you mean {suggestion}?" for suggestion in suggestions)
        )
    return ends - len(preceding_tokens), ends


def _iter_modifier_rows(words: WordTable, starts: NDArray[Any], ends: NDArray[Any]) -> Iterator[list[int]]:
    """For each occurrence, yield the rows of the preceding nouns and adjectives that modify it, and conjuncts."""
    rows = starts[:, None] - np.arange(_MAX_MODIFIER_DISTANCE, 0, -1)
    inside = rows >= words.corpus.bounds[words.sentence[starts]][:, None]
    rows = np.maximum(rows, 0)
    first, is_conjunct = rows, words.has_dependency("conj")
    for _ in range(_MAX_MODIFIER_DISTANCE // 2):
        first = np.where(is_conjunct[first], words.head_row[first], first)
    head_rows = words.head_row[first]
    mask = inside & (head_rows >= starts[:, None]) & (head_rows <= ends[:, None])
    pos = words.pos[words.word[rows]]
    mask &= words.has_dependency("amod", "compound", "nmod")[first] & np.isin(pos, (NOUN, ADJ))
    # In a list that has lost its line breaks, a capital is all that starts an item.
    next_rows = np.column_stack([rows[:, 1:], starts])
    forms = words.corpus.form[next_rows]
    is_item = np.isin(forms, [form for form in np.unique(forms).tolist() if words.corpus.forms[form].istitle()])
    is_item &= ~mask_by_name(words.corpus.tag[next_rows], words.corpus.tags, ["NNP"])
    mask &= ~np.logical_or.accumulate(is_item[:, ::-1], axis=1)[:, ::-1]
    return (rows[occurrence][mask[occurrence]].tolist() for occurrence in np.flatnonzero(mask.any(axis=1)))


def _find_contrasted_pairs(words: WordTable) -> set[frozenset[int]]:
    """Return the adjective pairs that the corpus contrasts, whatever they modify: *mild to moderate*."""
    is_link = np.isin(words.lemma, [words.find_spelling_index(link) for link in ("to", "or", "and")])
    links = np.flatnonzero(is_link.take(words.word[1:-1]))
    pairs = np.column_stack([words.word[links], words.word[links + 2]])
    return set(map(frozenset, pairs[(words.pos[pairs] == ADJ).all(axis=1)].tolist()))


def _iter_stacked_pairs(words: WordTable, rows: list[int]) -> Iterator[frozenset[str]]:
    """Yield the modifier pairs that apply together: *large old*, not *acute or chronic* or *mild to severe*."""
    if rows[1:]:
        between = words.word[rows[0] : rows[-1]].tolist()
        if not any(words.pos[word] in (CONJ, PREP, PUNCT) and words.lemmas[word] != "," for word in between):
            yield from map(frozenset, combinations([words.lemmas[words.word[row]] for row in rows], 2))
