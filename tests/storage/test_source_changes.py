"""Deleted, emptied, moved, renamed and damaged sources, through the `build` and `remove` commands."""

import json
import shutil
import sqlite3
import stat
from compression import zstd
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings, strategies as st

from termloom.api.builds import build
from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.reviews import decide
from termloom.api.status import list_documents, status, stored_document
from termloom.storage import builder
from termloom.terminology.decisions import AddLabel, Link
from tests.storage.helpers import ARTICLES, MEASLES, build_kb_from_texts, get_entry, read_triples, run_kb_command

PRIVATE_TEXT = "Zorbitis is a disease that damages the quuxal nerve."


def run_build(kb, *arguments):
    return json.loads(run_kb_command(kb, "build", *arguments, "--workers", 0, "--json").stdout)["changes"]


def list_document_ids(kb):
    return [listing.id for listing in list_documents(kb)]


def write_rows(file, *rows):
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return file


def find_files_containing(directory, word):
    """Return the files under `directory` with `word` in their bytes or in any Zstandard frame among them."""
    files = []
    for file in filter(lambda path: path.is_file(), directory.rglob("*")):
        content, start = file.read_bytes(), -1
        parts = [content]
        while (start := content.find(b"\x28\xb5\x2f\xfd", start + 1)) >= 0:
            with suppress(zstd.ZstdError):
                parts.append(zstd.ZstdDecompressor().decompress(content[start:]))
        if any(word in part.lower() for part in parts):
            files.append(file)
    return files


@pytest.mark.parametrize("content", [None, "", " \n\n"], ids=["deleted", "empty", "blank"])
def test_deleted_article_leaves_and_returns_with_its_decisions(kb, articles, content):
    decide(AddLabel("wart", "verruca"), kb)
    triples = read_triples(kb)
    (articles / "3.txt").unlink()
    if content is not None:
        (articles / "3.txt").write_text(content)
    for _ in range(2):
        assert run_build(kb, articles)["missing"] == ["3.txt"]
        assert not get_entry(kb, "wart") and list_document_ids(kb) == ["1.txt", "2.txt"]
    assert "wart" not in run_kb_command(kb, "search", "growth", "--no-embeddings").stdout
    assert (status(kb).missing, stored_document("3.txt", kb).text) == (1, ARTICLES[2])
    (articles / "3.txt").write_text(ARTICLES[2])
    changes = run_build(kb, articles)
    assert (changes["restored"], changes["added"], changes["unchanged"]) == (["3.txt"], 0, 2)
    assert read_triples(kb) == triples


def move_directory(kb, articles):
    return kb, articles.rename(articles.with_name("moved"))


def move_knowledge_base(kb, articles):
    (kb.parent / "a/b").mkdir(parents=True)
    return kb.rename(kb.parent / "a/b/kb"), articles


def copy_knowledge_base(kb, articles):
    return shutil.copytree(kb, kb.parent / "a/b/kb"), articles


def move_both(kb, articles):
    return move_directory(*move_knowledge_base(kb, articles))


@pytest.mark.parametrize("move", [move_directory, move_knowledge_base, copy_knowledge_base, move_both])
@pytest.mark.parametrize("is_built_before_move", [False, True])
def test_deletion_is_detected_and_pruned_after_move(kb, articles, move, is_built_before_move):
    run_build(kb, articles)
    (articles / "3.txt").unlink()
    (articles / "2.txt").write_text("")
    if is_built_before_move:
        run_build(kb, articles)
    kb, articles = move(kb, articles)
    assert run_build(kb, articles)["missing"] == ["2.txt", "3.txt"]
    assert list_document_ids(kb) == ["1.txt"]
    assert run_build(kb, articles, "--prune")["removed"] == ["2.txt", "3.txt"]
    assert status(kb).missing == 0


def test_moved_knowledge_base_still_locates_its_files(kb, articles):
    run_build(kb, articles)
    kb, _ = move_knowledge_base(kb, articles)
    assert run_kb_command(kb, "remove", articles / "1.txt").stdout == "Removed 1.txt\n"
    for file in articles.iterdir():
        file.unlink()
    assert run_build(kb, articles)["missing"] == ["2.txt", "3.txt"]


