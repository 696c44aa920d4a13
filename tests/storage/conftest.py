import shutil

import pytest

from tests.storage.helpers import ARTICLES, build_kb_from_texts


@pytest.fixture(scope="session")
def built_kb(tmp_path_factory):
    """A knowledge base that tests only read."""
    return build_kb_from_texts(tmp_path_factory.mktemp("built"), *ARTICLES)


@pytest.fixture
def kb(built_kb, tmp_path):
    """A copy to change, with its inputs beside it in `articles`."""
    shutil.copytree(built_kb.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "kb"


@pytest.fixture
def articles(kb):
    return kb.parent / "articles"
