from concurrent.futures import ThreadPoolExecutor

import pytest

from termloom.api.builds import build, remove
from termloom.core.errors import TermloomError
from termloom.nlp.pipeline import load_pipeline
from termloom.storage import annotations
from termloom.storage.annotations import load_annotated_corpus
from termloom.storage.derived_cache import ensure_cache_entry, find_cache_entry
from tests.storage.helpers import ARTICLES, MEASLES, build_kb_from_texts


def read_annotation_files(kb):
    return {file.name: file.read_bytes() for file in find_cache_entry(kb, "annotations").iterdir()}


def test_repeated_sentence_is_stored_once_with_all_locations(tmp_path):
    texts = {"1.txt": f"Wash your hands. {MEASLES}", "2.txt": "Rest at home. Wash  your hands."}
    corpus = load_annotated_corpus(build_kb_from_texts(tmp_path, *texts.values()), workers=0)
    assert [corpus.get_text(index) for index in range(len(corpus))] == ["Wash your hands.", MEASLES, "Rest at home."]
    assert corpus.document_counts.tolist() == [2, 1, 1]
    assert [texts[document_id][start:end] for document_id, start, end in corpus.get_locations(0)] == [
        "Wash your hands.",
        "Wash  your hands.",
    ]
    assert [corpus.get_words(1)] == list(load_pipeline().annotate([MEASLES]))


def test_no_sentence_is_tagged_twice_and_the_files_equal_those_without_reuse(kb, articles, tmp_path, monkeypatch):
    load_annotated_corpus(kb, workers=0)
    endorsed = "Remember: a rash (red spots) needs no cream."
    (articles / "4.txt").write_text(f"{MEASLES} {ARTICLES[1]} Some get otitis (an ear infection). {endorsed}")
    (articles / "3.txt").unlink()
    build(articles, kb, workers=0)
    parsed, parse = [], annotations._annotate_batch
    with monkeypatch.context() as patch:
        patch.setattr(annotations, "_annotate_batch", lambda model, batch: parsed.extend(batch) or parse(model, batch))
        load_annotated_corpus(kb, workers=0)
    assert [document.text for document in parsed] == [endorsed]
    incremental_files = read_annotation_files(kb)
    (kb / "derived").rename(tmp_path / "aside")
    monkeypatch.setattr(annotations.fingerprints, "compute_parsing_fingerprint", lambda settings: "another version")
    load_annotated_corpus(kb, workers=0)
    assert read_annotation_files(kb) == incremental_files


def test_a_knowledge_base_with_no_documents_has_no_sentences(kb, articles):
    remove(articles, kb)
    assert len(load_annotated_corpus(kb, workers=0)) == 0


def test_concurrent_requests_build_cache_entry_once(kb):
    build_calls = []
    with ThreadPoolExecutor(4) as executor:
        directories = set(executor.map(lambda _: ensure_cache_entry(kb, "counts", "key", build_calls.append), range(4)))
    assert len(build_calls) == len(directories) == 1


def test_failed_build_preserves_previous_cache_entry(kb):
    previous_entry = ensure_cache_entry(kb, "counts", "old", lambda directory: (directory / "file").write_text("old"))
    with pytest.raises(ZeroDivisionError):
        ensure_cache_entry(kb, "counts", "new", lambda directory: 1 / 0)
    assert find_cache_entry(kb, "counts") == previous_entry
    assert not (ensure_cache_entry(kb, "counts", "new", lambda directory: None) / "file").exists()
    assert not previous_entry.exists()


def test_nothing_is_derived_outside_a_knowledge_base(tmp_path):
    with pytest.raises(TermloomError):
        ensure_cache_entry(tmp_path, "counts", "key", lambda directory: None)
    assert list(tmp_path.iterdir()) == []
