"""English for a statement with no verb, as a predicate of its term: *is a chronic disease*, *is part of the brain*.

A modifier is true of the term only together with the noun that it modifies, so the definition supplies that noun.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from termloom.lexicon.table import load_lexicon
from termloom.nlp.cues import TYPE_NOUN_PATTERN
from termloom.nlp.normalization import singularize_word
from termloom.nlp.patterns import build_word_set

_BRACKET = re.compile(r" ?\([^()]*\)")
_TYPE_PHRASE = re.compile(
    rf"(?:[\w,-]+ ){{0,4}}?(?:{TYPE_NOUN_PATTERN}|group|class|family|one|any|member|pair|subtype|spectrum)s? of ",
    re.IGNORECASE,
)
_POSTMODIFIER = re.compile(
    r"[;:]|,? (?:that|which|who|whose|where|when|of|in|on|at|to|for|from|with|without|by|near|between|within|inside"
    r"|around|under|behind|below|above|among|during|due|such|most(?= \w+ (?:in|among))|usually|often|present)\b(?!-)"
)
_WORD = re.compile(r"[\w'’-]+")
_ARTICLE = re.compile(r"(?:an?|the|your) ", re.IGNORECASE)
_QUANTIFIER = re.compile(r"^(?:two|three|four|five|several|many|certain|multiple|other|\d+) ", re.IGNORECASE)
_VOWEL_SOUND = re.compile(r"(?!uni|ur[aeio]|us[aeu]|ut[ei]|eu|one\b)[aeiou]|[xX]-|hour|[AEFHILMNORSX][A-Z\d]")
_CLAUSE_END = re.compile(r"[,;]|$")
_COMPLEMENT_END = re.compile(r"[;:]|,? (?:that|which|who|when|where)\b|, (?:usually|often|including|such)\b")
_GENERAL_CLASSES = build_word_set("State Event Process Activity Attribute General Place Quantity")
_GENERAL_NOUNS = build_word_set(
    "area region space opening structure layer lining covering cluster band bundle network pocket roof wall removal"
)
_PREDICATE_BY_ROLE = {"isa": "a kind of", "partOf": "part of", "named": "called"}


class _Genus(NamedTuple):
    """The singular `noun` that heads a definition and ends at the offset `end`, with its `article` and `modifiers`."""

    article: str
    modifiers: str
    noun: str
    end: int


def verbalize_link(role: str, preposition: str, filler: str, definition: str, *, negated: bool) -> str:
    """Return the predicate that gives a term the `filler` in `role`, after any `preposition`.

    `definition` is the text that states it, or empty. With `negated`, the predicate denies it.
    """
    copula, definition = "is not" if negated else "is", _BRACKET.sub("", definition)
    if role == "isa" and not negated and (description := _complete_general_noun(filler, definition)):
        return f"is {description}"
    if role in _PREDICATE_BY_ROLE:
        return f"{copula} {_PREDICATE_BY_ROLE[role]} {filler}"
    if role == "example":
        return f"{'does not include' if negated else 'includes'} {filler}"
    filler = filler.removeprefix(f"{preposition} ")
    bare_filler = filler[article.end() :] if (article := _ARTICLE.match(filler)) else filler
    genus = None if negated else _find_genus(definition)
    match = re.search(rf"(?i)(?<![\w-]){re.escape(bare_filler)}(?![\w-])", definition)
    if genus and match and match.start() >= genus.end:
        # An adjective after the noun, or "between", needs the rest of its clause: "most common among children".
        clause_end = _CLAUSE_END.search(definition, match.end())
        end = clause_end.start() if clause_end and preposition in ("", "between") else match.end()
        return f"is {_add_article(genus.modifiers + genus.noun, genus.article)}{definition[genus.end : end]}"
    if genus and match and not preposition and match.end() <= genus.end - len(genus.noun):
        if role == "quantity":
            return f"comprises {bare_filler} {definition[match.end() : genus.end].strip()}"
        noun = _add_name_parts(definition[match.end() : genus.end].split()[:-1], genus.noun)
        return f"is {_add_article(f'{bare_filler} {noun}', genus.article and 'a')}"
    if negated and preposition == "with":
        return f"has no {bare_filler}"
    if preposition and preposition != "of":
        return f"{copula} {preposition} {filler}"
    return f"{copula} related to {filler}" if role == "of" else f"{copula} {filler}"


def _complete_general_noun(noun: str, definition: str) -> str:
    """Return the start of `definition` if its head is the general `noun` with a complement, or else "".

    *A kind of loss* and *a kind of area* say nothing without it.
    """
    genus, classes = _find_genus(definition), load_lexicon().classes(noun, "noun")
    is_general = noun in _GENERAL_NOUNS or not _GENERAL_CLASSES.isdisjoint(classes[:1])
    if not genus or genus.noun != noun or not is_general or not _POSTMODIFIER.match(definition, genus.end):
        return ""
    complement = _COMPLEMENT_END.split(definition[genus.end :], maxsplit=1)[0]
    return _add_article(genus.modifiers + genus.noun, genus.article) + complement if complement else ""


def _add_name_parts(modifiers: list[str], noun: str) -> str:
    """Return `noun` after the last `modifiers` that are nouns or form a term with it: *muscular dystrophy*."""
    lexicon = load_lexicon()
    while modifiers and modifiers[-1].isalpha():
        name = f"{modifiers[-1]} {noun}"
        if next(iter(lexicon.tags(modifiers[-1])), "") != "NN" and not lexicon.is_term(name):
            break
        noun, modifiers = name, modifiers[:-1]
    return noun


def _find_genus(definition: str) -> _Genus | None:
    """Return the head of the noun phrase that starts `definition`, after any *a type of*, or None if it has none."""
    start, lexicon = 0, load_lexicon()
    while type_phrase := _TYPE_PHRASE.match(definition, start):
        start = type_phrase.end()
    postmodifier = _POSTMODIFIER.search(definition, start)
    words = list(_WORD.finditer(definition, start, postmodifier.start() if postmodifier else len(definition)))
    if not (nouns := words[bool(_ARTICLE.match(definition, start)) :]):
        return None
    head = next((word for word, following in pairwise(nouns) if _ends_noun_phrase(word, following[0])), words[-1])
    tags = lexicon.tags(head[0].lower())
    if not tags.keys() & {"NN", "NNS"}:
        return None
    word = head[0].lower() if head[0].istitle() else head[0]
    noun, first_word = singularize_word(word), words[0][0].lower()
    is_countable = start > 0 or noun != word or first_word in ("a", "an", "the", "your")
    article = "the" if first_word == "the" and noun == word else "a" * is_countable
    modifiers = _QUANTIFIER.sub("", definition[nouns[0].start() : head.start()])
    return _Genus(article, modifiers.lower() if start == 0 and words[0] is nouns[0] else modifiers, noun, head.end())


def _ends_noun_phrase(word: re.Match[str], next_word: str) -> bool:
    """Return whether `word` is a noun before a comma, or before a `next_word` that starts its postmodifier."""
    tag, next_tag = (next(iter(load_lexicon().tags(item.lower())), "") for item in (word[0], next_word))
    is_closed = next_tag in ("VBN", "VBD", "VBG", "RB") or word.string.startswith(",", word.end())
    return tag in ("NN", "NNS") and "-" not in word[0] and is_closed


def _add_article(noun_phrase: str, article: str) -> str:
    if article == "a" and _VOWEL_SOUND.match(noun_phrase):
        article = "an"
    return f"{article} {noun_phrase}".lstrip()
