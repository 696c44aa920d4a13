"""The parents that reviewers rejected, which no derived link may restore."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from termloom.terminology.decisions import Link
from termloom.terminology.identity.concepts import ConceptIndex
from termloom.terminology.review.state import ReviewState

_ANY_PARENT = ""


class ParentRejections:
    """The rejections of is-a links among the decisions of `review`, resolved in `index`.

    A later acceptance overrules a rejection. A decision that matches a link is added to `review.applied`.
    """

    def __init__(self, index: ConceptIndex, review: ReviewState) -> None:
        self._review = review
        decisions = [
            (decision.position, concept, decision.target.value, decision.accepted)
            for concept in index.concepts
            for decision in concept.statement_decisions
            if decision.target.relation == "isa" and not decision.target.negated and not decision.is_inverse
        ]
        decisions += [
            (position, concept, link.parent, not link.denied)
            for position, link in review.get_decisions(Link)
            if (concept := index.find(link.term))
        ]
        self._verdicts: dict[str, dict[str, list[tuple[int, bool]]]] = defaultdict(lambda: defaultdict(list))
        for position, child, name, is_accepted in sorted(decisions, key=lambda decision: decision[0]):
            if (parent := index.find(name) if name else None) or not name:
                self._verdicts[child.id][parent.id if parent else _ANY_PARENT].append((position, is_accepted))

    def get_child_ids(self) -> Iterable[str]:
        """Return the ids of the concepts whose parents have decisions."""
        return self._verdicts.keys()

    def rejects(self, child_id: str, ancestor_ids: Collection[str], *, is_root: bool = False) -> bool:
        """Return whether one of `ancestor_ids` is rejected as a parent of `child_id`.

        With `is_root`, a rejection of all parents does not count, so that the term stays in the tree.
        """
        is_rejected = False
        for parent_id, verdicts in self._verdicts.get(child_id, {}).items():
            if parent_id in ancestor_ids or (parent_id == _ANY_PARENT and not is_root and not verdicts[-1][1]):
                self._review.applied.update(position for position, _ in verdicts)
                is_rejected |= not verdicts[-1][1]
        return is_rejected
