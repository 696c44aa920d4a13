"""Disk cache for files derived from a knowledge base, such as annotations and indexes. Safe to delete."""

import atexit
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from termloom.core.cache import ensure_entry, find_entry
from termloom.core.fingerprints import hash_values
from termloom.core.temporary import create_temporary_directory
from termloom.storage.database import open_for_reading, translate_storage_errors
from termloom.storage.document_catalog import DocumentCatalog

DERIVED_DIRECTORY = "derived"


def ensure_cache_entry(kb: Path, name: str, key: str, build_entry: Callable[[Path], None]) -> Path:
    """Return the directory of the cache `name` for `key` in `kb`, calling `build_entry` to fill it if missing.

    If `kb` is read-only, a missing entry is built in a temporary directory that lasts until the process exits.
    Raises `UsageError` if `kb` is not a knowledge base, and `TermloomError` on a storage failure.
    """
    cache_directory = kb / DERIVED_DIRECTORY / name
    if entry_directory := find_entry(cache_directory, key):
        return entry_directory
    with open_for_reading(kb):  # Prevents writes to a directory that is not a knowledge base.
        if not os.access(kb, os.W_OK):
            cache_directory = _get_temporary_directory(kb.resolve()) / name
    with translate_storage_errors(kb):
        return ensure_entry(cache_directory, key, build_entry)


def find_cache_entry(kb: Path, name: str) -> Path | None:
    """Return the directory of the cache `name` in `kb` regardless of its key, or None if there is none."""
    return find_entry(kb / DERIVED_DIRECTORY / name)


def compute_corpus_digest(kb: Path) -> str:
    """Return a digest of the documents of `kb`, which changes when one is added, edited or removed."""
    with open_for_reading(kb) as database:
        return hash_values(sorted(DocumentCatalog(database).get_digests().items()))


@cache
def _get_temporary_directory(kb: Path) -> Path:
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(create_temporary_directory())
