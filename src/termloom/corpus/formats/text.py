"""Reader of plain text, hard-wrapped or not."""

from collections.abc import Iterator
from typing import BinaryIO

from termloom.corpus.document import Document
from termloom.corpus.layout import parse_text_document, with_heading_title
from termloom.corpus.streams import read_text


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document]:
    """Yield the plain-text document in `stream`, with id `name`."""
    yield with_heading_title(parse_text_document(name, read_text(stream)))
