"""The parts of a question by their position in its text: the term, the verb, the negation and the other words."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set
from termloom.nlp.tokenizer import tokenize_untagged
from termloom.questions import paraphrases
from termloom.questions.marked_text import WORDS_BY_MARKER
from termloom.questions.name_index import QueryConcept, QuestionNameIndex
from termloom.questions.patterns import TypeConstraint
from termloom.questions.wording.restatement import AUXILIARIES

Target = Literal["term", "object", "location", "truth"]

DETERMINERS = build_word_set("a an the your their its his her any some")
PREPOSITIONS = build_word_set(WORDS_BY_MARKER["@"]) | {"of"}

_COPULAS = build_word_set("is are was were be been")
_NEGATIONS = build_word_set("not n't never cannot")
_AUXILIARIES = AUXILIARIES - {"has", "have", "must", "should"} | _COPULAS | _NEGATIONS
_FILLER_ADVERBS = build_word_set("usually often typically commonly mainly normally sometimes also")
_QUANTIFIERS = build_word_set("all every each always only except no")
_GENERIC_VERBS = build_word_set("do mean call name stand")
_INTRANSITIVE_VERBS = build_word_set("occur happen begin start become go come last continue appear lie grow spread")
_PLAIN_WORD = re.compile(r"[\w'-]+|,")
_REPLACEMENTS = (
    (r"\b(?:is|are)(?: not able|n't able| unable) to\b", "cannot"),
    (r"\b(?:is|are) able to\b", "can"),
    (r"\b(?:is|are) (.+) (?:not able|unable) to\b", r"can \1 not"),
    (r"\b(?:is|are) (.+) able to\b", r"can \1"),
    (r"\bif (?:it|they) (?:is|are)(?: not|n't)", "if not"),
    (r"^is there ((?:an?|any) (?:\w+ ){0,2}(?:cure|treatment|vaccine)) for (.+)", r"does \2 have \1"),
    (r"\b(?:has|have) no\b", "does not have"),
)
"""Paraphrases that give a question the wording of a marked text."""
_MAX_WORDS = 30
_MAX_TYPE_WORDS = 3
_MIN_VERB_PROBABILITY = 0.02


class ClauseWording(NamedTuple):
    """A question that asks for `target`, with its words in lower case and in the order of a statement.

    `terms` are the senses of the term that it names. If it asks for the term, that has the type `constraint`.
    `subject` is empty if the term is the subject, and otherwise the clause holds *in* the term. `predicate` is the
    lemma of a verb, or if `is_copular` the participle or adjective after *be*. `complement` has the words after it.
    If it `has_object_gap`, the term is the object, and anyone the subject: *a gas that you cannot see*.
    """

    target: Target
    predicate: str
    complement: tuple[str, ...]
    is_copular: bool
    is_negated: bool
    terms: tuple[QueryConcept, ...] = ()
    constraint: TypeConstraint | None = None
    subject: tuple[str, ...] = ()
    has_object_gap: bool = False


class ClauseReader:
    """Reader of the clause of a question, which finds terms in `name_index`."""

    def __init__(self, name_index: QuestionNameIndex) -> None:
        self._name_index, self._lexicon = name_index, load_lexicon()

    def iter_clauses(self, text: str) -> Iterator[ClauseWording]:
        """Yield the readings of the question `text` as one clause, the best first. Most texts have one or none."""
        text = text.replace("’", "'").strip().rstrip("?.! ")
        for regex, replacement in _REPLACEMENTS if len(text.split()) <= _MAX_WORDS else ():
            text = re.sub(regex, replacement, text, flags=re.IGNORECASE)
        words = [word.text for word in tokenize_untagged(text)]
        if 3 <= len(words) <= _MAX_WORDS and all(map(_PLAIN_WORD.fullmatch, words)):
            for clause in self._iter_readings(words):
                for variant in self._iter_voices(clause):
                    yield variant
                    yield from self._iter_postnominal_variants(variant)

    def _iter_voices(self, clause: ClauseWording) -> Iterator[ClauseWording]:
        """Yield `clause`, then its other voice: *spreads through* as *is spread through*, *is worn* as *you wear*."""
        yield clause
        if clause.subject or clause.has_object_gap or PREPOSITIONS.isdisjoint(clause.complement[:1]):
            return
        if clause.predicate == "spread":
            yield clause._replace(is_copular=not clause.is_copular)
        elif clause.is_copular and "VBN" in self._lexicon.tags(clause.predicate) and clause.complement[0] != "by":
            verb = self._lexicon.lemma(clause.predicate, "VBN")
            yield clause._replace(predicate=verb, is_copular=False, has_object_gap=True)

    def _iter_postnominal_variants(self, clause: ClauseWording) -> Iterator[ClauseWording]:
        """Yield `clause` with a final *contaminated water* as *water contaminated*, if it ends in such a phrase."""
        if len(words := clause.complement) > 2 and words[-2].endswith("ed") and words[-3] in PREPOSITIONS | DETERMINERS:
            yield clause._replace(complement=(*words[:-2], words[-1], words[-2]))

    def _iter_readings(self, words: Sequence[str]) -> Iterator[ClauseWording]:
        """Yield the readings of the question with `words`, in its own voice and word order."""
        first = words[0].lower()
        yield from self._iter_object_gaps(words)
        if first == "in" and words[1].lower() in ("which", "what"):
            for constraint, remaining in self._iter_types(words[2:]):
                if remaining[0].lower() in _AUXILIARIES:
                    yield from self._iter_scoped("term", remaining, (), constraint)
                    return
        elif first == "in" and "," in words[:-2] and (terms := self._find_terms(words[1 : words.index(",")])):
            remaining = words[words.index(",") + 1 :]
            if target := _get_target(remaining[0]):
                yield from self._iter_scoped(target, remaining[1:], terms)
        elif first in _AUXILIARIES and _QUANTIFIERS.isdisjoint(words):
            yield from (clause for clause in self._iter_inverted("truth", words) if not clause.is_negated)
        elif first == "where":
            yield from self._iter_inverted("location", words[1:])
        elif first in ("what", "which", "who"):
            if first != "which":
                yield from self._iter_inverted("object", words[1:])
            yield from self._iter_subject_questions(first, words[1:])

    def _iter_object_gaps(self, words: Sequence[str]) -> Iterator[ClauseWording]:
        """Yield the reading of *Which gas can't you see?*, *Can you see X?* or *Where is X worn?*"""
        first, index = words[0].lower(), next((i for i, word in enumerate(words) if word in ("you", "people")), 0)
        if first in ("what", "which") and index == len(words) - 2:
            for constraint, remaining in (*self._iter_types(words[1:]), (None, words[1:])):
                if _count_auxiliaries(remaining) == len(remaining) - 2 > 0:
                    clause = self._read_predicate("term", [*remaining[:-2], words[-1]])
                    yield from [clause._replace(constraint=constraint, has_object_gap=True)] if clause else ()
                    return
        elif index == 1 and first in _AUXILIARIES and (terms := self._find_terms(words[3:])):
            if clause := self._read_predicate("truth", [first, words[2]]):
                yield clause._replace(terms=terms, has_object_gap=True)
        elif first == "where" and words[1] in _COPULAS and "VBN" in self._lexicon.tags(words[-1]):
            verb = self._lexicon.lemma(words[-1], "VBN")
            if terms := self._find_terms(words[2:-1]):
                yield ClauseWording("location", verb, (), False, False, terms, has_object_gap=True)

    def _iter_subject_questions(self, question_word: str, words: Sequence[str]) -> Iterator[ClauseWording]:
        """Yield the readings in which the question word, with any noun at the start of `words`, is the subject."""
        person = TypeConstraint(self._name_index.find("concept", "person"), ("Person",))
        splits = [(person if question_word == "who" else None, words)] * (question_word != "which")
        for constraint, remaining in (*splits, *self._iter_types(words)):
            if clause := self._read_predicate("term", remaining, is_finite=True):
                if question_word == "what" and constraint is None:
                    yield from self._iter_converses(clause, remaining[len(remaining) - len(clause.complement) :])
                if clause.complement:
                    yield clause._replace(constraint=constraint)
                    return

    def _iter_converses(self, clause: ClauseWording, complement: Sequence[str]) -> Iterator[ClauseWording]:
        """Yield `clause` in the other voice, if `complement` names a term: *What causes X?* as *X is caused by*."""
        if not clause.is_copular and (terms := self._find_terms(complement)):
            participle = f"{clause.predicate.removesuffix('e')}ed"
            yield ClauseWording("object", participle, ("by",), True, clause.is_negated, terms)
        elif clause.is_copular and clause.complement[:1] == ("by",) and (terms := self._find_terms(complement[1:])):
            yield ClauseWording(
                "object", self._lexicon.lemma(clause.predicate, "VBN"), (), False, clause.is_negated, terms
            )

    def _iter_inverted(self, target: Target, words: Sequence[str]) -> Iterator[ClauseWording]:
        """Yield the readings of `words`, which start with an auxiliary, with a term as the subject or after *in*."""
        start = _count_auxiliaries(words)
        for end in reversed(range(start + 1, len(words)) if start else ()):
            if terms := self._find_terms(words[start:end]):
                if clause := self._read_predicate(target, [*words[:start], *words[end:]]):
                    yield clause._replace(terms=terms)
                break
        for index in range(start + 2, len(words) - 1) if start else ():
            if words[index] in ("in", "during") and (terms := self._find_terms(words[index + 1 :])):
                yield from self._iter_scoped(target, words[:index], terms)
                break

    def _iter_scoped(
        self,
        target: Target,
        words: Sequence[str],
        terms: tuple[QueryConcept, ...],
        constraint: TypeConstraint | None = None,
    ) -> Iterator[ClauseWording]:
        """Yield a reading of `words` for each position at which the subject after its auxiliary can end."""
        start = _count_auxiliaries(words)
        for end in range(start + 1, len(words)) if start else ():
            subject = tuple(word.lower() for word in words[start:end] if word.lower() not in DETERMINERS)
            if not _NEGATIONS.isdisjoint(subject):
                return
            if subject and (clause := self._read_predicate(target, [*words[:start], *words[end:]])):
                yield clause._replace(terms=terms, constraint=constraint, subject=subject)

    def _read_predicate(self, target: Target, words: Sequence[str], *, is_finite: bool = False) -> ClauseWording | None:
        """Return the clause whose auxiliaries and predicate start `words`, or None if they start with no predicate.

        If `is_finite`, a verb without an auxiliary is in the present tense, and an auxiliary may be missing.
        """
        words = [word.lower() for word in words if word.lower() not in _FILLER_ADVERBS]
        index = _count_auxiliaries(words)
        if index == len(words) or words[index] in DETERMINERS | PREPOSITIONS:
            return None
        auxiliaries, word, complement = words[:index], words[index], tuple(words[index + 1 :])
        is_copular, tags = not _COPULAS.isdisjoint(auxiliaries), self._lexicon.tags(word)
        allowed_tags = ("VBN", "JJ") if is_copular else ("VB", "VBP", "VBZ") if is_finite else ("VB", "VBP")
        tag = next((tag for tag in allowed_tags if tags.get(tag, 0) >= _MIN_VERB_PROBABILITY), "")
        predicate = word if is_copular or not tag else self._lexicon.lemma(word, tag)
        has_noun = not (PREPOSITIONS | {"up", "down", "out"}).issuperset(complement)
        if not (tag and self._lexicon.knows(word)) or predicate in _GENERIC_VERBS:
            return None
        if (target in ("object", "location") and has_noun) or not _NEGATIONS.isdisjoint(complement[:1]):
            return None
        if target == "object" and not (is_copular or complement) and predicate in _INTRANSITIVE_VERBS:
            return None
        if is_copular and target != "location" and not (complement or target == "truth"):
            return None
        return ClauseWording(target, predicate, complement, is_copular, not _NEGATIONS.isdisjoint(auxiliaries))

    def _iter_types(self, words: Sequence[str]) -> Iterator[tuple[TypeConstraint, Sequence[str]]]:
        """Yield the constraint of each noun phrase that starts `words`, longest first, with the words after it."""
        for end in reversed(range(1, min(_MAX_TYPE_WORDS + 1, len(words) - 1))):
            name = " ".join(words[:end])
            lemma = self._lexicon.lemma(name.lower(), "NNS")
            synonyms = self._name_index.find("concept", *paraphrases.NOUN_SYNONYMS.get(lemma, ()))
            concepts = tuple(dict.fromkeys((*self._name_index.find_nouns(name), *synonyms)))
            if (classes := paraphrases.NOUN_CLASSES.get(lemma, ())) or concepts:
                yield TypeConstraint(concepts, classes), words[end:]

    def _find_terms(self, words: Sequence[str]) -> tuple[QueryConcept, ...]:
        """Return the concepts that `words` name, without a determiner, if any of them has a definition."""
        words = words[1:] if words[1:] and words[0].lower() in DETERMINERS else words
        concepts = self._name_index.find_nouns(" ".join(words).replace(" '", "'").replace(" ,", ",")) if words else ()
        return concepts if self._name_index.has_definition(concepts) else ()


def _count_auxiliaries(words: Sequence[str]) -> int:
    return next((index for index, word in enumerate(words) if word.lower() not in _AUXILIARIES), len(words))


def _get_target(question_word: str) -> Target | None:
    return "location" if question_word == "where" else "object" if question_word == "what" else None
