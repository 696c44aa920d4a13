"""Frames: patterns over the meaning graph, and their notation. `data/frames.txt` documents it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from termloom.core.errors import TermloomError
from termloom.core.memo import MemoTable
from termloom.extraction.facts.word_lists import DATA_DIRECTORY
from termloom.grammar.notation import read_text_file

TERM, VALUE, ANY = "TERM", "VALUE", "*"
SHIPPED_FRAMES_PATH = DATA_DIRECTORY / "frames.txt"

_RELATION_FAMILIES = {"complication": "symptom", "risk_factor": "cause", "prevention": "treatment"}
_OVERT_PREPOSITIONS = frozenset(["against", "among", "because", "because of", "due to", "from", "in", "on", "when"])
"""An edge has one of these labels only if the sentence has that word. *Of*, *with* and *to* may be implied."""
_MAX_LINE_CHARACTERS = 1000
_MAX_NESTING_DEPTH = 8
_MAX_EDGE_COUNT = 8
_SECTION = re.compile(r"\[\s*(.*?)\s*\]")
_WORD_SET = re.compile(r"(@[\w-]+)\s*=(.+)")
_TOKEN = re.compile(r"[():,]|[^():,]+")
_RELATION_NAME = re.compile(r"[a-z][a-z0-9_]*")


class FrameNode(NamedTuple):
    """A node that is `TERM`, `VALUE` or neither (`slot`), has one of `lemmas` if there are any, and has `edges`."""

    slot: str
    lemmas: frozenset[str]
    edges: tuple[FrameEdge, ...]

    def iter_nodes(self) -> Iterator[FrameNode]:
        """Yield this node and all below it."""
        yield self
        for edge in self.edges:
            yield from edge.node.iter_nodes()


class FrameEdge(NamedTuple):
    """An edge to `node` whose role or preposition is one of `labels`. If `is_optional`, the graph may lack it."""

    labels: frozenset[str]
    is_optional: bool
    node: FrameNode


class Frame(NamedTuple):
    """A pattern with `root` that proposes a fact of `relation`. If `is_reliable`, a match needs no network score."""

    relation: str
    root: FrameNode
    is_reliable: bool = False

    @property
    def is_contextual(self) -> bool:
        """Whether the frame is a bare `VALUE`, which leaves all to the context and the scorer."""
        return not self.root.edges


class FrameIndex:
    """Those of `frames` that are not contextual, by the words that they require. `lemmas` are all those words."""

    def __init__(self, frames: Iterable[Frame]) -> None:
        self._frames = [frame for frame in frames if not frame.is_contextual]
        self._requirements = [list(_iter_required_lemmas(frame.root)) for frame in self._frames]
        self.lemmas = frozenset[str]().union(*(lemmas for required in self._requirements for lemmas in required))
        self._selections = MemoTable(self._select_by_lemmas, 1 << 12)

    def select_frames(self, lemmas: Iterable[str]) -> list[Frame]:
        """Return the frames that can match a sentence with the lowercase `lemmas`."""
        return self._selections[self.lemmas.intersection(lemmas)]

    def _select_by_lemmas(self, lemmas: frozenset[str]) -> list[Frame]:
        pairs = zip(self._frames, self._requirements, strict=True)
        return [frame for frame, required in pairs if not any(map(lemmas.isdisjoint, required))]


def get_relation_family(relation: str) -> str:
    """Return the name that `relation` shares with one that the same wording can state: *X causes Y*."""
    return _RELATION_FAMILIES.get(relation, relation)


def _iter_required_lemmas(node: FrameNode) -> Iterator[frozenset[str]]:
    """Yield sets of lemmas, of each of which a sentence must have one to match `node`."""
    if node.lemmas:
        yield node.lemmas
    for edge in node.edges:
        if not edge.is_optional:
            if edge.labels <= _OVERT_PREPOSITIONS:
                yield frozenset(label.split()[0] for label in edge.labels)
            yield from _iter_required_lemmas(edge.node)


@cache
def load_shipped_frames() -> tuple[Frame, ...]:
    """Return the frames of the built-in relations."""
    return tuple(_read_frame_file(SHIPPED_FRAMES_PATH, {}))


def read_user_frames(paths: Sequence[Path]) -> tuple[Frame, ...]:
    """Return the frames in the files `paths`, which may use the shipped word sets.

    Raises `TermloomError`, with the file and the line, if one cannot be read or has an invalid frame.
    """
    word_sets: dict[str, frozenset[str]] = {}
    if paths:
        list(_read_frame_file(SHIPPED_FRAMES_PATH, word_sets))
    return tuple(frame for path in paths for frame in _read_frame_file(path, word_sets))


def _read_frame_file(path: Path, word_sets: dict[str, frozenset[str]]) -> Iterator[Frame]:
    relation = ""
    for number, raw_line in enumerate(read_text_file(path).splitlines(), 1):
        line = raw_line.partition("#")[0].strip()
        try:
            if len(line) > _MAX_LINE_CHARACTERS:
                raise ValueError(f"the line has more than {_MAX_LINE_CHARACTERS} characters")
            if section := _SECTION.fullmatch(line):
                relation = re.sub(r"[\s-]+", "_", section[1].lower())
                if not _RELATION_NAME.fullmatch(relation):
                    raise ValueError(f"'{section[1]}' is no relation name: use the letters a to z, digits and '_'")
            elif word_set := _WORD_SET.fullmatch(line):
                word_sets[word_set[1].lower()] = _expand_words(word_set[2].replace(",", " ").split(), word_sets)
            elif line:
                yield _parse_frame(relation, line, word_sets, allows_bare_value=path == SHIPPED_FRAMES_PATH)
        except ValueError as error:
            raise TermloomError(f"{path}, line {number}: {error}.") from error


def _parse_frame(relation: str, line: str, word_sets: dict[str, frozenset[str]], *, allows_bare_value: bool) -> Frame:
    if not relation:
        raise ValueError("a frame needs a line such as [symptom] above it, which names its relation")
    tokens = ["", *reversed([token.strip() for token in _TOKEN.findall(line.removesuffix("!")) if token.strip()])]
    root = _parse_node(tokens, word_sets, depth=0)
    if tokens != [""]:
        raise ValueError(f"unexpected '{tokens[-1]}' after the frame")
    slots = [node.slot for node in root.iter_nodes()]
    if slots.count(VALUE) != 1 or slots.count(TERM) > 1:
        raise ValueError(f"a frame needs {VALUE} exactly once, and {TERM} at most once")
    if len(slots) > _MAX_EDGE_COUNT + 1:
        raise ValueError(f"a frame may have at most {_MAX_EDGE_COUNT} roles")
    if not root.edges and not allows_bare_value:
        raise ValueError(f"a frame needs a word with a role, as in transmit(ag: {VALUE}, th: {TERM})")
    return Frame(relation, root, line.endswith("!"))


def _parse_node(tokens: list[str], word_sets: dict[str, frozenset[str]], depth: int) -> FrameNode:
    """Parse one node from the end of the reversed `tokens`, and remove its tokens."""
    if depth > _MAX_NESTING_DEPTH:
        raise ValueError(f"the frame is nested more than {_MAX_NESTING_DEPTH} deep")
    word = _pop_text(tokens, "a word")
    edges: list[FrameEdge] = []
    while tokens[-1] == ("," if edges else "("):
        tokens.pop()
        labels = _pop_text(tokens, "a role").lower()
        if tokens.pop() != ":":
            raise ValueError(f"expected ':' after the role '{labels}'")
        label_set = frozenset(label.strip() for label in labels.removesuffix("?").split("|"))
        edges.append(FrameEdge(label_set, labels.endswith("?"), _parse_node(tokens, word_sets, depth + 1)))
    if edges and tokens.pop() != ")":
        raise ValueError(f"expected ')' after the roles of '{word}'")
    if word in (TERM, VALUE, ANY):
        return FrameNode(word if word != ANY else "", frozenset(), tuple(edges))
    return FrameNode("", _expand_words([part.strip() for part in word.split("|")], word_sets), tuple(edges))


def _pop_text(tokens: list[str], description: str) -> str:
    if tokens[-1] in ("", "(", ")", ":", ","):
        raise ValueError(f"expected {description} before {f"'{tokens[-1]}'" if tokens[-1] else 'the end of the line'}")
    return tokens.pop()


def _expand_words(words: list[str], word_sets: dict[str, frozenset[str]]) -> frozenset[str]:
    lemmas: set[str] = set()
    for word in map(str.lower, words):
        if word.startswith("@") and word not in word_sets:
            raise ValueError(f"the word set {word} is not defined above")
        if len(word.split()) != 1:
            raise ValueError(f"'{word}' is not one word: write a preposition as a role, and join alternatives with '|'")
        lemmas |= word_sets.get(word, {word})
    return frozenset(lemmas)
