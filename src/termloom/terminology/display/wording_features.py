"""Features of one definition that show whether it says what its term is in general. They need no other document."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from termloom.core.feature_weights import Feature
from termloom.core.memo import memoize_results
from termloom.extraction.definitions.glosses import compute_stems, get_gloss_stems, get_stem
from termloom.extraction.definitions.records import Definition
from termloom.extraction.definitions.senses import (
    CATEGORY_NOUNS,
    RELATIONAL_NOUNS,
    has_disorder_form,
    is_abnormality_word,
)
from termloom.extraction.discourse.repair import repair_text
from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import singularize_word
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.reliability import is_mention, is_modifier, is_particular, is_term_after_definition
from termloom.terminology.display.cue_patterns import find_cue_names
from termloom.terminology.display.exclusions import is_list_item
from termloom.terminology.display.lexical_features import is_body_part
from termloom.terminology.identity.semantic_groups import get_semantic_groups, get_term_groups
from termloom.terminology.linear_model import list_threshold_features
from termloom.terminology.okr import Claim

_WORD = re.compile(r"[^\W_]+(?:['’][a-z]+)?")
_PART = re.compile(r"[^\W_]+")
_UNSPECIFIC_WORDS = CATEGORY_NOUNS | build_word_set(
    "serious rare common complex important special specialized certain large small many variety various several very",
    "life threatening body people person thing way number function normal abnormal medical health different major",
    "affect cause primarily characterized occur genetic inherited present birth before called known role play tiny",
)
"""Words that are true of almost anything."""
_SYMBOL = re.compile(r"\b(?!DNA|RNA|GI\b|HIV)[A-Z]{2}[A-Z\d]+\b")
_COPULA, _RELATIVE_WORD = re.compile(r"\b(?:is|are)\b"), re.compile(r"\b(?:that|which|who|where|when)\b")
_LIST_ITEM_END = re.compile(r"(?:\S+ ){0,4}\S+(?:,| and| or) ")
_NAME_PREFIXES = ("called ", "known as ", "a ", "an ", "the ", "of ")
_FIRST_WORDS = {"a": "a", "an": "a", "the": "the", "one": "one", "this": "this", "these": "this"}


def split_words(text: str) -> list[str]:
    """Return the lowercase words of `text`."""
    return _WORD.findall(text.lower())


def compute_sentence_features(definition: Definition, claims: Sequence[Claim]) -> list[Feature]:
    """Return the features of the sentence of `definition`, which its offsets count from, and of its `claims`."""
    is_reversed, sentence, term = is_term_after_definition(definition), definition.quote.text, definition.term
    roles = [claim.arc.role for claim in claims if not claim.doubt]
    features: list[Feature] = [
        (_format_cue, definition.kind, definition.link, is_reversed, is_modifier(term), definition.confidence),
        (_format_claims, "isa" in roles, len(roles)),
    ]
    if " " not in term:
        features.append((_format_term_frequency, definition.kind == "copula", load_lexicon().zipf(term)))
    if definition.hedged:
        features.append("hedged")
    if is_particular(definition):
        features.append("particular")
    if definition.term_start is not None and definition.term_start <= len("The "):
        features.append("term opens the sentence")
    if definition.end >= len(sentence) - 2:
        features.append("phrase ends the sentence")
    if is_list_item(definition):
        features.append("list item")
    if is_reversed:
        if is_mention(definition):
            features.append("mention")
        if sentence.endswith((" of ", " in ", " to "), 0, definition.start):
            features.append("after of")
        if _LIST_ITEM_END.match(definition.text):
            features.append("spans a list")
    return features


def _format_cue(kind: str, link: str, is_reversed: bool, is_modifier_term: bool, confidence: float) -> Iterator[str]:
    yield from (f"kind={kind}", f"kind={kind} {link} {is_reversed}", f"link={link} {is_modifier_term}")
    yield from list_threshold_features("confidence", confidence, (0.6, 0.7, 0.8, 0.9, 0.95))


def _format_claims(has_parent: bool, claim_count: int) -> Sequence[str]:
    return f"has parent={has_parent}", *list_threshold_features("claims", claim_count, (1, 2, 3))


def _format_term_frequency(is_copular: bool, zipf: float) -> Sequence[str]:
    return list_threshold_features(f"term zipf {is_copular}", zipf, (3, 3.7, 4.4))


class _TermWords(Struct, frozen=True, gc=False):
    """The `words` of a term, their singulars as `lemmas`, and its semantic `groups`."""

    words: tuple[str, ...]
    lemmas: tuple[str, ...]
    groups: tuple[str, ...]
    is_disorder: bool


@memoize_results
def _analyze_term(term: str) -> _TermWords:
    words, groups = split_words(term), get_term_groups(term)
    is_disorder = "condition" in groups or any(map(is_abnormality_word, words)) or has_disorder_form(term.lower())
    return _TermWords(tuple(words), tuple(map(singularize_word, words)), tuple(groups), is_disorder)


def compute_text_features(term: str, text: str, genus: str, link: str) -> list[Feature]:
    """Return the features of the definition `text` of `term`, with its lowercase `genus` (or "") and its `link`.

    `text` must have a word.
    """
    lowered_text, lowered_term, term_words = text.lower(), term.lower(), _analyze_term(term)
    words = _WORD.findall(lowered_text)
    lemmas = set(map(singularize_word, words))
    stems = compute_stems((lemmas - _UNSPECIFIC_WORDS).difference(term_words.lemmas))
    cue_names = find_cue_names(
        lowered_text, words if text.isascii() and "'" not in text else _PART.findall(lowered_text)
    )
    features: list[Feature] = [*cue_names, (_format_first_word, words[0]), (_format_length, len(words), len(stems))]
    if not stems.isdisjoint(map(get_stem, term_words.lemmas)):
        features.append("paraphrases the term")  # "sinusitis" and "sinuses"
    if lowered_term in lowered_text:
        before, _, after = lowered_text.partition(lowered_term)
        if not before[-1:].isalnum() and not after[:1].isalnum():
            features.append("circular")
            if before and not before.endswith(_NAME_PREFIXES):
                features.append("modifies the term")
    if text != lowered_text and any(symbol not in term for symbol in _SYMBOL.findall(text)):
        features.append("symbol")
    if repair_text(text)[1]:
        features.append("joined words")
    if ("is" in words or "are" in words) and len(_COPULA.findall(text)) > len(_RELATIVE_WORD.findall(text)):
        features.append(f"sentence={link}")
    features += _list_genus_features(term_words, genus, words)
    hypernym_stems, gloss_stems = get_dictionary_stems(lowered_term)
    if hypernym_stems:
        stems = compute_stems(set(words).difference(term_words.words))
        shared_count = len((stems & hypernym_stems) | (stems & gloss_stems))
        features.append((_format_dictionary_overlap, shared_count, len(stems), get_stem(genus) in hypernym_stems))
    else:
        features.append("dictionary unknown")
    # "Narrowing of the artery" narrows *stenosis*, whose dictionary entry names no such site.
    if (hypernym_stems or gloss_stems) and (sites := list(filter(is_body_part, lemmas))):
        stems = compute_stems(sites)
        features.append(f"site in dictionary={bool(stems & hypernym_stems or stems & gloss_stems)}")
    return features


def _format_first_word(word: str) -> Iterator[str]:
    yield f"opens={_FIRST_WORDS.get(word) or next(iter(load_lexicon().tags(word)), '')[:3]}"


def _format_length(word_count: int, specific_count: int) -> Iterator[str]:
    yield from list_threshold_features("words", word_count, (2, 3, 5, 8, 12, 24, 32))
    yield from list_threshold_features("specific", specific_count, (1, 2, 3, 4, 6))


def _format_dictionary_overlap(shared_count: int, stem_count: int, is_hypernym: bool) -> Iterator[str]:
    yield from list_threshold_features("dictionary words", shared_count, (1, 2, 3, 4))
    yield from list_threshold_features("dictionary share", shared_count / max(stem_count, 1), (0.2, 0.4, 0.7))
    yield f"dictionary genus={is_hypernym}"


def _list_genus_features(term: _TermWords, genus: str, words: list[str]) -> list[Feature]:
    genus = singularize_word(genus)
    kind = "category" if genus in CATEGORY_NOUNS else "relation" if genus in RELATIONAL_NOUNS else str(bool(genus))
    classes = load_lexicon().classes(genus, "noun")[:2] if genus else ()
    starts_abnormal = any(map(is_abnormality_word, words[:4]))
    features: list[Feature] = [
        f"genus={kind}",
        (_format_groups, term.groups, term.is_disorder, classes, starts_abnormal),
    ]
    if kind == "category" and words[-1].startswith(genus):
        features.append(f"ends at category={min(len(words), 4)}")
    return features


def _format_groups(
    term_groups: tuple[str, ...], is_disorder: bool, genus_classes: tuple[str, ...], starts_abnormal: bool
) -> Iterator[str]:
    genus_groups = get_semantic_groups(genus_classes)
    if term_groups and genus_groups:
        yield f"groups agree={not genus_groups.isdisjoint(term_groups)}"
    # "Underdevelopment of the optic nerve" defines a disorder, and "the optic nerve" does not.
    is_abnormal = starts_abnormal or "condition" in genus_groups
    yield f"abnormal={is_disorder if term_groups or is_disorder else None} {is_abnormal}"
    if "body" in genus_groups and not is_abnormal:
        yield f"normal body part={'body' in term_groups}"


@lru_cache(1 << 12)
def get_dictionary_stems(term: str) -> tuple[set[str], set[str]]:
    """Return the stems of the WordNet hypernyms and glosses of `term`, both empty if it has no entry."""
    stems = get_gloss_stems(term := term.lower())
    last_word = term.rpartition(" ")[2]
    is_plural = not stems[0] and singularize_word(last_word) != last_word
    return get_gloss_stems(singularize_word(term)) if is_plural else stems
