"""Streaming reader of OBO 1.2 and 1.4."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import itemgetter
from typing import BinaryIO

import msgspec

from termloom.core.errors import ReadError
from termloom.corpus.streams import decode_text, read_lines
from termloom.targets.facts import open_temporary_database
from termloom.targets.records import OBO, Synonym, SynonymScope, TargetConcept, normalize_synonym_type
from termloom.targets.relations import ISA, normalize_links

_SCOPES: dict[str, SynonymScope] = {"EXACT": "exact", "BROAD": "broad", "NARROW": "narrow", "RELATED": "related"}
_LEGACY_SYNONYM_TAGS = {f"{scope}_synonym": scope for scope in _SCOPES.values()}
_QUOTED_TAGS = {"def", "synonym", *_LEGACY_SYNONYM_TAGS}
_TAGS = {"id", "name", "is_a", "xref", "is_obsolete", "relationship", "intersection_of", *_QUOTED_TAGS}
_STANZA = re.compile(r"\[(Term|Typedef|Instance|Annotation)\]\s*+(?:!|$)", re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"([^[{!]*)')
# Real files have bare braces and marks in names, so only `{key=` opens qualifiers and only ` !` a comment.
_TRAILER = re.compile(r'\s[!{"]')
_NAME_TRAILER = re.compile(r"\s(?:!|\{[\w:/.#-]+ ?=)")
_ID_SPACE = re.compile(r"idspace:\s*(\S+)\s+(\S+)")
_SYNONYM_TYPE = re.compile(r'synonymtypedef:\s*(\S+)\s+"([^"]*)"\s*(\w*)')
_GCI_QUALIFIER = re.compile(r"[{,]\s*gci_relation\s*=")  # the link holds only in a context, such as one species
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}


@dataclass
class _Header:
    """The declarations of a file: the namespace of each prefix, and the name and default scope of each synonym type."""

    id_spaces: dict[str, str] = field(default_factory=dict)
    synonym_types: dict[str, tuple[str, SynonymScope | None]] = field(default_factory=dict)


def read_concepts(stream: BinaryIO) -> Iterator[TargetConcept]:
    """Yield the concepts of the OBO file in `stream`, merging stanzas with one id. Raises `ReadError` if damaged."""
    header, decode = _Header(), msgspec.msgpack.Decoder(dict[str, list[str]]).decode
    with open_temporary_database() as database:
        database.execute("CREATE TABLE stanzas (id TEXT, line INTEGER, tags BLOB)")
        database.executemany(
            "INSERT INTO stanzas VALUES (?, ?, ?)",
            (
                (_parse_unquoted("".join(stanza["id"])), line_number, msgspec.msgpack.encode(stanza))
                for line_number, stanza in _iter_term_stanzas(stream, header)
            ),
        )
        rows = database.execute(
            "SELECT min(line) OVER (PARTITION BY coalesce(nullif(id, ''), line)) AS first_line, id, tags "
            "FROM stanzas ORDER BY first_line, line"
        )
        for (line_number, id), group in groupby(rows, itemgetter(0, 1)):
            merged: defaultdict[str, list[str]] = defaultdict(list)
            for *_, tags in group:
                for tag, values in decode(tags).items():
                    merged[tag] += values
            yield from _build_concept(id, merged, header, line_number)


def _iter_term_stanzas(stream: BinaryIO, header: _Header) -> Iterator[tuple[int, dict[str, list[str]]]]:
    """Yield the line number and the values by tag of each `[Term]` in `stream`, and fill `header`.

    A missing `[Term]` line raises `ReadError`, since it would give one concept the names and parents of the next.
    """
    stanza: defaultdict[str, list[str]] = defaultdict(list)
    stanza_type, start_line = "", 0
    for line_number, line in enumerate(chain(map(decode_text, read_lines(stream)), ["[Typedef]"]), 1):
        line = line.strip().replace("\N{NO-BREAK SPACE}", " ")
        if line.startswith("["):
            if stanza_type == "Term":
                yield start_line, stanza
            if not (opening := _STANZA.match(line)):
                raise ReadError(f"damaged: line {line_number} is not [Term], [Typedef] or [Instance]")
            stanza, stanza_type, start_line = defaultdict(list), opening[1].title(), line_number
            continue
        tag, _, value = line.partition(":")
        if (tag := tag.rstrip().lower()) in _TAGS:
            value = value.lstrip()
            if tag == "id" and (stanza["id"] or not stanza_type):
                raise ReadError(f"damaged: the id on line {line_number} has no [Term] line of its own")
            if tag in _QUOTED_TAGS and stanza_type == "Term" and not _QUOTED.match(value):
                raise ReadError(f"truncated or damaged: the {tag} on line {line_number} is not in quotes")
            if not (tag in ("is_a", "relationship") and _GCI_QUALIFIER.search(value)):
                stanza[tag].append(value)
        elif not stanza_type and (id_space := _ID_SPACE.match(line)):
            header.id_spaces[id_space[1]] = id_space[2]
        elif not stanza_type and (declaration := _SYNONYM_TYPE.match(line)):
            name, description, scope = declaration.groups()
            header.synonym_types[name] = normalize_synonym_type(name, description), _SCOPES.get(scope.upper())


def _build_concept(
    id: str, stanza: defaultdict[str, list[str]], header: _Header, line_number: int
) -> Iterator[TargetConcept]:
    """Yield the concept of `stanza`, unless it has no name and so only mentions a term of another ontology."""
    label, *other_names = dict.fromkeys(_parse_unquoted(value, _NAME_TRAILER) for value in stanza["name"] or [""])
    if not label:
        return
    if not id:
        raise ReadError(f"damaged: the term on line {line_number} has no id")
    (prefix, _, local), id_spaces = id.partition(":"), header.id_spaces
    synonyms = [_parse_synonym(value, None, header) for value in stanza["synonym"]]
    synonyms += [
        _parse_synonym(value, scope, header)
        for tag, scope in _LEGACY_SYNONYM_TAGS.items()
        for value in stanza.get(tag, ())
    ]
    synonyms += [Synonym(name, "related") for name in other_names]
    yield TargetConcept(
        id=id,
        label=label,
        synonyms=tuple(synonym for synonym in dict.fromkeys(synonyms) if synonym.text),
        definition=_parse_quoted(stanza["def"][0])[0] if stanza["def"] else "",
        parents=tuple(filter(None, dict.fromkeys(map(_parse_unquoted, stanza["is_a"])))),
        xrefs=tuple(filter(None, dict.fromkeys(map(_parse_unquoted, stanza["xref"])))),
        iri=id if "://" in id else id_spaces[prefix] + local if prefix in id_spaces else OBO + id.replace(":", "_", 1),
        obsolete=any(_parse_unquoted(value).lower() == "true" for value in stanza["is_obsolete"]),
        links=normalize_links(_iter_relation_pairs(stanza["relationship"] + stanza["intersection_of"])),
    )


def _iter_relation_pairs(values: list[str]) -> Iterator[tuple[str, str]]:
    """Yield (relation, id) for `values`. In a logical definition, an id without a relation is the genus."""
    for value in values:
        match _parse_unquoted(value).split():
            case [genus]:
                yield ISA, genus
            case [relation, filler]:
                yield relation, filler


def _parse_synonym(value: str, scope: SynonymScope | None, header: _Header) -> Synonym:
    text, words = _parse_quoted(value)
    if words and words[0].upper() in _SCOPES:
        scope = _SCOPES[words.pop(0).upper()]
    type_id = words[0] if words else ""
    type_name, default_scope = header.synonym_types.get(type_id) or (type_id and normalize_synonym_type(type_id), None)
    return Synonym(text, scope or default_scope or "related", type_name)


def _parse_quoted(value: str) -> tuple[str, list[str]]:
    """Return the quoted text of `value`, and the words between it and its references."""
    match = _QUOTED.match(value)
    assert match is not None
    return _unescape_text(match[1]), match[2].split()


def _parse_unquoted(value: str, trailer: re.Pattern[str] = _TRAILER) -> str:
    return _unescape_text(trailer.split(value, 1)[0])


def _unescape_text(text: str) -> str:
    return (_ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), text) if "\\" in text else text).strip()
