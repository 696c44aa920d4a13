"""Result types of document search."""

from msgspec import Struct


class Span(Struct, frozen=True, order=True):
    start: int
    end: int


class Passage(Struct, frozen=True):
    """`text` is the document's from `start` to `end`. The `matches` count from the document's start too."""

    text: str
    start: int
    end: int
    matches: tuple[Span, ...]

    def pieces(self) -> list[tuple[str, bool]]:
        """Return `text` split at the match boundaries, as (substring, whether it is a match) pairs in order."""
        boundaries = [
            0,
            *(edge - self.start for span in self.matches for edge in (span.start, span.end)),
            len(self.text),
        ]
        return [
            (self.text[boundaries[n] : boundaries[n + 1]], n % 2 == 1)
            for n in range(len(boundaries) - 1)
            if boundaries[n] < boundaries[n + 1]
        ]


class Hit(Struct, frozen=True):
    """A document that was found. `score` orders the hits of one query, and says nothing across queries."""

    document: str
    title: str
    url: str
    score: float
    passage: Passage


class Respelling(Struct, frozen=True):
    """A word of the query as it was `typed`, and the documents' `word` that is like it."""

    typed: str
    word: str


class QueryConcept(Struct, frozen=True):
    """A concept that the query names in `text`, with the `names` under which the hits have it or a narrower one."""

    id: str
    label: str
    text: str
    names: tuple[str, ...] = ()


class Results(Struct, frozen=True):
    """The best hits first.

    The `corrections` were searched for in place of what was typed; the `suggestions` were not. No document has the
    `missing` words. Results that are `weak` are only the nearest there are. `notes` says all this in sentences, which
    whoever shows the hits should show too.
    """

    query: str
    hits: tuple[Hit, ...] = ()
    concepts: tuple[QueryConcept, ...] = ()
    corrections: tuple[Respelling, ...] = ()
    suggestions: tuple[Respelling, ...] = ()
    missing: tuple[str, ...] = ()
    weak: bool = False
    notes: tuple[str, ...] = ()
