import os
from contextlib import closing

import pytest

from termloom.core import process_pool
from termloom.core.errors import UsageError
from termloom.core.process_pool import WorkerPool


def test_errors_keep_their_type_or_its_general_class():
    class TwoArgumentError(UsageError):
        def __init__(self, term, hint):
            super().__init__(f"{term}: {hint}")

    def raise_unpicklable():
        raise TwoArgumentError("gout", "unknown")

    with closing(WorkerPool(1)) as pool:
        with pytest.raises(ValueError, match="invalid literal"):
            pool.submit(int, "gout").result()
        with pytest.raises(UsageError, match="gout: unknown"):
            pool.submit(raise_unpicklable).result()


def test_a_worker_is_restarted_only_after_it_has_grown(monkeypatch):
    monkeypatch.setattr(process_pool, "_MAX_GROWTH_MEGABYTES", 20)
    with closing(WorkerPool(1)) as pool:
        first_pid = pool.submit(os.getpid).result()
        assert pool.submit(os.getpid).result() == first_pid
        pool.submit(lambda: setattr(os, "ballast", b"x" * (40 << 20))).result()
        assert pool.submit(os.getpid).result() != first_pid
