"""Reading of query files, and formatting of results as a TREC run."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct

from termloom.core.errors import TermloomError
from termloom.corpus.streams import open_bytes, read_text
from termloom.retrieval.search.query import normalize_query
from termloom.retrieval.search.records import Results

_HEADER = re.compile(r'"?(?:(?:q|query[ _]?)?id"?(?P<separator>[,;\t]) ?"?)?(?:text|query|question)"?', re.IGNORECASE)
_UNSAFE_ID_CHARACTER = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


class _QueryRow(Struct):
    text: str
    id: str | int | None = None


def read_queries(path: Path | None) -> dict[str, str]:
    """Return the queries by id from the file `path`, or from standard input if it is None.

    A line is a JSON object with `text` and `id`, an id and a query separated by a tab, or only a query.
    After a header such as `id,query` it is a table row. An id defaults to the line number. Raises
    `TermloomError` for an invalid line, a duplicate id or an empty file.
    """
    source_name, queries = path or "standard input", dict[str, str]()
    try:
        with open_bytes(path) as stream:
            text = read_text(stream)
    except TermloomError as error:
        raise TermloomError(f"{source_name}: {error}") from error
    lines = [(n, line.strip()) for n, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip(",; \t\n")]
    header = _HEADER.fullmatch(lines[0][1]) if lines else None
    for line_number, line in lines[bool(header) :]:
        try:
            row = _parse_table_row(line, header["separator"]) if header and header["separator"] else _parse_line(line)
            query_id = str(line_number if row.id in (None, "") else row.id)
            if query_id in queries:
                raise TermloomError(f"The id {query_id} is used twice.")
            queries[query_id] = normalize_query(row.text)
        except TermloomError as error:
            raise TermloomError(f"{source_name}, line {line_number}: {error}") from error
    if not queries:
        raise TermloomError(f"{source_name}: there is no query in it.")
    return queries


def _parse_table_row(line: str, separator: str) -> _QueryRow:
    query_id, _, text = line.partition(separator)
    if text.lstrip().startswith('"'):
        if text.count('"') % 2:
            raise TermloomError("A quote is not closed. Keep each query on one line.")
        text = re.sub('"("?)', r"\1", text)
    return _QueryRow(text, query_id.strip('" '))


def _parse_line(line: str) -> _QueryRow:
    if line.startswith(("{", "[{")) or line == "[":
        try:
            return msgspec.json.decode(line, type=_QueryRow)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise TermloomError(f'Each line must be a JSON object with a "text" ({error}).') from error
    query_id, tab, text = line.partition("\t")
    return _QueryRow(text, query_id) if tab and " " not in query_id else _QueryRow(line)


def iter_trec_lines(query_id: str, results: Results) -> Iterator[str]:
    """Yield a TREC run line for each hit in `results` of `query_id`. Whitespace in an id is percent-encoded."""
    for rank, hit in enumerate(results.hits, 1):
        query, document = (
            _UNSAFE_ID_CHARACTER.sub(lambda match: quote(match[0]), identifier)
            for identifier in (query_id, hit.document)
        )
        yield f"{query} Q0 {document} {rank} {hit.score} termloom"
