"""Glossary entries: distinct definitions in alphabetical order, with alternative names and sources."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from termloom.extraction.definitions.records import Definition, Name
from termloom.nlp.normalization import normalize_label

_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+[\r\n]\s*")
_WRAPPED_HYPHEN = re.compile(r"(?<=\w)-[ \t]*[\r\n]\s*+(?!and |or )")


class GlossaryEntry(NamedTuple):
    """One definition of a term. `sentence` is from the first of `documents`, which has the highest confidence."""

    term: str
    definition: str
    names: tuple[str, ...]
    confidence: float
    documents: tuple[str, ...]
    sentence: str


def remove_line_breaks(text: str) -> str:
    """Return `text` with each line break replaced by a space, or by nothing after a word-internal hyphen."""
    return _LINE_BREAK.sub(" ", _WRAPPED_HYPHEN.sub("-", text))


def format_definition_text(definition: Definition) -> str:
    """Return the text of `definition`, prefixed with its link and hedge so that it is true out of context."""
    prefix = {"is": "", "when": "when ", "characterized": "characterized by "}[definition.link]
    text = remove_line_breaks(definition.text)
    has_link = text.lower().startswith(prefix) or definition.hedge_prefix.endswith((prefix, " by ", " if "))
    return definition.hedge_prefix + ("" if has_link else prefix) + text


def build_glossary_entries(definitions: Iterable[Definition], names: Iterable[Name] = ()) -> list[GlossaryEntry]:
    """Merge `definitions` into sorted entries, with their alternative `names`.

    A name is attached only to definitions from its own document, because abbreviations are ambiguous.
    """
    labels = defaultdict(set)
    for name in names:
        labels[name.document, normalize_label(name.term)].add(remove_line_breaks(name.label))
    groups = defaultdict(list)
    for definition in definitions:
        groups[normalize_label(definition.term), format_definition_text(definition).casefold()].append(definition)
    entries = []
    for key, text in sorted(groups, key=lambda key: (key[0].casefold(), key)):
        duplicates = sorted(
            groups[key, text], key=lambda duplicate: (-duplicate.confidence, duplicate.document, duplicate.start)
        )
        documents = tuple(dict.fromkeys(duplicate.document for duplicate in duplicates))
        other_names = tuple(sorted({label for document in documents for label in labels.get((document, key), ())}))
        best = duplicates[0]
        sentence = remove_line_breaks(best.quote.text)
        entries.append(
            GlossaryEntry(
                remove_line_breaks(best.term),
                format_definition_text(best),
                other_names,
                best.confidence,
                documents,
                sentence,
            )
        )
    return entries
