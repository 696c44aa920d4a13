"""Adjustments that make a piece of a definition read as English outside its sentence."""

import re

from termloom.lexicon.table import load_lexicon

_WORD = re.compile(r"[\w'’-]+")
_COPULA = re.compile(r"(?:^| )(?:is|are) ")
_RELATIVE_WORD = re.compile(r"\b(?:that|which|who|where|when|whose)\b")
_LOST_APOSTROPHE = re.compile(
    r"\b(?:(?:can|doesn|don|isn|aren|hasn|haven|didn|wasn)(?=t\b)|(?:body|baby|woman|child|that)(?=s\b)"
    r"|(?:an?|[Tt]he) (?:person|patient|mother|man|heart)(?=s (?:blood|body|condition|immune|womb|own|electrical)\b))"
)
_VERB_TAGS = ("VBZ", "VBN", "VBD", "VBG")


def restore_apostrophes(text: str) -> str:
    """Return `text` with the apostrophes that a conversion to ASCII removed: *doesn't* for *doesnt*."""
    return _LOST_APOSTROPHE.sub(r"\g<0>'", text)


def starts_with_verb(text: str, verb: str) -> bool:
    """Return whether the first word of `text` is a form of `verb`, and so has no subject before it."""
    return _is_verb_form(text.partition(" ")[0], verb)


def is_complete_wording(phrase: str, verb: str, modal: str, *, negated: bool) -> bool:
    """Return whether `phrase` has an inflected form of `verb`, its `modal`, and a negation if `negated`."""
    words = _WORD.findall(phrase.lower().replace("cannot", "can not"))
    has_verb = any(_is_verb_form(word, verb) and not word.endswith("ing") for word in words)
    is_bare_plural = words[:1] == [verb]  # "tubes that allow…" does not agree with a singular term
    return has_verb and not is_bare_plural and (not modal or modal in words) and negated == ("not" in words)


def strip_copula(phrase: str, label: str) -> str:
    """Return the predicate of `phrase` if that is a copular clause, whose predicate has the short name `label`.

    An adjective's phrase is its whole clause: *the level is too high* gives *too high*.
    """
    if (copula := _COPULA.search(phrase)) is None or _RELATIVE_WORD.search(phrase, 0, copula.start()):
        return phrase
    predicate = phrase[copula.end() :]
    if label.rpartition(" ")[2] not in predicate:
        return phrase
    # Equal instances share a node and one phrase, so what follows the label may be from another sentence.
    return label if copula.start() and predicate.startswith(label) else predicate


def to_predicate(text: str, verb: str, definition: str) -> str:
    """Return `text` as a predicate if it is a nominalization of `verb`: *involves swelling of the brain*.

    If it starts the text `definition`, it is what the term is: *is an infection of the skin*.
    """
    words = _WORD.findall(text.lower())
    if any(_is_verb_form(word, verb) and not word.endswith("ing") for word in words):
        return text
    is_genus = _WORD.findall(definition.lower())[:2] == words[:2]
    first_word, space, rest = text.partition(" ")
    return (
        f"{'is' if is_genus else 'involves'} {first_word.lower() if first_word.istitle() else first_word}{space}{rest}"
    )


def _is_verb_form(word: str, verb: str) -> bool:
    lemma = verb.partition(" ")[0]
    return word == lemma or any(load_lexicon().lemma(word, tag) == lemma for tag in _VERB_TAGS)
