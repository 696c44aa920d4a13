"""Access to the files of a target: a directory, a zip archive or one file, any of them gzipped."""

import io
import re
import zipfile
from collections.abc import Buffer, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import BinaryIO, cast

from termloom.core.delimited import iter_unquoted_rows
from termloom.core.errors import ReadError
from termloom.corpus.streams import ENCRYPTED_MESSAGE, MAX_COMPRESSION_RATIO, MAX_TEXT_BYTES, MB, open_bytes

_PART_NAME = re.compile(r"(MR[A-Z]+\.RRF)\.([a-z]{2})(?:\.gz)?", re.IGNORECASE)
_UMLS_ARCHIVE_PATTERN = r".*meta\.nlm"


@dataclass(frozen=True)
class SplitFile:
    """The file `name` of a UMLS download, which is the concatenation of `parts` such as `MRCONSO.RRF.aa.gz`."""

    name: str
    parts: tuple[ReleaseFile, ...]

    @contextmanager
    def open(self, mode: str) -> Iterator[BinaryIO]:
        """Yield the decompressed parts as one stream. `mode` is `rb`, as in `Path.open`."""
        with closing(self._iter_chunks()) as chunks:
            yield io.BufferedReader(_ChunkStream(chunks))

    def _iter_chunks(self) -> Generator[bytes]:
        for part in self.parts:
            with open_member(part) as stream:
                yield from iter(partial(stream.read, MB), b"")


class _ChunkStream(io.RawIOBase):
    """A readable stream of the non-empty byte strings `chunks`."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = chunks, io.BytesIO()

    def readable(self) -> bool:
        """Return True."""
        return True

    def readinto(self, buffer: Buffer) -> int:
        """Copy the next bytes to `buffer`, and return their count."""
        if byte_count := self._current.readinto(buffer):
            return byte_count
        self._current = io.BytesIO(next(self._chunks, b""))
        return self._current.readinto(buffer)


type ReleaseFile = Path | zipfile.Path | SplitFile


@contextmanager
def open_release(path: Path) -> Iterator[list[ReleaseFile]]:
    """Yield the list of files of the target at `path`. A UMLS file includes those beside it.

    The `.nlm` archives of a UMLS download are opened, and its split files joined. Raises `ReadError` for a missing
    part, and for a zip archive that is damaged, encrypted or too highly compressed.
    """
    suffix, is_file = path.suffix.lower(), path.is_file()
    try:
        with ExitStack() as stack:
            members: list[ReleaseFile] = list(list_release_files(path))
            if is_file and suffix != ".xlsx" and not filter_by_name([path], _UMLS_ARCHIVE_PATTERN):
                members = _open_archive(path, stack) if suffix == ".zip" or zipfile.is_zipfile(path) else members
            if not filter_by_name(members, r"MRCONSO\.RRF"):
                archives = filter_by_name(members, _UMLS_ARCHIVE_PATTERN)
                unpacked = [member for archive in archives for member in _open_archive(archive, stack)]
                members = _join_parts(unpacked or members)
            yield members
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise ReadError(f"truncated or damaged zip file: {error}") from error


def _open_archive(file: ReleaseFile, stack: ExitStack) -> list[ReleaseFile]:
    """Return the members of the zip archive `file`, which stays open until `stack` closes."""
    try:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(cast(Path, file).open("rb"))))
    except OSError as error:
        raise ReadError(f"{file.name}: {(error.strerror or str(error)).lower()}") from error
    entries = [entry for entry in archive.infolist() if not (entry.is_dir() or _is_hidden(entry.filename))]
    if any(entry.flag_bits & 1 for entry in entries):
        raise ReadError(ENCRYPTED_MESSAGE)
    if any(entry.file_size > max(8 * MB, MAX_COMPRESSION_RATIO * entry.compress_size) for entry in entries):
        raise ReadError(f"too large: it unpacks to over {MAX_COMPRESSION_RATIO} times its size")
    return [zipfile.Path(archive, name) for name in sorted(entry.filename for entry in entries)]


def _join_parts(members: list[ReleaseFile]) -> list[ReleaseFile]:
    """Return `members` with the parts of each split file replaced by a `SplitFile`."""
    joined: list[ReleaseFile] = []
    parts_by_name: dict[str, dict[str, ReleaseFile]] = {}
    for member in members:
        if not (match := _PART_NAME.fullmatch(member.name)) or match[2].lower() == "gz":
            joined.append(member)
        elif parts_by_name.setdefault(match[1].upper(), {}).setdefault(match[2].lower(), member) is not member:
            raise ReadError(f"holds several copies of {match[1]}.{match[2]}. Name the directory of one release")
    for name, parts in parts_by_name.items():
        suffixes = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)][: len(parts)]
        if missing := [suffix for suffix in suffixes if suffix not in parts]:
            raise ReadError(f"the part {name}.{missing[0]} is missing. Keep all files of the download together")
        joined.append(SplitFile(name, tuple(parts[suffix] for suffix in suffixes)))
    return joined


def list_release_files(path: Path) -> list[Path]:
    """Return the files on disk that the target at `path` consists of."""
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.is_file() and not _is_hidden(file.relative_to(path)))
    if path.is_file() and path.name.upper().startswith("MRCONSO.RRF"):
        return sorted(file for file in path.parent.iterdir() if re.match(r"MR[A-Z]+\.RRF", file.name.upper()))
    if path.is_file() and filter_by_name([path], _UMLS_ARCHIVE_PATTERN):
        pattern = re.escape(path.name.partition("-")[0]) + _UMLS_ARCHIVE_PATTERN
        return sorted({path, *(file for file in path.parent.iterdir() if filter_by_name([file], pattern))})
    return [path]


def _is_hidden(path: str | Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in Path(path).parts)


def filter_by_name(members: list[ReleaseFile], pattern: str) -> list[ReleaseFile]:
    """Return the `members` whose names match the regular expression `pattern`, ignoring case and `.gz`."""
    return [member for member in members if re.fullmatch(rf"(?:{pattern})(?:\.gz)?", member.name, re.IGNORECASE)]


@contextmanager
def open_member(member: ReleaseFile) -> Iterator[BinaryIO]:
    """Yield the content of `member` as a binary stream, decompressed if necessary."""
    with open_bytes(cast(Path, member)) as stream:
        yield stream


def read_rows(member: ReleaseFile, separator: str, column_count: int) -> Iterator[list[str]]:
    """Yield the rows of `member`, a UTF-8 table without quoting such as RRF or RF2, split at `separator`.

    Raises `ReadError` if the file is not UTF-8 or a row does not have `column_count` fields.
    """
    with open_member(member) as stream:
        lines = iter(partial(io.TextIOWrapper(stream, "utf_8_sig").readline, MAX_TEXT_BYTES), "")
        try:
            yield from iter_unquoted_rows(lines, separator, column_count)
        except ReadError as error:
            raise ReadError(f"{member.name}, {error}") from error
        except UnicodeDecodeError as error:
            raise ReadError(f"{member.name}: not UTF-8, as a release is. Use the file as it was published") from error
