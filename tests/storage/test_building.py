import json
import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings, strategies as st

from termloom.api.builds import build, remove
from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.status import list_documents, status, stored_document
from termloom.core.errors import TermloomError, UsageError
from termloom.storage import fingerprints, graph_store, triple_blocks
from tests.storage.helpers import (
    ARTICLES,
    MEASLES,
    build_kb_from_texts,
    get_entry,
    read_file_contents,
    read_triples,
    run_kb_command,
)

SHINGLES = "Shingles is a rash that follows a nerve."
SHAPE = "@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix sem: <https://termloom.example/sem#> .\n"


def run_build(kb, *inputs, **options):
    return build(inputs, kb, workers=0, **options).changes


def write_lines(file, *rows):
    file.write_text("".join(f"{json.dumps(row) if isinstance(row, dict) else row}\n" for row in rows))
    return file


def list_document_ids(kb):
    return [listing.id for listing in list_documents(kb)]


def test_summary_counts_documents_and_definitions(tmp_path):
    (tmp_path / "a.txt").write_text(MEASLES)
    result = run_kb_command(tmp_path / "kb", "build", tmp_path / "a.txt", "--workers", 0)
    assert result.exit_code == 0
    assert "1 added" in result.stdout
    assert "1 parsed, 0 in part, 0 unparsed" in result.stdout
    assert stored_document("a.txt", tmp_path / "kb").text == MEASLES


