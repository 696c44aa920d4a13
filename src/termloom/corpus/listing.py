"""Expansion of input paths to files, each with the name from which its document ids are derived.

Names appear in exports, so they reveal as little of the file system as possible: the path relative to
the given directory, or the base name of a given file. Colliding names are extended by parent directories.
"""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from termloom.corpus.document import Unreadable

STANDARD_INPUT = "-"

_MIN_SENTENCE_SPACES = 3
_NON_ARTICLE_SUFFIX = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|mp[34]|wav|webm|css|js|map|woff2?|[to]tf|eot|download|ini|db|bak|tmp|"
    r"ttl|nt|nq|trig|rdf|owl|obo|jsonld|rq)(?:\.gz)?$",
    re.IGNORECASE,
)


class SourceFile(Struct, frozen=True):
    """An input file. `path` is absolute, or None for standard input. `shown` is the path for messages.

    An input from memory has no `path`, and has `records` or an open `stream`.
    """

    name: str
    path: Path | None
    shown: str
    records: Iterable[object] | None = None
    stream: object = None

    @property
    def is_stream(self) -> bool:
        """Whether the input is standard input or a pipe, which has no name and can be read only once."""
        return self.path is None or not os.path.isfile(self.path)

    def compute_digest(self) -> str | None:
        """Return the SHA-256 of the file's bytes, or None for a stream or an unreadable file."""
        if self.path is None or self.is_stream:
            return None
        try:
            with self.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return None


def list_files(
    inputs: Iterable[str | Path | SourceFile],
    *,
    known: Mapping[Path, str] | None = None,
    exclude: Collection[Path] = (),
) -> list[SourceFile | Unreadable]:
    """Expand `inputs` to distinct files: first the inputs that give none, then the files sorted by name.

    `known` maps `SourceFile.path` to the name from an earlier run. A known file keeps its name however it
    is reached, and no other file gets that name while it exists. Directory searches skip `exclude`.
    """
    problems: list[Unreadable] = []
    streams: dict[Path | None, SourceFile] = {}
    discovered: dict[Path, tuple[tuple[str, ...], str]] = {}
    excluded_paths = {path.resolve() for path in exclude}
    memory_inputs: list[SourceFile] = []
    for item in inputs:
        if isinstance(item, SourceFile):
            memory_inputs.append(item)
        elif (input_path := str(item)) == STANDARD_INPUT:
            streams[None] = SourceFile("stdin", None, "standard input")
        elif not os.path.exists(input_path):
            problems.append(_describe_missing_path(input_path))
        elif not os.path.isdir(input_path) and not os.path.isfile(input_path):
            streams[Path(input_path)] = SourceFile("stdin", Path(input_path), input_path)
        else:
            for path, parts in _iter_files(Path(input_path), excluded_paths, problems):
                resolved_path, entry = path.resolve(), (parts, _to_printable(str(path)))
                discovered[resolved_path] = max(
                    discovered.get(resolved_path, entry), entry, key=lambda entry: (len(entry[0]), entry)
                )
    names = _assign_names({path: parts for path, (parts, _) in discovered.items()}, known or {})
    files = [SourceFile(names[path], path, display_path) for path, (_, display_path) in discovered.items()]
    return [*problems, *sorted(files, key=lambda file: file.name), *streams.values(), *memory_inputs]


def _describe_missing_path(path: str) -> Unreadable:
    if "\n" in path or (path.count(" ") >= _MIN_SENTENCE_SPACES and path.endswith((".", "?", "!"))):
        cause = 'no such file or folder. In Python, pass the text of an article as {"text": ...}'
        return Unreadable(_to_printable(" ".join(path[:60].split())), cause)
    cause = "termloom fetches nothing: save the page as a file" if "://" in path else "no such file or folder"
    return Unreadable(_to_printable(path), cause)


def iter_input_paths(inputs: Iterable[str | Path], *, exclude: Collection[Path] = ()) -> Iterator[str | Path]:
    """Yield the path of each file that `list_files` finds for `inputs` and `exclude`, and `-` for standard input."""
    for file in list_files(inputs, exclude=exclude):
        if isinstance(file, SourceFile):
            yield file.path or STANDARD_INPUT


def _iter_files(
    input_path: Path, excluded_paths: set[Path], problems: list[Unreadable]
) -> Iterator[tuple[Path, tuple[str, ...]]]:
    if input_path.is_file():
        yield input_path, (input_path.name,)
        return

    def report_error(error: OSError) -> None:
        problems.append(Unreadable(_to_printable(error.filename), str(error.strerror).lower()))

    is_empty, seen = True, set(excluded_paths)
    for directory, subdirectories, names in os.walk(input_path, onerror=report_error, followlinks=True):
        seen.add(Path(directory).resolve())
        subdirectories[:] = sorted(
            name for name in subdirectories if not _is_hidden(name) and Path(directory, name).resolve() not in seen
        )
        for path in (Path(directory, name) for name in sorted(names) if not _is_hidden(name)):
            if not os.path.exists(path):
                problems.append(Unreadable(_to_printable(str(path)), "a broken link, or permission denied"))
            elif path.is_file() and not _NON_ARTICLE_SUFFIX.search(path.name) and path.resolve() not in excluded_paths:
                is_empty = False
                yield path, path.relative_to(input_path).parts
    if is_empty:
        problems.append(Unreadable(_to_printable(str(input_path)), "no articles in this folder"))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith("~") or name == "__MACOSX"


def _assign_names(parts_by_path: dict[Path, tuple[str, ...]], known: Mapping[Path, str]) -> dict[Path, str]:
    names = {path: known[path] for path in parts_by_path if path in known}
    path_by_name = {name: path for path, name in known.items()} | {name: path for path, name in names.items()}
    pending = {path: parts for path, parts in parts_by_path.items() if path not in names}
    while pending:
        paths_by_name = defaultdict(list)
        for path, parts in pending.items():
            paths_by_name[unicodedata.normalize("NFC", _to_printable("/".join(parts)))].append(path)
        for name, paths in paths_by_name.items():
            is_free = len(paths) == 1 and not (name in path_by_name and os.path.exists(path_by_name[name]))
            for path in paths:
                parts = pending.pop(path)
                if is_free:
                    names[path], path_by_name[name] = name, path
                elif len(parts) < len(path.parts) - 1:
                    pending[path] = path.parts[-len(parts) - 1 :]
                else:  # the paths differ only in how their letters are encoded
                    names[path] = f"{name}#{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    return names


def _to_printable(path: str) -> str:
    """Return `path` with bytes that are not UTF-8 escaped, so that it can be stored and printed."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
