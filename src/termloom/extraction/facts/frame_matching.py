"""Parsing the clauses of a sentence that matter, and matching frames against their meaning graph."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from termloom.core.hierarchy import find_reachable
from termloom.core.memo import MemoTable
from termloom.extraction.discourse.trees import find_ancestors
from termloom.extraction.facts.frames import ANY, TERM, VALUE, FrameIndex, FrameNode, get_relation_family
from termloom.grammar.semantics.interpreter import Interpreter
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph
from termloom.lexicon.table import Lexicon
from termloom.nlp.words import NO_HEAD, Word, select_words

_OPTIONAL_CLAUSES = ("advcl", "relcl", "acl", "parataxis")
_INSTANCE_ROLES = ("example", "named")
_LIST_POINTERS = ("following", "these")


class FrameMatch(NamedTuple):
    """A match of a frame of `relation`. `value` and `term` are word indexes; `term` is None if it is only implied.

    `phrase` has the offsets of the value's phrase, and `score` is the parser's confidence in the weakest edge.
    `is_reliable` is that of the frame, and `trigger` the index of the word at its root.
    """

    relation: str
    value: int
    term: int | None
    phrase: tuple[int, int]
    score: float
    is_reliable: bool
    trigger: int

    @property
    def family(self) -> str:
        """The family of the relation."""
        return get_relation_family(self.relation)


class _Binding(NamedTuple):
    value: int | None = None
    term: int | None = None
    score: float = 1.0


def match_frames(
    interpreter: Interpreter, frames: FrameIndex, words: Sequence[Word], focus: Collection[int] | None = None
) -> list[FrameMatch]:
    """Return the matches of `frames` in the best reading that `interpreter` gives the sentence `words`.

    The sentence is parsed only if it has the words of some frame. If `focus` has word indexes, subordinate clauses
    with none of those words are left out.
    """
    parsed_words = words if focus is None else _remove_other_clauses(words, focus)
    possible_frames = frames.select_frames(list_lemmas(parsed_words, interpreter.lexicon))
    if not possible_frames or not (readings := interpreter.interpret_phrase(parsed_words, is_quick=True)):
        return []
    matcher, nodes = _GraphMatcher(readings[0]), readings[0].nodes
    lemmas = [node.lemma.lower() for node in nodes]
    indexes = {word.start: index for index, word in enumerate(words)}
    return [
        FrameMatch(
            frame.relation,
            indexes[nodes[value].start],
            None if term is None or term == TERM_INDEX else indexes[nodes[term].start],
            nodes[value].phrase,
            score,
            frame.is_reliable,
            indexes[nodes[node].start],
        )
        for frame in possible_frames
        for node, lemma in enumerate(lemmas)
        if (not frame.root.lemmas or lemma in frame.root.lemmas) and matcher.has_required_edges(frame.root, node)
        for value, term, score in matcher.iter_bindings(frame.root, node)
        if value is not None and value != term
    ]


def list_lemmas(words: Sequence[Word], lexicon: Lexicon) -> list[str]:
    """Return the lowercase lemma that `lexicon` gives each of `words`."""
    lemmas_by_tag = _get_lemma_tables(lexicon)
    return [lemmas_by_tag[word.tag][word.text] for word in words]


@lru_cache(maxsize=4)
def _get_lemma_tables(lexicon: Lexicon) -> MemoTable[str, MemoTable[str, str]]:
    return MemoTable(lambda tag: MemoTable(lambda text: lexicon.lemma(text, tag).lower(), 1 << 14))


def complete_introduction(words: Sequence[Word]) -> tuple[tuple[Word, ...], int]:
    """Return the list introduction `words` as a full sentence, and the index of the word that stands for the items."""
    content = select_words(words, (index for index, word in enumerate(words) if word.text not in (":", ".")))
    for index, word in enumerate(content):
        if word.text.lower() in _LIST_POINTERS:
            return content, word.head if word.head > index and word.dep in ("det", "amod") else index
    if not content:
        return content, 0
    last = content[-1]
    relation = "pobj" if last.tag in ("IN", "TO") else "attr" if last.text in ("is", "are") else "dobj"
    return (*content, Word("items", last.end + 1, "NNS", len(content) - 1, relation)), len(content)


def complete_heading(words: Sequence[Word]) -> tuple[tuple[Word, ...], int]:
    """Return the heading `words` as the subject of *include*, and the index of the word that stands for the items."""
    verb = Word("include", words[-1].end + 1, "VBP", NO_HEAD, "ROOT")
    subject = (replace(word, head=len(words), dep="nsubj") if word.head == NO_HEAD else word for word in words)
    return complete_introduction((*subject, verb))


def _remove_other_clauses(words: Sequence[Word], focus: Collection[int]) -> tuple[Word, ...]:
    required = find_ancestors(words, focus)
    dependents = defaultdict(list)
    for index, word in enumerate(words):
        dependents[word.head].append(index)
    clause_heads = [
        index
        for index, word in enumerate(words)
        if word.dep in _OPTIONAL_CLAUSES and index not in required and words[max(index - 1, 0)].tag != "TO"
    ]
    removed = find_reachable(clause_heads, dependents.__getitem__)
    # A label such as "Fact:" is no part of the sentence.
    label_end = next((index + 1 for index, word in enumerate(words[:3]) if word.text == ":"), 0)
    removed |= set(range(label_end)) if required.isdisjoint(range(label_end)) else set()
    removed |= {i for i, word in enumerate(words) if word.text == "," and (i + 1 in removed or i - 1 in removed)}
    return select_words(words, (index for index in range(len(words)) if index not in removed))


class _GraphMatcher:
    def __init__(self, graph: MeaningGraph) -> None:
        self._nodes = graph.nodes
        self._edges: defaultdict[int, list[MeaningEdge]] = defaultdict(list)
        self._labels: defaultdict[int, list[str | None]] = defaultdict(list)
        for edge in graph.edges:
            self._edges[edge.head].append(edge)
            self._labels[edge.head] += (ANY, edge.role, edge.preposition)
        self._subjects = {
            edge.dependent: edge.head for edge in graph.edges if edge.role == "isa" and edge.head != TERM_INDEX
        }

    def has_required_edges(self, pattern: FrameNode, node: int) -> bool:
        """Return whether `node` has a label of each edge that `pattern` requires. Few nodes pass this quick test."""
        labels = self._labels.get(node, ())
        return not [edge for edge in pattern.edges if not edge.is_optional and edge.labels.isdisjoint(labels)]

    def iter_bindings(self, pattern: FrameNode, node: int, role: str = "isa") -> Iterator[_Binding]:
        """Yield each match of `pattern` at `node`, reached by `role`. A value's examples are values too."""
        if node == TERM_INDEX:
            yield from [_Binding(term=node)] if pattern.slot == TERM else ()
            return
        if pattern.lemmas and self._nodes[node].lemma.lower() not in pattern.lemmas:
            return
        # What is said of the predicate noun in "mumps is an infection caused by a virus" is said of its subject.
        referent = node if role == "isa" else self._subjects.get(node, node)
        bindings: dict[tuple[int | None, int | None], float]
        if pattern.slot == VALUE:
            bindings = {(value, None): 1.0 for value in sorted(find_reachable([referent], self._get_instances))}
        else:
            bindings = {(None, referent if pattern.slot == TERM else None): 1.0}
        for labels, is_optional, child in pattern.edges:
            edges = [e for e in self._edges[node] if ANY in labels or e.role in labels or e.preposition in labels]
            if is_optional and not edges:
                continue
            bindings = {
                (inner.value if value is None else value, inner.term if term is None else term): min(
                    score, edge.score, inner.score
                )
                for edge in edges
                for inner in self.iter_bindings(child, edge.dependent, edge.role)
                for (value, term), score in bindings.items()
            }
        yield from (_Binding(value, term, score) for (value, term), score in bindings.items())

    def _get_instances(self, node: int) -> list[int]:
        return [e.dependent for e in self._edges[node] if e.role in _INSTANCE_ROLES and e.dependent != TERM_INDEX]
