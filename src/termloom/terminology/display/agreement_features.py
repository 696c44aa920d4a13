"""Features of a definition that depend on its document and on the other definitions of its concept."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from termloom.extraction.definitions.glosses import compute_stems
from termloom.extraction.definitions.senses import DISORDER_CLASSES, SHELL_NOUNS
from termloom.nlp.normalization import normalize_label
from termloom.terminology.display.exclusions import is_everyday_word
from termloom.terminology.display.wording_features import (
    get_dictionary_stems,
    split_words,
)
from termloom.terminology.drafts import DefinitionDraft
from termloom.terminology.identity.concepts import SourcedDefinition
from termloom.terminology.identity.semantic_groups import get_term_classes
from termloom.terminology.linear_model import list_threshold_features

TOPIC_BOUND = "bound to the topic"
"""The feature of a definition that narrows an everyday word to the topic of its article."""
_ARTICLES = ("a", "an", "the")
_GROUP_STEMS = frozenset({"fathe", "man", "men", "woman", "women", "male", "femal", "adult", "child", "baby", "infan"})
"""The stems of words for one sex or age."""
_CASE_CLASSES = DISORDER_CLASSES | {"BodyPart"}
_MAX_COMPARED = 40
_MAX_LEAD_OFFSET = 400
"""The greatest document offset of a sentence that introduces the article's topic."""


class _Wording(NamedTuple):
    stems: frozenset[str]
    genera: set[str]
    documents: set[str]


def compute_agreement_features(definitions: Sequence[SourcedDefinition], name_keys: Sequence[str]) -> list[list[str]]:
    """Return the features of each of `definitions`, those of the concept with `name_keys`, the main name first.

    Agreement counts distinct wordings, since articles copy sentences from one another.
    """
    name_stems = _compute_text_stems(name_keys[0])
    wordings: dict[str, _Wording] = {}
    for document, definition in definitions:
        if definition.text not in wordings:
            stems = _compute_text_stems(definition.text) - name_stems
            wordings[definition.text] = _Wording(stems, {genus.names[0] for genus in definition.genera}, set())
        wordings[definition.text].documents.add(document.id)
    competitors = wordings.values() if len(wordings) > 1 else ()  # Most terms have one wording, and nothing to count.
    stem_counts = Counter(chain.from_iterable([wording.stems for wording in competitors]))
    genus_counts = Counter(chain.from_iterable([wording.genera for wording in competitors]))
    min_core_count = max(2, len(wordings) / 3)
    core_stems = {stem for stem, count in stem_counts.items() if count >= min_core_count}
    compared_texts = sorted(wordings, key=lambda text: (len(text), text))[:_MAX_COMPARED]
    short_texts = list(map(_strip_article, compared_texts))
    compared_wordings = [wordings[text] for text in compared_texts]
    shared_features = {
        text: [
            *_iter_agreement_features(wording, len(wordings), stem_counts, genus_counts, core_stems),
            *_iter_name_features(text, name_keys),
            *_iter_containment_features(text, short_texts),
            *_iter_inclusion_features(wording, compared_wordings),
        ]
        for text, wording in wordings.items()
    }
    has_own_article = any(document.topic in name_keys for document, _ in definitions)
    return [
        [
            *shared_features[definition.text],
            *_iter_topic_features(document.topic, name_keys, wordings[definition.text].stems, core_stems),
            *_iter_source_features(definition, is_own=document.topic in name_keys, has_own=has_own_article),
            *["other name"] * (definition.term.key != name_keys[0]),
        ]
        for document, definition in definitions
    ]


def _iter_agreement_features(
    wording: _Wording, wording_count: int, stem_counts: Counter[str], genus_counts: Counter[str], core_stems: Set[str]
) -> Iterator[str]:
    yield from list_threshold_features("documents", len(wording.documents), (2, 4))
    yield from list_threshold_features("wordings", wording_count, (2, 4, 10))
    if wording_count == 1:
        return
    confirmed_count = sum(stem_counts[stem] > 1 for stem in wording.stems)
    yield from list_threshold_features("confirmed", confirmed_count / max(len(wording.stems), 1), (0.1, 0.4, 0.7, 1))
    if wording_count >= 4:
        yield from list_threshold_features("unconfirmed words", len(wording.stems) - confirmed_count, (1, 2, 4))
        least_count = min(map(stem_counts.__getitem__, wording.stems), default=0)
        yield from list_threshold_features("least share", least_count / wording_count, (0.15, 0.3, 0.5))
        if any(stem_counts[stem] * 2 < wording_count for stem in wording.stems & _GROUP_STEMS):
            yield "narrows to a group"
    if core_stems:
        shared_count = len(core_stems & wording.stems)
        yield "has core"
        yield from list_threshold_features("core covered", shared_count / len(core_stems), (0.1, 0.4, 0.6, 1))
        yield from list_threshold_features("core share", shared_count / max(len(wording.stems), 1), (0.3, 0.6))
    if wording.genera:
        other_count = max(genus_counts[genus] for genus in wording.genera) - 1
        yield f"genus confirmed={other_count > 0}"
        yield from list_threshold_features("genus share", other_count / (wording_count - 1), (0.2, 0.5))