def test_unavailable_directory_keeps_its_documents(kb, articles, tmp_path):
    articles.rename(tmp_path / "unmounted")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/measles.txt").write_text(MEASLES)
    result = run_kb_command(kb, "build", articles, tmp_path / "other", "--prune", "--workers", 0)
    assert "Not pruned, since their files were outside the inputs: 1.txt, 2.txt, 3.txt" in result.stderr
    assert status(kb).documents == 4


@pytest.mark.parametrize("new_name", ["articles/wart.txt", "articles/skin/3.txt", "other/wart.txt"])
@pytest.mark.parametrize("addition", ["", " Wash your hands."], ids=["unchanged", "edited"])
def test_renamed_file_is_counted_once(kb, articles, tmp_path, new_name, addition):
    (articles / "3.txt").unlink()
    (tmp_path / new_name).parent.mkdir(exist_ok=True)
    (tmp_path / new_name).write_text(ARTICLES[2] + addition)
    directory, new_id = new_name.split("/", 1)
    changes = run_build(kb, tmp_path / directory)
    assert list_document_ids(kb) == ["1.txt", "2.txt", new_id]
    assert (changes["renamed"], changes["missing"]) == (({}, ["3.txt"]) if addition else ({"3.txt": new_id}, []))
    assert ("still stored: 1" in run_kb_command(kb, "remove", new_id).stderr) == bool(addition)


def test_lines_leave_although_another_line_is_always_refused(kb, tmp_path):
    rows = [{"id": "a", "text": MEASLES}, {"id": "a", "text": "Another text."}]
    batch = write_rows(tmp_path / "batch.jsonl", *rows, {"id": "b", "text": PRIVATE_TEXT}, {"text": "Rest well."})
    run_build(kb, batch)
    assert len(run_build(kb, write_rows(batch, *rows, {"id": "b", "text": ""}))["missing"]) == 2
    assert get_entry(kb, "measles") and not get_entry(kb, "zorbitis")


def test_overlapping_batch_does_not_replace_deleted_batch(kb, tmp_path):
    rows = [{"id": str(number), "text": f"Rest for {number} days."} for number in range(5)]
    run_build(kb, write_rows(tmp_path / "first.jsonl", *rows[:3]))
    (tmp_path / "first.jsonl").unlink()
    assert run_build(kb, write_rows(tmp_path / "second.jsonl", *rows[2:]), "--prune")["removed"] == []


@settings(max_examples=6)
@given(st.lists(st.tuples(st.sampled_from("dera"), st.integers(1, 4), st.integers(1, 4)), min_size=2, max_size=5))
def test_any_sequence_of_file_operations_gives_graph_of_fresh_build(tmp_path_factory, operations):
    directory = tmp_path_factory.mktemp("operations")
    kb, articles = build_kb_from_texts(directory, *ARTICLES), directory / "articles"
    (articles / "fixed.txt").write_text(PRIVATE_TEXT)
    for operation, first, second in operations:
        file = articles / f"{first}.txt"
        if operation == "d":
            file.unlink(missing_ok=True)
        elif operation == "r" and file.exists():
            file.replace(articles / f"{second}.txt")
        else:
            file.write_text("" if operation == "e" else [*ARTICLES, MEASLES][second - 1])
        build(articles, kb, workers=0)
    build(articles, directory / "fresh", workers=0)
    assert read_triples(kb) == read_triples(directory / "fresh")


@pytest.fixture
def private_kb(kb, articles):
    """A knowledge base whose database, old version, indexes and decisions all hold `PRIVATE_TEXT`."""
    (articles / "private.txt").write_text(PRIVATE_TEXT)
    run_build(kb, articles)
    decide(Link("gout", "ailment", document="private.txt", sentence=PRIVATE_TEXT), kb)
    assert run_kb_command(kb, "search", "nerve", "--no-embeddings").exit_code == 0
    assert {file.relative_to(kb).parts[0] for file in find_files_containing(kb, b"quuxal")} == {
        "termloom.sqlite",
        "versions",
        "derived",
    }
    return kb


