"""The stored graphs of releases. One that was made under the placeholder base IRI follows a later, real base."""

from collections.abc import Iterator
from compression import zstd
from io import BytesIO

from pyoxigraph import RdfFormat, Store

from termloom.storage import settings
from termloom.storage.database import Database
from termloom.storage.history import ReviewHistory
from termloom.terminology.vocabulary import BASE


def iter_release_lines(database: Database, name: str) -> Iterator[bytes]:
    """Yield the N-Triples lines of the release `name` in `database`."""
    with zstd.open(BytesIO(ReviewHistory(database).load_release_triples(name) or b"")) as lines:
        yield from lines


def is_base_released(database: Database, base: str) -> bool:
    """Return whether a release in `database` has IRIs under `base`. Those under the placeholder do not count."""
    scheme = f"<{base}scheme> ".encode()
    return base != BASE and any(
        scheme in line
        for release in ReviewHistory(database).list_releases()
        for line in iter_release_lines(database, release.name)
    )


def load_release_graph(database: Database, name: str) -> Store:
    """Return the graph of the release `name`, with its placeholder IRIs moved to the base IRI of `database`."""
    base = settings.decode_settings(database.get_state("settings"), database.directory).base
    triples = zstd.decompress(ReviewHistory(database).load_release_triples(name) or b"")
    store = Store()
    store.bulk_load(triples.replace(f"<{BASE}".encode(), f"<{base}".encode()), RdfFormat.N_TRIPLES, lenient=True)
    return store
