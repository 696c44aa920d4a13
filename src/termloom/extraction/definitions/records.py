"""Result types of definition extraction."""

import re
from typing import Literal

from msgspec import Struct

from termloom.nlp.cues import DOUBT_ADVERBS, FREQUENCY_ADVERBS, HEDGE_MODALS
from termloom.nlp.words import Word

DefinitionKind = Literal["copula", "cue", "apposition", "parenthesis", "marker", "anaphora"]
DefinitionLink = Literal["is", "when", "characterized"]
NameKind = Literal["abbreviation", "synonym", "lay"]


MIN_PUBLISH_CONFIDENCE = 0.5
"""Minimum confidence at which a definition is shown and published."""
MIN_REVIEW_CONFIDENCE = 0.25
"""Minimum confidence at which a definition below `MIN_PUBLISH_CONFIDENCE` is offered for review."""
GLOSSARY_ENTRY_CONFIDENCE = 0.99

_HEDGE_WORDS = "|".join(sorted(HEDGE_MODALS | FREQUENCY_ADVERBS | DOUBT_ADVERBS | {"mostly"}))
_HEDGE_PHRASE = re.compile(rf"\b(?:(?:most|very) )?(?:{_HEDGE_WORDS}) (?:[a-z]+ ){{0,5}}$")


class Quote(Struct, frozen=True, array_like=True):
    """The source sentence of a statement. `text` is exactly the document's text from offset `start`."""

    text: str
    start: int

    @property
    def end(self) -> int:
        """The exclusive end offset in the document."""
        return self.start + len(self.text)


class Definition(Struct, frozen=True):
    """A term and its defining phrase, as written in the document.

    `link` is the relation between them: the term *is* the phrase (or the phrase glosses the term), occurs
    *when* it holds, or is *characterized* by it. `hedged` is set if the sentence weakens that relation
    (*is often a*, *may be a*). `start` and `end` are the document offsets of the phrase, and `term_start`
    is None for a term taken from the title.

    `words` is the tagged and parsed phrase, with document offsets. It omits parentheticals that neither
    hedge nor negate, and *called X* where the term interrupts its definition. After a copula it also
    includes a following *, which* clause, examples or a second predicate.
    """

    document: str
    term: str
    text: str
    kind: DefinitionKind
    genus: str | None
    confidence: float
    quote: Quote
    start: int
    end: int
    term_start: int | None
    link: DefinitionLink = "is"
    hedged: bool = False
    words: tuple[Word, ...] = ()
    qualifier: str = ""
    """The sense that a glossary gives the term in brackets: *on teeth* in *calculus (on teeth)*."""

    @property
    def is_glossary_entry(self) -> bool:
        """Whether the document's structure, and not only its wording, makes this a definition."""
        return self.kind == "marker" and self.confidence == GLOSSARY_ENTRY_CONFIDENCE

    @property
    def hedge_prefix(self) -> str:
        """The words that must precede `text` for it to keep its hedge, such as "may be ". Empty if not `hedged`."""
        if not self.hedged:
            return ""
        match = _HEDGE_PHRASE.search(re.sub(r"\s+", " ", self.quote.text[: self.start - self.quote.start]))
        return match[0] if match else "(in some cases) "


class Name(Struct, frozen=True):
    """An alternative `label` of `term`, which is the full or technical form."""

    document: str
    term: str
    label: str
    kind: NameKind
    confidence: float
    quote: Quote


class Extraction(Struct, frozen=True):
    """The definitions and alternative names extracted from one document."""

    definitions: tuple[Definition, ...]
    names: tuple[Name, ...]
