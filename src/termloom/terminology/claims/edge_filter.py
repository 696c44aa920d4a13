"""Selection of the edges of a reading that are reliable enough to publish.

A low-confidence edge is dropped where the rest stays true without it. That never holds under negation
(*does not grow in the lungs* does not imply *does not grow*), so there the entire statement is doubtful. The exception
is a phrase after a negated clause that keeps its object or another adjunct: that clause is hedged instead.
"""

from msgspec import Struct

from termloom.extraction.definitions.records import Definition
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph
from termloom.terminology.claims.attachment_checks import (
    CONTRAST_PREPOSITIONS,
    is_listed_argument,
    is_listed_site,
    is_required_conjunct,
)
from termloom.terminology.claims.modality import CONDITIONAL_CONJUNCTIONS
from termloom.terminology.claims.reading_graph import ReadingGraph

MIN_EDGE_CONFIDENCE = 0.3
"""The minimum `MeaningEdge.score` that enters the graph without review.

A score ignores the other edges of its reading. If no close reading contests it, an edge of the best reading that scores
0.3 to 0.6 is right about nine times in ten.
"""

MIN_CORE_CONFIDENCE = 0.15
"""A subject or an object seldom has another word to attach to."""
_MIN_GAP_CONFIDENCE = 0.05
"""An edge to the antecedent of a relative clause has no arc of the tagger to back it, and so scores lower."""
_MIN_GENUS_CONFIDENCE = 0.02
"""In a definition, the genus is the likeliest antecedent."""
CORE_ROLES = ("ag", "th")
DETACHABLE_ROLES = ("cause", "result")
"""A clause, even a negated one, holds without the clause that gives its reason or its outcome."""
_FOCUS_PREPOSITIONS = ("particularly", "especially")


class UnreliableStatementError(Exception):
    """Raised when the statement being built is unreliable. The message gives the reason."""


class PhraseScope(Struct, frozen=True, gc=False):
    """The position of a phrase: its ancestors in `path`, the nearest `noun`, and whether it is `negated`."""

    path: tuple[int, ...] = ()
    noun: int | None = None
    negated: bool = False


