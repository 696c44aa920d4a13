"""Reading of documents from input paths and from memory. An unreadable input is reported, and reading continues."""

from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec.structs import replace

from termloom.core.errors import ReadError
from termloom.core.urls import remove_url_secrets
from termloom.corpus import formats
from termloom.corpus.document import Document, Unreadable, compute_content_id
from termloom.corpus.language_detection import detect_foreign_language
from termloom.corpus.listing import SourceFile, list_files
from termloom.corpus.memory_inputs import Inputs, iter_record_documents, normalize_inputs, to_binary_stream
from termloom.corpus.streams import EmptyInputError, open_bytes

__all__ = ["SourceFile", "Unreadable", "list_files", "read_documents", "read_file"]


def read_documents(inputs: Inputs, *, exclude: Collection[Path] = ()) -> Iterator[Document | Unreadable]:
    """Yield the documents in `inputs`: files, directories, standard input (`-`), records and streams. Ids are unique.

    Directory searches skip `exclude`. Each failure is yielded as an `Unreadable`.
    """
    seen: dict[str, tuple[int, str]] = {}
    for file in list_files(normalize_inputs(inputs), exclude=exclude):
        yield from [file] if isinstance(file, Unreadable) else read_file(file, seen)


def read_file(file: SourceFile, seen: dict[str, tuple[int, str]] | None = None) -> Iterator[Document | Unreadable]:
    """Yield the documents of `file`, and an `Unreadable` for each failure.

    A duplicate document is skipped, and a different one with a used id is reported. To extend this check
    across files, pass the same initially empty `seen` dictionary to each call.
    """
    seen = {} if seen is None else seen
    is_empty = True
    try:
        for item in _parse_source(file):
            is_empty = False
            if isinstance(item, Unreadable):
                yield replace(item, source=f"{file.shown}, {item.source}")
            else:
                yield from _validate_document(item, file, seen)
    except ReadError as error:
        yield Unreadable(file.shown, str(error), is_empty=isinstance(error, EmptyInputError))
    else:
        if is_empty:
            yield Unreadable(file.shown, "empty file", is_empty=True)


def _parse_source(file: SourceFile) -> Iterator[Document | Unreadable]:
    if file.records is not None:
        yield from iter_record_documents(file.records, file.name)
        return
    with open_bytes(file.path, None if file.stream is None else to_binary_stream(file.stream)) as stream:
        yield from formats.read_stream(stream, file.name)


def _validate_document(
    document: Document, file: SourceFile, seen: dict[str, tuple[int, str]]
) -> Iterator[Document | Unreadable]:
    source = file.shown if document.id == file.name else f"{file.shown}, document {document.id}"
    if file.is_stream and document.id == file.name:
        document = replace(document, id=compute_content_id(file.name, document.text))
    if document.url:
        document = replace(document, url=remove_url_secrets(document.url))
    content_hash = hash((document.text, document.title, document.url))
    if not document.blocks:
        yield Unreadable(source, "empty: it holds no text", is_empty=True)
    elif language := detect_foreign_language(document.text):
        yield Unreadable(source, f"not English (it looks like language '{language}')", document=document.id)
    elif document.id not in seen:
        seen[document.id] = content_hash, file.shown
        yield document
    elif seen[document.id][0] != content_hash:
        yield Unreadable(
            source,
            f"a different document in {seen[document.id][1]} has the same id. Give each its own",
            document=document.id,
        )
