"""The content of a figure, independent of its layout.

An OKR is drawn as trees, so that no edges cross. An edge may point in either direction along its branch,
and a node that is reached twice is drawn twice.
"""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

VertexKind = Literal["term", "concept", "instance", "variable"]

MAX_ROWS = 40
"""Each leaf takes one row. Excess branches are omitted entirely, and the figure's notes report them."""


class Vertex(Struct, frozen=True, omit_defaults=True):
    """`key` is a concept's IRI, and is the same wherever one instance is drawn. A `marked` one differs by reading."""

    label: str
    kind: VertexKind
    key: str = ""
    branches: tuple[Branch, ...] = ()
    negated: bool = False
    hedge: str = ""
    marked: bool = False

    @property
    def row_count(self) -> int:
        """The number of leaves in this subtree."""
        return sum(branch.vertex.row_count for branch in self.branches) or 1

    def walk(self) -> Iterator[tuple[Vertex, Branch]]:
        """Yield (parent vertex, branch) for each branch of this subtree, depth first."""
        for branch in self.branches:
            yield self, branch
            yield from branch.vertex.walk()


class Branch(Struct, frozen=True, omit_defaults=True):
    """An edge to `vertex`, or from it if `inward`.

    `statement` is the IRI of the term's statement that the edge is part of, and `definitions` are the keys of the
    definitions that make it.
    """

    role: str
    vertex: Vertex
    preposition: str = ""
    inward: bool = False
    negated: bool = False
    hedge: str = ""
    marked: bool = False
    statement: str = ""
    definitions: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """The role, followed by the preposition if it differs."""
        return f"{self.role} ({self.preposition})" if self.preposition not in ("", self.role) else self.role


class Figure(Struct, frozen=True, omit_defaults=True):
    """A graph to draw. `notes` say what it leaves out. A notebook shows it as a picture."""

    title: str
    roots: tuple[Vertex, ...] = ()
    notes: tuple[str, ...] = ()

    def svg(self, *, legend: bool = True) -> str:
        """Return an `svg` element for a file or a page, with a legend if `legend`. It has no ids, styles or scripts."""
        from termloom.visualization.svg import render_svg

        return render_svg([self], legend=legend)

    def describe(self) -> str:
        """Return the text alternative, which lists each edge as *head, role, dependent*."""
        lines = [f"{_describe_element(root)}." for root in self.roots if not root.branches]
        for vertex, branch in (pair for root in self.roots for pair in root.walk()):
            head, dependent = (branch.vertex, vertex) if branch.inward else (vertex, branch.vertex)
            lines.append(f"{_describe_element(head)}, {_describe_element(branch)}, {_describe_element(dependent)}.")
        return " ".join([*lines, *self.notes])

    def _repr_svg_(self) -> str:
        return self.svg()


def _describe_element(element: Vertex | Branch) -> str:
    qualifiers = [element.hedge and f"hedged: {element.hedge}", element.marked and "differs between readings"]
    return (
        "not " * element.negated + element.label + "".join(f" ({qualifier})" for qualifier in qualifiers if qualifier)
    )
