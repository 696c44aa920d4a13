"""Resolution of the abbreviations that a text defines. The text's definition overrides any vocabulary
sense.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

from termloom.extraction.definitions.abbreviations import find_abbreviations
from termloom.extraction.definitions.brackets import find_brackets
from termloom.nlp.abbreviations import is_short_form
from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.matching import MentionSpan, remove_overlaps
from termloom.retrieval.indexing.tokens import TokenSequence, compute_phrase_key
from termloom.retrieval.indexing.word_features import GENERIC_DISEASE_NOUNS

_DEFINITION_PATTERN = re.compile(r"\([^.()]{1,14}\)|,c(?=n[,.p])")
_MAX_LONG_FORM_TOKENS = 20
_MAX_CUE_TOKENS = 5


class LongForm(NamedTuple):
    """The long form of an abbreviation: its `text`, and its token range from `first` to `stop` (exclusive)."""

    text: str
    first: int
    stop: int


def find_abbreviation_uses(tokens: TokenSequence) -> dict[int, LongForm]:
    """Map the index of each defined abbreviation in `tokens` to its long form.

    Each use takes the last definition that precedes it, or the first definition if none precedes it.
    """
    long_forms_by_short_form: dict[str, list[LongForm]] = {}
    for match in _DEFINITION_PATTERN.finditer(tokens.tags):
        opening, closing = match.start(), match.end() - (match[0][0] == "(")
        nearby_indexes = (opening - 1, *range(opening + 1, min(closing + 1, opening + _MAX_CUE_TOKENS)))
        if opening and any(is_short_form(tokens.words[index]) for index in nearby_indexes):
            first = max(
                tokens.tags.rfind(".", max(opening - _MAX_LONG_FORM_TOKENS, 0), opening) + 1,
                opening - _MAX_LONG_FORM_TOKENS,
                0,
            )
            passage = tokens.text[tokens.starts[first] : tokens.get_end(closing) + 12]
            brackets = tuple(
                item for item in find_brackets(passage) if item.start == tokens.starts[opening] - tokens.starts[first]
            )
            for long_form, short_form in find_abbreviations(passage, brackets):
                if location := _locate_long_form(tokens, long_form, first, closing):
                    long_forms_by_short_form.setdefault(_strip_inflection(short_form), []).append(location)
    uses = {}
    for index, word in enumerate(tokens.words if long_forms_by_short_form else ()):
        if not word.islower() and (long_forms := long_forms_by_short_form.get(_strip_inflection(word))):
            uses[index] = long_forms[max(bisect_left(long_forms, index + 3, key=lambda item: item.first) - 1, 0)]
    return uses


def _strip_inflection(short_form: str) -> str:
    return short_form.removesuffix("s").rstrip("'’")


def _locate_long_form(tokens: TokenSequence, long_form: str, first: int, last: int) -> LongForm | None:
    key = compute_phrase_key(long_form)
    for stop in range(last + 1, first, -1):
        if tokens.keys[stop - 1] == key.rpartition(" ")[2]:
            for start in range(stop - 1, first - 1, -1):
                if tokens.keys[start] and tokens.get_key(start, stop) == key:
                    return LongForm(long_form, start, stop)
    return None


def add_abbreviation_spans(
    source: ConceptSource, tokens: TokenSequence, spans: list[MentionSpan], uses: dict[int, LongForm]
) -> list[MentionSpan]:
    """Return `spans` with the abbreviation `uses` marked, adding spans for uses whose long form is not a name.

    Such a use takes the senses of the span that encloses its long form. Otherwise it takes the senses that
    `source` has for the abbreviation, if one of their names resembles the long form.
    """
    span_by_token = {index: span for span in spans for index in range(span.first, span.stop)}
    new_spans = []
    for index, long_form in uses.items():
        if span := span_by_token.get(index):
            if span.stop - span.first == 1:
                span.how, span.note = "abbreviation", f"stands for “{long_form.text}”"
            continue
        enclosing_span = span_by_token.get(long_form.first)
        if enclosing_span and enclosing_span.stop >= long_form.stop:
            senses = enclosing_span.senses
        else:
            words = set(tokens.keys[long_form.first : long_form.stop]) - GENERIC_DISEASE_NOUNS
            entries = (source.find_entry(tokens.keys[index] + noun) for noun in ("", " syndrome"))
            senses = tuple(
                sense
                for entry in entries
                if entry
                for sense in entry.senses
                if _has_similar_name(source, sense.concept, words)
            )
            if senses:
                new_spans.append(MentionSpan(long_form.first, long_form.stop, senses, long_form.stop - 1, "variant"))
        if senses:
            new_spans.append(
                MentionSpan(index, index + 1, senses, index, "abbreviation", note=f"stands for “{long_form.text}”")
            )
    return remove_overlaps(spans + new_spans) if new_spans else spans


def _has_similar_name(source: ConceptSource, concept_id: str, words: set[str]) -> bool:
    concept, stems = source[concept_id], {word[:5] for word in words if len(word) > 3}
    names = ({word[:5] for word in compute_phrase_key(name).split()} for name in (concept.label, *concept.synonyms))
    return any(2 * len(stems & name) > len(stems) for name in names)
