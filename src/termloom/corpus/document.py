"""The document model: the text of an article and its block structure."""

import hashlib
from typing import Literal

from msgspec import Struct

BlockKind = Literal["heading", "paragraph", "item", "term", "description", "synonym", "qualifier"]
ANNOTATION_KINDS = ("synonym", "qualifier")
"""The kinds of block that annotate the term or heading before them, and hold no sentence."""


class Block(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A span of a document's text that no sentence crosses, excluding bullets and heading markers.

    A `term` block followed by a `description` block is a glossary entry. A `synonym` is another name, and a `qualifier`
    the sense, of the term or heading before it. `level` is the rank of a heading (1 is the highest, 0 is unknown) or
    the nesting depth of a list item (0 is the outermost). A table cell is an `item` with its `row` and `column`,
    counted from 1; both are 0 outside a table. `is_quotation` is true in a block quotation.
    """

    start: int
    end: int
    kind: BlockKind
    level: int = 0
    row: int = 0
    column: int = 0
    is_quotation: bool = False


class TopicCode(Struct, frozen=True, array_like=True):
    """The `iri` of an external concept that a file assigns to its title, and the SKOS mapping `relation` to it."""

    iri: str
    relation: Literal["close", "related"]


class Document(Struct, frozen=True):
    """An article with its blocks. Every offset in termloom counts characters of `text`."""

    id: str
    text: str
    blocks: tuple[Block, ...]
    title: str = ""
    url: str = ""
    topic_codes: tuple[TopicCode, ...] = ()


class Unreadable(Struct, frozen=True):
    """An input, or a line of one, that could not be read: its `source` and the `cause`.

    `is_empty` is set if it holds no text. `document` is its id, if it was read far enough to have one.
    """

    source: str
    cause: str
    is_empty: bool = False
    document: str = ""

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


def compute_content_id(name: str, *content: str) -> str:
    """Return an id for a document that has none, from the file `name` and a hash of its `content`."""
    return f"{name}#{hashlib.sha256(chr(0).join(content).encode()).hexdigest()[:16]}"
