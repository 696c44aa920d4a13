"""The text-level representation (TKR) of one reading: OntoSeR with constants for its variables."""

from typing import Literal

from msgspec import Struct

PartOfSpeech = Literal["noun", "verb", "adj", "adv", "num", "pron"]

TERM_INDEX = -1
"""The node index of the defined term, where a phrase has no subject (*caused by a virus*, *painful*)."""


class MeaningNode(Struct, frozen=True, array_like=True, gc=False):
    """A content word. Nodes refer to each other by their index in `MeaningGraph.nodes`, in text order.

    `classes` are local names in the `sem:` namespace, the same that C_i checked. `governors` are the nodes
    to which this word's phrase attaches: in *a virus that tends to persist*, *persist* attaches to
    *tends*, and that to *virus*. `negated` marks the word that carries the negation (*not persist*, *no
    pain*). `phrase` gives the offsets of the phrase that the word heads. `determiner` is kept for later
    stages to drop or use (*some*, *your*).
    """

    text: str
    start: int
    lemma: str
    pos: PartOfSpeech
    classes: tuple[str, ...]
    governors: tuple[int, ...]
    phrase: tuple[int, int]
    negated: bool = False
    modal: str | None = None
    determiner: str | None = None


class MeaningEdge(Struct, frozen=True, array_like=True, gc=False):
    """An edge from the node `head` to `dependent`. `role` is a local name in the `okr:` namespace.

    - `ag`, `th`, `prop`: a verb's deep subject, its deep object (or an intransitive's subject), a clausal
      complement.
    - With a `preposition` (or a conjunction; several words are joined by spaces): `loc`, `time`, `cause`, …
    - `of` without a preposition: a compound noun or a possessor.
    - `isa`: a predicate noun inside the phrase.
    - `named`: *cells called astrocytes*, from *cells* to *astrocytes*.
    - Any other role is an attribute, such as `duration`.

    `score` is the parser's confidence in this edge, from 0 to 1.
    """

    head: int
    role: str
    dependent: int
    preposition: str | None = None
    score: float = 1.0


class MeaningGraph(Struct, frozen=True, array_like=True, gc=False):
    """One reading of a defining phrase or a question. Coordination is distributed over the conjuncts.

    `roots` head the phrase. `genus` are its head nouns, and `through` the transparent nouns above them (*a
    type of*), whose edges are moved to the genus. `alternatives` lists each set of nodes that *or* joins.
    `unparsed` gives the offsets of what was omitted where no reading spans the phrase.
    """

    nodes: tuple[MeaningNode, ...]
    edges: tuple[MeaningEdge, ...]
    roots: tuple[int, ...]
    genus: tuple[int, ...]
    through: tuple[int, ...] = ()
    alternatives: tuple[tuple[int, ...], ...] = ()
    unparsed: tuple[tuple[int, int], ...] = ()
    score: float = 0.0
