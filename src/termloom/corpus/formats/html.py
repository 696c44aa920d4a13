"""Reader of the article in an HTML page, without navigation and other boilerplate. No link is fetched."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from selectolax.lexbor import LexborHTMLParser, LexborNode

from termloom.core.errors import ReadError
from termloom.corpus.document import BlockKind, Document
from termloom.corpus.layout import TextPart, assemble_document, format_superscript
from termloom.corpus.merged_cells import MAX_COLUMNS, MergedRange, fill_merged_cells
from termloom.corpus.streams import read_text
from termloom.corpus.tables import find_header, iter_table_parts

MAX_DEPTH = 400

_HIDDEN_SELECTOR = (
    "script, style, noscript, template, svg, iframe, object, video, audio, canvas, select, textarea, del, s, strike, "
    "pre > code, .mw-editsection, .headerlink, .footnote-backref, "
    # A closed tab or accordion panel is part of the article.
    ":is([hidden], [style*='display:none' i], [style*='display: none' i])"
    ":not(body, [hidden=until-found], [role=tabpanel], [role=region], [aria-labelledby])"
)
_BOILERPLATE_SELECTOR = (
    "nav, aside, footer, dialog, menu, [role=navigation], [role=banner], [role=contentinfo], [role=complementary], "
    "[role=search], [role=dialog], [role=alertdialog], .sr-only, .visually-hidden, .screen-reader-text, "
    "table.infobox, #siteSub, .mw-jump, .catlinks, .printfooter, .thumbcaption"
)
_BOILERPLATE_NAME = re.compile(
    r"(?:(?:site|page|main|top|left|right|global|primary|js)[-_]?)?"
    r"(?:(?:nav|navbar|navbox|navigation|sidebar|footer|masthead|breadcrumbs?|toc|reflist|hatnote)(?:[-_].*)?|"
    # These words also begin the ids of sections, such as `social-anxiety`.
    r"(?:menu|cookies?|consent|share|social|ads?|advert|advertisement|promo|newsletter|comments?|related|skip)"
    r"(?:[-_]+(?:area|articles|banner|bar|box|buttons?|consent|container|content|icons|links?|list|media|notice|"
    r"popup|posts|section|share|signup|slot|wrap|wrapper))*)|site[-_]?header",
    re.IGNORECASE,
)
_MIN_CAPTION_WORDS = 5
_MAIN_SELECTOR = "main, [role=main]"
_BLOCK_KIND_BY_TAG: dict[str, BlockKind] = {"li": "item", "dt": "term", "dd": "description"}
_BLOCK_KIND_BY_TAG.update({f"h{level}": "heading" for level in range(1, 7)})
_LIST_TAGS = ("ul", "ol")
_BLOCK_TAG = re.compile(
    "address|article|blockquote|button|caption|center|details|div|dl|fieldset|figcaption|figure|form|header|hr|legend|"
    "main|ol|p|pre|section|summary|table|td|th|tr|ul|li|dt|dd|h[1-6]"
)
_SITE_NAME_SEPARATOR = re.compile(r" [|–—-] ")
_SPACE = re.compile(r"[ \t\r\n\f]+")
_CONTAINER_TAG = re.compile(r"<(/?)(?:div|ul|ol|dl|table|section|article|blockquote)[\s>]", re.IGNORECASE)


def parse_documents(stream: BinaryIO, name: str) -> Iterator[Document]:
    """Yield the article of the HTML page in `stream`, with id `name`. Raises `ReadError` if it is unreadable."""
    page = _parse_html(read_text(stream))
    title = page.css_first("head > title")
    link = page.css_first("link[rel=canonical][href^=http]")
    root = _extract_article(page) if page.body else None
    parts = _extract_parts(root) if root else []
    article_title = _get_text(root and root.css_first("h1")) or _SITE_NAME_SEPARATOR.split(_get_text(title))[0]
    yield assemble_document(name, parts, article_title, (link.attributes["href"] or "").strip() if link else "")


def parse_html_parts(html: str) -> list[TextPart]:
    """Return the parts of the fragment `html`, without boilerplate removal. Raises `ReadError` if it is too deep."""
    body = _parse_html(html).body
    return _extract_parts(body) if body else []


def _parse_html(html: str) -> LexborHTMLParser:
    depth = 0
    for tag in _CONTAINER_TAG.finditer(html):  # checked before parsing, which is quadratic in the depth
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        if depth > MAX_DEPTH:
            raise _make_depth_error()
    page = LexborHTMLParser(html)
    _remove_nodes(page.css(_HIDDEN_SELECTOR))
    return page


def _make_depth_error() -> ReadError:
    return ReadError(f"elements are nested over {MAX_DEPTH} deep")


def _remove_nodes(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):
        node.decompose(recursive=False)


def _get_text(node: LexborNode | None) -> str:
    return " ".join(node.text().split()) if node else ""


def _extract_article(page: LexborHTMLParser) -> LexborNode:
    """Return the main element, the only article or the body of `page`, with boilerplate removed."""
    assert page.body is not None
    _remove_nodes([node for node in page.css(_BOILERPLATE_SELECTOR) if not node.css_first(_MAIN_SELECTOR)])
    articles = page.css("article")
    size = len(_get_text(page.body))
    single_article = articles[0] if len(articles) == 1 and len(_get_text(articles[0])) * 3 > size else None
    root = next((node for node in page.css(_MAIN_SELECTOR) if _get_text(node)), single_article or page.body)
    size = len(_get_text(root))
    boilerplate_nodes = [node for node in root.css("div, ul, section, p, table") if _has_boilerplate_name(node)]
    _remove_nodes(
        [node for node in boilerplate_nodes if not node.css_first("h1, article") and len(_get_text(node)) < 0.8 * size]
    )
    if root.tag == "body":  # the body's header is the site header, unless it holds the only title
        title_count = len(root.css("h1")) or 1
        _remove_nodes(
            [node for node in root.css("header:not(article *, section *)") if len(node.css("h1")) != title_count]
        )
    _remove_nodes([node for node in root.css("ul, ol") if _is_link_list(node)])
    _remove_nodes([node for node in root.css("p:not(li *, td *, th *, dt *, dd *)") if _is_link_caption(node)])
    return root


def _has_boilerplate_name(node: LexborNode) -> bool:
    names = f"{node.attributes.get('class') or ''} {node.attributes.get('id') or ''}".split()
    return any(map(_BOILERPLATE_NAME.fullmatch, names))


def _is_link_list(node: LexborNode) -> bool:
    return sum(len("".join(link.text().split())) for link in node.css("a[href]")) > 0.9 * len(
        "".join(node.text().split())
    )


def _is_link_caption(node: LexborNode) -> bool:
    """Return whether all the text of `node` is a link. A short one may be the term above a definition, and is kept."""
    return _is_link_list(node) and _get_text(node).count(" ") >= _MIN_CAPTION_WORDS - 1


def _extract_parts(root: LexborNode) -> list[TextPart]:
    collector = _PartCollector()
    collector.visit(root, 0)
    collector.flush()
    return collector.parts


def _is_layout_table(table: LexborNode) -> bool:
    """Return whether `table` has running text in a cell, and neither header cells nor a glossary's header row."""
    if not table.css_first("td p ~ p, td br ~ br") or table.css_first("th"):
        return False
    return (
        find_header([[_get_text(cell) for cell in row.css("td")] for row in table.css("tr")[:2]], strict=True) is None
    )


