"""The per-document part of linking facts: name keys are computed, and facts are grouped by their term."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from compression import zstd
from itertools import groupby

from msgspec import Struct, msgpack

from termloom.core.compression import compress_bytes
from termloom.extraction.definitions.records import Quote
from termloom.extraction.facts.records import MIN_PUBLISH_CONFIDENCE, MIN_REVIEW_CONFIDENCE, ExtractedFact
from termloom.nlp.normalization import normalize_label
from termloom.terminology.fingerprints import compute_fingerprint
from termloom.terminology.identity.display import to_display_form

_POSSESSIVE_PRONOUN = re.compile(r"\b(?:your|their|his|her) ", re.IGNORECASE)
_INHERITANCE_SUFFIX = re.compile(r"(?: (?:pattern|manner|fashion|of|inheritance))*$")
_INHERITANCE_PATTERN = re.compile(r"dominant|recessive|linked|mitochondrial", re.IGNORECASE)


class NameUse(Struct, frozen=True, array_like=True, gc=False):
    """A name in the facts of one document: its `key`, display `text`, `head` lemma and semantic `classes`.

    `sentences` has a hash of the sentence and term of each publishable fact that uses it. `glosses` pairs such a
    hash with the key of another name that the sentence gives it. `is_subject` is set if it is the term of a fact.
    """

    key: str
    text: str
    head: str
    classes: tuple[str, ...]
    is_subject: bool
    sentences: tuple[int, ...]
    glosses: tuple[tuple[int, str], ...]


class FactDraft(Struct, frozen=True, array_like=True, gc=False):
    """A `fact` with the name key of its value, the value's `wording` for display, and its sentence's hash."""

    fact: ExtractedFact
    value_key: str
    wording: str
    sentence_hash: int


class SubjectFacts(Struct, frozen=True, array_like=True, gc=False):
    """The facts of one document whose term has the name `key`. They stay compressed until that term is linked."""

    key: str
    value_keys: tuple[str, ...]
    packed_facts: bytes

    def decode_facts(self) -> list[FactDraft]:
        """Return the decoded facts."""
        return _FACT_DECODER.decode(zstd.decompress(bytes(self.packed_facts)))


class DocumentFacts(Struct, frozen=True, array_like=True, gc=False):
    """The facts of one document. `topic_key` is the name key of its topic, or empty."""

    topic_key: str = ""
    subjects: tuple[SubjectFacts, ...] = ()
    packed_names: bytes = b""

    def decode_names(self) -> list[NameUse]:
        """Return the use of each name in the facts."""
        return _NAME_DECODER.decode(zstd.decompress(bytes(self.packed_names))) if self.packed_names else []


_FACT_DECODER, _NAME_DECODER = msgpack.Decoder(list[FactDraft]), msgpack.Decoder(list[NameUse])


def get_value_name(relation: str, value: str) -> str:
    """Return the name by which `value` is resolved in `relation`.

    A gene symbol gains *gene*, since it often abbreviates the disease too (*DMD*), and a pattern gains *inheritance*.
    """
    lowered_value = value.lower()
    may_have_pronoun = "r " in lowered_value or "his " in lowered_value
    name = (_POSSESSIVE_PRONOUN.sub("", value) if may_have_pronoun else value).strip()
    if relation == "gene" and " " not in name:
        return f"{name} gene"
    if relation == "inheritance" and _INHERITANCE_PATTERN.search(name):
        return f"{_INHERITANCE_SUFFIX.sub('', name, count=1)} inheritance"
    return name


def prepare_facts(topic: str, facts: Sequence[ExtractedFact], expansions: Mapping[str, str]) -> DocumentFacts:
    """Return the draft of a document's `topic` and `facts`. `expansions` has its abbreviations' long forms, by key."""
    names, drafts_by_subject = _NameCollector(expansions), defaultdict[str, list[FactDraft]](list)
    topic_key = topic and names.add_name(topic, Quote("", 0), is_subject=True)
    reviewable_facts = [fact for fact in facts if fact.confidence >= MIN_REVIEW_CONFIDENCE]
    for (term, term_classes, quote, context, is_publishable), group in groupby(reviewable_facts, _get_subject_mention):
        sentence_hash = compute_fingerprint([item.text for item in (*context, quote)])
        hashes = [compute_fingerprint(sentence_hash, term.casefold())] if is_publishable else []
        term_key = names.add_name(term, quote, hashes, classes=term_classes, is_subject=True)
        for fact in group:
            value_name = get_value_name(fact.relation, fact.value)
            value_key = names.add_name(value_name, quote, hashes, fact.value_head, fact.value_classes)
            if not term_key or not value_key:
                continue
            for synonym in fact.value_synonyms if hashes else ():
                synonym_name = get_value_name(fact.relation, synonym)
                synonym_key = names.add_name(synonym_name, quote, hashes, classes=fact.value_classes)
                names.add_gloss(value_key, synonym_key, hashes[0])
            drafts_by_subject[term_key].append(FactDraft(fact, value_key, _get_wording(fact), sentence_hash))
    subjects = (
        SubjectFacts(
            key, tuple(dict.fromkeys([draft.value_key for draft in drafts])), compress_bytes(msgpack.encode(drafts))
        )
        for key, drafts in drafts_by_subject.items()
    )
    return DocumentFacts(topic_key, tuple(subjects), compress_bytes(msgpack.encode(names.list_uses())))


def _get_subject_mention(fact: ExtractedFact) -> tuple[str, tuple[str, ...], Quote, tuple[Quote, ...], bool]:
    """Return what the consecutive facts of one sentence usually share with `fact`."""
    return fact.term, fact.term_classes, fact.quote, fact.context, fact.confidence >= MIN_PUBLISH_CONFIDENCE


def _get_wording(fact: ExtractedFact) -> str:
    """Return the value of `fact` without a capital that only its position in the sentence explains."""
    wording = " ".join(fact.value.split())
    if wording[:1].islower() or fact.relation == "gene":
        return wording
    display_form, _ = to_display_form(wording, fact.quote)
    if display_form[:2] == wording[:2].lower():
        return display_form if display_form.casefold() == wording.casefold() else wording[0].lower() + wording[1:]
    return wording


class _NameRecord(Struct, gc=False):
    """The fields of a `NameUse` while they are collected."""

    text: str
    head: str
    classes: tuple[str, ...]
    sentences: list[int]
    is_subject: bool = False
    glosses: set[tuple[int, str]] | None = None


class _NameCollector:
    def __init__(self, expansions: Mapping[str, str]) -> None:
        self._expansions = expansions
        self._records: dict[str, _NameRecord] = {}

    def add_name(
        self,
        name: str,
        quote: Quote,
        sentence_hashes: Sequence[int] = (),
        head: str = "",
        classes: tuple[str, ...] = (),
        *,
        is_subject: bool = False,
    ) -> str:
        """Record a use of `name` in `quote`, with its `sentence_hashes`, `head` and `classes`, and return its key."""
        text, _ = to_display_form(name, quote)
        key = normalize_label(text)
        if key in self._expansions:
            key = normalize_label(text := self._expansions[key])
        if record := self._records.get(key):
            record.head, record.classes = record.head or head, record.classes or classes
            record.sentences += sentence_hashes
            record.is_subject |= is_subject
        elif key:
            self._records[key] = _NameRecord(text, head, classes, list(sentence_hashes), is_subject)
        return key

    def add_gloss(self, key: str, other_key: str, sentence_hash: int) -> None:
        """Record that the sentence with `sentence_hash` equates the names `key` and `other_key`."""
        if other_key and other_key != key:
            for record, gloss_key in ((self._records[key], other_key), (self._records[other_key], key)):
                record.glosses = record.glosses or set()
                record.glosses.add((sentence_hash, gloss_key))

    def list_uses(self) -> list[NameUse]:
        """Return the use of each recorded name."""
        return [
            NameUse(
                key,
                record.text,
                record.head,
                record.classes,
                record.is_subject,
                tuple(sorted(set(record.sentences)) if len(record.sentences) > 1 else record.sentences),
                tuple(sorted(record.glosses)) if record.glosses else (),
            )
            for key, record in self._records.items()
        ]
