"""C_i: which roles may join which semantic classes, as a look-up compiled from SHACL shapes.

A word is tested with all its classes at once, as its node is in RDF. The shipped shapes only ever ask for a class, so
they reject a word only when each of its senses fails.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct
from pyoxigraph import NamedNode

from termloom.core.hierarchy import find_reachable
from termloom.core.resources import OKR, ONTOLOGIES_DIRECTORY, SEM, SHAPES_DIRECTORY
from termloom.grammar.constraints.compiler import compile_role_shapes
from termloom.grammar.constraints.graph import OWL, RDF, RDFS, ShapesGraph, get_local_name
from termloom.grammar.constraints.verdicts import VerdictTable

SHIPPED_SHAPE_PATHS = (ONTOLOGIES_DIRECTORY / "classes.ttl", SHAPES_DIRECTORY / "admissibility.ttl")

THEMATIC_ROLES = ("ag", "th", "prop")
PREPOSITIONAL_ROLES = (
    *("loc", "time", "cause", "result", "purpose", "instr", "source", "goal"),
    *("with", "without", "of", "example", "other"),
)
GENERAL_ATTRIBUTE = "attr"
UNKNOWN_CLASS = "Unknown"

_CACHE_SIZE = 1 << 17

ClassNames = tuple[str, ...]


class EdgeRejection(Struct, frozen=True):
    """An edge that C_i rejected, with the name and message of the shape that it violates."""

    head: str
    role: str
    dependent: str
    shape: str
    message: str


class AdmissibilityModel:
    """The role constraints compiled from the SHACL files `paths`. Thread-safe; it pickles as its paths.

    `classes` are the declared semantic classes, `attributes` the roles that modifiers fill, `roles` all
    that a shape may constrain, and `messages` each shape's message by its name. `verdicts` is what the chart consults.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = tuple(paths)
        graph = ShapesGraph(self.paths)
        self._parents = _build_parent_map(graph, RDFS + "subClassOf", SEM)
        class_types = (NamedNode(OWL + "Class"), NamedNode(RDFS + "Class"))
        declared = {
            get_local_name(node, SEM) for node, kind in graph.iter_subject_objects(RDF + "type") if kind in class_types
        }
        self.classes = frozenset(filter(None, declared)).union(self._parents, *self._parents.values())
        superproperties = _build_parent_map(graph, RDFS + "subPropertyOf", OKR)
        specific_attributes = (
            role
            for role in superproperties
            if GENERAL_ATTRIBUTE in find_reachable([role], lambda name: superproperties.get(name, ()))
        )
        self.attributes = (*specific_attributes, GENERAL_ATTRIBUTE)
        self.roles = (*THEMATIC_ROLES, *PREPOSITIONAL_ROLES, "named", *self.attributes)
        shapes = tuple(compile_role_shapes(graph, self.roles, self.classes))
        self.messages = {shape.name: shape.message for shape in shapes}
        self.verdicts = VerdictTable(shapes, self.classes, self.attributes, self.expand_classes)
        self.find_violation = lru_cache(_CACHE_SIZE)(self._find_violation)
        self.get_ancestors = cache(self._compute_ancestors)

    def __reduce__(self) -> tuple[type[AdmissibilityModel], tuple[tuple[Path, ...]]]:
        return AdmissibilityModel, (self.paths,)

    def _compute_ancestors(self, name: str) -> frozenset[str]:
        """Return the class `name` and all of its superclasses, including groups."""
        return frozenset(find_reachable([name], lambda child: self._parents.get(child, ())))

    def _find_violation(self, head: ClassNames, role: str, filler: ClassNames) -> str | None:
        """Return the name of the first shape that rejects `role` between `head` and `filler`, or None.

        An empty tuple of classes means `sem:Unknown`.
        """
        return self.verdicts.find_violation(self.verdicts.get_profile(head), role, self.verdicts.get_profile(filler))

    def find_attribute_roles(self, head: ClassNames, filler: ClassNames) -> tuple[str, ...]:
        """Return the attributes that the modifier `filler` may fill for `head`, best first; none if rejected."""
        return self.verdicts.find_attribute_roles(self.verdicts.get_profile(head), self.verdicts.get_profile(filler))

    def expand_classes(self, classes: ClassNames) -> frozenset[str]:
        """Return `classes` with all of their ancestors. An empty tuple means `sem:Unknown`."""
        return frozenset[str]().union(*map(self.get_ancestors, classes or (UNKNOWN_CLASS,)))


def _build_parent_map(graph: ShapesGraph, predicate: str, namespace: str) -> dict[str, list[str]]:
    parents = defaultdict(list)
    for child_node, parent_node in graph.iter_subject_objects(predicate):
        if (child := get_local_name(child_node, namespace)) and (parent := get_local_name(parent_node, namespace)):
            parents[child].append(parent)
    return dict(parents)


def compile_shapes(paths: Iterable[Path]) -> AdmissibilityModel:
    """Compile exactly the files `paths`. One must declare the classes, as `ontologies/classes.ttl` does.

    Raises `TermloomError` for an unreadable file and `ShapeError` for an unsupported shape.
    """
    return AdmissibilityModel(paths)


def load_admissibility(extra_paths: Iterable[Path] = ()) -> AdmissibilityModel:
    """Compile the shipped shapes with `extra_paths`, which may also declare classes and attributes."""
    extra_paths = tuple(extra_paths)
    return compile_shapes((*SHIPPED_SHAPE_PATHS, *extra_paths)) if extra_paths else _load_shipped_shapes()


@cache
def _load_shipped_shapes() -> AdmissibilityModel:
    return compile_shapes(SHIPPED_SHAPE_PATHS)
