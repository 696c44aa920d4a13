"""Removal of rejected claims from a definition's displayed text and from the phrases of its other statements."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set

from msgspec.structs import replace

from termloom.terminology.drafts import DefinitionDraft
from termloom.terminology.names import name_key
from termloom.terminology.okr import HEDGE_SEPARATOR, Claim, OkrArc, OkrPhrase
from termloom.terminology.review.claim_matching import iter_phrases
from termloom.terminology.verbalization.arcs import verbalize_arc, verbalize_verb_phrase

_WORD = re.compile(r"[\w-]+")
_MODIFIER = re.compile(r"[\w-]+(?:,| and)? ")
_INDEFINITE_ARTICLE = re.compile(r"^([Aa])n? (?=(\w))")


def iter_offsets(arc: OkrArc) -> Iterator[int]:
    """Yield the known sentence offsets of the words in `arc`."""
    if arc.offset >= 0 and arc.filler.word:
        yield arc.offset
    for nested_arc in arc.filler.arcs:
        yield from iter_offsets(nested_arc)


def collect_words(arcs: Iterable[OkrArc]) -> set[str]:
    """Return the lookup keys of the words in `arcs`."""
    return {key for arc in arcs for phrase in iter_phrases(arc.filler) for key in name_key(phrase.word).split()}


def remove_from_phrases(phrase: OkrPhrase, rejected_words: Set[str]) -> OkrPhrase:
    """Return `phrase` without any source text that has one of `rejected_words`.

    The text of a clause is generated again from its roles, since it tells the verb's voice.
    """
    arcs = tuple(replace(arc, filler=remove_from_phrases(arc.filler, rejected_words)) for arc in phrase.arcs)
    phrase = replace(phrase, arcs=arcs)
    if phrase.kind == "verb" and _contains_any_word(phrase.text, rejected_words):
        phrase = replace(phrase, text=verbalize_verb_phrase(phrase))
    return replace(phrase, text="") if _contains_any_word(phrase.text, rejected_words) else phrase


def _contains_any_word(text: str, words: Set[str]) -> bool:
    return any(name_key(word) in words for word in _WORD.findall(text))


def revise_text(definition: DefinitionDraft, remaining: Sequence[Claim], rejected: Sequence[Claim]) -> str:
    """Return the text of `definition` without the `rejected` claims, or "" if no `remaining` one can be shown.

    The result is the longest start of the text that is complete without them, else a list of the remaining claims.
    """
    arcs = [claim.arc for claim in remaining]
    rejected_offsets = {offset for claim in rejected for offset in iter_offsets(claim.arc)}
    rejected_offsets.difference_update(*map(iter_offsets, arcs))
    if not rejected_offsets and all(claim.doubt for claim in rejected):
        return definition.text  # only another way to attach the same words was rejected
    published_texts = (verbalize_arc(claim.arc) for claim in remaining if not claim.doubt)
    return _truncate_text(definition, arcs, rejected_offsets) or "; ".join(dict.fromkeys(published_texts))


def _truncate_text(definition: DefinitionDraft, arcs: Sequence[OkrArc], rejected_offsets: Set[int]) -> str:
    """Return the definition up to the last of `arcs` before a rejected word, without rejected premodifiers."""
    sentence = definition.quote.text
    start = sentence.find(definition.text)
    parents = [arc for arc in arcs if arc.role == "isa" and not arc.modality and arc.offset >= start]
    if start < 0 or not parents or not rejected_offsets:
        return ""
    genus_offset = min(arc.offset for arc in parents)
    limit = min((offset for offset in rejected_offsets if offset > genus_offset), default=None)
    end = start + len(definition.text) if limit is None else _find_last_boundary(sentence, arcs, genus_offset, limit)
    text = sentence[start:end]
    for offset in sorted((offset - start for offset in rejected_offsets if offset < genus_offset), reverse=True):
        if offset < 0 or not (modifier := _MODIFIER.match(text, offset)) or text[offset - 1 : offset] == "-":
            return ""
        text = re.sub(r"(?:,| and| but| or) $", " ", text[:offset]) + text[modifier.end() :]
        text = _INDEFINITE_ARTICLE.sub(lambda match: match[1] + "n" * (match[2].lower() in "aeiou") + " ", text)
    return text


def _find_last_boundary(sentence: str, arcs: Sequence[OkrArc], genus_offset: int, limit: int) -> int:
    """Return the last offset before `limit` at which `sentence` can end without cutting a hedge off one of `arcs`."""
    last_offset = genus_offset
    for offsets, arc in sorted(((sorted(iter_offsets(arc)), arc) for arc in arcs), key=lambda pair: pair[0][-1:]):
        if not offsets or offsets[-1] <= last_offset:
            continue
        hedges, preceding_words = arc.effective_modality.hedge, _WORD.findall(sentence[: offsets[-1]].lower())
        if offsets[-1] > limit or any(
            hedge == "or" or hedge not in preceding_words for hedge in filter(None, hedges.split(HEDGE_SEPARATOR))
        ):
            break
        last_offset = offsets[-1]
    word = _WORD.match(sentence, last_offset)
    return word.end() if word else last_offset
