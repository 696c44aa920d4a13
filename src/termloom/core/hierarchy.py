"""Traversal of directed graphs, such as is-a hierarchies. A graph is a function from a node to its successors.

Every function tolerates cycles, and is deterministic if the successors of a node have a fixed order.
"""

from collections.abc import Callable, Iterable, Iterator

type GetSuccessors[Node] = Callable[[Node], Iterable[Node]]


def iter_levels[Node](start_nodes: Iterable[Node], get_successors: GetSuccessors[Node]) -> Iterator[list[Node]]:
    """Yield the nodes at distance 0, 1, 2, ... from `start_nodes` through `get_successors`, each node once."""
    level = list(dict.fromkeys(start_nodes))
    visited = set(level)
    while level:
        yield level
        previous_level, level = level, []
        for node in previous_level:
            for successor in get_successors(node):
                if successor not in visited:
                    visited.add(successor)
                    level.append(successor)


def find_reachable[Node](start_nodes: Iterable[Node], get_successors: GetSuccessors[Node]) -> set[Node]:
    """Return `start_nodes` and all nodes reachable from them through `get_successors`."""
    pending = list(reached := set(start_nodes))
    while pending:
        for successor in get_successors(pending.pop()):
            if successor not in reached:
                reached.add(successor)
                pending.append(successor)
    return reached


def compute_distances[Node](
    node: Node, get_successors: GetSuccessors[Node], *, max_distance: int | None = None, max_count: int | None = None
) -> dict[Node, int]:
    """Return the distance to each other node that `node` reaches through `get_successors`, nearest first.

    With parents as successors, these are the ancestors. The search stops at `max_distance` or `max_count` nodes.
    """
    distances, queue = {node: 0}, [node]
    for current in queue:
        if distances[current] == max_distance:
            break
        for successor in get_successors(current):
            if successor not in distances and len(queue) - 1 != max_count:
                distances[successor] = distances[current] + 1
                queue.append(successor)
    del distances[node]
    return distances


def would_create_cycle[Node](child: Node, parent: Node, get_parents: GetSuccessors[Node]) -> bool:
    """Return whether a link from `child` to `parent` would close a cycle in the graph `get_parents`."""
    return any(child in level for level in iter_levels([parent], get_parents))


def select_most_specific[Node](nodes: Iterable[Node], get_parents: GetSuccessors[Node]) -> list[Node]:
    """Return `nodes` in order, without each one that is an ancestor of another in the acyclic graph `get_parents`."""
    nodes = list(nodes)
    if len(nodes) < 2:
        return nodes
    ancestors = find_reachable((parent for node in nodes for parent in get_parents(node)), get_parents)
    return [node for node in nodes if node not in ancestors]
