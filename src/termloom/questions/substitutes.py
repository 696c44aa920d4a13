"""The related questions that are answered in place of one that has no answer. The reply names the substitution."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from termloom.core.relations import RELATION_PROPERTIES
from termloom.lexicon.table import load_lexicon
from termloom.questions.fact_links import get_own_link
from termloom.questions.patterns import ParsedQuestion, QuestionParseError, UnresolvedNameError
from termloom.questions.wording.restatement import PLAIN_QUESTIONS

_RELATED_LABELS = {
    "risk_factor": ("cause", "no risk factor is published"),
    "gene": ("cause", "no gene is published"),
}
"""For a label of the classifier, the label to ask for in its place, and the reason to report.

Prevention has none: a passage such as *It cannot be prevented* says more than a list of risk factors.
"""
_NEGATION = re.compile(r"\b(?:not|never|no|without|cannot|except|avoid(?:ed)? (?:with|in))\b|n['’]t\b", re.IGNORECASE)
_GROUP_INDEPENDENT_LABELS = ("definition", "symptom", "complication", "cause", "site", "gene", "inheritance")
"""Labels whose answers for everyone may be given for a group. A treatment or a test may be unsafe for the group."""
_GROUP_PHRASE = re.compile(r" (?:in|among) (?:the )?(?:\w+ )?(\w+)(?=\W*$)", re.IGNORECASE)
_CAUSATION_QUESTION = re.compile(r"(?:does|do|can|could) (.+?) (?:cause|lead to) (.+?)\W*", re.IGNORECASE)
_GROUP_ADJECTIVES = ("elderly", "old", "young", "aged")


def iter_substitutes(
    text: str, question: ParsedQuestion, read_question: Callable[[str], ParsedQuestion]
) -> Iterator[ParsedQuestion]:
    """Yield the substitutes for `question`, the reading of `text`, each parsed by `read_question`.

    The first is `text` itself, if `question` restates it, and the next match its phrases as text (see `text_match`).
    The others have `read_as` and `substitution_reason` set:
    *Is X a risk factor for Y?* for *Does X cause Y?*, the plain question of the classifier's label, the question
    without a final group of people (*in children*), and the question for a related relation.
    """
    if (literal := question.literal) and literal.intent == question.intent == "things" and not literal.missing_words:
        yield literal
    for reading in () if question.is_label_certain else filter(None, (question, literal)):
        with suppress(QuestionParseError, UnresolvedNameError):
            if reading.build_text_match and not reading.is_disjunction and (text_match := reading.build_text_match()):
                text_match.figure, text_match.read_as = reading.figure, reading.read_as
                yield text_match
    is_plain = all(map(get_own_link, question.patterns))
    is_negated = question.label != "prevention" and _NEGATION.search(text) is not None
    if question.intent == "yes or no" and not is_negated and (match := _CAUSATION_QUESTION.fullmatch(text.strip())):
        with suppress(QuestionParseError, UnresolvedNameError):
            substitute = read_question(risk_text := f"Is {match[1]} a risk factor for {match[2]}?")
            substitute.read_as = [risk_text]
            substitute.substitution_reason = "the closest published fact is about a risk factor"
            yield substitute
    if question.label in (*RELATION_PROPERTIES, "definition") and not (
        is_plain or is_negated or question.read_as == [_format_plain_question(question)]
    ):
        yield from _read_plain_question(
            question, question.label, "nothing is published for these exact words", read_question
        )
    with suppress(QuestionParseError, UnresolvedNameError):
        if (match := _GROUP_PHRASE.search(text)) and _is_group_noun(match[1].lower()):
            general = read_question(text[: match.start()])
            if general.label in _GROUP_INDEPENDENT_LABELS and (general.terms or _has_own_facts(general)):
                general.read_as = [_format_plain_question(general)]
                general.substitution_reason = f"nothing is published for “{match[0].strip()}” in particular"
                yield general
    if question.label in _RELATED_LABELS:
        yield from _read_plain_question(question, *_RELATED_LABELS[question.label], read_question)


def _format_plain_question(question: ParsedQuestion, label: str = "") -> str:
    """Return the plain question for `label`, by default that of `question`, about the names of `question`."""
    return PLAIN_QUESTIONS[label or question.label][0].format(*question.names)


def _read_plain_question(
    question: ParsedQuestion, label: str, reason: str, read_question: Callable[[str], ParsedQuestion]
) -> Iterator[ParsedQuestion]:
    """Yield the plain question for `label` about the name of `question`, if that name's article gives such facts.

    If the classifier is certain that `question` has `label`, it is yielded in any case.
    """
    with suppress(QuestionParseError, UnresolvedNameError):
        substitute = read_question(text := _format_plain_question(question, label))
        substitute.read_as, substitute.substitution_reason = [text], reason
        if _has_own_facts(substitute) or (question.is_label_certain and label == question.label):
            yield substitute


def _has_own_facts(question: ParsedQuestion) -> bool:
    return any(pattern.has_only_own_facts for pattern in question.patterns)


def _is_group_noun(word: str) -> bool:
    lexicon = load_lexicon()
    return word in _GROUP_ADJECTIVES or lexicon.classes(lexicon.lemma(word, "NNS"), "noun")[:1] == ("Person",)