def test_unchanged_inputs_need_no_parser_and_no_new_version(kb, articles):
    versions = set((kb / "versions").iterdir())
    script = (
        "import sys; from termloom.api.builds import build;"
        "print(build(sys.argv[1], sys.argv[2], workers=0).changes.unchanged, 'spacy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, articles, kb], text=True) == "3 False\n"
    assert set((kb / "versions").iterdir()) == versions


def test_an_edit_replaces_the_old_statements(kb, articles):
    (articles / "3.txt").write_text(MEASLES)
    changes = run_build(kb, articles)
    assert (changes.added, changes.updated, changes.unchanged) == (0, 1, 2)
    assert get_entry(kb, "measles") and not get_entry(kb, "wart")


def test_direct_relations_follow_a_patch(kb, articles, monkeypatch):
    monkeypatch.setattr(graph_store, "_MAX_PATCH_FRACTION", 100)
    (articles / "2.txt").write_text(MEASLES)
    run_build(kb, articles)
    causes = [triple.split() for triple in read_triples(kb) if "#causedBy" in triple]
    assert sorted((subject.rpartition("/")[2], value.rpartition("/")[2]) for subject, _, value in causes) == [
        ("measles>", "virus>"),
        ("stiffness>", "arthritis>"),
    ]
    assert status(kb).graph["triples"] == len(read_triples(kb))


def test_an_unreadable_file_is_named_and_keeps_its_statements(kb, articles):
    (articles / "3.txt").write_bytes(b"\x1f\x8b broken")
    (articles / "4.txt").write_text(MEASLES)
    for _ in range(2):
        result = run_kb_command(kb, "build", articles, "--workers", 0, "--prune")
        assert result.exit_code == 1
        assert "3.txt: truncated or damaged" in result.stderr
    assert get_entry(kb, "wart") and get_entry(kb, "measles")


def test_deleted_file_leaves_terminology_and_is_stored_until_pruned(kb, articles):
    (articles / "3.txt").unlink()
    assert run_build(kb, articles / "1.txt", prune=True).removed == ()
    assert run_build(kb, articles).missing == ("3.txt",)
    assert not get_entry(kb, "wart") and stored_document("3.txt", kb).text == ARTICLES[2]
    assert run_build(kb, articles, prune=True).removed == ("3.txt",)
    assert not get_entry(kb, "wart")


def test_removed_line_with_id_is_retained_until_pruned(kb, tmp_path):
    batch = tmp_path / "batch.jsonl"
    run_build(kb, write_lines(batch, {"id": "m", "text": MEASLES}))
    assert run_build(kb, write_lines(batch, {"id": "s", "text": SHINGLES})).missing == ("m",)
    assert run_build(kb, batch, prune=True).removed == ("m",)


def test_an_edited_line_without_id_replaces_itself_also_after_a_move(kb, tmp_path):
    run_build(kb, write_lines(tmp_path / "batch.jsonl", {"text": MEASLES}, {"text": "No term here."}))
    (tmp_path / "batch.jsonl").unlink()
    (tmp_path / "moved").mkdir()
    changes = run_build(kb, write_lines(tmp_path / "moved/batch.jsonl", {"text": SHINGLES}, {"text": "No term here."}))
    assert (changes.added, len(changes.removed)) == (1, 1)
    assert get_entry(kb, "shingles") and not get_entry(kb, "measles")


def test_a_broken_line_keeps_its_earlier_statements(kb, tmp_path):
    batch = tmp_path / "batch.jsonl"
    run_build(kb, write_lines(batch, {"text": SHINGLES}, {"text": MEASLES}))
    changes = run_build(kb, write_lines(batch, {"text": SHINGLES}, '{"text": "Measles is'), prune=True)
    assert len(changes.problems) == 1
    assert get_entry(kb, "measles")


def test_a_different_document_with_a_used_id_is_refused(kb, tmp_path):
    first = write_lines(tmp_path / "a.jsonl", {"id": "1", "text": MEASLES})
    second = write_lines(tmp_path / "b.jsonl", {"id": "1", "text": SHINGLES})
    run_build(kb, first)
    (problem,) = run_build(kb, second).problems
    assert "a.jsonl" in problem.cause and "--replace" in problem.cause
    assert len(run_build(kb, first, second, replace=True).problems) == 1
    assert get_entry(kb, "measles") and not get_entry(kb, "shingles")
    assert run_build(kb, second, replace=True).updated == 1
    assert get_entry(kb, "shingles") and not get_entry(kb, "measles")
    assert len(run_build(kb, first).problems) == 1


def test_same_file_name_in_different_directories_keeps_both(kb, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/3.txt").write_text(MEASLES)
    assert run_build(kb, tmp_path / "more").added == 1
    assert get_entry(kb, "wart") and get_entry(kb, "measles")


def test_moved_file_may_be_edited_but_unrelated_file_cannot_reuse_its_name(kb, articles, tmp_path):
    moved = articles.rename(tmp_path / "moved")
    (moved / "2.txt").write_text(f"{ARTICLES[1]} {SHINGLES}")
    (moved / "3.txt").write_text(MEASLES)
    for updated in (1, 0):
        changes = run_build(kb, moved)
        assert (changes.updated, [problem.source for problem in changes.problems]) == (updated, [str(moved / "3.txt")])
    assert get_entry(kb, "shingles") and get_entry(kb, "wart")


def test_standard_input_adds_each_time(kb):
    for text in (MEASLES, SHINGLES):
        assert run_kb_command(kb, "build", "-", "--workers", 0, input=text).exit_code == 0
    assert get_entry(kb, "measles") and get_entry(kb, "shingles")


def test_remove_takes_an_id_or_a_path_and_is_all_or_nothing(kb, articles):
    before = read_triples(kb)
    with pytest.raises(TermloomError, match=r"9\.txt: no document"):
        remove(["3.txt", "9.txt"], kb)
    assert read_triples(kb) == before
    assert run_kb_command(kb, "remove", "3.txt", articles / "2.txt").stdout == "Removed 2.txt\nRemoved 3.txt\n"
    assert list_document_ids(kb) == ["1.txt"] and not get_entry(kb, "gout")
    assert run_build(kb, articles).added == 2
    assert read_triples(kb) == before


def test_non_knowledge_base_directory_is_not_modified(articles):
    before = read_file_contents(articles)
    result = run_kb_command(articles, "build", articles)
    assert result.exit_code == 2
    assert "not a knowledge base" in result.stderr
    assert read_file_contents(articles) == before


def test_a_mistyped_input_makes_no_knowledge_base(tmp_path):
    result = run_kb_command(tmp_path / "kb", "build", tmp_path / "nothing")
    assert (result.exit_code, (tmp_path / "kb").exists()) == (1, False)
    assert "no such file" in result.stderr


def test_a_knowledge_base_inside_its_input_is_not_read(articles):
    run_build(articles / "kb", articles)
    changes = run_build(articles / "kb", articles)
    assert (changes.unchanged, changes.problems) == (3, ())


def test_shapes_are_pinned_and_a_change_parses_again_without_the_sources(kb, articles, tmp_path):
    shutil.rmtree(articles)
    (tmp_path / "mine.ttl").write_text(SHAPE)
    assert run_build(kb, shapes=[tmp_path / "mine.ttl"]).reparsed == 3
    (tmp_path / "mine.ttl").unlink()
    moved = kb.rename(tmp_path / "moved")
    assert run_build(moved).reparsed == 0
    with KnowledgeBase(moved) as knowledge_base:
        assert [path.read_text() for path in knowledge_base.settings.shapes] == [SHAPE]
    assert run_build(moved, defaults=True).reparsed == 3
    assert "shapes" not in status(moved).settings


def test_settings_that_do_not_work_are_not_kept(kb, tmp_path):
    (tmp_path / "bad.ttl").write_text("this is not Turtle")
    with pytest.raises(TermloomError, match=re.escape(str(tmp_path / "bad.ttl"))):
        run_build(kb, shapes=[tmp_path / "bad.ttl"])
    with pytest.raises(UsageError, match="no such spaCy pipeline"):
        run_build(kb, model="no_such_model")
    assert run_build(kb).reparsed == 0
    assert list(status(kb).settings) == ["base"]
    assert not list(kb.glob("settings/*"))


def test_changed_code_fingerprint_triggers_reparse(kb, monkeypatch):
    before = read_triples(kb)
    monkeypatch.setattr(fingerprints, "compute_code_fingerprint", lambda *modules, excluded=(): "other")
    assert run_build(kb).reparsed == 3
    assert read_triples(kb) == before


def test_the_base_iri_is_checked_and_needs_no_parsing(kb):
    with pytest.raises(UsageError, match="not an absolute IRI"):
        run_build(kb, base="my terms")
    assert run_build(kb, base="https://example.org/terms").reparsed == 0
    assert get_entry(kb, "gout").iri == "https://example.org/terms/concept/gout"


def test_graph_is_independent_of_worker_count_and_input_order(kb, articles, tmp_path):
    filler = "We walked along the river until it grew dark.\n\n" * 2500
    for name in ("1a.txt", "2a.txt"):
        (articles / name).write_text(f"{filler}{MEASLES}")
    for file in sorted(articles.iterdir(), reverse=True):
        run_build(kb, file)
    build(articles, tmp_path / "other", workers=2)
    assert read_triples(tmp_path / "other") == read_triples(kb)


@settings(max_examples=5, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from([*ARTICLES, MEASLES, None])), min_size=1, max_size=5))
def test_any_history_gives_the_graph_of_a_fresh_build(tmp_path_factory, steps):
    directory = tmp_path_factory.mktemp("history")
    kb = build_kb_from_texts(directory, *ARTICLES, SHINGLES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graph_store, "_MAX_PATCH_FRACTION", 100)  # a graph this small is otherwise loaded, not patched
        for number, text in steps:
            (directory / f"articles/{number}.txt").unlink(missing_ok=True)
            if text:
                (directory / f"articles/{number}.txt").write_text(text)
            run_build(kb, directory / "articles", prune=True)
        patch.setattr(triple_blocks, "_BATCH_LINE_COUNT", 50)
        run_build(directory / "fresh", directory / "articles")
    assert read_triples(kb) == read_triples(directory / "fresh")
