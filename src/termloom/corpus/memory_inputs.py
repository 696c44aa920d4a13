"""Inputs that are Python objects and not paths: records, data frames and open streams."""

import io
import json
import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, BinaryIO, cast

from msgspec.structs import replace

from termloom.core.errors import ReadError, UsageError
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.listing import SourceFile

type Inputs = str | os.PathLike[str] | Iterable[Any]
"""A path, a record, a data frame or an open stream, or an iterable of paths or of records."""

_RECORD_FIELDS = ("text", "id", "title", "url", "term", "definition")
_ROW_METHODS = ("to_dicts", "to_pylist")
"""The methods that return the rows of a Polars data frame and of an Arrow table."""


def normalize_inputs(inputs: Inputs) -> list[str | Path | SourceFile]:
    """Return the paths in `inputs`, and a `SourceFile` for its records and for each of its streams.

    An iterator that starts with a record is consumed only when that `SourceFile` is read. Raises `UsageError` if
    `inputs` is of none of the types that `Inputs` describes.
    """
    if (rows := get_frame_rows(inputs)) is not None:
        inputs = rows
    is_single = _is_path(inputs) or is_stream(inputs) or isinstance(inputs, Mapping) or hasattr(inputs, "text")
    if not is_single and (isinstance(inputs, bytes) or not isinstance(inputs, Iterable)):
        raise UsageError(f"`inputs` must be paths, records, a data frame or a stream, not {type(inputs).__name__}.")
    items: Iterable[Any] = [inputs] if is_single else cast(Iterable[Any], inputs)
    if not isinstance(items, Collection):
        head = list(islice(items := iter(items), 1))
        items = chain(head, items)
        if head and not _is_path(head[0]) and not is_stream(head[0]):
            return [SourceFile("records", None, "records", records=items)]
    sources, records = list[str | Path | SourceFile](), []
    for item in items:
        if isinstance(item, SourceFile):
            sources.append(item)
        elif _is_path(item):
            sources.append(os.fspath(item))
        elif is_stream(item):
            name = get_stream_name(item)
            sources.append(SourceFile(name, None, name, stream=item))
        else:
            records.append(item)
    return [*sources, SourceFile("records", None, "records", records=records)] if records else sources


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_stream(value: object) -> bool:
    """Return whether `value` is an open file or another readable stream."""
    return callable(getattr(value, "read", None))


def get_stream_name(stream: object) -> str:
    """Return the base name of the file that `stream` reads, which indicates its format, or `stream` if it has none."""
    name = getattr(stream, "name", None)
    return Path(name).name if isinstance(name, str | Path) and Path(name).suffix else "stream"


def to_binary_stream(stream: Any) -> BinaryIO:
    """Return a buffered binary stream of the rest of `stream`, with text as UTF-8. Raises `ReadError` on failure."""
    try:
        if isinstance(stream.read(0), str):
            return io.BytesIO(stream.read().encode())
        chunks = iter(lambda: stream.read(io.DEFAULT_BUFFER_SIZE) or b"", b"")
        return io.BufferedReader(_ChunkStream(chunks))
    except ValueError as error:  # The stream is closed, or was opened with the wrong encoding.
        raise ReadError(str(error)) from error


def get_frame_rows(frame: Any) -> Iterable[Mapping[Any, Any]] | None:
    """Return the rows of a pandas, Polars or Arrow `frame` as dictionaries, or None if `frame` is none of these."""
    if hasattr(type(frame), "itertuples"):
        has_named_index = any(name is not None and name not in frame.columns for name in frame.index.names)
        return list((frame.reset_index() if has_named_index else frame).to_dict("records"))
    return next((getattr(frame, name)() for name in _ROW_METHODS if hasattr(type(frame), name)), None)


def read_fields(record: object, names: Iterable[str]) -> dict[str, Any]:
    """Return the items of the mapping `record`, or its attributes in `names`, by lowercase name.

    None and NaN, which is how pandas marks a missing value, are omitted.
    """
    pairs = record.items() if isinstance(record, Mapping) else ((name, getattr(record, name, None)) for name in names)
    return {str(name).strip().lower(): value for name, value in pairs if not is_missing(value)}


def is_missing(value: object) -> bool:
    """Return whether `value` is None, NaN or the `NA` of pandas."""
    return value is None or (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType"


def iter_record_documents(records: Iterable[object], name: str) -> Iterator[Document | Unreadable]:
    """Yield the documents of `records` and an `Unreadable` for each failure, as for a JSONL file called `name`.

    A record that is a `Document` already keeps its blocks.
    """
    from termloom.corpus.formats.jsonl import parse_documents

    for is_document, group in groupby(records, lambda record: isinstance(record, Document)):
        if is_document:
            yield from cast(Iterable[Document], group)
            continue
        for item in parse_documents(io.BufferedReader(_ChunkStream(map(_encode_record, group))), name):
            yield replace(item, source=item.source.replace("line", "record")) if isinstance(item, Unreadable) else item


def _encode_record(record: object) -> bytes:
    fields = read_fields(record, _RECORD_FIELDS)
    if isinstance(id := fields.get("id"), float) and id.is_integer():
        fields["id"] = int(id)  # pandas stores an integer column with missing values as floats.
    if isinstance(fields.get("text"), bytes):
        fields["text"] = []  # Reported as no string, and not read as its `repr`.
    return json.dumps(fields, ensure_ascii=False, default=str).encode(errors="backslashreplace") + b"\n"


class _ChunkStream(io.RawIOBase):
    """Stream of the concatenated `chunks`, each of which is requested only when it is read."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current_chunk = chunks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._current_chunk.readinto(buffer):
            return size
        self._current_chunk = io.BytesIO(next(self._chunks, b""))
        return self._current_chunk.readinto(buffer)
