"""Creation of query variables for a question's nouns, adjectives and question word."""

from collections.abc import Mapping

from termloom.grammar.semantics.tkr import MeaningEdge
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set
from termloom.questions import paraphrases
from termloom.questions.name_index import QueryConcept, QuestionNameIndex
from termloom.questions.patterns import (
    QueryPattern,
    QueryVariable,
    QuestionParseError,
    SearchCost,
    TypeConstraint,
    UnresolvedNameError,
)
from termloom.questions.question_graph import CORE_ROLES, QuestionGraph
from termloom.terminology.claims.genus import is_physical

_INDEFINITE_WORDS = build_word_set("something anything someone anyone somebody thing what which who whom")
_METALINGUISTIC_NOUNS = build_word_set("term concept")
_PERSONAL_PRONOUNS = build_word_set("you we i me us one yourself")
_INDEFINITE_DETERMINERS = build_word_set("a an some any")


def _is_premodifier(edge: MeaningEdge) -> bool:
    return edge.dependent < edge.head and not edge.preposition and edge.role not in (*CORE_ROLES, "isa", "named")


def _get_related_noun(adjective: str) -> str | None:
    """Return the noun that `adjective` means: *metabolism* for *metabolic*, but not *muscle* for *neuromuscular*."""
    noun_of = load_lexicon().noun_of
    noun = noun_of(adjective)
    return noun if noun and all(noun_of(adjective[start:]) != noun for start in range(2, len(adjective) - 3)) else None


