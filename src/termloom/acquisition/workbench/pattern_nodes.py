"""The syntax tree of a pattern."""

from dataclasses import dataclass

UNBOUNDED_GAP = -1
"""The gap of any number of words."""


@dataclass(frozen=True, slots=True)
class WordNode:
    """A word with this `text`, `type` and `pos`, where those are given. An `exact` text is not inflected.

    The text may be only the word's `prefix` or its `suffix`. If it is both, it stands anywhere in the word.
    """

    text: str = ""
    type: str = ""
    pos: str = ""
    exact: bool = False
    prefix: bool = False
    suffix: bool = False


@dataclass(frozen=True, slots=True)
class GroupNode:
    """A noun or verb group with one of `heads`. An `extended` group includes its prepositional phrases."""

    pos: str
    heads: tuple[WordNode, ...] = (WordNode(),)
    extended: bool = False


@dataclass(frozen=True, slots=True)
class SequenceNode:
    """`parts` in order. `gaps[i]` is the maximum number of words between `parts[i]` and the next part."""

    parts: tuple[PatternNode, ...]
    gaps: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class UnorderedPairNode:
    """Two `parts` in either order, with at most `gap` words between them."""

    parts: tuple[PatternNode, PatternNode]
    gap: int


@dataclass(frozen=True, slots=True)
class ChoiceNode:
    """Any one of `parts`, or nothing if it is `optional`."""

    parts: tuple[PatternNode, ...]
    optional: bool = False


@dataclass(frozen=True, slots=True)
class WithinGroupNode:
    """`parts` inside one extended group, whose head is the first of them."""

    parts: tuple[PatternNode]


PatternNode = WordNode | GroupNode | SequenceNode | UnorderedPairNode | ChoiceNode | WithinGroupNode


def collect_leaves(node: PatternNode) -> list[WordNode]:
    """Return the word nodes under `node`, including the heads of groups."""
    if isinstance(node, WordNode | GroupNode):
        return [node] if isinstance(node, WordNode) else list(node.heads)
    return [leaf for part in node.parts for leaf in collect_leaves(part)]


def can_match_empty(node: PatternNode) -> bool:
    """Return whether `node` can match zero tokens."""
    if isinstance(node, WordNode | GroupNode):
        return False
    if isinstance(node, ChoiceNode):
        return node.optional or any(map(can_match_empty, node.parts))
    return all(map(can_match_empty, node.parts))


def has_single_head(node: PatternNode) -> bool:
    """Return whether `node` starts with a required single word, or a choice of single words."""
    if isinstance(node, ChoiceNode):
        return not node.optional and all(isinstance(part, WordNode) for part in node.parts)
    return isinstance(node, WordNode) or (
        isinstance(node, SequenceNode | UnorderedPairNode) and has_single_head(node.parts[0])
    )
