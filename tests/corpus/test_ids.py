import json
import shutil
from pathlib import Path

import pytest

from termloom.corpus.sources import Unreadable, list_files, read_documents


@pytest.fixture
def corpus_directory(tmp_path, monkeypatch):
    for name in ("old/gout.txt", "new/gout.txt", "new/eyes/stye.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"This is the text of {name}.")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def read_ids(*inputs):
    return [document.id for document in read_documents(inputs)]


def test_ids_do_not_depend_on_absolute_paths(corpus_directory, monkeypatch):
    shutil.copytree("new", "copy/elsewhere")
    assert (
        read_ids("new")
        == read_ids(corpus_directory / "new")
        == read_ids("copy/elsewhere")
        == ["eyes/stye.txt", "gout.txt"]
    )
    monkeypatch.chdir("new")
    assert read_ids(".") == ["eyes/stye.txt", "gout.txt"]


def test_colliding_names_get_directory_prefixes_in_any_order(corpus_directory):
    assert read_ids("old", "new") == read_ids("new", "old") == ["eyes/stye.txt", "new/gout.txt", "old/gout.txt"]


def test_a_file_reached_twice_is_read_once(corpus_directory):
    Path("new/loop").symlink_to(corpus_directory / "new")
    assert read_ids("new/eyes/stye.txt", "new", "./new") == ["eyes/stye.txt", "gout.txt"]


def test_known_names_are_kept_and_not_reassigned(corpus_directory):
    known = {file.path: file.name for file in list_files(["new"])}
    files = list_files(["new/eyes/stye.txt", "old"], known=known)
    assert [file.name for file in files] == ["eyes/stye.txt", "old/gout.txt"]


def test_moved_file_keeps_its_name(corpus_directory):
    known = {file.path: file.name for file in list_files(["old"])}
    Path("old").rename("moved")
    assert [file.name for file in list_files(["moved"], known=known)] == ["gout.txt"]


def test_digest_changes_with_content(corpus_directory):
    [file] = list_files(["old"])
    before = file.compute_digest()
    assert file.compute_digest() == before
    file.path.write_text("Edited.")
    assert file.compute_digest() != before


def test_directory_search_skips_hidden_files_assets_and_exclusions(corpus_directory):
    for name in ("new/.draft.txt", "new/~$gout.docx", "new/logo.png", "new/style.css"):
        Path(name).write_text("x")
    assert [document.id for document in read_documents(["new"], exclude=[Path("new/eyes")])] == ["gout.txt"]


def test_generated_ids_do_not_depend_on_line_order(read_content):
    lines = [json.dumps({"text": text}) for text in ("Gout hurts.", "A stye is small.", "Acne fades.")]
    before = {document.text: document.id for document in read_content("a.jsonl", "\n".join(lines))}
    assert {document.text: document.id for document in read_content("a.jsonl", "\n".join(lines[::-1]))} == before
    assert len(set(before.values())) == 3


def test_a_used_id_is_reported_unless_the_document_is_the_same(read_content, tmp_path):
    read_content("a.jsonl", '{"id": 7, "text": "Gout hurts."}')
    read_content("b.jsonl", '{"id": "7", "text": "Gout hurts."}\n{"id": "7", "text": "Acne fades."}')
    document, conflict = read_documents([tmp_path / "b.jsonl", tmp_path / "a.jsonl"])
    assert (document.id, document.text) == ("7", "Gout hurts.")
    assert isinstance(conflict, Unreadable)
    assert "a.jsonl has the same id" in conflict.cause
