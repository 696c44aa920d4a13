"""Left-to-right layout of figures as SVG.

Each leaf has a row, each branch spans the rows of its leaves, and each edge is as long as the longest label
among its siblings. Labels therefore cannot overlap.
"""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from termloom.visualization import shapes
from termloom.visualization.figures import Branch, Figure, Vertex, VertexKind
from termloom.visualization.typography import TextRun, escape_text, estimate_width, truncate_text

_ROW_HEIGHT, _MARGIN, _TRUNK_OFFSET, _GAP, _LINE_HEIGHT = 36, 12, 12, 10, 16
_MIN_LEGEND_WIDTH = 380
_MAX_CENTERED_ROWS = 14
"""A vertex with more rows is aligned with its first branch instead of centered."""
_NOTE_LENGTH, _MAX_TITLE_LENGTH = 70, 300
_LEGEND_LABELS: dict[VertexKind, str] = {
    "term": "defined term",
    "concept": "concept",
    "instance": "instance",
    "variable": "asked for",
}


def render_svg(figures: Sequence[Figure], *, legend: bool = True) -> str:
    """Return one SVG image of `figures`, stacked and numbered if there are several, with a legend if `legend`."""
    canvas, descriptions = _Canvas(), []
    for number, figure in enumerate(figures, 1):
        heading = [f"{number} of {len(figures)}:"] if len(figures) > 1 else []
        canvas.draw_figure(figure, heading)
        descriptions += [*heading, figure.describe()]
    if legend and (
        samples := list(_iter_legend_samples([vertex for figure in figures for vertex in _list_vertices(figure)]))
    ):
        canvas.draw_legend(samples)
    title, size = truncate_text(figures[0].title, _MAX_TITLE_LENGTH), (canvas.right + _MARGIN, canvas.bottom + _MARGIN)
    return render_svg_document(canvas.elements, "okr", title, " ".join(descriptions), size, shapes.LARGE_FONT_SIZE)


def render_svg_document(
    elements: Sequence[str], class_name: str, title: str, description: str, size: tuple[int, int], font_size: int
) -> str:
    """Return an SVG image of `elements` with the CSS `class_name`, `size` (width, height) and default `font_size`.

    `title` and `description` are plain text, for screen readers.
    """
    (width, height), title = size, escape_text(title)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="{class_name}" role="img" aria-label="{title}" '
            f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'font-family="Helvetica, Arial, sans-serif" font-size="{font_size}">',
            f"<title>{title}</title>",
            f"<desc>{escape_text(description)}</desc>",
            f'<rect class="{class_name}-paper" width="{width}" height="{height}" rx="6" '
            f'fill="{shapes.BACKGROUND_COLOR}"/>',
            *elements,
            "</svg>\n",
        ]
    )


