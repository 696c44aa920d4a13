"""Meaning-preserving rewrites that convert a question graph to the wording of definitions."""

from msgspec.structs import replace

from termloom.grammar.semantics.tkr import MeaningEdge
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set
from termloom.questions import paraphrases
from termloom.questions.question_graph import CORE_ROLES, QuestionGraph, is_infinitive_edge

_GENERIC_SUBJECTS = build_word_set("you i we one people person someone somebody human")
_AMOUNT_WORDS = build_word_set("much many enough little few")
_CAUSATIVE_VERBS = build_word_set("cause allow help make let enable force")
_COMPOUNDS = {("risk", "factor"), ("side", "effect")}


def rewrite_graph(graph: QuestionGraph) -> None:
    """Rewrite `graph` in place: *part of the body* to *body part*, *X has symptoms* to *symptoms of X*, etc."""
    nodes = graph.nodes
    for edge in list(graph.edges):
        head, node = nodes[edge.head], nodes[edge.dependent]
        if head.lemma in ("part", "area") and node.lemma == "body" and edge.head == graph.wh_index:
            nodes[edge.head] = replace(head, text="body part", lemma="body part")
            graph.remove_edges([edge], report_ignored=False)
        elif (
            (node.lemma, head.lemma) in _COMPOUNDS
            and edge.dependent < edge.head
            and not graph.get_out_edges(edge.dependent)
        ):
            nodes[edge.head] = replace(head, text=f"{node.text} {head.text}", lemma=f"{node.lemma} {head.lemma}")
            graph.remove_edges([edge], report_ignored=False)
        elif (head.pos, edge.preposition, node.lemma) == ("adj", "than", "normal"):
            nodes[edge.head] = replace(head, text=(text := f"{head.text} than normal"), lemma=text)
            graph.remove_edges([edge], report_ignored=False)
        elif edge.dependent == graph.wh_index and edge.preposition == "of":
            _rewrite_amount_question(graph, edge)
        elif node.pos == "num" and (edge.head == graph.wh_index or (graph.listing and edge.head in graph.roots)):
            graph.remove_edges([edge])
        elif head.lemma == "get" and node.pos == "pron" and len(graph.get_out_edges(edge.head)) == 1:
            if others := [
                other_edge.head
                for other_edge in graph.get_in_edges(edge.dependent)
                if other_edge != edge and not head.negated
            ]:
                graph.remove_edges([edge], report_ignored=False)  # "What gets damaged by X?"
                graph.roots = others[:1]
        elif head.lemma in paraphrases.GERUND_VERBS and edge.role == "th" and graph.is_verb(edge.dependent):
            roles = {"ag": "th", "th": "prop"}  # In "involves taking a sample", the clause is a complement.
            graph.edges = [
                replace(e, role=roles.get(e.role, e.role)) if e.head == edge.head else e for e in graph.edges
            ]
        elif _asks_for_presence(graph, edge.dependent):
            graph.merge_nodes(edge.dependent, edge.head)  # "Where is it present?" asks where it is.
        elif head.lemma == "help" and edge.role == "th" and edge.head < edge.dependent:
            _split_compound_object(graph, edge)
        elif head.lemma in paraphrases.GERUND_VERBS and edge.role == "th":
            _convert_participle_to_gerund(graph, edge)
        elif edge.role == "prop" and head.lemma in _CAUSATIVE_VERBS and node.pos == "verb":
            _convert_object_to_subject(graph, edge)
        elif is_infinitive_edge(edge) and head.pos == node.pos == "verb":
            _remove_implied_subject(graph, edge)
        elif node.lemma == "enough" and graph.wh_index is not None and _is_negated_object(graph, edge.head):
            graph.remove_edges([edge], report_ignored=False)  # What is not made is not made in a sufficient amount.
        elif edge.role == "ag" and _is_generic_subject(graph, edge):
            graph.remove_edges([edge], report_ignored=False)
        elif head.lemma == "exist" and edge.dependent == graph.wh_index and graph.get_out_edges(edge.head) == [edge]:
            graph.listing = True
            graph.merge_nodes(edge.head, edge.dependent)
        elif (head.lemma, node.lemma) == ("last", "long") and [
            e.dependent for e in graph.get_out_edges(edge.dependent)
        ] == [graph.wh_index]:
            _rewrite_duration_question(graph, edge)
    for edge in list(graph.edges):
        head, node = nodes[edge.head], nodes[edge.dependent]
        if head.lemma == "have" and edge.role == "th" and node.lemma in paraphrases.RELATIONAL_NOUNS:
            owners = [other_edge for other_edge in graph.get_out_edges(edge.head) if other_edge != edge]
            if (
                edge.dependent == graph.wh_index
                and [other_edge.role for other_edge in owners] == ["ag"]
                and not head.negated
            ):
                graph.merge_nodes(edge.head, edge.dependent)
                graph.edges = [replace(e, role="of", preposition="of") if e.role == "ag" else e for e in graph.edges]
                graph.roots = [owners[0].dependent]


def _asks_for_presence(graph: QuestionGraph, index: int) -> bool:
    """Return whether node `index` is the adjective in *Where is it present?* or *When is it present?*"""
    node, edges = graph.nodes[index], graph.get_out_edges(index)
    is_asked = [(edge.dependent, edge.preposition in ("where", "when")) for edge in edges] == [(graph.wh_index, True)]
    return is_asked and (node.lemma, node.pos, node.negated) == ("present", "adj", False)


