"""RDF files in six syntaxes. Reading makes no network requests, and writing is deterministic."""

import gzip
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import batched, chain
from pathlib import Path
from typing import BinaryIO, cast

from pyoxigraph import NamedNode, RdfFormat, parse, serialize

from termloom.core.errors import ReadError, TermloomError, UsageError
from termloom.core.files import write_output
from termloom.rdf.ntriples import encode_lines, serialize_triples

SYNTAXES = {
    "ttl": RdfFormat.TURTLE,
    "nt": RdfFormat.N_TRIPLES,
    "nq": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "jsonld": RdfFormat.JSON_LD,
    "rdf": RdfFormat.RDF_XML,
}
QUAD_SYNTAXES = (RdfFormat.N_QUADS, RdfFormat.TRIG)
"""The syntaxes that can name a graph."""
_ALIASES = {"owl": "rdf", "xml": "rdf", "json": "jsonld", "turtle": "ttl", "ntriples": "nt", "nquads": "nq"}
_REPLACEMENTS = {
    # XML parsers read a bare carriage return as a line feed.
    RdfFormat.RDF_XML: (b"\r", b"&#13;"),
    # One line per subject, for readable diffs. The pattern cannot match in a string, where quotes are escaped.
    RdfFormat.JSON_LD: (b']},{"@id":', b']},\n{"@id":'),
}
_CHUNK_LINE_COUNT = 20_000
_SNIFF_BYTES = 1 << 16


def resolve_format(name: str, other_formats: Collection[str] = ()) -> str:
    """Return the key in `SYNTAXES` or `other_formats` for `name`, a format or file name, ignoring `.gz`.

    Raises `UsageError` if there is none.
    """
    key = name.lower().removesuffix(".gz").rpartition(".")[2].replace("-", "")
    if (key := _ALIASES.get(key, key)) not in (keys := [*SYNTAXES, *other_formats]):
        raise UsageError(f"{name}: unknown format. Use one of {', '.join(f'.{key}' for key in keys)} or .owl.")
    return key


def resolve_syntax(name: str) -> RdfFormat:
    """Return the RDF syntax for `name`, as in `resolve_format`."""
    return SYNTAXES[resolve_format(name)]


@contextmanager
def open_output(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> Iterator[BinaryIO]:
    """Context manager for writing `path` atomically, with gzip compression if it ends in `.gz`.

    Raises `UsageError` if `path` is one of `inputs` or a file of a knowledge base.
    """
    with write_output(path, inputs) as file:
        if not str(path).lower().endswith(".gz"):
            yield file
            return
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as gzip_stream:
            yield cast(BinaryIO, gzip_stream)


def write_rdf(
    lines: Iterable[str],
    stream: BinaryIO,
    syntax: RdfFormat,
    *,
    prefixes: dict[str, str],
    graph: NamedNode | None = None,
) -> int:
    """Stream the N-Triples `lines` to `stream` in `syntax`, with `prefixes`, and return their count.

    `graph` applies to quad syntaxes.
    """
    line_count, terminator = 0, f" {graph} ." if graph and syntax in QUAD_SYNTAXES else ""

    def iter_chunks() -> Iterator[bytes]:
        nonlocal line_count
        for batch in batched(lines, _CHUNK_LINE_COUNT, strict=False):
            line_count += len(batch)
            yield encode_lines((line[:-2] + terminator for line in batch) if terminator else batch)

    if syntax in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
        stream.writelines(iter_chunks())
        return line_count
    quads = chain.from_iterable(parse(chunk, RdfFormat.N_QUADS, lenient=True) for chunk in iter_chunks())
    if syntax in _REPLACEMENTS:
        writer = _ReplacingWriter(stream, *_REPLACEMENTS[syntax])
        serialize(quads, cast(BinaryIO, writer), syntax, prefixes=prefixes)
        stream.write(writer.pending_bytes + b"\n")
    else:
        serialize(quads, stream, syntax, prefixes=prefixes)
    return line_count


class _ReplacingWriter:
    """Writer to `stream` that replaces `old` by `new`. It retains as `pending_bytes` what may begin an `old`."""

    def __init__(self, stream: BinaryIO, old: bytes, new: bytes) -> None:
        self._stream, self._old, self._new = stream, old, new
        self.pending_bytes = b""

    def write(self, data: bytes) -> int:
        """Write `data`, and return its length."""
        content = (self.pending_bytes + data).replace(self._old, self._new)
        end = max(0, len(content) - len(self._old) + 1)
        self._stream.write(content[:end])
        self.pending_bytes = content[end:]
        return len(data)

    def flush(self) -> None:
        """Flush the underlying stream."""
        self._stream.flush()


def read_rdf(path: Path, prefixes: dict[str, str] | None = None) -> list[str]:
    """Return the triples of all graphs in the optionally gzipped file at `path`, with fresh blank node labels.

    The file's prefix declarations are added to `prefixes`, if given.
    Raises `TermloomError` if the file is unreadable or invalid, or needs a remote JSON-LD context.
    """
    from termloom.corpus.streams import decode_head, open_bytes, peek_bytes
    from termloom.targets.rdf import detect_syntax, parse_quads

    try:
        with open_bytes(path) as raw_stream:
            head, stream = peek_bytes(raw_stream, _SNIFF_BYTES)
            leading_text = decode_head(head)
            syntax = detect_syntax(Path(path.name.lower().removesuffix(".gz")).suffix, leading_text)
            if head.startswith((b"\xff\xfe", b"\xfe\xff")):
                raise ReadError("it is in UTF-16. Save it as UTF-8")
            parsed_quads = parse_quads(
                stream, syntax, prefixes, base_iri=path.absolute().as_uri(), rename_blank_nodes=True
            )
            return serialize_triples(quad.triple for quad in parsed_quads)
    except ReadError as error:
        raise TermloomError(f"{path}: {error}") from error
    except SyntaxError as error:
        cause = " ".join(str(error.msg).split())[:200]
        if "LoadDocumentCallback" in cause:
            raise TermloomError(f"{path}: its remote @context is not fetched. Put the context in the file") from error
        raise TermloomError(f"{path}: not valid {syntax.name}: {cause}") from error


def list_rdf_files(paths: Iterable[Path]) -> list[Path]:
    """Return `paths` with each directory replaced by the RDF files under it."""
    suffixes = {f".{key}" for key in (*SYNTAXES, "owl", "shacl")}
    return [
        file
        for path in map(Path, paths)
        for file in (
            sorted(child for child in path.rglob("*") if child.suffix in suffixes) if path.is_dir() else [path]
        )
    ]
