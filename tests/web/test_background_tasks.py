import os
import time
from contextlib import closing

import pytest

from termloom.web.backend.background_tasks import BackgroundTaskRunner, NotReadyError, WorkerStoppedError


@pytest.fixture
def runner():
    with closing(BackgroundTaskRunner("Working")) as runner:
        yield runner


def test_nonblocking_call_reports_progress_until_result_is_ready(runner, tmp_path):
    fifo = tmp_path / "gate"
    os.mkfifo(fifo)
    report = "__import__('termloom.core.process_pool').core.process_pool.report_progress(1, 3)"
    expression = f"{report} or open({str(fifo)!r}).read()"
    progress = None
    while progress != (1, 3):
        with pytest.raises(NotReadyError) as error_info:
            runner.call("", eval, expression, nonblocking=True)
        progress = error_info.value.done, error_info.value.total
    assert runner.call("", abs, -1, nonblocking=False) == 1
    fifo.write_text("done")
    assert runner.call("", eval, expression, nonblocking=False) == "done"


def test_result_is_cached_until_state_key_changes(runner):
    first = runner.call("a", time.monotonic_ns, nonblocking=False)
    assert (
        runner.call("a", time.monotonic_ns, nonblocking=False)
        == first
        != runner.call("b", time.monotonic_ns, nonblocking=False)
    )


def test_a_process_that_dies_is_replaced(runner):
    with pytest.raises(WorkerStoppedError, match="died"):
        runner.call("", os._exit, 1, nonblocking=False)
    assert runner.call("", abs, -1, nonblocking=False) == 1
