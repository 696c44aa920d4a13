"""Creation of a version's directory, and of its manifest once all of its files are synced to disk."""

import os
import secrets
import sqlite3
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from msgspec import Struct, msgpack

from termloom.storage import settings
from termloom.storage.history import LogPosition, get_utc_timestamp
from termloom.storage.versions import (
    GRAPH_DIRECTORY,
    INDEX_FILE_NAME,
    VERSIONS_DIRECTORY,
    FileSignature,
    GraphVersion,
    IndexPart,
    VersionManifest,
    compute_checksum,
)
from termloom.terminology.results import LinkReport


class BuildInputs(Struct, frozen=True):
    """The inputs of a version: the database `revision`, the linking fingerprint (`recipe`) and the `settings`.

    `log_position` is that of the log at this `revision`.
    """

    revision: str
    recipe: str
    settings: str
    log_position: LogPosition | None = None

    def matches_manifest(self, manifest: VersionManifest) -> bool:
        """Return whether the version with `manifest` was built from exactly these inputs."""
        return self == BuildInputs(manifest.revision, manifest.recipe, manifest.settings, self.log_position)

    def can_reuse_blocks(self, manifest: VersionManifest, kb: Path) -> bool:
        """Return whether the version with `manifest` in `kb` has the same linking fingerprint and base IRI."""
        base, manifest_base = (settings.decode_settings(inputs.settings, kb).base for inputs in (self, manifest))
        return self.recipe == manifest.recipe and base == manifest_base


class EncodedPart(Struct, frozen=True):
    """A part of a version's index: MessagePack of `size` bytes, in `chunks` that can be iterated once."""

    size: int
    chunks: Iterable[bytes]


def encode_part(value: object) -> EncodedPart:
    """Return `value` as a part of the index."""
    return EncodedPart(len(encoded := msgpack.encode(value)), [encoded])


def create_version_directory(root_directory: Path) -> Path:
    """Create and return a randomly named version directory under `root_directory`."""
    directory = root_directory / VERSIONS_DIRECTORY / secrets.token_hex(6)
    directory.mkdir(parents=True)
    return directory


def encode_report(report: LinkReport) -> tuple[dict[IndexPart, EncodedPart], dict[str, int]]:
    """Return the parts of the linking `report`, and its counts."""
    counted_parts: dict[IndexPart, tuple[object, ...]] = {
        "contradictions": report.contradictions,
        "merges": report.merge_proposals,
        "mappings": report.mappings,
    }
    values: dict[IndexPart, tuple[object, ...]] = {
        **counted_parts,
        "terms": report.terms,
        "unapplied": report.unapplied,
    }
    parts = {name: encode_part(items) for name, items in values.items()}
    parts["candidates"] = EncodedPart(report.candidates.encoded_size, report.candidates.iter_chunks())
    counts = [*report.counts.items(), ("candidates", len(report.candidates))]
    return parts, dict(counts + [(name, len(items)) for name, items in counted_parts.items()])


def finalize_version(
    directory: Path,
    build_inputs: BuildInputs,
    parts: dict[IndexPart, EncodedPart],
    counts: dict[str, int],
    linked_triple_count: int,
    relation_lines: list[str],
    previous_version: GraphVersion | None,
) -> None:
    """Sync the files in `directory`, and write the index with `parts` and a manifest of `build_inputs`.

    `counts` gains the total of `linked_triple_count` (the triples in the blocks) and `relation_lines`.
    Checksums of files that are hard links into `previous_version` are reused.
    """
    for log_file in (directory / GRAPH_DIRECTORY).glob("LOG*"):  # RocksDB's log files contain local paths.
        log_file.unlink()
    names = [
        file.relative_to(directory).as_posix()
        for file in directory.rglob("*")
        if file.is_file() and file.stat().st_size
    ]
    with ThreadPoolExecutor() as executor:  # Concurrent fsync calls overlap their disk latency.
        files = dict(
            zip(
                names,
                executor.map(lambda name: _sync_and_checksum(directory, name, previous_version), names),
                strict=True,
            )
        )
    counts = counts | {"triples": linked_triple_count + len(relation_lines)}
    manifest = VersionManifest(
        build_inputs.revision,
        build_inputs.recipe,
        build_inputs.settings,
        get_utc_timestamp(),
        counts,
        files,
        linked_triple_count,
        build_inputs.log_position,
    )
    parts = parts | {"manifest": encode_part(manifest), "relations": encode_part(relation_lines)}
    with closing(sqlite3.connect(directory / INDEX_FILE_NAME)) as index, index:
        index.execute("PRAGMA page_size = 65536")
        index.execute("PRAGMA journal_mode = OFF")  # No reader opens the index before it is complete and synced.
        index.execute("BEGIN")
        index.execute("CREATE TABLE parts (name TEXT PRIMARY KEY, value BLOB NOT NULL)")
        for row, (name, part) in enumerate(parts.items(), 1):
            index.execute("INSERT INTO parts VALUES (?, zeroblob(?))", (name, part.size))
            with index.blobopen("parts", "value", row) as blob:  # a bound value would be copied twice
                for chunk in part.chunks:
                    blob.write(chunk)


def _sync_and_checksum(directory: Path, name: str, previous_version: GraphVersion | None) -> FileSignature:
    file = directory / name
    if (
        previous_version
        and name in previous_version.manifest.files
        and file.samefile(previous_version.directory / name)
    ):
        return FileSignature(file.stat().st_mtime_ns, previous_version.manifest.files[name].checksum)
    with file.open("r+b") as stream:
        os.fsync(stream.fileno())
    return FileSignature(file.stat().st_mtime_ns, compute_checksum(file))
