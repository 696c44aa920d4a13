import os

import pytest

from termloom.core.errors import TermloomError
from termloom.targets import Filters, index
from termloom.targets.index import TargetIndex
from tests.targets.releases import write_umls_release


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMLOOM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def read_labels(path, **options):
    with TargetIndex(path, **options) as target_index:
        return [concept.label for concept in target_index]


def test_concepts_are_found_by_id_name_xref_and_parent(tmp_path):
    with TargetIndex(write_umls_release(tmp_path)) as target_index:
        pain, disorder = target_index
        assert (len(target_index), target_index[1], target_index.get(pain.id), target_index.get("UMLS:C0")) == (
            2,
            disorder,
            pain,
            None,
        )
        assert target_index.find_by_name("SORE-glim") == target_index.find_by_xref("SNOMEDCT_US:9000011") == [pain]
        assert target_index.get_children(disorder.id) == [pain]
        assert target_index.get_ancestors(pain.id) == {disorder.id: 1}


def test_ancestor_search_terminates_on_a_cycle(tmp_path):
    (tmp_path / "a.obo").write_text("[Term]\nid: X:1\nname: a\nis_a: X:2\n[Term]\nid: X:2\nname: b\nis_a: X:1\n")
    with TargetIndex(tmp_path / "a.obo") as target_index:
        assert target_index.get_ancestors("X:1") == {"X:2": 1}


def test_a_target_is_read_once_for_each_filter(tmp_path):
    meta, reads = write_umls_release(tmp_path), []
    for filters in (Filters(), Filters(sources=("TOYB",))) * 2:
        read_labels(meta, filters=filters, progress=lambda done, total: reads.append(done))
    assert reads == [2, 1]


@pytest.mark.parametrize("max_hashed_bytes", [0, 1 << 20])
def test_an_edit_that_keeps_size_and_mtime_is_detected(tmp_path, cache, monkeypatch, max_hashed_bytes):
    monkeypatch.setattr(index, "_MAX_HASHED_BYTES", max_hashed_bytes)
    mrconso = write_umls_release(tmp_path) / "MRCONSO.RRF"
    original_stat = mrconso.stat()
    assert read_labels(mrconso)[0] == "Glimalgia"
    while mrconso.stat().st_ctime_ns == original_stat.st_ctime_ns:
        mrconso.write_bytes(mrconso.read_bytes().replace(b"Glimalgia", b"Glumalgia"))
        os.utime(mrconso, ns=(original_stat.st_atime_ns, original_stat.st_mtime_ns))
    assert read_labels(mrconso)[0] == "Glumalgia"
    assert len(list(cache.rglob("concepts.sqlite"))) == 1


def test_the_index_is_private_and_nothing_is_left_beside_the_target(tmp_path, cache):
    meta = write_umls_release(tmp_path)
    read_labels(meta)
    assert (cache / "targets").stat().st_mode & 0o077 == 0
    assert (cache / "targets" / ".gitignore").read_text() == "*\n"
    assert {file.suffix for file in meta.iterdir()} == {".RRF"}


def test_a_truncated_index_is_made_again_and_a_failed_one_is_not_kept(tmp_path, cache):
    meta = write_umls_release(tmp_path)
    expected = read_labels(meta)
    next(cache.rglob("concepts.sqlite")).write_bytes(b"cut")
    assert read_labels(meta) == expected
    (meta / "MRREL.RRF").write_text("C9000001|A1|")
    with pytest.raises(TermloomError, match=r"MRREL\.RRF, line 1"):
        read_labels(meta)
    assert len(list(cache.rglob("*.sqlite"))) == 1  # the previous index
