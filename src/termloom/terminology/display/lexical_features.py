"""Features of one definition that name its words, and the words around it and its term in the sentence."""

import re
from collections.abc import Iterable, Iterator

from termloom.core.feature_weights import Feature
from termloom.core.memo import memoize_results
from termloom.extraction.definitions.glosses import compute_stems
from termloom.extraction.definitions.records import Definition
from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import singularize_word

_TOKEN = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*|[,.;:()]")
_AFTER_BRACKET = re.compile(r"\) ?(\w+|\S)")
_ARTICLES = ("a", "an", "the")
_CONTEXT_CHARACTERS = 40
_SUFFIX_LENGTH = 3
_MAX_LEADING_WORDS = 3


def compute_word_features(term: str, text: str, genus: str, link: str) -> list[Feature]:
    """Return the lexical features of the definition `text` of `term`, with its lowercase `genus` and its `link`.

    `text` must have a word.
    """
    tokens, term_words = _TOKEN.findall(text.lower()), _TOKEN.findall(term.lower()) or [""]
    words = list(map(singularize_word, tokens))
    start = words[0] in _ARTICLES and len(words) > 1
    new_words = [word for word in dict.fromkeys(words) if word not in term_words]
    head, genus_lemma, is_phrase = singularize_word(term_words[-1]), singularize_word(genus), len(term_words) > 1
    term_class, genus_class = _get_class(head), _get_class(genus_lemma) if genus else link
    sense_count = None if is_phrase else load_lexicon().senses(head)
    features: list[Feature] = [
        *[f"word={word}" for word in new_words],
        *[
            f"leading={word}"
            for word in dict.fromkeys(words[start : start + _MAX_LEADING_WORDS])
            if word not in term_words
        ],
        f"last={words[-1]}",
        f"last tag={_get_tag(tokens[-1])}",
        f"shape={' '.join(map(_get_shape, tokens[:4]))}",
        f"ending={' '.join(map(_get_shape, tokens[-3:]))}",
        f"suffix={head[-_SUFFIX_LENGTH:]} {genus_class}",
        (_format_classes, term_class, genus_class),
        (_format_sites, term_class, sum(map(is_body_part, new_words))),
        (_format_term_form, _get_tag(term_words[-1]), len(term_words), bool(genus), sense_count),
        (_format_number, head != term_words[-1], genus_lemma != genus),
    ]
    if is_phrase:
        # "Cancer of the ovary" accounts for each word of *ovarian cancer*, and "a disease of women" for none.
        stems = compute_stems(words)
        is_covered = [not stems.isdisjoint(_list_related_stems(word)) for word in term_words]
        features.append((_format_coverage, any(is_covered[:-1]), is_covered[-1]))
    return features


def _format_classes(term_class: str, genus_class: str) -> Iterable[str]:
    return f"term class={term_class}", f"genus class={genus_class}", f"classes={term_class} {genus_class}"


def _format_sites(term_class: str, site_count: int) -> Iterator[str]:
    yield f"sites={min(site_count, 3)} {term_class}"


def _format_term_form(last_tag: str, word_count: int, has_genus: bool, sense_count: int | None) -> Iterator[str]:
    yield f"term tag={last_tag} {word_count > 1} {has_genus}"
    yield f"term size={min(word_count, 4)}"
    yield f"senses={sense_count and min(sense_count, 4)}"


def _format_number(is_plural_term: bool, is_plural_genus: bool) -> Iterator[str]:
    yield f"number={is_plural_term} {is_plural_genus}"


def _format_coverage(covers_modifier: bool, covers_head: bool) -> Iterator[str]:
    yield f"covers modifier={covers_modifier} head={covers_head}"


def compute_context_features(definition: Definition) -> list[Feature]:
    """Return the features of the words around the text and the term of `definition`.

    Its offsets must count from its sentence.
    """
    sentence, spans = definition.quote.text.lower(), [("phrase", definition.start, definition.end)]
    last_end = definition.end
    if definition.term_start is not None:
        spans.append(("term", definition.term_start, definition.term_start + len(definition.term)))
        last_end = max(last_end, spans[1][2])
    features: list[Feature] = []
    for name, start, end in spans:
        before = ["^", "^", *_TOKEN.findall(sentence[max(start - _CONTEXT_CHARACTERS, 0) : start])]
        after = [*_TOKEN.findall(sentence[end : end + _CONTEXT_CHARACTERS]), "$", "$"]
        features.append((_format_previous_tokens, name, _get_shape(before[-2]), before[-1]))
        features.append((_format_next_tokens, name, after[0], _get_shape(after[1])))
    if closing := _AFTER_BRACKET.match(sentence, last_end):
        features.append(f"after bracket={_get_shape(closing[1])}")
    return features


def _format_previous_tokens(span_name: str, earlier_shape: str, token: str) -> Iterable[str]:
    return f"before {span_name}={token}", f"shape before {span_name}={earlier_shape} {_get_shape(token)}"


def _format_next_tokens(span_name: str, token: str, later_shape: str) -> Iterable[str]:
    return f"after {span_name}={token}", f"shape after {span_name}={_get_shape(token)} {later_shape}"


@memoize_results
def is_body_part(noun: str) -> bool:
    """Return whether the likeliest class of `noun` is `BodyPart`."""
    return _get_class(noun) == "BodyPart"


@memoize_results
def _get_class(noun: str) -> str:
    return next(iter(load_lexicon().classes(noun, "noun")), "")


@memoize_results
def _list_related_stems(word: str) -> tuple[str, ...]:
    lexicon = load_lexicon()
    return tuple(compute_stems([word, lexicon.noun_of(word) or word, lexicon.verb_of(word) or word]))


@memoize_results
def _get_tag(word: str) -> str:
    return next(iter(load_lexicon().tags(word)), "")[:3] if word[:1].isalpha() else ""


@memoize_results
def _get_shape(token: str) -> str:
    """Return `token` if it is punctuation or a very frequent word, or else its most likely tag."""
    return token if not token[0].isalnum() or load_lexicon().zipf(token) > 5.9 else _get_tag(token)
