"""Definitions and names as the JSON objects that `termloom extract --json` prints."""

from collections.abc import Sequence

from termloom.extraction.definitions.records import Definition, Name
from termloom.extraction.glossary.coverage import Coverage
from termloom.extraction.glossary.entries import remove_line_breaks


def build_definition_row(definition: Definition, targets: Sequence[Coverage] = ()) -> dict[str, object]:
    """Return the JSON object for `definition`, with the coverage of its term in each of `targets`."""
    row: dict[str, object] = {
        "document": definition.document,
        "term": remove_line_breaks(definition.term),
        "definition": remove_line_breaks(definition.text),
        "kind": definition.kind,
        "genus": definition.genus,
        "link": definition.link,
        "hedged": definition.hedged,
        "confidence": round(definition.confidence, 3),
        "start": definition.start,
        "end": definition.end,
        "term_start": definition.term_start,
        "sentence": definition.quote.text,
        "sentence_start": definition.quote.start,
    }
    if targets:
        row["coverage"] = {target.name: target.find(definition.term)._asdict() for target in targets}
    return row


def build_name_row(name: Name) -> dict[str, object]:
    """Return the JSON object for the alternative `name`."""
    return {
        "document": name.document,
        "term": remove_line_breaks(name.term),
        "name": remove_line_breaks(name.label),
        "kind": name.kind,
        "confidence": round(name.confidence, 3),
        "sentence": name.quote.text,
        "sentence_start": name.quote.start,
    }
