"""Named releases, which keep IRIs stable, and differences between versions."""

from contextlib import ExitStack, closing
from pathlib import Path

from pyoxigraph import Store

from termloom.core.compression import compress_bytes
from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import StrPath
from termloom.storage.current_version import has_pending_decisions, open_current_version
from termloom.storage.database import DATABASE_FILE_NAME, open_for_reading
from termloom.storage.history import Release, ReviewHistory
from termloom.storage.release_graphs import load_release_graph
from termloom.storage.term_diff import diff_terms
from termloom.storage.versions import open_version
from termloom.storage.write_access import open_for_writing
from termloom.terminology.results import ReleasedTerm, TermDifference

CURRENT, PREVIOUS = "current", "previous"


def release(name: str, kb: StrPath = "terminology") -> Release:
    """Store the current version of `kb` as the release `name`, and return the release.

    From then on, each of its terms keeps its IRI or is deprecated. Raises `UsageError` if `name` is invalid,
    and `TermloomError` if the last build was interrupted.
    """
    directory, name = Path(kb), name.strip()
    if name in ("", CURRENT, PREVIOUS) or not name.isprintable():
        raise UsageError(f"{name!r} cannot name a release. Choose a name such as 1.0 or 2025-03.")
    open_current_version(directory).close()  # publishes pending decisions
    with (
        open_for_writing(directory) as database,
        closing(open_current_version(directory, wait=False)) as version,
        database.begin_transaction(),
    ):
        if has_pending_decisions(database, version):
            raise TermloomError(f"{directory}: a decision is being published. Try again when it has been.")
        if version.manifest.revision != database.get_state("revision"):
            raise TermloomError(f"{directory}: a build was stopped. Finish it with `termloom build`, then release.")
        triples = b"".join(compress_bytes(chunk) for chunk in version.iter_linked_triples())
        return ReviewHistory(database).add_release(name, version.read_part("terms", list[ReleasedTerm]), triples)


def diff(old: str | None = None, new: str = CURRENT, kb: StrPath = "terminology") -> list[TermDifference]:
    """Return the differences from version `old` to version `new` of `kb`.

    Each is a release name, `current`, `previous` (before the last change) or another knowledge base's
    directory; anything else raises `UsageError`. `old` defaults to the last release, or else `previous`.
    """
    directory = Path(kb)
    with open_for_reading(directory) as database, ExitStack() as stack:
        history = ReviewHistory(database)
        release_names = [stored_release.name for stored_release in history.list_releases()]

        def load_graph(name: str) -> Store:
            if name in release_names:
                return load_release_graph(database, name)
            if name == PREVIOUS:
                if not database.get_state("previous"):
                    return Store()
                if not (version := open_version(directory, database.get_state("previous"))):
                    raise TermloomError(
                        f"{directory}: the previous version is no longer there. `remove` and `--prune` erase it; "
                        "only releases are kept."
                    )
            elif name == CURRENT or (Path(name) / DATABASE_FILE_NAME).is_file():
                version = open_current_version(directory if name == CURRENT else Path(name))
            else:
                valid_names = ", ".join([*release_names, PREVIOUS, CURRENT])
                raise UsageError(
                    f"{name}: no such version. Give one of {valid_names}, or another knowledge base's folder."
                )
            return stack.enter_context(closing(version)).graph

        return diff_terms(load_graph(old or [PREVIOUS, *release_names][-1]), load_graph(new))
