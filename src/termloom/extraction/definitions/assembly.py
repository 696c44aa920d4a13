"""Conversion of the chosen candidate of a cue to `Definition` records with document offsets."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from termloom.corpus.document import Document
from termloom.extraction.definitions.abbreviations import is_long_form_of
from termloom.extraction.definitions.candidates import DefinitionCandidate
from termloom.extraction.definitions.clauses import CLAUSE_CONNECTORS
from termloom.extraction.definitions.continuations import extend_class_description, extend_complement
from termloom.extraction.definitions.cues import plan_parse
from termloom.extraction.definitions.declared_names import find_qualifier
from termloom.extraction.definitions.extents import is_clause
from termloom.extraction.definitions.phrases import (
    ADJECTIVE_TAGS,
    DASHES,
    DETERMINER_TAGS,
    FINITE_TAGS,
    NOUN_TAGS,
    RELATIVE_WORDS,
    ParsedPhrase,
)
from termloom.extraction.definitions.proposals import DefinitionProposal
from termloom.extraction.definitions.records import Definition, DefinitionLink, Quote
from termloom.extraction.definitions.terms import get_term_text, split_conjuncts
from termloom.extraction.definitions.word_repairs import convert_to_relative_clause, repair_words
from termloom.extraction.discourse.repair import unwrap_text
from termloom.extraction.discourse.sentences import DocumentSentence
from termloom.nlp.words import Word, shift_words

_PLURAL_ACRONYM = re.compile(r"[A-Z]{2,}s")


def build_definitions(
    document: Document, proposal: DefinitionProposal, candidate: DefinitionCandidate, confidence: float
) -> Iterator[Definition]:
    """Yield the definition of `candidate` with `confidence`, or one for each conjunct of a coordinated term.

    `proposal` gives the sentences of `document` in which the candidate lies.
    """
    term, phrase, link = candidate.term, candidate.phrase, candidate.link
    assert term and phrase
    if candidate.rule not in ("this does", "copula") or phrase.lower[0] == "when":
        phrase, link = _resolve_link(phrase, link)
    if candidate.rule == "copula" and link == "is":
        phrase = _remove_coordinated_clause(phrase)
    conjuncts = [term]
    if link == "is" and candidate.rule != "entry" and _is_indefinite_plural(phrase):
        conjuncts = split_conjuncts(term, phrase.sense[0])
    if len(conjuncts) > 1 and phrase.tags[0] == "CD" and phrase.size > 1 and phrase.lower[1] != "of":
        phrase = ParsedPhrase(phrase.parse, phrase.indexes[1:])  # the numeral counts the conjuncts
    phrase_sentence, term_sentence = (
        _get_containing_sentence(phrase, proposal),
        _get_containing_sentence(term, proposal),
    )
    start, end, quote_start = (
        phrase_sentence.to_document_offset(phrase.start),
        phrase_sentence.to_document_offset(phrase.end),
        min(phrase_sentence.start, term_sentence.start),
    )
    while document.text.startswith("]", end) and document.text.count("[", start, end) > document.text.count(
        "]", start, end
    ):
        end += 1  # the phrase ends in a wiki link
    words = repair_words(_select_parsed_words(candidate, term, _remove_dashed_parenthetical(phrase), link))
    if phrase_sentence.anchors:
        words = tuple(replace(word, start=phrase_sentence.to_document_offset(word.start)) for word in words)
    else:
        words = shift_words(words, phrase_sentence.start)
    genus = phrase.genus if link == "is" else None
    for conjunct in conjuncts:
        name, offset = _expand_term(conjunct)
        yield Definition(
            document=document.id,
            term=name,
            text=unwrap_text(document.text[start:end]),
            kind=candidate.kind,
            genus=None if genus is None else phrase.parse.words[genus].text,
            confidence=confidence,
            quote=Quote(document.text[quote_start : proposal.sentence.end], quote_start),
            start=start,
            end=end,
            term_start=term_sentence.to_document_offset(offset),
            link=link,
            hedged=candidate.hedged,
            words=words,
            qualifier=find_qualifier(document, term_sentence.start) if candidate.rule == "entry" else "",
        )


def _select_parsed_words(
    candidate: DefinitionCandidate, term: ParsedPhrase, phrase: ParsedPhrase, link: DefinitionLink
) -> tuple[Word, ...]:
    """Return the words of `phrase`, and of any continuation that also describes the `term` of `candidate`."""
    if candidate.rule == "copula" and link == "is":
        return extend_complement(phrase)
    if candidate.rule == "called":
        return extend_class_description(phrase, term).words
    return convert_to_relative_clause(phrase.words) if candidate.rule == "this does" else phrase.words


def _remove_coordinated_clause(phrase: ParsedPhrase) -> ParsedPhrase:
    """Return the complement `phrase` without a second main clause: *…, and damage to them can cause pain*."""
    parse, lower = phrase.parse, phrase.lower
    if "," not in lower or ("in", "which") in pairwise(lower) or "where" in lower or "when" in lower:
        return phrase
    for verb in phrase.indexes:
        if parse.heads[verb] != phrase.first - 1 or parse.tags[verb][:2] != "VB":
            continue
        commas = (
            index for index in range(phrase.first + 2, verb) if parse.lower[index : index + 2] in CLAUSE_CONNECTORS
        )
        comma = max(commas, default=0)
        is_finite = not FINITE_TAGS.isdisjoint(parse.tags[verb - 2 : verb + 1])
        has_subject = parse.tags[comma + 2] in NOUN_TAGS | DETERMINER_TAGS | ADJECTIVE_TAGS
        if comma and is_finite and has_subject and RELATIVE_WORDS.isdisjoint(parse.lower[comma:verb]):
            return parse.get_phrase(phrase.first, comma) or phrase
    return phrase


def _is_indefinite_plural(phrase: ParsedPhrase) -> bool:
    """Return whether `phrase` is a plural without *the*, and so holds of each conjunct of its term."""
    if (head := phrase.head) is None or phrase.lower[0] == "the":
        return False
    return phrase.parse.tags[head] == "NNS" or _PLURAL_ACRONYM.fullmatch(phrase.parse.words[head].text) is not None


def _get_containing_sentence(phrase: ParsedPhrase, proposal: DefinitionProposal) -> DocumentSentence:
    return proposal.previous if proposal.previous and phrase.parse is proposal.previous_parse else proposal.sentence


def _expand_term(term: ParsedPhrase) -> tuple[str, int]:
    """Return the text and offset of `term`, or of its long form if that follows in brackets."""
    name = get_term_text(term)
    for bracket in plan_parse(term.parse.source).brackets:
        if bracket.start == term.end + 1 and bracket.role == "gloss" and is_long_form_of(name, bracket.content):
            return bracket.content, bracket.offset
    return name, term.start


def _resolve_link(phrase: ParsedPhrase, link: DefinitionLink) -> tuple[ParsedPhrase, DefinitionLink]:
    """Return `phrase` and its link, which is "when" for a clause. A leading *when* or *if* may be dropped."""
    if phrase.lower[0] in ("when", "if") and phrase.size > 1 and "," not in phrase.lower:
        return ParsedPhrase(phrase.parse, phrase.indexes[1:]), "when"
    return phrase, "when" if phrase.lower[0] in ("when", "if") or is_clause(phrase) else link


def _remove_dashed_parenthetical(phrase: ParsedPhrase) -> ParsedPhrase:
    dashes = [position for position, word in enumerate(phrase.lower) if word in DASHES and word != "-"]
    if len(dashes) != 2 or phrase.parse.tags[phrase.indexes[dashes[0] - 1]] not in NOUN_TAGS:
        return phrase
    if phrase.lower[dashes[0] + 1] in ("but", "not", "rarely", "sometimes", "usually", "often", "if", "except"):
        return phrase
    return ParsedPhrase(phrase.parse, (*phrase.indexes[: dashes[0]], *phrase.indexes[dashes[1] + 1 :]))
