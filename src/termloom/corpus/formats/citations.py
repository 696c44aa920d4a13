"""Conversion of a PubMed citation to a document, so that PubMed XML and MEDLINE text give the same one."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from termloom.core.errors import ReadError
from termloom.corpus.document import Block, Document
from termloom.corpus.layout import TextPart, assemble_document

_RETRACTED_TYPES = frozenset({"retracted publication", "retraction of publication", "retraction notice"})
_SECTION_LABEL = re.compile(r"(?:^|(?<=[.?!)\]] ))([A-Z]{3,}(?:[ ,/&-]{1,3}[A-Z]{2,}){0,6}(?:\(S\))?): ")
_SHORT_LABELS = frozenset({"AIM", "AIMS", "CASE", "DATA", "GOAL", "GOALS", "CASES", "SCOPE"})
_MIN_LABEL_CHARACTERS = 6
"""A shorter word in capitals before a colon is an acronym, unless it is in `_SHORT_LABELS`."""


def build_citation_document(
    pmid: str, title: str, abstract: Iterable[TextPart], publication_types: Iterable[str]
) -> Document | None:
    """Return the document with `title` and `abstract`, or None if `publication_types` mark it as retracted.

    Raises `ReadError` if `pmid` is not a number with an optional version.
    """
    if not re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]{1,3})?", pmid):
        raise ReadError(f"the record's PMID is {pmid[:20]!r}, and not a number")
    if not _RETRACTED_TYPES.isdisjoint(map(str.lower, publication_types)):
        return None
    title = title.removesuffix(".")
    if title.startswith("[") and title.endswith("]"):  # a translated title
        title = title[1:-1]
    parts = [TextPart("heading", title, 1), *abstract]
    document = assemble_document(f"pubmed:{pmid}", parts, title, f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/")
    if title and document.text == title:  # without an abstract, the title would be taken for a paragraph
        return replace(document, blocks=(Block(0, len(title), "heading", 1),))
    return document


def build_section_heading(label: str) -> TextPart:
    """Return the heading for the `label` of a structured abstract's section, such as *METHODS*."""
    return TextPart("heading", "" if label == "UNLABELLED" else label.capitalize(), 2)


def split_abstract(text: str) -> Iterator[TextPart]:
    """Yield the headings and paragraphs of the abstract `text`, whose sections start with a label in capitals."""
    start = 0
    for label in _SECTION_LABEL.finditer(text):
        if len(label[1]) >= _MIN_LABEL_CHARACTERS or label[1] in _SHORT_LABELS:
            yield from (TextPart("paragraph", text[start : label.start()]), build_section_heading(label[1]))
            start = label.end()
    yield TextPart("paragraph", text[start:])
