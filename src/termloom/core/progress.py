"""The progress callback of long-running operations."""

from collections.abc import Callable

ProgressCallback = Callable[[int, int | None], None]
"""Called with the number of parts done, and their total if that is known."""


def ignore_progress(done: int, total: int | None) -> None:
    """Discard `done` and `total`. This is the default progress callback."""
