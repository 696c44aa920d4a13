"""The fuzzy matcher. It scans all sentences at once, left to right, keeping the best state per position.

A state is one integer with a text position in its high bits and the match record in its low bits. So the
best state for a position is the smallest, and each pattern node takes a few array operations on at most
one state per token. There is no backtracking: time is O(pattern size * corpus size) for every pattern.
"""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from termloom.acquisition.workbench.pattern_nodes import (
    UNBOUNDED_GAP,
    ChoiceNode,
    GroupNode,
    PatternNode,
    SequenceNode,
    UnorderedPairNode,
    WithinGroupNode,
    WordNode,
)
from termloom.acquisition.workbench.semantic_types import SemanticTypeIndex
from termloom.acquisition.workbench.word_table import NOUN, POS_NAMES, PUNCT, VERB, WordTable, fold_text

DEPARTURES = ("another form", "a related word", "a rarer sense", "another part of speech", "words between")
MAX_COST = 3

# State fields from the lowest bit: departures, length, inverted count of matched tokens, cost, position.
_LENGTH_SHIFT, _UNMATCHED_SHIFT, _COST_SHIFT, _POSITION_SHIFT = 5, 17, 27, 31
_DEPARTURE_MASK, _MAX_LENGTH, _MAX_COUNTED_TOKENS = (
    (1 << _LENGTH_SHIFT) - 1,
    (1 << _UNMATCHED_SHIFT - _LENGTH_SHIFT) - 1,
    16,
)
_INITIAL_RECORD = (1 << _COST_SHIFT) - (1 << _UNMATCHED_SHIFT)
_RECORD_MASK = (1 << _POSITION_SHIFT) - 1
_TOKEN_STEP = (1 << _POSITION_SHIFT) + (1 << _LENGTH_SHIFT)
_NO_MATCH = (MAX_COST + 1) << _COST_SHIFT
_FORM_PENALTY, _RELATED_PENALTY, _SENSE_PENALTY, _POS_PENALTY, _GAP_PENALTY = (
    (1 << _COST_SHIFT) + (1 << bit) for bit in range(len(DEPARTURES))
)

States = NDArray[np.int64]
"""Sorted packed states, with at most one for each position."""


class MatchSpans(NamedTuple):
    """Matched token spans, as corpus rows. `departures` has a bit for each of `DEPARTURES`."""

    start: NDArray[Any]
    end: NDArray[Any]
    cost: NDArray[Any]
    departures: NDArray[Any]


class TokenStream:
    """The corpus spans from `starts` to `ends`, concatenated with a sentinel after each.

    `rows` and `lexeme` are -1 at a sentinel, and `stop` is the position of the next sentinel.
    """

    def __init__(self, words: WordTable, starts: NDArray[Any], ends: NDArray[Any]) -> None:
        sizes = (np.minimum(ends - starts, _MAX_LENGTH) + 1).astype(np.int32)
        stops = np.cumsum(sizes, dtype=np.int32) - 1
        self.stop = np.repeat(stops, sizes)
        self.rows = np.arange(len(self.stop), dtype=np.int32)
        self.rows += np.repeat((starts - (stops + 1 - sizes)).astype(np.int32), sizes)
        self.rows[stops] = -1
        self.lexeme = words.lexeme.take(self.rows)
        self.lexeme[stops] = -1


