"""Loading and in-memory caching of document drafts, which are the input of linking."""

from collections import defaultdict
from collections.abc import Buffer, Iterable, Sequence
from sys import intern

from msgspec.structs import force_setattr
from xxhash import xxh3_128_digest

from termloom.storage import blobs, fingerprints
from termloom.storage.document_catalog import DocumentCatalog
from termloom.storage.draft_encoding import encode_draft
from termloom.storage.spill_file import SpillFile
from termloom.terminology.decisions import ChooseReading, Decision
from termloom.terminology.drafts import DocumentDraft, prepare

_INTERNED_FIELDS = ("term", "classes", "text", "doubt", "wording", "genera", "introduced_names")
"""Fields whose values are shared by many definitions."""


class DraftCache:
    """Cache of document drafts that reloads only the documents that changed since the last call.

    The encoded facts and claims of a large corpus stay on disk.
    """

    def __init__(self) -> None:
        self._drafts: dict[tuple[object, ...], DocumentDraft] = {}
        self._spill_file = SpillFile()
        self._interned_values: dict[object, object] = {}
        self._stored_claims: dict[bytes, Buffer] = {}

    def preload_drafts(self, catalog: DocumentCatalog, document_ids: Iterable[str]) -> list[DocumentDraft]:
        """Return the stored drafts of the documents in `catalog` with `document_ids`, which `load_drafts` reuses."""
        drafts: dict[tuple[object, ...], DocumentDraft] = {
            catalog.get_record_key(id): self._load_draft(catalog, id, repair=False) for id in document_ids
        }
        self._drafts |= drafts
        return list(drafts.values())

    def load_drafts(
        self, catalog: DocumentCatalog, decisions: Sequence[Decision], *, repair: bool
    ) -> list[DocumentDraft]:
        """Return the draft of each document in `catalog`, applying the reading choices among `decisions`.

        A stored draft that is corrupt or from another termloom version is rebuilt, and saved if `repair` is set.
        """
        reading_choices: dict[str, list[Decision]] = defaultdict(list)
        for decision in decisions:
            for document_id in (
                catalog.find_documents_with_definition(decision.wording or decision.definition)
                if isinstance(decision, ChooseReading)
                else ()
            ):
                reading_choices[document_id].append(decision)
        drafts = {}
        for document_id, *record_key in catalog.iter_record_keys():
            key = (document_id, *record_key, *reading_choices.get(document_id, ()))
            if key in self._drafts:
                drafts[key] = self._drafts[key]
            elif document_id in reading_choices:
                drafts[key] = prepare(catalog.load_record(document_id), reading_choices[document_id])
            else:
                drafts[key] = self._load_draft(catalog, document_id, repair=repair)
        self._drafts, self._interned_values, self._stored_claims = drafts, {}, {}
        return list(drafts.values())

    def _load_draft(self, catalog: DocumentCatalog, document_id: str, *, repair: bool) -> DocumentDraft:
        draft = _load_or_rebuild_draft(catalog, document_id, fingerprints.compute_draft_fingerprint(), repair)
        _intern_fields(draft, self._interned_values)
        _move_fields_to_file(draft, self._spill_file, self._stored_claims)
        return draft


def _load_or_rebuild_draft(catalog: DocumentCatalog, document_id: str, fingerprint: str, repair: bool) -> DocumentDraft:
    try:
        return blobs.decode_blob(catalog.load_draft_blob(document_id, fingerprint), DocumentDraft)
    except blobs.DECODE_ERRORS:
        blob, keys = encode_draft(prepare(catalog.load_record(document_id)))
        if repair:
            catalog.store_draft(document_id, blob, keys, fingerprint)
        return blobs.decode_blob(blob, DocumentDraft)


def _move_fields_to_file(draft: DocumentDraft, file: SpillFile, stored_claims: dict[bytes, Buffer]) -> None:
    """Move the encoded fields of `draft` to `file`. `stored_claims` has those of earlier definitions, by digest."""
    for definition in draft.definitions:
        if (digest := xxh3_128_digest(definition.packed_claims)) not in stored_claims:
            stored_claims[digest] = file.store_value(definition.packed_claims)
        force_setattr(definition, "packed_claims", stored_claims[digest])
    for subject in draft.facts.subjects:
        force_setattr(subject, "packed_facts", file.store_value(subject.packed_facts))
    force_setattr(draft.facts, "packed_names", file.store_value(draft.facts.packed_names))


def _intern_fields(draft: DocumentDraft, interned_values: dict[object, object]) -> None:
    """Deduplicate the field values of `draft` through `interned_values`, which about halves memory use."""
    get_interned = interned_values.setdefault
    for items, fields in ((draft.definitions, _INTERNED_FIELDS), (draft.names, ("term", "label"))):
        for item in items:
            for field in fields:
                if value := getattr(item, field):
                    force_setattr(item, field, get_interned(value, value))
            force_setattr(item.quote, "text", get_interned(item.quote.text, item.quote.text))
    for subject in draft.facts.subjects:
        force_setattr(subject, "value_keys", tuple(map(intern, subject.value_keys)))
