"""Reader of Markdown, by way of its HTML rendering. Front matter gives the title, and code is skipped."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from termloom.core.errors import ReadError
from termloom.corpus.document import Document
from termloom.corpus.formats.html import parse_html_parts
from termloom.corpus.layout import assemble_document
from termloom.corpus.streams import read_text

MAX_DEPTH = 100

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)\s*?\n(\w[\w-]* ?[:=].*?)\n\1[ \t\r]*\n", re.DOTALL)
_TITLE = re.compile(r"""^title ?[:=] *["']?(.*?)["']?\s*$""", re.MULTILINE | re.IGNORECASE)
_MARKDOWN = (
    MarkdownIt("commonmark", {"breaks": True, "maxNesting": MAX_DEPTH + 2})
    .enable(["table", "strikethrough"])
    .use(deflist_plugin)
    .use(footnote_plugin)
)


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document]:
    """Yield the Markdown document in `stream`, with id `name`. Raises `ReadError` if it is nested too deeply."""
    text, title = read_text(stream), ""
    if front_matter := _FRONT_MATTER.match(text):
        text, title = text[front_matter.end() :], "".join(_TITLE.findall(front_matter[2])[:1])
    environment: dict[str, object] = {}
    tokens = _MARKDOWN.parse(text, environment)
    if any(token.level > MAX_DEPTH for token in tokens):  # the parser silently drops what is deeper
        raise ReadError(f"quotations or lists are nested over {MAX_DEPTH} deep")
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, environment)
    yield assemble_document(name, parse_html_parts(html), title)
