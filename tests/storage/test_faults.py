"""Fault injection with real processes: kills, full and read-only disks, and concurrent writers."""

import json
import os
import resource
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from termloom.api.builds import build
from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.reviews import decide, decision_log
from termloom.api.status import status
from termloom.storage.write_access import open_for_writing
from termloom.terminology.decisions import AddLabel
from tests.storage.helpers import MEASLES, get_entry, read_file_contents, read_triples, run_kb_command

TERMLOOM = [sys.executable, "-m", "termloom"]
KILL_COUNT = int(os.environ.get("TERMLOOM_TEST_KILLS", 6))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def run_in_mount_namespace(script):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs user and mount namespaces")
    return subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True)


@contextmanager
def start_stalled_build(kb, articles):
    """A real build that has committed some of its documents, and waits for standard input to end."""
    for number in range(5):
        (articles / f"long{number}.txt").write_text(
            "We walked along the river until it grew dark.\n\n" * 2200 + MEASLES
        )
    command = [*TERMLOOM, "build", articles, "-", "--kb", kb, "--workers", "1"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes, text=True, start_new_session=True) as process:
        try:
            wait_until(lambda: status(kb).documents > 3 or process.poll() is not None)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("first", [False, True], ids=["update", "first build"])
def test_kill_at_any_line_leaves_complete_version_and_next_run_resumes(kb, articles, first):
    before = read_triples(kb)
    (articles / "3.txt").write_text(MEASLES)
    if first:
        shutil.rmtree(kb)
    subprocess.run([sys.executable, Path(__file__).with_name("kill_build.py"), kb.parent, str(KILL_COUNT)], check=True)
    after = read_triples(Path(f"{kb.parent}-0/kb"))
    assert after != before
    for number in range(1, KILL_COUNT + 1):
        killed = Path(f"{kb.parent}-{number}")
        if first:
            result = run_kb_command(killed / "kb", "show", "gout")
            assert result.exit_code == 0 or "termloom build" in result.stderr
        else:
            assert read_triples(killed / "kb") in (before, after)
        assert not build(killed / "articles", killed / "kb", workers=0).problems
        assert read_triples(killed / "kb") == after
        assert len(list((killed / "kb/versions").iterdir())) <= 2


def test_running_build_allows_readers_rejects_writers_and_keeps_progress_on_sigint(kb, articles):
    before = read_triples(kb)
    with start_stalled_build(kb, articles) as process:
        assert read_triples(kb) == before
        assert "A build is running" in run_kb_command(kb, "status").stderr
        for command in (["build", articles], ["remove", "1.txt"], ["release", "1.0"]):
            result = run_kb_command(kb, *command)
            assert (result.exit_code, "another termloom is writing" in result.stderr) == (1, True)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 130
        assert process.stderr.read().strip().startswith("Stopped.")
    assert read_triples(kb) == before
    assert "Finish it" in run_kb_command(kb, "release", "1.0").stderr
    changes = build(articles, kb, workers=0).changes
    assert changes.unchanged > 3 and changes.added + changes.unchanged == 8
    assert get_entry(kb, "measles") and not status(kb).unfinished


def test_workers_end_with_a_killed_build_and_free_the_lock(kb, articles):
    with start_stalled_build(kb, articles) as process:
        process.kill()
        process.communicate(timeout=60)  # the pipes close when the last worker has gone
        assert run_kb_command(kb, "remove", "1.txt").exit_code == 0


def test_open_version_is_retained_while_new_versions_are_published(kb):
    before = read_triples(kb)
    with KnowledgeBase(kb) as reader:
        for label in "ab":
            decide(AddLabel("gout", f"gout {label}"), kb)
        subprocess.run([*TERMLOOM, "review", "add-label", "gout", "podagra", "--kb", kb], check=True)
        assert len(list((kb / "versions").iterdir())) == 3
        assert sorted(map(str, reader.graph)) == before
    decide(AddLabel("gout", "gout c"), kb)
    assert len(list((kb / "versions").iterdir())) == 2


def test_concurrent_decisions_are_all_kept_and_readers_never_fail(kb):
    def add_and_read_label(number):
        decide(AddLabel("gout", f"gout {number}"), kb, wait=60)
        return all(get_entry(kb, f"gout {number}") for _ in range(5))

    with ThreadPoolExecutor(8) as executor:
        assert all(executor.map(add_and_read_label, range(8)))
    assert [entry.applied for entry in decision_log(kb)] == [True] * 8


