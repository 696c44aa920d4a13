"""Restoration of the one-word glosses that a reading omits: *changes (mutations)*, *noncancerous (benign) tumors*.

A gloss often covers more than the adjacent word, as in *loss of myelin (demyelination)*. So only two positions are
used: after an adjective of the genus, and after a general noun that has no premodifier and is an argument of a verb.
"""

import re

from msgspec.structs import replace

from termloom.grammar.semantics.tkr import MeaningEdge, MeaningGraph, MeaningNode
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set

_GLOSS_PATTERN = re.compile(r" \(([a-z][a-z-]+)\)")
_GENERAL_NOUNS = build_word_set("change alteration error mistake lump sac germ")
"""Nouns that are a parent of their gloss."""


def add_bracket_glosses(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return the reading `meaning` of a phrase in `sentence`, with a node for each gloss that describes one word."""
    nodes, edges = list(meaning.nodes), list(meaning.edges)
    for index, node in enumerate(meaning.nodes):
        match = _GLOSS_PATTERN.match(sentence, node.start + len(node.text))
        if not match or node.negated or any(index in group for group in meaning.alternatives):
            continue
        word, tag = match[1], next(iter(load_lexicon().tags(match[1])), "")
        # An adjective of other classes may not fill the role that the shapes chose for the glossed one.
        if (node.pos, tag) == ("adj", "JJ") and load_lexicon().classes(word, "adj") == node.classes:
            lemma, gloss_edges = word, _build_adjective_edges(meaning, index, len(nodes))
        elif node.lemma in _GENERAL_NOUNS and tag == ("NN" if node.text == node.lemma else "NNS"):
            lemma, gloss_edges = load_lexicon().lemma(word, tag), _build_name_edges(meaning, index, len(nodes))
        else:
            continue
        if gloss_edges:
            classes = load_lexicon().classes(lemma, node.pos)
            governors = (index,) * (node.pos == "noun")
            nodes.append(MeaningNode(word, match.start(1), lemma, node.pos, classes, governors, match.span(1)))
            edges += gloss_edges
    return replace(meaning, nodes=tuple(nodes), edges=tuple(edges))


def _build_adjective_edges(meaning: MeaningGraph, index: int, gloss: int) -> list[MeaningEdge]:
    """Return copies, for node `gloss`, of the edges from the genus to the unmodified adjective `index`."""
    if any(edge.head == index for edge in meaning.edges):
        return []
    edges = (edge for edge in meaning.edges if edge.dependent == index < edge.head and edge.head in meaning.genus)
    return [replace(edge, dependent=gloss) for edge in edges]


def _build_name_edges(meaning: MeaningGraph, index: int, gloss: int) -> list[MeaningEdge]:
    """Return the edges that make node `gloss` a name of the noun `index`, with the same prepositional phrases."""
    own_edges = [edge for edge in meaning.edges if edge.head == index]
    is_argument = any(edge.head < index == edge.dependent and edge.role in ("ag", "th") for edge in meaning.edges)
    if meaning.nodes[index].pos != "noun" or not is_argument or not all(edge.preposition for edge in own_edges):
        return []
    return [MeaningEdge(index, "named", gloss), *(replace(edge, head=gloss) for edge in own_edges)]
