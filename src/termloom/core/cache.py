"""Disk caches for data that can be recomputed.

A cache is a directory that holds one entry: a subdirectory, named by the hash of a key that covers all its inputs
(see `core.fingerprints`). So an outdated entry is never found. An entry is written under a temporary name and then
renamed, and its file sizes are recorded, so a partial or truncated entry is never found either.
"""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from termloom.core.errors import TermloomError
from termloom.core.fingerprints import hash_values
from termloom.core.locks import acquire_exclusive_lock

_CACHEDIR_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n# Backup programs skip a folder that has this file.\n"
_STAGING_NAME = "unfinished"
_SIZES_FILE_NAME = "sizes.json"
_LOCK_TIMEOUT_SECONDS = 24 * 60 * 60
"""Time to wait for another process that builds the same entry; waiting is as fast as building it again."""


def ensure_entry(cache_directory: Path, key: object, build_entry: Callable[[Path], None]) -> Path:
    """Return the entry of `cache_directory` for `key`, calling `build_entry` on an empty directory if it is missing.

    An entry is built once, even by concurrent processes. It replaces the entry of any other key, which `find_entry`
    still returns while `build_entry` runs. Raises `OSError` or `sqlite3.Error` if the cache cannot be written.
    """
    entry_directory = cache_directory / hash_values(key)
    if _is_complete(entry_directory):
        return entry_directory
    cache_directory.mkdir(parents=True, exist_ok=True)
    if (lock := acquire_exclusive_lock(cache_directory / "writer.lock", timeout=_LOCK_TIMEOUT_SECONDS)) is None:
        raise TermloomError(f"{cache_directory}: another termloom is still writing here.")
    with closing(lock):
        if not _is_complete(entry_directory):
            shutil.rmtree(staging_directory := cache_directory / _STAGING_NAME, ignore_errors=True)
            staging_directory.mkdir()
            try:
                build_entry(staging_directory)
                sizes = {file.name: file.stat().st_size for file in staging_directory.iterdir() if file.is_file()}
                (staging_directory / _SIZES_FILE_NAME).write_text(json.dumps(sizes, sort_keys=True), "utf-8")
                shutil.rmtree(entry_directory, ignore_errors=True)
                staging_directory.rename(entry_directory)
            finally:
                shutil.rmtree(staging_directory, ignore_errors=True)
            for sibling in cache_directory.iterdir():
                if sibling.is_dir() and sibling != entry_directory:
                    shutil.rmtree(sibling, ignore_errors=True)
    return entry_directory


def find_entry(cache_directory: Path, key: object = None) -> Path | None:
    """Return the complete entry of `cache_directory` for `key` (for any key if it is None), or None."""
    candidates = cache_directory.glob("*" if key is None else hash_values(key))
    return next((path for path in candidates if path.name != _STAGING_NAME and _is_complete(path)), None)


def remove_unfinished_entries(parent: Path) -> None:
    """Delete the entries that killed processes left unfinished in the caches directly under `parent`."""
    for staging_directory in parent.glob(f"*/{_STAGING_NAME}"):
        if lock := acquire_exclusive_lock(staging_directory.with_name("writer.lock")):
            with closing(lock):
                shutil.rmtree(staging_directory, ignore_errors=True)


def _is_complete(entry_directory: Path) -> bool:
    try:
        sizes = json.loads((entry_directory / _SIZES_FILE_NAME).read_bytes())
        return all((entry_directory / name).stat().st_size == size for name, size in sizes.items())
    except OSError, ValueError:
        return False


def get_cache_directory(name: str) -> Path:
    """Return the cache subdirectory `name`, creating it with permissions for the current user only.

    Indexes of targets and vectors hold licensed content, so they stay here, outside any project or knowledge base.
    `TERMLOOM_CACHE` overrides the cache's location. Raises `TermloomError` if it cannot be written.
    """
    from platformdirs import user_cache_path

    directory = Path(os.environ.get("TERMLOOM_CACHE") or user_cache_path("termloom", appauthor=False)) / name
    try:
        if not (directory / "CACHEDIR.TAG").exists():
            directory.mkdir(0o700, parents=True, exist_ok=True)
            directory.chmod(0o700)
            (directory / ".gitignore").write_text("*\n", "utf-8")
            (directory / "CACHEDIR.TAG").write_text(_CACHEDIR_TAG, "utf-8")
    except OSError as error:
        raise TermloomError(f"{directory}: {error.strerror}. Set TERMLOOM_CACHE to a writable directory.") from error
    return directory
