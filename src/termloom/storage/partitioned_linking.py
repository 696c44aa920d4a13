"""Linking on the workers of a document pool. Each gets a copy of the task, and links every n-th of its terms."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from io import BytesIO
from typing import Any

from msgspec import msgpack

from termloom.storage import fingerprints
from termloom.storage.document_pool import DocumentPool
from termloom.storage.triple_blocks import EncodedBlock, encode_block
from termloom.terminology.link_tasks import LinkTask, run_task_in_process
from termloom.terminology.linking import disable_garbage_collection

_MIN_PARTITION_ITEM_COUNT = 500
"""A worker links fewer terms in less time than it takes to send it the task."""
_MIN_PARTITION_COUNT, _MAX_PARTITION_COUNT = 3, 8
"""Linking in one process and loading in another already occupy two cores."""


def run_task_on_pool[Item, Result](
    pool: DocumentPool[Any], task: LinkTask[Item, Result]
) -> Iterator[tuple[Result, Iterable[str]]]:
    """Yield what `run_task_in_process` yields for `task`, computed by the workers of `pool` if it is large enough.

    The terms of a worker that fails are linked in this process.
    """
    partition_count = min(len(task.items) // _MIN_PARTITION_ITEM_COUNT, _MAX_PARTITION_COUNT)
    if partition_count >= _MIN_PARTITION_COUNT:
        partition_count = min(partition_count, pool.count_workers())
    if partition_count < _MIN_PARTITION_COUNT:
        return run_task_in_process(task)
    try:
        payload = _serialize_task(task)
    except RecursionError:  # Moves and merges can make a concept its own ancestor.
        return run_task_in_process(task)
    fingerprint = fingerprints.compute_linking_fingerprint()
    futures = pool.run_partitions(
        _link_partition, payload, [(fingerprint, index, partition_count) for index in range(partition_count)]
    )
    partitions = [_read_partition(task, future, index, partition_count) for index, future in enumerate(futures)]
    return (next(partitions[index % partition_count]) for index in range(len(task.items)))


def _serialize_task(task: LinkTask[Any, Any]) -> bytes:
    def create_reducer(project: Callable[[Any], object]) -> Callable[[Any], Any]:
        return lambda value: project(value).__reduce__()

    pickler = pickle.Pickler(stream := BytesIO())
    pickler.dispatch_table = {value_type: create_reducer(project) for value_type, project in task.projections.items()}
    pickler.dump(replace(task, projections={}))
    return stream.getvalue()


def _link_partition(payload: bytes, fingerprint: str, index: int, partition_count: int) -> bytes | None:
    """Return the encoded results and blocks of the partition `index`, or None if this worker has other code."""
    if fingerprint != fingerprints.compute_linking_fingerprint():
        return None
    with disable_garbage_collection():
        outputs = _run_partition(pickle.loads(payload), index, partition_count)
        return msgpack.encode([(result, encode_block(lines)) for result, lines in outputs])


def _run_partition[Item, Result](
    task: LinkTask[Item, Result], index: int, partition_count: int
) -> Iterator[tuple[Result, Iterable[str]]]:
    return run_task_in_process(replace(task, items=task.items[index::partition_count]))


def _read_partition[Item, Result](
    task: LinkTask[Item, Result], future: Future[bytes | None], index: int, partition_count: int
) -> Iterator[tuple[Result, Iterable[str]]]:
    if future.exception() or (encoded := future.result()) is None:
        return _run_partition(task, index, partition_count)
    result_type: Any = task.result_type
    return iter(msgpack.decode(encoded, type=list[tuple[result_type, EncodedBlock]]))
