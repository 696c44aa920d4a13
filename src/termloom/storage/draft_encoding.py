"""The stored form of drafts. They are rebuilt from stored readings, so no change here makes a build parse again."""

from collections.abc import Sequence

from msgspec import msgpack

from termloom.core.compression import compress_bytes
from termloom.terminology.drafts import DocumentDraft, prepare_records
from termloom.terminology.records import DocumentRecord


def encode_draft(draft: DocumentDraft) -> tuple[bytes, tuple[str, ...]]:
    """Return the blob of `draft`, and the keys and wording keys of its definitions."""
    keys = tuple(key for definition in draft.definitions for key in (definition.key, definition.wording))
    return compress_bytes(msgpack.encode(draft)), keys


def encode_drafts(records: Sequence[DocumentRecord]) -> list[tuple[bytes, tuple[str, ...]]]:
    """Return the result of `encode_draft` for the draft of each of `records`."""
    return list(map(encode_draft, prepare_records(records)))
