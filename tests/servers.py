"""Real triplestores on free loopback ports, started once a session and only for the tests that ask for them."""

import os
import secrets
import shutil
import socket
import subprocess
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from termloom.rdf.connection import Endpoint

_VIRTUOSO_CONFIG = """\
[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
LockFile = virtuoso.lck
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = virtuoso-temp.db
TransactionFile = virtuoso-temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
CaseMode = 2
NumberOfBuffers = 40000
MaxDirtyBuffers = 30000
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerRoot = .
ServerThreads = 10
HTTPThreadSize = 280000
Charset = UTF-8
[SPARQL]
ResultSetMaxRows = 10000
MaxQueryCostEstimationTime = 400
MaxQueryExecutionTime = 60
"""


@dataclass(frozen=True)
class TriplestoreServer:
    """`environment` holds the credentials that writing needs."""

    name: str
    store_url: str
    query_url: str
    update_url: str
    environment: dict[str, str] = field(default_factory=dict)

    def load(self, knowledge_base: Path, **options: object) -> Endpoint:
        """Push a knowledge base into a new graph, with the options of `export`, and return where to query it."""
        from termloom.api.publication import push

        graph = f"urn:test:{secrets.token_hex(4)}"
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self.environment.items():
                patch.setenv(name, value)
            push(self.store_url, graph, kb=knowledge_base, **options)
        return Endpoint(self.query_url, graph)


def find_free_ports(count: int) -> list[int]:
    probes = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


def find_oxigraph_executable() -> str | None:
    return shutil.which("oxigraph", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))


@contextmanager
def run_server_process(command: list[str], directory: Path, ready_message: str) -> Iterator[subprocess.Popen]:
    log = directory / "output.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=directory, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 180
        while ready_message not in log.read_text(errors="replace"):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text(errors='replace')}")
            time.sleep(0.05)
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def start_oxigraph(directory: Path) -> Iterator[TriplestoreServer]:
    address = f"127.0.0.1:{find_free_ports(1)[0]}"
    with run_server_process(
        [str(find_oxigraph_executable()), "serve", "--location", "data", "--bind", address], directory, "Listening"
    ):
        yield TriplestoreServer("oxigraph", *(f"http://{address}/{path}" for path in ("store", "query", "update")))


@contextmanager
def start_virtuoso(directory: Path) -> Iterator[TriplestoreServer]:
    """Start a new database with Debian's query limits and Virtuoso's documented default account."""
    sql_port, http_port = find_free_ports(2)
    (directory / "virtuoso.ini").write_text(_VIRTUOSO_CONFIG.format(sql=sql_port, http=http_port))
    with run_server_process(["virtuoso-t", "+foreground", "+configfile", "virtuoso.ini"], directory, "Server online"):
        urls = (f"http://127.0.0.1:{http_port}/sparql{path}" for path in ("-graph-crud-auth", "", "-auth"))
        yield TriplestoreServer("virtuoso", *urls, {"TERMLOOM_USER": "dba", "TERMLOOM_PASSWORD": "dba"})


@pytest.fixture(scope="session")
def oxigraph_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[TriplestoreServer]:
    if not find_oxigraph_executable():
        pytest.skip("the Oxigraph server is not installed (the Python package oxigraph)")
    with start_oxigraph(tmp_path_factory.mktemp("oxigraph")) as started:
        yield started


@pytest.fixture(scope="session")
def virtuoso_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[TriplestoreServer]:
    if not shutil.which("virtuoso-t"):
        pytest.skip("Virtuoso is not installed (the Debian package virtuoso-opensource-7)")
    with start_virtuoso(tmp_path_factory.mktemp("virtuoso")) as started:
        yield started


@pytest.fixture(params=["oxigraph", "virtuoso"])
def server(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> TriplestoreServer:
    """Each server in turn, with its credentials in the environment."""
    started: TriplestoreServer = request.getfixturevalue(f"{request.param}_server")
    for name, value in started.environment.items():
        monkeypatch.setenv(name, value)
    return started
