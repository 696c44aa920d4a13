"""English for a statement whose fillers are already text: *caused by a virus*, *duration: acute (often)*."""

import re
from collections.abc import Iterable
from itertools import pairwise

from msgspec import Struct

from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import name_key, singularize_word

TERM_PRONOUN = "it"
"""The filler that stands for the term. As the subject, it is left out."""

_WORD = re.compile(r"[\w-]+")
_INFLECTION_TAGS = ("VBZ", "VBN", "VBG")
_PLURAL_WORDS = frozenset({"you", "they", "we", "people", "children", "both", "these", "many", "others"})
_UNCERTAIN_NUMBER_WORDS = frozenset({"and", "or", "some", "most", "all", "part", "number", "lot", "one"})
_POSTMODIFIER_START = re.compile(r" (?:that|which|who|of|in|on|with|from|to|for|called|around|between|within) |[,(]")
_FOCUS_ADVERBS = frozenset(
    {"also", "yet", "then", "still", "even", "thus", "therefore", "first", "all", "mainly", "primarily", "mostly"}
)
_MAX_SHORT_CLAUSE_WORDS = 14
_DEFAULT_PARTICIPLES = {"characterize": "characterized"}
_ROLE_LABELS = {"partOf": "part of", "loc": "location", "instr": "instrument", "attr": "quality", "of": "related to"}
_HEDGE_LABELS = {"or": "as one alternative", "link": "not always", "purpose": "as an aim"}


class ClauseParts(Struct, frozen=True):
    """The parts of a clause to verbalize.

    `text` is the source wording, which shows the verb's form. `adjuncts` are (preposition, filler) pairs.
    With `agrees_with_subject`, the verb's number follows the subject and not `text`, and the adjuncts keep their
    order in `text`. A review candidate leaves it unset, because
    stored decisions identify a candidate by a digest of its English.
    """

    verb: str
    text: str
    modal: str
    negated: bool
    agent: str
    theme: str
    adjuncts: list[tuple[str, str]]
    agrees_with_subject: bool = False


def append_hedges(text: str, hedges: Iterable[str]) -> str:
    """Return `text` followed by those `hedges` that it does not already contain, in parentheses."""
    if not (hedges := list(hedges)):
        return text
    tokens = set(re.findall(r"\w+", text.replace("cannot", "can not").lower()))
    missing = [_HEDGE_LABELS.get(hedge, hedge) for hedge in hedges if hedge == "or" or hedge not in tokens]
    return f"{text} ({', '.join(missing)})" if missing else text


def strip_negation(filler: str) -> str:
    """Return `filler` without a leading negation, for a statement that expresses the negation itself."""
    return re.sub(r"(?i)^(?:no|not|neither|nor) ", "", filler)


def verbalize_role(role: str, preposition: str, filler: str, *, negated: bool) -> str:
    """Return English for a `role` with its `preposition` and `filler`, with *not* if `negated`."""
    negation = "not" * negated
    if role == "isa":
        return _join_words("is", negation, "a kind of", filler)
    if role in ("of", "other", "with", "without") and preposition:
        return _join_words(negation, preposition, filler)
    return _join_words(f"{_ROLE_LABELS.get(role, role)}:", negation, preposition, filler)


def verbalize_clause(clause: ClauseParts) -> str:
    """Return `clause` in English, active or passive. The term is omitted where it is the subject."""
    verb, agent, theme, lexicon = clause.verb, clause.agent, clause.theme, load_lexicon()
    tokens = _WORD.findall(clause.text.lower())
    forms = [word for word in tokens if word != verb and not word.endswith(("s", "ing"))]
    participle = next((word for word in forms if lexicon.lemma(word, "VBN") == verb), _DEFAULT_PARTICIPLES.get(verb))
    if (verb, "by") in pairwise(tokens):
        participle = verb  # as in "spread by"
    if verb in map(lexicon.verb_of, tokens) and not clause.negated and not _contains_verb_form(verb, tokens):
        return clause.text  # a nominalisation, such as "inflammation of the brain"
    is_passive = bool(participle and theme and (not agent or theme == TERM_PRONOUN))
    subject, object_text = (theme, agent) if is_passive or not agent else (agent, theme)
    subject_text = "" if subject == TERM_PRONOUN else subject
    is_plural = bool(subject_text) and bool({verb, "are", "do"} & set(tokens)) and not {"is", "does"} & set(tokens)
    if subject_text and clause.agrees_with_subject:
        is_plural = _is_plural_subject(subject_text, default=is_plural)
    predicate = _inflect_predicate(
        verb, participle if is_passive else None, clause.modal, "not" * clause.negated, is_plural
    )
    adverbs = _list_fronted_adverbs(clause) if clause.agrees_with_subject else []
    if adverbs and verb != "be":
        word_count = len(verb.split()) if not is_passive else len((participle or "").split())
        words = predicate.split()
        predicate = " ".join([*words[:-word_count], *adverbs, *words[-word_count:]])
    if is_passive and not subject_text:
        predicate = predicate.removeprefix("is ")
    groups: dict[str, list[str]] = {}
    for preposition, filler in clause.adjuncts:
        if preposition or verb == "be" or filler not in adverbs:
            groups.setdefault(preposition, []).append(filler.removeprefix(f"{preposition} "))
    ordered_groups = sorted(groups.items())
    if clause.agrees_with_subject:
        for fillers in groups.values():
            fillers.sort(key=clause.text.find)
        ordered_groups.sort(key=lambda group: clause.text.find(group[1][0]))
    adjuncts = (_join_words(preposition, _join_conjuncts(fillers)) for preposition, fillers in ordered_groups)
    return _join_words(subject_text, predicate, object_text and _join_words("by" * is_passive, object_text), *adjuncts)


