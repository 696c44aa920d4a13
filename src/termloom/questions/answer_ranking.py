"""Merging of the answers that are one concept, and their order."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from termloom.nlp.normalization import name_key
from termloom.questions.replies import Answer

_FOCUS_PHRASE = re.compile(r" (?:particularly|especially|such as|including) .*")
"""The part of a phrase whose nouns are answers of their own."""
_HEADLINE_DIFFERENCE_COUNT = 1
"""The number of facts of each term and relation that a comparison lists before all the others."""


class AnswerSupport(NamedTuple):
    """What an answer rests on.

    It `is_own` if it was said of the term asked about, and `is_topical` if in an article about the term that it was
    said of. `confidence` is that of its best published fact, or 0 if only definitions state it.
    """

    is_certain: bool
    is_own: bool
    is_topical: bool
    confidence: float


class SupportedAnswer(NamedTuple):
    """An `answer` with its `support`."""

    answer: Answer
    support: AnswerSupport


def merge_answers(candidates: Iterable[SupportedAnswer]) -> list[SupportedAnswer]:
    """Return `candidates` with each answer from a definition merged into the answers that it repeats.

    That is one with the same phrase, a concept or a fact's value that it is an instance of by name, or a fact that
    the same words of the same sentence gave. Two values of facts are never merged: linking has kept them apart.
    """
    merged: list[SupportedAnswer] = []
    indexes_by_key: dict[str, int] = {}
    fact_indexes_by_sentence: dict[str, list[int]] = {}
    for candidate in sorted(candidates, key=lambda item: (not item.support.confidence, len(item.answer.phrase))):
        answer, phrase_key = candidate.answer, name_key(candidate.answer.phrase)
        if candidate.support.confidence:
            for evidence in answer.evidence:
                fact_indexes_by_sentence.setdefault(evidence.sentence, []).append(len(merged))
            indexes = []
        else:
            indexes = [indexes_by_key[key] for key in (phrase_key, name_key(answer.label)) if key in indexes_by_key][:1]
            indexes = indexes or [
                index
                for evidence in answer.evidence
                for index in fact_indexes_by_sentence.get(evidence.sentence, ())
                if _has_words(merged[index].answer.label, answer.label)
            ]
        for index in dict.fromkeys(indexes):
            merged[index] = _merge_pair(merged[index], candidate)
        if not indexes:
            indexes_by_key.setdefault(phrase_key, len(merged))
            merged.append(candidate)
    phrases = [item.answer for item in merged if not item.support.confidence]
    causes = [item.answer for item in merged if item.answer.relation == "cause"]

    def is_repetition(item: SupportedAnswer) -> bool:
        is_gene_in_passing = item.answer.relation == "gene" and not item.support.is_topical
        return _is_inside_phrase(item.answer, phrases + causes if is_gene_in_passing else phrases)

    return [item for item in merged if not (item.support.confidence and is_repetition(item))]


def _is_inside_phrase(answer: Answer, others: Sequence[Answer]) -> bool:
    """Return whether one of `others` has the only sentence of `answer`, and its label: *changes in the MLH1 gene*."""
    return len(answer.evidence) == 1 and any(
        answer.label in _FOCUS_PHRASE.sub("", other.phrase)
        and answer.evidence[0].sentence in (item.sentence for item in other.evidence)
        for other in others
    )


def _has_words(text: str, label: str) -> bool:
    """Return whether `text` has the head word of `label`, or `label` has all the words of `text`."""
    words, label_words = ([name_key(word) for word in each.split()] for each in (text, label))
    return label_words[-1] in words or set(words) <= set(label_words)


def _merge_pair(first: SupportedAnswer, second: SupportedAnswer) -> SupportedAnswer:
    target, other = first.answer, second.answer
    quoted = {(evidence.document, evidence.sentence) for evidence in target.evidence}
    evidence = (*target.evidence, *(item for item in other.evidence if (item.document, item.sentence) not in quoted))
    is_hedged = target.hedged and (other.hedged or bool(first.support.confidence))
    answer = replace(
        target,
        evidence=evidence,
        hedged=is_hedged,
        hedges=tuple(dict.fromkeys(target.hedges + other.hedges)) * is_hedged,
        about=tuple(dict.fromkeys(target.about + other.about)) if target.about and other.about else (),
        support=len({item.document for item in evidence}),
    )
    return SupportedAnswer(answer, AnswerSupport(*map(max, first.support, second.support, strict=True)))  # type: ignore[arg-type]


def rank_answers(candidates: Iterable[SupportedAnswer]) -> list[Answer]:
    """Return the answers of `candidates` in the order of `termloom facts`.

    Doubted answers come last. Those from an article about the term come first, then those with more distinct sentences.
    """

    def get_sort_key(candidate: SupportedAnswer) -> tuple[object, ...]:
        answer, support = candidate
        return (
            not support.is_certain,
            not (support.is_own and support.is_topical),
            not support.is_topical,
            -len({evidence.sentence for evidence in answer.evidence}),
            -support.confidence,
            answer.label if support.confidence else (answer.hedged * "\uffff" + answer.label.casefold()),
            answer.iri or "",
        )

    return [candidate.answer for candidate in sorted(candidates, key=get_sort_key)]


def order_differences(answers: Sequence[Answer], relations: Sequence[str]) -> list[Answer]:
    """Return the ranked `answers` of a comparison: definitions, each side's best fact in `relations`, the rest."""
    counts: Counter[tuple[str, tuple[str, ...]]] = Counter()
    sort_keys = []
    for answer in answers:
        counts[answer.relation, answer.about] += 1
        is_detail = bool(answer.relation) and counts[answer.relation, answer.about] > _HEADLINE_DIFFERENCE_COUNT
        relation_index = relations.index(answer.relation) if answer.relation else -1
        sort_keys.append((counts[answer.relation, answer.about] * is_detail, relation_index, answer.about))
    return [answer for _, answer in sorted(zip(sort_keys, answers, strict=True), key=lambda pair: pair[0])]
