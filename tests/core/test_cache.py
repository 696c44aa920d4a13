import pytest

from termloom.core.cache import ensure_entry, find_entry


def ensure_text(cache_directory, key, text):
    entry = ensure_entry(cache_directory, key, lambda directory: (directory / "value").write_text(text))
    return (entry / "value").read_text()


def test_an_entry_is_built_once_and_replaced_by_the_next_key(tmp_path):
    assert ensure_text(tmp_path, 1, "first") == ensure_text(tmp_path, 1, "second") == "first"
    assert ensure_text(tmp_path, 2, "third") == "third"
    assert find_entry(tmp_path, 1) is None
    assert find_entry(tmp_path) == find_entry(tmp_path, 2)


def test_a_truncated_entry_is_rebuilt(tmp_path):
    ensure_text(tmp_path, 1, "first")
    (find_entry(tmp_path) / "value").write_text("fi")
    assert ensure_text(tmp_path, 1, "second") == "second"


def test_a_failed_build_keeps_the_previous_entry(tmp_path):
    ensure_text(tmp_path, 1, "first")
    with pytest.raises(ZeroDivisionError):
        ensure_entry(tmp_path, 2, lambda directory: 1 / 0)
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == [find_entry(tmp_path, 1)]
