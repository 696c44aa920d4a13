"""The distinct sentences of a corpus with their tags and arcs, in memory-mapped columns."""

from array import array
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from termloom.core.arrays import load_mapped_array
from termloom.nlp.words import Word

_METADATA_FILE = "names.msgpack"
_STRING_COLUMNS = {"form": ("forms", np.int32), "tag": ("tags", np.uint8), "dep": ("deps", np.uint8)}
"""The columns of string ids, each with the name of its string table and its dtype."""
_INTEGER_COLUMNS = ("head", "start")


class SentenceLocation(NamedTuple):
    """The character offsets of a sentence in the text of `document`."""

    document: str
    start: int
    end: int


class AnnotatedCorpus:
    """A read-only view of the annotated corpus in `directory`.

    `form`, `tag`, `dep`, `head` and `start` have one row per word, and `bounds[i]:bounds[i + 1]` are the
    rows of sentence i. The first three index the sorted lists `forms`, `tags` and `deps`. `head` and
    `start` are relative to the sentence. `document_counts` is the number of documents that contain each
    sentence, and `first_documents` the index in `documents` of the earliest. `key` is a fingerprint of the
    content, and `parser` one of the pipeline that parsed it.
    """

    def __init__(self, directory: Path) -> None:
        def load_column(name: str) -> NDArray[Any]:
            return load_mapped_array(directory / f"{name}.npy")

        metadata = msgspec.msgpack.decode((directory / _METADATA_FILE).read_bytes())
        self.key: str = metadata["key"]
        self.parser: str = metadata["parser"]
        self.documents: list[str] = metadata["documents"]
        self.forms: list[str] = metadata["forms"]
        self.tags: list[str] = metadata["tags"]
        self.deps: list[str] = metadata["deps"]
        self.form, self.tag, self.dep, self.head, self.start = map(load_column, (*_STRING_COLUMNS, *_INTEGER_COLUMNS))
        self.bounds, self.document_counts, self.first_documents = (
            load_column("bounds"),
            load_column("spread"),
            load_column("first"),
        )
        self._text, self._text_bounds = load_column("text"), load_column("text_bounds")
        self._locations, self._location_bounds = load_column("places"), load_column("place_bounds")

    def __len__(self) -> int:
        return len(self.document_counts)

    def get_text(self, sentence: int) -> str:
        """Return the text of the sentence with the index `sentence`.

        Its whitespace is normalized and its mojibake repaired, so it may differ from the document's text.
        """
        return self._text[self._text_bounds[sentence] : self._text_bounds[sentence + 1]].tobytes().decode()

    def get_words(self, sentence: int) -> tuple[Word, ...]:
        """Return the tagged and parsed words of the sentence with the index `sentence`."""
        rows = slice(self.bounds[sentence], self.bounds[sentence + 1])
        columns = (column[rows].tolist() for column in (self.form, self.start, self.tag, self.head, self.dep))
        return tuple(
            Word(self.forms[form], start, self.tags[tag], head, self.deps[dep])
            for form, start, tag, head, dep in zip(*columns, strict=True)
        )

    def get_locations(self, sentence: int) -> list[SentenceLocation]:
        """Return every occurrence of the sentence with the index `sentence`, in document order."""
        rows = self._locations[self._location_bounds[sentence] : self._location_bounds[sentence + 1]]
        return [SentenceLocation(self.documents[document], start, end) for document, start, end in rows.tolist()]


class AnnotatedCorpusWriter:
    """Collects sentence locations, in document order, and parses, in any order.

    The parses in the `previous` corpus are reused.
    """

    def __init__(self, previous: AnnotatedCorpus | None) -> None:
        self._documents: dict[str, int] = {}
        self._sentences: dict[str, int] = {}
        self._locations = array("i")
        self._rows: dict[str, tuple[int, int]] = {}
        self._string_ids: dict[str, dict[str, int]] = {name: {} for name in _STRING_COLUMNS}
        self._columns = {name: array("i") for name in (*_STRING_COLUMNS, *_INTEGER_COLUMNS)}
        if previous:
            bounds = previous.bounds.tolist()
            self._rows = {
                previous.get_text(index): (bounds[index], bounds[index + 1]) for index in range(len(previous))
            }
            for name, (table_name, _) in _STRING_COLUMNS.items():
                self._string_ids[name] = {text: number for number, text in enumerate(getattr(previous, table_name))}
            for name, column in self._columns.items():
                column.frombytes(getattr(previous, name).astype("i").tobytes())

    def add_location(self, text: str, location: SentenceLocation) -> bool:
        """Record that the sentence `text` occurs at `location`; return whether it is new and needs a parse."""
        is_new = text not in self._sentences and text not in self._rows
        sentence = self._sentences.setdefault(text, len(self._sentences))
        document = self._documents.setdefault(location.document, len(self._documents))
        self._locations.extend((sentence, document, location.start, location.end))
        return is_new

    def add_parse(self, text: str, words: Sequence[Word]) -> None:
        """Record `words` as the parse of the sentence `text`."""
        first_row = len(self._columns["form"])
        self._rows[text] = (first_row, first_row + len(words))
        for name, string_ids in self._string_ids.items():
            field = "text" if name == "form" else name
            self._columns[name].extend([string_ids.setdefault(getattr(word, field), len(string_ids)) for word in words])
        for name in _INTEGER_COLUMNS:
            self._columns[name].extend([getattr(word, name) for word in words])

    def write(self, directory: Path, *, key: str, parser: str) -> None:
        """Write the corpus to `directory`, with the fingerprints `key` and `parser`.

        The files depend on the documents alone, and not on what was reused or parsed first.
        """
        starts, ends = np.array([self._rows[text] for text in self._sentences], np.int64).reshape(-1, 2).T
        bounds = np.concatenate([[0], np.cumsum(ends - starts)])
        rows = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], ends - starts)
        metadata: dict[str, object] = {"key": key, "parser": parser, "documents": list(self._documents)}
        columns: dict[str, Any] = {
            name: np.asarray(self._columns[name])[rows].astype(np.int16) for name in _INTEGER_COLUMNS
        }
        for name, (table_name, dtype) in _STRING_COLUMNS.items():
            texts, string_ids = list(self._string_ids[name]), np.asarray(self._columns[name])[rows]
            used = sorted(np.unique(string_ids).tolist(), key=texts.__getitem__)
            renumbered: NDArray[Any] = np.zeros(len(texts), dtype)
            renumbered[used] = range(len(used))
            metadata[table_name], columns[name] = [texts[string_id] for string_id in used], renumbered[string_ids]
        encoded = [text.encode() for text in self._sentences]
        columns |= self._build_location_columns() | {
            "bounds": bounds,
            "text": np.frombuffer(b"".join(encoded), np.uint8),
            "text_bounds": np.fromiter(accumulate(map(len, encoded), initial=0), np.int64),
        }
        for name, column in columns.items():
            np.save(directory / f"{name}.npy", column)
        (directory / _METADATA_FILE).write_bytes(msgspec.msgpack.encode(metadata))

    def _build_location_columns(self) -> dict[str, NDArray[Any]]:
        locations = np.asarray(self._locations).reshape(-1, 4)
        locations = locations[np.argsort(locations[:, 0], kind="stable")]
        bounds = np.searchsorted(locations[:, 0], np.arange(len(self._sentences) + 1))
        sentence_ids = np.unique(locations[:, :2], axis=0)[:, 0]
        return {
            "places": locations[:, 1:],
            "place_bounds": bounds,
            "first": locations[bounds[:-1], 1],
            "spread": np.bincount(sentence_ids, minlength=len(self._sentences)).astype(np.int32),
        }
