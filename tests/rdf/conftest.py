from pathlib import Path

import pytest

from termloom.rdf import connection, http_client
from tests.rdf.support import SAMPLE
from tests.storage.helpers import build_kb_from_texts, build_kb_from_turtle


@pytest.fixture(scope="session")
def sample_kb(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return build_kb_from_turtle(tmp_path_factory.mktemp("sample"), SAMPLE)


@pytest.fixture(scope="session")
def built_kb(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A knowledge base built from the example articles."""
    articles = sorted((Path(__file__).parents[2] / "examples").glob("*.md"))
    return build_kb_from_texts(tmp_path_factory.mktemp("built"), *(path.read_text("utf-8") for path in articles))


@pytest.fixture(autouse=True)
def _no_credentials_or_backoff(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in (connection.USER_VARIABLE, connection.PASSWORD_VARIABLE, connection.TOKEN_VARIABLE):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(http_client, "_INITIAL_BACKOFF_SECONDS", 0.0)
