"""Reader of drug labels in the HL7 Structured Product Labeling format, as DailyMed publishes them."""

import re
from collections.abc import Iterator

from termloom.corpus.document import Document
from termloom.corpus.formats.html import parse_html_parts
from termloom.corpus.formats.xml.records import Element, extract_text, get_local_name, render_html
from termloom.corpus.layout import TextPart, assemble_document

NAMESPACE = "urn:hl7-org:v3"

_OMITTED_SECTION_CODES = {
    "48780-1",  # product data elements
    "51945-4",  # package label
    "43683-2",  # recent major changes
    "34093-5",  # references
}
"""LOINC codes of the sections that hold no running text about the drug."""
_UNCLASSIFIED_SECTION_CODE = "42229-5"
_HTML_TAG_BY_NAME = {
    **{name: name for name in ("table", "tr", "td", "th", "sub", "sup", "br")},
    "paragraph": "div",
    "list": "ul",
    "item": "li",
}
_OMITTED_NAMES = frozenset({"footnote", "footnoteRef", "renderMultiMedia", "col", "colgroup"})
_CROSS_REFERENCE = re.compile(r"\s{0,40}\[\s{0,40}see\s[^\[\]<>]{1,400}+\]", re.IGNORECASE)
_SECTION_NUMBER = re.compile(r"^[0-9]{1,2}(?:\.[0-9]{1,2})*\.? ")
_CODE_NAME_AFFIX = re.compile(r"^(?:OTC - |SPL )| SECTION$")


def build_document(label: Element, name: str) -> Document:
    """Return the document of the drug `label`, with the file `name` as its id.

    The title is the generic name, because the `title` element of a prescription label is a legal notice.
    """
    generic_names = (extract_text(element) for element in label.iterfind(".//{*}genericMedicine/{*}name"))
    title = next(filter(None, generic_names), "").capitalize() or extract_text(label.find("{*}title"))
    parts = [TextPart("heading", title, 1)]
    for body in label.iterfind("{*}component/{*}structuredBody"):
        parts += _iter_section_parts(body, 2)
    set_id = next((element.get("root", "") for element in label.iterfind("{*}setId")), "")
    is_valid_id = re.fullmatch(r"[0-9a-fA-F-]{36}", set_id)
    url = f"https://dailymed.nlm.nih.gov/dailymed/lookup.cfm?setid={set_id}" if is_valid_id else ""
    return assemble_document(name, parts, title, url)


def _iter_section_parts(parent: Element, level: int) -> Iterator[TextPart]:
    """Yield the parts of the sections in `parent`, whose headings have the rank `level`."""
    for section in parent.iterfind("{*}component/{*}section"):
        code: dict[str, str] = next((element.attrib for element in section.iterfind("{*}code")), {})
        if code.get("code") in _OMITTED_SECTION_CODES:
            continue
        heading = " ".join(part.text for part in _parse_content(section.find("{*}title")))
        if not heading and code.get("code") != _UNCLASSIFIED_SECTION_CODE:
            heading = _CODE_NAME_AFFIX.sub("", code.get("displayName", "")).capitalize()
        yield TextPart("heading", _SECTION_NUMBER.sub("", heading), level)
        yield from _parse_content(section.find("{*}text"))
        yield from _iter_section_parts(section, level + 1)


def _parse_content(element: Element | None) -> list[TextPart]:
    return [] if element is None else parse_html_parts(_CROSS_REFERENCE.sub("", render_html(element, _select_tag)))


def _select_tag(element: Element) -> str | None:
    name = get_local_name(element)
    if name == "caption":  # the caption of an item is its bullet
        return {"item": None, "table": "caption"}.get(get_local_name(element.getparent()), "div")
    return None if name in _OMITTED_NAMES else _HTML_TAG_BY_NAME.get(name, "")