def _get_span(cell: LexborNode, attribute: str) -> int:
    """Return the `rowspan` or `colspan` `attribute` of `cell`, or 1 if it is absent or invalid."""
    digits = re.match(r"\s*([0-9]{1,9})", cell.attributes.get(attribute) or "")
    return int(digits[1]) if digits else 1


class _PartCollector:
    """Collects inline text up to each block boundary. An element's kind applies to the first text inside it."""

    def __init__(self) -> None:
        self.parts: list[TextPart] = []
        self._pieces: list[str] = []
        self._kind: BlockKind = "paragraph"
        self._heading_level = 0
        self._list_depth = 0
        self._quotation_depth = 0

    def flush(self) -> None:
        """Append the pending inline text to `parts`, if there is any."""
        text = "\n".join(re.sub(" {2,}", " ", line).strip() for line in "".join(self._pieces).split("\n")).strip()
        self._pieces.clear()
        if text:
            levels = {"heading": self._heading_level, "item": max(self._list_depth - 1, 0)}
            self.parts.append(
                TextPart(self._kind, text, levels.get(self._kind, 0), is_quotation=self._quotation_depth > 0)
            )
            self._kind = "paragraph"

    def visit(self, node: LexborNode, depth: int) -> None:
        """Collect the text of `node`, at nesting `depth`. Raises `ReadError` beyond `MAX_DEPTH`."""
        tag = node.tag or ""
        if depth > MAX_DEPTH:
            raise _make_depth_error()
        if tag == "-text":
            self._pieces.append(_SPACE.sub(" ", node.text_content or ""))
        elif tag == "br":
            self._pieces.append("\n")
        elif tag == "sup":
            self._pieces.append(format_superscript("".join(self._pieces[-2:]), _get_text(node)))
        elif tag == "pre":
            self.flush()
            self._pieces.append(node.text())
            self.flush()
        elif tag == "table" and not node.css_first("td table, td h1, td h2, td h3") and not _is_layout_table(node):
            self.flush()
            for caption in node.css("caption"):
                self.visit(caption, depth + 1)
            self.parts += iter_table_parts(self._extract_rows(node, depth))
        else:
            if _BLOCK_TAG.fullmatch(tag):
                self.flush()
                self._kind = _BLOCK_KIND_BY_TAG.get(tag, self._kind)
            if _BLOCK_KIND_BY_TAG.get(tag) == "heading":
                self._heading_level = int(tag[1])
            self._list_depth += tag in _LIST_TAGS
            self._quotation_depth += tag == "blockquote"
            for child in node.iter(include_text=True):
                self.visit(child, depth + 1)
            if _BLOCK_TAG.fullmatch(tag):
                self.flush()
            self._list_depth -= tag in _LIST_TAGS
            self._quotation_depth -= tag == "blockquote"
            if tag in _BLOCK_KIND_BY_TAG:
                self._kind = "paragraph"

    def _extract_rows(self, table: LexborNode, depth: int) -> list[list[str]]:
        """Return the cell texts of `table`, with merged cells repeated."""
        rows: list[list[str]] = []
        ranges = []
        first_free_rows: dict[int, int] = {}
        for row_index, row_node in enumerate(row_nodes := table.css("tr")):
            row: list[str] = []
            rows.append(row)
            for cell in (cell for cell in row_node.iter() if cell.tag in ("td", "th")):
                while first_free_rows.get(len(row), 0) > row_index:
                    row.append("")
                row_count = _get_span(cell, "rowspan") or len(row_nodes)
                column_count = min(_get_span(cell, "colspan") or 1, MAX_COLUMNS)
                if row_count * column_count > 1 and len(row) < MAX_COLUMNS:
                    ranges.append(MergedRange(row_index, len(row), row_count, column_count))
                    first_free_rows |= dict.fromkeys(range(len(row), len(row) + column_count), row_index + row_count)
                row += [self._extract_cell_text(cell, depth), *[""] * (column_count - 1)]
        fill_merged_cells(rows, ranges)
        return rows

    @staticmethod
    def _extract_cell_text(cell: LexborNode, depth: int) -> str:
        collector = _PartCollector()
        collector.visit(cell, depth + 1)
        return "\n".join(part.text for part in collector.parts)
