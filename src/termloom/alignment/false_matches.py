"""Detection of names that have the same atoms but different meanings. Such a match is at most `close`."""

import re
from itertools import pairwise

from termloom.alignment.features import AlignmentCandidate
from termloom.alignment.profiles import AnalyzedName
from termloom.nlp.normalization import normalize_words
from termloom.nlp.stems import stem_words, strip_plural

_DIRECTIONAL_WORDS = frozenset("to by from in after before without causing following during".split())
_DERIVATIONAL_SUFFIX = re.compile(r"(?:ation|al|ar|ic)$")


def is_false_match(query: AnalyzedName, candidate: AlignmentCandidate) -> bool:
    """Return whether `query` and `candidate` differ in something that atoms do not represent.

    That is word order, function words, comparison signs, suffixes, or an acronym that spells a word.
    """
    names = " ".join(name.text for name in candidate.profile.names).casefold()
    pairs = re.findall(r"(\w+)[-/](\w+)", query.text.casefold())
    if any(re.search(rf"\b{b}[-/]{a}\b", names) and not re.search(rf"\b{a}\W{b}\b", names) for a, b in pairs):
        return True
    acronyms = (
        [] if query.text.isupper() or query.key == candidate.name.key else re.findall(r"\b[A-Z]{3,}\b", query.text)
    )
    return any(acronym.casefold() not in names for acronym in acronyms) or has_different_meaning(query, candidate.name)


def has_different_meaning(query: AnalyzedName, target: AnalyzedName) -> bool:
    """Return whether the names `query` and `target` differ in sign, conjunction, direction, numbering or
    suffix.
    """
    if {_get_comparison_signs(query.text), _get_comparison_signs(target.text)} == {"<", ">"}:
        return True
    query_words, target_words = normalize_words(query.text), normalize_words(target.text)
    if query_words == target_words:
        return False
    if (
        {_get_conjunction(query_words), _get_conjunction(target_words)} == {"and", "or"}
        or _is_direction_reversed(query_words, target_words)
        or _are_numbers_swapped(query_words, target_words)
    ):
        return True
    if query.key != target.key:
        return False
    if len(query_words) == len(target_words) == 1:  # AIDS and aid, radiation and radius
        return query.abbreviation or _DERIVATIONAL_SUFFIX.findall(
            strip_plural(query_words[0])
        ) != _DERIVATIONAL_SUFFIX.findall(strip_plural(target_words[0]))
    return ("very" in query_words) != ("very" in target_words)


def _get_comparison_signs(text: str) -> str:
    return "".join(re.findall("[<>]", text.replace("≤", "<").replace("≥", ">")))


def _get_conjunction(words: list[str]) -> str:
    return "or" if "or" in words else "and" if "and" in words or "with" in words else ""


def _is_direction_reversed(query_words: list[str], target_words: list[str]) -> bool:
    """Return whether words are swapped around a directional word: *left to right shunt*, *right to left shunt*."""
    return any(
        before & target_after and after & target_before
        for before, after in _split_at_directional_word(query_words)
        for target_before, target_after in _split_at_directional_word(target_words)
    )


def _split_at_directional_word(words: list[str]) -> list[tuple[set[str], set[str]]]:
    indexes = [index for index, word in enumerate(words) if word in _DIRECTIONAL_WORDS][:1]
    sides = [(set(stem_words(words[:index])), set(stem_words(words[index + 1 :]))) for index in indexes]
    return [(before - after, after - before) for before, after in sides]


def _are_numbers_swapped(query_words: list[str], target_words: list[str]) -> bool:
    """Return whether numbers are swapped: *stage 2 grade 3* equals *grade 3 stage 2*, but not *stage 3 grade
    2*.
    """
    query_pairs, target_pairs = (
        [pair for pair in pairwise(["", *words]) if pair[1][0].isdigit()] for words in (query_words, target_words)
    )
    query_numbers, target_numbers = ([number for _, number in pairs] for pairs in (query_pairs, target_pairs))
    return (
        query_numbers != target_numbers
        and sorted(query_numbers) == sorted(target_numbers)
        and set(query_pairs).isdisjoint(target_pairs)
    )
