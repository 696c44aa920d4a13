"""How the facts of the whole corpus use each name."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, partial
from operator import attrgetter
from sys import intern

from msgspec import Struct

from termloom.terminology.drafts import DocumentDraft
from termloom.terminology.facts.drafts import NameUse

type _Description = tuple[str, str, str, tuple[str, ...]]
"""The key, text, head and classes of a `NameUse`."""

_get_description = attrgetter("key", "text", "head", "classes")


class NameUsage(Struct, frozen=True, gc=False):
    """A name's most used `text`, `head` and `classes`, and the number of distinct sentences that use it.

    `gloss_counts` has the number of those sentences that equate it with each other name, by key.
    """

    text: str
    head: str = ""
    classes: tuple[str, ...] = ()
    sentence_count: int = 0
    gloss_counts: dict[str, int] = {}
    is_subject: bool = False
    is_topic: bool = False


NO_USAGE = NameUsage("")
_NO_GLOSSES = NO_USAGE.gloss_counts
_intern_classes = cache(tuple[str, ...])


class _UseCounts:
    """The uses of names in the documents that have the `fingerprints`."""

    def __init__(self) -> None:
        self.fingerprints: set[int] = set()
        self._description_counts = Counter[_Description]()
        self._sentences: dict[str, array[int]] = defaultdict(partial(array, "Q"))
        self._glosses: dict[str, set[tuple[int, str]]] = defaultdict(set)
        self._subject_keys: set[str] = set()

    def add_uses(self, fingerprint: int, uses: Sequence[NameUse]) -> None:
        """Count the `uses` of the document with `fingerprint`."""
        self.fingerprints.add(fingerprint)
        self._description_counts.update(map(_get_description, uses))
        sentences = self._sentences
        for use in uses:
            if use.sentences:
                sentences[use.key].extend(use.sentences)
            if use.glosses:
                self._glosses[use.key].update(use.glosses)
            if use.is_subject:
                self._subject_keys.add(use.key)

    def count_sentences(self, key: str) -> int:
        """Return the number of sentences that use the name `key`, with repeats in several documents."""
        return len(self._sentences.get(key, ()))

    def build_usage(self, topic_keys: Set[str]) -> dict[str, NameUsage]:
        """Return the usage of each name by key, in key order. `topic_keys` has the topics of the documents."""
        usage, descriptions = dict[str, NameUsage](), defaultdict[str, list[_Description]](list)
        for description in self._description_counts:
            descriptions[description[0]].append(description)
        for key in map(intern, sorted(descriptions)):
            items, sentences, glosses = descriptions.pop(key), self._sentences.get(key, ()), self._glosses.get(key)
            _, text, head, classes = items[0] if len(items) == 1 else self._merge_descriptions(items)
            usage[key] = NameUsage(
                intern(text),
                intern(head),
                _intern_classes(classes),
                len(sentences) if len(sentences) < 2 else len(set(sentences)),
                Counter([other_key for _, other_key in glosses]) if glosses else _NO_GLOSSES,
                key in self._subject_keys,
                key in topic_keys,
            )
        return usage

    def _merge_descriptions(self, descriptions: list[_Description]) -> _Description:
        """Return the most frequent value of each field of `descriptions`. A text that equals the key is preferred."""
        texts, heads, class_counts = dict[str, int](), dict[str, int](), dict[tuple[str, ...], int]()
        for description in descriptions:
            (key, text, head, classes), count = description, self._description_counts[description]
            texts[text] = texts.get(text, 0) + count
            heads[head] = heads.get(head, 0) + count
            class_counts[classes] = class_counts.get(classes, 0) + count
        text = key if key in texts else _select_by_count(texts, "")
        return key, text, _select_by_count(heads, ""), _select_by_count(class_counts, ())


class NameUsageCache:
    """Cache of the latest name usage, which a decision does not change."""

    def __init__(self) -> None:
        self._fingerprints: list[int] = []
        self._usage: dict[str, NameUsage] = {}
        self._counts = _UseCounts()

    def add_document(self, document: DocumentDraft) -> Iterable[tuple[NameUse, int]]:
        """Count the names of `document` ahead of `get_usage`. Return each use, with the name's sentences so far."""
        if document.fingerprint in self._counts.fingerprints:
            return ()
        self._counts.add_uses(document.fingerprint, uses := document.facts.decode_names())
        return ((use, self._counts.count_sentences(use.key)) for use in uses)

    def get_usage(self, documents: Sequence[DocumentDraft]) -> dict[str, NameUsage]:
        """Return the usage of each name in the facts of `documents`, by key, in key order."""
        fingerprints = [document.fingerprint for document in documents]
        if fingerprints != self._fingerprints:
            if not self._counts.fingerprints.issubset(fingerprints):
                self._counts = _UseCounts()
            for document in documents:
                self.add_document(document)
            self._usage = self._counts.build_usage({document.facts.topic_key for document in documents})
            self._fingerprints, self._counts = fingerprints, _UseCounts()
        return self._usage


def select_most_common(values: list[str], default: str) -> str:
    """Return the most frequent of the non-empty `values`, or `default`. Ties favor short and lower case."""
    if values and values.count(values[0]) == len(values):
        return values[0] or default
    return _select_by_count(Counter(values), default)


def _select_by_count[T: (str, tuple[str, ...])](counts: Mapping[T, int], default: T) -> T:
    return max([(count, -len(value), value) for value, count in counts.items() if value], default=(0, 0, default))[2]