def _iter_containment_features(text: str, other_texts: Sequence[str]) -> Iterator[str]:
    """Yield whether `text` is the start or end of one of `other_texts`, as a truncated gloss is, or ends with one."""
    if len(other_texts) == 1:
        return
    text = _strip_article(text)
    object_suffixes, prefix = (f" of {text}", f" of the {text}", f" in the {text}"), f"{text} "
    containing_texts = [other for other in other_texts if text in other]
    if any(other.endswith(object_suffixes) for other in containing_texts):
        yield "object of another"
    if any(other.startswith(prefix) for other in containing_texts):
        yield "start of another"
    if prefixes := [text.removesuffix(other) for other in other_texts if other in text and text.endswith(f" {other}")]:
        is_list = any(word in prefixes[0] for word in (",", " and ", " or "))
        yield f"extends another={'list' if is_list else 'phrase' if ' of ' in prefixes[0] else 'modifier'}"


def _iter_inclusion_features(wording: _Wording, other_wordings: Sequence[_Wording]) -> Iterator[str]:
    """Yield whether `wording` adds words to one of `other_wordings`, as a definition of a narrower term does."""
    included = [other for other in other_wordings if len(other.stems) > 1 and other.stems < wording.stems]
    if included:
        added_count = len(wording.stems) - max(len(other.stems) for other in included)
        is_rarer = any(len(other.documents) > len(wording.documents) for other in included)
        yield f"adds words={min(added_count, 3)} {is_rarer} {len(wording.stems) > 5}"


def _iter_topic_features(topic: str, name_keys: Sequence[str], stems: Set[str], core_stems: Set[str]) -> Iterator[str]:
    """Yield how the document's `topic` relates to the term, and whether the definition's `stems` are about it."""
    if topic in name_keys:
        yield "own article"
        return
    if f" {name_keys[0]} " in f" {topic} ":
        yield "article on a kind"
    if topic_stems := stems & _compute_text_stems(topic):
        if not topic_stems <= core_stems:
            yield "words of the topic"
        # Articles on cancer agree that surgery removes cancer, and the dictionary does not.
        dictionary_stems = set[str]().union(*get_dictionary_stems(name_keys[0]))
        if dictionary_stems and topic_stems.isdisjoint(dictionary_stems):
            is_bound = is_everyday_word(name_keys[0]) and not topic_stems.isdisjoint(_compute_case_stems(topic))
            yield TOPIC_BOUND if is_bound else "topic outside dictionary"


def _compute_case_stems(topic: str) -> set[str]:
    """Return the stems of the words of `topic` that name one disorder or one body part."""
    words = (word for word in split_words(topic) if word not in SHELL_NOUNS)
    return compute_stems(word for word in words if _CASE_CLASSES.intersection(get_term_classes(word)[:1]))


def _iter_source_features(definition: DefinitionDraft, *, is_own: bool, has_own: bool) -> Iterator[str]:
    """Yield where `definition` stands. `is_own` and `has_own`: it, and any definition, is in the term's article."""
    source = "own" if is_own else "rival" if has_own else "passing"
    yield f"{source} incidental={definition.is_incidental} genus={bool(definition.genera)}"
    yield f"{source} lead={definition.quote.start <= _MAX_LEAD_OFFSET}"


def _iter_name_features(text: str, name_keys: Sequence[str]) -> Iterator[str]:
    """Yield whether `text` is one of the names `name_keys`. One of three words or more still explains the term."""
    name = _strip_article(text)
    if name.count(" ") < 4 and normalize_label(name) in name_keys:
        yield "bare synonym" if name.count(" ") < 2 else "descriptive name"


@lru_cache(1 << 12)
def _compute_text_stems(text: str) -> frozenset[str]:
    return frozenset(compute_stems(split_words(text)))


def _strip_article(text: str) -> str:
    first_word, _, rest = text.lower().partition(" ")
    return rest if first_word in _ARTICLES else text.lower()
