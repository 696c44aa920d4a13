"""The Cython declarations that the build derives from type annotations."""

import runpy
from pathlib import Path

DeclarationWriter = runpy.run_path(str(Path(__file__).parents[1] / "hatch_declarations.py"))["DeclarationWriter"]

NODES_SOURCE = """
LIMIT: Final = 3
Path = tuple[Node, ...]

class Node:
    weight: float
    _counts: dict[str, int]

    def find_path(self, depth: int, parent: Node | None = None) -> Path:
        seen: list[Node] = []

    def iter_children(self) -> Iterator[Node]:
        yield self

class Pair(NamedTuple):
    first: Node
"""
SEARCH_SOURCE = """
from nodes import LIMIT, Node, Pair

def _score_pair(pair: Pair, root: Node) -> float | None:
    return max(node.weight for node in pair)

def score_all(pairs: list[Pair]) -> float:
    return sum(pair.first.weight for pair in pairs)
"""
SCORERS_SOURCE = """
class Scorer:
    weights: memoryview[float]
"""
RANKING_SOURCE = """
from scorers import Scorer

_DEFAULT: Final = Scorer()
_SCORERS: Final[list[Scorer]] = []
_NO_INDEX: Final = -1

class Ranker(Scorer):
    limit: int
"""
WRITER = DeclarationWriter(
    {"nodes": NODES_SOURCE, "search": SEARCH_SOURCE, "scorers": SCORERS_SOURCE, "ranking": RANKING_SOURCE}
)


def test_plain_class_becomes_an_extension_type_without_its_generator():
    assert WRITER.format_declarations("nodes").splitlines() == [
        "cimport cython",
        "@cython.final",
        "cdef class Node:",
        "    cdef public double weight",
        "    cdef dict[object, object] _counts",
        "    @cython.locals(seen=list[Node])",
        "    cpdef tuple[Node, ...] find_path(self, Py_ssize_t depth, Node parent=*)",
    ]


def test_imports_are_declared_and_a_public_closure_is_not():
    assert WRITER.format_declarations("search").splitlines() == [
        "cimport cython",
        "from nodes cimport Node",
        "cdef Py_ssize_t LIMIT",
        "cdef inline object _score_pair(object pair, Node root)",
    ]


def test_class_hierarchy_across_modules_is_not_final_and_constants_are_typed():
    assert WRITER.format_declarations("scorers").splitlines()[1:] == [
        "cdef class Scorer:",
        "    cdef public double[::1] weights",
    ]
    assert WRITER.format_declarations("ranking").splitlines()[1:] == [
        "from scorers cimport Scorer",
        "cdef Scorer _DEFAULT",
        "cdef list[Scorer] _SCORERS",
        "cdef Py_ssize_t _NO_INDEX",
        "cdef class Ranker(Scorer):",
        "    cdef public Py_ssize_t limit",
    ]
