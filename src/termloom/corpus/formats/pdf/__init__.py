"""Reader of PDF: extracts lines (`lines`), sorts them (`order`) and joins them (`paragraphs`)."""

from collections.abc import Iterator
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium
from pypdfium2 import raw

from termloom.core.errors import ReadError
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.formats.pdf.lines import PdfPage, read_page
from termloom.corpus.formats.pdf.order import remove_running_headers, split_columns
from termloom.corpus.formats.pdf.paragraphs import iter_pdf_parts
from termloom.corpus.layout import assemble_document
from termloom.corpus.streams import ENCRYPTED_MESSAGE, MAX_BINARY_BYTES, MAX_TEXT_BYTES, MB, read_bytes

MAX_PAGES = 5000


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document | Unreadable]:
    """Yield the PDF document in `stream`, with id `name`, then an `Unreadable` if some pages are scanned.

    Raises `ReadError` if the file is damaged, encrypted or too large, or has no extractable text.
    """
    pages = remove_running_headers(_read_pages(read_bytes(stream, MAX_BINARY_BYTES)))
    if not any(page.lines and not page.is_scanned for page in pages):
        if any(page.is_scanned for page in pages):
            raise ReadError("scanned: it holds images and no text. Run OCR on it first")
        raise ReadError("empty or scanned: its pages hold no text")
    document = assemble_document(
        name, iter_pdf_parts([column for page in pages for column in split_columns(page.lines)])
    )
    if document.text.count("\ufffd") * 5 > len(document.text):
        raise ReadError("its fonts do not say which letters they draw. Run OCR on it first")
    yield document
    if scanned_pages := [str(number) for number, page in enumerate(pages, 1) if page.is_scanned]:
        page_list = ", ".join(scanned_pages[:10]) + (
            f" and {len(scanned_pages) - 10} more" if len(scanned_pages) > 10 else ""
        )
        yield Unreadable(f"page {page_list}", "scanned: an image and no text. The other pages were read")


def _read_pages(data: bytes) -> list[PdfPage]:
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:  # PDFium would silently read a truncated file
        raise ReadError("truncated: the end of the PDF is missing")
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise ReadError(f"too large: the limit is {MAX_PAGES} pages. Split the file")
            pages, size = [], 0
            for page in pdf:
                with closing(page):
                    pages.append(read_page(page))
                if (size := size + sum(len(line.text) for line in pages[-1].lines)) > MAX_TEXT_BYTES:
                    raise ReadError(f"too large: it holds over {MAX_TEXT_BYTES // MB} MB of text. Split the file")
            return pages
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ReadError(ENCRYPTED_MESSAGE) from error
        raise ReadError("truncated or damaged PDF") from error