@pytest.mark.parametrize("limit", [1 << 10, 40 << 10])
def test_a_write_that_fails_changes_nothing(kb, limit):
    before = read_triples(kb)
    result = subprocess.run(
        [*TERMLOOM, "remove", "3.txt", "--kb", kb],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "last good version is intact" in result.stderr) == (1, True)
    assert (read_triples(kb), status(kb).documents) == (before, 3)
    assert len(list((kb / "versions").iterdir())) == 1


def test_full_disk_is_reported_and_next_run_resumes(kb, articles, tmp_path):
    (tmp_path / "disk").mkdir()
    (articles / "4.txt").write_text(MEASLES)
    termloom = shlex.join(TERMLOOM)
    result = run_in_mount_namespace(f"""
        cd {shlex.quote(str(tmp_path))} && mount -t tmpfs -o size=8m none disk && cp -r kb disk/kb || exit
        head -c 90000 /dev/zero > disk/room; cat /dev/zero > disk/filler 2> /dev/null; rm disk/room
        {termloom} build articles --kb disk/kb --workers 0; echo "exit $?"
        {termloom} show gout --kb disk/kb --json
        rm disk/filler
        {termloom} build articles --kb disk/kb --workers 0 --json""")
    failed, show_output, resumed = result.stdout.splitlines()
    assert failed == "exit 1"
    assert "free space" in result.stderr and "Traceback" not in result.stderr
    assert json.loads(show_output)["label"] == "gout"
    assert json.loads(resumed)["status"]["documents"] == 4


@pytest.mark.parametrize("graph", ["kept", "lost"])
def test_read_only_directory_can_be_read(kb, graph):
    if graph == "lost":
        shutil.rmtree(kb / "versions")
    directory, termloom = shlex.quote(str(kb)), shlex.join(TERMLOOM)
    result = run_in_mount_namespace(
        f"mount --bind {directory} {directory} && mount -o remount,ro,bind {directory} && "
        f"{termloom} show gout --kb {directory} && {termloom} remove 1.txt --kb {directory}"
    )
    assert "caused by crystals" in result.stdout
    assert result.returncode == 1 and "permissions" in result.stderr


def fill_with_zeros(file):
    file.write_bytes(bytes(file.stat().st_size))


@pytest.mark.parametrize(
    ("pattern", "corrupt"),
    [
        ("versions", shutil.rmtree),
        ("versions/*/graph/*.sst", Path.unlink),
        ("versions/*/graph/*.sst", fill_with_zeros),
        ("versions/*/graph/CURRENT", fill_with_zeros),
        ("versions/*/index.sqlite", fill_with_zeros),
    ],
)
def test_missing_or_corrupt_graph_is_rebuilt(kb, pattern, corrupt):
    before = read_triples(kb)
    for path in list(kb.glob(pattern)):
        corrupt(path)
    with open_for_writing(kb):
        assert read_triples(kb) == before
    assert read_triples(kb) == before
    assert len(list((kb / "versions").iterdir())) == 1


def test_corruption_with_unchanged_mtime_is_reported_and_repaired_by_build(kb):
    before = read_triples(kb)
    for file in kb.glob("versions/*/graph/*.sst"):
        stat, content = file.stat(), file.read_bytes()
        file.write_bytes(bytes(16) + content[16:])
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    result = run_kb_command(kb, "show", "gout")
    assert result.exit_code == 0 or "`termloom build` makes it again" in result.stderr
    build([], kb, workers=0)
    assert read_triples(kb) == before


def test_a_newer_format_is_refused_untouched(kb, articles):
    (kb / "writer.lock").unlink()
    with closing(sqlite3.connect(kb / "termloom.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = read_file_contents(kb)
    for command in (["build", articles], ["show", "gout"], ["status"], ["diff"], ["review", "undo"]):
        result = run_kb_command(kb, *command)
        assert (result.exit_code, "has format 99" in result.stderr) == (1, True)
    assert read_file_contents(kb) == before


@pytest.mark.parametrize("content", [b"", b"not a database, " * 100])
def test_corrupt_database_is_reported_and_not_overwritten(kb, articles, content):
    (kb / "termloom.sqlite").write_bytes(content)
    before = read_file_contents(kb)
    for command in (["build", articles], ["show", "gout"]):
        result = run_kb_command(kb, *command)
        assert (result.exit_code, "damaged" in result.stderr) == (1, True)
    assert read_file_contents(kb) == before
