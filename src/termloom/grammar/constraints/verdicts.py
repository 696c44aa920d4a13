"""The cached verdicts of the compiled shapes.

The shapes of one role test few classes, so they divide the words into a few groups. A verdict is computed once for each
pair of groups.
"""

from collections.abc import Callable

from termloom.grammar.constraints.compiler import CompiledShape, TypedEdge


class _ClassGroup:
    """The words that have exactly the `tested_classes` among those that the shapes of one role test.

    `violations` has, by the filler's group, the name of the shape that rejects an edge from this group, or None.
    """

    tested_classes: frozenset[str]
    violations: dict[_ClassGroup, str | None]

    def __init__(self, tested_classes: frozenset[str]) -> None:
        self.tested_classes, self.violations = tested_classes, {}


class ClassProfile:
    """The `classes` of a word, which `expanded` has with all their ancestors.

    `groups` caches its group by role, and `attribute_roles` the attributes that it may fill, by the head's profile.
    """

    classes: tuple[str, ...]
    expanded: frozenset[str]
    groups: dict[str, _ClassGroup]
    attribute_roles: dict[ClassProfile, tuple[str, ...]]

    def __init__(self, classes: tuple[str, ...], expanded: frozenset[str]) -> None:
        self.classes, self.expanded, self.groups, self.attribute_roles = classes, expanded, {}, {}


class _RoleShapes:
    """The `shapes` that can target an end of an edge with one role, and its `groups` by their tested classes."""

    shapes: list[CompiledShape]
    tested_classes: frozenset[str]
    groups: dict[frozenset[str], _ClassGroup]

    def __init__(self, shapes: list[CompiledShape]) -> None:
        self.shapes, self.groups = shapes, {}
        self.tested_classes = frozenset([name for shape in shapes for name in shape.tested_classes])


class VerdictTable:
    """The verdicts of `shapes` on edges between the declared `classes`.

    `attributes` are the roles that modifiers fill. `expand_classes` returns a word's classes with their ancestors.
    """

    _shapes: tuple[CompiledShape, ...]
    _classes: frozenset[str]
    _attributes: tuple[str, ...]
    _expand_classes: Callable[[tuple[str, ...]], frozenset[str]]
    _profiles: dict[tuple[str, ...], ClassProfile]
    _shapes_by_role: dict[str, _RoleShapes]

    def __init__(
        self,
        shapes: tuple[CompiledShape, ...],
        classes: frozenset[str],
        attributes: tuple[str, ...],
        expand_classes: Callable[[tuple[str, ...]], frozenset[str]],
    ) -> None:
        self._shapes, self._classes, self._attributes = shapes, classes, attributes
        self._expand_classes, self._profiles, self._shapes_by_role = expand_classes, {}, {}

    def get_profile(self, classes: tuple[str, ...]) -> ClassProfile:
        """Return the profile of a word with `classes`."""
        profile = self._profiles.get(classes)
        if profile is None:
            profile = self._profiles[classes] = ClassProfile(classes, self._expand_classes(classes))
        return profile

    def find_violation(self, head: ClassProfile, role: str, filler: ClassProfile) -> str | None:
        """Return the name of the first shape that rejects `role` between `head` and `filler`, or None."""
        head_group, filler_group = self._get_group(head, role), self._get_group(filler, role)
        if filler_group not in head_group.violations:
            edge = TypedEdge(role, (head_group.tested_classes, filler_group.tested_classes))
            names = [shape.name for shape in self._get_shapes(role).shapes if shape.is_violated_by(edge)]
            head_group.violations[filler_group] = names[0] if names else None
        return head_group.violations[filler_group]

    def find_attribute_roles(self, head: ClassProfile, filler: ClassProfile) -> tuple[str, ...]:
        """Return the attributes that the modifier `filler` may fill for `head`, best first; none if rejected.

        The modifier's more probable sense comes first. Within a sense, an attribute that accepts any word
        comes last.
        """
        roles = filler.attribute_roles.get(head)
        if roles is None:
            ranks = {
                role: self._rank_attribute(head, role, filler)
                for role in self._attributes
                if self.find_violation(head, role, filler) is None
            }
            roles = filler.attribute_roles[head] = tuple(sorted(ranks, key=ranks.__getitem__))
        return roles

    def _rank_attribute(self, head: ClassProfile, role: str, filler: ClassProfile) -> tuple[int, bool]:
        sense_index = 0
        for name in filler.classes:
            if self.find_violation(head, role, self.get_profile((name,))) is None:
                break
            sense_index += 1
        return sense_index, self.find_violation(head, role, self.get_profile(())) is None

    def _get_group(self, profile: ClassProfile, role: str) -> _ClassGroup:
        group = profile.groups.get(role)
        if group is None:
            role_shapes = self._get_shapes(role)
            tested_classes = profile.expanded & role_shapes.tested_classes
            group = profile.groups[role] = role_shapes.groups.setdefault(tested_classes, _ClassGroup(tested_classes))
        return group

    def _get_shapes(self, role: str) -> _RoleShapes:
        role_shapes = self._shapes_by_role.get(role)
        if role_shapes is None:
            most_general_edge = TypedEdge(role, (self._classes, self._classes))
            shapes = [shape for shape in self._shapes if shape.find_focus_ends(most_general_edge)]
            role_shapes = self._shapes_by_role[role] = _RoleShapes(shapes)
        return role_shapes
