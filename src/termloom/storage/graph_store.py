"""A version's Oxigraph store: bulk-loaded from its triple blocks, or patched from the previous version."""

import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, Store, parse

from termloom.storage.bulk_loading import BulkLoader
from termloom.storage.direct_relations import derive_relations
from termloom.storage.triple_blocks import TripleBlockReader
from termloom.storage.versions import GRAPH_DIRECTORY, GraphVersion

_MAX_PATCH_FRACTION = 0.1
"""Fraction of changed triples above which a bulk load is faster than a patch."""


def load_graph(directory: Path) -> tuple[int, list[str]]:
    """Bulk-load the triple blocks of the version in `directory` into a new store.

    Return the number of triples in the blocks, and the N-Triples lines of the direct relations.
    """
    shutil.rmtree(directory / GRAPH_DIRECTORY, ignore_errors=True)  # A copy may have been made for a patch.
    with closing(TripleBlockReader(directory)) as reader, closing(BulkLoader(directory / GRAPH_DIRECTORY)) as loader:
        for block in reader.iter_blocks():
            loader.add_block(block)
        loader.close_input()
        return reader.count_lines(), loader.get_result()


def copy_graph(directory: Path, previous_version: GraphVersion) -> Store:
    """Return a hard-linked copy, in `directory`, of the store of `previous_version`. This is I/O-bound."""
    previous_version.graph.backup(directory / GRAPH_DIRECTORY)
    return Store(directory / GRAPH_DIRECTORY)


def patch_graph(
    directory: Path,
    store: Store,
    previous_version: GraphVersion,
    changed_block_names: list[str],
    removed_hashes: set[int],
    added_hashes: set[int],
    on_patch: Callable[[list[Quad]], None],
) -> tuple[int, list[str]] | None:
    """Patch `store`, which `copy_graph` copied from `previous_version`, to match the blocks in `directory`.

    The lines with `removed_hashes` and `added_hashes` are in the old and the new blocks of `changed_block_names`.
    Return the same pair as `load_graph`, or None if too many triples changed for a patch.
    `on_patch` receives the removed and added triples.
    """
    if len(removed_hashes) + len(added_hashes) > _MAX_PATCH_FRACTION * previous_version.manifest.linked:
        return None
    removed, added = (
        _read_quads(previous_version.directory, changed_block_names, removed_hashes),
        _read_quads(directory, changed_block_names, added_hashes),
    )
    for quad in removed:
        store.remove(quad)
    store.extend(added)
    on_patch(removed + added)
    relations = derive_relations(store, removed + added, previous_version.read_part("relations", list[str]))
    store.flush()
    return previous_version.manifest.linked - len(removed_hashes) + len(added_hashes), relations


def _read_quads(directory: Path, block_names: list[str], line_hashes: set[int]) -> list[Quad]:
    with closing(TripleBlockReader(directory)) as reader:
        return list(parse(b"\n".join(reader.find_lines(block_names, line_hashes)), RdfFormat.N_TRIPLES, lenient=True))
