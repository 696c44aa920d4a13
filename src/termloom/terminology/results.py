"""The result types of linking."""

from collections.abc import Iterable, Iterator, Sequence
from compression import zstd
from functools import cached_property
from typing import Any, Literal, Self

from msgspec import Struct, msgpack

from termloom.core.compression import compress_bytes
from termloom.terminology.decisions import Decision, DefinitionRef, KeepApart, Map, Merge, Reject, StatementRef


class Candidate(Struct, frozen=True, gc=False):
    """A doubtful definition, statement or fact. It stays out of the graph until its `target` is accepted."""

    target: DefinitionRef | StatementRef
    term: str
    text: str
    reason: str
    confidence: float
    document: str
    sentence: str


class PackedCandidates(Struct, frozen=True, array_like=True, gc=False):
    """`count` candidates as compressed `data`. Decompressed, it is their concatenated MessagePack, of `size` bytes."""

    count: int = 0
    size: int = 0
    data: bytes = b""

    @classmethod
    def from_candidates(cls, candidates: Iterable[Candidate]) -> Self:
        """Return `candidates` packed."""
        encoded = b"".join(rows := list(map(msgpack.encode, candidates)))
        return cls(len(rows), len(encoded), encoded and compress_bytes(encoded))


class CandidateSequence(Sequence[Candidate]):
    """The candidates of all `parts`, which are decoded only if they are read. Most builds only store them."""

    def __init__(self, parts: Iterable[PackedCandidates] = ()) -> None:
        self.parts = [part for part in parts if part.count]

    def __len__(self) -> int:
        return sum(part.count for part in self.parts)

    def __getitem__(self, index: Any) -> Any:
        return self._candidates[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._candidates == tuple(other)

    @cached_property
    def _candidates(self) -> tuple[Candidate, ...]:
        return msgpack.decode(b"".join(self.iter_chunks()), type=tuple[Candidate, ...])

    @property
    def encoded_size(self) -> int:
        """The total length of the chunks of `iter_chunks`."""
        return len(next(self.iter_chunks())) + sum(part.size for part in self.parts)

    def iter_chunks(self) -> Iterator[bytes]:
        """Yield the candidates as one MessagePack array, in chunks."""
        yield b"\xdd" + len(self).to_bytes(4)
        yield from (zstd.decompress(part.data) for part in self.parts)


class Side(Struct, frozen=True):
    """A statement in a contradiction, with the first sentence that makes it. If it is wrong, decide `reject`."""

    iri: str
    text: str
    sentence: str
    document: str
    reject: Reject


class Contradiction(Struct, frozen=True):
    """Two statements or facts of one term. The `sides` are the assertion, then its denial. Both stay in the graph."""

    term: str
    iri: str
    text: str
    sides: tuple[Side, ...] = ()


def merge_contradictions(
    of_statements: Sequence[Contradiction], of_facts: Sequence[Contradiction]
) -> tuple[Contradiction, ...]:
    """Return the contradictions `of_statements`, then those `of_facts` that repeat none of them.

    A repetition has the same term, values and sentences. Rejecting a side removes both its statement and its fact.
    """

    def get_key(item: Contradiction) -> tuple[object, ...]:
        return item.iri, *((side.sentence, getattr(side.reject.target, "value", "")) for side in item.sides)

    keys = set(map(get_key, of_statements))
    return (*of_statements, *(item for item in of_facts if get_key(item) not in keys))


class MergeProposal(Struct, frozen=True):
    """Two terms that may be one concept, for the `reasons`. Decide `accept` to merge them, or `refuse` if they differ.

    `term` would be merged into `other`. `sentence`, from `document`, is the evidence, and empty if only the names are.
    """

    term: str
    iri: str
    other: str
    other_iri: str
    reasons: tuple[str, ...]
    document: str
    sentence: str
    accept: Merge
    refuse: KeepApart


class ReleasedTerm(Struct, frozen=True, array_like=True, gc=False):
    """A term as a release records it: its id, name `keys` (main first), definition keys and any `iri` from the seed."""

    id: str
    label: str
    keys: tuple[str, ...]
    definitions: tuple[str, ...] = ()
    iri: str = ""


class TermMapping(Struct, frozen=True, array_like=True):
    """A mapping `decision` that is in effect, with the current `iri` and `label` of its term."""

    iri: str
    label: str
    decision: Map


class TermDifference(Struct, frozen=True):
    """One change to a term. `aspect` is `term` itself, or `label`, `definition`, `parent`, `fact`, etc."""

    term: str
    iri: str
    change: Literal["added", "removed"]
    aspect: str
    value: str


CountName = Literal[
    "documents",
    "definitions",
    "unparsed",
    "terms",
    "concepts",
    "instances",
    "isa",
    "statements",
    "facts",
    "deprecated",
    "seeded",
]


class LinkReport(Struct, frozen=True):
    """The results of linking, except for the graph.

    To release a version, pass its `terms` to every later linking run, after those of earlier releases.
    """

    candidates: CandidateSequence = CandidateSequence()
    contradictions: tuple[Contradiction, ...] = ()
    counts: dict[CountName, int] = {}
    terms: tuple[ReleasedTerm, ...] = ()
    unapplied: tuple[Decision, ...] = ()
    mappings: tuple[TermMapping, ...] = ()
    merge_proposals: tuple[MergeProposal, ...] = ()


class Terminology(LinkReport, frozen=True, kw_only=True):
    """A report with the graph. `triples` are distinct N-Triples lines without line ends, in deterministic order."""

    triples: list[str]
