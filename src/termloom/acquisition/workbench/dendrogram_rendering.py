"""Rendering of a dendrogram as text and as SVG. Words are on the left, and distance grows to the right."""

from collections.abc import Iterator

from termloom.acquisition.workbench.records import Branch
from termloom.visualization.shapes import MUTED_COLOR, TEXT_COLOR
from termloom.visualization.svg import render_svg_document
from termloom.visualization.typography import TextRun, escape_text, estimate_width, truncate_text

_TEXT_COLUMNS, _MAX_LABEL_LENGTH = 40, 40
_ROW_HEIGHT, _MARGIN, _PLOT_WIDTH, _FONT_SIZE, _TICK_COUNT = 18, 12, 320, 13, 5


def _iter_leaf_labels(branch: Branch) -> Iterator[str]:
    if not branch.children:
        yield truncate_text(branch.word, _MAX_LABEL_LENGTH)
    for child in branch.children:
        yield from _iter_leaf_labels(child)


def render_dendrogram_text(branch: Branch) -> str:
    """Render the tree `branch` with box-drawing characters, one word per line."""
    from rich.cells import cell_len

    def draw_node(node: Branch) -> list[str]:
        """Return lines of equal length for `node`. Its parent connects to the end of the first line."""
        if not node.children:
            return [""]
        upper, lower = map(draw_node, node.children)
        size = max(len(upper[0]), len(lower[0]), round(node.height * _TEXT_COLUMNS))
        return [
            upper[0].ljust(size, "─") + "┬",
            *(line.ljust(size) + "│" for line in upper[1:]),
            lower[0].ljust(size, "─") + "┘",
            *(line.ljust(size + 1) for line in lower[1:]),
        ]

    words = list(_iter_leaf_labels(branch))
    label_width = max(map(cell_len, words))
    lines = zip(words, draw_node(branch), strict=True)
    return "\n".join(f"{' ' * (label_width - cell_len(word))}{word} {line}".rstrip() for word, line in lines)


def render_dendrogram_svg(branch: Branch) -> str:
    """Render the tree `branch` as SVG with a distance axis. Words are escaped."""
    words = list(_iter_leaf_labels(branch))
    left = _MARGIN + max(estimate_width([TextRun(word)], _FONT_SIZE) for word in words)
    labels: list[str] = []
    strokes: list[str] = []

    def draw_node(node: Branch) -> tuple[int, int]:
        if not node.children:
            y = _MARGIN + _ROW_HEIGHT * len(labels) + _ROW_HEIGHT // 2
            labels.append(
                f'<text x="{left - 5}" y="{y + 4}" text-anchor="end">{escape_text(words[len(labels)])}</text>'
            )
            return left, y
        (x1, y1), (x2, y2) = map(draw_node, node.children)
        x = left + round(node.height * _PLOT_WIDTH)
        strokes.append(f"M{x1} {y1}H{x}V{y2}H{x2}")
        return x, (y1 + y2) // 2

    draw_node(branch)
    axis_y = 2 * _MARGIN + _ROW_HEIGHT * len(words)
    strokes.append(f"M{left} {axis_y}h{_PLOT_WIDTH}")
    for tick in range(_TICK_COUNT + 1):
        x = left + _PLOT_WIDTH * tick // _TICK_COUNT
        strokes.append(f"M{x} {axis_y}v4")
        labels.append(
            f'<text x="{x}" y="{axis_y + _ROW_HEIGHT}" text-anchor="middle" '
            f'fill="{MUTED_COLOR}">{tick / _TICK_COUNT:g}</text>'
        )
    size = left + _PLOT_WIDTH + 2 * _MARGIN, axis_y + _ROW_HEIGHT + _MARGIN
    path = f'<path d="{"".join(strokes)}" fill="none" stroke="{MUTED_COLOR}"/>'
    elements, title = (
        [path, f'<g fill="{TEXT_COLOR}">', *labels, "</g>"],
        f"Words used like {words[0]}, joined by distance",
    )
    return render_svg_document(elements, "dendrogram", title, ", ".join(words), size, _FONT_SIZE)
