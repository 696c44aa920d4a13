"""The is-a graph of terms, without cycles or redundant links."""

from collections import defaultdict

from termloom.core.hierarchy import find_reachable, select_most_specific, would_create_cycle


class TermHierarchy:
    """Acyclic graph of concept ids. `terms` has the ids that are published.

    A link is asserted if a sentence or a reviewer gives it, and derived otherwise. Statements are inherited only from
    the `inheritance_sources`, and only through asserted links.
    """

    def __init__(self) -> None:
        self._parents: dict[str, list[str]] = defaultdict(list)
        self._asserted_parents: dict[str, list[str]] = defaultdict(list)
        self._parent_ids: set[str] = set()
        self.terms: set[str] = set()
        self.inheritance_sources: set[str] = set()

    def add_link(self, child_id: str, parent_id: str, *, is_asserted: bool = False) -> bool:
        """Link `child_id` to `parent_id` unless that closes a cycle, and return whether the graph has the link."""
        if self.has_link(child_id, parent_id):
            return True
        if child_id == parent_id or (
            child_id in self._parent_ids and would_create_cycle(child_id, parent_id, self.get_direct_parents)
        ):
            return False
        self._parents[child_id].append(parent_id)
        self._parent_ids.add(parent_id)
        if is_asserted:
            self._asserted_parents[child_id].append(parent_id)
        return True

    def remove_link(self, child_id: str, parent_id: str) -> None:
        """Remove the derived link from `child_id` to `parent_id`."""
        self._parents[child_id].remove(parent_id)

    def has_link(self, child_id: str, parent_id: str) -> bool:
        """Return whether `parent_id` is a direct parent of `child_id`."""
        return parent_id in self._parents.get(child_id, ())

    def get_ancestors(self, concept_id: str) -> set[str]:
        """Return the ids of all ancestors of `concept_id`."""
        return find_reachable(self.get_direct_parents(concept_id), self.get_direct_parents)

    def get_parents(self, concept_id: str) -> list[str]:
        """Return the ids of the most specific parents of `concept_id`."""
        return select_most_specific(self.get_direct_parents(concept_id), self.get_direct_parents)

    def get_direct_parents(self, concept_id: str) -> list[str]:
        """Return the ids of the parents of `concept_id`, including the redundant ones."""
        return self._parents.get(concept_id, [])

    def get_inheritance_parents(self, concept_id: str) -> list[str]:
        """Return the ids of the parents from which `concept_id` inherits statements."""
        return [id for id in self.get_asserted_parents(concept_id) if id in self.inheritance_sources]

    def get_asserted_parents(self, concept_id: str) -> list[str]:
        """Return the ids of the parents that sentences or reviewers give `concept_id`."""
        return self._asserted_parents.get(concept_id, [])
