"""The part of linking that can be partitioned: a function that gives each term its result and its triples."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched, chain
from typing import Any, Protocol

_BATCH_ITEM_COUNT = 100


@dataclass(frozen=True)
class LinkTask[Item, Result]:
    """Calls of `link_batch` on parts of `items`. For each item it returns a `result_type` value and N-Triples lines.

    The calls are independent and change nothing, so any process can make them on a pickled copy of the task.
    `projections` has, by type, a function that copies an object without the fields that `link_batch` never reads.
    """

    link_batch: Callable[[Sequence[Item]], Sequence[tuple[Result, Iterable[str]]]]
    items: Sequence[Item]
    result_type: type[Result]
    projections: Mapping[type, Callable[[Any], object]]


class TaskRunner(Protocol):
    """A function that runs a `LinkTask`."""

    def __call__[Item, Result](self, task: LinkTask[Item, Result], /) -> Iterator[tuple[Result, Iterable[str]]]:
        """Yield the result and the lines of each item of `task`, in order."""


def run_task_in_process[Item, Result](task: LinkTask[Item, Result]) -> Iterator[tuple[Result, Iterable[str]]]:
    """Yield the result and the lines of each item of `task`, in order.

    Batches keep the code and data of each stage, and of the consumer, in the processor's cache.
    """
    return chain.from_iterable(map(task.link_batch, batched(task.items, _BATCH_ITEM_COUNT, strict=False)))
