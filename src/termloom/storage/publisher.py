"""Publication of a graph version from the database, at a cost roughly proportional to what has changed."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import Struct, field, msgpack
from msgspec.structs import replace
from pyoxigraph import Quad

from termloom.storage import fingerprints, settings
from termloom.storage.bulk_loading import BulkLoader
from termloom.storage.database import Database, open_for_reading
from termloom.storage.document_catalog import DocumentCatalog
from termloom.storage.draft_cache import DraftCache
from termloom.storage.erasure import ERASED_VERSION
from termloom.storage.graph_store import copy_graph, load_graph, patch_graph
from termloom.storage.history import ReviewHistory
from termloom.storage.line_counts import LineCounts
from termloom.storage.triple_blocks import TripleBlockReader, TripleBlockWriter, link_or_copy
from termloom.storage.version_writer import (
    BuildInputs,
    EncodedPart,
    create_version_directory,
    encode_part,
    encode_report,
    finalize_version,
)
from termloom.storage.versions import GRAPH_DIRECTORY, GraphVersion, IndexPart, open_version
from termloom.terminology.analysis_cache import AnalysisCache
from termloom.terminology.decisions import Decision
from termloom.terminology.drafts import DocumentDraft
from termloom.terminology.facts.linker import BLOCK_PREFIX
from termloom.terminology.facts.subject_linker import SubjectLinkResult
from termloom.terminology.link_preparation import LinkPreparer
from termloom.terminology.link_tasks import TaskRunner, run_task_in_process
from termloom.terminology.linking import LinkCache, disable_garbage_collection, link_incrementally
from termloom.terminology.results import LinkReport, ReleasedTerm
from termloom.terminology.seed.vocabulary import load_seed
from termloom.terminology.serialization.blocks import BlockCallback, LinkState
from termloom.terminology.statements.concept_linker import ConceptLinkResult

_ANALYSES_FILE_NAME = "analyses.bin"
_MIN_NEW_ANALYSIS_FRACTION = 0.02
"""With fewer new analyses, a version shares the previous one's file, and the next process repeats them."""
_decode_link_result, _decode_subject = (
    msgpack.Decoder(ConceptLinkResult).decode,
    msgpack.Decoder(SubjectLinkResult).decode,
)


class _LinkingState(Struct, frozen=True):
    """The state of a version needed to build the next: the linker's `memory`, and the line `hashes` of each block."""

    memory: LinkState = field(default_factory=LinkState)
    hashes: dict[str, bytes] = {}
    line_counts: LineCounts = LineCounts.from_blocks(())
    analyses: AnalysisCache = field(default_factory=AnalysisCache)


type _BlockChanges = tuple[list[str], set[int], set[int]]
"""The names of the blocks that differ from the previous version's, and the hashes of the removed and added lines."""


class _LinkedVersion(Struct, frozen=True):
    """A version whose blocks are written: its `inputs`, the `parts` and `counts` of its index, and its `changes`."""

    inputs: BuildInputs
    parts: dict[IndexPart, EncodedPart]
    counts: dict[str, int]
    changes: _BlockChanges


