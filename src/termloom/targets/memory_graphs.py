"""An `rdflib.Graph` in place of the path of an RDF file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from termloom.core.errors import TermloomError, UsageError
from termloom.core.temporary import create_temporary_directory

if TYPE_CHECKING:
    import rdflib

    from termloom.core.progress import ProgressCallback
    from termloom.targets.index import TargetIndex
    from termloom.targets.records import Filters

_DISPLAY_NAME = "rdflib.Graph"


@contextmanager
def open_as_path(source: str | os.PathLike[str] | rdflib.Graph) -> Iterator[Path]:
    """Context manager for the path `source`, or for a temporary N-Quads file if `source` is a graph or a dataset.

    The file's lines are sorted, and its directory is private. A `TermloomError` in the block names the graph in
    place of the file. Raises `UsageError` if `source` has another type or cannot be serialized.
    """
    if isinstance(source, str | os.PathLike):
        yield Path(source)
        return
    import rdflib

    if not isinstance(source, rdflib.Graph):
        raise UsageError(f"Expected a path or an {_DISPLAY_NAME}, not {type(source).__name__}.")
    try:
        content = source.serialize(format="nquads" if source.context_aware else "nt", encoding="utf-8")
    except Exception as error:  # rdflib raises a bare Exception for an invalid IRI.
        raise UsageError(f"{_DISPLAY_NAME}: {error}") from error
    with create_temporary_directory() as directory:
        path = directory / "graph.nq"
        path.write_bytes(b"\n".join([*sorted(filter(None, content.split(b"\n"))), b""]))
        try:
            yield path
        except TermloomError as error:
            error.args = (str(error).replace(str(path), _DISPLAY_NAME),)
            raise


@contextmanager
def open_target_index(
    target: str | os.PathLike[str] | rdflib.Graph, filters: Filters, progress: ProgressCallback | None
) -> Iterator[TargetIndex]:
    """Context manager for the `TargetIndex` of `target` with `filters` and `progress`. A graph's is not cached."""
    from termloom.targets.index import TargetIndex

    with open_as_path(target) as path:
        cache_directory = None if isinstance(target, str | os.PathLike) else path.parent
        with TargetIndex(path, filters=filters, progress=progress, cache_directory=cache_directory) as index:
            yield index
