"""Knowledge bases that earlier versions of termloom wrote. `formats/make.py` made them."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from termloom.api.builds import build
from termloom.api.releases import diff
from termloom.api.reviews import decision_log
from termloom.api.status import list_documents, status
from termloom.core.locks import acquire_exclusive_lock
from termloom.storage.database import DATABASE_FILE_NAME, FORMAT_VERSION, Database
from termloom.storage.write_access import open_for_writing
from tests.storage.helpers import get_entry


@pytest.mark.parametrize("format", range(1, FORMAT_VERSION + 1))
def test_every_format_opens_with_its_documents_decisions_and_releases(tmp_path, format):
    kb = shutil.copytree(Path(__file__).parent / f"formats/{format}", tmp_path / "kb")
    for _ in ("from its stored readings", "parsed again from its stored text"):
        assert [parent.label for parent in get_entry(kb, "podagra").parents] == ["arthritis"]
        assert get_entry(kb, "https://termloom.example/id/concept/verruca").replaced_by[0].label == "wart"
        assert ("gout", "podagra") in {(difference.term, difference.value) for difference in diff("1.0", kb=kb)}
        assert (status(kb).documents, status(kb).waiting) == (4, 0)
        assert not build([], kb, workers=0).problems


def read_columns(kb):
    with closing(sqlite3.connect(kb / DATABASE_FILE_NAME)) as connection:
        query = "SELECT m.name, p.* FROM sqlite_master m, pragma_table_info(m.name) p ORDER BY 1, 2"
        return connection.execute(query).fetchall()


@pytest.mark.parametrize("format", range(1, FORMAT_VERSION))
def test_earlier_format_is_read_unchanged_and_migrated_by_a_writer(tmp_path, format):
    kb = shutil.copytree(Path(__file__).parent / f"formats/{format}", tmp_path / "kb")
    content = (kb / DATABASE_FILE_NAME).read_bytes()
    with closing(acquire_exclusive_lock(kb / "writer.lock")):  # The fixture has no graph, and a reader would save one.
        expected = decision_log(kb), list_documents(kb), get_entry(kb, "podagra").iri
        assert status(kb).format == format
    assert (kb / DATABASE_FILE_NAME).read_bytes() == content
    with open_for_writing(kb):
        assert status(kb).format == FORMAT_VERSION
    assert (decision_log(kb), list_documents(kb), get_entry(kb, "podagra").iri) == expected
    Database(tmp_path, create=True).close()
    assert read_columns(kb) == read_columns(tmp_path)


def test_format_2_opens_with_its_stored_facts(tmp_path):
    kb = shutil.copytree(Path(__file__).parent / "formats/2", tmp_path / "kb")
    assert [(fact.relation, fact.value) for fact in get_entry(kb, "podagra").facts] == [("symptom", "joint pain")]
