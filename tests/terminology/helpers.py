"""Records written by hand, so that these tests depend on no tagger or grammar.

A reading is a list of edges, `head role dependent`, joined by `;`. A role may have `:preposition`, and an edge may end
in a score. `^` marks the antecedent of a relative clause. A word may end in `!` (negated), `~modal` or `/v` (a verb
without `ag` or `th`), and `a | b` lists the sides of an *or*.
"""

import re

from msgspec.structs import replace
from pyoxigraph import Literal, RdfFormat, Store

from termloom.extraction.definitions.records import Definition, Name, Quote
from termloom.extraction.facts.records import ExtractedFact
from termloom.grammar.constraints.admissibility import load_admissibility
from termloom.grammar.semantics.tkr import MeaningEdge, MeaningGraph, MeaningNode
from termloom.lexicon.table import load_lexicon
from termloom.terminology.linking import link
from termloom.terminology.records import DocumentRecord, ParsedDefinition
from termloom.terminology.vocabulary import prefixes

_WORD = re.compile(r"\^?([\w-]+)(/v)?(!)?(?:~(\w+))?")
_TAGS = {"noun": "NNS", "adj": "JJ", "adv": "RB"}


def build_meaning(sentence: str, start: int, notation: str, genus: str, through: str = "") -> MeaningGraph:
    rows = [row.split() for row in notation.split(";") if row.strip()]
    triples, groups = [row for row in rows if "|" not in row], [row[::2] for row in rows if "|" in row]
    mentions = [word for row in triples for word in (row[0], row[2])] + genus.split() + through.split()
    marks = [_WORD.fullmatch(word).groups() for word in mentions]
    offsets = {word: start + re.search(rf"(?<![\w-]){word}(?![\w-])", sentence[start:]).start() for word, *_ in marks}
    order = sorted(offsets, key=offsets.get)

    def get_node_index(word):
        return order.index(_WORD.fullmatch(word)[1])

    edges, governors = [], {index: [] for index in range(len(order))}
    for head, role, dependent, *score in triples:
        name, _, preposition = role.partition(":")
        ends = get_node_index(head), get_node_index(dependent)
        edges.append(MeaningEdge(ends[0], name, ends[1], preposition.replace("_", " ") or None, *map(float, score)))
        lower, upper = ends if dependent.startswith("^") else ends[::-1]
        governors[lower].append(upper)

    def compute_extent(index, ancestors=()):
        children = [other for other in governors if index in governors[other] and other not in ancestors]
        spans = [(offsets[order[index]], offsets[order[index]] + len(order[index]))]
        spans += [compute_extent(other, (*ancestors, index)) for other in children]
        return min(first for first, _ in spans), max(last for _, last in spans)

    def build_node(index, word):
        word_marks = [mark for mark in marks if mark[0] == word]
        if any(mark[1] for mark in word_marks) or any(
            edge.head == index and edge.role in ("ag", "th") for edge in edges
        ):
            pos = "verb"
        elif any(edge.dependent == index and edge.role in load_admissibility().attributes for edge in edges):
            pos = "adv" if "RB" in list(load_lexicon().tags(word))[:1] else "adj"
        else:
            pos = "noun"
        tag = _TAGS.get(pos) or {"s": "VBZ", "d": "VBN", "g": "VBG"}.get(word[-1], "VB")
        lemma = load_lexicon().lemma(word, tag)
        fields = (load_lexicon().classes(lemma, pos), tuple(governors[index]), compute_extent(index))
        modal = next((mark[3] for mark in word_marks if mark[3]), None)
        return MeaningNode(word, offsets[word], lemma, pos, *fields, any(mark[2] for mark in word_marks), modal)

    nodes = tuple(build_node(index, word) for index, word in enumerate(order))
    roots = tuple(map(get_node_index, genus.split()))
    heads = tuple(root for root in roots if nodes[root].pos == "noun")
    sides = tuple(tuple(map(get_node_index, group)) for group in groups)
    return MeaningGraph(nodes, tuple(edges), roots, heads, tuple(map(get_node_index, through.split())), sides)


