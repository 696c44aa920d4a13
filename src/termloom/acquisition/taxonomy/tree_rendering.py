"""Rendering of a taxonomy as a text tree."""

from collections.abc import Callable, Iterator

from termloom.acquisition.taxonomy.records import LearnedConcept, Taxonomy, TaxonomyEdge

NeighborFunction = Callable[[LearnedConcept], list[tuple[LearnedConcept, TaxonomyEdge]]]


class TaxonomyTreeRenderer:
    """Renders `taxonomy` with at most `depth` levels and the `width` largest children of each concept.

    Each subtree is expanded only once.
    """

    def __init__(self, taxonomy: Taxonomy, depth: int | None = None, width: int | None = None) -> None:
        self._taxonomy, self._depth, self._width = taxonomy, depth, width
        self._expanded: set[int] = set()

    def render_descendants(self, concept: LearnedConcept) -> Iterator[str]:
        """Yield the lines of the tree of `concept` and its descendants."""
        yield self._format_label(concept)
        yield from self._render_lines(concept, self._get_children_by_size, self._depth, self._width)

    def render_ancestors(self, concept: LearnedConcept) -> Iterator[str]:
        """Yield the lines of the tree of `concept` and its ancestors."""
        yield concept.label
        yield from self._render_lines(concept, self._taxonomy.parents, None, None)

    def _get_children_by_size(self, concept: LearnedConcept) -> list[tuple[LearnedConcept, TaxonomyEdge]]:
        return sorted(self._taxonomy.children(concept), key=lambda link: -self._taxonomy.size(link[0]))

    def _format_label(self, concept: LearnedConcept) -> str:
        """Return the label of `concept`, with an asterisk if it is derived and the number of its descendants."""
        size = self._taxonomy.size(concept)
        return f"{concept.label}{'*' * concept.derived}{f' ({size:,})' * bool(size)}"

    def _render_lines(
        self, concept: LearnedConcept, get_neighbors: NeighborFunction, depth: int | None, width: int | None
    ) -> Iterator[str]:
        if depth == 0:
            return
        self._expanded.add(concept.number)
        links = get_neighbors(concept)
        visible_links = links[:width]
        for position, (neighbor, edge) in enumerate(visible_links, 1):
            is_last, is_repeat = (
                position == len(links),
                neighbor.number in self._expanded and bool(get_neighbors(neighbor)),
            )
            annotation = "" if edge.confidence is None else f"  [{edge.method} {edge.confidence:.2f}]"
            yield (
                f"{'└── ' if is_last else '├── '}{self._format_label(neighbor)}{annotation}"
                f"{'  (see above)' * is_repeat}"
            )
            if not is_repeat:
                subtree_lines = self._render_lines(neighbor, get_neighbors, depth and depth - 1, width)
                yield from (f"{'    ' if is_last else '│   '}{line}" for line in subtree_lines)
        if len(visible_links) < len(links):
            yield f"└── and {len(links) - len(visible_links):,} more"
