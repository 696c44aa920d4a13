"""A word list: a term a line, or a CSV or TSV table of terms and, perhaps, their definitions."""

from collections.abc import Iterator
from typing import BinaryIO

from termloom.corpus.formats.delimited import SEPARATORS, split_rows
from termloom.corpus.streams import read_text
from termloom.corpus.tables import TableHeader, TableRows, find_header, find_term_header, iter_term_rows
from termloom.targets.records import TargetConcept


def read_concepts(stream: BinaryIO, suffix: str) -> Iterator[TargetConcept]:
    """Yield a concept for each term in `stream`. The file's `suffix` and any tabs select the table format."""
    return parse_concepts(read_text(stream), suffix)


def parse_concepts(text: str, suffix: str) -> Iterator[TargetConcept]:
    """Yield a concept for each term in `text`, as `read_concepts` does for a file with `suffix`."""
    if suffix in (".csv", ".tsv") or "\t" in text:
        rows = split_rows(text, SEPARATORS if suffix == ".csv" else "\t")
    else:  # a comma belongs to the term: "anemia, aplastic"
        rows = [[line] for line in text.splitlines()]
    return iter_row_concepts(rows)


def iter_row_concepts(rows: TableRows) -> Iterator[TargetConcept]:
    """Yield a concept for each term in `rows`, which may have a header and a column of definitions."""
    header = find_header(rows) or find_term_header(rows) or TableHeader(-1, 0, 1)
    for term, definition in iter_term_rows(rows, header):
        if not term.startswith("#"):
            yield TargetConcept(term, term, definition=definition)
