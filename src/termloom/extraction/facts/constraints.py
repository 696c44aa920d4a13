"""C_i for facts: the domain and the range of each relation, compiled from the SHACL shapes that `validate` runs."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pyoxigraph import NamedNode

from termloom.core.relations import get_relation_property
from termloom.core.resources import OKR, ONTOLOGIES_DIRECTORY, SHAPES_DIRECTORY
from termloom.grammar.constraints.admissibility import UNKNOWN_CLASS, AdmissibilityModel, ClassNames
from termloom.grammar.constraints.compiler import TypedEdge, compile_role_shapes
from termloom.grammar.constraints.graph import RdfTerm, ShapesGraph

SHIPPED_FACT_SHAPES_PATH = SHAPES_DIRECTORY / "facts.ttl"

_ROLE_PREFIX = "Relation/"


class FactConstraints:
    """The shapes in the files `paths` that constrain `relations`.

    Raises `TermloomError` if a file cannot be read, and `ShapeError` if such a shape cannot be applied to one fact.
    """

    def __init__(self, paths: Iterable[Path], relations: Iterable[str]) -> None:
        paths = (ONTOLOGIES_DIRECTORY / "classes.ttl", *paths)
        self._hierarchy, graph = AdmissibilityModel(paths), ShapesGraph(paths)
        # The compiler reads roles in the okr: namespace, so each relation's property is renamed to one.
        roles = {get_relation_property(relation): _ROLE_PREFIX + relation for relation in relations}
        renamed: dict[RdfTerm, RdfTerm] = {NamedNode(iri): NamedNode(OKR + role) for iri, role in roles.items()}
        for properties in graph.nodes.values():
            for objects in properties.values():
                objects[:] = [renamed.get(term, term) for term in objects]
        self._shapes = tuple(compile_role_shapes(graph, roles.values(), self._hierarchy.classes))
        self.is_admitted = cache(self._check_fact)

    def _check_fact(self, term_classes: ClassNames, relation: str, value_classes: ClassNames) -> bool:
        """Return whether the shapes admit `relation` from a term of `term_classes` to a value of `value_classes`."""
        term, value = (
            frozenset[str]().union(*map(self._hierarchy.get_ancestors, classes or (UNKNOWN_CLASS,)))
            for classes in (term_classes, value_classes)
        )
        edge = TypedEdge(_ROLE_PREFIX + relation, (term, value))
        return not any(shape.is_violated_by(edge) for shape in self._shapes)
