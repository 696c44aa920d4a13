"""Format detection, and one reader module for each format.

Each module has `parse_documents(stream, name)`, and is imported, with its library, only when needed.
"""

import importlib
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import BinaryIO

from termloom.core.errors import ReadError
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.streams import EmptyInputError, decode_head, peek_bytes

HEAD_BYTES = 8192
"""Number of leading bytes from which the format is detected."""

_SUFFIXES_BY_FORMAT = {
    "text": ".txt .text .rst",
    "markdown": ".md .markdown .mdown .mkd",
    "html": ".html .htm .xhtml .shtml .php .asp .aspx",
    "jsonl": ".jsonl .ndjson .json",
    "delimited": ".csv .tsv .tab",
    "pdf": ".pdf",
    "docx": ".docx .docm",
    "workbook": ".xlsx .xlsm",
    "xml": ".xml .nxml .jats .spl",
    "medline": ".nbib .medline",
}
_FORMAT_BY_SUFFIX = {suffix: format for format, suffixes in _SUFFIXES_BY_FORMAT.items() for suffix in suffixes.split()}
_SUPPORTED_FORMATS_HINT = "Save it as text, Markdown, HTML, PDF, DOCX, JSONL, CSV or XLSX"
_XML_ROOT = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!(?i:DOCTYPE)[^\[>]*+(?:\[.*?\]\s*+)?>)*+<(?:[\w.-]+:)?([^\W\d][\w.-]*)[\s/>]",
    re.DOTALL,
)
_HTML_TAGS = frozenset(
    "a abbr article aside b blockquote body br button center cite code dd details dfn div dl dt em figure font footer "
    "form h1 h2 h3 h4 h5 h6 head header hr html i iframe img li link main mark meta nav noscript ol p pre script "
    "section small span strong style summary sup table tbody td tr title u ul".split()
)


def read_stream(stream: BinaryIO, name: str) -> Iterator[Document | Unreadable]:
    """Yield the documents in `stream`, the content of the file `name`. Raises `ReadError` if it is unreadable.

    The source of a yielded `Unreadable` is a position in the file, such as `line 3`.
    """
    head, stream = peek_bytes(stream, HEAD_BYTES)
    module = importlib.import_module(f"{__name__}.{detect_format(name, head)}")
    yield from module.parse_documents(stream, name)


def detect_format(name: str, head: bytes) -> str:
    """Return the reader module's name, from the first bytes `head` if they are decisive, or else from `name`.

    Raises `ReadError` for an empty, damaged or unsupported file.
    """
    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    suffix_format = _FORMAT_BY_SUFFIX.get(suffix)
    if not head.strip() and len(head) < HEAD_BYTES:
        raise EmptyInputError("empty file")
    if head.lstrip().startswith(b"%PDF-") or (suffix_format == "pdf" and b"%PDF-" in head):
        return "pdf"
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        if suffix_format in ("docx", "workbook"):
            raise ReadError("encrypted, or in the Office 97 format. Save a copy without a password")
        raise ReadError(f"an Office 97 or encrypted Office file. {_SUPPORTED_FORMATS_HINT}")
    if suffix_format is None and re.fullmatch(r"\.[a-z]{2,5}", suffix):
        if b"\0" in head:
            raise ReadError(f"binary data in a format that termloom does not read. {_SUPPORTED_FORMATS_HINT}")
        raise ReadError(f"termloom does not read {suffix} files. {_SUPPORTED_FORMATS_HINT}")
    if head.startswith(b"PK\x03\x04"):
        return suffix_format if suffix_format in ("docx", "workbook") else "workbook" if b"xl/" in head else "docx"
    if suffix_format in ("pdf", "docx", "workbook"):
        raise ReadError(f"damaged, or not a {suffix} file: it does not start like one")
    text = decode_head(head)
    if text.startswith("{\\rtf"):
        raise ReadError(f"termloom does not read RTF files. {_SUPPORTED_FORMATS_HINT}")
    if re.match(r"(?i)(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", text):
        return "html"
    if re.match(r"PMID[-–—]\s*\d", text):
        return "medline"
    if root := find_xml_root(text):
        has_prolog = re.match(r"<\?xml|<!DOCTYPE", text) or (root == "article" and "<front>" in text)
        if root.lower() == "html":
            return "html"
        if has_prolog or (suffix_format is None and root.lower() not in _HTML_TAGS):
            return "xml"
    return suffix_format or _guess_text_format(text)


def find_xml_root(head: str) -> str | None:
    """Return the local name of the element that follows the XML prolog in `head`, or None if there is none."""
    return root[1] if (root := _XML_ROOT.match(head)) else None


def _guess_text_format(text: str) -> str:
    if re.match(r'\[?\s*\{\s*"', text):
        return "jsonl"
    if text.startswith("<?xml"):
        return "xml"
    if re.match(r"<[a-zA-Z!]", text):
        return "html"
    if re.match(r'(?i)"?term"?[,;\t]', text):
        return "delimited"
    return "markdown" if re.search(r"(?m)^#{1,6} |\*\*\w|\]\(", text) else "text"
