"""Reader of MedlinePlus health topics: the title, *also called* names, summary and MeSH headings of each."""

import html
import re

from msgspec.structs import replace

from termloom.corpus.document import Document, TopicCode, compute_content_id
from termloom.corpus.formats.html import parse_html_parts
from termloom.corpus.formats.xml.records import Element, extract_text, get_local_name, render_html
from termloom.corpus.layout import TextPart, assemble_document
from termloom.nlp.normalization import name_key

_MESH_NAMESPACE = "http://id.nlm.nih.gov/mesh/"
_DESCRIPTOR_ID = re.compile(r"[CD][0-9]{6,9}")


def build_document(topic: Element, name: str) -> Document | None:
    """Return the document of the `health-topic` element `topic` in the file `name`, or None if it is not English.

    The `see-reference` elements are index entries and not synonyms, so they are not read.
    """
    if topic.get("language", "English").strip().lower() != "english":
        return None
    title = " ".join(topic.get("title", "").split())
    synonyms = [extract_text(element) for element in topic.iterfind("also-called")] if title else []
    parts = [TextPart("heading", title, 1), *(TextPart("synonym", synonym) for synonym in synonyms)]
    for summary in topic.iterfind("full-summary"):
        markup = render_html(summary, get_local_name)
        parts += parse_html_parts(markup if summary.find("*") is not None else html.unescape(markup))
    document = assemble_document("", parts, title, topic.get("url", "").strip())
    topic_id = topic.get("id", "").strip()
    return replace(
        document,
        id=f"medlineplus:{topic_id}" if topic_id else compute_content_id(name, document.text),
        topic_codes=_find_mesh_codes(topic, {name_key(label) for label in (title, *synonyms)}),
    )


def _find_mesh_codes(topic: Element, name_keys: set[str]) -> tuple[TopicCode, ...]:
    """Return the MeSH descriptors of `topic`. One is a close match if it is unqualified and in `name_keys`."""
    return tuple(
        TopicCode(
            _MESH_NAMESPACE + descriptor.get("id"),
            "close"
            if name_key(extract_text(descriptor)) in name_keys and descriptor.getparent().find("qualifier") is None
            else "related",
        )
        for descriptor in topic.iterfind("mesh-heading/descriptor")
        if _DESCRIPTOR_ID.fullmatch(descriptor.get("id", ""))
    )
