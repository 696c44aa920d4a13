"""Detection of the phrases of a question that may be names, and of typos in its other words."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from termloom.lexicon.table import Lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.questions.name_index import QueryConcept, QuestionNameIndex
from termloom.questions.paraphrases import DISEASE_NOUNS, PROMINENCE_MODIFIERS
from termloom.questions.wording.classifier import WordingClassifier, normalize_tokens

_HEAD_NOUNS = frozenset({*DISEASE_NOUNS, "problem", "damage", "attack"})
"""Ordinary words that belong to a name that they follow, as in *lung disease*."""
_EXTERNAL_MODIFIERS = PROMINENCE_MODIFIERS | {
    "best",
    "good",
    "untreated",
    "sure",
    "early",
    "first",
    "more",
    "other",
    "many",
    "much",
}
"""Adjectives that are no part of a name that they precede, as in *common gout symptoms*."""
_MIN_LENGTH_FOR_TWO_EDITS = 6


class NameSpan(NamedTuple):
    """The token range from `start` to `end` (exclusive), which names `concepts`."""

    start: int
    end: int
    concepts: tuple[QueryConcept, ...]


class NameRank(IntEnum):
    """How likely a phrase is to be the subject: any noun phrase, a non-word, a described term, a described disease."""

    PHRASE, NON_WORD, DESCRIBED, DISEASE = range(4)


class NameCandidate(NamedTuple):
    """The token range from `start` to `end` (exclusive), which may be the subject of a question."""

    start: int
    end: int
    rank: NameRank


class NameFinder:
    """Finder of names. An *ordinary* word is one in the vocabulary of `classifier`, or in `closed_class_words`."""

    def __init__(
        self,
        classifier: WordingClassifier,
        lexicon: Lexicon,
        name_index: QuestionNameIndex,
        closed_class_words: set[str],
    ) -> None:
        self._vocabulary, self._lexicon, self._name_index = classifier.vocabulary, lexicon, name_index
        self._closed_class_words = closed_class_words

    def _is_ordinary(self, token: str) -> bool:
        words = normalize_tokens([token.lower()])
        return not words or words[0] in self._vocabulary or words[0] in self._closed_class_words

    def is_content_word(self, token: str) -> bool:
        """Return whether the lowercase `token` is a noun, a verb or an adjective of an open class."""
        return token not in self._closed_class_words and self._get_tag(token)[:2] in ("NN", "VB", "JJ")

    def _is_non_word(self, token: str) -> bool:
        return token.isalpha() and not (self._lexicon.knows(token) or self._name_index.has_name(token))

    def _get_tag(self, token: str) -> str:
        return next(iter(self._lexicon.tags(token)), "")

    def fix_typos(self, tokens: Sequence[str], mentions: Sequence[NameSpan]) -> list[str]:
        """Return `tokens` with each misspelled ordinary word outside `mentions` corrected.

        Names are not corrected, and a capitalized word after the first counts as one.
        """
        protected = {index for mention in mentions for index in range(mention.start, mention.end)}
        corrected = [
            token
            if index in protected or self._is_ordinary(token) or (index and token.istitle())
            else self._fix_token(token)
            for index, token in enumerate(tokens)
        ]

        def is_partial_name(index: int) -> bool:
            if not 0 <= index < len(tokens) or index in protected or self._is_ordinary(corrected[index]):
                return False
            return self._rank_token(tokens[index]) == NameRank.PHRASE

        # In "trench fevr", the last word is no typo for "fear".
        return [
            tokens[index] if token != tokens[index] and is_partial_name(index - 1) else token
            for index, token in enumerate(corrected)
        ]

    def _fix_token(self, token: str) -> str:
        if len(token) < 3 or is_acronym(token) or not self._is_non_word(token):
            return token
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        max_distance = 1 + (len(token) >= _MIN_LENGTH_FOR_TWO_EDITS)
        matches = process.extract(
            token.lower(), self._vocabulary.keys(), scorer=OSA.distance, score_cutoff=max_distance, limit=None
        )
        word = min(matches, key=lambda match: (match[1], -self._vocabulary[match[0]]), default=[token])[0]
        return token if self._lexicon.lemma(word, "NNS") in _HEAD_NOUNS else word

    def find_candidates(self, tokens: Sequence[str], mentions: Sequence[NameSpan]) -> list[NameCandidate]:
        """Return the maximal runs of `mentions` and of nouns and adjectives in `tokens` that are not ordinary.

        A run includes its modifiers, so that *severe gout* is never read as *gout*.
        """
        ranks: dict[int, NameRank] = {}
        for start, end, concepts in mentions:
            is_ordinary = [self._is_ordinary(token) and not is_acronym(token) for token in tokens[start:end]]
            rank = self._rank_concepts(concepts)
            if all(is_ordinary):
                follows_name = end - start == 1 and start > 0 and not self._is_ordinary(tokens[start - 1])
                is_name = rank == NameRank.DISEASE and not follows_name and tokens[start] != "pls"  # no acronym
            else:  # In "skin cancer risk factors", the last three words are no name.
                is_inside_name = start > 0 and is_ordinary[-1] and not self._is_ordinary(tokens[start - 1])
                is_name = not any(is_ordinary) or (rank > NameRank.PHRASE and not is_inside_name)
            ranks |= dict.fromkeys(range(start, end) if is_name else (), rank)
        for index, token in enumerate(tokens):
            if (
                index not in ranks
                and not self._is_ordinary(token)
                and (token_rank := self._rank_token(token)) is not None
            ):
                ranks[index] = token_rank
        for index in sorted(ranks):
            if index + 1 < len(tokens) and self._is_head_noun(tokens, index + 1):
                ranks.setdefault(index + 1, NameRank.PHRASE)
            if index and self._is_modifier(tokens[index - 1].lower(), tokens[index]):
                ranks.setdefault(index - 1, NameRank.PHRASE)
        candidates: list[NameCandidate] = []
        for index, rank in sorted(ranks.items()):
            if candidates and candidates[-1].end == index:
                candidates[-1] = NameCandidate(candidates[-1].start, index + 1, max(rank, candidates[-1].rank))
            else:
                candidates.append(NameCandidate(index, index + 1, rank))
        return candidates

    def _is_head_noun(self, tokens: Sequence[str], index: int) -> bool:
        """Return whether the token at `index` ends a name, unlike the verb in *What does lupus attack?*"""
        is_last = not any(token[0].isalnum() for token in tokens[index + 1 :])
        is_verb = is_last and tokens[index] in ("attack", "damage") and not {"does", "can"}.isdisjoint(tokens[:index])
        return not is_verb and self._lexicon.lemma(tokens[index], "NNS") in _HEAD_NOUNS

    def _rank_concepts(self, concepts: tuple[QueryConcept, ...]) -> NameRank:
        if not self._name_index.is_described(concepts) or all("Person" in item.classes for item in concepts):
            return NameRank.PHRASE
        is_disease = any("Disease" in item.classes for item in concepts) or self._name_index.has_facts(concepts)
        return NameRank.DISEASE if is_disease else NameRank.DESCRIBED

    def _rank_token(self, token: str) -> NameRank | None:
        if rank := self._rank_concepts(self._name_index.find_nouns(token)):
            return rank
        if self._is_non_word(token):
            return NameRank.NON_WORD
        return NameRank.PHRASE if not token.isalpha() or self._get_tag(token)[:2] in ("NN", "JJ") else None

    def _is_modifier(self, word: str, next_token: str) -> bool:
        if word in self._closed_class_words or word in _EXTERNAL_MODIFIERS or not self._lexicon.knows(word):
            return False
        return self._get_tag(word) == "JJ" or (word == "type" and (next_token[0].isdigit() or next_token.isupper()))

    def complete_coordinated_names(self, first: str, second: str) -> tuple[str, str]:
        """Return `first` and `second` with the words that they share restored.

        *Benign* and *malignant tumors* share a head, and *hepatitis A* and *B* a modifier.
        """
        first_words, second_words = first.split(), second.split()
        if not self._is_complete(second):
            prefixed = (" ".join(first_words[:end] + second_words) for end in range(1, len(first_words)))
            second = next(filter(self._name_index.find_nouns, prefixed), second)
        if not self._is_complete(first):
            suffixed = [" ".join(first_words + second_words[start:]) for start in range(1, len(second_words))]
            fallback = suffixed[-1] if suffixed and self._get_tag(first_words[-1]) == "JJ" else first
            first = next(filter(self._name_index.find_nouns, suffixed), fallback)
        return first, second

    def _is_complete(self, name: str) -> bool:
        words = name.split()
        is_modifier = self._get_tag(words[-1]) == "JJ" and self._lexicon.knows(words[-1])
        is_code = len(name) == 1 or (words[0].lower() == "type" and len(words) == 2)
        return not (is_modifier or is_code) and self._name_index.is_described(self._name_index.find_nouns(name))
