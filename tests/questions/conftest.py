import pytest

from termloom.api.questions import Asker
from tests.questions.sample_facts import RECORDS
from tests.questions.sample_terminology import ARTICLES
from tests.storage.helpers import build_kb_from_texts, store_records


@pytest.fixture(scope="session")
def kb(tmp_path_factory):
    return build_kb_from_texts(tmp_path_factory.mktemp("questions"), *ARTICLES)


@pytest.fixture(scope="session")
def asker(kb):
    with Asker(kb) as opened:
        yield opened


@pytest.fixture(scope="session")
def fact_kb(tmp_path_factory):
    return store_records(tmp_path_factory.mktemp("facts") / "kb", *RECORDS)


@pytest.fixture(scope="session")
def fact_asker(fact_kb):
    with Asker(fact_kb) as opened:
        yield opened
