import io

import pytest

from termloom.corpus.formats.markdown import parse_documents


@pytest.fixture(scope="session")
def parse_markdown():
    def parse_article(markdown):
        (document,) = parse_documents(io.BytesIO(markdown.encode()), "article.md")
        return document

    return parse_article
