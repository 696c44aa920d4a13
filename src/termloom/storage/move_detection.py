"""Detection of the documents, files and directories that were moved or renamed between two builds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from pathlib import Path

from termloom.corpus.document import Document
from termloom.storage.source_file_index import get_source_root

_MIN_EDIT_OVERLAP = 0.7
"""Fraction of the stored text's word bigrams that a text from another file must retain to count as an edit."""
_MAX_EDIT_COMPARISONS = 2_000
"""Limit on the document pairs with one title and URL that are compared, which keeps the search linear."""


def is_edit(old: Document, new: Document) -> bool:
    """Return whether `new`, which has the id of `old` but comes from another file, is an edit of `old`."""
    if old.url or new.url:
        return old.url == new.url
    return old.title == new.title and _has_shared_text(old, new)


def _has_shared_text(old: Document, new: Document) -> bool:
    old_bigrams, new_bigrams = (set(pairwise(document.text.split())) for document in (old, new))
    return len(old_bigrams & new_bigrams) >= _MIN_EDIT_OVERLAP * max(len(old_bigrams), 1)


def match_documents(
    old_documents: Iterable[Document], new_documents: Iterable[Document]
) -> tuple[dict[str, str], dict[str, str]]:
    """Find the successor of each of `old_documents` among `new_documents`, which have other ids.

    Return two mappings from old id to new id: the documents with the same text, and the edited ones.
    """
    old_by_text, old_by_metadata = defaultdict(list), defaultdict(list)
    for old in old_documents:
        old_by_text[old.text].append(old.id)
        old_by_metadata[old.title, old.url].append(old)
    identical, new_by_metadata = {}, defaultdict(list)
    for new in new_documents:
        if old_ids := old_by_text.get(new.text):
            identical[old_ids.pop(0)] = new.id
        elif (new.title, new.url) in old_by_metadata:
            new_by_metadata[new.title, new.url].append(new)
    edited: dict[str, str] = {}
    for metadata, candidates in new_by_metadata.items():
        unmatched = [old for old in old_by_metadata[metadata] if old.id not in identical]
        if len(unmatched) * len(candidates) <= _MAX_EDIT_COMPARISONS:
            edited |= {old.id: new.id for old in unmatched for new in candidates if _has_shared_text(old, new)}
    return identical, edited


def find_previous_locations(
    directory: Path,
    file_count: int,
    file_moves: Mapping[Path, Path],
    file_names: Mapping[Path, str],
    deleted_paths: Collection[Path],
) -> list[Path]:
    """Return the directories that were moved to the input `directory`, which now has `file_count` files.

    `file_moves` maps the old path of each moved file to its new one. `file_names` has the name of every
    recorded file, and `deleted_paths` those that no longer exist. A directory counts as moved if it has no
    recorded file left, and supplied at least half of its own files or of those in `directory`.
    """
    move_counts: Counter[Path] = Counter()
    for old_path, new_path in file_moves.items():
        if new_path.is_relative_to(directory) and not old_path.is_relative_to(directory):
            parts = new_path.relative_to(directory).parts
            name = "/".join(parts) if old_path.parts[-len(parts) :] == parts else file_names[old_path]
            move_counts[get_source_root(old_path, name)] += 1
    locations = []
    for location, move_count in sorted(move_counts.items()):
        paths = [path for path in file_names if path.is_relative_to(location)]
        if all(path in deleted_paths for path in paths) and 2 * move_count >= min(len(paths), file_count):
            locations.append(location)
    return locations
