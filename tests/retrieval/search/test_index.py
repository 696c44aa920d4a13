import os
import shutil

import pytest

from termloom import Searcher, TermloomError, decide, decisions, list_documents, remove
from termloom.storage.derived_cache import find_cache_entry


def read_index_files(kb):
    return {path.name: path.read_bytes() for path in find_cache_entry(kb, "search-words").iterdir()}


def test_searcher_refreshes_and_incremental_update_equals_full_rebuild(kb_copy, add_articles):
    searcher = Searcher(kb_copy, embeddings=False)
    add_articles(mumps=("Mumps", "Mumps swells the cheeks."))
    remove(["long"], kb_copy)
    assert [hit.document for hit in searcher.search("mumps or malaria").hits] == ["mumps"]
    assert not searcher.refresh()
    updated = read_index_files(kb_copy)
    shutil.rmtree(kb_copy / "derived")
    Searcher(kb_copy, embeddings=False)
    assert read_index_files(kb_copy) == updated


def test_only_new_text_is_embedded(embedding_searcher, kb_copy, add_articles, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMLOOM_CACHE", str(tmp_path / "empty"))
    add_articles(mumps=("Mumps", "Mumps swells the cheeks."))
    steps = []
    searcher = Searcher(kb_copy, progress=lambda done, total: steps.append((done, total)))
    assert steps[-1] == (2, 2)  # its title and its passage
    assert searcher.search("puffy face").hits[0].document == "mumps"


def test_a_decision_changes_the_concepts_and_keeps_the_index(kb_copy):
    searcher, directory = Searcher(kb_copy, embeddings=False), find_cache_entry(kb_copy, "search-words")
    assert "diet" in [hit.document for hit in searcher.search("arthritis").hits]
    decide(decisions.Move("gout", ()), kb_copy)
    assert "diet" not in [hit.document for hit in searcher.search("arthritis").hits]
    assert find_cache_entry(kb_copy, "search-words") == directory


@pytest.mark.parametrize("kind", ["searcher", "embedding_searcher"])
def test_a_knowledge_base_with_no_documents_has_no_hits(kb_copy, request, kind):
    request.getfixturevalue(kind)
    remove([document.id for document in list_documents(kb_copy)], kb_copy)
    assert Searcher(kb_copy, embeddings=kind == "embedding_searcher").search("gout").hits == ()


def test_a_knowledge_base_that_cannot_be_written_is_searched(kb_copy, monkeypatch):
    shutil.rmtree(kb_copy / "derived")
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    assert Searcher(kb_copy, embeddings=False).search("gout").hits[0].document == "gout"
    assert not (kb_copy / "derived").exists()


@pytest.mark.parametrize("name", ["contents", "tokens.npy", "texts"])
def test_truncated_index_is_rebuilt(kb_copy, name):
    file = find_cache_entry(kb_copy, "search-words") / name
    expected = file.read_bytes()
    file.write_bytes(b"")
    Searcher(kb_copy, embeddings=False)
    assert file.read_bytes() == expected


def test_corrupt_index_is_reported(kb_copy):
    file = find_cache_entry(kb_copy, "search-words") / "tokens.npy"
    file.write_bytes(bytes(file.stat().st_size))
    with pytest.raises(TermloomError, match="Delete this directory"):
        Searcher(kb_copy, embeddings=False)