class _Canvas:
    def __init__(self) -> None:
        self.elements: list[str] = []
        self.right, self.bottom = _MARGIN, _MARGIN
        self._instance_suffixes: dict[str, str] = {}

    def draw_figure(self, figure: Figure, heading: list[str]) -> None:
        """Draw `figure` below the existing content, preceded by the lines of `heading`."""
        instance_counts = Counter(
            vertex.key for vertex in _list_vertices(figure) if vertex.key and vertex.kind == "instance"
        )
        repeated = (key for key, count in instance_counts.items() if count > 1)
        self._instance_suffixes = {key: f" #{number}" for number, key in enumerate(repeated, 1)}
        self._draw_notes(heading)
        for root in figure.roots:
            self._draw_tree(root, _MARGIN)
        self._draw_notes(
            [*figure.notes, *["A numbered instance is drawn in full only once."] * bool(self._instance_suffixes)]
        )

    def _draw_tree(self, vertex: Vertex, x: int) -> int:
        """Draw `vertex` at `x` and its subtree in the next free rows, and return its y coordinate."""
        if vertex.key in self._instance_suffixes:
            vertex = replace(vertex, label=truncate_text(vertex.label, 30) + self._instance_suffixes[vertex.key])
        vertex_right = x + shapes.measure_vertex_width(vertex)
        if vertex.branches:
            y = self._draw_branches(vertex, vertex_right)
        else:
            y, self.bottom, self.right = (
                self.bottom + _ROW_HEIGHT // 2,
                self.bottom + _ROW_HEIGHT,
                max(self.right, vertex_right),
            )
        self.elements.append(shapes.render_vertex(vertex, x, y))
        return y

    def _draw_branches(self, vertex: Vertex, vertex_right: int) -> int:
        trunk_x = vertex_right + _TRUNK_OFFSET * (len(vertex.branches) > 1)
        child_x = trunk_x + max(map(shapes.measure_edge_width, vertex.branches))
        child_ys = [self._draw_tree(branch.vertex, child_x) for branch in vertex.branches]
        y = child_ys[0] if vertex.row_count > _MAX_CENTERED_ROWS else (child_ys[0] + child_ys[-1]) // 2
        y = next((child_y for child_y in child_ys if abs(child_y - y) < 2 * shapes.CORNER_RADIUS), y)
        if len(child_ys) > 1:
            self.elements.append(shapes.render_trunk(vertex_right, trunk_x, y, child_ys[0], child_ys[-1]))
        for branch, child_y in zip(vertex.branches, child_ys, strict=True):
            self.elements.append(shapes.render_edge(branch, trunk_x, child_x, child_y, (child_y > y) - (child_y < y)))
        return y

    def _draw_notes(self, texts: Sequence[str]) -> None:
        for line in (
            line for text in texts for line in textwrap.wrap(truncate_text(text, 4 * _NOTE_LENGTH), _NOTE_LENGTH)
        ):
            self.elements.append(shapes.render_note(line, _MARGIN, self.bottom + _LINE_HEIGHT // 2 + 4))
            self.bottom += _LINE_HEIGHT
            self.right = max(self.right, _MARGIN + estimate_width([TextRun(line)], shapes.SMALL_FONT_SIZE))

    def draw_legend(self, samples: list[Vertex]) -> None:
        """Draw `samples` as a legend, scaled down to distinguish it from the graph."""
        scale, x, y, elements = 0.75, 0, _ROW_HEIGHT // 2, []
        available_width = max(self.right, _MIN_LEGEND_WIDTH) - _MARGIN
        for sample in samples:
            sample_width = shapes.measure_vertex_width(sample)
            if x and (x + sample_width) * scale > available_width:
                x, y = 0, y + _ROW_HEIGHT
            elements.append(shapes.render_vertex(sample, x, y).replace('"okr-vertex ', '"okr-sample ', 1))
            self.right = max(self.right, _MARGIN + round((x + sample_width) * scale))
            x += sample_width + _GAP
        transform = f"translate({_MARGIN} {self.bottom + _GAP}) scale({scale})"
        self.elements.append(f'<g class="okr-legend" transform="{transform}">{"".join(elements)}</g>')
        self.bottom += _GAP + round((y + shapes.VERTEX_HEIGHT // 2) * scale)


def _list_vertices(figure: Figure) -> list[Vertex]:
    return [vertex for root in figure.roots for vertex in (root, *(branch.vertex for _, branch in root.walk()))]


def _iter_legend_samples(vertices: list[Vertex]) -> Iterator[Vertex]:
    """Yield one sample vertex for each style that `vertices` use."""
    elements: list[Vertex | Branch] = [*vertices, *(branch for vertex in vertices for branch in vertex.branches)]
    kinds = {vertex.kind for vertex in vertices}
    yield from (Vertex(name, kind) for kind, name in _LEGEND_LABELS.items() if kind in kinds)
    if any(element.negated for element in elements):
        yield Vertex("denied", "instance", negated=True)
    if any(element.hedge for element in elements):
        yield Vertex("uncertain", "instance", hedge="hedge")
    if any(element.marked for element in elements):
        yield Vertex("differs between readings", "instance", marked=True)
