"""Building a knowledge base, and adding or removing its documents."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import pyoxigraph
from msgspec import Struct, structs

from termloom.api.status import Status, status
from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import StrPath
from termloom.core.progress import ProgressCallback, ignore_progress
from termloom.corpus.document import Unreadable
from termloom.corpus.listing import SourceFile, list_files
from termloom.corpus.memory_inputs import Inputs, normalize_inputs
from termloom.storage import builder, settings
from termloom.storage.builder import BuildChanges
from termloom.storage.database import DATABASE_FILE_NAME, Database
from termloom.storage.document_catalog import DocumentCatalog
from termloom.storage.erasure import Erasure, begin_erasure, finish_erasure
from termloom.storage.release_graphs import is_base_released
from termloom.storage.seed_pinning import pin_seed
from termloom.storage.settings import Settings
from termloom.storage.source_file_index import SourceFileIndex
from termloom.storage.write_access import open_for_writing, publish_graph
from termloom.terminology.decisions import LabelPreference

if TYPE_CHECKING:
    import rdflib


class BuildSummary(Struct, frozen=True):
    """The `changes` that a build made, and the resulting `status`."""

    changes: BuildChanges
    status: Status

    @property
    def problems(self) -> tuple[Unreadable, ...]:
        """The inputs that could not be read."""
        return self.changes.problems


def build(
    inputs: Inputs = (),
    kb: StrPath = "terminology",
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    model: str | None = None,
    grammar: str | Path | None = None,
    shapes: Sequence[str | Path] = (),
    classes: Sequence[str | Path] = (),
    frames: Sequence[str | Path] = (),
    seed: StrPath | rdflib.Graph | None = None,
    base: str | None = None,
    prefer: LabelPreference | None = None,
    defaults: bool = False,
    replace: bool = False,
    prune: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> BuildSummary:
    """Add `inputs` (paths, records, a data frame or a stream) to `kb`, creating it if necessary, and return a summary.

    Only changed documents are parsed. An unreadable input is listed in the summary's `problems`, and its
    previously stored documents are retained.

    `workers` is the number of processes: one per core by default, or 0 to parse in this process. With
    `scheduler`, the address of a Dask scheduler, its workers parse instead. `model`, `grammar`, `shapes`,
    `classes`, `frames`, `seed`, `prefer` and `base` persist for later builds, until they are given again or
    `defaults` resets all but `base`. `prefer` is `lay` or `technical`, and chooses among the names of each concept.
    `seed` is a vocabulary to enrich: the path of any target of `align`, or an `rdflib.Graph`.
    `replace` lets a document replace a different one with the same id. A document that was deleted from
    `inputs` leaves the terminology but stays stored, unless `prune` erases it. Raises `UsageError` for invalid
    options, or if `base` replaces a base IRI, other than the placeholder, under which a release was made.
    """
    input_paths, directory = normalize_inputs(inputs), Path(kb)
    if workers is not None and workers < 0:
        raise UsageError(f"{workers}: the number of workers cannot be negative.")
    if prefer not in (None, *get_args(LabelPreference)):
        raise UsageError(f"prefer must be 'lay' or 'technical', not {prefer!r}.")
    if scheduler is not None:
        _check_cluster_options(scheduler, workers)
    if not os.path.exists(directory / DATABASE_FILE_NAME):
        _check_initial_inputs(input_paths, directory)
    overrides = {
        "model": str(Path(model).resolve()) if model and Path(model).is_dir() else model,
        "grammar": grammar and Path(grammar),
        "shapes": tuple(map(Path, shapes)),
        "classes": tuple(map(Path, classes)),
        "frames": tuple(map(Path, frames)),
        "base": base and _normalize_base_iri(base),
        "prefer": prefer,
    }
    with open_for_writing(directory, create=True) as database:
        stored_settings = settings.decode_settings(database.get_state("settings"), directory)
        base_settings = Settings(base=stored_settings.base) if defaults else stored_settings
        build_settings = structs.replace(base_settings, **{name: value for name, value in overrides.items() if value})
        build_settings = settings.include_accepted_classes(build_settings, directory)
        if build_settings.base != stored_settings.base and is_base_released(database, stored_settings.base):
            raise UsageError(
                f"The base IRI stays {stored_settings.base}: changing it would lose the IRIs that were released."
            )
        if seed is not None:
            seed_directory = pin_seed(seed, database, stored_settings.seed)
            build_settings = structs.replace(build_settings, seed=seed_directory)
        pinned_settings = settings.copy_settings_files(build_settings, directory)
        with settings.report_original_paths(zip(build_settings.paths, pinned_settings.paths, strict=True)):
            changes = builder.update_knowledge_base(
                database,
                input_paths,
                pinned_settings,
                workers=workers,
                scheduler=scheduler,
                replace=replace,
                prune=prune,
                progress=progress,
            )
        return BuildSummary(changes, status(directory))


def _check_cluster_options(scheduler: str, workers: int | None) -> None:
    if not scheduler.strip():
        raise UsageError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    if workers is not None:
        raise UsageError("Give --workers or --scheduler, not both: a cluster has its own workers.")
    if not find_spec("distributed"):
        raise UsageError("--scheduler needs Dask: install termloom with its extra, as termloom[cluster].")


def _check_initial_inputs(inputs: list[str | Path | SourceFile], directory: Path) -> None:
    """Raise unless one of `inputs` is readable, so that a mistyped path creates no empty knowledge base."""
    if not inputs:
        raise UsageError(f"{directory}: no knowledge base here yet. Give the files or folders to build it from.")
    files = list_files(inputs)
    if all(isinstance(file, Unreadable) for file in files):
        raise TermloomError("\n".join(map(str, files)))


def _normalize_base_iri(base: str) -> str:
    try:
        return pyoxigraph.NamedNode(base if base.endswith(("/", "#", ":")) else f"{base}/").value
    except ValueError as error:
        raise UsageError(f"{base}: not an absolute IRI, such as https://example.org/terms/") from error


def remove(
    documents: Iterable[str | Path] | str | Path,
    kb: StrPath = "terminology",
    *,
    on_erased: Callable[[Erasure], None] | None = None,
) -> list[str]:
    """Erase `documents`, given by id or by source file or directory, from `kb`, and return their ids.

    If one is unknown, raises `TermloomError` and removes nothing. Decisions about the documents are retained,
    and apply again if they are added back. `on_erased` receives the copies that remain, such as releases.
    """
    names = [documents] if isinstance(documents, str | Path) else documents
    with open_for_writing(Path(kb)) as database:
        with database.begin_transaction():
            SourceFileIndex(database).update_location()
            stored_ids = DocumentCatalog(database).get_digests(include_missing=True)
            document_ids = {
                document_id
                for name in map(str, names)
                for document_id in ([name] if name in stored_ids else _find_documents_by_path(name, database))
            }
            if not document_ids:
                return []
            releases = begin_erasure(database, document_ids)
            builder.remove_documents(database, sorted(document_ids))
            publish_graph(database)
        erasure = Erasure(releases, finish_erasure(database))
    if on_erased:
        on_erased(erasure)
    return sorted(document_ids)


def _find_documents_by_path(name: str, database: Database) -> list[str]:
    origins, source_path = SourceFileIndex(database), Path(name).resolve()
    ids = [
        id
        for file in origins.get_file_names()
        if name and file.is_relative_to(source_path)
        for id in origins.get_documents(file)
    ]
    if not ids:
        raise TermloomError(f"{name}: no document has this id or came from there. See `termloom status --documents`.")
    return ids
