import os
import signal
import time

import pytest

from termloom.core.errors import TermloomError
from termloom.corpus.document import Document
from termloom.storage.document_pool import DocumentFailure, DocumentPool


def make_documents(*document_ids):
    return [Document(document_id, "x" * 50_000, ()) for document_id in document_ids]


def run_pool(process_batch, workers, documents):
    """Run a pool. Each test defines `process_batch` locally, so that it is pickled by value."""
    with DocumentPool(process_batch, workers) as pool:
        results = list(pool.run(documents))
    processed_ids = sorted(
        document_id for result in results if not isinstance(result, DocumentFailure) for document_id in result
    )
    return (
        processed_ids,
        {result.document: result.cause for result in results if isinstance(result, DocumentFailure)},
        pool.death_count,
    )


@pytest.mark.parametrize("workers", [0, 2])
def test_a_document_that_raises_is_named_and_the_rest_are_done(workers):
    def process_batch(batch):
        return [str(int(document.id)) for document in batch]

    processed_ids, failed, death_count = run_pool(
        process_batch, workers, make_documents("1", "2", "3", "bad", "4", "5", "6")
    )
    assert (processed_ids, list(failed), death_count) == (list("123456"), ["bad"], 0)
    assert "ValueError" in failed["bad"]


def test_a_document_that_kills_its_worker_is_named_and_the_rest_are_done():
    def process_batch(batch):
        if any(document.id == "bad" for document in batch):
            os.kill(os.getpid(), signal.SIGKILL)
        return [document.id for document in batch]

    processed_ids, failed, _ = run_pool(process_batch, 2, make_documents("1", "2", "bad", *"3456789"))
    assert (processed_ids, list(failed)) == (list("123456789"), ["bad"])
    assert "died" in failed["bad"]


def test_a_worker_that_dies_by_chance_is_counted_and_loses_nothing(tmp_path):
    def process_batch(batch):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [document.id for document in batch]

    assert run_pool(process_batch, 1, make_documents(*"123456")) == (list("123456"), {}, 1)


def test_workers_run_in_parallel(tmp_path):
    def process_batch(batch):
        (tmp_path / str(os.getpid())).touch()
        deadline = time.monotonic() + 30
        while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        return [len(list(tmp_path.iterdir()))]

    assert run_pool(process_batch, 2, make_documents(*"1234"))[0] == [2, 2]


def test_workers_that_cannot_start_end_the_run():
    with pytest.raises(TermloomError, match="died as it started"):
        run_pool(lambda batch: os._exit(3), 1, make_documents(*"1234"))


def test_workers_have_one_thread_and_few_batches_are_read_ahead(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    source = iter(make_documents(*map(str, range(100))))
    with DocumentPool(lambda batch: [os.environ["OPENBLAS_NUM_THREADS"]], 1) as pool:
        assert next(pool.run(source)) == ["1"]
    assert len(list(source)) >= 96