class EdgeFilter(ReadingGraph):
    """Filter of the edges of one reading. The nodes in `term_nodes` stand for the defined term.

    While `strict` is set, low-confidence edges are dropped or raise `UnreliableStatementError`, and
    `min_score` records the lowest score among them.
    """

    def __init__(self, definition: Definition, meaning: MeaningGraph) -> None:
        super().__init__(definition, meaning)
        self.term_nodes = {TERM_INDEX}
        self.strict = True
        self.min_score = 1.0
        self._dropped_count = self._narrowing_count = 0

    def accept_edge(self, edge: MeaningEdge, scope: PhraseScope) -> bool:
        """Return whether `edge` scores high enough to keep, and record it as dropped if not.

        Raises `UnreliableStatementError` if a negated `scope` does not hold without the edge.
        """
        if edge.score >= MIN_EDGE_CONFIDENCE or not self.strict or edge.score >= self._get_min_score(edge, scope):
            return True
        self.min_score = min(self.min_score, edge.score)
        self._dropped_count += 1
        if scope.negated and not self._is_detachable(edge, scope):
            if not self._can_hedge_negation(edge, scope):
                raise UnreliableStatementError("a part of a negated statement is unsure")
            self._narrowing_count += 1
        return False

    def _can_hedge_negation(self, edge: MeaningEdge, scope: PhraseScope) -> bool:
        """Return whether `edge` is a last adjunct of a negated verb that has a reliable dependent before it."""
        if not edge.preposition or scope.path[-1:] != (edge.head,) or not self.nodes[edge.head].negated:
            return False
        return edge.preposition not in CONDITIONAL_CONJUNCTIONS and any(
            edge.head < other.dependent < edge.dependent and other.score >= MIN_EDGE_CONFIDENCE
            for other in self.edges[edge.head]
            if self.nodes[edge.head].pos == "verb"
        )

    def _get_min_score(self, edge: MeaningEdge, scope: PhraseScope) -> float:
        if edge.dependent in self.term_nodes and edge.role in CORE_ROLES:
            return _MIN_GENUS_CONFIDENCE
        if self._is_back_reference(edge.dependent, scope) or self._is_complement(edge) or is_listed_site(self, edge):
            return _MIN_GAP_CONFIDENCE
        if is_listed_argument(self, edge, MIN_EDGE_CONFIDENCE):
            return 0.0
        is_constrained = edge.role in CORE_ROLES or edge.preposition in _FOCUS_PREPOSITIONS
        if is_constrained or is_required_conjunct(self, edge, MIN_EDGE_CONFIDENCE):
            return MIN_CORE_CONFIDENCE
        return MIN_EDGE_CONFIDENCE

    def _is_complement(self, edge: MeaningEdge) -> bool:
        """Return whether `edge` has no other possible head, or scores low only because the tagger's tree differs.

        That is an adjacent *of* or object, the *to* after *enough*, a phrase after a particle (*back to the heart*),
        and a noun before its name (*the vitamin biotin*).
        """
        if TERM_INDEX in (edge.head, edge.dependent):
            return False
        nodes, start = self.nodes, self.nodes[edge.dependent].phrase[0]
        if edge.role == "purpose":
            return any(nodes[other.dependent].lemma == "enough" for other in self.edges[edge.head])
        gap = self.surface_text.get_text_between(nodes[edge.head].start + len(nodes[edge.head].text), start)
        if edge.role in CORE_ROLES:
            first_word = self.surface_text.get_phrase_text(edge.dependent).partition(" ")[0]
            is_object = edge.head < edge.dependent and not gap and first_word == nodes[edge.dependent].determiner
            names = (each.dependent for each in self.edges[edge.dependent] if each.role == "named")
            return is_object or edge.dependent + 1 in names
        is_adjacent = gap == "of" or (nodes[edge.head].pos == "verb" and gap.endswith(("back to", "away from")))
        return is_adjacent and nodes[edge.dependent].pos == "noun"

    def _is_detachable(self, edge: MeaningEdge, scope: PhraseScope) -> bool:
        is_reason = edge.role in DETACHABLE_ROLES and self.nodes[edge.dependent].pos == "verb"
        return (is_reason or edge.preposition in CONTRAST_PREPOSITIONS) and len(scope.path) == 1

    def _is_implied_argument(self, edge: MeaningEdge, scope: PhraseScope) -> bool:
        """Return whether the grammar implies `edge`, since a verb and its complement share the argument.

        Examples are the subjects in *a rash that tends to spread*, *keeps cells from dying*, *it stops growing* and
        *causes the cells to die*. The subject in *a disorder in which fluid leaks* has no other verb either.
        """
        if edge.role not in CORE_ROLES:
            return False
        settings = (each.dependent for each in self.edges[edge.head] if each.preposition == "in")
        if any(index in self.term_nodes and index < edge.dependent < edge.head for index in settings):
            return True
        governors = [index for index in self.nodes[edge.head].governors if self.nodes[index].pos in ("verb", "adj")]
        if governors and self._is_back_reference(edge.dependent, scope):
            return True
        if any(
            edge.dependent < edge.head and (other.dependent, other.role) == (edge.head, "prop")
            for index in governors
            for other in self.edges[index]
            if other.score >= MIN_EDGE_CONFIDENCE and edge.score >= _MIN_GAP_CONFIDENCE
        ):
            return True
        own_edges = self.edges[edge.head]
        verbs = [other.dependent for other in own_edges if other.role == "prop"]
        verbs += [
            index
            for index in governors
            if any(other.dependent == edge.head and other.preposition == "from" for other in self.edges[index])
        ]
        return any(
            other.dependent == edge.dependent and other.role in CORE_ROLES and other.score >= MIN_EDGE_CONFIDENCE
            for verb in verbs
            for other in self.edges[verb]
        )

    def _is_back_reference(self, index: int, scope: PhraseScope) -> bool:
        return index in self.term_nodes or index in scope.path
