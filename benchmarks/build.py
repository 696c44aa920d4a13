"""The corpus build: its cost beside the baseline's and version 0.1.0's, two workers, and one added article."""

import gzip
import hashlib
import io
import random
import shutil
import subprocess
import tarfile
from pathlib import Path

from harness import ROOT, BenchmarkContext, TimedRun

from termloom.api.knowledge_base import KnowledgeBase
from termloom.api.status import status

FIRST_RELEASE_COMMIT = "2f1e1ea"


def measure_metrics(bench: BenchmarkContext) -> dict[str, float]:
    lines = gzip.decompress(bench.corpus.read_bytes()).splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    added = sorted(lines, key=len)[len(lines) // 2]
    (bench.work_directory / "one.jsonl").write_bytes(added)
    (bench.work_directory / "others.jsonl").write_bytes(b"".join(line for line in lines if line is not added))
    incremental_kb = bench.work_directory / "grown"
    for directory in (
        (incremental_kb, bench.work_directory / "corpus") if "corpus_build" not in vars(bench) else (incremental_kb,)
    ):
        shutil.rmtree(directory, ignore_errors=True)  # a knowledge base from an earlier run would leave nothing to time

    def run_command(*arguments: object) -> TimedRun:
        return bench.run_termloom("output.txt", *arguments, "--kb", incremental_kb)

    one_worker, first_release = bench.corpus_build, _build_with_first_release(bench)
    two_workers = run_command("build", bench.work_directory / "others.jsonl", "--workers", 2)
    addition = run_command("build", bench.work_directory / "one.jsonl")
    is_same_graph = _compute_graph_digest(incremental_kb) == _compute_graph_digest(bench.corpus_kb)
    state = status(bench.corpus_kb)
    metrics = {
        "one worker, s": one_worker.wall,
        "one worker, CPU s": one_worker.cpu,
        "version 0.1.0 with one worker, s": first_release.wall,
        "one worker, times as fast as version 0.1.0": first_release.wall / one_worker.wall,
        "largest process, MB": max(one_worker.memory, two_workers.memory, addition.memory),
        "two workers, times as fast as one": one_worker.wall / two_workers.wall,
        "one added article, s": addition.wall,
        "one added article, share of the build with one worker": addition.wall / one_worker.wall,
        "same graph when shuffled, with two workers and in two steps": is_same_graph,
        "nothing changed, s": run_command("build", bench.work_directory / "others.jsonl").wall,
        "one decision, s": run_command("review", "add-label", "asthma", "wheezing disease").wall,
        "diff, s": run_command("diff").wall,
        "show, slowest of three terms, s": max(
            run_command("show", term).wall for term in ("asthma", "cancer", "disorder")
        ),
        "definitions": state.definitions,
        "share parsed in part": state.partial / state.definitions,
        "share unparsed": state.unparsed / state.definitions,
        "triples": state.graph["triples"],
    }
    if bench.baseline:
        metrics["one worker, times as fast as the baseline extracts"] = bench.baseline.wall / one_worker.wall
        metrics["the same in CPU time"] = bench.baseline.cpu / one_worker.cpu
    return metrics


def _build_with_first_release(bench: BenchmarkContext) -> TimedRun:
    """Build the corpus with version 0.1.0, which reads only definitions. Its code comes from the git history."""
    directory = bench.work_directory / "first-release"
    shutil.rmtree(directory, ignore_errors=True)
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE_COMMIT], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(directory)
    # Its own metadata hides the installed version's, whose spaCy entry point names a module that it lacks.
    (metadata_directory := directory / "src/termloom-0.1.0.dist-info").mkdir()
    (metadata_directory / "METADATA").write_text("Name: termloom\nVersion: 0.1.0\n", "utf-8")
    arguments = ("-m", "termloom", "build", bench.corpus, "--kb", directory / "kb", "--workers", 1)
    return bench.run_python("output.txt", *arguments, directory=directory / "src")


def _compute_graph_digest(kb: Path) -> bytes:
    with KnowledgeBase(kb) as knowledge:
        return hashlib.sha256("\n".join(sorted(map(str, knowledge.graph))).encode()).digest()
