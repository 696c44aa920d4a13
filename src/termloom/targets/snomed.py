"""Reader of SNOMED CT in Release Format 2: a Snapshot or a Full release, with any extensions beside it.

In both, the latest row of each component is selected first, and only then tested for being active.
"""

import re
import sqlite3
from collections.abc import Iterator
from operator import itemgetter

from termloom.core.errors import ReadError
from termloom.targets.facts import ConceptFact, FactKind, assemble_concepts, open_temporary_database
from termloom.targets.records import Filters, TargetConcept
from termloom.targets.releases import ReleaseFile, filter_by_name, read_rows

DESCRIPTION_FILE_PATTERN = r"x?sct2_Description_.*\.txt"

_FULL_NAME, _DEFINITION, _PREFERRED = "900000000000003001", "900000000000550004", "900000000000548007"
_US_ENGLISH, _IS_A = "900000000000509007", "116680003"
_TAG = re.compile(r"\s\(([^()]++)\)$")
# For each table: how its files' names start, how many columns they have, and the columns kept.
_TABLES = {
    "concepts": ("sct2_Concept_", 5, {}),
    "descriptions": ("sct2_(?:Description|TextDefinition)_", 9, {"concept": 4, "language": 5, "type": 6, "term": 7}),
    "relationships": ("sct2_Relationship_", 10, {"source": 4, "destination": 5, "type": 7}),
    "acceptances": ("der2_cRefset_Language", 7, {"refset": 4, "description": 5, "acceptability": 6}),
}
_NAMES_SQL = f"""
    SELECT concept, type, term, (
        SELECT max(refset = '{_US_ENGLISH}') FROM acceptances
        WHERE description = descriptions.id AND active = '1' AND acceptability = '{_PREFERRED}'
    )
    FROM descriptions WHERE active = '1' AND language = 'en' AND concept IN (SELECT id FROM concepts)
"""


def read_concepts(members: list[ReleaseFile], filters: Filters) -> Iterator[TargetConcept]:
    """Return the concepts of the release files `members` that pass `filters`. Raises `ReadError` if damaged.

    A concept's semantic types are the tags that end its fully specified names, such as `disorder`.
    """
    release_type = "Snapshot" if filter_by_name(members, r"x?sct2_Description_.*Snapshot.*\.txt") else "Full"
    files = {
        table: filter_by_name(members, rf"x?{name_prefix}.*{release_type}.*\.txt")
        for table, (name_prefix, _, _) in _TABLES.items()
    }
    if not (files["concepts"] and files["descriptions"]):
        raise ReadError(
            "SNOMED CT needs the Concept and Description files of a Snapshot or Full. Give the whole folder"
        )
    tags = frozenset(map(str.lower, filters.semantic_types))
    return assemble_concepts(_iter_facts(files, set(tags)), "SCTID", tags)


def _iter_facts(files: dict[str, list[ReleaseFile]], unseen_tags: set[str]) -> Iterator[ConceptFact]:
    with open_temporary_database() as database:
        for table, members in files.items():
            _load_table(database, table, members)
        database.execute("CREATE INDEX accepted ON acceptances (description)")
        for concept, kind, term, is_us_preferred in database.execute(_NAMES_SQL):
            if kind == _FULL_NAME:
                yield concept, FactKind.FULL, _TAG.sub("", term)
                for tag in _TAG.findall(term):
                    unseen_tags.discard(tag.lower())
                    yield concept, FactKind.TYPE, tag
            elif kind == _DEFINITION:
                yield concept, FactKind.DEFINITION, term
            else:
                yield (
                    concept,
                    {1: FactKind.PREFERRED, 0: FactKind.FALLBACK, None: FactKind.SYNONYM}[is_us_preferred],
                    term,
                )
        if unseen_tags:
            raise ReadError(f"no concept has the semantic tag {', '.join(sorted(unseen_tags))}")
        parents_sql = "SELECT source, ?, destination FROM relationships WHERE active = '1' AND type = ?"
        yield from database.execute(parents_sql, (FactKind.PARENT, _IS_A))
        yield from _iter_attribute_facts(database)
        yield from database.execute("SELECT id, ?, '' FROM concepts WHERE active != '1'", (FactKind.RETIRED,))


def _iter_attribute_facts(database: sqlite3.Connection) -> Iterator[ConceptFact]:
    """Yield a link for each attribute, such as *finding site*, named by the attribute concept's description."""
    names_sql = (
        "SELECT concept, term FROM descriptions WHERE active = '1' AND language = 'en' AND type = ? AND concept IN"
    )
    rows = database.execute(f"{names_sql} (SELECT type FROM relationships)", (_FULL_NAME,))
    names = {code: _TAG.sub("", term) for code, term in rows}
    attributes_sql = "SELECT source, destination, type FROM relationships WHERE active = '1' AND type != ?"
    for source, destination, kind in database.execute(attributes_sql, (_IS_A,)):
        yield source, FactKind.LINK, f"{destination} {names.get(kind, f'SCTID:{kind}')}"


def _load_table(database: sqlite3.Connection, table: str, members: list[ReleaseFile]) -> None:
    _, column_count, selected_columns = _TABLES[table]
    columns = {"time": 1, "active": 2, **selected_columns}
    database.execute(f"CREATE TABLE {table} (id PRIMARY KEY, {', '.join(columns)})")
    upsert_sql = (
        f"INSERT INTO {table} VALUES (?{', ?' * len(columns)}) ON CONFLICT DO UPDATE "
        f"SET {', '.join(f'{name} = excluded.{name}' for name in columns)} WHERE excluded.time > time"
    )
    select_fields = itemgetter(0, *columns.values())
    for member in members:
        database.executemany(
            upsert_sql, (select_fields(row) for row in read_rows(member, "\t", column_count) if row[0] != "id")
        )
    codes = " || ".join(name for name in columns if name not in ("language", "term"))
    damaged_rows_sql = f"SELECT id FROM {table} WHERE active NOT IN ('0', '1') OR {codes} GLOB '*[^0-9]*'"
    if row := database.execute(
        damaged_rows_sql + "".join(f" OR {name} = ''" for name in selected_columns if name != "term")
    ).fetchone():
        raise ReadError(
            f"damaged: among the {table}, {row[0]!r:.50} has a code or date that is not a whole number, as when a "
            "spreadsheet has saved it. Use the files as they were published"
        )
