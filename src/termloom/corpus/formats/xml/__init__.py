"""Readers of XML. The root element selects the reader, and any other root is refused by name."""

from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple

from termloom.core.errors import ReadError
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.formats import HEAD_BYTES, find_xml_root
from termloom.corpus.formats.xml import drug_label, jats, medlineplus, pubmed
from termloom.corpus.formats.xml.records import Element, iter_records
from termloom.corpus.streams import EmptyInputError, decode_head, peek_bytes


class _Schema(NamedTuple):
    """The `record_tags` of a file, and `build_document(record, file_name)`, which returns None to skip a record."""

    record_tags: tuple[str, ...]
    build_document: Callable[[Element, str], Document | None]
    empty_cause: str


_MEDLINEPLUS = _Schema(("health-topic",), medlineplus.build_document, "it holds no English health topic")
_PUBMED = _Schema(
    ("PubmedArticle", "PubmedBookArticle"), pubmed.build_document, "it holds no citation that is not retracted"
)
_JATS = _Schema(("{*}article",), jats.build_document, "it holds no article")
_SCHEMA_BY_ROOT = {
    "health-topics": _MEDLINEPLUS,
    "health-topic": _MEDLINEPLUS,
    "PubmedArticleSet": _PUBMED,
    "PubmedArticle": _PUBMED,
    "article": _JATS,
    "pmc-articleset": _JATS,
    "document": _Schema(
        (f"{{{drug_label.NAMESPACE}}}document",), drug_label.build_document, "it holds no HL7 drug label"
    ),
}
_SUPPORTED_SCHEMAS_HINT = "termloom reads MedlinePlus health topics, PubMed XML, JATS and HL7 drug labels"


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document | Unreadable]:
    """Yield a document or an `Unreadable` for each record in `stream`, the content of the file `name`.

    Raises `ReadError` if the root element is unknown, or at the first point where the XML is not well-formed.
    """
    head, stream = peek_bytes(stream, HEAD_BYTES)
    schema = _select_schema(decode_head(head))
    is_empty = True
    for record in iter_records(stream, schema.record_tags):
        try:
            result: Document | Unreadable | None = schema.build_document(record, name)
        except ReadError as error:
            result = Unreadable(f"line {record.sourceline}", str(error))
        if result is not None:
            is_empty = False
            yield result
    if is_empty:
        raise EmptyInputError(f"empty: {schema.empty_cause}")


def _select_schema(head: str) -> _Schema:
    if (root := find_xml_root(head)) is None:
        raise ReadError(f"damaged, or not XML: no root element starts in its first {HEAD_BYTES // 1024} KB")
    schema = _SCHEMA_BY_ROOT.get(root)
    if schema is None or (root == "document" and drug_label.NAMESPACE not in head):
        raise ReadError(f"XML of an unknown kind, with the root element <{root[:60]}>. {_SUPPORTED_SCHEMAS_HINT}")
    return schema
