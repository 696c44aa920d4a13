"""A reading indexed for phrase building: the edges, relative clauses and modality of each node."""

from collections import defaultdict

from msgspec.structs import replace

from termloom.extraction.definitions.records import Definition
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph, MeaningNode
from termloom.nlp.cues import NEAR_NEGATIONS
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.modality import (
    IMPAIRMENT_MODIFIERS,
    compute_node_modality,
    compute_subordinate_modality,
    is_hedge,
)
from termloom.terminology.claims.surface_text import SurfaceText
from termloom.terminology.okr import DEFINITE, Modality

_CASE_NOUNS = build_word_set("case instance people person individual patient")
_PARTIAL_QUANTIFIERS = build_word_set("some many most rare few certain several severe")
_NEGATIVE_QUANTIFIERS = build_word_set("little few")
_UNIVERSAL_ADVERBS = build_word_set("always necessarily")
_IMPAIRMENT_VERBS = build_word_set(
    "interfere impair reduce decrease limit disrupt affect weaken lose lack diminish destroy loss"
)
_DISPOSITION_NOUNS = build_word_set(
    "ability capacity urge need desire tendency chance risk likelihood possibility fear attempt"
)
"""The complement of one of these nouns is neither a fact nor a purpose."""


class ReadingGraph:
    """The reading `meaning` of `definition`, with its edges and relative clauses indexed by head.

    An edge that only hedges its head is in `hedges`, not in `edges`. `disjunctions` maps each disjunct to
    all the nodes of its *or*.
    """

    def __init__(self, definition: Definition, meaning: MeaningGraph) -> None:
        self.nodes = meaning.nodes
        self.edges: dict[int, list[MeaningEdge]] = defaultdict(list)
        self.relative_clauses: dict[int, list[int]] = defaultdict(list)
        self.hedges: dict[int, str] = {}
        for edge in meaning.edges:
            self.edges[edge.head].append(edge)
        self.surface_text = SurfaceText(definition, meaning)
        for head in list(self.edges):
            self.edges[head] = [
                edge for edge in self.edges[head] if edge.role != "lexical" and not self._consume_hedge(edge)
            ]
        verbs = [index for index, node in enumerate(self.nodes) if node.pos == "verb"]
        linked = {(edge.head, edge.dependent) for edge in meaning.edges} if verbs else set()
        for index in verbs:
            for governor in self.nodes[index].governors:
                if (governor, index) not in linked:
                    self.relative_clauses[governor].append(index)
        self.disjunctions = {index: group for group in meaning.alternatives for index in group}

    def _consume_hedge(self, edge: MeaningEdge) -> bool:
        """Record a hedge such as *often* or *in some cases*, and return whether to drop its `edge`."""
        if edge.dependent == TERM_INDEX:
            return False
        node = self.nodes[edge.dependent]
        is_adverbial = node.pos in ("adv", "adj") and not edge.preposition and edge.role != "prop"
        if (
            is_adverbial
            and node.lemma in _UNIVERSAL_ADVERBS
            and edge.head != TERM_INDEX
            and self.nodes[edge.head].negated
        ):
            self.hedges[edge.head] = node.lemma
            return True
        if is_adverbial and (
            is_hedge(node, None if edge.head == TERM_INDEX else self.nodes[edge.head]) or _is_negated_universal(node)
        ):
            if any(inner.role == "prop" for inner in self.edges.get(edge.dependent, ())):
                return False
            self.hedges[edge.head] = "not always" if _is_negated_universal(node) else node.lemma
            return True
        if edge.preposition == "in" and (node.lemma in _CASE_NOUNS or node.classes[:1] == ("Person",)):
            inner = self.edges.get(edge.dependent, [])
            quantifiers = _PARTIAL_QUANTIFIERS & {
                node.determiner,
                *(self.nodes[inner_edge.dependent].lemma for inner_edge in inner),
            }
            if quantifiers:
                self.hedges[edge.head] = f"in {min(quantifiers)} cases"
                return node.lemma == "case"
        return False

    def compute_modality(self, index: int, context: Modality = DEFINITE) -> Modality:
        """Return the modality that node `index` gives, in `context`, to the statement that it heads or fills."""
        node, hedge = self.nodes[index], self.hedges.get(index, "")
        if node.negated and not _NEGATIVE_QUANTIFIERS.isdisjoint(
            self.surface_text.get_text_between(node.phrase[0], node.start).lower().split()
        ):
            hedge = "little"
        if node.negated and hedge == "always":  # "Does not always cause pain" means that it sometimes does.
            return replace(compute_node_modality(replace(node, negated=False), context), hedge="not always")
        modality = compute_node_modality(node, context, hedge, is_near_negation=hedge in NEAR_NEGATIONS)
        if index in self.disjunctions and not modality.negated and not modality.hedge:
            if len(self.disjunctions[index]) == 1:
                return replace(modality, hedge="either")
            return replace(modality, hedge="or", alternative=self._build_disjunction_name(self.disjunctions[index]))
        return modality

    def _build_disjunction_name(self, group: tuple[int, ...]) -> str:
        return "|".join(sorted(self.surface_text.get_label(index) for index in group)) + f"|{len(group)}"

    def compute_complement_modality(self, edge: MeaningEdge, context: Modality, *, head_is_term: bool) -> Modality:
        """Return the modality, in `context`, of the clause that `edge` attaches to a noun or an adjective.

        `head_is_term` means that the head of `edge` stands for the defined term.
        """
        head, preposition = edge.head, edge.preposition or ""
        if head == TERM_INDEX:
            return context
        inner = compute_subordinate_modality(self.nodes[head], context, edge.role, preposition)
        if not head_is_term and self.nodes[head].pos == "noun":
            inner = replace(inner, hedge=inner.hedge or self.nodes[head].lemma)
        modifiers = (self.nodes[modifier_edge.dependent].text for modifier_edge in self.edges[head])
        if inner.hedge and not inner.negated and self.nodes[head].lemma in _DISPOSITION_NOUNS:
            inner = Modality(hedge=self.nodes[head].lemma)
        if edge.role == "prop" and (impaired := IMPAIRMENT_MODIFIERS.intersection(modifiers)):
            inner = Modality(True, min(impaired))
        elif inner.hedge in ("ability", "capacity") and self._is_impaired(head):
            inner = Modality(True, "impaired")
        return inner

    def _is_impaired(self, noun: int) -> bool:
        return any(
            self.nodes[governor].lemma in _IMPAIRMENT_VERBS
            for governor in self.nodes[noun].governors
            if governor != TERM_INDEX
        )


def _is_negated_universal(node: MeaningNode) -> bool:
    return node.negated and node.lemma in _UNIVERSAL_ADVERBS
