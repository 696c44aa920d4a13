"""Assembly of concepts from unordered rows in several files. Rows are sorted on disk to bound memory use."""

import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from enum import IntEnum
from itertools import groupby
from operator import itemgetter

from termloom.core.errors import ReadError
from termloom.targets.identifiers import NAMESPACES
from termloom.targets.records import Synonym, TargetConcept
from termloom.targets.relations import normalize_links


class FactKind(IntEnum):
    """The kind of a fact. The first kinds are names, in order of preference as the label."""

    PREFERRED = 0
    FALLBACK = 1
    FULL = 2
    SYNONYM = 3
    LAY = 4
    DISPARAGED = 5
    DEFINITION = 6
    PARENT = 7
    XREF = 8
    TYPE = 9
    RETIRED = 10
    LINK = 11


ConceptFact = tuple[str, int, str]
"""A concept's code, a `FactKind` and its value. That of a `LINK` is another code, a space and the relation."""

_KIND_COUNT = len(FactKind)
_MAX_INITIALISM_LENGTH = 6
_INITIAL = re.compile(r"(?<![\w'])(?!(?:of|and|the|in|with)\b)\w")


@contextmanager
def open_temporary_database() -> Iterator[sqlite3.Connection]:
    """Yield a private SQLite database that is deleted on exit. Raises `ReadError` if SQLite fails."""
    try:
        with closing(sqlite3.connect("")) as database:
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -100000")
            yield database
    except sqlite3.OperationalError as error:
        raise ReadError(f"cannot be sorted in the temporary directory: {error}. Set TMPDIR to change it") from error


def assemble_concepts(
    facts: Iterable[ConceptFact], prefix: str, types: frozenset[str] = frozenset()
) -> Iterator[TargetConcept]:
    """Yield a concept, with the CURIE `prefix`, for each code in `facts` that has a name.

    If `types` are given, in lower case, only concepts with one of those semantic types are included.
    """
    with open_temporary_database() as database:
        database.execute("CREATE TABLE facts (code TEXT, kind INTEGER, value TEXT)")
        database.executemany("INSERT INTO facts VALUES (?, ?, ?)", facts)
        for code, group in groupby(database.execute("SELECT * FROM facts ORDER BY 1, 2, 3"), itemgetter(0)):
            values: list[list[str]] = [[] for _ in range(_KIND_COUNT)]
            for _, kind, value in group:
                values[kind].append(" ".join(value.split()))
            if not types or not types.isdisjoint(map(str.lower, values[FactKind.TYPE])):
                yield from _build_concept(prefix, code, values)


def _find_initialisms(names: Collection[str]) -> list[str]:
    """Return the `names` that abbreviate another. CHV and UMLS may write them like words: *sad*, *cold*."""
    short_names = [name for name in names if 1 < len(name) <= _MAX_INITIALISM_LENGTH and name.isalpha()]
    initials = {"".join(_INITIAL.findall(name.lower())) for name in names} if short_names else ()
    return [name for name in short_names if name.lower() in initials]


def _build_concept(prefix: str, code: str, values: list[list[str]]) -> Iterator[TargetConcept]:
    preferred, fallback, full, plain_synonyms, lay, disparaged, definitions, parents, xrefs, _, retired, link_values = (
        values
    )
    pairs = (link.partition(" ") for link in link_values)
    names = {text: Synonym(text) for text in (*preferred, *fallback, *full, *plain_synonyms)}
    for text in lay:
        names.setdefault(text, Synonym(text, "exact", "layperson"))
    for text in disparaged:
        names.setdefault(text, Synonym(text, "related", "disparaged"))
    names.pop("", None)
    for text in _find_initialisms(names):
        names[text] = Synonym(text, names[text].scope, "abbreviation")
    if names:
        label, *synonyms = names.values()
        yield TargetConcept(
            id=f"{prefix}:{code}",
            label=label.text,
            synonyms=tuple(synonyms),
            definition=definitions[0] if definitions else "",
            parents=tuple(f"{prefix}:{parent}" for parent in dict.fromkeys(parents) if parent != code),
            xrefs=tuple(dict.fromkeys(xrefs)),
            iri=NAMESPACES[prefix] + code,
            obsolete=bool(retired),
            links=normalize_links((relation, f"{prefix}:{other}") for other, _, relation in pairs if other != code),
        )