@pytest.mark.parametrize("method", ["remove", "prune", "build and prune", "prune without inputs", "rename and remove"])
def test_removal_erases_text_from_every_file(private_kb, articles, method):
    kb = private_kb
    if method == "rename and remove":
        (articles / "private.txt").rename(articles / "renamed.txt")
        run_build(kb, articles)
        run_kb_command(kb, "remove", "renamed.txt")
    elif method == "remove":
        run_kb_command(kb, "remove", "private.txt")
    else:
        (articles / "private.txt").unlink()
        if method != "prune":
            run_build(kb, articles)
        run_build(kb, *([] if method == "prune without inputs" else [articles]), "--prune")
    assert find_files_containing(kb, b"quuxal") == []
    assert "ailment" in [parent.label for parent in get_entry(kb, "gout").parents]
    assert "erase it" in run_kb_command(kb, "diff").stderr


def test_interrupted_erasure_is_finished_by_next_writer(private_kb, articles, monkeypatch):
    (articles / "private.txt").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(builder, "finish_erasure", lambda database: 0)
        run_build(private_kb, articles, "--prune")
    assert find_files_containing(private_kb, b"quuxal")
    run_build(private_kb)
    assert find_files_containing(private_kb, b"quuxal") == []


def test_removal_names_releases_and_open_versions_that_keep_text(kb, articles):
    run_kb_command(kb, "release", "before")
    (articles / "private.txt").write_text(PRIVATE_TEXT)
    run_build(kb, articles)
    run_kb_command(kb, "release", "with-text")
    (articles / "private.txt").rename(articles / "renamed.txt")
    run_build(kb, articles)
    with KnowledgeBase(kb):
        message = run_kb_command(kb, "remove", "renamed.txt").stderr
    assert "quote the removed text: with-text." in message and "holds an old version" in message
    run_build(kb)
    assert find_files_containing(kb / "versions", b"quuxal nerve") == []


@pytest.mark.parametrize("directory_exists", [False, True])
def test_new_knowledge_base_is_readable_by_owner_only(tmp_path, directory_exists):
    if directory_exists:
        (tmp_path / "kb").mkdir(0o755)
    kb = build_kb_from_texts(tmp_path, MEASLES)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (kb, kb / "termloom.sqlite")] == [0o700, 0o600]


def execute_sql(kb, statement):
    with closing(sqlite3.connect(kb / "termloom.sqlite")) as connection, connection:
        connection.execute(f"{statement} WHERE document = '2.txt'")


@pytest.mark.parametrize("has_inputs", [True, False])
@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE contents SET content = substr(content, 1, 40)",
        "UPDATE contents SET record = 'x'",
        "DELETE FROM contents",
    ],
)
def test_damaged_document_is_read_again(kb, articles, statement, has_inputs):
    triples = read_triples(kb)
    execute_sql(kb, statement)
    changes = run_build(kb, *([articles] if has_inputs else []))
    assert (changes["reparsed"], changes["problems"]) == (1, [])
    assert stored_document("2.txt", kb).text == ARTICLES[1] and read_triples(kb) == triples


def test_damaged_document_without_file_is_reported_and_can_be_removed(kb, articles):
    shutil.rmtree(articles)
    execute_sql(kb, "UPDATE contents SET content = x'00'")
    result = run_kb_command(kb, "build", "--workers", 0)
    assert (result.exit_code, "2.txt: its stored text is damaged" in result.stderr) == (1, True)
    assert run_kb_command(kb, "remove", "2.txt").exit_code == 0


def test_only_release_under_real_base_iri_fixes_it(kb):
    run_kb_command(kb, "release", "draft")
    for base in ("https://example.org/typo/", "https://example.org/terms/"):
        assert run_kb_command(kb, "build", "--base", base, "--workers", 0).exit_code == 0
    assert get_entry(kb, "gout").iri == "https://example.org/terms/concept/gout"
    assert run_kb_command(kb, "diff", "draft", "--json").stdout == ""
    run_kb_command(kb, "release", "1.0")
    assert run_kb_command(kb, "build", "--base", "https://example.org/other/").exit_code == 2
