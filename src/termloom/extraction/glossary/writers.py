"""Glossary writers for CSV, TSV and Markdown. Article text is escaped against formulas, links and tags."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path

from termloom.core.delimited import CONTROL_CHARACTERS, format_spreadsheet
from termloom.core.errors import UsageError
from termloom.core.urls import redact_name
from termloom.extraction.glossary.coverage import Coverage
from termloom.extraction.glossary.entries import GlossaryEntry
from termloom.nlp.normalization import normalize_label

GlossaryWriter = Callable[[Sequence[GlossaryEntry], Sequence[Coverage]], bytes]

_MAX_LISTED_SOURCES = 10
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=:]|(?<=\d)[.)](?= |$)|:(?=//)|(?<=www)\.")
_GENERATED_START = re.compile(
    rb"\xef\xbb\xbfterm.definition.other names.confidence.documents.sentence"
    rb"|# Glossary\n(?:$|\n## .*\n\n- .* \*\(.*\)\*\n)"
)
_SNIFF_BYTES = 1 << 16


def is_generated_glossary(path: Path) -> bool:
    """Return whether `path` is a readable file that starts as the writers of this module start a glossary."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(_GENERATED_START.match(file.read(_SNIFF_BYTES)))
    return False


def get_glossary_writer(path: Path) -> GlossaryWriter:
    """Return the writer for the suffix of `path`. Raises `UsageError` unless it is .csv, .tsv or .md."""
    writers: dict[str, GlossaryWriter] = {
        ".csv": partial(_render_delimited, separator=","),
        ".tsv": partial(_render_delimited, separator="\t"),
        ".md": _render_markdown,
    }
    if (writer := writers.get(path.suffix.lower())) is None:
        raise UsageError(f"{path}: a glossary's name must end in .csv, .tsv or .md.")
    return writer


def _format_sources(entry: GlossaryEntry) -> str:
    omitted_count = len(entry.documents) - _MAX_LISTED_SOURCES
    return "; ".join(map(redact_name, entry.documents[:_MAX_LISTED_SOURCES])) + (
        f" and {omitted_count} more" if omitted_count > 0 else ""
    )


def _render_delimited(entries: Sequence[GlossaryEntry], targets: Sequence[Coverage], separator: str) -> bytes:
    header = ["term", "definition", "other names", "confidence", "documents", "sentence"]
    rows = [header + [f"{target.name} {part}" for target in targets for part in ("status", "id")]]
    for entry in entries:
        row = [entry.term, entry.definition, "; ".join(entry.names), f"{entry.confidence:.2f}", _format_sources(entry)]
        coverage_cells = [part for target in targets for part in target.find(entry.term)[:2]]
        rows.append([*row, entry.sentence, *coverage_cells])
    return format_spreadsheet(rows, separator)


def _render_markdown(entries: Sequence[GlossaryEntry], targets: Sequence[Coverage]) -> bytes:
    return "".join(f"{block}\n\n" for block in _iter_markdown_blocks(entries, targets)).removesuffix("\n").encode()


def _iter_markdown_blocks(entries: Sequence[GlossaryEntry], targets: Sequence[Coverage]) -> Iterator[str]:
    yield "# Glossary"
    for _, group in groupby(entries, lambda entry: normalize_label(entry.term)):
        senses = list(group)
        yield f"## {_escape_markdown(senses[0].term)}"
        yield "\n".join(
            f"- {_escape_markdown(entry.definition)} *({_escape_markdown(_format_sources(entry))})*" for entry in senses
        )
        if names := sorted({name for entry in senses for name in entry.names}):
            yield f"Other names: {_escape_markdown('; '.join(names))}"
        for target in targets:
            yield _escape_markdown(f"In {target.name}: {' as '.join(filter(None, target.find(senses[0].term)[:2]))}")


def _escape_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", CONTROL_CHARACTERS.sub(" ", text).strip())
