"""Streaming of XML records, and their conversion to text or HTML. No DTD is loaded and no entity is fetched."""

import html.entities
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from lxml import etree

from termloom.core.errors import ReadError
from termloom.corpus.streams import MAX_TEXT_BYTES, MB

type Element = Any
"""An lxml element. The library has no type annotations."""

_CHUNK_BYTES = 1 << 16
_SPAN_ATTRIBUTES = ("rowspan", "colspan")
_INDENTED_SCRIPT = re.compile(r"\n\s*+(?=<su[bp]>)")
"""The line break that a pretty-printer puts between a word and its subscript or superscript."""


def iter_records(stream: BinaryIO, tags: tuple[str, ...]) -> Iterator[Element]:
    """Yield each element of `stream` that has one of `tags`. An element is freed when the next one is requested.

    Raises `ReadError` if the XML is not well-formed, or if a record exceeds `MAX_TEXT_BYTES`.
    """
    parser = etree.XMLPullParser(
        ("end",),
        tag=tags,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    chunk, pending_bytes = stream.read(_CHUNK_BYTES).lstrip(), 0
    while True:
        syntax_error = None
        try:
            parser.feed(chunk) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            syntax_error = error
        pending_bytes += len(chunk)
        # Closing a truncated file also ends its incomplete last record.
        for _, record in () if syntax_error and not chunk else parser.read_events():
            yield record
            pending_bytes = 0
            record.clear(keep_tail=True)
            while record.getparent() is not None and record.getprevious() is not None:
                del record.getparent()[0]
        if syntax_error:
            raise ReadError(_describe_syntax_error(syntax_error, is_at_end=not chunk)) from syntax_error
        if pending_bytes > MAX_TEXT_BYTES:
            raise ReadError(f"too large: the limit for an XML record is {MAX_TEXT_BYTES // MB} MB")
        if not chunk:
            return
        chunk = stream.read(_CHUNK_BYTES)


def _describe_syntax_error(error: Any, *, is_at_end: bool) -> str:
    if "Excessive depth" in error.msg:
        return "elements are nested over 256 deep"
    return f"{'truncated' if is_at_end else 'not well-formed'} XML: {' '.join(error.msg.split())[:200]}"


def get_local_name(element: Element) -> str:
    """Return the tag of `element` without its namespace, or "" for an entity reference."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def extract_text(element: Element | None) -> str:
    """Return the text of `element` with single spaces, or "" if it is None. Raises as `render_html` does."""
    if element is None:
        return ""
    return " ".join(html.unescape(render_html(element, lambda _: "")).split())


def render_html(element: Element, select_tag: Callable[[Element], str | None]) -> str:
    """Return the content of `element` as HTML.

    `select_tag` gives the HTML tag of each descendant: "" keeps only its content, and None omits it.
    Raises `ReadError` for a reference to an entity that is not a standard character name.
    """
    return _INDENTED_SCRIPT.sub("", "".join(_iter_html(element, select_tag)))


def _iter_html(element: Element, select_tag: Callable[[Element], str | None]) -> Iterator[str]:
    yield html.escape(element.text or "", quote=False)
    for child in element:
        if child.tag is etree.Entity:
            if f"{child.name};" not in html.entities.html5:
                raise ReadError(f"it uses the entity {child.text[:40]}, and termloom reads no DTD")
            yield child.text
        elif tag := select_tag(child):
            spans = (f' {name}="{html.escape(child.get(name))}"' for name in _SPAN_ATTRIBUTES if child.get(name))
            yield f"<{tag}{''.join(spans)}>"
            yield from _iter_html(child, select_tag)
            yield "" if tag == "br" else f"</{tag}>"
        elif tag is not None:
            yield from _iter_html(child, select_tag)
        yield html.escape(child.tail or "", quote=False)


def select_heading_tag(title: Element, *section_tags: str) -> str:
    """Return the HTML heading tag of `title`, from the number of its ancestors with one of `section_tags`."""
    return f"h{min(max(sum(1 for _ in title.iterancestors(*section_tags)), 1) + 1, 6)}"