def _split_compound_object(graph: QuestionGraph, theme: MeaningEdge) -> None:
    """Read the last word of *helps the blood clot* as a verb, if it is the bare object in `theme` and can be one."""
    node, modifiers = graph.nodes[theme.dependent], graph.get_out_edges(theme.dependent)
    is_compound = [(edge.role, edge.preposition) for edge in modifiers] == [("of", None)]
    can_be_verb = node.text == node.lemma and "intransitive" in load_lexicon().frames(node.text)
    if is_compound and can_be_verb and node.classes[:1] != ("Symptom",):
        graph.nodes[theme.dependent] = replace(node, pos="verb")
        graph.negated[theme.dependent] = graph.negated.get(theme.head, False)
        graph.remove_edges([theme, *modifiers], report_ignored=False)
        graph.edges += [replace(theme, role="prop"), replace(modifiers[0], role="th")]


def _convert_participle_to_gerund(graph: QuestionGraph, theme: MeaningEdge) -> None:
    """Read *involves taking samples* with a clause, if the object in `theme` starts with a transitive *-ing* word."""
    verb, lexicon = theme.head + 1, load_lexicon()
    modifiers = [edge for edge in graph.get_out_edges(theme.dependent) if edge.dependent == verb]
    if not modifiers or graph.nodes[theme.dependent].determiner or not graph.nodes[verb].text.endswith("ing"):
        return
    lemma = lexicon.lemma(graph.nodes[verb].text, "VBG")
    if next(iter(lexicon.tags(graph.nodes[verb].text)), "") == "VBG" and "transitive" in lexicon.frames(lemma):
        graph.nodes[verb] = replace(graph.nodes[verb], pos="verb", lemma=lemma)
        graph.negated[verb] = graph.negated.get(theme.head, False)
        graph.remove_edges([theme, *modifiers], report_ignored=False)
        graph.edges = [replace(e, role="th") if (e.head, e.role) == (theme.head, "ag") else e for e in graph.edges]
        graph.edges += [MeaningEdge(theme.head, "prop", verb), replace(theme, head=verb)]


def _is_generic_subject(graph: QuestionGraph, subject: MeaningEdge) -> bool:
    """Return whether `subject` is generic, as in *How do you treat X?* and *Can people get X from Y?*"""
    node, roles = (
        graph.nodes[subject.dependent],
        {edge.preposition or edge.role for edge in graph.get_out_edges(subject.head)},
    )
    if node.lemma.lower() not in _GENERIC_SUBJECTS or graph.get_out_edges(subject.dependent) or "th" not in roles:
        return False
    if graph.nodes[subject.head].lemma in paraphrases.ACQUISITION_VERBS:
        return subject.dependent != graph.wh_index and not roles.isdisjoint(("how", "why", "from"))
    return "how" in roles and node.pos == "pron"


def _is_negated_object(graph: QuestionGraph, index: int) -> bool:
    return any(edge.role == "th" and graph.negated.get(edge.head) for edge in graph.get_in_edges(index))


def _remove_implied_subject(graph: QuestionGraph, infinitive: MeaningEdge) -> None:
    """Remove the edge from *grow* to *body* in *the body needs it to grow*, which a text's reading may lack."""
    agents = {edge.dependent for edge in graph.get_out_edges(infinitive.head) if edge.role == "ag"}
    inner_edges = (edge for edge in graph.get_out_edges(infinitive.dependent) if edge.role in CORE_ROLES)
    graph.remove_edges([edge for edge in inner_edges if edge.dependent in agents], report_ignored=False)


def _convert_object_to_subject(graph: QuestionGraph, complement: MeaningEdge) -> None:
    """Make the object in *causes breathing to stop* the subject of the verb of `complement`, and no object."""
    out_edges = graph.get_out_edges(complement.head)
    objects = [edge for edge in out_edges if edge.role == "th" and edge.head < edge.dependent < complement.dependent]
    subjects = {edge.dependent for edge in out_edges if edge.role == "ag"}
    if objects and subjects:
        inner_edges = [edge for edge in graph.get_out_edges(complement.dependent) if edge.dependent not in subjects]
        role = "ag" if any(edge.role == "th" for edge in inner_edges) else "th"
        graph.remove_edges(objects + graph.get_out_edges(complement.dependent), report_ignored=False)
        graph.edges += [*inner_edges, *(MeaningEdge(complement.dependent, role, edge.dependent) for edge in objects)]


def _rewrite_amount_question(graph: QuestionGraph, of_edge: MeaningEdge) -> None:
    """Rewrite *What does X make too much of?* to ask for the noun in *makes too much insulin*."""
    heads = [of_edge.head, *(edge.dependent for edge in graph.get_out_edges(of_edge.head) if edge.role == "th")]
    amount = next((index for index in heads if graph.nodes[index].lemma in _AMOUNT_WORDS), None)
    if amount is None:
        return
    noun = of_edge.dependent
    graph.remove_edges([of_edge], report_ignored=False)
    graph.edges = [replace(edge, dependent=noun) if edge.dependent == amount else edge for edge in graph.edges]
    graph.nodes[amount] = replace(graph.nodes[amount], pos="adj")
    graph.edges.append(MeaningEdge(noun, "quantity", amount))


def _rewrite_duration_question(graph: QuestionGraph, long_edge: MeaningEdge) -> None:
    """Rewrite *How long does X last?* to ask for the object in *lasts a few minutes*."""
    (how_edge,) = graph.get_out_edges(long_edge.dependent)
    graph.remove_edges([long_edge, how_edge], report_ignored=False)
    graph.nodes[how_edge.dependent] = replace(graph.nodes[how_edge.dependent], pos="pron", lemma="what")
    graph.edges = [replace(e, role="ag") if (e.head, e.role) == (long_edge.head, "th") else e for e in graph.edges]
    graph.edges.append(MeaningEdge(long_edge.head, "th", how_edge.dependent))
