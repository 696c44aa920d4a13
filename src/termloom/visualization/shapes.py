"""SVG elements for vertices and edges. Shape, line style and font carry the meaning; color is redundant."""

from termloom.visualization.figures import Branch, Vertex
from termloom.visualization.typography import TextRun, escape_text, estimate_width, render_runs, truncate_text

TEXT_COLOR, BACKGROUND_COLOR, MUTED_COLOR = "#1f2933", "#ffffff", "#52606d"
VERTEX_HEIGHT, LARGE_FONT_SIZE, SMALL_FONT_SIZE = 26, 13, 11
CORNER_RADIUS = 7
"""The radius of an edge's corner."""

_LINE_COLOR, _NEGATION_COLOR, _HIGHLIGHT_COLOR = "#66737f", "#b3261e", "#ffe27a"
_FILL_COLORS = {"term": "#d5e5f7", "concept": "#eef4fb", "instance": BACKGROUND_COLOR, "variable": "#e4f4e4"}
_MAX_LABEL_LENGTH = 40
_DASHED = ' stroke-dasharray="5 3"'


def measure_vertex_width(vertex: Vertex) -> int:
    """Return the width of the box of `vertex`, in pixels."""
    return max(
        estimate_width(_build_label_runs(vertex), LARGE_FONT_SIZE) + (12 if vertex.kind in ("term", "concept") else 20),
        34,
    )


def measure_edge_width(branch: Branch) -> int:
    """Return the minimum length of the edge of `branch` that fits its label, in pixels."""
    return max(estimate_width(_build_label_runs(branch), SMALL_FONT_SIZE) + 22, 44)


def render_vertex(vertex: Vertex, x: int, y: int) -> str:
    """Return the SVG of `vertex`, with its left side at `x` and its vertical center at `y`."""
    box_width, top = measure_vertex_width(vertex), y - VERTEX_HEIGHT // 2
    style = (
        f'fill="{_HIGHLIGHT_COLOR if vertex.marked else _FILL_COLORS[vertex.kind]}" '
        f'stroke="{_NEGATION_COLOR if vertex.negated else TEXT_COLOR}" '
        f'stroke-width="{2 if vertex.kind == "term" or vertex.marked else 1}"{_DASHED * bool(vertex.hedge)}'
    )
    if vertex.kind == "variable":
        shape = f'<path d="M{x} {y}l9 -13h{box_width - 18}l9 13l-9 13h{18 - box_width}z" {style}/>'
    else:
        radius = VERTEX_HEIGHT // 2 if vertex.kind == "instance" else 2
        shape = f'<rect x="{x}" y="{top}" width="{box_width}" height="{VERTEX_HEIGHT}" rx="{radius}" {style}/>'
    data = f' data-concept="{escape_text(vertex.key)}"' if vertex.key and vertex.kind in ("term", "concept") else ""
    tooltip = f"<title>{escape_text(vertex.label)}</title>" * (len(vertex.label) > _MAX_LABEL_LENGTH)
    text = (
        f'<text x="{x + box_width // 2}" y="{y + 4}" text-anchor="middle" '
        f'fill="{TEXT_COLOR}">{render_runs(_build_label_runs(vertex))}</text>'
    )
    return f'<g class="{_format_css_classes(f"okr-vertex okr-{vertex.kind}", vertex)}"{data}>{tooltip}{shape}{text}</g>'


def render_edge(branch: Branch, left: int, right: int, y: int, direction: int = 0) -> str:
    """Return the SVG of `branch`: a horizontal line from `left` to `right` at `y`, with its label above.

    `direction` is 1 if it descends from a trunk at `left`, -1 if it ascends, and 0 if it is straight.
    """
    colour = _NEGATION_COLOR if branch.negated else _LINE_COLOR
    line = (
        f"M{left} {y - direction * CORNER_RADIUS}q0 {direction * CORNER_RADIUS} {CORNER_RADIUS} "
        f"{direction * CORNER_RADIUS}H{right}"
        if direction
        else f"M{left} {y}H{right}"
    )
    tip, arrow_dx = (left + CORNER_RADIUS * abs(direction), 8) if branch.inward else (right, -8)
    middle = (left + CORNER_RADIUS * abs(direction) + right) // 2
    parts = [
        f'<path class="okr-halo" d="M{left + CORNER_RADIUS} {y - 6}H{right}" stroke="{_HIGHLIGHT_COLOR}" '
        f'stroke-width="22"/>' * branch.marked,
        f'<path class="okr-line" d="{line}" fill="none" stroke="{colour}" stroke-width="{3 if branch.marked else 1.2}"'
        f"{_DASHED * bool(branch.hedge)}/>",
        f'<path class="okr-arrow" d="M{tip} {y}l{arrow_dx} -4v8z" fill="{colour}"/>',
        f'<path d="M{middle - 4} {y - 3}l8 8m0 -8l-8 8" stroke="{colour}" stroke-width="1.6"/>' * branch.negated,
        f'<text x="{middle}" y="{y - 6}" text-anchor="middle" font-size="{SMALL_FONT_SIZE}" fill="{TEXT_COLOR}">'
        f"{render_runs(_build_label_runs(branch))}</text>",
    ]
    data = {"statement": branch.statement, "definitions": " ".join(branch.definitions)}
    attributes = "".join(f' data-{name}="{escape_text(value)}"' for name, value in data.items() if value)
    return f'<g class="{_format_css_classes("okr-edge", branch)}"{attributes}>{"".join(parts)}</g>'


def render_trunk(left: int, right: int, y: int, top: int, bottom: int) -> str:
    """Return the SVG path that a vertex's edges share: `left` to `right` at `y`, then `top` to `bottom`."""
    path = f"M{left} {y}H{right}M{right} {top + CORNER_RADIUS * (top < y)}V{bottom - CORNER_RADIUS * (bottom > y)}"
    return f'<path class="okr-trunk" d="{path}" fill="none" stroke="{_LINE_COLOR}" stroke-width="1.2"/>'


def render_note(text: str, x: int, y: int) -> str:
    """Return the SVG of the note `text`, starting at `x` and vertically centered on `y`."""
    return (
        f'<text class="okr-note" x="{x}" y="{y + 4}" font-size="{SMALL_FONT_SIZE}" '
        f'fill="{MUTED_COLOR}">{escape_text(text)}</text>'
    )


def _build_label_runs(element: Vertex | Branch) -> list[TextRun]:
    bold = element.marked if isinstance(element, Branch) else element.kind == "term"
    runs = [
        TextRun("NOT" * element.negated, bold=True),
        TextRun(truncate_text(element.label, _MAX_LABEL_LENGTH), bold=bold),
    ]
    return [
        run
        for run in (
            *runs,
            TextRun(element.hedge and f"[{truncate_text(element.hedge, _MAX_LABEL_LENGTH)}]", italic=True),
        )
        if run.text
    ]


def _format_css_classes(base: str, element: Vertex | Branch) -> str:
    return (
        base + " okr-negated" * element.negated + " okr-hedged" * bool(element.hedge) + " okr-marked" * element.marked
    )
