"""Lazily computed and cached workbench analyses of one revision of a knowledge base's text."""

from collections.abc import Callable
from pathlib import Path
from threading import RLock
from typing import Any

import msgspec

from termloom.acquisition.workbench.accepted_classes import DRAFT_SHAPES_PATH, read_accepted_classes
from termloom.acquisition.workbench.attachments import RoleResolver
from termloom.acquisition.workbench.clustering import CLUSTERED_POS, Dendrogram, cluster_words
from termloom.acquisition.workbench.paradigms import extract_paradigms
from termloom.acquisition.workbench.records import Paradigm
from termloom.acquisition.workbench.semantic_types import SemanticTypeIndex
from termloom.acquisition.workbench.term_extraction import ExtractedTerms, extract_terms
from termloom.acquisition.workbench.term_index import TermBankIndex
from termloom.acquisition.workbench.word_table import WordTable, write_word_table
from termloom.core.errors import UsageError
from termloom.core.fingerprints import compute_code_fingerprint, hash_paths
from termloom.core.resources import ONTOLOGIES_DIRECTORY, SHAPES_DIRECTORY
from termloom.grammar.constraints.admissibility import load_admissibility
from termloom.lexicon.table import Lexicon, load_lexicon
from termloom.nlp.annotated import AnnotatedCorpus
from termloom.storage.derived_cache import ensure_cache_entry
from termloom.storage.settings import Settings


def _get_user_files(settings: Settings) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """Return the user's class files and shape files, without the copies that `build` made of the workbench's."""
    return settings.user_classes, tuple(path for path in settings.shapes if path.name != DRAFT_SHAPES_PATH.name)


class AnalysisCache:
    """Thread-safe cache of the analyses of `corpus`, in memory and in the knowledge base `kb`."""

    def __init__(self, kb: Path, corpus: AnnotatedCorpus, settings: Settings) -> None:
        self.kb, self.corpus, self._grammar = kb, corpus, settings.grammar
        self.user_files = self._class_files, self._shape_files = _get_user_files(settings)
        self.key = f"{corpus.key} {hash_paths(*self._class_files)}"
        self._values: dict[str, tuple[object, Any]] = {}
        self._locks: dict[str, RLock] = {}

    def get_or_compute[Value](self, name: str, compute: Callable[[], Value], key: object = None) -> Value:
        """Return the result of `compute`, cached in memory under `name` until `key` changes."""
        with self._locks.setdefault(name, RLock()):
            if name not in self._values or self._values[name][0] != key:
                self._values[name] = key, compute()
            value: Value = self._values[name][1]
            return value

    def load_or_compute[Value](
        self, name: str, value_type: type[Value], compute: Callable[[], Value], key: object = None
    ) -> Value:
        """Like `get_or_compute`, but also cache the value on disk, as `value_type`, for other processes."""

        def write_value(directory: Path) -> None:
            (directory / name).write_bytes(msgspec.msgpack.encode(compute()))

        def read_value() -> Value:
            fingerprint = (
                f"{self.key} {compute_code_fingerprint('termloom.acquisition.workbench')} "
                f"{hash_paths(ONTOLOGIES_DIRECTORY, SHAPES_DIRECTORY, *self._shape_files)} {key}"
            )
            directory = ensure_cache_entry(self.kb, f"workbench-{name}", fingerprint, write_value)
            return msgspec.msgpack.decode((directory / name).read_bytes(), type=value_type)

        return self.get_or_compute(name, read_value, key)

    @property
    def lexicon(self) -> Lexicon:
        """The lexicon, with the user's class files applied."""

        def load_with_classes() -> Lexicon:
            from termloom.lexicon.pinned import with_classes

            return with_classes(load_lexicon(), self._class_files)

        return self.get_or_compute("lexicon", load_with_classes) if self._class_files else load_lexicon()

    @property
    def words(self) -> WordTable:
        """The word table of the corpus."""

        def load_word_table() -> WordTable:
            source_hash = compute_code_fingerprint(write_word_table.__module__)
            directory = ensure_cache_entry(
                self.kb,
                "workbench-words",
                f"{self.key} {source_hash}",
                lambda output_directory: write_word_table(self.corpus, self.lexicon, output_directory),
            )
            return WordTable(self.corpus, directory)

        return self.get_or_compute("words", load_word_table)

    def get_types(self, classes_path: Path) -> SemanticTypeIndex:
        """Return the semantic types, with the accepted classes that the file `classes_path` has now."""

        def load_types() -> SemanticTypeIndex:
            return SemanticTypeIndex(
                self.words, load_admissibility(self._shape_files), read_accepted_classes(classes_path)
            )

        return self.get_or_compute("types", load_types, classes_path.is_file() and hash_paths(classes_path))

    def build_role_resolver(self, types: SemanticTypeIndex) -> RoleResolver:
        """Return a role resolver for `types` and the knowledge base's grammar."""
        from termloom.grammar.grammar_files import read_grammar

        return RoleResolver(types, read_grammar(self._grammar).vocabulary)

    def get_term_index(self, threshold: int | None) -> TermBankIndex:
        """Return the terms with at least `threshold` occurrences. With None, the threshold is estimated."""
        name = "terms" if threshold is None else "chosen-terms"
        bank = self.load_or_compute(
            name, ExtractedTerms, lambda: extract_terms(self.words, self.lexicon, threshold), threshold
        )
        return self.get_or_compute(f"{name}-index", lambda: TermBankIndex(self.words, bank), threshold)

    def get_dendrogram(self, pos: str) -> Dendrogram:
        """Return the dendrogram of the words with `pos`. Raise `UsageError` unless it is in `CLUSTERED_POS`."""
        if pos not in CLUSTERED_POS:
            raise UsageError(f"{pos!r} has no classes. Use one of {', '.join(CLUSTERED_POS)}.")
        return self.load_or_compute(f"{pos}-classes", Dendrogram, lambda: cluster_words(self.words, pos))

    def get_paradigms(self, types: SemanticTypeIndex) -> list[Paradigm]:
        """Return the paradigms of the corpus under `types`, the most productive first."""
        key = types.accepted, self._grammar and self._grammar.parent.name
        return self.load_or_compute(
            "paradigms",
            list[Paradigm],
            lambda: extract_paradigms(self.words, types, self.build_role_resolver(types)),
            key,
        )