class FuzzyMatcher:
    """One search of `stream`, allowing `max_cost` departures.

    `heads` masks the stream positions at which the pattern's first word may match.
    """

    def __init__(
        self,
        words: WordTable,
        types: SemanticTypeIndex,
        stream: TokenStream,
        max_cost: int,
        heads: NDArray[np.bool_] | None = None,
    ) -> None:
        self._words, self._types, self._stream, self._heads = words, types, stream, heads
        self._max_cost, self._cost_limit = max_cost, (max_cost + 1) << _COST_SHIFT
        self._gap_penalties = np.append(
            np.where(words.pos[words.lexeme_word] == PUNCT, _NO_MATCH, _GAP_PENALTY), _NO_MATCH
        )
        self._within_cache: dict[WithinGroupNode, tuple[NDArray[Any], NDArray[Any]]] = {}

    def find(self, pattern: PatternNode) -> MatchSpans:
        """Return the best match of `pattern` for each token at which one starts, in text order."""
        states = self._advance(pattern, None, is_head=self._heads is not None)
        length = (states >> _LENGTH_SHIFT) & _MAX_LENGTH
        start = self._stream.rows[(states >> _POSITION_SHIFT) - length].astype(np.int64)
        best = _merge_best_states(start << _POSITION_SHIFT | states & _RECORD_MASK)
        start = best >> _POSITION_SHIFT
        return MatchSpans(
            start,
            start + ((best >> _LENGTH_SHIFT) & _MAX_LENGTH),
            (best & _RECORD_MASK) >> _COST_SHIFT,
            best & _DEPARTURE_MASK,
        )

    def _advance(self, node: PatternNode, states: States | None, *, is_head: bool = False) -> States:
        """Return the states after matching `node`. A `states` of None means an initial state at every position."""
        match node:
            case WordNode():
                return self._match_word((node,), states, is_head)
            case ChoiceNode(parts, optional):
                word_nodes = tuple(part for part in parts if isinstance(part, WordNode))
                results = [self._advance(part, states) for part in parts if not isinstance(part, WordNode)]
                results += [self._match_word(word_nodes, states, is_head)] if word_nodes else []
                return _merge_best_states(*results, *([self._get_or_init_states(states)] if optional else []))
            case UnorderedPairNode((first, second), gap):
                forward_states = self._advance(
                    second, self._skip_gap(self._advance(first, states, is_head=is_head), gap)
                )
                return _merge_best_states(
                    forward_states,
                    self._advance(first, self._skip_gap(self._advance(second, states), gap), is_head=is_head),
                )
            case SequenceNode(parts, gaps):
                for index, part in enumerate(parts):
                    if index and states is not None:
                        states = self._skip_gap(states, gaps[index - 1])
                    next_part = parts[index + 1] if index < len(gaps) and not gaps[index] else None
                    results = [self._advance(part, states, is_head=is_head and not index)]
                    if (
                        isinstance(part, GroupNode)
                        and isinstance(next_part, WordNode)
                        and next_part.pos.startswith("noun")
                    ):
                        results.append(self._match_group(part, states, modifiers=True))
                    states = _merge_best_states(*results) if results[1:] else results[0]
                return self._get_or_init_states(states)
            case GroupNode():
                return self._match_group(node, states)
            case WithinGroupNode():
                return self._match_within(node, states)

    def _get_or_init_states(self, states: States | None, mask: NDArray[np.bool_] | None = None) -> States:
        if states is not None:
            return states
        return np.flatnonzero(self._stream.rows >= 0 if mask is None else mask) << _POSITION_SHIFT | _INITIAL_RECORD

    def _match_word(self, words: tuple[WordNode, ...], states: States | None, is_head: bool) -> States:
        penalties, lexeme = self._compute_min_penalties(words), self._stream.lexeme
        is_match = penalties < self._cost_limit
        if states is None:
            states = self._get_or_init_states(None, is_match.take(lexeme))
        else:
            next_lexemes = lexeme[states >> _POSITION_SHIFT]
            states = states[is_match.take(next_lexemes)]
        if is_head and self._heads is not None:
            states = states[self._heads[states >> _POSITION_SHIFT]]
        return self._apply_penalties(states, penalties[lexeme[states >> _POSITION_SHIFT]]) + (
            _TOKEN_STEP - (1 << _UNMATCHED_SHIFT)
        )

    def _match_group(self, group: GroupNode, states: States | None, *, modifiers: bool = False) -> States:
        """Match `group` from any of its tokens through its head, or with `modifiers` to just before the head."""
        words = self._words
        penalties = self._compute_min_penalties(group.heads)
        is_verb = np.append(words.pos[words.lexeme_word] == VERB, False)
        penalties[is_verb != (group.pos == "verb")] = _NO_MATCH
        if states is None:
            is_match = np.append((penalties < self._cost_limit).take(words.lexeme), [False, False])
            states = self._get_or_init_states(None, is_match.take(words.group_head - modifiers).take(self._stream.rows))
        rows = self._stream.rows[states >> _POSITION_SHIFT]
        heads = words.group_head[rows] - modifiers
        is_valid = (rows >= 0) & (heads >= rows)
        states, rows, heads = states[is_valid], rows[is_valid], heads[is_valid]
        ends = heads + 1 if modifiers else words.extended_end[rows] if group.extended else words.group_end[rows]
        return self._consume_spans(states, ends - rows, penalties[words.lexeme[heads]])

    def _match_within(self, node: WithinGroupNode, states: States | None) -> States:
        if node not in self._within_cache:
            self._within_cache[node] = self._find_within(node)
        lengths, penalties = self._within_cache[node]
        states = self._get_or_init_states(states, (lengths > 0).take(self._stream.rows))
        rows = self._stream.rows[states >> _POSITION_SHIFT]
        return self._consume_spans(states, lengths[rows], penalties[rows])

    def _find_within(self, node: WithinGroupNode) -> tuple[NDArray[Any], NDArray[Any]]:
        """Match `node` in each extended group, as if it were a sentence. Return lengths and penalties by row."""
        words, first = self._words, node.parts[0]
        while isinstance(first, SequenceNode | UnorderedPairNode):
            first = first.parts[0]
        word_nodes = tuple(
            part for part in (first.parts if isinstance(first, ChoiceNode) else [first]) if type(part) is WordNode
        )
        start_rows = np.flatnonzero((np.diff(words.group_head, prepend=-1) != 0) & (words.group_head >= 0))
        head_lexemes = words.lexeme[words.group_head[start_rows]]
        start_rows = start_rows[(self._compute_min_penalties(word_nodes) < self._cost_limit).take(head_lexemes)]
        stream = TokenStream(words, start_rows, words.extended_end[start_rows])
        heads = stream.rows == np.repeat(
            words.group_head[start_rows], np.minimum(words.extended_end[start_rows] - start_rows, _MAX_LENGTH) + 1
        )
        spans = FuzzyMatcher(words, self._types, stream, self._max_cost, heads).find(node.parts[0])
        lengths, penalties = (
            np.zeros(len(words.group_head) + 1, np.int32),
            np.full(len(words.group_head) + 1, _NO_MATCH, np.int32),
        )
        lengths[spans.start], penalties[spans.start] = (
            spans.end - spans.start,
            spans.cost << _COST_SHIFT | spans.departures,
        )
        return lengths, penalties

    def _consume_spans(self, states: States, lengths: NDArray[Any], penalties: NDArray[Any]) -> States:
        positions = states >> _POSITION_SHIFT
        is_valid = (penalties < self._cost_limit) & (positions + lengths <= self._stream.stop[positions])
        lengths = lengths[is_valid].astype(np.int64)
        steps = lengths * _TOKEN_STEP - (np.minimum(lengths, _MAX_COUNTED_TOKENS) << _UNMATCHED_SHIFT)
        return _merge_best_states(self._apply_penalties(states[is_valid] + steps, penalties[is_valid]))

    def _apply_penalties(self, states: States, penalties: NDArray[Any]) -> States:
        states = (states | penalties & _DEPARTURE_MASK) + (penalties & ~_DEPARTURE_MASK)
        return states[states & _RECORD_MASK < self._cost_limit]

    def _skip_gap(self, states: States, max_gap: int) -> States:
        """Skip up to `max_gap` tokens. If `max_gap` is 0, any token but punctuation is skipped at a cost."""
        stream = self._stream
        if max_gap == UNBOUNDED_GAP:
            return self._skip_unbounded_gap(states)
        if not max_gap:
            results = [states]
            for _ in range(self._max_cost):
                last = results[-1][(results[-1] >> _LENGTH_SHIFT) & _MAX_LENGTH > 0]
                results.append(
                    self._apply_penalties(last, self._gap_penalties[stream.lexeme[last >> _POSITION_SHIFT]])
                    + _TOKEN_STEP
                )
            return _merge_best_states(*results) if self._max_cost else states
        skipped_count = 0
        while skipped_count < max_gap:
            step, positions = min(skipped_count + 1, max_gap - skipped_count), states >> _POSITION_SHIFT
            states = _merge_best_states(states, states[positions + step <= stream.stop[positions]] + step * _TOKEN_STEP)
            skipped_count += step
        return states

    def _skip_unbounded_gap(self, states: States) -> States:
        """Propagate the best state so far to each later position of its sentence."""
        positions = states >> _POSITION_SHIFT
        stops = self._stream.stop[positions].astype(np.int64)
        at_stop = (states + (stops - positions) * _TOKEN_STEP) & _RECORD_MASK
        running_best = np.minimum.accumulate(at_stop - (stops << _POSITION_SHIFT)) + 2 * (stops << _POSITION_SHIFT)
        counts = np.minimum(np.append(positions[1:], stops[-1:] + 1), stops + 1) - positions
        distances_to_stop = np.repeat(stops - positions + np.cumsum(counts) - counts, counts) - np.arange(counts.sum())
        results: States = np.repeat(running_best, counts) - distances_to_stop * _TOKEN_STEP
        return results

    def _compute_min_penalties(self, alternatives: tuple[WordNode, ...]) -> NDArray[Any]:
        """Return each lexeme's lowest penalty as one of `alternatives`. The last element is for the sentinel."""
        return np.append(np.min([self._compute_word_penalties(word) for word in alternatives], axis=0), _NO_MATCH)

    def _compute_word_penalties(self, word: WordNode) -> NDArray[Any]:
        words = self._words
        penalty = np.zeros(len(words.spelling), np.int64)
        pos = words.pos[words.lexeme_word]
        if word.suffix:
            predicate, text = str.__contains__ if word.prefix else str.endswith, fold_text(word.text)
            is_match = np.array([predicate(spelling, text) for spelling in words.spellings], bool)
            penalty[~(is_match[words.spelling] | is_match[words.lemma[words.lexeme_word]])] = _NO_MATCH
        elif word.prefix:
            low, high = (bisect_left(words.spellings, fold_text(word.text) + last) for last in ("", "\U0010ffff"))
            penalty[(words.spelling < low) | (words.spelling >= high)] = _NO_MATCH
        elif word.text:
            lemmas = words.lemma[words.mask_words(word.text)]
            is_related = np.isin(words.related, lemmas) | np.isin(
                words.lemma, words.related[words.mask_words(word.text)]
            )
            penalty[~is_related[words.lexeme_word]] = _NO_MATCH
            penalty[is_related[words.lexeme_word]] = _RELATED_PENALTY
            penalty[np.isin(words.lemma, lemmas)[words.lexeme_word]] = _FORM_PENALTY if word.exact else 0
            penalty[words.spelling == words.find_spelling_index(word.text)] = 0
        elif word.type:
            penalty = np.array([0, _SENSE_PENALTY, _NO_MATCH])[self._types.compute_sense_ranks(word.type)][
                words.lexeme_word
            ]
        elif not word.pos:
            penalty[pos == PUNCT] = _NO_MATCH
        if word.pos:
            expected_pos, _, number = word.pos.partition("/")
            penalty[pos != POS_NAMES.index(expected_pos)] += _POS_PENALTY if word.text or word.type else _NO_MATCH
            if number:
                penalty[(pos == NOUN) & (words.plural != (number == "pl")) & (penalty & 1 == 0)] += _FORM_PENALTY
        return np.minimum(penalty, _NO_MATCH)


def _merge_best_states(*states: States) -> States:
    merged = np.concatenate(states)
    merged.sort(kind="stable")  # it merges sorted runs in linear time
    first = np.ones(len(merged), bool)
    first[1:] = (merged[1:] ^ merged[:-1]) > _RECORD_MASK
    return merged[first]
