"""Conversion of the flat graph of a reading (TKR) to trees of phrases (OKR).

A noun includes its modifiers and relative clauses but nothing above it, so equal phrases give equal trees.
Negation and hedges move from nouns and adverbs to the statement that they affect. A clause is split so
that each copy has one agent, one theme and one disjunct of any *or*.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product

from msgspec.structs import replace

from termloom.extraction.definitions.records import Definition
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph, MeaningNode
from termloom.nlp.normalization import normalize_label
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.attachment_checks import (
    find_clause_fault,
    is_incomplete_between,
    is_spurious_edge,
)
from termloom.terminology.claims.edge_filter import (
    CORE_ROLES,
    DETACHABLE_ROLES,
    MIN_CORE_CONFIDENCE,
    MIN_EDGE_CONFIDENCE,
    EdgeFilter,
    PhraseScope,
    UnreliableStatementError,
)
from termloom.terminology.claims.modality import (
    CONDITIONAL_CONJUNCTIONS,
    combine_modalities,
    compute_node_modality,
    compute_subordinate_modality,
)
from termloom.terminology.okr import (
    DEFINITE,
    HEDGE_SEPARATOR,
    RELATIVE,
    SELF_REFERENCE,
    TERM_REFERENCE,
    Modality,
    OkrArc,
    OkrPhrase,
    clear_clause_alternative,
    clear_incomplete_disjunctions,
)

_PARTIAL_HEDGE = "in part"
_MAX_CLAUSES = 32
_MAX_PHRASES = 2000
_PERSON_PRONOUNS = build_word_set("you we us i me one someone somebody anyone yourself oneself he she him her")
_INDEFINITE_PRONOUNS = build_word_set("something anything everything")
OCCURRENCE_VERBS = build_word_set("occur happen result develop arise begin start form cause")
_LIGHT_VERBS = build_word_set(
    "be do become get make have use need find associate relate link characterize involve occur cause feature"
)
"""Verbs that say nothing with only one argument."""


class PhraseBuilder(EdgeFilter):
    """Builder of phrase trees from the edges of one reading that pass the filter.

    The relative clauses of the verbs in `omitted_clauses` are left out of their nouns.
    """

    def __init__(self, definition: Definition, meaning: MeaningGraph) -> None:
        super().__init__(definition, meaning)
        self._phrase_count = 0
        self.omitted_clauses: set[int] = set()

    def build_arcs(self, edge: MeaningEdge, scope: PhraseScope, context: Modality = DEFINITE) -> list[OkrArc]:
        """Return the arcs for `edge` of a noun or an adjective, in `scope` and with the modality `context`.

        There are several if the filler is a clause that splits, and none if the edge is dropped.
        """
        is_spurious = is_spurious_edge(self, edge) or (
            self.strict and is_incomplete_between(self, edge, MIN_EDGE_CONFIDENCE)
        )
        if edge.role == "isa" or is_spurious or not self.accept_edge(edge, scope):
            self._dropped_count += 1
            return []
        head, preposition = edge.head, edge.preposition or ""
        if edge.dependent != TERM_INDEX and self.nodes[edge.dependent].pos == "verb" and self._is_clause(edge):
            inner = self.compute_complement_modality(edge, context, head_is_term=head in self.term_nodes)
            outer = context if head in self.term_nodes else DEFINITE
            offset = self.nodes[edge.dependent].start
            clauses = map(clear_clause_alternative, self._build_optional_clauses(edge.dependent, scope, inner))
            return [OkrArc(edge.role, clause, offset, preposition, _to_optional_modality(outer)) for clause in clauses]
        modality = context if head in self.term_nodes else DEFINITE
        if not self._is_back_reference(edge.dependent, scope):
            modality = self.compute_modality(edge.dependent, modality)
            if edge.role in ("without", "named", "example") and modality.hedge == "or":
                modality = DEFINITE
        arc = self._build_arc(edge, replace(scope, negated=scope.negated or modality.negated), modality)
        return [replace(arc, modality=_to_optional_modality(modality))] if arc else []

    def _is_clause(self, edge: MeaningEdge) -> bool:
        """Return whether the verb under `edge` is a clause. A bare participle before a noun is a modifier."""
        return bool(edge.preposition) or edge.role in ("prop", "purpose", "result", *CORE_ROLES)

    def _build_arc(self, edge: MeaningEdge, scope: PhraseScope, modality: Modality) -> OkrArc | None:
        index, preposition = edge.dependent, edge.preposition or ""
        if self._is_back_reference(index, scope):
            filler = TERM_REFERENCE if index in self.term_nodes else SELF_REFERENCE if index == scope.noun else None
            return OkrArc(edge.role, filler, -1, preposition) if filler else None
        node = self.nodes[index]
        if (
            node.pos == "pron"
            and node.lemma not in _PERSON_PRONOUNS
            and node.lemma not in _INDEFINITE_PRONOUNS
            and self.strict
        ):
            if scope.negated or edge.role in CORE_ROLES:
                raise UnreliableStatementError(f"it is not known what '{node.text}' refers to")
            self._dropped_count += 1
            return None
        phrase = self.build_phrase(index, scope, modality, is_name=edge.role == "named")
        return OkrArc(edge.role, phrase, node.start, preposition)

    def build_head(self, index: int) -> OkrPhrase:
        """Return the phrase for node `index` without its modifiers."""
        node = self.nodes[index]
        if node.pos in ("noun", "pron"):
            word, classes = (
                ("person", ("Person",))
                if node.pos == "pron" and node.lemma in _PERSON_PRONOUNS
                else (self.surface_text.get_lemma(index), node.classes)
            )
            key, text = normalize_label(word) or word, node.text.lower()
            may_be_irregular = text != word == node.lemma and word.islower() and not text.endswith("s")
            is_irregular = may_be_irregular and normalize_label(text) == key
            return OkrPhrase("concept", key, text if is_irregular else word, classes)
        word = node.text.lower() if node.pos == "verb" else self.surface_text.get_lemma(index)
        return OkrPhrase("quality", word.lower(), word, node.classes)

    def build_phrase(
        self, index: int, scope: PhraseScope, modality: Modality = DEFINITE, *, is_name: bool = False
    ) -> OkrPhrase:
        """Return the phrase for node `index` in `scope`: a noun, or a modifier in a statement with `modality`.

        With `is_name`, a noun is kept as one name and is not decomposed.
        """
        self._increment_phrase_count()
        head, edges, label = self.build_head(index), self.edges[index], self.surface_text.get_label(index)
        is_nominal, previous_dropped_count = head.kind == "concept", self._dropped_count
        if is_name and is_nominal and (label := self.surface_text.get_name(index)) != self.nodes[index].text:
            head = replace(head, key=normalize_label(label) or label, word=label)
            edges = [edge for edge in edges if edge.preposition and edge.preposition != "of"]
        inner_scope = PhraseScope((*scope.path, index), index if is_nominal else scope.noun, scope.negated)
        arcs = [
            arc for edge in edges for arc in self.build_arcs(edge, inner_scope, DEFINITE if is_nominal else modality)
        ]
        for verb in self.relative_clauses[index]:
            if verb in self.omitted_clauses:
                self._dropped_count += 1
                continue
            arcs += [
                OkrArc(RELATIVE, clause, self.nodes[verb].start)
                for clause in self._build_optional_clauses(verb, inner_scope)
            ]
        spans = self.surface_text.find_term_spans(index) if is_nominal and not is_name else ()
        if not arcs and not spans:
            return head
        text = self.surface_text.get_phrase_text(index)
        partial = self._dropped_count > previous_dropped_count or self.nodes[index].negated or index in self.hedges
        text = "" if text == label else text
        return replace(
            head, label=label, text=text, arcs=tuple(clear_incomplete_disjunctions(arcs)), spans=spans, partial=partial
        )

    def _build_optional_clauses(self, verb: int, scope: PhraseScope, context: Modality = DEFINITE) -> list[OkrPhrase]:
        """Return the clauses of `verb`, or none if they are unreliable and their head holds without them."""
        try:
            return self.build_clauses(verb, scope, context)
        except UnreliableStatementError:
            if scope.negated or not scope.path:
                raise
            self._dropped_count += 1
            return []

    def build_clauses(self, index: int, scope: PhraseScope, context: Modality = DEFINITE) -> list[OkrPhrase]:
        """Return the clauses of the verb `index` in `scope`, with the modality `context`.

        Raises `UnreliableStatementError` if the clause is probably misparsed or lacks a reliable argument.
        """
        if index in scope.path:
            return []
        self._increment_phrase_count()
        node, edges = self.nodes[index], self.edges[index]
        is_bare = all(self._is_back_reference(edge.dependent, scope) for edge in edges)
        if self.strict and (fault := find_clause_fault(self, index, scope.noun, is_bare=is_bare)):
            self.min_score = min(self.min_score, MIN_CORE_CONFIDENCE)
            raise UnreliableStatementError(fault)
        modality = self._apply_shared_auxiliary(index, self.compute_modality(index, context))
        if context.hedge and (complementizer := self.surface_text.get_complementizer(index)):
            modality = replace(modality, hedge=complementizer, alternative="")
        if condition := next((edge.preposition for edge in edges if self._is_condition(node, edge)), None):
            modality = replace(modality, hedge=condition, alternative="")
        inner_scope = PhraseScope((*scope.path, index), scope.noun, scope.negated or modality.negated)
        if any(
            not self._is_back_reference(edge.dependent, inner_scope) and self.nodes[edge.dependent].negated
            for edge in edges
        ):
            inner_scope = replace(inner_scope, negated=inner_scope.negated or not self._has_affirmed_conjuncts(edges))
        previous_narrowing_count = self._narrowing_count
        choices = list(self._iter_role_options(node, edges, inner_scope, modality))
        if modality.negated and self._narrowing_count > previous_narrowing_count:
            modality = replace(modality, hedge=modality.hedge or _PARTIAL_HEDGE, alternative="")
        is_pruned = len(edges) > len(choices) and self.min_score < MIN_EDGE_CONFIDENCE
        if len(choices) < 2 and (is_pruned or (node.lemma in _LIGHT_VERBS and not scope.path)) and self.strict:
            raise UnreliableStatementError("too little of the clause is sure")
        verb, text, clauses = self.surface_text.get_lemma(index), self.surface_text.get_phrase_text(index), []
        for combination in islice(product(*choices), _MAX_CLAUSES):
            arcs, clause_modality = [], modality
            for role_arcs, filler_modality in combination:
                arcs += role_arcs
                clause_modality = _merge_filler_modality(clause_modality, filler_modality)
            clauses.append(OkrPhrase("verb", verb, verb, node.classes, verb, text, tuple(arcs), (), clause_modality))
        return clauses

    def _apply_shared_auxiliary(self, index: int, modality: Modality) -> Modality:
        """Return `modality` adjusted for an auxiliary that may also govern this verb: *may weaken and break*."""
        node = self.nodes[index]
        if node.text != node.lemma or modality.negated or not self.surface_text.follows_conjunction(index):
            return modality
        for other in reversed(self.nodes[:index]):
            if other.pos == "verb" and other.governors == node.governors:
                if (other.negated or other.lemma == "fail") and self.strict:
                    raise UnreliableStatementError("a negation before it may cover it too")
                if other.modal and not modality.hedge:
                    return compute_node_modality(other, modality) if not other.negated else modality
        return modality

    def _has_affirmed_conjuncts(self, edges: list[MeaningEdge]) -> bool:
        """Return whether each negated filler in `edges` has an affirmed conjunct: *fever but no pain*."""
        fillers = [(edge.role, self.nodes[edge.dependent].negated) for edge in edges if edge.dependent != TERM_INDEX]
        return all((role, False) in fillers for role, negated in fillers if negated)

    def _is_condition(self, verb: MeaningNode, edge: MeaningEdge) -> bool:
        """Return whether `edge` is a condition: *hurts when you walk* is, *occurs when cells die* is not."""
        return edge.preposition in CONDITIONAL_CONJUNCTIONS or (
            edge.preposition == "when" and verb.lemma not in OCCURRENCE_VERBS
        )

    def _iter_role_options(
        self, verb: MeaningNode, edges: list[MeaningEdge], scope: PhraseScope, modality: Modality
    ) -> Iterator[list[tuple[list[OkrArc], Modality]]]:
        """Yield, for each role, the fillers that make separate clauses, each with the modality that it adds."""
        referring_roles = {edge.role for edge in edges if self._is_back_reference(edge.dependent, scope)}
        roles: dict[tuple[str, str], list[MeaningEdge]] = defaultdict(list)
        for edge in edges:
            is_lone_disjunct = self.disjunctions.get(edge.dependent) == (edge.dependent,)
            if (
                edge.role in referring_roles
                and edge.dependent in verb.governors
                and not self._is_back_reference(edge.dependent, scope)
            ):
                continue  # another antecedent of the same relative clause, which gets its own copy
            roles[("", str(edge.dependent)) if is_lone_disjunct else (edge.role, edge.preposition or "")].append(edge)
        for (role, preposition), role_edges in roles.items():
            accepted_edges = [
                edge
                for edge in role_edges
                if role != "isa"
                and (
                    edge.score >= MIN_EDGE_CONFIDENCE
                    or self._is_implied_argument(edge, scope)
                    or self.accept_edge(edge, scope)
                )
            ]
            if not accepted_edges and self._is_required_role(role, preposition, role_edges, scope):
                raise UnreliableStatementError(f"the parser is unsure of an argument of '{verb.text}'")
            if preposition == "between" and len(accepted_edges) < len(role_edges):
                continue
            joint_arcs: list[OkrArc] = []
            separate_options = []
            for edge in accepted_edges:
                arcs, filler_modality = self._build_filler_arcs(verb, edge, scope, modality)
                if role in CORE_ROLES or filler_modality != DEFINITE or (modality.negated and preposition != "between"):
                    separate_options += [([arc], filler_modality) for arc in arcs]
                else:
                    joint_arcs += arcs
            if options := [(joint_arcs, DEFINITE)] * bool(joint_arcs) + separate_options:
                yield options

    def _is_required_role(self, role: str, preposition: str, edges: list[MeaningEdge], scope: PhraseScope) -> bool:
        """Return whether a clause in `scope` is incomplete without `edges`, which have `role` and `preposition`."""
        is_complement = role == "prop" or (preposition == "from" and self.nodes[edges[0].dependent].pos == "verb")
        return (
            role in CORE_ROLES or is_complement or any(self._is_back_reference(edge.dependent, scope) for edge in edges)
        )

    def _build_filler_arcs(
        self, verb: MeaningNode, edge: MeaningEdge, scope: PhraseScope, modality: Modality
    ) -> tuple[list[OkrArc], Modality]:
        index, preposition = edge.dependent, edge.preposition or ""
        filler_modality = DEFINITE
        if not self._is_back_reference(index, scope):
            node = self.nodes[index]
            if node.pos == "verb":
                inner = compute_subordinate_modality(verb, modality, edge.role, preposition)
                if edge.role in DETACHABLE_ROLES:
                    scope = replace(scope, negated=False)
                is_optional = edge.role in DETACHABLE_ROLES or (
                    edge.role in ("purpose", "instr") and self._has_object(edge.head)
                )
                build = self._build_optional_clauses if is_optional else self.build_clauses
                clauses = map(clear_clause_alternative, build(index, scope, inner))
                return [OkrArc(edge.role, clause, node.start, preposition) for clause in clauses], DEFINITE
            filler_modality = self.compute_modality(index)
            if filler_modality.hedge == "or" and (modality.negated or edge.role == "without"):
                filler_modality = DEFINITE
        arc = self._build_arc(
            edge,
            replace(scope, negated=scope.negated or filler_modality.negated),
            combine_modalities(modality, filler_modality),
        )
        return [arc] if arc else [], filler_modality

    def _has_object(self, verb: int) -> bool:
        """Return whether `verb` has an agent and a theme, and so says something without its purpose or means."""
        return {edge.role for edge in self.edges[verb]}.issuperset(CORE_ROLES)

    def _increment_phrase_count(self) -> None:
        self._phrase_count += 1
        if self._phrase_count > _MAX_PHRASES:
            raise UnreliableStatementError("the definition is too tangled")


def _to_optional_modality(modality: Modality) -> Modality | None:
    return None if modality == DEFINITE else modality


def _merge_filler_modality(clause: Modality, filler: Modality) -> Modality:
    """Combine the modalities `clause` and `filler`. An *or* is a true union only if it is the sole hedge."""
    if filler == DEFINITE:
        return clause
    if clause == DEFINITE:
        return filler
    merged = combine_modalities(filler, clause)
    is_disjunct = filler.hedge == "or" and merged.hedge.rpartition(HEDGE_SEPARATOR)[2] != "or"
    return replace(merged, hedge=f"{merged.hedge}{HEDGE_SEPARATOR}or") if is_disjunct else merged
