"""Sorting of more lines than fit in memory, through compressed temporary files."""

from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator
from compression import zstd
from contextlib import ExitStack
from itertools import batched, chain, islice
from pathlib import Path

from termloom.core.errors import TermloomError
from termloom.core.temporary import create_temporary_directory

_RUN_LINE_COUNT = 400_000
_BUFFER_CHARACTER_COUNT = 1 << 18


def iter_sorted_lines(lines: Iterable[str], run_line_count: int = _RUN_LINE_COUNT) -> Generator[str]:
    """Yield the distinct `lines`, which contain no line feed, in code point order.

    All of `lines` are consumed before the first is yielded. At most `run_line_count` are held in memory, and the
    rest in the system's temporary directory. Raises `TermloomError` if that cannot be written.

    >>> list(iter_sorted_lines(["b", "c", "a", "b", "a"], run_line_count=2))
    ['a', 'b', 'c']
    """
    remaining_lines = iter(lines)
    run = list(islice(remaining_lines, run_line_count))
    if len(run) < run_line_count:
        yield from sorted(set(run))
        return
    with ExitStack() as stack:
        try:
            directory, paths = stack.enter_context(create_temporary_directory()), list[Path]()
            while run:
                paths.append(directory / str(len(paths)))
                _write_run(paths[-1], sorted(set(run)))
                run.clear()
                run += islice(remaining_lines, run_line_count)
        except OSError as error:
            raise TermloomError(
                f"Sorting in the temporary directory failed: {error}. Set TMPDIR to a directory with free space."
            ) from error
        yield from chain.from_iterable(_merge_runs([_read_run(path) for path in paths]))


def _write_run(path: Path, lines: list[str]) -> None:
    with zstd.open(path, "wb", level=1) as file:
        for batch in batched(lines, 10_000, strict=False):
            file.write("\n".join((*batch, "")).encode())


def _read_run(path: Path) -> Iterator[list[str]]:
    with zstd.open(path, "rt", encoding="utf-8", newline="\n") as file:
        while text := file.read(_BUFFER_CHARACTER_COUNT) + file.readline():
            yield text.split("\n")[:-1]


def _merge_runs(runs: list[Iterator[list[str]]]) -> Iterator[Iterable[str]]:
    """Yield the distinct lines of the sorted `runs` in batches, which is several times faster than `heapq.merge`."""
    buffers = {run: list[str]() for run in runs}
    while buffers := {run: refill for run, lines in buffers.items() if (refill := lines or next(run, []))}:
        last_line, batch = min(lines[-1] for lines in buffers.values()), list[str]()
        for lines in buffers.values():
            end = bisect_right(lines, last_line)
            batch += lines[:end]
            del lines[:end]
        yield dict.fromkeys(sorted(batch))
