"""Wordings that restrict a fact to part of the patients or to one form of the term, and so hedge it."""

import re
from functools import lru_cache

from termloom.extraction.discourse.coreference import BEARER_NOUNS
from termloom.extraction.discourse.trees import DependencyTree, find_ancestors
from termloom.extraction.facts.values import join_words
from termloom.extraction.facts.word_lists import WORD_LISTS
from termloom.nlp.words import NO_HEAD

# These two patterns match a sentence with a space before it. A leading literal is much faster than a word boundary.
_RESTRICTION = re.compile(
    r" ((?<=^ )(?:Some|Many|Most)(?= (?:affected )?(?:people|individuals|patients|children|infants|adults)\b)"
    r"|\(?[Ii]n (?:these|such|severe|mild|advanced) cases\b|(?<=\b[Tt]he )[a-z-]+ (?:form|subtype)\b"
    r"|\(?[Tt]ype (?:\d[A-Za-z]?|[IV]{1,3}|[A-E])\b|(?<=\bwith )[A-Z]{2,}-?\d[A-Z]?\b(?! (?:gene|mutation)))"
)
_HEDGE = re.compile(
    r" (?:(?<=^ )(?:Some |Other )?(?P<first>[Pp]ossible|[Pp]otential|[Rr]are(?:ly)?|Sometimes|Occasionally"
    r"|Most(?= cases)|In (?:some|a few|rare|a (?:very )?small number of) (?:families|cases))"
    r"|(?<!which )(?P<operator>can|may|might|usually|often|occasionally|sometimes|tends? to)"
    r" (?:also )?(?:include|have|cause|lead|experience|develop|occur|recommend|order|be)"
    r"|(?P<group>in some (?:affected )?(?:people|individuals|patients|families))"
    r"|\(?(?P<adverb>usually|often),? but not always|(?P<modal>may|might)(?= ))\b"
)
"""A hedge that holds through a long enumeration, even if a wrong parse detached the values from it."""
_CONTRAST = re.compile(r"\b(?:but|however|while|whereas|although|because)\b|[,;] (?:and )?(?:it|they|all|most)\b")
"""Ends the scope of a hedge of the main verb or of the whole sentence."""
_CLAUSE_START = re.compile(r"\b(?:that|which|who|but|is|are|was|has|it|they)\b|[;()]")
"""Ends the scope of any other modal."""
_BRACKETED_FREQUENCY = re.compile(
    r"\( ((?:(?:very|less|more|most) )?(?:rare|(?:un)?common|(?:in)?frequent|occasional)(?:ly)?|sometimes"
    r"|(?:less )?often|in (?:rare|some|severe) cases) \)"
)


def find_bracketed_frequency(tree: DependencyTree, last_index: int) -> str:
    """Return the frequency in brackets after the word `last_index` of `tree` (*pneumonia (rare)*); it may be empty."""
    if tree.forms[last_index + 1] != "(":
        return ""
    match = _BRACKETED_FREQUENCY.match(" ".join(tree.forms[last_index + 1 : last_index + 6]))
    return match[1] if match else ""


def find_restriction(text: str, tree: DependencyTree, head: int, term: str) -> str:
    """Return the wording that restricts the claim about `term` at the word `head`; it may be empty.

    `tree` is that of the sentence `text`.
    """
    if quantifier := _find_partial_quantifier(tree, head):
        return quantifier
    end, match = tree.words[head].end, _search_restriction(text)
    phrase = match[1].removeprefix("(") if match and match.end() - 1 <= end else ""
    is_abbreviation = phrase[:2].isupper()
    # SCA3 may be the term's own short form.
    if not phrase or phrase.lower() in term.lower() or (is_abbreviation and any(map(str.isdigit, term))):
        return find_open_hedge(text, end)
    return phrase if is_abbreviation else phrase[0].lower() + phrase[1:]


@lru_cache(maxsize=16)  # once for all the values of a sentence
def _search_restriction(text: str) -> re.Match[str] | None:
    return _RESTRICTION.search(f" {text}")


def find_open_hedge(text: str, end: int) -> str:
    """Return the hedge of the sentence `text` whose scope is still open at the offset `end`; it may be empty."""
    for hedge, scope_start, scope_end in _find_hedge_scopes(text):
        if scope_start <= end <= scope_end:
            return hedge
    return ""


@lru_cache(maxsize=16)
def _find_hedge_scopes(text: str) -> list[tuple[str, int, int]]:
    """Return each hedge of the sentence `text`, with the start and the end offset of its scope."""
    scopes = []
    for match in _HEDGE.finditer(f" {text}"):
        hedge, start = match[match.lastgroup or 0].lower(), match.end() - 1
        boundary = (_CLAUSE_START if match["modal"] else _CONTRAST).search(text, start)
        scopes.append((hedge, start, boundary.end() - 1 if boundary else len(text)))
    return scopes


def _find_partial_quantifier(tree: DependencyTree, head: int) -> str:
    """Return the *some* of *some children have a rash* or *in some cases, a rash appears*, or an empty string."""
    words, quantifiers = tree.words, WORD_LISTS["partial quantifiers"]
    if quantifiers.isdisjoint(tree.vocabulary):
        return ""
    for index, word in enumerate(words[:head]):
        if tree.forms[index] not in quantifiers or word.head == NO_HEAD:
            continue
        ancestors = find_ancestors(words, [head]) - {head}
        noun = words[word.head] if word.dep in ("det", "amod", "nummod") else word
        is_subject = noun.dep.startswith("nsubj") and noun.head in ancestors
        is_setting = noun.dep == "pobj" and words[noun.head].text.lower() in ("in", "for")
        counted_forms = {other.text.lower().removesuffix("s") for other in words[index : index + 6]}
        if (is_subject or (is_setting and words[noun.head].head in ancestors)) and (
            not BEARER_NOUNS.isdisjoint(counted_forms - {word.text.lower()}) or (noun is word and is_subject)
        ):
            has_number = index > 0 and (words[index - 1].tag == "CD" or words[index - 1].text in ("small", "large"))
            return join_words(words, range(index - has_number, index + 1)).lower()
    return ""
