"""Correction of a long list of gene symbols, which the parser reads as appositions: *in the A, B, C and D genes*."""

import re

from msgspec.structs import replace

from termloom.grammar.semantics.tkr import MeaningEdge, MeaningGraph

_SYMBOL = r"[A-Z][A-Z0-9-]+"
_GENE_LIST_PATTERN = re.compile(rf" (?:in|of) (the (?:{_SYMBOL}, )+{_SYMBOL},? and {_SYMBOL} genes)\b")


def repair_gene_list(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return the reading `meaning` of a phrase in `sentence`, with each symbol of a list as a modifier of *genes*.

    The reading is unchanged unless the list is linked to the rest by one edge, from the word before its preposition.
    """
    if not (match := _GENE_LIST_PATTERN.search(sentence)):
        return meaning
    nodes = list(meaning.nodes)
    members = [index for index, node in enumerate(nodes) if match.start(1) <= node.start < match.end(1)]
    outer_edges = [edge for edge in meaning.edges if (edge.head in members) != (edge.dependent in members)]
    if len(outer_edges) != 1 or nodes[members[-1]].text != "genes":
        return meaning
    (link,), (*symbols, gene) = outer_edges, members
    if link.head < 0 or nodes[link.head].start + len(nodes[link.head].text) != match.start():
        return meaning
    nodes[gene] = replace(nodes[gene], governors=(link.head,), phrase=match.span(1), determiner="the")
    for index in symbols:
        node = nodes[index]
        nodes[index] = replace(node, governors=(gene,), phrase=(node.start, node.start + len(node.text)))
    edges = (
        *(edge for edge in meaning.edges if edge.dependent not in members),
        *(MeaningEdge(gene, "of", index) for index in symbols),
        replace(link, dependent=gene, score=1.0),
    )
    return replace(meaning, nodes=tuple(nodes), edges=edges)
