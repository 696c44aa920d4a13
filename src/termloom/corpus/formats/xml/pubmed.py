"""Reader of PubMed XML: the title and abstract of each article or book chapter."""

from collections.abc import Iterator

from termloom.core.errors import ReadError
from termloom.corpus.document import Document
from termloom.corpus.formats.citations import build_citation_document, build_section_heading, split_abstract
from termloom.corpus.formats.html import parse_html_parts
from termloom.corpus.formats.xml.records import Element, extract_text, render_html
from termloom.corpus.layout import TextPart


def build_document(record: Element, name: str) -> Document | None:
    """Return the document of the PubMed `record`, or None if it is retracted. The file `name` is not used.

    Raises `ReadError` if the record has no PMID.
    """
    if (pmid := record.find("*/PMID")) is None:
        raise ReadError("the record has no PMID")
    citation, version = pmid.getparent(), pmid.get("Version", "1")
    article = next(citation.iterfind("Article"), citation)
    titles = (
        _extract_inline_text(title) for path in ("ArticleTitle", "*/BookTitle") for title in article.iterfind(path)
    )
    return build_citation_document(
        extract_text(pmid) + ("" if version == "1" else f".{version}"),
        next(filter(None, titles), ""),
        _iter_abstract_parts(article),
        map(extract_text, article.iter("PublicationType")),
    )


def _iter_abstract_parts(article: Element) -> Iterator[TextPart]:
    for section in article.iterfind("Abstract/AbstractText"):
        yield build_section_heading(section.get("Label", ""))
        yield from split_abstract(_extract_inline_text(section))


def _extract_inline_text(element: Element) -> str:
    if not len(element):
        return extract_text(element)
    markup = render_html(element, lambda child: child.tag if child.tag in ("sub", "sup") else "")
    return " ".join(part.text for part in parse_html_parts(markup))
