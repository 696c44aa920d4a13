"""Conversion of a user's vocabulary to the seed that a knowledge base pins."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode

from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import StrPath
from termloom.core.temporary import create_temporary_directory
from termloom.storage.database import Database
from termloom.storage.history import ReviewHistory
from termloom.storage.settings import Settings, copy_settings_files

if TYPE_CHECKING:
    import rdflib


def pin_seed(source: StrPath | rdflib.Graph, database: Database, previous_directory: Path | None) -> Path | None:
    """Store the vocabulary `source` in the knowledge base of `database`, and return the directory of the copy.

    It replaces the seed in `previous_directory`. Raises `UsageError` if `source` does not exist, and `TermloomError`
    if it cannot be read or has an invalid IRI.
    """
    from termloom.lexicon.pinned import read_declarations
    from termloom.targets import read_scheme_triples, read_target
    from termloom.targets.memory_graphs import open_as_path
    from termloom.terminology.seed.mentions import collect_decision_keys
    from termloom.terminology.seed.vocabulary import Seed, write_scheme_triples, write_seed

    with create_temporary_directory() as temporary_directory, open_as_path(source) as path:
        if not path.exists():
            raise UsageError(f"{path}: no such file or folder.")
        concepts = list(read_target(path))
        for concept in concepts:
            try:
                NamedNode(concept.iri or "urn:none")
            except ValueError as error:
                raise TermloomError(f"{path}: {concept.label!r} has an invalid IRI, {concept.iri}: {error}") from error
        (directory := Path(temporary_directory, "seed", path.resolve().name)).mkdir(parents=True)
        write_seed(
            directory,
            concepts,
            read_declarations(path)[0] if any(concept.iri for concept in concepts[:1]) and path.is_file() else {},
            Seed(previous_directory if previous_directory and previous_directory.exists() else None),
            collect_decision_keys(ReviewHistory(database).list_active_decisions()),
        )
        write_scheme_triples(directory, read_scheme_triples(path))
        return copy_settings_files(Settings(seed=directory), database.directory).seed
