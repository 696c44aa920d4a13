"""Atomic file writes, and the guard that keeps an output from replacing an input or a knowledge base."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from termloom.core.errors import TermloomError, UsageError
from termloom.core.temporary import create_temporary_path

type StrPath = str | os.PathLike[str]
"""A path. An open `KnowledgeBase` is one too: that of its directory."""

DATABASE_FILE_NAME = "termloom.sqlite"
"""The file that marks a directory as a knowledge base."""
_KNOWLEDGE_BASE_ENTRY = re.compile(
    rf"{re.escape(DATABASE_FILE_NAME)}(?:-\w+)?|writer\.lock|versions|derived|settings|workbench", re.IGNORECASE
)
_STANDARD_INPUT_DESCRIPTOR = 0


def check_output_path(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> None:
    """Raise `UsageError` if writing `path` would replace one of `inputs`, or a file of any knowledge base.

    Files are compared by identity, so links and letter case make no difference. An input may be a directory,
    which protects the files in it, or `-` for standard input. `inputs` is read only if `path` is an existing file.
    """
    target = Path(os.path.realpath(path))
    ancestors = {*target.parents, *Path(os.path.abspath(path)).parents}
    for entry in (target, Path(os.path.abspath(path)), *ancestors):
        if _KNOWLEDGE_BASE_ENTRY.fullmatch(entry.name) and os.path.isfile(entry.with_name(DATABASE_FILE_NAME)):
            raise UsageError(f"{path} belongs to the knowledge base {entry.parent}. Write to another file.")
    if not os.path.isfile(target):
        return
    protected = {_get_file_identity(entry) for entry in (target, *ancestors)} - {None}
    for input_path in filter(None, inputs):
        if _get_file_identity(_STANDARD_INPUT_DESCRIPTOR if str(input_path) == "-" else input_path) in protected:
            raise UsageError(f"{path} is an input. Write to another file.")


def _get_file_identity(path: str | Path | int) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None


@contextmanager
def write_output(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> Iterator[BinaryIO]:
    """Like `write_atomically`, for a `path` that a user named. `check_output_path` first tests it against `inputs`."""
    check_output_path(path, inputs)
    with write_atomically(path) as file:
        yield file


@contextmanager
def write_atomically(path: str | Path) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` when the block ends. After an error, `path` is unchanged.

    Missing directories are created, a symbolic link is followed, and permissions are preserved. A pipe or
    device is written directly. Raises `TermloomError` if `path` cannot be written.
    """
    try:
        if Path(path).exists() and not Path(path).is_file():
            with open(path, "wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        with create_temporary_path(target.parent) as temporary_path:
            with temporary_path.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, temporary_path)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary_path.replace(target)
    except OSError as error:
        raise TermloomError(f"{path}: cannot be written: {(error.strerror or str(error)).lower()}") from error