class VariableBuilder:
    """Builder that adds variables to `pattern`.

    `target` is the node whose fillers answer the question, and `terms` maps the offsets of known names to
    concepts. `relational_edges` maps each noun as in *the cause of X* to its edges to X. `compounds`
    collects multiword names that are not terms.
    """

    def __init__(
        self,
        graph: QuestionGraph,
        target: int | None,
        name_index: QuestionNameIndex,
        terms: Mapping[int, tuple[QueryConcept, ...]],
    ):
        self._graph, self._nodes, self._target, self._name_index, self._terms = (
            graph,
            graph.nodes,
            target,
            name_index,
            terms,
        )
        self.pattern = QueryPattern()
        self.compounds: list[str] = []
        self.subjects = {edge.dependent: edge.head for edge in graph.edges if edge.role == "isa"}
        self.relational_edges = {
            index: edges for index in graph.node_indices if (edges := self._find_relational_edges(index))
        }

    def add_topic_variable(self, index: int) -> QueryVariable:
        """Add and return a variable that matches exactly the term that node `index` names."""
        variable = self.pattern.add_variable(self._nodes[index].lemma)
        variable.constraints, variable.topic, variable.exact = (
            [TypeConstraint(self._resolve_concepts(index))],
            True,
            True,
        )
        return variable

    def find_nouns(self, index: int) -> tuple[QueryConcept, ...]:
        """Return the noun concepts that node `index` names."""
        node = self._nodes[index]
        return (
            self._terms.get(node.start)
            or self._name_index.find_nouns(node.text)
            or self._name_index.find_nouns(node.lemma)
        )

    def get_full_name(self, index: int) -> str:
        """Return the text of node `index`, preceded by its premodifiers."""
        modifiers = [edge.dependent for edge in self._graph.get_out_edges(index) if _is_premodifier(edge)]
        return " ".join([*(self.get_full_name(modifier) for modifier in sorted(modifiers)), self._nodes[index].text])

    def add_variable(self, index: int) -> QueryVariable:
        """Add and return the variable for node `index`, with its type constraint and search cost.

        Raises `UnresolvedNameError` if neither the terminology nor the lexicon has the word.
        """
        node, is_answer = self._nodes[index], index == self._target
        variable = self.pattern.add_variable(node.lemma, is_answer=is_answer)
        if index in self.relational_edges or (is_answer and node.pos == "adv"):
            return variable
        if self.is_quality(index):
            nouns = self.find_nouns(index) if any(map(_is_premodifier, self._graph.get_in_edges(index))) else ()
            if related_noun := _get_related_noun(node.lemma):
                nouns += self._name_index.find("concept", related_noun)
            variable.constraints = [
                TypeConstraint((*self.find_qualities(index), *nouns) or self._resolve_concepts(index))
            ]
        elif constraint := self.build_constraint(index, allow_classes=is_answer or node.lemma in ("who", "whom")):
            variable.constraints = [constraint]
            edges = [
                e for e in self._graph.get_out_edges(index) if e.dependent not in self._graph.roots and e.role != "isa"
            ]
            variable.modified = any(edge.preposition in (None, "of") for edge in edges)
            if edges and all(_is_premodifier(e) and not self._graph.get_out_edges(e.dependent) for e in edges):
                variable.compound_name = self.get_full_name(index)
            is_general = constraint.classes or node.lemma in paraphrases.DISEASE_NOUNS
            variable.cost = SearchCost.GENERAL if is_general else SearchCost.WORD
            if not (is_answer or variable.modified or is_general) and self._is_topic(index):
                variable.constraints, variable.topic, variable.cost = (
                    [TypeConstraint(self.find_nouns(index) or constraint.concepts)],
                    True,
                    SearchCost.TOPIC,
                )
                variable.exact = any(
                    edge not in edges for edge in self._graph.get_out_edges(index)
                ) or self._has_target_dependent(index)
        return variable

    def build_constraint(self, index: int, *, allow_classes: bool) -> TypeConstraint | None:
        """Return the type constraint of the noun at `index`, or None if it matches anything.

        `allow_classes` admits the noun's semantic classes too. Raises `QuestionParseError` for an anaphoric pronoun.
        """
        node = self._nodes[index]
        word = node.lemma.lower()
        classes = paraphrases.NOUN_CLASSES.get(word, ()) if allow_classes else ()
        if (
            word in _INDEFINITE_WORDS or (allow_classes and word in _METALINGUISTIC_NOUNS)
        ) and node.start not in self._terms:
            return TypeConstraint(self._name_index.find("concept", "human"), classes) if classes else None
        if node.pos == "pron":
            if word not in _PERSONAL_PRONOUNS:
                raise QuestionParseError(f"Name the term in place of “{node.text}”.")
            word = "person"
        synonyms = self._name_index.find("concept", *paraphrases.NOUN_SYNONYMS.get(word, ()))
        concepts = tuple(dict.fromkeys((*self.find_nouns(index), *synonyms)))
        if (name := self.get_full_name(index)) != node.text:
            self.compounds.append(name)
        return TypeConstraint(concepts or (() if classes else self._resolve_concepts(index)), classes)

    def is_scope_phrase(self, edge: MeaningEdge) -> bool:
        """Return whether `edge`, as in *in diabetes*, may name the term whose definition contains the clause."""
        node = self._nodes[edge.dependent]
        if edge.preposition not in ("in", "during") or node.pos != "noun" or self._graph.is_verb(edge.dependent):
            return False
        is_disease = not {"Disease", "Condition"}.isdisjoint(node.classes)
        has_definition = self._name_index.has_definition(self.find_nouns(edge.dependent))
        is_term = has_definition or edge.dependent == self._target
        return node.lemma in paraphrases.DISEASE_NOUNS or is_disease or (is_term and not is_physical(node))

    def _find_relational_edges(self, index: int) -> list[MeaningEdge]:
        """Return the edges from node `index` to X in *the cause of X* and *X symptoms*."""
        noun = self._nodes[index].lemma
        if self._nodes[index].pos != "noun":
            return []
        edges = [edge for edge in self._graph.get_out_edges(index) if edge.role == "of" or edge.preposition == "for"]
        is_asked = index == self._target or self.subjects.get(index) == self._target or index in self._graph.roots
        if not (edges and is_asked and self._is_relational_noun(noun)):
            return []
        return [edge for edge in edges if edge.preposition] or edges * (noun not in paraphrases.CLASSIFYING_NOUNS)

    def _is_relational_noun(self, noun: str) -> bool:
        return noun in paraphrases.RELATIONAL_NOUNS or self._name_index.has_relation(noun.replace(" ", "_"))

    def is_quality(self, index: int) -> bool:
        """Return whether node `index` is an adjective, adverb or number, or a premodifier that names a quality."""
        is_premodifier = any(
            _is_premodifier(edge) and edge.head not in self.relational_edges for edge in self._graph.get_in_edges(index)
        )
        return self._nodes[index].pos in ("adj", "adv", "num") or (is_premodifier and bool(self.find_qualities(index)))

    def _has_target_dependent(self, index: int) -> bool:
        return any(edge.dependent == self._target for edge in self._graph.get_out_edges(index))

    def _is_topic(self, index: int) -> bool:
        """Return whether node `index` means the term itself (*What causes hepatitis?*), not any instance of it
        (*What do viruses cause?*).
        """
        node, graph = self._nodes[index], self._graph
        if index in graph.type_nodes or any(
            e.role == "of" and e.head not in self.relational_edges for e in graph.get_in_edges(index)
        ):
            return False
        if any(edge.dependent in graph.roots or edge.role == "isa" for edge in graph.get_out_edges(index)):
            return True
        if not self._name_index.is_described(self.find_nouns(index)):
            return False
        is_plural = node.text.lower() != load_lexicon().lemma(node.text.lower(), "NNS") and node.text.endswith("s")
        return (
            self._target is None
            or not (is_plural or node.determiner in _INDEFINITE_DETERMINERS)
            or not self._is_agent(index)
        )

    def _is_agent(self, index: int) -> bool:
        return any(
            edge.role == "ag" or edge.preposition in ("from", "due to") for edge in self._graph.get_in_edges(index)
        )

    def find_qualities(self, index: int) -> tuple[QueryConcept, ...]:
        """Return the quality concepts that node `index`, or one of its synonyms, names."""
        node = self._nodes[index]
        return self._name_index.find(
            "quality", node.text, node.lemma, *paraphrases.QUALITY_SYNONYMS.get(node.text.lower(), ())
        )

    def _resolve_concepts(self, index: int) -> tuple[QueryConcept, ...]:
        """Return the nouns or else the qualities of node `index`, since text and question may be tagged differently.

        A correctly spelled word with no concept gets a placeholder. Any other raises `UnresolvedNameError`.
        """
        if concepts := self.find_nouns(index) or self.find_qualities(index):
            return concepts
        head = index
        while heads := [edge.head for edge in self._graph.get_in_edges(head) if _is_premodifier(edge)]:
            head = heads[0]
        node = self._nodes[index]
        if not (node.pos == "num" or load_lexicon().knows(node.text)):
            raise UnresolvedNameError(self.get_full_name(head), node.text)
        self.pattern.missing_words.append(node.text)
        return (self._name_index.create_placeholder("concept" if node.pos == "noun" else "quality", node.lemma),)