class GraphPublisher:
    """Builder of graph versions. With `keep_cache`, drafts and linking state stay in memory between versions.

    `run_task` runs the stages of linking that can be partitioned.
    `changed_quads` has the triples that the last version added or removed, or None if it was loaded whole.
    """

    def __init__(self, *, keep_cache: bool = False, run_task: TaskRunner = run_task_in_process) -> None:
        self._keep_cache, self._run_task = keep_cache, run_task
        self.changed_quads: list[Quad] | None = None
        self._clear_caches()

    def _clear_caches(self) -> None:
        self._drafts, self._link_cache = DraftCache(), LinkCache(is_reused=self._keep_cache)
        self._states: dict[str, _LinkingState] = {}
        self._preparer = LinkPreparer(self._link_cache.index_builder.name_usage)

    def publish(self, database: Database, current_version: GraphVersion | None = None) -> None:
        """Build a new version if the graph of `database` is outdated. Readers see it once the transaction commits.

        Pass the `current_version` if it is open. Outside a transaction, it is visible on return, and decisions can be
        logged while it is built.
        """
        build_inputs, current_name = _get_build_inputs(database), database.get_state("current")
        if database.get_state("erasure") == "pending":  # A patched version would share files with the erased text.
            self._clear_caches()
            _set_versions(database, self.write_version(database, database.directory, None), ERASED_VERSION)
            return
        with ExitStack() as stack:
            is_verified, previous_name = current_name in self._states, database.get_state("previous")
            previous_version = current_version if is_verified else None
            if not previous_version and (
                previous_version := open_version(database.directory, current_name, verify_all_files=not is_verified)
            ):
                stack.enter_context(closing(previous_version))
            if previous_version:
                if build_inputs.matches_manifest(previous_version.manifest):
                    return
                previous_name = current_name
                if not build_inputs.can_reuse_blocks(previous_version.manifest, database.directory):
                    previous_version = None
            _set_versions(database, self.write_version(database, database.directory, previous_version), previous_name)

    def open_published_version(self, database: Database) -> GraphVersion:
        """Open the current version of `database`, which is first built if it is missing or outdated."""
        if version := open_version(database.directory, database.get_state("current")):
            if _get_build_inputs(database).matches_manifest(version.manifest):
                return version
            version.close()
        self.publish(database)
        return GraphVersion(database.directory, database.get_state("current"))

    def _set_changed_quads(self, quads: list[Quad]) -> None:
        self.changed_quads = quads

    def load_previous_state(self, directory: Path) -> None:
        """Load what `publish` will need of the knowledge base in `directory`, whose writer lock is held.

        Another thread can do so while documents are parsed. It does nothing if the current version cannot be reused.
        """
        with open_for_reading(directory) as database, disable_garbage_collection():
            if version := open_version(directory, database.get_state("current"), verify_all_files=True):
                with closing(version):
                    if _get_build_inputs(database).can_reuse_blocks(version.manifest, directory):
                        self._preparer.analyses = self._load_state(version).analyses
                        decisions = ReviewHistory(database).list_active_decisions()
                        for draft in self._drafts.load_drafts(DocumentCatalog(database), decisions, repair=False):
                            self._link_cache.index_builder.name_usage.add_document(draft)

    def preload_documents(self, database: Database, document_ids: Collection[str]) -> None:
        """Do the part of `publish` that needs only the documents of `database` with `document_ids`.

        A build calls it while its workers parse.
        """
        with disable_garbage_collection():
            self._preparer.add_drafts(self._drafts.preload_drafts(DocumentCatalog(database), document_ids))

    def warm_cache(self, database: Database, version: GraphVersion) -> None:
        """Preload the drafts of `database` and the linking state of `version`, and fill the linker's caches."""
        history, catalog = ReviewHistory(database), DocumentCatalog(database)
        with disable_garbage_collection():
            with database.begin_transaction():
                if not _get_build_inputs(database).matches_manifest(version.manifest):
                    return
                decisions, released = history.list_active_decisions(), history.load_released_terms()
                record_keys = list(catalog.iter_record_keys())
            drafts = self._drafts.load_drafts(catalog, decisions, repair=False)  # A transaction would block commits.
            if record_keys != list(catalog.iter_record_keys()):
                self._drafts = DraftCache()
                return
            state = self._load_state(version)
            link_inputs = drafts, decisions, released
            _, memory = self._link(version.manifest.settings, database.directory, link_inputs, state, lambda *_: None)
            self._states[version.directory.name] = replace(state, memory=memory)

    def write_version(self, database: Database, root_directory: Path, previous_version: GraphVersion | None) -> str:
        """Write a version of `database` under `root_directory`, reusing `previous_version`, and return its name.

        The version is invisible to readers until the database refers to it.
        """
        directory = create_version_directory(root_directory)
        with ExitStack() as stack, disable_garbage_collection():
            if previous_version:
                copy_future = stack.enter_context(ThreadPoolExecutor(1)).submit(copy_graph, directory, previous_version)
                linked = self._write_blocks(database, directory, previous_version, None)
                self.changed_quads, changes = None, linked.changes
                result = patch_graph(
                    directory, copy_future.result(), previous_version, *changes, self._set_changed_quads
                )
                del copy_future  # Oxigraph closes a store with its last reference
            else:
                loader = stack.enter_context(closing(BulkLoader(directory / GRAPH_DIRECTORY)))
                linked = self._write_blocks(database, directory, None, loader)
                with closing(TripleBlockReader(directory)) as reader:
                    self.changed_quads, result = None, (reader.count_lines(), loader.get_result())
        result = result or load_graph(directory)
        finalize_version(directory, linked.inputs, linked.parts, linked.counts, *result, previous_version)
        return directory.name

    def _write_blocks(
        self, database: Database, directory: Path, previous_version: GraphVersion | None, loader: BulkLoader | None
    ) -> _LinkedVersion:
        """Link `database` into the blocks of the version in `directory`, and pass them to any `loader`."""
        history, previous_directory = ReviewHistory(database), previous_version.directory if previous_version else None
        with database.begin_transaction():
            inputs = replace(_get_build_inputs(database), log_position=history.get_position())
            decisions = history.list_active_decisions()
        state = self._load_state(previous_version) if previous_version else _LinkingState()
        state.analyses.merge(self._preparer.analyses)
        self._preparer.analyses = AnalysisCache()
        is_own_version = directory.parent.parent == database.directory
        drafts = self._drafts.load_drafts(DocumentCatalog(database), decisions, repair=is_own_version)
        with closing(TripleBlockWriter(directory, previous_directory, loader.add_block if loader else None)) as writer:
            link_inputs = drafts, decisions, history.load_released_terms()
            report, memory = self._link(inputs.settings, database.directory, link_inputs, state, writer.write_block)
            if loader:
                loader.close_input(writer.list_obsolete_lines)
            writer.finish()
        if not self._keep_cache:  # This takes a while, so it follows the loader's input, and precedes the encoding.
            del drafts, link_inputs
            self._clear_caches()
        if previous_directory and state.analyses.new_fraction < _MIN_NEW_ANALYSIS_FRACTION:
            link_or_copy(previous_directory / _ANALYSES_FILE_NAME, directory / _ANALYSES_FILE_NAME)
        else:
            (directory / _ANALYSES_FILE_NAME).write_bytes(state.analyses.encode())
        parts, counts = encode_report(report)
        parts["memory"] = encode_part(replace(memory, shares={}, subjects={}))
        changes: _BlockChanges = [], set(), set()
        if previous_version:
            line_counts, removed_hashes, added_hashes = state.line_counts.replace_blocks(state.hashes, writer.hashes)
            block_names = [name for name, hashes in writer.hashes.items() if state.hashes.get(name) != hashes]
            changes = block_names, removed_hashes, added_hashes
            if self._keep_cache:
                hashes = state.hashes | writer.hashes
                self._states[directory.name] = _LinkingState(memory, hashes, line_counts, state.analyses)
        elif self._keep_cache:
            with closing(TripleBlockReader(directory)) as reader:
                hashes = reader.read_hashes()
            line_counts = LineCounts.from_blocks(hashes.values())
            self._states[directory.name] = _LinkingState(memory, hashes, line_counts, state.analyses)
        return _LinkedVersion(inputs, parts, counts, changes)

    def _link(
        self,
        encoded_settings: str,
        directory: Path,
        link_inputs: tuple[list[DocumentDraft], list[Decision], list[ReleasedTerm]],
        state: _LinkingState,
        write: BlockCallback,
    ) -> tuple[LinkReport, LinkState]:
        """Link the drafts, decisions and released terms in `link_inputs` for the knowledge base in `directory`."""
        build_settings = settings.decode_settings(encoded_settings, directory)
        with state.analyses.set_active():
            return link_incrementally(
                *link_inputs,
                build_settings.base,
                state.memory,
                write,
                self._link_cache,
                prefer=build_settings.prefer,
                seed=load_seed(build_settings.seed),
                run_task=self._run_task,
            )

    def _load_state(self, version: GraphVersion) -> _LinkingState:
        """Return the linking state of `version`, and evict all others, which are older or were never committed."""
        state = self._states.get(version.directory.name)
        if state is None:
            with closing(TripleBlockReader(version.directory)) as reader:
                metadata, hashes = reader.read_metadata(), reader.read_hashes()
            subjects = {name: _decode_subject(data) for name, data in metadata.items() if name.startswith(BLOCK_PREFIX)}
            shares = {name: _decode_link_result(data) for name, data in metadata.items() if name not in subjects}
            memory = replace(version.read_part("memory", LinkState), shares=shares, subjects=subjects)
            analyses = AnalysisCache((version.directory / _ANALYSES_FILE_NAME).read_bytes())
            state = _LinkingState(memory, hashes, LineCounts.from_blocks(hashes.values()), analyses)
        self._states = {version.directory.name: state}
        return state


def _set_versions(database: Database, current_name: str, previous_name: str) -> None:
    with database.begin_transaction():
        database.set_state("previous", previous_name)
        database.set_state("current", current_name)


def _get_build_inputs(database: Database) -> BuildInputs:
    return BuildInputs(
        database.get_state("revision"), fingerprints.compute_linking_fingerprint(), database.get_state("settings")
    )
