"""Glossaries in JSON: objects whose keys are the column names of a glossary, or a map from terms to definitions."""

import re
from collections.abc import Iterator
from functools import lru_cache

from termloom.corpus.layout import TextPart
from termloom.corpus.tables import TableHeader, find_header, infer_header, iter_entry_parts

_MAX_SEARCH_DEPTH = 6
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TEXT_KEYS = ("en", "text", "value", "@value", "definition", "name", "label")
_DOCUMENT_KEYS = frozenset("id title url body content abstract summary name message error type question".split())


def find_entry_parts(value: object) -> list[TextPart] | None:
    """Return the parts of the glossary entries in the JSON `value`, or None if it has no entry object."""
    entries = list(_iter_entries(value, None, 0))
    return [part for entry, header in entries for part in _iter_parts(entry, header)] if entries else None


def find_map_parts(value: object) -> list[TextPart] | None:
    """Return the parts of the JSON `value` if it maps terms to phrases, perhaps inside one wrapper, or else None."""
    if isinstance(value, dict) and len(value) == 1:
        value = next(iter(value.values()))
    if not isinstance(value, dict) or len(value) < 2 or not all(isinstance(text, str) for text in value.values()):
        return None
    if 2 * len(_DOCUMENT_KEYS.intersection(map(str.lower, value))) >= min(len(value), 5):
        return None
    rows = list(value.items())
    return list(iter_entry_parts(rows, header)) if (header := infer_header(rows)) else None


def _iter_entries(value: object, key: str | None, depth: int) -> Iterator[tuple[list[object], TableHeader]]:
    """Yield the values and header of each entry object in `value`, which its parent holds under `key`."""
    if isinstance(value, list) and depth < _MAX_SEARCH_DEPTH:
        for item in value:
            yield from _iter_entries(item, None, depth + 1)
    elif isinstance(value, dict) and depth < _MAX_SEARCH_DEPTH:
        header = _find_key_header(tuple(value), False)
        nested_entries = [entry for name, item in value.items() for entry in _iter_entries(item, name, depth + 1)]
        if header and _find_key_header(tuple(value), True) and _list_texts(list(value.values())[header.term]):
            yield list(value.values()), header
        elif nested_entries:  # the name and description of a wrapper are no entry
            yield from nested_entries
        elif header:
            yield list(value.values()), header
        elif key and (header := _find_key_header((*value, "term"), True)):
            yield [*value.values(), key], header


@lru_cache(maxsize=64)
def _find_key_header(keys: tuple[str, ...], strict: bool) -> TableHeader | None:
    header = find_header([[_CAMEL_CASE_BOUNDARY.sub(" ", key) for key in keys]], strict=strict)
    return header._replace(row=-1) if header else None


def _iter_parts(values: list[object], header: TableHeader) -> Iterator[TextPart]:
    row = ["".join(f"{text};" for text in _list_texts(value)) if isinstance(value, list) else "" for value in values]
    for column in header.synonyms:
        row[column] = row[column] or "".join(_list_texts(values[column]))
    row[header.term] = "; ".join(_list_texts(values[header.term]))
    first_definition, *other_definitions = _list_texts(values[header.definition]) or [""]
    row[header.definition] = first_definition
    yield from iter_entry_parts([row], header)
    if row[header.term] and first_definition:
        yield from (TextPart("description", definition) for definition in other_definitions)


def _list_texts(value: object) -> list[str]:
    """Return the strings in `value`: a string, an object with one of `_TEXT_KEYS`, or a list of those."""
    items = value if isinstance(value, list) else [value]
    texts = (next(filter(None, map(item.get, _TEXT_KEYS)), "") if isinstance(item, dict) else item for item in items)
    return [text for text in texts if isinstance(text, str) and text.strip()]
