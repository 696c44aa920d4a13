"""Reader of MEDLINE text, which PubMed exports as `.txt` or `.nbib`: the title and abstract of each record."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO

from termloom.core.errors import ReadError
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.formats.citations import build_citation_document, split_abstract
from termloom.corpus.streams import MAX_TEXT_BYTES, MB, EmptyInputError, decode_text, read_lines

_RECORD_START = re.compile(rb"\s*+PMID\b")
_FIELD_TAG = re.compile(r"^(?=[A-Z ]{4}[-–—])([A-Z]{2,4}) *[-–—]", re.MULTILINE)


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document | Unreadable]:
    """Yield a document or an `Unreadable` for each record in `stream`. The file `name` is not used.

    Raises `ReadError` if a record exceeds `MAX_TEXT_BYTES`, or if there is none.
    """
    is_empty = True
    for line_number, record in _iter_records(stream):
        try:
            result: Document | Unreadable | None = _build_document(decode_text(record))
        except ReadError as error:
            result = Unreadable(f"line {line_number}", str(error))
        if result is not None:
            is_empty = False
            yield result
    if is_empty:
        raise EmptyInputError("empty: it holds no citation that is not retracted")


def _iter_records(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Yield the first line number and the bytes of each record in `stream`."""
    record, first_line_number = bytearray(), 1
    for line_number, line in enumerate(read_lines(stream), 1):
        if _RECORD_START.match(line):
            if record.strip():
                yield first_line_number, bytes(record)
            record, first_line_number, line = bytearray(), line_number, line.lstrip()
        record += line
        if len(record) > MAX_TEXT_BYTES:
            raise ReadError(f"too large: the limit for a MEDLINE record is {MAX_TEXT_BYTES // MB} MB")
    if record.strip():
        yield first_line_number, bytes(record)


def _build_document(record: str) -> Document | None:
    fields = defaultdict(list)
    pieces = _FIELD_TAG.split(record.replace("\xa0", " "))
    for tag, value in zip(pieces[1::2], pieces[2::2], strict=True):
        fields[tag].append(" ".join(value.split()))
    abstract = (part for text in fields["AB"] for part in split_abstract(text))
    return build_citation_document(
        "".join(fields["PMID"]), " ".join(fields["TI"] or fields["BTI"]), abstract, fields["PT"]
    )
