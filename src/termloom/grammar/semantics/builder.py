"""Build the TKR of a reading: variables become nodes, open roles are filled, coordination is distributed."""

from math import exp
from typing import Any, Final

from msgspec.structs import astuple, replace

from termloom.grammar.forest import ChartReading
from termloom.grammar.item_states import NO_VARIABLE
from termloom.grammar.items import Backpointer, ChartItem
from termloom.grammar.leaves import REJECTED, Anchor, Leaf, Lexeme, WordLink
from termloom.grammar.molecules import OPEN_ROLE
from termloom.grammar.parser import ChartAnalysis
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph, MeaningNode

_IMPLICIT_PREPOSITIONS: Final = {"goal": "to"}
"""*Gives the skin its colour* says the same as *gives its colour to the skin*."""


def build_meaning(analysis: ChartAnalysis, reading: ChartReading) -> MeaningGraph:
    """Return the meaning graph of `reading`, which is one of the readings of `analysis`."""
    return _MeaningBuilder(analysis, reading).build()


def shift_meaning(meaning: MeaningGraph, delta: int) -> MeaningGraph:
    """Return `meaning` with `delta` added to its offsets."""
    nodes = [
        MeaningNode(text, start + delta, lemma, pos, classes, governors, (first + delta, last + delta), *markers)
        for text, start, lemma, pos, classes, governors, (first, last), *markers in map(astuple, meaning.nodes)
    ]
    unparsed = [(start + delta, end + delta) for start, end in meaning.unparsed]
    return replace(meaning, nodes=tuple(nodes), unparsed=tuple(unparsed))


class _Node:
    """The word `leaf`, which becomes the node `index`, and heads the words from `first_word` to `last_word`.

    `referents` are the objects of a transparent noun such as *type*, and None for any other word.
    """

    leaf: Leaf
    index: int
    first_word: int
    last_word: int
    governors: Anchor
    referents: list[_Node] | None
    negation: str | None
    modal: str | None
    determiner: str | None
    is_outside_negation: bool  # a "no" before "pain and mild fever" does not reach the fever

    def get_referents(self) -> list[_Node]:
        """Return the nodes that take the edges of this one."""
        return self.referents or [self]


def _create_node(leaf: Leaf, index: int) -> _Node:
    node: _Node = _Node.__new__(_Node)
    node.leaf, node.index, node.governors, node.is_outside_negation = leaf, index, (), False
    node.first_word = node.last_word = leaf.word
    node.referents = node.negation = node.modal = node.determiner = None
    return node


class _Arc:
    """The `link` between the nodes `head` and `dependent`."""

    link: WordLink
    head: _Node
    dependent: _Node


