"""The connection that holds a shared lock is also read by the threads of a server."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from termloom.core.locks import acquire_shared_lock


def test_threads_that_run_one_statement_each_get_their_own_row(tmp_path):
    with closing(sqlite3.connect(tmp_path / "index.sqlite")) as writer, writer:
        writer.execute("CREATE TABLE parts (number INTEGER)")
        writer.executemany("INSERT INTO parts VALUES (?)", [(number,) for number in range(50)])
    numbers = [*range(50)] * 8
    with closing(acquire_shared_lock(tmp_path / "index.sqlite")) as reader, ThreadPoolExecutor(8) as executor:
        rows = executor.map(
            lambda number: reader.execute("SELECT number FROM parts WHERE number = ?", (number,)).fetchone(), numbers
        )
        assert list(rows) == [(number,) for number in numbers]