def build_definition_record(
    sentence: str,
    notation: str = "",
    *,
    genus: str = "",
    through: str = "",
    other_notations=(),
    score_gap=1.5,
    **fields,
):
    """A record of its own for `TERM is PHRASE.`, `TERM occurs when PHRASE.` or `TERM (PHRASE)`."""
    match = re.fullmatch(r"(?:An? |The )?(.+?) (is |are |occurs when |\()(.+)[.)]", sentence)
    term, cue, text = match.groups()
    genus = genus or (notation or text.split()[-1]).split()[0]
    fields = {"kind": "parenthesis" if cue == "(" else "copula", "confidence": 0.95, "document": sentence} | fields
    offsets = {"quote": Quote(sentence, 0), "start": match.start(3), "end": match.end(3), "term_start": match.start(1)}
    link_word = "when" if cue == "occurs when " else "is"
    definition = Definition(term=term, text=text, genus=genus, link=link_word, **offsets, **fields)
    meanings = (
        build_meaning(sentence, match.start(3), reading, genus, through) for reading in (notation, *other_notations)
    )
    readings = tuple(replace(reading, score=-score_gap * rank) for rank, reading in enumerate(meanings))
    return DocumentRecord(definition.document, "", "", (ParsedDefinition(definition, readings),), ())


def build_name_record(
    term: str, label: str, kind: str = "synonym", *, base_record: DocumentRecord | None = None
) -> DocumentRecord:
    sentence = f"{term} is also called {label}."
    record = base_record or DocumentRecord(sentence, "", "", (), ())
    extracted_name = Name(record.id, term, label, kind, 0.95, Quote(sentence, 0))
    return DocumentRecord(record.id, "", "", record.definitions, (*record.names, extracted_name))


def build_fact_record(term: str, relation: str, value: str, *, document="", topic="", **fields) -> DocumentRecord:
    """Return a record of its own for one fact. A `hedge` in `fields` makes it hedged."""
    fields = {"status": "hedged" if "hedge" in fields else "definite", "confidence": 0.9} | fields
    sentence = f"{value} is a {fields['status']} {relation} of {term}."
    fact = ExtractedFact(term, relation, value, quote=Quote(sentence, 0), **fields)
    return DocumentRecord(document or sentence, topic, "", (), (), topic, (fact,))


class LinkedGraph:
    def __init__(self, *records, decisions=(), released=()):
        self.terminology = link(records, decisions, released)
        self.store = Store()
        self.store.load("\n".join(self.terminology.triples), RdfFormat.N_TRIPLES)

    def has_match(self, pattern: str) -> bool:
        return bool(self.store.query(f"ASK {{ {pattern} }}", prefixes=prefixes()))

    def select_values(self, pattern: str) -> set[str]:
        """The values of `?x`: a literal's text, or the last segment of an IRI."""
        rows = self.store.query(f"SELECT ?x {{ {pattern} }}", prefixes=prefixes())
        return {x.value if isinstance(x, Literal) else re.split("[/#]", x.value)[-1] for (x,) in rows}

    def get_terms(self) -> set[str]:
        return self.select_values("?x a skos:Concept")

    def get_stated_parents(self, term: str) -> set[str]:
        """Return the parents of `term` that a sentence or a reviewer gives."""
        derived = f"?link a okr:DerivedLink ; okr:child concept:{term} ; okr:parent ?x"
        return self.get_parents(term) - self.select_values(derived)

    def get_parents(self, term: str) -> set[str]:
        return self.select_values(f"concept:{term} okr:isa ?x")

    def get_ancestors(self, term: str) -> set[str]:
        return self.select_values(f"concept:{term} okr:isa+ ?x")

    def get_statuses(self, verb: str) -> set[str]:
        return self.select_values(f"?clause okr:isa verb:{verb} ; okr:status ?x")
