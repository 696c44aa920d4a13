"""The extraction results of one document: the input of linking, which the store persists."""

from msgspec import Struct

from termloom.corpus.document import TopicCode
from termloom.extraction.definitions.records import Definition, Name
from termloom.extraction.facts.records import ExtractedFact
from termloom.grammar.semantics.tkr import MeaningGraph


class ParsedDefinition(Struct, frozen=True):
    """A `definition` with its `readings`, best first. There are none if parsing failed."""

    definition: Definition
    readings: tuple[MeaningGraph, ...]


class DocumentRecord(Struct, frozen=True):
    """A document's metadata with the parsed `definitions` and the `names` found in it."""

    id: str
    title: str
    url: str
    definitions: tuple[ParsedDefinition, ...]
    names: tuple[Name, ...]
    topic: str = ""
    """The name of what the document is about, cleaned from its title; empty if it has no single topic."""
    facts: tuple[ExtractedFact, ...] = ()
    topic_codes: tuple[TopicCode, ...] = ()
    parses: bytes = b""
    """A blob of the tagged words of each sentence by its offset. Only the workbench and the taxonomy decode it."""
