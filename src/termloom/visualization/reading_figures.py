"""Figures for the readings of a definition, phrase or question, with their differences highlighted."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from termloom.extraction.definitions.records import Definition
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.modality import compute_node_modality, compute_subordinate_modality, is_hedge
from termloom.terminology.okr import DEFINITE, HEDGE_SEPARATOR, Modality
from termloom.visualization.figures import MAX_ROWS, Branch, Figure, Vertex, VertexKind

_QUESTION_WORDS = build_word_set("what which who whom where when why how") | {"how many", "how much"}
_MAX_EDGES = 3 * MAX_ROWS


def build_figures(meanings: Sequence[MeaningGraph], text: str, *, is_question: bool = False) -> list[Figure]:
    """Return a figure for each of the `meanings` of `text`. If `is_question`, question words are variables."""
    return _build_compared_figures([_ReadingGraph(meaning, None, is_question) for meaning in meanings], text, 0)


def build_definition_figures(meanings: Sequence[MeaningGraph], definition: Definition) -> list[Figure]:
    """Return a figure for each of the `meanings` of `definition`, including its defined term."""
    graphs = [_ReadingGraph(meaning, definition, False) for meaning in meanings]
    return _build_compared_figures(graphs, definition.quote.text, definition.quote.start)


def _build_compared_figures(graphs: Sequence[_ReadingGraph], text: str, text_offset: int) -> list[Figure]:
    shared_features = set.intersection(*(graph.collect_features() for graph in graphs)) if graphs else set()
    return [graph.build_figure(text, text_offset, shared_features) for graph in graphs]


class _ReadingGraph:
    def __init__(self, meaning: MeaningGraph, definition: Definition | None, is_question: bool) -> None:
        self._meaning, self._nodes, self._is_question = meaning, meaning.nodes, is_question
        self._term = definition.term if definition else "the term"
        self._link_hedge = "not always" if definition and definition.hedged else ""
        heads = {edge.head for edge in meaning.edges}
        self._hedge_edges = [edge for edge in meaning.edges if edge.dependent not in heads and self._is_hedge(edge)]
        self._lexical_edges = [edge for edge in meaning.edges if edge.role == "lexical" and edge.dependent not in heads]
        self._edges = [
            MeaningEdge(TERM_INDEX, "isa", index) for index in meaning.genus if definition and definition.link == "is"
        ]
        self._edges += [
            edge for edge in meaning.edges if edge not in self._hedge_edges and edge not in self._lexical_edges
        ]
        self._edges += self._find_restriction_edges()
        self._modalities: dict[int, Modality] = {TERM_INDEX: DEFINITE}
        self._visited: set[int] = set()
        self._child_edges: dict[int, list[MeaningEdge]] = defaultdict(list)
        for edge in self._edges:
            self._child_edges[edge.dependent if self._is_inward(edge) else edge.head].append(edge)

    def _is_hedge(self, edge: MeaningEdge) -> bool:
        if TERM_INDEX in (edge.head, edge.dependent):
            return False
        node = self._nodes[edge.dependent]
        return node.pos == "adv" and not node.negated and is_hedge(node, self._nodes[edge.head])

    def _find_restriction_edges(self) -> list[MeaningEdge]:
        """Return edges for verbs that no role attaches to their noun, as in *a virus that tends to persist*."""
        attached = {edge.head if self._is_inward(edge) else edge.dependent for edge in self._edges}
        unattached_verbs = [
            index for index, node in enumerate(self._nodes) if node.pos == "verb" and index not in attached
        ]
        return [
            MeaningEdge(verb, "restricts", noun) for verb in unattached_verbs for noun in self._nodes[verb].governors
        ]

    def _is_inward(self, edge: MeaningEdge) -> bool:
        """Return whether `edge` points to its parent in the tree, as from a relative clause's verb to its noun."""
        if edge.role == "isa" and edge.dependent in self._meaning.roots:
            return False
        return edge.head != TERM_INDEX and edge.dependent in (TERM_INDEX, *self._nodes[edge.head].governors)

    def collect_features(self) -> set[Hashable]:
        """Return the edges and nodes of this reading as values that are comparable across readings."""
        return {*map(self._get_edge_feature, self._edges), *map(self._get_node_feature, range(len(self._nodes)))}

    def _get_edge_feature(self, edge: MeaningEdge) -> Hashable:
        head, dependent = (
            index if index == TERM_INDEX else self._nodes[index].start for index in (edge.head, edge.dependent)
        )
        return head, edge.role, edge.preposition, dependent

    def _get_node_feature(self, index: int) -> Hashable:
        return (
            self._nodes[index].start,
            self._format_label(index),
            self._compute_modality(index).negated,
            self._format_hedge(index),
        )

    def _format_label(self, index: int) -> str:
        """Return the label of the node `index`, joining multiword units such as *break down* and *hepatitis B*."""
        nodes = [
            self._nodes[node_index]
            for node_index in sorted([index, *(e.dependent for e in self._lexical_edges if e.head == index)])
        ]
        question_words = [
            node.determiner or "" for node in nodes if self._is_question and node.determiner in _QUESTION_WORDS
        ]
        return " ".join(
            [*question_words, *(node.text if node.lemma == node.text.lower() else node.lemma for node in nodes)]
        )

    def _compute_modality(self, index: int) -> Modality:
        """Return the modality of the node `index`. Verbs inherit it: in *tends to persist*, *persist* is hedged."""
        if index not in self._modalities:
            self._modalities[index] = context = DEFINITE
            node = self._nodes[index]
            for edge in self._edges if node.pos == "verb" and not self._is_question else ():
                if edge.dependent == index and edge.head in node.governors:
                    head = self._nodes[edge.head]
                    context = compute_subordinate_modality(
                        head, self._compute_modality(edge.head), edge.role, edge.preposition or ""
                    )
            adverbs = [self._nodes[edge.dependent].lemma for edge in self._hedge_edges if edge.head == index]
            self._modalities[index] = compute_node_modality(node, context, HEDGE_SEPARATOR.join(adverbs))
        return self._modalities[index]

    def _format_hedge(self, index: int) -> str:
        adverbs = (self._nodes[edge.dependent].lemma for edge in self._hedge_edges if edge.head == index)
        alternative = any(index in group for group in self._meaning.alternatives)
        hedges = [*self._compute_modality(index).hedge.split(HEDGE_SEPARATOR), *adverbs, "or" * alternative]
        return HEDGE_SEPARATOR.join(dict.fromkeys(filter(None, hedges)))

    def build_figure(self, text: str, text_offset: int, shared_features: set[Hashable]) -> Figure:
        """Return the figure of `text`, which starts at `text_offset`, marking what is not in `shared_features`."""
        title = f"The graph of “{text.strip()}”"
        if len(self._edges) > _MAX_EDGES:
            return Figure(title, notes=(f"Not drawn: this reading has more than {_MAX_EDGES} edges.",))
        child_indices = {
            edge.head + edge.dependent - parent_index
            for parent_index, edges in self._child_edges.items()
            for edge in edges
        }
        root_candidates = [*sorted({*self._child_edges, *self._meaning.roots} - child_indices), *self._child_edges]
        roots = tuple(
            self._build_vertex(index, shared_features) for index in root_candidates if index not in self._visited
        )
        notes = (
            f"Not parsed: {text[start - text_offset : end - text_offset]}" for start, end in self._meaning.unparsed
        )
        return Figure(title, roots, tuple(notes))

    def _build_vertex(self, index: int, shared_features: set[Hashable]) -> Vertex:
        edges = [] if index in self._visited else self._child_edges.get(index, [])
        self._visited.add(index)
        branches = tuple(self._build_branch(edge, shared_features) for edge in sorted(edges, key=self._get_sort_key))
        if index == TERM_INDEX:
            return Vertex(self._term, "term", branches=branches)
        label, kind = self._format_label(index), self._classify_node(index)
        key, marked = str(index) * (kind == "instance"), self._get_node_feature(index) not in shared_features
        return Vertex(
            label, kind, key, branches, self._compute_modality(index).negated, self._format_hedge(index), marked
        )

    def _get_sort_key(self, edge: MeaningEdge) -> tuple[bool, int]:
        return edge.role != "isa", edge.head if self._is_inward(edge) else edge.dependent

    def _build_branch(self, edge: MeaningEdge, shared_features: set[Hashable]) -> Branch:
        inward = self._is_inward(edge)
        vertex = self._build_vertex(edge.head if inward else edge.dependent, shared_features)
        hedge, marked = (
            self._link_hedge * (TERM_INDEX in (edge.head, edge.dependent)),
            self._get_edge_feature(edge) not in shared_features,
        )
        return Branch(edge.role, vertex, edge.preposition or "", inward, hedge=hedge, marked=marked)

    def _classify_node(self, index: int) -> VertexKind:
        node = self._nodes[index]
        if self._is_question and not _QUESTION_WORDS.isdisjoint((node.lemma, node.determiner)):
            return "variable"
        modified = any(edge.role != "isa" for edge in self._child_edges.get(index, ()))
        return "instance" if node.pos == "verb" or modified else "concept"