class _MeaningBuilder:
    """`_values` has the words that each variable of each item of the derivation denotes in the whole reading."""

    _analysis: ChartAnalysis
    _reading: ChartReading
    _nodes: dict[Leaf, _Node]
    _values: list[Any]
    _alternatives: dict[Anchor, None]
    _arcs: list[_Arc]
    _transparent_nouns: list[_Node]

    def __init__(self, analysis: ChartAnalysis, reading: ChartReading) -> None:
        self._analysis, self._reading = analysis, reading
        self._nodes, self._alternatives, self._arcs, self._transparent_nouns = {}, {}, [], []

    def build(self) -> MeaningGraph:
        """Return the meaning graph of the reading."""
        self._record_words_and_links(self._reading)
        self._values, pending_links = self._reading.item.unpack_operands()
        roots, genus = self._get_heads(self._reading.item, 0), []
        for root in roots:
            if root.lexeme.profile.pos in ("noun", "num", "pron"):
                genus += self._expand_transparent_noun(self._nodes[root])
        self._record_attachments(self._reading, 0, ())
        self._copy_markers()
        words, end = self._analysis.words, self._analysis.end
        unparsed = [(word.start, word.end) for word, _ in self._analysis.rejected_adjectives]
        if end < len(words):
            unparsed.append((words[end].start, words[-1].end))
        edges = self._build_edges() + self._build_open_edges(pending_links)
        return MeaningGraph(
            tuple([self._build_node(node) for node in self._nodes.values()]),
            tuple(dict.fromkeys(edges)),
            self._get_referent_indexes(roots, None),
            _to_indexes(genus),
            _to_indexes(self._transparent_nouns),
            tuple([self._get_referent_indexes(group, None) for group in self._alternatives]),
            tuple(sorted(unparsed)),
            _round_score(self._reading.score),
        )

    def _record_words_and_links(self, reading: ChartReading | None) -> None:
        """Create a node for each content word of `reading`, and record the links that it binds."""
        if reading is None:
            return
        leaf, backpointer = reading.item.leaf, reading.backpointer
        if leaf is not None and leaf.lexeme.profile.is_content_word:
            self._nodes[leaf] = _create_node(leaf, len(self._nodes))
        if backpointer is not None:
            self._record_words_and_links(reading.left)
            self._record_words_and_links(reading.right)
            for plan in backpointer.transition.link_plans:
                heads, dependents = backpointer.get_operand(plan.heads), backpointer.get_operand(plan.dependents)
                self._record_link(backpointer.get_operand(plan.link), heads, dependents)

    def _get_referent_indexes(self, anchor: Anchor, excluded: _Node | None) -> tuple[int, ...]:
        """Return the indexes of the referents of the words `anchor`, except of a word that refers to `excluded`."""
        if len(anchor) == 1 and self._nodes[anchor[0]].referents is None:
            return (self._nodes[anchor[0]].index,)
        referents: list[_Node] = []
        for leaf in anchor:
            node = self._nodes[leaf]
            if node.referents is None:
                referents.append(node)
            elif excluded not in node.referents:
                referents += node.referents
        return _to_indexes(referents)

    def _record_link(self, link: WordLink, heads: Anchor, dependents: Anchor) -> None:
        owner, nodes = link.owner, self._nodes
        if link.link_type.is_member:
            self._record_coordination(owner, heads, dependents)
        elif link.link_type.is_marker:
            nodes[heads[0]].first_word = min(nodes[heads[0]].first_word, owner.word)
            for head in heads:
                _record_marker(nodes[head], link.link_type.attribute, owner.lexeme.lemma)
        else:
            for head in heads:
                for dependent in dependents:
                    arc: _Arc = _Arc.__new__(_Arc)
                    arc.link, arc.head, arc.dependent = link, nodes[head], nodes[dependent]
                    self._arcs.append(arc)

    def _record_coordination(self, conjunction: Leaf, first: Anchor, second: Anchor) -> None:
        """Record which words are alternatives. A comma acts as the conjunction at the end of its list."""
        is_comma, alternatives = conjunction.lexeme.profile.template == "list", self._alternatives
        # With no comma, "A and B or C and D" can be bracketed in several ways, and none of the four is certain.
        is_ambiguous = (
            not is_comma and conjunction.start == conjunction.word and (first in alternatives or second in alternatives)
        )
        if conjunction.lexeme.lemma == "or" or (is_comma and second in alternatives) or is_ambiguous:
            alternatives.pop(first, None)
            alternatives.pop(second, None)
            alternatives[first + second] = None
            self._propagate_negation(first, second)
        elif not is_comma:
            for arc in self._arcs:
                if conjunction.word < arc.dependent.leaf.word < arc.head.leaf.word and arc.head.leaf in second:
                    arc.head.is_outside_negation = True

    def _propagate_negation(self, first: Anchor, second: Anchor) -> None:
        """*No sign of cancer or infection* negates both conjuncts, wherever the chart attached *no*."""
        if self._nodes[first[0]].negation == "no":
            for leaf in second:
                if self._nodes[leaf].determiner is None:
                    self._nodes[leaf].negation = "no"

    def _expand_transparent_noun(self, node: _Node) -> list[_Node]:
        """Find and return the referents of `node`."""
        if node.leaf.lexeme.is_transparent:
            referents = []
            for arc in self._arcs:
                is_noun = arc.dependent.leaf.lexeme.profile.pos == "noun"
                if arc.head is node and is_noun and arc.link.owner.lexeme.lemma == "of":
                    referents += self._expand_transparent_noun(arc.dependent)
            if referents:
                node.referents = referents
                self._transparent_nouns.append(node)
        return node.get_referents()

    def _record_attachments(self, reading: ChartReading, offset: int, governors: Anchor) -> None:
        """Record the governors of each node of `reading`, whose variables are those of `_values` from `offset` on.

        If the item is partial, `governors` are the heads of the phrase that it starts.
        """
        backpointer, left, right = reading.backpointer, reading.left, reading.right
        if backpointer is None or left is None or reading.item.end - reading.item.start == 1:
            return
        if backpointer.transition.rule is not None:
            governors = self._get_heads(reading.item, offset)
        left_offset = self._push_values(reading, backpointer, 0, offset)
        self._record_attachments(left, left_offset, governors)
        if right is not None:
            right_offset = self._push_values(reading, backpointer, 1, offset)
            self._record_attachments(right, right_offset, governors)
            self._attach_daughter(left.item, left_offset, governors)
            self._attach_daughter(right.item, right_offset, governors)

    def _push_values(self, mother: ChartReading, backpointer: Backpointer, daughter_index: int, offset: int) -> int:
        """Push the values of a daughter of `mother`, whose own values are at `offset`. Return the daughter's offset."""
        values, variable_count = self._values, len(mother.item.state.is_bound)
        daughter_offset = len(values)
        source: int
        for source in backpointer.transition.sources[daughter_index]:
            if source >= 0:
                values.append(backpointer.get_operand(source))
            else:
                values.append(values[offset + ~source] if ~source < variable_count else None)
        return daughter_offset

    def _get_heads(self, item: ChartItem, offset: int) -> Anchor:
        """Return the words that head `item`, whose values are at `offset`."""
        heads = None if item.state.head_variable == NO_VARIABLE else self._values[offset + item.state.head_variable]
        return () if heads is None else heads

    def _attach_daughter(self, daughter: ChartItem, offset: int, governors: Anchor) -> None:
        """Attach the heads of `daughter` to `governors`, and extend the nearest governor's phrase over theirs."""
        for leaf in self._get_heads(daughter, offset):
            if governors and daughter.start <= leaf.word < daughter.end and leaf not in governors:
                node = self._nodes[leaf]
                node.governors += governors
                nearest = self._nodes[governors[0] if leaf.word < governors[0].word else governors[-1]]
                nearest.first_word = min(nearest.first_word, node.first_word)
                nearest.last_word = max(nearest.last_word, node.last_word)

    def _build_edges(self) -> list[MeaningEdge]:
        ranker = self._analysis.ranker
        edges: list[MeaningEdge] = []
        for arc in self._arcs:
            if (arc.head.referents and arc.link.owner.lexeme.lemma == "of") or self._is_contrast(arc):
                continue
            score = _to_probability(ranker.score_pair(arc.link, arc.head.leaf, arc.dependent.leaf, REJECTED))
            if arc.head.referents is None and arc.dependent.referents is None:
                self._add_edge(edges, arc.link, arc.head, arc.dependent, score)
                continue
            for head in arc.head.get_referents():
                for dependent in arc.dependent.get_referents():
                    self._add_edge(edges, arc.link, head, dependent, score)
        return edges

    def _add_edge(self, edges: list[MeaningEdge], link: WordLink, head: _Node, dependent: _Node, score: float) -> None:
        """Append to `edges` the edge of `link` from `head` to `dependent`, if it has a role."""
        if head is not dependent and (role := self._analysis.ranker.choose_role(link, head.leaf, dependent.leaf)):
            edges.append(MeaningEdge(head.index, role, dependent.index, _get_preposition(link, role), score))

    def _is_contrast(self, arc: _Arc) -> bool:
        """*Men, rarely women* and *no rash, only fever* parse as appositions, but state no `isa` relation."""
        if arc.link.owner.lexeme.profile.template != "appos":
            return False
        dependent_pos = [other.dependent.leaf.lexeme.profile.pos for other in self._arcs if other.head is arc.dependent]
        return "adv" in dependent_pos or arc.head.negation is not None

    def _build_open_edges(self, pending_links: list[Any]) -> list[MeaningEdge]:
        """Return the edges for the reading's `pending_links`, with the defined term as the missing argument."""
        edges: list[MeaningEdge] = []
        for link, heads, dependents, _ in pending_links:
            if isinstance(heads, int) == isinstance(dependents, int):
                continue
            term = _create_node(Lexeme(next(iter(self._nodes)).entry, "").build_leaf(0, 0, 0.0), TERM_INDEX)
            for leaf in dependents if isinstance(heads, int) else heads:
                head, dependent = (term, self._nodes[leaf]) if isinstance(heads, int) else (self._nodes[leaf], term)
                self._add_edge(edges, link, head, dependent, 1.0)
        return edges

    def _copy_markers(self) -> None:
        """Give the negation and the modal of each transparent noun to its referents."""
        for noun in self._transparent_nouns:
            for referent in noun.get_referents():
                referent.negation, referent.modal = noun.negation or referent.negation, noun.modal or referent.modal

    def _build_node(self, node: _Node) -> MeaningNode:
        words, lexeme = self._analysis.words, node.leaf.lexeme
        word, last_word = words[node.leaf.word], words[node.last_word]
        return MeaningNode(
            word.text,
            word.start,
            lexeme.lemma,
            lexeme.profile.pos,  # type: ignore[arg-type]
            lexeme.checked_classes,
            self._get_referent_indexes(node.governors, node),
            (words[node.first_word].start, last_word.start + len(last_word.text)),
            node.negation is not None,
            node.modal,
            node.determiner,
        )


def _record_marker(node: _Node, attribute: str, lemma: str) -> None:
    """Record the word `lemma` as the `attribute` of `node`. A tense is not kept."""
    if lemma == "no" and node.is_outside_negation:
        return
    if attribute == "det":
        node.determiner = lemma
    elif attribute == "neg":
        node.negation = lemma
    elif attribute == "modal":
        node.modal = lemma


def _to_indexes(nodes: list[_Node]) -> tuple[int, ...]:
    """Return the distinct indexes of `nodes`, in order."""
    indexes: list[int] = []
    for node in nodes:
        if node.index not in indexes:
            indexes.append(node.index)
    return tuple(indexes)


def _get_preposition(link: WordLink, role: str) -> str | None:
    link_type = link.link_type
    if link_type.attribute == OPEN_ROLE and role != "ag" and not link_type.is_modifier:
        return link.owner.lexeme.lemma
    return _IMPLICIT_PREPOSITIONS.get(link_type.attribute)


def _to_probability(log_odds: float) -> float:
    return _round_score(1 / (1 + exp(-max(log_odds, -30.0))))


def _round_score(score: float) -> float:
    """Return `score` with two decimals. `round(score, 2)` converts to a string and back, which is slow."""
    return round(score * 100) / 100
