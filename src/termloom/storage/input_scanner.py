"""Detection of the new and edited documents in a build's inputs. docs/knowledge-base.md has the rules."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from termloom.corpus.document import Document, Unreadable
from termloom.corpus.listing import SourceFile, list_files
from termloom.storage import fingerprints
from termloom.storage.database import Database
from termloom.storage.document_catalog import DocumentCatalog, compute_document_digest
from termloom.storage.move_detection import find_previous_locations, is_edit, match_documents
from termloom.storage.source_file_index import SourceFileIndex, is_deleted


@dataclass
class _ChangedFile:
    """A changed input file. `is_complete` is cleared when a part that may hold any document cannot be read.

    `document_ids` are the accepted documents, and `refused_ids` those that were identified but not accepted.
    """

    file: SourceFile
    digest: str | None
    document_ids: set[str] = field(default_factory=set)
    refused_ids: set[str] = field(default_factory=set)
    is_complete: bool = True

    @property
    def path(self) -> Path | None:
        """The path of the file, or None for a stream."""
        return None if self.file.is_stream else self.file.path


@dataclass(frozen=True)
class ScanResult:
    """The stored documents that the inputs no longer have.

    `renamed` maps each id whose text is now stored under another id to that id. `superseded_ids` are lines
    without an id whose file was edited. `missing_ids` are the others that were deleted from the inputs, and
    `unlocated_ids` those whose files no longer exist but were outside the inputs.
    """

    renamed: dict[str, str]
    superseded_ids: set[str]
    missing_ids: set[str]
    unlocated_ids: set[str]


class InputScanner:
    """Compares `inputs` with the documents in `database`. `replace` allows overwriting a conflicting id.

    The source files of `damaged_ids` are read even if they are unchanged or not among `inputs`.
    `stored_digests` has the digest of each document before this build, and `input_digests` that of each
    document read from the inputs so far.
    """

    def __init__(
        self,
        database: Database,
        inputs: Sequence[str | Path | SourceFile],
        *,
        replace: bool,
        damaged_ids: Collection[str] = (),
    ) -> None:
        self._catalog, self._source_files, self._replace = DocumentCatalog(database), SourceFileIndex(database), replace
        self._input_directories = [
            Path(path).resolve() for path in inputs if not isinstance(path, SourceFile) and os.path.isdir(path)
        ]
        self._damaged_ids = damaged_ids
        self.stored_digests = self._catalog.get_digests(include_missing=True)
        self.input_digests: dict[str, str] = {}
        self.problems: list[Unreadable] = []
        self._source_names: dict[str, str] = {}
        self._pending_files: dict[str, _ChangedFile] = {}
        self._parsed_ids: list[str] = []
        self._changed_files: list[_ChangedFile] = []
        self._file_names = self._source_files.get_file_names()
        self._deleted_files = {
            path: self._source_files.get_documents(path) for path in sorted(filter(is_deleted, self._file_names))
        }
        self._input_paths: set[Path] = set()
        # If two files had the same name, the one that still exists must come last, so that it retains the name.
        known_names = {path: self._file_names[path] for path in self._deleted_files} | {
            path: name for path, name in self._file_names.items() if path not in self._deleted_files
        }
        damaged_paths = {
            path
            for document_id in damaged_ids
            for path, exists in self._source_files.get_files(document_id).items()
            if exists
        }
        for file in list_files([*inputs, *sorted(damaged_paths)], known=known_names, exclude=[database.directory]):
            if isinstance(file, Unreadable):
                self.problems.append(file)
            else:
                self._check_file(file, is_forced=file.path in damaged_paths)

    def _check_file(self, file: SourceFile, *, is_forced: bool) -> None:
        digest = file.compute_digest()
        digest = digest and f"{digest} {fingerprints.compute_reader_fingerprint()}"
        if file.path:
            self._input_paths.add(file.path)
        if not is_forced and file.path and digest and digest == self._source_files.get_file_digest(file.path):
            for document_id, is_present in self._source_files.get_documents(file.path).items():
                if is_present:
                    self.input_digests[document_id] = self.stored_digests[document_id]
                    self._source_names[document_id] = file.shown
        else:
            self._changed_files.append(_ChangedFile(file, digest))

    def iter_changed_documents(self) -> Iterator[Document]:
        """Yield the new and edited documents. The caller reports each to `record_success` or `record_failure`."""
        for changed_file in self._changed_files:
            from termloom.corpus.sources import read_file

            for item in read_file(changed_file.file):
                if isinstance(item, Unreadable):
                    self._record_problem(changed_file, item)
                    continue
                digest = compute_document_digest(item)
                if cause := self._find_id_conflict(item, digest, changed_file):
                    location = _format_location(changed_file.file, item.id)
                    self._record_problem(changed_file, Unreadable(location, cause, document=item.id))
                    continue
                changed_file.document_ids.add(item.id)
                if item.id not in self.input_digests:
                    self.input_digests[item.id], self._source_names[item.id] = digest, changed_file.file.shown
                    if self.stored_digests.get(item.id) != digest or item.id in self._damaged_ids:
                        self._pending_files[item.id] = changed_file
                        yield item

    @property
    def changed_file_count(self) -> int:
        """The number of changed files, which estimates the number of documents to parse."""
        return len(self._changed_files)

    def _find_id_conflict(self, document: Document, digest: str, changed_file: _ChangedFile) -> str | None:
        """Return the reason why `document` may not replace another with the same id, or None if it may."""
        if self.input_digests.get(document.id, digest) != digest:
            return f"a different document in {self._source_names[document.id]} has the same id. Give each its own"
        if self._replace or self.stored_digests.get(document.id, digest) == digest:
            return None
        files = self._source_files.get_files(document.id)
        if changed_file.path in files:
            return None
        if not any(files.values()) and (
            document.id in self._damaged_ids or is_edit(self._catalog.load_document(document.id), document)
        ):
            return None
        origin = f" from {max(files, key=files.__getitem__)}" if files else ""
        return (
            f"the knowledge base has a different document{origin} with the id {document.id!r}. "
            "Rename this one to keep both, or pass --replace"
        )

    def _record_problem(self, changed_file: _ChangedFile, problem: Unreadable) -> None:
        changed_file.digest = None  # The next build reads the file, and reports the problem, again.
        if problem.document:
            changed_file.refused_ids.add(problem.document)
        elif not problem.is_empty:
            changed_file.is_complete = False
        self.problems.append(problem)

    def record_success(self, document_id: str) -> None:
        """Record the source file of `document_id`. Call it in the transaction that stores the document."""
        if changed_file := self._pending_files.pop(document_id, None):
            self._parsed_ids.append(document_id)
            self._source_files.detach_document(document_id)
            if changed_file.path:
                self._source_files.register_file(changed_file.path, changed_file.file.name, [document_id])

    def record_failure(self, document_id: str, cause: str) -> None:
        """Add a problem stating that `document_id` could not be parsed because of `cause`."""
        changed_file = self._pending_files.get(document_id)
        self.problems.append(
            Unreadable(
                _format_location(changed_file.file, document_id) if changed_file else f"document {document_id}", cause
            )
        )

    def finish(self) -> ScanResult:
        """Record the documents, moves and deletions of the files. Return what the inputs no longer have."""
        files = {changed.path: changed for changed in self._changed_files if changed.path}
        for path, changed in files.items():
            stored_ids = {document_id for document_id in changed.document_ids if document_id not in self._pending_files}
            digest = changed.digest if stored_ids == changed.document_ids else None
            self._source_files.register_file(path, changed.file.name, stored_ids, digest=digest)
        for changed in self._changed_files:
            if changed.path is None:  # A stream supplies these documents, whatever became of their files.
                for document_id in changed.document_ids & self._catalog.get_missing_ids():
                    self._source_files.detach_document(document_id)
        orphan_ids = {
            document_id
            for documents in self._deleted_files.values()
            for document_id in documents
            if document_id not in self.input_digests and not any(self._source_files.get_files(document_id).values())
        }
        renamed, edited = match_documents(
            self._catalog.iter_documents(sorted(orphan_ids) if self._parsed_ids else ()),
            self._catalog.iter_documents(self._parsed_ids if orphan_ids else ()),
        )
        file_moves = self._find_file_moves(files, renamed | edited)
        for old_path, new_path in file_moves.items():
            self._source_files.move_file(old_path, new_path)
        deleted_paths = self._find_deleted_inputs(file_moves)
        for path in deleted_paths:
            self._source_files.mark_deleted(path)
        superseded_ids = {
            document_id for path in files for document_id in self._mark_absent_documents(path, files[path])
        }
        dropped_ids = {
            document_id
            for path in (*self._input_paths, *deleted_paths)
            for document_id, is_present in self._source_files.get_documents(path).items()
            if not is_present and document_id not in self.input_digests
        }
        missing_ids = set()
        for document_id in dropped_ids:
            holders = self._source_files.get_files(document_id)
            if not any(holders.values()):
                missing_ids.add(document_id)
                for path in holders:
                    self._source_files.mark_absent(path, [document_id])
        missing_ids -= renamed.keys()
        unlocated_ids = orphan_ids - self._catalog.get_missing_ids() - renamed.keys()
        return ScanResult(renamed, missing_ids & superseded_ids, missing_ids - superseded_ids, unlocated_ids)

    def _find_file_moves(self, files: dict[Path, _ChangedFile], successor_ids: dict[str, str]) -> dict[Path, Path]:
        """Map each deleted file to the one in `files` with most of its documents, or with its name and any of them."""
        paths_by_id, emptied_paths = defaultdict(list), {}
        for path, changed in files.items():
            for document_id in changed.document_ids:
                paths_by_id[document_id].append(path)
            if changed.is_complete and not changed.document_ids and not changed.refused_ids:
                emptied_paths[changed.file.name] = path
        moves = {}
        for old_path, documents in self._deleted_files.items():
            name, present_count = self._file_names[old_path], sum(documents.values())
            counts = Counter(
                path for document_id in documents for path in paths_by_id[successor_ids.get(document_id, document_id)]
            )
            candidates = [
                path
                for path, count in counts.most_common()
                if files[path].file.name == name or 2 * count > present_count
            ]
            if new_path := next(iter(candidates), emptied_paths.get(name)):
                moves[old_path] = new_path
        return moves

    def _find_deleted_inputs(self, file_moves: dict[Path, Path]) -> list[Path]:
        """Return the files deleted from the input directories, after moving their records with a moved directory."""
        remaining_paths = [path for path in self._deleted_files if path not in file_moves]
        deleted_paths = []
        for directory in self._input_directories if remaining_paths else ():
            file_count = sum(path.is_relative_to(directory) for path in self._input_paths)
            locations = find_previous_locations(
                directory, file_count, file_moves, self._file_names, self._deleted_files
            )
            for path in remaining_paths:
                # The second test finds a file that was reached through a symbolic link to a subdirectory.
                if path.is_relative_to(directory) or (directory / self._file_names[path]).resolve() == path:
                    deleted_paths.append(path)
                elif location := next(filter(path.is_relative_to, locations), None):
                    new_path = directory / path.relative_to(location)
                    if is_deleted(new_path):
                        self._source_files.move_file(path, new_path)
                        deleted_paths.append(new_path)
        return deleted_paths

    def _mark_absent_documents(self, path: Path, changed: _ChangedFile) -> set[str]:
        """Mark the documents that the file at `path` no longer has. Return those that were lines without an id."""
        if not changed.is_complete or any(map(self._pending_files.__contains__, changed.document_ids)):
            return set()
        documents = self._source_files.get_documents(path)
        absent_ids = documents.keys() - changed.document_ids - changed.refused_ids
        self._source_files.mark_absent(path, absent_ids)
        if not any(document_id not in self.stored_digests for document_id in changed.document_ids):
            return set()  # Nothing takes their place, so they were deleted and not edited.
        return {
            document_id
            for document_id in absent_ids
            if documents[document_id] and re.fullmatch(r"#[0-9a-f]{16}", document_id.removeprefix(changed.file.name))
        }


def _format_location(file: SourceFile, document_id: str) -> str:
    return file.shown if document_id == file.name else f"{file.shown}, document {document_id}"
