"""Temporary files and directories that do not outlive the next run, even if their process is killed.

The owner holds an advisory lock on each, which the system releases when it exits. So an unlocked one is abandoned.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_NAME_PATTERN = ".termloom-{}.tmp"
_TOKEN_BYTES = 8


@contextmanager
def create_temporary_path(parent: Path, *, is_directory: bool = False) -> Iterator[Path]:
    """Context manager for a new empty file in `parent` or, with `is_directory`, an owner-only directory.

    It first deletes the abandoned ones in `parent`. Raises `OSError` if `parent` cannot be written.
    """
    remove_abandoned_paths(parent)
    with ExitStack() as stack:
        while True:
            path = parent / _NAME_PATTERN.format(os.urandom(_TOKEN_BYTES).hex())
            stack.callback(_remove_path, path)
            if is_directory:
                path.mkdir(0o700)
            else:
                path.touch(exist_ok=False)
            try:
                _lock_path(path, stack)
            except BlockingIOError, FileNotFoundError:  # Another process took it for abandoned before it was locked.
                continue
            except OSError:  # The file system has no locks, so no process will take it for abandoned.
                break
            if path.exists():
                break
        yield path


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    """Context manager for a new owner-only directory in the system's temporary directory."""
    from tempfile import gettempdir

    with create_temporary_path(Path(gettempdir()), is_directory=True) as directory:
        yield directory


def remove_abandoned_paths(parent: Path) -> None:
    """Delete the temporary files and directories in `parent` whose process has exited. Errors are ignored."""
    for path in parent.glob(_NAME_PATTERN.format("[0-9a-f]" * 2 * _TOKEN_BYTES)):
        with suppress(OSError), ExitStack() as stack:
            _lock_path(path, stack)
            _remove_path(path)


def _lock_path(path: Path, stack: ExitStack) -> None:
    """Lock `path` until `stack` closes. Raises `BlockingIOError` if it is locked, and `OSError` without locks."""
    if sys.platform == "win32":
        raise OSError("advisory locks are not supported")
    import fcntl

    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    stack.callback(os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
