"""Reader of JSON Lines and JSON: objects with `text` and optional `id`, `title` and `url`, or a glossary."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import msgspec

from termloom.core.errors import ReadError
from termloom.corpus.document import Document, Unreadable, compute_content_id
from termloom.corpus.formats.json_glossary import find_entry_parts, find_map_parts
from termloom.corpus.layout import TextPart, assemble_document, parse_text_document
from termloom.corpus.markup import has_html_blocks
from termloom.corpus.streams import (
    BINARY_DATA_MESSAGE,
    MAX_TEXT_BYTES,
    MB,
    EmptyInputError,
    decode_head,
    decode_text,
    peek_bytes,
    read_lines,
)

_MAX_CONSECUTIVE_FAILURES = 1000
_IGNORED_LINE = re.compile(rb"\s*(?:$|```|//|#)")
_MULTILINE_JSON_START = re.compile(rb"\s*+(?:\[\s*\{|[\[{](?:.{0,200}[\[{])?\s*$)")


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document | Unreadable]:
    """Yield a document or an `Unreadable` for each record in `stream`. `name` prefixes generated ids.

    All glossary entries form one last document, with the id `name`.
    Raises `ReadError` for binary data, or after `_MAX_CONSECUTIVE_FAILURES` invalid records in a row.
    """
    head, stream = peek_bytes(stream, 1024)
    if re.search("[\0-\x08]", start := decode_head(head)) and not start.startswith('{"'):
        raise ReadError(BINARY_DATA_MESSAGE)
    records = _iter_records(read_lines(stream))
    first_records = list(islice(records, 2))
    glossary_parts: list[TextPart] = []
    failure_count = glossary_bytes = 0
    for position, record in chain(first_records, records):
        try:
            value = _parse_json(decode_text(record))
            if (parts := _find_glossary_parts(value, is_only_record=len(first_records) == 1)) is None:
                yield _build_document(value, name)
            elif not parts:
                raise EmptyInputError("empty glossary entry: it lacks a term or a definition")
            else:
                glossary_parts += parts
                glossary_bytes += len(record)
            failure_count = 0
        except ReadError as error:
            yield Unreadable(position, str(error), is_empty=isinstance(error, EmptyInputError))
            if (failure_count := failure_count + 1) == _MAX_CONSECUTIVE_FAILURES:
                raise ReadError(f"stopped after {_MAX_CONSECUTIVE_FAILURES} bad lines in a row") from error
        if glossary_bytes > MAX_TEXT_BYTES:
            raise ReadError(f"too large: the limit for a glossary is {MAX_TEXT_BYTES // MB} MB. Split the file")
    if glossary_parts:
        yield assemble_document(name, glossary_parts)


def _find_glossary_parts(value: object, *, is_only_record: bool) -> list[TextPart] | None:
    """Return the glossary parts in the record `value`, or None if it is no glossary."""
    if isinstance(value, dict) and any(key.strip().lower() == "text" for key in value):
        return None
    parts = find_entry_parts(value)
    return find_map_parts(value) if parts is None and is_only_record else parts


def _iter_records(lines: Iterator[bytes]) -> Iterator[tuple[str, bytes]]:
    data_lines = ((number, line) for number, line in enumerate(lines, 1) if not _IGNORED_LINE.match(line))
    if (first := next(data_lines, None)) is None:
        return
    if not _MULTILINE_JSON_START.match(first[1]):
        yield from ((f"line {number}", line) for number, line in chain([first], data_lines))
        return
    buffer = bytearray()
    for _, line in chain([first], data_lines):
        buffer += line
        if len(buffer) > MAX_TEXT_BYTES:
            raise ReadError(
                f"too large: the limit for a JSON array is {MAX_TEXT_BYTES // MB} MB. Write an object a line"
            )
    records = _parse_json(decode_text(bytes(buffer)), list[msgspec.Raw]) if first[1].lstrip()[:1] == b"[" else [buffer]
    yield from ((f"record {number}", bytes(record)) for number, record in enumerate(records, 1))


def _parse_json(json: str, type: Any = Any) -> Any:
    try:
        return msgspec.json.decode(json, type=type)
    except RecursionError as error:
        raise ReadError("JSON nested too deeply") from error
    except msgspec.DecodeError as error:
        raise ReadError(f"not valid JSON: {str(error).removeprefix('JSON is malformed: ').lower()}") from error


def _build_document(record: object, name: str) -> Document:
    if not isinstance(record, dict):
        raise ReadError('not a JSON object with a "text" field')
    fields = {key.strip().lower(): value for key, value in record.items()} | record
    if not isinstance(text := fields.get("text"), str):
        raise ReadError('"text" is not a string' if "text" in fields else 'no "text" field')
    if not text.strip():
        raise EmptyInputError('"text" is empty')
    id, title, url = (_get_optional_field(fields, key) for key in ("id", "title", "url"))
    id = id or compute_content_id(name, text, title, url)
    if has_html_blocks(text):
        from termloom.corpus.formats.html import parse_html_parts

        document = assemble_document(id, parse_html_parts(text), title, url)
        return msgspec.structs.replace(document, title=title or document.title)
    return parse_text_document(id, text, title, url)


def _get_optional_field(fields: dict[str, object], key: str) -> str:
    value = fields.get(key)
    if isinstance(value, list | dict | bool):
        raise ReadError(f'"{key}" is not a string or a number')
    return "" if value is None else str(value).strip()