def _list_fronted_adverbs(clause: ClauseParts) -> list[str]:
    """Return the adverbs of `clause` that belong before its verb: those there in its text, and any like *also*."""
    words = _WORD.findall(clause.text.lower())
    verb_index = next((index for index, word in enumerate(words) if word[:3] == clause.verb[:3]), 0)
    return [
        filler
        for preposition, filler in clause.adjuncts
        if not preposition and (filler in _FOCUS_ADVERBS or (filler.endswith("ly") and filler in words[:verb_index]))
    ]


def verbalize_short_clause(clause: ClauseParts, *, omit_subject: bool) -> str:
    """Return `clause` as a label, with the verb as its text has it: *skin blister*, *body not make insulin*.

    With `omit_subject`, or if there is no subject, this is the predicate alone.
    """
    text, theme, lemmatize = clause.text, clause.theme, load_lexicon().lemma
    forms = (
        word for word in re.findall(r"\w+", text) for tag in _INFLECTION_TAGS if lemmatize(word, tag) == clause.verb
    )
    verb = "not " * clause.negated + next(forms, clause.verb)
    is_active = clause.agent or (text.startswith(verb) and theme and name_key(theme) in name_key(text))
    subject, object_text = (clause.agent, theme) if is_active else (theme, "")
    predicate = _join_words(verb, object_text, *(_join_words(*adjunct) for adjunct in clause.adjuncts))
    if subject and not omit_subject:
        return _join_words(subject, predicate)
    is_short = len(text.split()) <= _MAX_SHORT_CLAUSE_WORDS and not re.search(",| and | or ", text)
    return text if text.startswith(verb) and (is_short or predicate == verb) else predicate


def _is_plural_subject(subject: str, *, default: bool) -> bool:
    """Return whether the head noun of `subject` is plural, or `default` if it is coordinated or quantified."""
    words = _WORD.findall(_POSTMODIFIER_START.split(subject.lower())[0])
    if not words or not _UNCERTAIN_NUMBER_WORDS.isdisjoint(words):
        return default
    return words[-1] in _PLURAL_WORDS or singularize_word(words[-1]) != words[-1]


def _join_conjuncts(fillers: list[str]) -> str:
    """Join `fillers` with *and*, omitting any that another includes, as *diagnosing and treating* does."""
    contained = {filler for filler in fillers for other in fillers if _is_conjunct(filler, other)}
    return " and ".join(filler for filler in dict.fromkeys(fillers) if filler not in contained)


def _is_conjunct(conjunct: str, coordination: str) -> bool:
    return coordination.startswith(f"{conjunct} and ") or coordination.endswith(f" and {conjunct}")


def _contains_verb_form(verb: str, tokens: list[str]) -> bool:
    """Return whether `tokens` has a form of `verb` that no following *of* marks as a noun."""
    return any(
        verb in (load_lexicon().lemma(word, tag) for tag in ("VBZ", "VBN", "VBG")) and next_word != "of"
        for word, next_word in pairwise([*tokens, ""])
    )


def _inflect_predicate(verb: str, participle: str | None, modal: str, negation: str, is_plural: bool) -> str:
    needs_copula = bool(participle) or verb == "be"
    if modal:
        return _join_words(
            _join_words(modal, negation).replace("can not", "cannot"), "be" if needs_copula else verb, participle
        )
    if needs_copula:
        return _join_words("are" if is_plural else "is", negation, participle)
    if negation:
        return _join_words("do not" if is_plural else "does not", verb)
    return verb if is_plural else _inflect_third_person(verb)


def _inflect_third_person(verb: str) -> str:
    head, space, particle = verb.partition(" ")
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|z|ch|sh|o)$", r"\1e", head))
    return ("has" if head == "have" else f"{stem}s") + space + particle


def _join_words(*words: str | None) -> str:
    return " ".join(filter(None, words))
