"""Inter-process and inter-thread locks, implemented with SQLite.

SQLite's locks are portable, work on read-only disks, can be shared, and are released on process exit.
"""

import os
import sqlite3
from pathlib import Path
from urllib.parse import quote


def format_file_uri(file: Path) -> str:
    """Return the `file:` URI of `file`. `Path.as_uri` would import `urllib.request`, which takes 25 ms."""
    return f"file:///{quote(os.fsencode(file.absolute().as_posix().removeprefix('/')), safe='/:')}"


def format_sqlite_uri(file: Path, parameters: str) -> str:
    """Return the SQLite URI of `file` with the query `parameters`."""
    return f"{format_file_uri(file)}?{parameters}"


def acquire_shared_lock(file: Path) -> sqlite3.Connection:
    """Return a read-only connection to the SQLite `file`, which blocks exclusive locks until it is closed.

    Raises `sqlite3.Error` if the file cannot be read.
    """
    # Threads that share a cached statement reset each other's results.
    connection = sqlite3.connect(
        format_sqlite_uri(file, "mode=ro"), uri=True, check_same_thread=False, cached_statements=0
    )
    try:
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def acquire_exclusive_lock(file: Path, *, timeout: float = 0) -> sqlite3.Connection | None:
    """Return a connection that locks `file` exclusively until closed, or None after `timeout` seconds."""
    connection = sqlite3.connect(file, timeout=timeout, check_same_thread=False)
    try:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        connection.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return None
        raise
    return connection
