"""Reader of JATS articles: the title, abstracts, body, glossary and appendices."""

import re

from msgspec.structs import replace

from termloom.core.errors import ReadError
from termloom.corpus.document import Document, compute_content_id
from termloom.corpus.formats.html import parse_html_parts
from termloom.corpus.formats.xml.records import Element, extract_text, get_local_name, render_html, select_heading_tag
from termloom.corpus.layout import TextPart, assemble_document

_HTML_TAG_BY_NAME = {
    **{name: name for name in ("table", "tr", "td", "th", "sub", "sup")},
    **dict.fromkeys(("p", "sec", "caption", "table-wrap", "table-wrap-foot", "boxed-text", "attrib"), "div"),
    **dict.fromkeys(("disp-quote", "speech"), "blockquote"),
    "list": "ul",
    "list-item": "li",
    "def-list": "dl",
    "term": "dt",
    "def": "dd",
    "break": "br",
    "strike": "del",
}
_OMITTED_NAMES = frozenset(
    "ack alt-text annotation code col colgroup def-head disp-formula fig fig-group fn fn-group graphic kwd-group label "
    "media object-id permissions ref-list sec-meta supplementary-material term-head tex-math".split()
)
_CONTENT_PATHS = ("{*}front/{*}article-meta/{*}abstract", "{*}body", "{*}floats-group", "{*}back")
_BACK_MATTER_NAMES = ("glossary", "app-group", "app", "def-list")
_SECTION_TAGS = ("{*}sec", "{*}app", "{*}glossary", "{*}boxed-text")
_REFERENCE_NUMBER = re.compile(r"[\[(]?[0-9]{1,3}[a-z]?(?:[,–-] ?[0-9]{1,3})*[\])]?")
_MARK = r"(?:<cite>[^<]*+</cite>)"
_MARKS = rf"{_MARK}(?:[\s,;–-]{{0,9}}{_MARK}){{0,99}}+"
_CITATION = re.compile(rf"\s{{0,40}}(?:\[\s?{_MARKS}\s?\]|\(\s?{_MARKS}\s?\)|{_MARKS})")
"""Numbered references with their brackets and separators, after `_select_tag` has marked each."""
_URL_BY_ID_TYPE = {"doi": "https://doi.org/{}", "pmid": "https://pubmed.ncbi.nlm.nih.gov/{}/"}


def build_document(article: Element, name: str) -> Document:
    """Return the document of the JATS `article`. Its id is the file `name`, unless it is one of a set.

    Raises `ReadError` if the element has no JATS front matter.
    """
    if article.find("{*}front") is None:
        raise ReadError("XML of an unknown kind: this <article> is not JATS, as it has no <front> element")
    title_elements = article.iterfind("{*}front/{*}article-meta/{*}title-group/{*}article-title")
    title = " ".join(part.text for element in title_elements for part in _parse_content(element))
    parts = [TextPart("heading", title, 1)]
    for element in (element for path in _CONTENT_PATHS for element in article.iterfind(path)):
        content = _parse_content(element)
        if content and content[0].kind != "heading" and any(part.kind == "heading" for part in parts[1:]):
            parts.append(TextPart("heading", "Main text", 2))  # ends the last section of the abstract or the body
        parts += content
    ids = {
        element.get("pub-id-type"): extract_text(element)
        for element in article.iterfind("{*}front/{*}article-meta/{*}article-id")
    }
    url = next((template.format(ids[kind]) for kind, template in _URL_BY_ID_TYPE.items() if ids.get(kind)), "")
    document = assemble_document(name, parts, title, url)
    if article.getparent() is None:
        return document
    pmc_id = (ids.get("pmcid") or ids.get("pmc") or "").removeprefix("PMC")
    return replace(document, id=f"pmc:PMC{pmc_id}" if pmc_id else compute_content_id(name, document.text))


def _parse_content(element: Element) -> list[TextPart]:
    return parse_html_parts(_CITATION.sub("", render_html(element, _select_tag)))


def _select_tag(element: Element) -> str | None:
    name, parent_name = get_local_name(element), get_local_name(element.getparent())
    if name in _OMITTED_NAMES or (parent_name == "back" and name not in _BACK_MATTER_NAMES):
        return None
    if name == "xref":
        reference_type = element.get("ref-type")
        if reference_type == "bibr" and _REFERENCE_NUMBER.fullmatch(extract_text(element)):
            return None if len(element) else "cite"
        return None if reference_type in ("fn", "table-fn", "aff") else ""
    if name == "title":
        return "div" if parent_name in ("caption", "list") else select_heading_tag(element, *_SECTION_TAGS)
    return _HTML_TAG_BY_NAME.get(name, "")
